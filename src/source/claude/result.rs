//! The little that a note needs of a tool's result, above all the user's words inside it.

use foldhash::HashSet;

use super::edits;
use super::fields::{Block, Details, Line};
use super::tools::{self, Call, Effect};
use crate::session::{Edit, Question, Status, Subject, ToolCall};
use crate::source::git::{Intent, Outcome, Repositories};
use crate::source::json::Json;
use crate::source::{Extras, spans};

const REJECTED: &str = "The user doesn't want to ";
const BEFORE_FEEDBACK: [&str; 2] = ["the user said:", "reason for the rejection:"];
const AFTER_FEEDBACK: &str = "\n\nNote: The user's next message";
const CANNED_FEEDBACK: &str = "The user wants to clarify";
const DENIED: [&str; 4] = [
    "This command requires approval",
    "Claude requested permissions to",
    "Permission to use ",
    "Permission for this ",
];
const ANSWERED: [&str; 2] = ["User has answered your question", "The user answered"];

pub struct ToolResult {
    pub call_id: Option<u64>,
    pub status: Status,
    /// Most results have none of this, so it stays out of line.
    pub findings: Option<Box<Findings>>,
}

#[derive(Default)]
pub struct Findings {
    /// What the user typed when refusing, or in place of answers.
    pub feedback: Option<String>,
    /// Questions with their answers, but without their options.
    pub answers: Vec<Question>,
    /// The plan as approved, which the user may have edited.
    pub plan: Option<String>,
    pub report: Option<String>,
    /// The subagent that the call started or continued.
    pub agent: Option<String>,
    pub changes: Changes,
}

/// What a result tells of the project's files and history.
#[derive(Default, PartialEq)]
pub struct Changes {
    patch: Option<Edit>,
    by_shell: Vec<Edit>,
    /// Kept only where it may announce a commit or a pull request.
    output: String,
    commit: Option<String>,
    pull_request: Option<String>,
}

/// Reads calls and their results, and skips the output of those that cannot have made a commit.
#[derive(Default)]
pub struct ToolReader {
    /// A call in an earlier stretch of the file is not here, so its output is kept to be safe.
    without_output: HashSet<u64>,
}

impl ToolReader {
    pub fn call(&mut self, block: &Block<'_>, cwd: Json<'_>) -> Call {
        let call = tools::call(block, cwd);
        self.without_output.extend(call.id.filter(|_| !call.needs_output()));
        call
    }

    pub fn result(&mut self, block: &Block<'_>, line: &Line<'_>, extras: Extras) -> ToolResult {
        let call_id = tools::call_id(block.call_id);
        let needs_output = call_id.is_some_and(|id| !self.without_output.remove(&id));
        let (top, details) = (&line.top, &line.details);
        let is_error = block.is_error.is_true();
        let has_words = is_error
            || ["The user", ANSWERED[0]].iter().any(|start| block.content.starts_with(start));
        let text = if has_words { block.content.prose() } else { String::new() };
        let status = if top.call_ended.is("stopped_during_run")
            || top.denial.is("interrupted")
            || text.starts_with("[Request interrupted")
        {
            Status::Interrupted
        } else if top.denial.is_present()
            || text.starts_with(REJECTED)
            || (is_error && DENIED.iter().any(|start| text.starts_with(start)))
        {
            Status::Refused
        } else if is_error {
            Status::Failed
        } else {
            Status::Done
        };
        let findings = Findings {
            feedback: feedback(top.user_feedback, &text).or_else(|| free_response(details)),
            answers: answers(details, &text),
            plan: details.plan.text(),
            report: extras.subagent_reports.then(|| report(block, details)).flatten(),
            agent: details.agent.text().or_else(|| details.resumed_agent.text()),
            changes: Changes::read(block, details, needs_output),
        };
        ToolResult { call_id, status, findings: (!findings.is_empty()).then(|| Box::new(findings)) }
    }
}

pub fn of_server_tool(block: &Block<'_>) -> ToolResult {
    let failed = block.is_error.is_true() || block.content.get("type").bytes().ends_with(b"_error");
    let status = if failed { Status::Failed } else { Status::Done };
    ToolResult { call_id: tools::call_id(block.call_id), status, findings: None }
}

impl Findings {
    fn is_empty(&self) -> bool {
        self.feedback.is_none()
            && self.answers.is_empty()
            && self.plan.is_none()
            && self.report.is_none()
            && self.agent.is_none()
            && self.changes == Changes::default()
    }
}

