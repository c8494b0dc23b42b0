//! What a transcript says about the session as a whole: its title, place, origin and models.

use foldhash::HashSet;

use super::fields::{Top, record_id};
use crate::session::{RecordId, Session, SessionId};

#[derive(Default)]
pub struct About {
    pub session_id: Option<String>,
    /// The working directories, in order.
    pub cwds: Vec<String>,
    pub branches: Vec<String>,
    pub custom_title: Option<String>,
    pub ai_title: Option<String>,
    /// Each with the record that it sums up, which is often another session's.
    pub summaries: Vec<(RecordId, String)>,
    /// Worktree paths, each with the checkout that it was made from.
    pub worktrees: Vec<(String, String)>,
    /// Sessions that records were copied from.
    pub origins: Vec<String>,
    /// The latest record that says that it was copied.
    pub last_copied: Option<RecordId>,
    /// The session runs in the background, perhaps as a copy that does not say so.
    pub in_background: bool,
    pub pull_requests: Vec<String>,
    pub models: Vec<String>,
    pub uuids: Vec<RecordId>,
    /// What background subagents sent back, each with the call that started it.
    pub reports: Vec<(u64, String)>,
    pub turn_ids: Vec<u64>,
    pub scripted: bool,
    pub interactive: bool,
    pub sidechain: bool,
}

impl About {
    pub fn take_common(&mut self, top: &Top<'_>, uuid: Option<RecordId>) {
        if self.session_id.is_none() {
            self.session_id = top.session_id.text().or_else(|| top.stream_session_id.text());
        }
        let cwd = top.cwd.bytes();
        if !self.cwds.iter().rev().any(|known| *known.as_bytes() == *cwd) {
            self.cwds.extend(top.cwd.text());
        }
        let branch = top.branch.bytes();
        if !matches!(&*branch, b"" | b"HEAD")
            && self.branches.last().is_none_or(|b| *b.as_bytes() != *branch)
        {
            self.branches.extend(top.branch.text());
        }
        match &*top.entrypoint.bytes() {
            b"" => {}
            b"sdk-cli" => self.scripted = true,
            _ => self.interactive = true,
        }
        self.in_background |= top.session_kind.is_present() && top.session_kind.is("bg");
        let asked_by = top.request_session_id;
        if top.forked_from.is_present()
            || (asked_by.is_present() && asked_by.raw() != top.session_id.raw())
        {
            self.last_copied = uuid.or(self.last_copied);
            let origin =
                top.forked_from.get("sessionId").text().or_else(|| top.request_session_id.text());
            if origin.as_ref() != self.origins.last() {
                self.origins.extend(origin);
            }
        }
    }

    pub fn take_bookkeeping(&mut self, kind: &[u8], top: &Top<'_>) {
        match kind {
            b"custom-title" => self.custom_title = Some(top.custom_title.string()),
            b"ai-title" => self.ai_title = top.ai_title.text().or(self.ai_title.take()),
            b"summary" => self.summaries.extend(record_id(top.leaf).zip(top.summary.text())),
            b"pr-link" => self.pull_requests.extend(top.pull_request.text()),
            b"worktree-state" => {
                let [path, entered_from, original] =
                    top.worktree.pick(["worktreePath", "preEnterOriginalCwd", "originalCwd"]);
                let checkout = original.text().or_else(|| entered_from.text());
                self.worktrees.extend(checkout.map(|checkout| (path.string(), checkout)));
            }
            _ => {}
        }
    }

    /// Adds what a later stretch of the file says.
    pub fn extend(&mut self, later: Self) {
        self.session_id = self.session_id.take().or(later.session_id);
        self.cwds.extend(later.cwds);
        self.branches.extend(later.branches);
        self.custom_title = later.custom_title.or(self.custom_title.take());
        self.ai_title = later.ai_title.or(self.ai_title.take());
        self.summaries.extend(later.summaries);
        self.worktrees.extend(later.worktrees);
        self.origins.extend(later.origins);
        self.last_copied = later.last_copied.or(self.last_copied);
        self.in_background |= later.in_background;
        self.pull_requests.extend(later.pull_requests);
        self.models.extend(later.models);
        self.uuids.extend(later.uuids);
        self.reports.extend(later.reports);
        self.turn_ids.extend(later.turn_ids);
        self.scripted |= later.scripted;
        self.interactive |= later.interactive;
        self.sidechain |= later.sidechain;
    }

    /// Fills in what the session's events do not tell.
    pub fn describe(&mut self, session: &mut Session) {
        let own_summary = || {
            let uuids: HashSet<_> = self.summaries.first().map(|_| self.uuids.iter().collect())?;
            self.summaries
                .iter()
                .rfind(|(leaf, _)| uuids.contains(leaf))
                .map(|(_, text)| text.clone())
        };
        let custom_title = self.custom_title.take().filter(|title| !title.trim().is_empty());
        session.title = custom_title.or(self.ai_title.take()).or_else(own_summary);
        session.cwd = self.cwds.first().cloned();
        session.later_cwds = self.cwds.drain(..).skip(1).collect();
        let holds_cwd = |path: &str| session.cwd.as_ref().is_some_and(|cwd| cwd.starts_with(path));
        session.main_checkout =
            self.worktrees.drain(..).find(|(path, _)| holds_cwd(path)).map(|(_, main)| main);
        self.branches.drain(..).for_each(|branch| session.add_branch(branch));
        let copied_from =
            self.origins.iter().map(|id| SessionId::new(id)).rfind(|id| *id != session.id);
        session.continues = copied_from.or(session.continues.take().filter(|id| *id != session.id));
        session.headless = self.scripted && !self.interactive;
        session.pull_requests = std::mem::take(&mut self.pull_requests);
        self.models.iter().for_each(|model| session.add_model(model));
    }
}
