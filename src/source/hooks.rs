//! How an agent is made to call sessnote. `install`, `uninstall` and `doctor` work from this alone.

use std::path::Path;

/// An event's name, and our hook's timeout for it in seconds.
pub type Event = (&'static str, u32);

pub struct Hooks {
    /// Within the agent's folder.
    pub file: &'static str,
    pub layout: Layout,
    /// The events that an export needs.
    pub events: &'static [Event],
    pub newer_event: Option<NewerEvent>,
    /// The event at which a hook's output is given to the model.
    pub recall_event: Option<Event>,
    /// For an agent that skips a hook until the user approves it: whether they have. It is given
    /// the agent's folder.
    pub is_approved: Option<fn(&Path) -> bool>,
    /// For an agent that prefers Git Bash to PowerShell on Windows: the variable with its path.
    pub git_bash_variable: Option<&'static str>,
    /// The file's key that turns all hooks off.
    pub off_key: Option<&'static str>,
    /// The file's key for the variables that hooks get.
    pub environment_key: Option<&'static str>,
    /// The file's key for the enabled plugins, if our plugin is for this agent.
    pub plugins_key: Option<&'static str>,
    pub retention: Option<Retention>,
}

impl Hooks {
    /// An agent with no special needs, for a description to start from.
    pub const BASIC: Self = Self {
        file: "hooks.json",
        layout: Layout::GROUPED,
        events: &[],
        newer_event: None,
        recall_event: None,
        is_approved: None,
        git_bash_variable: None,
        off_key: None,
        environment_key: None,
        plugins_key: None,
        retention: None,
    };
}

/// The shape of a JSON file that lists entries under `hooks.<event>`.
pub struct Layout {
    /// What a new file starts as.
    pub blank: &'static str,
    /// The file is sessnote's own, so it needs no backup and goes with its last hook.
    pub is_own_file: bool,
    /// An event lists groups, and each group lists its entries under `hooks`.
    pub has_groups: bool,
    /// An entry's key for its shell line on this system.
    pub command_key: &'static str,
    pub timeout_key: &'static str,
}

impl Layout {
    /// `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "…", "timeout": 10}]}]}}`
    pub const GROUPED: Self = Self {
        blank: "{}\n",
        is_own_file: false,
        has_groups: true,
        command_key: "command",
        timeout_key: "timeout",
    };
}

/// An event that is good to have, but whose mere name makes an old client ignore the whole file.
pub struct NewerEvent {
    pub event: Event,
    /// Whether the clients in use accept it, judging by the sessions in the agent's folder.
    /// `None` if those do not tell.
    pub is_tolerated: fn(&Path) -> Option<bool>,
}

/// How long an agent keeps a transcript.
pub struct Retention {
    /// The file's key for the number of days.
    pub key: &'static str,
    pub default_days: u64,
}
