//! Finds the agent's own name for the part of the task that an edit belongs to.
//!
//! A request such as "work on PAY-12" does not say what the work is, and a large one does not say
//! which part a line serves. The agent names the part when it delegates, plans or commits it.

use crate::note::{Step, ToolLine, summary};
use crate::session::SessionCommit;
use crate::text;

pub const TO_DO: &str = "to-do";
const LONGEST_NAME: usize = 120;

/// A part of a task.
#[derive(Clone)]
pub struct Stage {
    pub name: String,
    /// Where the name stands: "call", "to-do" or "commit".
    pub source: &'static str,
}

/// Returns the most reliable name for the work of `steps[call]`. `commits` is the note's property.
pub fn around(steps: &[Step<'_>], call: usize, commits: &[String]) -> Option<Stage> {
    let (before, from_call) = steps.split_at_checked(call)?;
    let Some(Step::Call(edit)) = from_call.first() else { return None };
    let candidates = [
        (description_of(edit), "call"),
        (next_commit(from_call, commits), "commit"),
        (open_to_do(before), TO_DO),
    ];
    for (name, source) in candidates {
        if let Some(name) = name
            && summary::names_work(name)
        {
            return Some(Stage { name: text::shorten(name, LONGEST_NAME), source });
        }
    }
    None
}

/// A subagent or a command that changed files comes with a description. An edit tool has none.
fn description_of<'a>(edit: &'a ToolLine<'_>) -> Option<&'a str> {
    if edit.side_effects.is_empty() { None } else { Some(&edit.description) }
}

/// Returns the item in progress on the last to-do list, whose line reads "2/5 Add the route".
fn open_to_do<'a>(steps: &'a [Step<'_>]) -> Option<&'a str> {
    for step in steps.iter().rev() {
        let Step::Call(call) = step else { continue };
        let (progress, item) = call.description.split_once(' ').unwrap_or((&call.description, ""));
        if is_progress(progress) {
            return Some(item);
        }
    }
    None
}

fn is_progress(word: &str) -> bool {
    let Some((done, all)) = word.split_once('/') else { return false };
    done.parse::<usize>().is_ok() && all.parse::<usize>().is_ok()
}

/// Returns the subject of the first commit that these steps made.
fn next_commit<'a>(steps: &[Step<'_>], commits: &'a [String]) -> Option<&'a str> {
    for step in steps {
        let Step::Call(call) = step else { continue };
        let Some(hash) = call.commits.first() else { continue };
        if hash == SessionCommit::UNKNOWN_HASH {
            return None;
        }
        let entry = commits.iter().find(|entry| entry.starts_with(&**hash))?;
        return Some(SessionCommit::split_entry(entry).1);
    }
    None
}
