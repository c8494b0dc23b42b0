//! Finds a secret that the user typed without a label, because the assistant had asked for it.
//!
//! After "What is the database password?", the prompt `hunter2` is a password.
//!
//! Here the request is the assistant's message, and the answer is the user's next message. A name
//! is a word such as "password" or "API key" in the request. A word's strength is how much the word
//! looks like a secret. From the weakest up, the strengths are `Word` (`swordfish`), `Phrase`
//! (joined words), `Mixed` (`hunter2`), `Hash` (hex digits), `Strong` (`Summer2024!`) and `Random`.

use std::ops::Range;

use super::hints::Hints;
use super::named::{self, Certainty, Name};
use super::value::{self, Strength};
use super::{Secret, window};
use crate::text::is_one_of;

/// An answer of more bytes than this is not examined, as it does more than give a value.
const MAX_ANSWER_LEN: usize = 400;
/// An answer may have a few words around the value, as "sure, it's hunter2" has.
const MAX_ANSWER_WORDS: usize = 8;
/// Only this many bytes at the end of the assistant's message are examined.
const REQUEST_WINDOW: usize = 600;
/// The length in bytes of the shortest secret, which is a PIN of four digits.
const MIN_SECRET_LEN: usize = 4;

/// A sentence with one of these words asks for something.
const REQUEST_WORDS: &str = "\
    enter give input missing need needed needs paste please prompting provide require required \
    requires send share supply tell type waiting wants what";
/// The same in Japanese: "tell me", "enter", "please", "need" and "what is".
const JAPANESE_REQUESTS: [&str; 5] = ["教えて", "入力", "ください", "必要", "何で"];
/// Common answers that are not the requested value, and so are never taken for a secret.
const NON_SECRET_ANSWERS: &str = "\
    already alright anything cancel confirm confirmed continue copied correct default delete \
    entered exported finished forget forgot generate ignore nevermind nothing option pasted please \
    proceed random remove resume revert rotate rotated second skipped thanks unknown unsure \
    updated whatever";
/// Words with which the assistant asks for a one-time code or a PIN.
const CODE_NAMES: &str = "otp pin totp mfa code";

/// Finds the value in `answer`, if `request` asked for a secret.
pub fn find(request: &str, answer: &str) -> Option<Secret> {
    if answer.len() > MAX_ANSWER_LEN {
        return None;
    }
    let words = word_ranges(answer);
    let start = request.floor_char_boundary(request.len().saturating_sub(REQUEST_WINDOW));
    let request = &request[start..];
    if let Some(range) = seed_phrase(answer, request) {
        return Some(Secret { range, kind: "password", is_distinctive: true });
    }
    if words.len() > MAX_ANSWER_WORDS {
        return None;
    }
    let is_alone = words.len() == 1;
    for range in words {
        let word = &answer[range.clone()];
        if let Some(kind) = kind_of_answer(word, is_alone, request) {
            return Some(Secret { range, kind, is_distinctive: true });
        }
    }
    None
}

/// Returns the kind of secret, such as "password", if `request` asks for one and `word` could be
/// that secret. `is_alone` means that `word` is the whole answer.
fn kind_of_answer(word: &str, is_alone: bool, request: &str) -> Option<&'static str> {
    if word.len() < MIN_SECRET_LEN
        || word.starts_with(['/', '-'])
        || is_one_of(word, NON_SECRET_ANSWERS)
    {
        return None;
    }
    // Among other words, only a word with a digit stands out as the value.
    if !is_alone && !word.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let strength = Strength::at_least(Strength::Word, word)?;
    let is_source_code = value::is_code(word) && !value::is_passphrase(word);
    if is_source_code || value::is_location(word) || value::is_setting(word) {
        return None;
    }
    if is_alone && value::is_number(word) && asks_for_one_time_code(request) {
        return Some("one-time code");
    }
    let names = Hints::in_text(request).names;
    let name = names.iter().rev().find(|name| {
        let minimum = match name.certainty {
            Certainty::Password if is_alone => Strength::Word,
            Certainty::Password | Certainty::Secret => Strength::Mixed,
            Certainty::Token | Certainty::Key => Strength::Hash,
        };
        strength >= minimum
            && word.len() >= name.certainty.min_value_len()
            && is_asked_for(request, name, strength)
    })?;
    Some(name.kind)
}

