//! Which notes count as a repository's own.

use std::fs;

use super::repository::{DISCOUNT, Repository, TOTAL};
use crate::sandbox::*;

fn clone<'a>(sandbox: &'a Sandbox, from: &str, to: &str) -> Repository<'a> {
    sandbox.git(&sandbox.root, &["clone", from, to]);
    Repository::at(sandbox, to)
}

#[test]
fn two_projects_from_one_starter_stay_apart() {
    let own_remote = ["remote", "add", "origin", "https://example.com/acme/NAME"];
    let starter_remote = ["remote", "add", "upstream", "https://example.com/acme/starter"];
    let no_origin = ["remote", "remove", "origin"];
    let set_ups: [&[&[&str]]; 4] = [
        &[],
        &[&no_origin],
        &[&no_origin, &own_remote],
        &[&no_origin, &starter_remote, &own_remote],
    ];
    for set_up in set_ups {
        let sandbox = Sandbox::new();
        Repository::new(&sandbox, "starter");
        let mut sessions = Vec::new();
        for (name, content) in [("shop", TOTAL), ("blog", DISCOUNT)] {
            let project = clone(&sandbox, "starter", name);
            for command in set_up {
                let words: Vec<_> = command.iter().map(|word| word.replace("NAME", name)).collect();
                project.git(&words.iter().map(String::as_str).collect::<Vec<_>>());
            }
            sessions.push(project.written(0, "main.py", content).id);
        }
        let found = Repository::at(&sandbox, "shop").sessions_behind("main.py");
        assert_eq!(found, sessions[..1], "{set_up:?}");
    }
}

#[test]
fn a_clone_under_another_name_and_a_fork_share_their_sessions() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    shop.git(&["remote", "add", "origin", "https://example.com/acme/shop"]);
    let session = shop.written(0, "main.py", TOTAL);
    let copy = clone(&sandbox, "shop", "second");
    assert_eq!(copy.sessions_behind("main.py"), [session.id.as_str()]);
    copy.git(&["remote", "set-url", "origin", "https://example.com/dev/shop"]);
    assert_eq!(copy.sessions_behind("main.py"), [session.id]);
}

#[test]
fn a_folder_that_now_holds_another_repository_is_not_trusted() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "work");
    let session = shop.written(0, "main.py", TOTAL);
    let note = session.note().text;
    fs::remove_file(session.path()).unwrap();
    fs::rename(&shop.root, sandbox.root.join("attic")).unwrap();
    fs::rename(Repository::new(&sandbox, "blog").root, &shop.root).unwrap();
    assert_eq!(shop.sessions_behind("main.py"), [""; 0]);
    assert_eq!(Repository::at(&sandbox, "attic").sessions_behind("main.py"), [session.id.as_str()]);
    sandbox.ok(&["backfill", "--refile"]);
    assert_eq!(session.note().text, note);
}

#[test]
fn refile_keeps_a_worktrees_note_when_another_repository_takes_its_folder() {
    let sandbox = Sandbox::new();
    let [shop, blog] = ["shop", "blog"].map(|name| Repository::new(&sandbox, name));
    shop.git(&["worktree", "add", "../hotfix"]);
    let session = Repository::at(&sandbox, "hotfix").written(0, "main.py", TOTAL);
    let note = session.note().text;
    fs::remove_file(session.path()).unwrap();
    shop.git(&["worktree", "remove", "--force", "../hotfix"]);
    blog.git(&["worktree", "add", "../hotfix"]);
    sandbox.ok(&["backfill", "--refile"]);
    assert_eq!(session.note().text, note);
}

#[test]
fn the_branch_is_known_in_a_reftable_repository() {
    let sandbox = Sandbox::new();
    let shop = Repository::at(&sandbox, "shop");
    // Git before 2.45 ignores the variable, and the test then covers the usual format.
    let mut init = sandbox.command("git");
    init.env("GIT_DEFAULT_REF_FORMAT", "reftable").args(["init", "-b", "main", text(&shop.root)]);
    finish(start(&mut init, "")).success();
    shop.commit(0, "Start");
    let on_main = shop.written(0, "main.py", TOTAL);
    let mut on_topic = shop.session(1);
    on_topic.turn(1);
    for record in &mut on_topic.records {
        record["gitBranch"] = "topic".into();
    }
    on_topic.end();
    assert_has(&shop.run(&["resume", "--print"]).success(), &[&on_main.id]);
}
