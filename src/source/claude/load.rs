//! Reads a Claude Code transcript and its subagents' files into a session.

use std::io;

use super::metadata::SessionMetadata;
use super::record::ClaudePart;
use super::subagents::{self, SubagentCredit, SubagentSteps};
use super::translate::ClaudeTranslator;
use super::{copies, tools};
use crate::session::{Session, SessionId};
use crate::source::builder::SessionBuilder;
use crate::source::{Extras, Found, Transcript, jsonl};

/// Reads the session whose transcript is at `found.path`. `extras` says whether to read images and
/// subagents' reports too.
pub fn load(found: &Found, extras: Extras) -> io::Result<Transcript> {
    // A large file is read in several parts, in parallel. `damage` counts the unreadable lines.
    let (mut parts, mut damage) = jsonl::read(&found.path, || ClaudePart::new(extras))?;
    let mut metadata = SessionMetadata::default();
    let mut inline_steps = SubagentSteps::default();
    for part in &mut parts {
        metadata.extend(std::mem::take(&mut part.metadata));
        inline_steps.extend(std::mem::take(&mut part.subagent_steps));
    }

    let mut translator = ClaudeTranslator::default();
    let cwd = metadata.cwds.first().map_or("", String::as_str);
    translator.builder.start_in(cwd, !metadata.branches.is_empty());
    for record in parts.into_iter().flat_map(ClaudePart::into_records) {
        translator.add_record(record);
    }
    let ClaudeTranslator { mut builder, usage, turns, turn_ended, .. } = translator;

    builder.session.id = session_id(found, &metadata, &builder.session);
    builder.session.tokens = usage.total();
    metadata.apply_to(&mut builder.session);
    apply_task_notices(&mut builder, &mut metadata);
    disown_copied_edits(&mut builder, &metadata, found);

    let mut files = subagents::files(&found.path);
    files.extend(subagents::files_beside(&found.path, &builder));
    metadata.copied_from.retain(|id| id != builder.session.id.as_str());
    let credit = SubagentCredit::new(&mut builder, &turns);
    damage.add(credit.credit_all(&files, inline_steps, &metadata.copied_from));
    files.insert(0, found.path.clone());

    let lacks_subagents = builder.lacks_subagents(&files);
    let session = builder.finish();
    Ok(Transcript {
        is_subagent: metadata.has_sidechain && !session.has_conversation(),
        session,
        damage,
        files,
        lacks_subagents,
        turn_ids: metadata.turn_ids,
        turn_ended,
        ..Transcript::default()
    })
}

/// Returns the id in the file's name, else the one in its records, else one made from its first
/// record's id (all zeros if it has no records).
fn session_id(found: &Found, metadata: &SessionMetadata, session: &Session) -> SessionId {
    if let Some(id) = &found.id {
        return id.clone();
    }
    if let Some(id) = &metadata.session_id {
        return SessionId::new(id);
    }
    let first_record = session.records.first().map_or(0, |record| record.0);
    SessionId::new(&format!("{first_record:012x}"))
}

/// Applies the notices that a background command or subagent has ended. The tool call that started
/// it gets the command's outcome, or the subagent's final report.
fn apply_task_notices(builder: &mut SessionBuilder, metadata: &mut SessionMetadata) {
    for notice in metadata.task_notices.drain(..) {
        if let Some(state) = notice.state {
            builder.command_ended(notice.process, state);
        }
        if let Some((call, report)) = notice.report
            && let Some(event) = builder.event_of(call)
            && tools::starts_subagent(&builder.events()[event].kind)
        {
            builder.set_report(event, report);
        }
    }
}

/// A forked or background session starts with a copy of another session's records. This drops the
/// lines' text from the edits in that copy, so that only the original session counts as having
/// written the lines. For a background session, it also records which session is the original.
fn disown_copied_edits(builder: &mut SessionBuilder, metadata: &SessionMetadata, found: &Found) {
    let mut last_copied = metadata.last_copied;
    if metadata.in_background
        && let Some(&first) = metadata.uuids.first()
        && let Some((original, last)) = copies::find_original(&builder.session, &found.path, first)
    {
        builder.session.continues = Some(original);
        last_copied = Some(last);
    }
    if let Some(last) = last_copied {
        builder.disown_copied_edits(last);
    }
}
