//! What people write where a secret would go: placeholders, jargon, paths and code.

use super::{Look, has_long_number, is_number, is_random, is_symbol, words};
use crate::text::is_one_of;

/// A value that holds one of these is an illustration, however random the rest of it is.
const SAMPLE_MARKS: [&str; 7] =
    ["xxxxxx", "example", "your-", "your_", "-here", "_here", "placeholder"];
const TEMPLATE_MARKS: [&str; 12] = [
    "${",
    "{{",
    "<%",
    "(?P<",
    "[a-z",
    "0-9]",
    "#{",
    "b64enc",
    "...",
    "***",
    "[redacted]",
    "[filtered]",
];
/// Identifiers that look random but are public.
const PUBLIC_PREFIXES: &str = "\
    pk_ phc_ msg_ req_ toolu_ call_ cus_ price_ acct_ evt_ cs_test_ cs_live_ sha256- sha384- \
    sha512- sha256: enc[ aaaac3nza aaaab3nza";
/// Password hashes, as in `$2b$12$…`.
const HASH_PREFIXES: &str =
    "$2a$ $2b$ $2y$ $5$ $6$ $y$ $apr1$ $argon2 $scrypt$ $pbkdf2 pbkdf2_ pbkdf2: {bcrypt} {ssha}";
/// A plain value with one of these words is an illustration.
const SAMPLE_WORDS: &str = "\
    your sample changeme change replace dummy fake mock test redacted here todo invalid insert foo \
    abc xxx wrong required";
/// A plain value made of these words alone is a label or a well-known default.
const LABEL_WORDS: &str = "\
    password passwords passwd pass pwd pw secret token key api access auth credentials my the some \
    user db value string new old none null false true required optional enabled disabled skipped \
    undefined postgres mysql admin root guest x oauth basic option argument parameter input field";
/// A plain value that opens with one of these describes a credential, as in `AES-256` or `min8`.
const JARGON: &str = "\
    aes android argon ascii base bcrypt blake chacha char characters chars cp ed ec es fido hmac hs \
    http int ios iso keepass length macos max md min nvarchar oauth pbkdf pkcs ps rfc rs rsa scram \
    scrypt sha tls uint utf uuid varchar windows";
const TYPE_ENDINGS: [&str; 8] = ["Key", "Token", "Str", "String", "Array", "Bytes", "Hash", "Ref"];
const FILE_EXTENSIONS: &str = "\
    conf crt enc env go gpg html java jks js json jsx key local md p pem pfx php png py rb rs sh \
    toml ts tsx txt xml yaml yml";

/// A token that has a provider's shape, but only to show that shape.
pub fn is_sample(token: &str) -> bool {
    let lower = token.to_ascii_lowercase();
    SAMPLE_MARKS.iter().any(|mark| lower.contains(mark))
}

/// A reference, a template, a mask, a made-up example or a description.
pub fn is_placeholder(value: &str, look: Look) -> bool {
    let lower = value.to_ascii_lowercase();
    let has_prefix = |prefixes: &str| prefixes.split(' ').any(|prefix| lower.starts_with(prefix));
    is_sample(value)
        || TEMPLATE_MARKS.iter().any(|mark| value.contains(mark) || lower.contains(mark))
        || has_prefix(PUBLIC_PREFIXES)
        || has_prefix(HASH_PREFIXES)
        || is_ethereum_address(value)
        || (look < Look::Random && is_reference(value))
        || (look < Look::Hash && is_description(value))
        || is_package(value)
        || (look >= Look::Strong
            && words(value).all(|word| is_number(word) || is_one_of(word, JARGON)))
}

/// As in `typescript@5` or `node@20.1`. A password would end in a longer number.
fn is_package(value: &str) -> bool {
    value.split_once('@').is_some_and(|(name, version)| {
        name.bytes().all(|b| b.is_ascii_lowercase() || b == b'-')
            && version.split('.').all(|part| (1..=2).contains(&part.len()) && is_number(part))
    })
}

