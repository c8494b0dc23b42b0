//! Globs over the folders that sessions ran in.

use std::fmt;
use std::path::Path;

use glob::Pattern;

use crate::path::{self, AnyPath};
use crate::text::folded;

/// Matches a folder and everything below it. Without a slash it matches a folder's name.
#[derive(Debug)]
pub struct PathPattern {
    /// A valid glob, with forward slashes.
    glob: String,
}

impl PathPattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = path::with_forward_slashes(&path::without_verbatim_prefix(text));
        let glob = text.strip_suffix("/**").unwrap_or(&text).trim_end_matches('/').to_owned();
        Pattern::new(&glob).map_err(|error| format!("not a glob: {}", error.msg))?;
        Ok(Self { glob })
    }

    /// Expands a leading `~`. The home folder is no pattern, even with `[` in its name.
    pub fn in_home(self, home: &Path) -> Self {
        let home = path::with_forward_slashes(&home.to_string_lossy());
        let home = home.trim_end_matches('/');
        let rest = self.glob.strip_prefix('~').or_else(|| self.glob.strip_prefix(home));
        let expanded = rest.and_then(|rest| Self::parse(&(Pattern::escape(home) + rest)).ok());
        expanded.unwrap_or(self)
    }

    /// Compares as the folder's own system would, so `C:\Work` also covers `/mnt/c/work`.
    pub fn matches(&self, folder: &str) -> bool {
        let path = AnyPath::new(folder);
        let fold = |text: &str| {
            if path.ignores_case() { folded(text) } else { text.to_owned() }
        };
        covers(&fold(&self.glob), &fold(&path::with_forward_slashes(folder)))
            || covers(&fold(&AnyPath::new(&self.glob).standard()), &fold(&path.standard()))
    }

    /// Whether it could match a repository of which only the name is known.
    pub fn may_cover(&self, name: &str) -> bool {
        let is_named =
            |folder: &Path| folder.file_name().is_some_and(|last| last.eq_ignore_ascii_case(name));
        let holds_it = |folder: &Path| is_named(folder) || folder.join(name).is_dir();
        let on_disk = Path::new(&self.glob).is_absolute().then(|| glob::glob(&self.glob).ok());
        is_named(Path::new(&self.glob))
            || on_disk.flatten().into_iter().flatten().flatten().any(|folder| holds_it(&folder))
    }
}

/// Whether the glob matches any run of whole names, so that a relative one matches at any depth.
fn covers(glob: &str, folder: &str) -> bool {
    let Ok(pattern) = Pattern::new(glob) else { return false };
    // Whoever pastes a path such as `/srv/[old]` means that folder.
    let matches = |names: &str| names == glob || pattern.matches(names);
    let ends = || folder.match_indices('/').map(|(at, _)| at).chain([folder.len()]);
    let mut starts = [0].into_iter().chain(ends().map(|at| at + 1)).take(64);
    starts.any(|start| {
        ends().filter(|&end| end > start).take(64).any(|end| matches(&folder[start..end]))
    })
}

impl fmt::Display for PathPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.glob.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_covers_a_folder_and_all_below_it() {
        for (glob, folder, matches) in [
            ("~/clients/acme", "/home/dev/clients/acme/api/src", true),
            ("~/clients/acme/", "/home/dev/clients/acme", true),
            ("~/clients/acme/**", "/home/dev/clients/acme", true),
            ("~/clients/acme", "/home/dev/clients/acme-tools", false),
            ("**/clients/*", "/srv/clients/acme", true),
            ("secret-*", "/srv/secret-plan/src", true),
            ("/srv/[old]", "/srv/[old]/acme", true),
            ("/clients", "/srv/clients", false),
            (r"C:\work\acme", r"C:\work\acme\api", true),
            (r"C:\work\acme", r"\\?\c:\Work\acme", true),
            (r"C:\work\acme", "/mnt/c/Work/Acme/api", true),
            ("/mnt/*/work", "/mnt/c/work", true),
            ("ärzte", r"C:\Kunden\Ärzte", true),
            ("ärzte", "/Users/dev/A\u{308}rzte", true),
            ("ärzte", "/home/dev/Ärzte", false),
            ("~/clients", r"\\wsl.localhost\Ubuntu\home\dev\clients\acme", true),
        ] {
            let pattern = PathPattern::parse(glob).unwrap().in_home(Path::new("/home/dev"));
            assert_eq!(pattern.matches(folder), matches, "{glob} on {folder}");
        }
    }
}
