//! Finds the stage of an edit: the agent's own name for the part of the user's task that the edit
//! belongs to.
//!
//! A request such as "work on PAY-12" does not say what the work is, and a large request does not
//! say which part a line serves. The agent names the part in the description of a tool call, in a
//! to-do item or in a commit's subject. A step is one message or tool call of the agent's response.

use crate::note::{Step, ToolLine, summary};
use crate::session::SessionCommit;
use crate::text;

/// The `source` of a stage that is named by an item of the agent's to-do list.
pub const TO_DO: &str = "to-do";
/// A stage's name is shortened to this many characters.
const LONGEST_NAME: usize = 120;

/// A part of a task.
#[derive(Clone)]
pub struct Stage {
    pub name: String,
    /// Where the name was found: "call", "to-do" or "commit".
    pub source: &'static str,
}

/// Returns the stage of the tool call `steps[call]`. It tries the call's description, the next
/// commit's subject and the current to-do item, and takes the first that says what was done.
/// `commits` lists the session's commits, each as its hash and its subject.
pub fn of_call(steps: &[Step<'_>], call: usize, commits: &[String]) -> Option<Stage> {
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

/// Returns the call's description if the call has side effects: files that a subagent or a shell
/// command changed. An ordinary edit tool has none, and gives `None`.
fn description_of<'a>(edit: &'a ToolLine<'_>) -> Option<&'a str> {
    if edit.side_effects.is_empty() { None } else { Some(&edit.description) }
}

/// Returns the item in progress on the last to-do list. The call that updates the list has a
/// description such as "2/5 Add the route", which gives "Add the route".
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

/// Tells whether a word has the form "2/5".
fn is_progress(word: &str) -> bool {
    let Some((done, all)) = word.split_once('/') else { return false };
    done.parse::<usize>().is_ok() && all.parse::<usize>().is_ok()
}

/// Returns the subject of the first commit that these steps made. Returns `None` if there is no
/// such commit, or its hash is not known.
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
