//! Finds the sessions behind a file or a line, and says how sure each match is.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use chrono::{NaiveDateTime, TimeDelta};
use memchr::memmem;

use super::blame::{self, Blamed};
use crate::config::Settings;
use crate::note::parse::SessionNote;
use crate::note::parse::{self, Decision, Role, Turn};
use crate::project::{self, Repository};
use crate::vault::Vault;

const LONGEST: usize = 300;
/// A prompt this short, such as "yes, go on", needs the one before it to make sense.
const BARE_ASSENT: usize = 24;
const MOST_GUESSES: usize = 3;

/// The strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// The session made the commit that the line comes from.
    Hash,
    /// The session made a commit with the same subject, as after a rebase or a squash.
    Subject,
    /// The session changed the file before the line's commit. This is a guess.
    FileAndTime,
    /// The session changed the file.
    File,
}

pub struct Reason {
    pub session_id: String,
    pub title: String,
    pub path: PathBuf,
    pub time: NaiveDateTime,
    pub evidence: Evidence,
    pub request: String,
    /// The prompt before a request that says little by itself.
    pub earlier_request: Option<String>,
    pub decisions: Vec<String>,
    pub reply: String,
}

pub struct Answer {
    /// The best first.
    pub reasons: Vec<Reason>,
    /// The line's commit. `None` for a whole file, or a line that is not committed.
    pub commit: Option<Blamed>,
}

/// The file in question.
struct Target {
    absolute: PathBuf,
    /// From its checkout's root, if it is in one.
    relative: Option<String>,
    repository: Repository,
}

pub fn why(file: &Path, line: Option<u32>, settings: &Settings) -> Result<Answer> {
    let target = Target::new(file, settings)?;
    let commit = match (line, &target.repository.checkout, &target.relative) {
        (None, ..) => None,
        (Some(line), Some(checkout), Some(relative)) => blame::blame(checkout, relative, line)?,
        _ => bail!(
            "{} is not in a git repository, which a line number needs; ask about the whole file",
            file.display()
        ),
    };
    let authored =
        commit.as_ref().map(|commit| settings.style.zone.local(commit.authored).naive_local());
    let reason = |note: SessionNote| {
        let changed = target.spelling_in(&note, commit.as_ref());
        let made = commit
            .as_ref()
            .and_then(|commit| made_commit(&note, commit, target.shares_repository(&note)));
        let evidence = match (&made, authored) {
            (Some((evidence, _)), _) => *evidence,
            _ if changed.is_none() => return None,
            (None, Some(authored)) if note.created() > authored + TimeDelta::minutes(1) => {
                return None;
            }
            (None, _) if line.is_some() => Evidence::FileAndTime,
            (None, _) => Evidence::File,
        };
        let until = authored.filter(|_| made.is_none());
        let reason = explain(
            &note,
            evidence,
            changed,
            made.as_ref().map(|(_, hash)| &**hash),
            until,
            settings,
        );
        Some((reason, changed.is_some()))
    };
    let name = target.absolute.file_name().unwrap_or_default().as_encoded_bytes();
    let may_matter = |bytes: &[u8]| commit.is_some() || memmem::find(bytes, name).is_some();
    let mut found = Vault::new(settings).scan(may_matter, reason);
    found.sort_by(|(a, a_changed), (b, b_changed)| {
        (a.evidence, !a_changed, Reverse(a.time), &a.path).cmp(&(
            b.evidence,
            !b_changed,
            Reverse(b.time),
            &b.path,
        ))
    });
    let mut seen = foldhash::HashSet::default();
    // A session that only committed the work says little, so the likely authors still follow it.
    let is_settled = found
        .first()
        .is_some_and(|(best, changed)| best.evidence < Evidence::FileAndTime && *changed);
    let mut guesses_left = if is_settled { 0 } else { MOST_GUESSES };
    let mut reasons: Vec<_> = found.into_iter().map(|(reason, _)| reason).collect();
    reasons.retain(|reason| {
        let is_guess = reason.evidence == Evidence::FileAndTime;
        let is_kept = seen.insert(reason.session_id.clone()) && (!is_guess || guesses_left > 0);
        guesses_left -= usize::from(is_kept && is_guess);
        is_kept
    });
    Ok(Answer { reasons, commit })
}

impl Target {
    fn new(file: &Path, settings: &Settings) -> Result<Self> {
        let absolute = project::normalize(&std::path::absolute(settings.dirs.expand_home(file))?);
        let folder = absolute.parent().unwrap_or(&absolute);
        let repository = Repository::at(folder, settings);
        let relative = repository.checkout.as_ref().and_then(|_| repository.relative(&absolute));
        Ok(Self { absolute, relative, repository })
    }

