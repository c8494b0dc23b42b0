//! Escapes what would act in the prose of a message, which is the text outside code: tags, links,
//! HTML, maths and the like.
//!
//! To act is to be read by Obsidian or a plugin as syntax, rather than shown as text. One such
//! plugin is Dataview, which reads `key:: value` as a field, also within `[…]` or `(…)`. A link has
//! the form `[label](destination)`.

use super::layout::{Code, Layout, Link};
use super::lookahead::{
    is_block_id, is_definition, is_entity, is_html_or_address, is_tag, is_task_box, url_len,
};
use super::{JOINER, code, is_container_mark, line_start};

const WEB_SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

/// Whether the text to escape stands alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextExtent {
    /// The text is a whole message, which shares no paragraph with other text.
    Message,
    /// The text is a part of a paragraph. A lone `*` or `$` in it could pair with one in another
    /// part.
    Fragment,
}

/// Returns `text` with everything escaped that would act. `layout` says where its code and links
/// are, and `dataview` whether the vault uses that plugin.
pub fn escape(text: &str, layout: &Layout, extent: TextExtent, dataview: bool) -> String {
    let mut writer = ProseEscaper {
        text,
        extent,
        dataview,
        out: String::with_capacity(text.len() + text.len() / 16 + 8),
        at: 0,
        links: &layout.links,
        link: None,
        block_start: 0,
        in_table_delimiter_row: false,
        paragraph_end: 0,
        dollar_may_start_maths: false,
        in_brackets: extent == TextExtent::Fragment,
    };
    writer.start_line();
    for code in &layout.code {
        writer.write_prose_until(code.range.start);
        // Code that lies in a link's destination has been written with the link.
        if writer.at <= code.range.start {
            writer.write_code(code);
        }
    }
    writer.write_prose_until(text.len());
    writer.out
}

/// Copies `text` to `out` from front to back, and escapes whatever would act.
struct ProseEscaper<'a> {
    text: &'a str,
    extent: TextExtent,
    dataview: bool,
    out: String,
    /// The offset in `text` of the next byte to write.
    at: usize,
    links: &'a [Link],
    /// The link whose label is being written.
    link: Option<&'a Link>,
    /// The offset of this line's first word, after any indentation, `>` and list markers.
    block_start: usize,
    /// This line may be a table's `|---|:-:|` row, where an escape would break the table.
    in_table_delimiter_row: bool,
    /// The offset of the empty line that ends this paragraph, or else `text.len() + 1`.
    paragraph_end: usize,
    /// A `$` in this paragraph could pair with another, and make maths of the text between them.
    dollar_may_start_maths: bool,
    /// A `(` or `[` may have come earlier in this paragraph. Dataview could then see a field even
    /// in a code span.
    in_brackets: bool,
}

