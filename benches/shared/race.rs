//! Times several commands in turn, round after round, so that a busy machine slows them all alike.

use std::path::Path;
use std::time::Instant;

use crate::sandbox::{PROGRAM, Sandbox, finish, start};

const GNU_TIME: &str = "/usr/bin/time";

pub struct Contender {
    name: String,
    command: Vec<String>,
}

impl Contender {
    pub fn new(name: &str, command: &[&str]) -> Self {
        Self { name: name.to_owned(), command: command.iter().map(ToString::to_string).collect() }
    }

    /// Runs the command behind the words of `wrapper`, and returns its standard error.
    fn run(&self, sandbox: &Sandbox, wrapper: &[&str], stdin: &str) -> String {
        let mut words = wrapper.to_vec();
        words.extend(self.command.iter().map(String::as_str));
        let mut command = sandbox.command(words[0]);
        if self.command[0] != PROGRAM {
            command.env("OBSIDIAN_VAULT_DIR", sandbox.root.join("other vault"));
        }
        let output = finish(start(command.args(&words[1..]), stdin));
        assert!(output.code == Some(0) && !output.stdout.contains("systemMessage"), "{output:?}");
        output.stderr
    }

    fn milliseconds(&self, sandbox: &Sandbox, stdin: &str) -> f64 {
        let began = Instant::now();
        self.run(sandbox, &[], stdin);
        began.elapsed().as_secs_f64() * 1e3
    }

    /// Runs the command once to warm the caches. Returns its peak memory where GNU time can tell it.
    fn warm_up(&self, sandbox: &Sandbox, stdin: &str) -> String {
        if !cfg!(target_os = "linux") || !Path::new(GNU_TIME).exists() {
            self.run(sandbox, &[], stdin);
            return "?".to_owned();
        }
        let stderr = self.run(sandbox, &[GNU_TIME, "-f", "%M"], stdin);
        let kilobytes: f64 = stderr.lines().last().unwrap().parse().unwrap();
        format!("{:.1}", kilobytes / 1024.0)
    }
}

/// Prints each contender's median time, its peak memory, and its time as a multiple of the first's.
/// `prepare` runs untimed before each round, and returns everyone's standard input.
pub fn race(
    workload: &str,
    sandbox: &Sandbox,
    contenders: &[Contender],
    rounds: usize,
    mut prepare: impl FnMut() -> String,
) {
    let stdin = prepare();
    let mut megabytes = Vec::new();
    for contender in contenders {
        megabytes.push(contender.warm_up(sandbox, &stdin));
    }

    let mut times = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds {
        let stdin = prepare();
        for (contender, times) in contenders.iter().zip(&mut times) {
            times.push(contender.milliseconds(sandbox, &stdin));
        }
    }

    let medians: Vec<f64> = times.into_iter().map(median).collect();
    for (index, contender) in contenders.iter().enumerate() {
        let time = medians[index];
        let memory = &megabytes[index];
        let ratio = time / medians[0];
        println!("{workload:34}{:10}{time:9.1} ms{memory:>7} MB{ratio:8.2}x", contender.name);
    }
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
