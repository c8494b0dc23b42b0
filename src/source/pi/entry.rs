//! Parses each entry (line) of a Pi session's file, and keeps only what the session's Markdown note
//! needs.
//!
//! Each entry names its parent entry, so the entries form a tree. The tree branches where the user
//! went back to an earlier point and abandoned the turns after it.

use foldhash::HashSet;

use super::{folders, prompt, tools};
use crate::path;
use crate::session::{Kind, Mark, Part, RecordId, SessionId, Time, Tokens};
use crate::source::builder::{CallId, Parent, ToolResult, TreeLink};
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::Sink;
use crate::source::{Extras, spans, values};

/// Collects the entries of one range of lines. A large file is split into several such parts, which
/// are read in parallel.
pub struct PiPart {
    /// Whether to keep optional content, such as images.
    extras: Extras,
    /// The calls whose output is dropped, because it cannot show a commit, a pull request or a
    /// credential.
    output_is_unneeded: HashSet<CallId>,
    pub entries: Vec<PiEntry>,
}

pub struct PiEntry {
    /// The entry's id and its parent in the tree.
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
    /// A tool's result, and the calls that the tool itself made to other tools.
    Result(Box<ToolResult>, Vec<tools::NestedCall>),
    /// The user went back to an earlier point, and Pi summarised the abandoned turns for the model.
    BranchSummary,
    /// The note shows nothing of the entry, but later entries may name it as their parent.
    Other,
}

/// The file's first line.
pub struct PiHeader {
    pub id: SessionId,
    pub cwd: Option<String>,
    /// The session started as a copy of another session.
    pub is_fork: bool,
    /// The session that was copied, if its id can be told from its file's name.
    pub parent: Option<SessionId>,
}

/// One message from the model.
pub struct Response {
    pub model: String,
    pub tokens: Tokens,
    pub blocks: Vec<ResponseBlock>,
    /// The interruption or the API error that ended the message early, if there was one.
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
            // The user, and not the model, ran this shell command.
            b"bashExecution" => {
                Some(PiContent::Event(Kind::typed(vec![Part::Shell(command.text()?)])))
            }
            _ => None,
        }
    }

    fn response(&mut self, message: Json<'_>, content: Json<'_>) -> Response {
        let [model, usage, stop_reason, error] =
            message.pick(["model", "usage", "stopReason", "errorMessage"]);
        // The content is either one string or a list of blocks.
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

/// Reads a message's token counts. Tokens read from or written to the cache count as input.
fn tokens(usage: Json<'_>) -> Tokens {
    let [output, inputs @ ..] = usage.pick(["output", "input", "cacheRead", "cacheWrite"]);
    let input = inputs.iter().filter_map(|count| count.number()).fold(0, u64::saturating_add);
    Tokens { input, output: output.number().unwrap_or(0) }
}
