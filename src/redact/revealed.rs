//! Finds the secrets that a note would show without a label, but that have a label in a tool's
//! result.
//!
//! A reply may say "it connects with `x`" after a tool has printed `DB_PASSWORD=x`. The tool's
//! result then reveals that `x` is a secret. Tool results are most of a transcript, so they are not
//! searched for secrets in full. Instead, the few words in the note's texts that could be secrets,
//! called suspects, are looked up in the raw transcript. Only the text around each occurrence is
//! searched for secrets.
//!
//! A session is exported to its note again after each turn, so each export saves its results for
//! the next.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::known::{self, Values};
use super::value::{self, Strength};
use super::{Redactor, drop_control_codes, stated};
use crate::session::{Offsets, RawText};

/// Two sets of characters. A word is split at those of the first set, and each piece at those of
/// the second. If none of its pieces is a suspect, the whole word may be one. So the suspect in
/// `postgres://app:hunter2024@db` is `hunter2024`, while `Test@24xy` is a suspect as a whole.
const DELIMITERS: &[&[char]] =
    &[&['=', ':', ',', ';', '/', '|', '(', ')', '[', ']', '{', '}', '<', '>'], &['@', '&', '?']];
/// Git abbreviates a commit's hash to this many hex digits.
const SHORT_COMMIT_LEN: usize = 7;

/// The words that a note would show and that could be secrets.
#[derive(Default)]
pub struct Suspects {
    words: BTreeSet<String>,
    /// The hashes of the words that have already been examined, suspects or not. A session repeats
    /// its paths and names, and each is examined only once.
    examined: HashSet<u64>,
}

/// The outcome of looking suspects up in the raw transcript, saved for the next export.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LookedUp {
    /// The hashes of the suspects that were not found to be secrets. Storing the hashes leaks
    /// nothing, because the note shows these words.
    harmless: BTreeSet<u32>,
    /// How far each transcript file was searched. The next export looks the harmless suspects up
    /// only after these offsets.
    offsets: Offsets,
}

impl Suspects {
    /// Adds the suspects in `text`, and returns the ranges of the words that held a new suspect.
    /// `recalled` is what this method returned for the same text in an earlier export. If it is
    /// given, only those words are examined.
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
        let mut ranges_with_suspects = Vec::new();
        let mut start = 0;
        for word in text.as_bytes().split(|&byte| ends_a_word(byte)) {
            if word.len() >= known::MIN_LEN
                && !is_ordinary_word(word)
                && self.examined.insert(xxh3_64(word))
                && let Ok(word) = str::from_utf8(word)
            {
                let count_before = self.words.len();
                self.add_word(word, DELIMITERS);
                if self.words.len() > count_before {
                    ranges_with_suspects.push(start..start + word.len());
                }
            }
            start += word.len() + 1;
        }
        ranges_with_suspects
    }

    /// Splits `word` at each set of `delimiters` in turn, and adds the pieces that are suspects. If
    /// no piece is one, tries the whole word. Returns whether a piece or the word is a suspect.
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
            // A whole word with delimiters in it is usually code, so it must look strongly like a
            // password, as `Test@24xy` does.
            return has_added || self.add_if_at_least(Strength::Strong, word);
        }
        // `Word` is the lowest strength, which every word has.
        self.add_if_at_least(Strength::Word, word)
    }

    /// Adds `word` if its strength (how much it looks like a secret) is at least `minimum`, unless
    /// it is an ordinary word, a short commit hash, a path or a URL. Returns whether the word is
    /// now a suspect.
    fn add_if_at_least(&mut self, minimum: Strength, word: &str) -> bool {
        // Only the start of a long word is looked up. If that is in a secret, the whole secret is
        // masked.
        let word = super::window(word, 0, value::JUDGED_BYTES);
        if self.words.contains(word) {
            return true;
        }
        let is_commit = word.len() == SHORT_COMMIT_LEN && value::is_hex(word);
        if is_commit
            || value::is_location(word)
            || !value::is_distinctive_and_at_least(minimum, word)
        {
            return false;
        }
        self.words.insert(word.to_owned())
    }

    /// Adds the words that a message presents as a password, as in "the password is sunshine", even
    /// if they are ordinary words.
    pub fn collect_stated(&mut self, message: &str) {
        self.words.extend(stated::words(message).into_iter().map(str::to_owned));
    }

    pub fn contains(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub fn remove(&mut self, word: &str) {
        self.words.remove(word);
    }

    /// Removes the suspects that occur in `path`, the working directory, unless they look randomly
    /// generated. The path must not be masked, and nearly every record of a transcript repeats it.
    pub fn spare(&mut self, path: &str) {
        self.words.retain(|word| !path.contains(word.as_str()) || value::is_random(word));
    }

    /// Looks the suspects up in the `raw` transcript, and adds those that turn out to be secrets to
    /// `values`, the strings to mask everywhere. Returns what the next export passes as `earlier`.
    pub fn look_up(
        &self,
        raw: &dyn RawText,
        earlier: &LookedUp,
        redactor: &Redactor,
        values: &mut Values,
    ) -> LookedUp {
        // An `old` suspect was harmless in the earlier export, so only the text that was appended
        // since is searched for it. A `new` one is searched for from the start.
        let mut old = Vec::new();
        let mut new = Vec::new();
        for word in self.words.iter().filter(|word| !values.contains_key(*word)) {
            let list = if earlier.harmless.contains(&hash(word)) { &mut old } else { &mut new };
            list.push(word.as_str());
        }
        // The suspects that are part of a secret. They are not saved as harmless, because the next
        // export must look them up from the start to find that secret again.
        let mut in_secrets = BTreeSet::new();
        let after_old = raw.search(&old, &earlier.offsets, &mut |index, surroundings| {
            if add_if_revealed(old[index], surroundings, redactor, values) {
                in_secrets.insert(old[index]);
            }
        });
        let after_new = raw.search(&new, &Offsets::new(), &mut |index, surroundings| {
            if add_if_revealed(new[index], surroundings, redactor, values) {
                in_secrets.insert(new[index]);
            }
        });
        let harmless = self
            .words
            .iter()
            .filter(|word| !values.contains_key(*word) && !in_secrets.contains(word.as_str()));
        LookedUp {
            harmless: harmless.map(|word| hash(word)).collect(),
            // The files may have grown between the two searches, so the first search's end is
            // saved. A search for no suspects returns no offsets, so without old suspects the
            // second search's end is saved.
            offsets: if old.is_empty() { after_new } else { after_old },
        }
    }
}