impl Changes {
    fn read(block: &Block<'_>, details: &Details<'_>, needs_output: bool) -> Self {
        let mut changes = Self { patch: edits::applied(details.patch), ..Self::default() };
        if details.shell_edits.is_present() {
            changes.by_shell = edits::of_shell(details.shell_edits);
        }
        if details.git.is_present() {
            let [commit, pull_request] = details.git.pick(["commit", "pr"]);
            let [action, url] = pull_request.pick(["action", "url"]);
            changes.commit = commit.get("sha").text();
            changes.pull_request = url.text().filter(|_| action.is("created"));
        }
        if (needs_output && !details.file.is_present()) || changes.commit.is_some() {
            changes.output = block.content.prose();
        }
        changes
    }

    /// Records on a call, whose status is already known, what it changed.
    pub fn credit(self, call: &mut ToolCall, effect: Option<Effect>, git: &mut Repositories) {
        call.side_effects.extend(self.by_shell);
        let intent = match effect {
            Some(Effect::Edit(requested)) => {
                if call.status == Status::Done && !requested.path.is_empty() {
                    let edit = edits::combined(requested, self.patch);
                    call.subject = Subject::Edits(vec![edit]);
                }
                return;
            }
            Some(Effect::Git(intent)) => intent,
            Some(Effect::Delivery(_)) | None => Intent::default(),
        };
        let (output, commit) = (&*self.output, self.commit.as_deref());
        git.credit(call, &intent, &Outcome { output, commit, is_running: false });
        if call.pull_requests.is_empty() {
            call.pull_requests.extend(self.pull_request);
        }
    }
}

fn feedback(field: Json<'_>, result: &str) -> Option<String> {
    let words = field.text().or_else(|| {
        let rest = result.strip_prefix(REJECTED)?;
        let start =
            BEFORE_FEEDBACK.iter().filter_map(|lead| Some(rest.find(lead)? + lead.len())).min()?;
        rest[start..].split(AFTER_FEEDBACK).next().map(str::to_owned)
    })?;
    Some(spans::without_injected(&words))
        .filter(|w| !w.is_empty() && !w.starts_with(CANNED_FEEDBACK))
}

fn free_response(details: &Details<'_>) -> Option<String> {
    details
        .response
        .text()
        .filter(|_| details.questions.is_present() || details.answers.is_object())
}

fn answers(details: &Details<'_>, result: &str) -> Vec<Question> {
    if !details.answers.is_object() {
        return answers_in_text(result).unwrap_or_default();
    }
    let answered = |(text, answer): (String, Json<'_>)| {
        let choices: Vec<_> = answer.items().iter().map(|choice| choice.string()).collect();
        let answer = answer.text().or_else(|| (!choices.is_empty()).then(|| choices.join(", ")));
        let [notes, unanswered] = details.annotations.get(&text).pick(["notes", "unanswered"]);
        let (answer, remark) = (answer.filter(|_| !unanswered.is_true()), notes.text());
        Question { text, options: Vec::new(), answer, remark }
    };
    details.answers.entries().into_iter().map(answered).collect()
}

/// Reads `…: "Question"="Answer", "Question"="Answer". …`, the only copy in some transcripts.
fn answers_in_text(result: &str) -> Option<Vec<Question>> {
    ANSWERED.iter().find(|start| result.starts_with(*start))?;
    let (pairs, _) = result.split_once('"')?.1.rsplit_once('"')?;
    let mut questions: Vec<Question> = Vec::new();
    for piece in pairs.split("\", \"") {
        match (
            piece.split_once("\"=\""),
            questions.last_mut().and_then(|last| last.answer.as_mut()),
        ) {
            (Some((text, answer)), _) => questions.push(Question {
                text: text.to_owned(),
                answer: Some(answer.to_owned()),
                ..Question::default()
            }),
            // The answer has quotes of its own.
            (None, Some(answer)) => answer.extend(["\", \"", piece]),
            (None, None) => {}
        }
    }
    Some(questions)
}

fn report(block: &Block<'_>, details: &Details<'_>) -> Option<String> {
    let is_report = details.content.is_array() && !block.is_error.is_true();
    let text = is_report.then(|| spans::without_injected(&details.content.prose()))?;
    (!text.is_empty() && !details.status.is("async_launched")).then_some(text)
}

/// The call and the report in the notice that a background subagent has finished.
pub fn background_report(notice: Json<'_>) -> Option<(u64, String)> {
    let text = notice.starts_with("<task-notification>").then(|| notice.string())?;
    let call = spans::inside(text.split_inclusive("</tool-use-id>").next()?, "tool-use-id")?;
    Some((
        tools::hash_id(call.as_bytes()),
        spans::without_injected(spans::inside(&text, "result")?),
    ))
}
