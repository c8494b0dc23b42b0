//! Shows and makes the changes that `install` and `uninstall` make to the user's files and
//! scheduler. Every change is planned before the first is made.

use anyhow::Result;

use super::output::{self, BOLD, safe, styled};
use crate::setup::Change;

#[derive(Default)]
pub struct PlannedChanges(Vec<Box<dyn Change>>);

impl PlannedChanges {
    /// Adds a change to the plan, unless it has no steps and so would change nothing.
    pub fn add(&mut self, change: Box<dyn Change>) {
        if !change.steps().is_empty() {
            self.0.push(change);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Prints the file or service that each change affects, with the change's steps below it.
    pub fn show(&self) -> Result<()> {
        for change in &self.0 {
            output::say(styled(BOLD, change.place()))?;
            for step in change.steps() {
                output::say(format_args!("  {}", safe(step)))?;
            }
        }
        Ok(())
    }

    /// Makes one change each time the iterator advances, so the caller can stop at a failure.
    pub fn apply(&self) -> impl Iterator<Item = Result<()>> {
        self.0.iter().map(|change| {
            if let Some(backup) = change.apply()? {
                // A failure to print is ignored, so that a closed pipe does not stop the remaining
                // changes.
                let _ =
                    output::say(format_args!("Saved the old file as {}", safe(backup.display())));
            }
            Ok(())
        })
    }
}
