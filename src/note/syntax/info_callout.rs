//! The callout below a note's title, with a row for each fact about the session.
//!
//! ```text
//! > [!info] Session
//! > - **Project**: [[Sessions/shop/shop sessions|shop]]
//! > - **Started**: 2026-07-03 09:15 (UTC+02:00)
//! ```

use std::collections::BTreeMap;

use super::Callout;
use crate::config::Language;
use crate::note::labels::{self, INFO_CALLOUT, Labels};

/// A row of the callout. Rows are printed in the order of these variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InfoRow {
    Project,
    /// Every git branch that the session was on, separated by commas.
    Branch,
    Started,
    /// A link to the session that this session forks or copies, or whose plan it implements. If
    /// that session has no note, the row holds its id instead.
    Continues,
    /// A link to the previous session on the same branch.
    Follows,
    /// The command that resumes the session.
    Resume,
}

impl InfoRow {
    pub(super) const ALL: [Self; 6] =
        [Self::Project, Self::Branch, Self::Started, Self::Continues, Self::Follows, Self::Resume];

    fn label(self, labels: &Labels) -> &'static str {
        match self {
            Self::Project => labels.project,
            Self::Branch => labels.branch,
            Self::Started => labels.started,
            Self::Continues => labels.continues,
            Self::Follows => labels.follows,
            Self::Resume => labels.resume,
        }
    }

    /// Splits a line of the callout into its row and its value, in any language.
    pub fn parse(line: &str) -> Option<(Self, &str)> {
        // A formatter may change the list's bullet.
        let item = line.trim_start_matches(['>', ' ']).strip_prefix(['-', '*', '+'])?;
        let (label, value) = item.trim_start().strip_prefix("**")?.split_once("**:")?;
        for labels in labels::ALL {
            if let Some(row) = Self::ALL.into_iter().find(|row| row.label(labels) == label) {
                return Some((row, value.trim()));
            }
        }
        None
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct InfoCallout {
    pub language: Language,
    /// The value of each row, as Markdown that is already escaped.
    pub rows: BTreeMap<InfoRow, String>,
}

impl InfoCallout {
    /// Sets a row, or removes it if the value is empty.
    pub fn set(&mut self, row: InfoRow, value: String) {
        if value.is_empty() {
            self.rows.remove(&row);
        } else {
            self.rows.insert(row, value);
        }
    }

    pub fn print(&self) -> String {
        let labels = labels::of(self.language);
        let mut title_and_rows = labels.session.to_owned();
        for (row, value) in &self.rows {
            title_and_rows.extend(["\n- **", row.label(labels), "**: ", value]);
        }
        Callout::new(INFO_CALLOUT, &title_and_rows, "").print()
    }

    /// Parses the callout, and skips any line that is not a known row. Returns `None` if the text
    /// is not an info callout with sessnote's title.
    pub fn parse(block: &str) -> Option<Self> {
        let title = Callout::parse(block, INFO_CALLOUT)?.title;
        let mut languages = [Language::English, Language::Japanese].into_iter();
        let language = languages.find(|language| labels::of(*language).session == title)?;
        let rows = block.lines().filter_map(InfoRow::parse);
        Some(Self { language, rows: rows.map(|(row, value)| (row, value.to_owned())).collect() })
    }
}
