//! A vault in daily use: editors that save in place, references of every kind, changed settings.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::sandbox::*;

type Rewrite = fn(&str) -> String;

#[test]
fn a_note_that_is_being_saved_is_busy_wherever_it_is_cut() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    session.note().append("\nMy conclusion.\n");
    session.turn(2).stop(0);
    for name in [session.note().name(), "Renamed.md"] {
        let path = session.note().path.with_file_name(name);
        fs::rename(session.note().path, &path).unwrap();
        session.end();
        let whole = session.note().text;
        let marker = whole.rfind("<!--").unwrap();
        let first_turn = whole.find("\n## ").unwrap() + 1;
        for cut in [0, 2, 40, first_turn, marker - 3, marker + 20, whole.len() - 5] {
            write(&path, &whole[..cut]);
            assert_has(&sandbox.run(&["export", &session.id]).failure(), &["being saved"]);
            session.stop(0);
            assert_eq!(files(path.parent().unwrap()).len(), 2, "cut at {cut}");
            assert_eq!(read(&path), whole[..cut]);
        }
        write(&path, whole);
    }
    assert_eq!(session.turn(3).stop(0), "");
    session.note().has_once(&["Answer 2.", "Answer 3.", "My conclusion."]);
}

#[test]
fn a_note_that_is_saved_right_after_its_rename_is_busy_too() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let (Note { path, text }, renamed) = (session.note(), sandbox.vault.join("Renamed.md"));
    fs::remove_file(path).unwrap();
    for cut in [0, 40, text.find("\n> ").unwrap() + 3] {
        write(&renamed, &text[..cut]);
        assert_has(&sandbox.run(&["export", &session.id]).failure(), &["being saved"]);
    }
    write(&renamed, text);
    assert_eq!(session.turn(2).stop(0), "");
    assert_eq!(session.note().path, renamed);
}

#[test]
fn a_session_never_goes_on_in_a_second_note_silently() {
    let spoilers: [(Rewrite, _); 2] = [
        (|_| String::new(), "it is empty"),
        (|text| text.replace("session_id: ", "session_id: x"), "no longer names the session"),
    ];
    for (spoil, reason) in spoilers {
        let sandbox = Sandbox::new();
        let mut session = sandbox.started();
        let Note { path, text } = session.note();
        write(&path, spoil(&text));
        let long_ago = SystemTime::now() - Duration::from_hours(1);
        File::options().write(true).open(&path).unwrap().set_modified(long_ago).unwrap();
        assert_has(&session.turn(2).stop(0), &[reason, "second note"]);
        assert_eq!(read(path), spoil(&text));
        session.note().has_once(&["Answer 1.", "Answer 2."]);
    }
}

#[test]
fn an_edit_that_crosses_a_rename_is_kept_and_reported_once() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let open_in_editor = session.note();
    session.turn(2).title("Second title").stop(0);
    open_in_editor.edit("Answer 1.", "Answer 1. Noted.");
    assert_has(&session.turn(3).stop(0), &[&session.id[..8], "second note with edits"]);
    assert_eq!(session.end(), "");
    assert_has(&read(open_in_editor.path), &["Noted."]);
}

#[test]
fn any_reference_holds_a_notes_name() {
    let sandbox = Sandbox::new();
    let references: [(_, Rewrite); 4] = [
        ("Daily.md", |name| format!("See [this]({}).", name.replace(' ', "%20"))),
        ("Daily.md", |name| {
            let file = name.trim_end_matches(".md").replace(' ', "%20");
            format!("<obsidian://open?vault=V&file={file}%23Heading>")
        }),
        (".obsidian/bookmarks.json", |name| json!({ "items": [{ "path": name }] }).to_string()),
        ("Board.canvas", |name| json!({ "nodes": [{ "file": name }] }).to_string()),
    ];
    for (file, reference) in references {
        let mut session = sandbox.session();
        session.turn(1).title("Update CLAUDE.md rules").stop(0);
        let name = session.note().name().to_owned();
        write(sandbox.vault.join(file), reference(&name));
        session.turn(2).title("Second title").stop(0);
        assert_eq!(session.note().name(), name, "{file}");

        fs::remove_file(sandbox.vault.join(file)).unwrap();
        assert_has(
            &sandbox.ok(&["export", "--dry-run", &session.id]),
            &["updated", "Second title"],
        );
        sandbox.ok(&["export", &session.id]);
        assert_has(session.note().name(), &["Second title"]);
    }
}

#[test]
fn a_suffix_of_the_users_makes_no_conflict_copy() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let stem = session.note().name().trim_end_matches(".md").to_owned();
    for (n, name) in (2..).zip(["STEM-Q3.md", "STEM-ENG-142.md", "2025/STEM.md"]) {
        let path = sandbox.folder.join("shop").join(name.replace("STEM", &stem));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::rename(session.note().path, &path).unwrap();
        session.turn(n).stop(0);
        assert_eq!(session.note().path, path);
        assert_has(&sandbox.ok(&["search", &format!("Answer {n}.")]), &["First title"]);
    }
}

#[test]
fn a_note_keeps_its_date_however_a_plugin_respells_it() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let dates = regex::Regex::new("(?m)^(created|updated): ?.*").unwrap();
    for (n, spelling) in (2..).zip(["Thursday, July 3rd 2025", "03/07/2025", "1751518820", ""]) {
        let Note { path, text } = session.note();
        fs::remove_file(path).unwrap();
        let renamed = sandbox.folder.join("shop/Renamed.md");
        write(renamed, &*dates.replace_all(&text, format!("$1: {spelling}")));
        session.turn(n).end();
        let project_note = read(sandbox.folder.join("shop/shop sessions.md"));
        for shown in [project_note, sandbox.ok(&["search", "Answer"]), sandbox.ok(&["log"])] {
            assert_has(&shown, &["2025-07-03"]);
            assert_lacks(&shown, &["1970"]);
        }
    }
}

#[test]
fn a_new_folder_setting_revives_no_note_and_breaks_no_link() {
    let sandbox = Sandbox::new();
    let mut kept = sandbox.started();
    let deleted = sandbox.started();
    fs::remove_file(deleted.note().path).unwrap();
    sandbox.configure("folder = 'AI'");
    assert_has(&sandbox.ok(&["backfill"]), &["0 created", "1 deleted note"]);
    let added = sandbox.started();
    kept.turn(2).end();
    assert_has(&sandbox.ok(&["backfill"]), &["0 created, 0 updated", "1 deleted note"]);
    assert!(added.note().path.starts_with(sandbox.vault.join("AI")));
    for Note { text, .. } in [kept.note(), added.note()] {
        let target = text.split_once("[[").unwrap().1.split_once('|').unwrap().0;
        assert!(sandbox.vault.join(format!("{target}.md")).exists(), "{target}");
    }
}
