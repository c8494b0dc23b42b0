//! The examples, the plugin and the README stay true.

use crate::sandbox::*;

#[expect(dead_code, reason = "its `main` is not ours")]
#[path = "../../examples/export.rs"]
mod example;

#[test]
fn the_example_config_sets_every_key() {
    let mut sandbox = Sandbox::new();
    sandbox.set("OBSIDIAN_VAULT_DIR", "");
    write(sandbox.config_file(), read(source("examples/config.toml")));
    let report = sandbox.json(&["doctor"]);
    let settings = report["settings"].as_array().unwrap();
    assert!(
        settings.len() > 10 && settings.iter().all(|setting| setting["source"] == "config"),
        "{report:#}"
    );
}

#[cfg(unix)]
#[test]
fn the_example_settings_and_crontab_are_what_install_writes() {
    let sandbox = crate::setup::install::unconfigured();
    crate::setup::install::install(&sandbox, &["--cron"]);
    let as_example = |path: &str| {
        let home = text(&sandbox.home).replace("100%", r"100'\%''");
        let written = read(sandbox.home.join(path)).replace(&format!("'{home}"), "/home/dev");
        written.replace(PROGRAM, "/home/dev/.cargo/bin/sessnote")
    };
    assert_eq!(as_example(".claude/settings.json"), read(source("examples/settings.json")));
    assert_has(&read(source("examples/crontab")), &[&as_example("crontab")]);
}

/// Runs the example's own code in a second copy of this test, which gives it a sandbox's home.
#[test]
fn the_library_example_exports() {
    if let Ok(vault) = std::env::var("EXAMPLE_VAULT") {
        return example::export(&vault, [source("testdata/cases/markup/transcript.jsonl")])
            .unwrap();
    }
    let sandbox = Sandbox::new();
    let mut copy = sandbox.command(std::env::current_exe().unwrap());
    copy.args(["--exact", "examples::the_library_example_exports"])
        .env("EXAMPLE_VAULT", &sandbox.vault);
    finish(start(&mut copy, "")).success();
    assert_eq!(sandbox.notes()[0].text, read(source("testdata/cases/markup/expected.md")));
}

#[cfg(unix)]
#[test]
fn the_plugin_runs_the_hook_or_says_how_to_get_it() {
    let mut sandbox = Sandbox::new();
    sandbox.set("CLAUDE_PLUGIN_ROOT", source("plugin"));
    sandbox.set("PATH", sandbox.root.join("bin"));
    let hooks: serde_json::Value =
        serde_json::from_str(&read(source("plugin/hooks/hooks.json"))).unwrap();
    std::os::unix::fs::symlink("/bin/sh", sandbox.root.join("bin/sh")).unwrap();
    let mut session = sandbox.session();
    session.turn(1).save(0);
    let fire = |event: &str| {
        let command = hooks["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
        finish(start(
            sandbox.command("/bin/sh").args(["-c", command]),
            session.payload(event).to_string(),
        ))
        .success()
    };
    let reply: serde_json::Value = serde_json::from_str(&fire("Stop")).unwrap();
    assert_has(reply["systemMessage"].as_str().unwrap(), &["cargo install"]);
    std::os::unix::fs::symlink(PROGRAM, sandbox.root.join("bin/sessnote")).unwrap();
    assert_eq!(["SessionStart", "Stop", "StopFailure", "SessionEnd"].map(fire).concat(), "");
    session.note().has_once(&["Answer 1."]);
}

#[cfg(unix)]
#[test]
fn the_readmes_show_real_output() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["export", &source("testdata/demo"), "--vault", "demo-vault"]);
    let file = "testdata/demo-project/src/invoice.rs";
    write(sandbox.home.join(file), read(source(file)));
    for readme in ["README.md", "README.ja.md"].map(source).map(read) {
        let console = readme.split_once("\n$ sessnote ").unwrap().1.split("```").next().unwrap();
        let (command, shown) = console.split_once('\n').unwrap();
        let printed = sandbox.ok(&command.split(' ').collect::<Vec<_>>());
        assert_eq!(printed, shown);
    }
}
