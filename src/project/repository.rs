//! Decides whether a note's session worked in a given repository on this machine.
//!
//! A note records its repository's folder, its remote and an early commit, which is the oldest in
//! the reflog. None of them is proof alone: a folder is reused, a remote is renamed, and projects
//! that were cloned from one template (a "starter") share their early commits.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use super::is_local_folder;
use crate::config::Settings;
use crate::git::{self, Checkout, CommitLookup};
use crate::note::{Frontmatter, Key, name};
use crate::path::{self, AnyPath};
use crate::session::{Project, SessionCommit};
use crate::text;

pub struct Repository {
    /// The top of the main repository, or the folder itself outside git.
    pub root: PathBuf,
    /// The top of the git checkout that holds the folder, which may be a worktree.
    pub checkout: Option<PathBuf>,
    /// The project that a session started in the folder would have.
    pub project: Project,
    /// `root` as it was given, and with its symbolic links resolved.
    spellings: [String; 2],
    home: PathBuf,
    /// The git repository that holds the folder, or `None` outside git.
    own: Option<LocalClone>,
    branch: OnceLock<Option<String>>,
    default_branch: OnceLock<Option<String>>,
    commits: Mutex<CommitLookup>,
    /// The git repository that lies today in each folder that a note has named, if there is one.
    clones: Mutex<HashMap<String, Option<Arc<LocalClone>>>>,
}

/// What is known of whether a note's session worked in a repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Same,
    /// The note names a folder that is not on this machine, and nothing else to compare.
    Unknown,
    Other,
}

/// A git repository on this machine, and where it came from.
struct LocalClone {
    checkout: Checkout,
    remotes: Vec<String>,
    origin_folder: Option<PathBuf>,
    early_commit: Option<String>,
}

impl Repository {
    /// Returns the repository around an absolute path, which need not exist.
    pub fn at(folder: &Path, settings: &Settings) -> Self {
        let project = super::of_folder(&path::to_text(folder), settings);
        let root = PathBuf::from(project.repository.as_ref().unwrap_or(&project.cwd));
        let real_root = std::fs::canonicalize(&root).unwrap_or_else(|_| root.clone());
        let own = LocalClone::around(folder, &settings.dirs.home);
        let checkout = own.as_ref().map(|own| own.checkout.root.clone());
        Self {
            spellings: [path::to_text(&root), path::to_text(&real_root)],
            home: settings.dirs.home.clone(),
            commits: Mutex::new(CommitLookup::new(checkout.clone().unwrap_or_default())),
            branch: OnceLock::new(),
            default_branch: OnceLock::new(),
            clones: Mutex::default(),
            own,
            checkout,
            root,
            project,
        }
    }

    /// Returns the branch that is checked out.
    pub fn branch(&self) -> Option<&str> {
        self.branch.get_or_init(|| self.own.as_ref()?.checkout.branch()).as_deref()
    }

    /// Returns the branch that pull requests are merged into, if git has recorded it.
    pub fn default_branch(&self) -> Option<&str> {
        self.default_branch.get_or_init(|| self.own.as_ref()?.checkout.default_branch()).as_deref()
    }

    /// Tells whether a branch is the recorded default one, or has a name such as `main`.
    pub fn is_default_branch(&self, branch: &str) -> bool {
        text::is_default_branch(branch) || self.default_branch() == Some(branch)
    }

    /// Returns each remote as `host/path`, with `origin` first.
    pub fn remotes(&self) -> &[String] {
        self.own.as_ref().map_or(&[], |own| &own.remotes)
    }

    /// Returns a file's path from the top of the checkout with forward slashes, as notes and git
    /// spell it.
    pub fn relative(&self, file: &Path) -> Option<String> {
        let top = path::to_text(self.checkout.as_ref().unwrap_or(&self.root));
        AnyPath::new(&path::to_text(file)).below(&AnyPath::new(&top))
    }

    /// Tells whether an absolute path lies in this checkout or in the main one.
    pub fn contains(&self, file: &str) -> bool {
        let file = AnyPath::new(file);
        let mut tops = self.spellings.iter().chain(&self.project.checkout);
        tops.any(|top| file.starts_with(&AnyPath::new(top)))
    }

    /// Tells whether the note's session worked in this repository: in this folder, in a clone of
    /// it, or before a rename.
    pub fn owns(&self, note: &Frontmatter) -> bool {
        if root_of(note).is_some_and(|root| self.is_at(root)) {
            return !self.contradicts(note);
        }
        let Some(own) = &self.own else { return false };
        if !self.has_remote_of(note) && self.holds_early_commit_of(note) != Some(true) {
            return false;
        }
        // The note's repository shares a remote or an early commit with this one. So do two
        // projects that were cloned from one starter, so more evidence is needed.
        let is_same_project = match self.clone_of(note) {
            Some(other) => own.is_same_project(&other),
            None => !self.has_other_name_than_remote_of(note),
        };
        is_same_project || self.holds_work_of(note)
    }

    /// Works like [`Self::owns`], but also accepts a note that has only the project's name to go
    /// by, as in a history that was exported without its checkouts.
    pub fn probably_owns(&self, note: &Frontmatter) -> bool {
        self.relation_to(note) == Relation::Same
    }

