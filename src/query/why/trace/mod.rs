//! Traces lines, a file, commits or a pull request to the exchanges that produced them.
//!
//! An exchange, or turn, is one prompt with its response. An edit is a tool call that changed a
//! file. A fingerprint is the stored hash of a line that an edit added. The question is what the
//! user asked `sessnote why` about.
//!
//! The fingerprints say which edit added a line, git says which commit has it, and the notes say
//! which session changed a file, made a commit or opened a pull request. Each [`Finding`] names one
//! exchange, with its [`Evidence`]. The parent module's `explain` later looks up the request and
//! the reason behind a finding.

mod commits;
mod excerpt;
mod files;
mod findings;
mod index;
mod lines;
mod makers;
mod matcher;
mod place;
mod pull_request;
mod reformatted;
#[cfg(test)]
mod tests;
mod unrecorded;

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::Result;
use chrono::NaiveDateTime;

pub use self::pull_request::PullRequest;
use crate::config::Settings;
use crate::git::{Commit, Git};
use crate::note::{CallPosition, Frontmatter, SessionNote};
use crate::project::Repository;
use crate::redact::Redactor;
use crate::session::Time;
use crate::vault::{Catalog, Vault};

/// How we know that an exchange produced the code, the strongest first. The JSON output uses these
/// names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// One of the session's edits added this very line, which is too long or rare to match by
    /// chance.
    Line,
    /// The line could match by chance, but the edit also added the lines around it, or added it to
    /// this same file. A line with no fingerprint, such as a blank one, also gets this evidence if
    /// one exchange wrote the lines on both sides.
    Neighbours,
    /// An edit added the line, which has since only been wrapped, joined or given other quotes.
    Reformatted,
    /// The session's note has the commit's hash. If a line was asked about, the session also
    /// changed the line's file.
    #[serde(rename = "commit_hash")]
    Hash,
    /// The session made a commit with the same subject, as before a rebase or a squash.
    #[serde(rename = "commit_subject")]
    Subject,
    /// The session opened the pull request, was linked to it, or worked on its branch.
    PullRequest,
    /// An edit moved the line or wrote it out again, shortly before the line's commit. Who first
    /// wrote the line is not known, so this is a guess.
    Repeated,
    /// An edit added the same line to another file or repository. This is a guess.
    #[serde(rename = "same_line_elsewhere")]
    Elsewhere,
    /// The session changed the file shortly before the lines were committed or saved, in a way that
    /// left no fingerprint. This is a guess.
    FileAndTime,
    /// The session changed the file.
    File,
}

impl Evidence {
    pub fn is_guess(self) -> bool {
        matches!(self, Self::Repeated | Self::Elsewhere | Self::FileAndTime)
    }
}

/// All that was found for one question.
#[derive(Default)]
pub struct Trace {
    /// The order of the findings depends on the question:
    ///
    /// - one line: the exchange that most likely wrote it, and then other sessions that wrote it;
    /// - a range of lines: the order of the file;
    /// - a file: the latest first;
    /// - a commit: the exchange that wrote the most lines first;
    /// - a range of commits or a pull request: the earliest first.
    pub findings: Vec<Finding>,
    /// The commits in question, the oldest first. For one line, this is the commit that `git blame`
    /// gives.
    pub commits: Vec<Arc<Commit>>,
    /// The question was about a range of commits or a pull request.
    pub is_series: bool,
    /// How many lines the commits added, without the blank ones.
    pub added_lines: usize,
    /// Each file with the number of its added lines that are credited to no session, the most
    /// first.
    pub unattributed: Vec<(String, usize)>,
    /// The commits that no session is known to have written or made.
    pub unattributed_commits: Vec<Arc<Commit>>,
    /// The session that made the commit of the one line in question. It is set only if `findings`
    /// is empty.
    pub committer: Option<Arc<SessionNote>>,
    /// The sessions that changed the file of the lines in question. They are listed only if
    /// `findings` is empty.
    pub file_changers: Vec<Finding>,
}

/// An exchange that wrote, changed or committed some of the code in question.
#[derive(Clone)]
pub struct Finding {
    /// The note of the exchange's session.
    pub note: Arc<SessionNote>,
    /// The exchange's number, counted from 1. It is `None` if the note does not show the exchange.
    pub turn: Option<usize>,
    /// Where in the exchange the tool call stands that wrote the most of the lines, if that is
    /// known.
    pub call: Option<CallPosition>,
    /// When the exchange began, or else the session, in the note's time zone.
    pub time: NaiveDateTime,
    pub evidence: Evidence,
    /// The file that `call` changed, as the note spells it. It is empty if there is none.
    pub file: String,
    /// All files in question that the exchange changed.
    pub files: Vec<String>,
    /// The user later rewound the conversation to a point before the call.
    pub is_rewound: bool,
    /// The numbers of the lines that the finding explains, if the question was about lines.
    pub lines: Vec<RangeInclusive<usize>>,
    /// The text of some of the lines that the call wrote. It comes from the checkout, unredacted.
    pub code: Vec<String>,
    /// How many of the lines in question the exchange wrote.
    pub written: usize,
    /// The commit that the finding is about. If its lines are in several, this is the first found.
    pub commit: Option<Arc<Commit>>,
}

/// Answers questions from the vault (the folder of notes) and git. The submodules add a method for
/// each kind of question: `lines`, `path`, `revision` and `pull_request`.
pub struct Tracer<'a> {
    settings: &'a Settings,
    vault: Vault,
    notes: Catalog,
    /// Recognises lines with secrets, for which no fingerprint is stored.
    redactor: Redactor,
    is_git_missing: Cell<bool>,
}

impl<'a> Tracer<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let vault = Vault::new(settings);
        Self {
            settings,
            notes: Catalog::new(&vault),
            vault,
            redactor: Redactor::new(&settings.redaction),
            is_git_missing: Cell::new(false),
        }
    }

    pub fn notes(&self) -> &Catalog {
        &self.notes
    }

    /// Tells whether a question was about a checkout, but git is not installed.
    pub fn is_git_missing(&self) -> bool {
        self.is_git_missing.get()
    }

    /// Opens git in the repository's checkout. Returns `None` if there is no checkout or git is not
    /// installed, and records the latter for [`Self::is_git_missing`].
    fn git(&self, repository: &Repository) -> Result<Option<Git>> {
        let Some(checkout) = &repository.checkout else { return Ok(None) };
        let git = Git::open(checkout)?;
        self.is_git_missing.set(git.is_none());
        Ok(git)
    }

    /// Returns one note for each session whose frontmatter `passes` accepts, the oldest first.
    fn notes_where(&self, passes: impl Fn(&Frontmatter) -> bool + Sync) -> Vec<Arc<SessionNote>> {
        let mut notes = self.notes.notes_where(passes);
        notes.sort_by_cached_key(|note| (note.created(), note.path.clone()));
        notes.into_iter().map(Arc::new).collect()
    }

    /// Converts a time to the time zone in which notes are written.
    fn in_note_zone(&self, time: Time) -> NaiveDateTime {
        self.settings.style.zone.local(time).naive_local()
    }
}
