//! `doctor` knows when Codex or Copilot skips a registered hook, and when the plugin runs it.

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::sandbox::*;
use crate::setup::doctor::problems;
use crate::setup::install::{install, unconfigured};

fn codex_file(sandbox: &Sandbox, name: &str) -> PathBuf {
    sandbox.home.join(".codex").join(name)
}

fn codex_hooks(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&read(codex_file(sandbox, "hooks.json"))).unwrap()
}

/// Installs for Codex, and approves each hook as Codex records it.
fn approved() -> Sandbox {
    let sandbox = unconfigured();
    install(&sandbox, &["--codex"]);
    let hooks = codex_hooks(&sandbox);
    let mut config = String::new();
    for (event, name) in
        [("Stop", "stop"), ("Interrupt", "interrupt"), ("SessionEnd", "session_end")]
    {
        let entry = &hooks["hooks"][event][0]["hooks"][0];
        let entry = json!({
            "async": false, "command": entry["command"], "timeout": entry["timeout"], "type": "command",
        });
        let digest = Sha256::digest(json!({ "event_name": name, "hooks": [entry] }).to_string());
        let hash: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        let file = codex_file(&sandbox, "hooks.json");
        config += &format!("[hooks.state.'{}:{name}:0:0']\n", file.display());
        config += &format!("trusted_hash = 'sha256:{hash}'\n");
    }
    write(codex_file(&sandbox, "config.toml"), config);
    assert_has(&sandbox.ok(&["doctor"]), &["ok   codex hooks"]);
    assert_lacks(&install(&sandbox, &[]), &["approve"]);
    sandbox
}

#[test]
fn a_changed_or_shifted_entry_has_lost_its_approval() {
    let sandbox = approved();
    let mut changed = codex_hooks(&sandbox);
    let mut shifted = changed.clone();
    changed["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 20.into();
    let other = json!({ "hooks": [{ "type": "command", "command": "true" }] });
    shifted["hooks"]["SessionEnd"].as_array_mut().unwrap().insert(0, other);
    for hooks in [changed, shifted] {
        write(codex_file(&sandbox, "hooks.json"), hooks.to_string());
        assert_has(&problems(&sandbox), &["changed or moved since you approved", "start Codex"]);
    }
}

#[test]
fn a_missing_approval_is_a_fault_once_codex_has_run_without_it() {
    let sandbox = unconfigured();
    install(&sandbox, &["--codex"]);
    assert_eq!(problems(&sandbox), "");
    let hooks = File::options().write(true).open(codex_file(&sandbox, "hooks.json")).unwrap();
    hooks.set_modified(SystemTime::now() - Duration::from_hours(1)).unwrap();
    let rollout = "sessions/rollout-2026-07-05T08-00-00-019f3140-0000-7000-8000-0000000000aa.jsonl";
    write(codex_file(&sandbox, rollout), "");
    assert_has(&problems(&sandbox), &["Codex has run without your approval"]);
}

#[test]
fn a_setting_that_turns_codexs_hooks_off_is_named() {
    let sandbox = approved();
    let config = read(codex_file(&sandbox, "config.toml"));
    for (text, setting) in [
        (config.replacen("trusted_hash", "enabled = false\ntrusted_hash", 1), "enabled = false"),
        (format!("[features]\nhooks = false\n{config}"), "features.hooks = false"),
        (format!("features = {{ hooks = false }}\n{config}"), "features.hooks = false"),
    ] {
        write(codex_file(&sandbox, "config.toml"), text);
        assert_has(&problems(&sandbox), &[setting, "config.toml"]);
        assert_has(&install(&sandbox, &[]), &["will not run until you remove", setting]);
    }
}

#[test]
fn an_earlier_install_gains_interrupt_and_keeps_its_approvals() {
    let sandbox = approved();
    let current = codex_hooks(&sandbox);
    let mut earlier = current.clone();
    earlier["hooks"].as_object_mut().unwrap().shift_remove("Interrupt");
    write(codex_file(&sandbox, "hooks.json"), earlier.to_string());
    let config = read(codex_file(&sandbox, "config.toml"));
    let mut tables: Vec<_> = config.split("[hooks").collect();
    tables.retain(|table| !table.contains(":interrupt:"));
    write(codex_file(&sandbox, "config.toml"), tables.join("[hooks"));
    assert_has(&problems(&sandbox), &["not registered for Interrupt"]);

    assert_has(&install(&sandbox, &[]), &["add the Interrupt hook", "ask you to approve"]);
    assert_eq!(codex_hooks(&sandbox), current);
    assert_has(&sandbox.ok(&["doctor"]), &["todo codex hooks"]);
}

#[test]
fn copilots_hooks_can_be_turned_off_in_two_files() {
    let sandbox = unconfigured();
    install(&sandbox, &["--copilot"]);
    let settings = sandbox.home.join(".copilot/settings.json");
    write(&settings, "// Mine\n{\"disableAllHooks\": true}");
    assert_has(&problems(&sandbox), &["disabled by disableAllHooks", "settings.json"]);
    write(&settings, "{}");
    assert_eq!(problems(&sandbox), "");
    let own = sandbox.home.join(".copilot/hooks/sessnote.json");
    write(&own, read(&own).replacen('{', "{\"disableAllHooks\": true,", 1));
    assert_has(&problems(&sandbox), &["disabled by disableAllHooks", "sessnote.json"]);
}

#[cfg(unix)]
#[test]
fn the_plugin_counts_as_registered_and_is_not_doubled() {
    let sandbox = unconfigured();
    std::os::unix::fs::symlink(PROGRAM, sandbox.root.join("bin/sessnote")).unwrap();
    let plugins = json!({ "enabledPlugins": { "sessnote@sessnote": true } });
    write(sandbox.home.join(".copilot/settings.json"), plugins.to_string());
    let config = "[plugins.'sessnote@sessnote']\nenabled = true\n";
    write(codex_file(&sandbox, "config.toml"), config);
    install(&sandbox, &["--codex", "--copilot", "--skill"]);
    assert_eq!(files(&sandbox.home.join(".codex")).len(), 1);
    assert_eq!(files(&sandbox.home.join(".copilot")).len(), 1);
    let report = sandbox.ok(&["doctor"]);
    assert_has(&report, &["ok   copilot hooks registered in the plugin", "todo codex hooks"]);

    let approval =
        "[hooks.state.'sessnote@sessnote:hooks/hooks.json:stop:0:0']\ntrusted_hash = 'a'";
    write(codex_file(&sandbox, "config.toml"), format!("{config}{approval}"));
    assert_has(&sandbox.ok(&["doctor"]), &["ok   codex hooks   registered in the plugin"]);
    assert_has(&sandbox.ok(&["uninstall"]), &["enabled in Codex", "enabled in Copilot"]);
}
