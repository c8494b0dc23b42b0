//! Finds the transcript to resume in any of the agents' profiles, or restores it from the archive.
//!
//! A profile is a folder in which an agent keeps its settings and transcripts, such as `~/.claude`.
//! The archive is sessnote's store of transcripts, which keeps them after the agents delete their
//! own. A `Source` is the code that knows one agent's files. A short id is the abbreviated session
//! id that sessnote prints.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::archive::{Archive, ArchivedSession, LostLines, Original};
use crate::cmd::output;
use crate::config::Settings;
use crate::note::{Key, SessionNote};
use crate::query::find;
use crate::session::SessionId;
use crate::source::{self, Found, Source, discover};
use crate::store::Profiles;

/// A transcript in a place where its agent finds it.
pub struct Resumable {
    pub source: &'static dyn Source,
    /// The session id in the file's name. The agent finds a transcript by this id, even if the
    /// records inside the file carry another.
    pub id: SessionId,
    /// The transcript's file.
    pub found: Found,
    /// The profile that holds the transcript.
    pub profile: PathBuf,
    /// Whether the profile also has other transcripts of the same session.
    pub has_copies: bool,
}

/// Returns the transcript of the one session whose id or short id begins with `id_prefix`, such as
/// `7c1e`. It restores the transcript from the archive if no profile has it. `notes` are the notes
/// whose session ids match the same prefix.
pub fn find_or_restore(
    id_prefix: &str,
    notes: &[SessionNote],
    settings: &Settings,
) -> Result<Resumable> {
    let archive = Archive::new(settings);
    let in_profiles = in_any_profile(id_prefix, settings);
    let archived = archive.matching(id_prefix);
    let mut ids: Vec<_> = in_profiles.iter().map(|resumable| &resumable.id).collect();
    ids.extend(archived.iter().map(|session| &session.id));
    let id = only_session_id(id_prefix, notes, &ids)?;

    let resumable = if let Some(resumable) = most_up_to_date(in_profiles) {
        resumable
    } else if let Some(session) = archived.first() {
        restore(session, &archive, settings)?
    } else {
        let advice = if settings.archive {
            "The archive does not have it either"
        } else {
            "`sessnote install --archive` keeps transcripts from now on"
        };
        bail!(
            "this session's transcript has expired or is on another machine; \
             `sessnote show {id}` prints its note. {advice}"
        );
    };
    restore_ancestors(&resumable, &archive, settings)?;
    Ok(resumable)
}

/// Lists the sessions whose id or short id begins with `id_prefix`. A session is listed once for
/// each profile that has it.
fn in_any_profile(id_prefix: &str, settings: &Settings) -> Vec<Resumable> {
    let profiles = Profiles::new(settings);
    let mut sessions = Vec::new();
    for &source in source::ALL {
        for profile in profiles.all(source.agent()) {
            sessions.extend(in_profile(source, &profile, id_prefix));
        }
    }
    sessions
}

/// Returns the most up-to-date transcript of each session in `profile` that matches `id_prefix`.
fn in_profile(source: &'static dyn Source, profile: &Path, id_prefix: &str) -> Vec<Resumable> {
    let mut transcripts = source.discover(profile);
    transcripts.retain(|found| {
        found.id.as_ref().is_some_and(|id| source.agent().id_starts_with(id, id_prefix))
    });
    let mut sessions = Vec::new();
    for found in discover::once_each(transcripts.clone()) {
        let Some(id) = found.id.clone() else { continue };
        let has_copies = transcripts.iter().filter(|other| other.id == found.id).count() > 1;
        sessions.push(Resumable { source, id, found, profile: profile.to_owned(), has_copies });
    }
    sessions
}

/// Picks the most up-to-date of one session's transcripts. In a tie, the earliest in the list wins.
fn most_up_to_date(copies: Vec<Resumable>) -> Option<Resumable> {
    let transcripts = copies.iter().map(|copy| copy.found.clone()).collect();
    let most_up_to_date = discover::once_each(transcripts).pop()?;
    copies.into_iter().find(|copy| copy.found.path == most_up_to_date.path)
}

/// Returns the session id that all the notes and transcripts share. Fails if there are several ids
/// or none. Each of `notes` is taken to be of a different session. `id_prefix` is only for the
/// error message.
fn only_session_id(
    id_prefix: &str,
    notes: &[SessionNote],
    transcript_ids: &[&SessionId],
) -> Result<SessionId> {
    let mut ids = Vec::new();
    let mut candidates = Vec::new();
    for note in notes {
        ids.push(SessionId::new(note.property(Key::SessionId)));
        candidates.push(find::describe(note));
    }
    for &id in transcript_ids {
        if !ids.contains(id) {
            ids.push(id.clone());
            candidates.push(id.to_string());
        }
    }
    if candidates.len() > 1 {
        bail!(find::Ambiguous { start: id_prefix.into(), candidates });
    }
    let Some(id) = ids.pop() else {
        bail!(
            "no note, transcript or archive has a session {id_prefix:?}, so there is nothing to \
             resume or `show`; `sessnote log` lists the ids"
        );
    };
    Ok(id)
}

/// Copies an archived transcript back into the profile that it came from, unless it is still there.
fn restore(
    session: &ArchivedSession,
    archive: &Archive<'_>,
    settings: &Settings,
) -> Result<Resumable> {
    let ArchivedSession { source, id, profile, .. } = session;
    // The session's profile may not have been searched yet, because sessnote's stored list of
    // profiles may have been lost.
    if let Some(existing) = in_profile(*source, profile, id.as_str()).pop() {
        return Ok(existing);
    }
    if !settings.archive {
        // The archive is off, so its hard links become copies, which the resumed session cannot
        // extend.
        archive.stop_recording(*source, id)?;
    }
    let path = session.restore()?;
    output::complain(format_args!("restored {} from the archive", path.display()));
    if settings.archive {
        // The restored file is archived now, so that the agent's next run of `sessnote hook` need
        // not decompress the old archived copy. A failure is ignored, because that run tries again.
        let original = Original { source: *source, id, transcript: &path, profile: Some(profile) };
        let _ = archive.keep(original, LostLines::Keep);
    }
    Ok(Resumable {
        source: *source,
        id: id.clone(),
        found: Found { id: Some(id.clone()), ..Found::at(path) },
        profile: profile.clone(),
        has_copies: false,
    })
}

/// Restores the session that `fork` was forked from, that session's parent, and so on, if the agent
/// reads their transcripts too, as only Codex does. It does nothing for any other session.
fn restore_ancestors(fork: &Resumable, archive: &Archive<'_>, settings: &Settings) -> Result<()> {
    let source = fork.source;
    let mut seen = vec![fork.id.clone()];
    let mut transcript = fork.found.path.clone();
    while let Some(id) = (source.resuming().parent)(&transcript)
        && !seen.contains(&id)
    {
        let parent = if let Some(existing) = in_profile(source, &fork.profile, id.as_str()).pop() {
            existing
        } else if let Some(archived) = archive.get(source, &id) {
            restore(&archived, archive, settings)?
        } else {
            bail!(
                "{} cannot continue this fork without the session {id}, whose transcript is gone; \
                 `sessnote show {}` prints the fork's note",
                source.agent().name,
                fork.id
            );
        };
        transcript = parent.found.path;
        seen.push(id);
    }
    Ok(())
}
