//! Makes text from a session's note safe to paste into a pull request.
//!
//! Secrets, this machine's paths and the ids of sessions are removed. Text that a code host such as
//! GitHub would act on, such as `@name` or `fixes #12`, goes into a code span, where it has no
//! effect.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::cmd::output;
use crate::config::Settings;
use crate::note::Key;
use crate::path::AnyPath;
use crate::query::Citation;
use crate::query::why::trace::Finding;
use crate::redact::Redactor;
use crate::text;

/// Matches three things: a path below a folder such as `/home`, `/tmp` or `/mnt`; a path on a
/// Windows drive or network share; and a link to a local file. A path that starts with `~/` matches
/// too, except a dotfile such as `~/.zshrc`, which is the same for everybody. A path in an agent's
/// folder, such as `~/.claude`, does match.
///
/// The group `before` stands in for a look-behind. It is the start of the text, a compiler's `-I`
/// or `-L` flag, or a character that cannot be part of a path.
const LOCAL_PATH_PATTERN: &str = r#"(?x)
    (?<before> ^ | -[IL] | [^A-Za-z0-9_./\\~-] )
    (?<path>
        (?: file:// | obsidian:// | vscode://
          | (?: /cygdrive )? (?: /[A-Za-z] )?
            /(?: Users | home | root | tmp | private | var | mnt | media | Volumes | workspaces? )/
          | ~[/\\][^.\s] | ~[/\\]\.(?: claude | codex | copilot | pi )[/\\]
          | [A-Za-z]:[/\\] | \\\\[A-Za-z0-9] )
        [^\s`"'()<>\[\],;“”、。]*
        # A folder's name may go on after a space, as in `My Old Projects/` or `my files/`.
        (?: (?: \x20 [A-Z0-9][\w&.-]* | \x20- ){0,3} \x20 [\w&.-]+ [/\\]
            [^\s`"'()<>\[\],;“”、。]* )* )"#;

const UUID_PATTERN: &str = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";

/// Matches a word that a code host would turn into a mention or a link, and might close an issue
/// for: `@name`, `#12`, `acme/shop#12`, `!12`, `GH-12`, `SHOP-12`, a URL or an email address.
const REFERENCE_PATTERN: &str = r"(?x)
    [A-Za-z0-9_./+-]*
    (?: @[A-Za-z0-9_] | [\#!][0-9] | (?: [A-Z][A-Z0-9_]+ | [Gg][Hh] )-[0-9] | :// | www\. )
    (?: [A-Za-z0-9_./:@\#!?&=%~+-]* [A-Za-z0-9_/] )?";

static LOCAL_PATHS: LazyLock<Regex> = LazyLock::new(|| compile(LOCAL_PATH_PATTERN));
static UUIDS: LazyLock<Regex> = LazyLock::new(|| compile(UUID_PATTERN));
static REFERENCES: LazyLock<Regex> = LazyLock::new(|| compile(REFERENCE_PATTERN));

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// Cleans the text of some sessions' notes, so that other people may read it.
pub struct Publisher {
    pub redactor: Redactor,
    /// The folders that the sessions worked in, other than top-level ones, the longest first. Paths
    /// in them become relative.
    folders: Vec<String>,
    /// The sessions' abbreviated ids, which are removed from the text as full ids are.
    session_ids: Vec<String>,
}

impl Publisher {
    /// Returns a publisher for the sessions in `findings`, which are those that wrote the code in
    /// question. It redacts secrets even if redaction is off for notes, since others read its text.
    pub fn new(findings: &[Finding], settings: &Settings) -> Self {
        let mut folders = Vec::new();
        let mut session_ids = Vec::new();
        for Finding { note, .. } in findings {
            folders.extend([note.property(Key::Cwd), note.property(Key::Repository)]);
            session_ids.push(Citation::of(note).short_id);
        }
        // A top-level folder such as `/app` is not removed from text, since that would also damage
        // `/apple` or the URL route `/app/login`.
        folders.retain(|folder| AnyPath::new(folder).depth() >= 2);
        folders.sort_by_key(|folder| Reverse(folder.len()));
        Self {
            redactor: Redactor::new(&settings.redaction).switched_on(),
            folders: text::distinct(folders),
            session_ids: text::distinct(session_ids),
        }
    }

    /// Turns one line of plain text, which may have code spans, into Markdown that is safe to
    /// publish.
    pub fn to_safe_markdown(&self, words: &str) -> String {
        let mut words = output::safe(words);
        self.redactor.clean(&mut words);
        as_inert_markdown(&self.without_paths_and_ids(words))
    }

    fn without_paths_and_ids(&self, mut words: String) -> String {
        for folder in &self.folders {
            for separator in ['/', '\\'] {
                words = words.replace(&format!("{folder}{separator}"), "");
            }
            words = words.replace(folder, "…");
        }
        let words = LOCAL_PATHS.replace_all(&words, shorten_local_path);
        let mut words = UUIDS.replace_all(&words, "…").into_owned();
        for id in &self.session_ids {
            words = words.replace(id, "…");
        }
        words
    }
}

/// Returns the replacement for a match of `LOCAL_PATHS`: the path's last component, as in
/// `…/plan.md`. An Obsidian link becomes only `…`. So does a folder directly in `Users` or `home`,
/// since it is named after the user.
fn shorten_local_path(found: &Captures<'_>) -> String {
    let before = &found["before"];
    let path = &found["path"];
    let names: Vec<_> = path.split(['/', '\\']).filter(|name| !name.is_empty()).collect();
    match names.as_slice() {
        [.., "Users" | "home", _] | ["obsidian:", ..] => format!("{before}…"),
        [.., name] => format!("{before}…/{name}"),
        [] => before.to_owned(),
    }
}

/// Returns Markdown that a code host shows as plain text and does not act on. Markup is escaped,
/// code spans stay code, and each mention, issue number or URL gets its own code span.
fn as_inert_markdown(words: &str) -> String {
    let parts: Vec<&str> = words.split('`').collect();
    let mut markdown = String::new();
    for (index, part) in parts.iter().enumerate() {
        // A last backtick without a partner opens no span.
        let is_code = index % 2 == 1 && index + 1 < parts.len();
        let push_non_reference = if is_code { push_code } else { push_escaped };
        // Splitting has dropped the backticks. If one stood between `@` and a name, the two could
        // join into a mention, so a space takes its place. The same goes for `#` or `!` and a
        // number.
        if markdown.ends_with(['@', '#', '!']) && !is_code {
            markdown.push(' ');
        }
        let mut copied_up_to = 0;
        // A reference gets a span of its own even within code. A squash merge copies the pull
        // request's text into a commit message, where code spans mean nothing. There "fixes #12"
        // closes the issue, unless a backtick stands between the two words.
        for reference in REFERENCES.find_iter(part) {
            push_non_reference(&mut markdown, &part[copied_up_to..reference.start()]);
            push_code(&mut markdown, reference.as_str());
            copied_up_to = reference.end();
        }
        push_non_reference(&mut markdown, &part[copied_up_to..]);
    }
    markdown
}

/// Appends `code` as a code span, unless it is blank.
fn push_code(markdown: &mut String, code: &str) {
    let code = code.trim();
    if code.is_empty() {
        return;
    }
    // Two spans that touch would read as one with a double backtick.
    if markdown.ends_with('`') {
        markdown.push(' ');
    }
    markdown.extend(["`", code, "`"]);
}

fn push_escaped(markdown: &mut String, words: &str) {
    for c in words.chars() {
        if matches!(c, '\\' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '|' | '$') {
            markdown.push('\\');
        }
        markdown.push(c);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_and_references_in_every_spelling_become_code() {
        for (words, markdown) in [
            ("Ask @ann, or @acme/team.", "Ask `@ann`, or `@acme/team`."),
            ("This fixes #12.", "This fixes `#12`."),
            ("Closes:#12 and acme/shop#3", "Closes:`#12` and `acme/shop#3`"),
            ("resolves GH-12, gh-13, !4, SHOP-9", "resolves `GH-12`, `gh-13`, `!4`, `SHOP-9`"),
            ("Fixed https://github.com/a/b/issues/1.", "Fixed `https://github.com/a/b/issues/1`."),
            ("Commit `fixes #12 now`", "Commit `fixes` `#12` `now`"),
            ("これは#12を直す@annさん", "これは`#12`を直す`@ann`さん"),
            ("ask @`ann about it", "ask @ ann about it"),
            ("An open ` and @ann", "An open  and `@ann`"),
        ] {
            assert_eq!(as_inert_markdown(words), markdown);
        }
    }

    #[test]
    fn markup_stays_text() {
        let markdown = as_inert_markdown("<img src=x> ![a](b) &commat;ann `a_b<c>`");
        assert_eq!(markdown, r"\<img src=x\> !\[a\](b) \&commat;ann `a_b<c>`");
    }

    #[test]
    fn a_local_path_keeps_only_its_last_name() {
        for (words, shortened) in [
            ("See /Users/ann/notes/plan.md, then", "See …/plan.md, then"),
            (r"in `C:\Users\ann\a.txt`", "in `…/a.txt`"),
            (r"in C:\Users\Ann Lee\clients\a.txt", "in …/a.txt"),
            ("in /c/Users/ann/a.txt with -I/home/ann/inc", "in …/a.txt with -I…/inc"),
            ("in /Users/ann/My Old Clients/acme/a.txt now", "in …/a.txt now"),
            (r"in /home/ann/my\ files/acme/a.txt", "in …/a.txt"),
            ("copy /tmp/a.rs to src/b.rs", "copy …/a.rs to src/b.rs"),
            ("under /home/ann now", "under … now"),
            ("~/.claude/plans/x.md or ~/.zshrc", "…/x.md or ~/.zshrc"),
            (
                "POST /api/home/x at https://a.test/tmp/x",
                "POST /api/home/x at https://a.test/tmp/x",
            ),
        ] {
            assert_eq!(LOCAL_PATHS.replace_all(words, shorten_local_path), shortened);
        }
    }
}
