//! Replaces secrets in a [`Session`] before anything is shortened, named or stored.
//!
//! Notes are rendered only from a [`Redacted`], so skipping this step does not compile. The module
//! is pure, and its time is linear in the length of the text.
//!
//! A secret is recognised in one of three ways:
//!
//! - by its shape or its place, such as a provider's prefix or a URL's password ([`rules`]);
//! - by a name such as `password` next to it ([`named`]);
//! - because the session has already shown it in one of those ways ([`known`]).
//!
//! The less certain the surroundings are, the more the [`value`] has to look like a secret.

#[allow(dead_code)]
mod guessable;
mod known;
mod marker;
mod named;
mod rules;
mod scan;
mod searched;
mod unescaped;
mod value;
mod walk;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use regex::Regex;
use regex_automata::meta;
use regex_automata::util::syntax;
use xxhash_rust::xxh3::xxh3_64;

#[allow(unused_imports)]
pub use self::guessable::is_secret_file;
use self::known::KnownValues;
pub use self::searched::Searched;
use self::unescaped::Unescaped;
use self::walk::Purpose;
use crate::config::Redaction;
use crate::session::{Project, Session};
use crate::text;

#[derive(Clone, Default)]
pub struct Redactor {
    pub enabled: bool,
    /// The user's own secrets.
    pub patterns: Vec<Regex>,
    /// A secret that matches one of these is left in place.
    pub allow: Vec<Regex>,
}

/// A session in which no text holds a known secret or a control code.
pub struct Redacted {
    session: Session,
    project: Project,
    redactor: Redactor,
    known: KnownValues,
    searched: Searched,
    digest: u64,
}

/// Where a text holds a secret.
struct Secret {
    range: Range<usize>,
    /// What the marker calls it.
    kind: &'static str,
    /// It cannot be a word or an identifier, so it is redacted wherever the session repeats it.
    is_distinctive: bool,
}

impl Redactor {
    pub fn new(Redaction { enabled, patterns, allow }: &Redaction) -> Self {
        Self { enabled: *enabled, patterns: patterns.clone(), allow: allow.clone() }
    }

    pub fn switched_on(&self) -> Self {
        Self { enabled: true, ..self.clone() }
    }

    pub fn session(&self, session: Session, project: Project) -> Redacted {
        self.session_after(None, session, project)
    }

    /// Gives the same result as [`Self::session`], without searching what was clean `earlier`.
    pub fn session_after(
        &self,
        earlier: Option<&Searched>,
        mut session: Session,
        mut project: Project,
    ) -> Redacted {
        let (id, digest) = (session.id.clone(), session.digest());
        let (searched, earlier) = Searched::of(&mut session.events, self.digest(), earlier);
        // Every text is searched before any is changed: a later one may reveal an earlier secret.
        let (mut values, mut found) = (known::Values::new(), BTreeMap::new());
        walk::numbered(&mut session, &mut project, |number, text, _| {
            drop_control_codes(text);
            if !earlier.is_some_and(|earlier| earlier.is_clean(number)) {
                let secrets = self.find(text);
                known::collect(text, &secrets, &mut values);
                found.extend((!secrets.is_empty()).then_some((number, secrets)));
            }
        });
        let searched = searched.with_secrets(found.keys().copied());
        // An id can pass for a token, and scrubbing it would part the note from its session.
        values.remove(id.as_str());
        let known = KnownValues::new(values);
        walk::numbered(&mut session, &mut project, |number, text, purpose| {
            let mut secrets = found.remove(&number).unwrap_or_default();
            secrets.extend(known.find(text));
            match purpose {
                Purpose::Shown => marker::replace(text, secrets),
                Purpose::Hashed => blank_lines(text, secrets),
            }
        });
        Redacted { session, project, redactor: self.clone(), known, searched, digest }
    }

    /// Removes the control codes and secrets from a text that belongs to no session.
    pub fn clean(&self, text: &mut String) {
        drop_control_codes(text);
        let (mut secrets, mut values) = (self.find(text), known::Values::new());
        known::collect(text, &secrets, &mut values);
        secrets.extend(KnownValues::new(values).find(text));
        marker::replace(text, secrets);
    }

