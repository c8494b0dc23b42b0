//! Reads `config.toml` key by key, so that every error can name its line.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};
use toml_edit::{Document, Item, Table, TableLike};

use crate::files;

/// Turns a setting's text into its value, or says what is wrong with it.
pub type Parse<T> = fn(&str) -> Result<T, String>;

#[derive(Default)]
pub struct ConfigFile {
    path: PathBuf,
    text: String,
    /// The top-level table that was parsed from `text`.
    root: Table,
}

impl ConfigFile {
    /// Reads and parses the config file. A missing file reads as an empty one.
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_settings(path)
            .with_context(|| format!("cannot read {}", path.display()))?;
        let mut file =
            Self { path: path.to_owned(), text: text.unwrap_or_default(), root: Table::new() };
        file.root = match Document::parse(file.text.as_str()) {
            Ok(document) => document.into_table(),
            Err(error) => return Err(file.error(error.span(), error.message())),
        };
        Ok(file)
    }

    pub fn boolean(&self, key: &str) -> Result<Option<bool>> {
        let Some(item) = self.item(key) else { return Ok(None) };
        match item.as_bool() {
            Some(is_on) => Ok(Some(is_on)),
            None => Err(self.type_error(item, "true or false")),
        }
    }

    pub fn value<T>(&self, key: &str, parse: Parse<T>) -> Result<Option<T>> {
        let Some(item) = self.item(key) else { return Ok(None) };
        Ok(Some(self.parse_text(item.as_str(), item.span(), parse)?))
    }

    pub fn list<T>(&self, key: &str, parse: Parse<T>) -> Result<Vec<T>> {
        let Some(item) = self.item(key) else { return Ok(Vec::new()) };
        let values =
            item.as_array().ok_or_else(|| self.type_error(item, "a list in [brackets]"))?;
        values.iter().map(|value| self.parse_text(value.as_str(), value.span(), parse)).collect()
    }

    /// Returns a table's entries in file order, with each key parsed and each value as text.
    pub fn pairs<T>(&self, key: &str, parse: Parse<T>) -> Result<Vec<(T, String)>> {
        let Some(item) = self.item(key) else { return Ok(Vec::new()) };
        let table = item.as_table_like().ok_or_else(|| self.type_error(item, "a [table]"))?;
        let mut pairs = Vec::new();
        for (name, value) in table.iter() {
            let text = value.as_str().ok_or_else(|| self.type_error(value, "text in quotes"))?;
            pairs.push((self.parse_text(Some(name), value.span(), parse)?, text.to_owned()));
        }
        Ok(pairs)
    }

    /// Fails at the first key that is not among `known`, in which `redact.allow` stands for the
    /// key `allow` in the table `[redact]`.
    pub fn refuse_unknown_keys(&self, known: &[&str]) -> Result<()> {
        self.refuse_unknown_keys_in(&self.root, known)
    }

    fn refuse_unknown_keys_in(&self, table: &dyn TableLike, known: &[&str]) -> Result<()> {
        for (name, item) in table.iter() {
            if known.contains(&name) {
                continue;
            }
            let prefix = format!("{name}.");
            let inner: Vec<_> = known.iter().filter_map(|key| key.strip_prefix(&prefix)).collect();
            if let Some(inner_table) = item.as_table_like()
                && !inner.is_empty()
            {
                self.refuse_unknown_keys_in(inner_table, &inner)?;
                continue;
            }
            let cause = format!("unknown key `{name}`; use one of {}", known.join(", "));
            return Err(self.error(table.key(name).and_then(|key| key.span()), &cause));
        }
        Ok(())
    }

    /// Looks up a key. `redact.allow` stands for the key `allow` in the table `[redact]`.
    fn item(&self, key: &str) -> Option<&Item> {
        match key.split_once('.') {
            Some((table, key)) => self.root.get(table)?.get(key),
            None => self.root.get(key),
        }
    }

    /// Parses a TOML string. `text` is `None` if the value was of another type, which is an error.
    fn parse_text<T>(
        &self,
        text: Option<&str>,
        span: Option<Range<usize>>,
        parse: Parse<T>,
    ) -> Result<T> {
        let Some(text) = text else { return Err(self.error(span, "expected text in quotes")) };
        parse(text).map_err(|cause| self.error(span, &cause))
    }

    fn type_error(&self, item: &Item, expected: &str) -> Error {
        self.error(item.span(), &format!("expected {expected}"))
    }

    /// Builds an error that names the line on which `span`, a byte range of the file, starts.
    /// Without a span, it names line 1.
    fn error(&self, span: Option<Range<usize>>, cause: &str) -> Error {
        let start = span.map_or(0, |span| span.start);
        let index = self.text.bytes().take(start).filter(|&b| b == b'\n').count();
        let line = self.text.lines().nth(index).unwrap_or_default();
        let hint = if line.contains('\\') && line.contains('"') {
            "; a value with backslashes needs 'single quotes'"
        } else {
            ""
        };
        anyhow!("{}, line {}: {}{hint}", self.path.display(), index + 1, cause.trim_end())
    }
}
