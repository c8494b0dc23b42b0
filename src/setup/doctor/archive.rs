//! Whether the archive is keeping up, or would save a transcript if it were on.

use indicatif::DecimalBytes;

use super::{Check, sessions};
use crate::archive::{Archive, Size};
use crate::config::Settings;
use crate::export::batch::Item;
use crate::text::count;

const NAME: &str = "archive";

/// `None` if it is off and nothing is about to expire.
pub fn check(items: &[Item], settings: &Settings) -> Option<Check> {
    let archive = Archive::new(settings);
    let is_missing = |item: &&Item| {
        let report = item.result.as_ref().ok().filter(|report| report.outcome.has_note());
        report.is_some_and(|report| !archive.knows(&report.session))
    };
    let missing: Vec<_> = items.iter().filter(is_missing).collect();
    if !settings.archive {
        let expiring = sessions::expiring(&missing, settings);
        let detail = format!(
            "off, and {} will expire within a week; `sessnote install --archive` keeps them",
            count(expiring, "transcript")
        );
        return (expiring > 0).then(|| Check::ok(NAME, detail));
    }
    if let Err(error) = archive.check_place() {
        return Some(Check::fail(NAME, error.to_string(), "then run `sessnote backfill`"));
    }
    if !missing.is_empty() {
        let detail = format!("{} not kept yet", count(missing.len(), "session"));
        return Some(Check::fail(NAME, detail, "run `sessnote backfill`, which names any fault"));
    }
    let kept = archive.all();
    let (number, size) = (count(kept.len(), "session"), DecimalBytes(Size::of(&kept).total));
    Some(Check::ok(NAME, format!("{number}, {size}, in {}", settings.archive_dir.display())))
}
