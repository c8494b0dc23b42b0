//! How `install`, `uninstall` and `doctor` treat the commands and the files that people have.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::*;
use crate::setup::doctor::problems;
use crate::setup::install::{install, unconfigured};

fn settings_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(".claude/settings.json")
}

fn set_stop_hooks(sandbox: &Sandbox, commands: &[&str]) {
    let hooks: Vec<_> = commands.iter().map(|command| json!({ "command": command })).collect();
    write(settings_file(sandbox), json!({ "hooks": { "Stop": [{ "hooks": hooks }] } }).to_string());
}

/// An event's commands, with `OURS` for this program however it is quoted.
fn commands(sandbox: &Sandbox, event: &str) -> Vec<String> {
    let settings: Value = serde_json::from_str(&read(settings_file(sandbox))).unwrap();
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let entries = list(&settings["hooks"][event]).into_iter().flat_map(|g| list(&g["hooks"]));
    let program = regex::escape(&PROGRAM.replace('\\', "/")).replace('/', "/'?");
    let program = regex::Regex::new(&format!("'?(?:[A-Z]:)?{program}'?")).unwrap();
    entries.map(|e| program.replace(e["command"].as_str().unwrap(), "OURS").into_owned()).collect()
}

#[test]
fn our_hook_is_known_with_any_flags_and_only_it_is_removed() {
    let sandbox = unconfigured();
    for (command, left) in [
        ("sessnote", None),
        ("sessnote hook --folder Work", None),
        ("sessnote --vault='/my notes' hook", None),
        ("TZ=UTC nice -n 5 \"$HOME/bin/sessnote\" hook >>~/log 2>&1 || true", None),
        ("command -v sessnote >/dev/null && sessnote hook", None),
        ("bash -lc 'sessnote hook'", None),
        ("flock /tmp/notes.lock timeout -s KILL 5 sessnote hook", None),
        (r#"& "C:\My Tools\Sessnote.exe" hook"#, None),
        ("sessnote hook && ~/push.sh", Some("~/push.sh")),
        ("say done; sessnote hook", Some("say done")),
    ] {
        set_stop_hooks(&sandbox, &[command]);
        sandbox.ok(&["uninstall"]);
        assert_eq!(commands(&sandbox, "Stop"), Vec::from_iter(left), "{command}");
    }
    for command in ["tee ~/log | sessnote hook", "sessnote backfill --project hook"] {
        set_stop_hooks(&sandbox, &[command]);
        assert_has(&sandbox.ok(&["uninstall"]), &["still runs sessnote", command]);
        assert_eq!(commands(&sandbox, "Stop"), [command]);
    }
}

#[test]
fn a_command_that_only_mentions_us_is_neither_changed_nor_run() {
    let sandbox = unconfigured();
    let others = [
        "echo sessnote hook > ran",
        "echo x > ran # sessnote hook",
        "~/code/sessnote/notify hook",
        "cp ~/save_session_to_obsidian.py ran",
        "python3 lint.py save_session_to_obsidian.py",
    ];
    set_stop_hooks(&sandbox, &others);
    assert_has(&problems(&sandbox), &["not registered for Stop,"]);
    install(&sandbox, &[]);
    assert_eq!(problems(&sandbox), "");
    sandbox.ok(&["uninstall"]);
    assert_eq!(commands(&sandbox, "Stop"), others);
    assert!(!sandbox.home.join("ran").exists());
}

#[test]
fn a_copy_under_another_name_is_ours() {
    let sandbox = unconfigured();
    let copy = sandbox.root.join("notes").with_extension(std::env::consts::EXE_EXTENSION);
    // Linux may refuse to run a fresh copy, and Windows to delete a link to a running program.
    if cfg!(windows) || fs::hard_link(PROGRAM, &copy).is_err() {
        fs::copy(PROGRAM, &copy).unwrap();
    }
    let gone = "/gone/notes hook";
    set_stop_hooks(&sandbox, &[gone]);
    let arguments = ["install", "--yes", "--vault", text(&sandbox.vault)];
    finish(start(sandbox.command(&copy).args(arguments), "")).success();
    assert_eq!(commands(&sandbox, "Stop"), commands(&sandbox, "SessionEnd"));
    assert_eq!(problems(&sandbox), "");

    fs::remove_file(&copy).unwrap();
    assert_has(&problems(&sandbox), &["is missing"]);
    install(&sandbox, &[]);
    assert_eq!(commands(&sandbox, "Stop"), ["OURS hook"]);

    // An earlier release left no record of its name, and is known by the text in it.
    write(sandbox.home.join("older"), "\0Keeps one clean Obsidian note per Claude Code\0");
    set_stop_hooks(&sandbox, &["~/older hook"]);
    sandbox.ok(&["uninstall"]);
    assert_lacks(&read(settings_file(&sandbox)), &["hook"]);
}

#[test]
fn install_repairs_a_command_and_keeps_what_the_user_added() {
    let sandbox = unconfigured();
    let (plain, filed) = ("OURS hook", "TZ=UTC OURS hook --folder 'My Work'");
    for (before, stop, session_end) in [
        (&["TZ=UTC /old/sessnote hook --folder 'My Work'"][..], &[filed][..], filed),
        (&["& 'C:/a b/sessnote.exe' hook"], &[plain], plain),
        (&["sessnote hook --colour"], &[plain], plain),
        (&[r#""C:/a b/sessnote.exe" hook"#], &[plain], plain),
        (&["sessnote", "/old/sessnote hook; say done"], &["OURS hook; say done"], plain),
        (&["sessnote hook --vault /a", "sessnote hook"], &["OURS hook --vault /a", plain], plain),
    ] {
        set_stop_hooks(&sandbox, before);
        install(&sandbox, &[]);
        assert_eq!(commands(&sandbox, "Stop"), stop);
        assert_eq!(commands(&sandbox, "SessionEnd"), [session_end]);
        assert_has(&install(&sandbox, &[]), &["nothing to change"]);
    }
}

#[test]
fn a_command_chained_to_the_old_script_is_kept_and_doctor_does_not_run_it() {
    let sandbox = unconfigured();
    let chained = "python3 -u ~/bin/save_session_to_obsidian.py && echo pushed > ran";
    set_stop_hooks(&sandbox, &[chained]);
    install(&sandbox, &[]);
    assert_eq!(commands(&sandbox, "Stop"), ["OURS hook && echo pushed > ran"]);
    assert_eq!(problems(&sandbox), "");
    assert!(!sandbox.home.join("ran").exists());
    sandbox.ok(&["uninstall"]);
    assert_eq!(commands(&sandbox, "Stop"), ["echo pushed > ran"]);

    set_stop_hooks(&sandbox, &[chained]);
    install(&sandbox, &["--no-hooks"]);
    assert_eq!(commands(&sandbox, "Stop"), ["echo pushed > ran"]);
    set_stop_hooks(&sandbox, &["tee log | ~/save_session_to_obsidian.py"]);
    assert_has(&install(&sandbox, &["--no-hooks"]), &["until you take it out"]);
}

#[test]
fn a_repeated_key_is_refused_where_it_matters() {
    let sandbox = unconfigured();
    for repeated in [
        r#"{"hooks": {}, "h\u006foks": {}}"#,
        r#"{"hooks": {"Stop": [], "Stop": []}}"#,
        r#"{"hooks": {"Stop": [{"hooks": [], "hooks": []}]}}"#,
    ] {
        write(settings_file(&sandbox), repeated);
        let refusal = sandbox.run(&["install", "--yes", "--vault", text(&sandbox.vault)]).failure();
        assert_has(&refusal, &["is repeated"]);
        assert_eq!(read(settings_file(&sandbox)), repeated);
    }
    write(settings_file(&sandbox), r#"{"model": "a", "model": "b"}"#);
    install(&sandbox, &[]);
}

#[test]
fn a_broken_file_does_not_stop_the_rest_from_being_uninstalled() {
    let sandbox = unconfigured();
    install(&sandbox, &["--codex"]);
    write(settings_file(&sandbox), "{ // Mine.\n}");
    assert_has(&sandbox.run(&["uninstall"]).failure(), &["settings.json is not valid JSON"]);
    assert_lacks(&read(sandbox.home.join(".codex/hooks.json")), &["sessnote"]);
}

#[test]
fn a_file_keeps_its_byte_order_mark_and_line_ends() {
    let sandbox = unconfigured();
    let settings = "{\r\n  \"model\": \"é\"\r\n}\r\n";
    for saved in [format!("\u{feff}{settings}").into_bytes(), utf16(settings)] {
        write(settings_file(&sandbox), &saved);
        write(sandbox.config_file(), "\u{feff}# Mine\r\ntools = false\r\n");
        install(&sandbox, &[]);
        assert_eq!(fs::read(settings_file(&sandbox)).unwrap()[..4], saved[..4]);
        let config = read(sandbox.config_file());
        assert!(
            config.starts_with("\u{feff}# Mine\r\n") && config.ends_with("\"\r\n"),
            "{config:?}"
        );
        sandbox.ok(&["uninstall"]);
        assert_eq!(fs::read(settings_file(&sandbox)).unwrap(), saved);
    }
}

#[test]
fn interrupt_is_registered_only_while_every_recent_client_tolerates_it() {
    let sandbox = unconfigured();
    let use_client = |version: &str, day: i64| {
        let mut session = sandbox.session();
        session.now += day * 24 * 3600;
        session.turn(1).with("version", version.into()).save(0);
    };
    let is_registered = || {
        install(&sandbox, &[]);
        assert_eq!(problems(&sandbox), "");
        commands(&sandbox, "Interrupt") == ["OURS hook"]
    };
    assert!(!is_registered());
    use_client("2.1.99", 0);
    assert!(!is_registered());
    use_client("2.1.358", 3);
    assert!(!is_registered());
    use_client("2.1.101", 20);
    assert!(is_registered());
    use_client("2.1.100", 21);
    assert_has(&problems(&sandbox), &["so old that the Interrupt hook"]);
    assert!(!is_registered());
}
