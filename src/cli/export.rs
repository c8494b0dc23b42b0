//! The flags of `backfill` and `export`.
//!
//! To export a session is to write its note. `backfill` exports every session that is new or has
//! changed. "The original script" is the script that sessnote replaces, whose notes may still be in
//! the vault. `[projects]` is the config table that maps folders to project names.

use std::path::PathBuf;

use clap::Args;

#[derive(Args, Default)]
#[command(after_help = "\
Examples:
  sessnote backfill
  sessnote backfill --since 7d --project shop-api")]
pub struct Backfill {
    /// Only sessions active since then: 12h, 7d, 4w, 2026-07-03, today or yesterday
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// Only this project
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
    /// Say what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Rebuild edited conversations and take over the original script's notes, after a backup
    #[arg(long)]
    pub force: bool,
    /// First move existing notes to the project that today's rules and `[projects]` give them
    #[arg(long)]
    pub refile: bool,
    /// Print nothing unless something failed
    #[arg(long, short, conflicts_with = "json")]
    pub quiet: bool,
    /// Print the counts and details as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  sessnote export 7c1e9a42
  sessnote export ~/.claude/projects/-home-dev-shop
  sessnote export session.jsonl --stdout")]
pub struct Export {
    /// Transcripts, folders, globs or the start of a session id
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Print the note instead of writing it
    #[arg(long, conflicts_with = "force")]
    pub stdout: bool,
    /// Say what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Rebuild edited conversations and take over the original script's notes, after a backup
    #[arg(long)]
    pub force: bool,
}
