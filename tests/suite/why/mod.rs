//! `sessnote why`.

pub mod fingerprints;
mod history;
