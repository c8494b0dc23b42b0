//! Times sessnote beside `wc -l`, ripgrep and any other exporters, interleaved in one run.
//!
//! `cargo bench -- [WORKLOAD...] [NAME=COMMAND...]`
//!
//! Each `NAME=COMMAND` joins the hook workloads as a shell line. It gets the payload on stdin, the
//! transcript's path as `$1`, and a vault of its own in `OBSIDIAN_VAULT_DIR`.

#![expect(clippy::unwrap_used, reason = "a benchmark that cannot go on should stop")]

mod generate;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/suite/sandbox.rs"]
mod sandbox;

use std::fs;
use std::path::Path;
use std::time::Instant;

use serde_json::json;

use self::generate::Transcript;
use self::sandbox::{PROGRAM, Sandbox, assert_has, finish, start, text, write};

const MB: usize = 1_000_000;
const GNU_TIME: &str = "/usr/bin/time";

/// A name and a command line.
type Contender = (String, Vec<String>);

fn contender(name: &str, words: &[&str]) -> Contender {
    (name.to_owned(), words.iter().map(|word| (*word).to_owned()).collect())
}

fn main() {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let baselines: Vec<_> = arguments.iter().filter_map(|word| word.split_once('=')).collect();
    let names: Vec<_> = arguments.iter().filter(|word| !word.contains('=')).collect();
    let is_wanted = |workload: &str| names.is_empty() || names.iter().any(|name| *name == workload);
    if is_wanted("hook") {
        [1, 5, 50, 500].into_iter().for_each(|megabytes| hook(megabytes, &baselines));
    }
    if is_wanted("backfill") {
        [500, 5000].into_iter().for_each(backfill);
    }
    if is_wanted("vault") {
        big_vault();
    }
    if is_wanted("hostile") {
        ["word ", "[", ">", "`", "` ", "[a](", "*a ", "<a ", "a\n---\n", "password=", "eyJ-"]
            .into_iter()
            .for_each(hostile);
    }
}

/// Prints each contender's median time, its peak memory, and its time as a multiple of the first's.
/// `prepare` runs untimed before each of the first's calls, and returns everyone's standard input.
fn race(
    workload: &str,
    sandbox: &Sandbox,
    contenders: &[Contender],
    rounds: usize,
    mut prepare: impl FnMut() -> String,
) {
    let call = |index: usize, prefix: &[&str], stdin: &str| {
        let words: Vec<&str> =
            prefix.iter().copied().chain(contenders[index].1.iter().map(String::as_str)).collect();
        let mut command = sandbox.command(words[0]);
        if words[prefix.len()] != PROGRAM {
            command.env("OBSIDIAN_VAULT_DIR", sandbox.root.join("other vault"));
        }
        let began = Instant::now();
        let output = finish(start(command.args(&words[1..]), stdin));
        assert!(output.code == Some(0) && !output.stdout.contains("systemMessage"), "{output:?}");
        (began.elapsed().as_secs_f64() * 1e3, output.stderr)
    };
    // The warm-up round also measures memory, where GNU time is there to do it.
    let prefix: &[&str] = if cfg!(target_os = "linux") && Path::new(GNU_TIME).exists() {
        &[GNU_TIME, "-f", "%M"]
    } else {
        &[]
    };
    let stdin = prepare();
    let kilobytes = |index| call(index, prefix, &stdin).1.lines().last()?.parse::<f64>().ok();
    let memory: Vec<_> = (0..contenders.len()).map(kilobytes).collect();
    let mut times = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds {
        let stdin = prepare();
        times
            .iter_mut()
            .enumerate()
            .for_each(|(index, times)| times.push(call(index, &[], &stdin).0));
    }
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    for (index, (name, _)) in contenders.iter().enumerate() {
        let (median, ours) = (times[index][rounds / 2], times[0][rounds / 2]);
        let memory =
            memory[index].map_or("?".to_owned(), |kilobytes| format!("{:.1}", kilobytes / 1024.0));
        println!("{workload:34}{name:10}{median:9.1} ms{memory:>7} MB{:8.2}x", median / ours);
    }
}

fn stop_payload(transcript: &Transcript) -> String {
    let Transcript { id, path, last_reply, .. } = transcript;
    json!({ "session_id": id, "transcript_path": path, "last_assistant_message": last_reply })
        .to_string()
}

/// Keeps the writing of the input out of the measurement.
fn settle(sandbox: &Sandbox) {
    let _ = sandbox.command("sync").status();
}

