//! Literals given to a name such as `password` or `api_key`, in env, YAML, JSON, flags or code.
//!
//! The surer the name and the syntax are, the less like a credential the value has to look.

mod names;
mod syntax;

use std::ops::Range;

pub use self::names::STEMS;
use self::names::{Kind, Name};
use self::syntax::Syntax;
use super::{Secret, literal, sample};

pub fn find(text: &str, hit: Range<usize>) -> Option<Secret> {
    let name = Name::around(text, hit);
    let (start, syntax) = syntax::after(&name)?;
    let kind = name.kind()?;
    let (range, syntax) = syntax::value_at(text, start, syntax)?;
    is_credential(sample(&text[range.clone()]), kind, syntax)
        .then(|| Secret { range: syntax::whole(text, range), kind: kind.label() })
}

fn is_credential(value: &str, kind: Kind, syntax: Syntax) -> bool {
    if value.len() < 6
        || !value.is_ascii()
        || literal::is_stand_in(value)
        || literal::is_location(value)
    {
        return false;
    }
    let is_code = match syntax {
        Syntax::Quoted => false,
        Syntax::Shell => literal::is_lookup(value),
        Syntax::Bare | Syntax::Prose | Syntax::Adjacent => literal::is_code(value),
    };
    match kind {
        _ if is_code => false,
        Kind::Password => is_password(value, syntax),
        // Test runners print `PASS: name`.
        Kind::Pass => {
            matches!(syntax, Syntax::Shell | Syntax::Quoted) && is_password(value, Syntax::Bare)
        }
        _ => !value.contains(' ') && is_token(value, kind, syntax),
    }
}

fn is_password(value: &str, syntax: Syntax) -> bool {
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let has_letter = value.contains(|c: char| c.is_ascii_alphabetic());
    let has_symbol = value.trim_end_matches(['?', '*']).contains(|c| "!@#$%^&*+?".contains(c));
    let is_phrase = value.len() >= 16 && !literal::names_a_credential(value);
    match syntax {
        Syntax::Shell => true,
        _ if value.contains(' ') => false,
        Syntax::Adjacent => literal::is_generated(value) && !literal::is_hash(value),
        _ if literal::is_generated(value) => true,
        Syntax::Quoted => has_digit || has_symbol || is_phrase,
        Syntax::Bare if has_letter => has_digit || has_symbol || (is_phrase && value.contains('-')),
        Syntax::Bare => value.len() >= 8 && value.bytes().all(|b| b.is_ascii_digit()),
        Syntax::Prose => has_digit && value.starts_with(char::is_alphabetic),
    }
}

fn is_token(value: &str, kind: Kind, syntax: Syntax) -> bool {
    let is_generated = |shortest: usize| value.len() >= shortest && literal::is_generated(value);
    let is_mixed = value.contains(|c: char| c.is_ascii_alphabetic())
        && value.contains(|c: char| c.is_ascii_digit() || "!@#$%^&*+?".contains(c));
    match (kind, syntax) {
        (Kind::LowerCaseKey, _) | (_, Syntax::Adjacent) => {
            is_generated(20) && !literal::is_hash(value) && !value.contains(['/', ':', '.'])
        }
        (Kind::Token | Kind::Key, _) if syntax != Syntax::Shell && literal::is_uuid(value) => false,
        (Kind::Key, _) => is_generated(20),
        (_, Syntax::Shell) if is_mixed => value.len() >= 8,
        _ => is_generated(10),
    }
}
