//! Credits a tool call with the edits, commits and pull requests that its result confirms. To
//! credit a call with something is to store that thing in the call's [`ToolCall`].
//!
//! A slow command is one that is still running when its call returns. Later calls ask how it went,
//! and what their output shows is credited to the call that started the command (in a subagent, to
//! the call that asked). The client is the coding agent's own program, which notices some changes
//! by itself.

use foldhash::{HashMap, HashSet};

use super::{CallId, Changes, CommandState, Effect, ProcessId};
use crate::path::AnyPath;
use crate::session::{Edit, Lines, SessionCommit, Status, Subject, ToolCall};
use crate::source::shell::{self, CommandOutcome, Repositories, ShellIntent};
use crate::text::whole_lines;

/// The state that crediting keeps from one call of a session to the next.
#[derive(Default)]
pub struct Effects {
    /// The git repositories that the session has used, to tell the project's from throwaway ones.
    pub repositories: Repositories,
    /// The slow commands. A command whose output may show a commit, a pull request or a credential
    /// stays here after it ends, since that output may be read later.
    slow_commands: HashMap<ProcessId, StartedCommand>,
}

/// A shell command that a call has started.
struct StartedCommand {
    /// The id of that call, or `None` if the call is recorded together with its output.
    call: Option<CallId>,
    /// What the command's text says that it will do, such as commit.
    intent: Box<ShellIntent>,
    state: CommandState,
    /// What the command has printed so far.
    output: String,
    /// The hashes of the commits and the URLs of the pull requests that the command's call has been
    /// credited with so far.
    credited: Vec<String>,
}

/// What a later record says of a slow command.
pub struct CommandUpdate {
    pub process: ProcessId,
    /// The command's state, or `None` if the record does not give it.
    pub state: Option<CommandState>,
    /// The command's new output, or `None` if the record says only that the command has ended.
    pub output: Option<String>,
}

impl Effects {
    /// Credits `tool` with what it did. `effect` is what the call asked for, and `changes` is what
    /// its result reports. `tool.status` must already be set. Returns the branch of the last commit
    /// that the call made, if known.
    ///
    /// `call` is the id of `tool`, under which a slow command is remembered. It is `None` if the
    /// call is recorded together with its output, so that no later record updates it.
    pub fn apply(
        &mut self,
        tool: &mut ToolCall,
        call: Option<CallId>,
        effect: Effect,
        mut changes: Changes,
    ) -> Option<String> {
        match effect {
            Effect::Edit(requested) => {
                if tool.status == Status::Done && !requested.path.is_empty() {
                    tool.subject = Subject::Edits(vec![as_applied(*requested, changes.applied)]);
                }
                None
            }
            Effect::Command(intent) => {
                if changes.exited_badly && tool.status == Status::Done {
                    tool.status = Status::Failed;
                }
                self.apply_command(tool, call, intent, changes)
            }
            _ if changes == Changes::default() => None,
            _ => {
                if let Subject::Edits(edits) = &mut tool.subject
                    && let [edit] = &mut edits[..]
                    && let Some(applied) = changes.applied.take()
                {
                    *edit = Edit { path: std::mem::take(&mut edit.path), ..applied };
                }
                // The client may have noticed changed files or a commit that the call's input did
                // not suggest.
                self.apply_command(tool, call, Box::default(), changes)
            }
        }
    }

    /// Works like [`Self::apply`], for a shell command. A slow command is also remembered.
    fn apply_command(
        &mut self,
        tool: &mut ToolCall,
        call: Option<CallId>,
        mut intent: Box<ShellIntent>,
        mut changes: Changes,
    ) -> Option<String> {
        // The session did not write the lines that a command such as `git checkout` restores.
        if intent.restores_files {
            for edit in &mut changes.side_effects {
                edit.disown_lines();
            }
        }
        // A failed script counts as having written its here-documents if another command follows
        // them. In `cat > test.py <<EOF … EOF; pytest`, the exit code is that of `pytest`.
        let has_written = tool.status == Status::Done || (changes.exited_badly && intent.goes_on);
        let documents = std::mem::take(&mut intent.written);
        if has_written {
            add_here_documents(&mut changes.side_effects, documents);
        }
        tool.side_effects.append(&mut changes.side_effects);
        if intent.prints_credential && tool.status == Status::Done {
            tool.credentials = shell::credential::values_in(&changes.output);
        }

        let mut command = StartedCommand {
            call,
            intent,
            state: changes.state(tool.status),
            output: changes.output,
            credited: Vec::new(),
        };
        let branch = command.credit(tool, &mut self.repositories, changes.commit.as_deref());
        if tool.pull_requests.is_empty() {
            tool.pull_requests.extend(changes.pull_request);
        }
        if let Some(process) = changes.running_as {
            self.slow_commands.insert(process, command);
        }
        branch
    }

