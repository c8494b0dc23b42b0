//! What `install`, `uninstall` and `doctor` show.

use insta::assert_snapshot;
use serde_json::json;

use crate::sandbox::*;
use crate::setup::install::{install, unconfigured};

/// A first-time user with one session, whose language does not depend on the system's.
fn newcomer() -> Sandbox {
    let sandbox = unconfigured();
    sandbox.configure("language = \"en\"\n");
    sandbox.session().turn(1).save(0);
    sandbox
}

/// `doctor` without the list of settings, which grows with every feature.
fn checks(sandbox: &Sandbox) -> String {
    sandbox.screen(&["doctor"]).split_once("\n\n").unwrap().1.to_owned()
}

#[test]
fn help() {
    let sandbox = Sandbox::new();
    let help = ["install", "uninstall", "doctor"].map(|name| sandbox.screen(&[name, "--help"]));
    assert_snapshot!(help.join("\n"));
}

#[test]
fn installing_and_uninstalling() {
    let sandbox = newcomer();
    let vault = text(&sandbox.vault);
    let screens = [
        &["install", "--vault", vault, "--dry-run"][..],
        &["install", "--vault", vault, "--yes", "--codex", "--recall", "--keep-transcripts", "90"],
        &["install", "--yes"],
        &["uninstall", "--dry-run"],
        &["uninstall"],
        &["uninstall"],
    ];
    assert_snapshot!(screens.map(|arguments| sandbox.screen(arguments)).join("\n"));
}

#[test]
fn errors() {
    let sandbox = newcomer();
    let vault = text(&sandbox.vault);
    let mistakes = [
        &["install"][..],
        &["install", "--vault", vault],
        &["install", "--vault", "/no/such/vault", "--yes"],
        &["install", "--cron", "--schedule"],
        &["install", "--keep-transcripts", "0"],
    ];
    let mut screens = mistakes.map(|arguments| sandbox.screen(arguments)).to_vec();
    install(&sandbox, &[]);
    for broken in ["{\n  \"hooks\": {},\n}", r#"{"hooks": {}, "hooks": {}}"#, "[]"] {
        write(sandbox.home.join(".codex/hooks.json"), broken);
        screens.push(sandbox.screen(&["install", "--codex", "--yes"]));
    }
    screens.push(sandbox.screen(&["uninstall"]));
    assert_snapshot!(screens.join("\n"));
}

#[test]
fn doctor_before_and_after_installing() {
    let sandbox = newcomer();
    let before = checks(&sandbox);
    install(&sandbox, &[]);
    sandbox.started();
    assert_snapshot!([before, checks(&sandbox)].join("\n"));
}

#[test]
fn doctor_with_faults() {
    let sandbox = newcomer();
    install(&sandbox, &["--codex", "--cron"]);
    let hooks = [
        json!({ "command": format!("'{PROGRAM}' hook --colour") }),
        json!({ "command": "python3 ~/save_session_to_obsidian.py" }),
    ];
    let settings = json!({ "hooks": { "Stop": [{ "hooks": hooks }] }, "disableAllHooks": true });
    write(sandbox.home.join(".claude/settings.json"), settings.to_string());
    sandbox.session().turn(1).save(0);
    assert_snapshot!(checks(&sandbox));
}

#[test]
fn an_interactive_install_offers_each_agent_that_it_finds() {
    let sandbox = newcomer();
    let vaults = json!({ "vaults": { "a": { "path": sandbox.vault } } });
    write(sandbox.home.join(".config/obsidian/obsidian.json"), vaults.to_string());
    write(sandbox.home.join(".codex/config.toml"), "");
    write(sandbox.home.join(".copilot/config.json"), "{}");
    let dialogue = [
        ("Which vault?", "7"),
        ("Which vault?", ""),
        ("Codex", "y"),
        ("Copilot", "y"),
        ("Add the skill", "y"),
        ("archive on", "y"),
        ("Make these", ""),
    ];
    let (screen, code) = sandbox.converse(&["install"], &dialogue);
    assert_snapshot!(screen);
    assert_eq!((code, sandbox.notes().len()), (Some(0), 1));
    assert_has(&read(sandbox.home.join(".codex/hooks.json")), &["SessionEnd"]);
    assert_eq!(sandbox.archived().len(), 1);
    assert!(sandbox.home.join(".copilot/skills/session-notes/SKILL.md").exists());
    assert_has(&sandbox.converse(&["install"], &[]).0, &["nothing to change"]);
}

#[test]
fn an_interactive_install_takes_no_for_an_answer() {
    let sandbox = newcomer();
    write(sandbox.home.join(".codex/config.toml"), "");
    let dragged_in = format!("'{}' ", text(&sandbox.vault));
    let before = sandbox.stored();
    let mut dialogue = [
        ("Which folder", &*dragged_in),
        ("Codex", "n"),
        ("Add the skill", ""),
        ("archive on", ""),
        ("Make these", "n"),
    ];
    assert_eq!((sandbox.converse(&["install"], &dialogue).1, sandbox.stored()), (Some(1), before));
    dialogue[4].1 = "yes";
    assert_eq!((sandbox.converse(&["install"], &dialogue).1, sandbox.notes().len()), (Some(0), 1));
    assert!(!sandbox.home.join(".codex/hooks.json").exists());
    assert_has(&read(sandbox.config_file()), &["archive = false"]);
    assert!(!sandbox.home.join(".claude/skills").exists());
    assert_has(&sandbox.converse(&["install"], &[("Codex", "n")]).0, &["nothing to change"]);
}
