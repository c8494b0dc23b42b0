//! Reads an agent's JSON file of command hooks, and finds our entries in it.
//!
//! An entry is recognised by parsing its command, so `echo sessnote hook` is not taken for ours.
//! The methods that change the file are in `editing`.

mod editing;
mod recognise;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstNode, CstObject, CstRootNode};
use serde_json::Value;

pub use self::recognise::ProgramLocation;
use super::shell_line::{ShellLine, SimpleCommand};
use super::{FileEdit, programs};
use crate::config::{self, DISABLE_VARIABLE, Settings, VAULT_VARIABLE};
use crate::source::hooks::{CommandHooks, ListedHook, Subscription};

/// The Python script that sessnote replaces.
pub const OLD_SCRIPT: &str = "save_session_to_obsidian.py";

pub struct HookFile<'a> {
    pub format: &'static CommandHooks,
    settings: &'a Settings,
    edit: FileEdit,
    /// The file as a syntax tree, with the changes that are planned so far.
    root: CstRootNode,
    /// The file as it was read.
    value: Value,
}

/// One shell line that an event runs.
pub struct HookEntry {
    pub listed: ListedHook,
    pub line: ShellLine,
    /// The command in that line that runs our hook.
    pub our_command: Option<SimpleCommand>,
    node: CstObject,
}

impl HookEntry {
    pub fn event(&self) -> &str {
        &self.listed.event
    }

    /// Tells whether the hook has a list of arguments, so that the agent starts it without a shell.
    pub fn has_args(&self) -> bool {
        self.listed.fields["args"].is_array()
    }

    pub fn old_script(&self) -> Option<&SimpleCommand> {
        self.line.commands.iter().find(|command| command.is_old_script())
    }

    /// Tells whether the line is sessnote's path and at most `hook`, as `install` writes it.
    fn is_plain(&self) -> bool {
        let Some(command) = &self.our_command else { return false };
        let text = self.line.text.trim_start_matches(['&', ' ']);
        let Some(rest) = text.strip_prefix(&command.program.raw) else { return false };
        matches!(rest.trim(), "" | "hook")
    }
}

impl<'a> HookFile<'a> {
    /// A file that does not exist reads as a blank one.
    pub fn read(
        path: &Path,
        format: &'static CommandHooks,
        settings: &'a Settings,
    ) -> Result<Self> {
        let edit = FileEdit::read(path)?;
        let path = edit.path.display();
        let text = match edit.old.as_deref() {
            Some(text) if !text.trim().is_empty() => text,
            _ => format.layout.blank,
        };
        let not_json =
            format!("{path} is not valid JSON, so it was left untouched; fix it and try again");
        let value: Value = serde_json::from_str(text).context(not_json.clone())?;
        let root = CstRootNode::parse(text, &ParseOptions::default()).context(not_json)?;
        if !value.is_object() {
            bail!("{path} does not hold a JSON object, so it was left untouched");
        }
        let file = Self { format, settings, edit, root, value };
        match file.repeated_key() {
            Some(key) => Err(file.refusal(&format!("the key \"{key}\" is repeated"))),
            None => Ok(file),
        }
    }

    /// Finds a key that we edit and that occurs twice. The agent reads only the last one, so an
    /// edit to the first would be lost, and removing the last would activate the first.
    fn repeated_key(&self) -> Option<String> {
        let root = self.root.object_value()?;
        let retention_key = self.format.retention.as_ref().map(|retention| retention.key);
        for key in repeated_keys(&root) {
            if key == "hooks" || Some(key.as_str()) == retention_key {
                return Some(key);
            }
        }
        repeated_key_below(&root.get("hooks")?.value()?)
    }

    fn refusal(&self, fault: &str) -> anyhow::Error {
        let path = self.path().display();
        anyhow!("in {path}, {fault}, so the file was left untouched; fix it and try again")
    }

    pub fn path(&self) -> &Path {
        &self.edit.path
    }

    /// Lists every command hook, under every event.
    pub fn entries(&self) -> Vec<HookEntry> {
        let mut entries = Vec::new();
        let Some(hooks) = self.root.object_value().and_then(|root| root.object_value("hooks"))
        else {
            return entries;
        };
        for property in hooks.properties() {
            let Some(event) = property.decoded_name() else { continue };
            let Some(list) = property.array_value() else { continue };
            for (group, nodes) in self.groups(list.elements()).iter().enumerate() {
                for (index, node) in nodes.iter().enumerate() {
                    let fields = node.to_serde_value().unwrap_or_default();
                    let listed = ListedHook { event: event.clone(), group, index, fields };
                    entries.extend(self.entry(listed, node));
                }
            }
        }
        entries
    }

