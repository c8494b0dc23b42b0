//! Forks and backgrounded sessions, which start as a copy of another session's records.

use std::fs;
use std::path::Path;

use foldhash::HashSet;
use rayon::prelude::*;

use super::fields::record_id;
use crate::session::{Edit, Kind, RecordId, Session, SessionId};
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::{self, Sink};

/// Names the session that a backgrounded one was copied from, and returns the last copied record.
///
/// Nothing says which that is, but it lies in the same folder and starts with the same record.
pub fn find_original(session: &mut Session, path: &Path, first: RecordId) -> Option<RecordId> {
    let starts_alike = |path: &Path| {
        let start = |record: Json<'_>| {
            let [uuid, kind] = record.pick(["uuid", "sessionKind"]);
            Some(record_id(uuid)? == first && !kind.is("bg"))
        };
        matches!(jsonl::find_map(path, start), Ok((Some(true), _)))
    };
    let rate = |path: &Path| {
        let id = SessionId::from_uuid(jsonl::stem(path)?).filter(|id| *id != session.id)?;
        let (parts, _) = starts_alike(path).then(|| jsonl::read(path, Uuids::default))?.ok()?;
        let uuids: HashSet<_> = parts.into_iter().flat_map(|part| part.0).collect();
        Some((session.records.iter().rposition(|record| uuids.contains(record))?, id))
    };
    let folder = path.parent().map(|folder| Path::new(".").join(folder))?;
    let neighbours: Vec<_> = fs::read_dir(folder).ok()?.flatten().map(|e| e.path()).collect();
    let (last_shared, id) = neighbours.par_iter().filter_map(|path| rate(path)).max()?;
    session.continues = Some(id);
    Some(session.records[last_shared])
}

#[derive(Default)]
struct Uuids(Vec<RecordId>);

impl Sink for Uuids {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [uuid] = cursor.pick(["uuid"])?;
        self.0.extend(record_id(uuid));
        Ok(())
    }
}

/// Leaves the lines of copied edits to the original session.
pub fn disown_edits(session: &mut Session, last_copied: RecordId) {
    let copied = session.records.iter().position(|id| *id == last_copied).map_or(0, |at| at + 1);
    for event in session.events.iter_mut().filter(|event| event.position <= copied) {
        let Kind::Tool(call) = &mut event.kind else { continue };
        call.edits_mut().for_each(Edit::disown_lines);
    }
}
