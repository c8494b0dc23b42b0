//! `sessnote show`.

use std::process::ExitCode;

use anyhow::{Context, Result};

use super::answers;
use super::output::{self, BOLD, DIM, safe, styled};
use crate::config::Settings;
use crate::note::labels::{self, Labels};
use crate::note::{
    self, Block, BlockKind, Body, Exchange, Key, Overview, SessionNote, TurnSummary,
};
use crate::query::{Citation, Turn, find};
use crate::vault::Vault;
use crate::{cli, text};

const MOST_NAMED_FILES: usize = 4;

pub fn run(args: &cli::Show, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let vault = Vault::new(settings);
    let note = find::note_by_id(&vault, &args.id)?;
    let (body, labels) = (note.body(), labels::of(settings.style.language));
    let exchange = |number: usize| {
        body.exchanges.get(number.wrapping_sub(1)).with_context(|| {
            let turns = text::count(body.exchanges.len(), "turn");
            format!("there is no turn {number}: the note has {turns}, which --outline lists")
        })
    };
    let only = args.turn.map(exchange).transpose()?;
    let mut parts = vec![header(&note, only.map(Turn::of).as_ref(), &vault, labels)];
    if let Some(exchange) = only {
        parts.push(in_full(exchange, args.full, labels));
    } else if args.outline {
        parts.push(outline(&note, &body, labels));
    } else {
        let (above, below) = (body.annotations_above(), [body.below]);
        parts.extend(above.map(plain));
        parts.extend(body.exchanges.iter().map(|exchange| in_full(exchange, args.full, labels)));
        parts.extend(below.map(plain));
    }
    parts.retain(|part| !part.is_empty());
    output::page(parts.join("\n\n"))?;
    Ok(ExitCode::SUCCESS)
}

fn header(note: &SessionNote, turn: Option<&Turn>, vault: &Vault, labels: &Labels) -> String {
    let earlier = |id: &str| match find::notes_by_id(vault, id).first().map(Citation::of) {
        Some(Citation { short_id, title, .. }) => format!("{short_id} {title}"),
        None => id.to_owned(),
    };
    let session = Citation::of(note);
    let about = [&*note.created().format("%Y-%m-%d %H:%M").to_string(), &session.project];
    let rows = [
        (labels.branch, note.branches().join(", ")),
        (labels.continues, note.front.text(Key::Continues).map(earlier).unwrap_or_default()),
    ];
    let rows = rows.into_iter().filter(|(_, value)| !value.is_empty());
    rows.fold(answers::heading(&session, &about, turn), |header, (label, value)| {
        format!("{header}\n{label}: {}", safe(value))
    })
}

fn outline(note: &SessionNote, body: &Body<'_>, labels: &Labels) -> String {
    let agent = find::agent_of(&note.front);
    let overview = Overview::of(&body.exchanges, note.front.list(Key::Commits), agent);
    let entry =
        |TurnSummary { exchange, subject, decisions, files, commits, pull_requests }: &TurnSummary<'_>| {
            let files = match files.len() {
                0 => None,
                1..=MOST_NAMED_FILES => Some(files.join(", ")),
                count => Some((labels.files)(count)),
            };
            let details = (decisions.iter().map(|decision| decision.describe(labels)))
                .chain(files)
                .chain(commits.iter().cloned())
                .chain(pull_requests.iter().cloned());
            let (number, time) = (exchange.number, exchange.time.format("%m-%d %H:%M"));
            let first = format!(
                "{}  {}  {}",
                styled(BOLD, format_args!("{number:3}")),
                styled(DIM, time),
                safe(subject)
            );
            details.fold(first, |entry, detail| format!("{entry}\n       {}", safe(detail)))
        };
    let outcome = note::outcome(&body.exchanges, note.front.list(Key::Commits), labels);
    let ended = outcome.iter().map(|words| format!("{}: {}\n", labels.ended, safe(words)));
    ended.chain(overview.turns.iter().map(entry)).collect::<Vec<_>>().join("\n")
}

fn in_full(exchange: &Exchange<'_>, unfolds: bool, labels: &Labels) -> String {
    let shown = |block: Block<'_>| match block.kind {
        BlockKind::Work | BlockKind::Report if !unfolds => {
            styled(DIM, format_args!("▸ {} (--full opens this)", note::plain_line(block.title())))
        }
        _ => plain(block.text),
    };
    let when = format!(" · turn {} · {}", exchange.number, exchange.time.format("%Y-%m-%d %H:%M"));
    let turns = [(labels.user, exchange.prompt), (labels.assistant, exchange.response)];
    let turns = turns.into_iter().filter(|(_, text)| !text.is_empty()).zip([&*when, ""]);
    let turn = |((speaker, text), when)| {
        let blocks: Vec<_> = note::blocks(text).map(shown).collect();
        format!("{}\n{}", styled(BOLD, format_args!("── {speaker}{when}")), blocks.join("\n\n"))
    };
    turns.map(turn).collect::<Vec<_>>().join("\n\n")
}

fn plain(markdown: &str) -> String {
    text::printable(&note::plain_text(markdown.trim())).into_owned()
}
