//! `sessnote export`, and the settings.

use crate::sandbox::*;

#[test]
fn it_takes_files_folders_globs_and_id_prefixes() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    let file = session.turn(1).save(0);
    sandbox.session().save(0);
    sandbox.session().turn(1).records.iter_mut().for_each(|record| {
        record["isSidechain"] = true.into();
        write(session.path().with_file_name("subagent.jsonl"), record.to_string());
    });
    assert_has(&sandbox.ok(&["export", &file, "--dry-run"]), &["created"]);
    assert!(!sandbox.folder.exists() && !sandbox.state().exists());
    assert_has(&sandbox.ok(&["export", &file]), &["created", session.note().name()]);
    for argument in ["~/.claude/", ".claude/projects/*/*.jsonl", &session.id[..8]] {
        let output = sandbox.run(&["export", argument]);
        assert_eq!(output.stderr, "");
        assert!(output.stdout.starts_with("unchanged") && output.success().lines().count() == 1);
    }
    assert_has(&sandbox.run(&["export", "a0"]).failure(), &["2 sessions match"]);
}

#[test]
fn a_bad_file_is_named_and_the_rest_go_on() {
    let sandbox = Sandbox::new();
    write(sandbox.home.join("notes.txt"), "Dear diary\n");
    write(sandbox.home.join("log.jsonl"), "{\"level\":\"info\"}\n");
    let good = sandbox.session().turn(1).save(0);
    let stderr = sandbox.run(&["export", "notes.txt", "log.jsonl", "gone.jsonl", &good]).failure();
    assert_has(
        &stderr,
        &[
            "notes.txt: not a Claude Code, Codex, Copilot CLI or Pi transcript",
            "log.jsonl: not a",
            "gone.jsonl: no such file",
        ],
    );
    assert_eq!(sandbox.notes().len(), 1);
    assert_has(
        &sandbox.run(&["export", &source("testdata/cases/damaged")]).stderr,
        &["skipped 3 damaged lines"],
    );
}

#[test]
fn a_flag_beats_the_environment_which_beats_the_config() {
    let mut sandbox = Sandbox::new();
    let file = sandbox.session().turn(1).save(0);
    write(sandbox.config_file(), utf16("vault = '~/Configured/'\r\ntimezone = 'UTC'\r\n"));
    assert_has(
        &sandbox.ok(&["export", &file, "--vault", "New", "--timezone", "America/Los_Angeles"]),
        &["New", "2025-07-02"],
    );
    assert_has(&sandbox.ok(&["export", &file]), &["My Vault", "2025-07-03"]);
    sandbox.set("OBSIDIAN_VAULT_DIR", "");
    assert_has(
        &sandbox.run(&["export", &file]).failure(),
        &["Configured is not a folder", "config.toml"],
    );
}

#[test]
fn a_bad_setting_is_named_with_its_line() {
    let sandbox = Sandbox::new();
    for (toml, cause) in [
        ("\ntimezone = 'Mars/Olympus'", "line 2: unknown time zone"),
        ("[redact]\nenable = true", "line 3: unknown key `enable`"),
        ("[redact]\npatterns = ['(']", "line 3: not a regular expression"),
        ("folder = '../out'", "line 2: \"../out\" is not a visible folder"),
        ("vault = 'Notes'", "line 2: \"Notes\" is not a full path"),
        (r#"vault = "C:\Users\dev""#, "needs 'single quotes'"),
    ] {
        sandbox.configure(toml);
        assert_has(&sandbox.run(&["backfill"]).failure(), &[cause]);
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    let file = sandbox.session().prompt("Hi").reply(&"word ".repeat(100_000)).save(0);
    let mut child = start(sandbox.command(PROGRAM).args(["export", "--stdout", &file]), "");
    drop(child.stdout.take());
    let output = finish(child);
    assert_eq!((output.code, &*output.stderr), (Some(0), ""));
}

#[test]
fn every_command_has_examples_and_completions() {
    let sandbox = Sandbox::new();
    let completions = sandbox.ok(&["completions", "bash"]);
    for command in [
        "install",
        "uninstall",
        "backfill",
        "export",
        "search",
        "why",
        "doctor",
        "hook",
        "completions",
    ] {
        assert_has(&sandbox.ok(&[command, "--help"]), &["Examples:"]);
        assert_has(&completions, &[command]);
    }
}

#[test]
fn printing_a_note_still_tells_of_damage() {
    let sandbox = Sandbox::new();
    let output =
        sandbox.run(&["export", "--stdout", &source("testdata/cases/damaged/transcript.jsonl")]);
    assert_has(&output.stderr, &["skipped 3 damaged lines"]);
    assert_has(&output.success(), &["<!-- sessnote v2"]);
}

#[test]
fn a_time_may_have_any_offset() {
    let sandbox = Sandbox::new();
    for time in ["2025-07-03T05:00:00Z", "2025-07-03 14:00:00+09:00", "2025-07-03T10:30:00+0530"] {
        let path = sandbox.session().prompt("Hello.").with("timestamp", time.into()).save(0);
        assert_has(&sandbox.ok(&["export", "--stdout", &path]), &["created: 2025-07-03T05:00:00"]);
    }
}
