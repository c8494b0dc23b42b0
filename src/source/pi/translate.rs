//! Gives the entries (lines) of a Pi session's file to the session builder, in file order.
//!
//! When the user goes back to an earlier point, the abandoned turns stay in the file and are marked
//! as rewound. A fork is a session that started with a copy of its parent session's entries.

use super::entry::{PiContent, PiEntry, PiHeader, Response, ResponseBlock};
use super::tools::NestedCall;
use crate::session::{Kind, Mark, RecordId, Session, Time};
use crate::source::builder::{self, SessionBuilder, ToolResult};

pub fn build_session(entries: Vec<PiEntry>) -> Session {
    let links: Vec<_> = entries.iter().map(|entry| entry.link).collect();
    let mut translator = PiTranslator::default();
    translator.builder.takes_branch_from_commits = true;
    for (entry, is_abandoned) in entries.into_iter().zip(builder::abandoned(&links)) {
        translator.builder.set_rewound(is_abandoned);
        translator.add_entry(entry);
    }
    if let Some(last_copied) = translator.last_copied {
        // The lines that the copied edits wrote count as the parent's work, and not as the fork's.
        translator.builder.disown_copied_edits(last_copied);
    }
    translator.builder.finish()
}

#[derive(Default)]
struct PiTranslator {
    builder: SessionBuilder,
    cwd: String,
    /// When the session was forked, if it is a fork. An entry with an earlier time is a copy.
    forked_at: Option<Time>,
    /// The last entry that the fork copied from its parent.
    last_copied: Option<RecordId>,
}

impl PiTranslator {
    fn add_entry(&mut self, entry: PiEntry) {
        let PiEntry { link, time, content } = entry;
        if link.id.is_some_and(|id| self.builder.is_repeat(id)) {
            return;
        }
        let is_copied = time.is_some() && time < self.forked_at;
        if !matches!(content, PiContent::Header(_) | PiContent::Title(_) | PiContent::Other) {
            let id = link.id.unwrap_or_else(|| self.builder.id_by_place());
            self.builder.start_record(id, time);
            if is_copied {
                self.last_copied = Some(id);
            }
        }
        match content {
            PiContent::Header(header) => self.apply_header(header, time),
            PiContent::Title(title) => {
                self.builder.session.title = Some(title).filter(|title| !title.trim().is_empty());
            }
            PiContent::Event(kind) => {
                self.builder.push(kind);
            }
            PiContent::Response(response) => self.add_response(*response, is_copied),
            PiContent::Result(result, nested) => self.apply_result(*result, nested, time),
            PiContent::BranchSummary => {
                // Pi summarises the turns that the user abandoned. Normally the last event is one
                // of them. If it is not, as in a fork that copied only the summary, a "rewound"
                // mark is added in their place.
                if self.builder.events().last().is_some_and(|event| !event.rewound) {
                    self.builder.push(Kind::Mark(Mark::Rewound));
                }
            }
            PiContent::Other => {}
        }
    }

    fn apply_header(&mut self, header: PiHeader, time: Option<Time>) {
        self.cwd = header.cwd.clone().unwrap_or_default();
        // Pi does not record whether the working directory is in a Git repository, hence `false`.
        self.builder.start_in(&self.cwd, false);
        if header.is_fork {
            self.forked_at = time;
        }
        let session = &mut self.builder.session;
        session.id = header.id;
        session.cwd = header.cwd;
        session.continues = header.parent;
    }

    /// Adds a message from the model. The tokens of a message copied from the parent are not
    /// counted.
    fn add_response(&mut self, response: Response, is_copied: bool) {
        self.withdraw_retried_error();
        let session = &mut self.builder.session;
        session.add_model(&response.model);
        if !is_copied {
            session.tokens = session.tokens.plus(response.tokens);
        }
        for block in response.blocks {
            match block {
                ResponseBlock::Text(text) => {
                    self.builder.push(Kind::Reply(text));
                }
                ResponseBlock::Call(call) => {
                    self.builder.call(call.into_tool_use(&self.cwd));
                }
            }
        }
        if let Some(mark) = response.cut_short_by {
            self.builder.push(Kind::Mark(mark));
        }
    }

    /// Removes the API error just before a new response. Pi retries a failed request by itself, and
    /// only the last attempt matters.
    fn withdraw_retried_error(&mut self) {
        if let Some(Kind::Mark(Mark::ApiError(_))) = self.builder.session.last_kind() {
            let end = self.builder.events().len();
            self.builder.withdraw(end - 1..end);
        }
    }

    /// Applies a result to its call. `nested` are the calls that the tool itself made. As with a
    /// subagent's calls, their edits and commits are added to the outer call.
    fn apply_result(&mut self, result: ToolResult, nested: Vec<NestedCall>, time: Option<Time>) {
        let event = result.call.and_then(|call| self.builder.event_of(call));
        self.builder.result(result);
        let Some(event) = event else { return };
        for NestedCall { call, result } in nested {
            self.builder.subagent_call(call.into_tool_use(&self.cwd));
            if let Some(work) = self.builder.subagent_result(result) {
                self.builder.credit_subagent(event, work, time);
            }
        }
    }
}
