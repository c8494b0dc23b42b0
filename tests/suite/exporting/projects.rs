//! Which project a session belongs to, with its checkout and without.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::sandbox::*;

fn project_of(note: &Note) -> &str {
    note.path.parent().unwrap().file_name().unwrap().to_str().unwrap()
}

/// The note of a session that starts in `cwd` and edits `file`.
fn note_of(sandbox: &Sandbox, cwd: &str, file: &str) -> Note {
    let mut session = sandbox.session();
    session.cwd = cwd.into();
    session.prompt("Fix it.").tool("Edit", json!({ "file_path": file }), "ok").reply("Done.");
    for record in &mut session.records {
        record["gitBranch"] = "fix/vat".into();
    }
    session.stop(0);
    session.note()
}

fn repository(sandbox: &Sandbox, path: &Path) {
    sandbox.git(path, &["init"]);
    sandbox.git(path, &["commit", "--allow-empty", "-m", text(path)]);
}

#[test]
fn a_worktree_that_is_gone_is_known_by_its_path() {
    let sandbox = Sandbox::new();
    for top in [
        "/home/dev/shop/.worktrees/3",
        "/home/dev/shop/.worktrees/fix/vat",
        "/home/dev/shop/.claude/worktrees/calm-otter",
        "/home/dev/shop/worktrees/vat",
        "/home/dev/shop.worktrees/vat",
        "/home/dev/shop-worktrees/vat",
        "/home/dev/shop-fix-vat",
        "/home/dev/shop.git/main",
        "/home/dev/worktrees/shop/vat",
        "/home/dev/code/worktrees/shop/vat",
        "/home/dev/.codex/worktrees/9f3a/shop",
        "/home/dev/.cursor/worktrees/shop/xkq",
        "/Users/dev/conductor/workspaces/shop/lisbon",
        r"\\?\C:\code\shop\.worktrees\2",
    ] {
        let note = note_of(&sandbox, top, &format!("{top}/src/vat.rs"));
        assert_eq!(project_of(&note), "shop", "{top}");
        assert_has(&note.text, &["files_changed:\n  - src/vat.rs\n"]);
    }
}

