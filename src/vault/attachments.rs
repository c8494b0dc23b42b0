//! Writes the files beside the notes that are created only once: pasted images, and the `.base`
//! file with which Obsidian shows tables of sessions.

use std::io;
use std::path::{Path, PathBuf};

use super::Vault;
use crate::session::{Kind, Part, Session};

const BASE_NAME: &str = "Claude Code Sessions.base";
pub const FOLDER: &str = "_attachments";

impl Vault {
    /// Writes the `.base` file, unless one of that name is anywhere in the vault.
    pub fn write_base(&self, text: &str) -> io::Result<()> {
        let usual_path = self.folder.join(BASE_NAME);
        if usual_path.exists() || self.files(&["base"]).any(|path| path.ends_with(BASE_NAME)) {
            return Ok(());
        }
        self.create(&usual_path, "base", text.as_bytes())
    }

    pub fn attachments_folder(&self) -> PathBuf {
        self.folder.join(FOLDER)
    }

    /// Returns every file in the vault that can show an image.
    pub fn files_that_embed(&self) -> impl Iterator<Item = PathBuf> {
        self.files(&["md", "canvas"])
    }

    /// Saves the images that `note` embeds. An image is named by its hash, so an existing file is
    /// kept.
    pub fn save_images(&self, session: &Session, note: &str) -> io::Result<()> {
        for event in &session.events {
            let Kind::Prompt(_, parts) = &event.kind else { continue };
            for part in parts {
                if let Part::Image(Some(image)) = part
                    && note.contains(&image.file_name)
                {
                    self.create(
                        &self.attachments_folder().join(&image.file_name),
                        session.id.as_str(),
                        &image.bytes,
                    )?;
                }
            }
        }
        Ok(())
    }

    fn create(&self, path: &Path, owner: &str, content: &[u8]) -> io::Result<()> {
        if path.symlink_metadata().is_err() {
            self.write(content, None, path, owner)?;
        }
        Ok(())
    }
}
