//! Values that go with a name such as `password` or `api_key`, in config, code, tables or prose.
//!
//! Three things are weighed together: how certain the [`name`] is, how firmly the [`link`] ties the
//! value to it, and how the value looks. [`Tie::least_look`] says which combinations count.

mod candidate;
mod columns;
pub mod link;
mod name;

use std::ops::Range;

use self::candidate::Candidate;
use self::link::{Context, Tie};
pub use self::name::{Certainty, Name, Noun, spellings};
use super::Secret;
use super::value::{self, Look};

/// How far after its name a value may start.
const REACH: usize = 100;
/// A column is given up after this many cells without a secret.
const MOST_HARMLESS_CELLS: usize = 3;
/// What comes between a value and a name that follows it, as in "use … as the password".
const BACKWARD_LINKS: [&str; 9] =
    [" as the ", " as my ", " as ", " is the ", " is my ", " for the ", "が", "を", "という"];

pub fn find(text: &str, mut names: Vec<Name>) -> Vec<Secret> {
    // Of two nouns in one name, as in `secret_key`, the more certain counts, or else the later.
    names.reverse();
    names.sort_by_key(|name| (name.range.end, std::cmp::Reverse(name.certainty)));
    names.dedup_by_key(|name| name.range.end);

    let mut secrets: Vec<Secret> = Vec::new();
    let mut redacted_until = 0;
    for (index, name) in names.iter().enumerate() {
        if name.range.end <= redacted_until {
            continue;
        }
        // A value beyond the next two names is theirs to find.
        let limit = names.get(index + 2).map_or(text.len(), |later| later.range.start);
        if let Some(secret) = after(text, name, limit.min(name.range.end + REACH)) {
            redacted_until = secret.range.end;
            secrets.push(secret);
        } else if name.certainty > Certainty::Key {
            secrets.extend(before(text, name));
            secrets.extend(below(text, name));
        }
    }
    secrets
}

/// The first secret that starts between the name and `limit`.
fn after(text: &str, name: &Name, limit: usize) -> Option<Secret> {
    (name.range.end + 1..=limit).filter_map(|start| Candidate::at(text, start)).find_map(
        |candidate| {
            let value = &text[candidate.range.clone()];
            let gap = &text[name.range.end..candidate.range.start];
            // Only the closest of ties accepts a plain word, and spares judging every word in reach.
            let firmest = if gap.len() <= 3 { Tie::Literal } else { Tie::Quoted };
            let look = look(value, name, firmest)?;
            let context = Context::new(text, name, candidate.range.start);
            let is_plausible = |tie| match tie {
                _ if value.starts_with("--") => false,
                // "Pass" is also a verb, and what follows it in quotes is then often code.
                Tie::Quoted if name.certainty < Certainty::Password && value::is_call(value) => {
                    false
                }
                Tie::Literal | Tie::Quoted => !value::is_lookup(value),
                Tie::Bare => !value::is_code(value),
                Tie::NextLine if !candidate.is_last_on_its_line(text) => false,
                _ => {
                    is_plausible_in_prose(value, look) && !value::words(gap).any(name::is_attribute)
                }
            };
            let tie = Tie::ALL.into_iter().find(|&tie| {
                tie.least_look(name.certainty).is_some_and(|least| look >= least)
                    && is_plausible(tie)
                    && context.has(tie)
            })?;
            // In code, `password = input2` is as likely as `password = hunter2`.
            let may_be_identifier =
                tie == Tie::Bare && look < Look::Hash && !value::has_long_number(value);
            Some(Secret {
                range: candidate.whole(text),
                kind: name.kind,
                is_distinctive: !may_be_identifier && value::is_distinctive(value, look),
            })
        },
    )
}

fn before(text: &str, name: &Name) -> Option<Secret> {
    let lead = &text[..name.range.start];
    let lead = ["API ", "api ", "access "]
        .into_iter()
        .find_map(|word| lead.strip_suffix(word))
        .unwrap_or(lead);
    let end = BACKWARD_LINKS
        .into_iter()
        .find_map(|link| lead.strip_suffix(link))?
        .trim_end_matches([' ', '`', '"', '\'', '」'])
        .len();
    let in_value = |b: &u8| b.is_ascii_graphic() && !b"`\"'".contains(b);
    let len = text[..end].bytes().rev().take(value::JUDGED_BYTES).take_while(in_value).count();
    in_prose(text, end - len..end, name, Tie::Near)
}

fn below(text: &str, name: &Name) -> impl Iterator<Item = Secret> {
    let mut harmless = 0;
    let cells = columns::below(text, name).into_iter().flatten();
    let judged = cells.map(|cell| in_prose(text, cell, name, Tie::Prose));
    judged
        .take_while(move |secret| {
            harmless += usize::from(secret.is_none());
            harmless < MOST_HARMLESS_CELLS
        })
        .flatten()
}

fn in_prose(text: &str, range: Range<usize>, name: &Name, tie: Tie) -> Option<Secret> {
    let value = &text[range.clone()];
    let look = look(value, name, tie).filter(|&look| is_plausible_in_prose(value, look))?;
    Some(Secret { range, kind: name.kind, is_distinctive: value::is_distinctive(value, look) })
}

/// How a value looks, if that would be enough with this name and this tie.
fn look(value: &str, name: &Name, tie: Tie) -> Option<Look> {
    let shortest = match name.certainty {
        Certainty::Password => 6,
        Certainty::Secret => 8,
        Certainty::Token => 12,
        Certainty::Key => 20,
    };
    // Beside anything but a password, a number is a size or a time.
    let is_amount = || name.certainty < Certainty::Password && value::is_number(value);
    if value.len() < shortest || is_amount() {
        return None;
    }
    Look::at_least(tie.least_look(name.certainty)?, value).filter(|_| !value::is_location(value))
}

/// Sentences also mention code, settings and versions.
fn is_plausible_in_prose(value: &str, look: Look) -> bool {
    let is_chosen =
        || value.contains(|c: char| c.is_ascii_digit()) && !value.contains([':', '.', '/']);
    !value::is_setting(value)
        && !value::is_code(value)
        && (look > Look::Mixed || is_chosen() || value.contains(' '))
}
