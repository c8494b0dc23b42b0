//! Makes file and folder names that are legal and visible on every OS and sync service.
//!
//! It also recognises conflict copies, the extra files in which a sync service keeps a version of a
//! note that it could not merge.

use std::fmt;

use unicode_normalization::UnicodeNormalization;

use crate::session::Project;
use crate::text::{self, folded};

/// A file name may have 255 bytes. This limit leaves room for the date, the id and the suffix that
/// a sync service adds to a conflict copy.
const MAX_TITLE_BYTES: usize = 120;
const MAX_FOLDER_BYTES: usize = 80;

/// The characters that a file system forbids, or that break an Obsidian link.
const FORBIDDEN: &str = "\\/:*?\"<>|#^[]`";
/// The zero-width characters and marks of text direction that are dropped from names.
const INVISIBLE: [char; 5] = ['\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{feff}'];

/// Syncthing, Dropbox, Obsidian Sync and others put one of these into a conflict copy's name.
const CONFLICT_PHRASES: [&str; 4] =
    [".sync-conflict-", "conflicted copy", "(conflict 2", "の競合コピー"];
/// Parts of the default names that Windows and macOS give to a computer.
const COMPUTER_NAMES: [&str; 8] =
    ["-desktop-", "-laptop-", "-win-", "-surface", "macbook", "imac", "mac-mini", "mac mini"];

/// A session note's name, `<date> <title> (<short id>).md`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileName {
    pub date: String,
    pub title: String,
    /// A few hex digits of the session's id, such as `7c1e9a42`.
    pub short_id: String,
    /// A counter that tells apart notes that would have the same name. It starts at 1, and is part
    /// of the name only from 2 on, as in `(7c1e9a42-2)`.
    pub number: u32,
}

impl FileName {
    pub fn new(date: &str, title: &str, short_id: &str) -> Self {
        let mut title = legal_name(title, MAX_TITLE_BYTES);
        if title.is_empty() {
            title.push_str("Session");
        }
        Self { date: date.to_owned(), title, short_id: short_id.to_owned(), number: 1 }
    }

    /// Returns the short id in a session note's name, including a counter such as `-2`. Returns
    /// `None` if the name has another form.
    pub fn short_id_in(name: &str) -> Option<&str> {
        let (start, id) = name.strip_suffix(").md")?.rsplit_once(" (")?;
        let (date, _) = start.split_once(' ')?;
        let is_id = id.len() >= 8 && id.bytes().all(|b| b.is_ascii_hexdigit() || b == b'-');
        if is_id && is_date(date) { Some(id) } else { None }
    }

    /// Parses a file name. Returns `None` unless it has the form of a session note's name, and has
    /// this short id.
    pub fn parse(name: &str, short_id: &str) -> Option<Self> {
        let (start, id) = name.strip_suffix(").md")?.rsplit_once(" (")?;
        let number = match id.strip_prefix(short_id)? {
            "" => 1,
            suffix => suffix.strip_prefix('-')?.parse().ok()?,
        };
        let (date, title) = start.split_once(' ')?;
        if !is_date(date) {
            return None;
        }
        Some(Self {
            date: date.to_owned(),
            title: title.nfc().collect(),
            short_id: short_id.to_owned(),
            number,
        })
    }
}

fn is_date(text: &str) -> bool {
    text.len() == 10 && text.bytes().all(|b| b.is_ascii_digit() || b == b'-')
}

impl fmt::Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { date, title, short_id, number } = self;
        match number {
            1 => write!(f, "{date} {title} ({short_id}).md"),
            _ => write!(f, "{date} {title} ({short_id}-{number}).md"),
        }
    }
}

/// Returns the name of a project's folder.
pub fn folder(project: &str) -> String {
    let name = legal_name(project, MAX_FOLDER_BYTES);
    if name.is_empty() {
        Project::UNKNOWN.to_owned()
    } else if is_windows_device(&name) {
        format!("_{name}")
    } else {
        name
    }
}

/// Tells whether Windows reserves a name for a device, as it does `CON` and `COM1` with any
/// extension.
fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    match stem.strip_prefix("COM").or(stem.strip_prefix("LPT")) {
        Some(port) => port.chars().count() == 1 && port.starts_with(char::is_numeric),
        None => matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL"),
    }
}

/// Returns the file name, without `.md`, of the note that lists a project's sessions. It is not
/// just the project's name, since the user may have a note of that name, and links to it would
/// become ambiguous.
pub fn summary_stem(folder: &str) -> String {
    format!("{folder} sessions")
}

/// Returns a wikilink to the note that lists a project's sessions. `sessions_folder` is the folder
/// within the vault that holds the folders of all projects.
pub fn project_link(sessions_folder: &str, project: &str) -> String {
    let folder = folder(project);
    format!("[[{sessions_folder}/{folder}/{}|{folder}]]", summary_stem(&folder))
}

