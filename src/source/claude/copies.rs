//! Finds the session that a background session was copied from.
//!
//! Claude Code can copy a session in order to continue it in the background. The copy does not name
//! its original, but the original lies in the same folder and starts with the same record.

use std::fs;
use std::path::Path;

use foldhash::HashSet;
use rayon::prelude::*;

use super::fields::record_id;
use crate::session::{RecordId, Session, SessionId};
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::{self, Sink};

/// Returns the original of the session at `path`, and the last record that was copied from it.
/// `first` is the file's first record.
pub fn find_original(
    session: &Session,
    path: &Path,
    first: RecordId,
) -> Option<(SessionId, RecordId)> {
    let folder = Path::new(".").join(path.parent()?);
    let neighbours: Vec<_> = fs::read_dir(folder).ok()?.flatten().map(|it| it.path()).collect();
    let (last_shared, id) =
        neighbours.par_iter().filter_map(|other| shared_with(session, other, first)).max()?;
    Some((id, session.records[last_shared]))
}

/// Returns the index of the session's last record that another session has too, and that session's
/// id.
fn shared_with(session: &Session, other: &Path, first: RecordId) -> Option<(usize, SessionId)> {
    let id = SessionId::from_uuid(jsonl::stem(other)?)?;
    if id == session.id {
        return None;
    }
    let (starts_alike, _) = jsonl::find_map(other, |record| is_original_of(record, first)).ok()?;
    if starts_alike != Some(true) {
        return None;
    }
    let (parts, _) = jsonl::read(other, Uuids::default).ok()?;
    let uuids: HashSet<_> = parts.into_iter().flat_map(|part| part.0).collect();
    let last_shared = session.records.iter().rposition(|record| uuids.contains(record))?;
    Some((last_shared, id))
}

/// Tells whether a record is `first`, and not itself a backgrounded copy. Returns `None` if it has
/// no uuid.
fn is_original_of(record: Json<'_>, first: RecordId) -> Option<bool> {
    let [uuid, kind] = record.pick(["uuid", "sessionKind"]);
    Some(record_id(uuid)? == first && !kind.is("bg"))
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
