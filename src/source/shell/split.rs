//! Splits a shell script into its commands, just well enough to follow `cd`, `git` and
//! here-documents.

use std::borrow::Cow;

/// A word with an unclosed `$(` takes in spaces and separators only up to this length. The limit
/// keeps the search for the `)` short.
const MAX_SUBSTITUTION_BYTES: usize = 256;

/// One program with its arguments. The script `a 1 | b 2` has two.
#[derive(Default)]
pub struct ShellCommand<'a> {
    /// The words without their quotes, but with nothing expanded.
    pub words: Vec<String>,
    /// The body of the command's here-document, or an empty string if it has none.
    pub input: &'a str,
    /// The here-document's delimiter is quoted, so the shell leaves the body as it is.
    input_is_literal: bool,
    /// The command's output is piped to the next command.
    pub is_piped: bool,
    /// The number of `( … )` subshells around the command.
    pub depth: usize,
}

impl ShellCommand<'_> {
    /// Returns the here-document's body. If its delimiter is unquoted, a backslash that escapes
    /// `$`, a backtick or another backslash is removed, as the shell would do. Nothing is expanded.
    pub fn unescaped_input(&self) -> Cow<'_, str> {
        if self.input_is_literal {
            return Cow::Borrowed(self.input);
        }
        let pieces =
            self.input.split(r"\\").map(|piece| piece.replace(r"\$", "$").replace(r"\`", "`"));
        Cow::Owned(pieces.collect::<Vec<_>>().join(r"\"))
    }
}

pub fn commands(script: &str) -> Vec<ShellCommand<'_>> {
    let mut splitter = Splitter { rest: script, ..Splitter::default() };
    while let Some(c) = splitter.next_char() {
        splitter.read_char(c);
    }
    splitter.end_command();
    splitter.commands
}

/// Reads a script one character at a time, and collects its commands.
#[derive(Default)]
struct Splitter<'a> {
    /// The part of the script that has not been read yet.
    rest: &'a str,
    /// The script after the end of a here-document that was opened on the current line. Reading
    /// jumps there at the end of the line.
    after_document: Option<&'a str>,
    /// The commands that are complete.
    commands: Vec<ShellCommand<'a>>,
    /// The command that is being read.
    command: ShellCommand<'a>,
    /// The word that is being read, or `None` between words.
    word: Option<String>,
    /// The quote character that has been opened and not yet closed.
    quote: Option<char>,
    /// The number of subshells that are open.
    depth: usize,
}