fn hook(megabytes: usize, baselines: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    sandbox.configure("archive = true");
    let mut transcript = Transcript::create(&sandbox.home, 1, megabytes * MB);
    let path = text(&transcript.path);
    let mut contenders =
        vec![contender("sessnote", &[PROGRAM, "hook"]), contender("wc -l", &["wc", "-l", path])];
    contenders.extend(
        baselines.iter().map(|(name, line)| contender(name, &["sh", "-c", line, "sh", path])),
    );
    settle(&sandbox);
    race(
        &format!("hook, {megabytes} MB"),
        &sandbox,
        &contenders,
        if megabytes < 10 { 21 } else { 5 },
        || {
            transcript.turn(1);
            stop_payload(&transcript)
        },
    );
    assert!(sandbox.notes()[0].text.contains(transcript.last_reply.lines().next().unwrap()));
}

fn backfill(sessions: u32) {
    let sandbox = Sandbox::new();
    let paths: Vec<_> = (0..sessions)
        .map(|seed| {
            Transcript::create(&sandbox.home, seed, 50_000 + (seed as usize % 10) * 80_000).path
        })
        .collect();

    let count_lines: Vec<_> =
        ["wc", "-l"].into_iter().chain(paths.iter().map(|path| text(path))).collect();
    let contenders =
        [contender("sessnote", &[PROGRAM, "backfill"]), contender("wc -l", &count_lines)];
    let megabytes =
        paths.iter().map(|path| path.metadata().unwrap().len()).sum::<u64>() / MB as u64;
    settle(&sandbox);
    let mut round = 0;
    race(
        &format!("backfill, {sessions} sessions, {megabytes} MB"),
        &sandbox,
        &contenders,
        5,
        || {
            // Moved aside, because ext4 is slow to create files just after many were deleted.
            round += 1;
            let _ = fs::rename(&sandbox.folder, sandbox.root.join(format!("notes-{round}")));
            let _ = fs::rename(sandbox.state(), sandbox.root.join(format!("state-{round}")));
            String::new()
        },
    );
    assert_eq!(sandbox.notes().len(), sessions as usize);
    race("  again, unchanged", &sandbox, &contenders, 5, String::new);
}

fn big_vault() {
    let (sandbox, empty) = (Sandbox::new(), Sandbox::new());
    let edit = |seed| Transcript::create(&sandbox.home, seed, 30_000).last_edit;
    let edits: Vec<_> = (0..10_000).filter_map(edit).collect();
    let (file, lines) = edits.last().unwrap();
    Transcript::create(&sandbox.home, 10_000, 1).reply("A zeppelin.".to_owned());
    assert_has(&sandbox.ok(&["backfill"]), &["10001 created"]);
    settle(&sandbox);
    for (name, sandbox) in [("no notes", &empty), ("10,000 notes", &sandbox)] {
        let (hook, mut seed) = ([contender("sessnote", &[PROGRAM, "hook"])], 10_000);
        race(&format!("first Stop, {name}"), sandbox, &hook, 9, || {
            seed += 1;
            stop_payload(&Transcript::create(&sandbox.home, seed, 100_000))
        });
    }

    let has_ripgrep = sandbox.command("rg").arg("--version").output().is_ok();
    for (kind, words) in [
        ("a rare word", &["zeppelin"][..]),
        ("a common word", &["timeout"]),
        ("any of 4 words", &["--any", "zeppelin", "schema", "timeout", "retry"]),
    ] {
        let mut contenders = vec![contender("sessnote", &[&[PROGRAM, "search"], words].concat())];
        let pattern = words.join("|").replace("--any|", "");
        let ripgrep = || contender("rg -i", &["rg", "-i", &pattern, text(&sandbox.vault)]);
        contenders.extend(has_ripgrep.then(ripgrep));
        race(&format!("search, {kind}"), &sandbox, &contenders, 9, String::new);
    }

    let repository = sandbox.root.join("repository");
    let path = repository.join("src").join(Path::new(&file).file_name().unwrap());
    write(&path, lines);
    for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
        sandbox.git(&repository, arguments);
    }
    let why = contender("why", &[PROGRAM, "why", &format!("{}:3", text(&path))]);
    let search = contender("search", &[PROGRAM, "search", "zeppelin"]);
    race("why, one line", &sandbox, &[why, search], 9, String::new);
}

fn hostile(piece: &str) {
    for megabytes in [1, 2] {
        let sandbox = Sandbox::new();
        let mut transcript = Transcript::create(&sandbox.home, 1, 1);
        transcript.reply(piece.repeat(megabytes * MB / piece.len()));
        let export =
            contender("sessnote", &[PROGRAM, "export", "--stdout", text(&transcript.path)]);
        race(&format!("{megabytes} MB of {piece:?}"), &sandbox, &[export], 3, String::new);
    }
}
