//! Finds values that go with a name such as `password` or `api_key`, in config, code or prose.
//!
//! Three things decide together: how surely the [`name`] is a secret's, how firmly the [`syntax`]
//! binds the value to it, and how strong the value is. [`Binding::minimum_strength`] has the table.

mod binding;
mod candidate;
mod columns;
mod name;
pub mod syntax;

use std::cmp::Reverse;
use std::ops::Range;

use self::binding::Binding;
use self::candidate::Candidate;
pub use self::name::{Certainty, KEYWORDS, Name, is_upper_case};
use self::syntax::Context;
use super::Secret;
use super::value::{self, Strength};
use crate::text::is_one_of;

/// A value may start this many bytes after its name.
const MAX_DISTANCE: usize = 100;
/// An operator such as `="` or ` = ` is at most this long.
const MAX_OPERATOR_LEN: usize = 3;
/// The search of a column stops at this many cells without a secret.
const MAX_HARMLESS_CELLS: usize = 3;
/// These words say that the value before them is what the name after them stands for, as in "x is
/// the password".
const STATING_WORDS: &[&str] = &[
    " - this is the ",
    " (this is the ",
    " (that's the ",
    ", that's the ",
    " <- ",
    " ← ",
    " is the ",
    " is my ",
    " is our ",
    " is your ",
    " as the ",
    " as my ",
    " as our ",
    " as your ",
];
/// These words also connect a value to a later name, but less surely: "x for the password".
const HINTING_WORDS: &[&str] = &[" as ", " for the ", "が", "を", "という"];
/// A name may have this many words before it, as "staging API key" has.
const MAX_QUALIFYING_WORDS: usize = 2;
/// If any other word follows a name, the name only describes that word: "password reset".
const WORDS_AFTER_A_NOUN: &str = "\
    again and are as at before but by first for from here i if in is it now of on or please should \
    so that then to too value was we when which with you";

pub fn find(text: &str, names: &[Name]) -> Vec<Secret> {
    // A name such as `secret_key` was found once for each of its keywords. The most certain one
    // counts, or else the last one.
    let mut names: Vec<&Name> = names.iter().rev().collect();
    names.sort_by_key(|name| (name.range.end, Reverse(name.certainty)));
    names.dedup_by_key(|name| name.range.end);

    let mut secrets = Vec::new();
    let mut redacted_until = 0;
    for (index, name) in names.iter().enumerate() {
        if name.range.end <= redacted_until {
            continue;
        }
        // A value that lies beyond two more names belongs to one of those.
        let limit = names.get(index + 2).map_or(text.len(), |later| later.range.start);
        if let Some(secret) = find_after(text, name, limit.min(name.range.end + MAX_DISTANCE)) {
            redacted_until = secret.range.end;
            secrets.push(secret);
        } else if name.certainty > Certainty::Key {
            secrets.extend(find_before(text, name));
            secrets.extend(find_in_column(text, name));
        }
    }
    secrets
}

/// Finds the first secret that starts between the name and `limit`.
fn find_after(text: &str, name: &Name, limit: usize) -> Option<Secret> {
    let min_len = name.certainty.min_value_len();
    for start in name.range.end + 1..limit + 1 {
        if candidate::has_room_at(text.as_bytes(), start, min_len)
            && let Some(candidate) = Candidate::at(text, start)
            && let Some(secret) = judge_candidate(text, name, &candidate)
        {
            return Some(secret);
        }
    }
    None
}

fn judge_candidate(text: &str, name: &Name, candidate: &Candidate) -> Option<Secret> {
    let value = &text[candidate.range.clone()];
    // A plain word counts as a value only right after the name, as in `PASSWORD=x`. This spares
    // the work of judging every word of a sentence.
    let follows_at_once = candidate.range.start - name.range.end <= MAX_OPERATOR_LEN;
    let firmest = if follows_at_once { Binding::Literal } else { Binding::Quoted };
    let strength = sufficient_strength(value, name, firmest)?;
    let context = Context::new(text, name, candidate.range.start);
    let binding = Binding::ALL.into_iter().find(|&binding| {
        binding.minimum_strength(name.certainty).is_some_and(|minimum| strength >= minimum)
            && is_plausible(text, name, candidate, strength, binding)
            && context.has(binding)
    })?;
    // In code, `password = input2` is as likely as `password = hunter2`.
    let may_be_identifier =
        binding == Binding::Bare && strength < Strength::Hash && !value::has_long_number(value);
    Some(Secret {
        range: candidate.full_range(text),
        kind: name.kind,
        is_distinctive: !may_be_identifier && value::is_distinctive(value, strength),
    })
}

/// Rules out the harmless things that each binding often has in the place of a value.
fn is_plausible(
    text: &str,
    name: &Name,
    candidate: &Candidate,
    strength: Strength,
    binding: Binding,
) -> bool {
    let value = &text[candidate.range.clone()];
    if value.starts_with("--") {
        return false;
    }
    match binding {
        // "Pass" is also a verb, and what follows it in quotes is then often code.
        Binding::Quoted if name.certainty < Certainty::Password && value::is_call(value) => false,
        Binding::Literal | Binding::Quoted => !value::is_lookup(value),
        Binding::Bare | Binding::Prose if name.is_phrase && value::is_passphrase(value) => true,
        Binding::Prose if value::is_passphrase(value) && follows_closely(name, candidate) => true,
        Binding::Bare => !value::is_code(value),
        Binding::NextLine if !candidate.is_last_on_its_line(text) => false,
        Binding::Prose | Binding::NextLine | Binding::Adjacent | Binding::Near => {
            let between = &text[name.range.end..candidate.range.start];
            is_plausible_in_prose(name, value, strength)
                && !value::words(between).any(name::is_attribute)
        }
    }
}

