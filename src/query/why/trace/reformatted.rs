//! Recognises lines that a formatter has wrapped, joined or requoted (`'a'` to `"a"`) since an edit
//! wrote them.
//!
//! A fingerprint is the stored hash of a line that an edit (a tool call) added. It ignores white
//! space, so a wrapped line has its old hash again once its parts are put back together. An excerpt
//! holds the lines of one file that are being traced.
//!
//! The excerpt's lines are therefore joined into one text. A cut is a place in that text where a
//! line could have ended before formatting. A piece is the text between any two cuts, and is hashed
//! in several spellings that it could have had: `f(a,b,)` is also tried as `f(a,b)`. A piece can be
//! shorter than a line, so this also finds lines that a formatter joined.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use memchr::memchr_iter;

use super::excerpt::{self, Excerpt};
use super::index::{EditId, EditIndex};
use crate::fingerprints::{EditState, LineHash};

/// A piece is at most this many bytes long.
const LONGEST_PIECE: usize = 400;
/// A line with more cuts than this, such as a row of data, is cut only at its two ends.
const MOST_CUTS: usize = 48;
/// A piece spans at most this many lines, as a formatter seldom wraps one line into more.
const MOST_LINES: usize = 24;
/// If a piece has at most this many string literals, every combination of their quotes is tried.
const MOST_MIXED_STRINGS: usize = 3;
/// A formatter may add or drop these at the end of a line, so a piece is hashed with each in turn.
const ENDINGS: &[&[u8]] = &[b"", b",", b";", b"(", b"{", b"\\"];
/// The extensions of languages in which `'a'` and `"a"` mean the same. In a shell script or in C,
/// whoever changes the quotes changes the code.
const INTERCHANGEABLE_QUOTES: &[&str] = &[
    "astro", "cjs", "css", "cts", "dart", "htm", "html", "ipynb", "js", "jsx", "less", "lua", "md",
    "mdx", "mjs", "mts", "py", "pyi", "r", "rb", "scss", "svelte", "toml", "ts", "tsx", "vue",
    "xml", "yaml", "yml",
];

/// The pieces of an excerpt whose hashes match lines that edits of the file added.
#[derive(Default)]
pub struct Reformatting {
    code: JoinedCode,
    /// The pieces that overlap each line, by the line's index in the excerpt.
    pieces: HashMap<usize, Vec<CodePiece>>,
    /// The edits that added a line, by the line's hash.
    edits: HashMap<LineHash, Vec<EditId>>,
}

/// Consecutive lines as one text without white space.
#[derive(Default)]
struct JoinedCode {
    bytes: Vec<u8>,
    /// The index in the excerpt of the first of these lines.
    first: usize,
    lines: Vec<JoinedLine>,
}

struct JoinedLine {
    /// Where the line lies in `JoinedCode::bytes`.
    range: Range<usize>,
    /// The line's cuts as offsets in `JoinedCode::bytes`, including the two ends of `range`.
    cuts: Vec<usize>,
}

/// A stretch of the joined code that an edit once wrote as a line of its own.
#[derive(Clone)]
struct CodePiece {
    /// Where the piece lies in `JoinedCode::bytes`.
    range: Range<usize>,
    /// The hash of the line as the edit wrote it.
    hash: LineHash,
}

impl Reformatting {
    /// Searches in and around the lines that the user asked about for the lines that `edits` added.
    pub fn find(index: &EditIndex, excerpt: &Excerpt, edits: &HashSet<EditId>) -> Self {
        let mut found = Self::default();
        for &id in edits {
            let edit = index.edit(id);
            if edit.state != EditState::Repeated {
                for hash in edit.lines.iter().collect::<HashSet<_>>() {
                    found.edits.entry(*hash).or_default().push(id);
                }
            }
        }
        if found.edits.is_empty() {
            return found;
        }
        found.code = JoinedCode::new(excerpt, excerpt.around_asked(MOST_LINES));
        let may_requote = excerpt.names.iter().any(|name| has_interchangeable_quotes(name));
        for first in 0..found.code.lines.len() {
            for last in first..found.code.lines.len().min(first + MOST_LINES) {
                found.add_matching_pieces(first, last, may_requote);
            }
        }
        found
    }

    /// Records the pieces that start in the line `first`, end in the line `last`, and match a line
    /// of an edit. Both are indexes in `code.lines`. With `may_requote`, other quotes are tried
    /// too.
    fn add_matching_pieces(&mut self, first: usize, last: usize, may_requote: bool) {
        let mut found = Vec::new();
        for range in self.code.ranges(first, last) {
            let mut layouts = vec![self.code.bytes[range.clone()].to_vec()];
            layouts.extend(self.code.without_added_brackets(first, last, &range));
            for spelling in spellings(layouts, may_requote) {
                let known = hashes_with_any_ending(spelling);
                let known = known.filter(|hash| self.edits.contains_key(hash));
                found.extend(known.map(|hash| CodePiece { range: range.clone(), hash }));
            }
        }
        if found.is_empty() {
            return;
        }
        for line in first..=last {
            self.pieces.entry(self.code.first + line).or_default().extend_from_slice(&found);
        }
    }

