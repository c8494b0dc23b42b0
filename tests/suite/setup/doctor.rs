//! `sessnote doctor`.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::sandbox::*;
use crate::setup::install::{install, unconfigured};

#[track_caller]
pub fn problems(sandbox: &Sandbox) -> String {
    let report = sandbox.json(&["doctor"]);
    let failed = report["checks"].as_array().unwrap().iter().filter(|check| check["ok"] == false);
    let failed: String = failed
        .inspect(|check| assert!(check["remedy"].is_string()))
        .map(Value::to_string)
        .collect();
    assert_eq!(sandbox.run(&["doctor"]).code, Some(i32::from(!failed.is_empty())));
    failed
}

#[test]
fn a_sound_setup_passes_and_the_self_test_leaves_nothing() {
    let sandbox = unconfigured();
    install(&sandbox, &[]);
    sandbox.started();
    let before = sandbox.stored();
    assert_has(
        &sandbox.ok(&["doctor"]),
        &[
            "My Vault (config)",
            // Wine has no shell that could run it.
            if cfg!(windows) { "ok   self-test" } else { "wrote a sample note" },
            "1 recent run",
            "median",
            "1 session with a note",
        ],
    );
    assert_eq!(sandbox.stored(), before);
}

#[test]
fn each_fault_in_the_hooks_is_named() {
    let sandbox = unconfigured();
    assert_has(
        &problems(&sandbox),
        &["is not a folder", "not registered for Stop, StopFailure, SessionEnd"],
    );
    install(&sandbox, &[]);
    let path = sandbox.home.join(".claude/settings.json");
    let sound: Value = serde_json::from_str(&read(&path)).unwrap();
    let stop = |command: &str| json!({ "Stop": [{ "hooks": [{ "command": command }] }] });
    for (key, value, fault) in [
        ("disableAllHooks", json!(true), "disabled by disableAllHooks"),
        ("enabledPlugins", json!({ "sessnote@sessnote": true }), "doubled"),
        ("hooks", stop("/gone/sessnote hook"), "/gone/sessnote is missing"),
        ("hooks", stop("/gone/sessnote hook --vault /v"), "run `sessnote install`"),
        ("env", json!({ "OBSIDIAN_VAULT_DIR": "/other" }), "sends notes to /other"),
        ("hooks", stop("sh -c '/gone/sessnote hook'"), "correct that command"),
        ("hooks", stop("echo sessnote hook"), "not registered for Stop,"),
        ("hooks", stop("python3 save_session_to_obsidian.py"), "the original script"),
    ] {
        let mut settings = sound.clone();
        settings[key] = value;
        write(&path, settings.to_string());
        assert_has(&problems(&sandbox), &[fault]);
    }
}

#[test]
fn expiring_sessions_conflicts_and_failed_runs_are_named() {
    let sandbox = unconfigured();
    install(&sandbox, &[]);
    let session = sandbox.started();
    sandbox.session().turn(1).save(0);
    let old = std::fs::File::options().write(true).open(sandbox.session().turn(1).save(0)).unwrap();
    old.set_modified(SystemTime::now() - Duration::from_hours(25 * 24)).unwrap();
    write(session.note().path.with_extension("sync-conflict-1.md"), session.note().text);
    sandbox.pipe(&["hook"], "nonsense").success();
    assert_has(
        &problems(&sandbox),
        &["2 sessions with no note, 1 of them expiring", "sync conflict copies: 1", "last error"],
    );
    sandbox.configure("oops");
    assert_has(&problems(&sandbox), &["line 2"]);
}

#[test]
fn a_file_that_cannot_be_exported_is_named() {
    let sandbox = unconfigured();
    install(&sandbox, &[]);
    let session = sandbox.session();
    write(session.path(), "garbage\n");
    assert_has(&problems(&sandbox), &[&session.id, "move it away"]);
}

#[cfg(unix)]
#[test]
fn the_plugin_finds_the_binary_in_cargos_folder() {
    let mut sandbox = Sandbox::new();
    sandbox.set("PATH", "");
    let plugins = json!({ "enabledPlugins": { "sessnote@sessnote": true } });
    write(sandbox.home.join(".claude/settings.json"), plugins.to_string());
    assert_has(&problems(&sandbox), &["put sessnote on your PATH"]);
    std::fs::create_dir_all(sandbox.home.join(".cargo/bin")).unwrap();
    std::os::unix::fs::symlink(PROGRAM, sandbox.home.join(".cargo/bin/sessnote")).unwrap();
    assert_has(&sandbox.ok(&["doctor"]), &["registered in the plugin", "wrote a sample note"]);
}

#[test]
fn an_edit_saved_under_a_notes_old_name_is_named() {
    let sandbox = unconfigured();
    install(&sandbox, &[]);
    let mut session = sandbox.started();
    let old = session.note();
    write(sandbox.vault.join("My copy.md"), &old.text);
    assert_eq!(problems(&sandbox), "");
    session.turn(2).title("Second title").stop(0);
    old.edit("Answer 1.", "Answer 1. Noted.");
    assert_has(&problems(&sandbox), &[&session.id, "has 2 notes", "First title", "Second title"]);
}

#[test]
fn a_session_that_goes_on_beside_a_damaged_note_is_named() {
    let sandbox = unconfigured();
    install(&sandbox, &[]);
    let mut session = sandbox.started();
    session.note().edit("\nsession_id: ", "\n[broken\nsession_id: ");
    session.turn(2).stop(0);
    assert_has(&problems(&sandbox), &[&session.id, "has 2 notes", "-2).md"]);
}

#[test]
fn notes_that_outlive_their_transcript_are_counted() {
    let sandbox = unconfigured();
    install(&sandbox, &[]);
    sandbox.started();
    std::fs::remove_file(sandbox.started().path()).unwrap();
    assert_has(&sandbox.ok(&["doctor"]), &["2 notes, 1 of them with the transcript gone"]);
}

#[cfg(windows)]
#[test]
fn a_note_that_another_program_holds_open_gets_that_as_its_reason() {
    use std::os::windows::fs::OpenOptionsExt;
    const OTHERS_MAY_READ: u32 = 1;

    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let mut options = std::fs::File::options();
    let _held = options.read(true).share_mode(OTHERS_MAY_READ).open(session.note().path).unwrap();
    let message = session.turn(2).stop(0);
    assert_has(&message, &["another program holds the file open"]);
    assert_lacks(&message, &["free some space"]);
}
