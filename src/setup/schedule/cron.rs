//! Keeps one line in the user's crontab, which is recognised by the comment at its end.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::{ARGUMENTS, Job, MINUTE, NAME};
use crate::setup::{Change, programs};

/// The change that replaces the user's whole table.
struct NewTable {
    crontab: PathBuf,
    content: Vec<u8>,
    steps: [String; 1],
}

pub fn has_our_line() -> bool {
    plan(None).is_ok_and(|removal| removal.is_some())
}

/// Plans to have one line for `job`, or none. Returns `None` if that is so already.
pub fn plan(job: Option<&Job>) -> Result<Option<Box<dyn Change>>> {
    let crontab = match programs::find("crontab") {
        Some(crontab) => crontab,
        None if job.is_none() => return Ok(None),
        None => bail!("cannot find crontab; install cron, or leave out --cron and --schedule"),
    };
    let table = read_table(&crontab)?;
    let mark = format!("# {NAME}");
    let mut our_lines = Vec::new();
    let mut content = Vec::new();
    for line in table.split_inclusive(|&byte| byte == b'\n') {
        if line.trim_ascii_end().ends_with(mark.as_bytes()) {
            our_lines.push(String::from_utf8_lossy(line.trim_ascii_end()).into_owned());
        } else {
            content.extend(line);
        }
    }
    let wanted = job.map(line_for);
    if our_lines == wanted.as_slice() {
        return Ok(None);
    }
    if !content.is_empty() && !content.ends_with(b"\n") {
        content.push(b'\n');
    }
    let step = match wanted {
        Some(line) => {
            content.extend(format!("{line}\n").as_bytes());
            format!("add {line}")
        }
        None => "remove the hourly backfill".to_owned(),
    };
    Ok(Some(Box::new(NewTable { crontab, content, steps: [step] })))
}

fn read_table(crontab: &Path) -> Result<Vec<u8>> {
    let listed = Command::new(crontab).arg("-l").env("LC_ALL", "C").stdin(Stdio::null()).output();
    let listed = listed.context("cannot run crontab")?;
    let complaint = String::from_utf8_lossy(&listed.stderr);
    let complaint = complaint.trim();
    let has_no_table = complaint.is_empty()
        || complaint.contains("no crontab")
        || complaint.contains("No such file");
    // Any other failure must not pass for an empty table, which we would then write back.
    if !listed.status.success() && !has_no_table {
        bail!("cannot read your crontab: {complaint}");
    }
    Ok(listed.stdout)
}

fn line_for(job: &Job) -> String {
    let mut words = Vec::new();
    for (name, value) in &job.variables {
        words.push(format!("{name}={}", quote(value)));
    }
    words.push(quote(&job.program));
    format!("{MINUTE} * * * * {} {} # {NAME}", words.join(" "), ARGUMENTS.join(" "))
}

/// Quotes a word for a crontab line. Cron takes `%` for a line end, so it is written as `\%`
/// outside the quotes, which is right for both cron and the shell.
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
        let mut command = Command::new(&self.crontab);
        command.arg("-").stdin(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().context("cannot run crontab")?;
        let sent = child.stdin.take().context("cannot run crontab")?.write_all(&self.content);
        let output = child.wait_with_output().context("cannot run crontab")?;
        // A crontab that refuses at once closes the pipe. Its own message is reported first, since
        // that says more than the failed write.
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            bail!("crontab refused the new table: {}", complaint.trim());
        }
        sent.context("cannot give crontab the new table")?;
        Ok(None)
    }
}
