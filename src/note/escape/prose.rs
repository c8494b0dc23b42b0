//! Escapes what would act in the text between code: tags, links, HTML, maths and the like.

use super::blocks::{Layout, Link};
use super::{JOINER, code, opens_container};

const WEB_SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Message,
    /// Part of a paragraph. A lone `*` or `$` in it could pair with one in another part.
    Fragment,
}

pub fn escape(text: &str, layout: &Layout, scope: Scope, dataview: bool) -> String {
    let mut writer = Writer {
        text,
        scope,
        dataview,
        out: String::with_capacity(text.len() + text.len() / 16 + 8),
        at: 0,
        links: &layout.links,
        link: None,
        block_start: 0,
        in_table_rule: false,
        paragraph_end: 0,
        has_maths: false,
        in_brackets: scope == Scope::Fragment,
    };
    writer.start_line();
    for code in &layout.code {
        writer.prose_until(code.range.start);
        if writer.at > code.range.start {
            continue;
        }
        let source = &text[code.range.clone()];
        if code.is_block {
            let first = code.first.map(|first| first.saturating_sub(code.range.start));
            code::push_block(&mut writer.out, source, first, dataview);
        } else {
            code::push_span(&mut writer.out, source, dataview, writer.in_brackets);
            writer.in_brackets |= source.contains(['(', '[']);
        }
        writer.at = code.range.end;
        if source.ends_with('\n') {
            writer.start_line();
        }
    }
    writer.prose_until(text.len());
    writer.out
}

struct Writer<'a> {
    text: &'a str,
    scope: Scope,
    dataview: bool,
    out: String,
    at: usize,
    links: &'a [Link],
    /// The link whose label is being written, and whether it stays a link.
    link: Option<(&'a Link, bool)>,
    /// Where this line's first word is.
    block_start: usize,
    /// An escape in this line would undo the table that the parser saw.
    in_table_rule: bool,
    paragraph_end: usize,
    has_maths: bool,
    /// A bracket has opened in this paragraph, so Dataview may see a field.
    in_brackets: bool,
}

impl<'a> Writer<'a> {
    fn before(&self) -> &'a str {
        &self.text[..self.at]
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn copy(&mut self, len: usize) {
        self.out.push_str(&self.rest()[..len]);
        self.at += len;
    }

    fn escape_if(&mut self, acts: bool) {
        if acts {
            self.out.push('\\');
        }
        self.copy(1);
    }

    fn start_line(&mut self) {
        self.block_start =
            self.at + self.rest().bytes().take_while(|&b| opens_container(b)).count();
        let mut line = self.text[self.block_start..].bytes().take_while(|&b| b != b'\n');
        self.in_table_rule = line.all(|b| b"|-: \t".contains(&b));
        if self.at >= self.paragraph_end {
            let rest = self.rest().as_bytes();
            let blank_line =
                memchr::memchr_iter(b'\n', rest).find(|at| rest.get(at + 1) == Some(&b'\n'));
            let paragraph = &rest[..blank_line.unwrap_or(rest.len())];
            self.paragraph_end = self.at + paragraph.len() + 1;
            self.has_maths = self.scope == Scope::Fragment
                || memchr::memchr_iter(b'$', paragraph).nth(1).is_some();
            self.in_brackets = self.scope == Scope::Fragment;
        }
    }

    fn prose_until(&mut self, end: usize) {
        let is_special = |b: u8| {
            matches!(
                b,
                b'\n'
                    | b'\\'
                    | b'`'
                    | b'*'
                    | b'~'
                    | b'_'
                    | b'#'
                    | b'%'
                    | b'$'
                    | b'&'
                    | b'^'
                    | b'!'
                    | b'='
                    | b'<'
                    | b':'
                    | b'['
                    | b']'
                    | b'('
            )
        };
        while self.at < end {
            let plain =
                self.text[self.at..end].bytes().position(is_special).unwrap_or(end - self.at);
            self.copy(plain);
            if self.at < end {
                self.special(end);
            }
        }
    }

