//! Cuts what was said around an edit into sentences that could be quoted.
//!
//! An edit is a tool call that changed a file, and the timeline lists the messages around it.

use std::ops::Range;
use std::rc::Rc;

use super::Author;
use super::cues::{self, Cues};
use super::timeline::{Happening, Timeline};
use super::vocabulary::Keywords;
use crate::note::{self, Fence, summary};
use crate::text;

/// A line with more bytes than this is taken for pasted data, and is skipped.
const LONGEST_PARAGRAPH: usize = 4000;

/// One sentence of a message, with what is needed to judge it as the reason for an edit.
pub struct Sentence {
    /// The index in the timeline of the message that holds the sentence.
    pub message: usize,
    pub author: Author,
    pub text: String,
    pub keywords: Keywords,
    /// What the wording shows, such as that the sentence gives a cause or is a guess.
    pub cues: Cues,
    pub paragraph: Rc<Paragraph>,
    /// The assistant said the sentence and then took it back, or the user contradicted it.
    pub is_retracted: bool,
}

/// One line of Markdown: a paragraph, an item of a list or a row of a table.
#[derive(Default)]
pub struct Paragraph {
    /// The keywords of the paragraph and its heading. They give the topic of a sentence such as
    /// "This avoids the race".
    pub keywords: Keywords,
    /// It is an item of a list, a row of a table, or a paragraph that opens in bold or italics. Its
    /// neighbours then have other subjects, as in a list of review comments.
    pub is_item: bool,
    /// It is one of the alternatives that were offered.
    pub is_option: bool,
    /// It stands in the section of a plan that says why the plan is needed.
    pub is_plan_context: bool,
}

/// Returns the sentences of the timeline's messages with these indexes, in order. The only plan
/// that is read is the last one before the edit.
pub fn sentences_in(timeline: &Timeline, messages: Range<usize>) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    for message in messages {
        let (author, markdown) = match timeline.happening(message) {
            Happening::Prompt(prompt) => (Author::User, &prompt.markdown),
            Happening::Reply(markdown) => (Author::Assistant, markdown),
            Happening::Report(markdown) => (Author::Subagent, markdown),
            Happening::Plan(plan) if timeline.landmarks.plan == Some(message) => {
                (Author::Plan, &plan.markdown)
            }
            Happening::Decision(words) => {
                sentences.push(decision_sentence(message, words));
                continue;
            }
            Happening::Plan(_) | Happening::Edit(_) => continue,
        };
        sentences.extend(split_message(message, author, markdown));
    }
    mark_retracted(&mut sentences);
    sentences
}

/// Makes one sentence of a question and the user's answer, so that they are quoted together. It
/// gets the cues of a reason whatever its wording, because the answer caused what followed.
fn decision_sentence(message: usize, words: &str) -> Sentence {
    let keywords = Keywords::of(words);
    let paragraph = Paragraph { keywords: keywords.clone(), ..Paragraph::default() };
    Sentence {
        message,
        author: Author::Decision,
        text: words.to_owned(),
        keywords,
        cues: Cues { gives_cause: true, names_fault: true, ..Cues::default() },
        paragraph: Rc::new(paragraph),
        is_retracted: false,
    }
}

fn split_message(message: usize, author: Author, markdown: &str) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    let mut section = Section::default();
    let mut fence = Fence::default();
    for line in markdown.lines() {
        let line = line.trim_start_matches(['>', ' ']).trim();
        if fence.is_code(line) || line.is_empty() || line.len() > LONGEST_PARAGRAPH {
            continue;
        }
        if is_heading(line) {
            section = Section::under(line, author);
            continue;
        }
        let paragraph = Rc::new(section.read_paragraph(line));
        let words = note::without_links(&note::plain_line(quotable_part(line)));
        for sentence in text::sentences(&words) {
            sentences.push(Sentence {
                message,
                author,
                text: sentence.to_owned(),
                keywords: Keywords::of(sentence),
                cues: Cues::of(sentence),
                paragraph: paragraph.clone(),
                is_retracted: false,
            });
        }
    }
    sentences
}

