//! `sessnote backfill`.

use std::fs;
use std::time::{Duration, SystemTime};

use crate::sandbox::*;

/// Created, updated, unchanged, skipped and failed.
fn counts(sandbox: &Sandbox, flags: &[&str]) -> [u64; 5] {
    let report = sandbox.json(&[&["backfill"], flags].concat());
    ["created", "updated", "unchanged", "skipped", "failed"]
        .map(|key| report[key].as_u64().unwrap())
}

#[test]
fn it_exports_what_is_new_or_changed() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    write(
        sandbox.home.join(format!(".claude/projects/worktree/{}.jsonl", session.id)),
        read(session.turn(1).save(0)),
    );
    session.turn(2).save(0);
    sandbox.session().save(0);
    assert_eq!(counts(&sandbox, &["--dry-run"]), [1, 0, 0, 1, 0]);
    assert_eq!(counts(&sandbox, &[]), [1, 0, 0, 1, 0]);
    session.note().has_once(&["Answer 2."]);
    assert_eq!(counts(&sandbox, &[]), [0, 0, 1, 1, 0]);
    session.turn(3).save(0);
    assert_eq!(counts(&sandbox, &[]), [0, 1, 0, 1, 0]);
    sandbox.configure("language = 'ja'");
    assert_eq!(counts(&sandbox, &[]), [0, 1, 0, 1, 0]);
}

#[test]
fn an_unchanged_transcript_is_not_read() {
    let sandbox = Sandbox::new();
    let path = sandbox.session().turn(1).save(0);
    sandbox.ok(&["backfill"]);
    let metadata = fs::metadata(&path).unwrap();
    write(&path, "x".repeat(metadata.len() as usize));
    fs::File::options()
        .write(true)
        .open(&path)
        .unwrap()
        .set_modified(metadata.modified().unwrap())
        .unwrap();
    assert_eq!(counts(&sandbox, &[]), [0, 0, 1, 0, 0]);
}

#[test]
fn filters_choose_by_project_and_last_activity() {
    let sandbox = Sandbox::new();
    sandbox.session().turn(1).save(0);
    let mut recent = sandbox.session();
    (recent.cwd, recent.now) = ("/srv/Billing".into(), chrono::Utc::now().timestamp() - 3600);
    recent.turn(1).save(0);
    assert_eq!(counts(&sandbox, &["--since", "7d"]), [1, 0, 0, 0, 0]);
    assert_eq!(counts(&sandbox, &["--project", "billing"]), [0, 0, 1, 0, 0]);
    assert_eq!(counts(&sandbox, &["--since", "2025-07-03"]), [1, 0, 1, 0, 0]);
    assert_has(&sandbox.run(&["backfill", "--since", "soon"]).failure(), &["7d"]);
}

#[test]
fn quiet_speaks_only_of_failure_and_one_bad_file_stops_nothing() {
    let sandbox = Sandbox::new();
    sandbox.session().turn(1).save(0);
    let output = sandbox.run(&["backfill", "--quiet"]);
    assert_eq!((output.stderr.clone(), output.success()), (String::new(), String::new()));
    let bad = sandbox.session();
    write(bad.path(), "not JSON\n");
    sandbox.session().turn(1).save(0);
    assert_has(&sandbox.run(&["backfill", "--quiet"]).failure(), &[&bad.id]);
    assert_eq!(counts(&sandbox, &[]), [0, 0, 2, 0, 1]);
}

#[test]
fn a_deleted_note_returns_only_for_a_reason() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.turn(1).stop(1);
    let other = sandbox.started();
    for reason in ["export", "goes on", "data lost", "folder gone"] {
        fs::remove_file(session.note().path).unwrap();
        session.end();
        assert_has(
            &sandbox.ok(&["backfill"]),
            &["1 deleted note not brought back", "`sessnote export"],
        );
        fs::remove_dir_all(sandbox.state()).unwrap();
        assert_eq!(counts(&sandbox, &[]), [0, 0, 1, 1, 0]);
        match reason {
            "export" => _ = sandbox.ok(&["export", &session.id]),
            "goes on" => _ = session.turn(2).save(0),
            "data lost" => fs::remove_dir_all(sandbox.data()).unwrap(),
            _ => fs::remove_dir_all(&sandbox.folder).unwrap(),
        }
        sandbox.ok(&["backfill"]);
        assert_eq!((session.notes().len(), other.notes().len()), (1, 1), "{reason}");
    }
}

#[test]
fn a_wiped_folder_is_refilled_although_a_hook_came_first() {
    let sandbox = Sandbox::new();
    let mut active = sandbox.started();
    let idle = sandbox.started();
    fs::remove_dir_all(&sandbox.folder).unwrap();
    active.turn(2).stop(0);
    assert_eq!(counts(&sandbox, &[]), [1, 0, 1, 0, 0]);
    fs::remove_file(idle.note().path).unwrap();
    assert_eq!(counts(&sandbox, &[]), [0, 0, 1, 1, 0]);
}

#[test]
fn of_two_copies_the_later_wins_over_the_larger() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    let stale = read(session.turn(1).save(0)) + &" ".repeat(9000);
    write(sandbox.home.join(format!(".claude/projects/old/{}.jsonl", session.id)), stale);
    session.turn(2).save(0);
    sandbox.ok(&["backfill"]);
    session.note().has_once(&["Answer 2."]);
}

#[test]
fn a_project_note_follows_a_note_whose_transcript_has_expired() {
    let sandbox = Sandbox::new();
    let session = sandbox.started();
    sandbox.ok(&["backfill"]);
    fs::remove_file(session.path()).unwrap();
    fs::remove_file(session.note().path).unwrap();
    sandbox.ok(&["backfill"]);
    assert!(!sandbox.folder.join("shop").exists());
}

#[test]
fn it_removes_old_temporary_files_among_the_fingerprints() {
    let sandbox = Sandbox::new();
    sandbox.session().prompt("Add a total.").edit("cart.rs").reply("Added.").end();
    let [old, recent] = ["old", "recent"]
        .map(|name| sandbox.folder.join(format!("_fingerprints/.sessnote-{name}-a1b2c3.tmp")));
    write(&old, "Left by a killed process.");
    write(&recent, "Still being written.");
    let yesterday = SystemTime::now() - Duration::from_hours(24);
    fs::File::options().write(true).open(&old).unwrap().set_modified(yesterday).unwrap();
    sandbox.ok(&["backfill"]);
    assert_eq!((old.exists(), recent.exists()), (false, true));
}
