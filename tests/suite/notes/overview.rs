//! What makes a note answer at a glance: the overview, the outcome, folds, threads and titles.

use serde_json::json;

use crate::sandbox::*;
use crate::transcript::Session;

const ENDING: &str = "Totals are summed in cents now, and every invoice matches the bank.";

fn three_exchanges(sandbox: &Sandbox) -> Session<'_> {
    let mut session = sandbox.session();
    session.prompt("Why is the total wrong?").decide("Store how?", "Cents").reply("Floats drift.");
    session.prompt("The zebra customer complained.").edit("src/cart.rs").reply(ENDING);
    session.prompt("thanks").reply("You are welcome!").title("Totals");
    session
}

fn header(note: &Note) -> &str {
    &note.text[..note.text.find("\n## ").unwrap()]
}

#[test]
fn three_exchanges_get_an_overview_that_leaves_out_a_bare_assent() {
    let sandbox = Sandbox::new();
    let mut session = three_exchanges(&sandbox);
    session.stop(0);
    let note = session.note();
    let expected = [
        &*format!("outcome: {ENDING}"),
        &format!("> **Ended:** {ENDING}"),
        "> - [[#🧑 User · 05:00|05:00]] Why is the total wrong?\n>   - ❓ Store how? **Cents**",
        "The zebra customer complained.\n>   - `src/cart.rs`",
    ];
    assert_has(header(&note), &expected);
    assert_lacks(header(&note), &["thanks"]);
    assert_lacks(&sandbox.started().turn(2).note().text, &["At a glance"]);
    (0..20).for_each(|n| _ = session.turn(n));
    session.stop(0);
    assert_has(header(&session.note()), &["> > [!summary]- 12 more"]);
}

#[test]
fn what_the_user_deleted_does_not_come_back_in_the_overview() {
    let sandbox = Sandbox::new();
    let mut session = three_exchanges(&sandbox);
    session.stop(0);
    session.note().edit("The zebra customer", "A customer");
    session.turn(4).stop(0);
    assert_lacks(&session.note().text, &["zebra"]);
    assert_has(header(&session.note()), &["A customer complained.", "Question 4."]);
}

#[test]
fn an_edited_overview_and_an_outcome_of_the_users_stay_theirs() {
    let sandbox = Sandbox::new();
    let mut session = three_exchanges(&sandbox);
    session.stop(0);
    let note = session.note();
    let edited = note.text.replace(&format!("outcome: {ENDING}"), "outcome: shipped");
    write(&note.path, edited.replace("**Ended:**", "**In short:**"));
    let theirs = header(&session.note()).split_once("\n# ").unwrap().1.to_owned();
    session.turn(4).stop(0);
    assert_has(header(&session.note()), &["outcome: shipped", &theirs]);
    assert_lacks(header(&session.note()), &["Question 4."]);
}

#[test]
fn work_folds_with_its_narration_and_the_closing_reply_shows() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("Fix the totals.");
    (0..3).for_each(|_| _ = session.reply("Let me look.").edit("a.rs").edit("b.rs"));
    session.tool("Bash", json!({ "command": "git commit" }), "[main 1234abc] Use cents");
    session.reply(ENDING).stop(0);
    let note = session.note();
    note.has_once(&["7 tool calls · 2 files · `1234abc`", &format!("\n\n{ENDING}")]);
    assert_eq!(note.text.matches("\n> Let me look.").count(), 3);
}

#[test]
fn an_outcome_is_no_narration_signpost_or_offer() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    let closing = "Perfect! Here's a summary:\n\nThe cache is now keyed by currency, like this:\n\n\
                   ```\nkey\n```\n\nTests pass. Shall I commit?";
    session.prompt("Go.").reply(closing).prompt("And the docs?");
    session
        .reply("Let me read through the whole of the documentation before I change it.")
        .edit("a.md")
        .stop(0);
    assert_has(
        &session.note().text,
        &["outcome: The cache is now keyed by currency, like this. Tests pass.\n"],
    );
}

#[test]
fn a_line_that_continues_a_quote_is_not_underlined_and_a_cut_address_is_no_link() {
    let sandbox = Sandbox::new();
    let mut session = three_exchanges(&sandbox);
    session.prompt("> step 3\nfailed\n------\n\n> step 4\nfailed\n===").reply("Seen.");
    session
        .prompt(&format!("See https://example.com/{}", "long/".repeat(30)))
        .reply("Seen.")
        .stop(0);
    session.note().has_once(&["failed\n\n------", "failed\n\\="]);
    assert_has(header(&session.note()), &["See `https://example.com/long/", "…`"]);
}

#[test]
fn quiet_commits_are_listed_under_their_own_exchanges() {
    let sandbox = Sandbox::new();
    let mut session = three_exchanges(&sandbox);
    for (prompt, subject) in [("Save the tax work.", "Add tax"), ("Save the rest.", "Use cents")] {
        let command = format!("git commit -q -m '{subject}'");
        session.prompt(prompt).tool("Bash", json!({ "command": command }), "").reply("Saved.");
    }
    session.stop(0);
    assert_has(
        header(&session.note()),
        &["tax work.\n>   - `(quiet)` Add tax", "rest.\n>   - `(quiet)` Use cents"],
    );
}

#[test]
fn a_second_turn_in_the_same_minute_adds_seconds() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("One.").prompt("Two.").reply("Both.").stop(0);
    session.note().has_once(&["## 🧑 User · 05:00\n", "## 🧑 User · 05:00:40\n"]);
}

#[test]
fn a_session_links_to_the_one_it_continues_once_that_has_a_note() {
    let sandbox = Sandbox::new();
    let (mut planner, mut builder) = (sandbox.session(), sandbox.session());
    builder.implement("# Use cents\n\nFloats drift.", &planner).reply("Done.").end();
    assert_has(header(&builder.note()), &[&format!("**Continues**: `{}`", planner.id)]);
    planner.turn(1).title("Plan the totals").end();
    sandbox.ok(&["backfill"]);
    assert_has(
        header(&builder.note()),
        &["**Continues**: [[Claude Code Sessions/shop/", "|Plan the totals]]"],
    );
}

#[test]
fn a_title_is_the_first_thing_that_says_something() {
    let sandbox = Sandbox::new();
    let title = |play: &dyn Fn(&mut Session<'_>)| {
        let mut session = sandbox.session();
        play(session.prompt("hi").reply("Hello.").prompt("https://example.com/181").reply("Seen."));
        session.stop(0);
        session.note().text.lines().find_map(|line| line.strip_prefix("# ")).unwrap().to_owned()
    };
    assert_eq!(title(&|s| _ = s.prompt("Speed up checkout").reply("Ok.")), "Speed up checkout");
    assert_eq!(
        title(&|s| _ = s.tool("ExitPlanMode", json!({ "plan": "# Cache rates\n\nNow." }), "ok")),
        "Cache rates"
    );
    assert_eq!(
        title(
            &|s| _ = s.tool("Bash", json!({ "command": "git commit" }), "[main 1234abc] Use cents")
        ),
        "Use cents"
    );
    assert_eq!(
        title(&|s| _ = s.prompt("yes").with("gitBranch", json!("fix-tax")).reply("Ok.")),
        "fix-tax"
    );
}

#[test]
fn a_plan_whose_text_was_not_recorded_is_listed_by_its_verdict() {
    let sandbox = Sandbox::new();
    let mut session = three_exchanges(&sandbox);
    session.prompt("Plan the refunds.").tool("ExitPlanMode", json!({}), "ok").end();
    assert_has(&session.note().text, &["Plan the refunds.\n>   - 📋 Plan, approved\n"]);
}
