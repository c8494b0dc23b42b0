//! `sessnote install` and `uninstall`.

use serde_json::{Value, json};

use crate::sandbox::*;

const SETTINGS: &str = r#"{
    "zeta": 1e3,
    "hooks": {
        "Stop": [
            {"hooks": [{"type": "command", "command": "say done"}]}
        ]
    },
    "alpha": 12345678901234567890123
}
"#;

/// A sandbox whose vault is known only from what `install` is told.
pub fn unconfigured() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.set("OBSIDIAN_VAULT_DIR", "");
    sandbox
}

pub fn install(sandbox: &Sandbox, flags: &[&str]) -> String {
    sandbox.ok(&[&["install", "--vault", text(&sandbox.vault), "--yes"], flags].concat())
}

fn settings(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&read(sandbox.home.join(".claude/settings.json"))).unwrap()
}

#[test]
fn it_registers_backfills_and_leaves_no_trace_when_undone() {
    let sandbox = unconfigured();
    let path = sandbox.home.join(".claude/settings.json");
    write(&path, SETTINGS);
    sandbox.session().turn(1).save(0);
    assert_has(&install(&sandbox, &["--dry-run"]), &["add the Stop hook"]);
    assert_eq!((read(&path), sandbox.notes().len()), (SETTINGS.to_owned(), 0));

    assert_has(&install(&sandbox, &[]), &["1 created", "obsidian://open?path="]);
    assert_eq!(read(path.with_extension("json.sessnote-backup")), SETTINGS);
    let installed = read(&path);
    assert_has(
        &installed,
        &[
            "1e3",
            "12345678901234567890123",
            "say done",
            "StopFailure",
            "SessionEnd",
            "\"timeout\": 10",
        ],
    );
    assert_has(&install(&sandbox, &[]), &["nothing to change"]);
    assert_eq!(read(&path), installed);

    sandbox.ok(&["uninstall"]);
    assert_eq!(read(&path), SETTINGS);
    assert_eq!(read(path.with_extension("json.sessnote-backup")), SETTINGS);
    assert_eq!(read(path.with_extension("json.sessnote-backup-2")), installed);
    assert_has(&sandbox.ok(&["search"]), &["Question 1."]);
}

#[test]
fn it_replaces_the_old_script_and_follows_a_moved_binary() {
    let sandbox = unconfigured();
    let hooks = json!([
        { "command": "python3 ~/save_session_to_obsidian.py" },
        { "command": "'/old place/sessnote' hook" },
        { "command": "sessnote-lookalike hook" },
    ]);
    write(
        sandbox.home.join(".claude/settings.json"),
        json!({ "hooks": { "Stop": [{ "hooks": hooks }] }, "cleanupPeriodDays": 90 }).to_string(),
    );
    assert_has(
        &install(&sandbox, &["--keep-transcripts", "60"]),
        &["replace save_session_to_obsidian.py", "point the Stop hook"],
    );
    let after = settings(&sandbox);
    assert_eq!(
        after["hooks"]["Stop"][0]["hooks"][0]["command"],
        after["hooks"]["SessionEnd"][0]["hooks"][0]["command"]
    );
    assert_eq!(after["cleanupPeriodDays"], 90);
    install(&sandbox, &["--keep-transcripts", "365"]);
    sandbox.ok(&["uninstall"]);
    assert_eq!(
        settings(&sandbox),
        json!({ "hooks": { "Stop": [{ "hooks": [hooks[2]] }] }, "cleanupPeriodDays": 365 })
    );
}

#[test]
fn invalid_settings_are_refused_before_anything_is_written() {
    let sandbox = unconfigured();
    let config = read(sandbox.config_file());
    for (broken, cause) in [
        ("{\n  \"a\": 1,\n}", "line 3"),
        ("{\"hooks\": {\"Stop\": 1}}", "hooks.Stop is not a list"),
        ("{\"hooks\": []}", "hooks is not an object"),
    ] {
        write(sandbox.home.join(".claude/settings.json"), broken);
        assert_has(
            &sandbox.run(&["install", "--vault", text(&sandbox.vault), "--yes"]).failure(),
            &[cause],
        );
        assert_eq!(
            (read(sandbox.home.join(".claude/settings.json")), read(sandbox.config_file())),
            (broken.into(), config.clone())
        );
    }
}

