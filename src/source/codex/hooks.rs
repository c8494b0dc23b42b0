//! Describes Codex's hooks, and reads from `config.toml` whether Codex will run them.
//!
//! The user must approve each hook. Codex records the approval in a table such as
//! `[hooks.state."/home/dev/.codex/hooks.json:stop:0:0"]`. The table's name gives the position of
//! the hook's entry (file, event, group, index), and the table holds a hash of the entry. So
//! changing or moving an entry voids its approval.
//!
//! `home` is Codex's folder, usually `~/.codex`.

use std::path::Path;

use serde_json::json;
use sha2::{Digest, Sha256};
use toml_edit::{DocumentMut, Item};

use crate::files;
use crate::source::hooks::{self, CommandHooks, HookKind, Hooks, ListedHook, Obstacle, on};

pub const HOOKS: Hooks = Hooks {
    kind: HookKind::Commands(&CommandHooks {
        // Each event comes with its timeout in seconds.
        events: &[
            on("Stop", 10),
            on("Interrupt", MAX_SHORT_TIMEOUT),
            on("SessionEnd", MAX_SHORT_TIMEOUT),
        ],
        ..CommandHooks::BASIC
    }),
    has_plugin,
    obstacle,
    ..Hooks::BASIC
};

const CONFIG: &str = "config.toml";
/// Codex lets a hook for `Interrupt` or `SessionEnd` run for at most this many seconds.
const MAX_SHORT_TIMEOUT: u32 = 3;

/// What Codex has recorded about one hook.
struct Approval<'a> {
    /// The table's name under `hooks.state`, such as `/home/dev/.codex/hooks.json:stop:0:0`.
    key: &'a str,
    /// The hash of the entry as the user approved it, or `None` if the user has not approved it.
    hash: Option<&'a str>,
    is_enabled: bool,
}

/// Tells whether sessnote's plugin is installed in Codex and enabled.
fn has_plugin(home: &Path) -> bool {
    let config = read_config(home);
    let Some(plugins) = config.get("plugins").and_then(Item::as_table_like) else { return false };
    plugins.iter().any(|(name, plugin)| hooks::is_our_plugin(name) && !is_false(plugin, "enabled"))
}

/// Returns a reason why Codex would skip any of sessnote's hooks, if there is one. `our_hooks` are
/// sessnote's entries in `hooks.json`. If there are none, the plugin's hooks are checked instead.
fn obstacle(home: &Path, our_hooks: &[ListedHook]) -> Option<Obstacle> {
    let config = read_config(home);
    let features = config.get("features").unwrap_or(&Item::None);
    if is_false(features, "hooks") {
        return Some(switched_off("features.hooks = false".to_owned(), home));
    }
    let approvals = approvals(&config);
    if our_hooks.is_empty() {
        if is_false(features, "plugins") {
            return Some(switched_off("features.plugins = false".to_owned(), home));
        }
        return obstacle_to_plugin(&approvals, home);
    }
    let obstacles = our_hooks.iter().filter_map(|hook| obstacle_to(hook, &approvals, home));
    // `NotApproved` is reported only if there is no other obstacle (`false` sorts first).
    obstacles.min_by_key(|obstacle| *obstacle == Obstacle::NotApproved)
}

