//! Judges what matters in a session: what was asked, what was decided and what came of it.
//!
//! Notes, logs, stories and project notes all take these judgements from here. Word lists and the
//! shape of the work decide, and no model is called.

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
