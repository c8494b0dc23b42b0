//! A launchd agent, on macOS.

use std::path::Path;

use super::service::{Service, arguments};
use super::{ARGUMENTS, Job, MINUTE, NAME, xml_text};
use crate::config::Dirs;

pub fn service(job: &Job, dirs: &Dirs) -> Service {
    let path = dirs.home.join(format!("Library/LaunchAgents/{NAME}.plist"));
    let domain = format!("gui/{}", owner(&dirs.home).unwrap_or_default());
    let target = format!("{domain}/{NAME}");
    Service {
        scheduler: "launchd",
        tool: "launchctl",
        // A user who is only logged in over SSH has no such domain.
        probe: Some(arguments(&["print", &domain])),
        status: arguments(&["print", &target]),
        start: vec![arguments(&["bootstrap", &domain, &path.to_string_lossy()])],
        stop: arguments(&["bootout", &target]),
        files: vec![(path, property_list(job).into())],
    }
}

#[cfg(unix)]
fn owner(folder: &Path) -> Option<u32> {
    folder.metadata().ok().as_ref().map(std::os::unix::fs::MetadataExt::uid)
}

#[cfg(not(unix))]
fn owner(_: &Path) -> Option<u32> {
    None
}

/// A calendar interval that falls into a sleep runs on waking, which a plain interval does not.
pub fn property_list(job: &Job) -> String {
    let string = |text: &str| format!("    <string>{}</string>\n", xml_text(text));
    let command: String = [&*job.program].into_iter().chain(ARGUMENTS).map(string).collect();
    let variable =
        |(name, value): &(_, String)| format!("    <key>{name}</key>\n{}", string(value));
    let variables: String = job.variables.iter().map(variable).collect();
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
