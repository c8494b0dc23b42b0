//! Takes a hook's shell line apart into the programs that it calls. Nothing is expanded or run.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::path;
use crate::setup::programs;
use crate::text::is_one_of;

/// What a word is made of: quoted text, an escape, a substitution or an ordinary character.
const PIECE: &str = r#"'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$\([^)]*\)|`[^`]*`|[^\s;&|()<>]"#;
/// Words that only lead up to the program: the shell's keywords, and programs that start another.
const KEYWORDS: &str = "if then elif else fi do done { } !";
const WRAPPERS: &str =
    "caffeinate command env exec flock ionice nice nohup setsid stdbuf time timeout";
/// A wrapper's flags whose value may be any word.
const FLAGS_WITH_A_VALUE: &str = "-u --unset -C --chdir -s --signal";
const SHELLS: &str = "sh bash zsh dash pwsh powershell";
/// Commands that only test or steer, and do no work of their own.
const INERT: &str = "true : exit cd test [ [[ which type";

pub struct Line {
    pub text: String,
    pub calls: Vec<Call>,
}

/// One simple command of a line.
#[derive(Clone)]
pub struct Call {
    /// The variables that are set for it, as in `NAME=value program`.
    pub assignments: Vec<Word>,
    pub program: Word,
    pub arguments: Vec<Word>,
    /// `None` for a call inside `sh -c '…'`, which cannot be edited.
    place: Option<Place>,
}

#[derive(Clone)]
struct Place {
    /// With its assignments, wrappers and redirections.
    whole: Range<usize>,
    /// The program and its arguments.
    invocation: Range<usize>,
}

#[derive(Clone)]
pub struct Word {
    /// Without its quotes.
    pub text: String,
    /// As the line has it.
    pub spelt: String,
    span: Range<usize>,
}

impl Line {
    pub fn parse(text: &str) -> Self {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            let (word, redirection) = (format!("(?:{PIECE})+"), r"[0-9]*(?:&>>?|[<>]+&?)[ \t]*");
            let token = format!(
                r"(?s)\\\n|(?<end>#[^\n]*|[;|()\n])|(?<file>{redirection}{word})|(?<word>{word})|(?<and>&)"
            );
            Regex::new(&token).expect("a valid pattern")
        });
        let (mut calls, mut words, mut whole) = (Vec::new(), Vec::new(), None::<Range<usize>>);
        for token in TOKEN.captures_iter(text) {
            if let Some(part) = token.name("word").or(token.name("file")) {
                whole = Some(whole.map_or(part.start(), |whole| whole.start)..part.end());
                words.extend(token.name("word").map(|word| Word::new(word.as_str(), word.range())));
            } else if token.name("end").or(token.name("and")).is_some() {
                calls.extend(Call::all_in(&std::mem::take(&mut words), whole.take()));
            }
        }
        calls.extend(Call::all_in(&words, whole));
        Self { text: text.to_owned(), calls }
    }

    /// Whether it makes one call, apart from the likes of `|| true`.
    pub fn does_one_thing(&self) -> bool {
        self.calls.iter().filter(|call| !call.is_inert()).count() == 1
    }

    /// The line with another program and arguments in the place of this call's.
    pub fn replacing(&self, call: &Call, invocation: &str) -> Option<String> {
        let old = &call.place.as_ref()?.invocation;
        // PowerShell's call operator belongs to the program, and is an error in bash.
        let before = Some(&self.text[..old.start]).filter(|before| before.trim() != "&");
        Some([before.unwrap_or_default(), invocation, &self.text[old.end..]].concat())
    }

    /// The line without this call. `None` unless it is a plain list, joined by `;` or `&&`, since
    /// a pipe or a condition would change its meaning.
    pub fn without(&self, call: &Call) -> Option<String> {
        let whole = |call: &Call| Some(call.place.as_ref()?.whole.clone());
        let (cut, spans) =
            (whole(call)?, self.calls.iter().map(whole).collect::<Option<Vec<_>>>()?);
        let (before, after) = (&self.text[..cut.start], &self.text[cut.end..]);
        let ends = [0].into_iter().chain(spans.iter().map(|span| span.end));
        let starts = spans.iter().map(|span| span.start).chain([self.text.len()]);
        let is_list = ends
            .zip(starts)
            .all(|(end, start)| matches!(self.text[end..start].trim(), "" | ";" | "&&"));
        let is_joint = |c: char| c.is_whitespace() || c == ';' || c == '&';
        let rest = after.trim_start_matches(is_joint);
        is_list.then(|| match rest.is_empty() || before.trim_end().ends_with("&&") {
            true => before.trim_end_matches(is_joint).to_owned() + after,
            false => before.to_owned() + rest,
        })
    }
}

