//! Says why lines, a file, a commit or a pull request are as they are.
//!
//! A turn, or exchange, is one prompt with its response. A finding names a turn that wrote or
//! committed some of the code in question, with the evidence for that. A turn's task is the request
//! that it served, which an earlier prompt may have made.
//!
//! `trace` produces the findings. `reason` reads the task and the reason of each finding out of its
//! session's note. `story` groups the findings of a whole branch by task, in order of time.

mod decision;
mod reason;
mod story;
pub mod trace;
mod turn_details;

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

pub use self::reason::{Author, Quote, Reasoning, Task};
use self::reason::{EditInNote, EditedCode, Scope};
pub use self::story::{PieceOfWork, Story};
use self::trace::Finding;
pub use self::turn_details::TurnDetails;
use super::{Citation, Turn, find};
use crate::note::{Body, Key, SessionNote};
use crate::redact::Redactor;
use crate::vault::Catalog;

/// A quoted request or reply is shortened to this many characters.
const LONGEST_REQUEST: usize = 300;
/// When a single line is explained, this many lines on each side of it help to tell its topic.
const SURROUNDING_LINES: usize = 6;

/// A finding, with the task and the reason of its turn.
pub struct Explanation {
    pub finding: Finding,
    pub session: Citation,
    /// The finding's turn. It is `None` if the note no longer shows the turn.
    pub turn: Option<Turn>,
    /// The note of the earlier session that wrote the plan which the finding's session carries out.
    pub planner: Option<Arc<SessionNote>>,
    pub reasoning: Reasoning,
}

/// Explains each finding. `file_lines` holds the whole file if the user asked about lines of a
/// file, and is otherwise empty.
pub fn explain(notes: &Catalog, findings: &[Finding], file_lines: &[&str]) -> Vec<Explanation> {
    explain_each(Scope::Edit, notes, findings, file_lines)
}

/// Explains the findings of a branch or a pull request, and groups them by task.
pub fn story(notes: &Catalog, findings: &[Finding]) -> Story {
    Story::from_turns(explain_each(Scope::Turn, notes, findings, &[]))
}

/// Does the same as `story`, from copies of the notes that the `redactor` has cleaned.
pub fn redacted_story(notes: &Catalog, findings: &[Finding], redactor: &Redactor) -> Story {
    let mut copies = RedactedCopies { redactor, by_path: HashMap::default() };
    let mut explanations = Vec::new();
    for finding in findings {
        let Some(note) = copies.copy_of(&finding.note) else { continue };
        let planner =
            find_planner(notes, &finding.note).and_then(|planner| copies.copy_of(&planner));
        let finding = Finding { note, ..finding.clone() };
        explanations.push(Explanation::new(finding, planner, Scope::Turn, &[]));
    }
    Story::from_turns(explanations)
}

/// Explains the findings in parallel. `scope` says whether a reason is wanted for the finding's one
/// edit or for its whole turn.
fn explain_each(
    scope: Scope,
    notes: &Catalog,
    findings: &[Finding],
    file_lines: &[&str],
) -> Vec<Explanation> {
    let explanations = findings.par_iter().map(|finding| {
        let planner = find_planner(notes, &finding.note);
        Explanation::new(finding.clone(), planner, scope, file_lines)
    });
    explanations.collect()
}

/// A cache of notes with their secrets removed, so that each note is redacted only once.
struct RedactedCopies<'a> {
    redactor: &'a Redactor,
    /// The copies, by the note's path. A copy is `None` if the redacted text is no valid note.
    by_path: HashMap<PathBuf, Option<Arc<SessionNote>>>,
}

impl RedactedCopies<'_> {
    fn copy_of(&mut self, note: &SessionNote) -> Option<Arc<SessionNote>> {
        let copy = self.by_path.entry(note.path.clone()).or_insert_with(|| {
            let mut text = note.text().to_owned();
            self.redactor.clean(&mut text);
            SessionNote::parse(&note.path, text).map(Arc::new)
        });
        copy.clone()
    }
}

impl Explanation {
    fn new(
        finding: Finding,
        planner: Option<Arc<SessionNote>>,
        scope: Scope,
        file_lines: &[&str],
    ) -> Self {
        let body = finding.note.body();
        let turn = finding.turn.and_then(|turn| body.exchange(turn)).map(Turn::of);
        let reasoning = reasoning_for(&finding, &body, planner.as_deref(), scope, file_lines);
        Self { session: Citation::of(&finding.note), finding, turn, planner, reasoning }
    }
}

/// Returns the note of the earlier session that `note` continues, if one of the prompts in `note`
/// hands over a plan to carry out.
fn find_planner(notes: &Catalog, note: &SessionNote) -> Option<Arc<SessionNote>> {
    let continued = note.front.text(Key::Continues)?;
    let has_plan = note.body().exchanges.iter().any(|it| it.handed_over_plan().is_some());
    if has_plan { notes.get(continued) } else { None }
}

/// Returns the task and the reason of a finding. Only a request is returned if the note no longer
/// shows the turn, or if the note shows the edit in a turn that the user undid by rewinding the
/// conversation.
fn reasoning_for(
    finding: &Finding,
    body: &Body<'_>,
    planner: Option<&SessionNote>,
    scope: Scope,
    file_lines: &[&str],
) -> Reasoning {
    let Some(exchange) = finding.turn.and_then(|turn| body.exchange(turn)) else {
        return Reasoning::of_request(body.opening_request(LONGEST_REQUEST));
    };
    if finding.is_rewound
        && let Some(request) = exchange.rewound_request(&finding.file, LONGEST_REQUEST)
    {
        return Reasoning::of_request(request);
    }
    let planning = planner.map(|planner| planner.body().exchanges).unwrap_or_default();
    let edit = EditInNote {
        agent: find::agent_of(&finding.note.front),
        exchanges: &body.exchanges,
        exchange,
        // For a whole turn no call is given, so that the turn's first edit of the files is
        // explained. The turn's purpose is usually stated before that edit.
        call: finding.call.filter(|_| scope == Scope::Edit),
        file: &finding.file,
        files: &finding.files,
        planning: &planning,
        commits: finding.note.front.list(Key::Commits),
    };
    let line = finding.code.join("\n");
    let surroundings = surroundings(finding, file_lines).unwrap_or_else(|| line.clone());
    Reasoning::of(
        &edit,
        &EditedCode { scope, file: &finding.file, line: &line, surroundings: &surroundings },
    )
}

/// Returns a finding's single line with its neighbours in the file, since one line seldom shows its
/// topic. Returns `None` unless the finding explains exactly one line. A finding's line numbers
/// start at 1.
fn surroundings(finding: &Finding, file_lines: &[&str]) -> Option<String> {
    let [lines] = finding.lines.as_slice() else { return None };
    if lines.start() != lines.end() {
        return None;
    }
    let first = lines.start().saturating_sub(SURROUNDING_LINES + 1);
    let end = file_lines.len().min(lines.end() + SURROUNDING_LINES);
    Some(file_lines.get(first..end)?.join("\n"))
}
