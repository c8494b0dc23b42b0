//! The line in which the user types the query.

use unicode_segmentation::UnicodeSegmentation;

use crate::text;

/// The query, held as the text before the cursor and the text after it.
#[derive(Default)]
pub struct QueryLine {
    pub before: String,
    pub after: String,
}

impl QueryLine {
    pub fn text(&self) -> String {
        format!("{}{}", self.before, self.after)
    }

    /// Inserts text at the cursor. Line breaks and tabs become spaces, and other control characters
    /// are dropped.
    pub fn insert(&mut self, typed: &str) {
        self.before.push_str(&text::printable(typed).replace(['\n', '\t'], " "));
    }

    pub fn move_left(&mut self) {
        let moved = self.delete_left();
        self.after.insert_str(0, &moved);
    }

    pub fn move_right(&mut self) {
        let moved = self.delete_right();
        self.before.push_str(&moved);
    }

    pub fn move_to_start(&mut self) {
        self.after = self.text();
        self.before.clear();
    }

    pub fn move_to_end(&mut self) {
        self.before = self.text();
        self.after.clear();
    }

    /// Deletes and returns the character before the cursor, if there is one.
    pub fn delete_left(&mut self) -> String {
        let len = self.before.graphemes(true).next_back().map_or(0, str::len);
        self.before.split_off(self.before.len() - len)
    }

    /// Deletes and returns the character after the cursor, if there is one.
    pub fn delete_right(&mut self) -> String {
        let len = self.after.graphemes(true).next().map_or(0, str::len);
        self.after.drain(..len).collect()
    }

    /// Deletes the word before the cursor, with any spaces after that word.
    pub fn delete_word(&mut self) {
        let kept = self.before.trim_end().trim_end_matches(|c: char| !c.is_whitespace());
        self.before.truncate(kept.len());
    }
}
