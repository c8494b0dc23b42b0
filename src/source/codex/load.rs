//! Reads a rollout (Codex's transcript file) into a session, together with the earlier rollouts
//! that it continues and the rollouts of its subagents.

use std::io;
use std::path::{Path, PathBuf};

use super::header::RolloutHeader;
use super::record::RolloutPart;
use super::translate::CodexTranslator;
use super::{history, reply, subagents};
use crate::source::{Damage, Extras, Found, Transcript, jsonl};

/// The result of reading one session's rollouts.
#[derive(Default)]
pub struct Rollouts {
    /// The translator that was given every record, and so holds the session built from them.
    pub translator: CodexTranslator,
    /// The counts of the lines that could not be read.
    pub damage: Damage,
    /// The files that were read: the session's rollouts, the newest first. Its subagents' rollouts
    /// are appended when they are read.
    pub files: Vec<PathBuf>,
}

impl Rollouts {
    /// Reads the session's rollouts from the oldest to the newest, which is the one at `path`.
    pub fn read(path: &Path, header: &RolloutHeader, extras: Extras) -> io::Result<Self> {
        let cwd = header.cwd.as_deref().unwrap_or_default();
        let mut translator = CodexTranslator::new(cwd, header.is_repository);
        let mut damage = Damage::default();
        let history = history::files(path, header)?;
        for file in history.iter().rev() {
            let (parts, more_damage) = jsonl::read(&file.path, || RolloutPart::new(extras))?;
            damage.add(more_damage);
            for record in parts.into_iter().flat_map(|part| part.records) {
                // An ordinal is a line's number in the session's history. A subagent's rollout
                // starts with copies of its parent's lines, which are skipped.
                if record.ordinal >= header.first_own_ordinal {
                    translator.builder.set_rewound(record.ordinal >= file.rewound_from);
                    translator.add_record(record);
                }
            }
        }
        translator.set_call_count();
        Ok(Self { translator, damage, files: history.into_iter().map(|file| file.path).collect() })
    }
}

/// Reads the session whose newest rollout is `found`. A subagent's rollout gives a session with no
/// events, because a subagent gets no note of its own.
pub fn load(found: &Found, extras: Extras) -> io::Result<Transcript> {
    let header = RolloutHeader::read(&found.path)?;
    let mut rollouts = if header.is_subagent {
        Rollouts { files: vec![found.path.clone()], ..Rollouts::default() }
    } else {
        Rollouts::read(&found.path, &header, extras)?
    };

    // Codex can import another agent's session. `original` is that agent's transcript.
    let imported_events = rollouts.translator.imported_events;
    let original = imported_events.and_then(|_| history::imported_from(&found.path, &header.id));
    let original_id = original.clone().and_then(|path| Found::at(path).id);
    let session = &mut rollouts.translator.builder.session;
    let is_only_a_copy = imported_events == Some(session.events.len());
    session.id = header.id;
    session.cwd = header.cwd.or(session.cwd.take());
    session.git = header.git;
    session.continues = header.forked_from.or(original_id);
    session.headless = header.headless;

    subagents::add_work_to_parent(&mut rollouts, &found.path);
    Ok(Transcript {
        lacks_subagents: rollouts.translator.builder.lacks_subagents(&rollouts.files),
        session: rollouts.translator.builder.finish(),
        damage: rollouts.damage,
        files: rollouts.files,
        is_subagent: header.is_subagent,
        copy_of: if is_only_a_copy { original } else { None },
        records_interruption_late: true,
        clean_reply: Some(reply::without_markup),
        ..Transcript::default()
    })
}
