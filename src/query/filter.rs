//! Narrows a question to some sessions.

use std::path::Path;

use chrono::NaiveDateTime;

use crate::config::Settings;
use crate::note::{Key, SessionNote, name};
use crate::path::AnyPath;
use crate::project::Repository;
use crate::text::folded;

#[derive(Default)]
pub struct Filter {
    pub project: Option<String>,
    /// This may be any part of the name of any branch that the session was on.
    pub branch: Option<String>,
    pub file: Option<FileFilter>,
    /// Only sessions in this repository, its worktrees and its clones.
    pub repository: Option<Repository>,
    /// The ids of sessions to leave out.
    pub excluded_sessions: Vec<String>,
    pub since: Option<NaiveDateTime>,
    /// The first moment that is too late.
    pub until: Option<NaiveDateTime>,
}

/// A file or a folder that a session may have changed.
pub enum FileFilter {
    /// Whole components of a path, in any project: `src/db` matches `app/src/db/a.rs`, but not
    /// `src/dbx.rs`.
    Part(String),
    /// One place on this machine, and the same place in every checkout of its repository.
    Exact { absolute: String, relative: Option<String>, repository: Box<Repository> },
}

impl Filter {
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

    pub fn covers(&self, time: NaiveDateTime) -> bool {
        self.overlaps(time, time)
    }

    /// Tells whether any moment from `first` to `last` lies in the period that was asked for.
    pub fn overlaps(&self, first: NaiveDateTime, last: NaiveDateTime) -> bool {
        self.since.is_none_or(|since| last >= since) && self.until.is_none_or(|until| first < until)
    }
}

fn was_on_branch(note: &SessionNote, part_of_name: &str) -> bool {
    let wanted = folded(part_of_name);
    note.branches().iter().any(|branch| folded(branch).contains(&wanted))
}

impl FileFilter {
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

    /// Returns the files at this place that a session changed, as its note spells them.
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
                is_in_a_checkout || is_at(absolute, file, note)
            }
        }
    }
}

/// Tells whether a note's file lies at or below an absolute path.
fn is_at(absolute: &str, file: &str, note: &SessionNote) -> bool {
    let place = AnyPath::new(absolute);
    let root = note.front.text(Key::Repository).unwrap_or(note.property(Key::Cwd));
    AnyPath::new(file).starts_with(&place)
        || AnyPath::new(&format!("{root}/{file}")).starts_with(&place)
}
