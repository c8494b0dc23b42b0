//! Defines the flags of `install`, `uninstall` and `doctor`.
//!
//! To "backfill" is to write a note for every session that is new or has changed. The "hooks" are
//! the commands that an agent runs so that a note is updated after each turn. "The plugin" is
//! sessnote's Claude Code plugin, which brings its own hooks.

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};

use crate::session::Agent;
use crate::source;

#[derive(Args)]
#[command(after_help = "\
Examples:
  sessnote install
  sessnote install --vault ~/Notes --yes --schedule --keep-transcripts 365")]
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
    /// Also backfill every hour, from cron (not on Windows)
    #[arg(long)]
    pub cron: bool,
    #[command(flatten)]
    pub agents: AgentFlags,
    /// Give each agent the skill for reading your notes (what it reads is sent to the model)
    #[arg(long)]
    pub skill: bool,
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

/// The agents that the user selected, by their keys. Each agent other than Claude Code has a flag
/// that is named by its key, such as `--codex` for `codex`.
pub struct AgentFlags(Vec<&'static str>);

impl AgentFlags {
    /// Tells whether this agent's flag was given.
    pub fn names(&self, agent: &Agent) -> bool {
        self.0.contains(&agent.key)
    }
}

impl Args for AgentFlags {
    fn augment_args(mut command: clap::Command) -> clap::Command {
        for source in source::OPTIONAL {
            let Agent { key, name, .. } = source.agent();
            let flag = Arg::new(key).long(key).action(ArgAction::SetTrue);
            command = command.arg(flag.help(format!("Also register with {name}")));
        }
        command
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
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

#[derive(Args)]
#[command(after_help = "Examples:\n  sessnote uninstall --dry-run")]
pub struct Uninstall {
    /// Show the changes without making them
    #[arg(long)]
    pub dry_run: bool,
    /// Accepted for scripts; uninstall asks nothing
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  sessnote doctor\n  sessnote doctor --json")]
pub struct Doctor {
    /// Print the settings and checks as JSON
    #[arg(long)]
    pub json: bool,
}
