//! One marked line in the user's crontab.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::{ARGUMENTS, Job, MINUTE, NAME};
use crate::setup::{Change, programs};

struct NewTable {
    crontab: PathBuf,
    content: Vec<u8>,
    steps: [String; 1],
}

pub fn has_our_line() -> bool {
    plan(None).is_ok_and(|removal| removal.is_some())
}

/// Plans to have one line for `job`, or none. `None` if that is so already.
pub fn plan(job: Option<&Job>) -> Result<Option<Box<dyn Change>>> {
    let crontab = match programs::find("crontab") {
        Some(crontab) => crontab,
        None if job.is_none() => return Ok(None),
        None => bail!("cannot find crontab; install cron, or leave out --cron and --schedule"),
    };
    let listed = Command::new(&crontab).arg("-l").env("LC_ALL", "C").stdin(Stdio::null()).output();
    let listed = listed.context("cannot run crontab")?;
    let complaint = String::from_utf8_lossy(&listed.stderr);
    // Any other failure must not pass for an empty table, which we would then write back.
    let is_empty = ["no crontab", "No such file"].iter().any(|phrase| complaint.contains(phrase))
        || complaint.trim().is_empty();
    if !listed.status.success() && !is_empty {
        bail!("cannot read your crontab: {}", complaint.trim());
    }
    let (line, mark) = (job.map(line), format!("# {NAME}"));
    let is_ours = |line: &&[u8]| line.trim_ascii_end().ends_with(mark.as_bytes());
    let (ours, others): (Vec<_>, Vec<_>) =
        listed.stdout.split_inclusive(|&b| b == b'\n').partition(is_ours);
    if ours.iter().map(|line| line.trim_ascii_end()).eq(line.as_deref().map(str::as_bytes)) {
        return Ok(None);
    }
    let mut content = others.concat();
    if content.last().is_some_and(|&b| b != b'\n') {
        content.push(b'\n');
    }
    content.extend(line.iter().flat_map(|line| line.bytes().chain([b'\n'])));
    let step = line.map_or("remove the hourly backfill".to_owned(), |line| format!("add {line}"));
    Ok(Some(Box::new(NewTable { crontab, content, steps: [step] })))
}

fn line(job: &Job) -> String {
    let assignments: String =
        job.variables.iter().map(|(name, value)| format!("{name}={} ", quote(value))).collect();
    let (program, arguments) = (quote(&job.program), ARGUMENTS.join(" "));
    format!("{MINUTE} * * * * {assignments}{program} {arguments} # {NAME}")
}

/// Cron takes `%` for a line end. Outside the quotes, `\%` is right for both cron and the shell.
fn quote(word: &str) -> String {
    let parts = word.split('%').map(|part| shell_escape::unix::escape(part.into()));
    parts.collect::<Vec<_>>().join(r"\%")
}

impl Change for NewTable {
    fn place(&self) -> String {
        "crontab".to_owned()
    }

    fn steps(&self) -> &[String] {
        &self.steps
    }

    fn apply(&self) -> Result<Option<PathBuf>> {
        let install = || {
            let mut crontab = Command::new(&self.crontab);
            let mut child =
                crontab.arg("-").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
            let sent = child.stdin.take().map(|mut stdin| stdin.write_all(&self.content));
            // A crontab that refuses at once closes the pipe, and its own words say more.
            let output = child.wait_with_output()?;
            sent.filter(|_| output.status.success()).transpose().map(|_| output)
        };
        let output = install().context("cannot run crontab")?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            bail!("crontab refused the new table: {}", complaint.trim());
        }
        Ok(None)
    }
}
