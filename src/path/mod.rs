//! Parses and compares paths by the rules of the system that they come from, which may not be the
//! system that sessnote runs on.
//!
//! Transcripts and notes are copied between machines, so `std::path` cannot parse the paths in
//! them. All handling of backslashes in paths belongs in this module. Nothing here accesses the
//! file system. A "name" is one component of a path, such as `dev` in `/home/dev`.

pub mod shell;

use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use crate::text::folded;

/// The characters that separate names in a path whose system is not known.
pub const SEPARATORS: [char; 2] = ['/', '\\'];

/// The capacity to reserve for a path's names. Few paths have more.
const USUAL_DEPTH: usize = 16;

/// A path of Linux, macOS, Windows or WSL, with `.` and `..` resolved.
#[derive(Clone)]
pub struct AnyPath<'a> {
    /// The path as it was given.
    text: &'a str,
    root: Root,
    /// The byte range in `text` of each name below the root.
    names: Vec<Range<usize>>,
}

/// What a path starts from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Root {
    /// `/`. Windows spells the root of a WSL distribution as `\\wsl.localhost\Ubuntu`, which counts
    /// as this root too.
    Unix,
    /// A Windows drive, by its lower-case letter. `C:\` may also be spelt `/mnt/c` (WSL), `/c` (Git
    /// Bash) or `/cygdrive/c` (Cygwin).
    Drive(char),
    /// A Windows network path. Its first two names are the server and the share.
    Network,
    Relative,
}

impl<'a> AnyPath<'a> {
    pub fn new(text: &'a str) -> Self {
        let ranges = part_ranges(text);
        let parts: Vec<_> = ranges.iter().map(|range| &text[range.clone()]).collect();
        let (root, rest) = split_root(text, &parts);
        let parts_in_root = parts.len() - rest.len();

        let mut names: Vec<Range<usize>> = Vec::with_capacity(rest.len());
        for (&name, range) in rest.iter().zip(&ranges[parts_in_root..]) {
            match name {
                "." => {}
                ".." if names.last().is_some_and(|last| &text[last.clone()] != "..") => {
                    names.pop();
                }
                _ => names.push(range.clone()),
            }
        }
        Self { text, root, names }
    }

    pub fn is_absolute(&self) -> bool {
        self.root != Root::Relative
    }

    /// Returns the names below the root.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a, '_> {
        self.names.iter().map(|range| &self.text[range.clone()])
    }

    /// Returns how many names the path has below its root.
    pub fn depth(&self) -> usize {
        self.names.len()
    }

    /// Returns the path up to and including the name at `index`, spelt as it was given.
    pub fn through(&self, index: usize) -> &'a str {
        &self.text[..self.names[index].end]
    }

    /// Guesses whether the path's own system ignores case in names. Windows does, and so does
    /// macOS, which is recognised by `/Users` or `/Volumes`. `/home` is taken for Linux, which does
    /// not. For other paths the guess depends on the system that sessnote runs on.
    pub fn ignores_case(&self) -> bool {
        match (self.root, self.names().next()) {
            (Root::Drive(_) | Root::Network, _) | (Root::Unix, Some("Users" | "Volumes")) => true,
            (Root::Unix, Some("home")) => false,
            (Root::Unix, _) => cfg!(target_os = "macos"),
            (Root::Relative, _) => !cfg!(target_os = "linux"),
        }
    }

    /// Tells whether the path is `folder` or lies inside it.
    pub fn starts_with(&self, folder: &AnyPath<'_>) -> bool {
        if self.root != folder.root || self.depth() < folder.depth() {
            return false;
        }
        let ignores_case = self.ignores_case() || folder.ignores_case();
        let mut pairs = self.names().zip(folder.names());
        pairs.all(|(a, b)| a == b || (ignores_case && folded(a) == folded(b)))
    }

    /// Returns the path relative to `folder`, with forward slashes. Returns `None` if the path is
    /// `folder` itself or lies outside it.
    pub fn below(&self, folder: &AnyPath<'_>) -> Option<String> {
        if self.depth() == folder.depth() || !self.starts_with(folder) {
            return None;
        }
        let rest: Vec<_> = self.names().skip(folder.depth()).collect();
        Some(rest.join("/"))
    }

    /// Returns a canonical spelling, with forward slashes and the root as `/`, `c:/` or `//`. The
    /// names keep their case.
    pub fn standard(&self) -> String {
        let root = match self.root {
            Root::Unix => "/".to_owned(),
            Root::Drive(letter) => format!("{letter}:/"),
            Root::Network => "//".to_owned(),
            Root::Relative => String::new(),
        };
        root + &self.names().collect::<Vec<_>>().join("/")
    }
}

