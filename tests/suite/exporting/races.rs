//! Kills, crowds, and things that happen while a hook is at work.
//!
//! A test that needs a certain moment tries until it has proof that it hit one.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::Child;
use std::time::Duration;

use serde_json::Value;

use crate::sandbox::*;
use crate::transcript::Session;

const TRIES: usize = 200;

/// A session whose note takes a while to write.
fn long_session(sandbox: &Sandbox) -> Session<'_> {
    let session = sandbox.started();
    session.note().append(&"My own words.\n".repeat(100_000));
    session
}

fn start_hook(sandbox: &Sandbox, session: &Session<'_>) -> Child {
    session.save(0);
    start(sandbox.command(PROGRAM).arg("hook"), session.payload("Stop").to_string())
}

/// Returns only once the hook is running, because its payload is more than a pipe holds.
fn await_hook(sandbox: &Sandbox, mut payload: Value) -> Child {
    payload["padding"] = " ".repeat(200_000).into();
    start(sandbox.command(PROGRAM).arg("hook"), payload.to_string())
}

fn hold_lock(sandbox: &Sandbox, session: &Session<'_>) -> File {
    let entries = fs::read_dir(sandbox.state()).unwrap().flatten().map(|entry| entry.path());
    let [folder] = entries.filter(|path| path.is_dir()).collect::<Vec<_>>().try_into().unwrap();
    let lock = File::create(folder.join(format!("session-{}.lock", session.id))).unwrap();
    lock.lock().unwrap();
    lock
}

/// The temporary files from which a session's note is renamed into place.
fn drafts(sandbox: &Sandbox, session: &Session<'_>) -> Vec<PathBuf> {
    let entries = fs::read_dir(sandbox.folder.join("shop")).unwrap().flatten();
    let name = format!(".sessnote-{}", session.id);
    entries.map(|entry| entry.path()).filter(|path| text(path).contains(&name)).collect()
}

/// `None` if the hook ended before a draft was seen.
fn wait_for_draft(sandbox: &Sandbox, session: &Session<'_>, hook: &mut Child) -> Option<PathBuf> {
    while hook.try_wait().unwrap().is_none() {
        if let Some(draft) = drafts(sandbox, session).pop() {
            return Some(draft);
        }
    }
    None
}

#[test]
fn a_kill_in_the_middle_of_a_write_leaves_a_whole_note() {
    let sandbox = Sandbox::new();
    let mut session = long_session(&sandbox);
    let mut hits = 0;
    for n in 2..TRIES {
        let mut hook = start_hook(&sandbox, session.turn(n).title(&format!("Title {n}")));
        let draft = wait_for_draft(&sandbox, &session, &mut hook);
        hook.kill().unwrap();
        hook.wait().unwrap();
        if draft.is_some_and(|draft| draft.exists()) {
            hits += 1;
        }
        session.note().has_once(&[&format!("Answer {}.", n - 1), "<!-- sessnote"]);
        assert_eq!(session.note().text.matches("My own words.").count(), 100_000);

        session.title(&format!("Later title {n}")).end();
        session.note().has_once(&[&format!("Answer {n}.")]);
        assert_eq!(drafts(&sandbox, &session), [] as [PathBuf; 0]);
        if hits == 3 {
            return;
        }
    }
    panic!("only {hits} kills came in the middle of a write");
}

/// No system can check and replace a file in one step, so an edit in the microseconds between the
/// two is lost. That may happen to one edit here. A hook without the check loses them all.
#[test]
fn an_edit_during_a_write_makes_the_hook_start_again() {
    const HITS: usize = 10;
    let sandbox = Sandbox::new();
    let mut session = long_session(&sandbox);
    let path = session.note().path;
    let mut was_kept = Vec::new();
    for n in 2..TRIES {
        let mut editor = File::options().append(true).open(&path).unwrap();
        let edit = format!("Edit {n}.\n");
        let mut hook = start_hook(&sandbox, session.turn(n));
        let draft = wait_for_draft(&sandbox, &session, &mut hook);
        editor.write_all(edit.as_bytes()).unwrap();
        let is_hit = draft.is_some_and(|draft| draft.exists());
        drop(editor);
        assert_eq!(finish(hook).success(), "");
        session.note().has_once(&[&format!("Answer {n}.")]);
        if is_hit {
            was_kept.push(session.note().text.contains(&edit));
        }
        if was_kept.len() == HITS {
            break;
        }
    }
    let kept = was_kept.iter().filter(|kept| **kept).count();
    assert!(was_kept.len() == HITS && kept >= HITS - 1, "{was_kept:?}");
}

#[test]
fn a_held_lock_times_out_and_stops_no_other_session() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let lock = hold_lock(&sandbox, &session);
    assert_has(&session.turn(2).stop(0), &["another sessnote is still writing"]);
    assert_lacks(&session.note().text, &["Answer 2."]);

    // More sessions than the ledger has files, so that some share one with the locked session.
    for _ in 0..200 {
        sandbox.session().turn(1).save(0);
    }
    fs::remove_file(session.path()).unwrap();
    assert_has(&sandbox.ok(&["backfill"]), &["200 created"]);

    drop(lock);
    assert_eq!(session.end(), "");
    session.note().has_once(&["Answer 2."]);
}

/// What becomes of one that does arrive is tested in `export::hook`, where no clock is needed.
#[test]
fn the_hook_waits_for_a_missing_transcript_and_then_gives_up_quietly() {
    let sandbox = Sandbox::new();
    let mut payload = sandbox.session().turn(1).payload("Stop");
    payload["prompt_id"] = "p1".into();
    assert_eq!(sandbox.pipe(&["hook"], payload.to_string()).success(), "");
    sandbox.assert_hook_waited();
}

/// The wait for a lock stands in for a vault that is slow to search.
#[test]
fn a_late_hook_writes_the_note_and_leaves_its_name_to_a_backfill() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    for n in 0..300 {
        write(sandbox.vault.join(format!("{n}.md")), "");
    }
    let late = (2..20).find(|&n| {
        let lock = hold_lock(&sandbox, &session);
        session.turn(n).title(&format!("Title {n}")).save(0);
        let hook = await_hook(&sandbox, session.payload("SessionEnd"));
        std::thread::sleep(Duration::from_millis(800));
        drop(lock);
        finish(hook).success();
        let note = session.note();
        let title = format!("Title {n}");
        note.text.contains(&title) && !note.name().contains(&title)
    });
    sandbox.ok(&["backfill"]);
    assert_has(session.note().name(), &[&format!("Title {}", late.unwrap())]);
}

#[test]
#[cfg_attr(wine, ignore = "Wine cannot rename a file over an open one")]
fn hooks_and_backfills_at_once_leave_one_complete_note_and_archive() {
    let sandbox = Sandbox::with_archive();
    let mut session = sandbox.session();
    let mut crowd = Vec::new();
    for n in 1..=8 {
        session.turn(n).title(&format!("Title {n}")).save(0);
        crowd.push(start(sandbox.command(PROGRAM).arg("backfill"), ""));
        crowd.push(start(
            sandbox.command(PROGRAM).arg("hook"),
            session.payload("SessionEnd").to_string(),
        ));
    }
    for child in crowd {
        finish(child).success();
    }
    for n in 1..=8 {
        session.note().has_once(&[&format!("Answer {n}.")]);
    }
    assert_eq!(sandbox.archived().iter().map(read).collect::<Vec<_>>(), [read(session.path())]);
}
