//! Describes the systemd user timer for Linux.

use super::service::{Service, arguments};
use super::{ARGUMENTS, DESCRIPTION, Job, MINUTE, NAME};
use crate::config::Dirs;

pub fn service(job: &Job, dirs: &Dirs) -> Service {
    let config_home = dirs.config_file.ancestors().nth(2).unwrap_or(&dirs.home);
    let folder = config_home.join("systemd/user");
    let timer = format!("{NAME}.timer");
    Service {
        scheduler: "systemd",
        files: vec![
            (folder.join(format!("{NAME}.service")), service_unit(job).into()),
            (folder.join(&timer), timer_unit().into()),
        ],
        tool: "systemctl",
        // Containers and WSL often have systemctl, but no user manager for it to talk to.
        probe: Some(arguments(&["--user", "show-environment"])),
        status: arguments(&["--user", "is-active", &timer]),
        start: vec![
            arguments(&["--user", "daemon-reload"]),
            arguments(&["--user", "enable", "--now", &timer]),
        ],
        stop: arguments(&["--user", "disable", "--now", &timer]),
    }
}

pub fn service_unit(job: &Job) -> String {
    let mut environment = String::new();
    for (name, value) in &job.variables {
        environment += &format!("Environment={}\n", quote(&format!("{name}={value}")));
    }
    // systemd refuses these characters in a program's path but not in an argument, so `env` starts
    // such a program.
    let program = if job.program.contains(['"', '\'', '\\', '$']) {
        format!("/usr/bin/env {}", quote(&job.program.replace('$', "$$")))
    } else {
        quote(&job.program)
    };
    let arguments = ARGUMENTS.join(" ");
    format!(
        "\
[Unit]
Description={DESCRIPTION}

[Service]
Type=oneshot
Nice=10
{environment}ExecStart={program} {arguments}
"
    )
}

pub fn timer_unit() -> String {
    format!(
        "\
[Unit]
Description={DESCRIPTION} every hour

[Timer]
OnCalendar=*:{MINUTE}
Persistent=true

[Install]
WantedBy=timers.target
"
    )
}

fn quote(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
