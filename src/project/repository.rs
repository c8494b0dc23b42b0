//! Decides whether a note's session worked in a given repository on this machine.
//!
//! A note's properties record its repository's folder, its remote and an "early commit", which is
//! the oldest commit in the reflog. None of these is proof alone: a folder can be reused, a remote
//! can be renamed, and projects that were cloned from one template share their early commits.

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

/// The repository that contains a given folder, against which notes are compared. A folder outside
/// git counts as a repository of its own.
pub struct Repository {
    /// The top of the main repository, or the given folder itself if it is outside git.
    pub root: PathBuf,
    /// The top of the working tree that contains the given folder, which may be a linked worktree.
    /// It is `None` outside git.
    pub checkout: Option<PathBuf>,
    /// The project that a session started in the folder would have.
    pub project: Project,
    /// `root` as it was given, and with its symbolic links resolved.
    root_spellings: [String; 2],
    /// The user's home folder.
    home: PathBuf,
    /// The git repository that holds the folder, or `None` outside git.
    own_clone: Option<LocalClone>,
    branch: OnceLock<Option<String>>,
    default_branch: OnceLock<Option<String>>,
    /// Asks git whether this repository contains a commit.
    commits: Mutex<CommitLookup>,
    /// A cache from each repository folder that a note has named to the git repository that is in
    /// that folder now, if any.
    clones: Mutex<HashMap<String, Option<Arc<LocalClone>>>>,
}

/// Whether a note's session worked in a given repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// The session worked in this repository, or probably did.
    Same,
    /// There is no way to tell. The note's folder is not on this machine, the remotes cannot be
    /// compared, and the project's name does not match.
    Unknown,
    /// The session worked in a different repository.
    Other,
}

/// A git repository on this machine, and where it came from.
struct LocalClone {
    checkout: Checkout,
    /// Each remote as `host/path`, with `origin` first.
    remotes: Vec<String>,
    /// The folder that the repository was cloned from, if `origin` is a local path.
    origin_folder: Option<PathBuf>,
    early_commit: Option<String>,
}

impl Repository {
    /// Returns the repository that contains `folder`, an absolute path that need not exist.
    pub fn at(folder: &Path, settings: &Settings) -> Self {
        let project = super::of_folder(&path::to_text(folder), settings);
        let root = PathBuf::from(project.repository.as_ref().unwrap_or(&project.cwd));
        let real_root = std::fs::canonicalize(&root).unwrap_or_else(|_| root.clone());
        let own = LocalClone::around(folder, &settings.dirs.home);
        let checkout = own.as_ref().map(|own| own.checkout.root.clone());
        Self {
            root_spellings: [path::to_text(&root), path::to_text(&real_root)],
            home: settings.dirs.home.clone(),
            commits: Mutex::new(CommitLookup::new(checkout.clone().unwrap_or_default())),
            branch: OnceLock::new(),
            default_branch: OnceLock::new(),
            clones: Mutex::default(),
            own_clone: own,
            checkout,
            root,
            project,
        }
    }

    /// Returns the branch that is checked out.
    pub fn branch(&self) -> Option<&str> {
        self.branch.get_or_init(|| self.own_clone.as_ref()?.checkout.branch()).as_deref()
    }

    /// Returns the branch that pull requests are merged into, if git has recorded it.
    pub fn default_branch(&self) -> Option<&str> {
        self.default_branch
            .get_or_init(|| self.own_clone.as_ref()?.checkout.default_branch())
            .as_deref()
    }

    /// Tells whether a branch is the default branch that git has recorded, or has a usual default
    /// name such as `main`.
    pub fn is_default_branch(&self, branch: &str) -> bool {
        text::is_default_branch(branch) || self.default_branch() == Some(branch)
    }

    /// Returns each remote as `host/path`, with `origin` first.
    pub fn remotes(&self) -> &[String] {
        self.own_clone.as_ref().map_or(&[], |own| &own.remotes)
    }

    /// Returns a file's path from the top of the checkout with forward slashes, as notes and git
    /// spell it. Outside git, `root` serves as that top. Returns `None` for a file that is not
    /// below the top.
    pub fn relative(&self, file: &Path) -> Option<String> {
        let top = path::to_text(self.checkout.as_ref().unwrap_or(&self.root));
        AnyPath::new(&path::to_text(file)).below(&AnyPath::new(&top))
    }

    /// Tells whether an absolute path lies in this checkout or in the repository's main checkout.
    pub fn contains(&self, file: &str) -> bool {
        let file = AnyPath::new(file);
        let mut tops = self.root_spellings.iter().chain(&self.project.checkout);
        tops.any(|top| file.starts_with(&AnyPath::new(top)))
    }

    /// Tells whether the note's session worked in this repository. That includes another clone of
    /// the repository, and the repository before it was moved or renamed.
    pub fn owns(&self, note: &Frontmatter) -> bool {
        if root_of(note).is_some_and(|root| self.has_root(root)) {
            return !self.contradicts(note);
        }
        let Some(own) = &self.own_clone else { return false };
        if !self.has_remote_of(note) && self.holds_early_commit_of(note) != Some(true) {
            return false;
        }
        // The note's repository shares a remote or an early commit with this repository. So do two
        // projects that were cloned from one template, so more evidence is needed.
        let is_same_project = match self.clone_of(note) {
            Some(other) => own.is_same_project(&other),
            None => !self.remote_names_differ(note),
        };
        is_same_project || self.holds_commit_made_by(note)
    }

