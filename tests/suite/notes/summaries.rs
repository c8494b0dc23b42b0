//! A session's title and outcome tell of the work that was done, and a tool line of its command.

use serde_json::json;

use crate::sandbox::*;
use crate::transcript::Session;

const SUMMARY: &str = "Refunds get their own row in the ledger now.";

fn property(session: &Session<'_>, key: &str) -> String {
    session.stop(0);
    let note = session.note();
    let start = format!("{key}: ");
    let value = note.text.lines().find_map(|line| line.strip_prefix(&start));
    value.unwrap_or_default().trim_matches('"').to_owned()
}

fn commit(session: &mut Session<'_>, subject: &str) {
    let hash = 1_000_000 + session.records.len();
    let printed = format!("[main {hash}] {subject}");
    session.tool("Bash", json!({ "command": "git commit -a" }), &printed);
}

fn add_lines(session: &mut Session<'_>, file: &str, count: usize) {
    session.replace(file, "old", &"new\n".repeat(count));
}

#[test]
fn a_title_passes_over_chores_and_then_settles() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("right, back to master").reply("Done.");
    assert_eq!(property(&session, "title"), "right, back to master");
    session.prompt("3 looks like the best one").reply("Starting.");
    commit(&mut session, "Address review comments");
    commit(&mut session, "Run rustfmt on the invoice module");
    assert_eq!(property(&session, "title"), "right, back to master");
    commit(&mut session, "Round invoice totals once");
    assert_eq!(property(&session, "title"), "Round invoice totals once");

    session.prompt("Add partial refunds for damaged parcels.");
    session.tool("ExitPlanMode", json!({ "plan": "# Partial refunds\n\nNow." }), "ok");
    commit(&mut session, "Refund single parcels");
    assert_eq!(property(&session, "title"), "Round invoice totals once");
    assert_has(session.note().name(), &["Round invoice totals once"]);
    assert_eq!(property(session.title("Billing"), "title"), "Billing");
}

#[test]
fn a_request_after_a_chore_names_the_session() {
    let sandbox = Sandbox::new();
    for chore in ["run the tests", "commit this and push", "continue", "what's next?"] {
        let mut session = sandbox.session();
        session
            .prompt(chore)
            .reply("Done.")
            .prompt("The export crashes on empty carts")
            .reply("Ok.");
        assert_eq!(property(&session, "title"), "The export crashes on empty carts", "{chore}");
    }
}

#[test]
fn a_long_request_loses_its_politeness_and_a_review_gains_its_branch() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt(
        "Hey Claude, can you please add a retry with backoff to the invoice uploader? Thanks.",
    );
    assert_eq!(
        property(session.reply("Ok."), "title"),
        "Add a retry with backoff to the invoice uploader"
    );

    let mut session = sandbox.session();
    session.prompt("go through the PR comments").with("gitBranch", json!("dev/tax-rates"));
    session.reply("Three are open.").prompt("the second argument looks unused").reply("It is.");
    assert_eq!(property(&session, "title"), "go through the PR comments · tax-rates");
}

#[test]
fn a_pull_request_names_the_session_that_opened_it() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("open a PR");
    commit(&mut session, "Tidy imports");
    let command = "gh pr create --draft --title 'Cache exchange rates' --body x";
    session.tool("Bash", json!({ "command": command }), "https://github.com/example/shop/pull/7");
    assert_eq!(property(session.reply("Opened."), "title"), "Cache exchange rates");
}

#[test]
fn an_outcome_is_the_summary_of_the_last_real_work() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    add_lines(session.prompt("Add partial refunds."), "refund.rs", 30);
    session.reply(&format!("Done. All tests pass. {SUMMARY}"));
    add_lines(session.prompt("lint fails"), "refund.rs", 1);
    session.reply("Removed the unused import from the refund module.");
    session
        .prompt("what was that noise?")
        .reply("That was the notification of an earlier test run.");
    assert_eq!(property(&session, "outcome"), SUMMARY);

    commit(session.prompt("commit"), "Add partial refunds");
    session.reply("PASS");
    assert_eq!(
        property(&session, "outcome"),
        format!("{SUMMARY} — Committed: Add partial refunds")
    );

    add_lines(session.prompt("Rename the ledger table."), "ledger.sql", 1);
    assert_eq!(
        property(session.reply("Done."), "outcome"),
        "Committed: Add partial refunds — Changed: ledger.sql"
    );
    assert_eq!(
        property(session.reply("The ledger table is called journal."), "outcome"),
        "Committed: Add partial refunds — Later: The ledger table is called journal."
    );
}

#[test]
fn a_request_that_leans_on_context_gives_way_to_the_first_commit() {
    let sandbox = Sandbox::new();
    for vague in ["Why does this banner flicker?", "Add one more thing. Banners flicker at dusk."] {
        let mut session = sandbox.session();
        session.prompt(vague).reply("The timer restarts.");
        session.prompt("Update the banner chapter of the manual.").reply("Done.");
        assert_eq!(property(&session, "title"), vague);
        commit(session.prompt("commit"), "Start the banner timer once");
        commit(&mut session, "Describe the banner timer");
        assert_eq!(property(&session, "title"), "Start the banner timer once");
    }
}

