//! Judges how much a value looks like a secret, without regard to the text around it.
//!
//! A placeholder is anything harmless that stands where a secret could: `$PASSWORD`, `changeme`,
//! `<your key>`.

mod harmless;
mod random;

pub use self::harmless::{is_call, is_code, is_location, is_lookup, is_sample, is_setting};
pub use self::random::is_random;
use self::random::{is_symbol, randomness};
use super::window;
use crate::text::is_one_of;

/// Only this many bytes at the start of a value are judged.
pub const JUDGED_BYTES: usize = 160;
/// A value of this many bytes or more can count as a phrase even if it is all letters, since few
/// single words are as long.
pub const MIN_PHRASE_LEN: usize = 16;
/// A value needs this many hex digits to count as a hash.
const MIN_HASH_DIGITS: usize = 16;
pub const MIN_PASSPHRASE_WORDS: usize = 4;
/// Words that occur in prose and in names such as `search-and-replace-all`, but not in a generated
/// passphrase.
const JOINING_WORDS: &str = "and are for from not per the using via with your";
/// Words that are common in identifiers, such as `user.password.reset.form`.
const CODE_WORDS: &str = "\
    admin app args auth body check com config create current data default env error field file form \
    get hash hashed input key length load login max min name new org params password props read req \
    request reset secret self set settings should state test this token type update user valid value";

/// How much a value looks like a secret, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// A plain word such as `swordfish`, or anything else that fits no stronger class.
    Word,
    /// Joined words such as `correct-horse-battery` or `prod-db-01`, which could also be the name
    /// of something.
    Phrase,
    /// A number, letters with a digit or a symbol (`hunter2`), or letters that look somewhat
    /// random.
    Mixed,
    /// Many hex digits or a UUID, which could also be a commit or an id.
    Hash,
    /// Letters with both a digit and a symbol, such as `Summer2024!`.
    Strong,
    /// A generated string.
    Random,
}

impl Strength {
    /// Returns the value's strength. Returns `None` if that is below `minimum`, if the value is a
    /// placeholder, or if it has a non-ASCII character.
    pub fn at_least(minimum: Self, value: &str) -> Option<Self> {
        let value = window(value, 0, JUDGED_BYTES);
        let strength = Self::classify(value);
        if strength < minimum || !value.is_ascii() || harmless::is_placeholder(value, strength) {
            return None;
        }
        Some(strength)
    }

    /// Classifies a value by its characters alone. It does not rule out placeholders.
    fn classify(value: &str) -> Self {
        if value.contains(' ') {
            return if is_app_password(value) { Self::Mixed } else { Self::Word };
        }
        if is_hash(value) {
            return Self::Hash;
        }
        if !value.bytes().any(|byte| byte.is_ascii_alphabetic()) {
            return if is_number(value) { Self::Mixed } else { Self::Word };
        }
        if is_random(value) && !is_hex(value) {
            return Self::Random;
        }
        let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
        let has_capital = value.bytes().any(|byte| byte.is_ascii_uppercase());
        let has_symbol = value.contains(is_symbol) && !is_email(value);
        // A slug is lower-case words joined by punctuation, such as `prod-db-01`.
        let is_slug = !has_symbol && !has_capital && value.contains(['-', '_', '.', '/']);
        let is_long = value.len() >= MIN_PHRASE_LEN;
        if has_symbol && has_digit {
            Self::Strong
        } else if is_slug {
            if has_digit || is_long { Self::Phrase } else { Self::Word }
        } else if has_digit || has_symbol || (value.len() >= 12 && randomness(value) >= 0) {
            Self::Mixed
        } else if is_long {
            Self::Phrase
        } else {
            Self::Word
        }
    }
}

/// Tells whether a value is distinctive: so unlike an ordinary word or identifier that every repeat
/// of it can be masked. `strength` is the value's own strength.
pub fn is_distinctive(value: &str, strength: Strength) -> bool {
    if is_one_time_code(value) || is_passphrase(value) {
        return true;
    }
    match strength {
        Strength::Word => false,
        Strength::Phrase => {
            // Two joined words, such as `internal-service`, are common in ordinary text.
            let is_compound = words(value).count() == 2 && !has_long_number(value);
            !is_compound && !value.starts_with(char::is_uppercase) && !is_code(value)
        }
        Strength::Mixed => value.contains(char::is_alphabetic) && !is_code(value),
        Strength::Hash | Strength::Strong | Strength::Random => true,
    }
}

/// Tells whether a value has at least the `minimum` strength, is distinctive and is no placeholder.
pub fn is_distinctive_and_at_least(minimum: Strength, value: &str) -> bool {
    // The test for a placeholder is the slowest, so it comes last.
    is_distinctive(value, Strength::classify(window(value, 0, JUDGED_BYTES)))
        && Strength::at_least(minimum, value).is_some()
}

