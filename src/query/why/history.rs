//! What commits and times say about a line that the fingerprints do not know.

use chrono::{NaiveDateTime, TimeDelta};

use super::Evidence;
use super::git::Commit;
use crate::config::Zone;
use crate::note::{Body, Exchange, Key, SessionNote};
use crate::query::find;
use crate::session;

/// Work is committed within a day or so. Older sessions made only wrong guesses on real history.
const OLDEST_GUESS: TimeDelta = TimeDelta::hours(36);
const CLOCK_SLACK: TimeDelta = TimeDelta::minutes(1);

/// How we know that a session made a commit, and its note's entry for that commit.
pub fn made_commit<'a>(
    note: &'a SessionNote,
    commit: &Commit,
    is_ours: impl Fn() -> bool,
    zone: Zone,
) -> Option<(Evidence, &'a str)> {
    // A squash lists the subjects in its body, and a forge adds the pull request's number.
    let has_subject = |subject: &str| {
        let mut lines = commit.message.lines().map(|line| line.trim().trim_start_matches("* "));
        let is_end = |rest: &str| rest.is_empty() || rest.starts_with(" (#");
        !subject.is_empty() && lines.any(|line| line.strip_prefix(subject).is_some_and(is_end))
    };
    let began_in_time =
        || note.created() <= zone.local(commit.authored).naive_local() + CLOCK_SLACK;
    let evidence = |entry: &'a String| {
        let (hash, subject) = session::Commit::split_entry(entry);
        if hash.len() >= 7 && commit.hash.starts_with(hash) {
            return Some((Evidence::Hash, &**entry));
        }
        let is_same = (has_subject(subject) || has_subject(entry)) && began_in_time() && is_ours();
        is_same.then_some((Evidence::Subject, &**entry))
    };
    note.front.list(Key::Commits).iter().filter_map(evidence).min()
}

/// The last exchange that changed one of these files, among those that pass `is_in_time`.
pub fn last_change<'a>(
    note: &SessionNote,
    body: &Body<'a>,
    files: &[&str],
    is_in_time: impl Fn(&Exchange<'_>) -> bool,
) -> Option<Exchange<'a>> {
    let agent = find::agent_of(&note.front);
    let changes = |exchange: &&Exchange<'_>| {
        is_in_time(exchange)
            && exchange.files(agent).iter().any(|file| files.contains(&file.as_str()))
    };
    body.exchanges.iter().rfind(changes).copied()
}

/// Whether work that was asked for at `asked` could be what was committed or saved at `written`.
pub fn is_shortly_before(asked: NaiveDateTime, written: NaiveDateTime) -> bool {
    (written - OLDEST_GUESS..=written + CLOCK_SLACK).contains(&asked)
}
