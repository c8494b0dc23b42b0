//! Judges a value on its own: how much does it look like a secret?

mod harmless;
mod random;

pub use self::harmless::{is_call, is_code, is_location, is_lookup, is_sample, is_setting};
pub use self::random::is_random;
use self::random::{is_symbol, randomness};
use super::window;

/// However long a value is, only this many bytes are judged.
pub const JUDGED_BYTES: usize = 160;

/// From the least to the most like a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    /// `swordfish`, or anything else that is no placeholder.
    Word,
    /// `correct-horse-battery`, which could as well be the name of something.
    Phrase,
    /// `hunter2`
    Mixed,
    /// Many hex digits or a UUID, which could as well be a commit or an id.
    Hash,
    /// `Summer2024!`
    Strong,
    Random,
}

impl Look {
    /// The value's look, unless that is less than `least` or the value is a placeholder.
    pub fn at_least(least: Self, value: &str) -> Option<Self> {
        let value = window(value, 0, JUDGED_BYTES);
        let look = Some(Self::of(value)).filter(|&look| look >= least)?;
        (value.is_ascii() && !harmless::is_placeholder(value, look)).then_some(look)
    }

    fn of(value: &str) -> Self {
        let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
        let (has_digit, has_capital) = (has(u8::is_ascii_digit), has(u8::is_ascii_uppercase));
        let has_symbol = value.contains(is_symbol) && !is_email(value);
        if value.contains(' ') {
            return if is_app_password(value) { Self::Mixed } else { Self::Word };
        }
        if is_hash(value) {
            Self::Hash
        } else if !has(u8::is_ascii_alphabetic) {
            if value.bytes().all(|b| b.is_ascii_digit()) { Self::Mixed } else { Self::Word }
        } else if is_random(value) && !is_hex(value) {
            Self::Random
        } else if has_symbol && has_digit {
            Self::Strong
        } else if !has_symbol && !has_capital && value.contains(['-', '_', '.', '/']) {
            if has_digit || value.len() >= 16 { Self::Phrase } else { Self::Word }
        } else if has_digit || has_symbol || (value.len() >= 12 && randomness(value) >= 0) {
            Self::Mixed
        } else if value.len() >= 16 {
            Self::Phrase
        } else {
            Self::Word
        }
    }
}

/// Whether a value can be told from an ordinary word or identifier wherever it appears.
pub fn is_distinctive(value: &str, look: Look) -> bool {
    match look {
        Look::Word => false,
        Look::Phrase => {
            !is_code(value)
                && (words(value).count() != 2 || has_long_number(value))
                && !value.starts_with(char::is_uppercase)
        }
        Look::Mixed => !is_code(value) && value.contains(char::is_alphabetic),
        Look::Hash | Look::Strong | Look::Random => true,
    }
}

/// Splits at punctuation and at `camelCase` humps. Numbers are words of their own.
pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let belong_together = |a: &u8, b: &u8| match b {
        b'a'..=b'z' => a.is_ascii_alphabetic(),
        b'A'..=b'Z' => a.is_ascii_uppercase(),
        b'0'..=b'9' => a.is_ascii_digit(),
        _ => false,
    };
    let runs = text.as_bytes().chunk_by(belong_together);
    runs.filter(|run| run[0].is_ascii_alphanumeric()).filter_map(|run| str::from_utf8(run).ok())
}

pub fn is_number(word: &str) -> bool {
    word.bytes().all(|b| b.is_ascii_digit())
}

/// People end passwords with a year or with `123`, and identifiers with a single digit.
pub fn has_long_number(value: &str) -> bool {
    words(value).any(|word| word.len() >= 3 && is_number(word))
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|b| b.is_ascii_hexdigit())
}

/// Hex digits or a UUID, with nothing but words around them.
fn is_hash(value: &str) -> bool {
    let pieces = value.trim_start_matches("0x").split(|c: char| !c.is_ascii_alphanumeric());
    let hex_digits: usize = pieces
        .clone()
        .filter(|piece| piece.len() >= 4 && is_hex(piece) && !is_number(piece))
        .map(str::len)
        .sum();
    let is_uuid = value.len() == 36 && value.split('-').all(is_hex) && value.contains('-');
    is_uuid || (hex_digits >= 16 && !pieces.filter(|piece| !is_hex(piece)).any(is_random))
}

fn is_email(value: &str) -> bool {
    let is_plain = |part: &str| !part.is_empty() && !part.contains(|c| is_symbol(c) && c != '+');
    value
        .split_once('@')
        .is_some_and(|(user, host)| is_plain(user) && is_plain(host) && host.contains('.'))
}

/// Four groups of four letters, as Google shows them.
fn is_app_password(value: &str) -> bool {
    value.len() == 19 && value.split(' ').all(|group| group.len() == 4) && randomness(value) > -8
}
