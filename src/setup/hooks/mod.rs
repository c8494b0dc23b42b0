//! An agent's hook file, and our entries in it.
//!
//! An entry is known by parsing its command, never by the words in it. This file reads, and
//! `changes` edits.

mod call;
mod changes;
mod line;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstNode, CstObject, CstRootNode};
use serde_json::Value;

pub use self::call::Whereabouts;
pub use self::line::{Call, Line};
use super::{Edit, programs};
use crate::config::{self, Settings, VAULT_VARIABLE};
use crate::source::Source;
use crate::source::hooks::{Event, Hooks};

pub const OLD_SCRIPT: &str = "save_session_to_obsidian.py";

pub struct HookFile<'a> {
    pub hooks: &'static Hooks,
    /// The agent's folder.
    pub home: &'a Path,
    settings: &'a Settings,
    edit: Edit,
    root: CstRootNode,
    /// The file as it was read.
    value: Value,
}

/// One command that an event runs.
pub struct Entry {
    pub event: String,
    pub line: Line,
    /// The call of our hook in that line.
    pub ours: Option<Call>,
    /// It has a list of arguments, so the agent starts the program without a shell.
    pub has_args: bool,
    node: CstObject,
}

impl Entry {
    pub fn old_script(&self) -> Option<&Call> {
        self.line.calls.iter().find(|call| call.is_old_script())
    }

    /// Whether the command is sessnote's path and at most `hook`, as `install` writes it.
    fn is_plain(&self) -> bool {
        let text = self.line.text.trim_start_matches(['&', ' ']);
        let rest = self.ours.as_ref().and_then(|call| text.strip_prefix(&call.program.spelt));
        rest.is_some_and(|rest| matches!(rest.trim(), "" | "hook"))
    }
}

impl<'a> HookFile<'a> {
    /// A file that does not exist reads as a blank one.
    pub fn read(source: &dyn Source, settings: &'a Settings) -> Result<Self> {
        let (hooks, home) = (source.hooks(), settings.home_of(source.agent()));
        let path: PathBuf = home.join(hooks.file).components().collect();
        let edit = Edit::read(&path)?;
        let text = edit.old.as_deref().filter(|text| !text.trim().is_empty());
        let text = text.unwrap_or(hooks.layout.blank);
        let refusal = || {
            let path = path.display();
            format!("{path} is not valid JSON, so it was left untouched; fix it and try again")
        };
        let value: Value = serde_json::from_str(text).with_context(refusal)?;
        let root = CstRootNode::parse(text, &ParseOptions::default()).with_context(refusal)?;
        if !value.is_object() {
            bail!("{} does not hold a JSON object, so it was left untouched", path.display());
        }
        let file = Self { hooks, home, settings, edit, root, value };
        match file.repeated_key() {
            Some(key) => Err(file.refusal(&format!("the key \"{key}\" is repeated"))),
            None => Ok(file),
        }
    }

    /// A key that we edit and that occurs twice. The agent reads only the last, so an edit could
    /// be lost or could bring hooks to life.
    fn repeated_key(&self) -> Option<String> {
        fn repeated(object: &CstObject) -> Vec<String> {
            let keys: Vec<_> =
                object.properties().iter().filter_map(|p| p.decoded_name()).collect();
            let again = keys.iter().enumerate().filter(|(at, key)| keys[..*at].contains(key));
            again.map(|(_, key)| key.clone()).collect()
        }
        fn anywhere_in(node: &CstNode) -> Option<String> {
            let here = node.as_object().and_then(|object| repeated(&object).pop());
            here.or_else(|| node.children().iter().find_map(anywhere_in))
        }
        let root = self.root.object_value()?;
        let retention = self.hooks.retention.as_ref().map(|retention| retention.key);
        let at_top = repeated(&root).into_iter().find(|k| k == "hooks" || Some(&**k) == retention);
        at_top.or_else(|| anywhere_in(&root.get("hooks")?.value()?))
    }

    fn refusal(&self, fault: &str) -> anyhow::Error {
        let path = self.path().display();
        anyhow!("in {path}, {fault}, so the file was left untouched; fix it and try again")
    }

    pub fn path(&self) -> &Path {
        &self.edit.path
    }

