//! Project notes and the Bases file.

use std::fs;
use std::path::PathBuf;

use crate::sandbox::*;

fn page(sandbox: &Sandbox) -> PathBuf {
    sandbox.folder.join("shop/shop sessions.md")
}

#[test]
fn it_sums_up_a_project_the_same_on_any_machine() {
    let pages = [(); 2].map(|()| {
        let sandbox = Sandbox::new();
        sandbox.ok(&["export", &source("testdata/demo")]);
        read(sandbox.folder.join("shop-api/shop-api sessions.md"))
    });
    assert_eq!(pages[0], pages[1]);
    assert_has(
        &pages[0],
        &[
            "3 sessions · 6 prompts · ",
            "(7c1e9a42)|Fix duplicate webhook deliveries]] · `fix/webhook-retry` · Customers get",
            "Which fix do you want? → Idempotency key",
            "Plan, approved: Idempotency key for deliveries",
            "Refused: `Bash` Drop the attempts table → Keep that table",
            "`3f9a1c2` Send an idempotency key",
            "/pull/483",
            "`src/webhook/retry.rs` · 2 sessions",
        ],
    );
    assert_lacks(&pages[0], &["session_id:"]);
}

#[test]
fn it_is_refreshed_at_milestones_and_keeps_the_users_text() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let edited =
        read(page(&sandbox)).replace("\n## Sessions", "\nMy aim.\n\n## Sessions") + "My footer.\n";
    write(page(&sandbox), &edited);
    session.turn(2).stop(0);
    assert_eq!(read(page(&sandbox)), edited);
    session.end();
    assert_has(&read(page(&sandbox)), &["2 prompts", "My aim.", "My footer."]);
    session.turn(3).stop(0);
    sandbox.ok(&["backfill"]);
    assert_has(&read(page(&sandbox)), &["3 prompts"]);
    session.title("Second title").stop(0);
    assert_lacks(&read(page(&sandbox)), &["First title"]);
}

#[test]
fn a_moved_note_stays_listed() {
    let sandbox = Sandbox::new();
    fs::rename(sandbox.started().note().path, sandbox.vault.join("Kept.md")).unwrap();
    sandbox.started().end();
    assert_has(&read(page(&sandbox)), &["2 sessions", "[[Kept|First title]]"]);
}

#[test]
fn it_keeps_no_folder_alive_unless_the_user_wrote_in_it() {
    for addition in ["", "Mine.\n"] {
        let sandbox = Sandbox::new();
        let session = sandbox.started();
        write(page(&sandbox), read(page(&sandbox)) + addition);
        fs::remove_file(session.note().path).unwrap();
        session.end();
        assert_eq!(sandbox.folder.join("shop").exists(), !addition.is_empty());
    }
}

#[test]
fn older_sessions_are_folded_by_month() {
    let sandbox = Sandbox::new();
    (0..30).for_each(|n| _ = sandbox.session().turn(n).save(0));
    sandbox.ok(&["backfill"]);
    assert_has(
        &read(page(&sandbox)),
        &["30 sessions", "> [!note]- 2025-07 · 5 older\n> - 2025-07-03"],
    );
}

#[test]
fn the_base_is_written_once_and_a_users_own_page_never() {
    let sandbox = Sandbox::new();
    let session = sandbox.started();
    let base = sandbox.folder.join("Claude Code Sessions.base");
    assert_has(&read(&base), &["name: Recent", "name: By project", "name: This day"]);
    fs::remove_file(&base).unwrap();
    write(page(&sandbox), "All mine.\n");
    session.end();
    sandbox.ok(&["export", &source("testdata/demo")]);
    assert!(!base.exists());
    assert_eq!(read(page(&sandbox)), "All mine.\n");
}
