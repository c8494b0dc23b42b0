//! Reads and writes the file of a project note, or "page", which lists the sessions of one project.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow};

use super::page::Page;
use crate::files;
use crate::note::name;
use crate::vault::{Snapshot, Vault};

pub struct PageFile {
    /// The project's folder in the vault, which holds the file.
    pub folder: PathBuf,
    pub path: PathBuf,
    /// The file as it was read, or `None` if it did not exist.
    snapshot: Option<Snapshot>,
    /// The file's text with CRLF replaced by LF. It is `None` if the file has no CR.
    unix_text: Option<String>,
}

impl PageFile {
    /// Reads the project note in a project's folder. The file need not exist.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(name::summary_stem(&super::project_of(folder)) + ".md");
        let mut file = Self { folder: folder.to_owned(), path, snapshot: None, unix_text: None };
        file.snapshot = Snapshot::take(&file.path).map_err(|cause| file.error(&cause))?;
        if let Some(snapshot) = file.snapshot.as_ref().filter(|it| it.text.contains('\r')) {
            file.unix_text = Some(snapshot.text.replace("\r\n", "\n"));
        }
        Ok(file)
    }

    /// Tells whether the file existed when it was read.
    pub fn exists(&self) -> bool {
        self.snapshot.is_some()
    }

    /// Parses the file. Returns `None` if there is no file, or if it cannot be recognised as a
    /// page, as when the user wrote it or a later release of sessnote did so in a newer format.
    pub fn page(&self) -> Option<Page<'_>> {
        let text = self.unix_text.as_ref().unwrap_or(&self.snapshot.as_ref()?.text);
        Page::parse(text).or_else(|| Page::recover(text))
    }

    /// Writes `text`, keeping the file's style of line ends. Returns false, having written nothing,
    /// if the file has changed since it was read.
    pub fn write(&self, mut text: String, vault: &Vault) -> Result<bool> {
        if let Some(snapshot) = &self.snapshot {
            text = with_line_ends_of(&snapshot.text, text);
        }
        // "project" is a label for the temporary file's name.
        let written = vault.write(text.as_bytes(), self.snapshot.as_ref(), &self.path, "project");
        written.map_err(|error| self.error(&files::cause(&error)))
    }

    pub fn remove(&self, vault: &Vault) {
        if let Some(snapshot) = &self.snapshot {
            vault.remove(snapshot);
        }
    }

    fn error(&self, cause: &str) -> Error {
        anyhow!("cannot update the project note in {}: {cause}", self.folder.display())
    }
}

/// Converts `unix_text` to CRLF line ends if `original` has any.
pub fn with_line_ends_of(original: &str, unix_text: String) -> String {
    let has_crlf = original.contains('\r') && original.contains("\r\n");
    if has_crlf { unix_text.replace('\n', "\r\n") } else { unix_text }
}
