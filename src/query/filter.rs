//! Selects the sessions that a command such as `search` or `log` looks at.

use std::path::Path;

use chrono::NaiveDateTime;

use crate::config::Settings;
use crate::note::{Key, SessionNote, name};
use crate::path::AnyPath;
use crate::project::Repository;
use crate::text::folded;

/// Conditions that a session must all meet. A field that is `None` or an empty list sets no
/// condition.
#[derive(Default)]
pub struct Filter {
    pub project: Option<String>,
    /// Only sessions that were on a branch whose name contains this text, in any case.
    pub branch: Option<String>,
    /// Only sessions that changed this file, or a file in this folder.
    pub file: Option<FileFilter>,
    /// Only sessions in this repository, its worktrees and its clones.
    pub repository: Option<Repository>,
    /// The ids of sessions to leave out.
    pub excluded_sessions: Vec<String>,
    /// The start of the period in which a session must have been active.
    pub since: Option<NaiveDateTime>,
    /// The end of that period. The end itself is not included.
    pub until: Option<NaiveDateTime>,
}

/// A file or a folder that a session may have changed.
pub enum FileFilter {
    /// A run of whole path components, matched in any project: `src/db` matches `app/src/db/a.rs`,
    /// but not `src/dbx.rs`.
    Part(String),
    /// One path on this machine. The same relative path in any other checkout of its repository
    /// matches too.
    Exact {
        absolute: String,
        /// The path from the top of the checkout. It is empty for that top folder itself, and
        /// `None` if the path does not lie below it. Outside git, a file's own folder normally
        /// serves as the top, so this is the file's name, and a folder has `None`.
        relative: Option<String>,
        repository: Box<Repository>,
    },
}

impl Filter {
    /// Tells whether a note's session meets every condition.
    pub fn admits(&self, note: &SessionNote) -> bool {
        let id = note.property(Key::SessionId);
        let project = note.property(Key::Project);
        self.excluded_sessions.iter().all(|excluded| excluded != id)
            && self.project.as_ref().is_none_or(|wanted| name::is_same_project(wanted, project))
            && self.branch.as_ref().is_none_or(|wanted| was_on_branch(note, wanted))
            && self.since.is_none_or(|since| note.updated() >= since)
            && self.until.is_none_or(|until| note.created() < until)
            && self.file.as_ref().is_none_or(|file| !file.changed_by(note).is_empty())
            && self.repository.as_ref().is_none_or(|here| here.probably_owns(&note.front))
    }

    /// Tells whether a time lies between `since` and `until`.
    pub fn covers(&self, time: NaiveDateTime) -> bool {
        self.overlaps(time, time)
    }

    /// Tells whether any moment from `first` to `last` lies between `since` and `until`.
    pub fn overlaps(&self, first: NaiveDateTime, last: NaiveDateTime) -> bool {
        self.since.is_none_or(|since| last >= since) && self.until.is_none_or(|until| first < until)
    }
}

fn was_on_branch(note: &SessionNote, part_of_name: &str) -> bool {
    let wanted = folded(part_of_name);
    note.branches().iter().any(|branch| folded(branch).contains(&wanted))
}

impl FileFilter {
    /// Makes an `Exact` filter from an absolute path or one that starts with `~`, and a `Part`
    /// filter from any other path.
    pub fn new(path: &str, settings: &Settings) -> Self {
        let expanded = settings.dirs.expand_home(Path::new(path));
        if expanded.is_absolute() {
            return Self::exact(&expanded, settings);
        }
        let part = path.replace('\\', "/");
        Self::Part(part.trim_start_matches("./").trim_matches('/').to_owned())
    }

    pub fn exact(absolute: &Path, settings: &Settings) -> Self {
        let folder =
            if absolute.is_dir() { absolute } else { absolute.parent().unwrap_or(absolute) };
        let repository = Box::new(Repository::at(folder, settings));
        let is_top = repository.checkout.as_deref() == Some(absolute);
        let relative = if is_top { Some(String::new()) } else { repository.relative(absolute) };
        Self::Exact { absolute: absolute.to_string_lossy().into_owned(), relative, repository }
    }

    /// Returns the files that a session changed and that match this filter, with their paths as the
    /// session's note lists them.
    pub fn changed_by<'a>(&self, note: &'a SessionNote) -> Vec<&'a str> {
        let files = note.front.list(Key::FilesChanged).iter().map(String::as_str);
        files.filter(|file| self.matches(file, note)).collect()
    }

    fn matches(&self, file: &str, note: &SessionNote) -> bool {
        match self {
            Self::Part(part) => format!("/{file}/").contains(&format!("/{part}/")),
            Self::Exact { absolute, relative, repository } => {
                let is_in_a_checkout =
                    relative.as_ref().is_some_and(|it| Path::new(file).starts_with(it))
                        && !AnyPath::new(file).is_absolute()
                        && repository.probably_owns(&note.front);
                is_in_a_checkout || is_at_or_below(absolute, file, note)
            }
        }
    }
}

/// Tells whether `file`, a changed file that `note` lists, lies at or below the path `absolute`. A
/// relative `file` is resolved against the session's repository, or else its working directory.
fn is_at_or_below(absolute: &str, file: &str, note: &SessionNote) -> bool {
    let place = AnyPath::new(absolute);
    let root = note.front.text(Key::Repository).unwrap_or(note.property(Key::Cwd));
    AnyPath::new(file).starts_with(&place)
        || AnyPath::new(&format!("{root}/{file}")).starts_with(&place)
}
