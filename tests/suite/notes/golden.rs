//! Each folder of `testdata/cases` has a transcript and the note that it must give.
//!
//! Set `BLESS=1` to rewrite the expected notes, then read the diff.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs};

use crate::sandbox::*;

/// A test for each case, named like its folder with `_` for `-`.
macro_rules! cases {
    ($($name:ident,)*) => {
        const NAMES: &[&str] = &[$(stringify!($name)),*];
        $(
            #[test]
            fn $name() {
                gives_its_expected_note(stringify!($name));
            }
        )*
    };
}

cases! {
    codex_code_mode,
    codex_legacy,
    codex_overlapping_calls,
    commands_and_tools,
    copilot,
    damaged,
    markup,
    older_client,
    pi,
    rewind_fork_worktree,
    settings,
}

fn gives_its_expected_note(name: &str) {
    let case = PathBuf::from(source("testdata/cases")).join(name.replace('_', "-"));
    let (transcript, expected) = (case.join("transcript.jsonl"), case.join("expected.md"));
    let sandbox = Sandbox::new();
    sandbox.configure(&fs::read_to_string(case.join("config.toml")).unwrap_or_default());
    let note = sandbox.ok(&["export", "--stdout", text(&transcript)]);
    if env::var_os("BLESS").is_some() {
        write(&expected, &note);
    }
    assert_eq!(note, read(expected));
    sandbox.ok(&["export", text(&transcript)]);
    assert_eq!(sandbox.notes()[0].text, note);
}

#[test]
fn every_case_has_its_test() {
    let folders = fs::read_dir(source("testdata/cases")).unwrap().flatten();
    let folders: BTreeSet<_> =
        folders.map(|folder| folder.file_name().to_string_lossy().replace('-', "_")).collect();
    let listed: BTreeSet<_> = NAMES.iter().map(ToString::to_string).collect();
    assert_eq!(folders, listed, "add the new folder to `cases!`");
}
