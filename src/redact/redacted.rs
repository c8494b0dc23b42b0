//! Turns a [`Session`] into a [`Redacted`] one, which is the only kind that a note accepts.
//!
//! A text is one string of the session, such as a prompt or a path. In a text that the note shows,
//! a secret is replaced with a mask, `⟨redacted: kind⟩`. Lines of code that an agent wrote are not
//! shown but stored as hashes, and there a secret's whole line is emptied.
//!
//! Throughout this file, `values` collects the known values: strings that were recognised as
//! secrets in one place, and are then removed everywhere. A suspect is a word of a shown text that
//! looks like a secret, or that a message presents as a password. It becomes a known value if the
//! raw transcript, which includes the tools' results, has it with a label, as in
//! `DB_PASSWORD=word`.

use std::collections::BTreeMap;

use super::known::{self, KnownValues, Values};
use super::revealed::{LookedUp, Suspects};
use super::walk::{self, Purpose};
use super::{
    Redactor, Scrubber, Searched, Secret, drop_control_codes, guessable, mask, stated, value,
};
use crate::session::{Edit, Kind, Origin, Part, Project, Question, RawText, Session};
use crate::text::whole_lines;

/// A session and its project, with the recognised secrets and all control codes removed.
pub struct Redacted {
    session: Session,
    project: Project,
    scrubber: Scrubber,
    searched: Searched,
    digest: u64,
}

impl Redactor {
    /// Redacts a session without consulting its raw transcript.
    pub fn session(&self, session: Session, project: Project) -> Redacted {
        self.redact(session, project, None, None)
    }

    /// Redacts a session, and also looks its suspects up in the `raw` transcript. `earlier` is the
    /// cache from the previous export of the session. It saves searching the same texts again, and
    /// does not change the result.
    pub fn transcript(
        &self,
        session: Session,
        project: Project,
        raw: &dyn RawText,
        earlier: Option<&Searched>,
    ) -> Redacted {
        self.redact(session, project, Some(raw), earlier)
    }

    /// Works like [`Self::transcript`], or like [`Self::session`] if `raw` is `None`.
    fn redact(
        &self,
        mut session: Session,
        mut project: Project,
        raw: Option<&dyn RawText>,
        earlier: Option<&Searched>,
    ) -> Redacted {
        let digest = session.digest();
        let mut values = Values::new();
        self.mask_answers(&mut session, &mut values);
        let printed_words = self.take_credentials(&mut session, &mut values);
        let (mut searched, earlier) = Searched::start(&mut session.events, self.digest(), earlier);

        // Every text is searched before any is masked, because a later text may show that a word in
        // an earlier text is a secret.
        let mut secrets_by_text = BTreeMap::new();
        let mut suspects = Suspects::default();
        walk::numbered(&mut session, &mut project, |number, text, purpose| {
            drop_control_codes(text);
            let secrets = match earlier.and_then(|earlier| earlier.recall_secrets(number, text)) {
                Some(secrets) => secrets,
                None => self.find_for(purpose, text),
            };
            if !secrets.is_empty() {
                known::collect(text, &secrets, &mut values);
                searched.remember_secrets(number, &secrets);
                secrets_by_text.insert(number, secrets);
            }
            if purpose == Purpose::Shown && self.enabled {
                let recalled = earlier.and_then(|earlier| earlier.recall_suspects(number, text));
                searched.remember_suspects(number, suspects.collect(text, recalled));
            }
        });
        self.empty_secret_files(&mut session, &mut values);

        if self.enabled {
            collect_stated(&session, &mut suspects);
        }
        // A plain word that a tool printed as a credential is a password if it is also a suspect.
        for word in printed_words.into_iter().filter(|word| suspects.contains(word)) {
            known::add(&mut values, &word, "password");
        }

        // The session's id can look like a token. It must not be masked, because the note's session
        // is identified by it.
        suspects.remove(session.id.as_str());
        suspects.spare(&project.cwd);
        // A model's name is in each of the assistant's records in the transcript. Examining all
        // those places would be slow, so the name is not looked up.
        for model in &session.models {
            suspects.remove(model);
        }
        if let Some(raw) = raw {
            let nothing = LookedUp::default();
            let looked_up = earlier.map_or(&nothing, |earlier| &earlier.looked_up);
            searched.looked_up = suspects.look_up(raw, looked_up, self, &mut values);
        }
        values.remove(session.id.as_str());
        spare_project(&project, &mut values);
        let known = KnownValues::new(values);

        if !secrets_by_text.is_empty() || !known.is_empty() {
            remove_secrets(&mut session, &mut project, secrets_by_text, &known);
        }
        let scrubber = Scrubber::with_known(self.clone(), known);
        Redacted { session, project, scrubber, searched, digest }
    }

