//! Reads the result of a Claude Code tool call: its status, what it changed, and any words of the
//! user in it. Those words are answers to questions, or feedback: what the user typed when refusing
//! the call.

use foldhash::{HashMap, HashSet};

use super::fields::{ContentBlock, RawRecord, RecordFields, ResultFields};
use super::{background, edits, tools};
use crate::session::{Question, Status};
use crate::source::builder::{CallId, Changes, Effect, ResultDetails, ToolResult, ToolUse};
use crate::source::json::Json;
use crate::source::shell::credential;
use crate::source::{Extras, spans};

/// The result of a call that the user refused starts with this text.
const REJECTED: &str = "The user doesn't want to ";
/// In such a result, the user's feedback follows one of these texts.
const BEFORE_FEEDBACK: [&str; 2] = ["the user said:", "reason for the rejection:"];
/// The start of a remark for the model that Claude Code may append to the feedback.
const AFTER_FEEDBACK: &str = "\n\nNote: The user's next message";
/// Feedback that starts with this text was written by Claude Code, and not by the user.
const CANNED_FEEDBACK: &str = "The user wants to clarify";
/// The result of a call that lacked permission starts with one of these texts.
const DENIED: [&str; 4] = [
    "This command requires approval",
    "Claude requested permissions to",
    "Permission to use ",
    "Permission for this ",
];
/// A result that holds the user's answers to questions starts with one of these texts.
const ANSWERED: [&str; 2] = ["User has answered your question", "The user answered"];
/// The text of a result that is not an error can hold the user's words only if it starts with one
/// of these.
const ABOUT_THE_USER: [&str; 2] = ["The user", ANSWERED[0]];

/// Reads the calls and results in one part of a transcript, and decodes as little of them as it
/// can. A large transcript is split into parts, each with its own reader.
#[derive(Default)]
pub struct ToolReader {
    /// The calls whose output need not be decoded. A call from an earlier part of the file is never
    /// in this set, so its output is decoded in case it is needed.
    output_is_unneeded: HashSet<CallId>,
    /// The undecoded arguments of the `Edit` and `MultiEdit` calls that have no result yet. A
    /// result usually has a patch with the changed lines, and then the arguments are never decoded.
    pending_replacements: HashMap<CallId, Vec<u8>>,
}

impl ToolReader {
    /// Reads a `tool_use` block, and remembers what will be needed to read its result. `cwd` is the
    /// working directory at the time of the call.
    pub fn read_call(&mut self, block: &ContentBlock<'_>, cwd: Json<'_>) -> ToolUse {
        let mut call = tools::read_call(block, cwd);
        if let Effect::Edit(edit) = &mut call.effect {
            match call.id {
                Some(id) if edits::is_replacement(block.name) => {
                    self.pending_replacements.insert(id, block.input.raw().to_vec());
                }
                _ => **edit = edits::requested(block.input),
            }
        }
        if !call.effect.needs_output() {
            self.output_is_unneeded.extend(call.id);
        }
        call
    }

    /// If `call` is an `Edit` or `MultiEdit` whose result was not in this part of the file, fills
    /// in its changed lines from its arguments.
    pub fn fill_in_pending_edit(&self, call: &mut ToolUse) {
        if let Effect::Edit(edit) = &mut call.effect
            && let Some(input) = call.id.and_then(|id| self.pending_replacements.get(&id))
        {
            **edit = edits::requested(Json::parse(input));
        }
    }

    /// Reads `block`, a `tool_result` block of the record `raw`. `extras` says whether to keep a
    /// subagent's report.
    pub fn read_result(
        &mut self,
        block: &ContentBlock<'_>,
        raw: &RawRecord<'_>,
        extras: Extras,
    ) -> ToolResult {
        let call = CallId::read(block.call_id);
        let needs_output = call.is_some_and(|id| !self.output_is_unneeded.remove(&id));
        let is_error = block.is_error.is_true();
        let is_worth_decoding =
            is_error || ABOUT_THE_USER.iter().any(|start| block.content.starts_with(start));
        let text = if is_worth_decoding { block.content.prose() } else { String::new() };

        let result = &raw.result;
        let mut changes = changes(block, result, needs_output);
        if let Some(input) = call.and_then(|id| self.pending_replacements.remove(&id))
            && changes.applied.is_none()
            && !is_error
        {
            changes.applied = Some(edits::requested(Json::parse(&input)));
        }
        let details = ResultDetails {
            feedback: feedback(raw.fields.user_feedback, &text).or_else(|| free_response(result)),
            answers: answers(result, &text),
            verdict: None,
            plan: result.plan.text(),
            subagent: result.agent.text().or_else(|| result.resumed_agent.text()),
            report: if extras.subagent_reports { report(block, result) } else { None },
            changes,
        };
        ToolResult::new(call, status(&raw.fields, is_error, &text), details)
    }
}

/// Reads the result of a tool that runs on the API's server, such as a web search.
pub fn of_server_tool(block: &ContentBlock<'_>) -> ToolResult {
    let failed = block.is_error.is_true() || block.content.get("type").bytes().ends_with(b"_error");
    let status = if failed { Status::Failed } else { Status::Done };
    ToolResult::new(CallId::read(block.call_id), status, ResultDetails::default())
}

