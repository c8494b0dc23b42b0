//! Compares paths as the system that they come from would, whichever system this runs on.
//!
//! Transcripts and notes travel between machines, so `std::path` cannot read the paths in them.
//! Nothing here asks the file system.

use std::ops::Range;

use crate::text::folded;

/// A path of Linux, macOS, Windows or WSL, with `.` and `..` resolved.
#[derive(Clone)]
pub struct AnyPath<'a> {
    text: &'a str,
    root: Root,
    /// Where each name below the root lies in `text`.
    names: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Root {
    /// Also a WSL distribution, which Windows calls `\\wsl.localhost\Ubuntu`.
    Unix,
    /// By its lower-case letter. WSL calls `C:\` `/mnt/c`, and Git Bash calls it `/c`.
    Drive(char),
    /// A Windows network path. Its first two names are the server and the share.
    Network,
    Relative,
}

impl<'a> AnyPath<'a> {
    pub fn new(text: &'a str) -> Self {
        // On Unix a backslash is part of a name.
        let separators: &[char] = if text.starts_with('/') { &['/'] } else { &['/', '\\'] };
        let mut start = 0;
        let ranges = text.split(separators).map(|part| {
            let range = start..start + part.len();
            start = range.end + 1;
            range
        });
        let ranges: Vec<_> = ranges.filter(|range| !range.is_empty()).collect();
        let parts: Vec<_> = ranges.iter().map(|range| &text[range.clone()]).collect();
        let (root, rest) = split_root(text, &parts);
        let mut names: Vec<Range<usize>> = Vec::new();
        for range in &ranges[parts.len() - rest.len()..] {
            match &text[range.clone()] {
                "." => {}
                ".." if names.last().is_some_and(|last| text[last.clone()] != *"..") => {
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

    pub fn names(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a, '_> {
        self.names.iter().map(|range| &self.text[range.clone()])
    }

    /// How many names it has below its root.
    pub fn depth(&self) -> usize {
        self.names.len()
    }

    /// The path up to and including the name at `index`, spelt as it was given.
    pub fn through(&self, index: usize) -> &'a str {
        &self.text[..self.names[index].end]
    }

    /// Whether the path's own system ignores case in names.
    pub fn ignores_case(&self) -> bool {
        match (self.root, self.names().next()) {
            (Root::Drive(_) | Root::Network, _) | (Root::Unix, Some("Users" | "Volumes")) => true,
            (Root::Unix, Some("home")) => false,
            (Root::Unix, _) => cfg!(target_os = "macos"),
            (Root::Relative, _) => !cfg!(target_os = "linux"),
        }
    }

    pub fn starts_with(&self, folder: &AnyPath<'_>) -> bool {
        let ignores_case = self.ignores_case() || folder.ignores_case();
        let is_same = |(a, b): (&str, &str)| a == b || (ignores_case && folded(a) == folded(b));
        self.root == folder.root
            && self.depth() >= folder.depth()
            && self.names().zip(folder.names()).all(is_same)
    }

    /// The rest of the path with forward slashes, if it lies inside `folder`.
    pub fn below(&self, folder: &AnyPath<'_>) -> Option<String> {
        (self.depth() > folder.depth() && self.starts_with(folder))
            .then(|| self.names().skip(folder.depth()).collect::<Vec<_>>().join("/"))
    }

    /// A canonical spelling: one form of the root, and forward slashes. Case is kept.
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

/// A path's root, and the parts that follow it.
fn split_root<'a, 'p>(text: &str, parts: &'p [&'a str]) -> (Root, &'p [&'a str]) {
    let is_wsl = |host: &str| ["wsl$", "wsl.localhost"].contains(&&*host.to_ascii_lowercase());
    let letter = |part: &str| part.parse().ok().filter(char::is_ascii_alphabetic);
    let drive = |part: &str| letter(part).map(|letter| Root::Drive(letter.to_ascii_lowercase()));
    let windows = |parts: &'p [&'a str]| {
        let (first, rest) = parts.split_first()?;
        Some((drive(first.strip_suffix(':')?)?, rest))
    };
    let unix = |parts: &'p [&'a str]| match parts {
        ["mnt" | "cygdrive", name, rest @ ..] | [name @ ("c" | "d" | "e"), rest @ ..] => {
            drive(name).map_or((Root::Unix, parts), |root| (root, rest))
        }
        // On macOS these two are links into `/private`.
        ["private", "tmp" | "var", ..] => (Root::Unix, &parts[1..]),
        _ => (Root::Unix, parts),
    };
    let network = |parts: &'p [&'a str]| match parts {
        [host, _distribution, rest @ ..] if is_wsl(host) => unix(rest),
        _ => (Root::Network, parts),
    };
    if text.starts_with(r"\\") || text.starts_with("//") {
        match parts {
            ["?", "UNC", rest @ ..] => network(rest),
            ["?" | ".", rest @ ..] => windows(rest).unwrap_or((Root::Network, parts)),
            _ => network(parts),
        }
    } else if text.starts_with(['/', '\\']) {
        unix(parts)
    } else {
        windows(parts).unwrap_or((Root::Relative, parts))
    }
}

/// A path as people write it, without the `\\?\` that Windows programs put before long ones.
pub fn without_verbatim_prefix(text: &str) -> String {
    match text.strip_prefix(r"\\?\") {
        Some(rest) => rest.strip_prefix(r"UNC\").map_or(rest.to_owned(), |unc| format!(r"\\{unc}")),
        None => text.to_owned(),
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
}