    fn shares_repository(&self, note: &SessionNote) -> bool {
        self.repository.probably_owns(&note.front)
    }

    /// How the note spells this file, if its session changed it.
    fn spelling_in<'a>(&self, note: &'a SessionNote, commit: Option<&Blamed>) -> Option<&'a str> {
        let root = Path::new(root_of(note));
        let is_same = |file: &&String| match &self.relative {
            _ if root.join(file) == self.absolute => true,
            Some(relative) => {
                (*file == relative || commit.is_some_and(|c| **file == c.path))
                    && self.shares_repository(note)
            }
            // Without git there is no root to go by, only the project's name in the path.
            None => {
                !root.exists()
                    && self.absolute.ends_with(Path::new(note.property("project")).join(file))
            }
        };
        note.front.list("files_changed").iter().find(is_same).map(String::as_str)
    }
}

fn root_of(note: &SessionNote) -> &str {
    note.front.text("repository").unwrap_or(note.property("cwd"))
}

/// How we know that the session made this commit, and the hash that it knew it by.
fn made_commit(
    note: &SessionNote,
    commit: &Blamed,
    shares_repository: bool,
) -> Option<(Evidence, String)> {
    // A squash lists the subjects in its body, and a forge adds the pull request's number.
    let has_subject = |subject: &str| {
        commit.message.lines().map(|line| line.trim().trim_start_matches("* ")).any(|line| {
            line.strip_prefix(subject)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(" (#"))
        })
    };
    let evidence = |entry: &String| {
        let (hash, subject) = entry.split_once(' ').unwrap_or((entry, ""));
        let evidence = if hash.len() >= 7 && commit.hash.starts_with(hash) {
            Evidence::Hash
        } else {
            (shares_repository && !subject.is_empty() && has_subject(subject))
                .then_some(Evidence::Subject)?
        };
        Some((evidence, hash.to_owned()))
    };
    note.front.list("commits").iter().filter_map(evidence).min()
}

/// Describes the last turn that changed the file, up to the commit's own turn or to `until`.
fn explain(
    note: &SessionNote,
    evidence: Evidence,
    file: Option<&str>,
    hash: Option<&str>,
    until: Option<NaiveDateTime>,
    settings: &Settings,
) -> Reason {
    let turns = note.turns();
    let edit_tools: Vec<_> =
        settings.agents.iter().flat_map(|(agent, _)| agent.edit_tools).copied().collect();
    let committed = hash
        .and_then(|hash| turns.iter().position(|turn| turn.text.contains(&format!("→ `{hash}`"))));
    let is_in_time = |turn: &Turn<'_>| until.is_none_or(|until| turn.time <= until);
    let candidates = &turns[..committed.map_or(turns.len(), |at| at + 1)];
    let changed = file.and_then(|file| {
        candidates.iter().rposition(|turn| is_in_time(turn) && turn.changes(file, &edit_tools))
    });
    let first_reply = || turns.iter().position(|turn| turn.role == Role::Assistant);
    let last = changed.or(committed).or_else(first_reply).unwrap_or(0);
    let first = start_of_exchange(&turns, last);
    let decisions = (first..=last).flat_map(|index| parse::decisions(&turns, index));
    let request = &turns[first];
    let words = request.words(LONGEST);
    let earlier = turns[..first]
        .iter()
        .rfind(|turn| turn.role == Role::User)
        .filter(|_| words.len() < BARE_ASSENT);
    Reason {
        session_id: note.property("session_id").to_owned(),
        title: note.title(),
        path: note.path.clone(),
        time: request.time,
        evidence,
        request: words,
        earlier_request: earlier.map(|turn| turn.words(LONGEST)),
        decisions: decisions
            .map(|decision| decision.describe(crate::note::labels::of(settings.style.language)))
            .collect(),
        reply: turns[last].conclusion(LONGEST),
    }
}

/// The prompt that led to a turn. Words given with a refusal steer an exchange but do not open one.
fn start_of_exchange(turns: &[Turn<'_>], last: usize) -> usize {
    let gives_a_reason = |index: usize| {
        index > 0
            && matches!(
                parse::decisions(turns, index - 1).last(),
                Some(Decision::Refused { .. } | Decision::RejectedPlan { .. })
            )
    };
    (0..=last)
        .rfind(|&index| turns[index].role == Role::User && !gives_a_reason(index))
        .unwrap_or(last)
}
