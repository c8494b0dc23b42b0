//! What a user sees of a run, as text for `insta::assert_snapshot!`.
//!
//! ```ignore
//! insta::assert_snapshot!(sandbox.screen(&["doctor"]));
//! ```
//!
//! `INSTA_UPDATE=always cargo test` rewrites the files in `snapshots/`. They are of Unix output.

use regex::Regex;

use crate::sandbox::{PROGRAM, Sandbox, text};

impl Sandbox {
    /// The command line, its output, each line of its errors after `! `, and a failing exit code.
    pub fn screen(&self, arguments: &[&str]) -> String {
        self.screen_after(arguments, "")
    }

    /// Like [`Self::screen`], with something on standard input.
    pub fn screen_after(&self, arguments: &[&str], input: &str) -> String {
        let output = self.pipe(arguments, input);
        let errors: String = output.stderr.lines().map(|line| format!("! {line}\n")).collect();
        let code = output.code.filter(|code| *code != 0).map(|code| format!("[exit {code}]\n"));
        let (command, code) = (arguments.join(" "), code.unwrap_or_default());
        self.steady(&format!("$ sessnote {command}\n{}{errors}{code}", output.stdout))
    }

    /// Text with placeholders for what differs from run to run.
    pub fn steady(&self, shown: &str) -> String {
        let in_url = text(&self.root).replace('/', "%2F");
        let places =
            [(PROGRAM, "[program]"), (text(&self.home), "~"), (text(&self.root), "[root]")];
        let mut shown = shown.replace(&in_url, "[root]");
        for (place, name) in places {
            shown = shown.replace(place, name);
        }
        for (pattern, name) in [
            (r"[\d.]+ ms\b", "[n] ms"),
            (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "[time]"),
            // The ids that `Sandbox::session` hands out.
            (r"\ba000[0-9a-f]{4}(-0000-4000-8000-0{12})?", "[id]"),
            (r"vault-[0-9a-f]{16}", "vault-[hash]"),
            (r"\.[0-9a-f]{16}\.md", ".[hash].md"),
            (r"(?m) +$", ""),
        ] {
            shown = Regex::new(pattern).unwrap().replace_all(&shown, name).into_owned();
        }
        shown
    }
}
