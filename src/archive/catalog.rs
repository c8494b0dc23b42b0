//! Which sessions the archive holds, and how much room they take.

use std::fs;
use std::path::PathBuf;

use foldhash::HashSet;

use super::{Archive, file, files_in};
use crate::files::Stamp;
use crate::session::SessionId;
use crate::source::{self, Found, Source, discover};

/// A session in the archive.
pub struct Kept {
    pub source: &'static dyn Source,
    pub id: SessionId,
    pub found: Found,
    pub(super) folder: PathBuf,
}

/// Bytes in the archive.
#[derive(Default)]
pub struct Size {
    pub total: u64,
    /// In files that an agent still has too, and which so take no space of their own.
    pub shared: u64,
}

impl Archive<'_> {
    pub fn all(&self) -> Vec<Kept> {
        self.sessions(|_, _| true)
    }

    /// The kept sessions that the user may mean by `start`.
    pub fn matching(&self, start: &str) -> Vec<Kept> {
        self.sessions(|source, id| source.agent().id_starts_with(id, start))
    }

    /// The kept sessions that are not among `found`.
    pub fn other_than(&self, found: &[Found]) -> Vec<Kept> {
        let known: HashSet<_> = found.iter().filter_map(|found| found.id.as_ref()).collect();
        self.sessions(|_, id| !known.contains(id))
    }

    /// Whether a session is kept, or the user has removed it.
    pub fn knows(&self, id: &SessionId) -> bool {
        self.ids().iter().any(|(_, ids)| ids.contains(id)) || self.removed.contains(id)
    }

    pub(super) fn get(&self, source: &'static dyn Source, id: &SessionId) -> Option<Kept> {
        let folder = self.folder_of(source, id);
        let mut found = source.discover(&folder);
        // `archive_dir` may hold other things too, which must never be taken for ours and pruned.
        found.retain(|found| {
            let within = found.path.strip_prefix(&folder);
            within.is_ok_and(|path| path.to_string_lossy().contains(id.as_str()))
        });
        let found = Found { id: Some(id.clone()), ..discover::once_each(found).pop()? };
        let mut kept = Kept { source, id: id.clone(), found, folder };
        if kept.found.title.is_none() {
            kept.found.title = source.outside_title(&self.original_of(&kept, &kept.found.path), id);
        }
        Some(kept)
    }

    fn sessions(&self, is_wanted: impl Fn(&dyn Source, &SessionId) -> bool) -> Vec<Kept> {
        let mut sessions = Vec::new();
        for (source, ids) in self.ids() {
            let wanted = ids.iter().filter(|id| is_wanted(*source, id));
            sessions.extend(wanted.filter_map(|id| self.get(*source, id)));
        }
        sessions.sort_by(|a, b| a.id.cmp(&b.id));
        sessions
    }

    /// Each agent's sessions, as they were when this was first asked.
    fn ids(&self) -> &[(&'static dyn Source, HashSet<SessionId>)] {
        let list = |source: &&'static dyn Source| {
            let entries = fs::read_dir(self.root.join(source.agent().key)).into_iter().flatten();
            let names = entries.flatten().map(|entry| entry.file_name());
            (*source, names.map(|name| SessionId::new(&name.to_string_lossy())).collect())
        };
        self.ids.get_or_init(|| source::ALL.iter().map(list).collect())
    }
}

impl Size {
    pub fn of(sessions: &[Kept]) -> Self {
        let mut size = Self::default();
        for path in sessions.iter().flat_map(|kept| files_in(&kept.folder)) {
            let len = Stamp::of(&path).map_or(0, |stamp| stamp.len);
            size.total += len;
            size.shared += if file::is_shared(&path) { len } else { 0 };
        }
        size
    }
}
