//! What the archive keeps, and that it serves as a source once the agent's own files are gone.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::sandbox::*;
use crate::transcript::Session;

/// Lists an archive's files, without the manifests.
fn transcripts_in(archive: &Path) -> Vec<PathBuf> {
    let mut paths = files(archive);
    paths.retain(|path| !path.ends_with("sessnote.json"));
    paths
}

impl Sandbox {
    pub fn with_archive() -> Self {
        let sandbox = Self::new();
        sandbox.configure("archive = true");
        sandbox
    }

    pub fn archived(&self) -> Vec<PathBuf> {
        transcripts_in(&self.data().join("archive"))
    }

    #[track_caller]
    pub fn only_archived(&self) -> PathBuf {
        let [path] = self.archived().try_into().unwrap();
        path
    }
}

impl Session<'_> {
    /// Deletes what the agent's cleanup would, and returns the transcript's text.
    pub fn expire(&self) -> String {
        let transcript = read(self.path());
        fs::remove_dir_all(self.path().with_extension("")).ok();
        fs::remove_file(self.path()).unwrap();
        transcript
    }
}

#[test]
fn it_is_off_until_asked_for_and_then_a_backfill_fills_it() {
    let sandbox = Sandbox::new();
    let session = sandbox.started();
    sandbox.ok(&["backfill"]);
    assert!(sandbox.archived().is_empty());
    assert_has(&sandbox.ok(&["archive"]), &["0 sessions", "install --archive"]);

    sandbox.configure("archive = true");
    sandbox.ok(&["backfill", "--dry-run"]);
    sandbox.ok(&["export", "--stdout", &session.id]);
    assert!(sandbox.archived().is_empty());
    for _ in 0..2 {
        sandbox.ok(&["backfill"]);
        assert!(same_file::is_same_file(sandbox.only_archived(), session.path()).unwrap());
        assert_has(&sandbox.ok(&["archive"]), &["1 session,", "takes no space"]);
        #[cfg(unix)]
        assert_eq!(mode(&sandbox.data().join("archive")), 0o700);
        fs::remove_dir_all(sandbox.data().join("archive")).unwrap();
    }
}

#[test]
fn doctor_suggests_it_install_turns_it_on_and_uninstall_leaves_it() {
    let sandbox = Sandbox::new();
    let session = sandbox.started();
    let doctor = || sandbox.run(&["doctor"]).stdout;
    assert_lacks(&doctor(), &["--archive"]);
    let weeks_ago = SystemTime::now() - Duration::from_hours(24 * 25);
    fs::File::options().write(true).open(session.path()).unwrap().set_modified(weeks_ago).unwrap();
    assert_has(&doctor(), &["1 transcript will expire", "install --archive"]);

    sandbox.ok(&["install", "--archive", "--yes", "--no-backfill"]);
    assert_has(&doctor(), &["1 session not kept yet"]);
    sandbox.ok(&["install", "--yes"]);
    assert_lacks(&doctor(), &["not kept yet", "--archive"]);
    assert_has(&sandbox.ok(&["uninstall"]), &[text(&sandbox.data().join("archive"))]);
    assert_eq!(read(sandbox.only_archived()), read(session.path()));
}

#[cfg(unix)]
#[test]
fn what_the_commands_show() {
    let sandbox = Sandbox::with_archive();
    let mut session = sandbox.session();
    session.cwd = "/gone/dev/shop".into();
    session.turn(1).title("First title").stop(0);
    let id = &session.id[..8];
    let mut screens =
        vec![sandbox.screen(&["archive"]), sandbox.screen(&["resume", id, "--print"])];
    session.expire();
    let commands = [
        &["archive", "prune", "--before", "2025-08-01", "--dry-run"][..],
        &["resume", id, "--print", "--", "--model", "opus"],
        &["archive", "remove", id],
        &["archive", "remove", id],
        &["resume", "ffff"],
        &["resume"],
        &["resume", "--help"],
        &["archive", "--help"],
    ];
    screens.extend(commands.map(|arguments| sandbox.screen(arguments)));
    insta::assert_snapshot!(screens.join("\n"));
}

