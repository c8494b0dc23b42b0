//! Loads the stored edits that may have written some excerpts, and indexes them by line.
//!
//! An excerpt holds the lines of one file that are being traced. An edit is a tool call that
//! changed a file. It is stored as an `Addition`, with the hashes of the lines that it added. A
//! session's `Fingerprints` are all its stored edits, which are kept in one fingerprint file.

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};

use super::excerpt::Excerpt;
use crate::fingerprints::{Addition, EditState, Fingerprints, LineHash};
use crate::path;
use crate::vault::Vault;

/// How many lines on each side of a line count as its neighbours.
pub const NEIGHBOURS: usize = 4;
/// A line that was added to more files than this, or by more sessions, is boilerplate.
const MOST_ORIGINS: usize = 2;
/// Fingerprint files are searched as text before parsing only if there are at most this many file
/// names and hashes to search for.
const MOST_SEARCHED_TEXTS: usize = 32;

/// The loaded edits, which can be looked up by a line's hash or by file.
pub struct EditIndex {
    /// The edits of each session, sorted by the session's id.
    sessions: Vec<Fingerprints>,
    /// The places where edits added each line of the excerpts.
    lines: HashMap<LineHash, Occurrences>,
    /// The edits by the name of their file, without its folders.
    by_file_name: HashMap<String, Vec<EditId>>,
}

/// Identifies an edit in an [`EditIndex`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EditId {
    /// The index of the edit's session in `EditIndex::sessions`.
    pub session: usize,
    /// The edit's index among the loaded edits of that session.
    pub edit: usize,
}

/// One line of one edit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    pub edit: EditId,
    /// The line's index among the lines that the edit added.
    pub at: usize,
}

/// Every place where an edit added a line with a given hash.
#[derive(Default)]
pub struct Occurrences {
    pub all: Vec<Occurrence>,
    /// The line was added to more than `MOST_ORIGINS` files with different names.
    pub is_in_many_files: bool,
    /// The line was added by more than `MOST_ORIGINS` sessions.
    pub is_by_many_sessions: bool,
}

impl EditIndex {
    pub fn load(vault: &Vault, excerpts: &[Excerpt]) -> Self {
        let wanted = EditFilter::new(excerpts);
        let sessions = vault.scan_fingerprints(
            |text| wanted.may_be_in(text),
            |session| wanted.keep_wanted_edits(session),
        );
        Self::new(sessions, excerpts)
    }

    pub fn new(mut sessions: Vec<Fingerprints>, excerpts: &[Excerpt]) -> Self {
        sessions.sort_by(|a, b| a.session.cmp(&b.session));
        let mut lines: HashMap<_, Occurrences> = HashMap::default();
        for line in excerpts.iter().flat_map(|excerpt| &excerpt.lines) {
            lines.entry(line.hash).or_default();
        }
        let mut by_file_name: HashMap<_, Vec<_>> = HashMap::default();
        for (session, fingerprints) in sessions.iter().enumerate() {
            for (edit, addition) in fingerprints.edits.iter().enumerate() {
                let edit = EditId { session, edit };
                let file_name = path::file_name(&addition.path).to_owned();
                by_file_name.entry(file_name).or_default().push(edit);
                for (at, hash) in addition.lines.iter().enumerate() {
                    if let Some(occurrences) = lines.get_mut(hash) {
                        occurrences.all.push(Occurrence { edit, at });
                    }
                }
            }
        }
        for occurrences in lines.values_mut() {
            occurrences.flag_if_common(&sessions);
        }
        Self { sessions, lines, by_file_name }
    }

    /// Returns the session that made an edit.
    pub fn session(&self, id: EditId) -> &Fingerprints {
        &self.sessions[id.session]
    }

    pub fn edit(&self, id: EditId) -> &Addition {
        &self.session(id).edits[id.edit]
    }

