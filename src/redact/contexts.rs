//! Secrets that their surroundings give away: key blocks, URLs, headers and commands.

use std::ops::Range;

use super::{Finder, Secret, literal, sample, window};

pub const RULES: [(&str, Finder); 17] = [
    ("-----BEGIN ", private_key),
    ("://", url_password),
    ("Authorization", authorization),
    ("authorization", authorization),
    ("AUTHORIZATION", authorization),
    ("Bearer ", bearer),
    ("bearer ", bearer),
    (" -u", curl_user),
    (" --user ", curl_user),
    (" --user=", curl_user),
    (" -p", short_flag),
    ("IDENTIFIED BY '", sql_password),
    ("identified by '", sql_password),
    ("telegram.org/bot", telegram_token),
    ("&sig=", signature),
    ("-Signature=", signature),
    ("?key=", signature),
];

const KEY_HEADERS: [&str; 4] = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=')
}

/// The whole block, or as much as there is of a cut one. A mere mention of the header stays.
fn private_key(text: &str, hit: Range<usize>) -> Option<Secret> {
    let (label, _) = window(text, hit.end, 48).split_once("-----")?;
    if !label.contains("PRIVATE KEY") {
        return None;
    }
    let start = hit.end + label.len() + "-----".len();
    let mut body = &text[start..];
    // The next header bounds the search, so a text of many headers is read once.
    let next_header = body.find("-----BEGIN ").unwrap_or(body.len());
    body = window(body, 0, next_header.min(64 << 10));
    let has_key_data = |part: &str| part.split(|c| !is_base64(c)).any(|run| run.len() >= 24);
    let footer = format!("-----END {label}-----");
    let len = match body.split_once(&footer) {
        Some((inside, _)) => has_key_data(inside).then_some(inside.len() + footer.len())?,
        None => {
            let is_key_line = |line: &&str| {
                has_key_data(line)
                    || line.trim().chars().all(is_base64)
                    || KEY_HEADERS.iter().any(|header| line.starts_with(header))
            };
            let len = body.split_inclusive('\n').take_while(is_key_line).map(str::len).sum();
            Some(body[..len].trim_end()).filter(|cut| has_key_data(cut))?.len()
        }
    };
    Some(Secret { range: hit.start..start + len, kind: "private key" })
}

/// `scheme://user:password@host`, or a token in the user's place.
fn url_password(text: &str, hit: Range<usize>) -> Option<Secret> {
    let url = window(text, hit.end, 512)
        .split(|c: char| !c.is_ascii_graphic() || "\"`".contains(c))
        .next()?;
    let authority = url.split('/').next()?;
    // People leave a slash in a password unescaped.
    let (pair, _) = authority
        .rsplit_once('@')
        .or_else(|| url.split_once('@').filter(|_| authority.contains(':')))?;
    let is_port = pair.split_once(':').is_some_and(|(host, rest)| {
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        host.starts_with('[')
            || after.starts_with('/')
            || (after.len() < rest.len() && after.starts_with(['?', '#', ',']))
    });
    credentials(pair, hit.end).filter(|_| !is_port)
}

/// The command so far, back to the start of a continued line.
fn command_before(text: &str, at: usize) -> &str {
    let before = &text[text.floor_char_boundary(at.saturating_sub(400))..at];
    let mut ends = before.rmatch_indices(['\n', '|', ';']).map(|(end, _)| end);
    &before[ends.find(|&end| !before[..end].ends_with('\\')).unwrap_or(0)..]
}

/// The next word of a command, less its quotes, and where that starts.
fn argument_at(text: &str, start: usize) -> Option<(&str, usize)> {
    let rest = window(text, start, 512);
    let unquoted = rest.trim_start_matches([' ', '"', '\'']);
    let word = unquoted.split(|c: char| !c.is_ascii_graphic() || "\"'`".contains(c)).next()?;
    Some((word, start + rest.len() - unquoted.len()))
}

fn curl_user(text: &str, hit: Range<usize>) -> Option<Secret> {
    let (pair, start) = argument_at(text, hit.end)?;
    credentials(pair, start).filter(|_| command_before(text, hit.start).contains("curl"))
}

