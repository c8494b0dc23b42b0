//! Chooses a session's title.
//!
//! A title that the user or the client gave is used as it is. Otherwise one is made, and must be
//! stable, since the note's file is named after it. The *earliest* turn that says what the work is
//! gives the title, and no later turn can change it. Until there is such a turn, the first prompt
//! is a provisional title. A vague request such as "Fix this warning" is provisional too, until a
//! plan, a pull request or a commit says what it meant.
//!
//! A specific word is one that says what a text is about: "login" in "Fix the login tests". A
//! request is a prompt that asks for a piece of work. A chore asks only for routine, such as
//! "commit and push". A part is a piece of a prompt, such as its text, a slash command or a paste.
//! The client is the coding agent's program.

use super::intent::{Intent, intent, without_lead_ins};
use super::vocabulary::{WordCounts, is_ticket, names_work, starts_with_action};
use crate::note::syntax::split_plan_heading;
use crate::session::{Event, Kind, Origin, Part, Session, Subject, ToolCall};
use crate::text::{self, element};

const MAX_TITLE_CHARS: usize = 72;
/// A title is looked for within this many bytes at the start of a prompt.
const SEARCHED_BYTES: usize = 1500;
/// Once the work is under way, most prompts only comment on it. Such a later prompt can give the
/// title only if it starts with a verb such as "Add" and has this many specific words.
const MIN_WORDS_OF_LATER_REQUEST: usize = 3;
/// A title that is cut from a longer prompt needs this many specific words, unless it starts with a
/// verb such as "Add".
const MIN_WORDS_OF_CUT_TITLE: usize = 3;
/// "This", "these" or "those" makes a request vague only within this many words of its start.
/// Further on, the word usually refers to something that the request itself has named.
const OPENING_WORDS: usize = 7;
const LINTERS: &str = "clippy eslint fmt gofmt lint nolint prettier rustfmt staticcheck";

/// Returns the title that the user or the client gave, or else makes one.
pub fn of_session(session: &Session) -> Option<String> {
    if let Some(given) = session.title.as_deref().map(str::trim).filter(|title| !title.is_empty()) {
        return Some(given.to_owned());
    }
    let kept: Vec<&Event> = session.events.iter().filter(|event| !event.rewound).collect();
    automatic_task(&kept)
        .or_else(|| earliest_named_work(&kept))
        .or_else(|| provisional_title(&kept, &session.branches))
        .or_else(|| opening_of_first_prompt(&Vec::from_iter(&session.events)))
}

/// Returns a title for turns that the user undid by going back to an earlier prompt.
pub fn of_rewound(events: &[&Event]) -> Option<String> {
    typed_prompts(events).find_map(request_in).or_else(|| opening_of_first_prompt(events))
}

/// Returns the start of the first prompt, if another agent or a schedule sent it.
fn automatic_task(events: &[&Event]) -> Option<String> {
    match &events.iter().find(|event| matches!(event.kind, Kind::Prompt(..)))?.kind {
        Kind::Prompt(Origin::Agent(_) | Origin::Schedule(_), parts) => {
            parts.iter().find_map(opening_of_part)
        }
        _ => None,
    }
}

