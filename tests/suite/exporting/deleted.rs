//! Notes that the user has deleted, and the fingerprints that belong to notes.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::*;
use crate::transcript::Session;

fn with_fingerprints(sandbox: &Sandbox) -> (Session<'_>, PathBuf) {
    let mut session = sandbox.session();
    session.turn(1).replace("vat.py", "", "def vat(amount): return amount * RATE");
    session.reply("Done.").stop(0);
    let path = sandbox.folder.join(format!("_fingerprints/{}.lines", session.id));
    assert!(path.exists());
    (session, path)
}

/// Backfills until the next backfill has nothing to look at.
fn settle(sandbox: &Sandbox) {
    for _ in 0..3 {
        std::thread::sleep(std::time::Duration::from_millis(30));
        sandbox.ok(&["backfill"]);
    }
}

fn backfill_into(sandbox: &Sandbox, vault: &Path, flags: &[&str]) -> String {
    sandbox.ok(&[&["backfill", "--vault", text(vault)], flags].concat())
}

#[test]
fn a_deleted_note_stays_deleted_wherever_the_vault_moves() {
    let sandbox = Sandbox::new();
    let [_, first] = [sandbox.started(), sandbox.started()];
    fs::remove_file(first.note().path).unwrap();
    let moved = sandbox.root.join("Notes");
    fs::rename(&sandbox.vault, &moved).unwrap();
    let before = sandbox.stored();
    assert_has(&backfill_into(&sandbox, &moved, &["--dry-run"]), &["0 created", "1 deleted note"]);
    assert_eq!(sandbox.stored(), before);

    let mut second = sandbox.session();
    second.turn(1).save(0);
    assert_has(&backfill_into(&sandbox, &moved, &[]), &["1 created", "1 deleted note"]);
    fs::rename(&moved, &sandbox.vault).unwrap();
    fs::remove_file(second.note().path).unwrap();
    assert_has(&sandbox.ok(&["backfill"]), &["0 created", "2 deleted notes"]);
}

#[test]
fn the_only_note_stays_deleted_after_a_move() {
    let sandbox = Sandbox::new();
    fs::remove_file(sandbox.started().note().path).unwrap();
    let moved = sandbox.root.join("Notes");
    fs::rename(&sandbox.vault, &moved).unwrap();
    assert_has(&backfill_into(&sandbox, &moved, &[]), &["0 created", "1 deleted note"]);
}

#[test]
fn a_second_vault_gets_every_note_that_was_not_deleted_from_its_origin() {
    let sandbox = Sandbox::new();
    let [copied, _, deleted] = [sandbox.started(), sandbox.started(), sandbox.started()];
    fs::remove_file(deleted.note().path).unwrap();

    let partial_copy = sandbox.root.join("Copy");
    let note = copied.note();
    write(partial_copy.join(note.path.strip_prefix(&sandbox.vault).unwrap()), &note.text);
    assert_has(&backfill_into(&sandbox, &partial_copy, &[]), &["1 created", "1 deleted note"]);

    let unrelated = sandbox.root.join("New");
    fs::create_dir_all(unrelated.join("Claude Code Sessions")).unwrap();
    assert_has(&backfill_into(&sandbox, &unrelated, &[]), &["3 created"]);
}

#[test]
fn a_deleted_notes_fingerprints_go_to_the_backups_and_return_with_it() {
    for (has_transcript, was_moved) in [(true, false), (false, false), (false, true)] {
        let sandbox = Sandbox::new();
        let (session, fingerprints) = with_fingerprints(&sandbox);
        let lines = read(&fingerprints);
        if !has_transcript {
            fs::remove_file(session.path()).unwrap();
        }
        if was_moved {
            fs::create_dir(sandbox.vault.join("Kept")).unwrap();
            fs::rename(session.note().path, sandbox.vault.join("Kept/VAT.md")).unwrap();
        }
        settle(&sandbox);
        assert!(fingerprints.exists());

        let note = session.note();
        fs::remove_file(&note.path).unwrap();
        sandbox.ok(&["backfill", "--dry-run"]);
        assert!(fingerprints.exists());
        sandbox.ok(&["backfill"]);
        assert!(!fingerprints.exists());
        assert_eq!(read(sandbox.data().join(format!("backups/{}.lines", session.id))), lines);

        write(&note.path, &note.text);
        sandbox.ok(&["backfill"]);
        assert_eq!(read(&fingerprints), lines);
    }
}

#[test]
fn a_note_that_is_damaged_evicted_or_not_yet_synced_keeps_its_fingerprints() {
    let sandbox = Sandbox::new();
    let (damaged, first) = with_fingerprints(&sandbox);
    let (evicted, second) = with_fingerprints(&sandbox);
    let note = evicted.note();
    fs::rename(&note.path, note.path.with_file_name(format!(".{}.icloud", note.name()))).unwrap();
    write(damaged.note().path, "");
    let other_id = "0badcafe-0000-4000-8000-000000000000";
    let third = first.with_file_name(format!("{other_id}.lines"));
    write(&third, read(&first).replace(&damaged.id, other_id));
    fs::remove_dir_all(sandbox.home.join(".claude/projects")).unwrap();
    sandbox.ok(&["backfill"]);
    assert_eq!([first, second, third].map(|path| path.exists()), [true; 3]);
}

#[test]
fn a_backfill_rebuilds_fingerprints_that_a_power_cut_has_damaged() {
    let sandbox = Sandbox::new();
    let (_, fingerprints) = with_fingerprints(&sandbox);
    let whole = read(&fingerprints);
    for damaged in [String::new(), whole[..whole.len() / 2].to_owned(), "\0".repeat(whole.len())] {
        settle(&sandbox);
        write(&fingerprints, damaged);
        sandbox.ok(&["backfill"]);
        assert_eq!(read(&fingerprints), whole);
    }
}

#[test]
fn a_stop_without_edits_rebuilds_fingerprints_that_are_cut_or_gone() {
    let sandbox = Sandbox::new();
    let (mut session, fingerprints) = with_fingerprints(&sandbox);
    let whole = read(&fingerprints);
    session.turn(7).stop(0);
    write(&fingerprints, &whole[..whole.len() / 2]);
    session.turn(8).stop(0);
    assert_eq!(read(&fingerprints), whole);
    fs::remove_file(&fingerprints).unwrap();
    session.turn(9).stop(0);
    assert_eq!(read(&fingerprints), whole);
}

#[test]
fn a_backfill_drops_the_stored_fingerprints_of_a_file_of_secrets() {
    for has_transcript in [true, false] {
        let sandbox = Sandbox::new();
        let (session, fingerprints) = with_fingerprints(&sandbox);
        if !has_transcript {
            fs::remove_file(session.path()).unwrap();
        }
        write(&fingerprints, read(&fingerprints).replace("vat.py", ".env"));
        sandbox.ok(&["backfill"]);
        assert!(!fingerprints.exists() || !read(&fingerprints).contains(".env"));
    }
}

#[test]
fn a_forgotten_session_returns_only_when_it_is_named_itself() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    write(sandbox.data().join("forgotten"), format!("{}\n", session.id));
    assert_eq!(session.turn(1).stop(0), "");
    assert_has(&sandbox.ok(&["backfill", "--force"]), &["1 forgotten"]);
    sandbox.ok(&["export", text(session.path().parent().unwrap())]);
    assert!(session.notes().is_empty());

    sandbox.ok(&["export", &session.id]);
    session.turn(2).stop(0);
    session.note().has_once(&["Answer 1.", "Answer 2."]);
}
