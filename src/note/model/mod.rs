//! Reads a note as the user has left it, in any version of the format.
//!
//! An exchange is one prompt with its response, and a step is one message, tool call or event in an
//! exchange.
//!
//! A note is parsed in three levels: a [`SessionNote`] has the properties, its [`Body`] has the
//! exchanges, and an [`Exchange`] has the steps. Each level is parsed only when it is asked for,
//! which keeps a query over many notes fast.

mod body;
mod call_position;
mod exchange;
mod sections;
mod session_note;
mod step;

pub use self::body::{Body, exchanges};
pub use self::call_position::CallPosition;
pub use self::exchange::{Arrival, Exchange};
pub use self::sections::{Sections, has_marker, has_turns};
pub use self::session_note::SessionNote;
pub use self::step::{Message, Step, Voice};

#[cfg(test)]
mod tests;
