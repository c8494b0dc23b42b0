//! Recognises what people write in the place of a secret: placeholders, jargon, paths and code.
//!
//! A value's [`Strength`] says how much its characters look like a secret's. From the weakest up,
//! the strengths are `Word` (`swordfish`), `Phrase` (joined words), `Mixed` (`hunter2`), `Hash`
//! (hex digits), `Strong` (`Summer2024!`) and `Random` (a generated string). A "weak" value has one
//! of the first three. Some of the tests here apply only to values of certain strengths.

use super::random::{is_random, is_symbol, randomness};
use super::{Strength, has_long_number, is_number, words};
use crate::text::is_one_of;

/// A value that contains one of these is a made-up sample, however random the rest of it is.
const SAMPLE_SUBSTRINGS: &[&str] =
    &["xxxxxx", "example", "your-", "your_", "-here", "_here", "placeholder"];
/// A value that holds one of these is a template, a regular expression or already masked.
const TEMPLATE_SUBSTRINGS: &[&str] = &[
    "${",
    "{{",
    "<%",
    "(?p<",
    "[a-z",
    "0-9]",
    "#{",
    "b64enc",
    "...",
    "***",
    "[redacted]",
    "[filtered]",
];
/// Identifiers with these prefixes, in either case, look random but are public.
#[rustfmt::skip]
const PUBLIC_PREFIXES: &[&str] = &[
    "pk_", "phc_", "msg_", "req_", "toolu_", "call_", "cus_", "price_", "acct_", "evt_", "cs_test_",
    "cs_live_", "sha256-", "sha384-", "sha512-", "sha256:", "enc[", "aaaac3nza", "aaaab3nza",
];
/// Password hashes have these prefixes, as in `$2b$12$…`.
#[rustfmt::skip]
const HASH_PREFIXES: &[&str] = &[
    "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$y$", "$apr1$", "$argon2", "$scrypt$", "$pbkdf2",
    "pbkdf2_", "pbkdf2:", "{bcrypt}", "{ssha}",
];
/// A weak value with one of these words is a sample.
const SAMPLE_WORDS: &str = "\
    your sample changeme change replace dummy fake mock test redacted here todo invalid insert foo \
    abc xxx wrong required";
/// A weak value that is made of these words alone is a label, such as `my_password`, or a
/// well-known default, such as `postgres`.
const LABEL_WORDS: &str = "\
    password passwords passwd pass pwd pw secret token key api access auth credentials my the some \
    user db value string new old none null false true required optional enabled disabled skipped \
    undefined postgres mysql admin root guest x oauth basic option argument parameter input field";
/// Technical terms. A weak value that starts with one describes a credential and is not the
/// credential itself: `AES-256`, `min8`.
const JARGON: &str = "\
    aes android argon ascii base bcrypt blake chacha char characters chars cp ed ec es fido hmac hs \
    http int ios iso keepass length macos max md min nvarchar oauth pbkdf pkcs ps rfc rs rsa scram \
    scrypt sha tls uint utf uuid varchar windows";
const CREDENTIAL_WORDS: &str =
    "password passwords passwd pass pwd pw secret token key credentials creds";
/// An identifier with one of these endings names a type or a variable: `SecretString`, `apiKey`.
const TYPE_ENDINGS: &[&str] = &["Key", "Token", "Str", "String", "Array", "Bytes", "Hash", "Ref"];
const FILE_EXTENSIONS: &str = "\
    conf crt enc env go gpg html java jks js json jsx key local md p pem pfx php png py rb rs sh \
    toml ts tsx txt xml yaml yml";

/// Tells whether a token is a made-up sample of a provider's format, such as `ghp_xxxxxxxx`.
pub fn is_sample(token: &str) -> bool {
    contains_any(&token.to_ascii_lowercase(), SAMPLE_SUBSTRINGS)
}

/// Tells whether a value is harmless: a sample, a template, a public id, a password hash, an
/// Ethereum address or a package version. Three more tests depend on `strength`, the value's own:
///
/// - a reference to a variable is harmless unless it is `Random`;
/// - a weak value is harmless if it is a description, for which it need only start with jargon;
/// - a `Strong` or `Random` value is harmless if it is nothing but jargon and numbers.
pub fn is_placeholder(value: &str, strength: Strength) -> bool {
    let lower = value.to_ascii_lowercase();
    contains_any(&lower, SAMPLE_SUBSTRINGS)
        || contains_any(&lower, TEMPLATE_SUBSTRINGS)
        || starts_with_any(&lower, PUBLIC_PREFIXES)
        || starts_with_any(&lower, HASH_PREFIXES)
        || is_ethereum_address(value)
        || is_package(value)
        || (strength < Strength::Random && is_reference(value))
        || (strength < Strength::Hash && is_description(value))
        || (strength >= Strength::Strong && is_all_jargon(value))
}

fn contains_any(text: &str, substrings: &[&str]) -> bool {
    // A substring search has a set-up cost, so it runs only if the text has every byte of the
    // substring.
    let mut has_byte = [false; 256];
    for byte in text.bytes() {
        has_byte[usize::from(byte)] = true;
    }
    let mut possible =
        substrings.iter().filter(|part| part.bytes().all(|b| has_byte[usize::from(b)]));
    possible.any(|part| text.contains(part))
}

fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

/// Recognises `PBKDF2-HMAC-SHA256` and the like.
fn is_all_jargon(value: &str) -> bool {
    words(value).all(|word| is_number(word) || is_one_of(word, JARGON))
}

/// Recognises a package and its version: `typescript@5`, `node@20.1`. Each part of the version has
/// one or two digits, so a password such as `summer@2024` does not count.
fn is_package(value: &str) -> bool {
    let Some((name, version)) = value.split_once('@') else { return false };
    name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        && version.split('.').all(|part| (1..=2).contains(&part.len()) && is_number(part))
}