    /// Returns the places where edits added a line. There are none for a line that is in no
    /// excerpt.
    pub fn occurrences(&self, hash: LineHash) -> &Occurrences {
        static NONE: Occurrences =
            Occurrences { all: Vec::new(), is_in_many_files: false, is_by_many_sessions: false };
        self.lines.get(&hash).unwrap_or(&NONE)
    }

    /// Returns the edits of the excerpt's own file, under any path that the file has had.
    pub fn edits_of(&self, excerpt: &Excerpt) -> HashSet<EditId> {
        let mut edits = HashSet::default();
        for name in &excerpt.names {
            let namesakes = self.by_file_name.get(path::file_name(name)).into_iter().flatten();
            edits.extend(namesakes.filter(|id| excerpt.is_named(&self.edit(**id).path)));
        }
        edits
    }
}

/// Selects the edits worth loading: those of a file with the same name as an excerpt's, and those
/// that added one of `lines`.
struct EditFilter<'a> {
    file_names: HashSet<&'a str>,
    /// The hashes of the lines in or near those that the user asked about, except for lines so
    /// short that they would match by chance.
    lines: HashSet<LineHash>,
    /// Searches the text of a fingerprint file for the names and the hashes, which is faster than
    /// parsing it. It is `None` if there are too many to search for.
    searcher: Option<AhoCorasick>,
}

impl<'a> EditFilter<'a> {
    fn new(excerpts: &'a [Excerpt]) -> Self {
        let mut file_names = HashSet::default();
        let mut lines = HashSet::default();
        for excerpt in excerpts {
            file_names.extend(excerpt.names.iter().map(|name| path::file_name(name)));
            let nearby = &excerpt.lines[excerpt.around_asked(NEIGHBOURS + 1)];
            lines.extend(nearby.iter().filter(|line| line.is_significant()).map(|line| line.hash));
        }
        let mut searcher = None;
        if file_names.len() + lines.len() <= MOST_SEARCHED_TEXTS {
            let names = file_names.iter().map(ToString::to_string);
            searcher = AhoCorasick::new(names.chain(lines.iter().map(|hash| hash.to_hex()))).ok();
        }
        Self { file_names, lines, searcher }
    }

    /// Tells whether the text of a fingerprint file may hold a wanted edit, and so is worth
    /// parsing.
    fn may_be_in(&self, text: &str) -> bool {
        self.searcher.as_ref().is_none_or(|searcher| searcher.is_match(text))
    }

    /// Keeps a session's edits of the files that have at least one wanted edit. Returns `None` if
    /// there is no such file. All edits of such a file are kept, because in version 1 of the
    /// fingerprint format an edit's tool call is found by counting the file's earlier edits.
    fn keep_wanted_edits(&self, mut session: Fingerprints) -> Option<Fingerprints> {
        let mut paths = HashSet::default();
        for edit in &session.edits {
            if self.file_names.contains(path::file_name(&edit.path))
                || edit.lines.iter().any(|hash| self.lines.contains(hash))
            {
                paths.insert(edit.path.clone());
            }
        }
        if paths.is_empty() {
            return None;
        }
        session.edits.retain(|edit| paths.contains(&edit.path));
        Some(session)
    }
}

impl Occurrences {
    /// Sets `is_in_many_files` and `is_by_many_sessions`. An edit that only moved the line or wrote
    /// it out again does not count.
    fn flag_if_common(&mut self, sessions: &[Fingerprints]) {
        let mut files = HashSet::default();
        let mut writers = HashSet::default();
        for Occurrence { edit: id, .. } in &self.all {
            let edit = &sessions[id.session].edits[id.edit];
            if edit.state != EditState::Repeated {
                files.insert(path::file_name(&edit.path));
                writers.insert(id.session);
            }
        }
        self.is_in_many_files = files.len() > MOST_ORIGINS;
        self.is_by_many_sessions = writers.len() > MOST_ORIGINS;
    }
}
