//! What subagents changed. Each has a rollout of its own, which its parent names by its id.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use foldhash::HashSet;
use memchr::memmem::Finder;

use super::{Header, history, tools};
use crate::session::{Event, Kind, Session, SessionId, Time};
use crate::source::json::{Cursor, Parsed};
use crate::source::jsonl::{self, Sink};
use crate::source::{Damage, Extras};

/// Puts the work of each subagent, and of those that it started, on the line that started it.
pub fn credit(session: &mut Session, mut threads: Vec<(SessionId, usize)>, path: &Path) -> Damage {
    let mut damage = Damage::default();
    let rollouts = if threads.is_empty() { Vec::new() } else { history::rollouts_near(path) };
    let mut seen = HashSet::from_iter([session.id.clone()]);
    while let Some((id, start)) = threads.pop() {
        let Some(file) = rollout_of(&id, &rollouts).filter(|_| seen.insert(id)) else { continue };
        let play = |header: Header| super::play(file, &header, Extras::default());
        let Ok((fold, more)) = Header::read(file).and_then(play) else {
            // An unreadable subagent file counts as damage, and does not cost the session its note.
            damage.broken += 1;
            continue;
        };
        damage.add(more);
        let (subagent, nested) = fold.finish();
        threads.extend(nested.into_iter().map(|(id, _)| (id, start)));
        for event in subagent.events {
            let Kind::Tool(work) = event.kind else { continue };
            let line = line_at(session, start, event.time);
            if let Kind::Tool(line) = &mut session.events[line].kind {
                line.absorb(*work, event.time);
            }
        }
    }
    damage
}

/// The latest call up to `time` that gave work to the subagent which `start` started.
fn line_at(session: &Session, start: usize, time: Option<Time>) -> usize {
    let Kind::Tool(first) = &session.events[start].kind else { return start };
    let mut later = session.events.iter().enumerate().skip(start);
    let gives_work = |(_, event): &(usize, &Event)| {
        let Kind::Tool(call) = &event.kind else { return false };
        event.time <= time
            && tools::FOLLOW_UPS.contains(&&*call.name)
            && call.subject == first.subject
    };
    later.rfind(gives_work).map_or(start, |(at, _)| at)
}

/// The rollouts of the subagents that these files name, at any depth.
pub fn files(parents: &[PathBuf]) -> Vec<PathBuf> {
    let (mut files, mut rollouts) = (parents.to_vec(), None);
    let mut next = 0;
    while let Some(file) = files.get(next).cloned() {
        let (parts, _) = jsonl::read(&file, Threads::default).unwrap_or_default();
        for id in parts.into_iter().flat_map(|part| part.0) {
            let rollouts = rollouts.get_or_insert_with(|| history::rollouts_near(&file));
            let new = rollout_of(&id, rollouts).filter(|file| !files.contains(file)).cloned();
            files.extend(new);
        }
        next += 1;
    }
    files.split_off(parents.len())
}

fn rollout_of<'a>(id: &SessionId, rollouts: &'a [(SessionId, PathBuf)]) -> Option<&'a PathBuf> {
    rollouts.iter().find(|(known, _)| known == id).map(|(_, file)| file)
}

/// Finds the ids of subagents without decoding anything, so that listing files stays cheap.
#[derive(Default)]
struct Threads(Vec<SessionId>);

impl Sink for Threads {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        static KEYS: LazyLock<[Finder<'_>; 2]> =
            LazyLock::new(|| [r#""agent_thread_id""#, r#"{\"agent_id\""#].map(Finder::new));
        let record = cursor.value()?.raw();
        let id = |key: &Finder<'_>| {
            let rest = &record[key.find(record)? + key.needle().len()..];
            let value = &rest[rest.iter().position(u8::is_ascii_hexdigit)?..];
            SessionId::from_uuid(str::from_utf8(value.get(..36)?).ok()?)
        };
        self.0.extend(KEYS.iter().find_map(id));
        Ok(())
    }
}
