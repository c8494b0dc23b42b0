//! Tests the rules that match a line with the edit that wrote it, without a vault or git.
//!
//! An edit is a tool call that added lines to a file. A line's writers are the edits that added it,
//! and its origin is the likeliest of them. `Evidence` says how sure a match is.

use std::slice;
use std::sync::Arc;

use super::Evidence::{self, Elsewhere, Line, Neighbours, Reformatted};
use super::excerpt::Excerpt;
use super::index::EditIndex;
use super::matcher::{Matcher, Relations};
use crate::fingerprints::{Addition, EditState, Fingerprints, LineHash};
use crate::git::Commit;
use crate::project::Relation;
use crate::session::{SessionId, Time};

/// `ROUND`, `TAX` and `SAVE` are lines of code that are too long to match by chance.
const ROUND: &str = "let total = round_half_even(sum_of_lines, currency);";
const TAX: &str = "let tax = rate_for(customer.country) * total_in_cents;";
const SAVE: &str = "store.save_invoice(customer.id, total + tax, due_date)?;";

/// Returns the time that many hours after the Unix epoch.
fn hour(hour: i64) -> Time {
    Time::from_timestamp_secs(hour * 3600).unwrap()
}

/// Returns a session with one edit, which added `text` to `path`. The ids "other" and "unknown" put
/// the session in another or an unknown repository, and any other id in the one being traced.
fn wrote(id: &str, at_hour: i64, path: &str, text: &str) -> Fingerprints {
    let time = hour(at_hour);
    let lines = LineHash::of_lines(text);
    let state = EditState::Kept;
    let edit = Addition { turn: 1, call: None, asked: time, time, state, path: path.into(), lines };
    Fingerprints { session: SessionId::new(id), started: time, edits: vec![edit] }
}

/// Tells a session's repository from its id, as `wrote` describes.
struct RelationById;

impl Relations for RelationById {
    fn relation_of(&self, session: &Fingerprints, _: &Addition) -> Relation {
        match session.session.as_str() {
            "other" => Relation::Other,
            "unknown" => Relation::Unknown,
            _ => Relation::Same,
        }
    }
}

/// Returns the session id and the evidence of each writer of the line at index `at` of `text`. The
/// file is at `path`, and was committed at hour 100.
fn writers(
    sessions: Vec<Fingerprints>,
    path: &str,
    text: &str,
    at: usize,
) -> Vec<(String, Evidence)> {
    let commit =
        Arc::new(Commit { authored: hour(100), committed: hour(100), ..Commit::default() });
    let mut excerpt = Excerpt::new(vec![path.into()], text.lines());
    for line in &mut excerpt.lines {
        line.commit = Some(commit.clone());
    }
    let index = EditIndex::new(sessions, slice::from_ref(&excerpt));
    let found = Matcher::new(&index, &excerpt, &RelationById).writers(at);
    found.iter().map(|it| (index.session(it.edit).session.to_string(), it.evidence)).collect()
}

/// Returns the evidence that `session` wrote the line at index `at` of `text`, if there is any.
fn evidence(session: Fingerprints, path: &str, text: &str, at: usize) -> Option<Evidence> {
    writers(vec![session], path, text, at).first().map(|(_, evidence)| *evidence)
}

#[test]
fn a_lone_line_is_certain_only_in_its_own_file_and_repository() {
    for (id, path, expected) in [
        ("ours", "src/cart.rs", Some(Line)),
        ("ours", "src/order.rs", Some(Elsewhere)),
        ("unknown", "src/cart.rs", Some(Elsewhere)),
        ("other", "src/cart.rs", None),
    ] {
        let found = evidence(wrote(id, 99, path, ROUND), "src/cart.rs", ROUND, 0);
        assert_eq!(found, expected, "{id} {path}");
    }
}

#[test]
fn a_block_is_followed_to_another_file_but_stays_a_guess_in_another_repository() {
    let block = [ROUND, TAX, SAVE].join("\n");
    for (id, path, expected) in [
        ("ours", "src/order.rs", Line),
        ("unknown", "src/cart.rs", Line),
        ("unknown", "src/order.rs", Elsewhere),
        ("other", "src/cart.rs", Elsewhere),
    ] {
        let found = evidence(wrote(id, 99, path, &block), "src/cart.rs", &block, 1);
        assert_eq!(found, Some(expected), "{id} {path}");
    }
}

#[test]
fn a_short_line_needs_its_neighbours_or_the_right_time() {
    let block = format!("{ROUND}\nsave();");
    assert_eq!(evidence(wrote("ours", 1, "a.rs", &block), "a.rs", &block, 1), Some(Neighbours));
    assert_eq!(evidence(wrote("ours", 1, "a.rs", "save();"), "a.rs", &block, 1), None);
    assert_eq!(evidence(wrote("ours", 99, "a.rs", "save();"), "a.rs", &block, 1), Some(Neighbours));
}

