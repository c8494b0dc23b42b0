//! Describes sessnote's hourly job to the Task Scheduler of Windows. A task gets the user's own
//! environment variables, so `Job::variables` is not written into it.

use encoding_rs::UTF_16LE;

use super::service::{Service, arguments};
use super::{ARGUMENTS, DESCRIPTION, Job, MINUTE, NAME, xml_text};
use crate::config::Dirs;
use crate::setup::file_edit::with_byte_order_mark;

/// Returns the file that defines the job, and the `schtasks` calls that manage it.
pub fn service(job: &Job, dirs: &Dirs) -> Service {
    let path = dirs.config_file.with_file_name(format!("{NAME}.xml"));
    Service {
        scheduler: "Task Scheduler",
        tool: "schtasks",
        probe: None,
        status: arguments(&["/Query", "/TN", NAME]),
        start: vec![arguments(&["/Create", "/F", "/TN", NAME, "/XML", &path.to_string_lossy()])],
        stop: arguments(&["/Delete", "/F", "/TN", NAME]),
        files: vec![(path, with_byte_order_mark(&definition(job), UTF_16LE))],
    }
}

/// Returns the task as XML. The flags of `schtasks` cannot allow runs on battery or make up for
/// missed runs, but XML can.
///
/// A console program that a task starts would briefly show a window. Running it through
/// `conhost --headless` prevents that.
pub fn definition(job: &Job) -> String {
    let program = xml_text(&job.program);
    let arguments = ARGUMENTS.join(" ");
    format!(
        r#"<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    <Description>{DESCRIPTION}</Description>
  </RegistrationInfo>
  <Triggers>
    <TimeTrigger>
      <Repetition>
        <Interval>PT1H</Interval>
      </Repetition>
      <StartBoundary>2025-01-01T00:{MINUTE}:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT1H</ExecutionTimeLimit>
  </Settings>
  <Actions>
    <Exec>
      <Command>%SystemRoot%\System32\conhost.exe</Command>
      <Arguments>--headless "{program}" {arguments}</Arguments>
    </Exec>
  </Actions>
</Task>
"#
    )
}
