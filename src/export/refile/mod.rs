//! Moves existing notes to the project that today's rules and settings give them.
//!
//! An ordinary export never does that, so that a note stays put when its repository goes.

mod threads;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use foldhash::HashMap;
use serde::Serialize;

use super::{Export, unredacted};
use crate::note::{Existing, Frontmatter, Key, Note, SessionNote, name};
use crate::redact::Redacted;
use crate::session::{Session, SessionId};
use crate::source::Found;
use crate::store::Lock;
use crate::vault::{Links, Snapshot, file_name};
use crate::{files, project};

const CHANGED: &str = "it changed meanwhile; run the command again";

/// A note that belongs to another project than the one that it is filed under.
pub struct Misfiled {
    pub session: SessionId,
    pub path: PathBuf,
    pub old_project: String,
    pub new_project: String,
    pub result: Result<Refiled>,
}

pub enum Refiled {
    MovedTo(PathBuf),
    Left(Reason),
}

/// Why a note stays where it is. JSON output uses these names.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    MovedByUser,
    ProjectEdited,
    Linked,
    NameTaken,
    Unrecognised,
}

impl Export<'_> {
    /// Refiles every note in the vault, whether or not its transcript is among `found`.
    pub fn refile(&self, found: &[Found]) -> Vec<Misfiled> {
        let transcripts: HashMap<_, _> =
            found.iter().filter_map(|found| Some((found.id.as_ref()?, found))).collect();
        let check = |note: SessionNote| {
            let id = SessionId::new(note.property(Key::SessionId));
            let filing = self.filing_today(&note.front, transcripts.get(&id).copied())?;
            let (old, new) = (note.property(Key::Project), &filing.project().name);
            let admits = |name| self.policy.filter.admits(name, self.last_active(&note));
            (!name::is_same_project(old, new) && (admits(old) || admits(new)))
                .then(|| (note.path.clone(), id, old.to_owned(), filing))
        };
        let mut misfiled = self.vault.scan(check);
        misfiled.sort_by(|a, b| a.0.cmp(&b.0));
        let links = Links::new(threads::users_text);
        let refile = |(path, session, old_project, filing): (PathBuf, _, _, Redacted)| Misfiled {
            result: self.move_note(&path, &session, &filing, &links),
            new_project: filing.project().name.clone(),
            session,
            path,
            old_project,
        };
        misfiled.into_iter().map(refile).collect()
    }

    /// The project that a note would get now. `None` if nothing tells where its session ran.
    fn filing_today(&self, note: &Frontmatter, transcript: Option<&Found>) -> Option<Redacted> {
        let repository = unredacted(note, Key::Repository);
        let is_redacted = repository.is_none() && note.has(Key::Repository);
        let by_note = unredacted(note, Key::Cwd).filter(|_| !is_redacted).map(|cwd| Session {
            cwd: Some(cwd.to_owned()),
            branches: note.branches(),
            ..Session::default()
        });
        // Only a note that names no repository is worth opening its transcript for.
        let session = match by_note {
            Some(session) if repository.is_some() => session,
            _ => transcript
                .and_then(|found| self.load(found).ok()?)
                .map(|loaded| loaded.transcript.session)
                .or(by_note)?,
        };
        let project = project::recompute(session, repository, note, self.settings);
        Some(self.redactor.session(Session::default(), project))
    }

    /// In Unix seconds.
    fn last_active(&self, note: &SessionNote) -> i64 {
        let as_if_utc = note.updated().and_utc();
        let offset = self.settings.style.zone.local(as_if_utc).offset().local_minus_utc();
        as_if_utc.timestamp() - i64::from(offset)
    }

    fn move_note(
        &self,
        path: &Path,
        id: &SessionId,
        filing: &Redacted,
        links: &Links,
    ) -> Result<Refiled> {
        let (_lock, file) = self.open(path, id)?;
        let Existing::Ours(mut note) = Existing::parse(&file.text, id) else {
            return Ok(Refiled::Left(Reason::Unrecognised));
        };
        let target = self.vault.project_folder(&filing.project().name).join(&*file_name(path));
        if let Some(reason) = self.reason_to_stay(&note, path, &target, links) {
            return Ok(Refiled::Left(reason));
        }
        if !self.policy.dry_run {
            note.file_under(filing, &self.settings.style);
            if target != path {
                note.put_at(&self.vault.relative(&target));
            }
            self.save(&note.into_text(), &file, &target, id)?;
            self.vault.prune(&[], Some(path), &target, id);
        }
        Ok(Refiled::MovedTo(target))
    }

    fn reason_to_stay(
        &self,
        note: &Note,
        path: &Path,
        target: &Path,
        links: &Links,
    ) -> Option<Reason> {
        if !note.has_our_project() {
            Some(Reason::ProjectEdited)
        } else if path == target {
            // The user, or a run that was killed halfway, has brought it there already.
            None
        } else if !note.was_put_at(&self.vault.relative(path)) {
            Some(Reason::MovedByUser)
        } else if target.symlink_metadata().is_ok() {
            Some(Reason::NameTaken)
        } else {
            links.lead_to(path, &self.vault).then_some(Reason::Linked)
        }
    }

    /// Reads a note, with its session locked against the hook.
    fn open(&self, path: &Path, id: &SessionId) -> Result<(Option<Lock>, Snapshot)> {
        let lock = self.lock(id)?;
        let file = Snapshot::take(path).map_err(|cause| anyhow!("it cannot be read: {cause}"))?;
        Ok((lock, file.context(CHANGED)?))
    }

    fn save(&self, text: &str, old: &Snapshot, target: &Path, id: &SessionId) -> Result<()> {
        match self.vault.write(text.as_bytes(), Some(old), target, id.as_str()) {
            Ok(true) => Ok(()),
            Ok(false) => bail!(CHANGED),
            Err(error) => bail!(files::cause_and_remedy(&error)),
        }
    }
}

impl Reason {
    pub fn describe(self) -> &'static str {
        match self {
            Self::MovedByUser => "you moved or renamed it",
            Self::ProjectEdited => "you set its project",
            Self::Linked => "something links to it",
            Self::NameTaken => "a file of its name is there already",
            Self::Unrecognised => "it is damaged, or this release did not write it",
        }
    }
}
