//! What `why` follows a line or a file through, and what it refuses to be sure of.

use serde_json::json;

use super::repository::{DISCOUNT, Repository, TOTAL};
use crate::sandbox::*;

#[test]
fn a_stock_line_from_another_repository_is_no_answer() {
    let sandbox = Sandbox::new();
    let line = "import { useState, useEffect } from 'react';\n";
    Repository::new(&sandbox, "shop").written(0, "App.tsx", line);
    let blog = Repository::new(&sandbox, "blog");
    write(blog.root.join("App.tsx"), line);
    blog.commit(0, "Start the app");
    assert_eq!(blog.why("App.tsx:1"), json!([]));
    assert_eq!(blog.why("HEAD"), json!([]));
}

#[test]
fn a_namesake_in_another_package_is_another_file() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    shop.written(0, "src/total.py", TOTAL);
    write(shop.root.join("web/src/total.py"), TOTAL);
    assert_eq!(column(&shop.why("web/src/total.py:1"), "evidence"), ["same_line_elsewhere"]);
}

#[test]
fn a_session_in_the_folder_above_wrote_the_line_for_certain() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "code/shop");
    let mut session = shop.session(0);
    session.cwd = text(&sandbox.root.join("code")).into();
    session.prompt("Add totals.").replace("shop/src/total.py", "", TOTAL).end();
    write(shop.root.join("src/total.py"), TOTAL);
    assert_eq!(column(&shop.why("src/total.py:1"), "evidence"), ["line"]);
    assert_eq!(shop.sessions_behind("src"), [session.id]);
}

#[test]
fn a_wrapped_line_leads_to_its_author_and_then_to_the_session_that_wrapped_it() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    let wrapped = "total = compute_total(\n    order.lines, rounding=\"half-even\",\n)\n";
    let author = shop.written(0, "total.py", TOTAL);
    shop.commit(0, "Add totals");
    let mut tidier = shop.session(3);
    tidier.prompt("Clear the lint warnings.").replace("total.py", TOTAL, wrapped).end();
    write(shop.root.join("total.py"), wrapped);
    shop.commit(3, "Lint");
    assert_eq!(column(&shop.why("total.py:2"), "evidence"), ["reformatted", "line"]);
    assert_eq!(shop.sessions_behind("total.py:2"), [author.id, tidier.id.clone()]);
    assert_eq!(shop.sessions_behind("HEAD"), [tidier.id]);
}

#[test]
fn a_file_keeps_its_sessions_through_renames_but_gains_none_of_its_old_name() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    let author = shop.written(0, "total.py", TOTAL);
    shop.commit(0, "Add totals");
    for (day, old, new) in [(1, "total.py", "sums.py"), (2, "sums.py", "all sums.py")] {
        shop.git(&["mv", old, new]);
        shop.commit(day, "Rename");
    }
    shop.written(5, "total.py", DISCOUNT);
    assert_eq!(shop.sessions_behind("all sums.py"), [author.id]);
    assert_eq!(column(&shop.why("all sums.py:1"), "evidence"), ["line"]);
}

#[test]
fn a_link_and_its_target_are_one_file() {
    for written_to in ["AGENTS.md", "CLAUDE.md"] {
        let sandbox = Sandbox::new();
        let shop = Repository::new(&sandbox, "shop");
        write(shop.root.join("AGENTS.md"), "");
        std::os::unix::fs::symlink("AGENTS.md", shop.root.join("CLAUDE.md")).unwrap();
        let session = shop.written(0, written_to, "Keep every price in cents, never in floats.\n");
        shop.commit(0, "Add a rule");
        for asked in ["AGENTS.md", "CLAUDE.md"] {
            assert_eq!(column(&shop.why(&format!("{asked}:1")), "evidence"), ["line"]);
            assert_eq!(shop.sessions_behind(asked), [session.id.as_str()]);
        }
    }
}

#[test]
fn a_line_of_a_notebook_is_traced_to_the_edit_of_its_cell() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    let notebook = shop.root.join("sales.ipynb");
    let cell = json!({ "notebook_path": notebook, "new_source": TOTAL, "edit_mode": "insert" });
    shop.session(0).prompt("Chart it.").tool("NotebookEdit", cell, "ok").end();
    write(&notebook, format!("{:#}", json!({ "source": [TOTAL] })));
    assert_eq!(column(&shop.why("sales.ipynb:3"), "evidence"), ["line"]);
}

