//! Says on one line what a prompt asked for.
//!
//! An exchange is one prompt with its response. A block is a part of either, such as a run of text,
//! a plan or a paste. Each `limit` here is the number of characters to which the result is
//! shortened.

use super::{Intent, intent};
use crate::note::syntax::speaker_label;
use crate::note::{
    Block, BlockKind, Body, Exchange, PlanCallout, Speaker, blocks, plain_line, prose_lines,
};
use crate::text::{self, element};

/// A request is taken from at most this many blocks of its prompt.
const MAX_BLOCKS: usize = 3;

impl Exchange<'_> {
    /// Returns what was asked, on one plain line. If the prompt gives the agent a plan to
    /// implement, that is the plan's own statement of why it is needed.
    pub fn request(&self, limit: usize) -> String {
        self.prompt_line(limit, PlanCallout::reason)
    }

    /// Returns the same as [`Self::request`], except that a plan is described by its name.
    pub fn subject(&self, limit: usize) -> String {
        self.prompt_line(limit, PlanCallout::name)
    }

    /// Puts the start of the prompt on one line. `describe_plan` gives the words for a plan in it.
    fn prompt_line(
        &self,
        limit: usize,
        describe_plan: fn(&PlanCallout, usize) -> String,
    ) -> String {
        let prompt: Vec<_> = blocks(self.prompt).collect();
        // Text before a plan is skipped, since it only asks for the plan to be implemented.
        let start = prompt.iter().position(|block| block.kind == BlockKind::Plan).unwrap_or(0);
        let mut said = Vec::new();
        for block in &prompt[start..] {
            let words = match block.plan() {
                Some(plan) => describe_plan(&plan, limit),
                None if block.kind == BlockKind::Words => {
                    first_words(prose_lines(block.text), limit)
                }
                None => continue,
            };
            if !words.is_empty() {
                said.push(words);
            }
            if said.len() == MAX_BLOCKS {
                break;
            }
        }
        if !said.is_empty() {
            return text::shorten(&said.join(" "), limit);
        }
        // The prompt has no prose, and may be only a paste. If there is no prompt at all, the start
        // of the response is used.
        let opening = if self.prompt.is_empty() { self.response } else { self.prompt };
        let mut lines = blocks(opening).map(|block| fallback_words(block, limit));
        lines.find(|line| !line.is_empty()).unwrap_or_default()
    }

    /// Searches the turns that the user undid by rewinding the session. Returns the prompt of the
    /// last such turn whose response names `file`. If none does, as in a note without tool lines,
    /// it returns the last undone prompt.
    pub fn rewound_request(&self, file: &str, limit: usize) -> Option<String> {
        let both_turns = blocks(self.prompt).chain(blocks(self.response));
        let folds = both_turns.filter(|block| block.kind == BlockKind::Rewound);
        let mut speaker = Speaker::Assistant;
        let mut prompt = Vec::new();
        let mut request = None;
        for line in folds.flat_map(|fold| fold.lines()) {
            let mut words = line.trim_start_matches("> ");
            if let Some((next_speaker, after_label)) = speaker_label(line) {
                speaker = next_speaker;
                words = after_label;
                if speaker == Speaker::User {
                    prompt.clear();
                }
            }
            if speaker == Speaker::User {
                prompt.push(words);
            } else if line.contains(file) {
                request = Some(first_words(prompt.iter().copied(), limit));
            }
        }
        let request = request.unwrap_or_else(|| first_words(prompt.into_iter(), limit));
        if request.is_empty() { None } else { Some(request) }
    }
}

impl Body<'_> {
    /// Returns the first prompt that asks for a piece of work, which may come after a greeting or
    /// after routine such as "pull main". If there is no such prompt, it returns the first prompt.
    /// Either is put on one plain line.
    pub fn opening_request(&self, limit: usize) -> String {
        for exchange in &self.exchanges {
            let request = exchange.request(limit);
            if intent(&request) == Intent::Request {
                return request;
            }
        }
        self.exchanges.first().map(|first| first.request(limit)).unwrap_or_default()
    }
}

/// Tells whether a session's title is just an excerpt of `request`. Letter case is ignored, and so
/// are backticks, which a note puts around a slash command.
pub fn is_made_from(title: &str, request: &str) -> bool {
    // A title that sessnote made may end in ` · <branch>`, which is not part of the request.
    let title = title.split(" · ").next().unwrap_or(title).trim_end_matches('…');
    request.replace('`', "").to_lowercase().contains(&title.replace('`', "").to_lowercase())
}

/// Returns the start of a block's text, for a prompt with no prose. The block may be a paste, a
/// prompt that nobody typed, ordinary text or a line such as `*Interrupted*`. Any other block gives
/// an empty string.
fn fallback_words(block: Block<'_>, limit: usize) -> String {
    match block.kind {
        BlockKind::Paste | BlockKind::Automatic => first_words(block.lines().skip(1), limit),
        BlockKind::Words | BlockKind::Mark => {
            first_words(block.text.lines(), limit).replace('*', "").trim_matches('_').to_owned()
        }
        _ => String::new(),
    }
}

/// Joins the first lines, except code fences, into one plain line that is shortened to `limit`.
fn first_words<'a>(lines: impl Iterator<Item = &'a str>, limit: usize) -> String {
    // A character has at most four bytes. A line is cut at twice `enough_bytes`, since up to half
    // of its bytes may be escapes.
    let enough_bytes = limit * 4;
    let mut words = String::new();
    for line in lines.filter(|line| !line.starts_with("```")) {
        if words.len() > enough_bytes {
            break;
        }
        words.push_str(&plain_line(&line[..line.floor_char_boundary(2 * enough_bytes)]));
        words.push(' ');
    }
    text::shorten(element::without_image_references(&words), limit)
}