impl Call {
    /// The call that these words make, or the calls in the script that they hand to a shell.
    fn all_in(words: &[Word], whole: Option<Range<usize>>) -> Vec<Self> {
        let (Some(at), Some(mut whole)) = (program_among(words), whole) else {
            return Vec::new();
        };
        let (leading, program, arguments) = (&words[..at], &words[at], &words[at + 1..]);
        if let [.., flag, script] = arguments
            && is_one_of(&programs::name(&program.text), SHELLS)
            && is_one_of(&flag.text, "-c -lc -ic -ec -Command")
        {
            let calls = Line::parse(&script.text).calls;
            return calls.into_iter().map(|call| Self { place: None, ..call }).collect();
        }
        if let Some(keyword) = leading.iter().rfind(|word| is_one_of(&word.text, KEYWORDS)) {
            whole.start = keyword.span.end;
        }
        let invocation = program.span.start..arguments.last().unwrap_or(program).span.end;
        vec![Self {
            assignments: leading.iter().filter(|word| word.is_assignment()).cloned().collect(),
            program: program.clone(),
            arguments: arguments.to_vec(),
            place: Some(Place { whole, invocation }),
        }]
    }

    fn is_inert(&self) -> bool {
        let asks_for_a_path = self.program.text == "command"
            && self.arguments.first().is_some_and(|flag| flag.text == "-v");
        asks_for_a_path || is_one_of(&self.program.text, INERT)
    }

    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.assignments.iter().chain([&self.program]).chain(&self.arguments)
    }
}

/// The index of the word that names the program, after any keywords, variables and wrappers.
fn program_among(words: &[Word]) -> Option<usize> {
    let (mut is_wrapped, mut awaits_lock_file) = (false, false);
    let mut words = words.iter().enumerate().peekable();
    while let Some((at, word)) = words.next() {
        let name = programs::name(&word.text);
        let only_asks =
            name == "command" && words.peek().is_some_and(|(_, next)| next.text == "-v");
        if is_one_of(&name, WRAPPERS) && !only_asks {
            (is_wrapped, awaits_lock_file) = (true, name == "flock");
        } else if is_wrapped && word.text.starts_with(|c| matches!(c, '-' | '0'..='9')) {
            words.next_if(|_| !awaits_lock_file && is_one_of(&word.text, FLAGS_WITH_A_VALUE));
        } else if awaits_lock_file {
            awaits_lock_file = false;
        } else if !word.is_assignment() && !is_one_of(&word.text, KEYWORDS) {
            return Some(at);
        }
    }
    None
}

impl Word {
    fn new(spelt: &str, span: Range<usize>) -> Self {
        // In a Windows path, a backslash escapes nothing.
        let is_windows = path::is_windows_path(spelt.trim_start_matches(['"', '\'']));
        let posix = if is_windows { path::with_forward_slashes(spelt) } else { spelt.to_owned() };
        let text = shlex::split(&posix).map_or(posix, |parts| parts.join(" "));
        Self { text, spelt: spelt.to_owned(), span }
    }

    fn is_assignment(&self) -> bool {
        let is_name = |name: &str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        self.spelt.split_once('=').is_some_and(|(name, _)| is_name(name))
    }

    /// Whether the shell would put a variable or a command's output into it.
    pub fn expands(&self) -> bool {
        static PIECES: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(PIECE).expect("a valid pattern"));
        let mut pieces = PIECES.find_iter(&self.spelt).map(|piece| piece.as_str());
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
            let calls = Line::parse(line).calls;
            assert_eq!(Vec::from_iter(calls.iter().map(|call| &call.program.text)), programs);
        }
    }

    #[test]
    fn a_call_is_cut_only_from_a_plain_list() {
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
            let line = Line::parse(text);
            let call = line.calls.iter().find(|call| call.program.text == "x").unwrap();
            assert_eq!(line.without(call).as_deref(), rest, "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_line_can_be_edited(text in r#"( |\n|if|sh -c|[ax=é;&|<>#'"\\$()`\u{3000}]){0,16}"#) {
            let line = Line::parse(&text);
            for call in &line.calls {
                assert!(line.without(call).is_none_or(|rest| rest.len() < text.len()));
                assert!(line.replacing(call, "new").is_none_or(|line| line.contains("new")));
            }
        }
    }
}
