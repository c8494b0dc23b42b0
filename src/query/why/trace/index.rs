//! Loads the stored edits that may have written some excerpts, and indexes them by line.
//!
//! An excerpt holds the lines of one file that are being traced. An edit is stored as its
//! fingerprints, which are the hashes of the lines that it added.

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
const MOST_SEARCHED_TEXTS: usize = 32;

pub struct EditIndex {
    sessions: Vec<Fingerprints>,
    lines: HashMap<LineHash, Occurrences>,
    /// The edits by the last name in their path.
    by_file_name: HashMap<String, Vec<EditId>>,
}

/// An edit, by the index of its session and its own index there.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EditId {
    pub session: usize,
    pub edit: usize,
}

/// One line of one edit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    pub edit: EditId,
    /// The line's index among those of the edit.
    pub at: usize,
}

/// Every place where an edit added a line with one hash.
#[derive(Default)]
pub struct Occurrences {
    pub all: Vec<Occurrence>,
    pub is_in_many_files: bool,
    pub is_by_many_sessions: bool,
}

impl EditIndex {
    pub fn load(vault: &Vault, excerpts: &[Excerpt]) -> Self {
        let wanted = EditFilter::new(excerpts);
        let sessions = vault.scan_fingerprints(
            |text| wanted.may_be_in(text),
            |session| wanted.edits_among(session),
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
            occurrences.count_origins(&sessions);
        }
        Self { sessions, lines, by_file_name }
    }

    pub fn session(&self, id: EditId) -> &Fingerprints {
        &self.sessions[id.session]
    }

    pub fn edit(&self, id: EditId) -> &Addition {
        &self.session(id).edits[id.edit]
    }

    /// Returns the places where edits have a line of one of the excerpts.
    pub fn occurrences(&self, hash: LineHash) -> &Occurrences {
        static NONE: Occurrences =
            Occurrences { all: Vec::new(), is_in_many_files: false, is_by_many_sessions: false };
        self.lines.get(&hash).unwrap_or(&NONE)
    }

    /// Returns the edits of the excerpt's own file, under any of its names.
    pub fn edits_of(&self, excerpt: &Excerpt) -> HashSet<EditId> {
        let mut edits = HashSet::default();
        for name in &excerpt.names {
            let namesakes = self.by_file_name.get(path::file_name(name)).into_iter().flatten();
            edits.extend(namesakes.filter(|id| excerpt.is_named(&self.edit(**id).path)));
        }
        edits
    }
}

/// Selects the edits worth loading: those of a file with an excerpt's name, and those that added a
/// significant line in or near the lines in question.
struct EditFilter<'a> {
    file_names: HashSet<&'a str>,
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

    fn may_be_in(&self, text: &str) -> bool {
        self.searcher.as_ref().is_none_or(|searcher| searcher.is_match(text))
    }

    /// Returns a session with only its edits of the wanted files, if it has any. All edits of such
    /// a file are kept, because version 1 of the format identifies an edit's call by the order of
    /// the edits.
    fn edits_among(&self, mut session: Fingerprints) -> Option<Fingerprints> {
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
    fn count_origins(&mut self, sessions: &[Fingerprints]) {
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
