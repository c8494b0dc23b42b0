//! Decides which names stand for a credential, and how surely.
//!
//! A name is a whole identifier or word, such as `DB_PASSWORD`, that contains a keyword, such as
//! `password`. The words before and after the keyword (its prefix and suffix, or affixes) raise or
//! lower the certainty: `api_key` is a secret, `key` may be one, and `sort_key` and `key_file` are
//! not.

use std::ops::Range;

use crate::redact::value::{is_number, words};
use crate::text::is_one_of;

/// How surely a name's value is a secret, from the least to the most certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// The value is usually no secret, as with `key` or `session`.
    Key,
    /// The value is often no secret, as with `token`.
    Token,
    /// The value is a secret, and normally a generated one.
    Secret,
    /// The value is a secret that a person may have chosen.
    Password,
}

impl Certainty {
    /// Returns the fewest bytes that a value needs to be a secret under a name of this certainty.
    pub fn min_value_len(self) -> usize {
        match self {
            Self::Password => 6,
            Self::Secret => 8,
            Self::Token => 12,
            Self::Key => 20,
        }
    }

    /// Returns the next lower certainty, or `None` for the lowest.
    fn lower(self) -> Option<Self> {
        match self {
            Self::Password => Some(Self::Secret),
            Self::Secret => Some(Self::Token),
            Self::Token => Some(Self::Key),
            Self::Key => None,
        }
    }
}

/// A word such as `password` or `token`, which suggests that a name stands for a credential.
pub struct Keyword {
    /// The label for the mask that replaces the value, as in `⟨redacted: password⟩`.
    pub kind: &'static str,
    /// The certainty of the keyword on its own.
    alone: Certainty,
    /// The certainty of the keyword after one of [`SECRET_PREFIXES`], or in an environment variable
    /// with a prefix, such as `STRIPE_KEY`.
    qualified: Certainty,
    /// The ways to write the keyword. Their ASCII letters match in either case.
    pub spellings: &'static [&'static str],
}

const fn keyword(
    kind: &'static str,
    alone: Certainty,
    qualified: Certainty,
    spellings: &'static [&'static str],
) -> Keyword {
    Keyword { kind, alone, qualified, spellings }
}

/// Each row has the kind, the certainty alone, the certainty when qualified, and the spellings.
#[rustfmt::skip]
pub const KEYWORDS: &[Keyword] = {
    use Certainty::{Key, Password, Secret, Token};
    &[
        keyword("password", Password, Password, &["password", "passwd", "passphrase", "passcode", "pin code", "pin_code", "pincode", "pwd", "psk", "authtok"]),
        keyword("password", Password, Password, &["パスワード", "パスフレーズ", "パスコード", "暗証番号", "合言葉", "密码", "密碼", "비밀번호"]),
        keyword("password", Password, Password, &["ぱすわーど", "ﾊﾟｽﾜｰﾄﾞ", "ＰＷ", "ＰＡＳＳ", "パスワ", "暗号化キー", "暗号鍵"]),
        keyword("password", Password, Password, &["passwort", "kennwort", "mot de passe", "contraseña", "senha", "wachtwoord", "пароль"]),
        keyword("password", Password, Password, &["pw"]),
        keyword("password", Secret, Password, &["pass", "パス"]),
        keyword("password", Key, Token, &["pin", "otp", "totp"]),
        keyword("secret", Secret, Secret, &["secret", "mnemonic", "credential", "credentials", "creds", "シークレット", "秘密鍵", "認証情報", "密钥"]),
        keyword("secret", Token, Secret, &["auth", "salt", "pepper", "cookie"]),
        keyword("token", Token, Secret, &["token", "トークン", "令牌"]),
        keyword("token", Secret, Secret, &["アクセストークン", "APIトークン", "認証トークン"]),
        keyword("token", Key, Secret, &["pat", "jwt", "bearer"]),
        keyword("cookie", Key, Key, &["session", "sid", "clearance"]),
        keyword("secret", Key, Key, &["signing", "encrypt", "encryption", "webhook", "dsn", "license", "licence"]),
        keyword("key", Key, Secret, &["key"]),
        keyword("key", Key, Key, &["キー", "鍵"]),
        keyword("API key", Secret, Secret, &["APIキー", "API キー", "アクセスキー", "シークレットキー", "認証キー", "ライセンスキー"]),
    ]
};