    /// Returns the edits whose lines, in another layout, make up the line at `at` of the excerpt.
    pub fn authors_of(&self, at: usize, excerpt: &Excerpt) -> Vec<EditId> {
        let Some(pieces) = self.pieces.get(&at) else { return Vec::new() };
        // A piece is skipped if the excerpt still has a line with its hash, because that line of
        // the edit has not been reformatted.
        let mut authors = HashSet::default();
        for piece in pieces.iter().filter(|piece| excerpt.count(piece.hash) == 0) {
            authors.extend(&self.edits[&piece.hash]);
        }
        authors.into_iter().filter(|edit| self.covers_line(*edit, at)).collect()
    }

    /// Tells whether an edit's pieces hold every letter and digit of the line at `at`. The edit's
    /// pieces in that line and in two lines on each side must also be too long, together, to match
    /// by chance.
    fn covers_line(&self, edit: EditId, at: usize) -> bool {
        let mut covered = HashSet::default();
        for line in at.saturating_sub(2)..=at + 2 {
            for piece in self.pieces.get(&line).into_iter().flatten() {
                if self.edits[&piece.hash].contains(&edit) {
                    covered.extend(piece.range.clone());
                }
            }
        }
        let line = self.code.lines[at - self.code.first].range.clone();
        let mut letters = line.filter(|offset| !self.code.bytes[*offset].is_ascii_punctuation());
        excerpt::is_significant(covered.len()) && letters.all(|offset| covered.contains(&offset))
    }
}

impl JoinedCode {
    fn new(excerpt: &Excerpt, indexes: Range<usize>) -> Self {
        let mut code = Self { first: indexes.start, ..Self::default() };
        for line in &excerpt.lines[indexes] {
            code.push_line(&line.text);
        }
        code
    }

    /// Appends a line without its white space. It gets a cut wherever a formatter may break a line:
    /// at white space, before one of `)]}.<` and after one of `([{,;>`. `MOST_CUTS` limits this.
    fn push_line(&mut self, text: &str) {
        let start = self.bytes.len();
        let mut cuts = vec![start];
        for byte in text.trim().bytes() {
            if byte.is_ascii_whitespace() || b")]}.<".contains(&byte) {
                cuts.push(self.bytes.len());
            }
            if !byte.is_ascii_whitespace() {
                self.bytes.push(byte);
            }
            if b"([{,;>".contains(&byte) {
                cuts.push(self.bytes.len());
            }
        }
        let range = start..self.bytes.len();
        cuts.push(range.end);
        cuts.dedup();
        if cuts.len() > MOST_CUTS {
            cuts = vec![range.start, range.end];
        }
        self.lines.push(JoinedLine { range, cuts });
    }

    /// Returns the pieces that start in the line `first` and end in the line `last`. A piece that
    /// spans more than two lines must start at the start of `first`, which keeps the number of
    /// pieces small.
    fn ranges(&self, first: usize, last: usize) -> Vec<Range<usize>> {
        let first_line = &self.lines[first];
        let last_line = &self.lines[last];
        let mut ranges = Vec::new();
        let most_starts = if last - first > 1 { 1 } else { usize::MAX };
        let starts = first_line.cuts.iter().filter(|cut| **cut < first_line.range.end);
        for &start in starts.take(most_starts) {
            let ends = last_line.cuts.iter().filter(|cut| **cut > last_line.range.start);
            ranges.extend(ends.map(|&end| start..end));
        }
        ranges.retain(|range| (1..=LONGEST_PIECE).contains(&range.len()));
        ranges
    }

    /// Returns the piece at `range` without the brackets that a formatter puts around an expression
    /// which it wraps: one that ends the line `first`, and one that starts the line `last`. Returns
    /// `None` if there is no such pair with a line between them.
    fn without_added_brackets(
        &self,
        first: usize,
        last: usize,
        range: &Range<usize>,
    ) -> Option<Vec<u8>> {
        let opening = self.lines[first].range.end - 1;
        let closing = self.lines[last].range.start;
        let brackets = [self.bytes[opening], self.bytes[closing]];
        if last - first < 2 || !matches!(&brackets, b"()" | b"{}") {
            return None;
        }
        let kept = range.clone().filter(|at| *at != opening && *at != closing);
        Some(kept.map(|at| self.bytes[at]).collect())
    }
}