impl PartialEq for AnyPath<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.depth() == other.depth() && self.starts_with(other)
    }
}

/// Splits a path at its separators, and returns the byte range of each part that is not empty.
fn part_ranges(text: &str) -> Vec<Range<usize>> {
    // A path that starts with `/` is a Unix path, in which a backslash is an ordinary character.
    let other_separator = if text.starts_with('/') { b'/' } else { b'\\' };
    let separators = memchr::memchr2_iter(b'/', other_separator, text.as_bytes());
    let mut ranges = Vec::with_capacity(USUAL_DEPTH);
    let mut start = 0;
    for end in separators.chain([text.len()]) {
        if start < end {
            ranges.push(start..end);
        }
        start = end + 1;
    }
    ranges
}

/// The parts of a path between its separators.
type Parts<'a> = &'a [&'a str];

/// Returns a path's root, and the parts that follow it.
fn split_root<'a>(text: &str, parts: Parts<'a>) -> (Root, Parts<'a>) {
    if text.starts_with(r"\\") || text.starts_with("//") {
        // `\\?\` and `\\.\` are Windows prefixes that usually precede a drive. `\\?\UNC\` precedes
        // a server.
        match parts {
            ["?", "UNC", rest @ ..] => split_network_root(rest),
            ["?" | ".", rest @ ..] => split_drive(rest).unwrap_or((Root::Network, parts)),
            _ => split_network_root(parts),
        }
    } else if text.starts_with(SEPARATORS) {
        split_unix_root(parts)
    } else {
        split_drive(parts).unwrap_or((Root::Relative, parts))
    }
}

/// Returns the drive and the parts after it, if the first part is a drive such as `C:`.
fn split_drive(parts: Parts<'_>) -> Option<(Root, Parts<'_>)> {
    let (first, rest) = parts.split_first()?;
    let letter = drive_letter(first.strip_suffix(':')?)?;
    Some((Root::Drive(letter), rest))
}

/// Works like [`split_root`] for a path that starts with one separator. Such a path may lead to a
/// Windows drive. In Git Bash's form only `/c`, `/d` and `/e` are taken for drives.
fn split_unix_root(parts: Parts<'_>) -> (Root, Parts<'_>) {
    match parts {
        ["mnt" | "cygdrive", name, rest @ ..] | [name @ ("c" | "d" | "e"), rest @ ..] => {
            match drive_letter(name) {
                Some(letter) => (Root::Drive(letter), rest),
                None => (Root::Unix, parts),
            }
        }
        // On macOS, `/tmp` and `/var` are links into `/private`.
        ["private", "tmp" | "var", ..] => (Root::Unix, &parts[1..]),
        _ => (Root::Unix, parts),
    }
}

/// Works like [`split_root`] for the parts that follow `\\`. A path into a WSL distribution is read
/// as the Unix path that it stands for.
fn split_network_root(parts: Parts<'_>) -> (Root, Parts<'_>) {
    match parts {
        [host, _distribution, rest @ ..] if is_wsl_host(host) => split_unix_root(rest),
        _ => (Root::Network, parts),
    }
}

fn is_wsl_host(host: &str) -> bool {
    host.eq_ignore_ascii_case("wsl$") || host.eq_ignore_ascii_case("wsl.localhost")
}

/// Returns `name` as a lower-case letter, if it is a single ASCII letter.
fn drive_letter(name: &str) -> Option<char> {
    let letter = name.parse().ok().filter(char::is_ascii_alphabetic)?;
    Some(letter.to_ascii_lowercase())
}

/// Tells whether a path starts with a drive (`C:\` or `C:/`) or a server (`\\`).
pub fn is_windows_path(path: &str) -> bool {
    match path.as_bytes() {
        [letter, b':', b'\\' | b'/', ..] => letter.is_ascii_alphabetic(),
        _ => path.starts_with(r"\\"),
    }
}

pub fn with_forward_slashes(path: &str) -> String {
    path.replace('\\', "/")
}

/// Returns what follows the last `/` or `\`.
pub fn file_name(path: &str) -> &str {
    path.rsplit(SEPARATORS).next().unwrap_or(path)
}

