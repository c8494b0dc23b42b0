//! Finds programs, and tells sessnote from the others without running any.

use std::env;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use anyhow::{Context, Result};

use crate::config::Dirs;
use crate::files::{self, Symlinks};
use crate::path;

/// Every release has this text in its executable.
const SIGNATURE: &str = "Keeps one clean Obsidian note per ";

/// This program's absolute path.
pub fn own_path() -> Result<String> {
    let path = env::current_exe().context("cannot find out where sessnote is installed")?;
    let path = path.to_str().context("sessnote's own path is not UTF-8; install it elsewhere")?;
    Ok(path::without_verbatim_prefix(path))
}

/// The file that a shell would start for this path or bare name.
pub fn find(program: impl AsRef<Path>) -> Option<PathBuf> {
    let program = program.as_ref();
    let extensions: &[&str] = if cfg!(windows) { &["exe", "cmd", ""] } else { &[""] };
    let file_at = |path: PathBuf| {
        let mut spellings = extensions.iter().map(|extension| path.with_added_extension(extension));
        spellings.find(|path| path.is_file())
    };
    if program.components().count() > 1 {
        return file_at(program.to_owned());
    }
    env::split_paths(&env::var_os("PATH")?).find_map(|folder| file_at(folder.join(program)))
}

/// The last part of a path of any system, without `.exe`.
pub fn name(path: &str) -> String {
    let name = path::file_name(path).to_lowercase();
    name.trim_end_matches(".exe").to_owned()
}

/// Whether a path ends in our usual name, in this copy's, or in one that `install` has run under.
pub fn has_our_name(path: &str, dirs: &Dirs) -> bool {
    let wanted = name(path);
    is_known_name(&wanted, dirs) || own_path().is_ok_and(|own| name(&own) == wanted)
}

/// Lets a later copy know this one's hooks, even when this file is gone.
pub fn remember_own_name(dirs: &Dirs) {
    let Some(own) = own_path().ok().map(|own| name(&own)).filter(|own| !is_known_name(own, dirs))
    else {
        return;
    };
    let file = files::open_private(&names_file(dirs), OpenOptions::new().append(true));
    let _ = file.and_then(|mut file| writeln!(file, "{own}"));
}

fn is_known_name(name: &str, dirs: &Dirs) -> bool {
    name == "sessnote"
        || fs::read_to_string(names_file(dirs))
            .is_ok_and(|all| all.lines().any(|line| line == name))
}

fn names_file(dirs: &Dirs) -> PathBuf {
    dirs.state.join("program-names")
}

pub fn is_this_program(file: &Path) -> bool {
    env::current_exe().and_then(|own| same_file::is_same_file(own, file)).unwrap_or(false)
}

/// Whether a file is a copy of sessnote, of any version.
pub fn is_sessnote(file: &Path) -> bool {
    let has_signature = || {
        let (file, _) = files::open(file, Symlinks::Follow).ok()?;
        AhoCorasick::new([SIGNATURE]).ok()?.stream_find_iter(file).next()?.ok()
    };
    is_this_program(file) || has_signature().is_some()
}
