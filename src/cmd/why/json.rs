//! Builds the output of `sessnote why --json`. `docs/commands.md` lists its keys.
//!
//! An explanation describes one turn (a prompt with its response) that wrote the code in question.
//! Its finding says which lines the turn wrote and on what evidence, and its reasoning holds the
//! turn's task and the reasons quoted from the note.

use serde_json::{Value, json};

use crate::note::Key;
use crate::note::labels::Labels;
use crate::query::why::{Explanation, Quote, Task, TurnDetails};

/// Returns the JSON object for one turn. `labels` are the fixed words of a note, in the user's
/// language.
pub fn explanation_to_json(explanation: &Explanation, labels: &Labels) -> Value {
    let Explanation { finding, session, turn, reasoning, .. } = explanation;
    let details = TurnDetails::of(explanation, labels);
    let lines: Vec<_> = finding.lines.iter().map(|lines| [lines.start(), lines.end()]).collect();
    json!({
        "session_id": session.session_id,
        "title": session.title,
        "path": session.path.to_string_lossy(),
        "time": format!("{:?}", finding.time),
        "turn": turn.as_ref().map(|turn| turn.number),
        "evidence": finding.evidence,
        "lines": lines,
        "lines_written": finding.written,
        "commit": finding.commit.as_ref().map(|commit| &commit.hash),
        "task": task_text(&reasoning.task),
        "task_turn": reasoning.task.turn,
        "follow_ups": quotes_to_json(reasoning.task.follow_ups.iter().collect(), explanation),
        "step": reasoning.stage.as_ref().map(|stage| &stage.name),
        "reasons": quotes_to_json(reasoning.quotes(), explanation),
        "request": details.request,
        "earlier_request": details.earlier_request,
        "planned_in": details.planned_in,
        "decisions": details.decisions,
        "reply": details.reply,
        "url": session.url(turn.as_ref()),
    })
}

/// Returns the task's prompt or its plan's title, followed by the reason that the plan gives, if
/// any.
fn task_text(task: &Task) -> String {
    match &task.context {
        Some(context) => format!("{}: {context}", task.text),
        None => task.text.clone(),
    }
}

/// Returns an object for each quote, with the id of the session that it comes from. That is the
/// explanation's own session or its planner, an earlier session that wrote the plan for the work.
fn quotes_to_json(quotes: Vec<&Quote>, explanation: &Explanation) -> Vec<Value> {
    let mut values = Vec::new();
    for quote in quotes {
        let session_id = match &explanation.planner {
            Some(planner) if quote.is_in_planning_session => planner.property(Key::SessionId),
            _ => &explanation.session.session_id,
        };
        values.push(json!({
            "text": quote.text,
            "author": quote.author.name(),
            "turn": quote.turn,
            "session_id": session_id,
        }));
    }
    values
}