/// What a paragraph inherits from the heading and the lines above it.
#[derive(Default)]
struct Section {
    /// The keywords of the heading.
    keywords: Keywords,
    /// The heading opens the section of a plan that says why the plan is needed.
    is_plan_context: bool,
    /// The last heading or paragraph announced alternatives or named one ("Option B"), so the list
    /// items below it are options.
    lists_options: bool,
}

impl Section {
    fn under(heading: &str, author: Author) -> Self {
        Self {
            keywords: Keywords::of(heading),
            is_plan_context: author == Author::Plan && summary::announces_reason(heading),
            lists_options: cues::announces_options(heading) || cues::names_option(heading),
        }
    }

    /// Classifies the section's next line, and updates `lists_options` for the lines after it.
    fn read_paragraph(&mut self, line: &str) -> Paragraph {
        // A paragraph that opens in bold or italics, as "**Issue 2:** …" does, is an item too.
        let is_item = after_list_marker(line).is_some() || line.starts_with(['|', '*']);
        let is_option = cues::names_option(line) || (is_item && self.lists_options);
        if !is_item || cues::announces_options(line) || cues::names_option(line) {
            self.lists_options = is_option || cues::announces_options(line);
        }
        let mut keywords = Keywords::of(line);
        keywords.add_all(&self.keywords);
        Paragraph { keywords, is_item, is_option, is_plan_context: self.is_plan_context }
    }
}

/// Sets `is_retracted` on what the assistant said just before a retraction, such as "Wait, …" or
/// "That is not the cause". That is the earlier part of the same reply if there is one, and
/// otherwise the assistant's whole previous reply.
fn mark_retracted(sentences: &mut [Sentence]) {
    let mut retracted_message = None;
    let mut follows_retraction = false;
    for sentence in sentences.iter_mut().rev() {
        if sentence.author == Author::Assistant {
            if follows_retraction {
                retracted_message = Some(sentence.message);
                follows_retraction = false;
            }
            sentence.is_retracted = retracted_message == Some(sentence.message);
        }
        follows_retraction |= match sentence.author {
            Author::Assistant => sentence.cues.has_second_thoughts || sentence.cues.contradicts,
            Author::User => sentence.cues.contradicts,
            _ => false,
        };
    }
}

/// Tells whether most of a text is plain words. A line of a log, of JSON or of code is not. A lone
/// symbol or digit is not counted.
pub fn reads_as_prose(text: &str) -> bool {
    let mut words = 0;
    let mut others = 0;
    // Text between backticks is skipped, since prose often quotes code that way.
    for token in text.split('`').step_by(2).flat_map(str::split_whitespace) {
        if is_plain_word(token) {
            words += 1;
        } else if token.chars().nth(1).is_some() {
            others += 1;
        }
    }
    words > others
}

fn is_plain_word(token: &str) -> bool {
    // Any token with a letter outside ASCII counts as a word. Japanese and Chinese have no spaces,
    // so one of their tokens is a whole clause with its punctuation.
    if token.contains(|c: char| c.is_alphabetic() && !c.is_ascii()) {
        return true;
    }
    let word = token.trim_matches(['.', ',', ';', ':', '!', '?', '(', ')']);
    word.starts_with(char::is_alphabetic)
        && word.chars().all(|c| c.is_alphabetic() || "-'’".contains(c))
}

/// Tells whether a line is a Markdown heading. A note escapes the headings inside a prompt, so
/// `\# Title` counts too.
fn is_heading(line: &str) -> bool {
    let marks = line.trim_start_matches('\\');
    marks.starts_with('#') && marks.trim_start_matches('#').starts_with(' ')
}

/// Returns the text after a leading `-`, `*`, `1.` or `1)`, or `None` if the line is no list item.
fn after_list_marker(line: &str) -> Option<&str> {
    let (marker, words) = line.split_once(' ')?;
    let is_number = marker.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u32>().is_ok());
    if is_number || marker == "-" || marker == "*" { Some(words) } else { None }
}

/// Returns a line without its list marker. For a row of a table, it returns the longest cell.
fn quotable_part(line: &str) -> &str {
    if !line.starts_with('|') {
        return after_list_marker(line).unwrap_or(line);
    }
    let cells = line.trim_matches('|').split(" | ");
    cells.max_by_key(|cell| cell.len()).unwrap_or_default().trim()
}