/// Returns a title from the earliest turn that says what the work is, in a request, a plan, a pull
/// request or a commit. If no turn does, it returns the first vague request, if any.
fn earliest_named_work(events: &[&Event]) -> Option<String> {
    let mut is_under_way = false;
    let mut vague_request = None;
    for turn in events.chunk_by(|_, next| !next.kind.is_typed()) {
        let prompt = typed_prompts(turn).next().unwrap_or_default();
        let mut request = None;
        if vague_request.is_none() {
            request = request_in(prompt).filter(|request| !is_under_way || is_new_task(request));
            vague_request = request.take_if(|request| is_vague(request));
        }
        let name = title_of_plan_in_prompt(prompt)
            .or(request)
            .or_else(|| turn.iter().find_map(|event| title_of_proposed_plan(event)))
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

/// Tells whether a request makes a poor title. It does if it points to something outside itself, as
/// "Why does this crash?" does, or if its first sentence has several words and none is specific,
/// like "Add one more thing."
fn is_vague(request: &str) -> bool {
    let first_sentence = text::sentences(request).next().unwrap_or_default();
    let mut opening = first_sentence.split([' ', ',', '.', ':', '?']).take(OPENING_WORDS);
    opening.any(|word| text::is_one_of(word, "this these those"))
        || (first_sentence.contains(' ') && WordCounts::of(first_sentence).specific == 0)
}

/// Tells whether a part of a prompt sets work going, whether or not it gives a title. "Review this"
/// and "look at ENG-142" do, but "Yes" and "commit it" do not.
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

/// Tells whether a request that was made while work is under way starts a task of its own.
fn is_new_task(request: &str) -> bool {
    let words = WordCounts::of(request);
    starts_with_action(without_lead_ins(request))
        && !request.contains('?')
        && words.specific >= MIN_WORDS_OF_LATER_REQUEST
        && words.chore == 0
}

/// Makes a title for a session in which nothing has said what the work is. The prompt may be just
/// "fix the conflicts", so the name of a branch other than the default is added to it.
fn provisional_title(events: &[&Event], branches: &[String]) -> Option<String> {
    let branch = branches.iter().find(|branch| !text::is_default_branch(branch));
    let mut openings = typed_prompts(events).flatten().filter_map(opening_of_part);
    let prompt = openings.find(|opening| says_anything(opening));
    match (prompt, branch) {
        (Some(prompt), Some(branch)) => {
            let prompt = with_pull_request_numbers(&prompt);
            // The part before a slash is dropped, since it is often only an author or a kind, as in
            // `fix/`.
            let topic = branch.rsplit('/').next().unwrap_or(branch);
            Some(format!(
                "{} · {}",
                prompt.trim_end_matches([':', '.']),
                text::shorten(topic, MAX_TITLE_CHARS)
            ))
        }
        (Some(prompt), None) if WordCounts::of(&prompt).specific > 0 => Some(prompt),
        (Some(prompt), None) => typed_prompts(events).find_map(request_in).or(Some(prompt)),
        (None, Some(branch)) => opening(branch),
        (None, None) => opening_of_first_prompt(events),
    }
}

/// Replaces each URL of a pull request with its number, such as `#12`.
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

/// Tells whether a prompt has letters, and is more than a bare URL or a "yes", "hi" or "thanks".
fn says_anything(prompt: &str) -> bool {
    let is_address = prompt.contains("://") && !prompt.contains(' ');
    !is_address && prompt.contains(char::is_alphabetic) && !text::is_assent(prompt)
}

/// Returns the start of the first prompt with any text, whatever it says. Typed prompts are tried
/// first, then automatic prompts, and then pastes and other attachments.
fn opening_of_first_prompt(events: &[&Event]) -> Option<String> {
    let mut typed_then_automatic = typed_prompts(events).chain(automatic_prompts(events)).flatten();
    typed_then_automatic
        .find_map(opening_of_part)
        .or_else(|| typed_prompts(events).flatten().find_map(opening_of_attachment))
}

/// Returns the parts of each prompt that the user typed.
fn typed_prompts<'a>(events: &[&'a Event]) -> impl Iterator<Item = &'a [Part]> {
    events.iter().filter(|event| event.kind.is_typed()).filter_map(|event| prompt_parts(event))
}

/// Returns the parts of each prompt that nobody typed, such as one from another agent.
fn automatic_prompts<'a>(events: &[&'a Event]) -> impl Iterator<Item = &'a [Part]> {
    events.iter().filter(|event| !event.kind.is_typed()).filter_map(|event| prompt_parts(event))
}

fn prompt_parts(event: &Event) -> Option<&[Part]> {
    match &event.kind {
        Kind::Prompt(_, parts) => Some(parts),
        _ => None,
    }
}

fn calls<'a>(events: &[&'a Event]) -> impl Iterator<Item = &'a ToolCall> {
    events.iter().filter_map(|event| match &event.kind {
        Kind::Tool(call) => Some(&**call),
        _ => None,
    })
}

/// Returns the heading, or else the start, of a plan that the prompt gives the agent to implement.
fn title_of_plan_in_prompt(prompt: &[Part]) -> Option<String> {
    prompt.iter().rev().find_map(|part| match part {
        Part::Plan(plan) => plan_title(plan).or_else(|| opening(plan)),
        _ => None,
    })
}

/// Returns the heading of a plan that the agent proposed, if the heading says what the work is.
fn title_of_proposed_plan(event: &Event) -> Option<String> {
    match &event.kind {
        Kind::Plan(plan) => plan_title(&plan.text).filter(|title| names_work(title)),
        _ => None,
    }
}

fn plan_title(plan: &str) -> Option<String> {
    let heading = split_plan_heading(plan).0?;
    opening(heading.strip_prefix("Plan: ").unwrap_or(heading))
}

/// Reads the `--title` of the command, such as `gh pr create`, with which a call opened a pull
/// request. Returns `None` unless that title says what the work is.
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
    // A title that starts with `$` is a shell variable or substitution, whose value is not known.
    opening(&title).filter(|title| !title.starts_with('$') && names_work(title))
}

