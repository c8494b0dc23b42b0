//! Which names stand for a credential.

use std::ops::Range;

use crate::redact::literal;
use crate::text::is_one_of;

/// Every credential's name holds one of these.
#[rustfmt::skip]
pub const STEMS: [&str; 25] = [
    "pass", "Pass", "PASS", "pwd", "Pwd", "PWD", "_PW", "secret", "Secret", "SECRET", "token",
    "Token", "TOKEN", "key", "Key", "KEY", "credential", "Credential", "CREDENTIAL", "auth",
    "パスワード", "トークン", "シークレット", "キー", "秘密鍵",
];
const JAPANESE: [(&str, Kind); 8] = [
    ("パスワード", Kind::Password),
    ("トークン", Kind::Token),
    ("シークレット", Kind::Secret),
    ("秘密鍵", Kind::Secret),
    ("シークレットキー", Kind::ApiKey),
    ("アクセスキー", Kind::ApiKey),
    ("APIキー", Kind::ApiKey),
    ("API キー", Kind::ApiKey),
];
/// What a key or a token that opens a door is for.
const USES: &str = "api access secret private auth account encryption signing master license app \
    service role subscription refresh bearer bot server";
/// Tokens, keys and passes that are cursors, units of text, lookups or rounds.
const HARMLESS: &str = "page next continuation cancellation idempotency eos bos pad cache public \
    publishable site primary foreign sort partition row object gpg first second last single render";
/// Words that may follow the telling one, as in `API_KEY_PROD`.
const SUFFIXES: &str = "prod production dev development staging stage test local live ci qa ro rw \
    old new value data string base b hex";
/// A name that opens with one of these is a switch.
const SWITCHES: &str = "no ask enable disable use require has is show hide skip";

const LONGEST_START: usize = 64;
const LONGEST_END: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Password,
    /// The word `pass` alone.
    Pass,
    Secret,
    ApiKey,
    AccessToken,
    /// A token of no known use.
    Token,
    /// A key of no known use, spelt like an environment variable.
    Key,
    LowerCaseKey,
}

impl Kind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Password | Self::Pass => "password",
            Self::Secret => "secret",
            Self::ApiKey => "API key",
            Self::AccessToken | Self::Token => "token",
            Self::Key | Self::LowerCaseKey => "key",
        }
    }
}

/// A name, with all the text on either side of it.
pub struct Name<'a> {
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
    through: &'a str,
}

impl<'a> Name<'a> {
    pub fn around(text: &'a str, stem: Range<usize>) -> Self {
        let in_name = |b: &u8| b.is_ascii_alphanumeric() || matches!(b, b'_' | b'-');
        let start =
            text[..stem.start].bytes().rev().take(LONGEST_START).take_while(in_name).count();
        // Japanese has no spaces, so Latin letters after it are already the value.
        let longest = if text[stem.clone()].is_ascii() { LONGEST_END } else { 0 };
        let end = text[stem.end..].bytes().take(longest).take_while(in_name).count();
        let (through, after) = text.split_at(stem.end + end);
        let (before, text) = through.split_at(stem.start - start);
        Self { before, text, after, through }
    }

    pub fn is_upper_case(&self) -> bool {
        self.text.is_ascii() && !self.text.contains(|c: char| c.is_ascii_lowercase())
    }

    pub fn kind(&self) -> Option<Kind> {
        if !self.text.is_ascii() {
            let mut known = JAPANESE.into_iter();
            return known.find(|(name, _)| self.through.ends_with(name)).map(|(_, kind)| kind);
        }
        let mut words: Vec<_> = literal::words(self.text).collect();
        words.retain(|word| word.parse::<u8>().is_err());
        while words.pop_if(|word| is_one_of(word, SUFFIXES)).is_some() {}
        let last = words.pop()?.to_ascii_lowercase();
        let qualifier = words.last().copied().unwrap_or_default();
        let is_switch = words.first().is_some_and(|word| is_one_of(word, SWITCHES));
        if self.before.ends_with("::") || is_switch || is_one_of(qualifier, HARMLESS) {
            return None;
        }
        let has_use = is_one_of(words.last().copied().unwrap_or_else(|| self.word_before()), USES);
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
        Some(match &*last {
            "pass" if words.is_empty() => Kind::Pass,
            "pass" | "pwd" | "pw" => Kind::Password,
            _ if ends_with(&["password", "passwd", "passphrase", "storepass"]) => Kind::Password,
            "token" if has_use => Kind::AccessToken,
            _ if ends_with(&["token"]) => Kind::Token,
            _ if ends_with(&["secret", "credential", "credentials"]) => Kind::Secret,
            "auth" if words.is_empty() || self.text.ends_with("_auth") => Kind::Secret,
            "key" if has_use => Kind::ApiKey,
            "key" if self.is_upper_case() && !words.is_empty() => Kind::Key,
            "key" if self.text.ends_with("-key-data") => Kind::Key,
            "key" => Kind::LowerCaseKey,
            _ if ends_with(&["apikey", "secretkey", "accesskey"]) => Kind::ApiKey,
            _ => return None,
        })
    }

    /// The first word of a name with a space in it, such as "API key".
    pub fn word_before(&self) -> &'a str {
        let before = self.before.strip_suffix(' ').unwrap_or_default();
        let len =
            before.bytes().rev().take(LONGEST_END).take_while(u8::is_ascii_alphabetic).count();
        &before[before.len() - len..]
    }
}
