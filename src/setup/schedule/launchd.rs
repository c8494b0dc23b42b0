//! Describes sessnote's hourly job to launchd, the scheduler of macOS.

use std::path::Path;

use super::service::{Service, arguments};
use super::{ARGUMENTS, Job, MINUTE, NAME, xml_text};
use crate::config::Dirs;

/// Returns the file that defines the job, and the `launchctl` calls that manage it.
pub fn service(job: &Job, dirs: &Dirs) -> Service {
    let path = dirs.home.join(format!("Library/LaunchAgents/{NAME}.plist"));
    // In launchd, `gui/<user id>` is the domain that holds the jobs of a user's desktop login.
    let domain = format!("gui/{}", owner_uid(&dirs.home).unwrap_or_default());
    let target = format!("{domain}/{NAME}");
    Service {
        scheduler: "launchd",
        tool: "launchctl",
        // The domain does not exist for a user who is logged in only over SSH.
        probe: Some(arguments(&["print", &domain])),
        status: arguments(&["print", &target]),
        start: vec![arguments(&["bootstrap", &domain, &path.to_string_lossy()])],
        stop: arguments(&["bootout", &target]),
        files: vec![(path, property_list(job).into())],
    }
}

#[cfg(unix)]
fn owner_uid(folder: &Path) -> Option<u32> {
    use std::os::unix::fs::MetadataExt;
    Some(folder.metadata().ok()?.uid())
}

#[cfg(not(unix))]
fn owner_uid(_: &Path) -> Option<u32> {
    None
}

/// Returns the job's definition. It uses `StartCalendarInterval`, which unlike `StartInterval`
/// makes up for a run that was missed while the computer slept.
pub fn property_list(job: &Job) -> String {
    let mut command = string_element(&job.program);
    for argument in ARGUMENTS {
        command += &string_element(argument);
    }
    let mut variables = String::new();
    for (name, value) in &job.variables {
        variables += &format!("    <key>{name}</key>\n{}", string_element(value));
    }
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>
  <string>{NAME}</string>
  <key>ProgramArguments</key>
  <array>
{command}  </array>
  <key>EnvironmentVariables</key>
  <dict>
{variables}  </dict>
  <key>StartCalendarInterval</key>
  <dict>
    <key>Minute</key>
    <integer>{MINUTE}</integer>
  </dict>
  <key>ProcessType</key>
  <string>Background</string>
</dict>
</plist>
"#
    )
}

fn string_element(text: &str) -> String {
    format!("    <string>{}</string>\n", xml_text(text))
}
