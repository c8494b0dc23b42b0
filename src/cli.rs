//! The command line's definition.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, Parser, Subcommand};

use crate::session::Agent;
use crate::source;

/// Keeps one clean Obsidian note per Claude Code, Codex or Copilot CLI session.
#[derive(Parser)]
#[command(version, after_help = overview())]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub settings: SettingFlags,
}

fn overview() -> String {
    let folder = |agent: &&Agent| {
        format!("  {:20} {}'s folder (~/{})\n", agent.home.variable, agent.name, agent.home.default)
    };
    let agents: String = source::agents().iter().map(folder).collect();
    format!(
        "\
Examples:
  sessnote install                 Choose a vault, register the hooks, export your history
  sessnote search webhook retry    Find the turns that hold both words
  sessnote why src/retry.rs:42     Find the session behind a line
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
    #[command(after_help = "\
Examples:
  sessnote install
  sessnote install --vault ~/Notes --yes --schedule --keep-transcripts 365")]
    Install(Install),
    /// Remove the hooks and the hourly backfill; notes and config stay
    #[command(after_help = "Examples:\n  sessnote uninstall --dry-run")]
    Uninstall(Uninstall),
    /// Export every session that is new or has changed
    #[command(after_help = "\
Examples:
  sessnote backfill
  sessnote backfill --since 7d --project shop-api")]
    Backfill(Backfill),
    /// Export transcripts again, by file, folder, glob or session id
    #[command(after_help = "\
Examples:
  sessnote export 7c1e9a42
  sessnote export ~/.claude/projects/-home-dev-shop
  sessnote export session.jsonl --stdout")]
    Export(Export),
    /// Find turns in your notes, or list sessions
    #[command(after_help = "\
Examples:
  sessnote search webhook retry
  sessnote search \"idempotency key\" --project shop-api
  sessnote search --since 7d")]
    Search(Search),
    /// Find the sessions behind a file or a line
    #[command(
        after_help = "Examples:\n  sessnote why src/retry.rs\n  sessnote why src/retry.rs:42"
    )]
    Why(Why),
    /// Continue a session in its agent, even after its transcript has expired
    #[command(after_help = "\
Examples:
  sessnote resume 7c1e9a42
  sessnote resume -- --model opus
  sessnote resume 7c1e --print")]
    Resume(Resume),
    /// Show the size of the transcript archive, or delete from it
    #[command(after_help = "\
Examples:
  sessnote archive
  sessnote archive remove 7c1e9a42
  sessnote archive prune --before 2026-01-01 --dry-run")]
    Archive(Archive),
    /// Check the settings, the vault and the hooks
    #[command(after_help = "Examples:\n  sessnote doctor\n  sessnote doctor --json")]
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

#[derive(Args)]
pub struct Install {
    /// Ask nothing
    #[arg(long, short)]
    pub yes: bool,
    /// Show the changes without making them
    #[arg(long)]
    pub dry_run: bool,
    /// Do not export the existing sessions
    #[arg(long)]
    pub no_backfill: bool,
    /// Do not register Claude Code's hooks, because the plugin does
    #[arg(long)]
    pub no_hooks: bool,
    /// Also backfill every hour, from the system's scheduler, which catches up after sleep
    #[arg(long, conflicts_with = "cron")]
    pub schedule: bool,
    /// Also backfill every hour, from cron
    #[arg(long)]
    pub cron: bool,
    #[command(flatten)]
    pub agents: AgentFlags,
    /// Give each new session a digest of its repository's latest notes (sends them to the model)
    #[arg(long)]
    pub recall: bool,
    /// Keep a private, unredacted copy of each transcript, so that old sessions can be resumed
    #[arg(long)]
    pub archive: bool,
    /// Have Claude Code keep transcripts for this long instead of 30 days
    #[arg(long, value_name = "DAYS", value_parser = clap::value_parser!(u32).range(1..))]
    pub keep_transcripts: Option<u32>,
}

/// A flag for each optional agent, named by its key. Holds the keys that were given.
pub struct AgentFlags(Vec<&'static str>);

impl AgentFlags {
    pub fn names(&self, agent: &Agent) -> bool {
        self.0.contains(&agent.key)
    }
}

impl Args for AgentFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(source::OPTIONAL.iter().map(|source| {
            let Agent { key, name, .. } = source.agent();
            Arg::new(key)
                .long(key)
                .action(ArgAction::SetTrue)
                .help(format!("Also register with {name}"))
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for AgentFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let keys = source::OPTIONAL.iter().map(|source| source.agent().key);
        Ok(Self(keys.filter(|key| matches.get_flag(key)).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

#[derive(Args)]
pub struct Uninstall {
    /// Show the changes without making them
    #[arg(long)]
    pub dry_run: bool,
    /// Accepted for scripts; uninstall asks nothing
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Args, Default)]
pub struct Backfill {
    /// Only sessions active since then: 12h, 7d, 4w or 2026-07-03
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

#[derive(Args)]
pub struct Search {
    /// Words that must all be in one turn; quote a phrase
    pub words: Vec<String>,
    /// Only this project
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
    /// Only sessions on this branch
    #[arg(long, value_name = "NAME")]
    pub branch: Option<String>,
    /// Only since then: 12h, 7d, 4w or 2026-07-03
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// Only sessions that changed this file or folder
    #[arg(long, value_name = "PATH")]
    pub file: Option<String>,
    /// Show at most this many hits
    #[arg(short = 'n', long, value_name = "COUNT", default_value_t = 20)]
    pub limit: usize,
    /// Print the hits as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Why {
    /// A file, with or without a line number
    #[arg(value_name = "FILE[:LINE]")]
    pub place: String,
    /// Print the sessions as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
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
pub struct Archive {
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

#[derive(Args)]
pub struct Doctor {
    /// Print the settings and checks as JSON
    #[arg(long)]
    pub json: bool,
}
