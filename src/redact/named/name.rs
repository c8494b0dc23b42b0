//! Which names stand for a credential.

use std::ops::Range;

use crate::redact::value::{is_number, words};
use crate::text::is_one_of;

/// How surely a name's value is a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Most keys are not secret.
    Key,
    /// Some tokens are not secret.
    Token,
    /// A secret, normally a generated one.
    Secret,
    /// A secret that a person may have chosen.
    Password,
}

/// The word that makes a name a credential's.
pub struct Noun {
    /// In any case, with `|` between them.
    spellings: &'static str,
    kind: &'static str,
    alone: Certainty,
    /// After one of [`USES`], or as part of an environment variable.
    qualified: Certainty,
}

const fn noun(
    spellings: &'static str,
    kind: &'static str,
    alone: Certainty,
    qualified: Certainty,
) -> Noun {
    Noun { spellings, kind, alone, qualified }
}

#[rustfmt::skip]
static NOUNS: [Noun; 16] = {
    use Certainty::*;
    [
        noun("password|passwd|passphrase|passcode|pin code|pwd|psk|authtok", "password", Password, Password),
        noun("パスワード|パスフレーズ|パスコード|暗証番号|合言葉|密码|密碼|비밀번호", "password", Password, Password),
        noun("ぱすわーど|ﾊﾟｽﾜｰﾄﾞ|ＰＷ|ＰＡＳＳ|パスワ|暗号化キー|暗号鍵", "password", Password, Password),
        noun("passwort|kennwort|mot de passe|contraseña|senha|wachtwoord|пароль", "password", Password, Password),
        noun("pw", "password", Password, Password),
        noun("pass|パス", "password", Secret, Password),
        noun("secret|credential|credentials|creds|シークレット|秘密鍵|認証情報|密钥", "secret", Secret, Secret),
        noun("auth|salt|pepper|cookie", "secret", Token, Secret),
        noun("token|トークン|令牌", "token", Token, Secret),
        noun("アクセストークン|APIトークン|認証トークン", "token", Secret, Secret),
        noun("pat|jwt|bearer", "token", Key, Secret),
        noun("session|sid|clearance", "cookie", Key, Key),
        noun("signing|encrypt|encryption|webhook|dsn|license|licence", "secret", Key, Key),
        noun("key", "key", Key, Secret),
        noun("キー|鍵", "key", Key, Key),
        noun("APIキー|API キー|アクセスキー|シークレットキー|認証キー|ライセンスキー", "API key", Secret, Secret),
    ]
};

/// What a credential is for, as in `api_key`, `dbpass` or "access token".
const USES: &str = "\
    access account admin api app application auth bearer bind bot client consumer db deploy \
    encryption hmac jwt key licence license mail master personal preshared private proxy refresh \
    require role root secret security server service session shared signing smtp ssh store \
    subscription user webhook wifi";
/// What makes a token, a key or a pass a cursor, a unit of text, a lookup or a round.
const OTHER_USES: &str = "\
    bos cache cancellation continuation dedup eos first foreign gpg host idempotency last lookup \
    next object pad page partition primary pub public publishable render routing row second single \
    site sort ssh sync";
/// After the noun, these make the name one for something about the credential.
const ATTRIBUTES: &str = "\
    address algorithm arn checksum commit count digest dir endpoint expiry file fingerprint hash \
    header id ids length name path policy prefix ref regex sha type uri url uuid version";
/// After the noun, these change nothing, as in `API_KEY_PROD`.
const VARIANTS: &str = "\
    b base ci data dev development hex live local new old plain prod production qa raw ro rw s \
    stage staging str string test text value";
/// A name that opens with one of these is usually a switch.
const SWITCHES: &str = "ask disable enable has hide is no show skip use";

/// A name reaches at most this far to either side of its noun.
const REACH: usize = 40;

pub struct Name {
    pub range: Range<usize>,
    pub kind: &'static str,
    pub certainty: Certainty,
}

