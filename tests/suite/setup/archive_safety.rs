//! The archive restores nothing that is damaged, and records nothing once it is off.

use std::fs;
use std::io::Write;

use serde_json::json;

use crate::sandbox::*;
use crate::transcript::Session;

/// Adds a turn to the transcript in place, as the agent does, so that a hard link sees it too.
fn append_turn(session: &mut Session<'_>, prompt: &str) {
    let known = session.records.len();
    session.prompt(prompt).reply("Noted.");
    let mut file = fs::File::options().append(true).open(session.path()).unwrap();
    for record in &session.records[known..] {
        writeln!(file, "{record}").unwrap();
    }
}

fn stop_hook(sandbox: &Sandbox, session: &Session<'_>) {
    assert_eq!(sandbox.pipe(&["hook"], session.payload("Stop").to_string()).success(), "");
}

#[test]
fn no_flipped_bit_is_restored_or_exported() {
    let sandbox = Sandbox::with_archive();
    let mut session = sandbox.started();
    session.turn(2).turn(3).end();
    let transcript = session.expire();
    sandbox.ok(&["backfill"]);
    let (kept, note) = (sandbox.only_archived(), session.note().text);
    let sound = fs::read(&kept).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let header = 0..6;
    for at in header.chain((0..12).map(|_| random.usize(..sound.len()))) {
        let mut damaged = sound.clone();
        damaged[at] ^= 4;
        write(&kept, damaged);
        let refusal = sandbox.run(&["resume", &session.id, "--print"]).failure();
        assert_has(&refusal, &["is damaged", "nothing was restored"]);
        assert!(!session.path().exists());
        sandbox.run(&["export", "--force", &session.id]);
        assert_eq!(session.note().text, note, "byte {at}");
    }
    write(&kept, sound);
    sandbox.ok(&["resume", &session.id, "--print"]);
    assert_eq!(read(session.path()), transcript);
}

#[test]
fn a_damaged_side_file_keeps_the_whole_session_from_being_restored() {
    let sandbox = Sandbox::with_archive();
    let session = sandbox.started();
    let subagents = session.path().with_extension("").join("subagents");
    write(subagents.join("agent-a1.jsonl"), read(session.path()));
    write(subagents.join("agent-a1.meta.json"), json!({ "toolUseId": "toolu_1" }).to_string());
    session.end();
    session.expire();
    sandbox.ok(&["backfill"]);
    let meta =
        sandbox.archived().into_iter().find(|path| text(path).ends_with(".meta.json")).unwrap();
    write(&meta, read(&meta).replace("toolu_1", "toolu_3"));
    assert_has(
        &sandbox.run(&["resume", &session.id, "--print"]).failure(),
        &["meta.json is damaged"],
    );
    assert!(files(&sandbox.home.join(".claude")).is_empty());
}

/// Release 0.2 wrote no manifest, and Zstandard frames without a checksum.
#[test]
fn an_archive_without_checksums_opens_and_gains_them() {
    const FRAME_HEADER: [u8; 6] = [0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38];
    const LAST_RAW_BLOCK: usize = 1;

    let sandbox = Sandbox::new();
    let session = sandbox.started();
    let transcript = session.expire();
    let block_header = (transcript.len() << 3 | LAST_RAW_BLOCK).to_le_bytes();
    let old = [&FRAME_HEADER, &block_header[..3], transcript.as_bytes()].concat();
    let within = session.path().strip_prefix(sandbox.home.join(".claude")).unwrap().to_owned();
    let folder = sandbox.data().join("archive/claude").join(&session.id);
    let kept = folder.join(within).with_added_extension("zst");
    write(&kept, &old);
    sandbox.ok(&["resume", &session.id, "--print"]);
    assert_eq!(session.expire(), transcript);

    sandbox.ok(&["backfill"]);
    sandbox.ok(&["resume", &session.id, "--print"]);
    assert_eq!(session.expire(), transcript);
    write(&kept, old);
    assert_has(&sandbox.run(&["resume", &session.id, "--print"]).failure(), &["checksum"]);
}

#[test]
fn once_it_is_off_a_hard_link_records_nothing_more() {
    for noticed_by in ["hook", "backfill", "backfill after the expiry", "resume"] {
        let sandbox = Sandbox::with_archive();
        let mut session = sandbox.started();
        append_turn(&mut session, "Said while it was on.");
        stop_hook(&sandbox, &session);
        let while_on = read(session.path());
        sandbox.configure("archive = false");
        append_turn(&mut session, "Said while it was off.");
        match noticed_by {
            "hook" => stop_hook(&sandbox, &session),
            "backfill" => drop(sandbox.ok(&["backfill"])),
            _ => {}
        }
        append_turn(&mut session, "Said later still.");
        session.expire();
        if noticed_by == "hook" || noticed_by == "backfill" {
            assert_eq!(read(sandbox.only_archived()), while_on, "{noticed_by}");
        } else if noticed_by != "resume" {
            sandbox.ok(&["backfill"]);
        }
        sandbox.ok(&["resume", &session.id, "--print"]);
        assert_eq!(read(session.path()), while_on, "{noticed_by}");
    }
}

#[test]
fn a_cleaned_transcript_purges_the_note_and_the_archive_does_not_bring_the_text_back() {
    for cuts_the_line in [false, true] {
        let sandbox = Sandbox::with_archive();
        let mut session = sandbox.started();
        session.prompt("The door code is zebra.").reply("Noted.").turn(3).end();
        let mut cleaned = session.expire();
        if cuts_the_line {
            cleaned =
                cleaned.split_inclusive('\n').filter(|line| !line.contains("zebra")).collect();
            // A note that holds more than its transcript is never rebuilt.
            fs::remove_file(session.note().path).unwrap();
        }
        write(session.path(), cleaned.replace("zebra", "X"));
        sandbox.ok(&["export", "--force", &session.id]);
        assert_lacks(&session.note().text, &["zebra"]);
        session.expire();
        sandbox.ok(&["backfill", "--force"]);
        assert_lacks(&session.note().text, &["zebra"]);
    }
}
