//! The flags of `why`.

use clap::Args;

#[derive(Args)]
#[command(after_help = "\
Examples:
  sessnote why src/retry.rs:42
  sessnote why src/retry.rs:10-40
  sessnote why --blame src/retry.rs
  sessnote why src/webhook
  sessnote why 3f9a1c2
  sessnote why '#255'")]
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
