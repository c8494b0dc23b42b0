//! Times sessnote beside `wc -l`, ripgrep and any other exporters, interleaved in one run.
//!
//! `cargo bench -- [WORKLOAD...] [NAME=COMMAND...]`
//!
//! Each `NAME=COMMAND` joins the hook workloads as a shell line. It gets the payload on stdin, the
//! transcript's path as `$1`, and a vault of its own in `OBSIDIAN_VAULT_DIR`.

#![expect(clippy::unwrap_used, reason = "a benchmark that cannot go on should stop")]

#[path = "shared/generate.rs"]
mod generate;
#[path = "shared/race.rs"]
mod race;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/suite/sandbox.rs"]
mod sandbox;

use std::path::Path;
use std::{env, fs};

use self::generate::{Edit, Transcript};
use self::race::{Contender, race};
use self::sandbox::{PROGRAM, Sandbox, assert_has, text, write};

const MB: usize = 1_000_000;

/// Texts that, repeated, make a Markdown parser or a secret rule work hardest.
const HOSTILE_PIECES: &[&str] =
    &["word ", "[", ">", "`", "` ", "[a](", "*a ", "<a ", "a\n---\n", "password=", "eyJ-"];

/// Another exporter, to be timed beside the hook.
struct Baseline {
    name: String,
    shell_line: String,
}

fn main() {
    let mut baselines = Vec::new();
    let mut workloads = Vec::new();
    for argument in env::args().skip(1) {
        if let Some((name, line)) = argument.split_once('=') {
            baselines.push(Baseline { name: name.to_owned(), shell_line: line.to_owned() });
        } else if argument != "--bench" {
            workloads.push(argument);
        }
    }
    if workloads.is_empty() {
        workloads = ["hook", "backfill", "vault", "hostile"].map(String::from).to_vec();
    }
    for workload in workloads {
        run_workload(&workload, &baselines);
    }
}

fn run_workload(name: &str, baselines: &[Baseline]) {
    match name {
        "hook" => {
            for megabytes in [1, 50, 500] {
                hook(megabytes, baselines);
            }
        }
        "backfill" => {
            for sessions in [500, 5000] {
                backfill(sessions);
            }
        }
        "vault" => big_vault(),
        "hostile" => {
            for piece in HOSTILE_PIECES {
                hostile(piece);
            }
        }
        _ => panic!("{name} is no workload: choose hook, backfill, vault or hostile"),
    }
}

/// Keeps the writing of the input out of the measurement.
fn flush_disks(sandbox: &Sandbox) {
    let _ = sandbox.command("sync").status();
}

fn hook(megabytes: usize, baselines: &[Baseline]) {
    let sandbox = Sandbox::new();
    sandbox.configure("archive = true");
    let mut transcript = Transcript::create(&sandbox.home, 1, megabytes * MB);
    let path = text(&transcript.path);
    let mut contenders = vec![
        Contender::new("sessnote", &[PROGRAM, "hook"]),
        Contender::new("wc -l", &["wc", "-l", path]),
    ];
    for Baseline { name, shell_line } in baselines {
        contenders.push(Contender::new(name, &["sh", "-c", shell_line, "sh", path]));
    }
    flush_disks(&sandbox);

    let rounds = if megabytes < 10 { 21 } else { 5 };
    race(&format!("hook, {megabytes} MB"), &sandbox, &contenders, rounds, || {
        transcript.turn(1);
        transcript.stop_payload()
    });
    let last_reply = transcript.last_reply.lines().next().unwrap();
    assert_has(&sandbox.notes()[0].text, &[last_reply]);
}

