//! Parses a shell line from an agent's hook settings into the commands that it runs, and edits
//! those commands. Nothing is expanded or run.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::programs;
use crate::path;

/// Matches one piece of a word: quoted text, an escape, a substitution or an ordinary character.
const PIECE: &str = r#"'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$\([^)]*\)|`[^`]*`|[^\s;&|()<>]"#;
/// Matches the operator of a redirection, such as `2>&` or `>> `.
const REDIRECTION: &str = r"[0-9]*(?:&>>?|[<>]+&?)[ \t]*";

const KEYWORDS: [&str; 10] = ["if", "then", "elif", "else", "fi", "do", "done", "{", "}", "!"];
/// Wrappers are programs that start another program, as `nice` does in `nice -n 5 sessnote hook`.
const WRAPPERS: [&str; 12] = [
    "caffeinate",
    "command",
    "env",
    "exec",
    "flock",
    "ionice",
    "nice",
    "nohup",
    "setsid",
    "stdbuf",
    "time",
    "timeout",
];
/// These flags of a wrapper take a value that could be mistaken for the program.
const FLAGS_WITH_A_VALUE: [&str; 6] = ["-u", "--unset", "-C", "--chdir", "-s", "--signal"];
const SHELLS: [&str; 6] = ["sh", "bash", "zsh", "dash", "pwsh", "powershell"];
/// The flags that give a shell a script to run, as in `bash -c 'a; b'`, in lower case.
const SCRIPT_FLAGS: [&str; 5] = ["-c", "-lc", "-ic", "-ec", "-command"];
/// Guards are commands that only test a condition, set the exit code or change the folder, and do
/// nothing else.
const GUARDS: [&str; 9] = ["true", ":", "exit", "cd", "test", "[", "[[", "which", "type"];

pub struct ShellLine {
    pub text: String,
    pub commands: Vec<SimpleCommand>,
}

/// One program with its arguments. The line `a 1 && b 2` has two.
#[derive(Clone)]
pub struct SimpleCommand {
    /// The variables that are set for the command, as in `NAME=value program`.
    pub assignments: Vec<ShellWord>,
    pub program: ShellWord,
    pub arguments: Vec<ShellWord>,
    /// The command's byte range in the line, with its assignments, wrappers and redirections. A
    /// command inside `sh -c '…'` has no span, and so cannot be edited.
    span: Option<Range<usize>>,
}

#[derive(Clone)]
pub struct ShellWord {
    /// The word without its quotes and escapes. A Windows path has forward slashes here.
    pub text: String,
    /// The word as the line has it.
    pub raw: String,
    /// The word's byte range in the text that it was parsed from.
    span: Range<usize>,
}

/// The part of a line between two separators, such as `;`, `&&` or `|`.
struct Segment {
    /// The segment's words, without the redirections.
    words: Vec<ShellWord>,
    /// The segment's byte range in the line, including the redirections.
    span: Range<usize>,
}

impl ShellLine {
    pub fn parse(text: &str) -> Self {
        let commands = segments(text).iter().flat_map(commands_in).collect();
        Self { text: text.to_owned(), commands }
    }

    /// Tells whether the line runs one command, apart from guards such as `|| true`.
    pub fn runs_one_command(&self) -> bool {
        self.commands.iter().filter(|command| !command.is_guard()).count() == 1
    }

    /// Returns the line with the program and arguments of `command` replaced by `invocation`.
    /// Returns `None` if the command is inside `sh -c '…'`.
    pub fn replacing(&self, command: &SimpleCommand, invocation: &str) -> Option<String> {
        if !command.is_editable() {
            return None;
        }
        let last_word = command.arguments.last().unwrap_or(&command.program);
        let before = &self.text[..command.program.span.start];
        let after = &self.text[last_word.span.end..];
        // A leading `&` is PowerShell's way to run the old quoted path. It is dropped, because it
        // is an error in bash.
        let before = if before.trim() == "&" { "" } else { before };
        Some(format!("{before}{invocation}{after}"))
    }

    /// Returns the line without `command`. Returns `None` if the line has a pipe, `||`, `if` or the
    /// like, whose meaning a removal would change, or if it has a command inside `sh -c '…'`.
    pub fn without(&self, command: &SimpleCommand) -> Option<String> {
        let span = command.span.as_ref()?;
        if !self.is_plain_list() {
            return None;
        }
        let before = &self.text[..span.start];
        let after = &self.text[span.end..];
        let following = after.trim_start_matches(is_list_separator);
        // One of the two separators around the command is removed with it. To remove `x` from
        // `a && x; b`, the `&&` must go. Otherwise the result would be `a && b`, in which `b`
        // depends on `a`.
        if following.is_empty() || before.trim_end().ends_with("&&") {
            Some(format!("{}{after}", before.trim_end_matches(is_list_separator)))
        } else {
            Some(format!("{before}{following}"))
        }
    }

