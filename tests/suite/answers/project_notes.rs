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
        let page = read(sandbox.folder.join("shop-api/shop-api sessions.md"));
        page.split("<!-- sessnote-project").next().unwrap().to_owned()
    });
    assert_eq!(pages[0], pages[1]);
    assert_has(
        &pages[0],
        &[
            "3 sessions · 6 prompts · ",
            "(7c1e9a42)|Fix duplicate webhook deliveries]] · `fix/webhook-retry` · [#483](",
            "Which fix do you want? → Idempotency key",
            "Plan, approved: Idempotency key for deliveries",
            "Refused: `Bash` Drop the attempts table → Keep that table",
            "/pull/483",
            "`src/webhook/retry.rs` · 2 sessions",
        ],
    );
    assert_lacks(&pages[0], &["session_id:", "3f9a1c2"]);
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

/// What Prettier and editors do to a list.
fn formatted(page: &str) -> String {
    page.replace("\n- ", "\n* ")
        .replace("\n  - ", "\n    * ")
        .replace("## Sessions\n", "## Sessions\n\n")
}

/// What Prettier does to a long entry when it is told to wrap prose.
fn wrapped(page: &str) -> String {
    page.replace(" [[", "\n  [[").replace("]] · ", "]]\n  · ").replace(" calls · ", " calls ·\n")
}

#[test]
fn a_wrapped_list_is_still_ours_and_a_wrapped_remark_still_the_users() {
    let sandbox = Sandbox::new();
    (0..30).for_each(|n| _ = sandbox.session().turn(n).save(0));
    sandbox.ok(&["backfill"]);
    let remark = "\n  - A remark of mine,\n    on two lines.\n\n> [!note]";
    let fresh = read(page(&sandbox)).replace("\n\n> [!note]", remark);
    let lines = fresh.lines().map(|line| match line.starts_with('>') {
        true => wrapped(line).replace('\n', "\n> ") + "\n",
        false => wrapped(line) + "\n",
    });
    let formatted: String = lines.collect();
    write(page(&sandbox), &formatted);
    sandbox.ok(&["backfill", "--force"]);
    assert_eq!(read(page(&sandbox)), formatted);
    let mut later = sandbox.session();
    later.now += 86_400;
    later.turn(1).end();
    let page = read(page(&sandbox));
    assert_eq!((page.matches("]]").count(), page.matches(" prompts ·").count()), (31, 1), "{page}");
    assert_has(&page, &["\n>   - A remark of mine,\n>     on two lines.\n"]);
}

#[test]
fn each_session_is_listed_once_after_a_formatter_a_highlight_or_a_merge() {
    let highlighted = |page: &str| {
        page.replace("- 2025-07-03 [[", "- ==2025-07-03 [[").replace("Answer 1.", "Answer 1.==")
    };
    let merged = |page: &str| {
        let ours = &page[page.find("1 session").unwrap()..page.find("-->").unwrap() + 3];
        page.replace(ours, &format!("{ours}\n{ours}"))
    };
    let both = |page: &str| wrapped(&highlighted(page));
    let changes: [&dyn Fn(&str) -> String; 5] =
        [&formatted, &wrapped, &highlighted, &both, &merged];
    for change in changes {
        let sandbox = Sandbox::new();
        let mut session = sandbox.started();
        write(page(&sandbox), change(&read(page(&sandbox))));
        for turn in 2..4 {
            session.turn(turn).end();
            let page = read(page(&sandbox));
            for once in [&session.id[..8], "## Sessions", "1 session ·"] {
                assert_eq!(page.matches(once).count(), 1, "{once} in\n{page}");
            }
        }
    }
}

#[test]
fn a_remark_stays_under_its_session_and_an_edited_entry_stays_as_it_is() {
    let sandbox = Sandbox::new();
    let mut first = sandbox.started();
    write(
        page(&sandbox),
        read(page(&sandbox)).replace("Answer 1.\n", "Answer 1. ★\n  - Good one.\n"),
    );
    first.title("Second title").end();
    let mut later = sandbox.session();
    later.now += 86_400;
    later.turn(7).end();
    assert_has(&read(page(&sandbox)), &["Answer 1. ★\n  - Good one.\n", "2 sessions"]);
    assert_eq!(read(page(&sandbox)).matches(&first.id[..8]).count(), 1);
}

#[test]
fn a_thread_is_grouped_and_says_its_title_once() {
    let sandbox = Sandbox::new();
    let (mut planner, mut builder) = (sandbox.session(), sandbox.session());
    planner.turn(1).title("Use cents").end();
    builder.now += 600;
    builder
        .implement("# Use cents\n\nFloats drift over long invoices.", &planner)
        .reply("Done.")
        .end();
    let page = read(page(&sandbox));
    assert_has(&page, &["\n  - 2025-07-03 [[", "Floats drift over long invoices."]);
    assert_eq!(page.matches("|Use cents]]").count(), 1, "{page}");
}

