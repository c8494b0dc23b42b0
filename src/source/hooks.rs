//! Describes how an agent is made to call sessnote.
//!
//! `install`, `uninstall` and `doctor` work from this description alone, so they name no agent.

use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use crate::files;

pub struct Hooks {
    /// The file that registers our hook, relative to the agent's folder.
    pub file: &'static str,
    pub kind: HookKind,
    /// The folder in which the agent looks for skills, relative to its own.
    pub skills_folder: &'static str,
    /// Tells whether our plugin is enabled. It is given the agent's folder.
    pub has_plugin: fn(&Path) -> bool,
    /// Finds what makes the agent skip a hook that is registered. It is given the agent's folder
    /// and our entries in its hook file, of which there are none under a plugin or an extension.
    pub obstacle: fn(&Path, &[ListedHook]) -> Option<Obstacle>,
    /// Builds the line of JSON that a hook prints to have the agent show a message to the user.
    pub user_message: fn(&str) -> Value,
    /// The JSON that the agent sends to a hook has a `timestamp`. That identifies the agent when
    /// the JSON names no transcript.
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

    /// Returns how long the agent keeps a transcript. `None` means that it deletes none.
    pub fn retention(&self) -> Option<&'static Retention> {
        match self.kind {
            HookKind::Commands(commands) => commands.retention.as_ref(),
            HookKind::Extension(_) => None,
        }
    }
}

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
    /// The events that an export needs.
    pub events: &'static [Subscription],
    pub newer_event: Option<NewerEvent>,
    /// The event at which a hook's output is given to the model.
    pub recall_event: Option<Subscription>,
    /// The variable with Git Bash's path, if the agent prefers that to PowerShell on Windows.
    pub git_bash_variable: Option<&'static str>,
    /// The file's key for the variables that hooks get.
    pub environment_key: Option<&'static str>,
    pub retention: Option<Retention>,
}

impl CommandHooks {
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

/// An event at which our hook runs, and how long the agent lets it take.
#[derive(Clone, Copy)]
pub struct Subscription {
    pub event: &'static str,
    pub timeout_seconds: u32,
}

pub const fn on(event: &'static str, timeout_seconds: u32) -> Subscription {
    Subscription { event, timeout_seconds }
}

pub struct HookLayout {
    /// The text that a new file starts with.
    pub blank: &'static str,
    /// The file is sessnote's own, so it needs no backup and is deleted with its last hook.
    pub is_own_file: bool,
    /// An event lists groups, and each group lists its entries under `hooks`.
    pub has_groups: bool,
    /// An entry's key for its shell line on this system.
    pub command_key: &'static str,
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

/// An optional event whose name makes an old version of the agent ignore the whole hook file.
pub struct NewerEvent {
    pub subscription: Subscription,
    /// Tells whether the versions in use accept the event, judging by the sessions in the agent's
    /// folder. It returns `None` if the sessions show no version.
    pub is_tolerated: fn(&Path) -> Option<bool>,
}

/// The setting for how long an agent keeps a transcript.
pub struct Retention {
    /// The hook file's key for the number of days.
    pub key: &'static str,
    pub default_days: u64,
}

/// An entry of a hook file, as the agent reads it.
#[derive(Clone)]
pub struct ListedHook {
    pub event: String,
    /// The position of its group under the event.
    pub group: usize,
    /// Its position in that group.
    pub index: usize,
    pub fields: Value,
}

/// A reason why an agent silently skips a registered hook.
#[derive(Debug, PartialEq, Eq)]
pub enum Obstacle {
    SwitchedOff {
        setting: String,
        file: PathBuf,
    },
    /// The agent asks its user to approve each hook, and has no answer for one of ours yet.
    NotApproved,
    /// The user approved a hook of ours, which has since been changed or moved.
    ApprovalVoided,
}

/// Tells whether a plugin's name, such as `sessnote@marketplace`, is ours.
pub fn is_our_plugin(name: &str) -> bool {
    name.split('@').next() == Some("sessnote")
}

/// Tells whether `enabledPlugins` in the agent's `settings.json` enables our plugin.
pub fn settings_enable_our_plugin(home: &Path) -> bool {
    let settings = read_json(&home.join("settings.json"));
    let Some(plugins) = settings["enabledPlugins"].as_object() else { return false };
    plugins.iter().any(|(name, is_enabled)| is_our_plugin(name) && *is_enabled == true)
}

/// Returns an obstacle if this JSON file sets `disableAllHooks`.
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
