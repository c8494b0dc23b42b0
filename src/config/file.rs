//! `config.toml`, read key by key so that every error can name its line.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};
use toml_edit::{Document, Item, Table, TableLike, Value};

use crate::files;

/// Turns a setting's text into its value, or says what is wrong with it.
pub type Parse<T> = fn(&str) -> Result<T, String>;

#[derive(Default)]
pub struct ConfigFile {
    path: PathBuf,
    text: String,
    root: Table,
}

impl ConfigFile {
    /// A missing file is an empty one.
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_settings(path)
            .with_context(|| format!("cannot read {}", path.display()))?;
        let mut file =
            Self { path: path.to_owned(), text: text.unwrap_or_default(), root: Table::new() };
        let document = Document::parse(&*file.text);
        file.root =
            document.map_err(|error| file.error(error.span(), error.message()))?.into_table();
        Ok(file)
    }

    pub fn switch(&self, key: &str) -> Result<Option<bool>> {
        let read = |item: &Item| item.as_bool().ok_or_else(|| self.mistyped(item, "true or false"));
        self.item(key).map(read).transpose()
    }

    pub fn value<T>(&self, key: &str, parse: Parse<T>) -> Result<Option<T>> {
        self.item(key).map(|item| self.parsed(item.as_str(), item.span(), parse)).transpose()
    }

    pub fn list<T>(&self, key: &str, parse: Parse<T>) -> Result<Vec<T>> {
        let Some(item) = self.item(key) else { return Ok(Vec::new()) };
        let values = item.as_array().ok_or_else(|| self.mistyped(item, "a list in [brackets]"))?;
        values
            .iter()
            .map(|value: &Value| self.parsed(value.as_str(), value.span(), parse))
            .collect()
    }

    /// A table's entries in file order, with each key parsed.
    pub fn pairs<T>(&self, key: &str, parse: Parse<T>) -> Result<Vec<(T, String)>> {
        let Some(item) = self.item(key) else { return Ok(Vec::new()) };
        let table = item.as_table_like().ok_or_else(|| self.mistyped(item, "a [table]"))?;
        let pair = |(name, value): (&str, &Item)| {
            let text = self.parsed(value.as_str(), value.span(), |text| Ok(text.to_owned()))?;
            Ok((self.parsed(Some(name), value.span(), parse)?, text))
        };
        table.iter().map(pair).collect()
    }

    /// Fails at the first key that is not among `known`, in which a dot leads into a table.
    pub fn refuse_unknown_keys(&self, known: &[&str]) -> Result<()> {
        self.check_keys(&self.root, known)
    }

    fn check_keys(&self, table: &dyn TableLike, known: &[&str]) -> Result<()> {
        for (name, item) in table.iter().filter(|(name, _)| !known.contains(name)) {
            let inner: Vec<_> =
                known.iter().filter_map(|key| key.strip_prefix(name)?.strip_prefix('.')).collect();
            match item.as_table_like() {
                Some(table) if !inner.is_empty() => self.check_keys(table, &inner)?,
                _ => {
                    let cause = format!("unknown key `{name}`; use one of {}", known.join(", "));
                    return Err(self.error(table.key(name).and_then(|key| key.span()), &cause));
                }
            }
        }
        Ok(())
    }

    fn item(&self, key: &str) -> Option<&Item> {
        match key.split_once('.') {
            Some((table, key)) => self.root.get(table)?.get(key),
            None => self.root.get(key),
        }
    }

    fn parsed<T>(
        &self,
        text: Option<&str>,
        span: Option<Range<usize>>,
        parse: Parse<T>,
    ) -> Result<T> {
        let value = text.ok_or_else(|| "expected text in quotes".to_owned()).and_then(parse);
        value.map_err(|cause| self.error(span, &cause))
    }

    fn mistyped(&self, item: &Item, expected: &str) -> Error {
        self.error(item.span(), &format!("expected {expected}"))
    }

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