/// Tells whether `surroundings`, the text around an occurrence of `suspect`, shows that the suspect
/// is a secret or part of one. If so, adds that secret to `values`.
fn add_if_revealed(
    suspect: &str,
    surroundings: &str,
    redactor: &Redactor,
    values: &mut Values,
) -> bool {
    if values.contains_key(suspect) {
        return true;
    }
    let mut text = surroundings.to_owned();
    drop_control_codes(&mut text);
    let mut is_revealed = false;
    for secret in redactor.find(&text) {
        let value = &text[secret.range.clone()];
        // A secret that is a plain word is not distinctive, and normally is not masked elsewhere.
        // Here it is masked, because a plain word becomes a suspect only when a message calls it a
        // password.
        let is_stated = value == suspect
            && secret.kind == "password"
            && value.bytes().all(|byte| byte.is_ascii_lowercase());
        if !value.contains(suspect) || !(secret.is_distinctive || is_stated) {
            continue;
        }
        is_revealed = true;
        known::add(values, value, secret.kind);
        // The suspect is also masked on its own if it is at least three quarters of the secret, or
        // looks random. So the host `db-main-01` stays, even if a password is `db-main-01-Xk29!`.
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

/// Tells whether a word is short, and has only lower-case letters after its first byte.
fn is_ordinary_word(word: &[u8]) -> bool {
    word.len() < value::MIN_PHRASE_LEN && word.iter().skip(1).all(u8::is_ascii_lowercase)
}

/// Tells whether a word has a digit, a symbol such as `!`, many capitals among other characters, or
/// roughly the form of a passphrase. This quick test rules out most identifiers and paths before
/// the slower tests.
fn has_unusual_characters(word: &str) -> bool {
    let mut hyphens = 0;
    let mut dots_and_underscores = 0;
    let mut capitals = 0;
    for byte in word.bytes() {
        match byte {
            b'0'..=b'9' | b'!' | b'@' | b'#' | b'$' | b'%' | b'^' | b'&' | b'+' => return true,
            b'-' => hyphens += 1,
            b'.' | b'_' => dots_and_underscores += 1,
            b'A'..=b'Z' => capitals += 1,
            _ => {}
        }
    }
    let is_passphrase = hyphens >= 2
        || (dots_and_underscores >= 3 && value::is_passphrase(word))
        || (word.len() >= value::MIN_PHRASE_LEN && word.bytes().all(|b| b.is_ascii_lowercase()));
    let has_many_capitals = word.len() >= 8 && capitals * 4 >= word.len() && capitals < word.len();
    is_passphrase || has_many_capitals
}

fn hash(word: &str) -> u32 {
    xxh3_64(word.as_bytes()) as u32
}
