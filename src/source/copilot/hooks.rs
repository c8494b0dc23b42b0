//! Describes the file that makes Copilot CLI run sessnote as a hook.

use std::path::Path;

use crate::source::hooks::{
    self, CommandHooks, HookKind, HookLayout, Hooks, ListedHook, Obstacle, on,
};

/// Copilot loads every file in its `hooks` folder, so sessnote has a file of its own there. The
/// events are registered under Claude Code's names for them, such as `Stop`, because Copilot then
/// sends the hook JSON with Claude Code's field names.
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
        // Each event comes with its timeout in seconds.
        events: &[on("Stop", 10), on("SessionEnd", 10)],
        ..CommandHooks::BASIC
    }),
    has_plugin: hooks::settings_enable_our_plugin,
    obstacle,
    // Copilot does not show a hook's `systemMessage`, so a progress message is printed instead.
    user_message: |text| serde_json::json!({ "type": "progress", "message": text }),
    payloads_have_time: true,
    ..Hooks::BASIC
};

/// Returns an obstacle if a settings or hook file in `home`, Copilot's folder, sets
/// `disableAllHooks`. sessnote's hook file is checked only if it has entries, which `our_hooks`
/// lists.
fn obstacle(home: &Path, our_hooks: &[ListedHook]) -> Option<Obstacle> {
    // Older versions of Copilot keep the user's settings in `config.json`.
    let mut files = vec!["settings.json", "config.json"];
    if !our_hooks.is_empty() {
        files.push(HOOKS.file);
    }
    files.into_iter().find_map(|file| hooks::all_hooks_disabled_in(home.join(file)))
}