#[test]
fn without_a_terminal_it_names_the_missing_flag() {
    let sandbox = unconfigured();
    assert_has(&sandbox.run(&["install"]).failure(), &["--vault"]);
    assert_has(&sandbox.run(&["install", "--vault", text(&sandbox.vault)]).failure(), &["--yes"]);
    let vaults = json!({
        "vaults": { "a": { "path": sandbox.vault }, "b": { "path": sandbox.root.join("gone") } },
    });
    write(
        sandbox.home.join(".var/app/md.obsidian.Obsidian/config/obsidian/obsidian.json"),
        vaults.to_string(),
    );
    assert_has(&sandbox.ok(&["install", "--yes"]), &["My Vault"]);
}

#[test]
fn the_config_keeps_its_comments_and_learns_of_dataview() {
    let mut sandbox = unconfigured();
    sandbox.set("LANG", "ja_JP.UTF-8");
    sandbox.configure("# Mine\nvault = '/old' # moved\n\n[redact]\nenabled = true\n");
    write(sandbox.vault.join(".obsidian/community-plugins.json"), r#"["dataview"]"#);
    install(&sandbox, &["--recall"]);
    let config = read(sandbox.config_file());
    assert_has(
        &config,
        &["# Mine\nvault = ", " # moved\n", "dataview = true\nrecall = true\n\n[redact]"],
    );
    assert!(config.contains("language = \"ja\"") || !cfg!(target_os = "linux"));
    assert!(settings(&sandbox)["hooks"]["SessionStart"].is_array());
}

#[test]
fn codex_gets_its_entry_last_and_no_approval() {
    let sandbox = unconfigured();
    let (path, before) = (
        sandbox.home.join(".codex/hooks.json"),
        r#"{"hooks": {"Stop": [{"hooks": [{"command": "first"}]}]}}"#,
    );
    write(&path, before);
    assert_has(&install(&sandbox, &["--codex"]), &["Codex will ask you to approve"]);
    let after: Value = serde_json::from_str(&read(&path)).unwrap();
    assert_has(after["hooks"]["Stop"][1]["hooks"][0]["command"].as_str().unwrap(), &["sessnote"]);
    assert!(!sandbox.home.join(".codex/config.toml").exists());
    assert_has(&sandbox.ok(&["doctor"]), &["todo codex hooks", "waiting for your approval"]);
    sandbox.ok(&["uninstall"]);
    assert_eq!(
        serde_json::from_str::<Value>(&read(&path)).unwrap(),
        serde_json::from_str::<Value>(before).unwrap()
    );
}

#[cfg(unix)]
#[test]
fn a_symlink_to_dotfiles_and_its_mode_stay() {
    let sandbox = unconfigured();
    let (link, real) =
        (sandbox.home.join(".claude/settings.json"), sandbox.home.join("dotfiles/claude.json"));
    write(&real, "\u{feff}{}");
    set_mode(&real, 0o600);
    std::os::unix::fs::symlink(&real, &link).unwrap();
    install(&sandbox, &[]);
    assert!(link.is_symlink() && read(&real).contains("SessionEnd"));
    assert_eq!((mode(&real), files(&sandbox.home.join("dotfiles")).len()), (0o600, 1));
}

#[cfg(unix)]
#[test]
fn the_cron_line_works_in_a_bare_environment() {
    let mut sandbox = unconfigured();
    let claude = sandbox.root.join("it's 50% claude");
    std::fs::remove_file(sandbox.config_file()).unwrap();
    sandbox.set("CLAUDE_CONFIG_DIR", &claude);
    sandbox.set("TZ", "HST10");
    let table = sandbox.home.join("crontab");
    write(&table, "0 0 * * * mine");
    install(&sandbox, &["--cron"]);
    install(&sandbox, &["--cron"]);
    let mut session = sandbox.session();
    write(
        claude.join(format!("projects/shop/{}.jsonl", session.id)),
        read(session.turn(1).save(0)),
    );

    let installed = read(&table);
    let ["0 0 * * * mine", line] = installed.lines().collect::<Vec<_>>()[..] else {
        panic!("{installed}")
    };
    assert_eq!(line.matches('%').count(), line.matches("\\%").count());
    let command = line.splitn(6, ' ').last().unwrap().replace("\\%", "%");
    assert_eq!(
        finish(start(sandbox.command("env").args(["-i", "/bin/sh", "-c", &command]), "")).success(),
        ""
    );
    assert!(session.note().name().starts_with("2025-07-02"));
    sandbox.ok(&["uninstall"]);
    assert_eq!(read(&table), "0 0 * * * mine\n");
}

#[test]
fn a_vault_in_the_agents_environment_is_pointed_out() {
    let sandbox = unconfigured();
    let settings = json!({ "env": { "OBSIDIAN_VAULT_DIR": "/other" } });
    write(sandbox.home.join(".claude/settings.json"), settings.to_string());
    assert_has(&install(&sandbox, &[]), &["will use /other until you remove"]);
}

#[cfg(unix)]
#[test]
fn cron_and_codex_follow_a_moved_binary() {
    let sandbox = unconfigured();
    install(&sandbox, &["--cron", "--codex"]);
    let paths = ["crontab", ".codex/hooks.json", ".claude/settings.json"]
        .map(|path| sandbox.home.join(path));
    assert_install_follows_a_moved_binary(&sandbox, &paths);
}

/// Points the files at another binary, and checks that installing again restores them.
#[cfg(unix)]
#[track_caller]
pub fn assert_install_follows_a_moved_binary(sandbox: &Sandbox, paths: &[std::path::PathBuf]) {
    let before: Vec<_> = paths.iter().map(read).collect();
    for path in paths {
        write(path, read(path).replace(PROGRAM, "/old/sessnote"));
    }
    install(sandbox, &[]);
    assert_eq!(paths.iter().map(read).collect::<Vec<_>>(), before);
}

#[cfg(unix)]
#[test]
fn hooks_and_the_schedule_get_the_link_that_outlasts_an_upgrade() {
    let sandbox = unconfigured();
    let link = sandbox.root.join("bin/sessnote");
    std::os::unix::fs::symlink(PROGRAM, &link).unwrap();
    let adapted = json!([{ "hooks": [{ "command": format!("'{PROGRAM}' hook; say done") }] }]);
    let arguments = ["install", "--yes", "--cron", "--vault", text(&sandbox.vault)];
    for started_as in ["sessnote", text(&link), "../bin/sessnote", PROGRAM] {
        let before = json!({ "hooks": { "Stop": adapted } });
        write(sandbox.home.join(".claude/settings.json"), before.to_string());
        let mut shell = sandbox.command("sh");
        shell.args(["-c", r#"exec "$0" "$@""#, started_as]).args(arguments);
        finish(start(&mut shell, "")).success();
        for file in [".claude/settings.json", "crontab"] {
            assert_has(&read(sandbox.home.join(file)), &[text(&link)]);
            assert_lacks(&read(sandbox.home.join(file)), &[PROGRAM]);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_path_in_a_package_runners_cache_is_refused() {
    let sandbox = unconfigured();
    let cached = sandbox.home.join(".npm/_npx/4f2a/node_modules/.bin/sessnote");
    std::fs::create_dir_all(cached.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(PROGRAM, &cached).unwrap();
    let arguments = ["install", "--yes", "--vault", text(&sandbox.vault)];
    let refusal = finish(start(sandbox.command(&cached).args(arguments), "")).failure();
    assert_has(&refusal, &["the cache of `npx`", "install sessnote for good"]);
    assert!(!sandbox.home.join(".claude/settings.json").exists());
}

#[cfg(unix)]
#[test]
fn under_wsl_the_link_to_obsidian_has_the_windows_path() {
    let mut sandbox = unconfigured();
    sandbox.set("WSL_DISTRO_NAME", "Ubuntu");
    let link = "obsidian://open?path=%5C%5Cwsl.localhost%5CUbuntu%5C";
    assert_has(&install(&sandbox, &[]), &[link, "%5CMy%20Vault"]);
}
