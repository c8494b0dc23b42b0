//! Plans changes to sessnote's `config.toml` that keep its other keys and its comments.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, Value};

use super::FileEdit;

/// Returns the edit that sets each key in `values` to its value, which must be a string or a
/// boolean. Nothing is written yet.
pub fn plan(path: &Path, values: Vec<(&str, Value)>) -> Result<FileEdit> {
    let mut edit = FileEdit::read(path)?;
    let text = edit.old.as_deref().unwrap_or_default();
    let mut document: DocumentMut =
        text.parse().with_context(|| format!("{} is not valid TOML", path.display()))?;
    for (key, mut value) in values {
        let old = document.get(key).and_then(Item::as_value);
        if old.is_some_and(|old| is_same(old, &value)) {
            continue;
        }
        edit.steps.push(format!("set {key} = {value}"));
        if let Some(old) = old {
            // The decor is the spacing and the comment around a value.
            *value.decor_mut() = old.decor().clone();
        }
        document[key] = Item::Value(value);
    }
    edit.new = Some(document.to_string());
    Ok(edit)
}

fn is_same(old: &Value, new: &Value) -> bool {
    old.as_str() == new.as_str() && old.as_bool() == new.as_bool()
}
