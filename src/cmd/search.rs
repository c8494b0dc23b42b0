//! Runs `sessnote search`, and prints the hits grouped by session or as JSON.
//!
//! A hit is one passage of a note that matches the query. A turn is one prompt with its response. A
//! respelling is a known word that was also searched for, because a word of the query looked like a
//! typo of it.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use super::output::{self, DIM, HIGHLIGHT, safe, styled};
use super::{answers, size};
use crate::config::Settings;
use crate::query::search::{self, Hit, HitKind, MatchMode, Query, Results, SessionHits, Snippet};
use crate::query::{Citation, Filter};
use crate::vault::Vault;
use crate::{cli, text};

/// The text output shows at most this many hits of a session, to leave room for other sessions.
const MOST_HITS_PER_SESSION: usize = 3;

pub fn run(args: cli::Search, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let vault = Vault::new(settings);
    let mut filter = answers::filter(args.filters, settings)?;
    // An agent that runs this search does not get its own session as a result.
    filter.excluded_sessions = answers::calling_session_ids();
    let mode = if args.all {
        MatchMode::AllWords
    } else if args.any {
        MatchMode::AnyWord
    } else {
        MatchMode::Ranked
    };
    let query = Query {
        words: &args.words,
        mode,
        filter: &filter,
        limit: args.limit,
        limit_per_session: if args.json { args.limit } else { MOST_HITS_PER_SESSION },
    };
    let results = search::search(&vault, &query)?;
    let hit_count = results.sessions.iter().map(|session| session.hits.len()).sum();
    let max_bytes = args.size.max_bytes;

    if args.json {
        print_json(&results, hit_count, max_bytes)?;
    } else if hit_count == 0 {
        say_nothing_found(&query, &filter, &vault);
    } else {
        output::page(
            size::fit(max_bytes, hit_count, |kept| to_text(&results, kept, hit_count)).text,
        )?;
    }
    Ok(super::exit_code(hit_count > 0))
}

fn say_nothing_found(query: &Query<'_>, filter: &Filter, vault: &Vault) {
    let has_phrase = query.words.iter().any(|words| words.trim().contains([' ', '"']));
    let predicate = match query.mode {
        _ if has_phrase => "matches; quoted words must stand together, so try without the quotes",
        MatchMode::AllWords => "has all the words in one turn",
        MatchMode::Ranked if query.words.len() > 1 => {
            "matches well; --any lists those with any of the words"
        }
        MatchMode::Ranked | MatchMode::AnyWord => "matches",
    };
    answers::say_nothing_found(predicate, filter, vault);
}

/// Chooses `kept` hits in all, and returns them by session. Each session gets its best hit before
/// any gets a second, and a session that gets none is left out.
fn best_hits(results: &Results, kept: usize) -> Vec<(&SessionHits, &[Hit])> {
    let available: Vec<_> = results.sessions.iter().map(|session| session.hits.len()).collect();
    let mut best = Vec::new();
    for (session, share) in results.sessions.iter().zip(search::share_out(&available, kept)) {
        if share > 0 {
            best.push((session, &session.hits[..share]));
        }
    }
    best
}

/// Renders `kept` of the `hit_count` hits. Unless `kept` is 0, a command for reading the best
/// session follows.
fn to_text(results: &Results, kept: usize, hit_count: usize) -> String {
    let mut paragraphs = Vec::new();
    if let Some(notice) = results.respelling_notice() {
        paragraphs.push(format!("Also {}", safe(notice)));
    }
    for (session, hits) in best_hits(results, kept) {
        paragraphs.push(describe_session(session, hits));
    }
    if kept < hit_count {
        paragraphs.push(size::notice(hit_count - kept, "hit"));
    } else if results.more > 0 {
        let up_to = if results.more_is_estimate { "Up to " } else { "" };
        paragraphs
            .push(format!("{up_to}{}; -n shows more", text::count(results.more, "more session")));
    }
    if kept > 0
        && let Some(best) = results.sessions.first()
    {
        let turn = best.hits.iter().find_map(|hit| hit.turn.as_ref());
        paragraphs.push(answers::how_to_read(&best.session, turn).join("\n"));
    }
    paragraphs.join("\n\n")
}

/// Renders a session's heading and `hits`, which are those of its hits that were chosen to be
/// shown.
fn describe_session(session_hits: &SessionHits, hits: &[Hit]) -> String {
    let session = &session_hits.session;
    let date = hits.first().map_or(session_hits.updated, |best| best.time).date().to_string();
    let mut lines = vec![answers::heading(session, &[&date, &session.project], None)];
    // The heading has already shown the title.
    for hit in hits.iter().filter(|hit| hit.kind != HitKind::Title) {
        lines.push(format!("  {}{}", hit_label(session, hit), highlighted(&hit.snippet)));
    }
    let more = session_hits.more + session_hits.hits.len() - hits.len();
    if more > 0 {
        lines.push(styled(DIM, format_args!("  {}", text::count(more, "more hit"))));
    }
    lines.join("\n")
}

/// Says where in the note a hit is, as in "turn 2, user: ". It is empty for a hit on the session as
/// a whole, such as on its id.
fn hit_label(session: &Citation, hit: &Hit) -> String {
    match (&hit.turn, hit.kind) {
        (Some(turn), kind) => {
            let place = styled(DIM, format_args!("turn {}, {kind}:", turn.number));
            output::linked(&session.url(Some(turn)), place) + " "
        }
        (None, HitKind::Session) => String::new(),
        (None, kind) => styled(DIM, format_args!("{kind}:")) + " ",
    }
}

/// Returns the snippet's text with the matched words in colour.
fn highlighted(snippet: &Snippet) -> String {
    let mut line = String::new();
    let mut copied_up_to = 0;
    for range in &snippet.highlights {
        line.push_str(&safe(&snippet.text[copied_up_to..range.start]));
        line.push_str(&styled(HIGHLIGHT, &snippet.text[range.clone()]));
        copied_up_to = range.end;
    }
    line + &safe(&snippet.text[copied_up_to..])
}

/// Prints the hits as a JSON array. Notices go to stderr, so that the output stays valid JSON.
/// `max_bytes` limits the array's size, and `None` sets no limit.
fn print_json(results: &Results, hit_count: usize, max_bytes: Option<usize>) -> Result<()> {
    if let Some(notice) = results.respelling_notice() {
        output::complain(format_args!("also {notice}"));
    }
    output::json_within(max_bytes, hit_count, "hit", |kept| {
        let mut objects = Vec::new();
        for (session_hits, hits) in best_hits(results, kept) {
            objects.extend(hits.iter().map(|hit| to_json(&session_hits.session, hit)));
        }
        Value::from(objects)
    })?;
    Ok(())
}

fn to_json(session: &Citation, hit: &Hit) -> Value {
    json!({
        "session_id": session.session_id,
        "title": session.title,
        "project": session.project,
        "path": session.path.to_string_lossy(),
        "time": format!("{:?}", hit.time),
        "turn": hit.turn.as_ref().map(|turn| turn.number),
        "role": hit.kind.to_string(),
        "snippet": hit.snippet.text,
        "url": session.url(hit.turn.as_ref()),
    })
}
