//! Decides which lines of code get no fingerprint.
//!
//! A fingerprint is the stored hash of a line that an agent wrote, by which `sessnote why` later
//! recognises the line. Anyone who has the hash can test a million guesses at the line per second.
//! So a line that may hold a secret gets no fingerprint, however harmless its value looks.

use std::ops::Range;

use super::named::{Certainty, Name};
use super::value::{self, Strength};
use super::{Secret, window};
use crate::text::is_one_of;

/// Files that hold credentials, by their whole name in lower case.
const SECRET_FILES: &str = "\
    .boto .dev.vars .dockercfg .dockerconfigjson .git-credentials .htpasswd .my.cnf .netrc .npmrc \
    .pgpass .pypirc .s3cfg .secrets _netrc auth.json htpasswd kubeconfig pgpass.conf shadow \
    local.settings.json wpa_supplicant.conf id_dsa id_ecdsa id_ed25519 id_rsa";
/// Extensions of keys, key stores and lists of secret variables.
const SECRET_EXTENSIONS: &str =
    "env jks kdbx key keystore keytab ovpn p12 p8 pem pfx ppk secret secrets tfvars token";
/// A data file holds secrets if one of these words ends a dot-separated part of its name, not
/// counting the extension: `.vault_pass`, `db_password.txt`, `secrets.prod.yml`.
const SECRET_WORDS: &str = "\
    apikey credential credentials creds pass passphrase passwd password passwords pin pw pwd \
    secret secrets token パスワード 暗証番号 認証情報";
/// Extensions of data files, as opposed to code: `secrets.yml` holds secrets, while `secrets.rs`
/// does not. A file with no extension counts as data too.
const DATA_EXTENSIONS: &str = "cfg conf csv dat ini json properties toml txt xml yaml yml";
/// A file with one of these words in its name is a template or is public, and so holds no secrets:
/// `.env.example`, `id_rsa.pub`.
const EXAMPLE_WORDS: &str = "dist example examples pub sample schema template tmpl tpl";

/// How many bytes after a name are searched for its `=` or `:`. A type may stand in between, as in
/// `password string = …`.
const OPERATOR_REACH: usize = 40;
/// A PIN has at least this many digits.
const MIN_PIN_LEN: usize = 4;

/// Tells whether a file's job is to hold secrets: `.env.local`, `server.key` or `db_password.txt`.
pub fn is_secret_file(path: &str) -> bool {
    let mut parts = path.rsplit(['/', '\\']);
    let name = parts.next().unwrap_or(path).to_ascii_lowercase();
    let folder = parts.next().unwrap_or_default();
    if name.split(['.', '-', '_']).any(|word| is_one_of(word, EXAMPLE_WORDS)) {
        return false;
    }
    if name.starts_with(".env") || is_one_of(&name, SECRET_FILES) {
        return true;
    }
    let (stem, extension) = match name.rsplit_once('.') {
        Some((stem, extension)) if !stem.is_empty() => (stem, extension),
        _ => (name.as_str(), ""),
    };
    if is_one_of(extension, SECRET_EXTENSIONS) {
        return true;
    }
    let is_data = extension.is_empty() || is_one_of(extension, DATA_EXTENSIONS);
    is_data && (is_one_of(folder, "secrets .secrets") || stem.split('.').any(ends_with_secret_word))
}

fn ends_with_secret_word(name: &str) -> bool {
    let last_word = name.rsplit(['-', '_']).next().unwrap_or(name);
    is_one_of(last_word, SECRET_WORDS) || name.ends_with("api_key") || name.ends_with("api-key")
}

/// Tells whether `content` is a single value with no name or white space, and looks more like a
/// secret than like a word. `hunter2` does, while `true` and `mode=dev` do not.
pub fn is_bare_value(content: &str) -> bool {
    if content.contains(char::is_whitespace) || value::is_setting(content) {
        return false;
    }
    // A strength rates how much a value looks like a secret. `Mixed`, as `hunter2` is, ranks just
    // above plain and joined words.
    value::is_distinctive_and_at_least(Strength::Mixed, content)
}

/// Returns a `Secret` for each of `names` that is assigned any value, as in `ADMIN_PIN=4829`. Its
/// range only identifies the value's line, which the caller leaves without a fingerprint. A name
/// that seldom holds a secret, such as `key` or `pin`, is passed over unless `is_pin` accepts it.
pub fn assignments(text: &str, names: &[Name]) -> Vec<Secret> {
    let mut found = Vec::new();
    // `Key` is the lowest certainty that a name holds a secret.
    for name in names.iter().filter(|name| name.certainty > Certainty::Key || is_pin(text, name)) {
        if let Some(range) = range_on_value_line(text, name) {
            found.push(Secret { range, kind: name.kind, is_distinctive: false });
        }
    }
    found
}

/// Recognises a PIN such as `doorPin = "482913"`. A hardware pin, as in `ledPin = 13`, has too few
/// digits to count. The names `pin` and `otp` have the kind "password".
fn is_pin(text: &str, name: &Name) -> bool {
    let rest = window(text, name.range.end, OPERATOR_REACH);
    let value = rest.trim_start_matches(['"', '\'', ' ', '=', ':']);
    name.kind == "password" && value.bytes().take_while(u8::is_ascii_digit).count() >= MIN_PIN_LEN
}

/// Returns some range within the line that holds the name's value, or `None` if the name is given
/// no value.
fn range_on_value_line(text: &str, name: &Name) -> Option<Range<usize>> {
    if has_value_on_its_line(text, name) {
        return Some(name.range.clone());
    }
    // Kubernetes has `name: DB_PASSWORD` on one line, and `value: x` on the next.
    let after = window(text, name.range.end, OPERATOR_REACH * 2);
    let next_line = after.trim_start_matches(['"', '\'', ',']).strip_prefix('\n')?;
    let from_key = next_line.trim_start_matches([' ', '\t', '"']);
    if !from_key.starts_with("value") {
        return None;
    }
    let start = name.range.end + after.len() - from_key.len();
    Some(start..start + "value".len())
}

fn has_value_on_its_line(text: &str, name: &Name) -> bool {
    let rest = window(text, name.range.end, OPERATOR_REACH);
    let rest = rest.split('\n').next().unwrap_or(rest);
    let operator = rest.trim_start_matches(['"', '\'', '`', ']', '?', '*']).trim_start();
    // `Token::new` is a path, and no assignment.
    if operator.starts_with("::") {
        return false;
    }
    if let Some(value) = operator.strip_prefix(['=', ':', '：']) {
        // If the line goes on past the bytes that were searched, a value may still follow.
        let may_be_cut_off = rest.len() == OPERATOR_REACH;
        return may_be_cut_off || !value.trim().is_empty();
    }
    // A type may stand between the name and the `=`, as in `var password string = x`.
    if let Some((type_name, _)) = operator.split_once(" = ") {
        return type_name.chars().all(|c| c.is_ascii_alphanumeric() || "[]*_".contains(c));
    }
    // Some syntaxes have no operator: `setPassword("x")`, `#define PIN 4829`, a Dockerfile's
    // `ENV PASSWORD x` and XML's `<password>x`.
    let literal = operator.trim_start_matches(['(', ',', ' ']);
    literal.starts_with(['"', '\''])
        || literal.starts_with(|c: char| c.is_ascii_digit())
        || text[..name.range.start].ends_with("ENV ")
        || (rest.starts_with('>') && text[..name.range.start].ends_with('<'))
}
