//! Questions as people really put them, and answers that read well.

use serde_json::json;

use crate::sandbox::*;
use crate::why::fingerprints::Shop;

#[test]
fn an_ambiguous_id_gets_a_line_for_each_session() {
    let sandbox = Sandbox::new();
    let sessions = [sandbox.started(), sandbox.started()];
    let error = sandbox.run(&["show", "a0"]).failure();
    assert_eq!(error.lines().count(), 3, "{error}");
    sessions.iter().for_each(|it| assert_has(&error, &[&format!("\n  {}  2025-07-03  ", it.id)]));
}

#[test]
fn finding_nothing_names_a_likely_cause() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.run(&["log"]).failure(), &["`sessnote backfill`"]);
    sandbox.ok(&["export", &source("testdata/demo")]);
    for command in ["log", "search"] {
        let error = sandbox.run(&[command, "--project", "shop"]).failure();
        assert_has(&error, &["--project takes kakeibo or shop-api\n"]);
    }
    assert_lacks(&sandbox.run(&["search", "zzz", "--project", "Kakeibo"]).failure(), &["takes"]);
}

#[test]
fn search_takes_an_id_as_short_as_show_does() {
    let sandbox = Sandbox::with_demo();
    assert_eq!(column(&sandbox.json(&["search", "7c1e"]), "role"), ["session"]);
}

#[test]
fn a_snippet_shows_what_was_said_and_a_common_word_makes_no_further_hit() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("Find the fault.").reply("It is the lock.").edit("lock.rs").reply("Freed it.");
    session.prompt("Run the tests.").reply("They pass.").end();
    let snippets =
        |words: &[&str]| column(&sandbox.json(&[&["search", "--any"], words].concat()), "snippet");
    assert_eq!(snippets(&["the", "lock"]), ["It is the lock. Freed it."]);
    assert_has(&snippets(&["lock.rs"])[0], &["`Edit` `lock.rs`"]);
    assert!(snippets(&["the", "unheard"]).is_empty());
}

#[test]
fn log_gives_an_amended_commits_subject_once() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.turn(1);
    for printed in ["[main 1111aaa] Use cents", "[main 2222bbb] Use cents", "[main 3333ccc] Test"] {
        session.tool("Bash", json!({ "command": "git commit" }), printed);
    }
    session.end();
    assert_has(&sandbox.ok(&["log"]), &["1111aaa 2222bbb Use cents\n    3333ccc Test\n"]);
    assert_has(&sandbox.ok(&["log", "--markdown"]), &["- Use cents; Test\n"]);
}

#[test]
fn show_names_the_session_that_one_continues() {
    let sandbox = Sandbox::new();
    let (planner, mut builder) = (sandbox.started(), sandbox.session());
    builder.implement("# Use cents\n\nFloats drift.", &planner).reply("Done.").end();
    let row = format!("Continues: {} First title\n", &planner.id[..8]);
    assert_has(&sandbox.ok(&["show", &builder.id]), &[&row]);
}

#[test]
fn an_outcome_is_no_reaction_and_no_thinking_aloud() {
    let cause = "The lock was taken twice, once by each of the two workers.";
    for opening in [
        "Now I understand the root cause. ",
        "Good catch. ",
        "<thinking>\nThe user is right about this, so I must say so.\n</thinking>\n\n",
    ] {
        let sandbox = Sandbox::new();
        sandbox.session().prompt("Why?").reply(&format!("{opening}{cause}")).end();
        assert_eq!(column(&sandbox.json(&["log"]), "outcome"), [cause]);
    }
}

#[test]
fn why_gives_a_pull_request_the_request_behind_its_work() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let mut session = shop.session(0);
    let url = |number| format!("https://github.com/example/shop/pull/{number}");
    for (number, request) in [(1, "Round totals properly."), (2, "Charge sales tax.")] {
        session.prompt(request).edit("cart.rs").reply("Changed.");
        session.prompt("Review the whole branch.").reply("It is sound.");
        session.prompt("Open a draft pull request.");
        session.tool("Bash", json!({ "command": "gh pr create" }), &url(number));
    }
    session.end();
    assert_eq!(column(&shop.why("#1"), "request"), ["Round totals properly."]);
    assert_eq!(column(&shop.why(&(url(2) + "/files")), "request"), ["Charge sales tax."]);
}

#[test]
fn why_takes_the_top_folder_of_another_clone_and_lines_as_editors_name_them() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let line = "let total = round_half_even(sum_of_lines, currency);";
    write(shop.root.join("cart.rs"), format!("// Mine.\n{line}\n"));
    let mut session = sandbox.session();
    session.cwd = "/another/machine/shop".into();
    session.prompt("Round totals properly.").replace("cart.rs", "", line).end();
    assert_eq!(column(&shop.why("."), "evidence"), ["file"]);
    for place in ["cart.rs#L2", "cart.rs#L1-L2", "cart.rs#L1-2"] {
        assert_eq!(shop.why(place)[0]["lines"], json!([[2, 2]]), "{place}");
    }
}

#[test]
fn why_keeps_a_busy_files_answer_short_for_a_reader() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    (0..12).for_each(|day| _ = shop.session(day).turn(1).edit("cart.rs").save(0));
    sandbox.ok(&["backfill"]);
    assert_has(&sandbox.ok(&["why", text(&shop.root.join("cart.rs"))]), &["2 more; -n shows"]);
    assert_eq!(column(&shop.why("cart.rs"), "title").len(), 12);
}

#[test]
fn a_plans_reason_is_given_once_even_where_it_is_cut_inside_code() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let (planner, mut builder) = (sandbox.started(), shop.session(1));
    let plan = format!("# Use cents\n\nFloats drift in `{}`.", "sum + ".repeat(80));
    builder.implement(&plan, &planner).edit("cart.rs").reply("Done.").end();
    assert_eq!(shop.why("cart.rs")[0]["decisions"], json!([]));
    assert_eq!(read(sandbox.folder.join("shop/shop sessions.md")).matches("Floats").count(), 1);
}
