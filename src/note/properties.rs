//! The properties that sessnote writes.

use foldhash::HashSet;

use super::frontmatter::Entry;
use super::yaml;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Text,
    Time,
    Count,
    List,
    Dates,
}

/// In the order of a note, which is also the order of their hashes in its marker. Add at the end.
pub const KEYS: [(&str, Form); 24] = [
    ("title", Form::Text),
    ("session_id", Form::Text),
    ("agent", Form::Text),
    ("project", Form::Text),
    ("cwd", Form::Text),
    ("repository", Form::Text),
    ("git_branch", Form::Text),
    ("created", Form::Time),
    ("updated", Form::Time),
    ("tags", Form::List),
    ("days", Form::Dates),
    ("models", Form::List),
    ("prompts", Form::Count),
    ("tool_calls", Form::Count),
    ("tokens_in", Form::Count),
    ("tokens_out", Form::Count),
    ("files_changed", Form::List),
    ("commits", Form::List),
    ("pull_requests", Form::List),
    ("git_branches", Form::List),
    ("continues", Form::Text),
    ("remote", Form::Text),
    ("repository_commit", Form::Text),
    ("outcome", Form::Text),
];

/// An entry with these values, which is empty if there are none.
pub fn entry(key: &str, form: Form, values: &[String]) -> Entry {
    let spelt = values.iter().map(|value| match form {
        Form::Text | Form::List => yaml::scalar(value),
        Form::Time | Form::Count => value.into(),
        Form::Dates if value.parse::<chrono::NaiveDate>().is_ok() => value.into(),
        Form::Dates => yaml::scalar(value),
    });
    let text = match form {
        _ if values.is_empty() => String::new(),
        Form::List | Form::Dates => {
            spelt.fold(format!("{key}:\n"), |text, value| text + "  - " + &value + "\n")
        }
        _ => spelt.map(|value| format!("{key}: {value}\n")).collect(),
    };
    Entry::new(key, text)
}

/// Each value once, in the order of first appearance, and none that is empty.
pub fn distinct(values: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut seen = HashSet::default();
    let mut kept = Vec::new();
    for value in values {
        let value = value.as_ref();
        if !value.is_empty() && !seen.contains(value) {
            seen.insert(value.to_owned());
            kept.push(value.to_owned());
        }
    }
    kept
}
