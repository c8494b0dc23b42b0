//! Defines the flags of `resume` and `archive`.
//!
//! The archive holds sessnote's copies of transcripts. A transcript has "expired" once its agent
//! has deleted it, and `resume` then copies it back from the archive.

use clap::{Args, Subcommand};

#[derive(Args)]
#[command(after_help = "\
Examples:
  sessnote resume 7c1e9a42
  sessnote resume -- --model opus
  sessnote resume 7c1e --print")]
pub struct Resume {
    /// The start of a session id [default: the latest session of this repository and branch]
    pub id: Option<String>,
    /// Print the command instead of running it; an expired transcript is still put back
    #[arg(long)]
    pub print: bool,
    /// Further arguments for the agent
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<String>,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  sessnote archive
  sessnote archive remove 7c1e9a42
  sessnote archive prune --before 2026-01-01 --dry-run")]
pub struct ArchiveArgs {
    #[command(subcommand)]
    pub action: Option<ArchiveAction>,
    /// Say what would be deleted, and delete nothing
    #[arg(long, global = true)]
    pub dry_run: bool,
}

#[derive(Subcommand)]
pub enum ArchiveAction {
    /// Delete these sessions from the archive
    Remove {
        /// The start of a session id
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Delete the older sessions from the archive
    Prune {
        /// Those last active before then: 2026-01-01, 90d or 52w
        #[arg(long, value_name = "DATE")]
        before: String,
    },
}
