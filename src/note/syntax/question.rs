//! The callout for a question that the agent asked the user, with the answer and the options that
//! the user did not choose.
//!
//! ```text
//! > [!question] ❓ Which store?
//! > **SQLite**, not: Postgres · Files
//! >
//! > A remark that the user added.
//! ```

use super::{Callout, plain_text};
use crate::note::escape::{Escaper, Headings, unescape};
use crate::note::labels::{self, Labels, QUESTION_CALLOUT};
use crate::session::Question;

const BETWEEN_OPTIONS: &str = " · ";

/// A question with its answer. All fields are plain text, without Markdown escapes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct QuestionCallout {
    pub question: String,
    /// The answer, or `None` if the user gave none.
    pub answer: Option<String>,
    /// The options that the user did not choose. With no answer, that is all of them.
    pub passed_over: Vec<String>,
    /// What the user added to the answer.
    pub remark: String,
}

impl QuestionCallout {
    pub fn new(question: &Question) -> Self {
        // An answer that chooses several options lists them with commas.
        let chosen = format!(", {}, ", question.answer.as_deref().unwrap_or_default());
        let mut passed_over = question.options.clone();
        passed_over.retain(|option| !chosen.contains(&format!(", {option}, ")));
        Self {
            question: question.text.clone(),
            answer: question.answer.clone(),
            passed_over,
            remark: question.remark.clone().unwrap_or_default(),
        }
    }

    pub fn print(&self, escaper: Escaper, labels: &Labels) -> String {
        let mut content = match &self.answer {
            None => format!("*{}*", labels.not_answered),
            Some(answer) if answer.trim().contains('\n') => {
                escaper.within_quote().message(answer, Headings::Escape)
            }
            Some(answer) => format!("**{}**", escaper.inline(answer)),
        };
        let options: Vec<_> =
            self.passed_over.iter().map(|option| escaper.inline(option)).collect();
        let options = options.join(BETWEEN_OPTIONS);
        if !options.is_empty() {
            if self.answer.is_some() {
                let gap = if content.contains('\n') { "\n\n" } else { ", " };
                content.extend([gap, labels.not_chosen]);
            }
            content.extend([": ", &options]);
        }
        if !self.remark.is_empty() {
            content
                .extend(["\n\n", &escaper.within_quote().message(&self.remark, Headings::Escape)]);
        }
        Callout::new(QUESTION_CALLOUT, &escaper.inline(&self.question), &content).print()
    }

    pub fn parse(block: &str) -> Option<Self> {
        let callout = Callout::parse(block, QUESTION_CALLOUT)?;
        let content = callout.content.trim();
        let (first_line, rest) = content.split_once('\n').unwrap_or((content, ""));
        let mut parsed = Self { question: unescape(callout.title), ..Self::default() };
        if let Some(options) = options_if_unanswered(first_line) {
            parsed.passed_over = parse_options(options);
            parsed.remark = plain_text(rest.trim());
        } else if let Some((answer, options)) = split_bold_answer(first_line) {
            parsed.answer = Some(unescape(answer));
            parsed.passed_over = parse_options(options);
            parsed.remark = plain_text(rest.trim());
        } else if !content.is_empty() {
            parsed.read_long_answer(content);
        }
        Some(parsed)
    }

    /// Reads an answer of several lines into `self`. The `not: …` line of options separates the
    /// answer from the remark. Without that line, all the content is taken as the answer.
    fn read_long_answer(&mut self, content: &str) {
        let (answer, rest) = split_at_options(content, "\n\n").unwrap_or((content, ""));
        let (options, remark) = rest.split_once('\n').unwrap_or((rest, ""));
        self.answer = Some(plain_text(answer));
        self.passed_over = parse_options(options);
        self.remark = plain_text(remark.trim());
    }
}

/// Returns `A · B` for the line `*Not answered*: A · B`, or `None` for a line with an answer.
fn options_if_unanswered(line: &str) -> Option<&str> {
    let italics = line.strip_prefix(['*', '_'])?;
    let rest = labels::ALL.iter().find_map(|labels| italics.strip_prefix(labels.not_answered))?;
    Some(rest.split_once(": ").map_or("", |(_, options)| options))
}

/// Splits the line `**A**, not: B · C` into the answer and the options.
fn split_bold_answer(line: &str) -> Option<(&str, &str)> {
    let bold = line.strip_prefix("**")?;
    if let Some(parts) = split_at_options(bold, "**, ") {
        return Some(parts);
    }
    let (answer, _) = bold.rsplit_once("**")?;
    Some((answer, ""))
}

/// Splits a text at `gap` followed by the label `not: `, in any language. Returns the text before
/// `gap` and the text after the label.
fn split_at_options<'a>(text: &'a str, gap: &str) -> Option<(&'a str, &'a str)> {
    labels::ALL.iter().find_map(|labels| text.split_once(&format!("{gap}{}: ", labels.not_chosen)))
}

fn parse_options(options: &str) -> Vec<String> {
    options.split(BETWEEN_OPTIONS).filter(|option| !option.is_empty()).map(unescape).collect()
}
