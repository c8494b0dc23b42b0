//! Finds programs as a shell would, finds the path of the running sessnote, and recognises other
//! sessnote executables without running them.

use std::env;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use aho_corasick::AhoCorasick;
use anyhow::{Context, Result, bail};

use crate::config::Dirs;
use crate::files::{self, Symlinks};
use crate::path;

/// Every release has this text in its executable, as the start of its `--help`.
const SIGNATURE: &str = "Keeps one clean Obsidian note per ";

/// Package runners, each with a glob for the folder into which it unpacks a program for one use. A
/// runner deletes the folder's contents later.
const RUNNER_CACHES: [(&str, &str); 10] = [
    ("npx", "**/_npx/**"),
    ("pnpm dlx", "**/pnpm*/dlx/**"),
    ("yarn dlx", "**/dlx-[0-9]*/**"),
    ("bunx", "**/bunx-*/**"),
    ("bunx", "**/.bun/install/cache/**"),
    ("uvx", "**/archive-v[0-9]*/**"),
    ("uvx", "**/environments-v[0-9]*/**"),
    ("pipx run", "**/pipx/*[Cc]ache/**"),
    ("pipx run", "**/*[Cc]ache*/pipx/**"),
    ("nix run", "/nix/store/**"),
];

/// Returns an absolute path that runs this sessnote, and if possible one that keeps working after
/// an upgrade.
///
/// A package manager links `bin/sessnote` into a folder such as `0.3.0/`, which the next upgrade
/// deletes. So a path through a symbolic link is preferred to the executable's real path: first the
/// path by which this process was started, then a link on the `PATH`.
pub fn own_path() -> Result<String> {
    let running = env::current_exe().context("cannot find out where sessnote is installed")?;
    let real = files::real_path(&running);
    let mut candidates = Vec::from_iter(env::args_os().next().and_then(find));
    candidates.extend(all_on_path(Path::new(real.file_name().unwrap_or_default())));
    let mut candidates = candidates.iter().filter_map(|candidate| absolute(candidate));
    let link = candidates.find(|candidate| leads_through_link(candidate, &real));
    let lasting = link.unwrap_or(running);
    let text =
        lasting.to_str().context("sessnote's own path is not UTF-8; install it elsewhere")?;
    Ok(path::without_verbatim_prefix(text))
}

/// Returns the path of sessnote to write into an agent's hook or a scheduler's job. Fails if
/// sessnote is in the temporary cache of a package runner such as `npx`.
pub fn path_to_register() -> Result<String> {
    let program = own_path()?;
    if let Some(runner) = runner_of(&program) {
        bail!(
            "sessnote is running from {program}, in the cache of `{runner}`, so a hook would stop \
             working when that is cleared; install sessnote for good, or copy it to a folder such \
             as ~/.local/bin, and run `sessnote install` from there"
        );
    }
    Ok(program)
}

/// Returns the name of the package runner whose cache holds the path `program`, if any does.
fn runner_of(program: &str) -> Option<&'static str> {
    let program = path::with_forward_slashes(program);
    for (runner, cache) in RUNNER_CACHES {
        if glob::Pattern::new(cache).is_ok_and(|cache| cache.matches(&program)) {
            return Some(runner);
        }
    }
    None
}

/// Makes a path absolute and free of `..`, without following a link at its end.
fn absolute(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    if !path.components().any(|part| part == Component::ParentDir) {
        return Some(path);
    }
    Some(files::real_path(path.parent()?).join(path.file_name()?))
}

/// Tells whether `path` leads to the file `real` by way of a symbolic link.
fn leads_through_link(path: &Path, real: &Path) -> bool {
    path.ancestors().any(Path::is_symlink) && files::real_path(path) == real
}

/// Tells whether `program` leads to `file` through a symbolic link, and `file` is the real path at
/// the end of it. For example, `/opt/0.3.0/sessnote` is the target of `/usr/bin/sessnote`.
pub fn is_target_of(file: &Path, program: &str) -> bool {
    leads_through_link(Path::new(program), file)
}

/// Returns the file at this path, or for a bare name the first such file on the `PATH`. It does not
/// check that the file is executable.
pub fn find(program: impl AsRef<Path>) -> Option<PathBuf> {
    let program = program.as_ref();
    if program.components().count() > 1 {
        return program_at(program);
    }
    all_on_path(program).into_iter().next()
}

