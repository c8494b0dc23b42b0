//! Describes how an agent is made to call sessnote. A hook is a command that the agent runs at an
//! event, such as the end of a turn. The agent's folder is where it keeps its settings, such as
//! `~/.codex`.
//!
//! The `install`, `uninstall` and `doctor` commands work from this description alone, so they need
//! no code for any particular agent.

use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use crate::files;

/// How one agent registers and runs hooks.
pub struct Hooks {
    /// The file that registers sessnote's hook, relative to the agent's folder.
    pub file: &'static str,
    pub kind: HookKind,
    /// The folder in which the agent looks for skills, relative to the agent's folder.
    pub skills_folder: &'static str,
    /// Tells whether sessnote's plugin is enabled. The argument is the agent's folder.
    pub has_plugin: fn(&Path) -> bool,
    /// Returns the reason why the agent would skip sessnote's registered hook, if there is one. The
    /// arguments are the agent's folder and sessnote's entries in `file`. There are no entries if a
    /// plugin or an extension calls sessnote.
    pub obstacle: fn(&Path, &[ListedHook]) -> Option<Obstacle>,
    /// Builds the line of JSON that a hook prints to have the agent show a message to the user.
    pub user_message: fn(&str) -> Value,
    /// Whether the JSON that the agent sends to a hook has a `timestamp`. That field identifies the
    /// agent when the JSON names no transcript.
    pub payloads_have_time: bool,
}

impl Hooks {
    /// The defaults, which each agent overrides as needed with `..Hooks::BASIC`.
    pub const BASIC: Self = Self {
        file: "hooks.json",
        kind: HookKind::Commands(&CommandHooks::BASIC),
        skills_folder: "skills",
        has_plugin: |_| false,
        obstacle: |_, _| None,
        user_message: |text| serde_json::json!({ "systemMessage": text }),
        payloads_have_time: false,
    };

    /// Returns the setting for how long the agent keeps transcripts, or `None` if sessnote knows of
    /// no such setting. It knows of none for any agent that uses an extension.
    pub fn retention(&self) -> Option<&'static Retention> {
        match self.kind {
            HookKind::Commands(commands) => commands.retention.as_ref(),
            HookKind::Extension(_) => None,
        }
    }
}