    /// Whether a line gets no fingerprint, because it holds a secret or assigns to a secret's name.
    pub fn hides_line(&self, line: &str) -> bool {
        guessable::assigns_to_secret(line) || !self.find(line).is_empty()
    }

    /// A hash of the built-in rules and the user's settings.
    pub fn digest(&self) -> u64 {
        let Self { enabled, patterns, allow } = self;
        let rules = format!("{} {enabled} {patterns:?} {allow:?}", env!("SESSNOTE_RULES_HASH"));
        xxh3_64(rules.as_bytes())
    }

    /// What the user's patterns and our rules find, less what the user allows.
    fn find(&self, text: &str) -> Vec<Secret> {
        if !self.enabled {
            return Vec::new();
        }
        marker::search_between(text, |part| {
            let matches = self.patterns.iter().flat_map(|pattern| pattern.find_iter(part));
            let custom = matches.filter(|found| !found.is_empty()).map(|found| Secret {
                range: found.range(),
                kind: "custom",
                is_distinctive: false,
            });
            let is_allowed = |secret: &Secret| {
                self.allow.iter().any(|allowed| allowed.is_match(&part[secret.range.clone()]))
            };
            custom.chain(scan::secrets(part)).filter(|secret| !is_allowed(secret)).collect()
        })
    }
}

impl Redacted {
    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn searched(&self) -> &Searched {
        &self.searched
    }

    /// The session's digest from before redaction, which differs between machines.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// Redacts further text, such as an existing note, by the same rules and with the values that
    /// this session revealed. It sees through Markdown escapes and changes nothing but secrets, so
    /// markers, line ends and control codes stay. A second call changes nothing.
    pub fn scrub(&self, text: &mut String) {
        // A new marker can bring a secret to the start of a word, where it becomes recognisable.
        loop {
            let secrets = self.secrets_in_markdown(text);
            if secrets.is_empty() {
                return;
            }
            marker::replace(text, secrets);
        }
    }

    fn secrets_in_markdown(&self, text: &str) -> Vec<Secret> {
        let search = |part: &str| {
            let unescaped = Unescaped::new(part);
            let mut secrets = self.redactor.find(unescaped.text());
            secrets.extend(self.known.find(unescaped.text()));
            for secret in &mut secrets {
                secret.range = unescaped.source_range(&secret.range);
            }
            // In code a backslash is no escape, and may be part of a value.
            secrets.extend(self.known.find(part));
            secrets
        };
        marker::search_between(text, search)
    }
}

/// This comes before any search: dropping them later could join the halves of a key.
fn drop_control_codes(text: &mut String) {
    if let Cow::Owned(printable) = text::printable(text) {
        *text = printable;
    }
}

/// Empties each line that holds any part of a secret. A marker would not do: the hash of the rest
/// of the line could never match the file.
fn blank_lines(text: &mut String, mut secrets: Vec<Secret>) {
    if secrets.is_empty() {
        return;
    }
    secrets.sort_by_key(|secret| secret.range.start);
    let mut ranges = secrets.into_iter().map(|secret| secret.range).peekable();
    let (mut kept, mut line_start) = (String::with_capacity(text.len()), 0);
    for line in text.split_inclusive('\n') {
        while ranges.next_if(|range| range.end <= line_start).is_some() {}
        line_start += line.len();
        let is_clean = ranges.peek().is_none_or(|range| range.start >= line_start);
        kept.push_str(if is_clean { line } else { &line[line.trim_end_matches('\n').len()..] });
    }
    *text = kept;
}

/// At most `limit` bytes from `start`. Looking only this far from a clue keeps time linear.
fn window(text: &str, start: usize, limit: usize) -> &str {
    &text[start..text.floor_char_boundary(start + limit)]
}

/// Compiles a pattern of our own. Without Unicode that is a hundred times as fast, and `\b` finds
/// the edge of a key inside Japanese text. The engine's own prefilter would double the time, and
/// [`scan`] has already done its job.
fn compile(pattern: &str) -> meta::Regex {
    meta::Regex::builder()
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .configure(meta::Config::new().utf8_empty(false).auto_prefilter(false).onepass(false))
        .build(pattern)
        .expect("a test compiles every pattern")
}

#[cfg(test)]
mod tests;
