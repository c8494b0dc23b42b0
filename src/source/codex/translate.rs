//! Gives a Codex session's records to the session builder, so that each tool call is shown once.
//!
//! Codex records a call as the model made it, and often an item too, which is how the screen showed
//! the finished call. The item tells more, so it replaces the call's line in the note. A script is
//! a call whose JavaScript runs several actions, each with an item of its own.
//!
//! An event is a prompt, a reply, a tool call or the like in the session being built, and is
//! referred to by its index. A call's subject is what it acts on, such as a command or a path.

use foldhash::{HashMap, HashSet};

use super::output::CallOutput;
use super::record::{RolloutContent, RolloutRecord};
use super::tools::{AGENT, CodexCall, SCRIPT};
use super::user_input::UserInput;
use crate::session::{Kind, Origin, Part, Question, SlashCommand, Subject, Tokens};
use crate::source::builder::{CallId, Effect, SessionBuilder, ToolUse};

/// The command with which the user sets a [`Goal`].
const GOAL_COMMAND: &str = "/goal";

#[derive(Default)]
pub struct CodexTranslator {
    pub builder: SessionBuilder,
    /// How many of the first events were imported from another agent, or `None` if there was no
    /// import.
    pub imported_events: Option<usize>,
    /// The working directory of the current turn.
    cwd: String,
    /// Maps each call that is waiting for its item to the index of its event.
    awaiting_item: HashMap<CallId, usize>,
    /// The ids of the items added so far. A call that is recorded after its item is not added
    /// again.
    shown_items: HashSet<CallId>,
    /// The id and the text of each question that a call asks.
    questions: HashMap<CallId, Vec<(String, String)>>,
    /// The latest call that got an event, if it is a script and its output has not come yet.
    running_script: Option<CallId>,
    /// The event index of the latest prompt that the user typed.
    last_prompt_event: usize,
    /// The goal that Codex last reported, or `None` before the first.
    goal: Option<Goal>,
    /// How many events were added to show answers that came in a later user message, and not as a
    /// call's output. Those events are not counted as tool calls.
    late_answer_events: usize,
    /// The token total before this session's first request. A fork's total starts at its parent's,
    /// so this amount is subtracted.
    inherited_tokens: Option<Tokens>,
}

/// An objective that Codex keeps working towards, turn after turn, until it is complete.
pub struct Goal {
    pub objective: String,
    pub is_complete: bool,
}

impl CodexTranslator {
    pub fn new(cwd: &str, is_repository: bool) -> Self {
        let mut translator = Self { cwd: cwd.to_owned(), ..Self::default() };
        translator.builder.start_in(cwd, is_repository);
        translator.builder.takes_branch_from_commits = true;
        translator
    }

    pub fn add_record(&mut self, record: RolloutRecord) {
        if !matches!(record.content, RolloutContent::Branch(_) | RolloutContent::Title(_)) {
            self.builder.start_record(record.id, record.time);
        }
        match record.content {
            RolloutContent::Event(kind) => self.push(kind),
            RolloutContent::Input(input) => self.add_input(*input),
            RolloutContent::Goal(goal) => self.update_goal(goal),
            RolloutContent::GoalTurn => self.start_goal_turn(),
            RolloutContent::Imported => self.imported_events = Some(self.builder.events().len()),
            RolloutContent::Call(call) => self.add_call(*call),
            RolloutContent::Item(item) => self.add_item(*item),
            RolloutContent::WebSearch(item) if self.running_script.is_some() => {
                self.add_item(*item);
            }
            RolloutContent::WebSearch(_) => {}
            RolloutContent::Output(output) => self.apply_output(*output),
            RolloutContent::Branch(branch) => self.builder.session.add_branch(branch),
            RolloutContent::Title(title) => self.builder.session.title = Some(title),
            RolloutContent::Report { task, text } => self.attach_report(task, text),
            RolloutContent::RolledBack(turns) => self.builder.rewind_turns(turns),
            RolloutContent::Turn { model, cwd } => self.start_turn(&model, cwd),
            RolloutContent::Tokens { total, last } => {
                let before_last = total.minus(last.unwrap_or(total));
                let inherited = *self.inherited_tokens.get_or_insert(before_last);
                self.builder.session.tokens = total.minus(inherited);
            }
        }
    }

