//! Keeps what a note needs of each line of a rollout, paginated or legacy.

use foldhash::HashSet;

use super::output::Output;
use super::reply;
use super::tools::{self, Call};
use super::typed::Message;
use crate::session::{Command, Kind, Mark, Part, RecordId, Time, Tokens};
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::Sink;
use crate::source::{Extras, values};

/// How the client's request to go on towards a goal starts, as it stands in the file.
const GOAL_TURN: &[u8] = br#""<codex_internal_context source=\"goal\">"#;

pub struct Records {
    extras: Extras,
    /// Calls whose output cannot announce a commit or a pull request, and is not kept.
    without_output: HashSet<String>,
    pub records: Vec<Record>,
}

pub struct Record {
    pub id: RecordId,
    pub ordinal: u64,
    pub time: Option<Time>,
    pub body: Body,
}

pub enum Body {
    Said(Kind),
    Message(Box<Message>),
    /// The state of the goal, which is recorded again whenever it changes.
    Goal {
        objective: String,
        is_complete: bool,
    },
    /// The client has opened a turn to go on towards the goal.
    GoalTurn,
    /// The turns up to here were imported from another agent.
    Imported,
    /// A call as the model made it.
    Call(Box<Call>),
    /// What a call did, as the screen showed it.
    Item(Box<Call>),
    /// A web search, which needs a line only if a script made it.
    Search(Box<Call>),
    Output(Box<Output>),
    Branch(String),
    Name(String),
    Report {
        task: String,
        text: String,
    },
    RolledBack(u64),
    Turn {
        model: String,
        cwd: Option<String>,
    },
    Tokens {
        total: Tokens,
        last: Option<Tokens>,
    },
}

impl Body {
    fn item(call: Call) -> Self {
        Self::Item(Box::new(call))
    }
}

impl Sink for Records {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [kind, payload, timestamp, ordinal] =
            cursor.pick(["type", "payload", "timestamp", "ordinal"])?;
        let body = match &*kind.bytes() {
            b"event_msg" => self.event(payload),
            b"response_item" => self.response_item(payload),
            b"session_meta" => payload.get("git").get("branch").text().map(Body::Branch),
            b"turn_context" => {
                let [model, cwd] = payload.pick(["model", "cwd"]);
                Some(Body::Turn { model: model.string(), cwd: cwd.text() })
            }
            _ => None,
        };
        self.records.extend(body.map(|body| Record {
            // Lines have no ids, and a migration renumbers them but keeps their times.
            id: RecordId::of(&timestamp.bytes()),
            ordinal: ordinal.number().unwrap_or(0),
            time: values::time(timestamp),
            body,
        }));
        Ok(())
    }
}

impl Records {
    pub fn new(extras: Extras) -> Self {
        Self { extras, without_output: HashSet::default(), records: Vec::new() }
    }

    fn event(&self, event: Json<'_>) -> Option<Body> {
        let mark = |mark| Some(Body::Said(Kind::Mark(mark)));
        let [kind, item, message] = event.pick(["type", "item", "message"]);
        match &*kind.bytes() {
            b"item_completed" => self.item(item),
            b"user_message" => {
                let images = event.pick(["images", "local_images"]).map(Json::items).concat();
                self.prompt(&message.string(), &images)
            }
            b"agent_message" => reply(message),
            b"patch_apply_end" => Some(Body::item(tools::file_change(event))),
            b"mcp_tool_call_end" => {
                Some(Body::item(tools::mcp_call(event, event.get("invocation"))))
            }
            b"web_search_end" => Some(Body::Search(Box::new(tools::search(event)))),
            b"thread_name_updated" => event.get("thread_name").text().map(Body::Name),
            b"thread_goal_updated" => {
                let [objective, status] = event.get("goal").pick(["objective", "status"]);
                Some(Body::Goal {
                    objective: objective.text()?,
                    is_complete: status.is("complete"),
                })
            }
            b"exec_command_end" => Some(command(event)),
            b"context_compacted" => mark(Mark::Compacted),
            b"turn_aborted" => mark(Mark::Interrupted),
            b"task_complete" => mark(Mark::ApiError(event.get("error").get("message").text()?)),
            b"thread_rolled_back" => event.get("num_turns").number().map(Body::RolledBack),
            b"token_count" => {
                let [total, last] =
                    event.get("info").pick(["total_token_usage", "last_token_usage"]).map(tokens);
                Some(Body::Tokens { total: total?, last })
            }
            _ => None,
        }
    }