/// Returns every file with this name in the folders of the `PATH`, in their order.
fn all_on_path(name: &Path) -> Vec<PathBuf> {
    let Some(folders) = env::var_os("PATH") else { return Vec::new() };
    env::split_paths(&folders).filter_map(|folder| program_at(&folder.join(name))).collect()
}

/// Returns `path` if it is a file. On Windows, the path is first tried with `.exe` and `.cmd`
/// added.
fn program_at(path: &Path) -> Option<PathBuf> {
    let extensions: &[&str] = if cfg!(windows) { &["exe", "cmd", ""] } else { &[""] };
    let mut files = extensions.iter().map(|extension| path.with_added_extension(extension));
    files.find(|file| file.is_file())
}

/// Returns the file name of a Unix or Windows path, in lower case and without `.exe`.
pub fn name(path: &str) -> String {
    let name = path::file_name(path).to_lowercase();
    name.trim_end_matches(".exe").to_owned()
}

/// Tells whether a path's file name is one that sessnote goes by: `sessnote`, the name of the
/// running executable, or the name that the executable had during an earlier `sessnote install`.
pub fn has_our_name(path: &str, dirs: &Dirs) -> bool {
    let wanted = name(path);
    is_known_name(&wanted, dirs) || own_path().is_ok_and(|own| name(&own) == wanted)
}

/// Records the running executable's file name. Hooks that run this name are then recognised as
/// sessnote's even after the executable has been deleted. A failure to write is ignored.
pub fn remember_own_name(dirs: &Dirs) {
    let Ok(own_path) = own_path() else { return };
    let own_name = name(&own_path);
    if is_known_name(&own_name, dirs) {
        return;
    }
    if let Ok(mut file) = files::open_private(&names_file(dirs), OpenOptions::new().append(true)) {
        let _ = writeln!(file, "{own_name}");
    }
}

/// Tells whether a name is `sessnote`, or was recorded by [`remember_own_name`].
fn is_known_name(name: &str, dirs: &Dirs) -> bool {
    if name == "sessnote" {
        return true;
    }
    let names = fs::read_to_string(names_file(dirs)).unwrap_or_default();
    names.lines().any(|line| line == name)
}

fn names_file(dirs: &Dirs) -> PathBuf {
    dirs.state.join("program-names")
}

/// Tells whether a file is the executable of the running process.
pub fn is_this_program(file: &Path) -> bool {
    env::current_exe().and_then(|own| same_file::is_same_file(own, file)).unwrap_or(false)
}

/// Tells whether a file is a sessnote of any version: the running executable, or a file that
/// contains `SIGNATURE`.
pub fn is_sessnote(file: &Path) -> bool {
    is_this_program(file) || has_signature(file)
}

fn has_signature(path: &Path) -> bool {
    let Ok((file, _)) = files::open(path, Symlinks::Follow) else { return false };
    let Ok(searcher) = AhoCorasick::new([SIGNATURE]) else { return false };
    matches!(searcher.stream_find_iter(file).next(), Some(Ok(_)))
}

#[cfg(test)]
#[test]
fn a_runners_cache_is_told_from_a_lasting_install() {
    for (path, runner) in [
        ("/home/dev/.npm/_npx/4f2a/node_modules/.bin/sessnote", Some("npx")),
        (r"C:\Users\dev\AppData\Local\npm-cache\_npx\4f2a\sessnote.exe", Some("npx")),
        ("/home/dev/.cache/pnpm/dlx/ab12/node_modules/.bin/sessnote", Some("pnpm dlx")),
        ("/tmp/xfs-1c2d/dlx-4242/bin/sessnote", Some("yarn dlx")),
        ("/tmp/bunx-501-sessnote@latest/node_modules/.bin/sessnote", Some("bunx")),
        ("/home/dev/.cache/uv/archive-v0/Zx9/bin/sessnote", Some("uvx")),
        ("/home/dev/.cache/pipx/0d3f/bin/sessnote", Some("pipx run")),
        ("/home/dev/.local/pipx/.cache/0d3f/bin/sessnote", Some("pipx run")),
        ("/nix/store/0c1d-sessnote-0.3.0/bin/sessnote", Some("nix run")),
        ("/home/dev/.nix-profile/bin/sessnote", None),
        ("/home/dev/.local/share/pipx/venvs/sessnote/bin/sessnote", None),
        ("/home/dev/.local/share/uv/tools/sessnote/bin/sessnote", None),
        ("/home/dev/.cache/cargo-target/release/sessnote", None),
    ] {
        assert_eq!(runner_of(path), runner, "{path}");
    }
}
