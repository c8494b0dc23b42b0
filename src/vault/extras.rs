//! What lies beside the session notes: project notes, the Bases file and pasted images.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::{Vault, file_name};
use crate::files::{Draft, Stamp};
use crate::note::labels::{self, Labels};
use crate::note::page::Page;
use crate::note::{Frontmatter, name, yaml};
use crate::session::{Kind, Part, Session};

const BASE_NAME: &str = "Claude Code Sessions.base";
const BASE: &str = include_str!("sessions.base");
const LIVE_TABLE: &str = include_str!("live-table.md");
const ATTACHMENTS: &str = "_attachments";

pub fn project_note_path(folder: &Path) -> PathBuf {
    folder.join(name::summary_stem(&file_name(folder)) + ".md")
}

/// Below the marker, because Obsidian saves column widths and sorting into it.
fn live_table(labels: &Labels) -> String {
    format!("\n\n## {}\n\n{LIVE_TABLE}", labels.summary.live_table)
}

/// Puts `generated` into a project's note. A file of that name that is not ours is left alone.
pub fn write_project_note(
    folder: &Path,
    project: &str,
    generated: &str,
    labels: &Labels,
) -> io::Result<()> {
    let path = project_note_path(folder);
    let stamp = Stamp::of(&path);
    let old = match super::read(&path) {
        Ok(bytes) => String::from_utf8(bytes).map_err(io::Error::other)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            if path.with_file_name(format!(".{}.icloud", file_name(&path))).exists() {
                return Ok(());
            }
            let (top, bottom) =
                (format!("---\nproject: {}\n---\n\n", yaml::scalar(project)), live_table(labels));
            let text = Page::new(&top, &bottom).render(generated);
            return Draft::write(&path, "project", text.as_bytes())?.create(&path);
        }
        Err(error) => return Err(error),
    };
    let old = old.replace("\r\n", "\n");
    let Some(text) =
        Page::parse(&old).map(|page| page.render(generated)).filter(|text| *text != old)
    else {
        return Ok(());
    };
    let draft = Draft::write(&path, "project", text.as_bytes())?;
    // If the user has just typed in it, the next refresh will do.
    if Stamp::of(&path) == stamp { draft.replace(&path) } else { Ok(()) }
}

/// Removes a project note that the user has not written in, and its folder if that is then empty.
pub fn remove_project_note(folder: &Path) {
    let path = project_note_path(folder);
    let text = String::from_utf8(super::read(&path).unwrap_or_default())
        .unwrap_or_default()
        .replace("\r\n", "\n");
    let Some(users_text) = Page::parse(&text).map(|page| page.users_text()) else { return };
    let (front, rest) = Frontmatter::split(&users_text);
    let is_as_written = front.entries().iter().all(|entry| entry.key == "project")
        && !front.has_comments()
        && (rest.trim().is_empty()
            || labels::ALL.iter().any(|labels| rest.trim() == live_table(labels).trim()));
    if is_as_written && fs::remove_file(&path).is_ok() {
        let _ = fs::remove_dir(folder);
    }
}

impl Vault {
    /// Writes the Bases views, unless they are anywhere in the vault.
    pub fn write_base(&self) -> io::Result<()> {
        if self.files(&["base"]).any(|path| path.ends_with(BASE_NAME)) {
            return Ok(());
        }
        create(&self.folder.join(BASE_NAME), "base", BASE.as_bytes())
    }

    /// Saves the images that `note` embeds. A name is a hash, so a file that exists is right.
    pub(super) fn save_images(&self, session: &Session, note: &str) -> io::Result<()> {
        for event in &session.events {
            let Kind::Prompt(parts) = &event.kind else { continue };
            for part in parts {
                if let Part::Image(Some(image)) = part
                    && note.contains(&image.file_name)
                {
                    let folder = self.folder.join(ATTACHMENTS);
                    fs::create_dir_all(&folder)?;
                    create(&folder.join(&image.file_name), session.id.as_str(), &image.bytes)?;
                }
            }
        }
        Ok(())
    }
}

fn create(path: &Path, owner: &str, content: &[u8]) -> io::Result<()> {
    if path.symlink_metadata().is_ok() {
        return Ok(());
    }
    match Draft::write(path, owner, content)?.create(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        result => result,
    }
}
