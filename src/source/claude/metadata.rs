//! Collects what the records of a Claude Code transcript say about the session as a whole, such as
//! its title, working directories, models and the session that it was forked from.

use foldhash::HashSet;

use super::background::TaskNotice;
use super::fields::{RecordFields, record_id};
use crate::session::{RecordId, Session, SessionId};
use crate::source::json::Json;

#[derive(Default)]
pub struct SessionMetadata {
    pub session_id: Option<String>,
    /// The working directories, in order of first use. Merging the parts of a file may repeat some.
    pub cwds: Vec<String>,
    /// The git branches, in order of use.
    pub branches: Vec<String>,
    /// The title that the user gave to the session.
    custom_title: Option<String>,
    /// The title that a model generated.
    ai_title: Option<String>,
    /// Each entry has the id of the last record of a conversation, and a one-line summary of that
    /// conversation. The record often belongs to another session.
    summaries: Vec<(RecordId, String)>,
    /// Each entry has a git worktree's path, and the path of the checkout that it was made from.
    worktrees: Vec<(String, String)>,
    /// The ids of the sessions that records were copied from.
    pub copied_from: Vec<String>,
    /// The latest record that is marked as copied from another session.
    pub last_copied: Option<RecordId>,
    /// The session runs in the background. Such a session may be a copy of another, even though
    /// none of its records is marked as copied.
    pub in_background: bool,
    /// The URLs of the pull requests that are linked to the session.
    pull_requests: Vec<String>,
    models: Vec<String>,
    /// The id of every record that has one, in file order.
    pub uuids: Vec<RecordId>,
    /// The notices that a background command or subagent has ended.
    pub task_notices: Vec<TaskNotice>,
    /// A hash of each turn's `promptId`, in order.
    pub turn_ids: Vec<u64>,
    /// Some record was written by a non-interactive run, such as `claude -p`.
    ran_from_script: bool,
    /// Some record was written by any other kind of run.
    ran_interactively: bool,
    /// Some records are a subagent's, which Claude Code marks with `isSidechain`.
    pub has_sidechain: bool,
}

impl SessionMetadata {
    /// Reads the fields that any kind of record may have.
    pub fn read_common_fields(&mut self, fields: &RecordFields<'_>, uuid: Option<RecordId>) {
        self.uuids.extend(uuid);
        if self.session_id.is_none() {
            self.session_id = fields.session_id.text().or_else(|| fields.stream_session_id.text());
        }
        if !self.cwds.iter().rev().any(|known| fields.cwd.is(known)) {
            self.cwds.extend(fields.cwd.text());
        }
        // `HEAD` stands for no branch, as in a detached checkout.
        if !fields.branch.is("HEAD") {
            push_if_changed(&mut self.branches, fields.branch);
        }
        match &*fields.entrypoint.bytes() {
            b"" => {}
            b"sdk-cli" => self.ran_from_script = true,
            _ => self.ran_interactively = true,
        }
        self.in_background |= fields.session_kind.is("bg");

        // A record was copied from another session if it has `forkedFrom`, or if its API request
        // was made under another session's id.
        let request_session = fields.request_session_id;
        let is_from_other_session =
            request_session.is_present() && request_session.raw() != fields.session_id.raw();
        if is_from_other_session || fields.forked_from.is_present() {
            self.last_copied = uuid.or(self.last_copied);
            let original =
                fields.forked_from.get("sessionId").text().or_else(|| request_session.text());
            if original.as_ref() != self.copied_from.last() {
                self.copied_from.extend(original);
            }
        }
    }

    /// Records the model that wrote a reply. `<synthetic>` is skipped: it marks a reply that Claude
    /// Code wrote itself.
    pub fn read_model(&mut self, model: Json<'_>) {
        if !model.is("<synthetic>") {
            push_if_changed(&mut self.models, model);
        }
    }

    /// Reads a record that is not part of the conversation, such as a title. `kind` is its `type`.
    pub fn read_bookkeeping(&mut self, kind: &[u8], fields: &RecordFields<'_>) {
        match kind {
            b"custom-title" => self.custom_title = Some(fields.custom_title.string()),
            b"ai-title" => self.ai_title = fields.ai_title.text().or(self.ai_title.take()),
            b"summary" => self.summaries.extend(record_id(fields.leaf).zip(fields.summary.text())),
            b"pr-link" => self.pull_requests.extend(fields.pull_request.text()),
            b"worktree-state" => {
                let [path, entered_from, original] =
                    fields.worktree.pick(["worktreePath", "preEnterOriginalCwd", "originalCwd"]);
                if let Some(checkout) = original.text().or_else(|| entered_from.text()) {
                    self.worktrees.push((path.string(), checkout));
                }
            }
            _ => {}
        }
    }

    /// Merges in the metadata of a later part of the file. A large file is read in parallel parts.
    pub fn extend(&mut self, later: Self) {
        self.session_id = self.session_id.take().or(later.session_id);
        self.cwds.extend(later.cwds);
        self.branches.extend(later.branches);
        self.custom_title = later.custom_title.or(self.custom_title.take());
        self.ai_title = later.ai_title.or(self.ai_title.take());
        self.summaries.extend(later.summaries);
        self.worktrees.extend(later.worktrees);
        self.copied_from.extend(later.copied_from);
        self.last_copied = later.last_copied.or(self.last_copied);
        self.in_background |= later.in_background;
        self.pull_requests.extend(later.pull_requests);
        self.models.extend(later.models);
        self.uuids.extend(later.uuids);
        self.task_notices.extend(later.task_notices);
        self.turn_ids.extend(later.turn_ids);
        self.ran_from_script |= later.ran_from_script;
        self.ran_interactively |= later.ran_interactively;
        self.has_sidechain |= later.has_sidechain;
    }

    /// Sets the session's title, folders, branches, models and other properties.
    pub fn apply_to(&self, session: &mut Session) {
        session.title = self.title();
        if let Some((first, later)) = self.cwds.split_first() {
            session.cwd = Some(first.clone());
            session.later_cwds = later.to_vec();
            let worktree = self.worktrees.iter().find(|(path, _)| first.starts_with(path));
            session.main_checkout = worktree.map(|(_, checkout)| checkout.clone());
        }
        for branch in &self.branches {
            session.add_branch(branch.clone());
        }
        for model in &self.models {
            session.add_model(model);
        }
        session.continues.take_if(|id| *id == session.id);
        for original in &self.copied_from {
            let original = SessionId::new(original);
            if original != session.id {
                session.continues = Some(original);
            }
        }
        session.headless = self.ran_from_script && !self.ran_interactively;
        session.pull_requests.clone_from(&self.pull_requests);
    }

    /// Returns the user's title, or else the generated one, or else the latest summary that is of
    /// this session.
    fn title(&self) -> Option<String> {
        let custom = self.custom_title.as_ref().filter(|title| !title.trim().is_empty());
        if let Some(title) = custom.or(self.ai_title.as_ref()) {
            return Some(title.clone());
        }
        if self.summaries.is_empty() {
            return None;
        }
        let own_records: HashSet<_> = self.uuids.iter().collect();
        let (_, summary) = self.summaries.iter().rfind(|(leaf, _)| own_records.contains(leaf))?;
        Some(summary.clone())
    }
}

/// Appends the text of `value` unless it is blank or equals the last item of `list`. Most records
/// have the same value as the record before them.
fn push_if_changed(list: &mut Vec<String>, value: Json<'_>) {
    if list.last().is_none_or(|last| !value.is(last)) {
        list.extend(value.text());
    }
}
