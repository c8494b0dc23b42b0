//! `sessnote why` by fingerprints.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::sandbox::*;
use crate::secrets::privacy::fake_secret;
use crate::transcript::Session;

const ROUND: &str = "let total = round_half_even(sum_of_lines, currency);";
const TAX: &str = "let tax = rate_for(customer.country) * total_in_cents;";

pub fn why(sandbox: &Sandbox, folder: &Path, place: &str) -> Value {
    let mut command = sandbox.command(PROGRAM);
    serde_json::from_str(
        &finish(start(command.current_dir(folder).args(["why", place, "--json"]), "")).stdout,
    )
    .unwrap()
}

/// A git repository that sessions work in.
pub struct Shop<'a> {
    sandbox: &'a Sandbox,
    pub root: PathBuf,
}

impl<'a> Shop<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        let root = sandbox.root.join("shop");
        // Made by hand, so that the tests which commit nothing also run where there is no git.
        write(root.join(".git/HEAD"), "ref: refs/heads/main\n");
        for folder in [".git/objects", ".git/refs"] {
            fs::create_dir_all(root.join(folder)).unwrap();
        }
        Self { sandbox, root }
    }

    /// A session this many days after 2025-07-03.
    pub fn session(&self, days: i64) -> Session<'a> {
        let mut session = self.sandbox.session();
        (session.cwd, session.now) = (text(&self.root).into(), session.now + days * 86_400);
        session
    }

    /// Commits at noon, and returns what git printed.
    pub fn commit(&self, file: &str, content: &str, day: &str) -> String {
        write(self.root.join(file), content);
        self.sandbox.git(&self.root, &["add", "."]);
        let (subject, date) = (format!("Work of {day}"), format!("{day}T12:00:00Z"));
        self.sandbox.git(&self.root, &["commit", "-m", &subject, "--date", &date])
    }

    pub fn why(&self, place: &str) -> Value {
        why(self.sandbox, &self.root, place)
    }

    /// The evidence and the request of each answer.
    fn answers(&self, place: &str) -> Vec<String> {
        let found = self.why(place);
        let pairs = column(&found, "evidence").into_iter().zip(column(&found, "request"));
        pairs.map(|(evidence, request)| format!("{evidence}: {request}")).collect()
    }

    /// One session whose two exchanges each write a part of `cart.rs`.
    fn with_cart(sandbox: &'a Sandbox) -> (Self, Session<'a>) {
        let shop = Self::new(sandbox);
        let mut session = shop.session(0);
        let first = format!("fn total() {{\n{ROUND}\nsave();\nnotify_the_accountant(total);\n}}\n");
        session
            .prompt("Round totals properly.")
            .replace("src/cart.rs", "", &first)
            .reply("Rounded.");
        session.prompt("Charge sales tax.").replace(
            "src/cart.rs",
            ROUND,
            &format!("{ROUND}\n{TAX}"),
        );
        session.reply("Taxed.").end();
        write(shop.root.join("src/cart.rs"), first.replace(ROUND, &format!("{ROUND}\n{TAX}")));
        (shop, session)
    }
}