#[test]
fn one_that_is_linked_to_outlasts_its_last_session() {
    let sandbox = Sandbox::new();
    let session = sandbox.started();
    write(sandbox.vault.join("Index.md"), "See [[shop sessions]].\n");
    fs::remove_file(session.note().path).unwrap();
    session.end();
    assert!(page(&sandbox).exists());
}

#[test]
fn an_entry_has_the_outcome_and_only_the_decisions_that_last() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    session.decide("More questions?", "Next area").decide("How are totals rounded?", "Half even");
    session.turn(2).end();
    assert_has(&read(page(&sandbox)), &["|First title]] · ", "Answer 2.", "rounded? → Half even"]);
    assert_lacks(&read(page(&sandbox)), &["Next area"]);
}

#[test]
fn it_goes_on_after_its_marker_is_lost_or_damaged() {
    for leftover in ["", "<!-- sessnote-project v2 writer= -->"] {
        let sandbox = Sandbox::new();
        let first = sandbox.started();
        let text = read(page(&sandbox)).replace("Answer 1.\n", "Answer 1.\n  - Mine.\n");
        let marker = text.lines().find(|line| line.starts_with("<!--")).unwrap();
        write(page(&sandbox), text.replace(marker, leftover));
        let mut second = sandbox.session();
        second.turn(2).end();
        let text = read(page(&sandbox));
        for once in
            [&first.id[..8], &second.id[..8], "## Sessions", " prompts ·", "<!--", "## Live table"]
        {
            assert_eq!(text.matches(once).count(), 1, "{once} in\n{text}");
        }
        assert_has(&text, &["2 sessions", "Answer 1.\n  - Mine.\n"]);
        assert_lacks(&text, &["1 session ·"]);
    }
}

#[test]
fn a_backfill_by_hand_brings_the_base_back_and_a_scheduled_one_does_not() {
    let sandbox = Sandbox::new();
    sandbox.started();
    let base = sandbox.folder.join("Claude Code Sessions.base");
    fs::remove_file(&base).unwrap();
    sandbox.ok(&["backfill", "--quiet"]);
    sandbox.ok(&["backfill", "--dry-run"]);
    assert!(!base.exists());
    sandbox.ok(&["backfill"]);
    assert_has(&read(&base), &["name: Recent"]);
}

#[test]
fn a_remark_follows_its_session_into_another_project() {
    let sandbox = Sandbox::new();
    sandbox.started().end();
    write(
        page(&sandbox),
        read(page(&sandbox)).replace("Answer 1.\n", "Answer 1.\n  - This settled it.\n"),
    );
    sandbox.configure("[projects]\n\"shop\" = \"Store\"\n");
    sandbox.ok(&["backfill", "--refile"]);
    assert_has(
        &read(sandbox.folder.join("Store/Store sessions.md")),
        &["Answer 1.\n  - This settled it.\n"],
    );
    assert!(!page(&sandbox).exists());
}

#[test]
fn a_hook_in_a_large_project_gives_the_page_that_reading_every_note_does() {
    let sandbox = Sandbox::new();
    let mut sessions: Vec<_> = (0..40).map(|_| sandbox.session()).collect();
    for (number, session) in sessions.iter_mut().enumerate() {
        session.turn(number).save(0);
    }
    sandbox.ok(&["backfill"]);
    fs::remove_file(sessions[0].note().path).unwrap();
    let edited = sessions[1].note();
    write(&edited.path, edited.text.replace("\noutcome: ", "\noutcome: Shipped. "));
    sessions[2].turn(77).end();
    sandbox.session().turn(88).end();
    let after_hooks = read(page(&sandbox));
    assert_has(&after_hooks, &["40 sessions", "Shipped.", "Answer 77.", "Answer 88."]);
    assert_lacks(&after_hooks, &[&sessions[0].id[..8]]);
    sandbox.ok(&["backfill"]);
    assert_eq!(read(page(&sandbox)), after_hooks);
}

#[test]
fn a_page_of_the_last_release_loses_its_commit_lines_and_keeps_the_users() {
    let sandbox = Sandbox::new();
    let path = sandbox.folder.join("shop-api/shop-api sessions.md");
    let released = read(source("testdata/format-v2/shop-api sessions.md"));
    assert_has(&released, &["  - `3f9a1c2` Send an idempotency key with every delivery\n"]);
    write(&path, released.replace("every delivery\n", "every delivery\n  - Deployed on Monday.\n"));
    // A named export takes the page over from the machine that wrote it.
    sandbox.ok(&["export", "--force", &source("testdata/demo")]);
    let text = read(&path);
    assert_lacks(&text, &["3f9a1c2"]);
    assert_eq!(text.matches("(7c1e9a42)|").count(), 1, "{text}");
    assert!(text.find("(7c1e9a42)|") < text.find("\n  - Deployed on Monday.\n"), "{text}");
}