/// Removes the `\\?\` prefix that Windows programs put before long paths. `\\?\UNC\nas` becomes
/// `\\nas`.
pub fn without_verbatim_prefix(text: &str) -> String {
    if let Some(network_path) = text.strip_prefix(r"\\?\UNC\") {
        return format!(r"\\{network_path}");
    }
    text.strip_prefix(r"\\?\").unwrap_or(text).to_owned()
}

/// Converts a path that a Windows program may have written into one that this system can open.
/// Outside Windows, WSL is assumed, so `C:\Notes` becomes `/mnt/c/Notes`.
pub fn on_this_system(path: &str) -> PathBuf {
    if !cfg!(windows)
        && let Some((drive, rest)) = path.split_once(":\\")
        && let Some(letter) = drive_letter(drive)
    {
        return format!("/mnt/{letter}/{}", with_forward_slashes(rest)).into();
    }
    path.into()
}

/// Returns a path of this machine as notes spell it: as UTF-8 text, without a `\\?\` prefix.
pub fn to_text(path: &Path) -> String {
    without_verbatim_prefix(&path.to_string_lossy())
}

/// Resolves `.` and `..` in an absolute path of this machine, without following symbolic links.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            normal.pop();
        } else {
            normal.push(component);
        }
    }
    normal
}

/// Converts a path inside WSL into one that a Windows program can open: `/mnt/c/Notes` becomes
/// `C:\Notes`, and `/home/dev` becomes `\\wsl.localhost\Ubuntu\home\dev`. Returns `None` for a
/// relative or network path, or if the name of the WSL `distribution` is needed but not given.
pub fn for_windows(path: &str, distribution: Option<&str>) -> Option<String> {
    let parsed = AnyPath::new(path);
    let names = parsed.names().collect::<Vec<_>>().join(r"\");
    match parsed.root {
        Root::Drive(letter) => Some(format!(r"{}:\{names}", letter.to_ascii_uppercase())),
        Root::Unix => Some(format!(r"\\wsl.localhost\{}\{names}", distribution?)),
        Root::Network | Root::Relative => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_lies_in_a_folder_as_their_own_system_sees_it() {
        let inside = Some("src/A.rs");
        for (folder, file, below) in [
            ("/home/dev/shop/", "/home/dev/shop/./x/../src//A.rs", inside),
            ("/home/dev/shop", "/home/dev/shop-api/src/A.rs", None),
            ("/home/dev/shop", "/home/dev/Shop/src/A.rs", None),
            ("/home/dev/shop", "/home/dev/shop/../src/A.rs", None),
            ("/home/dev/shop", "/home/dev/shop", None),
            ("/home/dev/shop", r"/home/dev/shop/a\b", Some(r"a\b")),
            ("/Users/dev/Caf\u{e9}", "/Users/dev/cafe\u{301}/src/A.rs", inside),
            ("/private/tmp/shop", "/tmp/shop/src/A.rs", inside),
            (r"C:\Ärzte", "c:/ärzte/src/A.rs", inside),
            (r"C:\shop", r"D:\shop\src\A.rs", None),
            (r"\\?\C:\shop", r"C:\shop\src\A.rs", inside),
            (r"C:\Shop", "/mnt/c/shop/src/A.rs", inside),
            (r"C:\Shop", "/c/shop/src/A.rs", inside),
            ("/mnt/data/Shop", "/mnt/data/Shop/src/A.rs", inside),
            (r"\\?\UNC\nas\Code\shop", r"\\NAS\code\shop\src\A.rs", inside),
            (r"\\wsl$\Ubuntu\home\dev", "/home/dev/src/A.rs", inside),
            (r"\\wsl.localhost\Ubuntu\home\dev", r"\\wsl$\Ubuntu\home\Dev\src\A.rs", None),
        ] {
            let found = AnyPath::new(file).below(&AnyPath::new(folder));
            assert_eq!(found.as_deref(), below, "{file} in {folder}");
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_drive_is_mounted_under_wsl() {
        assert_eq!(on_this_system(r"D:\My Notes\Work"), Path::new("/mnt/d/My Notes/Work"));
    }

    #[test]
    fn a_path_inside_wsl_has_a_spelling_for_windows() {
        assert_eq!(for_windows("/mnt/c/My Notes", None).as_deref(), Some(r"C:\My Notes"));
        let in_distribution = for_windows("/home/dev", Some("Ubuntu"));
        assert_eq!(in_distribution.as_deref(), Some(r"\\wsl.localhost\Ubuntu\home\dev"));
        assert_eq!(for_windows("/home/dev", None), None);
    }
}
