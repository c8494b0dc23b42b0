//! Reads what Codex's subagents did. Each has a rollout (transcript file) of its own, and the
//! parent's rollout holds the subagent's id.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use foldhash::HashSet;
use memchr::memmem::Finder;

use super::header::RolloutHeader;
use super::load::Rollouts;
use super::{history, tools};
use crate::session::{Kind, SessionId};
use crate::source::Extras;
use crate::source::builder::SessionBuilder;
use crate::source::json::{Cursor, Parsed};
use crate::source::jsonl::{self, Sink};

/// Adds each subagent's edits, commits and pull requests to the parent's tool call that gave the
/// subagent its task. The work of nested subagents is included. `path` is the parent's rollout.
pub fn add_work_to_parent(parent: &mut Rollouts, path: &Path) {
    let builder = &mut parent.translator.builder;
    // Each entry is a subagent's id, and the index of the parent's event that started the subagent.
    let mut pending = builder.subagents().to_vec();
    if pending.is_empty() {
        return;
    }
    let rollouts = history::rollouts_near(path);
    let mut seen = HashSet::default();
    seen.insert(builder.session.id.to_string());
    while let Some((id, start_event)) = pending.pop() {
        let Some(file) = rollout_of(&id, &rollouts) else { continue };
        if !seen.insert(id) {
            continue;
        }
        let Ok(subagent) = read(file) else {
            // An unreadable file is counted as one broken line and not as an error, so that the
            // parent's note is still written.
            parent.damage.broken += 1;
            continue;
        };
        parent.damage.add(subagent.damage);
        parent.files.extend(subagent.files);
        let subagent = subagent.translator.builder;
        for (nested, _) in subagent.subagents() {
            pending.push((nested.clone(), start_event));
        }
        let calls = calls_that_gave_work(builder, start_event);
        for event in subagent.finish().events {
            if let Kind::Tool(work) = event.kind
                && let Some(call_event) = builder.latest_call(calls.iter().copied(), event.time)
            {
                builder.credit_subagent(call_event, *work, event.time);
            }
        }
    }
}

fn read(file: &Path) -> io::Result<Rollouts> {
    Rollouts::read(file, &RolloutHeader::read(file)?, Extras::default())
}

/// Returns the event indexes of the calls that gave one subagent a task: `start_event`, which
/// started the subagent, and each later call that sent the same subagent a message. Such calls have
/// the subagent's name as their `subject`.
fn calls_that_gave_work(builder: &SessionBuilder, start_event: usize) -> Vec<usize> {
    let mut calls = vec![start_event];
    let Kind::Tool(first) = &builder.events()[start_event].kind else { return calls };
    for (index, event) in builder.events().iter().enumerate().skip(start_event) {
        if let Kind::Tool(call) = &event.kind
            && tools::FOLLOW_UP_TOOLS.contains(&call.name.as_str())
            && call.subject == first.subject
        {
            calls.push(index);
        }
    }
    calls
}

/// Returns the rollouts of the subagents named in `parents`, and of their subagents, at any depth.
pub fn files(parents: &[PathBuf]) -> Vec<PathBuf> {
    let mut files = parents.to_vec();
    let mut rollouts = None;
    let mut next = 0;
    while let Some(file) = files.get(next).cloned() {
        let (parts, _) = jsonl::read(&file, SubagentIds::default).unwrap_or_default();
        for id in parts.into_iter().flat_map(|part| part.0) {
            let rollouts = rollouts.get_or_insert_with(|| history::rollouts_near(&file));
            if let Some(rollout) = rollout_of(id.as_str(), rollouts)
                && !files.contains(rollout)
            {
                files.push(rollout.clone());
            }
        }
        next += 1;
    }
    files.split_off(parents.len())
}

fn rollout_of<'a>(id: &str, rollouts: &'a [(SessionId, PathBuf)]) -> Option<&'a PathBuf> {
    let (_, file) = rollouts.iter().find(|(known, _)| known.as_str() == id)?;
    Some(file)
}

/// Collects the ids of subagents, at most one per line, by searching each line's raw bytes. It
/// decodes no JSON strings, so that listing a session's files stays cheap.
#[derive(Default)]
struct SubagentIds(Vec<SessionId>);

impl Sink for SubagentIds {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        // The second key has escaped quotes, because it lies in JSON that is nested in a string.
        static KEYS: LazyLock<[Finder<'_>; 2]> =
            LazyLock::new(|| [r#""agent_thread_id""#, r#"{\"agent_id\""#].map(Finder::new));
        let record = cursor.value()?.raw();
        self.0.extend(KEYS.iter().find_map(|key| id_after(key, record)));
        Ok(())
    }
}

/// Returns the UUID that follows the first occurrence of `key` in `record`.
fn id_after(key: &Finder<'_>, record: &[u8]) -> Option<SessionId> {
    let rest = &record[key.find(record)? + key.needle().len()..];
    let start = rest.iter().position(u8::is_ascii_hexdigit)?;
    let uuid = rest.get(start..start + SessionId::UUID_LENGTH)?;
    SessionId::from_uuid(str::from_utf8(uuid).ok()?)
}
