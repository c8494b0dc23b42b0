//! This machine's own files: the state, which can be rebuilt, and the data, which cannot.

mod backup;
mod data;
mod id_list;
mod ledger;
mod lock;
pub mod log;
mod machine;
mod noted;
mod state;

pub use self::data::Data;
pub use self::id_list::IdList;
pub use self::lock::Lock;
pub use self::state::{Milestone, State};
