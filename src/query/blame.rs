//! Asks git which commit last changed a line.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use crate::session::Time;

pub struct Blamed {
    pub hash: String,
    /// When it was first written, which a rebase keeps.
    pub authored: Time,
    /// The file's path in that commit.
    pub path: String,
    pub message: String,
}

/// `None` if the line is not committed yet.
pub fn blame(checkout: &Path, file: &str, line: u32) -> Result<Option<Blamed>> {
    let range = format!("{line},{line}");
    let porcelain = match git(checkout, &["blame", "--porcelain", "-w", "-L", &range, "--", file]) {
        Err(error) if checkout.join(file).is_file() && error.to_string().contains("no such") => {
            return Ok(None);
        }
        result => result?,
    };
    let field = |name: &str| porcelain.lines().find_map(|line| line.strip_prefix(name));
    let hash = porcelain.split(' ').next().unwrap_or_default().to_owned();
    if hash.bytes().all(|b| b == b'0') {
        return Ok(None);
    }
    let authored =
        field("author-time ").and_then(|seconds| Time::from_timestamp(seconds.parse().ok()?, 0));
    Ok(Some(Blamed {
        authored: authored.context("git blame gave no time")?,
        path: field("filename ").unwrap_or(file).to_owned(),
        message: git(checkout, &["log", "-1", "--no-show-signature", "--format=%B", &hash, "--"])?,
        hash,
    }))
}

fn git(checkout: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new("git")
        .args(["-c", "core.quotePath=false"])
        .args(arguments)
        .current_dir(checkout)
        .env("LC_ALL", "C")
        .stdin(Stdio::null())
        .output()
        .context(
            "cannot run git, which a line number needs; install it, or ask about the whole file",
        )?;
    if !output.status.success() {
        bail!(
            "git: {}",
            String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: ")
        );
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