/// `mysql -pVALUE`, and `-p VALUE` to `sshpass` or a `login`.
fn short_flag(text: &str, hit: Range<usize>) -> Option<Secret> {
    let (word, start) = argument_at(text, hit.end).filter(|(word, _)| word.len() >= 6)?;
    let command = command_before(text, hit.start);
    let runs = |names: &[&str]| names.iter().any(|name| command.contains(name));
    let takes_password = if text[hit.end..].starts_with(' ') {
        command.ends_with("sshpass") || runs(&["docker login", "podman login", "az login"])
    } else {
        runs(&["mysql ", "mysqldump ", "mysqladmin ", "mariadb "]) && !word.contains(':')
    };
    password(word, start).filter(|_| takes_password)
}

fn sql_password(text: &str, hit: Range<usize>) -> Option<Secret> {
    let statement = command_before(text, hit.start).to_ascii_lowercase();
    let is_sql = text[hit.start..].starts_with('I')
        || ["user ", "grant "].iter().any(|word| statement.contains(word));
    password(window(text, hit.end, 128).split_once('\'')?.0, hit.end).filter(|_| is_sql)
}

/// The secret in `user:password`, `token:` or `token`, which starts at `start`.
fn credentials(pair: &str, start: usize) -> Option<Secret> {
    let (user, secret) = pair.split_once(':').unwrap_or((pair, ""));
    let is_token = || {
        user.len() >= 20
            && user.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b))
            && literal::is_generated(user)
    };
    password(secret, start + user.len() + 1)
        .filter(|_| secret != user)
        .or_else(|| is_token().then(|| Secret { range: start..start + user.len(), kind: "token" }))
}

fn password(value: &str, start: usize) -> Option<Secret> {
    (value.len() >= 3 && !literal::is_stand_in(sample(value)))
        .then_some(Secret { range: start..start + value.len(), kind: "password" })
}

/// `Authorization: Scheme value`, however it is quoted.
fn authorization(text: &str, hit: Range<usize>) -> Option<Secret> {
    let rest = window(text, hit.end, 48);
    let value = rest.trim_start_matches(|c| "\"'`\\]*:=,> ".contains(c));
    if !rest[..rest.len() - value.len()].contains([':', '=', ',']) {
        return None;
    }
    let is_scheme =
        |word: &str| word.len() <= 16 && word.bytes().all(|b| b.is_ascii_alphabetic() || b == b'-');
    let (scheme, value) =
        value.split_once(' ').filter(|(word, _)| is_scheme(word)).unwrap_or(("", value));
    let start = hit.end + rest.len() - value.trim_start_matches(' ').len();
    match &*scheme.to_ascii_lowercase() {
        "bearer" => credential_at(text, start, 8, "bearer token"),
        "basic" | "token" | "bot" | "apikey" | "api-key" | "key" => {
            credential_at(text, start, 8, "authorization")
        }
        _ => credential_at(text, start, 20, "authorization"),
    }
}

fn telegram_token(text: &str, hit: Range<usize>) -> Option<Secret> {
    let (bot, _) = window(text, hit.end, 16).split_once(':')?;
    let (token, start) = argument_at(text, hit.end + bot.len() + 1)?;
    let token = token.split('/').next().filter(|token| literal::is_generated(token))?;
    Some(Secret { range: start..start + token.len(), kind: "Telegram token" })
}

fn bearer(text: &str, hit: Range<usize>) -> Option<Secret> {
    credential_at(text, hit.end, 20, "bearer token")
}

/// The key or signature in a query string.
fn signature(text: &str, hit: Range<usize>) -> Option<Secret> {
    credential_at(text, hit.end, 30, "signed URL")
}

fn credential_at(text: &str, start: usize, shortest: usize, kind: &'static str) -> Option<Secret> {
    let value = token_at(sample(&text[start..]));
    let is_credential = value.len() >= shortest
        && (literal::is_generated(value) || value.ends_with('='))
        && !value.contains("://")
        && !literal::is_stand_in(value);
    is_credential.then(|| Secret { range: start..start + token_at(&text[start..]).len(), kind })
}

/// The token that `text` opens with, less any punctuation after it.
fn token_at(text: &str) -> &str {
    let end = text.find(|c| !is_base64(c) && !"-._~%|:".contains(c)).unwrap_or(text.len());
    text[..end].trim_end_matches(['.', '|', ':'])
}
