//! A repository on this machine, and whether a note is about it.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use foldhash::HashMap;

use super::git::{self, Checkout};
use super::{is_here, text};
use crate::config::Settings;
use crate::note::{Frontmatter, Key, name};
use crate::path::AnyPath;
use crate::session::Project;

pub struct Repository {
    /// The top of the main repository, or the folder itself outside git.
    pub root: PathBuf,
    /// The top of the git checkout that holds the folder, which may be a worktree.
    pub checkout: Option<PathBuf>,
    /// The project that a session started in the folder would have.
    pub project: Project,
    /// `root` as it was given, and with its symbolic links resolved.
    spellings: [String; 2],
    remotes: Vec<String>,
    branch: Option<String>,
    commits: Option<Mutex<Commits>>,
}

impl Repository {
    /// The repository around an absolute path, which need not exist.
    pub fn at(folder: &Path, settings: &Settings) -> Self {
        let project = super::of_folder(&text(folder), settings);
        let root = PathBuf::from(project.repository.as_ref().unwrap_or(&project.cwd));
        let real = std::fs::canonicalize(&root).unwrap_or_else(|_| root.clone());
        let checkout = Checkout::around(folder, &settings.dirs.home);
        Self {
            spellings: [text(&root), text(&real)],
            remotes: checkout.as_ref().map(Checkout::remotes).unwrap_or_default(),
            branch: checkout.as_ref().and_then(Checkout::branch),
            commits: checkout.as_ref().map(|c| Mutex::new(Commits::new(c.common_dir.clone()))),
            checkout: checkout.map(|checkout| checkout.root),
            root,
            project,
        }
    }

    /// The branch that is checked out.
    pub fn branch(&self) -> Option<&str> {
        self.branch.as_deref()
    }

    /// A file's path from the top of the checkout with forward slashes, as notes and git spell it.
    pub fn relative(&self, file: &Path) -> Option<String> {
        let top = text(self.checkout.as_ref().unwrap_or(&self.root));
        AnyPath::new(&text(file)).below(&AnyPath::new(&top))
    }

    /// Whether the note's session worked in this repository: at this path, or in a clone of it or
    /// before a rename, as its remote or a commit shows.
    pub fn owns(&self, note: &Frontmatter) -> bool {
        let is_at = |root| self.spellings.iter().any(|own| AnyPath::new(own) == AnyPath::new(root));
        let has_remote = |remote| self.remotes.iter().any(|own| own.eq_ignore_ascii_case(remote));
        root_of(note).is_some_and(is_at)
            || note.text(Key::Remote).is_some_and(has_remote)
            || note.text(Key::RepositoryCommit).is_some_and(|commit| self.holds(commit))
    }

    /// Like [`Self::owns`], but also accepts a note with the same project name, if its folder is
    /// not on this machine and there are no remotes to compare. A history that was exported without
    /// its checkouts has nothing else to go by.
    pub fn probably_owns(&self, note: &Frontmatter) -> bool {
        let is_namesake = |project| name::is_same_project(project, &self.project.name);
        let is_comparable = note.has(Key::Remote) && !self.remotes.is_empty();
        self.owns(note)
            || (!is_comparable
                && note.text(Key::Project).is_some_and(is_namesake)
                && !root_of(note).is_some_and(is_here))
    }

    fn holds(&self, commit: &str) -> bool {
        let commits = self.commits.as_ref().and_then(|commits| commits.lock().ok());
        git::is_hash(commit) && commits.is_some_and(|mut commits| commits.contains(commit))
    }
}

fn root_of(note: &Frontmatter) -> Option<&str> {
    note.text(Key::Repository).or(note.text(Key::Cwd))
}

/// Asks git which commits a repository holds: one process, started on first use, once per commit.
struct Commits {
    git_dir: PathBuf,
    git: Option<Child>,
    known: HashMap<String, bool>,
}

impl Commits {
    fn new(git_dir: PathBuf) -> Self {
        Self { git_dir, git: None, known: HashMap::default() }
    }

    fn contains(&mut self, hash: &str) -> bool {
        if let Some(&is_held) = self.known.get(hash) {
            return is_held;
        }
        let is_held = self.ask(hash).is_some_and(|kind| kind.trim() == "commit");
        self.known.insert(hash.to_owned(), is_held);
        is_held
    }

    fn ask(&mut self, hash: &str) -> Option<String> {
        if self.known.is_empty() {
            self.git = Command::new("git")
                .arg("--git-dir")
                .arg(&self.git_dir)
                .args(["cat-file", "--batch-check=%(objecttype)"])
                // A partial clone would otherwise ask its remote for each commit that it lacks.
                .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "none")])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .ok();
        }
        let (git, mut answer) = (self.git.as_mut()?, String::new());
        git.stdin.as_mut()?.write_all(format!("{hash}\n").as_bytes()).ok()?;
        BufReader::new(git.stdout.as_mut()?).read_line(&mut answer).ok()?;
        Some(answer)
    }
}

impl Drop for Commits {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.git.as_mut().map(Child::wait);
    }
}
