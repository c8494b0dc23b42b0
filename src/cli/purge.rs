//! Defines the flags of `redact`, which masks secrets in existing notes, and of `forget`, which
//! deletes all that sessnote holds of a session.

use clap::Args;

#[derive(Args)]
#[command(after_help = "\
Examples:
  sessnote redact --dry-run
  sessnote redact 7c1e9a42 --yes

Add patterns of your own under [redact] in the config. No transcript is needed.")]
pub struct Redact {
    /// The start of a session's id [default: every note]
    #[arg(value_name = "ID")]
    pub ids: Vec<String>,
    #[command(flatten)]
    pub consent: Consent,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  sessnote forget 7c1e9a42

No backup is kept. The session gets no note again until you run `sessnote export ID`.")]
pub struct Forget {
    /// The start of the session's id
    pub id: String,
    #[command(flatten)]
    pub consent: Consent,
}

// Both commands ask before they change anything, and share these flags.
#[derive(Args)]
pub struct Consent {
    /// Say what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
}