    /// Tells whether the line's commands are joined only by `;`, `&&` and line ends. Returns false
    /// if any command is inside `sh -c '…'`.
    fn is_plain_list(&self) -> bool {
        let mut gaps = Vec::new();
        let mut end = 0;
        for command in &self.commands {
            let Some(span) = &command.span else { return false };
            gaps.push(&self.text[end..span.start]);
            end = span.end;
        }
        gaps.push(&self.text[end..]);
        gaps.iter().all(|gap| matches!(gap.trim(), "" | ";" | "&&"))
    }
}

fn is_list_separator(c: char) -> bool {
    c.is_whitespace() || c == ';' || c == '&'
}

/// Splits a line at its separators, and drops its comments.
fn segments(text: &str) -> Vec<Segment> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let continuation = r"\\\n";
        let separator = r"(?<separator>#[^\n]*|[;|()\n])";
        let redirection = format!("(?<redirection>{REDIRECTION}(?:{PIECE})+)");
        let word = format!("(?<word>(?:{PIECE})+)");
        // The `&` comes last, because `&>log` is a redirection.
        let token = format!("(?s){continuation}|{separator}|{redirection}|{word}|(?<ampersand>&)");
        Regex::new(&token).expect("a valid pattern")
    });
    let mut segments = Vec::new();
    let mut current: Option<Segment> = None;
    for token in TOKEN.captures_iter(text) {
        if let Some(part) = token.name("word").or(token.name("redirection")) {
            let segment = current.get_or_insert(Segment { words: Vec::new(), span: part.range() });
            segment.span.end = part.end();
            if token.name("word").is_some() {
                segment.words.push(ShellWord::new(part.as_str(), part.range()));
            }
        } else if token.name("separator").or(token.name("ampersand")).is_some() {
            segments.extend(current.take());
        }
    }
    segments.extend(current);
    segments
}

/// Returns the command in a segment, if it has one. If the segment gives a script to a shell, as in
/// `sh -c 'a; b'`, returns the commands of that script instead.
fn commands_in(segment: &Segment) -> Vec<SimpleCommand> {
    let Some(at) = position_of_program(&segment.words) else { return Vec::new() };
    let (leading, [program, arguments @ ..]) = segment.words.split_at(at) else {
        return Vec::new();
    };
    if let [.., flag, script] = arguments
        && SHELLS.contains(&programs::name(&program.text).as_str())
        && SCRIPT_FLAGS.contains(&flag.text.to_lowercase().as_str())
    {
        let commands = ShellLine::parse(&script.text).commands;
        return commands
            .into_iter()
            .map(|command| SimpleCommand { span: None, ..command })
            .collect();
    }
    let mut span = segment.span.clone();
    if let Some(keyword) = leading.iter().rfind(|word| word.is_keyword()) {
        span.start = keyword.span.end;
    }
    vec![SimpleCommand {
        assignments: leading.iter().filter(|word| word.is_assignment()).cloned().collect(),
        program: program.clone(),
        arguments: arguments.to_vec(),
        span: Some(span),
    }]
}

/// Returns the index of the word that names the program, after any keywords, assignments and
/// wrappers.
fn position_of_program(words: &[ShellWord]) -> Option<usize> {
    let mut is_wrapped = false;
    // In `flock /tmp/lock program`, the lock file comes before the program and must be skipped.
    let mut awaits_lock_file = false;
    let mut words = words.iter().enumerate().peekable();
    while let Some((at, word)) = words.next() {
        let name = programs::name(&word.text);
        let next = words.peek().map(|(_, next)| *next);
        let is_flag_or_number = word.text.starts_with(|c| matches!(c, '-' | '0'..='9'));
        if WRAPPERS.contains(&name.as_str()) && !is_command_lookup(word, next) {
            is_wrapped = true;
            awaits_lock_file = name == "flock";
        } else if is_wrapped && is_flag_or_number {
            // The value of one of `FLAGS_WITH_A_VALUE` is skipped too, except after `flock`, whose
            // `-s` and `-u` take no value.
            if !awaits_lock_file && FLAGS_WITH_A_VALUE.contains(&word.text.as_str()) {
                words.next();
            }
        } else if awaits_lock_file {
            awaits_lock_file = false;
        } else if !word.is_assignment() && !word.is_keyword() {
            return Some(at);
        }
    }
    None
}

/// Tells whether the two words are `command -v`, which finds a program without starting it.
fn is_command_lookup(first: &ShellWord, second: Option<&ShellWord>) -> bool {
    first.text == "command" && second.is_some_and(|flag| flag.text == "-v")
}

impl SimpleCommand {
    /// Tells whether the command can be replaced in its line. One inside `sh -c '…'` cannot.
    pub fn is_editable(&self) -> bool {
        self.span.is_some()
    }

