//! One prompt with all that followed it, and what can be read from the two.

use chrono::NaiveDateTime;

use super::blocks::speaker_label;
use super::plain::prose;
use super::{Block, Kind, Speaker, ToolLine, blocks, gist, plain_line};
use crate::note::labels::REWOUND_CALLOUT;
use crate::note::properties::distinct;
use crate::session::Agent;
use crate::text::{self, element};

/// A reply of fewer bytes, such as "Done.", does not say what happened.
const SUBSTANTIAL: usize = 40;
const WORDS_OF_AN_ACCOUNT: usize = 8;
const LONGEST_REMARK: usize = 280;
const LONGEST_ANNOUNCEMENT: usize = 500;

#[derive(Clone, Copy)]
pub struct Exchange<'a> {
    /// From 1. Commands call it the turn's number.
    pub number: usize,
    pub heading: &'a str,
    /// In the note's own zone.
    pub time: NaiveDateTime,
    /// Empty if a session starts with a turn that nobody typed.
    pub prompt: &'a str,
    pub response: &'a str,
}

impl<'a> Exchange<'a> {
    /// What was asked, on one plain line. For a handed-over plan, that is the reason that it
    /// states.
    pub fn request(&self, limit: usize) -> String {
        self.prompt_line(limit, |plan| plan.plan_reason(limit))
    }

    /// Like [`Self::request`], but gives a plan's name.
    pub fn subject(&self, limit: usize) -> String {
        self.prompt_line(limit, |plan| plan.plan_name(limit))
    }

    fn prompt_line(&self, limit: usize, of_plan: impl Fn(Block<'a>) -> String) -> String {
        let words = |block: Block<'a>| match block.kind {
            Kind::Plan => of_plan(block),
            Kind::Words => first_words(prose(block.text), limit),
            _ => String::new(),
        };
        // A prompt may be nothing but a paste, and a turn may have no prompt of the user's.
        let anything = |block: Block<'a>| match block.kind {
            Kind::Paste | Kind::Untyped => first_words(block.lines().skip(1), limit),
            Kind::Words | Kind::Mark => {
                first_words(block.text.lines(), limit).replace('*', "").trim_matches('_').to_owned()
            }
            _ => String::new(),
        };
        let is_said = |words: &String| !words.is_empty();
        let opening = if self.prompt.is_empty() { self.response } else { self.prompt };
        // What stands before a plan only asks for it to be implemented.
        let plan = blocks(self.prompt).position(|block| block.kind == Kind::Plan);
        let said = blocks(self.prompt).skip(plan.unwrap_or(0)).map(words).filter(is_said);
        let said: Vec<_> = said.take(3).collect();
        Some(text::shorten(&said.join(" "), limit))
            .filter(is_said)
            .or_else(|| blocks(opening).map(anything).find(is_said))
            .unwrap_or_default()
    }

    /// The plan that the prompt hands over for implementation.
    pub fn handed_over_plan(&self) -> Option<Block<'a>> {
        blocks(self.prompt).find(|block| block.kind == Kind::Plan)
    }

    pub fn tool_lines(&self) -> impl Iterator<Item = ToolLine<'a>> + use<'a> {
        blocks(self.response).flat_map(Block::tool_lines)
    }

    pub fn files(&self, agent: &Agent) -> Vec<String> {
        distinct(self.tool_lines().flat_map(|line| line.files(agent)))
    }

    /// The start of the last reply that says something, or else of a short closing one.
    pub fn conclusion(&self, limit: usize) -> Option<String> {
        first_substantial(self.replies(limit))
    }

    /// What the assistant said about a file that it changed, or else in closing.
    pub fn account_of(&self, file: &str, limit: usize) -> Option<String> {
        let name = file.rsplit('/').next().unwrap_or(file);
        let conclusion = self.conclusion(limit);
        if name.is_empty() || conclusion.as_ref().is_some_and(|words| words.contains(name)) {
            return conclusion;
        }
        let replies = blocks(self.response).filter(|block| block.kind == Kind::Words);
        let mentions =
            replies.flat_map(|reply| prose(reply.text)).filter(|line| line.contains(name));
        // A bare list of the files that changed explains none of them.
        let explains = |words: &String| {
            words.split_whitespace().filter(|word| !word.contains(name)).count()
                >= WORDS_OF_AN_ACCOUNT
        };
        mentions.map(|line| gist(line, limit)).filter(explains).last().or(conclusion)
    }

    /// The gist of each reply that is no narration, the last first.
    fn replies(&self, limit: usize) -> impl Iterator<Item = String> + use<'a> {
        let blocks: Vec<_> = blocks(self.response).collect();
        let is_work = |block: &Block<'_>| matches!(block.kind, Kind::Tools | Kind::Work);
        let closing = blocks.iter().rposition(is_work).unwrap_or(0);
        let replies = blocks.into_iter().enumerate().rev().filter(move |(index, block)| {
            block.kind == Kind::Words && (*index >= closing || !is_remark(block.text))
        });
        replies.map(move |(_, block)| gist(block.text, limit)).filter(|gist| !gist.is_empty())
    }

    /// The prompt, within a rewound fold, under which a file was last changed.
    pub fn rewound_request(&self, file: &str, limit: usize) -> Option<String> {
        let folds = blocks(self.prompt).chain(blocks(self.response));
        let (mut prompt, mut found) = (Vec::new(), None);
        let mut speaker = Speaker::Assistant;
        for line in folds.filter(|block| block.kind == Kind::Rewound).flat_map(|fold| fold.lines())
        {
            let label = speaker_label(line);
            speaker = label.map_or(speaker, |(speaker, _)| speaker);
            match (speaker, label) {
                (Speaker::User, Some((_, words))) => prompt = vec![words],
                (Speaker::User, None) => prompt.push(line.trim_start_matches("> ")),
                _ if line.contains(file) => {
                    found = Some(first_words(prompt.iter().copied(), limit))
                }
                _ => {}
            }
        }
        found.filter(|request| !request.is_empty())
    }

    /// Who speaks at an offset of one of its two turns. A rewound fold holds both speakers' words.
    pub fn speaker_in_fold(turn: &str, at: usize) -> Option<Speaker> {
        let end = turn[at..].find('\n').map_or(turn.len(), |len| at + len);
        let quoted = turn[..end].lines().rev().map_while(|line| line.strip_prefix('>'));
        quoted.map(str::trim_start).find_map(|line| {
            let title = line.starts_with(REWOUND_CALLOUT);
            speaker_label(line).map(|(speaker, _)| speaker).or(title.then_some(Speaker::User))
        })
    }
}

