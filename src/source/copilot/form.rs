//! Reads the questions that Copilot's `ask_user` tool puts to the user, and the user's answers.
//!
//! A call asks either one question with a list of choices, or a form whose fields a JSON schema
//! describes. A single question is treated as a form with one field.

use crate::session::Question;
use crate::source::json::Json;

pub struct QuestionForm {
    fields: Vec<FormField>,
}

struct FormField {
    /// The name that identifies the field in the user's response.
    key: String,
    question: String,
    choices: Vec<FormChoice>,
}

struct FormChoice {
    /// The text that stands for the choice in the user's response.
    value: String,
    /// The text that the user saw for the choice.
    label: String,
}

impl QuestionForm {
    /// Reads the arguments of `ask_user`. The form's message goes into the first field's question.
    pub fn read(arguments: Json<'_>) -> Self {
        let mut message = arguments.first_text(&["question", "message"]);
        let mut properties = arguments.get("requestedSchema").get("properties").entries();
        if properties.is_empty() {
            properties.push((String::new(), arguments));
        }
        let has_one_field = properties.len() == 1;
        let mut fields = Vec::new();
        for (key, property) in properties {
            let title = property.get("title").text().unwrap_or_else(|| key.clone());
            let question = match message.take() {
                Some(message) if has_one_field => message,
                Some(message) => format!("{message} · {title}"),
                None => title,
            };
            fields.push(FormField { key, question, choices: choices(property) });
        }
        Self { fields }
    }

    /// Returns a question for each field.
    pub fn questions(&self) -> Vec<Question> {
        let mut questions = Vec::new();
        for field in &self.fields {
            let options = field.choices.iter().map(|choice| choice.label.clone()).collect();
            questions.push(Question {
                text: field.question.clone(),
                options,
                ..Default::default()
            });
        }
        questions
    }

    /// Returns the questions that the user's response answers, each with its answer. A response to
    /// a form has, for each answered field, a line break followed by `key: value`. (The first break
    /// ends Copilot's `User responded:`, which has been cut off.) Any other response is taken as
    /// the answer to the first question.
    pub fn answers(&self, response: &str) -> Vec<Question> {
        // Each entry is a field, and the byte range of its prefix `\nkey: ` in the response.
        let mut found = Vec::new();
        for field in &self.fields {
            let prefix = format!("\n{}: ", field.key);
            if let Some(start) = response.find(&prefix) {
                found.push((field, start..start + prefix.len()));
            }
        }
        if found.is_empty() {
            return self.fields.iter().take(1).map(|field| field.answered(response)).collect();
        }
        let mut answers = Vec::new();
        for (field, prefix) in &found {
            let starts = found.iter().map(|(_, other)| other.start);
            let end = starts.filter(|start| *start >= prefix.end).min().unwrap_or(response.len());
            answers.push(field.answered(&response[prefix.end..end]));
        }
        answers
    }
}

impl FormField {
    /// Returns the field's question with its answer. If `values` is a comma-separated list of the
    /// field's choices, the answer is their labels. Otherwise it is `values` itself, as free text.
    fn answered(&self, values: &str) -> Question {
        let values = values.trim();
        let labels: Option<Vec<_>> = values.split(", ").map(|it| self.label_of(it)).collect();
        let answer = match labels {
            Some(labels) => labels.join(", "),
            None => values.to_owned(),
        };
        Question::answered(self.question.clone(), answer)
    }

    fn label_of(&self, value: &str) -> Option<&str> {
        let choice = self.choices.iter().find(|choice| choice.value == value)?;
        Some(&choice.label)
    }
}

/// Returns the choices that one field's JSON schema offers.
fn choices(property: Json<'_>) -> Vec<FormChoice> {
    // A field that takes several values describes them under `items`.
    let items = property.get("items");
    let schema = if items.is_object() { items } else { property };
    let labels = schema.get("enumNames").items();
    let listed = schema.pick(["choices", "enum", "oneOf", "anyOf"]).map(Json::items).concat();
    let mut choices = Vec::new();
    for (index, item) in listed.into_iter().enumerate() {
        let [constant, title] = item.pick(["const", "title"]);
        let Some(value) = item.text().or_else(|| constant.text()) else { continue };
        let label = title.text().or_else(|| labels.get(index)?.text());
        choices.push(FormChoice { label: label.unwrap_or_else(|| value.clone()), value });
    }
    choices
}
