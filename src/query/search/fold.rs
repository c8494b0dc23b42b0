//! Folds text for searching. To fold a text is to normalise it, so that case, accents, character
//! width and the shape of an apostrophe or a hyphen make no difference: `İptal`, `ＡＰＩ` and
//! `doesn’t` become `iptal`, `api` and `doesn't`.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::char::{compose, decompose_compatible, is_combining_mark};
use wide::u8x16;

/// A text is tested for characters beyond ASCII in blocks of this many bytes.
const BLOCK_LEN: usize = 64;

/// A folded text, ready to be searched. Its methods take and return byte offsets into the folded
/// text, which are the same for both fields.
pub struct Folded<'a> {
    /// The folded text with its ASCII capitals kept, because they show where the words of
    /// `camelCase` start.
    pub cased: Cow<'a, str>,
    /// The same text in lower case.
    pub lower: String,
}

impl<'a> Folded<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self::reusing(text, String::new())
    }

    /// Works like [`Self::new`], but reuses the memory of `lower` for the field of that name. The
    /// string's old content is discarded.
    pub fn reusing(text: impl Into<Cow<'a, str>>, mut lower: String) -> Self {
        let mut cased = text.into();
        if let Some(folded) = fold(&cased) {
            cased = folded.into();
        }
        lower.clear();
        lower.push_str(&cased);
        lower.make_ascii_lowercase();
        Self { cased, lower }
    }

    /// Tells whether the offset `at` is a word boundary, that is, not in the middle of a word. The
    /// `C` of `camelCase` starts a word, and so does every character of a script that has no
    /// spaces, such as Chinese.
    #[inline(always)]
    pub fn is_boundary(&self, at: usize) -> bool {
        // The two commonest cases are decided without decoding characters.
        match self.cased.as_bytes().get(at.wrapping_sub(1)..=at) {
            Some([b'a'..=b'z', b'a'..=b'z']) => false,
            Some([before, after]) if is_ascii_separator(*before) || is_ascii_separator(*after) => {
                true
            }
            _ => self.separates_words(at),
        }
    }

    /// Does the work of [`Self::is_boundary`] for any characters, by decoding them.
    #[inline(never)]
    fn separates_words(&self, at: usize) -> bool {
        let Some((before, after)) = self.cased.split_at_checked(at) else { return false };
        let mut after = after.chars();
        let Some(last) = before.chars().next_back() else { return true };
        let Some(next) = after.next() else { return true };
        if !is_spaced_word_char(last) || !is_spaced_word_char(next) {
            return true;
        }
        // A capital starts a word if the character before it is no capital, as in `camelCase`, or
        // if a small letter follows it, as with the `S` of `HTTPServer`.
        next.is_uppercase()
            && (!last.is_uppercase() || after.next().is_some_and(char::is_lowercase))
    }

    /// Returns the first word boundary at or after `from`.
    pub fn end_of_word(&self, from: usize) -> usize {
        (from..self.lower.len()).find(|at| self.is_boundary(*at)).unwrap_or(self.lower.len())
    }

    /// Returns the last word boundary at or before `from`.
    pub fn start_of_word(&self, from: usize) -> usize {
        (0..=from).rfind(|at| self.is_boundary(*at)).unwrap_or(0)
    }
}

/// Maps offsets in a folded text back to the text that it was made from.
pub struct OffsetMap {
    /// A pair for each character of the original: its byte offset in the folded text, and its byte
    /// offset in the original. A character has no pair if folding drops it or merges it into the
    /// character before it. The last pair holds the lengths of the two texts.
    offsets: Vec<(usize, usize)>,
}

impl OffsetMap {
    /// Builds the map for `text`, which is the original and is not yet folded.
    pub fn new(text: &str) -> Self {
        let mut folded = String::new();
        let mut offsets = Vec::new();
        for (at, character) in text.char_indices() {
            let start = folded.len();
            push_folded(&mut folded, character);
            // Folding drops a combining accent. The accent gets no pair, so it falls within the
            // range of the letter before it.
            if folded.len() > start {
                offsets.push((start, at));
            }
        }
        offsets.push((folded.len(), text.len()));
        Self { offsets }
    }

