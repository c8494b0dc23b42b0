//! A session stays in the profile that it ran in, such as the folder that `CLAUDE_CONFIG_DIR` names.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::*;
use crate::transcript::Session;

fn in_profile(sandbox: &Sandbox, profile: &Path, arguments: &[&str], stdin: &str) -> Output {
    finish(start(sandbox.command(PROGRAM).env("CLAUDE_CONFIG_DIR", profile).args(arguments), stdin))
}

/// Plays a turn in `~/.claude-work`, and returns its transcript's path.
fn turn_at_work(sandbox: &Sandbox, session: &mut Session<'_>) -> PathBuf {
    let profile = sandbox.home.join(".claude-work");
    let transcript = profile.join(format!("projects/shop/{}.jsonl", session.id));
    session.turn(1).save(0);
    write(&transcript, session.expire());
    let mut payload = session.payload("Stop");
    payload["transcript_path"] = text(&transcript).into();
    assert_eq!(in_profile(sandbox, &profile, &["hook"], &payload.to_string()).success(), "");
    transcript
}

#[test]
fn resume_finds_a_session_in_another_profile_and_starts_the_agent_with_it() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    turn_at_work(&sandbox, &mut session);
    let output = sandbox.run(&["resume", &session.id, "--print"]);
    assert_eq!(output.code, Some(0));
    assert_has(&(output.stdout + &output.stderr), &["CLAUDE_CONFIG_DIR", ".claude-work"]);
}

#[test]
fn an_expired_session_returns_to_its_own_profile_only() {
    let sandbox = Sandbox::with_archive();
    let mut session = sandbox.session();
    let transcript = turn_at_work(&sandbox, &mut session);
    let original = read(&transcript);
    sandbox.ok(&["resume", &session.id, "--print"]);
    fs::remove_file(&transcript).unwrap();
    sandbox.ok(&["backfill"]);
    sandbox.ok(&["resume", &session.id, "--print"]);
    assert_eq!(read(&transcript), original);
    assert!(files(&sandbox.home.join(".claude")).is_empty());
}

#[test]
fn a_session_of_the_usual_profile_does_not_follow_the_variable() {
    let sandbox = Sandbox::with_archive();
    let session = sandbox.started();
    let original = session.expire();
    let work = sandbox.home.join(".claude-work");
    let output = in_profile(&sandbox, &work, &["resume", &session.id, "--print"], "");
    let unset = if cfg!(windows) { "must be unset" } else { "env -u CLAUDE_CONFIG_DIR claude" };
    assert_has(&(output.stdout + &output.stderr), &[unset]);
    assert_eq!((read(session.path()), work.exists()), (original, false));
}

#[test]
fn another_profiles_cleaned_transcript_is_read_and_not_the_archives() {
    let sandbox = Sandbox::with_archive();
    let mut session = sandbox.session();
    let transcript = turn_at_work(&sandbox, &mut session);
    let cleaned = read(&transcript).replace("Question 1.", "Cleaned.");
    fs::remove_file(&transcript).unwrap();
    write(&transcript, cleaned);
    sandbox.ok(&["backfill", "--force"]);
    assert_lacks(&session.note().text, &["Question 1."]);
}