#[test]
fn chats_without_a_project_share_one() {
    let sandbox = Sandbox::new();
    for (cwd, project) in [
        ("/Users/dev/Documents/Codex/2026-05-02/name-my-cat", "Codex chats"),
        (r"C:\Users\dev\Documents\Codex\2026-05-03-new-chat", "Codex chats"),
        ("/Users/dev/Documents/Codex/shop", "shop"),
    ] {
        assert_eq!(project_of(&note_of(&sandbox, cwd, "a.md")), project);
    }
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn an_edit_in_another_worktree_has_the_repositorys_path() {
    let sandbox = Sandbox::new();
    let [shop, hotfix, other] = ["shop", "hotfix", "other"].map(|name| sandbox.root.join(name));
    repository(&sandbox, &shop);
    repository(&sandbox, &other);
    sandbox.git(&shop, &["worktree", "add", text(&hotfix)]);
    for (cwd, top, is_relative) in [
        (text(&shop), text(&hotfix), true),
        (text(&hotfix), text(&shop), true),
        (text(&shop), text(&other), false),
        ("/home/dev/shop", "/home/dev/shop/.worktrees/fix/vat", true),
        ("/home/dev/shop/.worktrees/1", "/home/dev/shop/.worktrees/2", true),
        ("/home/dev/shop/.worktrees/1", "/home/dev/shop", true),
        ("/home/dev/.codex/worktrees/9f3a/shop", "/home/dev/.codex/worktrees/77b0/shop", true),
        ("/home/dev/shop/.worktrees/1", "/home/dev/blog/.worktrees/1", false),
    ] {
        let note = note_of(&sandbox, cwd, &format!("{top}/src/vat.rs"));
        assert_eq!(note.text.contains("\n  - src/vat.rs\n"), is_relative, "{top} from {cwd}");
    }
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_bare_clone_goes_by_its_plain_name() {
    let sandbox = Sandbox::new();
    repository(&sandbox, &sandbox.root.join("origin"));
    for (bare, worktree) in [("shop.git", "one"), ("b/shop/.bare", "two")] {
        let worktree = sandbox.root.join(worktree);
        sandbox.git(&sandbox.root, &["clone", "--bare", "origin", bare]);
        sandbox.git(&sandbox.root.join(bare), &["worktree", "add", text(&worktree)]);
        assert_eq!(project_of(&note_of(&sandbox, text(&worktree), "a.rs")), "shop");
    }
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn the_hook_and_a_backfill_choose_alike() {
    let sandbox = Sandbox::new();
    let shop = sandbox.root.join("shop");
    repository(&sandbox, &shop);
    let mut session = sandbox.session();
    session.cwd = "/home/dev/scratch".into();
    session.turn(1);
    session.cwd = text(&shop).into();
    session.turn(2).stop(0);
    let by_hook = session.note();
    fs::remove_dir_all(&sandbox.folder).unwrap();
    sandbox.ok(&["export", &session.id]);
    assert_eq!(session.note().path, by_hook.path);
}

#[test]
fn an_excluded_project_stays_out_however_a_session_reaches_it() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.home.join("clients/acme")).unwrap();
    sandbox.configure("exclude = ['~/clients', 'ärzte', '/srv/vault-keys']");
    let inside = text(&sandbox.home.join("clients/acme")).to_owned();
    for cwds in [
        &[r"C:\Kunden\Ärzte"][..],
        &["/home/dev/shop", &inside],
        &["/srv/vault-keys.worktrees/fix"],
        &["/home/dev/.codex/worktrees/9f3a/acme"],
        &["/home/dev/.codex/worktrees/9f3a/vault-keys"],
    ] {
        let mut session = sandbox.session();
        for (turn, cwd) in cwds.iter().enumerate() {
            session.cwd = (*cwd).into();
            session.turn(turn);
        }
        session.stop(0);
        sandbox.ok(&["backfill"]);
        assert!(session.notes().is_empty(), "{cwds:?}");
    }
    assert_eq!(project_of(&note_of(&sandbox, "/home/dev/.codex/worktrees/1/shop", "a")), "shop");
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_repository_finds_its_sessions_after_a_rename_and_in_another_clone() {
    let sandbox = Sandbox::new();
    let [shop, store, clone, fresh, namesake] =
        ["shop", "store", "clone", "fresh", "other/shop"].map(|name| sandbox.root.join(name));
    for path in [&shop, &fresh, &namesake] {
        repository(&sandbox, path);
    }
    sandbox.git(&shop, &["remote", "add", "origin", "https://dev:hunter2@example.com/a/shop.git"]);
    sandbox.git(&fresh, &["remote", "add", "upstream", "git@example.com:a/shop"]);
    sandbox.git(&namesake, &["remote", "add", "origin", "git@example.com:b/shop"]);
    let note = note_of(&sandbox, text(&shop), "vat.rs");
    assert_has(&note.text, &["\nremote: example.com/a/shop\n"]);
    assert_lacks(&note.text, &["hunter2"]);

    fs::rename(&shop, &store).unwrap();
    sandbox.git(&sandbox.root, &["clone", "store", "clone"]);
    for (checkout, is_same) in [(store, true), (clone, true), (fresh, true), (namesake, false)] {
        write(checkout.join("vat.rs"), "");
        let why = sandbox.run(&["why", text(&checkout.join("vat.rs"))]).stdout;
        assert_eq!(why.contains("Fix it"), is_same, "why in {checkout:?}");
    }
}

#[test]
fn globs_work_below_a_home_with_a_bracket_in_its_name() {
    let mut sandbox = Sandbox::new();
    sandbox.home = sandbox.root.join("dev [work]");
    sandbox.set("HOME", sandbox.home.clone());
    sandbox.set("USERPROFILE", sandbox.home.clone());
    sandbox.configure("[projects]\n'~/code/*' = 'Mine'");
    let mut session = sandbox.session();
    session.cwd = text(&sandbox.home.join("code/shop")).into();
    session.turn(1).save(0);
    sandbox.ok(&["export", "~/.claude/projects/*/*.jsonl"]);
    assert_eq!(project_of(&session.note()), "Mine");

    sandbox.configure(&format!("exclude = ['{}/*/shop']", text(&sandbox.home)));
    assert_has(&sandbox.ok(&["backfill"]), &["1 left out by your config"]);
}
