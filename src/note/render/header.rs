//! The heading and the info callout above the conversation.

use super::Renderer;
use crate::note::{callout, name};

impl Renderer<'_> {
    pub(in crate::note) fn title_line(&self) -> String {
        // A closing run of hashes is not part of a heading.
        let title = self.escaper().inline(&self.title);
        let bare = title.trim_end_matches('#');
        let guard = if bare.len() < title.len() && (bare.is_empty() || bare.ends_with(' ')) {
            "\\"
        } else {
            ""
        };
        format!("# {bare}{guard}{}", &title[bare.len()..])
    }

    pub(in crate::note) fn info_callout(&self) -> String {
        let (session, labels, escaper) = (self.session, self.labels, self.escaper());
        let link = name::project_link(&self.style.folder, &self.project.name);
        let started = session
            .started()
            .map(|time| self.style.zone.local(time).format("%Y-%m-%d %H:%M (UTC%:z)").to_string());
        let rows = [
            (labels.project, Some(link)),
            (labels.branch, session.branches.last().map(|branch| escaper.span(branch))),
            (labels.started, started),
            (labels.forked_from, session.continues.as_ref().map(|id| escaper.span(id.as_str()))),
            (labels.resume, Some(escaper.span(&self.resume_command()))),
        ];
        let rows = rows
            .iter()
            .filter_map(|(label, value)| Some(format!("\n- **{label}**: {}", value.as_ref()?)));
        callout::quote(&format!("[!info] {}{}", labels.session, rows.collect::<String>()))
    }

    fn resume_command(&self) -> String {
        let resume = self.agent.resume_command(&self.session.id).join(" ");
        match &*self.project.cwd {
            "" => resume,
            cwd => crate::text::shell::in_folder(cwd, &resume),
        }
    }
}