fn backfill(sessions: usize) {
    let sandbox = Sandbox::new();
    let mut paths = Vec::new();
    for number in 0..sessions {
        let bytes = 50_000 + (number % 10) * 80_000;
        paths.push(Transcript::create(&sandbox.home, number as u32, bytes).path);
    }
    let mut count_lines = vec!["wc", "-l"];
    let mut total_bytes = 0;
    for path in &paths {
        count_lines.push(text(path));
        total_bytes += path.metadata().unwrap().len();
    }
    let contenders =
        [Contender::new("sessnote", &[PROGRAM, "backfill"]), Contender::new("wc -l", &count_lines)];
    flush_disks(&sandbox);

    let workload = format!("backfill, {sessions} sessions, {} MB", total_bytes / MB as u64);
    let mut round = 0;
    race(&workload, &sandbox, &contenders, 5, || {
        // The last round's files are moved aside, because ext4 is slow to create files just after
        // many were deleted.
        round += 1;
        let _ = fs::rename(&sandbox.folder, sandbox.root.join(format!("notes-{round}")));
        let _ = fs::rename(sandbox.state(), sandbox.root.join(format!("state-{round}")));
        let _ = fs::rename(sandbox.data(), sandbox.root.join(format!("data-{round}")));
        String::new()
    });
    assert_eq!(sandbox.notes().len(), sessions);
    race("  again, unchanged", &sandbox, &contenders, 5, String::new);
}

fn big_vault() {
    let sandbox = Sandbox::new();
    let mut last_edit = None;
    for seed in 0..10_000 {
        last_edit = Transcript::create(&sandbox.home, seed, 30_000).last_edit.or(last_edit);
    }
    Transcript::create(&sandbox.home, 10_000, 1).reply("A zeppelin.".to_owned());
    assert_has(&sandbox.ok(&["backfill"]), &["10001 created"]);
    flush_disks(&sandbox);

    first_stop("no notes", &Sandbox::new());
    first_stop("10,000 notes", &sandbox);
    search("a rare word", &sandbox, &["zeppelin"], "zeppelin");
    search("a rare word with a typo", &sandbox, &["zepelin"], "zeppelin");
    search("a common word", &sandbox, &["timeout"], "timeout");
    search("4 words", &sandbox, &["zeppelin", "schema", "timeout", "retry"], "zeppelin");
    why(&sandbox, &last_edit.unwrap());
}

fn first_stop(vault: &str, sandbox: &Sandbox) {
    let hook = [Contender::new("sessnote", &[PROGRAM, "hook"])];
    let mut seed = 10_000;
    race(&format!("first Stop, {vault}"), sandbox, &hook, 9, || {
        seed += 1;
        Transcript::create(&sandbox.home, seed, 100_000).stop_payload()
    });
}

fn search(kind: &str, sandbox: &Sandbox, words: &[&str], ripgrep_pattern: &str) {
    let command = [&[PROGRAM, "search"], words].concat();
    let mut contenders = vec![Contender::new("sessnote", &command)];
    if sandbox.command("rg").arg("--version").output().is_ok() {
        let ripgrep = ["rg", "-i", ripgrep_pattern, text(&sandbox.vault)];
        contenders.push(Contender::new("rg -i", &ripgrep));
    }
    race(&format!("search, {kind}"), sandbox, &contenders, 9, String::new);
}

fn why(sandbox: &Sandbox, edit: &Edit) {
    let repository = sandbox.root.join("repository");
    let path = repository.join("src").join(Path::new(&edit.file).file_name().unwrap());
    write(&path, &edit.added_lines);
    sandbox.git(&repository, &["init"]);
    sandbox.git(&repository, &["add", "."]);
    sandbox.git(&repository, &["commit", "-m", "Start"]);
    let contenders = [
        Contender::new("why", &[PROGRAM, "why", &format!("{}:3", text(&path))]),
        Contender::new("search", &[PROGRAM, "search", "zeppelin"]),
    ];
    race("why, one line", sandbox, &contenders, 9, String::new);
}

/// Runs at two sizes, so that a cost which grows faster than the input shows.
fn hostile(piece: &str) {
    for megabytes in [1, 2] {
        let sandbox = Sandbox::new();
        let mut transcript = Transcript::create(&sandbox.home, 1, 1);
        transcript.reply(piece.repeat(megabytes * MB / piece.len()));
        let command = [PROGRAM, "export", "--stdout", text(&transcript.path)];
        let export = [Contender::new("sessnote", &command)];
        race(&format!("{megabytes} MB of {piece:?}"), &sandbox, &export, 3, String::new);
    }
}
