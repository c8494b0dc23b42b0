//! Matches globs against the folders that sessions ran in. The globs come from the config's
//! `exclude` list and `[projects]` table.

use std::fmt;
use std::path::Path;

use glob::Pattern;

use crate::path::{self, AnyPath};
use crate::text::folded;

/// A glob that matches a folder and everything below it. A glob without a slash, such as
/// `secret-*`, matches a folder of that name at any depth.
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

    /// Expands a leading `~`. The home folder's path is escaped, whether it came from `~` or was
    /// written out, so a `[` in that path matches itself.
    pub fn expand_home(self, home: &Path) -> Self {
        let home = path::with_forward_slashes(&home.to_string_lossy());
        let home = home.trim_end_matches('/');
        let Some(rest) = self.glob.strip_prefix('~').or(self.glob.strip_prefix(home)) else {
            return self;
        };
        // If the home is `/home/dev`, then `~bob/x` and `/home/developer` are not inside it.
        if !rest.is_empty() && !rest.starts_with('/') {
            return self;
        }
        Self::parse(&(Pattern::escape(home) + rest)).unwrap_or(self)
    }

    /// Tells whether the pattern matches a folder or one of its ancestors. Case is ignored if the
    /// path looks like one of Windows or macOS, and a Windows path equals its WSL form, so
    /// `C:\Work` also matches `/mnt/c/work`.
    pub fn matches(&self, folder: &str) -> bool {
        let path = AnyPath::new(folder);
        let as_written = (self.glob.clone(), path::with_forward_slashes(folder));
        let normalised = (AnyPath::new(&self.glob).standard(), path.standard());
        [as_written, normalised].iter().any(|(glob, folder)| {
            if path.ignores_case() {
                covers(&folded(glob), &folded(folder))
            } else {
                covers(glob, folder)
            }
        })
    }

    /// Tells whether the pattern could match a repository whose folder name is known, but not its
    /// path. It could if the glob's last component is that name. An absolute glob also could if, on
    /// disk, it matches a folder of that name or the parent of such a folder.
    pub fn may_cover(&self, name: &str) -> bool {
        let glob = Path::new(&self.glob);
        if is_named(glob, name) {
            return true;
        }
        if !glob.is_absolute() {
            return false;
        }
        let Ok(on_disk) = glob::glob(&self.glob) else { return false };
        on_disk.flatten().any(|folder| is_named(&folder, name) || folder.join(name).is_dir())
    }
}

fn is_named(folder: &Path, name: &str) -> bool {
    folder.file_name().is_some_and(|last| last.eq_ignore_ascii_case(name))
}

/// Tells whether the glob matches any run of consecutive components of the folder's path. In
/// `/srv/a/b` the runs include `/srv/a`, `a` and `a/b`, so a relative glob matches at any depth.
fn covers(glob: &str, folder: &str) -> bool {
    // The limit bounds the time that an absurdly deep path in a transcript can take.
    const MAX_COMPONENTS: usize = 64;

    let Ok(pattern) = Pattern::new(glob) else { return false };
    let mut ends: Vec<_> = folder.match_indices('/').map(|(at, _)| at).collect();
    ends.push(folder.len());
    let mut start = 0;
    for index in 0..ends.len().min(MAX_COMPONENTS) {
        for &end in ends[index..].iter().take(MAX_COMPONENTS) {
            let names = &folder[start..end];
            // The glob is also compared as plain text, so `/srv/[old]` matches that very folder.
            if !names.is_empty() && (names == glob || pattern.matches(names)) {
                return true;
            }
        }
        start = ends[index] + 1;
    }
    false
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
            ("~bob/x", "/home/devbob/x", false),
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
            let pattern = PathPattern::parse(glob).unwrap().expand_home(Path::new("/home/dev"));
            assert_eq!(pattern.matches(folder), matches, "{glob} on {folder}");
        }
    }
}
