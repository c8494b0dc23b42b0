//! Folds text for searching, so that case, accents, character width and the shape of an apostrophe
//! or a hyphen make no difference: `İptal`, `ＡＰＩ` and `doesn’t` read as `iptal`, `api` and
//! `doesn't`.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::Encoding;
use unicode_normalization::char::{compose, decompose_compatible, is_combining_mark};

/// A text that is ready to be searched. All offsets are into the folded text.
pub struct Folded<'a> {
    /// ASCII capitals are kept here, because they show where the words of `camelCase` start.
    pub cased: Cow<'a, str>,
    /// The same text in lower case.
    pub lower: String,
}

impl<'a> Folded<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        let mut cased = text.into();
        if may_change(&cased) {
            cased = fold(&cased).into();
        }
        Self { lower: cased.to_ascii_lowercase(), cased }
    }

    /// Tells whether a word starts or ends here. The humps of `camelCase` count, and so does every
    /// character of a script that has no spaces.
    #[inline]
    pub fn is_boundary(&self, at: usize) -> bool {
        // Most places are in the middle of a plain word.
        let around = self.cased.as_bytes().get(at.wrapping_sub(1)..=at);
        if let Some([b'a'..=b'z', b'a'..=b'z']) = around {
            return false;
        }
        self.separates_words(at)
    }

    fn separates_words(&self, at: usize) -> bool {
        let Some((before, after)) = self.cased.split_at_checked(at) else { return false };
        let mut after = after.chars();
        let Some(last) = before.chars().next_back() else { return true };
        let Some(next) = after.next() else { return true };
        if !is_letter(last) || !is_letter(next) {
            return true;
        }
        // The second test finds the `S` of `HTTPServer`.
        next.is_uppercase()
            && (!last.is_uppercase() || after.next().is_some_and(char::is_lowercase))
    }

    /// Returns the first boundary at or after `from`.
    pub fn end_of_word(&self, from: usize) -> usize {
        (from..self.lower.len()).find(|at| self.is_boundary(*at)).unwrap_or(self.lower.len())
    }

    /// Returns the last boundary at or before `from`.
    pub fn start_of_word(&self, from: usize) -> usize {
        (0..=from).rfind(|at| self.is_boundary(*at)).unwrap_or(0)
    }
}

/// Maps offsets in a folded text back to the text that it was made from.
pub struct Origins {
    /// Each character's offset in the folded text and in the original, and then the two lengths.
    offsets: Vec<(usize, usize)>,
}

impl Origins {
    pub fn of(text: &str) -> Self {
        let mut folded = String::new();
        let mut offsets = Vec::new();
        for (at, character) in text.char_indices() {
            let start = folded.len();
            push_folded(&mut folded, character);
            // An accent adds nothing, and so stays with the letter before it.
            if folded.len() > start {
                offsets.push((start, at));
            }
        }
        offsets.push((folded.len(), text.len()));
        Self { offsets }
    }

    pub fn range(&self, folded: &Range<usize>) -> Range<usize> {
        self.offset(folded.start)..self.offset(folded.end)
    }

    fn offset(&self, in_folded: usize) -> usize {
        let index = self.offsets.partition_point(|(offset, _)| *offset < in_folded);
        self.offsets.get(index).or(self.offsets.last()).map_or(0, |(_, original)| *original)
    }
}

/// Tells whether a character belongs to a word of a script that puts spaces between its words.
pub fn is_letter(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric();
    }
    // U+FE0F only picks how the emoji before it looks.
    let is_accent = is_combining_mark(character) && character != '\u{fe0f}';
    !is_spaceless(character) && (character.is_alphanumeric() || is_accent)
}

/// Tells whether spaces fail to mark the words of a character's script. Kana, Chinese characters
/// and Thai have no spaces. Korean has them, but attaches its particles to the word before.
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

/// Tests quickly whether folding may change a text. Most English notes need no folding, because
/// beside ASCII they hold only symbols.
fn may_change(text: &str) -> bool {
    // In UTF-8, these bytes start the letters of other scripts. With no early exit, the compiler
    // tests many bytes at once.
    let mut has_letters = false;
    for byte in text.bytes() {
        has_letters |= (0xc3..=0xee).contains(&byte) & (byte != 0xe2);
    }
    // These three bytes start both symbols and characters that are folded, so each such character
    // is checked.
    let mut others = memchr::memchr3_iter(0xc2, 0xe2, 0xef, text.as_bytes());
    has_letters || others.any(|at| !text[at..].starts_with(stays_as_it_is))
}

fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut rest = text;
    loop {
        let (ascii, other) = rest.split_at(Encoding::ascii_valid_up_to(rest.as_bytes()));
        folded.push_str(ascii);
        let mut characters = other.chars();
        let Some(character) = characters.next() else { return folded };
        push_folded(&mut folded, character);
        rest = characters.as_str();
    }
}

/// Dashes, arrows, symbols and emoji need no folding, nor do whole kana, Chinese and Korean.
fn stays_as_it_is(character: char) -> bool {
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

fn push_folded(folded: &mut String, character: char) {
    match character {
        _ if character.is_ascii() || stays_as_it_is(character) => folded.push(character),
        '‘' | '’' | 'ʼ' | '´' | '′' => folded.push('\''),
        '“' | '”' => folded.push('"'),
        '\u{2010}'..='\u{2012}' => folded.push('-'),
        // These are invisible: the soft hyphen, the zero-width space and the word joiner.
        '\u{ad}' | '\u{200b}' | '\u{2060}' => {}
        _ => decompose_compatible(character, |part| push_decomposed(folded, part)),
    }
}

fn push_decomposed(folded: &mut String, part: char) {
    match part {
        '\u{0300}'..='\u{036f}' => {}
        // Unicode does not take these apart, but people type them without the stroke.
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

/// Joins a kana's voicing mark, or a letter of a Korean syllable, to the character before it. These
/// are not accents, so they must not be dropped.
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
        assert_eq!(&text[Origins::of(text).range(&(4..8))], "cafe\u{301}");
        assert_eq!(&text[Origins::of(text).range(&(9..11))], "İs");
    }
}
