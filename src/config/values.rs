//! Checks the text of single settings.

use std::path::PathBuf;

pub fn path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    // A hook runs in the project's folder and cron in the home folder, so they would disagree.
    if path.has_root() || path.starts_with("~") {
        Ok(path)
    } else {
        Err(format!("{text:?} is not a full path; start it with / or ~/"))
    }
}

pub fn folder(text: &str) -> Result<String, String> {
    let folder = crate::path::with_forward_slashes(text).trim_end_matches('/').to_owned();
    let has_forbidden = folder.contains(|c: char| c.is_control() || ":*?\"<>|#^[]".contains(c));
    if folder.split('/').all(is_visible_name) && !has_forbidden {
        Ok(folder)
    } else {
        Err(format!(
            "{text:?} is not a visible folder inside the vault; use a name such as \"AI/Sessions\""
        ))
    }
}

fn is_visible_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with(['.', '~'])
}

pub fn tag(text: &str) -> Result<String, String> {
    let tag = text.trim().trim_start_matches('#');
    if tag.is_empty() || tag.contains(char::is_whitespace) {
        return Err(format!("{text:?} is not a tag; write it as one word"));
    }
    Ok(tag.to_owned())
}