#[test]
fn files_that_changed_without_a_word_are_explained_by_their_request() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("Explain the ledger.").reply("It lists each payment.");
    add_lines(session.prompt("Rename the ledger table to payment journal."), "ledger.sql", 1);
    assert_eq!(
        property(session.reply("Done."), "outcome"),
        "Changed: ledger.sql — “Rename the ledger table to payment journal.”"
    );
}

#[test]
fn a_title_gives_a_pull_request_by_its_number() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("review https://github.com/example/shop/pull/7");
    session.with("gitBranch", json!("tax-rates")).reply("Fine.");
    assert_eq!(property(&session, "title"), "review #7 · tax-rates");
}

#[test]
fn commits_say_more_than_the_first_entry_of_a_list() {
    let sandbox = Sandbox::new();
    for list in ["Done. I removed:\n\n- the coupon timer\n- its flag", "`cart.rs` — Cut a timer."]
    {
        let mut session = sandbox.session();
        add_lines(session.prompt("Drop expiring coupons."), "cart.rs", 30);
        commit(&mut session, "Keep coupons valid forever");
        add_lines(session.prompt("Remove the coupon timer."), "cart.rs", 2);
        commit(&mut session, "Delete the idle timer");
        assert_eq!(
            property(session.reply(list), "outcome"),
            "Committed: Keep coupons valid forever; Delete the idle timer"
        );
    }
}

#[test]
fn an_outcome_keeps_what_introduces_a_list_and_skips_a_test_verdict() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    add_lines(session.prompt("Drop expiring coupons."), "cart.rs", 30);
    session.reply("All tests pass (browser, smoke). I added:\n\n- a coupon ledger\n- its flag");
    assert_eq!(property(&session, "outcome"), "I added: a coupon ledger; its flag");
}

#[test]
fn a_stand_up_lists_a_subject_once_and_no_merge() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    commit(session.prompt("Remove duplicate customers."), "Merge duplicate customers");
    commit(session.prompt("Update the vendored parser."), "Merge branch 'main' into customers");
    commit(session.prompt("Fix the author's spelling."), "Merge duplicate customers");
    session.tool("Bash", json!({ "command": "gh pr create" }), "https://github.com/a/b/pull/7");
    session.reply("Opened.").stop(0);
    let standup = sandbox.ok(&["log", "--markdown"]);
    let items: Vec<_> = standup.lines().filter(|line| line.starts_with("- ")).collect();
    assert_eq!(items, ["- Merge duplicate customers · [#7](https://github.com/a/b/pull/7)"]);
}

#[test]
fn an_outcome_says_where_the_user_left_off() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    add_lines(session.prompt("Add partial refunds."), "refund.rs", 3);
    session.reply(&format!("{SUMMARY}\n\nShould shipping be refunded too?"));
    let expected = format!("{SUMMARY} — Stopped on a question: Should shipping be refunded too?");
    assert_eq!(property(&session, "outcome"), expected);

    session.prompt("no").reply("Understood. Is there anything else?");
    assert_eq!(property(&session, "outcome"), SUMMARY);

    session.prompt("Migrate the old payments.").reply("Let me look.");
    session.prompt("[Request interrupted by user]").end();
    let expected = format!("{SUMMARY} — Interrupted: Migrate the old payments.");
    assert_has(&session.note().text, &[&expected]);
}

#[test]
fn a_tool_line_has_its_command_redacted_and_then_clipped() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let command =
        format!("psql staging\n  -c 'vacuum' {} {token} {}", "x".repeat(110), "y ".repeat(90));
    session.prompt("Clean up.");
    session.tool("Bash", json!({ "description": "Vacuum staging", "command": command }), "ok");
    session.reply("Done.").stop(0);
    let note = session.note();
    note.has_once(&["> 🔧 `Bash` Vacuum staging · `psql staging -c 'vacuum' xx", "…`\n"]);
    assert_lacks(&note.text, &["ghp_a1"]);
}

#[test]
fn a_description_is_never_taken_for_what_its_call_did() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.turn(1).turn(2).prompt("Check it.");
    for description in [
        "Follow http://shop.test → https://shop.test",
        "Compare → https://example.com/shop/pull/9",
        "Revert → `3f9a1c2`",
        "Note ✏️ `zebra.rs`",
    ] {
        session.tool("Bash", json!({ "description": description, "command": "true" }), "ok");
    }
    session.reply("Checked.").stop(0);
    let note = session.note();
    let (header, _) = note.text.split_once("\n## ").unwrap();
    assert_has(header, &["Check it."]);
    assert_lacks(header, &["shop.test", "pull/9", "3f9a1c2", "zebra"]);
}
