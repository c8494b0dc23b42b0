//! Finds an edit's exchange in its note, and gathers the lines of each exchange into one finding.
//!
//! An exchange, or turn, is one prompt with its response. An edit is a tool call that changed a
//! file, and is stored as an `Addition`. A writer is an edit that wrote a given line. A finding
//! names an exchange that wrote some of the code that the user asked about.

use std::cell::RefCell;
use std::sync::Arc;

use chrono::{NaiveDateTime, TimeDelta};
use foldhash::HashMap;

use super::index::{EditId, EditIndex};
use super::matcher::{Relations, Writer};
use super::{Evidence, Finding, Tracer, place};
use crate::fingerprints::{Addition, EditState, Fingerprints};
use crate::git::Commit;
use crate::note::{Exchange, Key, SessionNote};
use crate::project::{Relation, Repository};
use crate::query::find;

/// A finding keeps the text of at most this many of its lines.
const MOST_CODE_LINES: usize = 40;

/// Looks up stored edits in their sessions' notes, to learn each edit's exchange and repository.
pub struct EditNotes<'a> {
    pub tracer: &'a Tracer<'a>,
    /// The repository that the user asked about.
    pub repository: &'a Repository,
    pub index: &'a EditIndex,
    /// A cache of each edit's finding, because a file has many lines from one edit.
    findings: RefCell<HashMap<EditId, Option<Finding>>>,
    /// A cache of whether a file is in `repository`, by the session's id and the file's path.
    relations: RefCell<HashMap<(String, String), Relation>>,
}

impl<'a> EditNotes<'a> {
    pub fn new(tracer: &'a Tracer<'a>, repository: &'a Repository, index: &'a EditIndex) -> Self {
        Self {
            tracer,
            repository,
            index,
            findings: RefCell::default(),
            relations: RefCell::default(),
        }
    }

    /// Returns a finding for the writer's exchange, or `None` if its note has been deleted.
    pub fn finding_of(&self, writer: &Writer) -> Option<Finding> {
        self.finding_of_edit(writer.edit, writer.evidence)
    }

    pub fn finding_of_edit(&self, id: EditId, evidence: Evidence) -> Option<Finding> {
        let mut findings = self.findings.borrow_mut();
        let finding = findings.entry(id).or_insert_with(|| self.look_up_in_note(id)).clone()?;
        Some(Finding { evidence, ..finding })
    }

    /// Finds an edit's exchange and tool call in its note. The finding's evidence is a placeholder,
    /// which the caller replaces.
    fn look_up_in_note(&self, id: EditId) -> Option<Finding> {
        let session = self.index.session(id);
        let edit = self.index.edit(id);
        let note = self.tracer.notes.get(session.session.as_str())?;
        // A note's `created` time is the start of its session, in the note's time zone. So this
        // gives the start of the edit's exchange in that zone.
        let asked = note.created().checked_add_signed(edit.asked - session.started)?;
        let exchange = exchange_of(edit, asked, &note.body().exchanges);
        let mut finding = Finding::new(&note, exchange, Evidence::Line, &edit.path);
        finding.is_rewound = edit.state == EditState::Rewound;
        if let Some(exchange) = exchange
            && !finding.is_rewound
        {
            finding.call = edit.call.or_else(|| {
                let earlier = session.earlier_edits_of_file(id.edit);
                exchange.position_of_edit(&edit.path, earlier, find::agent_of(&note.front))
            });
        }
        Some(finding)
    }
}

impl Relations for EditNotes<'_> {
    /// Tells whether an edit was made in the repository. An edit whose note the user deleted counts
    /// as made in another repository.
    fn relation_of(&self, session: &Fingerprints, edit: &Addition) -> Relation {
        let id = session.session.as_str();
        let mut relations = self.relations.borrow_mut();
        *relations.entry((id.to_owned(), edit.path.clone())).or_insert_with(|| {
            match self.tracer.notes.get(id) {
                Some(note) => place::relation_of_file(self.repository, &note.front, &edit.path),
                None => Relation::Other,
            }
        })
    }
}

