//! Judges what matters in a session: what was asked, what was decided and what came of it.
//!
//! Session notes, project notes and the query commands all take these judgements from here. They
//! rest on word lists and on what each turn changed. No language model is called.

mod commits;
mod decision;
mod gist;
mod intent;
mod outcome;
mod overview;
mod plan;
mod request;
mod stop;
pub(super) mod title;
mod vocabulary;

pub use self::decision::Decision;
pub use self::gist::gist;
pub use self::intent::{Intent, intent, is_upkeep, stands_alone};
pub use self::outcome::is_remark;
pub use self::overview::TurnSummary;
pub use self::plan::announces_reason;
pub use self::request::is_made_from;
pub use self::vocabulary::{is_merge, names_work};
use crate::note::{Exchange, ToolLine};

/// Sums up a run of exchanges, each of which is one prompt with the response to it.
pub struct Summary<'s, 'a> {
    exchanges: &'s [Exchange<'a>],
    /// The tool calls of each exchange, parsed once for both the outcome and the list of turns.
    calls: Vec<Vec<ToolLine<'a>>>,
    /// The note's `commits` property, which has each commit's hash and subject.
    commits: &'s [String],
}

impl<'s, 'a> Summary<'s, 'a> {
    pub fn new(exchanges: &'s [Exchange<'a>], commits: &'s [String]) -> Self {
        Self { exchanges, calls: exchanges.iter().map(Exchange::tool_lines).collect(), commits }
    }
}
