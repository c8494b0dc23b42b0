//! Finds the values that a note would show without a label, but that a tool's result reveals.
//!
//! A reply may say "it connects with `x`" after a tool has printed `DB_PASSWORD=x`. Tool results
//! are most of a transcript, so they are not searched for secrets. Instead, the few words of the
//! shown texts that could be secrets are looked up in them, and only their surroundings are judged.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::known::{self, Values};
use super::value::{self, Strength};
use super::{Redactor, drop_control_codes, stated};
use crate::session::{Offsets, RawText};

/// A word is split at the first of these sets, and each piece at the second. So the suspect in
/// `postgres://app:hunter2024@db` is `hunter2024`, while `Test@2024xyz` stays whole.
const DELIMITERS: &[&[char]] =
    &[&['=', ':', ',', ';', '/', '|', '(', ')', '[', ']', '{', '}', '<', '>'], &['@', '&', '?']];
/// Git abbreviates a commit to this many hex digits.
const SHORT_COMMIT_LEN: usize = 7;

/// The words of a session's shown texts that could be secrets.
#[derive(Default)]
pub struct Suspects {
    words: BTreeSet<String>,
    /// The hashes of the words that have been judged, since a session repeats its paths and names.
    judged: HashSet<u64>,
}

/// What an earlier export looked up. The next one looks up those words only in what was added.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LookedUp {
    /// The hashes of the suspects that nothing revealed. The note shows these words anyway.
    harmless: BTreeSet<u32>,
    offsets: Offsets,
}

impl Suspects {
    /// Adds the suspects in a text, and returns the ranges of the words that gave a new one.
    /// `recalled` is what an earlier export got for the same text, which spares judging the rest.
    pub fn collect(
        &mut self,
        text: &str,
        recalled: Option<Vec<Range<usize>>>,
    ) -> Vec<Range<usize>> {
        let Some(words) = recalled else { return self.collect_from_all_words(text) };
        for word in &words {
            self.add_word(&text[word.clone()], DELIMITERS);
        }
        words
    }

    fn collect_from_all_words(&mut self, text: &str) -> Vec<Range<usize>> {
        let mut sources = Vec::new();
        let mut start = 0;
        for word in text.as_bytes().split(|&byte| ends_a_word(byte)) {
            if word.len() >= known::MIN_LEN
                && !is_ordinary_word(word)
                && self.judged.insert(xxh3_64(word))
                && let Ok(word) = str::from_utf8(word)
            {
                let count_before = self.words.len();
                self.add_word(word, DELIMITERS);
                if self.words.len() > count_before {
                    sources.push(start..start + word.len());
                }
            }
            start += word.len() + 1;
        }
        sources
    }

    /// Adds the suspects among a word's pieces, or else the word itself. Returns whether it did.
    fn add_word(&mut self, word: &str, delimiters: &[&[char]]) -> bool {
        let word = word.trim_matches(['.', ',', ':', ';', '?', '*', '(', ')']);
        if word.len() < known::MIN_LEN || !has_unusual_characters(word) {
            return false;
        }
        if let [first, later @ ..] = delimiters {
            if !word.contains(*first) {
                return self.add_word(word, later);
            }
            let mut has_added = false;
            for piece in word.split(*first) {
                has_added |= self.add_word(piece, later);
            }
            // Only a strong password has delimiters in it. Anything else with them is code.
            return has_added || self.add_if_at_least(Strength::Strong, word);
        }
        self.add_if_at_least(Strength::Word, word)
    }

    fn add_if_at_least(&mut self, minimum: Strength, word: &str) -> bool {
        // A long value is looked up by its start, and is then masked whole.
        let word = super::window(word, 0, value::JUDGED_BYTES);
        if self.words.contains(word) {
            return true;
        }
        let is_commit = word.len() == SHORT_COMMIT_LEN && value::is_hex(word);
        if is_commit || value::is_location(word) || !value::is_distinctive_from(minimum, word) {
            return false;
        }
        self.words.insert(word.to_owned())
    }

    /// Adds the words that a message states as a password, however plain they are.
    pub fn collect_stated(&mut self, message: &str) {
        self.words.extend(stated::words(message).into_iter().map(str::to_owned));
    }

