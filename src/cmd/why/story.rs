//! Prints the story of a branch or a pull request, for the terminal or as Markdown.
//!
//! A story groups the turns behind the commits into pieces of work. Each piece has a task, with its
//! reasons and decisions.

use super::publish::Publisher;
use super::rows::{self, Rows};
use crate::cmd::output::{self, BOLD, DIM, ID, safe, styled};
use crate::path::file_name;
use crate::query::why::trace::Trace;
use crate::query::why::{Author, PieceOfWork, Story};
use crate::text;

/// A story with more pieces gives each of them less room.
const PIECES_OF_A_SHORT_STORY: usize = 5;
const LONGEST_DECISION: usize = 300;
const MOST_FILES: usize = 3;
const MOST_COMMITS: usize = 3;

/// The limits on what is printed for each piece. `task` and `reason` are lengths in characters, and
/// the others are counts.
struct Room {
    task: usize,
    reason: usize,
    reasons: usize,
    decisions: usize,
}

const ROOMY: Room = Room { task: 250, reason: 340, reasons: 2, decisions: 6 };
const TIGHT: Room = Room { task: 140, reason: 220, reasons: 1, decisions: 3 };

/// One row about a piece, as plain text.
struct Fact {
    label: &'static str,
    words: String,
    author: Option<Author>,
}

/// A story, of which only the `kept` pieces that matter most are told.
pub struct StoryView<'a> {
    pub story: &'a Story,
    pub trace: &'a Trace,
    pub kept: usize,
}