fn is_ethereum_address(value: &str) -> bool {
    value.len() == 42 && value.starts_with("0x")
}

/// Recognises a reference to a variable: `$NAME`, `@name` or `+name+`. Any value that starts with
/// `%`, `<`, `{`, `[` or a backslash counts too, as `%NAME%` does, whatever follows.
fn is_reference(value: &str) -> bool {
    let is_variable = value.strip_prefix(['$', '@']).is_some_and(|name| !name.contains(is_symbol));
    is_variable
        || value.starts_with(['<', '{', '[', '%', '\\'])
        || (value.starts_with('+') && value.ends_with('+'))
}

/// Tells whether a value describes or stands in for a credential: "Enter your password",
/// `DB_PASSWORD`, `AES-256`, `changeme`. A port mapping such as `5432:5432` counts too.
fn is_description(value: &str) -> bool {
    let is_constant =
        value.contains('_') && value.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_port_mapping = value.contains(':') && !value.contains(char::is_alphabetic);
    let is_sentence = value.contains([' ', '-', '_', '/'])
        && !has_long_number(value)
        && mentions_a_credential(value);
    let first_word = words(value).find(|word| !is_number(word)).unwrap_or_default();
    is_constant
        || is_port_mapping
        || is_sentence
        || is_one_of(first_word, JARGON)
        || is_label(value)
        || words(value).any(|word| is_one_of(word, SAMPLE_WORDS))
}

/// Tells whether a value is made of `LABEL_WORDS` and at most four single characters:
/// `my_password`, `root1`, `x`. `8d7e6a` splits into six single characters, and so is no label.
fn is_label(value: &str) -> bool {
    let mut others = words(value).filter(|word| !is_one_of(word, LABEL_WORDS));
    others.by_ref().take(4).all(|word| word.len() == 1) && others.next().is_none()
}

fn mentions_a_credential(value: &str) -> bool {
    words(value).any(|word| is_one_of(word, CREDENTIAL_WORDS))
}

/// Tells whether a value is a path or a URL, which only says where a credential is kept.
pub fn is_location(value: &str) -> bool {
    let has_drive_letter = matches!(value.get(1..3), Some(":\\" | ":/"));
    has_drive_letter
        || starts_with_any(value, &["./", "../", "~/", "arn:"])
        || value.contains("://")
        || is_path(value)
        || has_file_extension(value)
}

fn is_path(value: &str) -> bool {
    if !value.contains('/') || value.contains(is_symbol) {
        return false;
    }
    // Base64 has slashes too, and one piece between them may look like a folder's name by chance.
    // So a long random value needs two such pieces to count as a path.
    let may_be_base64 = value.len() >= 24 && is_random(value);
    let needed = if may_be_base64 { 2 } else { 1 };
    value.split('/').filter(|part| is_folder_name(part)).count() >= needed
}

fn is_folder_name(part: &str) -> bool {
    part.len() >= 3 && part.bytes().all(|byte| byte.is_ascii_lowercase() || b"-_.".contains(&byte))
}

fn has_file_extension(value: &str) -> bool {
    let Some((_, ending)) = value.rsplit_once('.') else { return false };
    let extension = words(ending).next().unwrap_or_default();
    ending.len() < 12 && is_one_of(extension, FILE_EXTENSIONS)
}

/// Recognises `mode=memory` and the like. Base64 has equals signs too, but only at its end.
pub fn is_setting(value: &str) -> bool {
    value.trim_end_matches('=').contains('=')
}

/// Tells whether a value looks like source code: a call, a field access, a type or a variable.
pub fn is_code(value: &str) -> bool {
    let (name, arguments) = match value.split_once(['(', '[', '<', '{']) {
        Some((name, arguments)) => (name, Some(arguments)),
        None => (value, None),
    };
    let name = name.replace("->", ".");
    let name = name.trim_start_matches(['&', '*', '!', '$', '@']).trim_end_matches(['!', '?']);
    if !is_identifier_path(name) {
        return false;
    }
    if let Some(arguments) = arguments {
        return !is_random(arguments) && !arguments.contains(['@', '#', '^']);
    }
    if TYPE_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
        return true;
    }
    if name.contains('.') && mentions_a_credential(name) {
        return true;
    }
    let is_camel_case = name.starts_with(char::is_lowercase) && name.contains(char::is_uppercase);
    let has_code_style = name.contains(['_', '.', ':'])
        || value.starts_with(['&', '*', '!'])
        || (is_camel_case && randomness(name) < 0);
    // `Winter_2024` and `my_house!` have an underscore as identifiers do, but the long number and
    // the `!` mark them as passwords.
    has_code_style && !has_long_number(name) && !value.ends_with('!')
}

/// Recognises `config.db?.password` and `Token::Identifier`.
fn is_identifier_path(name: &str) -> bool {
    !name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | ':' | '?'))
        && !name.split(['.', ':']).any(is_random)
}

/// Recognises `cmd.Out()` and `&Config{}`.
pub fn is_call(value: &str) -> bool {
    value.contains(['(', '{']) && value.contains([')', '}']) && is_code(value)
}

/// Tells whether a value is code that fetches a credential, as in
/// `PASSWORD=process.env.DB_PASSWORD`. Code that ends in an opening `(` or `[` counts too.
pub fn is_lookup(value: &str) -> bool {
    if !is_code(value) {
        return false;
    }
    let names_a_source = mentions_a_credential(value) || value.contains("env");
    value.ends_with(['(', '[']) || (value.contains(['.', '(']) && names_a_source)
}