impl Splitter<'_> {
    /// Consumes the next character. At a line end, also skips the body of any here-document that
    /// the line opened.
    fn next_char(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        if c == '\n'
            && let Some(after_document) = self.after_document.take()
        {
            self.rest = after_document;
        }
        Some(c)
    }

    /// Skips the next character if it is `expected`, and says whether it was.
    fn skip(&mut self, expected: char) -> bool {
        let Some(rest) = self.rest.strip_prefix(expected) else { return false };
        self.rest = rest;
        true
    }

    /// Acts on the character `c`, which was just consumed, according to the quote that is open, if
    /// any.
    fn read_char(&mut self, c: char) {
        match self.quote {
            Some(quote) if c == quote => self.quote = None,
            Some('\'') => self.push(c),
            _ if c == '\\' => self.read_backslash(),
            // A here-document can start within double quotes, as in `"$(cat <<EOF`.
            Some(_)
                if c == '<'
                    && self.word_ends_with_cat_substitution()
                    && self.rest.starts_with('<') =>
            {
                self.skip('<');
                self.read_here_document();
            }
            Some(_) => self.push(c),
            None => self.read_unquoted(c),
        }
    }

    /// Reads what follows a backslash: a line continuation or an escaped character.
    fn read_backslash(&mut self) {
        if self.skip('\n') {
            return;
        }
        if self.rest.starts_with(['"', '\'', '$', '`', '\\', ' '])
            && let Some(escaped) = self.next_char()
        {
            self.push(escaped);
        } else {
            // Any other backslash may be part of a Windows path.
            self.push('\\');
        }
    }

    fn read_unquoted(&mut self, c: char) {
        match c {
            '<' if self.skip('<') => self.read_here_document(),
            '"' | '\'' => {
                self.word.get_or_insert_default();
                self.quote = Some(c);
            }
            '$' if self.skip('(') => self.word.get_or_insert_default().push_str("$("),
            // An `&` after `>` is part of a redirection such as `2>&1`, and does not end the
            // command.
            '&' if self.word().ends_with('>') => self.push(c),
            '#' if self.word.is_none() => {
                let line_end = self.rest.find('\n').unwrap_or(self.rest.len());
                self.rest = &self.rest[line_end..];
            }
            '\n' | ';' | '&' | '|' | '(' | ')' if !self.is_in_substitution() => {
                self.command.is_piped = c == '|' && !self.skip('|');
                self.end_command();
                match c {
                    '(' => self.depth += 1,
                    ')' => self.depth = self.depth.saturating_sub(1),
                    _ => {}
                }
            }
            _ if c.is_whitespace() && !self.is_in_substitution() => self.end_word(),
            _ => self.push(c),
        }
    }

    fn word(&self) -> &str {
        self.word.as_deref().unwrap_or_default()
    }

    fn word_ends_with_cat_substitution(&self) -> bool {
        self.word().ends_with("$(cat") || self.word().ends_with("$(cat ")
    }

    /// Tells whether the current word has a `$(` and no `)` at all, and is shorter than
    /// `MAX_SUBSTITUTION_BYTES`. Nested or repeated substitutions are not tracked.
    fn is_in_substitution(&self) -> bool {
        let word = self.word();
        word.len() < MAX_SUBSTITUTION_BYTES && word.contains("$(") && !word.contains(')')
    }

    /// Appends a character to the current word, and starts a word if there is none.
    fn push(&mut self, c: char) {
        self.word.get_or_insert_default().push(c);
    }

    /// Reads what follows `<<`: the delimiter, and then the body, which runs from the next line up
    /// to the delimiter's line. A here-string (`<<<`) and a second here-document on one line are
    /// ignored.
    fn read_here_document(&mut self) {
        let is_here_string = self.after_document.is_none() && self.skip('<');
        if is_here_string || self.after_document.is_some() {
            return;
        }
        let from_name = self.rest.trim_start_matches(['-', ' ', '\'', '"', '\\']);
        let before_name = &self.rest[..self.rest.len() - from_name.len()];
        let name_length = from_name.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(0);
        let (delimiter, rest) = from_name.split_at(name_length);
        self.rest = rest;
        self.command.input_is_literal = before_name.contains(['\'', '"', '\\']);
        if let Some(quote) = before_name.chars().find(|c| matches!(c, '\'' | '"')) {
            self.skip(quote);
        }

        let next_lines = after_first_line(self.rest);
        let lines = next_lines.split_inclusive('\n').take_while(|line| line.trim() != delimiter);
        let (body, from_delimiter) = next_lines.split_at(lines.map(str::len).sum());
        self.command.input = body;
        self.after_document = Some(after_first_line(from_delimiter));
    }

    fn end_word(&mut self) {
        self.command.words.extend(self.word.take());
    }

    fn end_command(&mut self) {
        self.end_word();
        let mut command = std::mem::take(&mut self.command);
        command.depth = self.depth;
        // In `cat <<EOF | tee file`, the here-document passes through to the next command.
        if let Some(previous) = self.commands.last()
            && previous.is_piped
            && previous.words == ["cat"]
        {
            command.input = previous.input;
            command.input_is_literal = previous.input_is_literal;
        }
        if !command.words.is_empty() {
            self.commands.push(command);
        }
    }
}

fn after_first_line(text: &str) -> &str {
    text.split_once('\n').map_or("", |(_, rest)| rest)
}
