//! Checks that the archive, which is sessnote's optional store of transcript copies, holds every
//! session that has a note. If the archive is off, the check counts the unarchived sessions whose
//! transcripts the agents will soon delete.

use indicatif::DecimalBytes;

use super::{Check, sessions};
use crate::archive::{Archive, DiskUsage};
use crate::config::Settings;
use crate::export::batch::Item;
use crate::text::count;

const CHECK_NAME: &str = "archive";

/// Checks the archive. `items` holds the result of a dry-run export of each transcript. If the
/// archive is off, there is a result only when a missing session's transcript is about to be
/// deleted.
pub fn check(items: &[Item], settings: &Settings) -> Option<Check> {
    let archive = Archive::new(settings);
    let missing: Vec<_> = items.iter().filter(|item| is_missing(item, &archive)).collect();
    if !settings.archive {
        let expiring = sessions::count_expiring(&missing, settings);
        if expiring == 0 {
            return None;
        }
        let detail = format!(
            "off, and {} will expire within a week; `sessnote install --archive` keeps them",
            count(expiring, "transcript")
        );
        return Some(Check::ok(CHECK_NAME, detail));
    }
    if let Err(error) = archive.check_place() {
        return Some(Check::fail(CHECK_NAME, error.to_string(), "then run `sessnote backfill`"));
    }
    if !missing.is_empty() {
        let detail = format!("{} not kept yet", count(missing.len(), "session"));
        return Some(Check::fail(
            CHECK_NAME,
            detail,
            "run `sessnote backfill`, which names any fault",
        ));
    }
    let sessions = archive.all();
    let detail = format!(
        "{}, {}, in {}",
        count(sessions.len(), "session"),
        DecimalBytes(DiskUsage::of(&sessions).total),
        settings.archive_dir.display()
    );
    Some(Check::ok(CHECK_NAME, detail))
}

/// Tells whether a session has a note but is not in the archive. A session that the user has
/// removed from the archive does not count as missing.
fn is_missing(item: &Item, archive: &Archive<'_>) -> bool {
    let Ok(report) = &item.result else { return false };
    report.outcome.has_note() && !archive.knows(&report.session)
}