    pub fn relation_to(&self, note: &Frontmatter) -> Relation {
        if self.owns(note) {
            return Relation::Same;
        }
        let can_compare_remotes = note.has(Key::Remote) && !self.remotes().is_empty();
        if can_compare_remotes || root_of(note).is_some_and(is_local_folder) {
            return Relation::Other;
        }
        let project = note.text(Key::Project).unwrap_or_default();
        let remote_names = self.remotes().iter().map(|remote| git::repository_name(remote));
        let mut own_names = remote_names.chain([self.project.name.as_str()]);
        if own_names.any(|own| name::is_same_project(project, own)) {
            return Relation::Same;
        }
        Relation::Unknown
    }

    /// Tells whether the remote and the commit that a note recorded show that it is about another
    /// repository, whichever folder it names.
    pub(super) fn contradicts(&self, note: &Frontmatter) -> bool {
        let Some(own) = &self.own else { return false };
        if self.has_remote_of(note) {
            return false;
        }
        match self.holds_early_commit_of(note) {
            Some(true) => false,
            // A shallow clone lacks its own early commits too.
            Some(false) if !own.checkout.is_shallow() => !self.holds_work_of(note),
            _ => self.has_other_name_than_remote_of(note),
        }
    }

    fn is_at(&self, folder: &str) -> bool {
        let folder = AnyPath::new(folder);
        self.spellings.iter().any(|own| AnyPath::new(own) == folder)
    }

    fn has_remote_of(&self, note: &Frontmatter) -> bool {
        let Some(remote) = note.text(Key::Remote) else { return false };
        self.remotes().iter().any(|own| own.eq_ignore_ascii_case(remote))
    }

    /// Tells whether the note and this repository both have a remote, and the names differ, as in
    /// `acme/shop` and `acme/blog`. A fork such as `dev/shop` has the same name.
    fn has_other_name_than_remote_of(&self, note: &Frontmatter) -> bool {
        let Some(remote) = note.text(Key::Remote) else { return false };
        !self.remotes().is_empty() && !has_namesake(self.remotes(), remote)
    }

    /// Tells whether this repository holds the note's early commit. Returns `None` if the note
    /// records none, or git cannot be asked.
    fn holds_early_commit_of(&self, note: &Frontmatter) -> Option<bool> {
        let commit = note.text(Key::RepositoryCommit)?;
        if self.project.known_commit.as_deref() == Some(commit) {
            return Some(true);
        }
        self.holds(commit)
    }

    /// Tells whether this repository holds a commit that the note's session made.
    fn holds_work_of(&self, note: &Frontmatter) -> bool {
        let mut hashes =
            note.list(Key::Commits).iter().map(|entry| SessionCommit::split_entry(entry).0);
        hashes.any(|hash| self.holds(hash) == Some(true))
    }

    fn holds(&self, commit: &str) -> Option<bool> {
        self.commits.lock().ok()?.holds(commit)
    }

    /// Returns the clone that a note's session worked in, if it still lies in the folder that the
    /// note names.
    fn clone_of(&self, note: &Frontmatter) -> Option<Arc<LocalClone>> {
        let root = root_of(note)?;
        let mut clones = self.clones.lock().ok()?;
        let found = clones.entry(root.to_owned()).or_insert_with(|| {
            if !is_local_folder(root) {
                return None;
            }
            LocalClone::around(Path::new(root), &self.home).map(Arc::new)
        });
        let clone = found.clone()?;
        if clone.early_commit.as_deref() != note.text(Key::RepositoryCommit) {
            return None;
        }
        Some(clone)
    }
}

impl LocalClone {
    fn around(folder: &Path, home: &Path) -> Option<Self> {
        let checkout = Checkout::around(folder, home)?;
        Some(Self {
            remotes: checkout.remotes(),
            origin_folder: checkout.origin_folder(),
            early_commit: checkout.early_commit(),
            checkout,
        })
    }

    /// Tells whether two clones with a common beginning are still one project. Two that have each
    /// moved on to a remote of their own are not, even if both still list the starter.
    fn is_same_project(&self, other: &Self) -> bool {
        is_same_folder(&self.checkout.repository, &other.checkout.repository)
            || self.follows(other)
            || other.follows(self)
            || self.shares_bare_origin_with(other)
    }

    /// Tells whether this clone fetches from the other one, or from the other's main remote.
    fn follows(&self, other: &Self) -> bool {
        if let Some(origin) = &self.origin_folder
            && is_same_folder(origin, &other.checkout.repository)
        {
            return true;
        }
        other.remotes.first().is_some_and(|remote| has_namesake(&self.remotes, remote))
    }

    /// Tells whether both were cloned from one bare repository, such as `/srv/shop.git`, which acts
    /// as their server.
    fn shares_bare_origin_with(&self, other: &Self) -> bool {
        let Some(origin) = &self.origin_folder else { return false };
        self.origin_folder == other.origin_folder && origin.join("HEAD").is_file()
    }
}

fn root_of(note: &Frontmatter) -> Option<&str> {
    note.text(Key::Repository).or(note.text(Key::Cwd))
}

/// Tells whether one of `remotes` has the same last name as `remote`, as a fork or a mirror does.
fn has_namesake(remotes: &[String], remote: &str) -> bool {
    let name = git::repository_name(remote);
    remotes.iter().any(|own| git::repository_name(own).eq_ignore_ascii_case(name))
}

fn is_same_folder(a: &Path, b: &Path) -> bool {
    same_file::is_same_file(a, b).unwrap_or(false)
}
