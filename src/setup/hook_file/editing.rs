//! Edits a hook file as a syntax tree, so every byte outside our entries stays as it was.
//!
//! What the user has added to a line of ours, such as flags or a second command, stays too.

use anyhow::Result;
use jsonc_parser::cst::{CstInputValue as Input, CstObject};

use super::{HookEntry, HookFile, OLD_SCRIPT, ProgramLocation};
use crate::path::shell;
use crate::setup::shell_line::SimpleCommand;
use crate::setup::{FileEdit, programs};
use crate::source::hooks::Subscription;

impl HookFile<'_> {
    /// Makes our entries run `program`, an absolute path. Returns whether any entry changed.
    pub fn repair(&mut self, program: &str) -> bool {
        let mut has_changed = false;
        for entry in self.our_entries() {
            let Some(command) = &entry.our_command else { continue };
            // A line that the user has adapted keeps its wording for as long as it works.
            if !entry.is_plain() && self.keeps_working(command, program) {
                continue;
            }
            let invocation = command.with_program(&shell::program(program));
            let Some(line) = entry.line.replacing(command, &invocation) else { continue };
            if line != entry.line.text {
                let step = format!("point the {} hook at {invocation}", entry.event());
                self.rewrite(&entry, line, step);
                has_changed = true;
            }
        }
        has_changed
    }

    /// Tells whether a command runs this sessnote now, and will still do so after an upgrade.
    fn keeps_working(&self, command: &SimpleCommand, program: &str) -> bool {
        let runs_this_program = match command.locate(&self.settings.dirs) {
            ProgramLocation::At(file) => {
                programs::is_this_program(&file) && !programs::is_target_of(&file, program)
            }
            ProgramLocation::Missing => false,
            ProgramLocation::Unknown => true,
        };
        runs_this_program && command.has_valid_flags() && !command.has_quoted_windows_path()
    }

    pub fn remove_duplicates(&mut self) {
        for entry in &self.duplicates() {
            if let Some(command) = &entry.our_command {
                self.take_out(entry, command, format!("remove a second {} hook", entry.event()));
            }
        }
    }

    /// Adds our hook to an event that lacks it.
    pub fn register(&mut self, subscription: Subscription, program: &str) -> Result<()> {
        let event = subscription.event;
        if self.is_registered_for(event) {
            return Ok(());
        }
        let new_command = self.new_command(program);
        // An event's hooks run at the same time. So where the user has chained a command to the
        // old script, our hook must take the script's place in that chain.
        for entry in &self.entries() {
            if entry.event() == event
                && !entry.line.does_one_thing()
                && let Some(script) = entry.old_script()
                && let Some(line) = entry.line.replacing(script, &new_command)
            {
                let step =
                    format!("replace {OLD_SCRIPT} in the {event} hook, which becomes: {line}");
                self.rewrite(entry, line, step);
                return Ok(());
            }
        }
        self.append(subscription, new_command)
    }

    /// Returns the command for a new entry. It gets the flags and variables of our other entries,
    /// so that all write the same note.
    fn new_command(&self, program: &str) -> String {
        let program = shell::program(program);
        let commands = self.our_entries().into_iter().filter_map(|entry| entry.our_command);
        let Some(model) = commands.min_by_key(|command| command.own_vault().is_some()) else {
            return format!("{program} hook");
        };
        let mut words: Vec<_> = model.assignments.iter().map(|word| word.raw.clone()).collect();
        words.push(model.with_program(&program));
        words.join(" ")
    }

    /// Adds an entry at the end of an event's list, because an agent may remember by position which
    /// hooks the user has approved.
    fn append(&mut self, subscription: Subscription, command: String) -> Result<()> {
        let Subscription { event, timeout_seconds } = subscription;
        let layout = &self.format.layout;
        let Some(hooks) = self.root.object_value_or_set().object_value_or_create("hooks") else {
            return Err(self.refusal("hooks is not an object"));
        };
        let Some(list) = hooks.array_value_or_create(event) else {
            return Err(self.refusal(&format!("hooks.{event} is not a list")));
        };
        self.edit.steps.push(format!("add the {event} hook: {command}"));
        let entry = Input::Object(vec![
            ("type".to_owned(), Input::String("command".to_owned())),
            (layout.command_key.to_owned(), Input::String(command)),
            (layout.timeout_key.to_owned(), Input::Number(timeout_seconds.to_string())),
        ]);
        if layout.has_groups {
            list.append(Input::Object(vec![("hooks".to_owned(), Input::Array(vec![entry]))]));
        } else {
            list.append(entry);
        }
        Ok(())
    }

    pub fn unregister(&mut self, event: &str) {
        for entry in &self.our_entries() {
            if entry.event() == event {
                self.take_out_our_hook(entry);
            }
        }
    }

    pub fn unregister_all(&mut self) {
        for entry in &self.our_entries() {
            self.take_out_our_hook(entry);
        }
    }

    fn take_out_our_hook(&mut self, entry: &HookEntry) {
        if let Some(command) = &entry.our_command {
            self.take_out(entry, command, format!("remove our {} hook", entry.event()));
        }
    }

    pub fn remove_old_script(&mut self) {
        for entry in &self.entries() {
            if let Some(script) = entry.old_script() {
                let step = format!("replace {OLD_SCRIPT}, which would overwrite the new notes");
                self.take_out(entry, script, step);
            }
        }
    }

    /// Removes a command and keeps whatever else its line does. Where that cannot be done safely,
    /// the entry stays as it is.
    fn take_out(&mut self, entry: &HookEntry, command: &SimpleCommand, step: String) {
        if entry.line.does_one_thing() {
            self.remove(entry);
            self.edit.steps.push(step);
        } else if let Some(rest) = entry.line.without(command) {
            let step = format!("{step}, and keep the rest of its command: {rest}");
            self.rewrite(entry, rest, step);
        }
    }

    fn rewrite(&mut self, entry: &HookEntry, line: String, step: String) {
        if let Some(command) = entry.node.get(self.format.layout.command_key) {
            command.set_value(Input::String(line));
        }
        // The `args` list is removed. The new line holds the arguments, and older clients ignore
        // the list.
        remove_property(&entry.node, "args");
        self.edit.steps.push(step);
    }

    /// Removes an entry, and then each container that this has left empty.
    fn remove(&self, entry: &HookEntry) {
        let Some(list) = entry.node.parent().and_then(|parent| parent.as_array()) else { return };
        entry.node.clone().remove();
        if !list.elements().is_empty() {
            return;
        }
        if self.format.layout.has_groups
            && let Some(group) = list.ancestors().find_map(|ancestor| ancestor.as_object())
        {
            group.remove();
        }
        let root = self.root.object_value_or_set();
        let hooks = root.object_value_or_set("hooks");
        if hooks.array_value(entry.event()).is_some_and(|list| list.elements().is_empty()) {
            remove_property(&hooks, entry.event());
        }
        if hooks.properties().is_empty() {
            remove_property(&root, "hooks");
        }
    }

    /// Has the agent keep transcripts for this long. The number is never lowered, since that would
    /// delete transcripts.
    pub fn keep_transcripts(&mut self, days: u32) {
        let Some(retention) = &self.format.retention else { return };
        if self.retention_days().is_some_and(|current| current >= u64::from(days)) {
            return;
        }
        let root = self.root.object_value_or_set();
        let number = Input::Number(days.to_string());
        if let Some(property) = root.get(retention.key) {
            property.set_value(number);
        } else {
            root.append(retention.key, number);
        }
        self.edit.steps.push(format!("keep transcripts for {days} days ({})", retention.key));
    }

    pub fn into_edit(self) -> FileEdit {
        let mut edit = self.edit;
        edit.new = Some(self.root.to_string());
        if self.format.layout.is_own_file {
            edit.needs_backup = false;
            if self.root.object_value_or_set().get("hooks").is_none() {
                edit.new = None;
            }
        }
        edit
    }
}

fn remove_property(object: &CstObject, key: &str) {
    if let Some(property) = object.get(key) {
        property.remove();
    }
}
