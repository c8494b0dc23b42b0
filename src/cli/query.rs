//! The flags of `search`, `show` and `log`.

use clap::Args;

#[derive(Args)]
#[command(after_help = "\
Examples:
  sessnote search webhook retry
  sessnote search --any that flaky test about time zones
  sessnote search \"idempotency key\" --project shop-api --since 4w
  sessnote search '#255'")]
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
    #[command(flatten)]
    pub size: Size,
    /// Print the hits as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args, Clone, Copy)]
pub struct Size {
    /// Leave out the least relevant items until the answer is no longer than this
    #[arg(long, value_name = "BYTES")]
    pub max_bytes: Option<usize>,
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
#[command(after_help = "\
Examples:
  sessnote show 7c1e9a42 --outline
  sessnote show 7c1e9a42 --turn 2")]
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
#[command(after_help = "\
Examples:
  sessnote log --since yesterday
  sessnote log --since 7d --project shop-api --markdown")]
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