impl StoryView<'_> {
    pub fn for_terminal(&self, name: &str) -> String {
        let mut opening = Rows::under(format!("{}  {}", styled(BOLD, name), self.size()));
        opening.add("request", &self.story.opening_request, "");
        let mut parts = vec![opening.finish()];
        for piece in self.told() {
            let mut rows = Rows::under(self.heading_for_terminal(piece));
            for fact in self.facts(piece) {
                rows.add(fact.label, &fact.words, fact.author.map_or("", Author::name));
            }
            parts.push(rows.finish());
        }
        let mut closing: Vec<_> = self.remainder().iter().map(safe).collect();
        closing.push(styled(DIM, "To read a turn: sessnote show ID --turn N"));
        parts.push(closing.join("\n"));
        parts.join("\n\n")
    }

    /// Renders the story as Markdown. Every text from a note or from git passes through
    /// `publisher`, which removes secrets and local paths.
    pub fn as_markdown(&self, publisher: &Publisher) -> String {
        let mut lines = vec!["## Why".to_owned(), String::new()];
        lines.push(format!("**Request:** {}", publisher.text(&self.story.opening_request)));
        lines.push(String::new());
        for (index, piece) in self.told().enumerate() {
            let marker = format!("{}. ", index + 1);
            let indent = " ".repeat(marker.len());
            lines.push(marker + &publisher.text(&self.heading_for_markdown(piece)));
            for fact in self.facts(piece) {
                let author = fact.author.map(|it| format!(" ({})", it.name())).unwrap_or_default();
                let words = publisher.text(&fact.words);
                lines.push(format!("{indent}- *{}:* {words}{author}", fact.label));
            }
        }
        for sentence in self.remainder() {
            lines.push(String::new());
            lines.push(publisher.text(&sentence));
        }
        lines.join("\n")
    }

    fn told(&self) -> impl Iterator<Item = &PieceOfWork> {
        self.story.pieces.iter().filter(|piece| piece.rank < self.kept)
    }

    fn size(&self) -> String {
        let counts = [
            (self.trace.commits.len(), "commit"),
            (self.trace.added_lines, "added line"),
            (self.story.sessions, "session"),
        ];
        let known = counts.into_iter().filter(|(number, _)| *number > 0);
        known.map(|(number, noun)| text::count(number, noun)).collect::<Vec<_>>().join(", ")
    }

    fn heading_for_terminal(&self, piece: &PieceOfWork) -> String {
        let main = &piece.main;
        let id = styled(ID, &main.session.short_id);
        let mut parts = vec![output::linked(&main.session.url(main.turn.as_ref()), id)];
        parts.extend(main.turn.as_ref().map(|turn| format!("turn {}", turn.number)));
        parts.push(piece.began.date().to_string());
        parts.extend(self.share(piece.written));
        let names: Vec<_> = piece.files.iter().map(|file| file_name(file).to_owned()).collect();
        parts.push(styled(BOLD, first_few(&text::distinct(&names), MOST_FILES)));
        parts.join("  ").trim_end().to_owned()
    }

    fn heading_for_markdown(&self, piece: &PieceOfWork) -> String {
        let names: Vec<_> =
            piece.files.iter().map(|file| format!("`{}`", file_name(file))).collect();
        let mut parts = vec![piece.began.date().to_string()];
        parts.extend(self.share(piece.written));
        if !names.is_empty() {
            parts.push(first_few(&text::distinct(&names), MOST_FILES));
        }
        parts.join(" · ")
    }

    /// Returns "212 lines (53%)", or `None` if the lines are not known.
    fn share(&self, lines: usize) -> Option<String> {
        let total = self.trace.added_lines;
        if lines == 0 || total == 0 {
            return None;
        }
        let counted = text::count(lines, "line");
        match (lines * 100 + total / 2) / total {
            0 => Some(format!("{counted} (under 1%)")),
            percent => Some(format!("{counted} ({percent}%)")),
        }
    }

    fn facts(&self, piece: &PieceOfWork) -> Vec<Fact> {
        let room = if self.kept <= PIECES_OF_A_SHORT_STORY { ROOMY } else { TIGHT };
        let task = &piece.task;
        let mut facts = Vec::new();
        if task.text != self.story.opening_request {
            let label = if task.is_plan { "plan" } else { "task" };
            facts.push(Fact::new(label, text::shorten(&task.text, room.task)));
        }
        let mut reasons = room.reasons;
        if let Some(context) = &task.context {
            facts.push(Fact::new("context", text::shorten(context, room.reason)));
            reasons -= 1;
        }
        let quotes = piece.reasons(reasons);
        // Where nobody gave a reason, the prompt that led to the edit is the next best thing.
        let is_unexplained =
            quotes.is_empty() && task.context.is_none() && piece.decisions.is_empty();
        if is_unexplained && let Some(prompt) = task.follow_ups.last() {
            facts.push(Fact::new("then", text::shorten(&prompt.text, room.task)));
        }
        for quote in quotes {
            let words = rows::quoted(quote, &text::shorten(&quote.text, room.reason));
            facts.push(Fact { label: "reason", words, author: Some(quote.author) });
        }
        for decision in piece.decisions.iter().take(room.decisions) {
            facts.push(Fact::new("decided", text::shorten(decision, LONGEST_DECISION)));
        }
        if piece.decisions.len() > room.decisions {
            let more = piece.decisions.len() - room.decisions;
            facts.push(Fact::new("decided", format!("and {more} more")));
        }
        facts
    }

    /// Returns sentences on the pieces that were not told, and on what no session wrote.
    fn remainder(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        let untold: Vec<_> = self.story.pieces.iter().filter(|it| it.rank >= self.kept).collect();
        if !untold.is_empty() {
            let pieces = text::count(untold.len(), "smaller piece");
            match self.share(untold.iter().map(|piece| piece.written).sum()) {
                Some(share) => sentences.push(format!("Left out: {pieces} of work, with {share}.")),
                None => sentences.push(format!("Left out: {pieces} of work.")),
            }
        }
        let unattributed = &self.trace.unattributed;
        if let Some(share) = self.share(unattributed.iter().map(|(_, lines)| lines).sum()) {
            let files: Vec<_> = unattributed.iter().map(|(file, _)| format!("`{file}`")).collect();
            let files = first_few(&files, MOST_FILES);
            sentences.push(format!("No session is known to have written {share}, in {files}."));
        }
        let commits = &self.trace.unattributed_commits;
        if !commits.is_empty() {
            let subjects: Vec<_> = commits.iter().map(|it| format!("“{}”", it.subject())).collect();
            let counted = text::count(commits.len(), "commit");
            let subjects = first_few(&subjects, MOST_COMMITS);
            sentences.push(format!("No session is behind {counted}: {subjects}."));
        }
        sentences
    }
}

impl Fact {
    fn new(label: &'static str, words: String) -> Self {
        Self { label, words, author: None }
    }
}

/// Returns "a, b, c and 4 more".
fn first_few(items: &[String], most: usize) -> String {
    if items.len() <= most {
        return items.join(", ");
    }
    format!("{} and {} more", items[..most].join(", "), items.len() - most)
}
