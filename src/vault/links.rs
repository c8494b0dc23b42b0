//! Finds out which notes are linked to, so that renaming one breaks no link. Obsidian updates links
//! only for renames that it makes itself.
//!
//! There are too many ways to write a link to parse them all, but each one spells out the file's
//! name. So any mention of a name counts as a link.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use regex::Regex;

use super::{Vault, file_name};
use crate::files;
use crate::text::folded;

/// A name can take up this many bytes when every one of them is percent-encoded.
const LONGEST_NAME: usize = 600;

/// The names that a vault mentions. It is searched when they are first needed.
pub struct Links {
    /// Gives the part of a file that the user wrote. Our own links follow a rename by themselves.
    users_text: fn(&str) -> Cow<'_, str>,
    to_session_notes: OnceLock<Mentions>,
    to_project_notes: OnceLock<Mentions>,
}

/// What one search of the vault found.
#[derive(Default)]
struct Mentions {
    names: HashSet<String>,
    /// The files of which a part was left out, because we wrote it.
    files_with_our_links: Vec<PathBuf>,
    /// The search was cut short, so every note counts as linked.
    ran_out_of_time: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum NoteKind {
    Session,
    Project,
}

impl Links {
    pub fn new(users_text: fn(&str) -> Cow<'_, str>) -> Self {
        Self { users_text, to_session_notes: OnceLock::new(), to_project_notes: OnceLock::new() }
    }

    pub fn ran_out_of_time(&self) -> bool {
        self.to_session_notes.get().is_some_and(|mentions| mentions.ran_out_of_time)
    }

    /// Returns the files with links of our own, among those that were searched for links to session
    /// notes.
    pub fn files_with_our_links(&self) -> &[PathBuf] {
        self.to_session_notes.get().map_or(&[], |mentions| &mentions.files_with_our_links)
    }

    /// Tells whether any link of the user's leads to a note.
    pub fn lead_to(&self, note: &Path, vault: &Vault) -> bool {
        let name = file_name(note);
        let stem = name.strip_suffix(".md").unwrap_or(&name);
        // A session note's name ends in its short id, as in `(7c1e9a42)`.
        let mentions = if stem.ends_with(')') {
            self.to_session_notes.get_or_init(|| self.search(vault, NoteKind::Session))
        } else {
            self.to_project_notes.get_or_init(|| self.search(vault, NoteKind::Project))
        };
        mentions.ran_out_of_time || mentions.names.contains(&unescaped(stem))
    }

    /// Tells whether every link would still work with a note at `to` and none at `from`.
    pub fn survive_move(&self, from: &Path, to: &Path, vault: &Vault) -> bool {
        from.file_name() == to.file_name() || !self.lead_to(from, vault)
    }

