//! Copies of notes, taken before anything of the user's is replaced.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::Data;
use crate::files;
use crate::session::SessionId;

const MOST_PER_SESSION: usize = 20;
const MOST_BYTES: u64 = 512 << 20;

impl Data {
    /// Returns only once the copy is on disk.
    pub fn back_up(&self, id: &SessionId, content: &[u8]) -> Result<PathBuf> {
        let folder = self.root.join("backups");
        let path = folder.join(format!("{id}.{:016x}.md", xxh3_64(content)));
        let write = || {
            let mut file = files::open_private(&path, OpenOptions::new().write(true))?;
            file.write_all(content)?;
            file.sync_all()
        };
        write().with_context(|| {
            format!(
                "left the note as it is, because no backup can be saved in {}",
                folder.display()
            )
        })?;
        drop_oldest(&folder, &format!("{id}."), &path);
        Ok(path)
    }
}

fn drop_oldest(folder: &Path, session_prefix: &str, newest: &Path) {
    let (mut bytes, mut of_session) = (0, 0);
    for (path, len) in newest_first(folder) {
        let is_this_sessions =
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(session_prefix));
        bytes += len;
        of_session += usize::from(is_this_sessions);
        if path != newest
            && (bytes > MOST_BYTES || (is_this_sessions && of_session > MOST_PER_SESSION))
        {
            let _ = fs::remove_file(path);
        }
    }
}

/// The files in a folder, newest first, each with its length.
fn newest_first(folder: &Path) -> Vec<(PathBuf, u64)> {
    let describe = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, entry.path(), metadata.len()))
    };
    let mut files: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(describe).collect();
    files.sort_unstable_by(|a, b| b.cmp(a));
    files.into_iter().map(|(_, path, len)| (path, len)).collect()
}
