//! `sessnote install --schedule`, against stand-ins for the schedulers.

use std::path::PathBuf;

use crate::sandbox::*;
#[cfg(unix)]
use crate::setup::doctor::problems;
#[cfg(unix)]
use crate::setup::install::assert_install_follows_a_moved_binary;
use crate::setup::install::{install, unconfigured};

/// The file that tells this system's scheduler what to run.
fn definition(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(match std::env::consts::OS {
        "windows" => ".config/sessnote/sessnote-backfill.xml",
        "macos" => "Library/LaunchAgents/sessnote-backfill.plist",
        _ => ".config/systemd/user/sessnote-backfill.service",
    })
}

#[cfg(unix)]
#[test]
fn it_takes_over_from_cron_and_uninstall_removes_it() {
    let sandbox = unconfigured();
    let (table, switch) = (sandbox.home.join("crontab"), sandbox.home.join("job-is-on"));
    write(&table, "0 0 * * * mine\n");
    install(&sandbox, &["--cron"]);
    install(&sandbox, &["--schedule", "--dry-run"]);
    assert!(!definition(&sandbox).exists() && !switch.exists());

    install(&sandbox, &["--schedule"]);
    assert_has(&read(definition(&sandbox)), &[PROGRAM, "--quiet"]);
    assert_eq!((read(&table), switch.exists()), ("0 0 * * * mine\n".to_owned(), true));
    assert_has(&install(&sandbox, &["--schedule"]), &["nothing to change"]);

    std::fs::remove_file(&switch).unwrap();
    assert_has(&problems(&sandbox), &["switched off"]);
    install(&sandbox, &["--schedule"]);
    assert_eq!(problems(&sandbox), "");

    sandbox.ok(&["uninstall"]);
    assert!(!switch.exists());
    assert_eq!(files(definition(&sandbox).parent().unwrap()), [] as [PathBuf; 0]);
}

#[cfg(unix)]
#[test]
fn it_follows_a_moved_binary() {
    let sandbox = unconfigured();
    install(&sandbox, &["--schedule"]);
    let paths = [definition(&sandbox), sandbox.home.join(".claude/settings.json")];
    assert_install_follows_a_moved_binary(&sandbox, &paths);
}

#[cfg(unix)]
#[test]
fn without_a_service_manager_it_uses_cron() {
    let sandbox = unconfigured();
    write(sandbox.home.join("no-service-manager"), "");
    let shown = install(&sandbox, &["--schedule"]);
    assert_eq!(shown.contains("Full Disk Access"), cfg!(target_os = "macos"));
    assert_has(&read(sandbox.home.join("crontab")), &["backfill --quiet"]);
    assert!(!definition(&sandbox).exists());
}

#[cfg(unix)]
#[test]
fn a_scheduler_that_refuses_leaves_no_files() {
    let sandbox = unconfigured();
    let refuses = "#!/bin/sh\ncase \"$*\" in *enable*|bootstrap*) echo Denied >&2; exit 1; esac\n";
    for tool in ["bin/systemctl", "bin/launchctl"] {
        write(sandbox.root.join(tool), refuses);
    }
    let arguments = ["install", "--yes", "--schedule", "--vault", text(&sandbox.vault)];
    assert_has(&sandbox.run(&arguments).failure(), &["no backfill is scheduled", "Denied"]);
    assert!(!definition(&sandbox).exists());
}

#[cfg(unix)]
#[test]
fn doctor_says_when_the_scheduled_backfill_last_succeeded() {
    use std::time::{Duration, SystemTime};

    let sandbox = unconfigured();
    install(&sandbox, &["--schedule"]);
    assert_has(&sandbox.ok(&["doctor"]), &["has not succeeded yet"]);
    sandbox.ok(&["backfill", "--quiet"]);
    assert_has(&sandbox.ok(&["doctor"]), &["last succeeded at 20"]);
    for path in files(&sandbox.state()) {
        let file = std::fs::File::options().write(true).open(path).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_hours(24)).unwrap();
    }
    write(sandbox.session().path(), "garbage\n");
    sandbox.run(&["backfill", "--quiet"]).failure();
    assert_has(&problems(&sandbox), &["last succeeded at 1970-01-02"]);
}

#[cfg(unix)]
#[test]
fn a_scheduled_backfill_that_fails_reaches_the_log_and_doctor() {
    let sandbox = unconfigured();
    install(&sandbox, &["--schedule"]);
    let away = sandbox.root.join("unmounted");
    std::fs::rename(&sandbox.vault, &away).unwrap();
    sandbox.run(&["backfill", "--quiet"]).failure();
    std::fs::rename(&away, &sandbox.vault).unwrap();
    assert_has(&read(sandbox.state().join("hook.log")), &["Backfill", "is not a folder"]);
    assert_has(&problems(&sandbox), &["schedule", "and failed at 20", "is not a folder"]);
    sandbox.ok(&["backfill", "--quiet"]);
    assert_eq!(problems(&sandbox), "");
}

#[cfg(windows)]
#[test]
fn a_task_is_made_from_its_definition_and_deleted_again() {
    let sandbox = unconfigured();
    let with_cron = ["install", "--yes", "--cron", "--vault", text(&sandbox.vault)];
    assert_has(&sandbox.run(&with_cron).failure(), &["use --schedule"]);
    install(&sandbox, &["--schedule"]);
    assert!(std::fs::read(definition(&sandbox)).unwrap().starts_with(&utf16("<?xml")));
    sandbox.ok(&["uninstall"]);
    assert_has(&read(sandbox.root.join("bin/scheduler.log")), &["/Create", "/XML", "/Delete"]);
    assert!(!definition(&sandbox).exists());
}

#[cfg(unix)]
#[test]
fn a_crontab_that_refuses_without_reading_is_a_failure() {
    let sandbox = unconfigured();
    // More than a pipe holds, so that the writing always meets the closed end.
    write(sandbox.home.join("table"), "# a comment\n".repeat(20_000));
    let script = "#!/bin/sh\n[ \"$1\" = -l ] && exec cat ~/table\necho 'not allowed' >&2\nexit 1\n";
    write(sandbox.root.join("bin/crontab"), script);
    let arguments = ["install", "--yes", "--cron", "--vault", text(&sandbox.vault)];
    assert_has(&sandbox.run(&arguments).failure(), &["crontab refused the new table: not allowed"]);
}
