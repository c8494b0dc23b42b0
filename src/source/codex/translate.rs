//! Gives a session's records to the session builder, showing each tool call once.
//!
//! Codex records a call as the model made it, and often an item too, which is how the screen showed
//! the finished call. The item tells more, so it replaces the call's line in the note. A script is
//! a call whose JavaScript runs several actions, each with an item of its own.

use foldhash::{HashMap, HashSet};

use super::output::CallOutput;
use super::record::{RolloutContent, RolloutRecord};
use super::tools::{AGENT, CodexCall, SCRIPT};
use super::user_input::UserInput;
use crate::session::{Kind, Origin, Part, Question, SlashCommand, Subject, Tokens};
use crate::source::builder::{CallId, Effect, SessionBuilder, ToolUse};

const GOAL: &str = "/goal";

#[derive(Default)]
pub struct CodexTranslator {
    pub builder: SessionBuilder,
    /// How many events were imported from another agent.
    pub imported: Option<usize>,
    /// The folder of the current turn.
    cwd: String,
    /// The calls that have no item yet, with their events.
    awaiting_item: HashMap<CallId, usize>,
    /// The items that are shown, for a call that is recorded after its item.
    shown_items: HashSet<CallId>,
    /// The id and the text of each question that a call asks.
    questions: HashMap<CallId, Vec<(String, String)>>,
    running_script: Option<CallId>,
    last_prompt: usize,
    goal: Option<Goal>,
    /// How many events repeat a question in order to show its late answer.
    late_answers: usize,
    /// The running total of tokens before this session, which for a fork is its parent's.
    inherited_tokens: Option<Tokens>,
}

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

    pub fn record(&mut self, record: RolloutRecord) {
        if !matches!(record.content, RolloutContent::Branch(_) | RolloutContent::Title(_)) {
            self.builder.start_record(record.id, record.time);
        }
        match record.content {
            RolloutContent::Event(kind) => self.push(kind),
            RolloutContent::Input(input) => self.input(*input),
            RolloutContent::Goal(goal) => self.goal(goal),
            RolloutContent::GoalTurn => self.goal_turn(),
            RolloutContent::Imported => self.imported = Some(self.builder.events().len()),
            RolloutContent::Call(call) => self.call(*call),
            RolloutContent::Item(item) => self.item(*item),
            RolloutContent::WebSearch(item) if self.running_script.is_some() => self.item(*item),
            RolloutContent::WebSearch(_) => {}
            RolloutContent::Output(output) => self.output(*output),
            RolloutContent::Branch(branch) => self.builder.session.add_branch(branch),
            RolloutContent::Title(title) => self.builder.session.title = Some(title),
            RolloutContent::Report { task, text } => self.report(task, text),
            RolloutContent::RolledBack(turns) => self.builder.rewind_turns(turns),
            RolloutContent::Turn { model, cwd } => self.turn(&model, cwd),
            RolloutContent::Tokens { total, last } => {
                let before_last = total.minus(last.unwrap_or(total));
                let inherited = *self.inherited_tokens.get_or_insert(before_last);
                self.builder.session.tokens = total.minus(inherited);
            }
        }
    }

    /// Sets the number of tool calls from the lines shown, since one script can make many calls.
    /// Call this after the last record.
    pub fn count_calls(&mut self) {
        let events = self.builder.events().iter();
        let lines = events.filter(|it| matches!(it.kind, Kind::Tool(_) | Kind::Questions(_)));
        self.builder.session.tool_calls = lines.count().saturating_sub(self.late_answers) as u64;
    }

    fn turn(&mut self, model: &str, cwd: Option<String>) {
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

    fn push(&mut self, kind: Kind) {
        if kind.is_typed() {
            // Stop waiting for the items of calls from before the previous prompt, unless they
            // still run. Newer calls keep waiting, since the user can type while a command runs.
            let previous_prompt = self.last_prompt;
            self.last_prompt = self.builder.events().len();
            self.awaiting_item
                .retain(|call, event| *event >= previous_prompt || self.builder.is_running(*call));
        }
        self.builder.push(kind);
    }

    fn input(&mut self, input: UserInput) {
        let UserInput { origin, parts, mut answers } = input;
        if !answers.is_empty() {
            // The question is moved down to its late answer, since the next reply responds to both.
            for answered in &mut answers {
                if let Some(asked) = self.take_open_question(&answered.text) {
                    answered.options = asked.options;
                }
            }
            self.builder.push(Kind::Questions(answers));
            self.late_answers += 1;
        }
        if origin != Origin::User || !parts.is_empty() {
            self.push(Kind::Prompt(origin, parts));
        }
    }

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

    /// Shows a new goal as a command, because no message records what the user gave to `/goal`.
    fn goal(&mut self, goal: Goal) {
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
            let command = SlashCommand { name: GOAL.to_owned(), arguments: goal.objective.clone() };
            self.push(Kind::typed(vec![Part::Command(command)]));
        }
        self.goal = Some(goal);
    }

    fn goal_turn(&mut self) {
        if !matches!(self.builder.session.last_kind(), Some(Kind::Prompt(..))) {
            self.push(Kind::Prompt(Origin::Schedule(GOAL.to_owned()), Vec::new()));
        }
    }

    fn call(&mut self, call: CodexCall) {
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
        self.await_item(id, ToolUse { id: Some(id), shown_as: Some(kind), effect });
    }

    fn await_item(&mut self, id: CallId, call: ToolUse) {
        if let Some(event) = self.builder.call(call) {
            self.awaiting_item.insert(id, event);
        }
    }

    fn item(&mut self, mut item: CodexCall) {
        let effect = item.effect(&self.cwd);
        self.builder.credit_finished(&mut item.tool, effect, std::mem::take(&mut item.output));
        let call = self.call_of(&item);
        let is_script_action = call.is_none();
        let action_name = item.tool.name.clone();
        let line = Kind::tool(item.tool);

        // A script's first action takes the script's line, and the later ones get their own.
        let event = match call.or(self.running_script) {
            Some(call) if let Some(event) = self.awaiting_item.remove(&call) => {
                let replaced = self.builder.replace_call(call, line);
                if let Some(script) = replaced
                    && is_script_action
                    && stands_for_another_action(&script, &action_name)
                {
                    self.await_item(call, script);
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

    /// Returns the call that an item is about. A slow command's item arrives during a later call
    /// and may have an unrelated id, so its subject counts too.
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

    fn output(&mut self, output: CallOutput) {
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

    fn report(&mut self, task: String, text: String) {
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

/// Tells whether a script's line shows an action other than `action_name`. For example, the line
/// shows a patch and the item is a shell command, so the patch's item is still to come.
fn stands_for_another_action(script: &ToolUse, action_name: &str) -> bool {
    matches!(&script.shown_as, Some(Kind::Tool(tool)) if tool.name != SCRIPT && tool.name != action_name)
}