impl<'a> ProseEscaper<'a> {
    /// Returns the text before the current offset.
    fn before(&self) -> &'a str {
        &self.text[..self.at]
    }

    /// Returns the text from the current offset on.
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn copy(&mut self, len: usize) {
        self.out.push_str(&self.rest()[..len]);
        self.at += len;
    }

    /// Copies one ASCII character, with a backslash before it if `acts` is true.
    fn escape_if(&mut self, acts: bool) {
        if acts {
            self.out.push('\\');
        }
        self.copy(1);
    }

    fn start_line(&mut self) {
        self.block_start =
            self.at + self.rest().bytes().take_while(|&b| is_container_mark(b)).count();
        let mut line = self.text[self.block_start..].bytes().take_while(|&b| b != b'\n');
        self.in_table_delimiter_row = line.all(|b| b"|-: \t".contains(&b));
        if self.at >= self.paragraph_end {
            self.start_paragraph();
        }
    }

    fn start_paragraph(&mut self) {
        let rest = self.rest().as_bytes();
        let blank_line =
            memchr::memchr_iter(b'\n', rest).find(|at| rest.get(at + 1) == Some(&b'\n'));
        let paragraph = &rest[..blank_line.unwrap_or(rest.len())];
        let has_two_dollars = memchr::memchr_iter(b'$', paragraph).nth(1).is_some();
        self.paragraph_end = self.at + paragraph.len() + 1;
        self.dollar_may_start_maths = has_two_dollars || self.extent == TextExtent::Fragment;
        self.in_brackets = self.extent == TextExtent::Fragment;
    }

    fn write_prose_until(&mut self, end: usize) {
        while self.at < end {
            let prose = &self.text.as_bytes()[self.at..end];
            let plain_len = prose.iter().position(|&byte| may_act(byte)).unwrap_or(prose.len());
            self.copy(plain_len);
            if self.at < end {
                self.write_special(end);
            }
        }
    }

    fn write_code(&mut self, code: &Code) {
        let source = &self.text[code.range.clone()];
        if code.is_block {
            let content_start = code.content_start.map(|at| at.saturating_sub(code.range.start));
            code::push_block(&mut self.out, source, content_start, self.dataview);
        } else {
            code::push_span(&mut self.out, source, self.dataview, self.in_brackets);
            self.in_brackets |= source.contains(['(', '[']);
        }
        self.at = code.range.end;
        if source.ends_with('\n') {
            self.start_line();
        }
    }

    /// Writes the character at the current offset, for which [`may_act`] is true, and possibly more
    /// of the syntax that it starts. `end` is the offset of the next code, or the end of the text.
    fn write_special(&mut self, end: usize) {
        let next = &self.rest()[1..];
        let previous = self.before().chars().next_back();
        let follows_word = previous.is_some_and(char::is_alphanumeric);
        let is_fragment = self.extent == TextExtent::Fragment;
        match self.text.as_bytes()[self.at] {
            b'\n' => {
                self.copy(1);
                self.start_line();
            }
            b'\\' if is_fragment => self.escape_if(!next.starts_with(char::is_alphanumeric)),
            b'\\' => {
                // The message's own escape is kept, together with the character that it escapes.
                let escapes =
                    self.at + 1 < end && next.starts_with(|c: char| c.is_ascii_punctuation());
                self.copy(if escapes { 2 } else { 1 });
            }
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
            b'$' => self.escape_if(self.dollar_may_start_maths),
            b'&' => self.escape_if(is_entity(next)),
            b'^' => self.escape_if(
                (!follows_word && is_block_id(next)) || self.link_at(self.at + 1).is_some(),
            ),
            b'!' => self.escape_if(self.link_at(self.at + 1).is_some_and(|link| self.is_web(link))),
            b'=' => self.write_equals_signs(),
            b'<' => self.write_angle_bracket(end),
            b':' => self.write_colon(end),
            b'[' => self.write_opening_bracket(),
            b']' => self.write_closing_bracket(),
            b'(' => {
                self.in_brackets = true;
                self.escape_if(previous == Some(']'));
            }
            _ => self.copy(1),
        }
    }

    /// Writes a run of `=`. Two or more would start Obsidian's `==highlight==` and are escaped,
    /// except for a `==` with a space on both sides.
    fn write_equals_signs(&mut self) {
        let run = self.rest().bytes().take_while(|&b| b == b'=').count();
        let is_comparison =
            run == 2 && self.before().ends_with(' ') && self.rest()[run..].starts_with(' ');
        for _ in 0..run {
            self.escape_if(run > 1 && !is_comparison);
        }
    }

    /// Writes a `<`, escaped if it would start HTML or an email link. Outside a link's label, a web
    /// address such as `<https://example.com>` is copied whole.
    fn write_angle_bracket(&mut self, end: usize) {
        let next = &self.text[self.at + 1..end];
        if self.link.is_none() && WEB_SCHEMES.iter().any(|scheme| next.starts_with(scheme)) {
            let len = url_len(next);
            if next[len..].starts_with('>') {
                self.copy(len + "<>".len());
                return;
            }
        }
        self.escape_if(is_html_or_address(&self.rest()[1..]));
    }

    /// Writes a `:`. The colon of `http://` or `https://` is copied with the rest of its URL,
    /// unescaped. The second colon of `::` is separated from the first, so that they form no
    /// Dataview field. The exceptions are a table's delimiter row and, in a vault without Dataview,
    /// a path such as `std::fs`.
    fn write_colon(&mut self, end: usize) {
        let follows_scheme = self.before().ends_with("http") || self.before().ends_with("https");
        if follows_scheme && self.rest().starts_with("://") {
            self.copy(url_len(&self.text[self.at..end]));
            return;
        }
        let is_second_colon = self.out.ends_with(':') && !self.in_table_delimiter_row;
        if is_second_colon && self.dataview {
            self.out.push(JOINER);
        }
        // Unless the vault uses Dataview, a path such as `std::fs` is left alone and stays
        // searchable.
        let is_in_a_path =
            self.rest()[1..].starts_with(|c: char| c.is_alphanumeric() || "<{:".contains(c));
        self.escape_if(is_second_colon && !self.dataview && !is_in_a_path);
    }

    /// Returns the link whose opening `[` is at the offset `at`.
    fn link_at(&self, at: usize) -> Option<&'a Link> {
        let index = self.links.binary_search_by_key(&at, |link| link.range.start).ok()?;
        self.links.get(index)
    }

    fn destination(&self, link: &Link) -> &'a str {
        &self.text[link.label_end + "](".len()..link.range.end - ")".len()]
    }

    fn is_web(&self, link: &Link) -> bool {
        WEB_SCHEMES.iter().any(|scheme| self.destination(link).starts_with(scheme))
    }

    fn write_opening_bracket(&mut self) {
        let before = self.before();
        let next = &self.rest()[1..];
        if let Some(link) = self.link_at(self.at) {
            if self.is_web(link) {
                self.link = Some(link);
                self.copy(1);
                return;
            }
            // Any other link would point into the vault, where a click would create a note. So its
            // brackets are dropped where that is safe: `[lib](src/lib.rs)` becomes
            // ``lib (`src/lib.rs`)``.
            if self.can_lose_its_brackets(link) {
                self.link = Some(link);
                self.at += 1;
                return;
            }
        }
        self.in_brackets = true;
        let starts_block = self.at == self.block_start && self.extent == TextExtent::Message;
        if starts_block {
            let container_marks = &before[line_start(before, before.len())..];
            if !container_marks.is_empty() && is_task_box(next) {
                self.write_task_box(container_marks);
                return;
            }
        }
        let is_callout_or_definition =
            starts_block && (next.starts_with('!') || is_definition(next));
        let is_wikilink_or_footnote = before.ends_with(['[', '^']) || next.starts_with(['[', '^']);
        self.escape_if(is_callout_or_definition || is_wikilink_or_footnote || self.link.is_some());
    }

    /// Tells whether a link's `[` can be dropped safely: the label must not then form new syntax,
    /// either with the text before it or at the start of a line. The link must also be on one line.
    fn can_lose_its_brackets(&self, link: &Link) -> bool {
        !self.before().ends_with(|c: char| c.is_ascii_graphic() && !"(*".contains(c))
            && self.rest()[1..].starts_with(|c: char| c.is_alphabetic() || "`./".contains(c))
            && !self.text[link.range.clone()].contains('\n')
    }

    /// Writes a list item's `[ ]` or `[x]` as `☐` or `☑`, so that Obsidian does not count it as a
    /// task. Any other box is escaped. `container_marks` is the text before the box on its line,
    /// such as `- `.
    fn write_task_box(&mut self, container_marks: &str) {
        let is_list_item = container_marks.contains(['-', '*', '+', '.', ')']);
        let symbol = match self.rest().as_bytes()[1] {
            b' ' if is_list_item => '☐',
            b'x' | b'X' if is_list_item => '☑',
            _ => {
                self.escape_if(true);
                return;
            }
        };
        self.out.push(symbol);
        self.at += "[x]".len();
    }

    /// Writes a `]`. If it ends a link's label, the destination is written too: unchanged for a web
    /// link, and as a code span in parentheses for any other link.
    fn write_closing_bracket(&mut self) {
        let ended = self.link.take_if(|link| link.label_end <= self.at);
        let Some(link) = ended.filter(|link| link.label_end == self.at) else {
            self.escape_if(self.link.is_some());
            return;
        };
        if self.is_web(link) {
            self.copy(link.range.end - self.at);
            return;
        }
        let destination = self.destination(link);
        if !destination.is_empty() {
            self.out.push_str(" (");
            code::push_span(&mut self.out, &format!("`{destination}`"), self.dataview, true);
            self.out.push(')');
        }
        self.at = link.range.end;
    }
}

/// Tells whether a byte can start anything that acts, or is a newline. All other bytes are copied
/// as they are.
#[rustfmt::skip]
fn may_act(byte: u8) -> bool {
    matches!(
        byte,
        b'\n' | b'\\' | b'`' | b'*' | b'~' | b'_' | b'#' | b'%' | b'$'
            | b'&' | b'^' | b'!' | b'=' | b'<' | b':' | b'[' | b']' | b'('
    )
}
