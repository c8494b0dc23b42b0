//! `sessnote why`.

#[cfg(unix)]
mod commits;
#[cfg(unix)]
mod evidence;
pub mod fingerprints;
#[cfg(unix)]
mod git;
mod history;
mod reasons;
mod stories;
#[cfg(unix)]
mod identity;
#[cfg(unix)]
mod repository;