    /// Masks each value that the user gave when the assistant asked for a secret.
    fn mask_answers(&self, session: &mut Session, values: &mut Values) {
        let mut request = "";
        for event in &mut session.events {
            match &mut event.kind {
                Kind::Reply(text) => request = text,
                Kind::Prompt(Origin::User, parts) => {
                    for part in parts {
                        if let Part::Text(answer) | Part::Paste(answer) = part {
                            self.mask_answer(request, answer, values);
                        }
                    }
                    request = "";
                }
                Kind::Questions(questions) => {
                    for Question { text, options, answer, remark } in questions {
                        for answer in [answer, remark].into_iter().flatten() {
                            if !options.contains(answer) {
                                self.mask_answer(text, answer, values);
                            }
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// If `request` asks for a secret and `answer` gives one, masks every secret in `answer`. Those
    /// that cannot be mistaken for ordinary words are added to `values`.
    fn mask_answer(&self, request: &str, answer: &mut String, values: &mut Values) {
        drop_control_codes(answer);
        let Some(secret) = self.find_answer(request, answer) else { return };
        // The rules' matches are listed first, so that the mask gets their more exact kind, such as
        // "GitHub token". They may also cover more of the text.
        let mut secrets = self.find(answer);
        secrets.push(secret);
        known::collect(answer, &secrets, values);
        mask::replace(answer, secrets);
    }

    /// Takes the output of commands such as `printenv DB_PASSWORD` out of the session's tool calls.
    /// Adds the words that look like secrets to `values`. Returns the plain words that could still
    /// be passwords, such as `sunshine`. It discards paths, URLs and words that the settings allow,
    /// and every word if redaction is off.
    fn take_credentials(&self, session: &mut Session, values: &mut Values) -> Vec<String> {
        let mut plain_words = Vec::new();
        for event in &mut session.events {
            let Kind::Tool(call) = &mut event.kind else { continue };
            for word in std::mem::take(&mut call.credentials) {
                if !self.enabled || self.allows(&word) || value::is_location(&word) {
                    continue;
                }
                if guessable::is_bare_value(&word) {
                    known::add(values, &word, "secret");
                } else if stated::may_be_password(&word) {
                    plain_words.push(word);
                }
            }
        }
        plain_words
    }

    /// Drops the text of each edit to a file of secrets, such as `.env`, so that no hashes of its
    /// lines are stored. If that text is a single secret, it is added to `values`.
    fn empty_secret_files(&self, session: &mut Session, values: &mut Values) {
        for event in &mut session.events {
            let Kind::Tool(call) = &mut event.kind else { continue };
            for edit in call.edits_mut().filter(|edit| guessable::is_secret_file(&edit.path)) {
                self.collect_whole_file(edit, values);
                edit.disown_lines();
            }
        }
    }

    /// Adds the edit's whole text to `values`, if that is a single secret with no name, as in a
    /// `.vault_pass` file. Does nothing if redaction is off or the settings allow the text.
    fn collect_whole_file(&self, edit: &Edit, values: &mut Values) {
        let content = edit.added.trim();
        if self.enabled && guessable::is_bare_value(content) && !self.allows(content) {
            known::add(values, content, "secret");
        }
    }
}

/// Removes two things from every text: the secrets that `secrets_by_text` lists under the text's
/// number (as `walk::numbered` counts), and every occurrence of a `known` value.
fn remove_secrets(
    session: &mut Session,
    project: &mut Project,
    mut secrets_by_text: BTreeMap<usize, Vec<Secret>>,
    known: &KnownValues,
) {
    walk::numbered(session, project, |number, text, purpose| {
        let mut secrets = secrets_by_text.remove(&number).unwrap_or_default();
        secrets.extend(known.find(text));
        match purpose {
            Purpose::Shown => _ = mask::replace(text, secrets),
            Purpose::Hashed => blank_lines(text, secrets),
        }
    });
}

/// Adds to `suspects` each word that a reply or a prompt's typed text presents as a password, as in
/// "the password is sunshine".
fn collect_stated(session: &Session, suspects: &mut Suspects) {
    for event in &session.events {
        match &event.kind {
            Kind::Reply(text) => suspects.collect_stated(text),
            Kind::Prompt(_, parts) => {
                for part in parts {
                    if let Part::Text(text) = part {
                        suspects.collect_stated(text);
                    }
                }
            }
            _ => {}
        }
    }
}

/// Removes the values that occur in the project's name, paths or remote, except those that look
/// randomly generated. Without this, a development password such as `shop2024` would mask the name
/// of the project `shop2024`.
fn spare_project(project: &Project, values: &mut Values) {
    let Project { name, cwd, repository, checkout, remote, known_commit: _ } = project;
    known::spare(values, name);
    known::spare(values, cwd);
    for place in [repository, checkout, remote].into_iter().flatten() {
        known::spare(values, place);
    }
}

impl Redacted {
    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Returns the cache of what was found, to pass as `earlier` when the session is next redacted.
    pub fn searched(&self) -> &Searched {
        &self.searched
    }

    /// Returns the hash that [`Session::digest`] gave before redaction. It is therefore the same on
    /// machines with different redaction settings.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// Returns a scrubber, which masks secrets in a note's existing text. It has this session's
    /// known values.
    pub fn scrubber(&self) -> &Scrubber {
        &self.scrubber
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
    for line in whole_lines(text) {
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
