//! What `why` prints: the task, the reason, and the way to more.

use serde_json::json;

use super::fingerprints::Shop;
use crate::sandbox::*;
use crate::transcript::Session;

const REQUEST: &str = "Invoice totals disagree with the bank statement by one cent.";
const REASON: &str = "The bank rounds half to even, so the total must round that way too.";
const ROUND: &str = "let total = round_half_even(sum_of_lines, currency);";
const TAX: &str = "let tax = rate_for(customer.country) * total_in_cents;";

/// Returns what `why` prints in the shop.
pub fn ask(sandbox: &Sandbox, shop: &Shop<'_>, arguments: &[&str]) -> Output {
    let mut command = sandbox.command(PROGRAM);
    finish(start(command.current_dir(&shop.root).arg("why").args(arguments), ""))
}

/// A session that explains itself in its first turn, and edits `total.rs` after an assent.
fn rounding<'a>(shop: &Shop<'a>) -> Session<'a> {
    let mut session = shop.session(0);
    session.prompt(REQUEST).reply(&format!("I read the code. {REASON} Shall I change it?"));
    session.prompt("yes please").reply("Let me edit the file.").replace("total.rs", "", ROUND);
    session.reply("All 4 threads are resolved, and all tests pass.");
    write(shop.root.join("total.rs"), ROUND);
    session
}

#[test]
fn a_line_gets_its_task_its_reason_and_one_command() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let session = rounding(&shop);
    session.end();
    let said = ask(&sandbox, &shop, &["total.rs:1"]).stdout;
    let rows: Vec<_> = said.lines().skip(2).collect();
    assert_eq!(
        rows,
        [
            format!("  task:     {REQUEST} (turn 1)"),
            format!("  reason:   “{REASON}” (assistant, turn 1)"),
            format!("  sessnote show {} --turn 1-2", &session.id[..8]),
        ]
    );
    assert_has(&sandbox.ok(&["show", &session.id[..8], "--turn", "1-2"]), &[REASON, "total.rs"]);

    let found = &shop.why("total.rs:1")[0];
    assert_eq!((&found["request"], &found["task"]), (&json!("yes please"), &json!(REQUEST)));
    let reason =
        json!({ "text": REASON, "author": "assistant", "turn": 1, "session_id": session.id });
    assert_eq!(found["reasons"], json!([reason]));
}

#[test]
fn each_edit_of_a_turn_gets_what_was_said_beside_it() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let mut session = shop.session(0);
    session.prompt("Prepare the checkout for customers in Norway.");
    session.reply(REASON).replace("cart.rs", "", ROUND);
    session
        .reply("Duty is charged here because parcels cross the border.")
        .replace("cart.rs", "", TAX);
    session.reply("Done.").end();
    write(shop.root.join("cart.rs"), format!("{ROUND}\n{}{TAX}\n", "\n".repeat(9)));
    assert_eq!(column(&shop.why("cart.rs:1")[0]["reasons"], "text"), [REASON]);
    let second = column(&shop.why("cart.rs:11")[0]["reasons"], "text");
    assert_eq!(second, ["Duty is charged here because parcels cross the border."]);
}

#[test]
fn a_client_error_is_no_reason() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let mut session = shop.session(0);
    session.prompt(REQUEST).reply("API Error: the total request failed because of overload.");
    session.with("isApiErrorMessage", true.into());
    session.prompt("continue").replace("total.rs", "", ROUND).reply("Done.").end();
    write(shop.root.join("total.rs"), ROUND);
    let said = ask(&sandbox, &shop, &["total.rs:1"]).stdout;
    assert_has(&said, &[REQUEST, "reason:   none stated"]);
    assert_lacks(&said, &["overload", "continue", "obsidian://"]);
}

#[test]
fn a_plan_is_given_by_its_title_its_context_and_what_led_to_it() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let mut planner = shop.session(0);
    planner.prompt(REQUEST).decide("How should a total be rounded?", "Half even").save(0);
    let mut builder = shop.session(1);
    let plan = "# Fix rounding\n\n## Context\n\nAuditors compare every cent.\n\n## Steps\n\n1. Go";
    builder.implement(plan, &planner).replace("total.rs", "", ROUND).reply("Done.").save(0);
    sandbox.ok(&["backfill"]);
    write(shop.root.join("total.rs"), ROUND);
    let planned_in = format!("session {}, turn 1)", &planner.id[..8]);
    assert_has(
        &ask(&sandbox, &shop, &["total.rs:1"]).stdout,
        &[
            &format!("asked:    {REQUEST} ({planned_in}"),
            "task:     Fix rounding (plan, turn 1)",
            "context:  Auditors compare every cent.",
            &format!("How should a total be rounded? → Half even (decision, {planned_in}"),
        ],
    );
}

#[test]
fn blame_puts_its_legend_first_and_runs_on_across_blank_lines_and_braces() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let mut session = rounding(&shop);
    session.records.pop();
    session.replace("total.rs", "", TAX).reply("Done.").end();
    write(shop.root.join("total.rs"), format!("{ROUND}\n}}\n\n{TAX}\ntyped_by_hand(later);\n"));
    let said = ask(&sandbox, &shop, &["--blame", "total.rs"]).stdout;
    let (legend, file) = said.split_once("\n\n").unwrap();
    assert_has(legend, &[REQUEST, REASON]);
    let gutters: Vec<_> = file.lines().filter_map(|line| line.chars().next()).collect();
    assert_eq!(gutters, ['a', '│', '│', '│', ' ']);
    assert_has(&ask(&sandbox, &shop, &["total.rs:1-5"]).stdout, &["lines:    1-4\n", REASON]);
}

