//! Says what came of a turn or a session.

use super::gist;
use crate::note::{Block, BlockKind, Exchange, blocks, prose_lines};
use crate::text;

const LONGEST: usize = 200;
/// A reply of fewer bytes, such as "Done.", does not say what happened.
const SUBSTANTIAL: usize = 40;
const WORDS_OF_AN_ACCOUNT: usize = 8;
const LONGEST_REMARK: usize = 280;
const LONGEST_ANNOUNCEMENT: usize = 500;

impl<'a> Exchange<'a> {
    /// Returns the start of the last reply that says something, or else of a short closing one.
    pub fn conclusion(&self, limit: usize) -> Option<String> {
        first_substantial(self.replies(limit))
    }

    /// Returns what the assistant said about a file that it changed, or else in closing.
    pub fn account_of(&self, file: &str, limit: usize) -> Option<String> {
        let name = file.rsplit('/').next().unwrap_or(file);
        let mut account = self.conclusion(limit);
        if name.is_empty() || account.as_ref().is_some_and(|words| words.contains(name)) {
            return account;
        }
        let replies = blocks(self.response).filter(|block| block.kind == BlockKind::Words);
        for line in replies.flat_map(|reply| prose_lines(reply.text)) {
            if !line.contains(name) {
                continue;
            }
            // A bare list of the files that changed explains none of them.
            let words = gist(line, limit);
            if words.split_whitespace().filter(|word| !word.contains(name)).count()
                >= WORDS_OF_AN_ACCOUNT
            {
                account = Some(words);
            }
        }
        account
    }

    /// Returns the gist of each reply that is no remark between calls, the last first.
    fn replies(&self, limit: usize) -> impl Iterator<Item = String> + use<'a> {
        let blocks: Vec<_> = blocks(self.response).collect();
        let closing = blocks.iter().rposition(Block::is_work).unwrap_or(0);
        let replies = blocks.into_iter().enumerate().rev().filter(move |(index, block)| {
            block.kind == BlockKind::Words && (*index >= closing || !is_remark(block.text))
        });
        replies.map(move |(_, block)| gist(block.text, limit)).filter(|gist| !gist.is_empty())
    }
}

/// Tells whether a reply, if more tool calls follow it, is only a remark along the way.
pub fn is_remark(reply: &str) -> bool {
    if reply.len() <= LONGEST_REMARK {
        return true;
    }
    reply.len() <= LONGEST_ANNOUNCEMENT
        && !reply.contains('\n')
        && text::sentences(reply).last().is_some_and(text::is_narration)
}

/// Returns the start of a session's last substantial reply, or else of its last short one.
pub fn outcome(exchanges: &[Exchange<'_>]) -> Option<String> {
    first_substantial(exchanges.iter().rev().flat_map(|exchange| exchange.replies(LONGEST)))
}

/// Returns the [`outcome`] as a property holds it, where Markdown is not rendered.
pub fn outcome_property(exchanges: &[Exchange<'_>]) -> Option<String> {
    outcome(exchanges).map(|words| words.replace('`', ""))
}

/// Returns the first gist that says what happened, or else the first of all.
fn first_substantial(mut gists: impl Iterator<Item = String>) -> Option<String> {
    let first = gists.next()?;
    if first.len() >= SUBSTANTIAL {
        return Some(first);
    }
    Some(gists.find(|gist| gist.len() >= SUBSTANTIAL).unwrap_or(first))
}