pub fn spellings() -> impl Iterator<Item = (&'static str, &'static Noun)> {
    NOUNS.iter().flat_map(|noun| noun.spellings.split('|').map(move |spelling| (spelling, noun)))
}

pub fn is_attribute(word: &str) -> bool {
    is_one_of(word, ATTRIBUTES)
}

impl Name {
    /// The name that the noun at `hit` is part of, if that is a credential's.
    pub fn around(text: &str, hit: Range<usize>, noun: &Noun) -> Option<Self> {
        let spelling = &text[hit.clone()];
        if !spelling.ends_with(|c: char| c.is_ascii()) {
            // Japanese has no spaces, so Latin letters after the noun are already the value. More
            // katakana make it another word.
            let goes_on = text[hit.end..].starts_with(|c| ('ァ'..='ヺ').contains(&c));
            return (!goes_on).then_some(Self {
                range: hit,
                kind: noun.kind,
                certainty: noun.alone,
            });
        }
        let in_name = |b: &u8| b.is_ascii_alphanumeric() || matches!(b, b'_' | b'-');
        let end = hit.end + text[hit.end..].bytes().take(REACH).take_while(in_name).count();
        let suffix = &text[hit.end..end];
        if continues_the_word(spelling, suffix) {
            return None;
        }
        let start =
            hit.start - text[..hit.start].bytes().rev().take(REACH).take_while(in_name).count();
        let (name, prefix) = (&text[start..end], &text[start..hit.start]);
        let qualifier = words(prefix).next_back().unwrap_or_else(|| word_before(&text[..start]));
        let has_use = is_one_of(qualifier, USES);
        // Short nouns end many other words: `monkey`, `bypass`, `oauth`.
        let ends_a_word = spelling.len() < 5
            && !prefix.is_empty()
            && words(&text[start..hit.end])
                .next_back()
                .is_some_and(|word| word.len() > spelling.len());
        let has_other_use = noun.alone < Certainty::Password
            && is_one_of(qualifier, OTHER_USES)
            && !(has_use && noun.qualified == Certainty::Password);
        if has_other_use || words(suffix).any(is_attribute) {
            return None;
        }

        let is_variable = prefix.contains('_') && is_upper_case(name);
        let certainty = if has_use || is_variable { noun.qualified } else { noun.alone };
        let is_doubtful = (ends_a_word && !has_use)
            || suffix.starts_with('s')
            || words(prefix).next().is_some_and(|word| is_one_of(word, SWITCHES))
            || words(suffix).any(|word| !is_number(word) && !is_one_of(word, VARIANTS));
        let kind = if noun.kind == "key" && has_use { "API key" } else { noun.kind };
        let certainty = if is_doubtful { certainty.lower()? } else { certainty };
        Some(Self { range: start..end, kind, certainty })
    }
}

impl Certainty {
    fn lower(self) -> Option<Self> {
        match self {
            Self::Password => Some(Self::Secret),
            Self::Secret => Some(Self::Token),
            Self::Token => Some(Self::Key),
            Self::Key => None,
        }
    }
}

pub fn is_upper_case(name: &str) -> bool {
    name.is_ascii() && !name.contains(|c: char| c.is_ascii_lowercase())
}

/// As in `author` or `KEYBOARD`. A plural is the same word.
fn continues_the_word(noun: &str, suffix: &str) -> bool {
    let is_same_case =
        |c: char| c.is_ascii_lowercase() || (c.is_ascii_uppercase() && is_upper_case(noun));
    suffix.starts_with(is_same_case) && !suffix.eq_ignore_ascii_case("s")
}

/// The first word of a name with a space or a dot in it, such as "API key".
fn word_before(text: &str) -> &str {
    let before = text.strip_suffix([' ', '.']).unwrap_or_default();
    let len = before.bytes().rev().take(REACH).take_while(u8::is_ascii_alphabetic).count();
    &before[before.len() - len..]
}
