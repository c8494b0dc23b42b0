//! Edits a hook file as a syntax tree, so every byte outside our entries stays as it was.
//!
//! What the user has added to a command, such as flags or a second command, stays too.

use anyhow::Result;
use jsonc_parser::cst::{CstInputValue as Input, CstObject};

use super::{Call, Entry, HookFile, OLD_SCRIPT, Whereabouts};
use crate::path::shell;
use crate::setup::{Edit, programs};
use crate::source::hooks::Event;

impl HookFile<'_> {
    /// Points our entries at `program`, an absolute path. Returns whether any needed it.
    pub fn repair(&mut self, program: &str) -> bool {
        let steps = self.edit.steps.len();
        for entry in self.ours() {
            let Some(call) = entry.ours.as_ref().filter(|call| self.may_rewrite(&entry, call))
            else {
                continue;
            };
            let invocation = call.invocation(&shell::program(program));
            let line = entry.line.replacing(call, &invocation);
            if let Some(line) = line.filter(|line| *line != entry.line.text) {
                let step = format!("point the {} hook at {invocation}", entry.event);
                self.rewrite(&entry, line, step);
            }
        }
        self.edit.steps.len() > steps
    }

    /// A command that the user has adapted keeps its spelling for as long as it works.
    fn may_rewrite(&self, entry: &Entry, call: &Call) -> bool {
        let runs_this_program = match call.whereabouts(&self.settings.dirs) {
            Whereabouts::At(file) => programs::is_this_program(&file),
            Whereabouts::Missing => false,
            Whereabouts::Unknown => true,
        };
        let works = runs_this_program && call.has_valid_flags() && !call.has_quoted_windows_path();
        !works || entry.is_plain()
    }

    pub fn remove_doubles(&mut self) {
        for entry in &self.doubles() {
            if let Some(call) = &entry.ours {
                self.take_out(entry, call, format!("remove a second {} hook", entry.event));
            }
        }
    }

    /// Adds our hook to an event that lacks it. A new entry goes last, because an agent may
    /// remember approvals by position.
    pub fn register(&mut self, (event, timeout): Event, program: &str) -> Result<()> {
        let ours = self.ours();
        if ours.iter().any(|entry| entry.event == event) {
            return Ok(());
        }
        let calls = ours.iter().filter_map(|entry| entry.ours.as_ref());
        let command = new_command(calls.min_by_key(|call| call.own_vault().is_some()), program);
        // Hooks run at the same time, so a command that followed the old script must follow us.
        for entry in self.entries().iter().filter(|entry| entry.event == event) {
            let chained = entry.old_script().filter(|_| !entry.line.does_one_thing());
            if let Some(line) = chained.and_then(|call| entry.line.replacing(call, &command)) {
                let step =
                    format!("replace {OLD_SCRIPT} in the {event} hook, which becomes: {line}");
                self.rewrite(entry, line, step);
                return Ok(());
            }
        }
        self.append((event, timeout), command)
    }

    fn append(&mut self, (event, timeout): Event, command: String) -> Result<()> {
        let layout = &self.hooks.layout;
        let list = (self.root.object_value_or_set().object_value_or_create("hooks"))
            .ok_or_else(|| self.refusal("hooks is not an object"))?
            .array_value_or_create(event)
            .ok_or_else(|| self.refusal(&format!("hooks.{event} is not a list")))?;
        self.edit.steps.push(format!("add the {event} hook: {command}"));
        let entry = Input::Object(vec![
            ("type".to_owned(), Input::String("command".to_owned())),
            (layout.command_key.to_owned(), Input::String(command)),
            (layout.timeout_key.to_owned(), Input::Number(timeout.to_string())),
        ]);
        list.append(match layout.has_groups {
            true => Input::Object(vec![("hooks".to_owned(), Input::Array(vec![entry]))]),
            false => entry,
        });
        Ok(())
    }

    /// Takes our hook out of the events that `is_meant` picks.
    pub fn unregister(&mut self, is_meant: impl Fn(&str) -> bool) {
        for entry in self.entries().iter().filter(|entry| is_meant(&entry.event)) {
            if let Some(call) = &entry.ours {
                self.take_out(entry, call, format!("remove our {} hook", entry.event));
            }
        }
    }

    pub fn remove_old_script(&mut self) {
        for entry in &self.entries() {
            if let Some(call) = entry.old_script() {
                let step = format!("replace {OLD_SCRIPT}, which would overwrite the new notes");
                self.take_out(entry, call, step);
            }
        }
    }

    /// Removes a call and keeps whatever else its line does. Where that cannot be done safely,
    /// the entry stays as it is.
    fn take_out(&mut self, entry: &Entry, call: &Call, step: String) {
        if entry.line.does_one_thing() {
            self.remove(entry);
            self.edit.steps.push(step);
        } else if let Some(rest) = entry.line.without(call) {
            let step = format!("{step}, and keep the rest of its command: {rest}");
            self.rewrite(entry, rest, step);
        }
    }

    fn rewrite(&mut self, entry: &Entry, line: String, step: String) {
        if let Some(command) = entry.node.get(self.hooks.layout.command_key) {
            command.set_value(Input::String(line));
        }
        // The line holds them now, and older clients ignore a separate list.
        entry.node.get("args").into_iter().for_each(|arguments| arguments.remove());
        self.edit.steps.push(step);
    }

    /// Removes an entry, and then each container that this has left empty.
    fn remove(&self, entry: &Entry) {
        let list = entry.node.parent().and_then(|parent| parent.as_array());
        entry.node.clone().remove();
        let Some(list) = list.filter(|list| list.elements().is_empty()) else { return };
        if self.hooks.layout.has_groups {
            let group = list.ancestors().find_map(|ancestor| ancestor.as_object());
            group.into_iter().for_each(CstObject::remove);
        }
        let root = self.root.object_value_or_set();
        let hooks = root.object_value_or_set("hooks");
        if hooks.array_value(&entry.event).is_some_and(|list| list.elements().is_empty()) {
            hooks.get(&entry.event).into_iter().for_each(|event| event.remove());
        }
        if hooks.properties().is_empty() {
            root.get("hooks").into_iter().for_each(|hooks| hooks.remove());
        }
    }

    /// Never lowers the number of days, since that would delete transcripts.
    pub fn keep_transcripts(&mut self, days: u32) {
        let Some(retention) = &self.hooks.retention else { return };
        if Some(u64::from(days)) <= self.retention_days() {
            return;
        }
        let (root, number) = (self.root.object_value_or_set(), Input::Number(days.to_string()));
        match root.get(retention.key) {
            Some(property) => property.set_value(number),
            None => _ = root.append(retention.key, number),
        }
        self.edit.steps.push(format!("keep transcripts for {days} days ({})", retention.key));
    }

    pub fn into_edit(self) -> Edit {
        let is_own_file = self.hooks.layout.is_own_file;
        let has_hooks = self.root.object_value().is_some_and(|root| root.get("hooks").is_some());
        Edit {
            new: (has_hooks || !is_own_file).then(|| self.root.to_string()),
            needs_backup: self.edit.needs_backup && !is_own_file,
            ..self.edit
        }
    }
}

/// A new entry gets the flags and variables of the others, so that all write the same note.
fn new_command(model: Option<&Call>, program: &str) -> String {
    let program = shell::program(program);
    let Some(call) = model else {
        return format!("{program} hook");
    };
    let assignments: String = call.assignments.iter().map(|w| format!("{} ", w.spelt)).collect();
    assignments + &call.invocation(&program)
}