    /// Converts a byte range of the folded text to the matching range of the original.
    pub fn original_range(&self, folded: &Range<usize>) -> Range<usize> {
        self.original_offset(folded.start)..self.original_offset(folded.end)
    }

    fn original_offset(&self, in_folded: usize) -> usize {
        let index = self.offsets.partition_point(|(offset, _)| *offset < in_folded);
        self.offsets.get(index).or(self.offsets.last()).map_or(0, |(_, original)| *original)
    }
}

/// Tells whether a character is a letter, a digit or an accent of a script that puts spaces between
/// its words.
pub fn is_spaced_word_char(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric();
    }
    // U+FE0F is a combining mark but no accent: it only selects how the emoji before it looks.
    let is_accent = is_combining_mark(character) && character != '\u{fe0f}';
    !is_spaceless(character) && (character.is_alphanumeric() || is_accent)
}

fn is_ascii_separator(byte: u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric()
}

/// Tells whether a character is of a script whose words cannot be found by splitting at spaces.
/// Japanese kana, Chinese characters and Thai have no spaces. Korean has spaces, but attaches its
/// grammatical particles to the word before.
pub fn is_spaceless(character: char) -> bool {
    matches!(
        character,
        '\u{0e01}'..='\u{0e5b}'
            | '々'
            | '\u{3041}'..='\u{30fa}'
            | '\u{30fc}'..='\u{9fff}'
            | '\u{ac00}'..='\u{d7a3}'
            | '\u{20000}'..='\u{323af}'
    )
}

/// Returns the folded text with its ASCII capitals kept, or `None` if every character is known to
/// need no folding. Most English notes give `None`, because their only non-ASCII characters are
/// symbols.
fn fold(text: &str) -> Option<String> {
    let mut folded = String::new();
    let mut copied_up_to = 0;
    for at in starts_of_multibyte_characters(text) {
        if !starts_with_common_symbol(&text.as_bytes()[at..])
            && let Some(character) = text[at..].chars().next()
            && !needs_no_folding(character)
        {
            folded.reserve(text.len() - copied_up_to);
            folded.push_str(&text[copied_up_to..at]);
            push_folded(&mut folded, character);
            copied_up_to = at + character.len_utf8();
        }
    }
    if copied_up_to == 0 {
        return None;
    }
    Some(folded + &text[copied_up_to..])
}

/// Returns the offset of each character that takes two or three bytes. [`fold`] changes no other
/// characters. Every search passes every note through this function, so it tests many bytes at once
/// with SIMD.
fn starts_of_multibyte_characters(text: &str) -> Vec<usize> {
    let (blocks, rest) = text.as_bytes().as_chunks::<BLOCK_LEN>();
    let mut last_block = [0; BLOCK_LEN];
    last_block[..rest.len()].copy_from_slice(rest);

    let mut starts = Vec::new();
    for (index, block) in blocks.iter().chain([&last_block]).enumerate() {
        let mut bits = multibyte_start_mask(block);
        while bits != 0 {
            starts.push(index * BLOCK_LEN + bits.trailing_zeros() as usize);
            // This clears the lowest bit that is set.
            bits &= bits - 1;
        }
    }
    starts
}

/// Returns a mask in which bit `n` is set if byte `n` of the block starts a UTF-8 character of two
/// or three bytes. Such first bytes run from 0xc2 to 0xef.
fn multibyte_start_mask(block: &[u8; BLOCK_LEN]) -> u64 {
    let mut bits = 0;
    for &bytes in block.as_chunks::<16>().0.iter().rev() {
        let bytes = u8x16::from(bytes);
        // A byte is within the range if clamping it to the range leaves it unchanged.
        let clamped = bytes.max(u8x16::splat(0xc2)).min(u8x16::splat(0xef));
        bits = bits << 16 | u64::from(clamped.simd_eq(bytes).to_bitmask());
    }
    bits
}

/// Tells whether UTF-8 bytes start with `·` or with a symbol from U+21C0 to U+2BFF, such as `−` or
/// `─`. Notes are full of these symbols, and folding changes none of them. The test uses `&` and
/// `|` and not `&&` and `||`, because the processor would often mispredict the branches.
fn starts_with_common_symbol(bytes: &[u8]) -> bool {
    let &[first, second, ..] = bytes else { return false };
    ((first == 0xc2) & (second == 0xb7)) | ((first == 0xe2) & (0x87..=0xaf).contains(&second))
}

