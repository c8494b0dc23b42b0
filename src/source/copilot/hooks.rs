//! Describes Copilot's hook file.

use std::path::Path;

use crate::source::hooks::{
    self, CommandHooks, HookKind, HookLayout, Hooks, ListedHook, Obstacle, on,
};

/// Copilot loads every file in its `hooks` folder. Events that have Claude Code's names get a
/// payload with that client's field names.
pub const HOOKS: Hooks = Hooks {
    file: "hooks/sessnote.json",
    kind: HookKind::Commands(&CommandHooks {
        layout: HookLayout {
            blank: "{\n  \"version\": 1\n}\n",
            is_own_file: true,
            has_groups: false,
            command_key: if cfg!(windows) { "powershell" } else { "bash" },
            timeout_key: "timeoutSec",
        },
        events: &[on("Stop", 10), on("SessionEnd", 10)],
        ..CommandHooks::BASIC
    }),
    has_plugin: hooks::settings_enable_our_plugin,
    obstacle,
    // Copilot does not show a `systemMessage`, so a progress message is used.
    user_message: |text| serde_json::json!({ "type": "progress", "message": text }),
    payloads_have_time: true,
    ..Hooks::BASIC
};

fn obstacle(home: &Path, ours: &[ListedHook]) -> Option<Obstacle> {
    // Older clients keep the user's settings in `config.json`.
    let mut files = vec!["settings.json", "config.json"];
    if !ours.is_empty() {
        files.push(HOOKS.file);
    }
    files.into_iter().find_map(|file| hooks::all_hooks_disabled_in(home.join(file)))
}
