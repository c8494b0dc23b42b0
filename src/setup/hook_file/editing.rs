//! Plans changes to an agent's hook file, the JSON file that lists the shell lines to run at each
//! event. An entry is one such line, and "our" entries are those that run `sessnote hook`. The old
//! script is the Python script that sessnote replaces.
//!
//! The methods edit a syntax tree in memory, so the rest of the file keeps its formatting. What the
//! user has added to one of our entries, such as valid flags or a second command, is kept too. If a
//! command cannot safely be replaced in its line or cut out of it, the line stays as it is. Each
//! change adds a step, which is a line that describes it to the user.

use anyhow::Result;
use jsonc_parser::cst::{CstInputValue as Input, CstObject};

use super::{HookEntry, HookFile, OLD_SCRIPT, ProgramLocation};
use crate::path::shell;
use crate::setup::shell_line::SimpleCommand;
use crate::setup::{FileEdit, programs};
use crate::source::hooks::Subscription;

impl HookFile<'_> {
    /// Makes our entries run `program`, an absolute path, except customised entries that still
    /// work. Returns whether any entry changed.
    pub fn repair(&mut self, program: &str) -> bool {
        let mut has_changed = false;
        for entry in self.our_entries() {
            let Some(command) = &entry.our_command else { continue };
            // A line that the user has customised is left unchanged as long as it works.
            if !entry.is_uncustomised() && self.keeps_working(command, program) {
                continue;
            }
            let invocation = command.line_with_program(&shell::program(program));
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
    /// `program` is the path of sessnote that survives upgrades. If `program` is a symbolic link, a
    /// command that names the link's target will break. A path that depends on a variable is
    /// assumed to be right. A command with invalid flags or a quoted Windows path never counts as
    /// working.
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

    /// Removes `sessnote hook` from the entries that repeat another entry's event and vault.
    pub fn remove_duplicates(&mut self) {
        for entry in &self.duplicates() {
            if let Some(command) = &entry.our_command {
                self.remove_command(
                    entry,
                    command,
                    format!("remove a second {} hook", entry.event()),
                );
            }
        }
    }

    /// Makes the event of `subscription` run `program hook`, unless it runs sessnote's hook
    /// already.
    pub fn register(&mut self, subscription: Subscription, program: &str) -> Result<()> {
        let event = subscription.event;
        if self.is_registered_for(event) {
            return Ok(());
        }
        let new_command = self.new_command(program);
        // An agent runs an event's entries in parallel. If the user has chained another command to
        // the old script, as in `script.py && git push`, a separate entry would lose that order. So
        // our command replaces the script within its line.
        for entry in &self.entries() {
            if entry.event() == event
                && !entry.line.runs_one_command()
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

    /// Returns the command for a new entry. It copies the flags and variables of one of our
    /// existing entries, so that every event writes the same note. An entry that names no vault is
    /// preferred.
    fn new_command(&self, program: &str) -> String {
        let program = shell::program(program);
        let commands = self.our_entries().into_iter().filter_map(|entry| entry.our_command);
        let Some(template) = commands.min_by_key(|command| command.explicit_vault().is_some())
        else {
            return format!("{program} hook");
        };
        let mut words: Vec<_> = template.assignments.iter().map(|word| word.raw.clone()).collect();
        words.push(template.line_with_program(&program));
        words.join(" ")
    }

    /// Adds an entry at the end of an event's list, because an agent may remember by position which
    /// hooks the user has approved.
    fn append(&mut self, subscription: Subscription, command: String) -> Result<()> {
        let Subscription { event, timeout_seconds } = subscription;
        let layout = &self.format.layout;
        let Some(hooks) = self.root.object_value_or_set().object_value_or_create("hooks") else {
            return Err(self.untouched_error("hooks is not an object"));
        };
        let Some(list) = hooks.array_value_or_create(event) else {
            return Err(self.untouched_error(&format!("hooks.{event} is not a list")));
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

    /// Removes `sessnote hook` from one event.
    pub fn unregister(&mut self, event: &str) {
        for entry in &self.our_entries() {
            if entry.event() == event {
                self.remove_our_command(entry);
            }
        }
    }

    /// Removes `sessnote hook` from every event.
    pub fn unregister_all(&mut self) {
        for entry in &self.our_entries() {
            self.remove_our_command(entry);
        }
    }

    fn remove_our_command(&mut self, entry: &HookEntry) {
        if let Some(command) = &entry.our_command {
            self.remove_command(entry, command, format!("remove our {} hook", entry.event()));
        }
    }

    pub fn remove_old_script(&mut self) {
        for entry in &self.entries() {
            if let Some(script) = entry.old_script() {
                let step = format!("replace {OLD_SCRIPT}, which would overwrite the new notes");
                self.remove_command(entry, script, step);
            }
        }
    }

    /// Removes a command from an entry, or the whole entry if it runs nothing else apart from
    /// guards such as `|| true`. The entry is left unchanged if cutting the command out would
    /// change the meaning of the rest, as in a pipe.
    fn remove_command(&mut self, entry: &HookEntry, command: &SimpleCommand, step: String) {
        if entry.line.runs_one_command() {
            self.remove_entry(entry);
            self.edit.steps.push(step);
        } else if let Some(rest) = entry.line.without(command) {
            let step = format!("{step}, and keep the rest of its command: {rest}");
            self.rewrite(entry, rest, step);
        }
    }

    /// Replaces an entry's shell line with `line`.
    fn rewrite(&mut self, entry: &HookEntry, line: String, step: String) {
        if let Some(command) = entry.node.get(self.format.layout.command_key) {
            command.set_value(Input::String(line));
        }
        // The new line includes the arguments, so any separate `args` list is removed. Older
        // versions of the agent ignore such a list.
        remove_property(&entry.node, "args");
        self.edit.steps.push(step);
    }

    /// Removes an entry. Then removes its group, its event and the `hooks` object, each only if
    /// nothing is left under it.
    fn remove_entry(&self, entry: &HookEntry) {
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

    /// Sets the number of days for which the agent keeps transcripts. The number is never lowered,
    /// since the agent would then delete transcripts.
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

    /// Returns the planned changes as an edit that can be applied. A hook file that belongs to
    /// sessnote alone gets no backup, and is deleted once it has no hooks.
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