    /// Works like [`Self::owns`], but also accepts a note whose project has this repository's name
    /// when there is nothing else to compare, as for a note from another machine with no remote.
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

    /// Tells whether the remote and the commits that a note records show that its session worked in
    /// a different repository. The folder that the note records is ignored.
    pub(super) fn contradicts(&self, note: &Frontmatter) -> bool {
        let Some(own) = &self.own_clone else { return false };
        if self.has_remote_of(note) {
            return false;
        }
        match self.holds_early_commit_of(note) {
            Some(true) => false,
            // A missing early commit is evidence only in a full clone. A shallow clone lacks old
            // commits anyway.
            Some(false) if !own.checkout.is_shallow() => !self.holds_commit_made_by(note),
            _ => self.remote_names_differ(note),
        }
    }

    fn has_root(&self, folder: &str) -> bool {
        let folder = AnyPath::new(folder);
        self.root_spellings.iter().any(|own| AnyPath::new(own) == folder)
    }

    fn has_remote_of(&self, note: &Frontmatter) -> bool {
        let Some(remote) = note.text(Key::Remote) else { return false };
        self.remotes().iter().any(|own| own.eq_ignore_ascii_case(remote))
    }

    /// Tells whether the note and this repository both have a remote, and no remote here has the
    /// same last component as the note's. `acme/shop` differs from `acme/blog`, but not from its
    /// fork `dev/shop`.
    fn remote_names_differ(&self, note: &Frontmatter) -> bool {
        let Some(remote) = note.text(Key::Remote) else { return false };
        !self.remotes().is_empty() && !has_remote_named_like(self.remotes(), remote)
    }

    /// Tells whether this repository contains the note's early commit. Returns `None` if the note
    /// records none, or git cannot be run.
    fn holds_early_commit_of(&self, note: &Frontmatter) -> Option<bool> {
        let commit = note.text(Key::RepositoryCommit)?;
        if self.project.known_commit.as_deref() == Some(commit) {
            return Some(true);
        }
        self.holds(commit)
    }

    /// Tells whether this repository contains a commit that the note's session made.
    fn holds_commit_made_by(&self, note: &Frontmatter) -> bool {
        let mut hashes =
            note.list(Key::Commits).iter().map(|entry| SessionCommit::split_entry(entry).0);
        hashes.any(|hash| self.holds(hash) == Some(true))
    }

    /// Tells whether this repository contains the commit with this hash. Returns `None` if `commit`
    /// is not a hash, or git cannot be run.
    fn holds(&self, commit: &str) -> Option<bool> {
        self.commits.lock().ok()?.holds(commit)
    }

    /// Returns the clone that a note's session worked in, if it is still in the folder that the
    /// note names. The clone is recognised by its early commit.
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
    /// Returns the git repository that contains `folder`. `home` is the user's home folder.
    fn around(folder: &Path, home: &Path) -> Option<Self> {
        let checkout = Checkout::around(folder, home)?;
        Some(Self {
            remotes: checkout.remotes(),
            origin_folder: checkout.origin_folder(),
            early_commit: checkout.early_commit(),
            checkout,
        })
    }

    /// Tells whether two clones that share a remote or an early commit are the same project. Two
    /// clones of one template are not, once each has an `origin` of its own, even if both still
    /// list the template as a further remote.
    fn is_same_project(&self, other: &Self) -> bool {
        is_same_folder(&self.checkout.repository, &other.checkout.repository)
            || self.fetches_from(other)
            || other.fetches_from(self)
            || self.shares_bare_origin_with(other)
    }

    /// Tells whether this clone's `origin` is the folder of `other`, or this clone has a remote
    /// with the same repository name as the first remote of `other`.
    fn fetches_from(&self, other: &Self) -> bool {
        if let Some(origin) = &self.origin_folder
            && is_same_folder(origin, &other.checkout.repository)
        {
            return true;
        }
        other.remotes.first().is_some_and(|remote| has_remote_named_like(&self.remotes, remote))
    }

    /// Tells whether both clones were made from the same local bare repository, such as
    /// `/srv/shop.git`, which acts as their server.
    fn shares_bare_origin_with(&self, other: &Self) -> bool {
        let Some(origin) = &self.origin_folder else { return false };
        self.origin_folder == other.origin_folder && origin.join("HEAD").is_file()
    }
}

/// Returns the repository folder that a note records, or else its working directory.
fn root_of(note: &Frontmatter) -> Option<&str> {
    note.text(Key::Repository).or(note.text(Key::Cwd))
}

/// Tells whether one of `remotes` has the same last component as `remote`, as a fork or a mirror
/// does.
fn has_remote_named_like(remotes: &[String], remote: &str) -> bool {
    let name = git::repository_name(remote);
    remotes.iter().any(|own| git::repository_name(own).eq_ignore_ascii_case(name))
}

fn is_same_folder(a: &Path, b: &Path) -> bool {
    same_file::is_same_file(a, b).unwrap_or(false)
}
