//! Reads and writes `sessnote.json`, which records where an archived session came from, and the
//! lengths and checksums of its files.
//!
//! sessnote 0.2 wrote no manifest, so every field may be missing.

use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::folder::SessionFolder;
use crate::files::{self, Symlinks};

const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// The agent's folder that the session came from, such as `~/.claude`. The home folder is
    /// written as `~`, so that the path is still right on a new machine.
    pub profile: Option<PathBuf>,
    /// Each file's length in bytes when it was last archived, by its path in the session's folder.
    /// An archived log that is a hard link to the agent's log goes on growing after the user turns
    /// the archive off. The next export replaces that link with a copy of the log's first bytes, up
    /// to this length. The agent's own log is not changed.
    pub lengths: BTreeMap<String, u64>,
    /// The hash of each file's bytes on disk, by its path in the session's folder. The hashes are
    /// added once the agent has deleted the session, since the files change until then.
    pub checksums: BTreeMap<String, u64>,
}

impl Manifest {
    /// Reads a session's manifest. A missing file reads as an empty manifest, and a damaged file is
    /// an error.
    pub fn read(folder: &SessionFolder) -> io::Result<Self> {
        match files::read(&folder.manifest_path(), Symlinks::Follow, MAX_FILE_BYTES) {
            Ok(bytes) => Ok(serde_json::from_slice(&bytes)?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(error),
        }
    }

    /// Overwrites the manifest in place, for speed, since this runs after each of the agent's
    /// turns. Truncating or replacing the file would make the file system flush it, which takes
    /// longer than the rest of the archive's work.
    pub fn write(&self, folder: &SessionFolder) -> io::Result<()> {
        let mut text = serde_json::to_vec(self)?;
        let mut file =
            files::open_private(&folder.manifest_path(), OpenOptions::new().write(true))?;
        // The text is padded with spaces to the old length, so that one write leaves valid JSON.
        let old_len = usize::try_from(file.metadata()?.len()).unwrap_or(0);
        text.resize(text.len().max(old_len), b' ');
        file.write_all(&text)
    }
}