/// Returns the exchange that began at `asked`, in the note's time zone. The user may have deleted
/// exchanges from the note, so the time counts for more than the edit's stored turn number, which
/// breaks a tie. If no exchange fits the time, the one with that number is returned, provided that
/// its response names the edit's file.
fn exchange_of<'a>(
    edit: &Addition,
    asked: NaiveDateTime,
    exchanges: &[Exchange<'a>],
) -> Option<Exchange<'a>> {
    // The time in an exchange's heading may lack its seconds.
    let tolerance = TimeDelta::minutes(1);
    let mut fitting = Vec::new();
    for exchange in exchanges {
        let gap = (exchange.time - asked).abs();
        // Daylight saving time may have begun or ended during the session.
        let is_an_hour_off = (gap - TimeDelta::hours(1)).abs() <= tolerance;
        if gap <= tolerance || (is_an_hour_off && exchange.number == edit.turn) {
            fitting.push(*exchange);
        }
    }
    let nearest = fitting.into_iter().min_by_key(|exchange| exchange.number.abs_diff(edit.turn));
    let numbered = exchanges.get(edit.turn.wrapping_sub(1)).copied();
    nearest.or(numbered.filter(|exchange| exchange.response.contains(&edit.path)))
}

impl Finding {
    /// Makes a finding that has no lines yet. Without an `exchange`, it names the whole session.
    /// `file` may be empty.
    pub(super) fn new(
        note: &Arc<SessionNote>,
        exchange: Option<Exchange<'_>>,
        evidence: Evidence,
        file: &str,
    ) -> Self {
        Self {
            note: note.clone(),
            turn: exchange.map(|exchange| exchange.number),
            call: None,
            time: exchange.map_or(note.created(), |exchange| exchange.time),
            evidence,
            file: file.to_owned(),
            files: if file.is_empty() { Vec::new() } else { vec![file.to_owned()] },
            is_rewound: false,
            lines: Vec::new(),
            code: Vec::new(),
            written: 0,
            commit: None,
        }
    }

    /// Makes a finding for an exchange's first tool call that changed one of `files`, going by the
    /// note alone. The first call is chosen because the reason for a change is most often given
    /// before the change begins. If `exchange` is `None`, the finding names only the session and
    /// the first of `files`.
    pub(super) fn of_change(
        note: &Arc<SessionNote>,
        exchange: Option<Exchange<'_>>,
        evidence: Evidence,
        files: &[&str],
    ) -> Self {
        let agent = find::agent_of(&note.front);
        let mut changed = exchange.map(|exchange| exchange.files(agent)).unwrap_or_default();
        changed.retain(|file| files.contains(&file.as_str()));
        if changed.is_empty() {
            changed.extend(files.first().map(ToString::to_string));
        }
        let file = changed.first().cloned().unwrap_or_default();
        let call = exchange.and_then(|exchange| exchange.position_of_edit(&file, 0, agent));
        Self { call, files: changed, ..Self::new(note, exchange, evidence, &file) }
    }

    pub fn session_id(&self) -> &str {
        self.note.property(Key::SessionId)
    }
}

/// Returns the last exchange that changed one of these files, among those that pass `is_in_time`.
pub fn last_change<'a>(
    note: &'a SessionNote,
    files: &[&str],
    is_in_time: impl Fn(&Exchange<'_>) -> bool,
) -> Option<Exchange<'a>> {
    let agent = find::agent_of(&note.front);
    note.body().exchanges.into_iter().rfind(|exchange| {
        is_in_time(exchange) && exchange.files(agent).iter().any(|it| files.contains(&it.as_str()))
    })
}

