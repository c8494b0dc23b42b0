//! Scrubs an existing note, which is to replace its secrets with masks. This needs no transcript.
//!
//! A part is "ours" while it has the hash that is stored in the marker, the comment that closes the
//! conversation. Scrubbing updates that hash, so it does not count as an edit by the user.

use super::is_unedited;
use crate::note::syntax::marker::Hash;
use crate::note::{
    Exchange, Form, Key, Note, Property, QuestionCallout, Step, Voice, model, plain_text,
};
use crate::redact::{Kinds, Redactor, Revealed, Scrubber, masks_without_colons};

/// The parts of a note that are scrubbed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScrubScope {
    /// The conversation, even if it was edited. The title line, each callout above the conversation
    /// and each property are included only if they are still ours.
    OurText,
    /// The whole note, including what the user wrote.
    Everything,
}

impl Note {
    /// Masks the secrets within `scope`, and returns the kinds that it found, such as "password".
    pub fn scrub(&mut self, scrubber: &Scrubber, scope: ScrubScope) -> Kinds {
        let was_unedited = is_unedited(self);
        let mut kinds = scrubber.scrub(&mut self.conversation);
        if was_unedited && !kinds.is_empty() {
            self.marker.conversation = Some(Hash::of(&self.conversation));
        }
        self.edit_our_header(|part| kinds.extend(scrubber.scrub(part)));
        for key in Key::all().filter(|&key| is_searched_for_secrets(key)) {
            kinds.extend(self.scrub_values(key, scrubber, scope));
        }
        if scope == ScrubScope::Everything {
            kinds.extend(scrubber.scrub(&mut self.above));
            kinds.extend(scrubber.scrub(&mut self.below));
            for property in self.front.properties_mut() {
                // This covers the user's own properties, and the user's YAML comments on
                // sessnote's.
                if property
                    .key()
                    .is_none_or(|key| is_searched_for_secrets(key) && property.has_comments())
                {
                    kinds.extend(scrub_property_yaml(property, scrubber));
                }
            }
        }
        kinds
    }

    /// Masks the secrets in the values of a property that sessnote writes, if `scope` covers it.
    fn scrub_values(&mut self, key: Key, scrubber: &Scrubber, scope: ScrubScope) -> Kinds {
        let mut kinds = Kinds::new();
        let is_ours = self.is_property_ours(key);
        if !is_ours && scope == ScrubScope::OurText {
            return kinds;
        }
        let mut values = self.front.list(key).to_vec();
        for value in &mut values {
            kinds.extend(scrubber.scrub(value));
        }
        if !kinds.is_empty() {
            self.update_property(key, &values, is_ours);
        }
        kinds
    }

    /// Finds the values that the note's text shows to be secrets, as `PASSWORD=x` does for `x`, so
    /// that they can also be masked where they appear alone.
    pub fn revealed_values(&self, redactor: &Redactor, scope: ScrubScope) -> Revealed {
        let mut revealed = Revealed::default();
        revealed.read_markdown(redactor, &self.conversation);
        if scope == ScrubScope::Everything {
            revealed.read_markdown(redactor, &self.above);
            revealed.read_markdown(redactor, &self.below);
        }
        let started = self.front.time(Key::Created).unwrap_or_default();
        let exchanges = model::exchanges(&self.conversation, started);
        read_answers(&exchanges, redactor, &mut revealed);
        // A value that is part of the project's name, paths or remote is left out of the result,
        // unless it looks randomly generated. The session's id is always left out.
        for key in [Key::Project, Key::Cwd, Key::Repository, Key::Remote] {
            revealed.spare(self.front.text(key).unwrap_or_default());
        }
        revealed.spare_id(self.front.text(Key::SessionId).unwrap_or_default());
        revealed
    }
}

/// Tells whether a property is searched for secrets. Counts, dates, times, session ids and the
/// agent's id are not. An id can look like a token, and with a masked id the note could not be
/// matched to its session.
fn is_searched_for_secrets(key: Key) -> bool {
    let is_id = matches!(key, Key::SessionId | Key::Agent | Key::Continues | Key::Follows);
    !is_id && matches!(key.form(), Form::Text | Form::List)
}

/// Masks the secrets in a property's whole YAML, including its name and comments. The name may be
/// all that marks the value as a secret, as in `password: x`.
fn scrub_property_yaml(property: &mut Property, scrubber: &Scrubber) -> Kinds {
    let mut kinds = Kinds::new();
    let mut values = property.list().to_vec();
    for value in &mut values {
        kinds.extend(scrubber.scrub(value));
    }
    let is_in_values = !kinds.is_empty();
    let mut text = property.text().to_owned();
    kinds.extend(scrubber.scrub(&mut text));
    if kinds.is_empty() {
        return kinds;
    }
    let had_values = !values.is_empty();
    let is_list = values.len() > 1 || text.contains("\n  - ");
    let mut scrubbed = Property::from_text(&property.name, text.clone());
    if had_values && scrubbed.list().is_empty() && !is_in_values {
        // The colon in a mask made an unquoted value invalid YAML, so the colon is left out.
        scrubbed = Property::from_text(&property.name, masks_without_colons(&text));
    } else if is_in_values && scrubbed.list() != values {
        // The masked YAML does not parse as the masked values, so it is written afresh from them.
        // Either a mask needs quotes, or YAML escapes hid the secret in the raw text.
        let form = if is_list { Form::List } else { Form::Text };
        scrubbed = Property::from_values(&property.name, form, &values);
    }
    *property = scrubbed;
    kinds
}

/// Adds to `revealed` each value that the user gave when the assistant asked for a secret.
fn read_answers(exchanges: &[Exchange<'_>], redactor: &Redactor, revealed: &mut Revealed) {
    let mut request = String::new();
    for step in exchanges.iter().flat_map(Exchange::steps) {
        match step {
            Step::Message(message) if message.voice == Voice::Assistant => {
                request = message.text.into_owned();
            }
            Step::Message(message) if message.voice == Voice::User => {
                revealed.read_answer(redactor, &request, &plain_text(&message.text));
                request.clear();
            }
            Step::Question(QuestionCallout { question, answer: Some(answer), .. }) => {
                revealed.read_answer(redactor, &question, &answer);
            }
            _ => {}
        }
    }
}