/// Prefixes that say what a credential is for: `api_key`, `dbpass`, "access token".
const SECRET_PREFIXES: &str = "\
    access account admin api app application auth bearer bind bot client consumer db deploy \
    encryption hmac jwt key licence license mail master personal preshared private proxy refresh \
    require role root secret security server service session shared signing smtp ssh store \
    deststore keystore srcstore subscription truststore user webhook wifi";
/// Prefixes that mark a name as harmless: `page_token`, `sort_key`, `first_pass`.
const HARMLESS_PREFIXES: &str = "\
    bos cache cancellation continuation dedup eos first foreign gpg host idempotency last lookup \
    next object pad page partition primary pub public publishable render routing row second single \
    site sort ssh sync";
/// Suffixes that name a fact about a credential, and not its value: `token_url`, `key_id`.
const ATTRIBUTE_SUFFIXES: &str = "\
    address algorithm arn checksum commit count digest dir endpoint expiry file fingerprint hash \
    header id ids length name path policy prefix ref regex sha type uri url uuid version";
/// Suffixes that leave a name as certain as it was: `API_KEY_PROD`, `password_b64`. The `s` covers
/// a plural in capitals, such as `TOKENS`.
const NEUTRAL_SUFFIXES: &str = "\
    b base ci data dev development hex live local new old plain prod production qa raw ro rw s \
    stage staging str string test text value";
/// A name that starts with one of these words is a switch, which holds true or false:
/// `show_password`.
const SWITCH_PREFIXES: &str = "ask disable enable has hide is no show skip use";

/// A name has at most this many bytes on either side of its keyword.
const MAX_AFFIX_LEN: usize = 40;
/// A keyword of up to this many bytes is often just the end of another word: `monkey`, `bypass`,
/// `oauth`.
const SHORT_KEYWORD_LEN: usize = 4;

/// A name in a text that stands for a credential.
pub struct Name {
    /// The byte range of the whole name, including the keyword's prefix and suffix.
    pub range: Range<usize>,
    /// The label for the mask that replaces the value, such as "password".
    pub kind: &'static str,
    pub certainty: Certainty,
    /// The keyword is "passphrase", so the value may have spaces.
    pub says_passphrase: bool,
}

impl Name {
    /// Returns the name that contains `keyword`, which is at the range `found` in `text`. Returns
    /// `None` if the name is harmless, as `sort_key` is.
    pub fn around(text: &str, found: Range<usize>, keyword: &Keyword) -> Option<Self> {
        let spelling = &text[found.clone()];
        if !spelling.ends_with(|c: char| c.is_ascii()) {
            return Self::without_affixes(text, found, keyword);
        }
        let end = found.end + count_name_bytes(text[found.end..].bytes());
        let suffix = &text[found.end..end];
        if continues_the_word(spelling, suffix) || words(suffix).any(is_attribute) {
            return None;
        }
        let start = found.start - count_name_bytes(text[..found.start].bytes().rev());
        let prefix = &text[start..found.start];
        let qualifier = words(prefix).next_back().unwrap_or_else(|| word_before(&text[..start]));
        let is_qualified = is_one_of(qualifier, SECRET_PREFIXES);
        // A harmless prefix is ignored for a password. `ssh` is both a secret and a harmless
        // prefix: `ssh_key` is usually a public key, but `ssh_pass` is a password.
        let is_password = keyword.alone == Certainty::Password
            || (is_qualified && keyword.qualified == Certainty::Password);
        if !is_password && is_one_of(qualifier, HARMLESS_PREFIXES) {
            return None;
        }

        if prefix.is_empty() && is_verb_or_verdict(text, &found, is_qualified) {
            return None;
        }

        let is_environment_variable = prefix.contains('_') && is_upper_case(&text[start..end]);
        let mut certainty =
            if is_qualified || is_environment_variable { keyword.qualified } else { keyword.alone };
        let ends_another_word =
            !is_qualified && ends_a_longer_word(&text[start..found.end], spelling);
        if ends_another_word || has_doubtful_affix(prefix, suffix) {
            certainty = certainty.lower()?;
        }
        let kind = if keyword.kind == "key" && is_qualified { "API key" } else { keyword.kind };
        let says_passphrase = spelling.eq_ignore_ascii_case("passphrase");
        Some(Self { range: start..end, kind, certainty, says_passphrase })
    }

