//! Questions to the user: one with plain choices, or a form that a JSON schema describes.

use crate::session::Question;
use crate::source::json::Json;

/// What it takes to find one question's answer in the result.
pub struct Field {
    key: String,
    /// Each choice's value, which the result names, and the label that the user saw.
    choices: Vec<(String, String)>,
}

/// A question for each field of the form.
pub fn form(arguments: Json<'_>) -> (Vec<Question>, Vec<Field>) {
    let [question, message, schema] = arguments.pick(["question", "message", "requestedSchema"]);
    let mut message = question.text().or_else(|| message.text());
    let mut properties = schema.get("properties").entries();
    if properties.is_empty() {
        properties.push((String::new(), arguments));
    }
    let is_alone = properties.len() == 1;
    let read = |(key, property): (String, Json<'_>)| {
        let title = property.get("title").text().unwrap_or_else(|| key.clone());
        let text = match message.take() {
            Some(message) if is_alone => message,
            Some(message) => format!("{message} · {title}"),
            None => title,
        };
        let choices = choices(property);
        let options = choices.iter().map(|(_, label)| label.clone()).collect();
        (Question { text, options, ..Question::default() }, Field { key, choices })
    };
    properties.into_iter().map(read).unzip()
}

fn choices(property: Json<'_>) -> Vec<(String, String)> {
    // A field that takes several values describes them under `items`.
    let schema = Some(property.get("items")).filter(|items| items.is_object()).unwrap_or(property);
    let labels = schema.get("enumNames").items();
    let lists = schema.pick(["choices", "enum", "oneOf", "anyOf"]);
    let choice = |(index, item): (usize, Json<'_>)| {
        let [value, title] = item.pick(["const", "title"]);
        let value = item.text().or_else(|| value.text())?;
        let label = title.text().or_else(|| labels.get(index)?.text());
        Some((value.clone(), label.unwrap_or(value)))
    };
    lists.into_iter().flat_map(Json::items).enumerate().filter_map(choice).collect()
}

/// Fills in the answers. A form's `response` has a `key: value` line for each field that has one.
pub fn answer(questions: &mut [Question], fields: &[Field], response: &str) {
    let start_of = |field: &Field| response.find(&format!("\n{}: ", field.key));
    let starts: Vec<_> = fields.iter().map(start_of).collect();
    for ((question, field), start) in questions.iter_mut().zip(fields).zip(&starts) {
        let value = start.and_then(|start| {
            let end = starts.iter().flatten().copied().filter(|&other| other > start).min();
            response[start..end.unwrap_or(response.len())].get(field.key.len() + "\n: ".len()..)
        });
        question.answer = value.map(|value| field.labels_for(value.trim()));
    }
    if let ([first, ..], [field, ..]) = (questions, fields)
        && starts.iter().all(Option::is_none)
    {
        first.answer = Some(field.labels_for(response.trim()));
    }
}

impl Field {
    fn labels_for(&self, values: &str) -> String {
        let label = |value| self.choices.iter().find(|(own, _)| own == value).map(|(_, l)| &**l);
        let labels: Option<Vec<_>> = values.split(", ").map(label).collect();
        labels.map_or_else(|| values.to_owned(), |labels| labels.join(", "))
    }
}
