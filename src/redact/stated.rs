//! Handles a password that is a plain word, as in `DB_PASSWORD=sunshine`.
//!
//! Such a word could be anything, so it takes two things to make it a secret: a shown text states
//! it as a password, and some part of the session assigns it to a password's name.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::hints::Hints;
use super::named::{self, Certainty, Name};
use super::value::{self, Strength};
use super::{known, window};
use crate::text::is_one_of;

/// Words that mention a password. `assword` lacks its first letter, so that it matches both
/// "Password" and "password".
const MENTIONS: [&str; 5] = ["assword", "PASS", "assphrase", "パスワード", "パスフレーズ"];
static MENTION_FINDERS: LazyLock<[Finder<'static>; MENTIONS.len()]> =
    LazyLock::new(|| MENTIONS.map(Finder::new));
/// A stated value ends within this many bytes of the mention, on either side.
const REACH: usize = 80;
/// A stated value follows one of these.
const LEADS: [&str; 12] =
    ["assword ", "`", "\"", "'", "**", " is ", " to ", ": ", "は", "は ", "「", "："];
/// Words that give a password's status and not its value, as in `DB_PASSWORD: missing`.
const STATES: &str = "\
    changed configured correct encrypted expired generated hashed hidden incorrect masked missing \
    notset present provided stored unchanged unknown";

/// Returns the words near a mention of a password that are set off as a value would be.
pub fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for finder in MENTION_FINDERS.iter() {
        for at in finder.find_iter(text.as_bytes()) {
            let start = text.floor_char_boundary(at.saturating_sub(REACH));
            add_set_off_words(window(text, start, at - start + REACH), &mut words);
        }
    }
    words
}

fn add_set_off_words<'a>(text: &'a str, words: &mut Vec<&'a str>) {
    let mut start = 0;
    for piece in text.split_inclusive(ends_a_value) {
        let word = piece.trim_end_matches(ends_a_value).trim_end_matches('.');
        if LEADS.iter().any(|lead| text[..start].ends_with(lead)) && may_be_password(word) {
            words.push(word);
        }
        start += piece.len();
    }
}

fn ends_a_value(c: char) -> bool {
    !c.is_ascii_graphic() || "\"'`*,;:()[]{}<>=\\".contains(c)
}

/// Rules out placeholders, labels, paths, and code that fetches a password.
pub fn may_be_password(word: &str) -> bool {
    word.len() >= known::MIN_LEN
        && word.contains(char::is_alphabetic)
        && Strength::at_least(Strength::Word, word).is_some()
        && !is_one_of(word, STATES)
        && !word.to_ascii_lowercase().contains("passw")
        && !value::is_location(word)
        && !value::is_lookup(word)
        && !value::is_setting(word)
}

/// Returns the kind of secret, if `text` assigns the word to a secret's name in a syntax that rules
/// out an identifier: `DB_PASSWORD=x`, `DB_PASSWORD: x` or `"password": "x"`.
pub fn kind_if_assigned(text: &str, word: &str) -> Option<&'static str> {
    // Most words follow no `=` or `:`. That is checked first, because finding the names is slower.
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
    // `DB_SECRET=prod-db-01` may only name a stored secret, but a password's value is the password
    // itself.
    let is_certain = match name.certainty {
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
    let is_variable = named::is_upper_case(&text[name.range.clone()])
        && !operator.starts_with(' ')
        && (after.is_empty() || after.starts_with(['\n', '\r', '"']) || after.starts_with(" #"));
    is_certain && (is_quoted || is_variable)
}
