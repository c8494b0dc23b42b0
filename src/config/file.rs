//! `config.toml`, checked as it is read so that every error can name its line.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use regex::Regex;
use serde::Deserialize;
use toml::Spanned;

use super::PathPattern;
use crate::files;
use crate::note::{Language, Zone};

#[derive(Default)]
pub struct ConfigFile {
    pub vault: Option<PathBuf>,
    pub claude_dir: Option<PathBuf>,
    pub codex_dir: Option<PathBuf>,
    pub folder: Option<String>,
    pub timezone: Option<Zone>,
    pub language: Option<Language>,
    pub dataview: Option<bool>,
    pub tools: Option<bool>,
    pub images: Option<bool>,
    pub subagent_reports: Option<bool>,
    pub headless: Option<bool>,
    pub recall: Option<bool>,
    pub tags: Vec<String>,
    pub exclude: Vec<PathPattern>,
    /// In file order, because the first match wins.
    pub projects: Vec<(PathPattern, String)>,
    pub redact: Redact,
}

#[derive(Default)]
pub struct Redact {
    pub enabled: Option<bool>,
    pub patterns: Vec<Regex>,
    pub allow: Vec<Regex>,
}

type Text = Spanned<String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Raw {
    vault: Option<Text>,
    claude_dir: Option<Text>,
    codex_dir: Option<Text>,
    folder: Option<Text>,
    timezone: Option<Text>,
    language: Option<Text>,
    dataview: Option<bool>,
    tools: Option<bool>,
    images: Option<bool>,
    subagent_reports: Option<bool>,
    headless: Option<bool>,
    recall: Option<bool>,
    tags: Vec<Text>,
    exclude: Vec<Text>,
    projects: BTreeMap<Text, String>,
    redact: RawRedact,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RawRedact {
    enabled: Option<bool>,
    patterns: Vec<Text>,
    allow: Vec<Text>,
}

/// A cause, and where in the file it lies.
type Fault = (String, Range<usize>);

impl ConfigFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_settings(path)
            .with_context(|| format!("cannot read {}", path.display()))?;
        let Some(text) = text else { return Ok(Self::default()) };
        Self::parse(&text).map_err(|(cause, span)| {
            let number = text.bytes().take(span.start).filter(|&b| b == b'\n').count();
            let line = text.lines().nth(number).unwrap_or_default();
            let hint = if line.contains('\\') && line.contains('"') {
                "; a value with backslashes needs 'single quotes'"
            } else {
                ""
            };
            anyhow!("{}, line {}: {}{hint}", path.display(), number + 1, cause.trim_end())
        })
    }

    fn parse(text: &str) -> Result<Self, Fault> {
        let raw: Raw = toml::from_str(text).map_err(|error| {
            (error.message().replace("field", "key"), error.span().unwrap_or_default())
        })?;
        let mut projects = Vec::from_iter(raw.projects);
        projects.sort_by_key(|(glob, _)| glob.span().start);
        let (globs, names): (Vec<_>, Vec<_>) = projects.into_iter().unzip();
        Ok(Self {
            vault: checked(raw.vault, path)?.pop(),
            claude_dir: checked(raw.claude_dir, path)?.pop(),
            codex_dir: checked(raw.codex_dir, path)?.pop(),
            folder: checked(raw.folder, folder)?.pop(),
            timezone: checked(raw.timezone, Zone::parse)?.pop(),
            language: checked(raw.language, Language::parse)?.pop(),
            dataview: raw.dataview,
            tools: raw.tools,
            images: raw.images,
            subagent_reports: raw.subagent_reports,
            headless: raw.headless,
            recall: raw.recall,
            tags: checked(raw.tags, tag)?,
            exclude: checked(raw.exclude, PathPattern::parse)?,
            projects: checked(globs, PathPattern::parse)?.into_iter().zip(names).collect(),
            redact: Redact {
                enabled: raw.redact.enabled,
                patterns: checked(raw.redact.patterns, regex)?,
                allow: checked(raw.redact.allow, regex)?,
            },
        })
    }
}

fn checked<T>(
    values: impl IntoIterator<Item = Text>,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Vec<T>, Fault> {
    values
        .into_iter()
        .map(|text| parse(text.get_ref()).map_err(|cause| (cause, text.span())))
        .collect()
}

fn path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    // A hook runs in the project's folder and cron in the home folder, so they would disagree.
    if path.has_root() || path.starts_with("~") {
        Ok(path)
    } else {
        Err(format!("{text:?} is not a full path; start it with / or ~/"))
    }
}

pub fn folder(text: &str) -> Result<String, String> {
    let folder = text.replace('\\', "/").trim_end_matches('/').to_owned();
    let is_visible = |part: &str| !part.is_empty() && !part.starts_with(['.', '~']);
    if folder.split('/').all(is_visible)
        && !folder.contains(|c: char| c.is_control() || ":*?\"<>|#^[]".contains(c))
    {
        Ok(folder)
    } else {
        Err(format!(
            "{text:?} is not a visible folder inside the vault; use a name such as \"AI/Sessions\""
        ))
    }
}

fn tag(text: &str) -> Result<String, String> {
    let tag = text.trim().trim_start_matches('#');
    if tag.is_empty() || tag.contains(char::is_whitespace) {
        return Err(format!("{text:?} is not a tag; write it as one word"));
    }
    Ok(tag.to_owned())
}

/// The error leaves the pattern out, since it may spell out a secret.
fn regex(text: &str) -> Result<Regex, String> {
    Regex::new(text).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("not a regular expression: {cause}")
    })
}
