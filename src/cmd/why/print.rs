//! The forms that `why` answers in.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use crate::cmd::answers;
use crate::cmd::output::{self, DIM, ID, safe, styled};
use crate::query::why::{Answer, Evidence, Reason};
use crate::text;

const LONGEST_IN_LEGEND: usize = 100;

pub fn answer(opening: Option<String>, Answer { reasons, more, .. }: &Answer) -> String {
    // Several reasons for the same lines are its origin and its history.
    let is_range = reasons.iter().any(|reason| reason.lines != reasons[0].lines)
        || reasons.iter().flat_map(|reason| &reason.lines).any(|lines| lines.start() < lines.end());
    let mut parts = Vec::from_iter(opening.map(safe));
    for (index, reason) in reasons.iter().enumerate() {
        let is_history =
            !is_range && !reason.lines.is_empty() && reason.evidence <= Evidence::Reformatted;
        parts.extend(
            (index == 1 && is_history).then(|| "The same line was also written in:".into()),
        );
        parts.push(describe(reason, is_range));
    }
    parts.extend((*more > 0).then(|| format!("{more} more; -n shows them")));
    parts.join("\n\n")
}

fn describe(reason: &Reason, with_lines: bool) -> String {
    let Reason { session, turn, .. } = reason;
    let evidence = match reason.evidence {
        Evidence::Line if reason.lines.len() == 1 && !with_lines => {
            "certain: an edit in this turn wrote this line"
        }
        Evidence::Line => "certain: edits in this turn wrote these lines",
        Evidence::Neighbours => "likely: an edit in this turn wrote it with the lines around it",
        Evidence::Reformatted => "likely: an edit in this turn wrote it, before it was reformatted",
        Evidence::Elsewhere => "a guess: this turn wrote the same in another file or repository",
        Evidence::Hash if reason.lines.is_empty() => "this session made the commit",
        Evidence::Hash => "certain: this session changed the file and made that commit",
        Evidence::Subject => {
            "likely: this session made a commit with that subject, as before a rebase or squash"
        }
        Evidence::PullRequest => "this session has the pull request",
        Evidence::FileAndTime => {
            "a guess, by file and time: this session changed the file shortly before"
        }
        Evidence::File => "",
    };
    let lines = reason.lines.iter().filter(|_| with_lines).map(span).collect::<Vec<_>>().join(", ");
    let planned = reason.planned_in.as_ref().map(|it| format!("{} {}", it.short_id, it.title));
    let rows = [
        ("lines", &*lines),
        ("evidence", evidence),
        ("planned", planned.as_deref().unwrap_or_default()),
        ("before", reason.earlier_request.as_deref().unwrap_or_default()),
        ("request", &reason.request),
    ];
    // The reason for a refusal may be the request itself.
    let repeated = format!(" → {}", reason.request);
    let decisions =
        reason.decisions.iter().map(|it| ("decision", it.strip_suffix(&repeated).unwrap_or(it)));
    let rows = rows.into_iter().chain(decisions).chain([("reply", &*reason.reply)]);
    let rows = rows.filter(|(_, text)| !text.is_empty());
    let rows = rows.map(|(label, text)| format!("{:9} {}", format!("{label}:"), safe(text)));
    let number = turn.as_ref().map(|turn| format!("turn {}", turn.number)).unwrap_or_default();
    let heading =
        answers::heading(session, &[&number, &reason.time.date().to_string()], turn.as_ref());
    rows.chain(answers::read_on(session, turn.as_ref()))
        .fold(heading, |all, row| all + "\n  " + &row)
}

fn span(lines: &RangeInclusive<usize>) -> String {
    match (lines.start(), lines.end()) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    }
}

/// The file, with the session and the turn beside each run of lines, and then what each turn was.
pub fn blame(text: &[&str], range: RangeInclusive<usize>, reasons: &[Reason]) -> String {
    let label = |reason: &Reason| {
        let turn = reason.turn.as_ref().map(|turn| format!(" turn {}", turn.number));
        let doubt = if reason.evidence.is_guess() { "?" } else { "" };
        format!("{}{}{doubt}", reason.session.short_id, turn.unwrap_or_default())
    };
    let width = reasons.iter().map(|reason| label(reason).len()).max().unwrap_or(0);
    let cited = |reason: &Reason| {
        let label = styled(ID, format_args!("{:width$}", label(reason)));
        output::linked(&reason.session.url(reason.turn.as_ref()), label)
    };
    let digits = range.end().to_string().len();
    let row = |number: usize| {
        let run = reasons.iter().find_map(|reason| {
            Some((reason, reason.lines.iter().find(|lines| lines.contains(&number))?))
        });
        let gutter = match run {
            Some((reason, lines)) if *lines.start() == number => cited(reason),
            Some(_) => styled(DIM, format_args!("{:width$}", "│")),
            None => " ".repeat(width),
        };
        format!(
            "{gutter} {} {}",
            styled(DIM, format_args!("{number:digits$}")),
            safe(text[number - 1])
        )
    };
    let legend = reasons.iter().map(|reason| {
        let request = text::shorten(&reason.request, LONGEST_IN_LEGEND);
        format!("{} {}  {}", cited(reason), reason.time.date(), safe(request))
    });
    let gap = (!reasons.is_empty()).then(String::new);
    range.clone().map(row).chain(gap).chain(legend).collect::<Vec<_>>().join("\n")
}

pub fn to_json(reason: &Reason) -> Value {
    let Reason { session, turn, .. } = reason;
    json!({
        "session_id": session.session_id,
        "title": session.title,
        "path": session.path.to_string_lossy(),
        "time": format!("{:?}", reason.time),
        "turn": turn.as_ref().map(|turn| turn.number),
        "evidence": reason.evidence,
        "lines": reason.lines.iter().map(|lines| [lines.start(), lines.end()]).collect::<Vec<_>>(),
        "commit": reason.commit.as_ref().map(|commit| &commit.hash),
        "request": reason.request,
        "earlier_request": reason.earlier_request,
        "planned_in": reason.planned_in.as_ref().map(|session| &session.session_id),
        "decisions": reason.decisions,
        "reply": reason.reply,
        "url": session.url(turn.as_ref()),
    })
}