fn is_ethereum_address(value: &str) -> bool {
    value.len() == 42 && value.starts_with("0x")
}

/// `$NAME`, `%NAME%`, `<name>`, `{name}` and the like.
fn is_reference(value: &str) -> bool {
    let is_variable = value.strip_prefix(['$', '@']).is_some_and(|name| !name.contains(is_symbol));
    is_variable
        || value.starts_with(['<', '{', '[', '%', '\\'])
        || (value.starts_with('+') && value.ends_with('+'))
}

fn is_description(value: &str) -> bool {
    let is_constant =
        value.contains('_') && value.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_port_mapping = value.contains(':') && !value.contains(char::is_alphabetic);
    let is_label = |word: &str| is_one_of(word, LABEL_WORDS) || (word.len() == 1);
    let is_sentence = value.contains([' ', '-', '_', '/'])
        && !has_long_number(value)
        && mentions_a_credential(value);
    is_constant
        || is_port_mapping
        || is_sentence
        || words(value).all(is_label)
        || words(value).any(|word| is_one_of(word, SAMPLE_WORDS))
        || words(value).find(|word| !is_number(word)).is_some_and(|word| is_one_of(word, JARGON))
}

fn mentions_a_credential(value: &str) -> bool {
    words(value).any(|word| {
        is_one_of(word, "password passwords passwd pass pwd pw secret token key credentials creds")
    })
}

/// A path or a URL, which says where a credential is kept.
pub fn is_location(value: &str) -> bool {
    let is_path = value.contains('/')
        && !value.contains(is_symbol)
        && value
            .split('/')
            .filter(|part| {
                part.len() >= 3
                    && part.bytes().all(|b| b.is_ascii_lowercase() || b"-_.".contains(&b))
            })
            .count()
            >= if value.len() < 24 || !is_random(value) { 1 } else { 2 };
    let is_file = value.rsplit_once('.').is_some_and(|(_, ending)| {
        words(ending)
            .next()
            .is_some_and(|extension| ending.len() < 12 && is_one_of(extension, FILE_EXTENSIONS))
    });
    is_path
        || is_file
        || ["./", "../", "~/", "arn:"].iter().any(|start| value.starts_with(start))
        || value.contains("://")
        || matches!(value.get(1..3), Some(":\\" | ":/"))
}

/// As in `mode=memory`. Base64 has its equals signs only at the end.
pub fn is_setting(value: &str) -> bool {
    value.trim_end_matches('=').contains('=')
}

/// An expression, a member, a type or a variable.
pub fn is_code(value: &str) -> bool {
    let (name, arguments) = value.split_once(['(', '[', '<', '{']).unzip();
    let name = name.unwrap_or(value).replace("->", ".");
    let name = name.trim_start_matches(['&', '*', '!', '$', '@']).trim_end_matches(['!', '?']);
    let is_name = !name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.:?".contains(c));
    if !is_name || name.split(['.', ':']).any(is_random) {
        return false;
    }
    if let Some(arguments) = arguments {
        return !is_random(arguments) && !arguments.contains(['@', '#', '^']);
    }
    let is_camel_case = name.starts_with(char::is_lowercase) && name.contains(char::is_uppercase);
    let has_code_style = name.contains(['_', '.', ':'])
        || value.starts_with(['&', '*', '!'])
        || (is_camel_case && super::randomness(name) < 0);
    TYPE_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || (has_code_style && !has_long_number(name) && !value.ends_with('!'))
        || (has_code_style && name.contains('.') && mentions_a_credential(name))
}

/// As in `cmd.Out()` or `&Config{}`.
pub fn is_call(value: &str) -> bool {
    value.contains(['(', '{']) && value.contains([')', '}']) && is_code(value)
}

/// Code that fetches a credential, which is no secret even where any other word would be.
pub fn is_lookup(value: &str) -> bool {
    let names_a_source = mentions_a_credential(value) || value.contains("env");
    is_code(value)
        && (value.ends_with(['(', '[']) || (value.contains(['.', '(']) && names_a_source))
}
