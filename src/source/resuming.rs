//! Describes what an agent needs, beyond a session's id, in order to continue that session.

use std::path::{Path, PathBuf};

use crate::session::SessionId;

pub struct Resuming {
    /// The command line that continues the transcript at a given path, with `{path}` in place of
    /// the path. It is `None` if the agent can resume only by id.
    pub by_path: Option<&'static [&'static str]>,
    /// Whether to always use `by_path`, because the agent resumes by id only from certain folders.
    pub prefers_path: bool,
    /// Given a transcript that has copies in other folders, returns the working directory from
    /// which the agent would resume that transcript and not one of the copies.
    pub folder_of_copy: fn(&Path) -> Option<PathBuf>,
    /// Given a transcript, returns the session that it was forked from, if the agent needs that
    /// session's files too in order to resume the transcript.
    pub parent: fn(&Path) -> Option<SessionId>,
}

impl Resuming {
    /// The defaults, for an agent that needs only the session's id.
    pub const BY_ID: Self =
        Self { by_path: None, prefers_path: false, folder_of_copy: |_| None, parent: |_| None };
}