#[test]
fn a_common_brace_is_credited_to_the_edit_that_wrote_its_neighbour() {
    let braces = "}\n".repeat(500);
    let block = format!("{ROUND}\n}}");
    let sessions =
        vec![wrote("braces", 99, "a.rs", &braces), wrote("rounding", 50, "a.rs", &block)];
    assert_eq!(writers(sessions, "a.rs", &block, 1), [("rounding".into(), Neighbours)]);
}

#[test]
fn the_last_writer_before_the_commit_is_the_origin() {
    let sessions = [("early", 10), ("last", 99), ("late", 200)];
    let sessions = sessions.map(|(id, hour)| wrote(id, hour, "a.rs", ROUND));
    let found = writers(sessions.into(), "a.rs", ROUND, 0);
    assert_eq!(found.iter().map(|(id, _)| id).collect::<Vec<_>>(), ["last", "early", "late"]);
    assert_eq!(evidence(wrote("late", 200, "a.rs", ROUND), "a.rs", ROUND, 0), None);
}

#[test]
fn every_line_that_a_formatter_made_leads_to_the_edit() {
    for (path, written, formatted) in [
        (
            "a.py",
            "total = sum_up(lines, rate=tax.rate)",
            "total = sum_up(\n  lines,\n  rate=tax.rate,\n)",
        ),
        (
            "a.py",
            "total = sum_up(\n  lines,\n  rate=tax.rate,\n)",
            "total = sum_up(lines, rate=tax.rate)",
        ),
        ("a.py", "is_due = has_balance and is_late", "is_due = (\n  has_balance\n  and is_late\n)"),
        (
            "a.py",
            "log('paid', \"in full\", order['id'])",
            "log(\"paid\", \"in full\", order[\"id\"])",
        ),
        (
            "a.ts",
            "const ids = rows.map(row => row['id'])",
            "const ids = rows.map((row) => row[\"id\"]);",
        ),
        (
            "a.ts",
            "send(order, {\n  retries: 3,\n  delay: 10\n})",
            "send(\n  order,\n  { retries: 3, delay: 10 },\n);",
        ),
        (
            "a.rs",
            "let n = rows.iter().filter(is_paid).count();",
            "let n = rows\n  .iter()\n  .filter(is_paid)\n  .count();",
        ),
        ("a.rs", "Paid => notify(customer, receipt),", "Paid => {\n  notify(customer, receipt)\n}"),
        (
            "a.md",
            "Prices are kept in whole\ncents, and never in floats.",
            "Prices are kept in whole cents, and\nnever in floats.",
        ),
    ] {
        for (at, line) in formatted.lines().enumerate() {
            let found = evidence(wrote("ours", 1, path, written), path, formatted, at);
            assert_eq!(found, Some(Reformatted), "{line:?} of {formatted:?}");
        }
    }
}

#[test]
fn a_short_requoted_line_needs_a_neighbour_from_the_same_edit() {
    let formatted = "status: \"fail\",\nstartedAt: Date.now(),";
    let both = wrote("ours", 1, "a.ts", &formatted.replace('"', "'"));
    assert_eq!(evidence(both, "a.ts", formatted, 0), Some(Reformatted));
    assert_eq!(evidence(wrote("ours", 1, "a.ts", "status: 'fail',"), "a.ts", formatted, 0), None);
}

#[test]
fn a_change_of_meaning_is_no_reformatting() {
    for (path, written, changed) in [
        ("a.py", "total = sum_up(lines, rate)", "total = sum_up(lines, rate) + shipping"),
        ("a.py", "total = sum_up(lines, rate)", "total = sum_up(\n  lines, other_rate\n)"),
        ("a.sh", "echo 'the total is $TOTAL cents'", "echo \"the total is $TOTAL cents\""),
    ] {
        assert_eq!(evidence(wrote("ours", 1, path, written), path, changed, 0), None, "{changed}");
    }
}

#[test]
fn the_author_comes_before_the_session_that_wrapped_the_line() {
    let wrapped = "let total = round_half_even(\n  sum_of_lines, currency,\n);";
    let sessions = vec![wrote("author", 1, "a.rs", ROUND), wrote("tidier", 99, "a.rs", wrapped)];
    let expected = [("author".into(), Reformatted), ("tidier".into(), Line)];
    assert_eq!(writers(sessions, "a.rs", wrapped, 1), expected);
}

#[test]
fn a_line_of_a_notebook_is_its_cells_source() {
    let source = "revenue = orders[\"amount_in_cents\"].resample(WEEK).sum()";
    let notebook = format!("\"source\": [\n  {:?},\n]", format!("{source}\n"));
    assert_eq!(evidence(wrote("ours", 99, "a.ipynb", source), "a.ipynb", &notebook, 1), Some(Line));
}