/// Gathers traced lines into one finding for each exchange. The findings come in the order in which
/// their first lines were passed to `add`.
#[derive(Default)]
pub struct Collector {
    groups: Vec<ExchangeFindings>,
    /// The index of each group in `groups`.
    indexes: HashMap<GroupKey, usize>,
}

#[derive(PartialEq, Eq, Hash)]
struct GroupKey {
    session_id: String,
    /// The exchange's number, or `None` if the note does not show the exchange.
    turn: Option<usize>,
    /// If the user asked about lines, guesses are grouped separately, so that a guessed line is
    /// never shown as certain.
    is_guess: bool,
}

/// The lines that have been gathered for one exchange.
struct ExchangeFindings {
    /// The finding for the whole exchange, which counts the lines of all its tool calls.
    whole: Finding,
    /// A finding for each tool call and file, with the lines that the call wrote there.
    calls: Vec<Finding>,
}

impl Collector {
    /// Adds one line that the tool call of `finding` wrote. `number` is the line's number in the
    /// file, if the user asked about lines. `text` is the line, and `commit` is the commit that has
    /// it.
    pub fn add(
        &mut self,
        finding: &Finding,
        number: Option<usize>,
        text: &str,
        commit: Option<&Arc<Commit>>,
    ) {
        let key = GroupKey {
            session_id: finding.session_id().to_owned(),
            turn: finding.turn,
            is_guess: number.is_some() && finding.evidence.is_guess(),
        };
        let index = *self.indexes.entry(key).or_insert(self.groups.len());
        if index == self.groups.len() {
            self.groups.push(ExchangeFindings { whole: finding.clone(), calls: Vec::new() });
        }
        let group = &mut self.groups[index];
        group.add_to_whole(finding, number, commit);
        group.add_to_call(finding, text);
    }

    pub fn finish(self) -> Vec<Finding> {
        self.groups.into_iter().map(ExchangeFindings::finish).collect()
    }
}

impl ExchangeFindings {
    /// Counts a line towards `whole`, which keeps the strongest evidence and the first commit. The
    /// boundary commit of a shallow clone is ignored, because it seems to add every older line.
    fn add_to_whole(
        &mut self,
        finding: &Finding,
        number: Option<usize>,
        commit: Option<&Arc<Commit>>,
    ) {
        let whole = &mut self.whole;
        whole.written += 1;
        // Stronger evidence sorts first, so `min` picks the stronger.
        whole.evidence = whole.evidence.min(finding.evidence);
        if whole.commit.is_none() {
            whole.commit = commit.filter(|commit| !commit.is_boundary).cloned();
        }
        if !whole.files.contains(&finding.file) {
            whole.files.push(finding.file.clone());
        }
        let Some(number) = number else { return };
        match whole.lines.last_mut() {
            Some(run) if run.end() + 1 == number => *run = *run.start()..=number,
            _ => whole.lines.push(number..=number),
        }
    }

    /// Counts a line towards the tool call that wrote it, and keeps its text as a sample if there
    /// is room and the line has a letter or a digit.
    fn add_to_call(&mut self, finding: &Finding, text: &str) {
        let known =
            self.calls.iter().rposition(|it| it.call == finding.call && it.file == finding.file);
        let index = known.unwrap_or(self.calls.len());
        if known.is_none() {
            self.calls.push(finding.clone());
        }
        let call = &mut self.calls[index];
        call.written += 1;
        if call.code.len() < MOST_CODE_LINES && text.contains(char::is_alphanumeric) {
            call.code.push(text.to_owned());
        }
    }

    /// Returns the exchange's finding, which points to the tool call that wrote the most lines. In
    /// a tie, the first in `calls` wins.
    fn finish(self) -> Finding {
        let Some(main) = self.calls.into_iter().rev().max_by_key(|call| call.written) else {
            return self.whole;
        };
        let Finding { call, file, is_rewound, code, .. } = main;
        Finding { call, file, is_rewound, code, ..self.whole }
    }
}
