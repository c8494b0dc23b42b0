//! The line that shows one tool call.
//!
//! ```text
//! 🔧 `Edit` `src/cart.rs` +3 −1
//! 🔧 `Bash` Format and commit · `make fmt && git commit -a` ✏️ `src/cart.rs` +2 → `3f9a1c2`
//! 🔧 `Bash` `rm -r build` 🚫
//! ```

use std::borrow::Cow;

use crate::note::escape::{Escaper, JOINER, split_code_span, unescape};
use crate::note::labels::{REFUSED, TOOL};
use crate::path::AnyPath;
use crate::session::{Agent, Lines, SessionCommit, Status, pull_request_number};

/// The separator between a description and its command.
const BEFORE_COMMAND: &str = " · ";
/// The separator before the files that a command or a subagent changed.
const BEFORE_SIDE_EFFECTS: &str = " ✏️ ";
/// The separator before each commit or pull request that a call made.
const BEFORE_RESULT: &str = " → ";
const BETWEEN_TARGETS: &str = ", ";
/// The end of a list of changed files that was cut short. Releases up to 0.2 listed at most twenty.
const CLIPPED: &str = ", …";
/// The emoji that ends the line of a call that did not succeed. A successful call has none.
const STATUSES: [(Status, &str); 3] =
    [(Status::Failed, "❌"), (Status::Refused, REFUSED), (Status::Interrupted, "⏹️")];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolLine<'a> {
    /// The tool's name, such as `Bash`.
    pub tool: Cow<'a, str>,
    /// What the agent said that the call was for. For a call that starts a subagent, it is the
    /// subagent's task.
    pub description: Cow<'a, str>,
    /// The command, the pattern or the files that the tool was given.
    pub targets: Vec<Target<'a>>,
    /// The files that a command or a subagent changed.
    pub side_effects: Vec<Target<'a>>,
    /// The call changed more files than the line names. Only old notes have such lines.
    pub is_clipped: bool,
    /// The hashes of the commits that the call made.
    pub commits: Vec<Cow<'a, str>>,
    /// The URLs of the pull requests that the call opened.
    pub pull_requests: Vec<Cow<'a, str>>,
    pub status: Status,
}

/// A command, a search pattern or a file's path.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target<'a> {
    pub text: Cow<'a, str>,
    /// How many lines were added to a file and removed from it. Both are 0 for any other target.
    pub lines: Lines,
}

impl<'a> ToolLine<'a> {
    /// Tells, without parsing, whether any tool line in a text can have [`Self::side_effects`].
    pub fn may_list_side_effects(text: &str) -> bool {
        memchr::memmem::find(text.as_bytes(), BEFORE_SIDE_EFFECTS.as_bytes()).is_some()
    }

    pub fn print(&self, escaper: Escaper) -> String {
        let mut line = String::with_capacity(128);
        line.extend([TOOL, " ", &escaper.span(&self.tool)]);
        let description = print_description(&self.description, escaper);
        push_part(&mut line, " ", &description);
        let before_targets = if description.is_empty() { " " } else { BEFORE_COMMAND };
        push_targets(&mut line, before_targets, &self.targets, escaper);
        push_targets(&mut line, BEFORE_SIDE_EFFECTS, &self.side_effects, escaper);
        if self.is_clipped {
            line.push_str(CLIPPED);
        }
        for hash in &self.commits {
            push_part(&mut line, BEFORE_RESULT, &escaper.span(hash));
        }
        for url in &self.pull_requests {
            push_part(&mut line, BEFORE_RESULT, &escaper.inline(url));
        }
        if let Some((_, emoji)) = STATUSES.iter().find(|(status, _)| *status == self.status) {
            push_part(&mut line, " ", emoji);
        }
        line
    }

