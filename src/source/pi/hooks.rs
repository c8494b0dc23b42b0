//! Describes how Pi is made to call sessnote. Pi cannot run a shell command as a hook, so sessnote
//! installs a JavaScript extension that runs `sessnote hook`.

use crate::source::hooks::{HookKind, Hooks};

pub const HOOKS: Hooks = Hooks {
    file: "extensions/sessnote.js",
    kind: HookKind::Extension(include_str!("extension.js")),
    ..Hooks::BASIC
};
