//! `sessnote why`.

pub mod fingerprints;
mod history;
mod reasons;
mod stories;
