//! Lists the sessions that the archive holds, and measures how much room they take.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::folder::SessionFolder;
use super::manifest::Manifest;
use super::{Archive, file};
use crate::files::{self, Stamp};
use crate::session::SessionId;
use crate::source::{self, Found, Source, discover};

pub struct ArchivedSession {
    pub source: &'static dyn Source,
    pub id: SessionId,
    /// The session's transcript in the archive.
    pub found: Found,
    /// The agent's folder that the session came from, such as `~/.claude`.
    pub profile: PathBuf,
    pub(super) folder: SessionFolder,
    /// Whether the files have checksums, which they get once the agent has deleted the session.
    pub(super) has_checksums: bool,
}

impl ArchivedSession {
    /// Returns the path in the agent's folder that an archived file came from.
    pub(super) fn original_of(&self, file: &Path) -> PathBuf {
        file::plain_path(&self.profile.join(self.folder.relative(file)))
    }

    /// Returns the agent's own transcript, if it is still where it was.
    pub fn original(&self) -> Option<Found> {
        let path = self.original_of(&self.found.path);
        if !path.is_file() {
            return None;
        }
        Some(Found { id: Some(self.id.clone()), ..Found::at(path) })
    }

    /// Returns the transcript to make a note from. The agent's own transcript is preferred to the
    /// archived copy, since the user may have removed text from the agent's on purpose.
    pub fn into_transcript(self) -> Found {
        self.original().unwrap_or(self.found)
    }
}

/// The ids of one agent's sessions that have a folder in the archive.
pub(super) struct AgentSessions {
    pub source: &'static dyn Source,
    pub ids: HashSet<SessionId>,
}

impl Archive<'_> {
    pub fn all(&self) -> Vec<ArchivedSession> {
        self.sessions_where(|_, _| true)
    }

    /// Lists the sessions whose id, or its eight-character short form, begins with `start`.
    pub fn matching(&self, start: &str) -> Vec<ArchivedSession> {
        self.sessions_where(|source, id| source.agent().id_starts_with(id, start))
    }

    /// Lists the archived sessions whose id is not that of any transcript in `found`.
    pub fn other_than(&self, found: &[Found]) -> Vec<ArchivedSession> {
        let known: HashSet<_> = found.iter().filter_map(|found| found.id.as_ref()).collect();
        self.sessions_where(|_, id| !known.contains(id))
    }

    /// Tells whether a session is in the archive's cached `listing`, or the user removed it from
    /// the archive.
    pub fn knows(&self, id: &SessionId) -> bool {
        self.listing().iter().any(|agent| agent.ids.contains(id)) || self.removed.contains(id)
    }

    /// Returns an archived session, or `None` if the archive has no transcript for it.
    pub fn get(&self, source: &'static dyn Source, id: &SessionId) -> Option<ArchivedSession> {
        let folder = self.folder_of(source, id);
        let mut transcripts = source.discover(&folder.path);
        transcripts.retain(|found| folder.is_file_of(&found.path, id));
        let manifest = Manifest::read(&folder).unwrap_or_default();
        let profile = match &manifest.profile {
            Some(profile) => self.settings.dirs.expand_home(profile),
            None => self.settings.home_of(source.agent()).to_owned(),
        };
        let mut session = ArchivedSession {
            source,
            id: id.clone(),
            found: Found { id: Some(id.clone()), ..discover::once_each(transcripts).pop()? },
            profile,
            folder,
            has_checksums: !manifest.checksums.is_empty(),
        };
        // Some agents store titles outside the session's files, so such a title is not archived and
        // is looked up in the agent's folder.
        if session.found.title.is_none() {
            let original = session.original_of(&session.found.path);
            session.found.title = source.outside_title(&original, id);
        }
        Some(session)
    }

    fn sessions_where(
        &self,
        is_wanted: impl Fn(&dyn Source, &SessionId) -> bool,
    ) -> Vec<ArchivedSession> {
        let mut sessions = Vec::new();
        for AgentSessions { source, ids } in self.listing() {
            for id in ids.iter().filter(|id| is_wanted(*source, id)) {
                sessions.extend(self.get(*source, id));
            }
        }
        sessions.sort_by(|a, b| a.id.cmp(&b.id));
        sessions
    }

    /// Returns each agent's archived sessions. The folders are read only at the first call.
    pub(super) fn listing(&self) -> &[AgentSessions] {
        self.listing.get_or_init(|| source::ALL.iter().map(|source| self.list(*source)).collect())
    }

    fn list(&self, source: &'static dyn Source) -> AgentSessions {
        let entries = files::entries(&self.root.join(source.agent().key));
        let ids = entries.map(|entry| SessionId::new(&entry.file_name().to_string_lossy()));
        AgentSessions { source, ids: ids.collect() }
    }
}

/// How many bytes some sessions take.
#[derive(Default)]
pub struct DiskUsage {
    pub total: u64,
    /// The bytes of `total` that are in hard links to the agents' files, and so take no extra room.
    pub shared: u64,
}

impl DiskUsage {
    pub fn of(sessions: &[ArchivedSession]) -> Self {
        let mut usage = Self::default();
        for path in sessions.iter().flat_map(|session| session.folder.files()) {
            let len = Stamp::of(&path).map_or(0, |stamp| stamp.len);
            usage.total += len;
            if file::is_shared(&path) {
                usage.shared += len;
            }
        }
        usage
    }
}
