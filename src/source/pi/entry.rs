//! Keeps what a note needs of each entry in a session's file.

use foldhash::HashSet;

use super::{folders, prompt, tools};
use crate::path;
use crate::session::{Kind, Mark, Part, RecordId, SessionId, Time, Tokens};
use crate::source::builder::{CallId, Parent, ToolResult, TreeLink};
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::Sink;
use crate::source::{Extras, spans, values};

/// The entries of one part of the file.
pub struct PiPart {
    extras: Extras,
    /// Calls whose output cannot announce a commit or a pull request.
    output_is_unneeded: HashSet<CallId>,
    pub entries: Vec<PiEntry>,
}

pub struct PiEntry {
    pub link: TreeLink,
    pub time: Option<Time>,
    pub content: PiContent,
}

pub enum PiContent {
    Header(PiHeader),
    Title(String),
    /// An event that can be added to the session as it is.
    Event(Kind),
    Response(Box<Response>),
    Result(Box<ToolResult>, Vec<tools::NestedCall>),
    /// The user went back, and had the abandoned turns summed up for the model.
    BranchSummary,
    /// The entry matters only as a link in the tree.
    Other,
}

/// The file's first line.
pub struct PiHeader {
    pub id: SessionId,
    pub cwd: Option<String>,
    /// The session started as a copy of another, whose id may not be known.
    pub is_fork: bool,
    pub parent: Option<SessionId>,
}

/// One message of the model's.
pub struct Response {
    pub model: String,
    pub tokens: Tokens,
    pub blocks: Vec<ResponseBlock>,
    /// The interruption or the error that cut it short.
    pub cut_short_by: Option<Mark>,
}

pub enum ResponseBlock {
    Text(String),
    Call(tools::PiCall),
}

impl Sink for PiPart {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [kind, id, parent, timestamp, message, name, cwd, parent_session] = cursor.pick([
            "type",
            "id",
            "parentId",
            "timestamp",
            "message",
            "name",
            "cwd",
            "parentSession",
        ])?;
        let content = match &*kind.bytes() {
            b"session" => PiContent::Header(PiHeader {
                id: SessionId::new(&id.string()),
                cwd: cwd.text(),
                is_fork: parent_session.is_present(),
                parent: session_in_path(&parent_session.string()),
            }),
            b"session_info" => PiContent::Title(name.string()),
            b"message" => self.message(message).unwrap_or(PiContent::Other),
            b"compaction" => PiContent::Event(Kind::Mark(Mark::Compacted)),
            b"branch_summary" => PiContent::BranchSummary,
            _ => PiContent::Other,
        };
        let link = tree_link(id, parent);
        self.entries.push(PiEntry { link, time: values::time(timestamp), content });
        Ok(())
    }
}

impl PiPart {
    pub fn new(extras: Extras) -> Self {
        Self { extras, output_is_unneeded: HashSet::default(), entries: Vec::new() }
    }

    fn message(&mut self, message: Json<'_>) -> Option<PiContent> {
        let [role, content, command] = message.pick(["role", "content", "command"]);
        match &*role.bytes() {
            b"user" => prompt::read(content, self.extras).map(PiContent::Event),
            b"assistant" => Some(PiContent::Response(Box::new(self.response(message, content)))),
            b"toolResult" => {
                let (result, nested) = tools::read_result(message, &mut self.output_is_unneeded);
                Some(PiContent::Result(Box::new(result), nested))
            }
            b"bashExecution" => {
                Some(PiContent::Event(Kind::typed(vec![Part::Shell(command.text()?)])))
            }
            _ => None,
        }
    }

    fn response(&mut self, message: Json<'_>, content: Json<'_>) -> Response {
        let [model, usage, stop_reason, error] =
            message.pick(["model", "usage", "stopReason", "errorMessage"]);
        let mut blocks = Vec::from_iter(text_block(content));
        for block in content.items() {
            let [kind, text] = block.pick(["type", "text"]);
            if kind.is("toolCall") {
                let call = tools::PiCall::read(block);
                if !call.needs_output() {
                    self.output_is_unneeded.extend(call.id());
                }
                blocks.push(ResponseBlock::Call(call));
            } else {
                blocks.extend(text_block(text));
            }
        }
        let cut_short_by = match &*stop_reason.bytes() {
            b"aborted" => Some(Mark::Interrupted),
            b"error" => error.text().map(Mark::ApiError),
            _ => None,
        };
        Response { model: model.string(), tokens: tokens(usage), blocks, cut_short_by }
    }
}

fn text_block(text: Json<'_>) -> Option<ResponseBlock> {
    let text = spans::without_injected(&text.text()?);
    if text.is_empty() { None } else { Some(ResponseBlock::Text(text)) }
}

/// Reads an entry's `id` and `parentId`. In the first version of Pi's format, entries have neither,
/// and each follows the one before it.
fn tree_link(id: Json<'_>, parent: Json<'_>) -> TreeLink {
    let parent = match parent.raw() {
        b"" => Parent::Previous,
        b"null" => Parent::None,
        _ => Parent::Record(RecordId::of(&parent.bytes())),
    };
    let id = if id.is_present() { Some(RecordId::of(&id.bytes())) } else { None };
    TreeLink { id, parent }
}

/// Returns the session id in a transcript's path, which may come from another operating system.
fn session_in_path(path: &str) -> Option<SessionId> {
    folders::id_in_stem(path::file_name(path).strip_suffix(".jsonl")?)
}

fn tokens(usage: Json<'_>) -> Tokens {
    let [output, inputs @ ..] = usage.pick(["output", "input", "cacheRead", "cacheWrite"]);
    let input = inputs.iter().filter_map(|count| count.number()).fold(0, u64::saturating_add);
    Tokens { input, output: output.number().unwrap_or(0) }
}
