//! `sessnote search` and `sessnote why`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::*;

fn demo() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&["export", &source("testdata/demo")]);
    sandbox
}

fn column(rows: &Value, key: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap().to_owned()).collect()
}

fn search(sandbox: &Sandbox, arguments: &[&str], key: &str) -> Vec<String> {
    column(&sandbox.json(&[&["search"], arguments].concat()), key)
}

#[test]
fn search_sees_through_case_escapes_and_scripts() {
    let sandbox = demo();
    for words in [
        &["vec<DELIVERY>"][..],
        &["[[ -f $DIR/$FILE ]]"],
        &["#payments-alerts", "twice"],
        &["\"same webhook\" log"],
        &["機種依存"],
    ] {
        assert_eq!(search(&sandbox, words, "role").len(), 1, "{words:?}");
    }
    assert_has(&search(&sandbox, &["Vec<Delivery>"], "snippet")[0], &["returns Vec<Delivery>."]);
    for words in
        [&["search", "twice webhook"][..], &["search", "twice", "deploy"], &["search", "resume"]]
    {
        assert_has(&sandbox.run(words).failure(), &["no session note"]);
    }
}

#[test]
fn search_ranks_and_filters() {
    let sandbox = demo();
    assert_eq!(search(&sandbox, &["cents"], "role"), ["title", "decision", "assistant"]);
    assert_eq!(search(&sandbox, &[], "project"), ["shop-api", "shop-api", "kakeibo", "shop-api"]);
    for (filter, hits) in [
        (["--project", "Kakeibo"], 1),
        (["--branch", "main"], 3),
        (["--since", "2026-07-04"], 2),
        (["--file", "retry.rs"], 2),
        (["-n", "1"], 1),
    ] {
        assert_eq!(search(&sandbox, &filter, "url").len(), hits, "{filter:?}");
    }
}

#[test]
fn search_finds_moved_notes_and_the_users_own_words_once() {
    let mut sandbox = Sandbox::new();
    sandbox.set("CLICOLOR_FORCE", "1");
    let note = sandbox.started().note();
    for name in ["My pick.md", "My pick.sync-conflict-1.md"] {
        write(sandbox.vault.join(name), note.text.clone() + "A zebra\x1b]0;title\x07 crossed.\n");
    }
    fs::remove_file(note.path).unwrap();
    assert_eq!(search(&sandbox, &["zebra"], "role"), ["annotation"]);
    assert_has(&sandbox.ok(&["search", "zebra"]), &["mzebra\x1b[0m crossed.", "My%20pick.md"]);
    sandbox.set("NO_COLOR", "1");
    assert_lacks(&sandbox.ok(&["search", "zebra"]), &["\x1b"]);
}

fn why(sandbox: &Sandbox, folder: &Path, place: &str) -> Value {
    let mut command = sandbox.command(PROGRAM);
    serde_json::from_str(
        &finish(start(command.current_dir(folder).args(["why", place, "--json"]), "")).stdout,
    )
    .unwrap()
}