/// Whether a reply, if more tool calls follow it, is only a remark along the way.
pub fn is_remark(reply: &str) -> bool {
    let announces =
        || !reply.contains('\n') && text::sentences(reply).last().is_some_and(text::is_narration);
    reply.len() <= LONGEST_REMARK || (reply.len() <= LONGEST_ANNOUNCEMENT && announces())
}

/// How a session ended: the start of its last substantial reply, or else of its last short one.
pub fn outcome(exchanges: &[Exchange<'_>]) -> Option<String> {
    const LONGEST: usize = 200;
    first_substantial(exchanges.iter().rev().flat_map(|exchange| exchange.replies(LONGEST)))
}

/// The [`outcome`] as a property holds it, where Markdown is not rendered.
pub fn outcome_property(exchanges: &[Exchange<'_>]) -> Option<String> {
    outcome(exchanges).map(|words| words.replace('`', ""))
}

/// The first gist that says what happened, or else the first of all.
fn first_substantial(mut gists: impl Iterator<Item = String>) -> Option<String> {
    let is_substantial = |gist: &String| gist.len() >= SUBSTANTIAL;
    let first = gists.next()?;
    Some(if is_substantial(&first) { first } else { gists.find(is_substantial).unwrap_or(first) })
}

fn first_words<'a>(lines: impl Iterator<Item = &'a str>, limit: usize) -> String {
    let mut words = String::new();
    for line in lines.filter(|line| !line.starts_with("```")) {
        if words.len() > limit * 4 {
            break;
        }
        words.extend([&plain_line(&line[..line.floor_char_boundary(limit * 8)]), " "]);
    }
    text::shorten(element::without_image_references(&words), limit)
}
