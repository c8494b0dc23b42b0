//! Reads an agent's hook file, the JSON file that lists the shell lines to run at each event. An
//! entry is one such line, and "our" entries are those that run `sessnote hook`.
//!
//! An entry is recognised by parsing its line, so `echo sessnote hook` does not count as ours. The
//! methods that change the file are in `editing`.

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
    /// How this agent lays out its hook file, and which events it has.
    pub format: &'static CommandHooks,
    settings: &'a Settings,
    /// The file's path and original text, and the descriptions of the changes planned so far.
    edit: FileEdit,
    /// The file as a syntax tree, with the changes that are planned so far.
    root: CstRootNode,
    /// The file's JSON as it was read, without the planned changes.
    original: Value,
}

/// One shell line that the agent runs at an event.
pub struct HookEntry {
    /// The entry's event, its position under that event, and its JSON fields.
    pub listed: ListedHook,
    pub line: ShellLine,
    /// The command in `line` that runs `sessnote hook`, if there is one.
    pub our_command: Option<SimpleCommand>,
    /// The entry's object in the file's syntax tree.
    node: CstObject,
}

impl HookEntry {
    pub fn event(&self) -> &str {
        &self.listed.event
    }

    /// Tells whether the entry has an `args` list, in which case the agent starts it without a
    /// shell.
    pub fn has_args(&self) -> bool {
        self.listed.fields["args"].is_array()
    }

    /// Returns the command in the line that runs [`OLD_SCRIPT`], if there is one.
    pub fn old_script(&self) -> Option<&SimpleCommand> {
        self.line.commands.iter().find(|command| command.is_old_script())
    }

    /// Tells whether the line is only sessnote's path, alone or followed by `hook`. A leading `&`,
    /// which PowerShell needs, is ignored.
    fn is_uncustomised(&self) -> bool {
        let Some(command) = &self.our_command else { return false };
        let text = self.line.text.trim_start_matches(['&', ' ']);
        let Some(rest) = text.strip_prefix(&command.program.raw) else { return false };
        matches!(rest.trim(), "" | "hook")
    }
}

impl<'a> HookFile<'a> {
    /// Reads and parses a hook file. A missing or empty file is read as one without hooks.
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
        let file = Self { format, settings, edit, root, original: value };
        match file.repeated_key() {
            Some(key) => Err(file.untouched_error(&format!("the key \"{key}\" is repeated"))),
            None => Ok(file),
        }
    }

    /// Finds a key that occurs twice in one object, in the parts of the file that sessnote edits.
    /// The agent reads only the last occurrence. So an edit to the first occurrence would have no
    /// effect, and removing the last would activate the first.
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

    /// Builds the error that says that the file was left untouched because of `fault`.
    fn untouched_error(&self, fault: &str) -> anyhow::Error {
        let path = self.path().display();
        anyhow!("in {path}, {fault}, so the file was left untouched; fix it and try again")
    }

    pub fn path(&self) -> &Path {
        &self.edit.path
    }

    /// Lists the entries of every event, including those that do not run sessnote.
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
                    entries.extend(self.parse_entry(listed, node));
                }
            }
        }
        entries
    }

    /// Splits an event's list into groups of entries. Some agents nest the entries in groups, as in
    /// `[{"hooks": [entry, entry]}]`. For any other agent, the whole list is one group.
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

    /// Parses an entry's shell line. Returns `None` if the entry has no command.
    fn parse_entry(&self, listed: ListedHook, node: &CstNode) -> Option<HookEntry> {
        let mut text = listed.fields[self.format.layout.command_key].as_str()?.to_owned();
        // An entry with a program and an `args` list is turned into the equivalent shell line.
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

    /// Lists the entries that run `sessnote hook`.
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

    /// Tells whether any program in the line has a file name that sessnote goes by.
    fn names_sessnote(&self, line: &ShellLine) -> bool {
        let dirs = &self.settings.dirs;
        line.commands.iter().any(|command| programs::has_our_name(&command.program.text, dirs))
    }

    /// Lists our entries that are redundant, because another entry has the same event and the same
    /// vault. Of such entries, the one that the user has customised most is not listed.
    pub fn duplicates(&self) -> Vec<HookEntry> {
        let mut entries = self.our_entries();
        entries.sort_by_key(|entry| (entry.line.runs_one_command(), entry.is_uncustomised()));
        let mut seen = HashSet::new();
        let mut duplicates = Vec::new();
        for entry in entries {
            let vault = entry.our_command.as_ref().and_then(SimpleCommand::explicit_vault);
            if !seen.insert((entry.event().to_owned(), vault)) {
                duplicates.push(entry);
            }
        }
        duplicates
    }

    /// Lists the events at which the hook must run. `recall` is the setting that gives each new
    /// session a digest of earlier notes, which needs one more event.
    pub fn required_events(&self, recall: bool) -> Vec<Subscription> {
        let mut events = self.format.events.to_vec();
        if recall {
            events.extend(self.format.recall_event);
        }
        events
    }

    /// Returns for how many days the agent keeps a transcript, or `None` if sessnote knows of no
    /// setting for that. Planned changes do not count.
    pub fn retention_days(&self) -> Option<u64> {
        let retention = self.format.retention.as_ref()?;
        Some(self.original[retention.key].as_u64().unwrap_or(retention.default_days))
    }

    /// Returns where this file sets the environment variable that turns `sessnote hook` off, as in
    /// `env.SESSNOTE_DISABLE`. Returns `None` if the file does not turn the hook off.
    pub fn disabling_variable(&self) -> Option<String> {
        let variable = self.variable(DISABLE_VARIABLE)?;
        if config::is_on(variable.value) { Some(variable.key) } else { None }
    }

    /// Returns this file's setting of the vault's environment variable, if it names a different
    /// vault from the one in sessnote's current settings.
    pub fn other_vault(&self) -> Option<HookVariable<'_>> {
        let variable = self.variable(VAULT_VARIABLE);
        variable.filter(|variable| self.settings.is_another_vault(Path::new(variable.value)))
    }

    /// Returns the environment variable `name`, if this file sets it for its hooks.
    pub fn variable(&self, name: &str) -> Option<HookVariable<'_>> {
        let key = self.format.environment_key?;
        Some(HookVariable {
            key: format!("{key}.{name}"),
            value: self.original[key][name].as_str()?,
        })
    }
}

/// An environment variable that a hook file sets for its hooks.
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

/// Finds a key that occurs twice in one object, in `node` or anywhere inside it.
fn repeated_key_below(node: &CstNode) -> Option<String> {
    if let Some(object) = node.as_object()
        && let Some(key) = repeated_keys(&object).pop()
    {
        return Some(key);
    }
    node.children().iter().find_map(repeated_key_below)
}
