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
    /// Any part of the name of any branch that the session was on.
    pub branch: Option<String>,
    pub file: Option<FileFilter>,
    pub since: Option<NaiveDateTime>,
    /// The first moment that is too late.
    pub until: Option<NaiveDateTime>,
}

/// A file or a folder that a session may have changed.
pub enum FileFilter {
    /// Whole parts of a path, in any project.
    Part(String),
    /// One place on this machine, and the same place in every checkout of its repository.
    Exact { absolute: String, relative: Option<String>, repository: Box<Repository> },
}

impl Filter {
    pub fn admits(&self, note: &SessionNote) -> bool {
        let is_on = |wanted: &String| {
            note.branches().iter().any(|branch| folded(branch).contains(&folded(wanted)))
        };
        let is_in = |project: &String| name::is_same_project(project, note.property(Key::Project));
        self.project.as_ref().is_none_or(is_in)
            && self.branch.as_ref().is_none_or(is_on)
            && self.since.is_none_or(|since| note.updated() >= since)
            && self.until.is_none_or(|until| note.created() < until)
            && self.file.as_ref().is_none_or(|file| !file.changed_by(note).is_empty())
    }

    pub fn covers(&self, time: NaiveDateTime) -> bool {
        self.since.is_none_or(|since| time >= since) && self.until.is_none_or(|until| time < until)
    }
}

impl FileFilter {
    pub fn new(path: &str, settings: &Settings) -> Self {
        match settings.dirs.expand_home(Path::new(path)) {
            absolute if absolute.is_absolute() => Self::exact(&absolute, settings),
            _ => Self::Part(
                path.replace('\\', "/").trim_start_matches("./").trim_matches('/').into(),
            ),
        }
    }

    pub fn exact(absolute: &Path, settings: &Settings) -> Self {
        let folder = absolute.parent().filter(|_| !absolute.is_dir()).unwrap_or(absolute);
        let repository = Box::new(Repository::at(folder, settings));
        let is_top = repository.checkout.as_deref() == Some(absolute);
        let relative = if is_top { Some(String::new()) } else { repository.relative(absolute) };
        Self::Exact { absolute: absolute.to_string_lossy().into_owned(), relative, repository }
    }

    /// The files at this place that a session changed, as its note spells them.
    pub fn changed_by<'a>(&self, note: &'a SessionNote) -> Vec<&'a str> {
        let files = note.front.list(Key::FilesChanged).iter().map(String::as_str);
        let root = note.front.text(Key::Repository).unwrap_or(note.property(Key::Cwd));
        match self {
            Self::Part(part) => {
                let part = format!("/{part}/");
                files.filter(|file| format!("/{file}/").contains(&part)).collect()
            }
            Self::Exact { absolute, relative, repository } => {
                let place = AnyPath::new(absolute);
                let is_at_place = |file: &str| {
                    let joined = format!("{root}/{file}");
                    [file, &joined].iter().any(|path| AnyPath::new(path).starts_with(&place))
                };
                let is_in_a_checkout = |file: &str| {
                    relative.as_ref().is_some_and(|relative| Path::new(file).starts_with(relative))
                        && !AnyPath::new(file).is_absolute()
                        && repository.probably_owns(&note.front)
                };
                files.filter(|file| is_in_a_checkout(file) || is_at_place(file)).collect()
            }
        }
    }
}