/// Tells whether nothing longer than " is now `" stands between a name and the value.
fn follows_closely(name: &Name, candidate: &Candidate) -> bool {
    candidate.range.start - name.range.end <= " is now `".len()
}

/// Finds a value that comes before its name, as in "use x as the password".
fn find_before(text: &str, name: &Name) -> Option<Secret> {
    let (before, binding) = text_up_to_value(text, name)?;
    let before = before.trim_end_matches([' ', '`', '"', '\'', '」']);
    let last_bytes = before.bytes().rev().take(value::JUDGED_BYTES);
    let len = last_bytes.take_while(|&byte| !candidate::ends_a_word(byte.into())).count();
    judge_in_prose(text, before.len() - len..before.len(), name, binding)
}

/// Returns the text before the words that lead to the name, and how firmly those words bind.
fn text_up_to_value<'a>(text: &'a str, name: &Name) -> Option<(&'a str, Binding)> {
    let mut before = &text[..name.range.start];
    for _ in 0..=MAX_QUALIFYING_WORDS {
        if let Some(rest) = strip_any_suffix(before, STATING_WORDS) {
            let binding = if ends_its_phrase(text, name) { Binding::Prose } else { Binding::Near };
            return Some((rest, binding));
        }
        if let Some(rest) = strip_any_suffix(before, HINTING_WORDS) {
            return Some((rest, Binding::Near));
        }
        before = before.strip_suffix(' ')?.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    }
    None
}

fn strip_any_suffix<'a>(text: &'a str, suffixes: &[&str]) -> Option<&'a str> {
    suffixes.iter().find_map(|suffix| text.strip_suffix(suffix))
}

/// Tells whether a name is the noun of its phrase, as in "the password for it" but not "password
/// reset".
pub fn ends_its_phrase(text: &str, name: &Name) -> bool {
    let after = text[name.range.end..].trim_start_matches(['`', '*', '"']);
    let Some(next) = after.strip_prefix(' ') else { return true };
    let word = next.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    word.is_empty() || is_one_of(word, WORDS_AFTER_A_NOUN)
}

/// Finds the values below a name that is the heading of a table's column.
fn find_in_column(text: &str, name: &Name) -> Vec<Secret> {
    let mut secrets = Vec::new();
    let mut harmless_cells = 0;
    for cell in columns::Column::below(text, name).into_iter().flatten() {
        match judge_in_prose(text, cell, name, Binding::Prose) {
            Some(secret) => secrets.push(secret),
            None => harmless_cells += 1,
        }
        if harmless_cells == MAX_HARMLESS_CELLS {
            break;
        }
    }
    secrets
}

fn judge_in_prose(
    text: &str,
    range: Range<usize>,
    name: &Name,
    binding: Binding,
) -> Option<Secret> {
    let value = &text[range.clone()];
    let strength = sufficient_strength(value, name, binding)?;
    if !is_plausible_in_prose(name, value, strength) {
        return None;
    }
    Some(Secret { range, kind: name.kind, is_distinctive: value::is_distinctive(value, strength) })
}

/// Returns a value's strength, if the value is long and strong enough for this name and this
/// binding.
fn sufficient_strength(value: &str, name: &Name, binding: Binding) -> Option<Strength> {
    if value.len() < name.certainty.min_value_len() {
        return None;
    }
    // A number after `token` or `secret` is a size or a time. Only a password can be all digits.
    if name.certainty < Certainty::Password && value::is_number(value) {
        return None;
    }
    let minimum = binding.minimum_strength(name.certainty)?;
    let strength = if is_passphrase_of(name, value) && minimum <= Strength::Mixed {
        // Beside a password's name, several joined words count as much as `hunter2` does.
        Strength::at_least(Strength::Word, value)?.max(Strength::Mixed)
    } else {
        Strength::at_least(minimum, value)?
    };
    if value::is_location(value) {
        return None;
    }
    Some(strength)
}

fn is_passphrase_of(name: &Name, value: &str) -> bool {
    if name.certainty != Certainty::Password {
        return false;
    }
    // Plain words count only after "passphrase". After "password" they may be ordinary prose.
    (name.is_phrase && value::count_plain_words(value, &[' ', '-']) >= 3)
        || value::is_passphrase(value)
}

/// Rules out the code, settings and versions that sentences mention.
fn is_plausible_in_prose(name: &Name, value: &str, strength: Strength) -> bool {
    if value::is_setting(value) || value::is_code(value) {
        return false;
    }
    let is_like_a_chosen_password =
        value.contains(|c: char| c.is_ascii_digit()) && !value.contains([':', '.', '/']);
    strength > Strength::Mixed
        || is_like_a_chosen_password
        || value.contains(' ')
        || is_passphrase_of(name, value)
}