#[test]
fn an_expired_session_is_compressed_and_still_exported() {
    let sandbox = Sandbox::with_archive();
    let mut session = sandbox.started();
    session.prompt("The door code is zebra.").reply("Noted.").stop(0);
    let transcript = session.expire();
    assert_has(&sandbox.ok(&["backfill"]), &["1 unchanged"]);
    let kept = sandbox.only_archived();
    assert!(text(&kept).ends_with(".jsonl.zst"));
    assert!(kept.metadata().unwrap().len() < transcript.len() as u64 / 2);
    #[cfg(unix)]
    assert_eq!(mode(&kept), 0o600);

    sandbox.configure("archive = true\ntags = ['new']");
    assert_has(&sandbox.ok(&["backfill"]), &["1 updated"]);
    session.note().edit("Answer 1.", "Answer 1. Mine.");
    sandbox.configure("[redact]\npatterns = ['zebra']");
    sandbox.ok(&["export", "--force", &session.id[..8]]);
    assert_lacks(&session.note().text, &["zebra"]);

    fs::remove_file(session.note().path).unwrap();
    fs::remove_dir_all(sandbox.state()).unwrap();
    assert_has(&sandbox.ok(&["backfill"]), &["1 deleted note"]);
    sandbox.ok(&["export", &session.id]);
    session.note().has_once(&["Answer 1.", "Noted."]);
}

#[test]
fn a_subagents_files_are_kept_read_and_restored_with_their_session() {
    let sandbox = Sandbox::with_archive();
    let (mut session, mut subagent) = (sandbox.session(), sandbox.session());
    let call = format!("toolu_{}", session.turn(1).now);
    session.tool("Agent", json!({ "description": "Fix it" }), "Done").reply("Fixed.");
    let subagents = session.path().with_extension("").join("subagents");
    let steps = subagent.edit("cart.rs").records.iter().map(|record| format!("{record}\n"));
    let steps = steps.collect::<String>().replace(&subagent.id, &session.id);
    write(subagents.join("agent-a1.jsonl"), steps);
    write(subagents.join("agent-a1.meta.json"), json!({ "toolUseId": call }).to_string());
    session.end();
    let agents_files = || Vec::from_iter(files(&sandbox.home.join(".claude")).iter().map(read));
    let (originals, note) = (agents_files(), session.note());
    assert_has(&note.text, &["cart.rs"]);

    session.expire();
    fs::remove_file(&note.path).unwrap();
    sandbox.ok(&["backfill"]);
    let compressed = sandbox.archived().into_iter().filter(|path| text(path).ends_with(".zst"));
    assert_eq!(compressed.count(), 2);
    sandbox.ok(&["export", &session.id]);
    assert_eq!(session.note().text, note.text);
    sandbox.ok(&["resume", &session.id, "--print"]);
    assert_eq!(agents_files(), originals);
}

#[test]
fn a_shortened_or_replaced_transcript_shrinks_nothing() {
    let sandbox = Sandbox::with_archive();
    let mut session = sandbox.started();
    session.turn(2).turn(3).stop(0);
    let whole = read(session.path());
    sandbox.ok(&["export", &session.save(5)]);
    assert_eq!(read(sandbox.only_archived()), whole);

    session.records.drain(..9);
    for n in [4, 5] {
        session.turn(n).stop(0);
    }
    assert!(read(sandbox.only_archived()).starts_with(&whole));
    session.expire();
    fs::remove_file(session.note().path).unwrap();
    sandbox.ok(&["export", &session.id]);
    session.note().has_once(&["Answer 1.", "Answer 3.", "Answer 4.", "Answer 5."]);
}

#[test]
fn a_rewritten_transcript_is_kept_beside_the_old_one() {
    let sandbox = Sandbox::with_archive();
    let mut session = sandbox.started();
    let old = read(session.path());
    session.records[0]["message"]["content"] = "Another question.".into();
    session.end();
    let kept: Vec<_> = sandbox.archived().iter().map(read).collect();
    assert_eq!(kept, [read(session.path()), old]);
}

#[test]
fn a_moved_transcript_is_followed() {
    let sandbox = Sandbox::with_archive();
    let session = sandbox.started();
    let worktree = sandbox.home.join(".claude/projects/worktree");
    fs::rename(session.path().parent().unwrap(), &worktree).unwrap();
    let moved = worktree.join(session.path().file_name().unwrap());
    sandbox.ok(&["export", text(&moved)]);
    assert!(sandbox.only_archived().parent().unwrap().ends_with("projects/worktree"));
}