    /// Returns the keyword alone as the name, for a keyword that ends in a non-ASCII character.
    /// Japanese has no spaces, so Latin letters right after the keyword are the value and not a
    /// suffix.
    fn without_affixes(text: &str, found: Range<usize>, keyword: &Keyword) -> Option<Self> {
        // If katakana follow, the keyword only starts a longer word, as キー (key) starts
        // キーボード (keyboard).
        if text[found.end..].starts_with(|c| ('ァ'..='ヺ').contains(&c)) {
            return None;
        }
        Some(Self {
            range: found,
            kind: keyword.kind,
            certainty: keyword.alone,
            says_passphrase: false,
        })
    }
}

/// Tells whether a word names a fact about a credential, as `url` and `id` do.
pub fn is_attribute(word: &str) -> bool {
    is_one_of(word, ATTRIBUTE_SUFFIXES)
}

/// Tells whether a name is ASCII and has no lower-case letter.
pub fn is_upper_case(name: &str) -> bool {
    name.is_ascii() && !name.contains(|c: char| c.is_ascii_lowercase())
}

/// Tells whether the keyword at `found` is "pass" as a verb or a test's result, as in "pass
/// `--all`" or "PASS: …". `is_qualified` means that one of `SECRET_PREFIXES` precedes it.
fn is_verb_or_verdict(text: &str, found: &Range<usize>, is_qualified: bool) -> bool {
    let word = &text[found.clone()];
    let after = &text[found.end..];
    if !word.eq_ignore_ascii_case("pass")
        || after.starts_with(|c: char| c == '_' || c.is_ascii_alphanumeric())
    {
        return false;
    }
    let operator = after.trim_start_matches(['"', '\'', '`', ']', '*', ' ']);
    if operator.starts_with('=') || (operator.starts_with([':', '：']) && word != "PASS") {
        return false;
    }
    // A word such as "user" before "pass" is not enough to make it a password, as "let the user
    // pass `--all`" shows. Something like a value has to follow too.
    let next_word = operator.trim_start_matches("is ").split(' ').next().unwrap_or_default();
    let is_before_a_value = operator.starts_with([':', '|', ',', '\t', '\n'])
        || (next_word.contains(|c: char| c.is_ascii_digit()) && !next_word.starts_with('-'));
    !(is_before_a_value && (is_qualified || follows_a_user_name(&text[..found.start])))
}

/// Tells whether `before`, the text before "pass", mentions a user or a login near its end: "user
/// ann pass x", "ID/PASS: …", or a table's "| User | Pass |".
fn follows_a_user_name(before: &str) -> bool {
    let start = before.floor_char_boundary(before.len().saturating_sub(MAX_AFFIX_LEN));
    words(&before[start..]).any(|word| is_one_of(word, "email id login user username"))
}

/// Counts the leading bytes that can be part of an identifier, up to `MAX_AFFIX_LEN`.
fn count_name_bytes(bytes: impl Iterator<Item = u8>) -> usize {
    let affix = bytes.take(MAX_AFFIX_LEN);
    affix.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')).count()
}

/// Tells whether `suffix` makes the keyword the start of a longer word, as in `author` or
/// `KEYBOARD`. The `s` of a plural does not count.
fn continues_the_word(keyword: &str, suffix: &str) -> bool {
    if suffix.eq_ignore_ascii_case("s") {
        return false;
    }
    suffix.starts_with(|c: char| c.is_ascii_lowercase())
        || (suffix.starts_with(|c: char| c.is_ascii_uppercase()) && is_upper_case(keyword))
}

/// Tells whether `keyword`, which ends `name`, is short and is only the tail of a longer word, as
/// in `monkey`.
fn ends_a_longer_word(name: &str, keyword: &str) -> bool {
    keyword.len() <= SHORT_KEYWORD_LEN
        && words(name).next_back().is_some_and(|word| word.len() > keyword.len())
}

/// Tells whether the text around the keyword makes a secret less likely. It does in a lower-case
/// plural (`tokens`), in a switch (`show_password`), and with an unknown suffix (`password_hint`).
fn has_doubtful_affix(prefix: &str, suffix: &str) -> bool {
    suffix.starts_with('s')
        || words(prefix).next().is_some_and(|word| is_one_of(word, SWITCH_PREFIXES))
        || words(suffix).any(|word| !is_number(word) && !is_one_of(word, NEUTRAL_SUFFIXES))
}

/// Returns the word before a final space or dot, such as "API" before the "key" of "API key". The
/// result is empty if `text` ends in any other way.
fn word_before(text: &str) -> &str {
    let before = text.strip_suffix([' ', '.']).unwrap_or_default();
    let len = before.bytes().rev().take(MAX_AFFIX_LEN).take_while(u8::is_ascii_alphabetic).count();
    &before[before.len() - len..]
}
