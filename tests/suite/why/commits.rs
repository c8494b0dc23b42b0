//! Which sessions `why` finds behind a commit, a range and a pull request.

use serde_json::json;

use super::repository::{DISCOUNT, Repository, TOTAL};
use crate::sandbox::*;
use crate::transcript::Session;

const ADDRESS: &str = "https://example.com/acme/shop/pull/12";

fn typed_lines(count: usize) -> String {
    (0..count)
        .map(|n| format!("audit_field_{n} = read_audit_column(row, {n}, strict=True)\n"))
        .collect()
}

fn on_branch(session: &mut Session<'_>, branch: &str) {
    for record in &mut session.records {
        record["gitBranch"] = branch.into();
    }
    session.end();
}

/// Two sessions write a commit each on the branch `topic`, and a third only opens the pull request.
/// Gives the ids of the first two.
fn pull_request(shop: &Repository<'_>) -> Vec<String> {
    shop.git(&["remote", "add", "origin", "git@example.com:acme/shop.git"]);
    shop.git(&["switch", "-c", "topic"]);
    let mut writers = Vec::new();
    for (day, file, content) in [(0, "total.py", TOTAL), (1, "cart.py", DISCOUNT)] {
        let mut session = shop.written(day, file, content);
        on_branch(&mut session, "topic");
        shop.commit(day, &format!("Add {file}"));
        writers.push(session.id);
    }
    let mut opener = shop.session(2);
    opener.prompt("Open it.").tool("Bash", json!({ "command": "gh pr create" }), ADDRESS);
    on_branch(&mut opener, "topic");
    writers
}

#[test]
fn a_commit_needs_a_real_share_of_its_lines() {
    for (typed, is_claimed) in [(0, true), (5, true), (80, false)] {
        let sandbox = Sandbox::new();
        let shop = Repository::new(&sandbox, "shop");
        shop.written(0, "total.py", TOTAL);
        write(shop.root.join("total.py"), TOTAL.to_owned() + &typed_lines(typed));
        shop.commit(0, "Add totals");
        assert_eq!(shop.sessions_behind("HEAD").len(), usize::from(is_claimed), "{typed}");
    }
}

#[test]
fn a_commit_that_adds_one_line_twice_is_traced() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    let session = shop.written(0, "total.py", &TOTAL.repeat(2));
    shop.commit(0, "Add totals");
    assert_eq!(shop.sessions_behind("HEAD"), [session.id]);
}

#[test]
fn a_common_subject_alone_does_not_make_a_commit_a_sessions() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    let mut session = shop.written(0, "total.py", TOTAL);
    let printed = shop.commit(0, "Fix lint");
    session.tool("Bash", json!({ "command": "git commit -a" }), &printed).end();
    write(shop.root.join("audit.py"), typed_lines(3));
    shop.commit(1, "Fix lint");
    assert_eq!(shop.why("HEAD"), json!([]));
}

#[test]
fn a_commit_gets_a_guess_only_where_fingerprints_could_not_know() {
    for (file, expected) in [(".env", &["file_and_time"][..]), ("cart.py", &[])] {
        let sandbox = Sandbox::new();
        let shop = Repository::new(&sandbox, "shop");
        shop.written(0, file, DISCOUNT);
        write(shop.root.join(file), TOTAL);
        shop.commit(0, "Set up");
        for place in ["HEAD", &format!("{file}:1")] {
            assert_eq!(column(&shop.why(place), "evidence"), expected, "{place}");
        }
    }
}

#[test]
fn a_range_covers_every_commit_in_order_of_time() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    let writers = pull_request(&shop);
    for range in ["main..HEAD", "main..", "main...topic"] {
        assert_eq!(shop.sessions_behind(range), writers, "{range}");
    }
    assert_eq!(shop.sessions_behind("HEAD~..HEAD"), writers[1..]);
    assert_eq!(shop.why("HEAD..main"), json!([]));
}

#[test]
fn a_pull_request_is_its_whole_work_however_it_was_merged() {
    for merge in [
        None,
        Some(("--squash", "Totals (#12)")),
        Some(("--no-ff", "Merge pull request #12 from acme/topic")),
    ] {
        let sandbox = Sandbox::new();
        let shop = Repository::new(&sandbox, "shop");
        let writers = pull_request(&shop);
        shop.git(&["switch", "main"]);
        if let Some((how, message)) = merge {
            shop.git(&["merge", how, "--no-commit", "topic"]);
            shop.commit(3, message);
            shop.git(&["branch", "-D", "topic"]);
        }
        shop.written(4, "audit.py", &typed_lines(3));
        shop.commit(4, "Audit (#15)\n\nFollows the totals (#12)");
        for name in ["#12", ADDRESS] {
            assert_eq!(shop.sessions_behind(name), writers, "{merge:?}");
            assert_eq!(column(&shop.why(name), "evidence"), ["line", "line"]);
        }
        assert_eq!(shop.why("https://example.com/acme/blog/pull/12"), json!([]));
    }
}

#[test]
fn a_pull_request_that_left_no_trace_in_git_is_found_by_its_branch() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    let writers = pull_request(&shop);
    shop.git(&["switch", "main"]);
    shop.git(&["branch", "-D", "topic"]);
    assert_eq!(shop.sessions_behind("#12"), writers);
    assert_eq!(column(&shop.why("#12"), "evidence"), ["pull_request", "pull_request"]);
}

#[test]
fn a_pull_request_that_a_session_opened_in_another_repository_is_not_ours() {
    let sandbox = Sandbox::new();
    let blog = Repository::new(&sandbox, "blog");
    blog.git(&["remote", "add", "origin", "git@example.com:acme/blog.git"]);
    let mut session = blog.written(0, "total.py", TOTAL);
    session.tool("Bash", json!({ "command": "gh pr create -R acme/shop" }), ADDRESS).end();
    assert_eq!(blog.why("#12"), json!([]));
    assert_eq!(blog.sessions_behind(ADDRESS), [session.id]);
}

#[test]
fn a_merge_request_is_found_by_gitlabs_message() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    shop.git(&["switch", "-c", "topic"]);
    let session = shop.written(0, "cart.py", DISCOUNT);
    shop.commit(0, "Add a discount");
    shop.git(&["switch", "main"]);
    let message = "Merge branch 'topic' into 'main'\n\nSee merge request acme/shop!12";
    shop.git(&["merge", "--no-ff", "topic", "-m", message]);
    for name in ["!12", "https://example.com/acme/shop/-/merge_requests/12", "HEAD"] {
        assert_eq!(shop.sessions_behind(name), [session.id.as_str()], "{name}");
    }
}
