//! Finds out which notes the user has linked to, so that sessnote does not break a link by renaming
//! a note. Obsidian updates links only for renames that it makes itself.
//!
//! There are too many ways to write a link to parse them all, but each one spells out the file's
//! name. So any mention of a session note's name counts as a link. A project note's name could be
//! ordinary prose, so it counts only after a character such as `[` or `/`.
//!
//! A session note is named like `2026-07-03 Title (7c1e9a42)`. A project note, which lists one
//! project's sessions, is named like `shop sessions`. The vault is the Obsidian folder that holds
//! the notes.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use regex::Regex;

use super::{Vault, file_name};
use crate::files;
use crate::text::folded;

/// The most bytes that a note's name is assumed to take up in a link, allowing for
/// percent-encoding.
const LONGEST_NAME: usize = 600;

/// The note names that the user has mentioned in the vault. The vault is searched on first use,
/// once for each kind of note.
pub struct Links {
    /// Strips the links that sessnote generated from a file's text. Those links do not block a
    /// rename, because sessnote updates them afterwards.
    users_text: fn(&str) -> Cow<'_, str>,
    to_session_notes: OnceLock<Mentions>,
    to_project_notes: OnceLock<Mentions>,
}

/// What one search of the vault found.
#[derive(Default)]
struct Mentions {
    /// The mentioned names, normalised by [`unescaped`].
    names: HashSet<String>,
    /// The searched files from which `users_text` stripped generated links.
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

    /// Tells whether the search for links to session notes was cut short by its deadline.
    pub fn ran_out_of_time(&self) -> bool {
        self.to_session_notes.get().is_some_and(|mentions| mentions.ran_out_of_time)
    }

    /// Returns the files with generated links that the search for links to session notes came
    /// across. The list is empty if that search has not run.
    pub fn files_with_our_links(&self) -> &[PathBuf] {
        self.to_session_notes.get().map_or(&[], |mentions| &mentions.files_with_our_links)
    }

    /// Tells whether the user may have linked to `note`. It is also true if the search ran out of
    /// time.
    pub fn lead_to(&self, note: &Path, vault: &Vault) -> bool {
        let name = file_name(note);
        let stem = name.strip_suffix(".md").unwrap_or(&name);
        // Of the two kinds of note, only a session note has a name that ends in a parenthesis, as
        // in `(7c1e9a42)`.
        let mentions = if stem.ends_with(')') {
            self.to_session_notes.get_or_init(|| self.search(vault, NoteKind::Session))
        } else {
            self.to_project_notes.get_or_init(|| self.search(vault, NoteKind::Project))
        };
        mentions.ran_out_of_time || mentions.names.contains(&unescaped(stem))
    }

    /// Tells whether the user's links would still work if the note at `from` moved to `to`. A move
    /// that keeps the file's name counts as safe, because Obsidian finds a note by its name.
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
            // When only one session is exported, a file that last changed before that session began
            // is skipped, because it cannot link to the session's note.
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

/// Returns the paths at which Obsidian's bookmarks files may be. Each device may have a config
/// folder of its own, such as `.obsidian-mobile`, so every hidden folder is tried.
fn bookmarks(vault: &Vault) -> impl Iterator<Item = PathBuf> {
    files::entries(&vault.root)
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(|entry| entry.path().join("bookmarks.json"))
}

/// Undoes needless escapes if `text` is JSON, and returns other text as it is. Obsidian's canvases
/// and bookmarks are JSON, and may spell a name with `\u00c9` or `\/`.
fn without_json_escapes(text: Cow<'_, str>) -> Cow<'_, str> {
    match serde_json::from_str::<serde_json::Value>(&text) {
        Ok(json) => json.to_string().into(),
        Err(_) => text,
    }
}

/// Returns every part of `text` that could be a session note's name: it starts with a date and ends
/// in `)`.
fn session_notes_in(text: &str) -> Vec<String> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r"\d{4}-\d\d-\d\d[ %+]"));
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

/// Returns every part of `text` that could be a project note's name in a link: it follows a
/// character such as `[` or `/`, and ends in ` sessions`.
fn project_notes_in(text: &str) -> Vec<String> {
    static END: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r"(?i)( |%20|\+)sessions"));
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

/// Compiles a regular expression with Unicode support off, which is faster to compile.
#[expect(clippy::unwrap_used, reason = "the patterns are constants, and tested")]
fn ascii_regex(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).unwrap()
}

/// Normalises a name for comparing. It decodes URL escapes, including `+` for a space. It drops
/// every backslash and apostrophe, which Markdown and YAML use for escaping. It also normalises
/// case and Unicode form.
fn unescaped(text: &str) -> String {
    // The text is decoded twice, because a name may itself contain something like `%20`, which a
    // URL encodes again as `%2520`.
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
