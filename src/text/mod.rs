//! Pure functions on plain text, with a file for each job.

mod compare;
mod distinct;
pub mod element;
mod lines;
mod meaning;
mod printable;
mod shorten;
mod words;

pub use self::compare::{folded, letters};
pub use self::distinct::distinct;
pub use self::lines::whole_lines;
pub use self::meaning::{
    has_content, is_assent, is_assent_word, is_common, is_narration, sentences,
};
pub use self::printable::printable;
pub use self::shorten::{cut_to_bytes, one_line, shorten};
pub use self::words::{any_of, count, is_default_branch, is_one_of};
