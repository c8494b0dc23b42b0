//! Chooses what a session is called.
//!
//! The note's file is named after the title, so the title must be stable. The *earliest* turn that
//! says what the work is gives the title, and no later turn can change it. Until there is such a
//! turn, the first prompt is a provisional title. So is a vague request such as "Fix this warning",
//! until a plan, a pull request or a commit says what it meant.
//!
//! A specific word is one that says what a text is about: "login" in "Fix the login tests".

use super::intent::{Intent, intent, without_lead_ins};
use super::vocabulary::{WordCounts, is_ticket, names_work, starts_with_action};
use crate::note::syntax::split_plan_heading;
use crate::session::{Event, Kind, Origin, Part, Session, Subject, ToolCall};
use crate::text::{self, element};

const LONGEST: usize = 72;
/// A title is looked for within this many bytes at the start of a prompt.
const SEARCHED_BYTES: usize = 1500;
/// Once the work is under way, most prompts are remarks on it. One that names the session must ask
/// for work, in this many specific words.
const WORDS_OF_A_LATER_REQUEST: usize = 3;
/// A title that is cut from a longer prompt must keep this many specific words.
const WORDS_OF_A_CUT_TITLE: usize = 3;
/// Only this many words are searched for "this". A later one refers to the request's own words.
const WORDS_OF_AN_OPENING: usize = 7;
const LINTERS: &str = "clippy eslint fmt gofmt lint nolint prettier rustfmt staticcheck";

/// Returns the title that the user or the client gave, or else makes one.
pub fn of_session(session: &Session) -> Option<String> {
    if let Some(given) = session.title.as_deref().map(str::trim).filter(|title| !title.is_empty()) {
        return Some(given.to_owned());
    }
    let kept: Vec<&Event> = session.events.iter().filter(|event| !event.rewound).collect();
    automatic_task(&kept)
        .or_else(|| first_work(&kept))
        .or_else(|| stand_in(&kept, &session.branches))
        .or_else(|| first_prompt(&Vec::from_iter(&session.events)))
}

/// Returns a title for turns that were rewound.
pub fn of_rewound(events: &[&Event]) -> Option<String> {
    prompts(events, true).find_map(request_in).or_else(|| first_prompt(events))
}

/// Returns what a session that another agent or a schedule started was asked to do.
fn automatic_task(events: &[&Event]) -> Option<String> {
    match &events.iter().find(|event| matches!(event.kind, Kind::Prompt(..)))?.kind {
        Kind::Prompt(Origin::Agent(_) | Origin::Schedule(_), parts) => {
            parts.iter().find_map(opening_of_part)
        }
        _ => None,
    }
}

/// Returns the name of the earliest piece of work that has one.
fn first_work(events: &[&Event]) -> Option<String> {
    let mut is_under_way = false;
    let mut vague_request = None;
    for turn in events.chunk_by(|_, next| !next.kind.is_typed()) {
        let prompt = prompts(turn, true).next().unwrap_or_default();
        let mut request = None;
        if vague_request.is_none() {
            request = request_in(prompt).filter(|request| !is_under_way || is_new_task(request));
            vague_request = request.take_if(|request| leans_on_context(request));
        }
        let name = handed_over_plan(prompt)
            .or(request)
            .or_else(|| turn.iter().find_map(|event| proposed_plan(event)))
            .or_else(|| calls(turn).find_map(pull_request_title))
            .or_else(|| calls(turn).find_map(commit_subject));
        if name.is_some() {
            return name;
        }
        is_under_way = is_under_way
            || prompt.iter().any(opens_a_discussion)
            || calls(turn).any(|call| call.changes().next().is_some());
    }
    vague_request
}

/// Tells whether a request opens by pointing to something that a title cannot show, as "Why does
/// this crash?" does, or with a sentence that says nothing, such as "Add one more thing."
fn leans_on_context(request: &str) -> bool {
    let first_sentence = text::sentences(request).next().unwrap_or_default();
    let mut opening = first_sentence.split([' ', ',', '.', ':', '?']).take(WORDS_OF_AN_OPENING);
    opening.any(|word| text::is_one_of(word, "this these those"))
        || (first_sentence.contains(' ') && WordCounts::of(first_sentence).specific == 0)
}

/// Tells whether a prompt that names no work still begins some, as "review this" and "look at
/// ENG-142" do. An assent or a chore does not.
fn opens_a_discussion(part: &Part) -> bool {
    let words = match part {
        Part::Text(words) => text::cut_to_bytes(words, SEARCHED_BYTES),
        Part::Command(command) => &command.name,
        _ => return false,
    };
    match intent(words) {
        Intent::Request => true,
        Intent::FollowUp => {
            WordCounts::of(words).specific > 0
                || words.contains("://")
                || words.split([' ', '.', ',']).any(is_ticket)
        }
        Intent::Chore => WordCounts::of(words).review > 0 || words.contains('?'),
        Intent::Assent | Intent::Nudge => false,
    }
}