    fn special(&mut self, end: usize) {
        let (before, next) = (self.before(), &self.rest()[1..]);
        let previous = before.chars().next_back();
        let follows_word = previous.is_some_and(char::is_alphanumeric);
        let is_fragment = self.scope == Scope::Fragment;
        match self.text.as_bytes()[self.at] {
            b'\n' => {
                self.copy(1);
                self.start_line();
            }
            b'\\' if is_fragment => {
                self.escape_if(!next.starts_with(|c: char| c.is_alphanumeric()))
            }
            b'\\' => self.copy(
                if self.at + 1 < end && next.starts_with(|c: char| c.is_ascii_punctuation()) {
                    2
                } else {
                    1
                },
            ),
            b'`' => self.escape_if(true),
            b'*' => self.escape_if(is_fragment),
            b'~' => self.escape_if(is_fragment && (next.starts_with('~') || previous == Some('~'))),
            b'_' => self.escape_if(
                is_fragment && !(follows_word && next.starts_with(char::is_alphanumeric)),
            ),
            b'#' => self.escape_if(
                !follows_word && !matches!(previous, Some('/' | '#' | '&')) && is_tag(next),
            ),
            b'%' => self.escape_if(previous == Some('%') || next.starts_with('%')),
            b'$' => self.escape_if(self.has_maths),
            b'&' => self.escape_if(is_entity(next)),
            b'^' => self.escape_if(
                (!follows_word && is_block_id(next)) || self.link_at(self.at + 1).is_some(),
            ),
            b'!' => self.escape_if(self.link_at(self.at + 1).is_some_and(|link| self.is_web(link))),
            b'=' => self.equals(),
            b'<' => self.angle_bracket(end),
            b':' => self.colon(end),
            b'[' => self.opening_bracket(),
            b']' => self.closing_bracket(),
            b'(' => {
                self.in_brackets = true;
                self.escape_if(previous == Some(']'));
            }
            _ => self.copy(1),
        }
    }

    /// A run of `=` starts a highlight, unless it is `==` with space around it.
    fn equals(&mut self) {
        let run = self.rest().bytes().take_while(|&b| b == b'=').count();
        let is_comparison =
            run == 2 && self.before().ends_with(' ') && self.rest()[run..].starts_with(' ');
        for _ in 0..run {
            self.escape_if(run > 1 && !is_comparison);
        }
    }

    fn angle_bracket(&mut self, end: usize) {
        let next = &self.text[self.at + 1..end];
        let url = WEB_SCHEMES.iter().any(|scheme| next.starts_with(scheme)).then(|| url_len(next));
        match url.filter(|&len| next[len..].starts_with('>') && self.link.is_none()) {
            Some(len) => self.copy(len + 2),
            None => self.escape_if(is_tag_or_address(&self.rest()[1..])),
        }
    }

    fn colon(&mut self, end: usize) {
        let (before, rest) = (self.before(), self.rest());
        if rest.starts_with("://") && (before.ends_with("http") || before.ends_with("https")) {
            return self.copy(url_len(&self.text[self.at..end]));
        }
        let is_second = self.out.ends_with(':') && !self.in_table_rule;
        if is_second && self.dataview {
            self.out.push(JOINER);
        }
        let ends_a_field_name =
            !rest[1..].starts_with(|c: char| c.is_alphanumeric() || "<{:".contains(c));
        self.escape_if(is_second && !self.dataview && ends_a_field_name);
    }

