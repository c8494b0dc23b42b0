//! `resume`, against stand-ins for the agents.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::json;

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

/// Writes a Codex rollout with one turn, which is a fork if it has a parent.
fn codex_rollout(sandbox: &Sandbox, id: &str, parent: Option<&str>) -> PathBuf {
    let mut meta = json!({ "id": id, "cwd": sandbox.home, "source": "cli" });
    if let Some(parent) = parent {
        meta["forked_from_id"] = parent.into();
        meta["history_base"] = json!({ "thread_id": parent, "end_ordinal_exclusive": 3 });
    }
    let records = [
        ("session_meta", meta),
        ("event_msg", json!({ "type": "user_message", "message": "Rename the cart." })),
        ("event_msg", json!({ "type": "agent_message", "message": "Renamed." })),
    ];
    let lines = records.map(|(kind, payload)| {
        format!(
            "{}\n",
            json!({ "timestamp": "2026-07-05T08:00:00Z", "type": kind, "payload": payload })
        )
    });
    let name = format!(".codex/sessions/2026/07/05/rollout-2026-07-05T08-00-00-{id}.jsonl");
    write(sandbox.home.join(&name), lines.concat());
    sandbox.home.join(name)
}

#[test]
fn a_codex_fork_gets_back_every_session_that_it_descends_from() {
    let sandbox = Sandbox::with_archive();
    let [first, second, fork] =
        ["aa", "bb", "cc"].map(|end| format!("019f3140-0000-7000-8000-0000000000{end}"));
    let paths = [
        codex_rollout(&sandbox, &first, None),
        codex_rollout(&sandbox, &second, Some(&first)),
        codex_rollout(&sandbox, &fork, Some(&second)),
    ];
    let originals = paths.each_ref().map(read);
    // Only the fork gets a note.
    sandbox.ok(&["export", &fork]);
    fs::remove_dir_all(sandbox.home.join(".codex/sessions")).unwrap();
    sandbox.ok(&["resume", &fork, "--print"]);
    assert_eq!(paths.each_ref().map(read), originals);

    fs::remove_file(&paths[0]).unwrap();
    sandbox.ok(&["archive", "remove", &first]);
    let refusal = sandbox.run(&["resume", &fork, "--print"]).failure();
    assert_has(&refusal, &["cannot continue this fork", &first]);
}

#[test]
fn of_two_copies_it_opens_the_one_that_went_furthest() {
    let sandbox = Sandbox::new();
    let [trial, checkout] = ["trial", "checkout"].map(|name| sandbox.root.join(name));
    let mut session = sandbox.session();
    let mut copies = Vec::new();
    for (turn, folder) in [(1, &trial), (2, &checkout)] {
        fs::create_dir(folder).unwrap();
        session.cwd = text(folder).into();
        session.turn(turn).save(0);
        let filed_under = text(folder).replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let copy =
            sandbox.home.join(format!(".claude/projects/{filed_under}/{}.jsonl", session.id));
        write(&copy, session.expire());
        copies.push(copy);
    }
    let line = sandbox.ok(&["resume", &session.id, "--print"]);
    assert_has(&line, &["checkout", &format!("claude --resume {}", session.id)]);

    // Started anywhere else, the client would take the stale copy or find none.
    fs::remove_dir(&checkout).unwrap();
    let line = sandbox.ok(&["resume", &session.id, "--print"]);
    assert_has(&line, &["-checkout", ".jsonl"]);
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