    /// Splits an event's list into groups of entries. In a layout without groups, all are in one.
    fn groups(&self, list: Vec<CstNode>) -> Vec<Vec<CstNode>> {
        if !self.format.layout.has_groups {
            return vec![list];
        }
        let mut groups = Vec::new();
        for group in list {
            let entries = group.as_object().and_then(|group| group.array_value("hooks"));
            groups.push(entries.map(|entries| entries.elements()).unwrap_or_default());
        }
        groups
    }

    fn entry(&self, listed: ListedHook, node: &CstNode) -> Option<HookEntry> {
        let mut text = listed.fields[self.format.layout.command_key].as_str()?.to_owned();
        // A program with a list of arguments is read as the line that would do the same.
        if let Some(arguments) = listed.fields["args"].as_array() {
            let mut words = vec![text.as_str()];
            words.extend(arguments.iter().filter_map(Value::as_str));
            text = shlex::try_join(words).ok()?;
        }
        let line = ShellLine::parse(&text);
        let dirs = &self.settings.dirs;
        let our_command = line.commands.iter().find(|command| command.is_our_hook(dirs)).cloned();
        Some(HookEntry { listed, line, our_command, node: node.as_object()? })
    }

    /// Lists the entries that run our hook.
    pub fn our_entries(&self) -> Vec<HookEntry> {
        let mut entries = self.entries();
        entries.retain(|entry| entry.our_command.is_some());
        entries
    }

    pub fn is_registered_for(&self, event: &str) -> bool {
        self.our_entries().iter().any(|entry| entry.event() == event)
    }

    /// Lists the entries that run sessnote for any purpose, such as `sessnote backfill`.
    pub fn entries_that_run_sessnote(&self) -> Vec<HookEntry> {
        let mut entries = self.entries();
        entries.retain(|entry| entry.our_command.is_some() || self.names_sessnote(&entry.line));
        entries
    }

    fn names_sessnote(&self, line: &ShellLine) -> bool {
        let dirs = &self.settings.dirs;
        line.commands.iter().any(|command| programs::has_our_name(&command.program.text, dirs))
    }

    /// Lists our entries that export the same event to the same vault as another. Of two such
    /// entries, the one that the user has adapted less is the duplicate.
    pub fn duplicates(&self) -> Vec<HookEntry> {
        let mut entries = self.our_entries();
        entries.sort_by_key(|entry| (entry.line.does_one_thing(), entry.is_plain()));
        let mut seen = HashSet::new();
        let mut duplicates = Vec::new();
        for entry in entries {
            let vault = entry.our_command.as_ref().and_then(SimpleCommand::own_vault);
            if !seen.insert((entry.event().to_owned(), vault)) {
                duplicates.push(entry);
            }
        }
        duplicates
    }

    /// Lists the events that must be registered.
    pub fn required_events(&self, recall: bool) -> Vec<Subscription> {
        let mut events = self.format.events.to_vec();
        if recall {
            events.extend(self.format.recall_event);
        }
        events
    }

    /// Returns for how many days the agent keeps a transcript, or `None` if it deletes none.
    pub fn retention_days(&self) -> Option<u64> {
        let retention = self.format.retention.as_ref()?;
        Some(self.value[retention.key].as_u64().unwrap_or(retention.default_days))
    }

    /// Returns the key under which this file sets the variable that turns our hook off, if it does.
    pub fn disabling_variable(&self) -> Option<String> {
        let variable = self.variable(DISABLE_VARIABLE)?;
        if config::is_on(variable.value) { Some(variable.key) } else { None }
    }

    /// Returns the variable that gives the hook another vault than the one in force here.
    pub fn other_vault(&self) -> Option<HookVariable<'_>> {
        let variable = self.variable(VAULT_VARIABLE);
        variable.filter(|variable| self.settings.is_another_vault(Path::new(variable.value)))
    }

    pub fn variable(&self, name: &str) -> Option<HookVariable<'_>> {
        let key = self.format.environment_key?;
        Some(HookVariable { key: format!("{key}.{name}"), value: self.value[key][name].as_str()? })
    }
}

/// A variable that a hook file gives its hooks.
pub struct HookVariable<'a> {
    /// Where the file sets it, as in `env.OBSIDIAN_VAULT_DIR`.
    pub key: String,
    pub value: &'a str,
}

fn repeated_keys(object: &CstObject) -> Vec<String> {
    let mut seen = HashSet::new();
    let keys = object.properties().into_iter().filter_map(|property| property.decoded_name());
    keys.filter(|key| !seen.insert(key.clone())).collect()
}

fn repeated_key_below(node: &CstNode) -> Option<String> {
    if let Some(object) = node.as_object()
        && let Some(key) = repeated_keys(&object).pop()
    {
        return Some(key);
    }
    node.children().iter().find_map(repeated_key_below)
}
