//! Parses each line of a rollout, in Codex's current format or an older one, and keeps only what
//! the session's Markdown note needs.
//!
//! A rollout is Codex's transcript file. An item is Codex's record of a finished action, as the
//! screen showed it. A goal is an objective, set with `/goal`, that Codex keeps working towards. A
//! script is a tool call whose JavaScript calls other tools.

use foldhash::HashSet;

use super::output::CallOutput;
use super::reply;
use super::tools::{self, CodexCall};
use super::translate::Goal;
use super::user_input::UserInput;
use crate::session::{Image, Kind, Mark, Part, Plan, RecordId, SlashCommand, Time, Tokens};
use crate::source::builder::CallId;
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::Sink;
use crate::source::{Extras, values};

/// The raw JSON that starts the message with which Codex tells the model to continue its goal.
const GOAL_TURN_PREFIX: &[u8] = br#""<codex_internal_context source=\"goal\">"#;

/// Collects the records of one range of lines. A large file is split into several such parts, which
/// are read in parallel.
pub struct RolloutPart {
    /// Whether to keep images and subagents' reports.
    extras: Extras,
    /// The calls whose output is dropped, because it cannot show a commit, a pull request or a
    /// credential.
    output_is_unneeded: HashSet<CallId>,
    pub records: Vec<RolloutRecord>,
}

pub struct RolloutRecord {
    pub id: RecordId,
    /// The line's number in the session's history, which may span several files. It is 0 if the
    /// line gives none.
    pub ordinal: u64,
    pub time: Option<Time>,
    pub content: RolloutContent,
}

pub enum RolloutContent {
    /// An event that can be added to the session as it is.
    Event(Kind),
    /// A message that Codex records as the user's.
    Input(Box<UserInput>),
    /// The state of the goal, which is recorded again whenever it changes.
    Goal(Goal),
    /// Codex has started a turn by itself, in order to keep working towards the goal.
    GoalTurn,
    /// The turns up to here were imported from another agent.
    Imported,
    /// A tool call as the model made it.
    Call(Box<CodexCall>),
    /// What a tool call did, as the screen showed it.
    Item(Box<CodexCall>),
    /// The item of a web search. The note shows this item only if a script ran the search, since
    /// any other search is already shown through its `Call` record.
    WebSearch(Box<CodexCall>),
    /// What a tool call returned to the model.
    Output(Box<CallOutput>),
    /// The Git branch that was checked out when the rollout started.
    Branch(String),
    Title(String),
    /// A subagent's final report. `task` is the name that the subagent was given when it started.
    Report {
        task: String,
        text: String,
    },
    /// The user has undone this many of the latest turns.
    RolledBack(u64),
    /// A turn starts, with this model and in this working directory.
    Turn {
        model: String,
        cwd: Option<String>,
    },
    /// Token counts: `total` for all requests so far, and `last` for the latest request alone.
    Tokens {
        total: Tokens,
        last: Option<Tokens>,
    },
}

impl RolloutContent {
    fn item(call: CodexCall) -> Self {
        Self::Item(Box::new(call))
    }

    fn mark(mark: Mark) -> Self {
        Self::Event(Kind::Mark(mark))
    }
}

impl Sink for RolloutPart {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [kind, payload, timestamp, ordinal] =
            cursor.pick(["type", "payload", "timestamp", "ordinal"])?;
        if let Some(content) = self.content(kind, payload) {
            self.records.push(RolloutRecord {
                // The id is made from the time, because lines have no ids and Codex renumbers them
                // when it migrates a file.
                id: RecordId::of(&timestamp.bytes()),
                ordinal: ordinal.number().unwrap_or(0),
                time: values::time(timestamp),
                content,
            });
        }
        Ok(())
    }
}

impl RolloutPart {
    pub fn new(extras: Extras) -> Self {
        Self { extras, output_is_unneeded: HashSet::default(), records: Vec::new() }
    }

    /// Parses a line from its `type` and its `payload`. Like the functions below, this returns
    /// `None` for a line that the note does not need.
    fn content(&mut self, kind: Json<'_>, payload: Json<'_>) -> Option<RolloutContent> {
        match &*kind.bytes() {
            b"event_msg" => self.screen_event(payload),
            b"response_item" => self.response_item(payload),
            b"session_meta" => payload.get("git").get("branch").text().map(RolloutContent::Branch),
            b"turn_context" => {
                let [model, cwd] = payload.pick(["model", "cwd"]);
                Some(RolloutContent::Turn { model: model.string(), cwd: cwd.text() })
            }
            _ => None,
        }
    }