    pub fn contains(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub fn remove(&mut self, word: &str) {
        self.words.remove(word);
    }

    /// Drops the words of a path that has to stay. Nearly every record repeats them.
    pub fn spare(&mut self, path: &str) {
        self.words.retain(|word| !path.contains(word.as_str()) || value::is_random(word));
    }

    /// Looks the suspects up in the raw text, and adds those that it reveals to `values`.
    pub fn look_up(
        &self,
        raw: &dyn RawText,
        earlier: &LookedUp,
        redactor: &Redactor,
        values: &mut Values,
    ) -> LookedUp {
        let mut old = Vec::new();
        let mut new = Vec::new();
        for word in self.words.iter().filter(|word| !values.contains_key(*word)) {
            let list = if earlier.harmless.contains(&hash(word)) { &mut old } else { &mut new };
            list.push(word.as_str());
        }
        // A part of a secret is not harmless: the next export needs it to find that secret again.
        let mut in_secrets = BTreeSet::new();
        let after_old = raw.search(&old, &earlier.offsets, &mut |index, surroundings| {
            if judge(old[index], surroundings, redactor, values) {
                in_secrets.insert(old[index]);
            }
        });
        let after_new = raw.search(&new, &Offsets::new(), &mut |index, surroundings| {
            if judge(new[index], surroundings, redactor, values) {
                in_secrets.insert(new[index]);
            }
        });
        let harmless = self
            .words
            .iter()
            .filter(|word| !values.contains_key(*word) && !in_secrets.contains(word.as_str()));
        LookedUp {
            harmless: harmless.map(|word| hash(word)).collect(),
            // The files may have grown between the two searches, so the first one's end counts.
            offsets: if old.is_empty() { after_new } else { after_old },
        }
    }
}

/// Adds the secret to `values` that the suspect is, or is part of, if its surroundings show one.
/// Returns whether they do.
fn judge(suspect: &str, surroundings: &str, redactor: &Redactor, values: &mut Values) -> bool {
    if values.contains_key(suspect) {
        return true;
    }
    let mut text = surroundings.to_owned();
    drop_control_codes(&mut text);
    let mut is_revealed = false;
    for secret in redactor.find(&text) {
        let value = &text[secret.range.clone()];
        // A plain word is a suspect only if a message has stated it as a password.
        let is_stated = value == suspect
            && secret.kind == "password"
            && value.bytes().all(|byte| byte.is_ascii_lowercase());
        if !value.contains(suspect) || !(secret.is_distinctive || is_stated) {
            continue;
        }
        is_revealed = true;
        known::add(values, value, secret.kind);
        // `db-main-01` is a host, even if a password happens to be `db-main-01-Xk29!`.
        if suspect.len() * 4 >= value.len() * 3 || value::is_random(suspect) {
            known::add(values, suspect, secret.kind);
        }
    }
    if let Some(kind) = stated::kind_if_assigned(&text, suspect)
        && !redactor.allows(suspect)
    {
        known::add(values, suspect, kind);
        return true;
    }
    is_revealed
}

fn ends_a_word(byte: u8) -> bool {
    !byte.is_ascii_graphic() || matches!(byte, b'"' | b'\'' | b'`' | b'\\')
}

fn is_ordinary_word(word: &[u8]) -> bool {
    word.len() < value::MIN_PHRASE_LEN && word.iter().skip(1).all(u8::is_ascii_lowercase)
}

/// This quick test rules out most identifiers and paths, before their strength is judged.
fn has_unusual_characters(word: &str) -> bool {
    let mut hyphens = 0;
    let mut other_joints = 0;
    let mut capitals = 0;
    for byte in word.bytes() {
        match byte {
            b'0'..=b'9' | b'!' | b'@' | b'#' | b'$' | b'%' | b'^' | b'&' | b'+' => return true,
            b'-' => hyphens += 1,
            b'.' | b'_' => other_joints += 1,
            b'A'..=b'Z' => capitals += 1,
            _ => {}
        }
    }
    let is_passphrase = hyphens >= 2
        || (other_joints >= 3 && value::is_passphrase(word))
        || (word.len() >= value::MIN_PHRASE_LEN && word.bytes().all(|b| b.is_ascii_lowercase()));
    let has_many_capitals = word.len() >= 8 && capitals * 4 >= word.len() && capitals < word.len();
    is_passphrase || has_many_capitals
}

fn hash(word: &str) -> u32 {
    xxh3_64(word.as_bytes()) as u32
}
