//! Our own links from a note to the session before it on the same branch.

use std::fs;

use crate::sandbox::*;
use crate::transcript::Session;

/// A session that began `hours` after the usual time, and is not yet saved.
fn on_branch<'a>(sandbox: &'a Sandbox, branch: &str, hours: i64) -> Session<'a> {
    let mut session = sandbox.session();
    session.now += hours * 3600;
    session.turn(1);
    for record in &mut session.records {
        record["gitBranch"] = branch.into();
    }
    session.title(&format!("Hour {hours}"));
    session
}

#[track_caller]
fn assert_follows(sandbox: &Sandbox, later: &Session<'_>, earlier: &Session<'_>) {
    let target = earlier.note().path.with_extension("");
    let target = text(target.strip_prefix(&sandbox.vault).unwrap()).replace('\\', "/");
    assert_has(
        &later.note().text,
        &[&format!("\nfollows: {}\n", earlier.id), &format!("[[{target}|")],
    );
}

#[test]
fn a_session_links_to_the_one_before_it_on_its_branch_and_in_its_project() {
    let sandbox = Sandbox::new();
    let branches = ["vat", "main", "vat", "other", "main", "vat", "vat"];
    let mut sessions: Vec<_> =
        (0..).zip(branches).map(|(n, branch)| on_branch(&sandbox, branch, n * 9)).collect();
    for record in &mut sessions[5].records {
        record["cwd"] = "/home/dev/blog".into();
    }
    for session in &sessions {
        session.stop(0);
    }
    assert_follows(&sandbox, &sessions[2], &sessions[0]);
    assert_follows(&sandbox, &sessions[6], &sessions[2]);
    for index in [0, 1, 3, 4, 5] {
        assert_lacks(&sessions[index].note().text, &["follows"]);
    }
    assert_has(&sandbox.ok(&["backfill"]), &["7 unchanged"]);
}

#[test]
fn a_backfill_gives_the_hooks_links_in_whatever_order_the_sessions_arrive() {
    let sandbox = Sandbox::new();
    let sessions = [0, 1, 2].map(|hours| on_branch(&sandbox, "vat", hours));
    for session in &sessions {
        session.stop(0);
    }
    let by_hook = sessions.each_ref().map(|session| session.note().text);
    for arrivals in [&[&[2, 1, 0][..]][..], &[&[2], &[0], &[1]], &[&[1, 2], &[0]]] {
        fs::remove_dir_all(&sandbox.folder).unwrap();
        fs::remove_dir_all(sandbox.home.join(".claude/projects")).unwrap();
        for arrival in arrivals {
            for &index in *arrival {
                sessions[index].save(0);
            }
            sandbox.ok(&["backfill"]);
        }
        assert_eq!(sessions.each_ref().map(|session| session.note().text), by_hook);
        assert_has(&sandbox.ok(&["backfill"]), &["3 unchanged"]);
    }
}

#[test]
fn our_link_does_not_block_a_rename_and_follows_it() {
    for command in ["hook", "export", "backfill"] {
        let sandbox = Sandbox::new();
        let [mut first, second] = [0, 1].map(|hours| on_branch(&sandbox, "vat", hours));
        first.stop(0);
        second.stop(0);
        second.note().append("My remark.\n");
        fs::remove_file(second.path()).unwrap();
        first.title("Rounding").save(0);
        match command {
            "hook" => first.stop(0),
            "export" => sandbox.ok(&["export", &first.id]),
            _ => sandbox.ok(&["backfill"]),
        };
        assert_has(first.note().name(), &["Rounding"]);
        assert_follows(&sandbox, &second, &first);
        assert_has(&second.note().text, &["|Rounding]]", "My remark."]);
    }
}

#[test]
fn our_link_follows_a_refiled_note_and_one_that_the_user_has_moved() {
    let sandbox = Sandbox::new();
    let [first, second] = [0, 1].map(|hours| on_branch(&sandbox, "vat", hours));
    first.stop(0);
    second.stop(0);
    fs::remove_dir_all(sandbox.home.join(".claude/projects")).unwrap();
    sandbox.configure("[projects]\nshop = 'Store'");
    assert_has(&sandbox.ok(&["backfill", "--refile"]), &["2 notes refiled"]);
    assert_follows(&sandbox, &second, &first);

    fs::rename(first.note().path, sandbox.vault.join("VAT.md")).unwrap();
    sandbox.ok(&["backfill"]);
    assert_follows(&sandbox, &second, &first);
}

#[test]
fn a_note_whose_transcript_is_gone_gets_no_new_link() {
    let sandbox = Sandbox::new();
    let [first, second] = [0, 1].map(|hours| on_branch(&sandbox, "vat", hours));
    second.stop(0);
    fs::remove_file(second.path()).unwrap();
    let before = second.note().text;
    first.save(0);
    sandbox.ok(&["backfill"]);
    assert_eq!(second.note().text, before);
}
