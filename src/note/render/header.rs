//! Renders the title line and the info callout above the conversation.

use std::collections::BTreeMap;

use super::Renderer;
use crate::note::name;
use crate::note::syntax::{InfoCallout, InfoRow};
use crate::session::SessionId;
use crate::{path, text};

impl Renderer<'_> {
    pub(in crate::note) fn title_line(&self) -> String {
        let title = self.escaper().inline(&self.title);
        // Markdown drops hashes that end a heading after a space, unless they are escaped.
        let (words, hashes) = title.split_at(title.trim_end_matches('#').len());
        let is_closing_run = !hashes.is_empty() && (words.is_empty() || words.ends_with(' '));
        let escape = if is_closing_run { "\\" } else { "" };
        format!("# {words}{escape}{hashes}")
    }

    pub(in crate::note) fn info_callout(&self) -> InfoCallout {
        let escaper = self.escaper();
        let mut callout = InfoCallout { language: self.style.language, rows: BTreeMap::new() };
        callout.set(InfoRow::Project, name::project_link(&self.style.folder, &self.project.name));
        let branches = text::distinct(&self.session.branches);
        let branches: Vec<_> = branches.iter().map(|branch| escaper.span(branch)).collect();
        callout.set(InfoRow::Branch, branches.join(", "));
        if let Some(started) = self.session.started() {
            let local = self.style.zone.local(started);
            callout.set(InfoRow::Started, local.format("%Y-%m-%d %H:%M (UTC%:z)").to_string());
        }
        let continued_id = self.session.continues.as_ref().map(SessionId::as_str);
        self.links.clone().unwrap_or_default().write_into(&mut callout, continued_id);
        callout.set(InfoRow::Resume, escaper.span(&self.resume_command()));
        callout
    }

    fn resume_command(&self) -> String {
        let resume = self.agent.resume_command(&self.session.id).join(" ");
        if self.project.cwd.is_empty() {
            return resume;
        }
        path::shell::in_folder(&self.project.cwd, &resume)
    }
}
