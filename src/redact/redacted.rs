//! Turns a [`Session`] into a [`Redacted`] one, which is the only kind that a note accepts.

use std::collections::BTreeMap;

use super::known::{self, KnownValues};
use super::walk::{self, Purpose};
use super::{Redactor, Searched, Secret, drop_control_codes, mask};
use crate::session::{Project, Session};

/// A session in which no text holds a known secret or a control code.
pub struct Redacted {
    session: Session,
    project: Project,
    redactor: Redactor,
    known: KnownValues,
    searched: Searched,
    digest: u64,
}

impl Redactor {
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
        let digest = session.digest();
        let (mut searched, earlier) = Searched::of(&mut session.events, self.digest(), earlier);

        // Every text is searched before any is changed: a later one may reveal an earlier secret.
        let mut values = known::Values::new();
        let mut secrets_by_text = BTreeMap::new();
        walk::numbered(&mut session, &mut project, |number, text, _| {
            drop_control_codes(text);
            if earlier.is_some_and(|earlier| earlier.is_clean(number)) {
                return;
            }
            let secrets = self.find(text);
            if !secrets.is_empty() {
                known::collect(text, &secrets, &mut values);
                searched.with_secrets.insert(number);
                secrets_by_text.insert(number, secrets);
            }
        });
        // An id can pass for a token, and masking it would part the note from its session.
        values.remove(session.id.as_str());
        let known = KnownValues::new(values);

        walk::numbered(&mut session, &mut project, |number, text, purpose| {
            let mut secrets = secrets_by_text.remove(&number).unwrap_or_default();
            secrets.extend(known.find(text));
            match purpose {
                Purpose::Shown => mask::replace(text, secrets),
                Purpose::Hashed => blank_lines(text, secrets),
            }
        });
        Redacted { session, project, redactor: self.clone(), known, searched, digest }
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

    /// The session's digest from before redaction. Machines with different patterns agree on it.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// Redacts Markdown that is already in a note, also of the values that this session revealed.
    pub fn scrub(&self, text: &mut String) {
        self.redactor.scrub(text, &self.known);
    }
}

/// Empties each line that holds any part of a secret. Masking would be of no use, because the hash
/// of the masked line could never match the line in the file.
fn blank_lines(text: &mut String, mut secrets: Vec<Secret>) {
    if secrets.is_empty() {
        return;
    }
    secrets.sort_by_key(|secret| secret.range.start);
    let mut secrets = secrets.iter().peekable();
    let mut kept = String::with_capacity(text.len());
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let line_end = line_start + line.len();
        while secrets.peek().is_some_and(|secret| secret.range.end <= line_start) {
            secrets.next();
        }
        if secrets.peek().is_none_or(|secret| secret.range.start >= line_end) {
            kept.push_str(line);
        } else if line.ends_with('\n') {
            kept.push('\n');
        }
        line_start = line_end;
    }
    *text = kept;
}
