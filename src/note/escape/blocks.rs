//! Repairs a message's block structure, so that it cannot run into the note around it.
//!
//! A repair inserts a few characters, such as a missing closing fence. It can change how the next
//! lines parse, so the message is parsed again until no repair is left.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::layout::{Code, LONGEST_PARSED, Layout, Link, hide_html_and_definitions};
use super::{Headings, code, line_start, names_a_speaker, tabs};
use crate::note::labels::TOOL;

const MOST_ROUNDS: usize = 8;
/// Renderers give up on deeper nesting, and show nothing of what follows.
const DEEPEST_NESTING: usize = 16;
const LONGEST_LINK: usize = 2048;
/// The note's title has level 1, and its turns level 2.
const TOP_HEADING_LEVEL: usize = 3;
const LOWEST_HEADING_LEVEL: usize = 6;

/// Returns the repaired message, or `None` if it is too long or tangled to be shown as Markdown.
pub fn repair(text: &str, headings: Headings, quoted: bool) -> Option<(Cow<'_, str>, Layout)> {
    if text.len() > LONGEST_PARSED {
        return None;
    }
    let mut text = Cow::Borrowed(text);
    if quoted && text.contains('\t') {
        text = Cow::Owned(tabs::expand_indentation(&text));
    }
    for _ in 0..MOST_ROUNDS {
        let Inspection { layout, insertions, .. } = Inspection::of(&text, headings)?;
        if insertions.is_empty() {
            return Some((text, layout));
        }
        text = Cow::Owned(insert_all(&text, insertions));
    }
    None
}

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
    /// The end of the last link, so that a link within it is skipped.
    link_end: usize,
}

impl<'a> Inspection<'a> {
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
                    if depth > DEEPEST_NESTING {
                        return None;
                    }
                    if matches!(tag, Tag::BlockQuote(_)) {
                        inspection.check_quote(range.start);
                    }
                }
                Event::End(TagEnd::BlockQuote(_) | TagEnd::List(_) | TagEnd::Item) => depth -= 1,
                Event::Start(Tag::Heading { level, .. }) => {
                    inspection.check_heading(range, level as usize, headings);
                }
                Event::Rule | Event::Text(_) => inspection.check_underline(range, depth),
                Event::Start(Tag::CodeBlock(kind)) => {
                    let content =
                        events.by_ref().take_while(|(event, _)| matches!(event, Event::Text(_)));
                    inspection.add_code_block(range, &kind, content.map(|(_, range)| range));
                }
                // Obsidian's editor knows no span across lines, so its content is escaped as prose.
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

    fn insert(&mut self, at: usize, text: &str) {
        self.insertions.push(Insertion { at, text: text.to_owned() });
    }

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
            self.check_fence(range.clone(), content_end);
        }
        self.layout.code.push(Code { range, is_block: true, content_start });
    }

    /// Records a link if it lies in no other, and its destination is one plain word. Any other link
    /// is escaped as prose.
    fn add_link(&mut self, range: Range<usize>) {
        let source = &self.text[range.clone()];
        if range.start < self.link_end || source.len() > LONGEST_LINK {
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

    /// Escapes a quote that starts with `> 🔧`, which would be read back as a tool call.
    fn check_quote(&mut self, start: usize) {
        let quote = self.text[start..].trim_start_matches([' ', '\t']);
        let Some(quoted) = quote.strip_prefix('>') else { return };
        if quoted.trim_start_matches(' ').starts_with(TOOL) {
            self.insert(self.text.len() - quote.len(), "\\");
        }
    }

    fn check_heading(&mut self, range: Range<usize>, level: usize, headings: Headings) {
        let source = self.text[range.clone()].trim_end();
        // An underlined heading can have only level 1 or 2, so its underline is escaped.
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

    /// A line may continue a quote or a list without its mark. In CommonMark a `---` or `===` below
    /// such a line is no underline, but Obsidian's parser makes a heading of the two.
    fn check_underline(&mut self, range: Range<usize>, depth: usize) {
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

    /// Moves the top heading below the note's own, and the others down with it.
    fn demote_headings(&mut self) {
        let headings = std::mem::take(&mut self.headings);
        let Some(top_level) = headings.iter().map(|(_, level)| *level).min() else { return };
        let shift = TOP_HEADING_LEVEL.saturating_sub(top_level);
        for (start, level) in headings {
            let added = shift.min(LOWEST_HEADING_LEVEL - level);
            if added > 0 {
                self.insert(start, &"#".repeat(added));
            }
        }
    }

    /// Closes an open fence, and puts `text` before a language that a plugin may run: `dataviewjs`
    /// becomes `text dataviewjs`.
    fn check_fence(&mut self, range: Range<usize>, content_end: usize) {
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
