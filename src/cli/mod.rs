//! Defines the command line with clap. The doc comments on commands and flags are the help text.

mod archive;
mod export;
mod purge;
mod query;
mod setup;
mod why;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

pub use self::archive::*;
pub use self::export::*;
pub use self::purge::*;
pub use self::query::*;
pub use self::setup::*;
pub use self::why::*;
use crate::session::Agent;
use crate::source;

/// Keeps one clean Obsidian note per Claude Code, Codex, Copilot CLI or Pi session.
#[derive(Parser)]
#[command(version, after_help = examples_and_environment_help())]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub settings: SettingFlags,
}

/// Returns the help line for the environment variable that names an agent's folder.
fn home_variable_line(agent: &Agent) -> String {
    format!("  {:20} {}'s folder (~/{})\n", agent.home.variable, agent.name, agent.home.default)
}

fn examples_and_environment_help() -> String {
    let agents: String = source::agents().into_iter().map(home_variable_line).collect();
    format!(
        "\
Examples:
  sessnote install                 Choose a vault, register the hooks, export your history
  sessnote why src/retry.rs:42     Find the turn that wrote a line, and its reason
  sessnote search webhook retry    Find a session by what you remember of it
  sessnote log --since 7d          List the week's sessions
  sessnote doctor                  See whether it all works

Environment:
  OBSIDIAN_VAULT_DIR   The vault
{agents}  SESSNOTE_DISABLE=1   The hook does nothing
  SESSNOTE_DEBUG=1     Say on stderr what was skipped, and why
  NO_COLOR=1           No colour

Other settings are in ~/.config/sessnote/config.toml (%APPDATA%\\sessnote on Windows)."
    )
}

#[derive(Args, Default)]
#[command(next_help_heading = "Settings")]
pub struct SettingFlags {
    /// The Obsidian vault
    #[arg(long, global = true, value_name = "DIR")]
    pub vault: Option<PathBuf>,
    /// The folder for notes within the vault [default: Claude Code Sessions]
    #[arg(long, global = true, value_name = "NAME")]
    pub folder: Option<String>,
    /// An IANA time zone, such as Asia/Tokyo [default: the system's]
    #[arg(long, global = true, value_name = "ZONE")]
    pub timezone: Option<String>,
    /// The language of a note's labels: en or ja [default: en]
    #[arg(long, global = true, value_name = "CODE")]
    pub language: Option<String>,
    /// Claude Code's folder [default: ~/.claude]
    #[arg(long, global = true, value_name = "DIR")]
    pub claude_dir: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Choose a vault, register the hooks and export your history
    Install(Install),
    /// Remove the hooks, the skill and the schedule; notes and config stay
    Uninstall(Uninstall),
    /// Export every session that is new or has changed
    Backfill(Backfill),
    /// Export transcripts again, by file, folder, glob or session id
    Export(Export),
    /// Find sessions and turns in your notes, the most relevant first
    Search(Search),
    /// Look through your sessions full-screen: type, read, resume
    Browse(Browse),
    /// Print a session's note, its outline or some of its turns
    Show(Show),
    /// List sessions by day, with their outcomes, commits and pull requests
    Log(Log),
    /// Find the turn that wrote a line, and its reason
    Why(Why),
    /// Continue a session in its agent, even after its transcript has expired
    Resume(Resume),
    /// Show the size of the transcript archive, or delete from it
    Archive(ArchiveArgs),
    /// Mask secrets in existing notes, by today's rules and your patterns
    Redact(Redact),
    /// Remove all that sessnote holds of a session
    Forget(Forget),
    /// Check the settings, the vault and the hooks
    Doctor(Doctor),
    /// Export the session in a hook payload on stdin; always exits 0
    #[command(
        after_help = "Examples:\n  echo '{\"transcript_path\": \"session.jsonl\"}' | sessnote hook"
    )]
    Hook,
    /// Print a shell's completion script
    #[command(after_help = "Examples:\n  sessnote completions zsh > ~/.zfunc/_sessnote")]
    Completions {
        /// The shell to complete for
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}
