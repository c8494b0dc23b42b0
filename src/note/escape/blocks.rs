//! Repairs a message's block structure, and finds its code and links.
//!
//! A repair can change how the next lines parse, so the message is parsed again until none is left.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Headings, code, names_a_speaker};
use crate::note::labels::TOOL;

const MAX_ROUNDS: usize = 8;
/// Renderers give up on deeper nesting, and show nothing of what follows.
const MAX_NESTING: usize = 16;
/// The parser can need 70 bytes of memory for each byte of text.
const MAX_BYTES: usize = 2 << 20;

/// The parts of a message that are not plain prose, in order.
#[derive(Default)]
pub struct Layout {
    pub code: Vec<Code>,
    pub links: Vec<Link>,
}

pub struct Code {
    pub range: Range<usize>,
    pub is_block: bool,
    /// Where a block's first visible character is.
    pub first: Option<usize>,
}

/// `[label](destination)`.
pub struct Link {
    pub range: Range<usize>,
    /// Where `](` is.
    pub middle: usize,
}

/// The repaired message, or `None` if it is too long or tangled to be shown as Markdown.
pub fn repair(text: &str, headings: Headings, quoted: bool) -> Option<(Cow<'_, str>, Layout)> {
    if text.len() > MAX_BYTES {
        return None;
    }
    let mut text = Cow::Borrowed(text);
    if quoted && text.contains('\t') {
        text = Cow::Owned(expand_indentation(&text));
    }
    for _ in 0..MAX_ROUNDS {
        let mut survey = Survey::of(&text, headings)?;
        if survey.repairs.is_empty() {
            let layout = survey.layout;
            return Some((text, layout));
        }
        survey.repairs.sort_by_key(|(at, _)| *at);
        let (mut repaired, mut copied) = (String::with_capacity(text.len() + 16), 0);
        for (at, insertion) in &survey.repairs {
            repaired.extend([&text[copied..*at], insertion]);
            copied = *at;
        }
        text = Cow::Owned(repaired + &text[copied..]);
    }
    None
}

/// The code spans of one line of prose.
pub fn inline_layout(text: &str) -> Layout {
    if text.len() > MAX_BYTES {
        return Layout::default();
    }
    let masked = mask(text).replace('[', "(");
    let spans = Parser::new(&masked)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Code(_)));
    let code = spans.map(|(_, range)| Code { range, is_block: false, first: None }).collect();
    Layout { code, links: Vec::new() }
}

/// Hides HTML and link definitions from the parser, as escaping will from Obsidian. Offsets hold.
fn mask(text: &str) -> Cow<'_, str> {
    if !text.contains('<') && !text.contains("]:") {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace('<', ",").replace("]:", "];"))
}

/// Turns tabs into spaces wherever they could decide the structure.
fn expand_indentation(text: &str) -> String {
    let masked = mask(text);
    let mut fences = Parser::new(&masked)
        .into_offset_iter()
        .filter(|(event, _)| {
            matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))))
        })
        .map(|(_, range)| range)
        .filter(|range| line_start(text, range.start) == range.start)
        .peekable();
    let (mut out, mut offset) = (String::with_capacity(text.len()), 0);
    for line in text.split_inclusive('\n') {
        while fences.next_if(|fence| fence.end <= offset).is_some() {}
        let rest =
            line.trim_start_matches(|c: char| c.is_ascii() && super::opens_container(c as u8));
        let is_code = fences.peek().is_some_and(|fence| fence.start < offset)
            && !rest.starts_with(['`', '~']);
        let rest = if is_code { line } else { rest };
        let start = out.len();
        for c in line[..line.len() - rest.len()].chars() {
            match c {
                '\t' => out.push_str(&"    "[(out.len() - start) % 4..]),
                _ => out.push(c),
            }
        }
        out.push_str(rest);
        offset += line.len();
    }
    out
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

struct Survey<'a> {
    text: &'a str,
    layout: Layout,
    /// What to insert where.
    repairs: Vec<(usize, Cow<'static, str>)>,
    /// Where each heading that is to stay one starts, and its level.
    headings: Vec<(usize, usize)>,
}

impl<'a> Survey<'a> {
    fn of(text: &'a str, policy: Headings) -> Option<Self> {
        let mut survey =
            Self { text, layout: Layout::default(), repairs: Vec::new(), headings: Vec::new() };
        let masked = mask(text);
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        let (mut depth, mut content_end, mut code_kind) = (0, 0, None);
        let mut links = Vec::new();
        for (event, range) in Parser::new_ext(&masked, options).into_offset_iter() {
            match event {
                Event::Start(tag @ (Tag::BlockQuote(_) | Tag::List(_) | Tag::Item)) => {
                    depth += 1;
                    if depth > MAX_NESTING {
                        return None;
                    }
                    if matches!(tag, Tag::BlockQuote(_)) {
                        survey.quote(range.start);
                    }
                }
                Event::End(TagEnd::BlockQuote(_) | TagEnd::List(_) | TagEnd::Item) => depth -= 1,
                Event::Start(Tag::Heading { level, .. }) => {
                    survey.heading(range, level as usize, policy)
                }
                Event::Rule | Event::Text(_) if code_kind.is_none() => {
                    survey.underline(range, depth)
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    (code_kind, content_end) = (Some(kind), range.start);
                    survey.layout.code.push(Code { range, is_block: true, first: None });
                }
                Event::Text(_) if code_kind.is_some() => {
                    let visible = text[range.clone()].find(|c: char| !c.is_whitespace());
                    let block = survey.layout.code.last_mut()?;
                    block.first = block.first.or(visible.map(|at| range.start + at));
                    content_end = content_end.max(range.end);
                }
                Event::End(TagEnd::CodeBlock) => {
                    if matches!(code_kind.take(), Some(CodeBlockKind::Fenced(_))) {
                        survey.fence(range, content_end);
                    }
                }
                // Obsidian's editor knows no span across lines, so its content is escaped as prose.
                Event::Code(_) if !text[range.clone()].contains('\n') => {
                    survey.layout.code.push(Code { range, is_block: false, first: None })
                }
                Event::Start(Tag::Link { link_type: LinkType::Inline, .. } | Tag::Image { .. }) => {
                    links.push(range);
                }
                _ => {}
            }
        }
        survey.links(links);
        survey.demote_headings();
        Some(survey)
    }

