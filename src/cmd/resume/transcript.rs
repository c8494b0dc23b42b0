//! Finds the transcript to resume in any of the agents' profiles, or restores it from the archive.
//!
//! A profile is a folder in which an agent keeps its settings and transcripts, such as `~/.claude`.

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
    /// The id in the file's name, by which the agent finds it whatever the records say.
    pub id: SessionId,
    pub found: Found,
    /// The profile that holds the transcript.
    pub profile: PathBuf,
    /// That profile also has older or shorter transcripts of the session.
    pub has_copies: bool,
}

/// Returns the one session whose id or short id begins with `start`, such as `7c1e`. `notes` are
/// the notes whose ids begin that way.
pub fn find_or_restore(
    start: &str,
    notes: &[SessionNote],
    settings: &Settings,
) -> Result<Resumable> {
    let archive = Archive::new(settings);
    let present = in_any_profile(start, settings);
    let archived = archive.matching(start);
    let mut ids: Vec<_> = present.iter().map(|resumable| &resumable.id).collect();
    ids.extend(archived.iter().map(|session| &session.id));
    let id = the_only_session(start, notes, &ids)?;

    let resumable = if let Some(resumable) = furthest(present) {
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

/// Lists the sessions whose id or short id begins with `start`, once for each profile that has
/// them.
fn in_any_profile(start: &str, settings: &Settings) -> Vec<Resumable> {
    let profiles = Profiles::new(settings);
    let mut sessions = Vec::new();
    for &source in source::ALL {
        for profile in profiles.all(source.agent()) {
            sessions.extend(in_profile(source, &profile, start));
        }
    }
    sessions
}

fn in_profile(source: &'static dyn Source, profile: &Path, start: &str) -> Vec<Resumable> {
    let mut transcripts = source.discover(profile);
    transcripts.retain(|found| {
        found.id.as_ref().is_some_and(|id| source.agent().id_starts_with(id, start))
    });
    let mut sessions = Vec::new();
    for found in discover::once_each(transcripts.clone()) {
        let Some(id) = found.id.clone() else { continue };
        let has_copies = transcripts.iter().filter(|other| other.id == found.id).count() > 1;
        sessions.push(Resumable { source, id, found, profile: profile.to_owned(), has_copies });
    }
    sessions
}

/// Picks the most up-to-date copy. Of equal copies, the first wins.
fn furthest(copies: Vec<Resumable>) -> Option<Resumable> {
    let transcripts = copies.iter().map(|copy| copy.found.clone()).collect();
    let furthest = discover::once_each(transcripts).pop()?;
    copies.into_iter().find(|copy| copy.found.path == furthest.path)
}

/// Fails unless the notes and the transcripts that were found all belong to one session.
fn the_only_session(
    start: &str,
    notes: &[SessionNote],
    transcripts: &[&SessionId],
) -> Result<SessionId> {
    let mut ids = Vec::new();
    let mut candidates = Vec::new();
    for note in notes {
        ids.push(SessionId::new(note.property(Key::SessionId)));
        candidates.push(find::describe(note));
    }
    for &id in transcripts {
        if !ids.contains(id) {
            ids.push(id.clone());
            candidates.push(id.to_string());
        }
    }
    if candidates.len() > 1 {
        bail!(find::Ambiguous { start: start.into(), candidates });
    }
    let Some(id) = ids.pop() else {
        bail!(
            "no note, transcript or archive has a session {start:?}, so there is nothing to resume \
             or `show`; `sessnote log` lists the ids"
        );
    };
    Ok(id)
}

fn restore(
    session: &ArchivedSession,
    archive: &Archive<'_>,
    settings: &Settings,
) -> Result<Resumable> {
    let ArchivedSession { source, id, profile, .. } = session;
    // The list of profiles may have been lost, so this one may not have been searched.
    if let Some(present) = in_profile(*source, profile, id.as_str()).pop() {
        return Ok(present);
    }
    if !settings.archive {
        archive.stop_recording(*source, id)?;
    }
    let path = session.restore()?;
    output::complain(format_args!("restored {} from the archive", path.display()));
    if settings.archive {
        // Archiving the restored file now means that the next hook need not decompress the old
        // copy. If this fails, that hook tries again.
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

/// Makes sure that the agent also has the session that this one was forked from, and so on back.
fn restore_ancestors(fork: &Resumable, archive: &Archive<'_>, settings: &Settings) -> Result<()> {
    let source = fork.source;
    let mut seen = vec![fork.id.clone()];
    let mut transcript = fork.found.path.clone();
    while let Some(id) = (source.resuming().parent)(&transcript)
        && !seen.contains(&id)
    {
        let parent = if let Some(present) = in_profile(source, &fork.profile, id.as_str()).pop() {
            present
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
