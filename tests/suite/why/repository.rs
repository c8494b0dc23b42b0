//! A real git repository that sessions work in, with a commit at any time.

use std::path::PathBuf;

use serde_json::Value;

use crate::sandbox::*;
use crate::transcript::Session;

pub const TOTAL: &str = "total = compute_total(order.lines, rounding='half-even')\n";
pub const DISCOUNT: &str = "def apply_discount(prices, rate): return sum(prices) * (1 - rate)\n";

pub struct Repository<'a> {
    sandbox: &'a Sandbox,
    pub root: PathBuf,
}

impl<'a> Repository<'a> {
    /// A repository with one commit, which no other repository has.
    pub fn new(sandbox: &'a Sandbox, folder: &str) -> Self {
        let repository = Self::at(sandbox, folder);
        repository.git(&["init", "-b", "main"]);
        repository.commit(-2, &format!("Start {folder}"));
        repository
    }

    pub fn at(sandbox: &'a Sandbox, folder: &str) -> Self {
        Self { sandbox, root: sandbox.root.join(folder) }
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.sandbox.git(&self.root, arguments)
    }

    /// A session in the morning, this many days after 2025-07-03.
    pub fn session(&self, day: i64) -> Session<'a> {
        let mut session = self.sandbox.session();
        session.cwd = text(&self.root).into();
        session.now += day * 86_400;
        session
    }

    /// A session that writes a file, which is then there.
    pub fn written(&self, day: i64, file: &str, content: &str) -> Session<'a> {
        let mut session = self.session(day);
        session.prompt(&format!("Write {file}.")).replace(file, "", content).reply("Done.").end();
        write(self.root.join(file), content);
        session
    }

    /// Commits everything at noon on that day, and returns what git printed.
    pub fn commit(&self, day: i64, message: &str) -> String {
        self.git(&["add", "--all"]);
        let date = format!("2025-07-{:02}T12:00:00Z", 3 + day);
        let mut git = self.sandbox.command("git");
        git.current_dir(&self.root)
            .envs([("GIT_AUTHOR_DATE", &date), ("GIT_COMMITTER_DATE", &date)]);
        git.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]);
        finish(start(git.args(["commit", "--allow-empty", "-m", message]), "")).success()
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        finish(start(self.sandbox.command(PROGRAM).current_dir(&self.root).args(arguments), ""))
    }

    #[track_caller]
    pub fn why(&self, place: &str) -> Value {
        let output = self.run(&["why", place, "--json"]);
        serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }

    #[track_caller]
    pub fn sessions_behind(&self, place: &str) -> Vec<String> {
        column(&self.why(place), "session_id")
    }
}