/// The format of the file that registers the hook.
#[derive(Clone, Copy)]
pub enum HookKind {
    /// The file is JSON, and lists the shell commands that each event runs.
    Commands(&'static CommandHooks),
    /// The file is a JavaScript module with this text. `install` replaces `"{program}"`, which
    /// must occur once, with the path of sessnote.
    Extension(&'static str),
}

/// Describes a JSON file that lists commands under `hooks.<event>`.
pub struct CommandHooks {
    pub layout: HookLayout,
    /// The events at which sessnote must run in order to keep a session's note up to date.
    pub events: &'static [Subscription],
    pub newer_event: Option<NewerEvent>,
    /// The event at which the agent passes a hook's output to the model. It is registered only if
    /// the user turns on recall, which gives a new session a digest of earlier sessions.
    pub recall_event: Option<Subscription>,
    /// The name of the environment variable that holds Git Bash's path, for an agent that on
    /// Windows runs hooks in Git Bash in preference to PowerShell.
    pub git_bash_variable: Option<&'static str>,
    /// The key, such as `env`, under which the file sets environment variables for hooks.
    pub environment_key: Option<&'static str>,
    /// The agent's setting for how long it keeps transcripts, or `None` if sessnote knows of none.
    pub retention: Option<Retention>,
}

impl CommandHooks {
    /// The defaults, which each agent overrides as needed with `..CommandHooks::BASIC`.
    pub const BASIC: Self = Self {
        layout: HookLayout::GROUPED,
        events: &[],
        newer_event: None,
        recall_event: None,
        git_bash_variable: None,
        environment_key: None,
        retention: None,
    };
}

/// An event at which sessnote's hook runs, and how long the agent lets the hook take.
#[derive(Clone, Copy)]
pub struct Subscription {
    pub event: &'static str,
    pub timeout_seconds: u32,
}

/// Returns a subscription to `event`. The short name keeps lists of events readable.
pub const fn on(event: &'static str, timeout_seconds: u32) -> Subscription {
    Subscription { event, timeout_seconds }
}

/// The shape of a JSON hook file. An entry is the object that gives one command and its timeout.
pub struct HookLayout {
    /// The content of a new file, before any hook is added.
    pub blank: &'static str,
    /// Whether the file holds only sessnote's hooks. Such a file needs no backup, and is deleted
    /// when its last hook is removed.
    pub is_own_file: bool,
    /// Whether each event lists groups that list entries under `hooks`, as in [`Self::GROUPED`].
    /// Otherwise each event lists its entries directly.
    pub has_groups: bool,
    /// The key under which an entry holds its shell command on this operating system.
    pub command_key: &'static str,
    /// The key under which an entry holds its timeout in seconds.
    pub timeout_key: &'static str,
}

impl HookLayout {
    /// `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "…", "timeout": 10}]}]}}`
    pub const GROUPED: Self = Self {
        blank: "{}\n",
        is_own_file: false,
        has_groups: true,
        command_key: "command",
        timeout_key: "timeout",
    };
}

/// An optional event that only newer versions of the agent know. An older version ignores the whole
/// hook file if the file names this event.
pub struct NewerEvent {
    pub subscription: Subscription,
    /// Tells whether the versions in use accept the event, judging by the sessions in the agent's
    /// folder, which is the argument. Returns `None` if the sessions show no version.
    pub is_tolerated: fn(&Path) -> Option<bool>,
}

/// The setting for how long an agent keeps a transcript.
pub struct Retention {
    /// The hook file's key for the number of days.
    pub key: &'static str,
    /// The number of days if the file does not set `key`.
    pub default_days: u64,
}

/// An entry of a hook file, as the agent reads it.
#[derive(Clone)]
pub struct ListedHook {
    pub event: String,
    /// The index of the entry's group in the event's list. In a file without groups, the whole list
    /// counts as group 0.
    pub group: usize,
    /// The index of the entry within its group, or within the event's list if there are no groups.
    pub index: usize,
    /// The entry's JSON object, with its command and its timeout.
    pub fields: Value,
}

/// A reason why an agent silently skips a registered hook.
#[derive(Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// `setting` in `file` turns the hook off.
    SwitchedOff { setting: String, file: PathBuf },
    /// The agent asks its user to approve each hook, and one of sessnote's is not approved yet.
    NotApproved,
    /// The user approved a hook of sessnote's, but its entry has since been changed or moved.
    ApprovalVoided,
}

/// Tells whether a plugin's name, such as `sessnote@marketplace`, is that of sessnote's plugin.
pub fn is_our_plugin(name: &str) -> bool {
    name.split('@').next() == Some("sessnote")
}

/// Tells whether `enabledPlugins` in the agent's `settings.json` enables sessnote's plugin. `home`
/// is the agent's folder.
pub fn settings_enable_our_plugin(home: &Path) -> bool {
    let settings = read_json(&home.join("settings.json"));
    let Some(plugins) = settings["enabledPlugins"].as_object() else { return false };
    plugins.iter().any(|(name, is_enabled)| is_our_plugin(name) && *is_enabled == true)
}

/// Returns an obstacle if this JSON file sets `disableAllHooks` to `true`.
pub fn all_hooks_disabled_in(file: PathBuf) -> Option<Obstacle> {
    const SETTING: &str = "disableAllHooks";
    if read_json(&file)[SETTING] != true {
        return None;
    }
    Some(Obstacle::SwitchedOff { setting: SETTING.to_owned(), file })
}

/// Reads a JSON file that may have comments. A missing or broken one reads as `null`.
pub fn read_json(path: &Path) -> Value {
    let Ok(Some(text)) = files::read_settings(path) else { return Value::Null };
    let Ok(root) = CstRootNode::parse(&text, &ParseOptions::default()) else { return Value::Null };
    root.to_serde_value().unwrap_or_default()
}
