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

/// Returns the id of the session that `session` was copied from, and the id of the last copied
/// record. `path` is the transcript of `session`, and `first` is the first `uuid` in that
/// transcript. Of several candidates, the one that shares the latest record with `session` is
/// chosen.
pub fn find_original(
    session: &Session,
    path: &Path,
    first: RecordId,
) -> Option<(SessionId, RecordId)> {
    let folder = Path::new(".").join(path.parent()?);
    let neighbours: Vec<_> = fs::read_dir(folder).ok()?.flatten().map(|it| it.path()).collect();
    let (last_shared, id) = neighbours
        .par_iter()
        .filter_map(|other| last_record_shared_with(session, other, first))
        .max()?;
    Some((id, session.records[last_shared]))
}

/// Returns the index of the last record of `session` that the transcript at `other` has too, and
/// the id of that other session. Returns `None` if the other session cannot be the original, as
/// when its first `uuid` is not `first`.
fn last_record_shared_with(
    session: &Session,
    other: &Path,
    first: RecordId,
) -> Option<(usize, SessionId)> {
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

/// Tells whether `record` has the id `first` and is not from a background session, which would
/// itself be a copy. Returns `None` if the record has no uuid, so that a search goes on to the
/// next.
fn is_original_of(record: Json<'_>, first: RecordId) -> Option<bool> {
    let [uuid, kind] = record.pick(["uuid", "sessionKind"]);
    Some(record_id(uuid)? == first && !kind.is("bg"))
}

/// Collects the ids of the records in a transcript.
#[derive(Default)]
struct Uuids(Vec<RecordId>);

impl Sink for Uuids {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [uuid] = cursor.pick(["uuid"])?;
        self.0.extend(record_id(uuid));
        Ok(())
    }
}
