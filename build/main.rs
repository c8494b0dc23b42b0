//! The build script. It writes the table of time zone offsets that sessnote embeds, and hashes the
//! source code that decides what a session's note holds.
//!
//! sessnote's caches are keyed on these hashes. A change to the code that masks secrets or formats
//! notes therefore invalidates the caches, and reaches existing notes without anybody having to
//! raise a version number.

mod zones;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

/// The source code that finds and masks secrets.
const REDACTION_SOURCES: &[&str] = &["src/redact"];
/// The rest of the source code that decides what sessnote writes for a session.
const NOTE_FORMAT_SOURCES: &[&str] = &[
    "src/fingerprints.rs",
    "src/note",
    "src/project",
    "src/project_note",
    "src/session",
    "src/source",
    "src/text",
];

fn main() -> io::Result<()> {
    // The table takes seconds to make, so an existing table is kept. It cannot be out of date after
    // an upgrade of chrono-tz, because Cargo then uses a new `OUT_DIR`.
    let table = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("zones.bin");
    if !table.exists() {
        zones::write_table(&table)?;
    }
    set_env_to_hash("SESSNOTE_RULES_HASH", REDACTION_SOURCES)?;
    set_env_to_hash("SESSNOTE_FORMAT_HASH", NOTE_FORMAT_SOURCES)
}

/// Hashes the files at or below `paths`, and tells Cargo to set the environment variable `variable`
/// to that hash while it compiles the crate. Cargo reruns this script when the files change.
fn set_env_to_hash(variable: &str, paths: &[&str]) -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for path in paths {
        println!("cargo::rerun-if-changed={path}");
        hash_files(Path::new(path), &mut hasher)?;
    }
    println!("cargo::rustc-env={variable}={:016x}", hasher.finish());
    Ok(())
}

/// Hashes a file, or each file below a folder in the order of their names.
fn hash_files(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut children = Vec::new();
    for entry in fs::read_dir(path)? {
        children.push(entry?.path());
    }
    children.sort();
    for child in children {
        hash_files(&child, hasher)?;
    }
    Ok(())
}
