//! Prints to standard output and standard error.
//!
//! Text from a transcript, a note or a file name may hold control characters that a terminal would
//! act on. [`safe`] and [`styled`] remove those, and the functions that print to standard error
//! call [`safe`] themselves.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};

use super::size;
use crate::config;
use crate::export::Report;
use crate::query::find::Ambiguous;
use crate::text;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
/// The style of a session's id.
pub const ID: Style = AnsiColor::Cyan.on_default();
/// The style of a word that a search matched, and of other text that needs attention.
pub const HIGHLIGHT: Style = AnsiColor::Yellow.on_default().bold();

/// Returns the text on one line, without characters that a terminal would act on.
pub fn safe(text: impl Display) -> String {
    text::printable(&text.to_string()).replace('\n', " ")
}

/// Returns the text as [`safe`] does, wrapped in the escape codes of `style`.
pub fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", safe(text))
}

/// Tells whether the terminal supports clickable text, in which case a URL need not be printed.
pub fn has_hyperlinks() -> bool {
    static HAS_HYPERLINKS: LazyLock<bool> = LazyLock::new(|| {
        anstream::stdout().current_choice() != anstream::ColorChoice::Never
            && supports_hyperlinks::on(supports_hyperlinks::Stream::Stdout)
    });
    *HAS_HYPERLINKS
}

/// Makes `text` a hyperlink if the terminal supports that. `url` must be percent-encoded, and
/// `text` must have been through [`safe`] or [`styled`].
pub fn linked(url: &str, text: String) -> String {
    if has_hyperlinks() { format!("\x1b]8;;{url}\x1b\\{text}\x1b]8;;\x1b\\") } else { text }
}

/// Prints a line to standard output. Any untrusted text in it must have been through [`safe`] or
/// [`styled`].
pub fn say(line: impl Display) -> io::Result<()> {
    writeln!(anstream::stdout(), "{line}")
}

/// Works like [`say`], but a long text on a terminal goes through the pager, if there is one.
pub fn page(text: impl Display) -> io::Result<()> {
    let text = text.to_string();
    if super::pager::show(&text) { Ok(()) } else { say(text) }
}

/// Prints a JSON array of as many of `count` items as fit in `max_bytes`.
///
/// `array_of(kept)` returns the array with only the `kept` most relevant items. If any are left
/// out, a notice such as "3 hits left out", where "hit" is the `noun`, goes to standard error.
pub fn json_within(
    max_bytes: Option<usize>,
    count: usize,
    noun: &str,
    array_of: impl Fn(usize) -> serde_json::Value,
) -> io::Result<()> {
    let fitted = size::fit(max_bytes, count, |kept| format!("{:#}", array_of(kept)));
    if fitted.kept < count {
        complain(size::notice(count - fitted.kept, noun));
    }
    json_text(&fitted.text)
}

/// Pretty-prints a JSON value to standard output.
pub fn json(value: &serde_json::Value) -> io::Result<()> {
    json_text(&format!("{value:#}"))
}

/// Prints JSON with the controls U+007F to U+009F escaped, since a terminal would act on them.
fn json_text(json: &str) -> io::Result<()> {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if matches!(c, '\u{7f}'..='\u{9f}') {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    writeln!(io::stdout(), "{escaped}")
}

/// Prints an error, a warning or a notice to standard error, after `sessnote: `.
pub fn complain(message: impl Display) {
    let _ = writeln!(io::stderr(), "sessnote: {}", safe(message));
}

/// Lists the first few sessions that an ambiguous id matches, below the error message.
pub fn list_candidates(ambiguous: &Ambiguous) {
    const MOST_LISTED: usize = 10;
    for candidate in ambiguous.candidates.iter().take(MOST_LISTED) {
        let _ = writeln!(io::stderr(), "  {}", safe(candidate));
    }
    if ambiguous.candidates.len() > MOST_LISTED {
        let _ = writeln!(io::stderr(), "  …");
    }
}

/// Prints one indented item of a list, below an error message.
pub fn list_item(item: impl Display) {
    let _ = writeln!(io::stderr(), "  {}", safe(item));
}

/// Prints the message to standard error, but only if `SESSNOTE_DEBUG` is on.
pub fn debug(message: impl Display) {
    if config::switch("SESSNOTE_DEBUG") {
        complain(message);
    }
}

/// Returns the warnings about one session's export, such as that its transcript has unreadable
/// lines.
pub fn remarks(report: &Report) -> Vec<String> {
    let mut remarks = report.damage.describe();
    remarks.extend(report.warnings.iter().cloned());
    if report.outlives_transcript {
        remarks.push("the note holds more than this transcript, so it was not rebuilt".to_owned());
    }
    remarks
}