/// Tells whether a non-ASCII character is one that folding keeps without consulting Unicode's
/// tables. Those are some punctuation, arrows and other symbols, the common Chinese characters,
/// precomposed kana and Korean syllables, and everything above U+FFFF, such as most emoji.
fn needs_no_folding(character: char) -> bool {
    matches!(
        character,
        '·' | '–'
            | '—'
            | '•'
            | '…'
            | '\u{2190}'..='\u{2bff}'
            | '\u{3041}'..='\u{3096}'
            | '\u{30a1}'..='\u{30fe}'
            | '\u{4e00}'..='\u{9fff}'
            | '\u{ac00}'..='\u{d7a3}'
            | '\u{fe0f}'
            | '\u{10000}'..
    )
}

/// Appends the folded form of one character, which may be empty or several characters long.
fn push_folded(folded: &mut String, character: char) {
    match character {
        _ if character.is_ascii() || needs_no_folding(character) => folded.push(character),
        '‘' | '’' | 'ʼ' | '´' | '′' => folded.push('\''),
        '“' | '”' => folded.push('"'),
        '\u{2010}'..='\u{2012}' => folded.push('-'),
        // These are invisible: the soft hyphen, the zero-width space and the word joiner.
        '\u{ad}' | '\u{200b}' | '\u{2060}' => {}
        _ => decompose_compatible(character, |part| push_decomposed(folded, part)),
    }
}

/// Appends the folded form of `part`, which is one character of a Unicode decomposition. For
/// example, `é` decomposes into `e` and a combining accent.
fn push_decomposed(folded: &mut String, part: char) {
    match part {
        // These are the combining accents, which are dropped.
        '\u{0300}'..='\u{036f}' => {}
        // Unicode does not decompose these letters, but people type plainer letters in their place.
        'ı' => folded.push('i'),
        'ø' | 'Ø' => folded.push('o'),
        'ł' | 'Ł' => folded.push('l'),
        'đ' | 'Đ' => folded.push('d'),
        'ß' | 'ẞ' => folded.push_str("ss"),
        'æ' | 'Æ' => folded.push_str("ae"),
        'œ' | 'Œ' => folded.push_str("oe"),
        'ς' => folded.push('σ'),
        '\u{1161}'..='\u{11c2}' | '\u{3099}' | '\u{309a}' => push_composed(folded, part),
        _ if part.is_ascii() => folded.push(part),
        _ => folded.extend(part.to_lowercase()),
    }
}

/// Merges `mark` into the last character of `folded`, or appends it if the two do not combine.
/// `mark` is a kana's voicing mark or a letter of a Korean syllable. Such marks are not accents, so
/// they must not be dropped.
fn push_composed(folded: &mut String, mark: char) {
    match folded.chars().next_back().and_then(|last| compose(last, mark)) {
        Some(composed) => {
            folded.pop();
            folded.push(composed);
        }
        None => folded.push(mark),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_word_fold_alike() {
        for (text, folded) in [
            ("İptal ışık", "iptal isik"),
            ("CAFÉ cafe\u{301}", "cafe cafe"),
            ("ＡＰＩ ﾃﾞｰﾀ テ\u{3099}ータ", "api データ データ"),
            ("doesn’t pre‑commit", "doesn't pre-commit"),
            ("Straße ОШИБКА", "strasse ошибка"),
            ("\u{1112}\u{1161}\u{11ab}", "한"),
        ] {
            assert_eq!(Folded::new(text).lower, folded);
        }
    }

    #[test]
    fn a_folded_range_leads_back_to_the_original() {
        let text = "Ｔhe cafe\u{301} İs";
        assert_eq!(Folded::new(text).lower, "the cafe is");
        assert_eq!(&text[OffsetMap::new(text).original_range(&(4..8))], "cafe\u{301}");
        assert_eq!(&text[OffsetMap::new(text).original_range(&(9..11))], "İs");
    }
}
