//! Renders the story of a branch or a pull request, for the terminal or as Markdown.
//!
//! A story takes the turns (each a prompt with its response) that wrote the commits, and groups
//! them by task into pieces of work. Each piece has its task, the reasons quoted from the notes,
//! and the decisions that the user made. The pieces are ranked, and rank 0 matters most.

use super::publish::Publisher;
use super::rows::{self, Rows};
use crate::cmd::output::{self, BOLD, DIM, ID, safe, styled};
use crate::path::file_name;
use crate::query::why::trace::Trace;
use crate::query::why::{Author, PieceOfWork, Story};
use crate::text;

/// If more pieces than this are shown, each is cut to `LONG_STORY_LIMITS`, which are tighter.
const MAX_PIECES_IN_SHORT_STORY: usize = 5;
const MAX_DECISION_CHARS: usize = 300;
const MOST_FILES_LISTED: usize = 3;
const MOST_COMMITS_LISTED: usize = 3;

/// The limits on what is printed for each piece.
struct PieceLimits {
    task_chars: usize,
    reason_chars: usize,
    reason_count: usize,
    decision_count: usize,
}

const SHORT_STORY_LIMITS: PieceLimits =
    PieceLimits { task_chars: 250, reason_chars: 340, reason_count: 2, decision_count: 6 };
const LONG_STORY_LIMITS: PieceLimits =
    PieceLimits { task_chars: 140, reason_chars: 220, reason_count: 1, decision_count: 3 };

/// One labelled row about a piece, such as `task: Fix the totals`, as plain text.
struct PieceRow {
    label: &'static str,
    words: String,
    /// Who said the words, if they are a quoted reason.
    author: Option<Author>,
}

/// A story, cut down to the pieces that matter most.
pub struct StoryView<'a> {
    pub story: &'a Story,
    /// The commits in question, how many lines they added, and the lines and commits that no
    /// session is known to have written.
    pub trace: &'a Trace,
    /// How many pieces are shown. They are the ones with the lowest ranks.
    pub kept: usize,
}

