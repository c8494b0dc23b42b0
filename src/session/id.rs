//! The ids of a session and of its records, which are the lines of its transcript. Notes store both
//! kinds of id.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64;

/// A session's id. It holds only characters that are safe in a file name and a shell command.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SessionId(String);

impl SessionId {
    pub const UUID_LENGTH: usize = 36;

    /// Keeps an id of up to 128 ASCII letters, digits, `-` and `_` that starts with a letter or a
    /// digit. Any other id is replaced by its hash, so that it cannot act as a path (`../x`) or a
    /// flag (`-x`).
    pub fn new(raw: &str) -> Self {
        let is_plain = raw.len() <= 128
            && raw.starts_with(|c: char| c.is_ascii_alphanumeric())
            && raw.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-' || b == b'_');
        Self(if is_plain { raw.to_owned() } else { format!("{:016x}", xxh3_64(raw.as_bytes())) })
    }

    /// Returns `None` unless the text is a UUID, with its hyphens.
    pub fn from_uuid(text: &str) -> Option<Self> {
        let is_uuid = text.len() == Self::UUID_LENGTH
            && text.bytes().enumerate().all(|(index, byte)| match index {
                8 | 13 | 18 | 23 => byte == b'-',
                _ => byte.is_ascii_hexdigit(),
            });
        if is_uuid { Some(Self(text.to_owned())) } else { None }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A 48-bit hash that identifies a record within a session. Notes store it, so the way it is
/// computed must never change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RecordId(pub u64);

impl RecordId {
    /// Hashes `key`, which is whatever identifies the record in its transcript, such as its UUID.
    pub fn of(key: &[u8]) -> Self {
        Self(xxh3_64(key) >> 16)
    }
}
