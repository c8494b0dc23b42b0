//! Says that `sessnote why` found no session that wrote the code, and what else the user could try.
//!
//! An `Inquiry` holds the user's question and its trace, which is all that the `Tracer` found for
//! it in git and in the notes. A series is a range of commits or a pull request. Throughout,
//! `argument` is the question as the user typed it, such as `src/main.rs:12`.

use super::answer;
use super::question::{Asked, Inquiry};
use crate::cmd::{answers, output};
use crate::query::Citation;
use crate::query::why::explain;
use crate::query::why::trace::Tracer;

const MOST_SESSIONS_LISTED: usize = 5;

/// Says that nothing was found, and lists the first few sessions that changed the file, if any did.
/// It prints to standard error, so that no program takes the list for an answer.
pub fn report(inquiry: &Inquiry, argument: &str, tracer: &Tracer<'_>) {
    output::complain(message(inquiry, argument));
    let file_changers = &inquiry.trace.file_changers;
    if file_changers.is_empty() {
        return;
    }
    output::complain("these sessions changed the file, which is all that is known of them:");
    let listed = &file_changers[..file_changers.len().min(MOST_SESSIONS_LISTED)];
    for explanation in explain(tracer.notes(), listed, &[]) {
        output::list_item(answer::plain_heading(&explanation));
    }
    if file_changers.len() > listed.len() {
        let more = file_changers.len() - listed.len();
        output::list_item(format_args!("{more} more; `sessnote why FILE` lists them"));
    }
}

fn message(inquiry: &Inquiry, argument: &str) -> String {
    match inquiry.asked {
        Asked::Line(_) | Asked::Lines(_) => message_for_lines(inquiry, argument),
        Asked::PullRequest(number) => format!(
            "no session of this repository has pull request #{number}; \
             `sessnote search '#{number}'` looks in all projects"
        ),
        Asked::Commits if inquiry.trace.is_series && inquiry.trace.commits.is_empty() => {
            format!("{argument} holds no commit")
        }
        Asked::Commits if inquiry.trace.is_series => {
            format!("no session in the vault wrote or made any commit of {argument}")
        }
        Asked::Commits => format!("no session in the vault wrote or made commit {argument}"),
        // When an agent asks about an existing path, its own session is left out, hence "no other
        // session".
        Asked::Path if !answers::calling_session_ids().is_empty() => {
            format!("no other session in the vault changed {argument} in this project")
        }
        Asked::Path => format!(
            "no session in the vault changed {argument} in this project; \
             `sessnote search --file` looks in all of them"
        ),
        Asked::MissingPath if argument.parse::<u32>().is_ok() => {
            format!(
                "{argument} does not exist, and names no commit; a pull request is '#{argument}'"
            )
        }
        Asked::MissingPath => {
            format!("{argument} does not exist, and names no commit; check the path")
        }
    }
}

fn message_for_lines(inquiry: &Inquiry, argument: &str) -> String {
    let mut message = format!("no session in the vault is known to have written {argument}");
    if let Some(origin) = inquiry.origin_of_line() {
        message.push_str(&format!(", which {origin}"));
    }
    if let Some(committer) = &inquiry.trace.committer {
        let id = Citation::of(committer).short_id;
        message.push_str(&format!(
            "; session {id} made that commit, but none of its recorded edits added the line"
        ));
    }
    message
}
