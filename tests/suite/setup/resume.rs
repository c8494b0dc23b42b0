//! `resume`, against stand-ins for the agents.

use std::fs;
use std::time::{Duration, SystemTime};

use crate::sandbox::*;

/// Puts agents on the `PATH` that print their folder and arguments, and exit 7.
#[cfg(unix)]
fn add_stand_ins(sandbox: &Sandbox) {
    for agent in ["claude", "codex", "copilot"] {
        let path = sandbox.root.join("bin").join(agent);
        write(&path, format!("#!/bin/sh\npwd\nprintf '[%s]' {agent} \"$@\"\nexit 7\n"));
        set_mode(&path, 0o755);
    }
}

#[cfg(unix)]
#[test]
fn it_runs_the_agent_in_the_sessions_folder_and_no_value_reaches_a_shell() {
    let sandbox = Sandbox::new();
    add_stand_ins(&sandbox);
    let folder = sandbox.root.join("it's $(touch hit) `a`; b");
    fs::create_dir(&folder).unwrap();
    let mut session = sandbox.session();
    session.cwd = text(&folder).into();
    session.turn(1).stop(0);

    let expected = format!("{}\n[claude][--resume][{}][-p][a $b]", folder.display(), session.id);
    let output = sandbox.run(&["resume", &session.id[..8], "--", "-p", "a $b"]);
    assert_eq!((output.code, &output.stdout, &*output.stderr), (Some(7), &expected, ""));
    let line = sandbox.ok(&["resume", &session.id, "--print", "--", "-p", "a $b"]);
    assert_eq!(finish(start(sandbox.command("sh").args(["-c", &line]), "")).stdout, expected);
    assert!(!sandbox.home.join("hit").exists());
}

#[test]
fn a_note_cannot_supply_a_flag() {
    let sandbox = Sandbox::new();
    let session = sandbox.started();
    session.note().edit(&format!("session_id: {}", session.id), "session_id: a0 --danger");
    session.expire();
    let output = sandbox.run(&["resume", "a0", "--print"]);
    assert_eq!(output.stdout, "");
    assert_lacks(&output.failure(), &["--danger"]);
}

#[test]
fn an_expired_transcript_returns_byte_for_byte_with_a_new_time() {
    let sandbox = Sandbox::with_archive();
    let mut session = sandbox.started();
    let file = fs::File::options().write(true).open(session.path()).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_hours(24 * 40)).unwrap();
    drop(file);
    for is_compressed in [false, true] {
        let transcript = session.expire();
        if is_compressed {
            sandbox.ok(&["backfill"]);
        }
        let output = sandbox.run(&["resume", &session.id[..8], "--print"]);
        assert_has(&output.stderr, &["restored"]);
        assert_has(&output.success(), &[&format!("claude --resume {}", session.id)]);
        assert_eq!(read(session.path()), transcript);
        let age = session.path().metadata().unwrap().modified().unwrap().elapsed();
        assert!(age.unwrap_or_default() < Duration::from_hours(1));
    }
    session.turn(2).stop(0);
    assert_eq!(sandbox.archived().iter().map(read).collect::<Vec<_>>(), [read(session.path())]);
}

#[test]
fn nothing_is_restored_beside_or_over_another_copy() {
    let sandbox = Sandbox::with_archive();
    let session = sandbox.started();
    let first_line = session.expire().lines().next().unwrap().to_owned();
    let moved = sandbox.home.join(format!(".claude/projects/moved/{}.jsonl", session.id));
    write(&moved, &first_line);
    sandbox.ok(&["resume", &session.id, "--print"]);
    assert_eq!((read(moved), session.path().exists()), (first_line, false));
}

#[test]
fn every_file_of_a_codex_session_returns_to_its_own_path() {
    let sandbox = Sandbox::with_archive();
    let (original, home) = (source("testdata/codex-home"), sandbox.home.join(".codex"));
    for path in files(original.as_ref()) {
        write(home.join(path.strip_prefix(&original).unwrap()), fs::read(path).unwrap());
    }
    sandbox.ok(&["backfill"]);
    let contents = || -> Vec<_> {
        let of_session = files(&home).into_iter().filter(|path| text(path).contains("0000aa"));
        of_session.map(|path| (read(&path), path)).collect()
    };
    let before = contents();
    fs::remove_dir_all(home.join("sessions")).unwrap();
    fs::remove_dir_all(home.join("archived_sessions")).unwrap();
    assert_has(&sandbox.ok(&["backfill", "--force"]), &["0 created, 0 updated, 2 unchanged"]);
    let line = sandbox.ok(&["resume", "000000aa", "--print"]);
    assert_has(&line, &["codex resume 019f3140-0000-7000-8000-0000000000aa"]);
    assert_eq!((before.len(), contents()), (2, before));
}

#[test]
fn an_ambiguous_unknown_or_expired_id_is_explained() {
    let sandbox = Sandbox::new();
    let (noted, mut unnoted) = (sandbox.started(), sandbox.session());
    unnoted.turn(1).save(0);
    let refusal = |id: &str| sandbox.run(&["resume", id, "--print"]).failure();
    assert_has(&refusal("a0"), &["2 sessions", &noted.id, "First title", &unnoted.id]);
    assert_has(&refusal("ff"), &["sessnote log"]);
    noted.expire();
    assert_has(&refusal(&noted.id), &[&format!("sessnote show {}", noted.id), "--archive"]);
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn without_an_id_it_takes_the_latest_session_of_this_repository_and_branch() {
    let sandbox = Sandbox::new();
    let (repository, worktree) = (sandbox.root.join("billing"), sandbox.root.join("hotfix"));
    sandbox.git(&repository, &["init", "-b", "main"]);
    sandbox.git(&repository, &["commit", "--allow-empty", "-m", "Start"]);
    sandbox.git(&repository, &["worktree", "add", text(&worktree)]);
    let resume = || {
        let mut command = sandbox.command(PROGRAM);
        finish(start(command.current_dir(&repository).args(["resume", "--print"]), ""))
    };
    assert_has(&resume().failure(), &["no session"]);

    let elsewhere = sandbox.root.join("other/billing");
    let places =
        [(&repository, "main"), (&repository, "main"), (&worktree, "hotfix"), (&elsewhere, "main")];
    let mut ids = Vec::new();
    for (hour, (folder, branch)) in (0..).zip(places) {
        let mut session = sandbox.session();
        (session.cwd, session.now) = (text(folder).into(), session.now + 3600 * hour);
        session.turn(1).records.iter_mut().for_each(|record| record["gitBranch"] = branch.into());
        session.stop(0);
        ids.push(session.id);
    }
    assert_has(&resume().success(), &[&ids[1]]);
    sandbox.git(&repository, &["switch", "-c", "unused"]);
    assert_has(&resume().failure(), &["branch unused", &ids[2]]);

    sandbox.git(&repository, &["worktree", "remove", text(&worktree)]);
    sandbox.git(&repository, &["switch", "hotfix"]);
    let output = resume();
    assert_has(&output.stderr, &["hotfix is gone"]);
    assert_has(&output.success(), &[&ids[2], "billing"]);

    let mut moved_on = sandbox.session();
    (moved_on.cwd, moved_on.now) = (text(&repository).into(), moved_on.now + 3600 * 5);
    moved_on.prompt("Fix it.").with("gitBranch", "hotfix".into()).reply("Merged.").stop(0);
    assert_has(&resume().success(), &[&moved_on.id]);
}
