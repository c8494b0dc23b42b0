//! Copies an archived session back to the agent's folder that it came from, if its files are
//! undamaged.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Error, Result, anyhow};

use super::manifest::Manifest;
use super::{ArchivedSession, file};
use crate::files;

impl ArchivedSession {
    /// Copies the session's files back, and returns the path of the restored transcript. A file
    /// that the agent still has is left alone.
    pub fn restore(&self) -> Result<PathBuf> {
        let _lock = self.folder.lock()?;
        let manifest = Manifest::read(&self.folder)
            .map_err(|error| damaged_error(&self.folder.manifest_path(), &error))?;
        // Every file is first verified and written to a temporary file, a "draft". The drafts are
        // then renamed, the transcript last, so the agent never sees an incomplete session.
        // `Source::files` lists the transcript first, which is why its list is reversed.
        let mut drafts = Vec::new();
        for path in self.source.files(&self.found.path).into_iter().rev() {
            let target = self.original_of(&path);
            if !path.is_file() || target.symlink_metadata().is_ok() {
                continue;
            }
            let content = self
                .verified_content(&path, &manifest)
                .map_err(|error| damaged_error(&path, &error))?;
            // The modification time is set to now, because the agent's cleanup deletes old files.
            let draft = file::write_draft(&target, &content[..], SystemTime::now())
                .map_err(|error| write_error(&target, &error))?;
            drafts.push((draft, target));
        }
        for (draft, target) in drafts {
            draft.create(&target).map_err(|error| write_error(&target, &error))?;
        }
        Ok(self.original_of(&self.found.path))
    }

    /// Returns a file's decompressed bytes. Fails if the archive's manifest has a checksum for the
    /// file and the file does not match it.
    fn verified_content(&self, path: &Path, manifest: &Manifest) -> io::Result<Vec<u8>> {
        if let Some(&checksum) = manifest.checksums.get(&self.folder.manifest_key(path))
            && checksum != file::checksum(path)?
        {
            return Err(io::Error::other("its checksum is wrong"));
        }
        file::content(path)
    }
}

fn damaged_error(path: &Path, error: &io::Error) -> Error {
    anyhow!(
        "{} is damaged or cannot be read ({}), so nothing was restored; put it back from a backup, \
         or read the session's note with `sessnote show`",
        path.display(),
        files::cause(error)
    )
}

fn write_error(target: &Path, error: &io::Error) -> Error {
    anyhow!("cannot restore {}: {}", target.display(), files::cause_and_remedy(error))
}
