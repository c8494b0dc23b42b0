//! Pure functions on plain text, with a file for each job.

mod compare;
mod distinct;
pub mod element;
mod filler;
mod lines;
mod narration;
mod printable;
mod sentences;
mod shorten;
mod words;

pub use self::compare::{folded, letters};
pub use self::distinct::distinct;
pub use self::filler::{is_assent, is_assent_word, is_common};
pub use self::lines::whole_lines;
pub use self::narration::is_narration;
pub use self::printable::printable;
pub use self::sentences::sentences;
pub use self::shorten::{cut_to_bytes, one_line, shorten};
pub use self::words::{any_of, count, is_default_branch, is_one_of};
