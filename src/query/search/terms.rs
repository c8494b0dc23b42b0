//! Turns the words that were typed into the terms that are searched for.
//!
//! One typed word may yield several terms: `maxRetry` yields `maxretry`, `max` and `retry`.

use anyhow::{Result, ensure};

use super::fold::{self, Folded};
use super::pattern::Pattern;
use crate::text;

/// A query is limited to this many characters, because every term costs a pass over every note.
const MAX_QUERY_CHARS: usize = 1000;
/// These marks end a sentence or a clause, and are no part of the word before them.
const CLOSING_MARKS: [char; 8] = ['?', '!', '.', ',', ';', ':', '。', '、'];

pub struct Term {
    /// The text in lower case, without accents.
    pub text: String,
    pub kind: TermKind,
    /// The position in the query, from 0, of the typed word or phrase that the term comes from. A
    /// word shares its origin with its parts and its synonyms.
    pub origin: usize,
    /// Finds the term in a text.
    pub pattern: Pattern,
    /// Whether the term is a common word such as "the", in a query that also has less common words.
    /// A stop word barely affects the ranking.
    pub is_stop_word: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TermKind {
    /// A word as it was typed.
    Word,
    /// A quoted phrase, which every search result must hold.
    Phrase,
    /// A piece of a typed word: `retry` in `maxRetry`, or a likely word in a run of a script
    /// without spaces, such as Chinese.
    Part,
    /// Another way to write a typed word: the correction of a typo, or the end of a pull request's
    /// URL, such as `/pull/255` for `#255`.
    Synonym,
}

/// Returns the terms of a query. A phrase is marked by double quotes within an argument, or by
/// quoting in the shell, which leaves a space in the argument.
pub fn parse(arguments: &[String]) -> Result<Vec<Term>> {
    let len: usize = arguments.iter().map(|argument| argument.chars().count()).sum();
    ensure!(
        len <= MAX_QUERY_CHARS,
        "the search is longer than {MAX_QUERY_CHARS} characters; use fewer words"
    );

    let mut terms = Vec::new();
    let typed = arguments.iter().flat_map(|argument| split_argument(argument));
    for (origin, (words, kind)) in typed.enumerate() {
        add_typed(&mut terms, words, kind, origin);
    }
    // Stop words count in full if the query has nothing else.
    if terms.iter().all(|term| term.is_stop_word) {
        for term in &mut terms {
            term.is_stop_word = false;
        }
    }
    Ok(terms)
}

/// Splits a query that no shell has split, such as one typed in `sessnote browse`, into arguments
/// for [`parse`]. Text in double quotes becomes one argument and keeps its quotes.
pub fn split_line(line: &str) -> Vec<String> {
    let mut arguments = Vec::new();
    for (index, piece) in line.split('"').enumerate() {
        let is_quoted = index % 2 == 1;
        if is_quoted {
            arguments.push(format!("\"{piece}\""));
        } else {
            arguments.extend(piece.split_whitespace().map(str::to_owned));
        }
    }
    arguments
}

/// Returns the number in a word such as `#255`, or `None` for a word of any other form.
pub fn pull_request_number(word: &str) -> Option<u64> {
    word.strip_prefix('#').filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

impl Term {
    /// Makes a term for a single word in lower case, which also matches forms such as its plural.
    pub fn word(text: &str, kind: TermKind, origin: usize) -> Self {
        Self::new(text, Pattern::word(text), kind, origin)
    }

    fn new(text: &str, pattern: Pattern, kind: TermKind, origin: usize) -> Self {
        let is_stop_word = kind != TermKind::Phrase && text::is_common(text);
        Self { text: text.to_owned(), kind, origin, pattern, is_stop_word }
    }
}

/// Splits one argument into its words and phrases. If the argument has paired double quotes, they
/// mark its phrases. Otherwise, text with a space in it is a phrase.
fn split_argument(argument: &str) -> Vec<(&str, TermKind)> {
    let quotes = argument.matches('"').count();
    let mut pieces = Vec::new();
    if quotes > 0 && quotes.is_multiple_of(2) {
        for (index, piece) in argument.split('"').enumerate() {
            if index % 2 == 1 {
                pieces.push((piece, TermKind::Phrase));
            } else {
                pieces.extend(piece.split_whitespace().map(|word| (word, TermKind::Word)));
            }
        }
        return pieces;
    }
    // A shell does not split at the Japanese space (U+3000), so that is done here.
    for piece in argument.split('\u{3000}').map(str::trim) {
        let is_phrase = piece.contains(char::is_whitespace);
        pieces.push((piece, if is_phrase { TermKind::Phrase } else { TermKind::Word }));
    }
    pieces
}

/// Adds the terms for one typed word or phrase: a term for the whole of it, and one for each of a
/// word's parts. A word or phrase that `terms` already has is skipped.
fn add_typed(terms: &mut Vec<Term>, typed: &str, kind: TermKind, origin: usize) {
    let folded = Folded::new(text::one_line(typed));
    let mut text = folded.lower.as_str();
    if kind == TermKind::Word && text.contains(char::is_alphanumeric) {
        text = text.trim_end_matches(CLOSING_MARKS);
    }
    let is_repeated = terms.iter().any(|term| term.text == text && term.kind == kind);
    if text.is_empty() || is_repeated {
        return;
    }
    if let Some(number) = pull_request_number(text) {
        add_pull_request(terms, number, origin);
        return;
    }
    let words = words_of(&folded);
    if words == [text] && kind == TermKind::Word {
        terms.push(Term::word(text, kind, origin));
    } else {
        let longest = words.iter().copied().max_by_key(|word| word.len()).unwrap_or_default();
        terms.push(Term::new(text, Pattern::phrase(text, longest), kind, origin));
    }
    // The parts are not added for a phrase, which must match whole, or for a common word such as
    // "doesn't", whose pieces mean nothing.
    if kind == TermKind::Phrase || text::is_common(text) {
        return;
    }
    for part in words.into_iter().flat_map(parts_of) {
        if terms.iter().all(|term| term.text != part) {
            terms.push(Term::word(part, TermKind::Part, origin));
        }
    }
}

/// Adds a term for each way to write a pull request: `#255`, and the ends of its URL on GitHub and
/// on GitLab.
fn add_pull_request(terms: &mut Vec<Term>, number: u64, origin: usize) {
    let number = number.to_string();
    let spellings = [
        ("#", TermKind::Word),
        ("/pull/", TermKind::Synonym),
        ("/merge_requests/", TermKind::Synonym),
    ];
    for (prefix, kind) in spellings {
        let text = format!("{prefix}{number}");
        let pattern = Pattern::phrase(&text, &number).whole_words_only();
        terms.push(Term::new(&text, pattern, kind, origin));
    }
}

/// The class of writing system that a character belongs to. A change of class separates two words.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Script {
    /// Digits, and any script that puts spaces between words, such as Latin or Cyrillic.
    Spaced,
    Hiragana,
    Katakana,
    /// Chinese characters, Korean and Thai.
    Spaceless,
}

/// Returns `None` for a character that is no part of a word, such as a space or punctuation.
fn script_of(character: char) -> Option<Script> {
    match character {
        _ if fold::is_spaced_word_char(character) => Some(Script::Spaced),
        _ if !fold::is_spaceless(character) => None,
        '\u{3041}'..='\u{309f}' => Some(Script::Hiragana),
        '\u{30a0}'..='\u{30ff}' => Some(Script::Katakana),
        _ => Some(Script::Spaceless),
    }
}

/// Splits a text into words: at spaces and punctuation, before the `C` of `camelCase`, and where
/// the script changes.
fn words_of<'t>(text: &'t Folded<'_>) -> Vec<&'t str> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut current = None;
    for (at, character) in text.lower.char_indices() {
        let script = script_of(character);
        let starts_word = script == Some(Script::Spaced) && text.is_boundary(at);
        if script != current || starts_word {
            if current.is_some() {
                words.push(&text.lower[start..at]);
            }
            start = at;
            current = script;
        }
    }
    if current.is_some() {
        words.push(&text.lower[start..]);
    }
    words
}

