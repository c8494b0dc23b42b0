//! Describes what Codex needs in order to resume a fork.
//!
//! A fork copies nothing. Its first line points into its parent's rollout (transcript file), and
//! without that file Codex refuses to resume the fork.

use std::path::Path;

use super::Codex;
use crate::session::SessionId;
use crate::source::json::Json;
use crate::source::resuming::Resuming;
use crate::source::{Source, jsonl};

pub const RESUMING: Resuming = Resuming { parent, ..Resuming::BY_ID };

fn parent(transcript: &Path) -> Option<SessionId> {
    let id = Codex.id_in_path(transcript);
    // After a rewind a session has several rollouts. All are checked, since the oldest may be the
    // only one that names the parent.
    let mut rollouts = Codex.files(transcript);
    rollouts.retain(|rollout| Codex.id_in_path(rollout) == id);
    for rollout in rollouts {
        if let Ok((Some(Some(parent)), _)) = jsonl::find_map(&rollout, |line| Some(base_of(line))) {
            return Some(parent);
        }
    }
    None
}

fn base_of(first_line: Json<'_>) -> Option<SessionId> {
    let [forked_from, base] = first_line.get("payload").pick(["forked_from_id", "history_base"]);
    if !base.is_object() {
        return None;
    }
    Some(SessionId::new(&forked_from.text()?))
}
