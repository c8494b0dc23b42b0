//! Lays out the labelled rows, such as `task:` and `reason:`, that `why` prints under a heading.

use std::io::{self, IsTerminal};
use std::sync::LazyLock;

use ratatui::crossterm::terminal;
use unicode_width::UnicodeWidthStr;

use crate::cmd::output::{DIM, safe, styled};
use crate::query::why::{Author, Quote};

/// A row's text starts after this many columns, which hold the indent and the label.
const TEXT_COLUMN: usize = 12;
/// Rows are wrapped at this many columns even on a wider terminal, as longer lines are hard to
/// read.
const MAX_WRAP_WIDTH: usize = 120;
const MIN_WRAP_WIDTH: usize = 40;

/// The column at which rows are wrapped. Output to a pipe or a file is not wrapped, so that a
/// program gets each row on one line.
static WRAP_WIDTH: LazyLock<usize> = LazyLock::new(|| match terminal::size() {
    Ok((columns, _)) if io::stdout().is_terminal() => {
        usize::from(columns).clamp(MIN_WRAP_WIDTH, MAX_WRAP_WIDTH)
    }
    _ => usize::MAX,
});

/// A heading with rows under it, ready to print.
pub struct Rows {
    text: String,
    /// The label of the previous row. A row with the same label does not print it again.
    last_label: &'static str,
}

impl Rows {
    /// Starts with the heading and no rows.
    pub fn under(heading: String) -> Self {
        Self { text: heading, last_label: "" }
    }

    /// Adds a row, unless `words` is empty. `attribution`, such as "user, turn 3", follows the
    /// words in parentheses, unless it is empty.
    pub fn add(&mut self, label: &'static str, words: &str, attribution: &str) {
        if words.is_empty() {
            return;
        }
        let shown_label =
            if label == self.last_label { String::new() } else { format!("{label}:") };
        self.last_label = label;
        // Of the columns before the text, two are the indent and one is the space before a word.
        self.text.push_str(&format!("\n  {shown_label:width$}", width = TEXT_COLUMN - 3));
        let mut column = TEXT_COLUMN - 1;
        for word in safe(words).split(' ') {
            self.push_word(word, word.width(), &mut column);
        }
        if !attribution.is_empty() {
            let attribution = format!("({attribution})");
            self.push_word(&styled(DIM, &attribution), attribution.width(), &mut column);
        }
    }

    /// Adds a line that has no label, such as a command.
    pub fn add_hint(&mut self, hint: &str) {
        self.text.push_str(&format!("\n  {}", styled(DIM, hint)));
    }

    pub fn finish(self) -> String {
        self.text
    }

    /// Appends a space and `word`, on a new line if the word does not fit and is not the row's
    /// first. `width` is the word's width on screen, and `column` is the width of the current line,
    /// which this updates.
    fn push_word(&mut self, word: &str, width: usize, column: &mut usize) {
        let is_first_word = *column < TEXT_COLUMN;
        if !is_first_word && *column + 1 + width > *WRAP_WIDTH {
            self.text.push('\n');
            self.text.push_str(&" ".repeat(TEXT_COLUMN - 1));
            *column = TEXT_COLUMN - 1;
        }
        self.text.push(' ');
        self.text.push_str(word);
        *column += 1 + width;
    }
}

/// Puts `words`, the quote's whole or shortened text, in quotation marks. A decision (the user's
/// choice among options that the assistant offered) gets none, since nobody said those words.
pub fn quoted(quote: &Quote, words: &str) -> String {
    if quote.author == Author::Decision { words.to_owned() } else { format!("“{words}”") }
}
