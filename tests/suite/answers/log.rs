//! `sessnote log`, and the stand-up that it prints.

use serde_json::json;

use crate::sandbox::*;
use crate::transcript::Session;

const HOUR: i64 = 3600;

fn commit(session: &mut Session<'_>, hash: &str, subject: &str) {
    session.tool("Bash", json!({ "command": "git commit" }), &format!("[main {hash}] {subject}"));
}

fn on_day(sandbox: &Sandbox, day: &str) -> serde_json::Value {
    sandbox.json(&["log", "--since", day, "--until", day])
}

#[test]
fn each_day_of_a_session_has_only_its_own_work() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    commit(session.prompt("Start the ledger."), "1111aaa", "Start the ledger");
    session.reply("The ledger has its first table.").now += 48 * HOUR;
    commit(session.prompt("Finish the ledger."), "2222bbb", "Finish the ledger");
    session.reply("The ledger balances now.").end();

    let log = sandbox.json(&["log"]);
    assert_eq!(log[0]["commits"], json!(["2222bbb Finish the ledger"]));
    assert_eq!(log[1]["commits"], json!(["1111aaa Start the ledger"]));
    assert_has(&column(&log, "outcome")[1], &["Start the ledger"]);
    assert_eq!(on_day(&sandbox, "2025-07-05"), json!([log[0]]));
    assert_eq!(on_day(&sandbox, "2025-07-04"), json!([]));
}

#[test]
fn a_turn_that_ran_past_midnight_is_on_both_days_and_its_commit_on_the_second() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("Migrate every table.").now += 24 * HOUR;
    commit(&mut session, "1111aaa", "Migrate the tables");
    session.reply("Migrated.").now += 48 * HOUR;
    session.prompt("Drop the old tables.").reply("Dropped.").end();

    assert_eq!(on_day(&sandbox, "2025-07-03")[0]["commits"], json!([]));
    assert_eq!(on_day(&sandbox, "2025-07-04")[0]["commits"], json!(["1111aaa Migrate the tables"]));
    assert_has(
        &sandbox.ok(&["log", "--markdown"]),
        &[
            "- Migrate every table. (went on past midnight)\n\n## 2025-07-04",
            "- Migrate the tables\n",
        ],
    );
}

#[test]
fn a_stand_up_has_a_line_for_each_piece_of_work_and_no_hashes() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("Round the invoice totals.").with("gitBranch", json!("rounding"));
    session.edit("invoice.rs").reply("Done.");
    commit(session.prompt("commit it"), "1111aaa", "Round totals half to even");
    session
        .reply("Committed.")
        .prompt("What does the ledger module export?")
        .reply("Two functions.");
    session.prompt("Add sales tax to the cart.").edit("cart.rs");
    session.reply("The cart adds tax to each line, on top of 1111aaa.").end();

    assert_eq!(
        sandbox.ok(&["log", "--markdown"]),
        "## 2025-07-03 Thursday\n\n### shop · `rounding`\n\n- Round totals half to even\n\
         - Add sales tax to the cart. → The cart adds tax to each line, on top of\n"
    );
}

#[test]
fn here_keeps_log_and_search_to_the_current_repository() {
    let sandbox = Sandbox::new();
    let mut local = sandbox.session();
    local.cwd = text(&sandbox.home).into();
    local.prompt("Feed the zebra.").reply("Fed.").end();
    sandbox.session().prompt("Count the zebra.").reply("One.").end();
    assert_eq!(column(&sandbox.json(&["log"]), "title").len(), 2);
    assert_eq!(column(&sandbox.json(&["log", "--here"]), "session_id"), [&*local.id]);
    assert_eq!(column(&sandbox.json(&["search", "--here", "zebra"]), "session_id"), [&*local.id]);
}

#[test]
fn a_size_limit_leaves_out_the_oldest_days() {
    let sandbox = Sandbox::with_demo();
    for form in [&[][..], &["--markdown"], &["--json"]] {
        let whole = sandbox.ok(&[&["log"], form].concat());
        let limit = whole.len() * 2 / 3;
        let cut = sandbox.run(&[&["log", "--max-bytes", &limit.to_string()], form].concat());
        assert!(cut.stdout.len() <= limit, "{}", cut.stdout);
        assert_has(&cut.stdout, &["2026-07-05"]);
        assert_has(&(cut.stdout + &cut.stderr), &["older session", "left out"]);
    }
}

#[test]
fn a_stand_up_names_a_lone_piece_of_work_by_its_title_and_keeps_numbers() {
    let sandbox = Sandbox::with_demo();
    let mut session = sandbox.session();
    session.prompt("Raise the upload limit to 10485760 bytes.").edit("limits.rs");
    session.reply("Done.").end();
    let stand_up = sandbox.ok(&["log", "--markdown"]);
    assert_has(&stand_up, &["- Store prices as integer cents → ", "to 10485760 bytes"]);
}

#[test]
fn json_holds_no_control_that_a_terminal_would_act_on() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.turn(1).end();
    let note = session.note();
    let title = note.text.lines().find(|line| line.starts_with("title:")).unwrap();
    write(&note.path, note.text.replace(title, r#"title: "a\u009b31mb""#));
    let json = sandbox.ok(&["log", "--json"]);
    assert_has(&json, &[r"a\u009b31mb"]);
    assert_lacks(&json, &["\u{9b}"]);
}
