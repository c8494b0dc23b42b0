//! Prints the results of `sessnote backfill --refile`, which moves each misfiled note, one that is
//! in the wrong project's folder, to the right project's folder.

use std::io;

use serde_json::{Value, json};

use super::output;
use crate::export::refile::{Misfiled, Refiled};
use crate::{text, vault};

pub fn print_failures(notes: &[Misfiled]) {
    for note in notes {
        if let Err(error) = &note.result {
            let id = &note.session;
            let project = &note.new_project;
            output::complain(format_args!("cannot move the note of {id} to {project}: {error:#}"));
        }
    }
}

/// Prints a line for each note that was moved or left in place, and then the totals. Failed moves
/// are left to [`print_failures`].
pub fn print(notes: &[Misfiled], dry_run: bool) -> io::Result<()> {
    let mut moved = 0;
    let mut left_in_place = 0;
    for Misfiled { path, old_project, new_project, result, .. } in notes {
        let name = vault::file_name(path);
        let line = match result {
            Ok(Refiled::MovedTo(_)) => {
                moved += 1;
                format!("moved from {old_project} to {new_project}: {name}")
            }
            Ok(Refiled::Left(reason)) => {
                left_in_place += 1;
                format!(
                    "stays in {old_project}, not {new_project}, since {}: {name}",
                    reason.describe()
                )
            }
            Err(_) => continue,
        };
        output::say(output::safe(line))?;
    }
    let prefix = if dry_run { "Dry run, " } else { "" };
    output::say(format!(
        "{prefix}{} refiled, {left_in_place} left in place.",
        text::count(moved, "note")
    ))
}

pub fn to_json(note: &Misfiled) -> Value {
    let new_path = match &note.result {
        Ok(Refiled::MovedTo(path)) => Some(path.to_string_lossy()),
        _ => None,
    };
    let reason = match &note.result {
        Ok(Refiled::Left(reason)) => Some(reason),
        _ => None,
    };
    json!({
        "session_id": note.session.as_str(),
        "old_project": note.old_project,
        "new_project": note.new_project,
        "old_path": note.path.to_string_lossy(),
        "new_path": new_path,
        "reason": reason,
        "error": note.result.as_ref().err().map(|error| format!("{error:#}")),
    })
}