/// Returns the reason why Codex would skip one entry of `hooks.json`, if there is one.
fn obstacle_to(hook: &ListedHook, approvals: &[Approval<'_>], home: &Path) -> Option<Obstacle> {
    let hash = hash_of(hook);
    let at_position = approvals.iter().find(|approval| approval.is_for(hook, home));
    if let Some(approval) = at_position.filter(|approval| !approval.is_enabled) {
        return Some(approval.switched_off(home));
    }
    let has_moved = approvals.iter().any(|approval| approval.hash == Some(&hash));
    match at_position.and_then(|approval| approval.hash) {
        Some(approved) if approved == hash => None,
        Some(_) => Some(Obstacle::ApprovalVoided),
        None if has_moved => Some(Obstacle::ApprovalVoided),
        None => Some(Obstacle::NotApproved),
    }
}

/// Returns an obstacle unless the `Stop` hook of sessnote's plugin is approved and enabled. The
/// hash is not compared, because Codex's hash for a plugin also covers the plugin's files.
fn obstacle_to_plugin(approvals: &[Approval<'_>], home: &Path) -> Option<Obstacle> {
    let stop = approvals
        .iter()
        .find(|approval| hooks::is_our_plugin(approval.key) && approval.key.contains(":stop:"));
    match stop {
        Some(approval) if !approval.is_enabled => Some(approval.switched_off(home)),
        Some(approval) if approval.hash.is_some() => None,
        _ => Some(Obstacle::NotApproved),
    }
}

impl Approval<'_> {
    /// Tells whether the approval's key names the position of `hook` in `hooks.json`.
    fn is_for(&self, hook: &ListedHook, home: &Path) -> bool {
        let position = format!(":{}:{}:{}", snake_case(&hook.event), hook.group, hook.index);
        let Some(file) = self.key.strip_suffix(&position) else { return false };
        same_file::is_same_file(file, home.join(HOOKS.file)).unwrap_or(false)
    }

    /// Returns the obstacle to report when this approval has `enabled = false`.
    fn switched_off(&self, home: &Path) -> Obstacle {
        switched_off(format!("enabled = false under [hooks.state.\"{}\"]", self.key), home)
    }
}

fn approvals(config: &DocumentMut) -> Vec<Approval<'_>> {
    let state = config.get("hooks").and_then(|hooks| hooks.get("state"));
    let Some(tables) = state.and_then(Item::as_table_like) else { return Vec::new() };
    let mut approvals = Vec::new();
    for (key, table) in tables.iter() {
        let hash = table.get("trusted_hash").and_then(Item::as_str);
        approvals.push(Approval { key, hash, is_enabled: !is_false(table, "enabled") });
    }
    approvals
}

/// Hashes an entry as Codex does: as compact JSON with sorted keys, and with defaults filled in.
fn hash_of(hook: &ListedHook) -> String {
    let fields = &hook.fields;
    let timeout = fields["timeout"].as_u64();
    // Codex's default timeout is 1 second for these two events, and 600 seconds for the others.
    let timeout = match hook.event.as_str() {
        "Interrupt" | "SessionEnd" => timeout.unwrap_or(1).min(MAX_SHORT_TIMEOUT.into()),
        _ => timeout.unwrap_or(600),
    };
    let mut entry = json!({
        "async": fields["async"] == true,
        "command": fields["command"],
        "timeout": timeout,
        "type": "command",
    });
    if fields["statusMessage"].is_string() {
        entry["statusMessage"] = fields["statusMessage"].clone();
    }
    entry.sort_all_objects();
    let identity = json!({ "event_name": snake_case(&hook.event), "hooks": [entry] });
    let digest = Sha256::digest(identity.to_string());
    let digits: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{digits}")
}

/// Turns `SessionEnd` into `session_end`.
fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// Returns an obstacle which says that `setting` in `config.toml` turns the hooks off.
fn switched_off(setting: String, home: &Path) -> Obstacle {
    Obstacle::SwitchedOff { setting, file: home.join(CONFIG) }
}

/// Tells whether `key` is set to `false`. A missing key does not count as `false`.
fn is_false(table: &Item, key: &str) -> bool {
    table.get(key).and_then(Item::as_bool) == Some(false)
}

/// Reads `config.toml`. A missing or broken file reads as an empty document.
fn read_config(home: &Path) -> DocumentMut {
    let Ok(Some(text)) = files::read_settings(&home.join(CONFIG)) else {
        return DocumentMut::new();
    };
    text.parse().unwrap_or_default()
}

/// The expected values are the first digits of the hashes that Codex 0.177.3 gives these entries.
#[cfg(test)]
#[test]
fn an_entry_is_hashed_as_codex_hashes_it() {
    for (event, fields, hash_start) in [
        ("Stop", json!({ "command": "a hook" }), "092ea69a49d3"),
        (
            "Stop",
            json!({ "command": "b hook", "timeout": 7, "statusMessage": "hi" }),
            "54cc09f1c963",
        ),
        ("Interrupt", json!({ "command": "a hook", "timeout": 10 }), "fcc71554147c"),
        ("SessionEnd", json!({ "command": "a hook" }), "ea91e1dbb281"),
    ] {
        let hash = hash_of(&ListedHook { event: event.to_owned(), group: 0, index: 0, fields });
        assert!(hash.starts_with(&format!("sha256:{hash_start}")), "{event}: {hash}");
    }
}
