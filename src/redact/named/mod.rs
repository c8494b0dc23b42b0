//! Finds the secrets that are the value of a name such as `password` or `api_key`, in config, code
//! or prose.
//!
//! Three things together decide whether a value is a secret:
//!
//! - the name's [`Certainty`], which is how surely it names a secret (`password` more than `key`);
//! - the [`Binding`], which is how firmly the text ties the value to the name (`PASSWORD=x` more
//!   than "the password fails, try x");
//! - the value's [`Strength`], which is how much it looks like a secret.
//!
//! [`Binding::minimum_strength`] has the table that combines them. From the lowest up, the
//! certainties are `Key`, `Token`, `Secret` and `Password`. The strengths are `Word` (`swordfish`),
//! `Phrase` (joined words), `Mixed` (`hunter2`), `Hash` (hex digits), `Strong` (`Summer2024!`) and
//! `Random`.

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

/// A value starts at most this many bytes after its name.
const MAX_DISTANCE: usize = 100;
/// An operator such as `="` or ` = ` has at most this many bytes.
const MAX_OPERATOR_LEN: usize = 3;
/// The search down a table's column stops after this many cells that hold no secret.
const MAX_HARMLESS_CELLS: usize = 3;
/// Phrases that stand between a value and a later name, and say that the value belongs to that
/// name: "x is the password".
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
/// Phrases that connect a value to a later name less surely than `STATING_WORDS` do: "x for the
/// password". The last three are Japanese.
const HINTING_WORDS: &[&str] = &[" as ", " for the ", "が", "を", "という"];
/// Up to this many words may stand between such a phrase and the name, as "staging API" does in "x
/// is the staging API key".
const MAX_QUALIFYING_WORDS: usize = 2;
/// Words that can follow a name that is a noun in its own right: "the password for". Before any
/// other word, the name only modifies that word: "password reset".
const WORDS_AFTER_A_NOUN: &str = "\
    again and are as at before but by first for from here i if in is it now of on or please should \
    so that then to too value was we when which with you";

/// Finds the secret values of `names`, which are the names that were found in `text`.
pub fn find(text: &str, names: &[Name]) -> Vec<Secret> {
    // A name with two keywords, such as `secret_key`, is in `names` once for each. Only the entry
    // with the highest certainty is kept, or the later entry on a tie.
    let mut names: Vec<&Name> = names.iter().rev().collect();
    names.sort_by_key(|name| (name.range.end, Reverse(name.certainty)));
    names.dedup_by_key(|name| name.range.end);

    let mut secrets = Vec::new();
    let mut redacted_until = 0;
    for (index, name) in names.iter().enumerate() {
        if name.range.end <= redacted_until {
            continue;
        }
        // A value may lie beyond the next name, but not beyond the name after that.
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

/// Finds the first secret that starts after the name, and no later than the offset `limit`.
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

/// Returns the secret, if `candidate`, a possible value after the name, is plausible and strong
/// enough for the way in which the text ties it to the name.
fn judge_candidate(text: &str, name: &Name, candidate: &Candidate) -> Option<Secret> {
    let value = &text[candidate.range.clone()];
    // Only `Binding::Literal`, as in `PASSWORD=x`, accepts a plain word, and only directly after
    // the name. So the plain words later in a sentence are dismissed here, before the slower
    // matching of syntaxes.
    let follows_at_once = candidate.range.start - name.range.end <= MAX_OPERATOR_LEN;
    let firmest_possible = if follows_at_once { Binding::Literal } else { Binding::Quoted };
    let strength = sufficient_strength(value, name, firmest_possible)?;
    let context = Context::new(text, name, candidate.range.start);
    let binding = Binding::ALL.into_iter().find(|&binding| {
        binding.minimum_strength(name.certainty).is_some_and(|minimum| strength >= minimum)
            && is_plausible(text, name, candidate, strength, binding)
            && context.has_binding(binding)
    })?;
    // In code, `password = input2` is as likely as `password = hunter2`. Such a value is masked
    // here, but is not distinctive, so its repeats elsewhere are not masked.
    let may_be_identifier =
        binding == Binding::Bare && strength < Strength::Hash && !value::has_long_number(value);
    Some(Secret {
        range: candidate.full_range(text),
        kind: name.kind,
        is_distinctive: !may_be_identifier && value::is_distinctive(value, strength),
    })
}

/// Tells whether the candidate could be a secret under this binding. It returns false for the
/// harmless things that often stand in a value's place, such as a flag, a call or a variable.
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
        // A quoted call is just code after a less certain name, such as "pass", which may be a
        // verb.
        Binding::Quoted if name.certainty < Certainty::Password && value::is_call(value) => false,
        Binding::Literal | Binding::Quoted => !value::is_lookup(value),
        Binding::Bare | Binding::Prose if name.says_passphrase && value::is_passphrase(value) => {
            true
        }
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

/// Tells whether the value starts within a few bytes of the name, as in "password is now x".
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

/// Looks for a phrase such as " is the " before the name. Returns the text before that phrase,
/// which ends with the value, and how firmly the phrase ties the value to the name.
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

/// Returns the secret, if the value at `range`, in a sentence or a table's cell, is plausible and
/// strong enough for this name and binding.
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
/// binding. Returns `None` for a path or a URL.
fn sufficient_strength(value: &str, name: &Name, binding: Binding) -> Option<Strength> {
    if value.len() < name.certainty.min_value_len() {
        return None;
    }
    // A number after `token` or `secret` is usually a size or a time, so only a password may be all
    // digits.
    if name.certainty < Certainty::Password && value::is_number(value) {
        return None;
    }
    let minimum = binding.minimum_strength(name.certainty)?;
    let strength = if is_passphrase_of(name, value) && minimum <= Strength::Mixed {
        // A passphrase beside a password's name counts as at least `Mixed`, like `hunter2`.
        Strength::at_least(Strength::Word, value)?.max(Strength::Mixed)
    } else {
        Strength::at_least(minimum, value)?
    };
    if value::is_location(value) {
        return None;
    }
    Some(strength)
}

/// Tells whether `name` is a password's name and `value` is a passphrase of several words.
fn is_passphrase_of(name: &Name, value: &str) -> bool {
    if name.certainty != Certainty::Password {
        return false;
    }
    // If the name is "passphrase", three words are enough, and spaces may separate them. After
    // "password", such words may be ordinary prose.
    (name.says_passphrase && value::count_plain_words(value, &[' ', '-']) >= 3)
        || value::is_passphrase(value)
}

/// Tells whether a value in a sentence could be a secret, as opposed to code, a setting such as
/// `mode=dev` or a version such as `v1.2.3`.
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