    fn link_at(&self, at: usize) -> Option<&'a Link> {
        self.links
            .binary_search_by_key(&at, |link| link.range.start)
            .ok()
            .map(|index| &self.links[index])
    }

    fn is_web(&self, link: &Link) -> bool {
        WEB_SCHEMES.iter().any(|scheme| self.text[link.middle + 2..].starts_with(scheme))
    }

    fn opening_bracket(&mut self) {
        let (before, next) = (self.before(), &self.rest()[1..]);
        if let Some(link) = self.link_at(self.at) {
            // Any other link would point into the vault, and a click would create a note.
            let stands_alone =
                !before.ends_with(|c: char| c.is_ascii_graphic() && !"(*".contains(c));
            let keeps_its_place =
                next.starts_with(|c: char| c.is_alphabetic() || "`./".contains(c));
            if self.is_web(link) {
                self.link = Some((link, true));
                return self.copy(1);
            } else if stands_alone
                && keeps_its_place
                && !self.text[link.range.clone()].contains('\n')
            {
                self.link = Some((link, false));
                return self.at += 1;
            }
        }
        self.in_brackets = true;
        if self.at == self.block_start && self.scope == Scope::Message {
            let markers = &before[before.rfind('\n').map_or(0, |newline| newline + 1)..];
            if !markers.is_empty() && is_task_box(next) {
                return self.task_box(markers);
            } else if next.starts_with('!') || is_definition(next) {
                return self.escape_if(true);
            }
        }
        self.escape_if(
            self.link.is_some() || before.ends_with(['[', '^']) || next.starts_with(['[', '^']),
        );
    }

    fn task_box(&mut self, markers: &str) {
        let is_item = markers.contains(['-', '*', '+', '.', ')']);
        match self.rest().as_bytes()[1] {
            b' ' if is_item => self.out.push('☐'),
            b'x' | b'X' if is_item => self.out.push('☑'),
            _ => return self.escape_if(true),
        }
        self.at += "[x]".len();
    }

    fn closing_bracket(&mut self) {
        match self.link.take_if(|(link, _)| link.middle <= self.at) {
            Some((link, true)) if link.middle == self.at => self.copy(link.range.end - self.at),
            Some((link, false)) if link.middle == self.at => {
                let destination = &self.text[link.middle + 2..link.range.end - 1];
                if !destination.is_empty() {
                    self.out.push_str(" (");
                    code::push_span(
                        &mut self.out,
                        &format!("`{destination}`"),
                        self.dataview,
                        true,
                    );
                    self.out.push(')');
                }
                self.at = link.range.end;
            }
            _ => self.escape_if(self.link.is_some()),
        }
    }
}

/// A bare URL is left alone, up to anything that Markdown would act on.
fn url_len(text: &str) -> usize {
    let mut previous = 0;
    let belongs = |&b: &u8| {
        let is_doubled = b"%~=$:".contains(&b) && b == std::mem::replace(&mut previous, b);
        previous = b;
        b.is_ascii_graphic() && !b"<>[]`*|\\\"".contains(&b) && !is_doubled
    };
    let len = text.bytes().take_while(belongs).count();
    text[..len].trim_end_matches(['%', '~', '=', '$', '^', '!', '(']).len()
}

/// Whether Obsidian would see a tag. A bare number, as in `#123`, is none.
fn is_tag(after_hash: &str) -> bool {
    let rest = after_hash.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.starts_with(|c: char| {
        !c.is_whitespace() && (!c.is_ascii_punctuation() || "-_/".contains(c))
    })
}

/// An email address in angle brackets is a link, and would swallow a backtick in it.
fn is_tag_or_address(after_bracket: &str) -> bool {
    let mut word = after_bracket.bytes().take_while(|&b| b.is_ascii_graphic() && b != b'<');
    after_bracket.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c))
        || word.any(|b| b == b'@')
}

fn is_entity(after_ampersand: &str) -> bool {
    let name = after_ampersand.strip_prefix('#').unwrap_or(after_ampersand);
    let rest = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    rest.len() < name.len() && rest.starts_with(';')
}

fn is_block_id(after_caret: &str) -> bool {
    let rest = after_caret.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
    let end = rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
    rest.len() < after_caret.len() && (end.is_empty() || end.starts_with(['\n', '|', '#']))
}

fn is_task_box(after_bracket: &str) -> bool {
    let mut chars = after_bracket.chars();
    chars.nth(1) == Some(']') && chars.next().is_none_or(|c| c != '(' && !c.is_alphanumeric())
}

/// `[label]: …` is a link definition, which is not shown.
fn is_definition(after_bracket: &str) -> bool {
    const LONGEST_LABEL: usize = 1000;
    let label = &after_bracket.as_bytes()[..after_bracket.len().min(LONGEST_LABEL)];
    let mut closings = memchr::memchr_iter(b']', label);
    let end =
        closings.find(|&at| at == 0 || label[at - 1] != b'\\' || label.get(at + 1) == Some(&b':'));
    end.is_some_and(|at| label.get(at + 1) == Some(&b':'))
}