#[test]
fn sessions_without_a_note_are_not_kept() {
    let sandbox = Sandbox::with_archive();
    let before = sandbox.started();
    sandbox.configure("archive = true\nexclude = ['shop']");
    sandbox.session().turn(1).stop(0);
    sandbox.session().title("No conversation").end();
    assert_has(text(&sandbox.only_archived()), &[&before.id]);
    sandbox.ok(&["backfill"]);
    assert!(sandbox.archived().is_empty());
}

#[test]
fn it_is_never_in_the_vault_or_the_state_folder() {
    let sandbox = Sandbox::new();
    for (folder, name) in [(sandbox.vault.clone(), "vault"), (sandbox.state(), "state folder")] {
        let folder = folder.join("kept");
        sandbox.configure(&format!("archive = true\narchive_dir = '{}'", folder.display()));
        let mut session = sandbox.session();
        assert_has(&session.turn(1).stop(0), &[&format!("must not be inside the {name}")]);
        session.note().has_once(&["Answer 1."]);
        assert_has(&sandbox.run(&["archive"]).failure(), &["archive_dir"]);
        assert!(!folder.exists());
    }
}

#[test]
fn remove_and_prune_delete_only_what_they_name() {
    let sandbox = Sandbox::with_archive();
    let (old, mut named, mut recent) = (sandbox.started(), sandbox.started(), sandbox.session());
    recent.now += 40 * 86_400;
    recent.turn(1).stop(0);
    old.expire();
    let foreign = sandbox.data().join("archive/claude/mine/projects/shop/notes.jsonl");
    write(&foreign, read(named.path()));

    assert_has(&sandbox.run(&["archive", "remove", "a0"]).failure(), &["3 sessions", &old.id]);
    assert_has(&sandbox.run(&["archive", "remove", "ff"]).failure(), &["no session"]);
    assert_has(&sandbox.run(&["archive", "prune", "--before", "then"]).failure(), &["--before"]);
    let dry = sandbox.ok(&["archive", "prune", "--before", "2025-08-01", "--dry-run"]);
    assert_has(&dry, &["Would remove 2 sessions", &old.id, &named.id]);
    sandbox.ok(&["archive", "remove", &named.id, "--dry-run"]);
    assert_eq!(sandbox.archived().len(), 4);

    assert_has(&sandbox.ok(&["archive", "remove", &named.id]), &["Removed 1 session"]);
    sandbox.ok(&["archive", "prune", "--before", "2025-08-01"]);
    sandbox.ok(&["backfill", "--force"]);
    let [kept, untouched] = sandbox.archived().try_into().unwrap();
    assert_has(text(&kept), &[&recent.id]);
    assert_eq!((untouched, sandbox.notes().len()), (foreign, 3));

    named.turn(2).stop(0);
    assert_has(&sandbox.ok(&["archive"]), &["2 sessions"]);
}

/// `/dev/shm` is another file system, so no hard link can lead there.
#[cfg(target_os = "linux")]
#[test]
fn without_links_only_what_is_new_is_copied_and_a_full_disk_spoils_nothing() {
    use std::os::unix::fs::MetadataExt;

    let (sandbox, elsewhere) = (Sandbox::new(), tempfile::tempdir_in("/dev/shm").unwrap());
    sandbox.configure(&format!("archive = true\narchive_dir = '{}'", elsewhere.path().display()));
    let mut session = sandbox.started();
    let [kept] = transcripts_in(elsewhere.path()).try_into().unwrap();
    let inode = kept.metadata().unwrap().ino();
    session.turn(2).stop(0);
    let whole = read(session.path());
    assert_eq!((read(&kept), mode(&kept)), (whole.clone(), 0o600));

    session.tool("Read", serde_json::json!({}), &"x".repeat(100_000)).turn(3).save(0);
    let mut limited = sandbox.command("sh");
    limited.args(["-c", "ulimit -f 100; exec \"$0\" hook", PROGRAM]);
    let said = finish(start(&mut limited, session.payload("Stop").to_string())).success();
    assert_has(&said, &["cannot keep the transcript"]);
    session.note().has_once(&["Answer 3."]);
    assert_eq!(read(&kept), whole);

    // As after a kill halfway through a line.
    write(&kept, &read(session.path())[..whole.len() + 9]);
    sandbox.ok(&["backfill"]);
    assert_eq!((read(&kept), kept.metadata().unwrap().ino()), (read(session.path()), inode));
}
