//! The flags of `search`, `browse`, `show` and `log`.
//!
//! A turn is one prompt with the agent's response. A note's turns are numbered from 1.

use std::str::FromStr;

use clap::Args;

#[derive(Args)]
#[command(after_help = "\
Examples:
  sessnote search webhook retry
  sessnote search that flaky test about time zones
  sessnote search \"idempotency key\" --here --since 4w
  sessnote search '#255'")]
pub struct Search {
    /// What you remember; a quoted phrase must be there. Or a session's id, or #255
    pub words: Vec<String>,
    /// Only turns that have every word
    #[arg(long, conflicts_with = "any")]
    pub all: bool,
    /// Every session that has any word, however little it is relevant
    #[arg(long)]
    pub any: bool,
    #[command(flatten)]
    pub filters: Filters,
    /// Show at most this many hits
    #[arg(short = 'n', long, value_name = "COUNT", default_value_t = 20)]
    pub limit: usize,
    #[command(flatten)]
    pub size: Size,
    /// Print the hits as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  sessnote browse
  sessnote browse --here webhook retry")]
pub struct Browse {
    /// The words to start with
    pub words: Vec<String>,
    #[command(flatten)]
    pub filters: Filters,
}

// Several commands share this flag, which limits the size of their output.
#[derive(Args, Clone, Copy)]
pub struct Size {
    /// Leave out the least relevant items until the answer is no longer than this
    #[arg(long, value_name = "BYTES")]
    pub max_bytes: Option<usize>,
}

#[derive(Args)]
pub struct Filters {
    /// Only the repository that you are in, with its worktrees and clones
    #[arg(long)]
    pub here: bool,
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
#[command(after_help = "\
Examples:
  sessnote show 7c1e9a42 --outline
  sessnote show 7c1e9a42 --turn 2
  sessnote show last --turn 3-5")]
pub struct Show {
    /// The start of a session id, or `last` for the latest session, of this repository if it has any
    pub id: String,
    /// Only these turns: 2, 2-5, 2- or last
    #[arg(long, value_name = "TURNS")]
    pub turn: Option<TurnRange>,
    /// Only how it ended, and a line for each turn
    #[arg(long, conflicts_with_all = ["turn", "full"])]
    pub outline: bool,
    /// Open the folded tool calls and subagents' reports
    #[arg(long)]
    pub full: bool,
    #[command(flatten)]
    pub size: Size,
}

/// The turns that `--turn` selects. Both ends are included. At either end, `None` stands for the
/// session's last turn.
#[derive(Clone, Copy)]
pub struct TurnRange {
    pub first: Option<usize>,
    pub last: Option<usize>,
}

impl FromStr for TurnRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, last) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
        let first = parse_turn(first)?;
        let last = if last.is_empty() { None } else { parse_turn(last)? };
        if last.is_some_and(|last| first.is_none_or(|first| first > last)) {
            return Err("a range starts with its earlier turn".to_owned());
        }
        Ok(Self { first, last })
    }
}

/// Parses a turn's number. The word `last` gives `None`.
fn parse_turn(text: &str) -> Result<Option<usize>, String> {
    if text == "last" {
        return Ok(None);
    }
    text.parse()
        .map(Some)
        .map_err(|_| "give a turn's number, a range such as 2-5, or last".to_owned())
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  sessnote log --here --since 7d
  sessnote log --since yesterday --markdown")]
pub struct Log {
    #[command(flatten)]
    pub filters: Filters,
    /// Show at most this many entries; a session has one for each of its days
    #[arg(short = 'n', long, value_name = "COUNT")]
    pub limit: Option<usize>,
    #[command(flatten)]
    pub size: Size,
    /// Print a stand-up in Markdown: a line for each piece of work, by project and branch
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    /// Print the sessions as JSON
    #[arg(long)]
    pub json: bool,
}
