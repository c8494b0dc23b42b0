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
  sessnote why src/retry.rs:42     Find the turn that wrote a line, and its reason
  sessnote search webhook retry    Find the turns that hold both words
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
    /// Find sessions and turns in your notes, the most relevant first
    #[command(after_help = "\
Examples:
  sessnote search webhook retry
  sessnote search --any that flaky test about time zones
  sessnote search \"idempotency key\" --project shop-api --since 4w
  sessnote search '#255'")]
    Search(Search),
    /// Print a session's note, its outline or one of its turns
    #[command(after_help = "\
Examples:
  sessnote show 7c1e9a42 --outline
  sessnote show 7c1e9a42 --turn 2")]
    Show(Show),
    /// List sessions by day, with their outcomes, commits and pull requests
    #[command(after_help = "\
Examples:
  sessnote log --since yesterday
  sessnote log --since 7d --project shop-api --markdown")]
    Log(Log),
    /// Find the turn that wrote a line, and its reason
    #[command(after_help = "\
Examples:
  sessnote why src/retry.rs:42
  sessnote why src/retry.rs:10-40
  sessnote why --blame src/retry.rs
  sessnote why src/webhook
  sessnote why 3f9a1c2
  sessnote why '#255'")]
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
    /// Words that must all be in one turn; quote a phrase. Or a session's id, or #255
    pub words: Vec<String>,
    /// Also rank turns that have only some of the words
    #[arg(long)]
    pub any: bool,
    #[command(flatten)]
    pub filters: Filters,
    /// Show at most this many hits
    #[arg(short = 'n', long, value_name = "COUNT", default_value_t = 20)]
    pub limit: usize,
    /// Print the hits as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Filters {
    /// Only this project
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
    /// Only sessions that were on a branch with this in its name
    #[arg(long, value_name = "NAME")]
    pub branch: Option<String>,
    /// Only since then: 12h, 7d, 4w, 2026-07-03, today or yesterday
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// Only until then; a day is included
    #[arg(long, value_name = "WHEN")]
    pub until: Option<String>,
    /// Only sessions that changed this file or folder
    #[arg(long, value_name = "PATH")]
    pub file: Option<String>,
}

#[derive(Args)]
pub struct Show {
    /// The start of a session id
    pub id: String,
    /// Only this prompt and what followed it
    #[arg(long, value_name = "N")]
    pub turn: Option<usize>,
    /// Only how it ended, and a line for each turn
    #[arg(long, conflicts_with_all = ["turn", "full"])]
    pub outline: bool,
    /// Open the folded tool calls and subagents' reports
    #[arg(long)]
    pub full: bool,
}

#[derive(Args)]
pub struct Log {
    #[command(flatten)]
    pub filters: Filters,
    /// Show at most this many sessions
    #[arg(short = 'n', long, value_name = "COUNT")]
    pub limit: Option<usize>,
    /// Print a report in Markdown, with links to the notes
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    /// Print the sessions as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Why {
    /// FILE:LINE, FILE:FIRST-LAST, a file, a folder, a commit, or #255 for a pull request
    #[arg(value_name = "WHAT")]
    pub place: String,
    /// Print the file with the session and turn beside each run of lines
    #[arg(long)]
    pub blame: bool,
    /// Show at most this many turns [default: 10, or all for lines and with --json]
    #[arg(short = 'n', long, value_name = "COUNT", conflicts_with = "blame")]
    pub limit: Option<usize>,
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