/// Tells whether the request asks for this name's value, and does not merely mention the name.
fn is_asked_for(request: &str, name: &Name, answer_strength: Strength) -> bool {
    // "Which password library do you use?" asks for a library.
    if !named::ends_its_phrase(request, name) {
        return false;
    }
    let sentence = sentence_around(request, &name.range);
    if is_request(sentence) {
        return true;
    }
    match answer_strength {
        // A plain word is no secret here: it may just answer "Should I hash the password?".
        Strength::Word | Strength::Phrase => false,
        Strength::Mixed | Strength::Hash => {
            sentence.ends_with('?') || asks_by_pronoun(&request[name.range.end..])
        }
        // A word such as `Summer2024!` can hardly be anything but the secret, so a question mark
        // anywhere in the request is enough.
        Strength::Strong | Strength::Random => request.contains(['?', '？']),
    }
}

/// Tells whether a sentence of `text` asks for "it" or "one", as the second sentence does in "I
/// lack the password. Can you paste it?".
fn asks_by_pronoun(text: &str) -> bool {
    text.split_inclusive(['.', '?', '\n']).any(|sentence| {
        (sentence.ends_with('?') || is_request(sentence))
            && value::words(sentence).any(|word| is_one_of(word, "it one"))
    })
}

/// Tells whether a sentence asks for something. It does if it has a word such as "enter". It also
/// does if it has at most four words and ends in a question mark or a colon, as "Password:" does.
fn is_request(sentence: &str) -> bool {
    let is_bare_question = sentence.ends_with(['?', '？', ':']) && sentence.split(' ').count() <= 4;
    is_bare_question
        || value::words(sentence).any(|word| is_one_of(word, REQUEST_WORDS))
        || JAPANESE_REQUESTS.iter().any(|words| sentence.contains(words))
}

/// Recognises "Please enter the code from your authenticator" and "What is the PIN?".
fn asks_for_one_time_code(request: &str) -> bool {
    request.split_inclusive(['.', '?', '\n']).any(|sentence| {
        is_request(sentence.trim())
            && value::words(sentence).any(|word| is_one_of(word, CODE_NAMES))
            && !value::words(sentence).any(|word| is_one_of(word, "error exit status zip postal"))
    })
}

/// Returns the range of the whole answer, if that is several plain words and the request asks for a
/// passphrase, a seed phrase or a mnemonic.
fn seed_phrase(answer: &str, request: &str) -> Option<Range<usize>> {
    let phrase = answer.trim();
    if value::count_plain_words(phrase, &[' ']) < value::MIN_PASSPHRASE_WORDS {
        return None;
    }
    let request = request.to_ascii_lowercase();
    let is_asked = request.split_inclusive(['.', '?', '\n']).any(|sentence| {
        is_request(sentence) && (sentence.contains("phrase") || sentence.contains("mnemonic"))
    });
    if !is_asked {
        return None;
    }
    let start = answer.len() - answer.trim_start().len();
    Some(start..start + phrase.len())
}

fn sentence_around<'a>(text: &'a str, range: &Range<usize>) -> &'a str {
    const ENDS: [char; 6] = ['.', '?', '!', '\n', '。', '？'];
    let before = text[..range.start].rsplit(ENDS).next().unwrap_or_default();
    let after = text[range.end..].split_inclusive(ENDS).next().unwrap_or_default();
    window(text, range.start - before.len(), before.len() + range.len() + after.len()).trim()
}

/// Returns the byte range of each word of an answer, without the quotes around it or a trailing
/// `,`, `.` or `?`. A word is a run of visible ASCII characters.
fn word_ranges(answer: &str) -> Vec<Range<usize>> {
    let mut words = Vec::new();
    let mut start = 0;
    for piece in answer.split_inclusive(|c: char| !c.is_ascii_graphic()) {
        let from_word = piece.trim_start_matches(['"', '\'', '`']);
        let word =
            from_word.trim_end_matches(|c: char| !c.is_ascii_graphic() || "\"'`,.?".contains(c));
        if !word.is_empty() {
            let word_start = start + piece.len() - from_word.len();
            words.push(word_start..word_start + word.len());
        }
        start += piece.len();
    }
    words
}
