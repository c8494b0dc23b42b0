//! Splits a shell script into its commands, just well enough to follow `cd` and `git`.

#[derive(Default)]
pub struct Command<'a> {
    /// Unquoted, but with nothing expanded.
    pub words: Vec<String>,
    /// The body of its here-document.
    pub input: &'a str,
    pub is_piped: bool,
    /// How many subshells it runs in.
    pub depth: usize,
}

pub fn split(script: &str) -> Vec<Command<'_>> {
    let mut splitter = Splitter { rest: script, ..Splitter::default() };
    while let Some(c) = splitter.next() {
        splitter.take(c);
    }
    splitter.end_command();
    splitter.commands
}

#[derive(Default)]
struct Splitter<'a> {
    rest: &'a str,
    /// Where the script goes on after the current line, if a here-document follows that.
    after_document: Option<&'a str>,
    commands: Vec<Command<'a>>,
    command: Command<'a>,
    word: Option<String>,
    quote: Option<char>,
    depth: usize,
}

impl Splitter<'_> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        let after_document = self.after_document.take_if(|_| c == '\n');
        self.rest = after_document.unwrap_or(&self.rest[c.len_utf8()..]);
        Some(c)
    }

    fn skip(&mut self, start: char) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, c: char) {
        let word = self.word.as_deref().unwrap_or_default();
        let follows_cat = word.strip_suffix(' ').unwrap_or(word).ends_with("$(cat");
        let in_substitution = word.len() < 256 && word.contains("$(") && !word.contains(')');
        let follows_redirection = word.ends_with('>');
        match (self.quote, c) {
            (Some(quote), _) if c == quote => self.quote = None,
            (Some('\''), _) => self.push(c),
            (_, '\\') if self.skip('\n') => {}
            // Any other backslash may be part of a Windows path.
            (_, '\\') if self.rest.starts_with(['"', '\'', '$', '`', '\\', ' ']) => {
                self.next().into_iter().for_each(|escaped| self.push(escaped));
            }
            (quote, '<') if (quote.is_none() || follows_cat) && self.skip('<') => self.document(),
            (Some(_), _) => self.push(c),
            (None, '"' | '\'') => {
                self.word.get_or_insert_default();
                self.quote = Some(c);
            }
            (None, '$') if self.skip('(') => "$(".chars().for_each(|c| self.push(c)),
            (None, _) if in_substitution || (c == '&' && follows_redirection) => self.push(c),
            (None, '#') if self.word.is_none() => {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            }
            (None, '\n' | ';' | '&' | '|' | '(' | ')') => {
                self.command.is_piped = c == '|' && !self.skip('|');
                self.end_command();
                self.depth = (self.depth + usize::from(c == '(')).saturating_sub((c == ')').into());
            }
            (None, _) if c.is_whitespace() => self.command.words.extend(self.word.take()),
            (None, _) => self.push(c),
        }
    }

    fn push(&mut self, c: char) {
        self.word.get_or_insert_default().push(c);
    }

    /// Reads what follows `<<`.
    fn document(&mut self) {
        if self.after_document.is_some() || self.skip('<') {
            return;
        }
        let name = self.rest.trim_start_matches(['-', ' ', '\'', '"']);
        let (name, rest) =
            name.split_at(name.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(0));
        let quote = self.rest[..self.rest.len() - rest.len()].chars().find(|c| "'\"".contains(*c));
        self.rest = quote.and_then(|quote| rest.strip_prefix(quote)).unwrap_or(rest);
        let body = self.rest.split_once('\n').map_or("", |(_, body)| body);
        let lines = body.split_inclusive('\n').take_while(|line| line.trim() != name);
        let (input, end) = body.split_at(lines.map(str::len).sum());
        self.command.input = input;
        self.after_document = Some(end.split_once('\n').map_or("", |(_, after)| after));
    }

    fn end_command(&mut self) {
        self.command.words.extend(self.word.take());
        let command = Command { depth: self.depth, ..std::mem::take(&mut self.command) };
        self.commands.extend((!command.words.is_empty()).then_some(command));
    }
}