/// Returns the parts of a word that are worth searching for by themselves. Most words are their own
/// only part. A run of more than two Chinese, Korean or Thai characters gives each pair of
/// neighbouring characters, since without a dictionary any pair may be a word. A single ASCII
/// character gives no part. Nor does hiragana, which mostly spells Japanese particles and endings.
fn parts_of(word: &str) -> Vec<&str> {
    match word.chars().next().and_then(script_of) {
        Some(Script::Spaceless) if word.chars().count() > 2 => {
            let mut starts: Vec<_> = word.char_indices().map(|(at, _)| at).collect();
            starts.push(word.len());
            starts.windows(3).map(|three| &word[three[0]..three[2]]).collect()
        }
        Some(Script::Spaced | Script::Katakana | Script::Spaceless) if word.len() > 1 => vec![word],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the text of each term that a query yields.
    fn texts(line: &str) -> Vec<String> {
        parse(&split_line(line)).unwrap().into_iter().map(|term| term.text).collect()
    }

    #[test]
    fn identifiers_and_spaceless_text_are_also_searched_in_parts() {
        assert_eq!(texts("maxRetry twice?"), ["maxretry", "max", "retry", "twice"]);
        assert_eq!(
            texts("認証処理のエラー"),
            ["認証処理のエラー", "認証", "証処", "処理", "エラー"]
        );
        assert_eq!(texts("doesn’t \"same  webhook\""), ["doesn't", "same webhook"]);
    }

    #[test]
    fn stop_words_count_only_when_there_are_no_others() {
        assert!(parse(&split_line("why zebra")).unwrap()[0].is_stop_word);
        assert!(!parse(&split_line("why not")).unwrap()[0].is_stop_word);
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_text_finds_itself(line in "[a-cA-C0-1 _'#<\\-\\\\İßéＡ認証のデﾞ\u{301}\"]{1,12}") {
            let text = Folded::new(&line);
            for term in parse(&split_line(&line)).unwrap() {
                // `#01` becomes `#1` and also yields URLs, which the line need not hold. A term
                // that starts with a lone kana voicing mark (U+3099) is not tested either.
                let is_exempt =
                    term.text.starts_with(['#', '\u{3099}']) || term.kind == TermKind::Synonym;
                proptest::prop_assert!(is_exempt || term.pattern.is_in(&text), "{}", term.text);
            }
        }
    }
}
