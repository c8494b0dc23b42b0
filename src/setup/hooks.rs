//! Our entries in Claude Code's `settings.json` and Codex's `hooks.json`.
//!
//! The file is edited as a syntax tree, so every byte outside our entries stays as it was.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue as Input, CstObject, CstRootNode};
use serde_json::Value;

use super::Edit;
use crate::config::{self, Settings, VAULT_VARIABLE};
use crate::source::Source;

pub const OLD_SCRIPT: &str = "save_session_to_obsidian.py";
pub const RECALL_EVENT: &str = "SessionStart";
const RETENTION_KEY: &str = "cleanupPeriodDays";
pub const DEFAULT_RETENTION_DAYS: u64 = 30;

pub fn file_of(source: &dyn Source, settings: &Settings) -> PathBuf {
    settings.home_of(source.agent()).join(source.hooks().file)
}

/// The shell line that runs the hook. Older clients ignore a separate `args` list.
pub fn command(program: &str) -> String {
    if cfg!(windows) {
        // Both Git Bash and cmd.exe take this form.
        format!("\"{}\" hook", program.replace('\\', "/"))
    } else {
        format!("'{}' hook", program.replace('\'', r"'\''"))
    }
}

/// The program in a command that runs our hook and nothing else.
fn our_program(command: &str) -> Option<String> {
    let words = shlex::split(command)?;
    let (program, arguments) = words.split_first()?;
    let is_ours = has_our_name(program) || super::own_path().is_ok_and(|own| own == *program);
    (is_ours && (arguments.is_empty() || arguments == ["hook"])).then(|| program.clone())
}

fn has_our_name(program: &str) -> bool {
    matches!(program.rsplit(['/', '\\']).next(), Some("sessnote" | "sessnote.exe"))
}

pub struct HookFile {
    edit: Edit,
    root: CstRootNode,
    /// The file as it was read.
    value: Value,
}

pub struct Registered {
    pub event: String,
    pub command: String,
    node: CstObject,
}

impl Registered {
    pub fn is_ours(&self) -> bool {
        our_program(&self.command).is_some()
    }

    /// Ours, or a command of the user's own that calls us.
    pub fn runs_us(&self) -> bool {
        self.is_ours() || (self.command.contains("sessnote") && self.command.contains(" hook"))
    }

    /// The path by which the command calls us, unless a shell would have to work it out.
    pub fn program(&self) -> Option<String> {
        our_program(&self.command).or_else(|| {
            let first = shlex::split(&self.command)?.into_iter().next()?;
            (has_our_name(&first) && !first.contains('$')).then_some(first)
        })
    }

    pub fn is_old_script(&self) -> bool {
        self.node.to_string().contains(OLD_SCRIPT)
    }
}

impl HookFile {
    pub fn read(path: &Path) -> Result<Self> {
        let edit = Edit::read(path)?;
        let text = edit.old.as_deref().filter(|text| !text.trim().is_empty()).unwrap_or("{}\n");
        let refusal = || {
            format!(
                "{} is not valid JSON, so it was left untouched; fix it and try again",
                path.display()
            )
        };
        let value: Value = serde_json::from_str(text).with_context(refusal)?;
        let root = CstRootNode::parse(text, &ParseOptions::default()).with_context(refusal)?;
        if !value.is_object() {
            bail!("{} does not hold a JSON object, so it was left untouched", path.display());
        }
        Ok(Self { edit, root, value })
    }

    /// Every command hook, under every event.
    pub fn registered(&self) -> Vec<Registered> {
        let hooks = self.root.object_value().and_then(|root| root.object_value("hooks"));
        let mut all = Vec::new();
        for event in hooks.iter().flat_map(CstObject::properties) {
            let groups = event.array_value().map(|groups| groups.elements()).unwrap_or_default();
            let lists = groups.iter().filter_map(|group| group.as_object()?.array_value("hooks"));
            for node in lists.flat_map(|list| list.elements()).filter_map(|hook| hook.as_object()) {
                let command = node
                    .get("command")
                    .and_then(|command| command.value()?.as_string_lit()?.decoded_value().ok());
                all.extend(command.zip(event.decoded_name()).map(|(command, event)| Registered {
                    event,
                    command,
                    node,
                }));
            }
        }
        all
    }

