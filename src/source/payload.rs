//! Reads the payload, which is the JSON that an agent sends to its hook on standard input.
//!
//! The hook can run before the agent has written the whole turn to its transcript. The payload
//! shows whether that is so, and may supply the missing last reply.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::json::{Cursor, Json};
use super::{ALL, Source, Transcript, discover, spans, values};
use crate::config::Settings;
use crate::files;
use crate::session::{Kind, Mark, SessionId, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookEvent {
    /// The agent has finished a turn. A payload that names no event also counts as `Stop`.
    Stop,
    /// An API error has ended the turn.
    StopFailure,
    /// The user has interrupted the turn. The agent sends no `Stop` for such a turn.
    Interrupt,
    SessionEnd,
    SessionStart,
    Other,
}

pub struct Payload {
    pub event: HookEvent,
    pub session_id: Option<SessionId>,
    transcript: Option<PathBuf>,
    pub cwd: Option<String>,
    /// When the agent started the hook.
    time: Option<Time>,
    /// The last block of text in the turn's reply, or the message of the error that ended the turn.
    last_message: Option<String>,
    /// A hash of the id that the agent gave to the turn's prompt.
    turn_id: Option<u64>,
}

impl Payload {
    /// Reads a payload. `None` means that the bytes are not, or not yet, a whole JSON object.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let text = files::decode_lossy(bytes);
        // PowerShell's pipe can add a byte-order mark to text that already has one.
        let text = text.trim_start_matches('\u{feff}');
        let json = Cursor::new(text.as_bytes()).value().ok().filter(|json| json.is_object())?;
        let [event, session_id, transcript, cwd, last_message, prompt_id, time] = json.pick([
            "hook_event_name",
            "session_id",
            "transcript_path",
            "cwd",
            "last_assistant_message",
            "prompt_id",
            "timestamp",
        ]);
        Some(Self {
            event: match &*event.bytes() {
                b"" | b"Stop" => HookEvent::Stop,
                b"StopFailure" => HookEvent::StopFailure,
                b"Interrupt" => HookEvent::Interrupt,
                b"SessionEnd" => HookEvent::SessionEnd,
                b"SessionStart" => HookEvent::SessionStart,
                _ => HookEvent::Other,
            },
            session_id: session_id.text().map(|id| SessionId::new(&id)),
            transcript: transcript.text().map(PathBuf::from),
            cwd: cwd.text(),
            time: values::time(time),
            last_message: if last_message.is_present() {
                Some(last_message.string())
            } else {
                None
            },
            turn_id: turn_id(prompt_id),
        })
    }

    /// Returns the path of the transcript that the payload names. If the payload names no
    /// transcript, returns the first file that lies where some agent would keep a session with the
    /// payload's id.
    pub fn transcript(&self, settings: &Settings) -> Option<PathBuf> {
        if let Some(path) = &self.transcript {
            return Some(settings.dirs.expand_home(path));
        }
        let id = self.session_id.as_ref()?;
        for source in ALL {
            let path = settings.home_of(source.agent()).join(source.usual_place(Path::new(""), id));
            if path.is_file() {
                return Some(path);
            }
        }
        None
    }

    /// Returns the agent that sent the payload, if anything in the payload identifies it.
    pub fn sender(&self) -> Option<&'static dyn Source> {
        if let Some((source, _)) = self.transcript.as_deref().and_then(discover::named_by) {
            return Some(source);
        }
        let has_time = self.time.is_some();
        ALL.iter().copied().find(|source| has_time && source.hooks().payloads_have_time)
    }

    /// Tells whether the payload has a turn id, and its event is not `SessionEnd`. If so, a
    /// transcript that is still missing or empty is worth waiting for.
    pub fn names_a_turn(&self) -> bool {
        self.event != HookEvent::SessionEnd && self.turn_id.is_some()
    }

    /// Tells whether the hook should wait for the agent to write more: the transcript lacks a part
    /// of this turn, such as its prompt, that the payload cannot supply.
    pub fn is_ahead_of(&self, transcript: &Transcript) -> bool {
        if self.event == HookEvent::SessionEnd || transcript.is_subagent {
            return false;
        }
        if self.interruption_is_pending(transcript) {
            return false;
        }
        // An agent that logs the start of each hook has caught up once its log reaches that time.
        if let Some((sent, written)) = self.time.zip(transcript.written_until) {
            return written < sent;
        }
        let last = transcript.session.last_kind();
        let is_answered = match last {
            Some(Kind::Mark(Mark::Interrupted)) => self.event == HookEvent::Interrupt,
            last => matches!(last, Some(Kind::Reply(_) | Kind::Mark(Mark::ApiError(_)))),
        };
        let prompt_is_missing = match self.turn_id {
            Some(id) if last.is_none() || !transcript.turn_ids.is_empty() => {
                !transcript.turn_ids.contains(&id)
            }
            // With no ids to compare, the prompt is missing if the transcript ends with a finished
            // turn whose reply is not the payload's.
            _ => is_answered && transcript.turn_ended && self.pending_reply(transcript).is_some(),
        };
        prompt_is_missing || (self.last_message.is_none() && last.is_some() && !is_answered)
    }

    /// Returns the reply, error or interruption that ended the turn according to the payload, if
    /// the transcript does not have it yet.
    pub fn pending_reply(&self, transcript: &Transcript) -> Option<Kind> {
        if self.interruption_is_pending(transcript) {
            return Some(Kind::Mark(Mark::Interrupted));
        }
        let clean = transcript.clean_reply.unwrap_or(spans::without_injected);
        let words = clean(self.last_message.as_deref()?);
        if words.is_empty() {
            return None;
        }
        // Slash commands and compactions of the context are skipped, because the agent may have run
        // them by itself since the reply.
        let mut kinds = transcript.session.events.iter().rev().map(|event| &event.kind);
        let mut last =
            kinds.find(|it| !matches!(it, Kind::Mark(Mark::Command(_) | Mark::Compacted)));
        if self.turn_is_missing_from(transcript) {
            last = None;
        }
        match (self.event, last) {
            (HookEvent::Stop, Some(Kind::Reply(reply))) if reply.ends_with(&words) => None,
            (HookEvent::Stop, _) => Some(Kind::Reply(words)),
            (HookEvent::StopFailure, Some(Kind::Mark(Mark::ApiError(_)))) => None,
            (HookEvent::StopFailure, _) => Some(Kind::Mark(Mark::ApiError(words))),
            _ => None,
        }
    }

    /// Tells whether the payload reports an interruption that the agent will write to the
    /// transcript only after the hook has returned.
    fn interruption_is_pending(&self, transcript: &Transcript) -> bool {
        self.event == HookEvent::Interrupt
            && transcript.records_interruption_late
            && !matches!(transcript.session.last_kind(), Some(Kind::Mark(Mark::Interrupted)))
    }

    /// Tells whether the transcript has turn ids, and the payload's turn id is not yet among them.
    fn turn_is_missing_from(&self, transcript: &Transcript) -> bool {
        let on_disk = &transcript.turn_ids;
        self.turn_id.is_some_and(|id| !on_disk.is_empty() && !on_disk.contains(&id))
    }
}

/// Hashes a `prompt_id`, which identifies a turn in both a payload and a transcript. Returns `None`
/// if the id is missing or empty.
pub(super) fn turn_id(json: Json<'_>) -> Option<u64> {
    let id = json.bytes();
    if id.is_empty() { None } else { Some(xxh3_64(&id)) }
}