fn is_new_task(request: &str) -> bool {
    let words = WordCounts::of(request);
    starts_with_action(without_lead_ins(request))
        && !request.contains('?')
        && words.specific >= WORDS_OF_A_LATER_REQUEST
        && words.chore == 0
}

/// Names a session in which nothing has said what the work is. Its prompt may be just "fix the
/// conflicts", so the branch is added to tell what that was about.
fn stand_in(events: &[&Event], branches: &[String]) -> Option<String> {
    let branch = branches.iter().find(|branch| !text::is_default_branch(branch));
    let mut openings = prompts(events, true).flatten().filter_map(opening_of_part);
    let prompt = openings.find(|opening| says_anything(opening));
    match (prompt, branch) {
        (Some(prompt), Some(branch)) => {
            let prompt = with_pull_request_numbers(&prompt);
            // A branch often starts with its author's name or its kind, as in `fix/`.
            let topic = branch.rsplit('/').next().unwrap_or(branch);
            Some(format!(
                "{} · {}",
                prompt.trim_end_matches([':', '.']),
                text::shorten(topic, LONGEST)
            ))
        }
        (Some(prompt), None) if WordCounts::of(&prompt).specific > 0 => Some(prompt),
        (Some(prompt), None) => prompts(events, true).find_map(request_in).or(Some(prompt)),
        (None, Some(branch)) => opening(branch),
        (None, None) => first_prompt(events),
    }
}

/// Writes the address of a pull request as its number, such as `#12`.
fn with_pull_request_numbers(prompt: &str) -> String {
    let mut words = Vec::new();
    for word in prompt.split(' ') {
        match word.rsplit_once("/pull/") {
            Some((_, number)) if number.parse::<u32>().is_ok() => words.push(format!("#{number}")),
            _ => words.push(word.to_owned()),
        }
    }
    words.join(" ")
}

fn says_anything(prompt: &str) -> bool {
    let is_address = prompt.contains("://") && !prompt.contains(' ');
    !is_address && prompt.contains(char::is_alphabetic) && !text::is_assent(prompt)
}

/// Returns the start of the first prompt, whatever it says.
fn first_prompt(events: &[&Event]) -> Option<String> {
    let mut typed_then_automatic = prompts(events, true).chain(prompts(events, false)).flatten();
    typed_then_automatic
        .find_map(opening_of_part)
        .or_else(|| prompts(events, true).flatten().find_map(opening_of_attachment))
}

fn prompts<'a>(events: &[&'a Event], is_typed: bool) -> impl Iterator<Item = &'a [Part]> {
    events.iter().filter_map(move |event| match &event.kind {
        Kind::Prompt(_, parts) if event.kind.is_typed() == is_typed => Some(parts.as_slice()),
        _ => None,
    })
}

fn calls<'a>(events: &[&'a Event]) -> impl Iterator<Item = &'a ToolCall> {
    events.iter().filter_map(|event| match &event.kind {
        Kind::Tool(call) => Some(&**call),
        _ => None,
    })
}

fn handed_over_plan(prompt: &[Part]) -> Option<String> {
    prompt.iter().rev().find_map(|part| match part {
        Part::Plan(plan) => plan_title(plan).or_else(|| opening(plan)),
        _ => None,
    })
}

fn proposed_plan(event: &Event) -> Option<String> {
    match &event.kind {
        Kind::Plan(plan) => plan_title(&plan.text).filter(|title| names_work(title)),
        _ => None,
    }
}

fn plan_title(plan: &str) -> Option<String> {
    let heading = split_plan_heading(plan).0?;
    opening(heading.strip_prefix("Plan: ").unwrap_or(heading))
}

/// Reads the title from the command that opened a pull request, as `gh` and `glab` take it.
fn pull_request_title(call: &ToolCall) -> Option<String> {
    let (Subject::Code(command) | Subject::Described { command, .. }) = &call.subject else {
        return None;
    };
    if call.pull_requests.is_empty() {
        return None;
    }
    let (_, arguments) = command.split_once(" create ")?;
    let options = [" --title ", " --title=", " -t "];
    let arguments = format!(" {arguments}");
    let (_, value) = options.iter().find_map(|option| arguments.split_once(option))?;
    let title = shlex::Shlex::new(value).next()?;
    opening(&title).filter(|title| !title.starts_with('$') && names_work(title))
}

