//! Describes sessnote's hourly job to systemd, as a user service and a timer that starts it.

use super::service::{Service, arguments};
use super::{ARGUMENTS, DESCRIPTION, Job, MINUTE, NAME};
use crate::config::Dirs;

/// Returns the two unit files that define the job, and the `systemctl` calls that manage it.
pub fn service(job: &Job, dirs: &Dirs) -> Service {
    // The config file is `<config home>/sessnote/config.toml`.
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
    // systemd refuses quotes, backslashes and `$` in a program's path, but accepts them in an
    // argument. So such a path is passed as an argument to `env`, which starts the program.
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

/// Quotes a word for a unit file, in which a literal `%` is written as `%%`.
fn quote(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
