//! Describes our hook in Pi. Pi runs no commands as hooks, so an extension calls sessnote.

use crate::source::hooks::{HookKind, Hooks};

pub const HOOKS: Hooks = Hooks {
    file: "extensions/sessnote.js",
    kind: HookKind::Extension(include_str!("extension.js")),
    ..Hooks::BASIC
};
