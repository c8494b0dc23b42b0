//! `sessnote search`.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use super::answers;
use super::output::{self, DIM, FOUND, safe, styled};
use crate::config::Settings;
use crate::query::search::{Hit, Needs, Results, Role, Search, SessionHits, Snippet};
use crate::vault::Vault;
use crate::{cli, text};

/// A reader wants to see other sessions before more of this one.
const MOST_HITS_PER_SESSION: usize = 3;
/// With fewer sessions that have all the words, the closest ones fill up the list.
const FEWEST_SESSIONS: usize = 5;

pub fn run(args: cli::Search, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let cli::Search { words, any, filters, limit, size, json } = args;
    let filter = answers::filter(filters, settings)?;
    let vault = Vault::new(settings);
    let search = Search::new(&vault, &words, &filter)?;
    let needs = if any { Needs::AnyWord } else { Needs::AllWords };
    let results = search.results(needs, limit, if json { limit } else { MOST_HITS_PER_SESSION });
    let is_found = !results.sessions.is_empty();
    if json {
        let hits = results.sessions.iter().flat_map(|s| s.hits.iter().map(|hit| to_json(s, hit)));
        output::json_within(size.max_bytes, &hits.collect::<Vec<_>>(), "hit")?;
        return Ok(super::exit_code(is_found));
    }

    let mut closest = Vec::new();
    let wanted = FEWEST_SESSIONS.min(limit);
    if !any && results.sessions.len() < wanted && results.more == 0 {
        closest = search.results(Needs::AnyWord, wanted, 1).sessions;
        closest
            .retain(|close| results.sessions.iter().all(|s| s.session.path != close.session.path));
        closest.truncate(wanted - results.sessions.len());
        closest.iter_mut().for_each(|close| close.more = 0);
    }
    if !is_found {
        let how = if closest.is_empty() { "matches" } else { "has all the words in one turn" };
        answers::say_nothing_found(how, &filter, &vault);
    }
    if let Some(best) = results.sessions.first().or(closest.first()) {
        let mut parts: Vec<_> = results.sessions.iter().map(describe).collect();
        parts.extend(remainder(&results));
        parts.extend(
            (!closest.is_empty()).then(|| "Closest matches, without all the words:".into()),
        );
        parts.extend(closest.iter().map(describe));
        let turn = best.hits.iter().find_map(|hit| hit.turn.as_ref());
        parts.push(answers::read_on(&best.session, turn).join("\n"));
        output::page(parts.join("\n\n"))?;
    }
    Ok(super::exit_code(is_found))
}

fn describe(SessionHits { session, updated, hits, more }: &SessionHits) -> String {
    let date = hits.first().map_or(*updated, |best| best.time).date().to_string();
    let mut lines = vec![answers::heading(session, &[&date, &session.project], None)];
    // The heading has already shown the title.
    for hit in hits.iter().filter(|hit| hit.role != Role::Title) {
        let place = match (&hit.turn, hit.role) {
            (Some(turn), role) => {
                let place = styled(DIM, format_args!("turn {}, {role}:", turn.number));
                output::linked(&session.url(Some(turn)), place) + " "
            }
            (None, Role::Session) => String::new(),
            (None, role) => styled(DIM, format_args!("{role}:")) + " ",
        };
        lines.push(format!("  {place}{}", highlighted(&hit.snippet)));
    }
    lines.extend(
        (*more > 0).then(|| styled(DIM, format_args!("  {}", text::count(*more, "more hit")))),
    );
    lines.join("\n")
}

fn remainder(Results { more, more_is_estimate, .. }: &Results) -> Option<String> {
    let about = if *more_is_estimate { "Up to " } else { "" };
    (*more > 0).then(|| format!("{about}{}; -n shows more", text::count(*more, "more session")))
}

fn highlighted(Snippet { text, highlights }: &Snippet) -> String {
    let (mut line, mut copied) = (String::new(), 0);
    for range in highlights {
        line.extend([safe(&text[copied..range.start]), styled(FOUND, &text[range.clone()])]);
        copied = range.end;
    }
    line + &safe(&text[copied..])
}

fn to_json(SessionHits { session, .. }: &SessionHits, hit: &Hit) -> Value {
    json!({
        "session_id": session.session_id,
        "title": session.title,
        "project": session.project,
        "path": session.path.to_string_lossy(),
        "time": format!("{:?}", hit.time),
        "turn": hit.turn.as_ref().map(|turn| turn.number),
        "role": hit.role.to_string(),
        "snippet": hit.snippet.text,
        "url": session.url(hit.turn.as_ref()),
    })
}