#[test]
fn why_follows_a_line_through_a_rebase() {
    let sandbox = Sandbox::new();
    let repository = sandbox.root.join("shop");
    let git = |arguments: &[&str]| sandbox.git(&repository, arguments);
    let commit = |file: &str, content: &str, subject: &str| {
        write(repository.join(file), content);
        git(&["add", "."]);
        git(&["commit", "-m", subject])
    };
    git(&["init", "-b", "main"]);
    commit("src/cart.py", "one\n", "Start");
    git(&["switch", "-c", "cents"]);
    let mut session = sandbox.session();
    session.cwd = text(&repository).into();
    session
        .turn(1)
        .prompt("Please keep all prices in cents.")
        .decide("Round how?", "Half even")
        .edit("src/cart.py")
        .reply("Now in cents.");
    session
        .prompt("Commit.")
        .tool(
            "Bash",
            json!({ "command": "git commit" }),
            &commit("src/cart.py", "one\ncents\n", "Use cents"),
        )
        .end();
    let mut namesake = sandbox.session();
    namesake.cwd = text(&sandbox.root.join("other/shop")).into();
    sandbox.git(Path::new(&namesake.cwd), &["init"]);
    namesake.turn(1).edit("src/cart.py").end();

    let found = why(&sandbox, &repository.join("src"), "cart.py:2-3");
    assert_eq!(column(&found, "evidence"), ["commit_hash"]);
    assert_eq!(
        (&found[0]["request"], &found[0]["decisions"], &found[0]["reply"]),
        (
            &json!("Please keep all prices in cents."),
            &json!(["Round how? → Half even"]),
            &json!("Now in cents.")
        )
    );

    git(&["switch", "main"]);
    commit("README", "hi\n", "Document");
    git(&["rebase", "main", "cents"]);
    git(&["worktree", "add", "--detach", "../tree"]);
    let worktree = sandbox.root.join("tree");
    assert_eq!(column(&why(&sandbox, &worktree, "src/cart.py:2"), "evidence"), ["commit_subject"]);
    git(&["commit", "--amend", "-m", "Reworded"]);
    assert_has(
        &sandbox.ok(&["why", &format!("{}/src/cart.py:2", repository.display())]),
        &["Reworded", "a guess"],
    );
    assert_eq!(column(&why(&sandbox, &worktree, "src/cart.py"), "session_id"), [session.id]);
    assert_has(
        &sandbox.run(&["why", text(&repository.join("README"))]).failure(),
        &["no session in the vault changed"],
    );
}

#[test]
fn why_needs_no_git_for_a_file() {
    let mut sandbox = Sandbox::new();
    sandbox.set("PATH", "");
    let folder = sandbox.home.join("plain");
    write(folder.join("a.txt"), "a\n");
    for (n, later) in [(1, 0), (2, 86_400)] {
        let mut session = sandbox.session();
        (session.cwd, session.now) = (text(&folder).into(), session.now + later);
        session.turn(n).edit("a.txt").end();
    }
    assert_eq!(column(&why(&sandbox, &folder, "a.txt"), "request"), ["Question 2.", "Question 1."]);
    assert_has(&sandbox.run(&["why", "plain/a.txt:1"]).failure(), &["not in a git repository"]);
}

#[test]
fn why_gives_plain_words_and_the_reason_for_a_bare_refusal() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    let request = json!({ "type": "text", "text": "[Image #1] Tidy **this** table." });
    session
        .add("user", json!([{ "type": "image" }, request]))
        .tool("Bash", json!({ "description": "Drop it" }), "The user doesn't want to proceed.")
        .prompt("[Request interrupted by user for tool use]")
        .prompt("Support still reads it.")
        .edit("a.sql")
        .reply("#### Kept\n\nOnly **renamed**.")
        .end();
    let found = &why(&sandbox, &sandbox.home, "shop/a.sql")[0];
    assert_eq!(found["request"], "Tidy this table.");
    assert_eq!(found["decisions"], json!(["Refused: `Bash` Drop it → Support still reads it."]));
    assert_eq!(found["reply"], "Kept Only renamed.");
    assert_eq!(search(&sandbox, &["renamed"], "snippet"), ["Only renamed."]);
}

#[test]
fn a_title_made_from_a_slash_command_is_one_hit() {
    let sandbox = Sandbox::new();
    let command = "<command-message>fix</command-message><command-name>/fix</command-name>\
                   <command-args>the zebra</command-args>";
    sandbox.session().prompt(command).reply("Done.").end();
    assert_eq!(search(&sandbox, &["zebra"], "role"), ["user"]);
}

#[test]
fn a_phrase_crosses_bold_and_a_rewound_prompt_is_the_users() {
    let sandbox = demo();
    sandbox.session().prompt("How?").reply("Use **exponential backoff** here.").end();
    assert_eq!(search(&sandbox, &["use exponential backoff here"], "role"), ["assistant"]);
    assert_eq!(search(&sandbox, &["deploy script in python"], "role"), ["user"]);
}
