//! Counts the instructions and system calls of the hook and of a backfill, and fails when a count
//! is over its budget. Unlike times, counts do not vary with the machine's load.
//!
//! `cargo bench --bench budgets [-- PROGRAM]` needs valgrind, and an optimised PROGRAM.

#![expect(clippy::unwrap_used, reason = "a benchmark that cannot go on should stop")]

#[expect(dead_code, reason = "the timed benchmark uses the rest")]
#[path = "shared/generate.rs"]
mod generate;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/suite/sandbox.rs"]
mod sandbox;

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use self::generate::Transcript;
use self::sandbox::{PROGRAM, Sandbox, assert_has, finish, read, start, text};

/// Each budget is about a tenth above its count. A commit that raises one says why.
const BUDGETS: &[Budget] = &[
    Budget {
        workload: "a tiny Stop",
        measure: tiny_stop,
        limit: Counts { instructions: 2_400_000, system_calls: 250 },
    },
    Budget {
        workload: "a Stop at 1 MB",
        measure: stop_at_one_megabyte,
        limit: Counts { instructions: 11_900_000, system_calls: 270 },
    },
    Budget {
        workload: "a backfill of 20 sessions",
        measure: small_backfill,
        // Idle workers yield, so the system calls vary by a few percent between runs.
        limit: Counts { instructions: 95_200_000, system_calls: 4_800 },
    },
];

struct Budget {
    workload: &'static str,
    measure: fn(&Path) -> Counts,
    limit: Counts,
}

struct Counts {
    instructions: u64,
    system_calls: u64,
}

fn main() -> ExitCode {
    let named = env::args().skip(1).find(|argument| argument != "--bench");
    let program = PathBuf::from(named.as_deref().unwrap_or(PROGRAM)).canonicalize().unwrap();

    let mut exit_code = ExitCode::SUCCESS;
    for Budget { workload, measure, limit } in BUDGETS {
        let counts = measure(&program);
        println!(
            "{workload:27}{:>11} of {:>11} instructions{:>7} of {:>5} system calls",
            counts.instructions, limit.instructions, counts.system_calls, limit.system_calls
        );
        if counts.instructions > limit.instructions || counts.system_calls > limit.system_calls {
            println!("  That is over budget. Win it back, or raise it in {}.", file!());
            exit_code = ExitCode::FAILURE;
        }
    }
    exit_code
}

fn tiny_stop(program: &Path) -> Counts {
    later_stop(program, 1)
}

fn stop_at_one_megabyte(program: &Path) -> Counts {
    later_stop(program, 1_000_000)
}

/// Counts the usual Stop, which adds one turn to a note that exists.
fn later_stop(program: &Path, transcript_bytes: usize) -> Counts {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::create(&sandbox.home, 1, transcript_bytes);
    finish(start(sandbox.command(program).arg("hook"), transcript.stop_payload())).success();
    transcript.turn(1);

    let counts = count(&sandbox, program, "hook", &transcript.stop_payload());
    let last_reply = transcript.last_reply.lines().next().unwrap();
    assert_has(&sandbox.notes()[0].text, &[last_reply]);
    counts
}

fn small_backfill(program: &Path) -> Counts {
    let sandbox = Sandbox::new();
    for seed in 0..20 {
        Transcript::create(&sandbox.home, seed, 250_000);
    }
    let counts = count(&sandbox, program, "backfill", "");
    assert_eq!(sandbox.notes().len(), 20);
    counts
}

fn count(sandbox: &Sandbox, program: &Path, subcommand: &str, stdin: &str) -> Counts {
    let profile = sandbox.root.join("callgrind.out");
    let mut valgrind = sandbox.command("valgrind");
    valgrind.args(["--tool=callgrind", "--collect-systime=yes"]);
    valgrind.arg(format!("--callgrind-out-file={}", text(&profile)));
    valgrind.arg(program).arg(subcommand);
    // This keeps the shared thread pool at one size on every machine. A backfill has its own.
    valgrind.env("RAYON_NUM_THREADS", "1");
    finish(start(&mut valgrind, stdin)).success();

    // The line is "totals: INSTRUCTIONS SYSTEM_CALLS TIME_IN_SYSTEM_CALLS".
    let profile = read(&profile);
    let totals = profile.lines().find_map(|line| line.strip_prefix("totals: ")).unwrap();
    let numbers: Vec<u64> = totals.split(' ').map(|number| number.parse().unwrap()).collect();
    Counts { instructions: numbers[0], system_calls: numbers[1] }
}
