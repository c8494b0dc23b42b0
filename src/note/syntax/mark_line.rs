//! Prints and parses a mark: a line in a note that records an event or an attachment, such as
//! `*Context compacted*`. The client is the coding agent's program, such as Claude Code.

use crate::note::escape::{Escaper, split_code_span, unescape};
use crate::note::labels::{self, DOCUMENT, IMAGE, Labels, REWOUND};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MarkLine {
    /// The client replaced the model's context with a summary of it.
    Compacted,
    Interrupted,
    /// The user went back to an earlier prompt, and the client deleted the turns after it.
    Rewound,
    /// A request to the model failed with this message.
    ApiError(String),
    /// A slash command that the client handled itself, with its arguments.
    Command(String),
    /// An attached image that was not saved in the vault.
    Image,
    /// An image that was saved in the vault under this file name.
    SavedImage(String),
    /// An attached document, by its name.
    Document(String),
}

impl MarkLine {
    pub fn print(&self, escaper: Escaper, labels: &Labels) -> String {
        let line = match self {
            Self::Compacted => format!("*{}*", labels.compacted),
            Self::Interrupted => format!("*{}*", labels.interrupted),
            Self::Rewound => format!("*{REWOUND} {}*", labels.rewound),
            Self::ApiError(error) => format!("*{}:* {}", labels.api_error, escaper.inline(error)),
            Self::Command(command) => {
                let (name, arguments) = command.split_once(' ').unwrap_or((command, ""));
                format!("*{}* {}", labels.ran, escaper.code_and_words(name, arguments))
            }
            Self::Image => format!("*{IMAGE} {}*", labels.image),
            Self::SavedImage(file_name) => format!("![[{file_name}]]"),
            Self::Document(name) => {
                format!("*{DOCUMENT} {}* {}", labels.document, escaper.span(name))
            }
        };
        line.trim_end().to_owned()
    }

    /// Tells whether a line is a mark. Testing the first character spares parsing most lines.
    pub fn is_mark(line: &str) -> bool {
        line.starts_with(['*', '_', '!']) && Self::parse(line).is_some()
    }

    pub fn parse(line: &str) -> Option<Self> {
        if let Some(embed) = line.strip_prefix("![[") {
            let file_name = embed.split("]]").next()?;
            return Some(Self::SavedImage(file_name.to_owned()));
        }
        // A Markdown formatter may write italics with `*` or with `_`.
        let (label, rest) = line.strip_prefix(['*', '_'])?.split_once(['*', '_'])?;
        let label = label.trim_end_matches(':');
        let rest = rest.trim();
        if label.starts_with(REWOUND) {
            return Some(Self::Rewound);
        }
        if label.starts_with(IMAGE) {
            return Some(Self::Image);
        }
        if label.starts_with(DOCUMENT) {
            return Some(Self::Document(unwrap_leading_code(rest)));
        }
        labels::ALL.iter().find_map(|labels| Self::from_label(label, rest, labels))
    }

    /// Returns the mark that has this label in the language of `labels`. `rest` is the text after
    /// the label.
    fn from_label(label: &str, rest: &str, labels: &Labels) -> Option<Self> {
        if label == labels.compacted {
            Some(Self::Compacted)
        } else if label == labels.interrupted {
            Some(Self::Interrupted)
        } else if label == labels.api_error {
            Some(Self::ApiError(unescape(rest)))
        } else if label == labels.ran {
            Some(Self::Command(unwrap_leading_code(rest)))
        } else {
            None
        }
    }
}

/// Turns `` `/model` opus `` into `/model opus`.
fn unwrap_leading_code(text: &str) -> String {
    match split_code_span(text) {
        Some((code, words)) => format!("{code}{}", unescape(words)),
        None => unescape(text),
    }
}