fn commit_subject(call: &ToolCall) -> Option<String> {
    let mut subjects = call.commits.iter().map(|commit| commit.subject.as_str());
    opening(subjects.find(|subject| names_work(subject) && !is_tidying(subject))?)
}

/// A commit that satisfies a linter or a formatter is seldom what a session is about.
fn is_tidying(subject: &str) -> bool {
    subject.split([' ', ':']).any(|word| text::is_one_of(word, LINTERS))
}

/// Returns a title made from a prompt, if that is a request.
fn request_in(prompt: &[Part]) -> Option<String> {
    prompt.iter().find_map(|part| match part {
        Part::Text(words) => request_in_words(words),
        Part::Command(command) => {
            let arguments = request_in_words(&command.arguments).or_else(|| {
                // Arguments that start with a number, as in `/fix 42 …`, are no answer to a question.
                opening(&command.arguments).filter(|words| WordCounts::of(words).specific > 1)
            })?;
            Some(format!("{} {arguments}", command.name))
        }
        _ => None,
    })
}

/// Makes a title of the start of a prompt, or else of a later sentence that asks for work.
fn request_in_words(words: &str) -> Option<String> {
    let mut is_opening = true;
    for paragraph in paragraphs(words) {
        if is_opening && paragraph.chars().count() <= LONGEST && is_request(&paragraph) {
            return Some(paragraph);
        }
        let mut rest = paragraph.as_str();
        for sentence in text::sentences(&paragraph) {
            let asks_for_work = starts_with_action(without_lead_ins(sentence));
            if asks_for_work || (is_opening && !is_preamble(sentence)) {
                let title = fit(sentence, rest);
                let needed = if asks_for_work { 1 } else { WORDS_OF_A_CUT_TITLE };
                if is_request(&title) && WordCounts::of(&title).specific >= needed {
                    return Some(title);
                }
                is_opening = false;
            }
            rest = rest[sentence.len()..].trim_start();
        }
    }
    None
}

fn is_request(words: &str) -> bool {
    !is_preamble(words) && intent(words) == Intent::Request
}

/// A greeting, an address or "You are a senior engineer" opens many sessions alike.
fn is_preamble(sentence: &str) -> bool {
    sentence.starts_with("You are a") || !says_anything(sentence)
}

/// Makes a title of a sentence, without its politeness. `from_sentence` is the paragraph from that
/// sentence on, of which a short sentence takes as much as there is room for.
fn fit(sentence: &str, from_sentence: &str) -> String {
    let is_short = sentence.chars().count() < LONGEST * 3 / 4;
    let words = if is_short { from_sentence } else { sentence };
    let request = without_lead_ins(words);
    let mut title = text::shorten(request, LONGEST).replace(".…", ".");
    if request.len() == words.len() {
        return title;
    }
    if let Some(first_letter) = title.get_mut(..1) {
        first_letter.make_ascii_uppercase();
    }
    // Without "Can you", the request is no longer a question.
    if starts_with_action(request) && sentence.ends_with('?') {
        title = title.replacen("? ", ". ", 1).trim_end_matches('?').to_owned();
    }
    title
}

fn opening_of_part(part: &Part) -> Option<String> {
    match part {
        Part::Text(words) => match paragraphs(words).find(|paragraph| !is_preamble(paragraph)) {
            Some(paragraph) => opening(&paragraph),
            None => opening(words),
        },
        Part::Command(command) => {
            Some(format!("{} {}", command.name, opening(&command.arguments)?))
        }
        _ => None,
    }
}

/// Returns the start of a part that has no words of the user's own.
fn opening_of_attachment(part: &Part) -> Option<String> {
    match part {
        Part::Command(command) => opening(&command.name),
        Part::Paste(text) | Part::Shell(text) => opening(text),
        Part::Text(text) => opening(element::Element::split(text)?.0.body),
        _ => None,
    }
}

fn opening(text: &str) -> Option<String> {
    paragraphs(text).next().map(|paragraph| text::shorten(&paragraph, LONGEST))
}

/// Returns each of the first paragraphs that has a word in it, on one line, without heading marks,
/// image references and code blocks. Elements at the start are a client's, and are passed over.
fn paragraphs(text: &str) -> impl Iterator<Item = String> {
    let text = text::cut_to_bytes(element::after_elements(text), SEARCHED_BYTES);
    text.split("\n\n").filter_map(|paragraph| {
        let words = element::without_image_references(paragraph);
        let words = words.trim_start_matches('#').strip_prefix(' ').unwrap_or(words);
        let words = words.split("\n```").next()?;
        if words.contains(char::is_alphanumeric) { Some(text::one_line(words)) } else { None }
    })
}
