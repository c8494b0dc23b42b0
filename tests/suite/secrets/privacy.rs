//! What must stay out of the vault, the state folder and the terminal.

use serde_json::json;

use crate::sandbox::*;

/// Built at run time, so that no scanner flags this file.
pub fn fake_secret(seed: u64) -> String {
    let mut dice = fastrand::Rng::with_seed(seed);
    std::iter::repeat_with(|| dice.alphanumeric()).take(36).collect()
}

#[test]
fn a_secret_reaches_nothing_from_anywhere() {
    let sandbox = Sandbox::new();
    let secret = fake_secret(1);
    let token = format!("ghp_{secret}");
    let mut session = sandbox.session();
    session
        .prompt(&format!("{}トークンは{token}です", "あ".repeat(40)))
        .with("gitBranch", token.clone().into());
    session.tool("Bash", json!({ "command": format!("{} {token}", "x".repeat(80)) }), "ok");
    session.tool(
        "Bash",
        json!({ "command": "git commit" }),
        &format!("[main 1234abc] Add {token}"),
    );
    session
        .tool("ExitPlanMode", json!({ "plan": token }), "ok")
        .edit(&token)
        .decide(&token, &token);
    session.reply(&format!("DB_PASSWORD={secret}")).stop(1);
    assert_lacks(&sandbox.stored(), &[&secret[..6]]);
    session.title(&token).end();
    assert_lacks(&sandbox.stored(), &[&secret[..6]]);
    session.note().has_once(&["DB_PASSWORD=⟨redacted: password⟩"]);
}

#[test]
fn the_config_adds_allows_and_switches_off() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", fake_secret(2));
    let mut session = sandbox.session();
    session.prompt(&format!("Ticket ACME-1234 has {token}")).reply("Seen.");
    sandbox
        .configure(&format!("[redact]\npatterns = ['ACME-\\d+']\nallow = ['^{}']", &token[..10]));
    session.stop(0);
    session.note().has_once(&[&format!("Ticket ⟨redacted: custom⟩ has {token}")]);
    sandbox.configure("[redact]\nenabled = false\npatterns = ['ACME']");
    assert_has(&sandbox.ok(&["export", "--stdout", &session.id]), &["ACME-1234"]);
}

#[test]
fn a_new_pattern_purges_a_leak_from_the_name_and_the_project_note() {
    let sandbox = Sandbox::new();
    sandbox.session().prompt("The code is swordfish").reply("Seen.").end();
    sandbox.configure("[redact]\npatterns = ['sword[f]ish']");
    sandbox.ok(&["backfill"]);
    assert_lacks(&sandbox.stored(), &["swordfish"]);
}

#[test]
fn excluded_projects_and_headless_runs_stay_out() {
    let sandbox = Sandbox::new();
    sandbox.configure("exclude = ['~/clients/*']\nheadless = false");
    let mut client = sandbox.session();
    client.cwd = text(&sandbox.home.join("clients/acme/api")).into();
    client.turn(1).stop(0);
    let mut script = sandbox.session();
    script.turn(1).with("entrypoint", "sdk-cli".into()).stop(0);
    assert_has(&sandbox.ok(&["backfill"]), &["2 skipped", "2 left out by your config"]);
    assert_lacks(&sandbox.stored(), &["Question", "acme"]);
    script.turn(2).with("entrypoint", "cli".into()).stop(0);
    script.note().has_once(&["Answer 1."]);
}

#[cfg(unix)]
#[test]
fn state_is_private_and_bounded_and_a_note_keeps_its_mode() {
    let sandbox = Sandbox::new();
    let session = sandbox.started();
    assert_eq!(mode(&session.note().path), mode(&sandbox.config_file()));
    set_mode(&session.note().path, 0o640);
    for n in 0..23 {
        session.note().edit("Answer 1.", &format!("Answer 1. {n}"));
        sandbox.ok(&["export", "--force", &session.id]);
    }
    assert_eq!(mode(&session.note().path), 0o640);
    assert_eq!(files(&sandbox.data().join("backups")).len(), 20);
    assert!(
        mode(&sandbox.state()) == 0o700
            && files(&sandbox.state()).iter().all(|path| mode(path) == 0o600)
    );

    let log = sandbox.state().join("hook.log");
    assert_lacks(&read(&log), &["Question", "First title"]);
    write(&log, "old\n".repeat(100_000));
    session.end();
    session.end();
    assert_eq!(read(&log).lines().count(), 1);
}
