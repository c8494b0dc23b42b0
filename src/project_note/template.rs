//! The text that sessnote writes only once, and that the user may then edit freely: a project
//! note's title and live table, and the Bases file.
//!
//! A project note, or "page", lists the sessions of one project. Bases is Obsidian's feature for
//! showing notes as a table. The "live table" is a Bases query embedded in a page, which shows that
//! project's sessions. The Bases file is a separate file with views of all sessions.

use std::path::Path;

use super::brief::Brief;
use super::page::Page;
use crate::config::Style;
use crate::note::escape::Escaper;
use crate::note::labels::{self, Labels};
use crate::note::{Frontmatter, Key, name, yaml};
use crate::source;

/// The initial text of a page, which surrounds the generated list of sessions.
pub struct Template {
    /// The project's name.
    project: String,
    /// The text above the list: the frontmatter and the title.
    top: String,
    /// The text below the list: the live table.
    bottom: String,
}

impl Template {
    /// Builds the template for the project in `folder`, given `briefs`, the summaries of its
    /// sessions. The project's name is spelt as in the oldest session. If there is no session, the
    /// folder's name is used.
    pub fn new(folder: &Path, briefs: &[Brief<'_>], style: &Style) -> Self {
        let project = match briefs.iter().min_by_key(|brief| &brief.created) {
            Some(oldest) => oldest.project.to_string(),
            None => super::project_of(folder).into_owned(),
        };
        let title = Escaper::new(style).inline(&project);
        let top = format!("---\nproject: {}\n---\n\n# {title}\n\n", yaml::scalar(&project));
        Self { project, top, bottom: live_table(labels::of(style.language)) }
    }

    pub fn page(&self) -> Page<'_> {
        Page::new(&self.top, &self.bottom)
    }

    /// Tells whether the page, apart from its generated list, has only text from this template or
    /// from an earlier release's template. If so, the user has added nothing to it.
    pub fn is_all_of(&self, page: &Page<'_>) -> bool {
        let users_text = page.users_text();
        let (front, mut rest) = Frontmatter::split(&users_text);
        if let Some(heading) = rest.trim_start().strip_prefix("# ")
            && let Some((title, below_title)) = heading.split_once('\n')
            && name::is_same_project(title, &self.project)
        {
            rest = below_title;
        }
        front.properties().iter().all(|property| property.key() == Some(Key::Project))
            && !front.has_comments()
            && labels::ALL.iter().any(|labels| adds_nothing_to(&live_table(labels), rest))
    }
}

/// Returns the text of the Bases file.
pub fn base() -> String {
    with_tags(include_str!("sessions.base"))
}

/// Returns the live table with its heading. It is never regenerated, because Obsidian saves the
/// user's column widths and sorting into it.
fn live_table(labels: &Labels) -> String {
    format!("\n\n## {}\n\n{}", labels.summary.live_table, with_tags(include_str!("live-table.md")))
}

/// Replaces `{tags}` in a Bases query with the quoted tag of each supported agent.
fn with_tags(base: &str) -> String {
    let tags: Vec<_> = source::agents().iter().map(|agent| format!("\"{}\"", agent.tag)).collect();
    base.replace("{tags}", &tags.join(", "))
}

/// Tells whether each non-blank line of `text` is also in `table`, in the same order. Lines may be
/// missing from `text`, because an earlier release's table had fewer columns.
fn adds_nothing_to(table: &str, text: &str) -> bool {
    let mut table_lines = table.lines();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        // A line that ends in `)` need only match up to there, because an earlier release's
        // `file.hasTag(...)` listed fewer tags.
        let without_paren = line.strip_suffix(')');
        if !table_lines
            .any(|own| own == line || without_paren.is_some_and(|start| own.starts_with(start)))
        {
            return false;
        }
    }
    true
}
