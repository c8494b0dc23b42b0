//! `sessnote why`.

#[cfg(unix)]
mod commits;
#[cfg(unix)]
mod evidence;
pub mod fingerprints;
#[cfg(unix)]
mod git;
mod history;
#[cfg(unix)]
mod identity;
mod reasons;
#[cfg(unix)]
mod repository;
mod stories;