    /// Returns the program and then its arguments.
    pub fn invocation(&self) -> impl Iterator<Item = &ShellWord> {
        std::iter::once(&self.program).chain(&self.arguments)
    }

    fn is_guard(&self) -> bool {
        is_command_lookup(&self.program, self.arguments.first())
            || GUARDS.contains(&self.program.text.as_str())
    }
}

impl ShellWord {
    fn new(raw: &str, span: Range<usize>) -> Self {
        let mut text = raw.to_owned();
        // In a Windows path, a backslash escapes nothing, so it is made a slash before unquoting.
        if path::is_windows_path(raw.trim_start_matches(['"', '\''])) {
            text = path::with_forward_slashes(raw);
        }
        if let Some(parts) = shlex::split(&text) {
            text = parts.join(" ");
        }
        Self { text, raw: raw.to_owned(), span }
    }

    fn is_keyword(&self) -> bool {
        KEYWORDS.contains(&self.text.as_str())
    }

    fn is_assignment(&self) -> bool {
        let Some((name, _)) = self.raw.split_once('=') else { return false };
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    /// Tells whether the shell may put a variable or a command's output into the word. Any `$` or
    /// backtick in double quotes counts, even an escaped one.
    pub fn expands(&self) -> bool {
        static PIECES: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(PIECE).expect("a valid pattern"));
        let mut pieces = PIECES.find_iter(&self.raw).map(|piece| piece.as_str());
        pieces.any(|piece| !piece.starts_with(['\'', '\\']) && piece.contains(['$', '`']))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_programs_of_a_line_are_found() {
        for (line, programs) in [
            ("echo 'a; b' \"c | d\" # ; e", &["echo"][..]),
            ("A='x y' nice -n 5 '/my bin/a' 2>&1 >> log || b &", &["/my bin/a", "b"]),
            ("if test -x a; then a; fi\nb \\\n c", &["test", "a", "b"]),
            ("env -u X timeout -s KILL 5 flock -n /tmp/lock command a -s b", &["a"]),
            ("command -v a", &["command"]),
            ("bash -lc 'cd x && a hook'", &["cd", "a"]),
            (r#"& "C:\My Tools\a.exe" hook"#, &["C:/My Tools/a.exe"]),
            (r#"C:/'O'"'"'Neil/a.exe' hook"#, &["C:/O'Neil/a.exe"]),
            ("a 'unclosed", &["a"]),
        ] {
            let commands = ShellLine::parse(line).commands;
            assert_eq!(
                Vec::from_iter(commands.iter().map(|command| &command.program.text)),
                programs
            );
        }
    }

    #[test]
    fn a_command_is_not_removed_from_a_pipe_or_a_condition() {
        for (text, rest) in [
            ("x 1; a", Some("a")),
            ("a && x >/dev/null; b", Some("a; b")),
            ("a; x && b", Some("a; b")),
            ("a\nV=1 x", Some("a")),
            ("a | x", None),
            ("x || a", None),
            ("if a; then x; fi", None),
            ("sh -c 'a; x'", None),
        ] {
            let line = ShellLine::parse(text);
            let command = line.commands.iter().find(|command| command.program.text == "x").unwrap();
            assert_eq!(line.without(command).as_deref(), rest, "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn no_line_makes_an_edit_panic(text in r#"( |\n|if|sh -c|[ax=é;&|<>#'"\\$()`\u{3000}]){0,16}"#) {
            let line = ShellLine::parse(&text);
            for command in &line.commands {
                assert!(line.without(command).is_none_or(|rest| rest.len() < text.len()));
                assert_eq!(line.replacing(command, "new").is_some(), command.is_editable());
            }
        }

        #[test]
        fn any_command_of_a_list_can_be_replaced_or_removed(
            texts in proptest::collection::vec(r#"(V=1 )?(nice )?[a-c]( é| 'x; y'| "a && b"| >log){0,3}"#, 2..5),
            separator in "; | && |\n",
        ) {
            let line = ShellLine::parse(&texts.join(&separator));
            assert_eq!(line.commands.len(), texts.len());
            for (index, command) in line.commands.iter().enumerate() {
                let mut expected = words_of(&line.text);
                expected[index] = vec!["new".to_owned()];
                assert_eq!(words_of(&line.replacing(command, "new").unwrap()), expected);
                expected.remove(index);
                assert_eq!(words_of(&line.without(command).unwrap()), expected);
            }
        }
    }

    /// Returns the program and the arguments of each command in a line.
    fn words_of(text: &str) -> Vec<Vec<String>> {
        let commands = ShellLine::parse(text).commands;
        commands
            .iter()
            .map(|command| command.invocation().map(|w| w.raw.clone()).collect())
            .collect()
    }
}