    /// Parses an `event_msg` line, which records something that the user's screen showed.
    fn screen_event(&self, event: Json<'_>) -> Option<RolloutContent> {
        let [kind, item, message] = event.pick(["type", "item", "message"]);
        match &*kind.bytes() {
            b"item_completed" => self.completed_item(item),
            b"user_message" => {
                let images = event.pick(["images", "local_images"]).map(Json::items).concat();
                self.input(&message.string(), &images)
            }
            b"agent_message" => reply(message),
            b"patch_apply_end" => Some(RolloutContent::item(tools::file_change(event))),
            b"mcp_tool_call_end" => {
                Some(RolloutContent::item(tools::mcp_call(event, event.get("invocation"))))
            }
            b"web_search_end" => {
                Some(RolloutContent::WebSearch(Box::new(tools::web_search(event))))
            }
            b"thread_name_updated" => event.get("thread_name").text().map(RolloutContent::Title),
            b"thread_goal_updated" => {
                let [objective, status] = event.get("goal").pick(["objective", "status"]);
                let goal =
                    Goal { objective: objective.text()?, is_complete: status.is("complete") };
                Some(RolloutContent::Goal(goal))
            }
            b"exec_command_end" => Some(command(event)),
            b"context_compacted" => Some(RolloutContent::mark(Mark::Compacted)),
            b"turn_aborted" => Some(RolloutContent::mark(Mark::Interrupted)),
            b"task_complete" => {
                let error = event.get("error").get("message").text()?;
                Some(RolloutContent::mark(Mark::ApiError(error)))
            }
            b"thread_rolled_back" => {
                event.get("num_turns").number().map(RolloutContent::RolledBack)
            }
            b"token_count" => {
                let [total, last] =
                    event.get("info").pick(["total_token_usage", "last_token_usage"]);
                Some(RolloutContent::Tokens { total: tokens(total)?, last: tokens(last) })
            }
            _ => None,
        }
    }

    fn completed_item(&self, item: Json<'_>) -> Option<RolloutContent> {
        let [kind, content] = item.pick(["type", "content"]);
        match &*kind.bytes() {
            b"UserMessage" => {
                let mut images = content.items();
                images.retain(|block| block.get("type").bytes().ends_with(b"image"));
                let urls: Vec<_> = images.iter().map(|block| block.get("image_url")).collect();
                self.input(&content.prose(), &urls)
            }
            b"AgentMessage" => reply(content),
            b"CommandExecution" => Some(command(item)),
            b"FileChange" => Some(RolloutContent::item(tools::file_change(item))),
            b"ContextCompaction" => Some(RolloutContent::mark(Mark::Compacted)),
            b"EnteredReviewMode" => {
                let arguments = item.get("user_facing_hint").string();
                let review = SlashCommand { name: "/review".to_owned(), arguments };
                Some(RolloutContent::Event(Kind::typed(vec![Part::Command(review)])))
            }
            b"Plan" => {
                let plan = Plan::proposed(item.get("text").text()?);
                Some(RolloutContent::Event(Kind::Plan(plan)))
            }
            kind => tools::other_item(kind, item).map(RolloutContent::item),
        }
    }

    /// Parses a `response_item` line, which records something that the model received or produced.
    fn response_item(&mut self, item: Json<'_>) -> Option<RolloutContent> {
        match &*item.get("type").bytes() {
            b"function_call" | b"custom_tool_call" | b"local_shell_call" | b"web_search_call" => {
                let call = tools::read_call(item);
                if !call.needs_output() {
                    self.output_is_unneeded.extend(call.id);
                }
                Some(RolloutContent::Call(Box::new(call)))
            }
            b"function_call_output" | b"custom_tool_call_output" => {
                let output = CallOutput::read(item, &mut self.output_is_unneeded);
                Some(RolloutContent::Output(Box::new(output)))
            }
            b"message" => {
                let text = item.get("content").items().first()?.get("text");
                if text.raw().starts_with(GOAL_TURN_PREFIX) {
                    Some(RolloutContent::GoalTurn)
                } else {
                    None
                }
            }
            b"agent_message" if self.extras.subagent_reports => {
                let [author, content] = item.pick(["author", "content"]);
                let message = content.prose();
                let (_, report) = message.split_once("Payload:")?;
                let text = report.trim().to_owned();
                Some(RolloutContent::Report { task: tools::task_name(author), text })
            }
            _ => None,
        }
    }

    /// Parses a user's message with its images. Returns `None` if the message has nothing to show.
    fn input(&self, text: &str, image_urls: &[Json<'_>]) -> Option<RolloutContent> {
        let mut input = UserInput::read(text);
        for url in image_urls {
            let image = if self.extras.images { image_in_url(&url.string()) } else { None };
            input.parts.push(Part::Image(image));
        }
        if input.is_empty() { None } else { Some(RolloutContent::Input(Box::new(input))) }
    }
}

/// Decodes the image in a URL of the form `data:image/png;base64,…`.
fn image_in_url(url: &str) -> Option<Image> {
    let (media_type, data) = url.strip_prefix("data:")?.split_once(";base64,")?;
    values::image(media_type, data.as_bytes())
}

fn tokens(usage: Json<'_>) -> Option<Tokens> {
    let [input, output] = usage.pick(["input_tokens", "output_tokens"]);
    Some(Tokens { input: input.number()?, output: output.number()? })
}

/// Parses a message from the model to the user. Returns `None` if it is empty without its markup.
/// The reply that marks the end of an import gives `Imported`.
fn reply(content: Json<'_>) -> Option<RolloutContent> {
    let text = reply::without_markup(&content.prose());
    match text.as_str() {
        "" => None,
        reply::IMPORT_MARKER => Some(RolloutContent::Imported),
        _ => Some(RolloutContent::Event(Kind::Reply(text))),
    }
}

/// Reads a command that the model ran, or one that the user ran with `!`.
fn command(item: Json<'_>) -> RolloutContent {
    let [source, command] = item.pick(["source", "command"]);
    if source.is("user_shell") {
        RolloutContent::Event(Kind::typed(vec![Part::Shell(tools::command_line(command))]))
    } else {
        RolloutContent::item(tools::command_execution(item))
    }
}