#[test]
fn a_line_of_a_here_document_is_traced() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    let command = json!({ "command": format!("cat > cart.py <<'EOF'\n{DISCOUNT}EOF") });
    shop.session(0).prompt("Add a discount.").tool("Bash", command, "").end();
    write(shop.root.join("cart.py"), DISCOUNT);
    assert_eq!(column(&shop.why("cart.py:1"), "evidence"), ["line"]);
}

#[test]
fn fingerprints_of_version_1_answer_as_the_new_ones_do() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    let mut session = shop.session(0);
    session.prompt("Price the cart.").reply("Totals round half to even, because the bank does.");
    session
        .replace("cart.py", "", TOTAL)
        .reply("A rate is a fraction, because the shop sends it so.");
    session.replace("cart.py", "", DISCOUNT).reply("Done.").end();
    write(shop.root.join("cart.py"), [TOTAL, DISCOUNT].concat());
    let answers = ["cart.py:1", "cart.py:2"].map(|place| shop.why(place));

    let file = &files(&sandbox.folder.join("_fingerprints"))[0];
    let old =
        read(file).replace(" v2 ", " v1 ").replace("\n1 0,1 ", "\n1 ").replace("\n1 1,2 ", "\n1 ");
    assert_lacks(&old, &[","]);
    write(file, old);
    assert_eq!(["cart.py:1", "cart.py:2"].map(|place| shop.why(place)), answers);
}

#[test]
fn a_short_line_belongs_to_the_session_that_wrote_and_committed_it() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    let mut session = shop.written(0, "limits.py", "TRIES = 3\n");
    write(shop.root.join("limits.py"), "TRIES = 3\nWAIT = 9\n");
    let printed = shop.commit(4, "Limit the tries");
    assert_eq!(shop.why("limits.py:1"), json!([]));
    session.tool("Bash", json!({ "command": "git commit -a" }), &printed).end();
    assert_eq!(column(&shop.why("limits.py:1"), "evidence"), ["commit_hash"]);
    assert_eq!(shop.why("limits.py:2"), json!([]));
}

#[test]
fn a_session_that_only_removed_lines_is_no_guess_at_a_new_one() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    shop.session(0).prompt("Drop the discount.").replace("cart.py", DISCOUNT, "").end();
    write(shop.root.join("cart.py"), TOTAL);
    shop.commit(0, "Typed in an editor");
    assert_eq!(shop.why("cart.py:1"), json!([]));
}

#[test]
fn a_clone_with_another_name_knows_a_file_by_its_lines() {
    let sandbox = Sandbox::new();
    let fork = Repository::new(&sandbox, "billing-fork");
    let content = [TOTAL, DISCOUNT].concat();
    let [mut author, mut stranger] = [fork.session(0), fork.session(0)];
    author.cwd = "/Users/dev/billing".into();
    author.prompt("Round the total.").replace("src/total.py", "", &content).end();
    stranger.cwd = "/Users/dev/blog".into();
    stranger.prompt("Count the posts.").replace("src/total.py", "", "total = len(posts)\n").end();
    write(fork.root.join("src/total.py"), content);
    for place in ["src/total.py", "src", "src/total.py:1"] {
        assert_eq!(fork.sessions_behind(place), [author.id.as_str()], "{place}");
    }
}

#[test]
fn each_edit_is_stored_with_its_call() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    let mut session = shop.session(0);
    session.turn(1).prompt("Add both.").replace("cart.py", "", TOTAL).reply("Next, the discount.");
    session.tool("Bash", json!({ "command": "ls" }), "").replace("cart.py", "", DISCOUNT).end();
    let stored = read(&files(&sandbox.folder.join("_fingerprints"))[0]);
    let headings = stored.lines().filter(|line| line.ends_with("cart.py"));
    assert_eq!(headings.map(|line| &line[..5]).collect::<Vec<_>>(), ["2 0,0", "2 2,1"]);
}

#[test]
fn a_file_of_secrets_gets_no_fingerprints() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    shop.written(0, ".env", "DOOR=482913\n");
    assert!(!sandbox.folder.join("_fingerprints").exists());
}