    /// Sets the session's number of tool calls by counting the calls and questions that the note
    /// shows, since one script can make many calls. Call this after the last record.
    pub fn set_call_count(&mut self) {
        let events = self.builder.events().iter();
        let lines = events.filter(|it| matches!(it.kind, Kind::Tool(_) | Kind::Questions(_)));
        self.builder.session.tool_calls =
            lines.count().saturating_sub(self.late_answer_events) as u64;
    }

    /// Adds a turn's model and working directory to the session.
    fn start_turn(&mut self, model: &str, cwd: Option<String>) {
        let session = &mut self.builder.session;
        session.add_model(model);
        let Some(cwd) = cwd else { return };
        if session.cwd.is_none() {
            session.cwd = Some(cwd.clone());
        }
        if !session.later_cwds.contains(&cwd) {
            session.later_cwds.push(cwd.clone());
        }
        self.cwd = cwd;
    }

    /// Appends an event. A prompt that the user typed also ends the wait for old calls' items.
    fn push(&mut self, kind: Kind) {
        if kind.is_typed() {
            // Stop waiting for the items of calls from before the previous prompt, unless their
            // commands are still running. Newer calls keep waiting, since the user can type while a
            // command runs.
            let previous_prompt = self.last_prompt_event;
            self.last_prompt_event = self.builder.events().len();
            self.awaiting_item
                .retain(|call, event| *event >= previous_prompt || self.builder.is_running(*call));
        }
        self.builder.push(kind);
    }

    /// Adds a user's message, which may hold answers to earlier questions as well as a prompt.
    fn add_input(&mut self, input: UserInput) {
        let UserInput { origin, parts, mut answers } = input;
        if !answers.is_empty() {
            // Each question is moved from where it was asked to where it is answered, because the
            // next reply responds to that answer.
            for answered in &mut answers {
                if let Some(asked) = self.take_open_question(&answered.text) {
                    answered.options = asked.options;
                }
            }
            self.builder.push(Kind::Questions(answers));
            self.late_answer_events += 1;
        }
        if origin != Origin::User || !parts.is_empty() {
            self.push(Kind::Prompt(origin, parts));
        }
    }

    /// Removes the latest unanswered question with this text from its event, and returns it.
    fn take_open_question(&mut self, text: &str) -> Option<Question> {
        for event in self.builder.session.events.iter_mut().rev() {
            if let Kind::Questions(questions) = &mut event.kind
                && let Some(index) =
                    questions.iter().position(|asked| asked.answer.is_none() && asked.text == text)
            {
                return Some(questions.remove(index));
            }
        }
        None
    }

    /// Stores the goal's state. A new or restarted goal is also added as a `/goal` command, unless
    /// the last event already shows the goal. Codex records no message for that command.
    fn update_goal(&mut self, goal: Goal) {
        let is_known = self.goal.as_ref().is_some_and(|known| {
            let is_restarted = known.is_complete && !goal.is_complete;
            known.objective == goal.objective && !is_restarted
        });
        let is_shown = match self.builder.session.last_kind() {
            Some(Kind::Tool(call)) => call.name == "create_goal",
            Some(Kind::Prompt(_, parts)) => {
                matches!(parts.first(), Some(Part::Text(words)) if words.contains(&goal.objective))
            }
            _ => false,
        };
        if !is_known && !is_shown {
            let command =
                SlashCommand { name: GOAL_COMMAND.to_owned(), arguments: goal.objective.clone() };
            self.push(Kind::typed(vec![Part::Command(command)]));
        }
        self.goal = Some(goal);
    }

    /// Adds an empty `/goal` prompt to start a turn that Codex began by itself, unless the last
    /// event is already a prompt.
    fn start_goal_turn(&mut self) {
        if !matches!(self.builder.session.last_kind(), Some(Kind::Prompt(..))) {
            self.push(Kind::Prompt(Origin::Schedule(GOAL_COMMAND.to_owned()), Vec::new()));
        }
    }

