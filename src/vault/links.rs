//! Which notes are linked to. Obsidian updates links only for renames that it makes itself.
//!
//! There are too many ways to write a link to parse them all, but each one spells out the file's
//! name. So any mention of a name counts as a link.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use regex::Regex;

use super::{Vault, file_name};
use crate::files;
use crate::text::folded;

/// Bytes that a name can take up when every one of them is percent-encoded.
const LONGEST_NAME: usize = 600;

/// `None` if the search ran out of time, in which case every note counts as linked.
type Names = Option<HashSet<String>>;

/// The names that a vault mentions, read when they are first needed.
pub struct Links {
    /// The part of a file whose links count. Generated lists follow a rename by themselves.
    counted: fn(&str) -> Cow<'_, str>,
    session_notes: OnceLock<Names>,
    project_notes: OnceLock<Names>,
}

impl Links {
    pub fn new(counted: fn(&str) -> Cow<'_, str>) -> Self {
        Self { counted, session_notes: OnceLock::new(), project_notes: OnceLock::new() }
    }

    pub fn ran_out_of_time(&self) -> bool {
        self.session_notes.get().is_some_and(Option::is_none)
    }

    pub fn lead_to(&self, note: &Path, vault: &Vault) -> bool {
        let name = file_name(note);
        let stem = name.strip_suffix(".md").unwrap_or(&name);
        let names = if stem.ends_with(')') {
            let is_recent = |path: &Path| vault.is_recent(path);
            self.session_notes.get_or_init(|| self.search(vault, is_recent, session_notes_in))
        } else {
            self.project_notes.get_or_init(|| self.search(vault, |_| true, project_notes_in))
        };
        names.as_ref().is_none_or(|names| names.contains(&plain(stem)))
    }

    /// Whether every link would still work with a note at `to` and none at `from`.
    pub fn survive_move(&self, from: &Path, to: &Path, vault: &Vault) -> bool {
        from.file_name() == to.file_name() || !self.lead_to(from, vault)
    }

    fn search(
        &self,
        vault: &Vault,
        may_link: impl Fn(&Path) -> bool,
        names_in: fn(&str) -> Vec<String>,
    ) -> Names {
        let mut names = HashSet::default();
        let paths = bookmarks(vault).chain(vault.files(&["md", "canvas", "base"]));
        for (index, path) in paths.enumerate() {
            if vault.is_out_of_time(index) {
                return None;
            }
            if may_link(&path)
                && let Ok(bytes) = super::read(&path)
            {
                let text = files::decode_lossy(&bytes);
                names.extend(names_in(&without_json_escapes((self.counted)(&text))));
            }
        }
        Some(names)
    }
}

/// Each device may have a config folder of its own, such as `.obsidian-mobile`.
fn bookmarks(vault: &Vault) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(&vault.root).into_iter().flatten().flatten();
    let hidden = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."));
    hidden.map(|entry| entry.path().join("bookmarks.json"))
}

fn without_json_escapes(text: Cow<'_, str>) -> Cow<'_, str> {
    serde_json::from_str::<serde_json::Value>(&text).map_or(text, |json| json.to_string().into())
}

/// Whatever starts with a date and ends in a bracket.
fn session_notes_in(text: &str) -> Vec<String> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d{4}-\d\d-\d\d[ %+]"));
    let mut names = Vec::new();
    for date in DATE.find_iter(text) {
        let rest = &text[date.start()..];
        let rest = rest[..rest.floor_char_boundary(LONGEST_NAME)].split(['\n', ']', '|']).next();
        let rest = plain(rest.unwrap_or_default());
        names.extend(rest.match_indices(')').map(|(end, _)| rest[..=end].to_owned()));
    }
    names
}

/// Whatever starts a link's target or follows a slash, and ends in ` sessions`.
fn project_notes_in(text: &str) -> Vec<String> {
    static END: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)( |%20|\+)sessions"));
    let mut names = Vec::new();
    for end in END.find_iter(text) {
        let start = text.ceil_char_boundary(end.start().saturating_sub(LONGEST_NAME));
        let before = plain(text[start..end.end()].rsplit(['\n', ']']).next().unwrap_or_default());
        let openers = before.match_indices(['[', '/', '(', '<', '"', '=']);
        names.extend(openers.map(|(at, _)| before[at + 1..].trim_start().to_owned()));
    }
    names
}

#[expect(clippy::unwrap_used, reason = "the patterns are constants, and tested")]
fn pattern(ascii: &str) -> Regex {
    Regex::new(&format!("(?-u){ascii}")).unwrap()
}

/// One spelling for all the ways in which a URL, Markdown or YAML may escape a name.
fn plain(text: &str) -> String {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    // Twice, since the name itself may hold what looks like an escape.
    folded(&decoded(&decoded(text)).replace(['\\', '\''], "").replace('+', " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_link_to_a_session_is_seen() {
        let name = plain("2026-07-03 É's A.md (b) 5%20 (7c1e9a42)");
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
            assert_eq!(project_notes_in(text).contains(&plain("shop sessions")), is_link, "{text}");
        }
    }
}