impl StoryView<'_> {
    /// Renders the story for the terminal. `name` is the range of commits or the pull request as
    /// the user typed it.
    pub fn for_terminal(&self, name: &str) -> String {
        let mut opening = Rows::under(format!("{}  {}", styled(BOLD, name), self.totals()));
        opening.add("request", &self.story.opening_request, "");
        let mut parts = vec![opening.finish()];
        for piece in self.shown_pieces() {
            let mut rows = Rows::under(self.heading_for_terminal(piece));
            for row in self.piece_rows(piece) {
                rows.add(row.label, &row.words, row.author.map_or("", Author::name));
            }
            parts.push(rows.finish());
        }
        let mut closing: Vec<_> = self.closing_sentences().iter().map(safe).collect();
        closing.push(styled(DIM, "To read a turn: sessnote show ID --turn N"));
        parts.push(closing.join("\n"));
        parts.join("\n\n")
    }

    /// Renders the story as Markdown. Every text from a note or from git passes through
    /// `publisher`, which removes secrets and local paths.
    pub fn as_markdown(&self, publisher: &Publisher) -> String {
        let mut lines = vec!["## Why".to_owned(), String::new()];
        lines.push(format!(
            "**Request:** {}",
            publisher.to_safe_markdown(&self.story.opening_request)
        ));
        lines.push(String::new());
        for (index, piece) in self.shown_pieces().enumerate() {
            let list_number = format!("{}. ", index + 1);
            let indent = " ".repeat(list_number.len());
            lines
                .push(list_number + &publisher.to_safe_markdown(&self.heading_for_markdown(piece)));
            for row in self.piece_rows(piece) {
                let author = row.author.map(|it| format!(" ({})", it.name())).unwrap_or_default();
                let words = publisher.to_safe_markdown(&row.words);
                lines.push(format!("{indent}- *{}:* {words}{author}", row.label));
            }
        }
        for sentence in self.closing_sentences() {
            lines.push(String::new());
            lines.push(publisher.to_safe_markdown(&sentence));
        }
        lines.join("\n")
    }

    fn shown_pieces(&self) -> impl Iterator<Item = &PieceOfWork> {
        self.story.pieces.iter().filter(|piece| piece.rank < self.kept)
    }

    /// Returns a text such as "4 commits, 400 added lines, 2 sessions", without the counts that are
    /// 0.
    fn totals(&self) -> String {
        let counts = [
            (self.trace.commits.len(), "commit"),
            (self.trace.added_lines, "added line"),
            (self.story.sessions, "session"),
        ];
        let nonzero = counts.into_iter().filter(|(number, _)| *number > 0);
        nonzero.map(|(number, noun)| text::count(number, noun)).collect::<Vec<_>>().join(", ")
    }

    fn heading_for_terminal(&self, piece: &PieceOfWork) -> String {
        // `main` is the turn that stands for the whole piece.
        let main = &piece.main;
        let id = styled(ID, &main.session.short_id);
        let mut parts = vec![output::linked(&main.session.url(main.turn.as_ref()), id)];
        parts.extend(main.turn.as_ref().map(|turn| format!("turn {}", turn.number)));
        parts.push(piece.began.date().to_string());
        parts.extend(self.share_of_added_lines(piece.written));
        let names: Vec<_> = piece.files.iter().map(|file| file_name(file).to_owned()).collect();
        parts.push(styled(BOLD, first_few(&text::distinct(&names), MOST_FILES_LISTED)));
        parts.join("  ").trim_end().to_owned()
    }

    fn heading_for_markdown(&self, piece: &PieceOfWork) -> String {
        let names: Vec<_> =
            piece.files.iter().map(|file| format!("`{}`", file_name(file))).collect();
        let mut parts = vec![piece.began.date().to_string()];
        parts.extend(self.share_of_added_lines(piece.written));
        if !names.is_empty() {
            parts.push(first_few(&text::distinct(&names), MOST_FILES_LISTED));
        }
        parts.join(" · ")
    }

    /// Returns a text such as "212 lines (53%)", where 100% is all the lines that the commits
    /// added. Returns `None` if `lines` or that total is 0. An unknown count is stored as 0.
    fn share_of_added_lines(&self, lines: usize) -> Option<String> {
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

    fn piece_rows(&self, piece: &PieceOfWork) -> Vec<PieceRow> {
        let limits = if self.kept <= MAX_PIECES_IN_SHORT_STORY {
            SHORT_STORY_LIMITS
        } else {
            LONG_STORY_LIMITS
        };
        let task = &piece.task;
        let mut piece_rows = Vec::new();
        if task.text != self.story.opening_request {
            let label = if task.is_plan { "plan" } else { "task" };
            piece_rows.push(PieceRow::new(label, text::shorten(&task.text, limits.task_chars)));
        }
        let mut quote_count = limits.reason_count;
        // A plan's context is the reason that the plan itself gives, so it takes the place of a
        // quote.
        if let Some(context) = &task.context {
            piece_rows.push(PieceRow::new("context", text::shorten(context, limits.reason_chars)));
            quote_count -= 1;
        }
        let quotes = piece.reasons(quote_count);
        // If there is no quote, context or decision to show, the last follow-up is shown instead. A
        // follow-up is a later prompt that steered the task.
        let is_unexplained =
            quotes.is_empty() && task.context.is_none() && piece.decisions.is_empty();
        if is_unexplained && let Some(prompt) = task.follow_ups.last() {
            piece_rows.push(PieceRow::new("then", text::shorten(&prompt.text, limits.task_chars)));
        }
        for quote in quotes {
            let words = rows::quoted(quote, &text::shorten(&quote.text, limits.reason_chars));
            piece_rows.push(PieceRow { label: "reason", words, author: Some(quote.author) });
        }
        for decision in piece.decisions.iter().take(limits.decision_count) {
            piece_rows.push(PieceRow::new("decided", text::shorten(decision, MAX_DECISION_CHARS)));
        }
        if piece.decisions.len() > limits.decision_count {
            let more = piece.decisions.len() - limits.decision_count;
            piece_rows.push(PieceRow::new("decided", format!("and {more} more")));
        }
        piece_rows
    }

    /// Returns sentences about the pieces that are not shown, and about the lines and commits that
    /// no session is known to have written.
    fn closing_sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        let omitted: Vec<_> = self.story.pieces.iter().filter(|it| it.rank >= self.kept).collect();
        if !omitted.is_empty() {
            let pieces = text::count(omitted.len(), "smaller piece");
            match self.share_of_added_lines(omitted.iter().map(|piece| piece.written).sum()) {
                Some(share) => sentences.push(format!("Left out: {pieces} of work, with {share}.")),
                None => sentences.push(format!("Left out: {pieces} of work.")),
            }
        }
        let unattributed = &self.trace.unattributed;
        if let Some(share) =
            self.share_of_added_lines(unattributed.iter().map(|(_, lines)| lines).sum())
        {
            let files: Vec<_> = unattributed.iter().map(|(file, _)| format!("`{file}`")).collect();
            let files = first_few(&files, MOST_FILES_LISTED);
            sentences.push(format!("No session is known to have written {share}, in {files}."));
        }
        let commits = &self.trace.unattributed_commits;
        if !commits.is_empty() {
            let subjects: Vec<_> = commits.iter().map(|it| format!("“{}”", it.subject())).collect();
            let counted = text::count(commits.len(), "commit");
            let subjects = first_few(&subjects, MOST_COMMITS_LISTED);
            sentences.push(format!("No session is behind {counted}: {subjects}."));
        }
        sentences
    }
}

impl PieceRow {
    fn new(label: &'static str, words: String) -> Self {
        Self { label, words, author: None }
    }
}

/// Joins at most `most` items and counts the rest, as in "a, b, c and 4 more".
fn first_few(items: &[String], most: usize) -> String {
    if items.len() <= most {
        return items.join(", ");
    }
    format!("{} and {} more", items[..most].join(", "), items.len() - most)
}
