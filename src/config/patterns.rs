//! Globs over the folders that sessions ran in.

use std::fmt;
use std::path::Path;

use glob::{MatchOptions, Pattern};

/// Matches a folder and everything below it. Without a slash it matches a folder's name.
#[derive(Debug)]
pub struct PathPattern {
    glob: Pattern,
}

impl PathPattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.replace('\\', "/");
        let text = text.strip_suffix("/**").unwrap_or(&text).trim_end_matches('/');
        let glob = Pattern::new(text).map_err(|error| format!("not a glob: {}", error.msg))?;
        Ok(Self { glob })
    }

    /// Expands a leading `~`.
    pub fn in_home(self, home: &Path) -> Self {
        let Some(rest) = self.glob.as_str().strip_prefix('~') else { return self };
        let home = Pattern::escape(home.to_string_lossy().trim_end_matches(['/', '\\']));
        Self::parse(&format!("{home}{rest}")).unwrap_or(self)
    }

    pub fn matches(&self, folder: &str) -> bool {
        let options =
            MatchOptions { case_sensitive: cfg!(target_os = "linux"), ..MatchOptions::new() };
        let folder = folder.replace('\\', "/");
        // Any run of whole parts, so that a relative glob matches at any depth.
        let ends = || folder.match_indices('/').map(|(at, _)| at).chain([folder.len()]);
        let mut starts = [0].into_iter().chain(ends().map(|at| at + 1)).take(64);
        starts.any(|start| {
            let mut ends = ends().filter(|&end| end > start).take(64);
            ends.any(|end| self.glob.matches_with(&folder[start..end], options))
        })
    }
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
            ("/clients", "/srv/clients", false),
            (r"C:\work\acme", r"C:\work\acme\api", true),
        ] {
            let pattern = PathPattern::parse(glob).unwrap().in_home(Path::new("/home/dev"));
            assert_eq!(pattern.matches(folder), matches, "{glob} on {folder}");
        }
    }
}
