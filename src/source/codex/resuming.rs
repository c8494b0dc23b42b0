//! Describes what Codex needs in order to resume a fork, a session that branches off a parent
//! session.
//!
//! Codex does not copy the parent's history into a fork. The fork's first line refers to the
//! parent's rollout (transcript file), and without that file Codex refuses to resume the fork.

use std::path::Path;

use super::Codex;
use crate::session::SessionId;
use crate::source::json::Json;
use crate::source::resuming::Resuming;
use crate::source::{Source, jsonl};

pub const RESUMING: Resuming = Resuming { parent, ..Resuming::BY_ID };

/// Returns the session that `transcript` was forked from, if Codex needs that session's rollout.
fn parent(transcript: &Path) -> Option<SessionId> {
    let id = Codex.id_in_path(transcript);
    // A session gets a further rollout each time the user undoes turns. All the rollouts are
    // checked, since the oldest may be the only one that names the parent.
    let mut rollouts = Codex.files(transcript);
    rollouts.retain(|rollout| Codex.id_in_path(rollout) == id);
    for rollout in rollouts {
        if let Ok((Some(Some(parent)), _)) =
            jsonl::find_map(&rollout, |line| Some(parent_in_header(line)))
        {
            return Some(parent);
        }
    }
    None
}

/// Returns the parent session that a rollout's first line names, but only if the line also has a
/// `history_base`, which means that the earlier history is in another file.
fn parent_in_header(first_line: Json<'_>) -> Option<SessionId> {
    let [forked_from, base] = first_line.get("payload").pick(["forked_from_id", "history_base"]);
    if !base.is_object() {
        return None;
    }
    Some(SessionId::new(&forked_from.text()?))
}