#[test]
fn a_line_without_an_author_fails_and_offers_those_who_changed_the_file() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let session = rounding(&shop);
    session.end();
    write(shop.root.join("total.rs"), TAX);
    let output = ask(&sandbox, &shop, &["total.rs:1"]);
    assert_eq!(output.stdout, "");
    assert_has(&output.failure(), &["these sessions changed the file", &session.id[..8]]);
}

#[test]
fn a_size_limit_drops_whole_turns_and_those_with_the_fewest_lines_first() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let mut session = rounding(&shop);
    let taxes = format!("{TAX}\nlet duty = duty_for(parcel.origin, parcel.weight);");
    session.prompt("Charge sales tax and customs duty on foreign parcels.");
    session.replace("total.rs", "", &taxes).reply("Done.").end();
    write(shop.root.join("total.rs"), format!("{ROUND}\n{taxes}\n"));

    let whole = ask(&sandbox, &shop, &["total.rs:1-3"]).stdout;
    let limit = (whole.len() - 1).to_string();
    let said = ask(&sandbox, &shop, &["total.rs:1-3", "--max-bytes", &limit]).stdout;
    assert!(said.len() < whole.len());
    assert_has(&said, &["customs duty", "1 turn left out", "--max-bytes"]);
    assert_lacks(&said, &[REASON]);

    let json = ask(&sandbox, &shop, &["total.rs:1-3", "--json"]).stdout;
    let limit = (json.len() - 1).to_string();
    let output = ask(&sandbox, &shop, &["total.rs:1-3", "--json", "--max-bytes", &limit]);
    let kept: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!((kept.as_array().unwrap().len(), &kept[0]["turn"]), (1, &json!(3)));
    assert_has(&output.stderr, &["1 turn left out"]);
}

#[test]
fn an_agent_is_not_told_of_its_own_session_for_a_file_but_is_for_a_line() {
    let mut sandbox = Sandbox::new();
    let id = {
        let session = rounding(&Shop::new(&sandbox));
        session.end();
        session.id
    };
    sandbox.set("CLAUDE_CODE_SESSION_ID", &id);
    let shop = Shop::new(&sandbox);
    assert_has(&ask(&sandbox, &shop, &["total.rs"]).failure(), &["no other session"]);
    assert_has(&ask(&sandbox, &shop, &["total.rs:1"]).stdout, &[&id[..8]]);
}

#[test]
fn the_work_on_a_ticket_is_named_by_its_commit_or_its_to_do() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let mut session = shop.session(0);
    session.prompt("Implement PAY-12").replace("total.rs", "", ROUND);
    let subject = "Round invoice totals half to even";
    let command = json!({ "command": format!("git commit -am '{subject}'") });
    session.tool("Bash", command, &format!("[main 3f9a1c2] {subject}\n 1 file changed"));
    let todos = json!([{ "content": "Charge duty by country", "status": "in_progress" }]);
    session.tool("TodoWrite", json!({ "todos": todos }), "ok").replace("tax.rs", "", TAX);
    session.reply("Done.").end();
    write(shop.root.join("total.rs"), ROUND);
    write(shop.root.join("tax.rs"), TAX);
    let said = ask(&sandbox, &shop, &["total.rs:1"]).stdout;
    assert_has(&said, &[&format!("step:     {subject} (commit)")]);
    assert_eq!(shop.why("tax.rs:1")[0]["step"], "Charge duty by country");
}

#[test]
fn a_pasted_log_does_not_crowd_out_the_request() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let log = "12:00:01 total=10.01 bank=10.00 [mismatch]\n".repeat(12);
    let mut session = shop.session(0);
    session.prompt(&format!("{REQUEST}\n{log}")).replace("total.rs", "", ROUND);
    session.reply("Done.").end();
    write(shop.root.join("total.rs"), ROUND);
    assert_eq!(shop.why("total.rs:1")[0]["task"], REQUEST);
}

#[test]
fn a_rewound_edit_is_not_explained_by_the_turn_that_was_kept() {
    for config in ["tools = true", "tools = false"] {
        let sandbox = Sandbox::new();
        sandbox.configure(config);
        let shop = Shop::new(&sandbox);
        let mut session = shop.session(0);
        session.prompt("Describe the invoice module to me.").reply("It sums the lines.");
        let parent = session.records.last().unwrap()["uuid"].clone();
        session.prompt(REQUEST).with("parentUuid", parent.clone());
        session.replace("total.rs", "", ROUND).reply("It rounds now.");
        session.prompt("Only tell me about it.").with("parentUuid", parent).reply("Fine.").end();
        write(shop.root.join("total.rs"), ROUND);
        let said = ask(&sandbox, &shop, &["total.rs:1"]).stdout;
        assert_has(&said, &[&format!("task:     {REQUEST}")]);
    }
}
