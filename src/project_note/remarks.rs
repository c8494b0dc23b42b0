//! Finds the user's remarks on sessions that now belong to another project, as after a refile.
//!
//! A project note, or page, lists the sessions of one project. An entry is its list item for one
//! session, and a remark is what the user wrote in or below an entry. A line is "ours" if sessnote
//! generated it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::brief::Brief;
use super::file::PageFile;
use super::line::{self, LineSubject};
use super::page::{Page, PageLine};

/// An entry with what the user wrote in it or below it, on its way to another project's page.
pub struct MovedRemarks {
    pub session: LineSubject,
    /// The folders of the two projects.
    pub from: PathBuf,
    pub to: PathBuf,
    /// The entry and the lines below it, each with whether it is ours.
    lines: Vec<(String, bool)>,
}

/// Where a session's note is now.
struct Home<'a> {
    folder: &'a Path,
    link: &'a str,
}

impl MovedRemarks {
    pub fn lines(&self) -> Vec<PageLine<'_>> {
        self.lines.iter().map(|(text, is_ours)| PageLine { text, is_ours: *is_ours }).collect()
    }
}

/// Returns the remarks that must move to another page. `projects` has each project's folder with
/// its sessions.
pub fn of_moved_sessions(projects: &BTreeMap<PathBuf, Vec<Brief<'_>>>) -> Vec<MovedRemarks> {
    let mut homes: HashMap<LineSubject, Vec<Home<'_>>> = HashMap::default();
    for (folder, briefs) in projects {
        for brief in briefs {
            homes
                .entry(line::session_of(&brief.link))
                .or_default()
                .push(Home { folder, link: &brief.link });
        }
    }
    let mut moved = Vec::new();
    for folder in projects.keys() {
        let Ok(file) = PageFile::read(folder) else { continue };
        let Some(page) = file.page() else { continue };
        for (index, entry) in page.lines().iter().enumerate() {
            let Some(old_link) = line::entry_link(entry.text) else { continue };
            let session = line::session_of(old_link);
            // Where two notes have this name, it is not known which of them the entry means.
            let Some([home]) = homes.get(&session).map(Vec::as_slice) else { continue };
            // The user may also have copied an entry in from another project, and that one stays.
            let was_listed_here = entry.is_ours || leads_into(old_link, folder);
            if home.folder == folder || !was_listed_here {
                continue;
            }
            let lines = entry_with_remarks(&page, index, old_link, home.link);
            if lines.iter().any(|(_, is_ours)| !is_ours) {
                moved.push(MovedRemarks {
                    session,
                    from: folder.clone(),
                    to: home.folder.to_owned(),
                    lines,
                });
            }
        }
    }
    moved
}

/// Tells whether a link's target lies directly in a folder of this name.
fn leads_into(link: &str, folder: &Path) -> bool {
    link.rsplit('/').nth(1) == Some(&super::project_of(folder))
}

fn entry_with_remarks(
    page: &Page<'_>,
    index: usize,
    old_link: &str,
    new_link: &str,
) -> Vec<(String, bool)> {
    let entry = page.lines()[index];
    let mut lines = vec![(entry.text.replacen(old_link, new_link, 1), entry.is_ours)];
    for below in page.lines_below_entry(index) {
        // The quote marks are removed, because the entry may not stand in a folded callout on the
        // new page.
        let unquoted: Vec<_> = below.text.lines().map(line::without_quote_mark).collect();
        lines.push((unquoted.join("\n"), below.is_ours));
    }
    lines
}