/// Recognises `482913` and `WDJB-MJHT`, but not a round number or a sample such as `123456`.
fn is_one_time_code(value: &str) -> bool {
    let has_form = match value.split_once('-') {
        Some((first, second)) => is_code_group(first) && is_code_group(second),
        None => (6..=10).contains(&value.len()) && is_number(value) && !value.ends_with("000"),
    };
    has_form && !is_trivial(value)
}

/// Recognises one half of a one-time code such as `WDJB-MJHT`.
fn is_code_group(group: &str) -> bool {
    (4..=5).contains(&group.len())
        && group.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}

/// Recognises the codes that people make up as examples: `0000`, `123456`, `XXXX-XXXX`.
pub fn is_trivial(value: &str) -> bool {
    value.split('-').all(|group| {
        "01234567890 9876543210 ABCDEFGH".contains(group)
            || group.as_bytes().array_windows().all(|[first, second]| first == second)
    })
}

/// Recognises four or more joined plain words, such as `walnut-heron-ledger-canyon`, which is how
/// password managers generate passphrases.
pub fn is_passphrase(value: &str) -> bool {
    if count_plain_words(value, &['-']) >= MIN_PASSPHRASE_WORDS {
        return true;
    }
    // Identifiers also join words with `.` and `_`, but an identifier of four or more words nearly
    // always has a word from `CODE_WORDS`.
    let count = count_plain_words(value, &['.']).max(count_plain_words(value, &['_']));
    count >= MIN_PASSPHRASE_WORDS && !words(value).any(|word| is_one_of(word, CODE_WORDS))
}

/// Splits a value at `separators` and counts the words. Returns 0 unless every word is plain: 3 to
/// 9 letters, with no capital after the first, and no joining word such as "and".
pub fn count_plain_words(value: &str, separators: &[char]) -> usize {
    let mut count = 0;
    for word in value.split(separators) {
        let is_word = (3..=9).contains(&word.len())
            && word.bytes().all(|byte| byte.is_ascii_alphabetic())
            && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
        if !is_word || is_one_of(word, JOINING_WORDS) {
            return 0;
        }
        count += 1;
    }
    count
}

/// Returns the runs of ASCII letters and the runs of digits. `camelCase` counts as two words.
pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let runs = text.as_bytes().chunk_by(|&first, &second| are_in_one_word(first, second));
    runs.filter(|run| run[0].is_ascii_alphanumeric()).filter_map(|run| str::from_utf8(run).ok())
}

/// Tells whether two adjacent bytes belong to the same word.
fn are_in_one_word(first: u8, second: u8) -> bool {
    match second {
        b'a'..=b'z' => first.is_ascii_alphabetic(),
        b'A'..=b'Z' => first.is_ascii_uppercase(),
        b'0'..=b'9' => first.is_ascii_digit(),
        _ => false,
    }
}

pub fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Tells whether a value has three digits in a row, or ends like `_77`. People put such numbers in
/// passwords, whereas an identifier usually has a single digit at most.
pub fn has_long_number(value: &str) -> bool {
    matches!(value.as_bytes(), [.., b'_', b'1'..=b'9', b'0'..=b'9'])
        || words(value).any(|word| word.len() >= 3 && is_number(word))
}

pub fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Tells whether a value is a UUID or is like `build-9f2c4e6a8b0d1f3a`: its hex pieces total at
/// least `MIN_HASH_DIGITS` digits, and no other piece looks random. A short or all-decimal piece
/// adds nothing to the total.
fn is_hash(value: &str) -> bool {
    if value.len() == 36 && value.contains('-') && value.split('-').all(is_hex) {
        return true;
    }
    let mut pieces = value.trim_start_matches("0x").split(|c: char| !c.is_ascii_alphanumeric());
    let mut hex_digits = 0;
    for piece in pieces.clone() {
        if piece.len() >= 4 && is_hex(piece) && !is_number(piece) {
            hex_digits += piece.len();
        }
    }
    hex_digits >= MIN_HASH_DIGITS && pieces.all(|piece| is_hex(piece) || !is_random(piece))
}

fn is_email(value: &str) -> bool {
    let Some((user, host)) = value.split_once('@') else { return false };
    host.contains('.') && is_part_of_email(user) && is_part_of_email(host)
}

fn is_part_of_email(part: &str) -> bool {
    !part.is_empty() && !part.contains(|c| is_symbol(c) && c != '+')
}

/// Recognises a Google app password, which is four groups of four random letters. The bound on the
/// randomness score rules out four English words.
fn is_app_password(value: &str) -> bool {
    value.len() == 19 && value.split(' ').all(|group| group.len() == 4) && randomness(value) > -8
}
