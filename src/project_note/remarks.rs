//! Finds the user's remarks on sessions that have moved to another project, so that the remarks can
//! move too.
//!
//! A project note, or "page", lists the sessions of one project. An "entry" is its list item for
//! one session, and a "remark" is what the user wrote in or below an entry. A line is "ours" if
//! sessnote generated it. A "brief" is the summary of one session's note, and a "link" is a note's
//! path within the vault, without `.md`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::brief::Brief;
use super::file::PageFile;
use super::line::{self, LineSubject};
use super::page::{Page, PageLine};

/// An entry and its remarks, which must move to another project's page.
pub struct MovedRemarks {
    /// Identifies the session, by the short id in its note's name.
    pub session: LineSubject,
    /// The folder of the project whose page has the entry now.
    pub from: PathBuf,
    /// The folder of the project that the session now belongs to.
    pub to: PathBuf,
    /// The entry and the lines below it, each with whether it is ours.
    lines: Vec<(String, bool)>,
}

/// Where a session's note is now.
struct NoteLocation<'a> {
    /// The folder of the session's project.
    folder: &'a Path,
    link: &'a str,
}

impl MovedRemarks {
    pub fn lines(&self) -> Vec<PageLine<'_>> {
        self.lines.iter().map(|(text, is_ours)| PageLine { text, is_ours: *is_ours }).collect()
    }
}

/// Reads every project's page, and returns the remarks that must move to another page. `projects`
/// maps each project's folder to the briefs of its sessions.
pub fn of_moved_sessions(projects: &BTreeMap<PathBuf, Vec<Brief<'_>>>) -> Vec<MovedRemarks> {
    let mut locations: HashMap<LineSubject, Vec<NoteLocation<'_>>> = HashMap::default();
    for (folder, briefs) in projects {
        for brief in briefs {
            locations
                .entry(line::session_of(&brief.link))
                .or_default()
                .push(NoteLocation { folder, link: &brief.link });
        }
    }
    let mut moved = Vec::new();
    for folder in projects.keys() {
        let Ok(file) = PageFile::read(folder) else { continue };
        let Some(page) = file.page() else { continue };
        for (index, entry) in page.lines().iter().enumerate() {
            let Some(old_link) = line::entry_link(entry.text) else { continue };
            let session = line::session_of(old_link);
            // The entry is skipped unless exactly one note matches it. With two notes of the same
            // short id, it is not known which note the entry means.
            let Some([location]) = locations.get(&session).map(Vec::as_slice) else { continue };
            // An entry that the user copied in from another project's page is not moved. Such an
            // entry is not ours, and links into another folder.
            let was_listed_here = entry.is_ours || leads_into(old_link, folder);
            if location.folder == folder || !was_listed_here {
                continue;
            }
            let lines = entry_with_remarks(&page, index, old_link, location.link);
            if lines.iter().any(|(_, is_ours)| !is_ours) {
                moved.push(MovedRemarks {
                    session,
                    from: folder.clone(),
                    to: location.folder.to_owned(),
                    lines,
                });
            }
        }
    }
    moved
}

/// Tells whether the linked note's parent folder has the same name as `folder`.
fn leads_into(link: &str, folder: &Path) -> bool {
    link.rsplit('/').nth(1) == Some(&super::project_of(folder))
}

/// Returns the entry at line `index`, with `old_link` replaced by `new_link`, and the lines below
/// it. Each line comes with whether it is ours.
fn entry_with_remarks(
    page: &Page<'_>,
    index: usize,
    old_link: &str,
    new_link: &str,
) -> Vec<(String, bool)> {
    let entry = page.lines()[index];
    let mut lines = vec![(entry.text.replacen(old_link, new_link, 1), entry.is_ours)];
    for below in page.lines_below_entry(index) {
        // A leading `>` is removed, because the entry may be inside a callout on the old page but
        // not on the new page.
        let unquoted: Vec<_> = below.text.lines().map(line::without_quote_mark).collect();
        lines.push((unquoted.join("\n"), below.is_ours));
    }
    lines
}
