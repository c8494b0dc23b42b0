//! Recognises a password that is a plain word, as in `DB_PASSWORD=sunshine`.
//!
//! Such a word could be ordinary text, so this module has two tests. A word that passes both is
//! masked throughout the session:
//!
//! - A prompt or reply states it as a password: "the password is sunshine" ([`words`]).
//! - Some part of the session assigns it to a name such as `DB_PASSWORD` ([`kind_if_assigned`]).

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::hints::Hints;
use super::named::{self, Certainty, Name};
use super::value::{self, Strength};
use super::{known, window};
use crate::text::is_one_of;

/// Words that mention a password, in English and Japanese. `assword` and `assphrase` lack their
/// first letter, so that they match with either `P` or `p`.
const MENTIONS: [&str; 5] = ["assword", "PASS", "assphrase", "パスワード", "パスフレーズ"];
static MENTION_FINDERS: LazyLock<[Finder<'static>; MENTIONS.len()]> =
    LazyLock::new(|| MENTIONS.map(Finder::new));
/// A password is looked for within this many bytes on either side of a mention's start.
const REACH: usize = 80;
/// A word counts as stated only if one of these comes directly before it.
const VALUE_INTRODUCERS: [&str; 12] =
    ["assword ", "`", "\"", "'", "**", " is ", " to ", ": ", "は", "は ", "「", "："];
/// Words that give a password's status and not its value, as in `DB_PASSWORD: missing`.
const STATUS_WORDS: &str = "\
    changed configured correct encrypted expired generated hashed hidden incorrect masked missing \
    notset present provided stored unchanged unknown";

/// Returns the words that `text` states as passwords. Such a word is near a mention of a password,
/// and follows a quote, "is", a colon or the like.
pub fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for finder in MENTION_FINDERS.iter() {
        for at in finder.find_iter(text.as_bytes()) {
            let start = text.floor_char_boundary(at.saturating_sub(REACH));
            add_introduced_words(window(text, start, at - start + REACH), &mut words);
        }
    }
    words
}

/// Adds to `words` each possible password in `text` that follows one of `VALUE_INTRODUCERS`.
fn add_introduced_words<'a>(text: &'a str, words: &mut Vec<&'a str>) {
    let mut start = 0;
    for piece in text.split_inclusive(ends_a_value) {
        let word = piece.trim_end_matches(ends_a_value).trim_end_matches('.');
        if VALUE_INTRODUCERS.iter().any(|lead| text[..start].ends_with(lead))
            && may_be_password(word)
        {
            words.push(word);
        }
        start += piece.len();
    }
}

fn ends_a_value(c: char) -> bool {
    !c.is_ascii_graphic() || "\"'`*,;:()[]{}<>=\\".contains(c)
}

/// Tells whether a word could be a password. Short words, numbers, placeholders, status words,
/// words that contain "passw", paths, settings and code that fetches a password cannot.
pub fn may_be_password(word: &str) -> bool {
    word.len() >= known::MIN_LEN
        && word.contains(char::is_alphabetic)
        // `Word` is the lowest strength, so this rules out only placeholders and non-ASCII words.
        && Strength::at_least(Strength::Word, word).is_some()
        && !is_one_of(word, STATUS_WORDS)
        && !word.to_ascii_lowercase().contains("passw")
        && !value::is_location(word)
        && !value::is_lookup(word)
        && !value::is_setting(word)
}

/// Returns the kind of secret, such as "password", if `text` assigns `word` to a secret's name. The
/// syntax must make the word a literal and not a variable: `DB_PASSWORD=x`, `DB_PASSWORD: x` or
/// `"password": "x"`.
pub fn kind_if_assigned(text: &str, word: &str) -> Option<&'static str> {
    // Usually the word follows no `=` or `:`. That is checked first, because finding the names of
    // secrets in the text is slower.
    if !text.match_indices(word).any(|(at, _)| follows_an_operator(&text[..at])) {
        return None;
    }
    let names = Hints::in_text(text).names;
    let name = names.iter().find(|name| is_assigned(text, name, word))?;
    Some(name.kind)
}

fn follows_an_operator(before: &str) -> bool {
    before.trim_end_matches(['"', '\'', ' ']).ends_with(['=', ':'])
}

fn is_assigned(text: &str, name: &Name, word: &str) -> bool {
    // The value of `DB_PASSWORD` is the password itself. But `DB_SECRET=prod-db-01` may only name
    // an entry in a secret store, so there the word has to look like `winter_2024`.
    let may_be_secret = match name.certainty {
        Certainty::Password => true,
        Certainty::Secret => word.contains('_') && value::has_long_number(word),
        Certainty::Token | Certainty::Key => false,
    };
    let operator = text[name.range.end..].trim_start_matches(['"', '\'']);
    let Some(assigned) = operator.trim_start_matches(' ').strip_prefix(['=', ':']) else {
        return false;
    };
    let assigned = assigned.trim_start_matches(' ');
    let unquoted = assigned.trim_start_matches(['"', '\'']);
    let Some(after) = unquoted.strip_prefix(word) else { return false };
    let is_quoted = unquoted.len() < assigned.len() && after.starts_with(['"', '\'']);
    let is_environment_variable = named::is_upper_case(&text[name.range.clone()])
        && !operator.starts_with(' ')
        && (after.is_empty() || after.starts_with(['\n', '\r', '"']) || after.starts_with(" #"));
    may_be_secret && (is_quoted || is_environment_variable)
}
