//! `sessnote why`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::output::{self, BOLD, DIM, safe, styled};
use crate::cli::Why;
use crate::config::Settings;
use crate::query::obsidian_url;
use crate::query::why::{self, Answer, Evidence, Reason};

pub fn run(args: &Why, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let (file, line) = split_place(&args.place);
    if line == Some(0) {
        bail!("line numbers start at 1");
    }
    let Answer { reasons, commit } = why::why(Path::new(file), line, settings)?;
    if args.json {
        let hash = commit.as_ref().map(|commit| &*commit.hash);
        output::json(&reasons.iter().map(|reason| to_json(reason, hash)).collect())?;
    } else if !reasons.is_empty() {
        let origin = line.map(|_| match &commit {
            Some(commit) => format!(
                "{} comes from {:.7} {}",
                args.place,
                commit.hash,
                commit.message.lines().next().unwrap_or_default()
            ),
            None => format!("{} is not committed yet", args.place),
        });
        output::say(
            origin
                .map(safe)
                .into_iter()
                .chain(reasons.iter().map(describe))
                .collect::<Vec<_>>()
                .join("\n\n"),
        )?;
    }
    if reasons.is_empty() {
        let message = commit.map_or_else(
            || {
                format!(
                    "no session in the vault changed {file} in this project; \
                     `sessnote search --file` looks in all of them"
                )
            },
            |commit| {
                format!(
                    "no session in the vault made commit {:.7}, or changed {file} before it",
                    commit.hash
                )
            },
        );
        output::complain(message);
    }
    Ok(super::exit_code(!reasons.is_empty()))
}

/// Takes `file:line`, the `file:line:column` that compilers print, and a range's first line.
fn split_place(place: &str) -> (&str, Option<u32>) {
    let (mut file, mut line) = (place, None);
    while let Some((rest, number)) = file.rsplit_once(':').filter(|_| !Path::new(file).exists())
        && let Ok(number) = number.split('-').next().unwrap_or(number).parse()
    {
        (file, line) = (rest, Some(number));
    }
    (file, line)
}

fn describe(reason: &Reason) -> String {
    let evidence = match reason.evidence {
        Evidence::Hash => Some("certain: this session made that commit (same hash)"),
        Evidence::Subject => Some(
            "likely: this session made a commit with that subject, as before a rebase or squash",
        ),
        Evidence::FileAndTime => {
            Some("a guess, by file and time: this session changed the file earlier")
        }
        Evidence::File => None,
    };
    let rows = [
        ("evidence", evidence),
        ("before", reason.earlier_request.as_deref()),
        ("request", Some(&*reason.request)),
    ];
    let decisions = reason.decisions.iter().map(|decision| ("decision", Some(&**decision)));
    let rows = rows.into_iter().chain(decisions).chain([("reply", Some(&*reason.reply))]);
    let rows = rows.filter_map(|(label, text)| {
        Some(format!(
            "  {:9} {}\n",
            format!("{label}:"),
            safe(text.filter(|text| !text.is_empty())?)
        ))
    });
    let (title, url) = (styled(BOLD, &reason.title), styled(DIM, obsidian_url(&reason.path)));
    format!("{}  {title}\n{}  {url}", reason.time.date(), rows.collect::<String>())
}

fn to_json(reason: &Reason, commit: Option<&str>) -> Value {
    json!({
        "session_id": reason.session_id,
        "title": reason.title,
        "path": reason.path.to_string_lossy(),
        "time": format!("{:?}", reason.time),
        "evidence": match reason.evidence {
            Evidence::Hash => "commit_hash",
            Evidence::Subject => "commit_subject",
            Evidence::FileAndTime => "file_and_time",
            Evidence::File => "file",
        },
        "commit": commit,
        "request": reason.request,
        "earlier_request": reason.earlier_request,
        "decisions": reason.decisions,
        "reply": reason.reply,
        "url": obsidian_url(&reason.path),
    })
}
