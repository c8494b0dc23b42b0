//! What must stay out of the vault, and how it is taken out again.

mod commands;
pub mod privacy;
mod purge;
mod revealed;
