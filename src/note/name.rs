//! File and folder names that are legal and visible on every OS and sync service.

use std::fmt;

use unicode_normalization::UnicodeNormalization;

use crate::session::Project;
use crate::text::{self, folded};

/// With the date and the id, this leaves a sync conflict's suffix room within 255 bytes.
const LONGEST_TITLE: usize = 120;
const LONGEST_FOLDER: usize = 80;

/// What Windows and macOS put into a computer's name unless it is given another.
const COMPUTER_NAMES: [&str; 8] =
    ["-desktop-", "-laptop-", "-win-", "-surface", "macbook", "imac", "mac-mini", "mac mini"];

/// `<date> <title> (<short id>).md`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileName {
    pub date: String,
    pub title: String,
    pub short_id: String,
    /// From 2 on, it tells apart notes that would have the same name.
    pub number: u32,
}

impl FileName {
    pub fn new(date: &str, title: &str, short_id: &str) -> Self {
        let title = Some(legal(title, LONGEST_TITLE)).filter(|title| !title.is_empty());
        let title = title.unwrap_or_else(|| "Session".to_owned());
        Self { date: date.to_owned(), title, short_id: short_id.to_owned(), number: 1 }
    }

    /// The short id in a name of this form, with any number after it.
    pub fn short_id_in(name: &str) -> Option<&str> {
        let (start, id) = name.strip_suffix(").md")?.rsplit_once(" (")?;
        let is_id = id.len() >= 8 && id.bytes().all(|b| b.is_ascii_hexdigit() || b == b'-');
        (is_id && start.split_once(' ').is_some_and(|(date, _)| is_date(date))).then_some(id)
    }

    /// Reads a name that sessnote, or the script before it, could have given to this session.
    pub fn parse(name: &str, short_id: &str) -> Option<Self> {
        let (start, id) = name.strip_suffix(").md")?.rsplit_once(" (")?;
        let number = match id.strip_prefix(short_id)? {
            "" => 1,
            suffix => suffix.strip_prefix('-')?.parse().ok()?,
        };
        let (date, title) = start.split_once(' ')?;
        is_date(date).then(|| Self {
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

pub fn folder(project: &str) -> String {
    let name = legal(project, LONGEST_FOLDER);
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_device = matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL")
        || port.is_some_and(|number| {
            number.chars().count() == 1 && number.starts_with(char::is_numeric)
        });
    match name {
        _ if name.is_empty() => Project::UNKNOWN.to_owned(),
        _ if is_device => format!("_{name}"),
        _ => name,
    }
}

/// A project note is not called `<project>.md`, which would make the user's own links ambiguous.
pub fn summary_stem(folder: &str) -> String {
    format!("{folder} sessions")
}

/// A link to a project's note.
pub fn project_link(sessions_folder: &str, project: &str) -> String {
    let folder = folder(project);
    format!("[[{sessions_folder}/{folder}/{}|{folder}]]", summary_stem(&folder))
}

pub fn is_same_project(a: &str, b: &str) -> bool {
    a == b || folded(&folder(a)) == folded(&folder(b))
}

/// Whether a sync service made this file to keep a version that it could not merge.
pub fn is_conflict_copy(name: &str) -> bool {
    let stem = name.strip_suffix(".md").unwrap_or(name);
    let lower = stem.to_lowercase();
    // iCloud adds a number and OneDrive the computer's name, both after our closing bracket.
    let has_suffix = stem.rsplit_once(')').is_some_and(|(start, suffix)| {
        let is_ours = start
            .rsplit_once(" (")
            .is_some_and(|(_, id)| (8..12).contains(&id.len()) && !id.contains(' '));
        let is_number = suffix
            .strip_prefix(' ')
            .is_some_and(|n| n.trim_matches(['(', ')']).parse::<u8>().is_ok());
        // Any other word is more likely the user's, as in `-Q3`.
        let is_computer = suffix.starts_with('-')
            && COMPUTER_NAMES.iter().any(|usual| suffix.to_lowercase().contains(usual));
        is_ours && (is_number || is_computer)
    });
    has_suffix
        || [".sync-conflict-", "conflicted copy", "(conflict 2", "の競合コピー"]
            .iter()
            .any(|mark| lower.contains(mark) && !is_in_title(&lower, mark))
}

/// A session about sync conflicts may have such words in its title, which ends at our id.
fn is_in_title(stem: &str, mark: &str) -> bool {
    let id = stem.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).map(|(_, id)| id);
    id.is_some_and(|id| !id.contains(' ') && !id.contains(mark))
}

fn legal(text: &str, longest: usize) -> String {
    let is_invisible =
        |c: &char| matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}');
    let to_space = |c: char| if c.is_control() || "\\/:*?\"<>|#^[]`".contains(c) { ' ' } else { c };
    let mut name: String =
        text.chars().take(longest * 4).filter(|c| !is_invisible(c)).map(to_space).nfc().collect();
    while name.contains("%%") {
        name = name.replace("%%", "%");
    }
    let name = text::one_line(&name);
    let name = text::cut_to_bytes(name.trim_start_matches(['.', ' ']), longest);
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
