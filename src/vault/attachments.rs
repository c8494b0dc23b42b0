//! Writes two kinds of file that accompany the notes: pasted images, and the `.base` file with
//! which Obsidian shows tables of sessions. Neither is ever overwritten.

use std::io;
use std::path::{Path, PathBuf};

use super::Vault;
use crate::session::{Kind, Part, Session};

/// The name of the `.base` file.
const BASE_NAME: &str = "Claude Code Sessions.base";
/// The name of the folder for pasted images.
pub const FOLDER: &str = "_attachments";

impl Vault {
    /// Writes the `.base` file, unless a file of that name is anywhere in the Obsidian vault.
    pub fn write_base(&self, text: &str) -> io::Result<()> {
        let usual_path = self.folder.join(BASE_NAME);
        if usual_path.exists() || self.files(&["base"]).any(|path| path.ends_with(BASE_NAME)) {
            return Ok(());
        }
        self.create_if_missing(&usual_path, "base", text.as_bytes())
    }

    pub fn attachments_folder(&self) -> PathBuf {
        self.folder.join(FOLDER)
    }

    /// Returns every file in the vault that could embed an image: Markdown notes and Obsidian
    /// canvases.
    pub fn files_that_embed(&self) -> impl Iterator<Item = PathBuf> {
        self.files(&["md", "canvas"])
    }

    /// Saves those of the session's images that `note_text` embeds. An image is named after a hash
    /// of its content, so an existing file is not written again.
    pub fn save_images(&self, session: &Session, note_text: &str) -> io::Result<()> {
        for event in &session.events {
            let Kind::Prompt(_, parts) = &event.kind else { continue };
            for part in parts {
                if let Part::Image(Some(image)) = part
                    && note_text.contains(&image.file_name)
                {
                    self.create_if_missing(
                        &self.attachments_folder().join(&image.file_name),
                        session.id.as_str(),
                        &image.bytes,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Writes a file unless it exists. `owner` goes into the name of the temporary file.
    fn create_if_missing(&self, path: &Path, owner: &str, content: &[u8]) -> io::Result<()> {
        if path.symlink_metadata().is_err() {
            self.write(content, None, path, owner)?;
        }
        Ok(())
    }
}
