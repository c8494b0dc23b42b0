//! Credits a call with the edits, commits and pull requests that its result confirms.
//!
//! A slow command returns before it has ended, and later calls poll it. What it goes on to print
//! still belongs to the call that started it.

use foldhash::{HashMap, HashSet};

use super::{CallId, Changes, Effect, ProcessId};
use crate::session::{Edit, Status, Subject, ToolCall};
use crate::source::git::{CommandOutcome, Intent, Repositories};
use crate::text::whole_lines;

#[derive(Default)]
pub struct Effects {
    pub repositories: Repositories,
    running: HashMap<ProcessId, StartedCommand>,
}

pub struct StartedCommand {
    pub call: Option<CallId>,
    intent: Box<Intent>,
    /// What it has printed so far.
    output: String,
    /// The commits and pull requests that this output has already been credited with.
    credited: Vec<String>,
}

impl Effects {
    /// Applies a result to `tool`, whose status is already set. Returns the branch of the last
    /// commit that it made.
    pub fn apply(
        &mut self,
        tool: &mut ToolCall,
        call: Option<CallId>,
        effect: Effect,
        mut changes: Changes,
    ) -> Option<String> {
        let intent = match effect {
            Effect::Edit(requested) => {
                tool.side_effects.append(&mut changes.side_effects);
                if tool.status == Status::Done && !requested.path.is_empty() {
                    tool.subject = Subject::Edits(vec![as_applied(*requested, changes.applied)]);
                }
                return None;
            }
            Effect::Command(intent) => {
                if changes.exited_badly {
                    tool.status = Status::Failed;
                }
                intent
            }
            _ if changes == Changes::default() => return None,
            _ => Box::default(),
        };
        if let Subject::Edits(edits) = &mut tool.subject
            && let [edit] = &mut edits[..]
            && let Some(applied) = changes.applied.take()
        {
            *edit = Edit { path: std::mem::take(&mut edit.path), ..applied };
        }
        let command = StartedCommand { call, intent, output: String::new(), credited: Vec::new() };
        self.add_output(tool, command, changes)
    }

    /// The command that a poll's result is about, unless the poll itself went wrong.
    pub fn take_polled(
        &mut self,
        process: ProcessId,
        status: Status,
        changes: &mut Changes,
    ) -> Option<StartedCommand> {
        if status != Status::Done && !changes.exited_badly {
            return None;
        }
        if changes.running_as.is_some() {
            // A poll's result need not name the command again.
            changes.running_as = Some(process);
        }
        self.running.remove(&process)
    }

    /// Applies a poll's result to `tool`, the call that started the command.
    pub fn apply_poll(
        &mut self,
        tool: &mut ToolCall,
        command: StartedCommand,
        changes: Changes,
    ) -> Option<String> {
        tool.status = if changes.exited_badly { Status::Failed } else { Status::Done };
        self.add_output(tool, command, changes)
    }

    fn add_output(
        &mut self,
        tool: &mut ToolCall,
        mut command: StartedCommand,
        mut changes: Changes,
    ) -> Option<String> {
        if command.intent.restores_files {
            for edit in &mut changes.side_effects {
                edit.disown_lines();
            }
        }
        tool.side_effects.append(&mut changes.side_effects);

        if command.intent.needs_output() || changes.commit.is_some() {
            command.output.extend([&changes.output, "\n"]);
        }
        let outcome = CommandOutcome {
            output: &command.output,
            commit: changes.commit.as_deref(),
            has_succeeded: tool.status == Status::Done && changes.running_as.is_none(),
        };
        let work = self.repositories.work_of(&command.intent, &outcome);
        let credited_before = std::mem::take(&mut command.credited);
        for commit in work.commits {
            command.credited.push(commit.hash.clone());
            if !credited_before.contains(&commit.hash) {
                tool.commits.push(commit);
            }
        }
        if let Some(url) = work.pull_request.or(changes.pull_request) {
            command.credited.push(url.clone());
            if !credited_before.contains(&url) {
                tool.pull_requests.push(url);
            }
        }

        if let Some(process) = changes.running_as {
            self.running.insert(process, command);
        }
        work.branch
    }

    pub fn is_running(&self, call: CallId) -> bool {
        self.running.values().any(|command| command.call == Some(call))
    }

    pub fn stop_following(&mut self, call: CallId) {
        self.running.retain(|_, command| command.call != Some(call));
    }
}

/// An edit as it was applied. Whatever else the call asked to write was already in the file.
fn as_applied(requested: Edit, applied: Option<Edit>) -> Edit {
    let Some(mut edit) = applied else { return requested };
    let in_patch: HashSet<_> =
        whole_lines(&edit.added).chain(whole_lines(&edit.repeated)).collect();
    let unchanged: String =
        whole_lines(&requested.added).filter(|line| !in_patch.contains(line)).collect();
    edit.repeated += &unchanged;
    edit.path = requested.path;
    edit
}
