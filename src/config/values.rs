//! Parses and checks the values of settings that are a path, a vault folder or a tag.
//!
//! Each function's error is a message for the user.

use std::path::PathBuf;

pub fn path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    // A relative path is refused, because its meaning would change with the working directory: an
    // agent runs sessnote in the project's folder, and cron runs it in the home folder.
    if path.has_root() || path.starts_with("~") {
        Ok(path)
    } else {
        Err(format!("{text:?} is not a full path; start it with / or ~/"))
    }
}

/// Parses a folder's path within the Obsidian vault, and returns it with forward slashes.
pub fn folder(text: &str) -> Result<String, String> {
    let folder = crate::path::with_forward_slashes(text).trim_end_matches('/').to_owned();
    // Windows forbids `:*?"<>|` in names, and `#^[]` break Obsidian's links.
    let has_forbidden = folder.contains(|c: char| c.is_control() || ":*?\"<>|#^[]".contains(c));
    if folder.split('/').all(is_visible_name) && !has_forbidden {
        Ok(folder)
    } else {
        Err(format!(
            "{text:?} is not a visible folder inside the vault; use a name such as \"AI/Sessions\""
        ))
    }
}

/// Tells whether one component of a path names an ordinary folder. Obsidian hides a name that
/// starts with `.`, and a leading `~` was probably meant as the home folder.
fn is_visible_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with(['.', '~'])
}

/// Parses an Obsidian tag, and returns it without a leading `#`.
pub fn tag(text: &str) -> Result<String, String> {
    let tag = text.trim().trim_start_matches('#');
    if tag.is_empty() || tag.contains(char::is_whitespace) {
        return Err(format!("{text:?} is not a tag; write it as one word"));
    }
    Ok(tag.to_owned())
}
