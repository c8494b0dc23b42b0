//! Full disks, broken state and hostile input.

use crate::sandbox::*;

#[cfg(unix)]
#[test]
fn a_full_disk_keeps_the_old_note_and_warns() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let before = session.note();
    session.prompt("More.").reply(&"word ".repeat(20_000)).title("Second title").save(0);
    let mut limited = sandbox.command("sh");
    limited.args(["-c", "ulimit -f 20; exec \"$0\" hook", PROGRAM]);
    assert_has(
        &finish(start(&mut limited, session.payload("SessionEnd").to_string())).success(),
        &["cannot write to"],
    );
    assert_eq!(read(&before.path), before.text);
    assert_eq!(files(&sandbox.folder.join("shop")).len(), 2);
}

#[test]
fn a_corrupt_or_unwritable_state_costs_nothing() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    files(&sandbox.state()).iter().for_each(|path| write(path, b"\xff{garbage"));
    assert_eq!(session.turn(2).stop(0), "");
    std::fs::remove_dir_all(sandbox.state()).unwrap();
    write(sandbox.state(), "a file in the folder's place");
    assert_eq!(session.turn(3).stop(0), "");
    session.note().has_once(&["Answer 2.", "Answer 3."]);

    write(sandbox.data().join("backups"), "a file in the folder's place");
    session.note().edit("Answer 1.", "An aside.");
    assert_has(
        &sandbox.run(&["export", "--force", &session.id]).failure(),
        &["no backup can be saved"],
    );
    session.note().has_once(&["An aside."]);
}

#[test]
fn hostile_nesting_costs_only_its_own_line() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    for piece in ["[", ">", "`", "- ", "*a ", "<a ", "[a](", "token="] {
        session.prompt(&piece.repeat(5_000));
    }
    let path = session.turn(1).save(0);
    write(&path, "{\"a\":".repeat(50_000) + "\n" + &read(&path));
    assert_has(&sandbox.run(&["export", &path]).stderr, &["skipped 1 damaged line"]);
    session.note().has_once(&["Answer 1."]);
}

#[cfg(unix)]
#[test]
fn an_oversized_transcript_is_refused_unread() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.home.join("huge.jsonl")).unwrap().set_len(3 << 30).unwrap();
    assert_has(&sandbox.run(&["export", "huge.jsonl"]).failure(), &["over the limit of 2048 MB"]);
}
