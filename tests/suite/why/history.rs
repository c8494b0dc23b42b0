//! `sessnote why` where no fingerprint knows the line.

use std::path::Path;

use serde_json::json;

use crate::sandbox::*;
use crate::why::fingerprints::{Shop, why};

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn why_follows_a_line_through_a_rebase() {
    let sandbox = Sandbox::new();
    let repository = sandbox.root.join("shop");
    let git = |arguments: &[&str]| sandbox.git(&repository, arguments);
    let commit = |file: &str, content: &str, subject: &str| {
        write(repository.join(file), content);
        git(&["add", "."]);
        git(&["commit", "-m", subject, "--date", "2025-07-03T06:00:00Z"])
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
    assert_has(
        &sandbox.run(&["why", "plain/a.txt:1"]).failure(),
        &["no session in the vault is known"],
    );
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
        .prompt("Support still reads the old rows.")
        .edit("a.sql")
        .reply("#### Kept\n\nOnly **renamed**.")
        .end();
    let found = &why(&sandbox, &sandbox.home, "shop/a.sql")[0];
    assert_eq!(found["earlier_request"], "Tidy this table.");
    assert_eq!(found["request"], "Support still reads the old rows.");
    assert_eq!(
        found["decisions"],
        json!(["Refused: `Bash` Drop it → Support still reads the old rows."])
    );
    assert_eq!(found["reply"], "Only renamed.");
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_guess_is_from_the_day_or_so_before_the_commit() {
    for (date, guesses) in [("2025-07-02", 0), ("2025-07-04", 1), ("2025-07-08", 0)] {
        let sandbox = Sandbox::new();
        let shop = Shop::new(&sandbox);
        shop.session(0).turn(1).edit("a.rs").end();
        shop.commit("a.rs", "one line\n", date);
        assert_eq!(
            column(&shop.why("a.rs:1"), "evidence"),
            vec!["file_and_time"; guesses],
            "{date}"
        );
    }
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn making_a_commit_is_not_writing_its_lines() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let output = shop.commit("a.rs", "typed by a colleague, in an editor\n", "2025-07-03");
    let mut session = shop.session(0);
    session.prompt("Rebase it.").tool("Bash", json!({ "command": "git commit" }), &output).end();
    let error = sandbox.run(&["why", &format!("{}:1", text(&shop.root.join("a.rs")))]).failure();
    assert_has(&error, &["no session in the vault is known", "made that commit"]);
    assert_eq!(column(&shop.why("HEAD"), "session_id"), [session.id]);
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_subject_never_matches_a_session_that_began_after_the_commit() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    shop.commit("a.rs", "one line\n", "2025-07-01");
    let mut session = shop.session(0);
    session.turn(1).edit("a.rs");
    session
        .tool("Bash", json!({ "command": "git commit" }), "[main 1234abc] Work of 2025-07-01")
        .end();
    assert_eq!(shop.why("a.rs:1"), json!([]));
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn the_boundary_of_a_shallow_clone_is_no_origin() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    shop.commit("a.rs", "an old line\n", "2025-06-01");
    let output = shop.commit("a.rs", "an old line\na new line\n", "2025-07-03");
    shop.session(0)
        .turn(1)
        .edit("a.rs")
        .tool("Bash", json!({ "command": "git commit" }), &output)
        .end();
    assert_eq!(column(&shop.why("a.rs:2"), "evidence"), ["commit_hash"]);
    sandbox.git(&sandbox.root, &["clone", "--no-local", "--depth=1", "shop", "shallow"]);
    let place = format!("{}:1", text(&sandbox.root.join("shallow/a.rs")));
    assert_has(&sandbox.run(&["why", &place]).failure(), &["shallow clone"]);
}
