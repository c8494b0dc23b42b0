//! Notes from the script that sessnote replaces.

use crate::sandbox::*;
use crate::transcript::Session;

fn scripts_note(
    sandbox: &Sandbox,
    session: &Session<'_>,
    folder: &str,
    property: &str,
    below: &str,
) {
    let text = format!(
        "---\ntitle: \"Old\"\nsession_id: {}\nproject: {folder}\ncwd: /a: b\ngit_branch: \n\
         {property}\ntags: [claude-code, session, {folder}-tag]\n---\n\n\
         # Old\n\n> [!info] セッション情報\n> - **プロジェクト**: shop\n\nAbove in {folder}.\n\n---\n\n\
         ## 🧑 User\n\nQuestion 1. An aside in {folder}.\n\n---\n\n\
         *Stop フックにより自動保存されています*\n{below}\n",
        session.id
    );
    write(sandbox.folder.join(format!("{folder}/2025-07-03 Old ({}).md", &session.id[..8])), text);
}

#[test]
fn batch_runs_leave_them_and_the_hook_takes_them_over() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.turn(1).save(0);
    scripts_note(&sandbox, &session, "shop", "status: read", "My conclusion.");
    scripts_note(&sandbox, &session, "src", "rating: 5", "Another thought.");
    assert_has(&sandbox.ok(&["backfill"]), &["1 skipped", "1 note from the original script"]);
    assert_has(&sandbox.run(&["export", &session.id]).stderr, &["--force"]);
    assert_eq!(session.notes().len(), 2);

    assert_eq!(session.turn(2).stop(0), "");
    let note = session.note();
    note.has_once(&["Answer 1.", "Answer 2.", "My conclusion.", "Another thought."]);
    assert_has(
        &note.text,
        &[
            "status: read",
            "rating: 5",
            "- shop-tag",
            "- src-tag",
            "Above in shop.",
            "Above in src.",
        ],
    );
    assert_has(&sandbox.stored(), &["An aside in shop.", "An aside in src."]);
    assert!(!sandbox.folder.join("src").exists());
}

#[test]
fn force_takes_one_over_and_a_link_keeps_its_name() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.turn(1).save(0);
    scripts_note(&sandbox, &session, "shop", "status: read", "");
    let before = session.note();
    write(sandbox.vault.join("Daily.md"), format!("[[{}]]", before.name()));
    assert_has(&sandbox.ok(&["backfill", "--force"]), &["1 updated", "1 backup saved in"]);
    assert_eq!(session.note().path, before.path);
    session.note().has_once(&["Answer 1."]);
}

#[test]
fn a_copy_elsewhere_is_the_users_and_duplicates_share_their_aliases() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    scripts_note(&sandbox, &session, "shop", "aliases: [one]", "");
    let original = session.note();
    let essay = sandbox.vault.join("Essay.md");
    write(&essay, &original.text);
    scripts_note(&sandbox, &session, "src", "aliases: [two]", "");
    session.turn(1).title("Old").stop(0);
    assert_eq!((read(essay), session.notes().len()), (original.text, 2));
    assert_has(&read(original.path), &["- one\n  - two", "Answer 1."]);
}

#[test]
fn one_that_the_user_renamed_or_moved_stays_there() {
    for (old, new) in [(" Old ", " My name "), ("shop", "Favourites")] {
        let sandbox = Sandbox::new();
        let mut session = sandbox.session();
        scripts_note(&sandbox, &session, "shop", "status: read", "");
        let note = session.note();
        let moved = text(&note.path).replace(old, new);
        write(&moved, note.text);
        std::fs::remove_file(note.path).unwrap();
        session.turn(1).stop(0);
        session.note().has_once(&["Answer 1."]);
        assert_eq!(text(&session.note().path), moved);
    }
}

#[test]
fn force_leaves_one_that_holds_more_than_its_transcript() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    let path = session.turn(1).save(0);
    scripts_note(&sandbox, &session, "shop", "status: read", "");
    session.note().edit("An aside", "\n\n## 🧑 User\n\nMore?\n\n## 🤖 Assistant\n\nMuch more");
    let before = session.note().text;
    assert_has(&sandbox.run(&["export", "--force", &path]).stderr, &["holds more"]);
    assert_eq!(session.note().text, before);
}
