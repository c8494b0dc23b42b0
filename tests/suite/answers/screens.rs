//! What `search`, `why`, `show` and `log` print.

use crate::sandbox::*;

fn screens(commands: &[&str]) -> String {
    let sandbox = Sandbox::with_demo();
    let invoice = read(source("testdata/demo-project/src/invoice.rs"));
    write(sandbox.home.join("src/invoice.rs"), invoice);
    let screen = |command: &&str| sandbox.screen(&command.split(' ').collect::<Vec<_>>());
    commands.iter().map(screen).collect::<Vec<_>>().join("\n")
}

#[test]
fn search() {
    insta::assert_snapshot!(screens(&[
        "search cents",
        "search webhook -n 1",
        "search duplicate webhook zeppelin",
        "search --any idempotency --json -n 1",
        "search idempotancy --max-bytes 700",
        "search zeppelin",
        "search --since soon",
    ]));
}

#[test]
fn why() {
    insta::assert_snapshot!(screens(&[
        "why src/invoice.rs:4",
        "why src/invoice.rs:4 --json",
        "why src/invoice.rs:1-9",
        "why --blame src/invoice.rs",
        "why #483",
        "why 3f9a1c2",
        "why src/invoice.rs:99",
        "why src/missing.rs:1",
        "why src/missing.rs",
        "why src:1",
    ]));
}

#[test]
fn show() {
    insta::assert_snapshot!(screens(&[
        "show 7c1e",
        "show 7c1e --outline",
        "show 7c1e --turn 2 --full",
        "show last --turn last",
        "show 7c1e --turn 2-9 --max-bytes 600",
        "show 7c1e --turn 3-2",
        "show 7c1e --turn 9",
        "show ffff",
    ]));
}

#[test]
fn log() {
    insta::assert_snapshot!(screens(&[
        "log",
        "log --markdown --since 2026-07-01 --until 2026-07-03",
        "log --json -n 1",
        "log --project nowhere",
    ]));
}

#[test]
fn help() {
    insta::assert_snapshot!(screens(&[
        "search --help",
        "browse --help",
        "why --help",
        "show --help",
        "log --help"
    ]));
}
