//! The heading and the info callout above the conversation.

use super::Renderer;
use crate::note::labels::INFO_CALLOUT;
use crate::note::name::FileName;

use crate::note::syntax::quote;
use crate::note::{escape, name};
use crate::text::distinct;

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
        let branches: Vec<_> =
            distinct(&session.branches).iter().map(|b| escaper.span(b)).collect();
        let rows = [
            (labels.project, Some(link)),
            (labels.branch, Some(branches.join(", ")).filter(|all| !all.is_empty())),
            (labels.started, started),
            (labels.continues, self.continued()),
            (labels.resume, Some(escaper.span(&self.resume_command()))),
        ];
        let rows = rows
            .iter()
            .filter_map(|(label, value)| Some(format!("\n- **{label}**: {}", value.as_ref()?)));
        quote(&format!("{INFO_CALLOUT}{}{}", labels.session, rows.collect::<String>()))
    }

    /// A link to the note that this one continues, or else its session's id.
    fn continued(&self) -> Option<String> {
        let id = self.session.continues.as_ref()?;
        let Some(path) = &self.continued_note else {
            return Some(self.escaper().span(id.as_str()));
        };
        let name = path.rsplit('/').next().unwrap_or(path);
        let title = FileName::parse(name, self.agent.short_id(id)).map(|name| name.title);
        let alias = title.as_deref().unwrap_or(name.trim_end_matches(".md"));
        Some(escape::wikilink(path.trim_end_matches(".md"), alias))
    }

    fn resume_command(&self) -> String {
        let resume = self.agent.resume_command(&self.session.id).join(" ");
        match &*self.project.cwd {
            "" => resume,
            cwd => crate::path::shell::in_folder(cwd, &resume),
        }
    }
}
