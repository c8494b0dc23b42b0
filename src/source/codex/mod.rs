//! Codex CLI's rollouts, from 0.39 on.
//!
//! Most content occurs twice, as the model saw it and as the screen showed it. Messages come from
//! the screen's events, which hold no injected text, and tool calls from both.

mod fold;
mod history;
mod record;
mod tools;

use std::io;
use std::path::Path;

pub use self::history::{SESSION_FOLDERS, id_in_name, is_bookkeeping, titles};
use self::record::Part;
use super::json::{Cursor, Parsed};
use super::jsonl::{self, Sink};
use super::{Damage, Options, Transcript};
use crate::session::{Agent, SessionId};

/// What a rollout's first line says.
#[derive(Default)]
pub struct Header {
    id: Option<SessionId>,
    cwd: Option<String>,
    branch: Option<String>,
    forked_from: Option<SessionId>,
    is_subagent: bool,
    headless: bool,
    /// The earlier rollout that this one continues, and the ordinal from which it replaces it.
    base: Option<(String, u64)>,
}

impl Sink for Option<Header> {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [kind, payload] = cursor.pick(["type", "payload"])?;
        let is_codex = matches!(
            &*kind.bytes(),
            b"session_meta" | b"event_msg" | b"response_item" | b"turn_context"
        );
        if self.is_some() || !is_codex {
            return Ok(());
        }
        let [id, cwd, git, forked_from, source, base] =
            payload.pick(["id", "cwd", "git", "forked_from_id", "source", "history_base"]);
        let [base_id, base_end] = base.pick(["thread_id", "end_ordinal_exclusive"]);
        *self = Some(Header {
            id: id.text().filter(|_| kind.is("session_meta")).map(|id| SessionId::new(&id)),
            cwd: cwd.text(),
            branch: git.get("branch").text(),
            forked_from: forked_from.text().map(|id| SessionId::new(&id)),
            is_subagent: source.get("subagent").is_present(),
            headless: source.is("exec"),
            base: base_id.text().zip(base_end.number()),
        });
        Ok(())
    }
}

/// The file's header, if it is a rollout.
pub fn header(path: &Path) -> io::Result<Option<Header>> {
    let mut header = None;
    jsonl::read_first(path, &mut header)?;
    // A rollout whose first line is damaged still has its name.
    Ok(header.or_else(|| id_in_name(path).map(|_| Header::default())))
}

pub fn read(path: &Path, header: &Header, options: Options) -> io::Result<Transcript> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let id =
        header.id.clone().or_else(|| id_in_name(path)).unwrap_or_else(|| SessionId::new(&name));
    let (mut fold, mut damage) = (fold::Fold::default(), Damage::default());
    if !header.is_subagent {
        for (file, live_until) in history::files(path, header, &id)? {
            let (parts, more) = jsonl::read(&file, || Part::new(options))?;
            fold.file(parts.into_iter().flat_map(|part| part.records), live_until);
            damage.add(more);
        }
    }
    let mut session = fold.finish();
    session.title = history::home(path).and_then(|home| titles(home).remove(&id));
    session.id = id;
    session.agent = Agent::Codex;
    session.cwd = header.cwd.clone().or(session.cwd);
    session.branch.clone_from(&header.branch);
    session.forked_from.clone_from(&header.forked_from);
    session.headless = header.headless;
    Ok(Transcript {
        session,
        damage,
        is_subagent: header.is_subagent,
        recognised: true,
        ..Transcript::default()
    })
}

#[cfg(fuzzing)]
pub fn read_bytes(bytes: &[u8], options: Options) -> crate::session::Session {
    let (mut part, mut fold) = (Part::new(options), fold::Fold::default());
    let _ = jsonl::read_lines(bytes, false, u64::MAX, &mut part);
    fold.file(part.records.into_iter(), 20);
    fold.finish()
}
