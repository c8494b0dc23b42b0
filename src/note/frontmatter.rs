//! A note's properties (its YAML frontmatter), kept as lines of text.
//!
//! A round trip through a YAML library would drop the user's comments and reformat their values. A
//! value is parsed only when it is asked for. A [`Key`] names a property that sessnote writes, and
//! any other property is the user's own.

use std::sync::OnceLock;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

use super::{Form, Key, yaml};
use crate::text;

#[derive(Clone, Default)]
pub struct Frontmatter {
    properties: Vec<Property>,
}

/// A top-level YAML key with all its lines. Any lines above the first key are kept as a property
/// with an empty name.
#[derive(Clone)]
pub struct Property {
    pub name: String,
    /// The property's lines, including the key, any comments and the line ends.
    text: String,
    /// The values, parsed on first use. This holds `None` if the text is not valid YAML.
    values: OnceLock<Option<Vec<String>>>,
}

impl Property {
    /// Makes a property from its lines, exactly as they are written in a note.
    pub fn from_text(name: &str, text: String) -> Self {
        Self { name: name.to_owned(), text, values: OnceLock::new() }
    }

    /// Makes a property by writing `values` as YAML. With no values, its text is empty.
    pub fn from_values(name: &str, form: Form, values: &[String]) -> Self {
        let is_list = matches!(form, Form::List | Form::Dates);
        let mut text = String::new();
        if is_list && !values.is_empty() {
            text.extend([name, ":\n"]);
        }
        for value in values {
            let spelt = match form {
                Form::Time | Form::Count => value.into(),
                Form::Dates if value.parse::<NaiveDate>().is_ok() => value.into(),
                Form::Text | Form::List | Form::Dates => yaml::scalar(value),
            };
            if is_list {
                text.extend(["  - ", &spelt, "\n"]);
            } else {
                text.extend([name, ": ", &spelt, "\n"]);
            }
        }
        Self::from_text(name, text)
    }

    /// Returns the key, or `None` for a property of the user's own.
    pub fn key(&self) -> Option<Key> {
        Key::named(&self.name)
    }

    /// Returns the property's YAML lines, including the key.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns a list's items, or a single value as one item.
    pub fn list(&self) -> &[String] {
        self.values().unwrap_or_default()
    }

    fn values(&self) -> Option<&[String]> {
        self.values.get_or_init(|| yaml::read(&self.text)).as_deref()
    }

    /// Tells whether the property is valid YAML by itself. A property with no name is valid only if
    /// it holds nothing but comments and blank lines.
    fn is_valid(&self) -> bool {
        if !self.name.is_empty() {
            return self.values().is_some();
        }
        self.text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#'))
    }

    pub fn has_comments(&self) -> bool {
        self.comments().next().is_some()
    }

    fn comments(&self) -> impl Iterator<Item = &str> {
        self.text.lines().filter_map(comment_in)
    }
}

impl Frontmatter {
    /// Splits a note into its properties and the rest. A note has no properties unless it starts
    /// with a `---` line and has a second one.
    pub fn split(note: &str) -> (Self, &str) {
        let mut lines = text::whole_lines(note);
        let Some(opening) = lines.next().filter(|line| is_delimiter(line)) else {
            return (Self::default(), note);
        };
        let mut offset = opening.len();
        let mut front = Self::default();
        for line in lines {
            offset += line.len();
            if is_delimiter(line) {
                return (front, &note[offset..]);
            }
            front.push_line(line);
        }
        (Self::default(), note)
    }

    /// Starts a new property if the line has a top-level key, and else adds the line to the last
    /// property. If there is none yet, the line starts a property with no name.
    fn push_line(&mut self, line: &str) {
        let name = property_name_in(line);
        if name.is_none()
            && let Some(property) = self.properties.last_mut()
        {
            property.text.push_str(line);
            return;
        }
        self.properties.push(Property::from_text(name.unwrap_or_default(), line.to_owned()));
    }

    pub fn is_valid(&self) -> bool {
        // A property that is invalid by itself may be an alias of another one's YAML anchor.
        self.properties.iter().all(Property::is_valid) || yaml::is_valid(&self.lines())
    }

    pub fn properties(&self) -> &[Property] {
        &self.properties
    }

    pub(super) fn properties_mut(&mut self) -> impl Iterator<Item = &mut Property> {
        self.properties.iter_mut()
    }

    /// Finds the first property with this name, which may be the user's own and have no [`Key`].
    pub fn find(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }

    pub fn has(&self, key: Key) -> bool {
        self.find(key.name()).is_some()
    }

    /// Tells whether a key occurs more than once, as it can after a sync service has merged two
    /// versions of the note.
    pub fn is_repeated(&self, key: Key) -> bool {
        self.properties.iter().filter(|property| property.name == key.name()).count() > 1
    }

    /// Returns a list's items, or a single value as one item.
    pub fn list(&self, key: Key) -> &[String] {
        self.find(key.name()).map_or(&[], Property::list)
    }

    /// Returns a property's value, or the first item if it is a list.
    pub fn text(&self, key: Key) -> Option<&str> {
        self.list(key).first().map(String::as_str)
    }

    /// Returns a property's value as a count, or 0 if it is absent or does not parse as one.
    pub fn number(&self, key: Key) -> u64 {
        self.text(key).and_then(|text| text.parse().ok()).unwrap_or(0)
    }

