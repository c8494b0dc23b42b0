//! Defines the flags of `why`, which finds the turns that wrote some code.
//!
//! A turn is one prompt with the agent's response. A "piece of work" is a request together with the
//! turns that carried it out.

use clap::Args;

use super::Size;

#[derive(Args)]
#[command(after_help = "\
Examples:
  sessnote why src/retry.rs:42
  sessnote why src/retry.rs:10-40
  sessnote why --blame src/retry.rs
  sessnote why src/webhook
  sessnote why 3f9a1c2
  sessnote why main..HEAD --markdown
  sessnote why '#255'")]
pub struct Why {
    /// FILE:LINE, FILE:FIRST-LAST, a file, a folder, a commit, a range of commits, or #255 for a pull request
    #[arg(value_name = "WHAT")]
    pub place: String,
    /// Print the file with the session and turn beside each run of lines
    #[arg(long)]
    pub blame: bool,
    /// Tell the work in order of time, as Markdown to paste into a pull request
    #[arg(long, conflicts_with_all = ["blame", "json"])]
    pub markdown: bool,
    /// Show at most this many turns, or pieces of work [default: 10 for a file or a commit]
    #[arg(short = 'n', long, value_name = "COUNT", conflicts_with = "blame")]
    pub limit: Option<usize>,
    #[command(flatten)]
    pub size: Size,
    /// Print the turns as JSON
    #[arg(long)]
    pub json: bool,
}