    /// Adds a call as the model made it. A call gets no event if it only waits for a running
    /// command, or if its item has already been added. For a call with no id, a last event with the
    /// same subject counts as its item.
    fn add_call(&mut self, call: CodexCall) {
        let id = call.id.unwrap_or_default();
        let effect = call.effect(&self.cwd);
        let last = self.builder.session.last_kind();
        let has_item = match call.id {
            Some(id) => self.shown_items.contains(&id),
            None => last.is_some_and(|last| has_subject(last, &call.tool.subject)),
        };
        if call.only_waits || has_item {
            if matches!(effect, Effect::Poll(_)) {
                self.builder.call(ToolUse { id: Some(id), shown_as: None, effect });
            }
            return;
        }

        let kind = if call.questions.is_empty() {
            Kind::tool(call.tool)
        } else {
            let texts = call.questions.iter().map(|(id, asked)| (id.clone(), asked.text.clone()));
            self.questions.insert(id, texts.collect());
            Kind::Questions(call.questions.into_iter().map(|(_, asked)| asked).collect())
        };
        self.running_script = if call.is_script { Some(id) } else { None };
        self.add_call_awaiting_item(id, ToolUse { id: Some(id), shown_as: Some(kind), effect });
    }

    /// Adds a call to the session, and remembers its event so that the call's item can replace it.
    fn add_call_awaiting_item(&mut self, id: CallId, call: ToolUse) {
        if let Some(event) = self.builder.call(call) {
            self.awaiting_item.insert(id, event);
        }
    }

    /// Adds an item in place of the event of its call or of the running script. If neither is
    /// waiting for an item, the item becomes a new event.
    fn add_item(&mut self, mut item: CodexCall) {
        let effect = item.effect(&self.cwd);
        self.builder.credit_finished(&mut item.tool, effect, std::mem::take(&mut item.output));
        let call = self.call_of(&item);
        let is_script_action = call.is_none();
        let action_name = item.tool.name.clone();
        let line = Kind::tool(item.tool);

        // A script's first action replaces the script's event, and later actions get new events. If
        // the script was shown as a different action, it is added again, to wait for that action's
        // item.
        let event = match call.or(self.running_script) {
            Some(call) if let Some(event) = self.awaiting_item.remove(&call) => {
                let replaced = self.builder.replace_call(call, line);
                if let Some(script) = replaced
                    && is_script_action
                    && is_shown_as_another_action(&script, &action_name)
                {
                    self.add_call_awaiting_item(call, script);
                }
                event
            }
            _ => self.builder.push(line),
        };
        if let Some(subagent) = item.subagent {
            self.builder.link_subagent(subagent.to_string(), event);
        }
        self.shown_items.extend(item.id);
    }

    /// Returns the waiting call that an item belongs to: the call with the same id, or else the
    /// latest call with the same subject. The item of a long-running command may have an unrelated
    /// id.
    fn call_of(&self, item: &CodexCall) -> Option<CallId> {
        let id = item.id.unwrap_or_default();
        if self.awaiting_item.contains_key(&id) {
            return Some(id);
        }
        let events = self.builder.events();
        let (call, _) = self
            .awaiting_item
            .iter()
            .filter(|(_, event)| has_subject(&events[**event].kind, &item.tool.subject))
            .max_by_key(|(_, event)| **event)?;
        Some(*call)
    }

    /// Applies a call's output to the call, and pairs any answers in it with their questions.
    fn apply_output(&mut self, output: CallOutput) {
        let CallOutput { call, mut result, answers } = output;
        self.running_script.take_if(|script| *script == call);
        if let Some(questions) = self.questions.get(&call) {
            for (id, answer) in answers {
                if let Some((_, text)) = questions.iter().find(|(known, _)| *known == id) {
                    result.details_mut().answers.push(Question::answered(text.clone(), answer));
                }
            }
        }
        self.builder.result(result);
    }

    /// Attaches a subagent's final report to the latest call that started a subagent named `task`.
    fn attach_report(&mut self, task: String, text: String) {
        let subject = Subject::Words(task);
        let line = self.builder.events().iter().rposition(|event| {
            matches!(&event.kind, Kind::Tool(tool) if tool.name == AGENT && tool.subject == subject)
        });
        if let Some(event) = line {
            self.builder.set_report(event, text);
        }
    }
}

fn has_subject(kind: &Kind, subject: &Subject) -> bool {
    matches!(kind, Kind::Tool(tool) if tool.subject == *subject)
}

/// Tells whether a script is shown as a specific action other than `action_name`. For example, the
/// script is shown as a patch and the item is a shell command, so the patch's item is still to
/// come.
fn is_shown_as_another_action(script: &ToolUse, action_name: &str) -> bool {
    let Some(Kind::Tool(tool)) = &script.shown_as else { return false };
    tool.name != SCRIPT && tool.name != action_name
}