    fn search(&self, vault: &Vault, kind: NoteKind) -> Mentions {
        let mut mentions = Mentions::default();
        let paths = bookmarks(vault).chain(vault.files(&["md", "canvas", "base"]));
        for (index, path) in paths.enumerate() {
            if vault.is_out_of_time(index) {
                mentions.ran_out_of_time = true;
                break;
            }
            // A file that is older than a session cannot link to its note.
            if kind == NoteKind::Session && !vault.is_recent(&path) {
                continue;
            }
            let Ok(bytes) = super::read(&path) else { continue };
            let text = files::decode_lossy(&bytes);
            let users_text = (self.users_text)(&text);
            if users_text.len() < text.len() {
                mentions.files_with_our_links.push(path);
            }
            let users_text = without_json_escapes(users_text);
            mentions.names.extend(match kind {
                NoteKind::Session => session_notes_in(&users_text),
                NoteKind::Project => project_notes_in(&users_text),
            });
        }
        mentions
    }
}

/// Returns where Obsidian's bookmarks may be. Each device may have a config folder of its own, such
/// as `.obsidian-mobile`.
fn bookmarks(vault: &Vault) -> impl Iterator<Item = PathBuf> {
    files::entries(&vault.root)
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(|entry| entry.path().join("bookmarks.json"))
}

/// Undoes needless escapes in JSON. Canvases and bookmarks may spell a name with `\u00c9` or `\/`.
fn without_json_escapes(text: Cow<'_, str>) -> Cow<'_, str> {
    match serde_json::from_str::<serde_json::Value>(&text) {
        Ok(json) => json.to_string().into(),
        Err(_) => text,
    }
}

/// Finds each text that starts with a date and ends in a bracket, as a session note's name does.
fn session_notes_in(text: &str) -> Vec<String> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d{4}-\d\d-\d\d[ %+]"));
    let mut names = Vec::new();
    for date in DATE.find_iter(text) {
        let rest = &text[date.start()..];
        let rest = &rest[..rest.floor_char_boundary(LONGEST_NAME)];
        let target = unescaped(rest.split(['\n', ']', '|']).next().unwrap_or_default());
        for (end, _) in target.match_indices(')') {
            names.push(target[..=end].to_owned());
        }
    }
    names
}

/// Finds each text that starts a link's target or follows a slash, and ends in ` sessions`.
fn project_notes_in(text: &str) -> Vec<String> {
    static END: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)( |%20|\+)sessions"));
    let mut names = Vec::new();
    for end in END.find_iter(text) {
        let start = text.ceil_char_boundary(end.start().saturating_sub(LONGEST_NAME));
        let before = text[start..end.end()].rsplit(['\n', ']']).next().unwrap_or_default();
        let before = unescaped(before);
        for (opener, _) in before.match_indices(['[', '/', '(', '<', '"', '=']) {
            names.push(before[opener + 1..].trim_start().to_owned());
        }
    }
    names
}

#[expect(clippy::unwrap_used, reason = "the patterns are constants, and tested")]
fn pattern(ascii: &str) -> Regex {
    Regex::new(&format!("(?-u){ascii}")).unwrap()
}

/// Gives one spelling for all the ways in which a URL, Markdown or YAML may escape a name.
fn unescaped(text: &str) -> String {
    // It is decoded twice, since the name itself may hold what looks like an escape.
    let once = percent_decode_str(text).decode_utf8_lossy();
    let twice = percent_decode_str(&once).decode_utf8_lossy();
    folded(&twice.replace(['\\', '\''], "").replace('+', " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_link_to_a_session_is_seen() {
        let name = unescaped("2026-07-03 É's A.md (b) 5%20 (7c1e9a42)");
        let encoded = "2026-07-03%20%C3%89's%20A.md%20(b)%205%2520%20(7c1e9a42)";
        let links = [
            "[[NAME]]",
            "![[Folder/NAME.md#Heading|alias]]",
            r"| [[NAME\|alias]] |",
            "[x](<NAME.md>)",
            "[x](Folder/URL.md#h \"title\")",
            "[x](URL)",
            "[x]: ../URL.md",
            "<a href=\"URL.md\">",
            "[x](obsidian://open?vault=V&file=F%2FURL%23Heading)",
            r"[x](2026-07-03+%C3%89%27s+A.md+\(b\)+5%2520+%287c1e9a42%29)",
            "up: '[[2026-07-03 e\u{301}''s a.md (b) 5%20 (7c1e9a42)]]'",
            r#"{"path": "F\/2026-07-03 \u00c9's A.md (b) 5%20 (7c1e9a42).md"}"#,
        ];
        for link in links {
            let link = link.replace("NAME", "2026-07-03 É's A.md (b) 5%20 (7c1e9a42)");
            let text = without_json_escapes(link.replace("URL", encoded).into());
            assert!(session_notes_in(&text).contains(&name), "{link}");
        }
        assert!(!session_notes_in("[[2026-07-03 Older title (7c1e9a42)]]").contains(&name));
    }

    #[test]
    fn a_link_to_a_project_note_is_told_from_prose() {
        for (text, is_link) in [
            ("[[Shop sessions]]", true),
            ("[[AI/shop/shop sessions|shop]]", true),
            ("[x](shop%20sessions.md)", true),
            ("obsidian://open?file=AI%2Fshop%2Fshop%20sessions", true),
            ("[[workshop sessions]]", false),
            ("All shop sessions are short.", false),
        ] {
            assert_eq!(
                project_notes_in(text).contains(&unescaped("shop sessions")),
                is_link,
                "{text}"
            );
        }
    }
}