    /// Leaves exactly one entry of ours under `event`. A new one goes last, which keeps the
    /// approvals that Codex holds by position.
    pub fn register(&mut self, event: &str, command: &str, timeout: u32) -> Result<()> {
        let mut present =
            self.registered().into_iter().filter(|hook| hook.event == event && hook.runs_us());
        let Some(first) = present.next() else { return self.append(event, command, timeout) };
        if first.is_ours() && first.command != command {
            first
                .node
                .get("command")
                .iter()
                .for_each(|property| property.set_value(Input::String(command.to_owned())));
            first.node.get("args").into_iter().for_each(|property| property.remove());
            self.edit.changes.push(format!("point the {event} hook at {command}"));
        }
        present.filter(Registered::is_ours).for_each(|extra| self.remove(extra, "a second"));
        Ok(())
    }

    fn append(&mut self, event: &str, command: &str, timeout: u32) -> Result<()> {
        let hooks = self.root.object_value_or_set().object_value_or_create("hooks");
        let refusal = |fault: &str| {
            let path = self.edit.path.display();
            format!("in {path}, {fault}, so the file was left untouched; fix it and try again")
        };
        let groups = hooks
            .with_context(|| refusal("hooks is not an object"))?
            .array_value_or_create(event)
            .with_context(|| refusal(&format!("hooks.{event} is not a list")))?;
        let entry = Input::Object(vec![
            ("type".to_owned(), Input::String("command".to_owned())),
            ("command".to_owned(), Input::String(command.to_owned())),
            ("timeout".to_owned(), Input::Number(timeout.to_string())),
        ]);
        groups.append(Input::Object(vec![("hooks".to_owned(), Input::Array(vec![entry]))]));
        self.edit.changes.push(format!("add a {event} hook: {command}"));
        Ok(())
    }

    pub fn remove_ours(&mut self) {
        self.registered()
            .into_iter()
            .filter(Registered::is_ours)
            .for_each(|hook| self.remove(hook, "our"));
    }

    pub fn remove_old_script(&mut self) {
        for hook in self.registered().into_iter().filter(Registered::is_old_script) {
            self.edit
                .changes
                .push(format!("replace {OLD_SCRIPT}, which would overwrite the new notes"));
            self.remove(hook, "its");
        }
    }

    /// Removes an entry, and then each container that this has left empty.
    fn remove(&mut self, hook: Registered, whose: &str) {
        self.edit.changes.push(format!("remove {whose} {} hook", hook.event));
        let list = hook.node.parent().and_then(|parent| parent.as_array());
        hook.node.remove();
        let Some(list) = list.filter(|list| list.elements().is_empty()) else { return };
        list.ancestors()
            .find_map(|ancestor| ancestor.as_object())
            .into_iter()
            .for_each(CstObject::remove);
        let root = self.root.object_value_or_set();
        let hooks = root.object_value_or_set("hooks");
        if hooks.array_value(&hook.event).is_some_and(|groups| groups.elements().is_empty()) {
            hooks.get(&hook.event).into_iter().for_each(|event| event.remove());
        }
        if hooks.properties().is_empty() {
            root.get("hooks").into_iter().for_each(|hooks| hooks.remove());
        }
    }

    pub fn retention_days(&self) -> u64 {
        self.value[RETENTION_KEY].as_u64().unwrap_or(DEFAULT_RETENTION_DAYS)
    }

    /// Never lowers it, since that would delete transcripts.
    pub fn keep_transcripts(&mut self, days: u32) {
        if u64::from(days) <= self.retention_days() {
            return;
        }
        let (root, number) = (self.root.object_value_or_set(), Input::Number(days.to_string()));
        match root.get(RETENTION_KEY) {
            Some(property) => property.set_value(number),
            None => _ = root.append(RETENTION_KEY, number),
        }
        self.edit.changes.push(format!("keep transcripts for {days} days ({RETENTION_KEY})"));
    }

    pub fn has_our_plugin(&self) -> bool {
        let mut plugins = self.value["enabledPlugins"].as_object().into_iter().flatten();
        plugins
            .any(|(name, enabled)| name.split('@').next() == Some("sessnote") && *enabled == true)
    }

    /// The setting that keeps our hook from running, if there is one.
    pub fn disabled_by(&self) -> Option<&'static str> {
        let silenced = self.value["env"]["SESSNOTE_DISABLE"].as_str().is_some_and(config::is_on);
        (self.value["disableAllHooks"] == true)
            .then_some("disableAllHooks")
            .or(silenced.then_some("env.SESSNOTE_DISABLE"))
    }

    /// The vault that this file's environment gives the hook, if that is not the one in force here.
    pub fn other_vault(&self, settings: &Settings) -> Option<&str> {
        let vault = self.value["env"][VAULT_VARIABLE].as_str();
        vault.filter(|vault| settings.is_another_vault(Path::new(vault)))
    }

    pub fn into_edit(self) -> Edit {
        Edit { new: self.root.to_string(), ..self.edit }
    }
}
