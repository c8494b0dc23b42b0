//! Runs `sessnote show`, which prints a session's note: all of it, an outline, or some turns.
//!
//! An exchange is one prompt with its response. The command line calls it a turn. An annotation is
//! text that the user added to the note, above or below the conversation. `Labels` are the fixed
//! words of a note, in the user's language.

mod paragraphs;

use std::process::ExitCode;

use anyhow::{Result, bail};

use self::paragraphs::Paragraphs;
use super::output::{self, BOLD, DIM, safe, styled};
use super::{answers, size};
use crate::cli::{self, TurnRange};
use crate::config::Settings;
use crate::note::labels::{self, Labels};
use crate::note::{Exchange, Key, SessionNote};
use crate::query::show::{Outline, OutlineTurn};
use crate::query::{Citation, Turn, find};
use crate::text;
use crate::vault::Vault;

pub fn run(args: &cli::Show, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let vault = Vault::new(settings);
    let note = if args.id == "last" {
        let here = answers::current_repository(settings)?;
        find::last_note(&vault, &here, &answers::calling_session_ids())?
    } else {
        find::note_by_id(&vault, &args.id)?
    };
    let body = note.body();
    let labels = labels::of(settings.style.language);
    let max_bytes = args.size.max_bytes;

    let text = if args.outline {
        let header = header(&note, None, &vault, labels);
        render_outline(&header, &Outline::of(&note, &body, labels), max_bytes, labels)
    } else if let Some(range) = args.turn {
        let exchanges = exchanges_in_range(&body.exchanges, range)?;
        let header = header(&note, exchanges.first().map(Turn::of).as_ref(), &vault, labels);
        let mut paragraphs = Paragraphs::default();
        paragraphs.add_turns(exchanges, args.full, labels);
        paragraphs.fit(&header, max_bytes)
    } else {
        let mut paragraphs = Paragraphs::default();
        for annotation in body.annotations_above() {
            paragraphs.add_annotation(annotation);
        }
        paragraphs.add_turns(&body.exchanges, args.full, labels);
        paragraphs.add_annotation(body.below);
        paragraphs.fit(&header(&note, None, &vault, labels), max_bytes)
    };
    output::page(text)?;
    Ok(ExitCode::SUCCESS)
}

/// Returns the exchanges in `range`. Turns count from 1, and an end that is `None` means the last
/// turn. The range may run past the last turn, but it is an error if it starts past it.
fn exchanges_in_range<'e, 'n>(
    exchanges: &'e [Exchange<'n>],
    range: TurnRange,
) -> Result<&'e [Exchange<'n>]> {
    let count = exchanges.len();
    let first = range.first.unwrap_or(count);
    let last = range.last.unwrap_or(count).min(count);
    if first == 0 || first > last {
        let turns = text::count(count, "turn");
        bail!("there is no turn {first}: the note has {turns}, which --outline lists");
    }
    Ok(&exchanges[first - 1..last])
}

/// Returns the lines above the conversation: the session's heading, any branches, and any earlier
/// session that it forks or copies, or whose plan it implements. The heading links to `turn` if one
/// is given.
fn header(note: &SessionNote, turn: Option<&Turn>, vault: &Vault, labels: &Labels) -> String {
    let session = Citation::of(note);
    let started = note.created().format("%Y-%m-%d %H:%M").to_string();
    let mut lines = vec![answers::heading(&session, &[&started, &session.project], turn)];
    let branches = note.branches();
    if !branches.is_empty() {
        lines.push(format!("{}: {}", labels.branch, safe(branches.join(", "))));
    }
    if let Some(id) = note.front.text(Key::Continues) {
        let earlier = match find::notes_by_id(vault, id).first().map(Citation::of) {
            Some(earlier) => format!("{} {}", earlier.short_id, earlier.title),
            None => id.to_owned(),
        };
        lines.push(format!("{}: {}", labels.continues, safe(earlier)));
    }
    lines.join("\n")
}

/// Renders the outline, with an entry for each of `outline.turns`. Under a size limit, turns that
/// have no details (decisions, changed files, commits or pull requests) are dropped first.
fn render_outline(
    header: &str,
    outline: &Outline,
    max_bytes: Option<usize>,
    labels: &Labels,
) -> String {
    let mut by_relevance: Vec<_> = outline.turns.iter().collect();
    by_relevance.sort_by_key(|turn| turn.details.is_empty());
    let fitted = size::fit(max_bytes, by_relevance.len(), |kept| {
        let mut paragraphs = vec![header.to_owned()];
        if let Some(outcome) = &outline.outcome {
            paragraphs.push(format!("{}: {}", labels.ended, safe(outcome)));
        }
        let mut turns = by_relevance[..kept].to_vec();
        turns.sort_by_key(|turn| turn.number);
        if !turns.is_empty() {
            paragraphs.push(turns.into_iter().map(outline_entry).collect::<Vec<_>>().join("\n"));
        }
        if kept < by_relevance.len() {
            paragraphs.push(size::notice(by_relevance.len() - kept, "turn"));
        }
        paragraphs.join("\n\n")
    });
    fitted.text
}

fn outline_entry(turn: &OutlineTurn) -> String {
    let number = styled(BOLD, format_args!("{:3}", turn.number));
    let time = styled(DIM, turn.time.format("%m-%d %H:%M"));
    let mut entry = format!("{number}  {time}  {}", safe(&turn.subject));
    for detail in &turn.details {
        entry.push_str(&format!("\n       {}", safe(detail)));
    }
    entry
}