    /// Keeps the outermost links whose destination is a single plain word.
    fn links(&mut self, ranges: Vec<Range<usize>>) {
        let mut end = 0;
        for range in ranges {
            let source = &self.text[range.clone()];
            if range.start < end || source.len() > 2048 {
                continue;
            }
            end = range.end;
            let start = range.start + usize::from(source.starts_with('!'));
            let Some(middle) = source.rfind("](").filter(|_| source.ends_with(')')) else {
                continue;
            };
            let (label, destination) = source.split_at(middle);
            let is_odd = |c: char| c.is_whitespace() || "`<>|\\".contains(c);
            if !destination.contains(is_odd)
                && !destination.contains("%%")
                && label.contains("](") == label[1..].contains("![")
            {
                self.layout.links.push(Link { range: start..end, middle: range.start + middle });
            }
        }
    }

    fn quote(&mut self, start: usize) {
        let quote = self.text[start..].trim_start_matches([' ', '\t']);
        if quote
            .strip_prefix('>')
            .is_some_and(|rest| rest.trim_start_matches(' ').starts_with(TOOL))
        {
            self.repairs.push((self.text.len() - quote.len(), "\\".into()));
        }
    }

    fn heading(&mut self, range: Range<usize>, level: usize, policy: Headings) {
        let source = self.text[range.clone()].trim_end();
        if let Some((_, underline)) = source.rsplit_once('\n') {
            let at = source.len() - underline.len() + underline.find(['-', '=']).unwrap_or(0);
            return self.repairs.push((range.start + at, "\\".into()));
        }
        let start = range.start + source.find('#').unwrap_or(0);
        if policy == Headings::Escape
            || names_a_speaker(source.trim_start_matches(['#', ' ', '\t']))
        {
            self.repairs.push((start, "\\".into()));
        } else {
            self.headings.push((start, level));
        }
    }

    /// A line that continues a quote or a list without its mark cannot be underlined in CommonMark,
    /// but Obsidian's parser makes a heading of it.
    fn underline(&mut self, range: Range<usize>, depth: usize) {
        let line = self.text[range.clone()].trim_end();
        let is_made_of = |mark| !line.is_empty() && line.bytes().all(|b| b == mark);
        let Some(above) = self.text[..range.start].trim_end_matches(' ').strip_suffix('\n') else {
            return;
        };
        let is_lazy = |last: &str| last.trim_start().starts_with(|c: char| !"#`~|".contains(c));
        if is_lazy(&above[line_start(above, above.len())..]) {
            match depth {
                0 if is_made_of(b'-') => self.repairs.push((above.len(), "\n".into())),
                1.. if is_made_of(b'=') => self.repairs.push((range.start, "\\".into())),
                _ => {}
            }
        }
    }

    /// Moves the top heading to level 3, and the others with it.
    fn demote_headings(&mut self) {
        let shift = self
            .headings
            .iter()
            .map(|(_, level)| 3_usize.saturating_sub(*level))
            .max()
            .unwrap_or(0);
        for &(start, level) in &self.headings {
            if shift > 0 && level < 6 {
                self.repairs.push((start, "##"[..shift.min(6 - level)].into()));
            }
        }
    }

    /// Closes an open fence, and disarms a language that a plugin may run.
    fn fence(&mut self, range: Range<usize>, content_end: usize) {
        let source = &self.text[range.clone()];
        let opening = source.lines().next().unwrap_or_default();
        let info = opening.trim_start_matches(if opening.starts_with('~') { '~' } else { '`' });
        let marker = &opening[..opening.len() - info.len()];
        if !code::is_inert_language(info.trim()) {
            let space = if info.starts_with(' ') { "text" } else { "text " };
            self.repairs.push((range.start + marker.len(), space.into()));
        }
        let content_end = content_end.max(range.start + opening.len());
        if !self.text[content_end.min(range.end)..range.end].contains(marker) {
            let container = &self.text[line_start(self.text, range.start)..range.start];
            let indent = container.replace(|c| c != '>' && c != '\t', " ");
            let end = self.text[..content_end].strip_suffix('\n').map_or(content_end, str::len);
            self.repairs.push((end, format!("\n{indent}{marker}").into()));
        }
    }
}
