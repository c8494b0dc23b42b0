//! A note's properties as lines of text. A YAML round trip would drop comments and respell values.

use std::sync::OnceLock;

use super::yaml;

#[derive(Clone, Default)]
pub struct Frontmatter {
    entries: Vec<Entry>,
}

/// A top-level key with all its lines. Comments above the first key form an entry with no key.
#[derive(Clone)]
pub struct Entry {
    pub key: String,
    text: String,
    values: OnceLock<Option<Vec<String>>>,
}

impl Entry {
    pub fn new(key: &str, text: String) -> Self {
        Self { key: key.to_owned(), text, values: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// A list's items, or a single value as one item.
    pub fn list(&self) -> &[String] {
        self.values().unwrap_or_default()
    }

    fn values(&self) -> Option<&[String]> {
        self.values.get_or_init(|| yaml::read(&self.text)).as_deref()
    }

    /// The user's comments, a line each.
    fn comments(&self) -> impl Iterator<Item = &str> {
        self.text.lines().filter_map(|line| {
            let line = line.trim_start();
            let value = line.strip_prefix("- ").or_else(|| Some(line.split_once(": ")?.1));
            let outside_quotes = match value.and_then(|value| value.chars().next()) {
                _ if line.starts_with('#') => return Some(line),
                Some(quote @ ('"' | '\'')) => line.rsplit_once(quote)?.1,
                _ => line,
            };
            outside_quotes.find(" #").map(|at| &outside_quotes[at + 1..])
        })
    }
}

impl Frontmatter {
    /// Splits a note into its properties and the rest. A note may have none.
    pub fn split(note: &str) -> (Self, &str) {
        let mut lines = note.split_inclusive('\n');
        let is_rule = |line: &str| line.trim_end() == "---";
        let Some(mut offset) = lines.next().filter(|line| is_rule(line)).map(str::len) else {
            return (Self::default(), note);
        };
        let mut front = Self::default();
        for line in lines {
            offset += line.len();
            if is_rule(line) {
                return (front, &note[offset..]);
            }
            match (key_of(line), front.entries.last_mut()) {
                (None, Some(entry)) => entry.text.push_str(line),
                (key, _) => {
                    front.entries.push(Entry::new(key.unwrap_or_default(), line.to_owned()))
                }
            }
        }
        (Self::default(), note)
    }

    pub fn is_valid(&self) -> bool {
        // An entry that is invalid alone may be an alias of another's anchor.
        let is_sound = |entry: &Entry| match &*entry.key {
            "" => entry
                .text
                .lines()
                .all(|line| line.trim().is_empty() || line.trim_start().starts_with('#')),
            _ => entry.values().is_some(),
        };
        self.entries.iter().all(is_sound) || yaml::is_valid(&self.lines())
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(super) fn entries_mut(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.entries.iter_mut()
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries.iter().any(|entry| entry.key == key)
    }

    /// A sync that merges two versions can leave a key twice, which Obsidian rejects.
    pub fn is_repeated(&self, key: &str) -> bool {
        self.entries.iter().filter(|entry| entry.key == key).count() > 1
    }

    /// A list's items, or a single value as one item.
    pub fn list(&self, key: &str) -> &[String] {
        self.entries.iter().find(|entry| entry.key == key).map_or(&[], Entry::list)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.list(key).first().map(String::as_str)
    }

    pub fn number(&self, key: &str) -> u64 {
        self.text(key).and_then(|text| text.parse().ok()).unwrap_or(0)
    }

    /// Replaces the key's entry but for its comments, or inserts it after the last of `after`.
    pub fn set(&mut self, mut entry: Entry, after: &[&str]) {
        let is_old = |old: &Entry| old.key == entry.key;
        let place = self.entries.iter().position(is_old).unwrap_or_else(|| {
            self.entries
                .iter()
                .rposition(|other| after.contains(&&*other.key))
                .map_or(self.entries.len(), |at| at + 1)
        });
        let old: Vec<Entry> = self.entries.extract_if(.., |old| is_old(old)).collect();
        entry.text.extend(old.iter().flat_map(Entry::comments).flat_map(|comment| [comment, "\n"]));
        if !entry.text.is_empty() {
            self.entries.insert(place, entry);
        }
    }

    pub fn has_comments(&self) -> bool {
        self.entries.iter().any(|entry| entry.comments().next().is_some())
    }

    fn lines(&self) -> String {
        self.entries.iter().map(|entry| &*entry.text).collect()
    }

    /// With the rules around it, or nothing if there are no properties.
    pub fn to_text(&self) -> String {
        if self.entries.is_empty() { String::new() } else { format!("---\n{}---\n", self.lines()) }
    }
}

fn key_of(line: &str) -> Option<&str> {
    if line.starts_with([' ', '\t', '#', '\n', '\r']) || line.starts_with("- ") {
        return None;
    }
    Some(line.split_once(':')?.0.trim_matches(['"', '\'', ' ']))
}
