//! Renders the top of a session's note: the title line, and the info callout (an Obsidian quote
//! box) that lists the project, the branches, the start time, related sessions and the resume
//! command.

use std::collections::BTreeMap;

use super::Renderer;
use crate::note::name;
use crate::note::syntax::{InfoCallout, InfoRow};
use crate::session::SessionId;
use crate::{path, text};

impl Renderer<'_> {
    pub(in crate::note) fn title_line(&self) -> String {
        let title = self.escaper().inline(&self.title);
        // Markdown drops a run of `#` at the end of a heading if a space comes before it, as in
        // `# Fix issue #`. A backslash before the run keeps it.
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
        // If this session continues an earlier session that has no note to link to, the callout
        // shows that session's id.
        let continued_id = self.session.continues.as_ref().map(SessionId::as_str);
        self.links.clone().unwrap_or_default().write_into(&mut callout, continued_id);
        callout.set(InfoRow::Resume, escaper.span(&self.resume_command()));
        callout
    }

    /// Returns the shell command that reopens the session in its agent. The command first changes
    /// to the session's working directory, if that is known.
    fn resume_command(&self) -> String {
        let resume = self.agent.resume_command(&self.session.id).join(" ");
        if self.project.cwd.is_empty() {
            return resume;
        }
        path::shell::in_folder(&self.project.cwd, &resume)
    }
}
