//! `sessnote search`.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use super::output::{self, BOLD, DIM, FOUND, safe, styled};
use crate::cli::Search;
use crate::config::Settings;
use crate::query::obsidian_url;
use crate::query::search::{self, Hit, Query};
use crate::vault::Vault;

pub fn run(args: Search, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let Search { words, project, branch, since, file, limit, json } = args;
    let zone = settings.style.zone;
    let since = since.map(|since| super::since::parse("--since", &since, zone)).transpose()?;
    let query = Query {
        words,
        project,
        branch,
        file,
        since: since.map(|time| zone.local(time).naive_local()),
        limit,
    };
    let hits = search::search(&Vault::new(settings), &query)?;
    if json {
        output::json(&hits.iter().map(to_json).collect())?;
    } else if hits.is_empty() {
        output::complain(format_args!("no session note in {} matches", settings.vault.display()));
    } else {
        output::say(hits.iter().map(describe).collect::<Vec<_>>().join("\n\n"))?;
    }
    Ok(super::exit_code(!hits.is_empty()))
}

fn describe(hit: &Hit) -> String {
    let (mut snippet, mut copied) = (String::new(), 0);
    for range in &hit.highlights {
        if range.start >= copied {
            snippet.extend([
                safe(&hit.snippet[copied..range.start]),
                styled(FOUND, &hit.snippet[range.clone()]),
            ]);
            copied = range.end;
        }
    }
    snippet += &safe(&hit.snippet[copied..]);
    let speaker = if hit.role == "session" { String::new() } else { format!("{}: ", hit.role) };
    let (date, url) = (hit.time.date(), styled(DIM, obsidian_url(&hit.path)));
    format!(
        "{date}  {}  {}\n  {speaker}{snippet}\n  {url}",
        safe(&hit.project),
        styled(BOLD, &hit.title)
    )
}

fn to_json(hit: &Hit) -> Value {
    json!({
        "session_id": hit.session_id,
        "title": hit.title,
        "project": hit.project,
        "path": hit.path.to_string_lossy(),
        "time": format!("{:?}", hit.time),
        "role": hit.role,
        "snippet": hit.snippet,
        "url": obsidian_url(&hit.path),
    })
}
