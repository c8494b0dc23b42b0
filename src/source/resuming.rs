//! Describes what an agent needs, beyond a session's id, in order to continue that session.

use std::path::{Path, PathBuf};

use crate::session::SessionId;

pub struct Resuming {
    /// The command line that continues one given transcript, with `{path}` for its path.
    pub by_path: Option<&'static [&'static str]>,
    /// Whether to always use `by_path`, because the agent finds an id only in some folders.
    pub prefers_path: bool,
    /// Returns the folder to start in so that the agent takes this transcript, and not another
    /// copy of its session.
    pub folder_of_copy: fn(&Path) -> Option<PathBuf>,
    /// Returns the session whose files the agent also reads when it continues this transcript.
    pub parent: fn(&Path) -> Option<SessionId>,
}

impl Resuming {
    /// The defaults, for an agent that needs only the session's id.
    pub const BY_ID: Self =
        Self { by_path: None, prefers_path: false, folder_of_copy: |_| None, parent: |_| None };
}
