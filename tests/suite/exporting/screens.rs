//! What `export`, `backfill` and `hook` show.

use std::fs;

use insta::assert_snapshot;

use crate::sandbox::*;

fn screens(sandbox: &Sandbox, commands: &[&[&str]]) -> String {
    commands.iter().map(|arguments| sandbox.screen(arguments) + "\n").collect()
}

#[test]
fn help() {
    let commands: [&[_]; 4] =
        [&["--help"], &["export", "--help"], &["backfill", "--help"], &["hook", "--help"]];
    assert_snapshot!(screens(&Sandbox::new(), &commands));
}

#[test]
fn exporting() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    let (path, id) = (session.turn(1).title("First title").save(0), session.id.clone());
    let mut shown =
        screens(&sandbox, &[&["export", &path, "--dry-run"], &["export", &path], &["export", &id]]);

    session.note().edit("Answer 1.", "Answer 1. Noted.");
    session.turn(2).title("Second title").save(0);
    write(&path, read(&path) + "{\"cut\n");
    shown += &screens(&sandbox, &[&["export", &id], &["export", &id, "--force"]]);

    sandbox.configure("exclude = ['/home/dev/shop']");
    shown += &screens(&sandbox, &[&["export", &id]]);
    assert_snapshot!(shown);
}

#[test]
fn export_errors() {
    let sandbox = Sandbox::new();
    let path = sandbox.started().save(0);
    write(sandbox.home.join("notes.txt"), "Not a transcript.\nNor is this.\n");
    write(sandbox.home.join("empty.jsonl"), "");
    let mut shown = screens(
        &sandbox,
        &[
            &["export"],
            &["export", "missing.jsonl"],
            &["export", "*.json"],
            &["export", "ffff"],
            &["export", "notes.txt", &path],
            &["export", "empty.jsonl"],
            &["export", &path, "--folder", "../out"],
            &["export", &path, "--timezone", "Mars"],
        ],
    );
    fs::remove_dir_all(&sandbox.vault).unwrap();
    shown += &sandbox.screen(&["export", &path]);
    assert_snapshot!(shown);
}

#[test]
fn backfilling() {
    let sandbox = Sandbox::new();
    let mut shown = screens(&sandbox, &[&["backfill"]]);
    let mut continued = sandbox.started();
    let deleted = sandbox.started();
    continued.turn(2).save(0);
    fs::remove_file(deleted.note().path).unwrap();
    sandbox.session().turn(1).save(0);
    sandbox.session().title("No conversation").save(0);
    shown += &screens(
        &sandbox,
        &[
            &["backfill", "--dry-run"],
            &["backfill"],
            &["backfill", "--quiet"],
            &["backfill", "--project", "blog"],
            &["backfill", "--json"],
        ],
    );
    assert_snapshot!(shown);
}

#[test]
fn backfill_errors() {
    let sandbox = Sandbox::new();
    write(sandbox.session().path(), "Not a transcript.\nNor is this.\n");
    let mut shown =
        screens(&sandbox, &[&["backfill", "--since", "lately"], &["backfill", "--quiet"]]);
    sandbox.configure("headless = 'no'");
    shown += &sandbox.screen(&["backfill"]);
    assert_snapshot!(shown);
}

#[test]
fn the_hook() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let stop = session.payload("Stop").to_string();
    let mut shown = String::new();
    let mut show = |situation: &str, arguments: &[&str], payload: &str| {
        shown += &format!("# {situation}\n{}\n", sandbox.screen_after(arguments, payload));
    };
    show("All is well", &["hook"], &stop);
    show("A wrong flag", &["hook", "--colour"], &stop);
    show("No payload", &["hook"], "Hello");

    let open_in_editor = session.note();
    write(&open_in_editor.path, "");
    show("The note is being saved", &["hook"], &stop);
    open_in_editor.append("");
    session.title("Second title").stop(0);
    open_in_editor.append("Mine.\n");
    show("An edit was saved under the note's old name", &["hook"], &stop);

    fs::remove_dir_all(&sandbox.vault).unwrap();
    show("The vault is gone", &["hook"], &stop);
    show("It is still gone", &["hook"], &stop);
    sandbox.configure("headless = 'no'");
    show("A wrong setting", &["hook"], &stop);
    assert_snapshot!(shown);
}
