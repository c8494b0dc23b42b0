//! Shows and makes the changes of `install` and `uninstall`. All are planned before any is made.

use anyhow::Result;

use super::output::{self, BOLD, safe, styled};
use crate::setup::Edit;
use crate::setup::schedule::CronEdit;

#[derive(Default)]
pub struct Changes {
    pub files: Vec<Edit>,
    /// With its description.
    pub cron: Option<(CronEdit, String)>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.cron.is_none() && self.files.iter().all(|edit| edit.changes.is_empty())
    }

    pub fn show(&self) -> Result<()> {
        for edit in self.files.iter().filter(|edit| !edit.changes.is_empty()) {
            output::say(styled(BOLD, edit.path.display()))?;
            edit.changes
                .iter()
                .try_for_each(|change| output::say(format_args!("  {}", safe(change))))?;
        }
        if let Some((_, description)) = &self.cron {
            output::say(format_args!("{}\n  {}", styled(BOLD, "crontab"), safe(description)))?;
        }
        Ok(())
    }

    pub fn apply(&self) -> Result<()> {
        let backups = self.files.iter().map(Edit::apply).collect::<Result<Vec<_>>>()?;
        self.cron.iter().try_for_each(|(edit, _)| edit.apply())?;
        for backup in backups.iter().flatten() {
            output::say(format_args!("Saved the old file as {}", safe(backup.display())))?;
        }
        Ok(())
    }
}
