//! Tracks fenced code blocks line by line, so that code is not mistaken for the syntax of a note.

/// Remembers whether the lines so far have left a code block open.
#[derive(Default)]
pub struct Fence<'a> {
    /// The backticks or tildes that opened the current code block, or `None` outside a code block.
    opening: Option<&'a str>,
}

impl<'a> Fence<'a> {
    /// Takes the next line, and tells whether it is code, or opens or closes a code block. Every
    /// line must be passed exactly once, in order.
    pub fn is_code(&mut self, line: &'a str) -> bool {
        let line = line.trim_ascii();
        let Some(opening) = self.opening else {
            self.opening = opening_in(line);
            return self.opening.is_some();
        };
        if line.starts_with(opening) && line.trim_start_matches(&opening[..1]).is_empty() {
            self.opening = None;
        }
        true
    }
}

/// Returns the run of backticks or tildes with which a line opens a code block. The run may follow
/// a list marker such as `-`, `+`, `1.` or `1)`.
fn opening_in(line: &str) -> Option<&str> {
    let line =
        line.trim_start_matches(|c| matches!(c, '-' | '*' | '+' | ' ' | '.' | ')' | '0'..='9'));
    let mark = line.chars().next().filter(|first| matches!(first, '`' | '~'))?;
    let language = line.trim_start_matches(mark);
    let run = &line[..line.len() - language.len()];
    if run.len() >= 3 && !language.contains(mark) { Some(run) } else { None }
}

#[cfg(test)]
#[test]
fn a_code_block_may_open_after_any_list_marker() {
    for opening in ["- ```sh", "* ```", "+ ```", "1. ```", "12) ```sh"] {
        let mut fence = Fence::default();
        let lines = [opening, "   ls", "   ```", "Done."];
        assert_eq!(lines.map(|line| fence.is_code(line)), [true, true, true, false], "{opening}");
    }
}