    /// Every command hook, under every event.
    pub fn entries(&self) -> Vec<Entry> {
        let hooks = self.root.object_value().and_then(|root| root.object_value("hooks"));
        let mut entries = Vec::new();
        for event in hooks.iter().flat_map(CstObject::properties) {
            let mut nodes = event.array_value().map(|list| list.elements()).unwrap_or_default();
            if self.hooks.layout.has_groups {
                let lists =
                    nodes.iter().filter_map(|group| group.as_object()?.array_value("hooks"));
                nodes = lists.flat_map(|list| list.elements()).collect();
            }
            let entry = |node: &CstNode| self.entry(event.decoded_name()?, node);
            entries.extend(nodes.iter().filter_map(entry));
        }
        entries
    }

    fn entry(&self, event: String, node: &CstNode) -> Option<Entry> {
        let fields = node.to_serde_value()?;
        let command = fields[self.hooks.layout.command_key].as_str()?;
        // A list of arguments is read as the line that would do the same.
        let line = Line::parse(&match fields["args"].as_array() {
            Some(arguments) => {
                let words = [command].into_iter().chain(arguments.iter().filter_map(Value::as_str));
                shlex::try_join(words).ok()?
            }
            None => command.to_owned(),
        });
        let ours = line.calls.iter().find(|call| call.is_our_hook(&self.settings.dirs)).cloned();
        Some(Entry {
            event,
            line,
            ours,
            has_args: fields["args"].is_array(),
            node: node.as_object()?,
        })
    }

    /// The entries that run our hook.
    pub fn ours(&self) -> Vec<Entry> {
        self.entries().into_iter().filter(|entry| entry.ours.is_some()).collect()
    }

    /// The entries that call sessnote for any purpose.
    pub fn callers(&self) -> Vec<Entry> {
        let is_us = |call: &Call| programs::has_our_name(&call.program.text, &self.settings.dirs);
        let calls_us = |entry: &Entry| entry.ours.is_some() || entry.line.calls.iter().any(is_us);
        self.entries().into_iter().filter(calls_us).collect()
    }

    /// Our entries that export the same event to the same vault as another. Of two, the one that
    /// the user has adapted less is the double.
    pub fn doubles(&self) -> Vec<Entry> {
        let (mut ours, mut seen) = (self.ours(), HashSet::new());
        ours.sort_by_key(|entry| (entry.line.does_one_thing(), entry.is_plain()));
        ours.retain(|entry| {
            !seen.insert((entry.event.clone(), entry.ours.as_ref().map(Call::own_vault)))
        });
        ours
    }

    /// The events that must be registered.
    pub fn required_events(&self, recall: bool) -> Vec<Event> {
        let recall_event = self.hooks.recall_event.filter(|_| recall);
        self.hooks.events.iter().copied().chain(recall_event).collect()
    }

    /// For how many days the agent keeps a transcript. `None` if it deletes none.
    pub fn retention_days(&self) -> Option<u64> {
        let retention = self.hooks.retention.as_ref()?;
        Some(self.value[retention.key].as_u64().unwrap_or(retention.default_days))
    }

    pub fn has_our_plugin(&self) -> bool {
        let plugins = self.hooks.plugins_key.and_then(|key| self.value[key].as_object());
        let is_ours = |name: &str| name.split('@').next() == Some("sessnote");
        plugins.into_iter().flatten().any(|(name, enabled)| is_ours(name) && *enabled == true)
    }

    /// The setting that keeps our hook from running, if there is one.
    pub fn disabled_by(&self) -> Option<String> {
        let off = self.hooks.off_key.filter(|key| self.value[key] == true).map(str::to_owned);
        let silenced = self.variable("SESSNOTE_DISABLE").filter(|(_, value)| config::is_on(value));
        off.or(silenced.map(|(key, _)| key))
    }

    /// The setting that gives the hook a vault other than the one in force here, and that vault.
    pub fn other_vault(&self) -> Option<(String, &str)> {
        let vault = self.variable(VAULT_VARIABLE);
        vault.filter(|(_, vault)| self.settings.is_another_vault(Path::new(vault)))
    }

    /// The key and the value of a variable that this file gives its hooks.
    pub fn variable(&self, name: &str) -> Option<(String, &str)> {
        let key = self.hooks.environment_key?;
        Some((format!("{key}.{name}"), self.value[key][name].as_str()?))
    }
}
