//! The story of a branch or a pull request.

use serde_json::json;

use super::fingerprints::Shop;
use super::reasons::ask;
use crate::sandbox::*;
use crate::transcript::Session;

const FIRST_REQUEST: &str = "Customers need partial refunds for damaged parcels.";
const FIRST_REASON: &str = "A refund gets its own row, because auditors forbid changing a payment.";
const SECOND_REASON: &str = "The database checks the cap, since two requests can race.";

/// A shop whose branch `refunds` has just been started.
fn on_branch(sandbox: &Sandbox) -> Shop<'_> {
    let shop = Shop::new(sandbox);
    sandbox.git(&shop.root, &["init"]);
    sandbox.git(&shop.root, &["remote", "add", "origin", "https://github.com/acme/shop.git"]);
    shop.commit("README", "Shop\n", "2025-07-01");
    sandbox.git(&shop.root, &["checkout", "-b", "refunds"]);
    shop
}

/// Writes and commits one file, `day` days after 2025-07-03.
fn work(shop: &Shop<'_>, session: &mut Session<'_>, day: i64, reason: &str) {
    let file = format!("part{day}.py");
    let code = format!("def part_{day}(payment, cents): return store_{day}(payment.id, cents)\n");
    session.reply(reason).replace(&file, "", &code).reply("Done.");
    shop.commit(&file, &code, &format!("2025-07-{:02}", 3 + day));
}

/// Two sessions write a commit each, and the second opens pull request 12.
fn refunds(sandbox: &Sandbox) -> (Shop<'_>, [String; 2]) {
    let shop = on_branch(sandbox);
    let mut first = shop.session(0);
    work(&shop, first.prompt(FIRST_REQUEST), 0, FIRST_REASON);
    first.end();

    let mut second = shop.session(1);
    let question = "Where is the cap enforced?";
    let options = json!([{ "label": "Database" }, { "label": "Form" }]);
    let asked = json!({ "questions": [{ "question": question, "options": options }] });
    second.prompt("Cap each refund at the amount paid.").tool("AskUserQuestion", asked, "ok");
    second.with("toolUseResult", json!({ "answers": { question: "Database" } }));
    work(&shop, &mut second, 1, SECOND_REASON);
    let url = "https://github.com/acme/shop/pull/12";
    second.prompt("ok open a pr").tool("Bash", json!({ "command": "gh pr create --fill" }), url);
    second.reply("Opened.").end();
    (shop, [first.id, second.id])
}

fn assert_tells_the_story(story: &str) {
    let decision = "Where is the cap enforced? → Database (not: Form)";
    let parts = [FIRST_REQUEST, FIRST_REASON, "Cap each refund", SECOND_REASON, decision];
    assert_has(story, &parts);
    assert!(parts.map(|part| story.find(part)).is_sorted(), "{story}");
    assert_lacks(story, &["open a pr"]);
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_range_is_told_in_order_with_shares_and_what_no_session_wrote() {
    let sandbox = Sandbox::new();
    let (shop, sessions) = refunds(&sandbox);
    let typed = "first_line_typed_by_hand(payment, ledger)\nsecond_line_typed_by_hand(ledger)\n";
    shop.commit("typed.py", typed, "2025-07-09");
    let story = ask(&sandbox, &shop, &["main..HEAD"]).success();
    assert_tells_the_story(&story);
    assert_has(&story, &["3 commits, 4 added lines, 2 sessions", "1 line (25%)  part0.py"]);
    assert_has(&story, &["No session is known to have written 2 lines (50%), in `typed.py`."]);
    assert_eq!(column(&shop.why("main..HEAD"), "session_id"), sessions);
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_squashed_pull_request_is_told_whole_after_its_branch_is_gone() {
    let sandbox = Sandbox::new();
    let (shop, _) = refunds(&sandbox);
    sandbox.git(&shop.root, &["checkout", "main"]);
    sandbox.git(&shop.root, &["merge", "--squash", "refunds"]);
    sandbox.git(&shop.root, &["commit", "-m", "Refunds (#12)", "--date", "2025-07-06T12:00:00Z"]);
    sandbox.git(&shop.root, &["branch", "-D", "refunds"]);
    assert_tells_the_story(&ask(&sandbox, &shop, &["#12"]).success());
    assert_has(&ask(&sandbox, &shop, &["HEAD"]).success(), &["wrote 1 of 2 lines"]);
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn markdown_names_nothing_of_this_machine() {
    let sandbox = Sandbox::new();
    let (shop, sessions) = refunds(&sandbox);
    let story = ask(&sandbox, &shop, &["main..HEAD", "--markdown"]).success();
    assert_tells_the_story(&story);
    assert_lacks(&story, &["obsidian:", "sessnote", &sessions[0][..8], text(&sandbox.root)]);
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn markdown_is_redacted_again_and_neither_pings_nor_closes() {
    let sandbox = Sandbox::new();
    let shop = on_branch(&sandbox);
    let mut session = shop.session(0);
    let path = format!("{}/docs/refunds.md", text(&shop.root));
    session
        .prompt(&format!("@ann wants refunds for <b>Zebracorp</b>, which fixes #12. See {path}"));
    work(&shop, &mut session, 0, FIRST_REASON);
    session.end();
    sandbox.configure("[redact]\npatterns = ['Zebracorp']");

    let story = ask(&sandbox, &shop, &["main..HEAD", "--markdown"]).success();
    assert_has(&story, &["`@ann` wants", r"\<b\>⟨redacted", "fixes `#12`. See docs/refunds.md"]);
    assert_lacks(&story, &["Zebracorp"]);
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn twelve_sessions_fit_on_two_screens() {
    let sandbox = Sandbox::new();
    let shop = on_branch(&sandbox);
    for day in 0..12 {
        let mut session = shop.session(day);
        session.prompt(&format!("Teach refund step {day} to handle vouchers and gift cards."));
        work(&shop, &mut session, day, &format!("{FIRST_REASON} {SECOND_REASON}"));
        session.save(0);
    }
    sandbox.ok(&["backfill"]);
    let story = ask(&sandbox, &shop, &["main..HEAD"]).success();
    assert_eq!(story.matches("reason:").count(), 12, "{story}");
    assert!(story.lines().count() <= 56, "{story}");
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_piece_of_work_spans_its_follow_ups_and_is_explained_by_its_purpose() {
    let sandbox = Sandbox::new();
    let shop = on_branch(&sandbox);
    let mut session = shop.session(0);
    work(&shop, session.prompt(FIRST_REQUEST), 0, FIRST_REASON);
    session.prompt("and the same for vouchers");
    work(&shop, &mut session, 1, "The import is missing, so the voucher module fails to load.");
    session.end();
    let story = ask(&sandbox, &shop, &["main..HEAD"]).success();
    assert_has(&story, &["2 lines (100%)  part0.py, part1.py", FIRST_REASON]);
    assert_lacks(&story, &["import is missing"]);
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_story_does_not_open_with_a_request_that_leans_on_earlier_talk() {
    let sandbox = Sandbox::new();
    let shop = on_branch(&sandbox);
    let mut session = shop.session(0);
    session.prompt(FIRST_REQUEST).edit("notes.md").reply("Noted.");
    session.prompt("commit and push").reply("Pushed.");
    work(&shop, session.prompt("Put it in the same ledger table"), 0, FIRST_REASON);
    session.end();
    let story = ask(&sandbox, &shop, &["main..HEAD"]).success();
    assert_has(&story, &[&format!("request:  {FIRST_REQUEST}")]);
}
