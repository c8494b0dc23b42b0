//! What must stay out of the vault, and how it is taken out again.

pub mod privacy;
mod purge;
mod revealed;
