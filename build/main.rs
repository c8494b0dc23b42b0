//! Writes the table of time zones, and hashes the source code that decides what a note holds.
//!
//! The caches are keyed on these hashes, so a change to a rule or to the format reaches existing
//! notes without anybody having to raise a version number.

mod zones;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

const RULES: &[&str] = &["src/redact"];
const FORMAT: &[&str] = &[
    "src/fingerprints.rs",
    "src/note",
    "src/project",
    "src/project_note",
    "src/session",
    "src/source",
    "src/text",
];

fn main() -> io::Result<()> {
    // The table takes seconds to make. Cargo gives another chrono-tz another output folder.
    let table = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("zones.bin");
    if !table.exists() {
        zones::write_table(&table)?;
    }
    export_hash("SESSNOTE_RULES_HASH", RULES)?;
    export_hash("SESSNOTE_FORMAT_HASH", FORMAT)
}

fn export_hash(variable: &str, paths: &[&str]) -> io::Result<()> {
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