/// Returns the subject of the call's first commit that says what the work is and names no linter.
fn commit_subject(call: &ToolCall) -> Option<String> {
    let mut subjects = call.commits.iter().map(|commit| commit.subject.as_str());
    opening(subjects.find(|subject| names_work(subject) && !mentions_linter(subject))?)
}

/// Tells whether a commit's subject names a linter or a formatter. Such a commit is seldom what a
/// session is about.
fn mentions_linter(subject: &str) -> bool {
    subject.split([' ', ':']).any(|word| text::is_one_of(word, LINTERS))
}

/// Returns a title made from a prompt's text or slash command, if that holds a request.
fn request_in(prompt: &[Part]) -> Option<String> {
    prompt.iter().find_map(|part| match part {
        Part::Text(words) => request_in_words(words),
        Part::Command(command) => {
            let arguments = request_in_words(&command.arguments).or_else(|| {
                // A prompt that starts with a number usually answers a question, and is not taken
                // for a request. Arguments such as `/fix 42 …` answer nothing, so any arguments
                // with two specific words are accepted here.
                opening(&command.arguments).filter(|words| WordCounts::of(words).specific > 1)
            })?;
            Some(format!("{} {arguments}", command.name))
        }
        _ => None,
    })
}

/// Makes a title from the start of a prompt's text, or else from a later sentence that asks for
/// work. Returns `None` if the text has no request.
fn request_in_words(words: &str) -> Option<String> {
    let mut is_opening = true;
    for paragraph in paragraphs(words) {
        if is_opening && paragraph.chars().count() <= MAX_TITLE_CHARS && is_request(&paragraph) {
            return Some(paragraph);
        }
        let mut rest = paragraph.as_str();
        for sentence in text::sentences(&paragraph) {
            let asks_for_work = starts_with_action(without_lead_ins(sentence));
            if asks_for_work || (is_opening && !is_preamble(sentence)) {
                let title = title_from_sentence(sentence, rest);
                let needed = if asks_for_work { 1 } else { MIN_WORDS_OF_CUT_TITLE };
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

/// Tells whether a sentence is a greeting, a bare URL or a role such as "You are a senior
/// engineer". Many sessions start with those, so they make no title.
fn is_preamble(sentence: &str) -> bool {
    sentence.starts_with("You are a") || !says_anything(sentence)
}

/// Makes a title from a sentence, without polite openings such as "Can you". `from_sentence` is the
/// paragraph from the start of that sentence on. If the sentence is short, the title goes on into
/// the following text for as long as there is room.
fn title_from_sentence(sentence: &str, from_sentence: &str) -> String {
    let is_short = sentence.chars().count() < MAX_TITLE_CHARS * 3 / 4;
    let words = if is_short { from_sentence } else { sentence };
    let request = without_lead_ins(words);
    let mut title = text::shorten(request, MAX_TITLE_CHARS).replace(".…", ".");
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

/// Returns the start of a prompt's text, after any paragraphs that are only a greeting or the like.
/// For a slash command that has arguments, it returns the name and the start of the arguments.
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

/// Returns the start of a part that is not the user's prose: a slash command's name, a paste, a
/// shell command, or the content of the XML element that a text starts with.
fn opening_of_attachment(part: &Part) -> Option<String> {
    match part {
        Part::Command(command) => opening(&command.name),
        Part::Paste(text) | Part::Shell(text) => opening(text),
        Part::Text(text) => opening(element::Element::split(text)?.0.body),
        _ => None,
    }
}

/// Returns the first paragraph on one line, shortened to the length of a title.
fn opening(text: &str) -> Option<String> {
    paragraphs(text).next().map(|paragraph| text::shorten(&paragraph, MAX_TITLE_CHARS))
}

/// Returns the paragraphs near the start of a text, each on one line. Paragraphs with no word are
/// skipped. A heading's `#` signs and a leading `[Image #1]` are removed, and so is a code block
/// after a paragraph's text. XML elements at the start were added by the client, and are skipped
/// too.
fn paragraphs(text: &str) -> impl Iterator<Item = String> {
    let text = text::cut_to_bytes(element::after_elements(text), SEARCHED_BYTES);
    text.split("\n\n").filter_map(|paragraph| {
        let words = element::without_image_references(paragraph);
        let words = words.trim_start_matches('#').strip_prefix(' ').unwrap_or(words);
        let words = words.split("\n```").next()?;
        if words.contains(char::is_alphanumeric) { Some(text::one_line(words)) } else { None }
    })
}