fn status(fields: &RecordFields<'_>, is_error: bool, text: &str) -> Status {
    if fields.call_ended.is("stopped_during_run")
        || fields.denial.is("interrupted")
        || text.starts_with("[Request interrupted")
    {
        Status::Interrupted
    } else if fields.denial.is_present()
        || text.starts_with(REJECTED)
        || (is_error && DENIED.iter().any(|start| text.starts_with(start)))
    {
        Status::Refused
    } else if is_error {
        Status::Failed
    } else {
        Status::Done
    }
}

/// Returns what a result reports: edits, a commit, a pull request and how a command went. The
/// call's output is left out unless `needs_output` is set or a commit was made.
fn changes(block: &ContentBlock<'_>, result: &ResultFields<'_>, needs_output: bool) -> Changes {
    let mut changes = Changes {
        applied: edits::applied(result.patch).or_else(|| edits::of_cell(result)),
        running_as: background::started(result.background_task, block.content),
        exited_badly: block.is_error.is_true() && block.content.starts_with("Exit code "),
        ..Changes::default()
    };
    if result.shell_edits.is_present() {
        changes.side_effects = edits::of_shell(result.shell_edits);
    }
    if result.git.is_present() {
        let [commit, pull_request] = result.git.pick(["commit", "pr"]);
        let [action, url] = pull_request.pick(["action", "url"]);
        changes.commit = commit.get("sha").text();
        if action.is("created") {
            changes.pull_request = url.text();
        }
    }
    if result.file.is_present() {
        // `file.content` is used because the result's own text has line numbers added.
        if needs_output && is_content_needed(&result.file.get("filePath").string()) {
            changes.output = result.file.get("content").string();
        }
    } else if needs_output || changes.commit.is_some() {
        changes.output = block.content.prose();
        background::read_poll_result(&mut changes);
    }
    changes
}

/// Tells whether the content of a file that the model read is needed. A background command's output
/// may show a commit, and a credential has to be known in order to be masked in the note.
fn is_content_needed(path: &str) -> bool {
    background::output_file_in(path).is_some() || credential::is_held_by(path)
}

/// Returns what the user typed when refusing a call. `field` is the record's `userFeedback`. Older
/// versions of Claude Code have the feedback only in `result`, the result's text.
fn feedback(field: Json<'_>, result: &str) -> Option<String> {
    let words = match field.text() {
        Some(words) => spans::without_injected(&words),
        None => spans::without_injected(feedback_in_text(result)?),
    };
    if words.is_empty() || words.starts_with(CANNED_FEEDBACK) { None } else { Some(words) }
}

fn feedback_in_text(result: &str) -> Option<&str> {
    let rest = result.strip_prefix(REJECTED)?;
    let starts = BEFORE_FEEDBACK.iter().filter_map(|lead| Some(rest.find(lead)? + lead.len()));
    rest[starts.min()?..].split(AFTER_FEEDBACK).next()
}

/// Returns what the user typed in place of answering the questions.
fn free_response(result: &ResultFields<'_>) -> Option<String> {
    let is_about_questions = result.questions.is_present() || result.answers.is_object();
    if is_about_questions { result.response.text() } else { None }
}

/// Returns the questions that the user was asked, with the answers. They are parsed from `text`,
/// the result's text, if `result` does not have them.
fn answers(result: &ResultFields<'_>, text: &str) -> Vec<Question> {
    if !result.answers.is_object() {
        return answers_in_text(text).unwrap_or_default();
    }
    let mut questions = Vec::new();
    for (text, answer) in result.answers.entries() {
        let [notes, unanswered] = result.annotations.get(&text).pick(["notes", "unanswered"]);
        let answer = if unanswered.is_true() { None } else { answer_text(answer) };
        questions.push(Question { text, options: Vec::new(), answer, remark: notes.text() });
    }
    questions
}

/// Returns an answer as text. An answer that is a list of chosen options is joined with commas.
fn answer_text(answer: Json<'_>) -> Option<String> {
    let choices: Vec<_> = answer.items().into_iter().map(Json::string).collect();
    if choices.is_empty() { answer.text() } else { Some(choices.join(", ")) }
}

/// Parses a result's text of the form `…: "Question"="Answer", "Question"="Answer". …`. Some
/// transcripts have the answers nowhere else.
fn answers_in_text(result: &str) -> Option<Vec<Question>> {
    const BETWEEN_PAIRS: &str = "\", \"";
    if !ANSWERED.iter().any(|start| result.starts_with(start)) {
        return None;
    }
    let (_, rest) = result.split_once('"')?;
    let (pairs, _) = rest.rsplit_once('"')?;
    let mut questions: Vec<Question> = Vec::new();
    for piece in pairs.split(BETWEEN_PAIRS) {
        if let Some((text, answer)) = piece.split_once("\"=\"") {
            questions.push(Question::answered(text.to_owned(), answer.to_owned()));
        } else if let Some(Question { answer: Some(answer), .. }) = questions.last_mut() {
            // The previous answer itself contains `", "`, so this piece is the rest of that answer.
            answer.extend([BETWEEN_PAIRS, piece]);
        }
    }
    Some(questions)
}

/// Returns a subagent's final message, which is a list of blocks in `result.content`. Returns
/// `None` if there is no such message, if the call failed, or if the call only launched the
/// subagent in the background.
fn report(block: &ContentBlock<'_>, result: &ResultFields<'_>) -> Option<String> {
    if !result.content.is_array() || block.is_error.is_true() || result.status.is("async_launched")
    {
        return None;
    }
    let text = spans::without_injected(&result.content.prose());
    if text.is_empty() { None } else { Some(text) }
}