fn has_interchangeable_quotes(path: &str) -> bool {
    let Some((_, extension)) = path.rsplit_once('.') else { return false };
    INTERCHANGEABLE_QUOTES.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// Takes some spellings of one piece, and adds those that it may have had before formatting. With
/// `may_requote`, that includes spellings with the other kind of quotes.
fn spellings(mut all: Vec<Vec<u8>>, may_requote: bool) -> Vec<Vec<u8>> {
    for undo in [without_trailing_commas, without_arrow_parentheses] {
        let undone: Vec<_> = all.iter().filter_map(|piece| undo(piece)).collect();
        all.extend(undone);
    }
    if may_requote {
        let requoted: Vec<_> = all.iter().flat_map(|piece| with_other_quotes(piece)).collect();
        all.extend(requoted);
    }
    all
}

/// Turns `f(a,b,)` into `f(a,b)`. Returns `None` if the piece has no such comma.
fn without_trailing_commas(piece: &[u8]) -> Option<Vec<u8>> {
    if !memchr_iter(b',', piece).any(|at| is_trailing_comma(&piece[at..])) {
        return None;
    }
    let kept = (0..piece.len()).filter(|at| !is_trailing_comma(&piece[*at..]));
    Some(kept.map(|at| piece[at]).collect())
}

/// Tells whether `rest` starts with a comma that is followed by a closing bracket, or by a `#` or
/// `/` that may open a comment.
fn is_trailing_comma(rest: &[u8]) -> bool {
    matches!(rest, [b',', b')' | b']' | b'}' | b'>' | b'#' | b'/', ..])
}

/// Turns `(x)=>x+1` into `x=>x+1`. Returns `None` if the piece has no arrow function with one plain
/// parameter.
fn without_arrow_parentheses(piece: &[u8]) -> Option<Vec<u8>> {
    let mut parentheses = Vec::new();
    for closing in memchr_iter(b')', piece).filter(|at| piece[*at..].starts_with(b")=>")) {
        let before_name = piece[..closing].iter().rposition(|byte| !is_in_name(*byte));
        if let Some(opening) = before_name.filter(|at| piece[*at] == b'(' && at + 1 < closing) {
            parentheses.extend([opening, closing]);
        }
    }
    if parentheses.is_empty() {
        return None;
    }
    let kept = (0..piece.len()).filter(|at| !parentheses.contains(at));
    Some(kept.map(|at| piece[at]).collect())
}

/// Tells whether a byte can be part of a JavaScript identifier.
fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}

/// Returns a copy of the piece for each non-empty subset of its string literals, with `'` and `"`
/// swapped in that subset. With more than `MOST_MIXED_STRINGS` literals, only two subsets are
/// tried: all the single-quoted ones, and all the double-quoted ones.
fn with_other_quotes(piece: &[u8]) -> Vec<Vec<u8>> {
    let strings = quoted_strings(piece);
    let mut requoted = Vec::new();
    if strings.len() > MOST_MIXED_STRINGS {
        for quote in [b'\'', b'"'] {
            let chosen = strings.iter().filter(|string| piece[string.start] == quote);
            requoted.push(swap_quotes(piece, chosen));
        }
        return requoted;
    }
    // Each bit of `choice` stands for one string.
    for choice in 1..1_usize << strings.len() {
        let chosen = (0..strings.len()).filter(|index| choice >> index & 1 == 1);
        requoted.push(swap_quotes(piece, chosen.map(|index| &strings[index])));
    }
    requoted
}

/// Returns where each string lies in a piece, with its quotes.
fn quoted_strings(piece: &[u8]) -> Vec<Range<usize>> {
    let mut strings = Vec::new();
    let mut opening = None;
    for (at, &byte) in piece.iter().enumerate() {
        match opening {
            None if matches!(byte, b'\'' | b'"') => opening = Some(at),
            Some(start) if byte == piece[start] && piece[at - 1] != b'\\' => {
                strings.push(start..at + 1);
                opening = None;
            }
            _ => {}
        }
    }
    strings
}

fn swap_quotes<'a>(piece: &[u8], strings: impl Iterator<Item = &'a Range<usize>>) -> Vec<u8> {
    let mut swapped = piece.to_vec();
    for at in strings.cloned().flatten() {
        match swapped[at] {
            b'\'' => swapped[at] = b'"',
            b'"' => swapped[at] = b'\'',
            _ => {}
        }
    }
    swapped
}

/// Drops a final `,` or `;` from the piece, and returns its hash with each of `ENDINGS` appended.
fn hashes_with_any_ending(mut piece: Vec<u8>) -> impl Iterator<Item = LineHash> {
    piece.pop_if(|last| matches!(last, b',' | b';'));
    let len = piece.len();
    ENDINGS.iter().map(move |ending| {
        piece.truncate(len);
        piece.extend_from_slice(ending);
        LineHash::of_stripped(&piece)
    })
}
