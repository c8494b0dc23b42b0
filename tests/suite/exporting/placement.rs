//! Which folder and name a note has, and which files are never touched.

use std::fs;

use serde_json::json;

use crate::sandbox::*;

fn project_of(note: &Note) -> &str {
    note.path.parent().unwrap().file_name().unwrap().to_str().unwrap()
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn subfolders_and_worktrees_file_under_their_repository_for_good() {
    let sandbox = Sandbox::new();
    let repository = sandbox.root.join("billing");
    let worktree = sandbox.root.join("hotfix");
    sandbox.git(&repository, &["init"]);
    sandbox.git(&repository, &["commit", "--allow-empty", "-m", "Start"]);
    sandbox.git(&repository, &["worktree", "add", text(&worktree)]);
    let mut session = sandbox.session();
    for cwd in [
        repository.join("deleted/folder"),
        repository.join(".claude/worktrees/gone"),
        worktree.clone(),
    ] {
        session = sandbox.session();
        session.cwd = text(&cwd).into();
        session.turn(1).edit("a.rs").stop(0);
        assert_eq!(project_of(&session.note()), "billing");
    }
    sandbox.git(&repository, &["worktree", "remove", text(&worktree)]);
    session.turn(2).title("Later").end();
    assert_eq!(project_of(&session.note()), "billing");
    assert_has(
        &session.note().text,
        &[&format!("repository: {}\n", repository.display()), "  - a.rs\n"],
    );
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_dotfiles_repository_is_not_every_folders_project() {
    let sandbox = Sandbox::new();
    sandbox.git(&sandbox.home, &["init"]);
    let mut session = sandbox.session();
    session.cwd = text(&sandbox.home.join("scratch")).into();
    session.turn(1).stop(0);
    assert_eq!(project_of(&session.note()), "scratch");
}

#[test]
fn nothing_in_a_transcript_places_a_note_outside_the_folder() {
    let sandbox = Sandbox::new();
    for (cwd, title, project) in [
        ("/home/dev/..", "../../escape", "unknown-project"),
        ("/home/dev/.dotfiles", ".hidden", "dotfiles"),
        ("C:\\CON", "NUL.", "_CON"),
    ] {
        let mut session = sandbox.session();
        session.cwd = cwd.into();
        session.turn(1).title(title).stop(0);
        assert_eq!(session.note().path.parent().unwrap(), sandbox.folder.join(project));
    }
    fs::copy(sandbox.session().turn(1).save(0), sandbox.home.join("t.jsonl")).unwrap();
    sandbox
        .pipe(
            &["hook"],
            json!({ "session_id": "../../../x", "transcript_path": "t.jsonl" }).to_string(),
        )
        .success();
    assert!(
        sandbox
            .notes()
            .iter()
            .all(|note| note.path.parent().unwrap().parent().unwrap() == sandbox.folder)
    );
    assert_eq!(sandbox.notes().len(), 4);
}

#[test]
fn the_name_follows_the_title_but_not_the_time_zone() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    sandbox.configure("timezone = 'America/Los_Angeles'");
    session.turn(2).title("Second title").stop(0);
    assert_eq!(session.note().name(), format!("2025-07-03 Second title ({}).md", &session.id[..8]));
}

#[test]
fn a_renamed_or_moved_note_stays_where_the_user_put_it() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let moved = sandbox.vault.join("Decisions").join(session.note().name());
    fs::create_dir(moved.parent().unwrap()).unwrap();
    for (n, target) in [(2, moved), (3, sandbox.folder.join("shop/Why cents.md"))] {
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::rename(session.note().path, &target).unwrap();
        session.turn(n).title(&format!("Title {n}")).stop(0);
        assert_eq!(session.note().path, target);
        session.note().has_once(&[&format!("Answer {n}.")]);
    }
}

#[test]
fn a_linked_note_keeps_its_name() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let name = session.note().name().to_owned();
    write(
        sandbox.vault.join("Daily.md"),
        format!("See [[{}#Why|this]].", name.trim_end_matches(".md")),
    );
    session.turn(2).title("Second title").stop(0);
    assert_eq!(session.note().name(), name);
    assert_has(&session.note().text, &["title: Second title"]);
}

#[test]
fn only_unedited_copies_are_pruned() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let note = session.note();
    let stem = note.name().trim_end_matches(".md");
    write(sandbox.folder.join("stale").join(note.name()), &note.text);
    let kept = [
        (format!("edited/{stem}.md"), note.text.clone() + "Mine.\n"),
        (format!("tagged/{stem}.md"), note.text.replace("  - session", "  - mine")),
        (format!("../Backup/{stem}.md"), note.text.clone()),
        (format!("shop/{stem} 2.md"), note.text.clone()),
        (format!("shop/{stem}.sync-conflict-20250703-101500-ABCDEFG.md"), note.text.clone()),
        (
            format!("shop/2025-07-03 Second title ({}).md", &session.id[..8]),
            "The user's own.\n".to_owned(),
        ),
    ];
    for (path, text) in &kept {
        write(sandbox.folder.join(path), text);
    }
    session.turn(2).title("Second title").stop(0);
    session.end();
    assert!(!sandbox.folder.join("stale").exists() && !note.path.exists());
    for (path, text) in &kept {
        assert_eq!(read(sandbox.folder.join(path)), *text);
    }
    assert_eq!(session.notes().iter().filter(|note| note.text.contains("Answer 2.")).count(), 1);
}

#[test]
fn sessions_with_the_same_short_id_keep_a_note_each() {
    let sandbox = Sandbox::new();
    let mut twins = [sandbox.session(), sandbox.session()];
    for round in 0..2 {
        for (index, session) in twins.iter_mut().enumerate() {
            session.id = format!("abcdef12-0000-4000-8000-00000000000{index}");
            session.turn(10 * index + round).title("Same").stop(0);
        }
    }
    twins[0].note().has_once(&["Answer 0.", "Answer 1."]);
    twins[1].note().has_once(&["Answer 10.", "Answer 11."]);
}

#[test]
fn an_evicted_note_is_not_an_absent_one() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let note = session.note();
    fs::rename(&note.path, note.path.with_file_name(format!(".{}.icloud", note.name()))).unwrap();
    assert_has(&session.turn(2).stop(0), &["iCloud"]);
    fs::remove_dir_all(sandbox.state()).unwrap();
    assert_has(&sandbox.run(&["backfill"]).failure(), &["iCloud"]);
    assert!(session.notes().is_empty());
}

#[cfg(unix)]
#[test]
fn no_write_follows_a_symlinked_note() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let note = session.note();
    let outside = sandbox.root.join("outside.md");
    fs::rename(&note.path, &outside).unwrap();
    std::os::unix::fs::symlink(&outside, &note.path).unwrap();
    assert_has(&session.turn(2).stop(0), &["symbolic link"]);
    assert_eq!(read(outside), note.text);
}
