//! Parses and checks the values of settings that are a path, a vault folder or a tag.

use std::path::PathBuf;

pub fn path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    // A relative path is refused, since a hook runs in the project and cron in the home folder.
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