/// Tells whether two project names give the same folder, ignoring case and Unicode normal form.
pub fn is_same_project(a: &str, b: &str) -> bool {
    a == b || folded(&folder(a)) == folded(&folder(b))
}

/// Tells whether a file name looks like that of a conflict copy.
pub fn is_conflict_copy(name: &str) -> bool {
    let stem = name.strip_suffix(".md").unwrap_or(name).to_lowercase();
    has_conflict_suffix(&stem)
        || CONFLICT_PHRASES
            .iter()
            .any(|phrase| stem.contains(phrase) && !is_in_title(&stem, phrase))
}

/// Tells whether a sync service added a suffix after the id in `stem`, a file name in lower case
/// and without `.md`. iCloud adds a number, and OneDrive the computer's name. Any other suffix,
/// such as `-Q3`, is more likely the user's.
fn has_conflict_suffix(stem: &str) -> bool {
    let Some((start, suffix)) = stem.rsplit_once(')') else { return false };
    let Some((_, id)) = start.rsplit_once(" (") else { return false };
    if !(8..12).contains(&id.len()) || id.contains(' ') {
        return false;
    }
    match suffix.strip_prefix(' ') {
        Some(number) => number.trim_matches(['(', ')']).parse::<u8>().is_ok(),
        None => {
            suffix.starts_with('-')
                && COMPUTER_NAMES.iter().any(|computer| suffix.contains(computer))
        }
    }
}

/// Tells whether `phrase` is only part of the note's title, as in
/// `Delete each conflicted copy (7c1e9a42)`. It is taken to be if `stem` still ends with one word
/// in parentheses, as it does with the short id.
fn is_in_title(stem: &str, phrase: &str) -> bool {
    let id = stem.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).map(|(_, id)| id);
    id.is_some_and(|id| !id.contains(' ') && !id.contains(phrase))
}

/// Makes a name of at most `max_bytes` bytes. Each character that a file system or an Obsidian link
/// forbids becomes a space, and dots and spaces at either end are dropped.
fn legal_name(text: &str, max_bytes: usize) -> String {
    let visible = text.chars().take(max_bytes * 4).filter(|c| !INVISIBLE.contains(c));
    let allowed = visible.map(|c| if c.is_control() || FORBIDDEN.contains(c) { ' ' } else { c });
    let mut name: String = allowed.nfc().collect();
    // Within a link, `%%` would open an Obsidian comment.
    while name.contains("%%") {
        name = name.replace("%%", "%");
    }
    let name = text::one_line(&name);
    let name = text::cut_to_bytes(name.trim_start_matches(['.', ' ']), max_bytes);
    name.trim_end_matches(['.', ' ', '…']).to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn windows_devices_are_no_folder_names() {
        assert_eq!(
            ["con", "Nul.txt", "COM1", "console", ".."].map(folder),
            ["_con", "_Nul.txt", "_COM1", "console", "unknown-project"]
        );
    }

    #[test]
    fn conflict_copies_are_told_from_renamed_notes() {
        for (suffix, is_copy) in [
            ("", false),
            (".sync-conflict-20260703-101500-ABCDEFG", true),
            (" (Conflicted copy laptop 202607031015)", true),
            (" 2", true),
            ("-DESKTOP-4F2", true),
            ("-MacBook", true),
            ("-Dev’s MacBook Pro", true),
            ("-DONE", false),
            ("-Q3", false),
            ("-ToDo", false),
            ("-ENG-142", false),
            (" (conflict resolution)", false),
            (" - worth keeping", false),
        ] {
            assert_eq!(
                is_conflict_copy(&format!("2026-07-03 Title (7c1e9a42){suffix}.md")),
                is_copy,
                "{suffix}"
            );
        }
        assert!(!is_conflict_copy("2026-07-03 Delete each conflicted copy (7c1e9a42).md"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_name_is_legal_and_reads_back(
            title in r#"([ .%/\\:*?"<>|#^\[\]()\x00\n]|e\x{301}|在庫|👩‍💻|\PC){0,90}"#,
        ) {
            let file = FileName::new("2026-07-03", &title, "7c1e9a42");
            for name in [file.to_string(), folder(&title)] {
                prop_assert!(name.len() <= 150 && unicode_normalization::is_nfc(&name));
                prop_assert!(!name.starts_with(['.', ' ']) && !name.ends_with(['.', ' ']));
                prop_assert!(!name.contains("%%"));
                prop_assert!(!name.contains(char::is_control));
                prop_assert!(!name.contains(|c| "\\/:*?\"<>|#^[]".contains(c)));
            }
            prop_assert_eq!(FileName::parse(&file.to_string(), "7c1e9a42"), Some(file));
        }
    }
}
