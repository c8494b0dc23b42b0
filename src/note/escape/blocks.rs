//! Repairs a message's Markdown block structure, so that the message cannot swallow or imitate the
//! parts of the note around it.
//!
//! A repair inserts a few characters, such as a missing closing fence. It can change how the next
//! lines parse, so the message is parsed again until it needs no more repairs.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::layout::{Code, Layout, Link, MAX_PARSED_BYTES, hide_html_and_definitions};
use super::{Headings, code, line_start, names_a_speaker, tabs};
use crate::note::labels::TOOL;

/// Repairing is given up if a message still needs repairs after this many parses.
const MAX_PARSES: usize = 8;
/// The limit on nested quotes, lists and list items. Markdown renderers give up on deeper nesting,
/// and show nothing of what follows.
const MAX_NESTING: usize = 16;
/// A longer link is escaped as ordinary text.
const MAX_LINK_BYTES: usize = 2048;
/// A message's headings get at least this level. The note's title has level 1, and the headings
/// that name the speakers have level 2.
const TOP_HEADING_LEVEL: usize = 3;
const MAX_HEADING_LEVEL: usize = 6;

/// Returns the repaired message, and where its code and links are. `headings` says whether to keep
/// or to escape its headings, and `quoted` whether it will go into a block quote. Returns `None` if
/// the message is too long, nests too deeply or needs too many rounds of repair.
pub fn repair(text: &str, headings: Headings, quoted: bool) -> Option<(Cow<'_, str>, Layout)> {
    if text.len() > MAX_PARSED_BYTES {
        return None;
    }
    let mut text = Cow::Borrowed(text);
    if quoted && text.contains('\t') {
        text = Cow::Owned(tabs::expand_indentation(&text));
    }
    for _ in 0..MAX_PARSES {
        let Inspection { layout, insertions, .. } = Inspection::of(&text, headings)?;
        if insertions.is_empty() {
            return Some((text, layout));
        }
        text = Cow::Owned(insert_all(&text, insertions));
    }
    None
}

/// A repair: `text` is to be inserted at the byte offset `at`.
struct Insertion {
    at: usize,
    text: String,
}

fn insert_all(text: &str, mut insertions: Vec<Insertion>) -> String {
    insertions.sort_by_key(|insertion| insertion.at);
    let mut repaired = String::with_capacity(text.len() + 16);
    let mut copied = 0;
    for insertion in &insertions {
        repaired.extend([&text[copied..insertion.at], &insertion.text]);
        copied = insertion.at;
    }
    repaired + &text[copied..]
}

/// What one parse of a message finds.
struct Inspection<'a> {
    text: &'a str,
    layout: Layout,
    insertions: Vec<Insertion>,
    /// The offset and the level of each heading that is to stay a heading.
    headings: Vec<(usize, usize)>,
    /// The offset at which the latest link ends. A link that starts before it is nested, and is
    /// skipped.
    link_end: usize,
}