    fn item(&self, item: Json<'_>) -> Option<Body> {
        let [kind, content] = item.pick(["type", "content"]);
        match &*kind.bytes() {
            b"UserMessage" => {
                let mut blocks = content.items();
                blocks.retain(|block| block.get("type").bytes().ends_with(b"image"));
                let urls: Vec<_> = blocks.iter().map(|block| block.get("image_url")).collect();
                self.prompt(&content.prose(), &urls)
            }
            b"AgentMessage" => reply(content),
            b"CommandExecution" => Some(command(item)),
            b"FileChange" => Some(Body::item(tools::file_change(item))),
            b"ContextCompaction" => Some(Body::Said(Kind::Mark(Mark::Compacted))),
            b"EnteredReviewMode" => {
                let arguments = item.get("user_facing_hint").string();
                let review = Command { name: "/review".to_owned(), arguments };
                Some(Body::Said(Kind::typed(vec![Part::Command(review)])))
            }
            b"Plan" => tools::plan(item).map(Body::Said),
            kind => tools::other_item(kind, item).map(Body::item),
        }
    }

    fn response_item(&mut self, item: Json<'_>) -> Option<Body> {
        match &*item.get("type").bytes() {
            b"function_call" | b"custom_tool_call" | b"local_shell_call" | b"web_search_call" => {
                let call = tools::call(item);
                if !call.needs_output() {
                    self.without_output.insert(call.id.clone());
                }
                Some(Body::Call(Box::new(call)))
            }
            b"function_call_output" | b"custom_tool_call_output" => {
                let mut output = Output::read(item);
                if self.without_output.remove(&output.call_id) {
                    output.text = String::new();
                }
                Some(Body::Output(Box::new(output)))
            }
            b"message" => {
                let content = item.get("content").items();
                content.first()?.get("text").raw().starts_with(GOAL_TURN).then_some(Body::GoalTurn)
            }
            b"agent_message" if self.extras.subagent_reports => {
                let [author, content] = item.pick(["author", "content"]);
                let text = content.prose().split_once("Payload:")?.1.trim().to_owned();
                Some(Body::Report { task: tools::task_name(author), text })
            }
            _ => None,
        }
    }

    fn prompt(&self, text: &str, image_urls: &[Json<'_>]) -> Option<Body> {
        let image = |url: &Json<'_>| {
            let url = self.extras.images.then(|| url.string())?;
            let (media_type, data) = url.strip_prefix("data:")?.split_once(";base64,")?;
            values::image(media_type, data.as_bytes())
        };
        let mut message = Message::read(text);
        message.parts.extend(image_urls.iter().map(image).map(Part::Image));
        (!message.is_empty()).then(|| Body::Message(Box::new(message)))
    }
}

fn tokens(usage: Json<'_>) -> Option<Tokens> {
    let [input, output] = usage.pick(["input_tokens", "output_tokens"]);
    Some(Tokens { input: input.number()?, output: output.number()? })
}

fn reply(content: Json<'_>) -> Option<Body> {
    let text = reply::clean(&content.prose());
    if text == reply::IMPORT_MARKER {
        return Some(Body::Imported);
    }
    (!text.is_empty()).then_some(Body::Said(Kind::Reply(text)))
}

fn command(item: Json<'_>) -> Body {
    let [source, command] = item.pick(["source", "command"]);
    if source.is("user_shell") {
        Body::Said(Kind::typed(vec![Part::Shell(tools::command_line(command))]))
    } else {
        Body::item(tools::command_execution(item))
    }
}
