//! The hourly backfill: one marked line in the user's crontab.

use std::env;
use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use crate::config::Settings;
use crate::source;

const MARK: &str = "# sessnote-backfill";
/// Cron starts with almost no environment, so whatever shapes an export is spelt out.
const PASSED_ON: [&str; 6] =
    ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "TZ"];

pub fn cron_line(program: &str, settings: &Settings) -> Result<String> {
    let value_of = |name: &str| {
        let given = env::var(name).ok().filter(|value| !value.is_empty())?;
        Some(match name {
            "CLAUDE_CONFIG_DIR" => settings.home_of(source::ALL[0].agent()).display().to_string(),
            "CODEX_HOME" => settings.home_of(source::ALL[1].agent()).display().to_string(),
            _ => given,
        })
    };
    let variables = PASSED_ON.into_iter().filter_map(|name| Some((name, value_of(name)?)));
    let home = ("HOME", settings.dirs.home.display().to_string());
    let assignments: String = [home]
        .into_iter()
        .chain(variables)
        .map(|(name, value)| format!("{name}={} ", cron_quote(&value)))
        .collect();
    let line = format!("17 * * * * {assignments}{} backfill --quiet {MARK}", cron_quote(program));
    if line.contains(['\n', '\r']) {
        bail!("a crontab line cannot hold a path with a line break in it; leave out --cron");
    }
    Ok(line)
}

/// Cron takes `%` for a line end. Outside the quotes, `\%` is right for both cron and the shell.
fn cron_quote(word: &str) -> String {
    word.split('%')
        .map(|part| shell_escape::unix::escape(part.into()))
        .collect::<Vec<_>>()
        .join(r"\%")
}

/// The command that does the same on Windows.
pub fn schtasks_command(program: &str) -> String {
    let task = format!(r#"\"{program}\" backfill --quiet"#);
    format!(r#"schtasks /Create /F /SC HOURLY /TN sessnote-backfill /TR "{task}""#)
}

/// A change to the crontab that has been worked out but not yet made.
pub struct CronEdit(Vec<u8>);

pub fn has_our_line() -> bool {
    plan(None).is_ok_and(|removal| removal.is_some())
}

/// Plans to have `line` as our only line, or none. `None` if that is so already.
pub fn plan(line: Option<&str>) -> Result<Option<CronEdit>> {
    let listed =
        match Command::new("crontab").arg("-l").env("LC_ALL", "C").stdin(Stdio::null()).output() {
            Err(error) if error.kind() == ErrorKind::NotFound && line.is_none() => return Ok(None),
            result => result.context("cannot run crontab; install cron, or leave out --cron")?,
        };
    let complaint = String::from_utf8_lossy(&listed.stderr);
    // Any other failure must not pass for an empty table, which we would then write back.
    let is_empty = ["no crontab", "No such file"].iter().any(|phrase| complaint.contains(phrase))
        || complaint.trim().is_empty();
    if !listed.status.success() && !is_empty {
        bail!("cannot read your crontab: {}", complaint.trim());
    }
    let is_ours = |line: &&[u8]| line.trim_ascii_end().ends_with(MARK.as_bytes());
    let (ours, others): (Vec<_>, Vec<_>) =
        listed.stdout.split_inclusive(|&b| b == b'\n').partition(is_ours);
    if ours.iter().map(|line| line.trim_ascii_end()).eq(line.map(str::as_bytes)) {
        return Ok(None);
    }
    let mut table = others.concat();
    if table.last().is_some_and(|&b| b != b'\n') {
        table.push(b'\n');
    }
    table.extend(line.into_iter().flat_map(|line| line.bytes().chain([b'\n'])));
    Ok(Some(CronEdit(table)))
}

impl CronEdit {
    pub fn apply(&self) -> Result<()> {
        let install = || {
            let mut child = Command::new("crontab")
                .arg("-")
                .stdin(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()?;
            child.stdin.take().map(|mut stdin| stdin.write_all(&self.0)).transpose()?;
            child.wait_with_output()
        };
        let output = install().context("cannot run crontab")?;
        if !output.status.success() {
            bail!(
                "crontab refused the new table: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            );
        }
        Ok(())
    }
}
