//! Writes settings into `config.toml`, keeping its other keys and its comments.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, Value};

use super::Edit;

pub fn plan(path: &Path, values: Vec<(&str, Value)>) -> Result<Edit> {
    let mut edit = Edit::read(path)?;
    let parsed = edit.old.as_deref().unwrap_or_default().parse::<DocumentMut>();
    let mut document = parsed.with_context(|| format!("{} is not valid TOML", path.display()))?;
    for (key, mut value) in values {
        let old = document.get(key).and_then(Item::as_value);
        if old.is_some_and(|old| old.as_str() == value.as_str() && old.as_bool() == value.as_bool())
        {
            continue;
        }
        edit.steps.push(format!("set {key} = {value}"));
        if let Some(old) = old {
            *value.decor_mut() = old.decor().clone();
        }
        document[key] = Item::Value(value);
    }
    edit.new = Some(document.to_string());
    Ok(edit)
}