impl<'a> Inspection<'a> {
    /// Parses `text` once. Returns `None` if it nests deeper than [`MAX_NESTING`].
    fn of(text: &'a str, headings: Headings) -> Option<Self> {
        let mut inspection = Self {
            text,
            layout: Layout::default(),
            insertions: Vec::new(),
            headings: Vec::new(),
            link_end: 0,
        };
        let parsed_text = hide_html_and_definitions(text);
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        let mut events = Parser::new_ext(&parsed_text, options).into_offset_iter();
        let mut depth = 0;
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(tag @ (Tag::BlockQuote(_) | Tag::List(_) | Tag::Item)) => {
                    depth += 1;
                    if depth > MAX_NESTING {
                        return None;
                    }
                    if matches!(tag, Tag::BlockQuote(_)) {
                        inspection.repair_quote(range.start);
                    }
                }
                Event::End(TagEnd::BlockQuote(_) | TagEnd::List(_) | TagEnd::Item) => depth -= 1,
                Event::Start(Tag::Heading { level, .. }) => {
                    inspection.repair_heading(range, level as usize, headings);
                }
                Event::Rule | Event::Text(_) => inspection.repair_underline(range, depth),
                Event::Start(Tag::CodeBlock(kind)) => {
                    let content =
                        events.by_ref().take_while(|(event, _)| matches!(event, Event::Text(_)));
                    inspection.add_code_block(range, &kind, content.map(|(_, range)| range));
                }
                // Obsidian's editor does not recognise a code span that crosses lines. Such a span
                // is not recorded as code, so it gets escaped as ordinary text.
                Event::Code(_) if !text[range.clone()].contains('\n') => {
                    inspection.layout.code.push(Code::span(range));
                }
                Event::Start(Tag::Link { link_type: LinkType::Inline, .. } | Tag::Image { .. }) => {
                    inspection.add_link(range);
                }
                _ => {}
            }
        }
        inspection.demote_headings();
        Some(inspection)
    }

    /// Records an insertion, which is made after this parse.
    fn insert(&mut self, at: usize, text: &str) {
        self.insertions.push(Insertion { at, text: text.to_owned() });
    }

    /// Records the code block at `range`, and repairs its fence if it has one. `content` gives the
    /// ranges of the pieces of code in the block.
    fn add_code_block(
        &mut self,
        range: Range<usize>,
        kind: &CodeBlockKind<'_>,
        content: impl Iterator<Item = Range<usize>>,
    ) {
        let mut content_start = None;
        let mut content_end = range.start;
        for piece in content {
            if content_start.is_none() {
                let visible = self.text[piece.clone()].find(|c: char| !c.is_whitespace());
                content_start = visible.map(|at| piece.start + at);
            }
            content_end = content_end.max(piece.end);
        }
        if kind.is_fenced() {
            self.repair_fence(range.clone(), content_end);
        }
        self.layout.code.push(Code { range, is_block: true, content_start });
    }

    /// Records a simple `[label](destination)` link or image. Among other conditions, it must be
    /// short, lie outside other links, and have no white space or special characters in its
    /// destination. A link that is not recorded gets escaped as ordinary text.
    fn add_link(&mut self, range: Range<usize>) {
        let source = &self.text[range.clone()];
        if range.start < self.link_end || source.len() > MAX_LINK_BYTES {
            return;
        }
        self.link_end = range.end;
        let Some(label_end) = source.rfind("](").filter(|_| source.ends_with(')')) else { return };
        let (label, destination) = source.split_at(label_end);
        let is_plain_word = !destination
            .contains(|c: char| c.is_whitespace() || "`<>|\\".contains(c))
            && !destination.contains("%%");
        // A label may hold another `](` only as part of an image, as in the badge
        // `[![CI](ci.svg)](url)`.
        if is_plain_word && label.contains("](") == label[1..].contains("![") {
            let bracket = range.start + usize::from(source.starts_with('!'));
            self.layout
                .links
                .push(Link { range: bracket..range.end, label_end: range.start + label_end });
        }
    }

    /// Escapes a quote that starts with `> 🔧`. A note shows tool calls in that form, so sessnote
    /// would take the quote for a tool call when it parses the note.
    fn repair_quote(&mut self, start: usize) {
        let quote = self.text[start..].trim_start_matches([' ', '\t']);
        let Some(quoted) = quote.strip_prefix('>') else { return };
        if quoted.trim_start_matches(' ').starts_with(TOOL) {
            self.insert(self.text.len() - quote.len(), "\\");
        }
    }

    /// Escapes the heading at `range`, or records it for `demote_headings`. A heading that looks
    /// like one of the note's own, such as `## 🧑 User`, is always escaped.
    fn repair_heading(&mut self, range: Range<usize>, level: usize, headings: Headings) {
        let source = self.text[range.clone()].trim_end();
        // A heading of several lines is one that is underlined with `===` or `---`. It can have
        // only level 1 or 2, and so cannot be demoted. Its underline is escaped.
        if let Some((_, underline)) = source.rsplit_once('\n') {
            let at = source.len() - underline.len() + underline.find(['-', '=']).unwrap_or(0);
            self.insert(range.start + at, "\\");
            return;
        }
        let start = range.start + source.find('#').unwrap_or(0);
        if headings == Headings::Escape
            || names_a_speaker(source.trim_start_matches(['#', ' ', '\t']))
        {
            self.insert(start, "\\");
        } else {
            self.headings.push((start, level));
        }
    }

    /// Keeps the text at `range`, if it is a `---` or `===`, from making a heading of the line
    /// above. `depth` is the number of quotes, lists and items that are open.
    ///
    /// The line above may continue a quote or a list item without repeating the `>` or the
    /// indentation. CommonMark then sees no heading, but Obsidian's parser does. So a `---` at
    /// depth 0 gets a blank line before it, and a `===` at any other depth gets a backslash.
    /// Nothing is inserted if the line above is blank, or starts like a heading, a fence or a table
    /// row.
    fn repair_underline(&mut self, range: Range<usize>, depth: usize) {
        let line = self.text[range.clone()].trim_end();
        let mark = if depth == 0 { b'-' } else { b'=' };
        if line.is_empty() || line.bytes().any(|byte| byte != mark) {
            return;
        }
        let Some(above) = self.text[..range.start].trim_end_matches(' ').strip_suffix('\n') else {
            return;
        };
        let line_above = above[line_start(above, above.len())..].trim_start();
        if line_above.is_empty() || line_above.starts_with(['#', '`', '~', '|']) {
            return;
        }
        if depth == 0 {
            self.insert(above.len(), "\n");
        } else {
            self.insert(range.start, "\\");
        }
    }

    /// Adds the same number of `#` to every recorded heading, so that none has a level less than
    /// [`TOP_HEADING_LEVEL`]. No heading goes past [`MAX_HEADING_LEVEL`].
    fn demote_headings(&mut self) {
        let headings = std::mem::take(&mut self.headings);
        let Some(top_level) = headings.iter().map(|(_, level)| *level).min() else { return };
        let shift = TOP_HEADING_LEVEL.saturating_sub(top_level);
        for (start, level) in headings {
            let added = shift.min(MAX_HEADING_LEVEL - level);
            if added > 0 {
                self.insert(start, &"#".repeat(added));
            }
        }
    }

    /// Closes the fenced code block at `range` if it is open, and puts `text` before a language
    /// that a plugin may run: `dataviewjs` becomes `text dataviewjs`. `content_end` is the offset
    /// at which the block's code ends.
    fn repair_fence(&mut self, range: Range<usize>, content_end: usize) {
        let text = self.text;
        let first_line = text[range.clone()].lines().next().unwrap_or_default();
        let mark = if first_line.starts_with('~') { '~' } else { '`' };
        let language = first_line.trim_start_matches(mark);
        let fence = &first_line[..first_line.len() - language.len()];
        if !code::is_inert_language(language.trim()) {
            let prefix = if language.starts_with(' ') { "text" } else { "text " };
            self.insert(range.start + fence.len(), prefix);
        }
        let content_end = content_end.max(range.start + first_line.len());
        if text[content_end.min(range.end)..range.end].contains(fence) {
            return;
        }
        // The closing fence must stand in the same quote or list item as the opening one.
        let containers = &text[line_start(text, range.start)..range.start];
        let indent = containers.replace(|c| c != '>' && c != '\t', " ");
        let end = text[..content_end].strip_suffix('\n').map_or(content_end, str::len);
        self.insert(end, &format!("\n{indent}{fence}"));
    }
}