    /// Parses a line that starts with `🔧`. If the line is in a quote, the caller must first remove
    /// the `> `.
    pub fn parse(line: &'a str) -> Option<Self> {
        let (line, status) = split_status(line.strip_prefix(TOOL)?.trim());
        let (tool, rest) = split_code_span(line)?;
        let mut call = Self { tool, status, ..Self::default() };
        let mut rest = call.read_description_and_targets(rest);
        if rest.is_empty() {
            return Some(call);
        }
        if let Some(files) = rest.strip_prefix(BEFORE_SIDE_EFFECTS) {
            rest = read_targets(files, &mut call.side_effects);
            call.is_clipped = rest.starts_with(CLIPPED);
        }
        for result in rest.split(BEFORE_RESULT).skip(1) {
            call.commits.extend(leading_commit(result));
            call.pull_requests.extend(leading_pull_request(result).map(Cow::Owned));
        }
        Some(call)
    }

    /// Reads the description and the targets, and returns what follows them.
    fn read_description_and_targets(&mut self, text: &'a str) -> &'a str {
        let rest = read_targets(text.trim_start(), &mut self.targets);
        if !self.targets.is_empty() && (rest.is_empty() || starts_with_effect(rest)) {
            return rest;
        }
        // If the text started with a code span, that span was part of the description and no
        // target.
        self.targets.clear();
        let (description, rest) = text.split_at(find_separator(text).unwrap_or(text.len()));
        self.description = unescape(description.trim()).into();
        match rest.strip_prefix(BEFORE_COMMAND) {
            Some(command) => read_targets(command, &mut self.targets),
            None => rest,
        }
    }

    /// Returns the files that the call changed, except those in the folders where the agent keeps
    /// its own drafts, such as plans.
    pub fn files(&self, agent: &Agent) -> Vec<&str> {
        let mut files = Vec::new();
        if agent.edit_tools.contains(&&*self.tool) && self.status == Status::Done {
            files.extend(self.targets.iter().map(|file| &*file.text));
            // If the user added words to the line, its files were parsed as part of the
            // description, so the code spans there count too.
            files.extend(self.description.split('`').skip(1).step_by(2));
        }
        files.extend(self.side_effects.iter().map(|file| &*file.text));
        files.retain(|file| !agent.draft_folders.iter().any(|folder| is_in_folder(file, folder)));
        files
    }
}

/// Appends `separator` and `part`, unless `part` is empty.
fn push_part(line: &mut String, separator: &str, part: &str) {
    if !part.is_empty() {
        line.extend([separator, part]);
    }
}

/// Appends a list such as `a.rs +1, b.rs −2`, with `opening` before the first target.
fn push_targets(line: &mut String, opening: &str, targets: &[Target<'_>], escaper: Escaper) {
    for (index, target) in targets.iter().enumerate() {
        let separator = if index == 0 { opening } else { BETWEEN_TARGETS };
        push_part(line, separator, &escaper.span(&target.text));
        push_part(line, " ", &print_counts(target.lines));
    }
}

/// Prints line counts as `+3 −1`. A count of zero is left out.
pub fn print_counts(lines: Lines) -> String {
    match (lines.added, lines.removed) {
        (0, 0) => String::new(),
        (added, 0) => format!("+{added}"),
        (0, removed) => format!("−{removed}"),
        (added, removed) => format!("+{added} −{removed}"),
    }
}

/// Escapes a description. It may contain text that would be parsed as a later part of the line,
/// such as an arrow and a commit hash. An invisible `JOINER` is inserted after the space that
/// starts such text, so that it no longer matches.
fn print_description(description: &str, escaper: Escaper) -> String {
    let escaped = escaper.inline(description);
    // ASCII text is safe, since every separator that ends a description and every status emoji has
    // a character beyond ASCII.
    if escaped.is_ascii() {
        return escaped;
    }
    // The space that precedes the description on the line may be the start of a separator.
    let mut printed = format!(" {escaped}");
    while let Some(space) = find_separator(&printed) {
        printed.insert(space + 1, JOINER);
    }
    let (before_status, status) = split_status(&printed);
    if status != Status::Done {
        printed.insert(before_status.len() + 1, JOINER);
    }
    printed.split_off(1)
}

/// Splits the status emoji off the end of a line. A line with none has the status `Done`.
fn split_status(line: &str) -> (&str, Status) {
    for (status, emoji) in STATUSES {
        if let Some(rest) = line.strip_suffix(emoji).and_then(|rest| rest.strip_suffix(' ')) {
            return (rest, status);
        }
    }
    (line, Status::Done)
}

/// Finds where a description ends, which is at the first separator outside its code spans.
fn find_separator(text: &str) -> Option<usize> {
    let mut at = 0;
    while let Some(byte) = text.as_bytes().get(at) {
        match byte {
            b' ' if starts_with_command(&text[at..]) || starts_with_effect(&text[at..]) => {
                return Some(at);
            }
            b'`' => match split_code_span(&text[at..]) {
                Some((_, rest)) => at = text.len() - rest.len(),
                None => at = text.len() - text[at..].trim_start_matches('`').len(),
            },
            b'\\' if text[at + 1..].starts_with(['`', '\\']) => at += 2,
            _ => at += 1,
        }
    }
    None
}

fn starts_with_command(text: &str) -> bool {
    text.strip_prefix(BEFORE_COMMAND).is_some_and(|command| command.starts_with('`'))
}

/// Tells whether a text starts with a separator that is followed by changed files, a commit or a
/// pull request.
fn starts_with_effect(text: &str) -> bool {
    if let Some(result) = text.strip_prefix(BEFORE_RESULT) {
        return leading_commit(result).is_some() || leading_pull_request(result).is_some();
    }
    text.strip_prefix(BEFORE_SIDE_EFFECTS).is_some_and(|files| files.starts_with('`'))
}

/// Returns the commit hash in the code span that a text starts with. The placeholder for an unknown
/// hash counts too.
fn leading_commit(text: &str) -> Option<Cow<'_, str>> {
    let (hash, _) = split_code_span(text)?;
    if SessionCommit::is_hash(&hash) || hash == SessionCommit::UNKNOWN_HASH {
        Some(hash)
    } else {
        None
    }
}

/// Returns the URL of a pull or merge request, if the text starts with one.
fn leading_pull_request(text: &str) -> Option<String> {
    let url = text.split(' ').next()?;
    let has_pull_request_path = url.contains("/pull") || url.contains("/merge");
    if url.starts_with("http") && has_pull_request_path && pull_request_number(url).is_some() {
        return Some(unescape(url));
    }
    None
}

/// Reads a list such as `` `a.rs` +1, `b.rs` −2 ``, and returns what follows it.
fn read_targets<'a>(text: &'a str, targets: &mut Vec<Target<'a>>) -> &'a str {
    let mut rest = text;
    let mut next = text;
    while let Some((code, after)) = split_code_span(next) {
        let (added, after) = split_count(after, " +");
        let (removed, after) = split_count(after, " −");
        targets.push(Target { text: code, lines: Lines { added, removed } });
        rest = after;
        next = after.strip_prefix(BETWEEN_TARGETS).unwrap_or_default();
    }
    rest
}

/// Splits `sign` and the number after it off the start of a text. Returns 0 and the whole text if
/// it does not start that way.
fn split_count<'a>(text: &'a str, sign: &str) -> (usize, &'a str) {
    let Some(number) = text.strip_prefix(sign) else { return (0, text) };
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    match number[..number.len() - rest.len()].parse() {
        Ok(count) => (count, rest),
        Err(_) => (0, text),
    }
}

/// Tells whether a file's path contains `folder`, such as `.claude/plans`, as a substring.
///
/// A folder with a placeholder, such as `session-state/{id}`, is matched by the part before the
/// `{`, and only in an absolute path. Such a folder is outside the project, and a note gives the
/// project's own files by relative paths.
fn is_in_folder(file: &str, folder: &str) -> bool {
    match folder.split_once('{') {
        Some((start, _)) => {
            AnyPath::new(file).is_absolute() && file.replace('\\', "/").contains(start)
        }
        None => file.contains(folder),
    }
}
