//! Says that `why` has no answer, and what else the user could try.

use super::answer;
use super::question::{Asked, Inquiry};
use crate::cmd::{answers, output};
use crate::query::Citation;
use crate::query::why::explain;
use crate::query::why::trace::Tracer;

const MOST_OFFERED: usize = 5;

/// Says that nothing was found, and lists any sessions that changed the file. It prints to standard
/// error, so that no program takes the list for an answer.
pub fn report(inquiry: &Inquiry, argument: &str, tracer: &Tracer<'_>) {
    output::complain(message(inquiry, argument));
    let changers = &inquiry.trace.file_changers;
    if changers.is_empty() {
        return;
    }
    output::complain("these sessions changed the file, which is all that is known of them:");
    let offered = &changers[..changers.len().min(MOST_OFFERED)];
    for explanation in explain(tracer.notes(), offered, &[]) {
        output::list_item(answer::plain_heading(&explanation));
    }
    if changers.len() > offered.len() {
        let more = changers.len() - offered.len();
        output::list_item(format_args!("{more} more; `sessnote why FILE` lists them"));
    }
}

fn message(inquiry: &Inquiry, name: &str) -> String {
    match inquiry.asked {
        Asked::Line(_) | Asked::Lines(_) => message_for_lines(inquiry, name),
        Asked::PullRequest(number) => format!(
            "no session of this repository has pull request #{number}; \
             `sessnote search '#{number}'` looks in all projects"
        ),
        Asked::Commits if inquiry.trace.is_series && inquiry.trace.commits.is_empty() => {
            format!("{name} holds no commit")
        }
        Asked::Commits if inquiry.trace.is_series => {
            format!("no session in the vault wrote or made any commit of {name}")
        }
        Asked::Commits => format!("no session in the vault wrote or made commit {name}"),
        Asked::Path if !answers::calling_sessions().is_empty() => {
            format!("no other session in the vault changed {name} in this project")
        }
        Asked::Path => format!(
            "no session in the vault changed {name} in this project; \
             `sessnote search --file` looks in all of them"
        ),
        Asked::MissingPath if name.parse::<u32>().is_ok() => {
            format!("{name} does not exist, and names no commit; a pull request is '#{name}'")
        }
        Asked::MissingPath => {
            format!("{name} does not exist, and names no commit; check the path")
        }
    }
}

fn message_for_lines(inquiry: &Inquiry, place: &str) -> String {
    let mut message = format!("no session in the vault is known to have written {place}");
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