fn fingerprints(sandbox: &Sandbox) -> Vec<PathBuf> {
    files(&sandbox.folder.join("_fingerprints"))
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_line_is_traced_uncommitted_moved_reindented_and_without_its_transcript() {
    let sandbox = Sandbox::new();
    let (shop, session) = Shop::with_cart(&sandbox);
    fs::remove_file(session.path()).unwrap();
    fs::remove_dir_all(sandbox.state()).unwrap();
    assert_eq!(shop.answers("src/cart.rs:2"), ["line: Round totals properly."]);
    assert_eq!(shop.answers("src/cart.rs:3"), ["line: Charge sales tax."]);
    assert_eq!(shop.answers("src/cart.rs:4"), ["neighbours: Round totals properly."]);
    let moved =
        format!("\t{}\r\nsave();\r\nnotify_the_accountant(total);", ROUND.replace(" = ", "="));
    shop.commit("lib/moved.rs", &moved, "2025-09-01");
    assert_eq!(shop.answers("lib/moved.rs:1"), ["line: Round totals properly."]);
    shop.commit("lib/alone.rs", TAX, "2025-09-01");
    assert_eq!(shop.answers("lib/alone.rs:1"), ["same_line_elsewhere: Charge sales tax."]);
    write(sandbox.home.join("no git/copy.rs"), TAX);
    assert_eq!(why(&sandbox, &sandbox.home, "no git/copy.rs:1")[0]["turn"], 2);
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_line_that_no_session_wrote_gets_no_guess() {
    let sandbox = Sandbox::new();
    let (shop, _) = Shop::with_cart(&sandbox);
    let content = format!("{ROUND}\n// Typed in an editor, with no agent at all.\n{TAX}\n");
    shop.commit("src/cart.rs", &content, "2025-07-03");
    assert_eq!(shop.why("src/cart.rs:2"), json!([]));
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_line_that_a_rewrite_only_repeats_is_at_most_a_guess() {
    for (committed, expected) in [("2025-07-01", &[][..]), ("2025-07-03", &["repeated"])] {
        let sandbox = Sandbox::new();
        let shop = Shop::new(&sandbox);
        shop.commit("a.rs", ROUND, committed);
        let (mut session, content) = (shop.session(0), format!("{ROUND}\n{TAX}"));
        let input = json!({ "file_path": shop.root.join("a.rs"), "content": content });
        let patch =
            json!({ "structuredPatch": [{ "lines": [format!(" {ROUND}"), format!("+{TAX}")] }] });
        session
            .prompt("Charge sales tax.")
            .tool("Write", input, "ok")
            .with("toolUseResult", patch)
            .end();
        shop.commit("a.rs", &content, "2025-07-04");
        assert_eq!(column(&shop.why("a.rs:1"), "evidence"), expected);
        assert_eq!(shop.answers("a.rs:2"), ["line: Charge sales tax."]);
    }
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_line_that_a_checkout_brought_or_a_fork_copied_is_not_even_a_guess() {
    let fork = json!({ "sessionId": "11111111-1111-4111-8111-111111111111" });
    for (command, forked_from, expected) in [
        ("./generate", Value::Null, &["line"][..]),
        ("git checkout tidy", Value::Null, &[]),
        ("./generate", fork, &[]),
    ] {
        let sandbox = Sandbox::new();
        let shop = Shop::new(&sandbox);
        let mut session = shop.session(0);
        let hunks = json!([{ "lines": [format!("+  {ROUND}")] }]);
        let files = json!([{ "filePath": shop.root.join("a.rs"), "hunks": hunks }]);
        session.prompt("Tidy up.").tool("Bash", json!({ "command": command }), "");
        session.with("toolUseResult", json!({ "bashEditDiff": { "files": files } }));
        session.records.iter_mut().for_each(|record| record["forkedFrom"] = forked_from.clone());
        session.prompt("Charge sales tax.").replace("a.rs", "", TAX).end();
        shop.commit("a.rs", &format!("  {ROUND}\n{TAX}"), "2025-07-03");
        assert_eq!(column(&shop.why("a.rs:1"), "evidence"), expected, "{command} {forked_from}");
    }
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn the_commits_time_decides_between_sessions_and_the_others_follow() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    for (days, prompt) in
        [(0, "First attempt here."), (5, "Second attempt here."), (9, "Third attempt here.")]
    {
        shop.session(days).prompt(prompt).replace("a.rs", "", ROUND).reply("Done.").end();
    }
    shop.commit("a.rs", ROUND, "2025-07-09");
    let requests = column(&shop.why("a.rs:1"), "request");
    assert_eq!(requests, ["Second attempt here.", "First attempt here.", "Third attempt here."]);
}

#[test]
fn a_failed_edit_a_secret_and_the_code_itself_are_not_kept() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let secret = format!("let token = \"ghp_{}\";", fake_secret(7));
    let mut session = shop.session(0);
    session
        .prompt("Log in.")
        .replace("a.rs", "", &format!("{secret}\n{ROUND}"))
        .replace("a.rs", "", TAX);
    session.records.last_mut().unwrap()["message"]["content"][0]["is_error"] = true.into();
    session.reply("Done.").end();
    let stored = read(&fingerprints(&sandbox)[0]);
    assert_lacks(&stored, &["round_half", "ghp_"]);
    let hashes: Vec<_> =
        stored.lines().filter(|line| line.starts_with(' ')).map(str::len).collect();
    assert_eq!(hashes, [11], "{stored}");
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn fingerprints_are_written_on_change_and_a_damaged_file_costs_only_precision() {
    let sandbox = Sandbox::new();
    let (shop, mut session) = Shop::with_cart(&sandbox);
    shop.commit("README", "", "2025-07-03");
    let file = &fingerprints(&sandbox)[0];
    let (sound, modified) = (read(file), file.metadata().unwrap().modified().unwrap());
    session.turn(3).end();
    assert_eq!(file.metadata().unwrap().modified().unwrap(), modified);
    write(file, &sound[..sound.len() / 2]);
    assert_eq!(column(&shop.why("src/cart.rs:2"), "evidence"), ["file_and_time"]);
    sandbox.ok(&["export", &session.id]);
    assert_eq!(read(file), sound);
    fs::remove_file(file).unwrap();
    sandbox.ok(&["backfill"]);
    assert_eq!(read(file), sound);
    let newer = sound.replace(" v2 ", " v3 ");
    write(file, &newer);
    session.turn(4).end();
    assert_eq!(read(file), newer);
}

#[test]
fn a_turn_is_found_after_the_user_deleted_an_earlier_one() {
    let sandbox = Sandbox::new();
    let (shop, session) = Shop::with_cart(&sandbox);
    let note = session.note();
    let turns: Vec<_> = note.text.match_indices("## 🧑").map(|(at, _)| at).collect();
    write(&note.path, [&note.text[..turns[0]], &note.text[turns[1]..]].concat());
    assert_eq!(shop.answers("src/cart.rs:3"), ["line: Charge sales tax."]);
    assert_eq!(shop.why("src/cart.rs:3")[0]["turn"], 1);
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_range_a_folder_and_a_commit_are_grouped_by_exchange() {
    let sandbox = Sandbox::new();
    let (shop, session) = Shop::with_cart(&sandbox);
    shop.commit("README", "", "2025-07-03");
    let range = shop.why("src/cart.rs:1-6");
    assert_eq!(
        (&range[0]["lines"], &range[1]["lines"]),
        (&json!([[1, 2], [4, 6]]), &json!([[3, 3]]))
    );
    assert_eq!(
        column(&shop.why("HEAD"), "request"),
        ["Round totals properly.", "Charge sales tax."]
    );
    assert_eq!(column(&shop.why("src"), "session_id"), [session.id]);
}

#[test]
fn a_bare_assent_gives_the_request_before_it_and_never_narration() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let mut session = shop.session(0);
    session.prompt("Why are totals off by a cent?").reply("They are floats. Shall I fix it?");
    session.prompt("yes please").reply("Let me change the rounding.").replace("a.rs", "", ROUND);
    session.reply("Perfect! Totals now round half to even, as the bank does.").end();
    write(shop.root.join("a.rs"), ROUND);
    let found = &shop.why("a.rs:1")[0];
    assert_eq!(found["request"], "yes please");
    assert_eq!(found["earlier_request"], "Why are totals off by a cent?");
    assert_eq!(found["reply"], "Totals now round half to even, as the bank does.");
}

#[test]
fn a_plan_gives_its_context_and_the_session_that_planned_it() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let (mut planner, mut builder) = (shop.session(0), shop.session(1));
    planner.prompt("Invoices disagree with the bank.").decide("Round how?", "Half even").save(0);
    builder.implement(
        "# Fix rounding\n\n## Context\n\nThe bank rounds half to even.\n\n## Steps\n\n1. Round",
        &planner,
    );
    builder.replace("a.rs", "", ROUND).reply("Done.").save(0);
    sandbox.ok(&["backfill"]);
    write(shop.root.join("a.rs"), ROUND);
    let found = &shop.why("a.rs:1")[0];
    assert_eq!(found["request"], "The bank rounds half to even.");
    assert_eq!(found["earlier_request"], "Invoices disagree with the bank.");
    assert_eq!(
        (&found["planned_in"], &found["decisions"]),
        (&json!(planner.id), &json!(["Round how? → Half even"]))
    );
}
