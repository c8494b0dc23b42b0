//! Secrets that their surroundings give away: key blocks, URLs, headers and `curl -u`.

use std::ops::Range;

use super::{Finder, Secret, literal, window};

pub const RULES: [(&str, Finder); 12] = [
    ("-----BEGIN ", private_key),
    ("://", url_password),
    ("Authorization", authorization),
    ("authorization", authorization),
    ("AUTHORIZATION", authorization),
    ("Bearer ", bearer),
    ("bearer ", bearer),
    (" -u ", curl_user),
    (" --user ", curl_user),
    ("&sig=", signature),
    ("-Signature=", signature),
    ("?key=", signature),
];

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
                    || line.starts_with(['P', 'D']) && line.contains('-')
            };
            let len = body.split_inclusive('\n').take_while(is_key_line).map(str::len).sum();
            Some(body[..len].trim_end()).filter(|cut| has_key_data(cut))?.len()
        }
    };
    Some(Secret { range: hit.start..start + len, kind: "private key" })
}

/// `scheme://user:password@host`.
fn url_password(text: &str, hit: Range<usize>) -> Option<Secret> {
    let ends_authority = |c: char| !c.is_ascii_graphic() || "/\"`".contains(c);
    let authority = window(text, hit.end, 512).split(ends_authority).next()?;
    password_after_user(authority.rsplit_once('@')?.0, hit.end)
}

fn curl_user(text: &str, hit: Range<usize>) -> Option<Secret> {
    let before = &text[text.floor_char_boundary(hit.start.saturating_sub(400))..hit.start];
    let rest = window(text, hit.end, 512);
    let unquoted = rest.trim_start_matches(['"', '\'']);
    let pair = unquoted.split(|c: char| !c.is_ascii_graphic() || "\"'`".contains(c)).next()?;
    password_after_user(pair, hit.end + rest.len() - unquoted.len())
        .filter(|_| before.contains("curl"))
}

fn password_after_user(pair: &str, offset: usize) -> Option<Secret> {
    let (user, password) = pair.split_once(':')?;
    let range = offset + user.len() + 1..offset + pair.len();
    (password.len() >= 3 && password != user && !literal::is_stand_in(password))
        .then_some(Secret { range, kind: "password" })
}

/// `Authorization: Scheme value`, however it is quoted.
fn authorization(text: &str, hit: Range<usize>) -> Option<Secret> {
    let rest = window(text, hit.end, 32);
    let value = rest.trim_start_matches(|c| "\"'`\\]*:=,> ".contains(c));
    if !rest[..rest.len() - value.len()].contains([':', '=', ',']) {
        return None;
    }
    let scheme = value.split_once(' ').map(|(scheme, _)| scheme).filter(|scheme| {
        [
            "bearer",
            "basic",
            "token",
            "bot",
            "apikey",
            "api-key",
            "key",
            "digest",
            "negotiate",
            "ssws",
        ]
        .iter()
        .any(|known| scheme.eq_ignore_ascii_case(known))
    });
    let start = hit.end + rest.len() - value.len() + scheme.map_or(0, |scheme| scheme.len() + 1);
    let is_bearer = scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case("bearer"));
    let (shortest, kind) = match scheme {
        Some(_) => (8, if is_bearer { "bearer token" } else { "authorization" }),
        None => (20, "authorization"),
    };
    credential_at(text, start, shortest, kind)
}

fn bearer(text: &str, hit: Range<usize>) -> Option<Secret> {
    credential_at(text, hit.end, 20, "bearer token")
}

/// The key or signature in a query string.
fn signature(text: &str, hit: Range<usize>) -> Option<Secret> {
    credential_at(text, hit.end, 30, "signed URL")
}

fn credential_at(text: &str, start: usize, shortest: usize, kind: &'static str) -> Option<Secret> {
    let value = text[start..].split(|c| !is_base64(c) && !"-._~%|".contains(c)).next()?;
    let value = value.trim_end_matches(['.', '|']);
    let is_credential = literal::is_generated(value) || value.ends_with('=');
    (value.len() >= shortest && is_credential && !literal::is_stand_in(value))
        .then_some(Secret { range: start..start + value.len(), kind })
}