    /// Returns the call that started a slow command.
    pub fn starter_of(&self, process: ProcessId) -> Option<CallId> {
        self.slow_commands.get(&process)?.call
    }

    /// Applies a slow command's new state and output to `tool`, which gets the credit for them.
    /// `tool` is the call that started the command or, in a subagent, the later call that asked
    /// about it. Returns the branch of the last commit that the command made, if known.
    pub fn apply_update(&mut self, tool: &mut ToolCall, update: CommandUpdate) -> Option<String> {
        let command = self.slow_commands.get_mut(&update.process)?;
        if command.state == CommandState::Running
            && let Some(state) = update.state
        {
            command.state = state;
            tool.status = if state == CommandState::Failed { Status::Failed } else { Status::Done };
            if update.output.is_none() {
                // The output may never be read, so a commit has to count even if git's line
                // `[main 3f9a1c2] Subject` is never seen.
                command.intent.expect_no_announcement();
            }
        }
        if !command.intent.needs_output() {
            if command.state != CommandState::Running {
                self.slow_commands.remove(&update.process);
            }
            return None;
        }
        command.output.extend(["\n", &shell::relevant_lines(&update.output.unwrap_or_default())]);
        command.credit(tool, &mut self.repositories, None)
    }

    /// Tells whether `call` started a slow command that has not ended yet.
    pub fn is_running(&self, call: CallId) -> bool {
        let mut commands = self.slow_commands.values();
        commands.any(|command| command.call == Some(call) && command.state == CommandState::Running)
    }

    /// Forgets the slow commands that `call` started, so that later updates on them are ignored.
    pub fn stop_following(&mut self, call: CallId) {
        self.slow_commands.retain(|_, command| command.call != Some(call));
    }
}

impl StartedCommand {
    /// Gives `tool` the commits and the pull request that the output so far shows, unless it was
    /// given them before. `noticed_commit` is the hash of a commit that the client itself reported.
    /// Returns the branch of the last commit.
    fn credit(
        &mut self,
        tool: &mut ToolCall,
        repositories: &mut Repositories,
        noticed_commit: Option<&str>,
    ) -> Option<String> {
        let outcome = CommandOutcome {
            output: &self.output,
            commit: noticed_commit,
            has_succeeded: self.state == CommandState::Succeeded,
        };
        let work = repositories.work_of(&self.intent, &outcome);
        let credited_before = self.credited.clone();
        if !credited_before.is_empty() && !work.commits.iter().any(lacks_hash) {
            // The output has now shown the hash of a commit that was known only by its subject.
            tool.commits.retain(|commit| !lacks_hash(commit));
        }
        for commit in work.commits {
            if !credited_before.contains(&commit.hash) {
                self.credited.push(commit.hash.clone());
                tool.commits.push(commit);
            }
        }
        if let Some(url) = work.pull_request
            && !credited_before.contains(&url)
        {
            self.credited.push(url.clone());
            tool.pull_requests.push(url);
        }
        work.branch
    }
}

fn lacks_hash(commit: &SessionCommit) -> bool {
    commit.hash == SessionCommit::UNKNOWN_HASH
}

/// Adds the files that a command wrote from here-documents to those that the client saw it change.
/// If the client has a diff for the same file, that diff is kept instead.
fn add_here_documents(seen_by_client: &mut Vec<Edit>, documents: Vec<Edit>) {
    let seen_count = seen_by_client.len();
    for document in documents {
        let path = AnyPath::new(&document.path).standard();
        let mut seen = seen_by_client[..seen_count].iter_mut();
        match seen.find(|edit| AnyPath::new(&edit.path).standard() == path) {
            Some(edit) if edit.lines == Lines::default() => *edit = document,
            Some(_) => {}
            None => seen_by_client.push(document),
        }
    }
}

/// Returns `applied`, the edit that the result reports, with the requested path. Returns
/// `requested` if the result reports no edit. Lines that the call wrote but `applied` lacks were
/// already in the file, and are added to `repeated`, the edit's list of such lines.
fn as_applied(requested: Edit, applied: Option<Edit>) -> Edit {
    let Some(mut edit) = applied else { return requested };
    edit.path = requested.path;
    if requested.added.is_empty() {
        return edit;
    }
    let in_patch: HashSet<_> =
        whole_lines(&edit.added).chain(whole_lines(&edit.repeated)).collect();
    let unchanged: String =
        whole_lines(&requested.added).filter(|line| !in_patch.contains(line)).collect();
    edit.repeated += &unchanged;
    edit
}
