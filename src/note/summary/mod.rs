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
pub use self::outcome::{is_remark, outcome, outcome_property};
pub use self::overview::{Overview, TurnSummary};
pub use self::plan::announces_reason;
pub use self::request::is_made_from;
pub use self::vocabulary::{is_merge, names_work};
