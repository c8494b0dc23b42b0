//! Lays out the labelled rows, such as `task:` and `reason:`, that `why` prints under a heading.

use std::io::{self, IsTerminal};
use std::sync::LazyLock;

use ratatui::crossterm::terminal;
use unicode_width::UnicodeWidthStr;

use crate::cmd::output::{DIM, safe, styled};
use crate::query::why::{Author, Quote};

/// A row's text starts in this column.
const INDENT: usize = 12;
/// Longer lines are hard to read, however wide the terminal is.
const WIDEST: usize = 120;
const NARROWEST: usize = 40;

/// Rows are wrapped for a terminal only, so that a program gets each on one line.
static WIDTH: LazyLock<usize> = LazyLock::new(|| match terminal::size() {
    Ok((columns, _)) if io::stdout().is_terminal() => usize::from(columns).clamp(NARROWEST, WIDEST),
    _ => usize::MAX,
});

/// A heading with rows under it, ready to print.
pub struct Rows {
    text: String,
    last_label: &'static str,
}

impl Rows {
    pub fn under(heading: String) -> Self {
        Self { text: heading, last_label: "" }
    }

    /// Adds a row, unless `words` is empty. The `source` says who said them, and when.
    pub fn add(&mut self, label: &'static str, words: &str, source: &str) {
        if words.is_empty() {
            return;
        }
        let shown_label =
            if label == self.last_label { String::new() } else { format!("{label}:") };
        self.last_label = label;
        self.text.push_str(&format!("\n  {shown_label:width$}", width = INDENT - 3));
        let mut column = INDENT - 1;
        for word in safe(words).split(' ') {
            self.push_word(word, word.width(), &mut column);
        }
        if !source.is_empty() {
            let source = format!("({source})");
            self.push_word(&styled(DIM, &source), source.width(), &mut column);
        }
    }

    /// Adds a line that has no label, such as a command.
    pub fn add_hint(&mut self, hint: &str) {
        self.text.push_str(&format!("\n  {}", styled(DIM, hint)));
    }

    pub fn finish(self) -> String {
        self.text
    }

    fn push_word(&mut self, word: &str, width: usize, column: &mut usize) {
        let is_first = *column < INDENT;
        if !is_first && *column + 1 + width > *WIDTH {
            self.text.push('\n');
            self.text.push_str(&" ".repeat(INDENT - 1));
            *column = INDENT - 1;
        }
        self.text.push(' ');
        self.text.push_str(word);
        *column += 1 + width;
    }
}

/// Puts a quote in quotation marks. A decision gets none, since nobody said it in those words.
pub fn quoted(quote: &Quote, words: &str) -> String {
    if quote.author == Author::Decision { words.to_owned() } else { format!("“{words}”") }
}
