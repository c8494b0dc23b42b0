//! The parts that are written once and are the user's from then on: a project note's title and
//! live table, and the Bases file.
//!
//! A project note, or page, lists the sessions of one project. Its live table is an embedded query
//! of Obsidian's Bases, which shows those sessions as a table. The marker is the HTML comment that
//! ends the generated lines.

use std::path::Path;

use super::brief::Brief;
use super::page::Page;
use crate::config::Style;
use crate::note::escape::Escaper;
use crate::note::labels::{self, Labels};
use crate::note::{Frontmatter, Key, name, yaml};
use crate::source;

pub struct Template {
    project: String,
    top: String,
    bottom: String,
}

impl Template {
    /// The project is named as its oldest session spells it.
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

    /// Tells whether the user has added nothing to what this or an earlier release gave them.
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

pub fn base() -> String {
    with_tags(include_str!("sessions.base"))
}

/// Returns the live table. It stands below the marker, among the user's text, because Obsidian
/// saves column widths and sorting into it.
fn live_table(labels: &Labels) -> String {
    format!("\n\n## {}\n\n{}", labels.summary.live_table, with_tags(include_str!("live-table.md")))
}

fn with_tags(base: &str) -> String {
    let tags: Vec<_> = source::agents().iter().map(|agent| format!("\"{}\"", agent.tag)).collect();
    base.replace("{tags}", &tags.join(", "))
}

/// Tells whether each line of `text` is in the table, in order. An earlier release's table has
/// fewer columns, and fewer tags in its filter.
fn adds_nothing_to(table: &str, text: &str) -> bool {
    let mut ours = table.lines();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let open_list = line.strip_suffix(')');
        if !ours.any(|own| own == line || open_list.is_some_and(|start| own.starts_with(start))) {
            return false;
        }
    }
    true
}
