//! Adds and removes the line in the user's crontab that runs `sessnote backfill` every hour. The
//! line is recognised by the comment `# sessnote-backfill` at its end.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::{ARGUMENTS, Job, MINUTE, NAME};
use crate::setup::{Change, programs};

/// A planned replacement of the user's whole crontab.
struct NewTable {
    crontab_program: PathBuf,
    /// The whole text of the new crontab.
    content: Vec<u8>,
    /// The line that describes the change to the user.
    steps: [String; 1],
}

/// Tells whether the crontab has sessnote's line. Returns false if the crontab cannot be read.
pub fn has_job() -> bool {
    plan(None).is_ok_and(|removal| removal.is_some())
}

/// Plans to give the crontab exactly one line for `job`, or to remove sessnote's line if `job` is
/// `None`. Returns `None` if the crontab needs no change.
pub fn plan(job: Option<&Job>) -> Result<Option<Box<dyn Change>>> {
    let crontab_program = match programs::find("crontab") {
        Some(crontab) => crontab,
        None if job.is_none() => return Ok(None),
        None => bail!("cannot find crontab; install cron, or leave out --cron and --schedule"),
    };
    let table = read_table(&crontab_program)?;
    let end_comment = format!("# {NAME}");
    let mut job_lines = Vec::new();
    let mut content = Vec::new();
    for line in table.split_inclusive(|&byte| byte == b'\n') {
        if line.trim_ascii_end().ends_with(end_comment.as_bytes()) {
            job_lines.push(String::from_utf8_lossy(line.trim_ascii_end()).into_owned());
        } else {
            content.extend(line);
        }
    }
    let wanted = job.map(line_for);
    if job_lines == wanted.as_slice() {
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
    Ok(Some(Box::new(NewTable { crontab_program, content, steps: [step] })))
}

/// Returns the user's crontab, which is empty if the user has none.
fn read_table(crontab_program: &Path) -> Result<Vec<u8>> {
    let listed =
        Command::new(crontab_program).arg("-l").env("LC_ALL", "C").stdin(Stdio::null()).output();
    let listed = listed.context("cannot run crontab")?;
    let complaint = String::from_utf8_lossy(&listed.stderr);
    let complaint = complaint.trim();
    // A crontab that is killed or breaks off may say nothing either, but it does not end like this.
    let failed_quietly =
        complaint.is_empty() && listed.stdout.is_empty() && listed.status.code() == Some(1);
    let has_no_table =
        failed_quietly || complaint.contains("no crontab") || complaint.contains("No such file");
    // `crontab -l` fails if the user has no crontab. Any other failure must be an error. Treating
    // it as an empty crontab would erase the user's lines when the new crontab is written.
    if !listed.status.success() && !has_no_table {
        let cause = if complaint.is_empty() { listed.status.to_string() } else { complaint.into() };
        bail!("cannot read your crontab: {cause}");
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

    /// Replaces the crontab. No backup is made, so the returned backup path is `None`.
    fn apply(&self) -> Result<Option<PathBuf>> {
        let mut command = Command::new(&self.crontab_program);
        command.arg("-").stdin(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().context("cannot run crontab")?;
        let sent = child.stdin.take().context("cannot run crontab")?.write_all(&self.content);
        let output = child.wait_with_output().context("cannot run crontab")?;
        // If `crontab` exits early with an error, the write to its pipe fails too. The program's
        // error is reported first, because it says more.
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            bail!("crontab refused the new table: {}", complaint.trim());
        }
        sent.context("cannot give crontab the new table")?;
        Ok(None)
    }
}