    pub fn time(&self, key: Key) -> Option<NaiveDateTime> {
        parse_time(self.text(key)?)
    }

    /// Returns every branch that the session was on.
    pub fn branches(&self) -> Vec<String> {
        text::distinct(self.list(Key::GitBranches).iter().chain(self.list(Key::GitBranch)))
    }

    /// Sets a property that sessnote writes, or removes it if there are no values. A new property
    /// goes after the last one that precedes it in the order of [`Key`], or else at the end.
    pub fn set(&mut self, key: Key, values: &[String]) {
        let last_before = self
            .properties
            .iter()
            .rposition(|other| other.key().is_some_and(|other| other.index() < key.index()));
        let place = last_before.map_or(self.properties.len(), |at| at + 1);
        self.replace_or_insert(Property::from_values(key.name(), key.form(), values), place);
    }

    /// Replaces the property of the same name, or else adds `property` at the end.
    pub fn put(&mut self, property: Property) {
        self.replace_or_insert(property, self.properties.len());
    }

    /// Replaces the property of the same name, or else inserts `property` at the index
    /// `place_if_new`. The user's comments on the old property move to the new one. An empty
    /// `property` thus removes the old one, except for those comments.
    fn replace_or_insert(&mut self, mut property: Property, place_if_new: usize) {
        let old_place = self.properties.iter().position(|old| old.name == property.name);
        for old in self.properties.extract_if(.., |old| old.name == property.name) {
            for comment in old.comments() {
                property.text.extend([comment, "\n"]);
            }
        }
        if !property.text.is_empty() {
            self.properties.insert(old_place.unwrap_or(place_if_new), property);
        }
    }

    pub fn has_comments(&self) -> bool {
        self.properties.iter().any(Property::has_comments)
    }

    /// Returns the YAML of all the properties, without the `---` lines around it.
    fn lines(&self) -> String {
        self.properties.iter().map(Property::text).collect()
    }

    /// Returns the properties between two `---` lines, or nothing if there are none.
    pub fn to_text(&self) -> String {
        if self.properties.is_empty() {
            return String::new();
        }
        format!("---\n{}---\n", self.lines())
    }
}

fn is_delimiter(line: &str) -> bool {
    line.trim_end() == "---"
}

/// Returns the name of the property that this line starts, if it starts one.
fn property_name_in(line: &str) -> Option<&str> {
    if line.starts_with([' ', '\t', '#', '\n', '\r']) || line.starts_with("- ") {
        return None;
    }
    let (name, _) = line.split_once(':')?;
    Some(name.trim_matches(['"', '\'', ' ']))
}

/// Returns the YAML comment that fills or ends a line. A `#` within a quoted value is no comment.
fn comment_in(line: &str) -> Option<&str> {
    let line = line.trim_start();
    if line.starts_with('#') {
        return Some(line);
    }
    let mut rest = line;
    while let Some(at) = rest.find(['#', '"', '\'']) {
        let (before, from_mark) = rest.split_at(at);
        rest = &from_mark[1..];
        let mark = char::from(from_mark.as_bytes()[0]);
        if mark == '#' && before.ends_with(' ') {
            return Some(from_mark);
        }
        // A quote opens a value only at the value's start. Elsewhere, as in `it's`, it is text.
        if mark != '#' && before.trim_end().ends_with([':', '-', '[', '{', ',']) {
            rest = after_closing_quote(rest, mark).unwrap_or(rest);
        }
    }
    None
}

/// Returns what follows a quoted YAML value. `text` starts after the value's opening `quote`.
fn after_closing_quote(text: &str, quote: char) -> Option<&str> {
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        // Double quotes escape with a backslash, and single quotes by doubling the quote.
        let is_escape = match quote {
            '"' => character == '\\',
            _ => character == quote && characters.as_str().starts_with(quote),
        };
        if is_escape {
            characters.next();
        } else if character == quote {
            return Some(characters.as_str());
        }
    }
    None
}

/// Reads the ISO date that a text starts with, and the time of day if one follows.
pub(super) fn parse_time(text: &str) -> Option<NaiveDateTime> {
    let date: NaiveDate = text.get(..10)?.parse().ok()?;
    // The offsets are those of `2026-07-03T09:15:00`.
    if text.get(13..14) != Some(":") {
        return Some(date.and_time(NaiveTime::MIN));
    }
    let time =
        NaiveTime::from_hms_opt(two_digits(text, 11), two_digits(text, 14), two_digits(text, 17));
    Some(date.and_time(time?))
}

/// Reads the two-digit number at the byte offset `at`, or returns 0 if there is none.
fn two_digits(text: &str, at: usize) -> u32 {
    text.get(at..at + 2).and_then(|digits| digits.parse().ok()).unwrap_or(0)
}

#[cfg(test)]
#[test]
fn a_comment_starts_only_outside_the_quotes() {
    for (line, comment) in [
        (r#"title: "x" # say "hi""#, Some(r#"# say "hi""#)),
        (r#"title: "a \" #b" # c"#, Some("# c")),
        ("- 'it''s #1' # that's all", Some("# that's all")),
        ("title: 'it''s #1'", None),
        (r#"tags: ["a #b", 'c #d'] # mine"#, Some("# mine")),
        (r#"title:  "a #b""#, None),
        ("title: it's C# # isn't it", Some("# isn't it")),
        ("title: plain # why", Some("# why")),
    ] {
        assert_eq!(comment_in(line), comment, "{line}");
    }
}
