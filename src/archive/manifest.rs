//! Reads and writes `sessnote.json`, which records where an archived session came from, and the
//! lengths and checksums of its files.
//!
//! Release 0.2 wrote no manifest, so every field may be missing.

use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::folder::SessionFolder;
use crate::files::{self, Symlinks};

const LARGEST_FILE: u64 = 16 << 20;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// The agent's folder that the session belongs to. It starts with `~` if it is in the home
    /// folder, so that it still holds on a new machine.
    pub profile: Option<PathBuf>,
    /// Each file's length at the last export with the archive on. A hard link goes on growing after
    /// the archive is turned off, and is cut back to this.
    pub lengths: BTreeMap<String, u64>,
    /// The hash of each file as it is stored. They are added once the agent has deleted the
    /// session, since the files change until then.
    pub checksums: BTreeMap<String, u64>,
}

impl Manifest {
    /// A missing manifest reads as an empty one. A damaged one is an error.
    pub fn read(folder: &SessionFolder) -> io::Result<Self> {
        match files::read(&folder.manifest_path(), Symlinks::Follow, LARGEST_FILE) {
            Ok(bytes) => Ok(serde_json::from_slice(&bytes)?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(error),
        }
    }

    /// Every hook writes this file, so it is overwritten in place. Truncating or replacing it would
    /// make the file system flush it, which takes longer than the rest of the archive's work.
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
