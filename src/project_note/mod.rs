//! Keeps each project's note up to date with the project's sessions.
//!
//! A project note, or "page", lists the sessions of one project, each of which has a session note
//! of its own. A "brief" is the summary of one session note. An "entry" is the page's list item for
//! one session, and a "remark" is what the user wrote in or below an entry. A "link" is a note's
//! path within the Obsidian vault, without `.md`. The "marker" is an HTML comment in the page that
//! holds a hash of each generated line.
//!
//! `brief` reads the briefs, `layout` turns them into lines, and `page` merges those lines with the
//! user's. Normally only one machine, the page's "writer", updates a given page, so that file sync
//! does not have to merge two versions of it. `ProjectNotes::may_write` says when another machine
//! takes over. `sessnote redact` masks a page's secrets on any machine.

mod brief;
mod cache;
mod file;
mod layout;
mod line;
mod marker;
mod page;
mod placement;
mod remarks;
mod template;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, anyhow};
use chrono::{NaiveDate, TimeDelta};
use foldhash::HashSet;
use rayon::prelude::*;

use self::brief::Brief;
use self::cache::BriefCache;
use self::file::PageFile;
use self::marker::WritingMachine;
use self::page::Page;
use self::remarks::MovedRemarks;
use self::template::Template;
use crate::config::Style;
use crate::files;
use crate::store::{Milestone, Store};
use crate::vault::{self, Catalog, Links, Vault};

const LOCK_TIMEOUT: Duration = Duration::from_secs(10);
/// Another machine may become a page's writer when the page has not been updated for this long, and
/// also lacks a session that started longer ago than this.
const TAKEOVER_AFTER: TimeDelta = TimeDelta::days(3);

/// Updates the project notes in one vault.
pub struct ProjectNotes<'a> {
    pub vault: &'a Vault,
    /// The user's links between notes. A page that the user links to is never deleted.
    pub links: &'a Links,
    /// sessnote's local state on this machine: locks, caches and the machine's name.
    pub store: &'a Store,
    pub style: &'a Style,
    /// Whether this machine writes a page even if another machine is its writer, and so becomes the
    /// writer. `--force` sets this, and so does deleting a session with `sessnote forget`.
    pub takes_over: bool,
}

/// What has just changed in a project's session notes.
pub struct Changed {
    /// The project's name.
    pub project: String,
    /// The session note that was just exported, if any.
    pub note: Option<PathBuf>,
    /// The former paths of notes that were renamed or removed, perhaps in another project's folder.
    pub gone: Vec<PathBuf>,
}

impl ProjectNotes<'_> {
    /// Updates the page of each project that `changes` affect. If the lock cannot be had in time or
    /// `deadline` passes, the remaining pages are left as they are. That is not an error, since a
    /// later run will update them.
    pub fn refresh(&self, changes: &[Changed], deadline: Option<Instant>) -> Result<()> {
        let timeout =
            deadline.map_or(LOCK_TIMEOUT, |at| at.saturating_duration_since(Instant::now()));
        let Ok(_lock) = self.store.lock_project_notes(timeout) else { return Ok(()) };
        let mut projects: BTreeMap<PathBuf, Vec<&Changed>> = BTreeMap::new();
        for change in changes {
            projects.entry(self.vault.project_folder(&change.project)).or_default().push(change);
            for path in change.gone.iter().filter(|path| self.vault.is_in_project_folder(path)) {
                projects.entry(path.parent().unwrap_or(path).to_owned()).or_default().push(change);
            }
        }
        for (folder, changes) in projects {
            let file = PageFile::read(&folder)?;
            self.refresh_project(&file, file.page(), &changes, deadline)?;
        }
        Ok(())
    }

    /// Removes the entry for the deleted session note at `note`, even if the user has edited the
    /// entry. Remarks below the entry stay.
    pub fn forget(&self, project: &str, note: &Path) -> Result<()> {
        let _lock = self.store.lock_project_notes(LOCK_TIMEOUT)?;
        let file = PageFile::read(&self.vault.project_folder(project))?;
        let mut page = file.page();
        if let Some(page) = &mut page {
            page.claim_entry(&line::session_of(&brief::link_to(note, self.vault)));
        }
        let change =
            Changed { project: project.to_owned(), note: None, gone: vec![note.to_owned()] };
        self.refresh_project(&file, page, &[&change], None)
    }

    /// Updates one project's page. `page` is the parsed content of `file`, if it has any.
    fn refresh_project(
        &self,
        file: &PageFile,
        page: Option<Page<'_>>,
        changes: &[&Changed],
        deadline: Option<Instant>,
    ) -> Result<()> {
        let mut links = self.links_of_project(&file.folder, page.as_ref(), changes);
        links.remove(&brief::link_to(&file.path, self.vault));
        let exported = changes.iter().filter_map(|change| change.note.as_deref());
        let exported: HashSet<_> = exported.map(|note| brief::link_to(note, self.vault)).collect();
        links.extend(exported.iter().cloned());

        let cache = BriefCache::new(&file.folder, self.vault, self.store, self.style);
        let cached = cache.read();
        if let Some(briefs) = cache.briefs(&cached, links, &exported, deadline) {
            self.write(file, page, briefs)?;
        }
        Ok(())
    }

    /// Returns the links to the files that may be a project's session notes: those in the project's
    /// folder and those that its page lists. If a listed note is unexpectedly missing, returns the
    /// links to all notes in the vault.
    fn links_of_project(
        &self,
        folder: &Path,
        page: Option<&Page<'_>>,
        changes: &[&Changed],
    ) -> HashSet<String> {
        let mut links = links_in_folder(folder, self.vault);
        let gone = changes.iter().flat_map(|change| &change.gone);
        let gone: HashSet<_> = gone.map(|path| brief::link_to(path, self.vault)).collect();
        for listed in page.into_iter().flat_map(Page::links) {
            if links.contains(listed) || gone.contains(listed) {
                continue;
            }
            // A listed note that is missing may have been moved anywhere, so every note in the
            // vault becomes a candidate.
            if brief::path_of(listed, self.vault).is_some_and(|path| !path.exists()) {
                return self
                    .vault
                    .markdown_files()
                    .map(|path| brief::link_to(&path, self.vault))
                    .collect();
            }
            links.insert(listed.to_owned());
        }
        links
    }

    /// Reads the whole vault, and refreshes every project's note.
    pub fn refresh_all(&self) -> Result<()> {
        let _lock = self.store.lock_project_notes(LOCK_TIMEOUT)?;
        let mut projects: BTreeMap<PathBuf, Vec<Brief<'_>>> =
            self.vault.project_folders().map(|folder| (folder, Vec::new())).collect();
        let paths = self.vault.markdown_files().par_bridge();
        let briefs: Vec<_> =
            paths.filter_map(|path| Brief::read(&path, self.vault, self.style)).collect();
        let mut by_project: BTreeMap<String, Vec<Brief<'_>>> = BTreeMap::new();
        for brief in briefs {
            by_project.entry(brief.project.to_string()).or_default().push(brief);
        }
        for (project, briefs) in by_project {
            projects.entry(self.vault.project_folder(&project)).or_default().extend(briefs);
        }

        let moved = remarks::of_moved_sessions(&projects);
        let mut projects = Vec::from_iter(projects);
        // Pages that receive moved remarks are written first. A remark is removed from its old page
        // only after its new page has been written, so that it cannot be lost.
        projects.sort_by_key(|(folder, _)| !moved.iter().any(|remarks| remarks.to == *folder));
        let mut written = HashSet::default();
        let mut result = Ok(());
        for (folder, briefs) in projects {
            BriefCache::new(&folder, self.vault, self.store, self.style).replace(&briefs);
            match self.write_with_remarks(&folder, briefs, &moved, &written) {
                Ok(true) => {
                    written.insert(folder);
                }
                Ok(false) => {}
                Err(error) => result = result.and(Err(error)),
            }
        }
        result
    }

    /// Works like [`Self::write`], but first adds the remarks that move to this project, and
    /// removes those that move from it to a project in `written`. That set has the folders of the
    /// projects whose pages are already up to date.
    fn write_with_remarks(
        &self,
        folder: &Path,
        briefs: Vec<Brief<'_>>,
        moved: &[MovedRemarks],
        written: &HashSet<PathBuf>,
    ) -> Result<bool> {
        let file = PageFile::read(folder)?;
        let template = Template::new(folder, &briefs, self.style);
        let mut page = if file.exists() { file.page() } else { Some(template.page()) };
        if let Some(page) = &mut page {
            for remarks in moved {
                if remarks.to == folder {
                    page.insert_lines(remarks.lines());
                } else if remarks.from == folder && written.contains(&remarks.to) {
                    page.remove_entry_with_remarks(&remarks.session);
                }
            }
        }
        self.write(&file, page, briefs)
    }

    /// Updates `file` to list the sessions in `briefs`. `page` is the file's parsed content. If no
    /// session is left, a page that the user has neither added to nor linked to is deleted.
    ///
    /// Returns true if the file is now up to date. Returns false if it was left alone, as when
    /// another machine is its writer or the file changed meanwhile.
    fn write(
        &self,
        file: &PageFile,
        page: Option<Page<'_>>,
        mut briefs: Vec<Brief<'_>>,
    ) -> Result<bool> {
        let template = Template::new(&file.folder, &briefs, self.style);
        let mut page = match page {
            _ if !file.exists() && briefs.is_empty() => return Ok(false),
            Some(page) => page,
            None if !file.exists() => template.page(),
            // The file exists but is not a page that this release can read: the user wrote it, or a
            // later release did.
            None => return Ok(false),
        };
        self.keep_one_per_session(&mut briefs);
        briefs.sort_by(|a, b| b.created.cmp(&a.created).then_with(|| a.id.cmp(&b.id)));

        let today = self.style.zone.local(SystemTime::now().into()).date_naive();
        let this_machine = WritingMachine { machine: self.store.machine(), seen: today };
        if !self.may_write(&page, &this_machine, &briefs) {
            return Ok(false);
        }
        if briefs.is_empty()
            && template.is_all_of(&page)
            && !self.links.lead_to(&file.path, self.vault)
        {
            file.remove(self.vault);
            return Ok(true);
        }
        let Some(text) = page.update(&layout::render(&briefs, self.style), &this_machine) else {
            return Ok(true);
        };
        let is_written = file.write(text, self.vault)?;
        // `exists` tells of the time before the write. So the Bases file is written along with the
        // first new page, and only once, so that it stays deleted if the user deletes it.
        if !file.exists() && self.store.reached(Milestone::BaseWritten).is_none() {
            self.store.reach(Milestone::BaseWritten, SystemTime::now());
            write_base(self.vault)?;
        }
        Ok(is_written)
    }

    /// Where several notes are copies for the same session, keeps only the brief of the best copy.
    fn keep_one_per_session(&self, briefs: &mut Vec<Brief<'_>>) {
        let ids: HashSet<&str> = briefs.iter().map(|brief| brief.id.as_ref()).collect();
        if ids.len() == briefs.len() {
            return;
        }
        let mut with_paths = Vec::new();
        for brief in briefs.drain(..) {
            with_paths.push((brief::path_of(&brief.link, self.vault).unwrap_or_default(), brief));
        }
        Catalog::new(self.vault)
            .keep_one_per_session(&mut with_paths, |(path, brief)| (&brief.id, path));
        briefs.extend(with_paths.into_iter().map(|(_, brief)| brief));
    }

    /// Tells whether this machine may write the page. Unless `takes_over` is set, it replaces
    /// another writer only if both conditions of [`TAKEOVER_AFTER`] hold. If an idle writer were
    /// enough, two machines would both write the page after every weekend.
    fn may_write(
        &self,
        page: &Page<'_>,
        this_machine: &WritingMachine,
        briefs: &[Brief<'_>],
    ) -> bool {
        let Some(writer) = page.writer() else { return true };
        if writer.machine == this_machine.machine || self.takes_over {
            return true;
        }
        let listed: HashSet<_> = page.links().collect();
        let left_out = briefs.iter().filter(|brief| !listed.contains(brief.link.as_ref()));
        let mut start_dates =
            left_out.filter_map(|brief| brief.start_date().parse::<NaiveDate>().ok());
        this_machine.seen - writer.seen > TAKEOVER_AFTER
            && start_dates.any(|date| this_machine.seen - date > TAKEOVER_AFTER)
    }
}

/// Writes the Bases file, which defines Obsidian's table views of all sessions. Does nothing if the
/// vault already has that file anywhere, or has no project yet.
pub fn write_base(vault: &Vault) -> Result<()> {
    if vault.project_folders().next().is_none() {
        return Ok(());
    }
    vault.write_base(&template::base()).map_err(|error| {
        anyhow!(
            "cannot write the Bases file in {}: {}",
            vault.folder.display(),
            files::cause(&error)
        )
    })
}

/// Returns the text of a project note without its generated lines. A text with no valid marker is
/// returned whole.
pub fn users_text(text: &str) -> Cow<'_, str> {
    match Page::parse(text) {
        Some(page) => Cow::Owned(page.users_text()),
        None => Cow::Borrowed(text),
    }
}

/// Applies `clean`, which removes secrets, to a project note's text. Updates the marker's hashes,
/// so that the generated lines are still recognised afterwards. Returns `None` if the text is not a
/// project note.
pub fn rewrite(text: &str, mut clean: impl FnMut(&str) -> String) -> Option<String> {
    let unix_text = text.replace("\r\n", "\n");
    let Some(page) = Page::parse(&unix_text) else {
        // A project note that has lost its marker has no hashes to update.
        Page::recover(&unix_text)?;
        return Some(clean(text));
    };
    let Some(cleaned) = page.rewrite(clean) else {
        return Some(text.to_owned());
    };
    Some(file::with_line_ends_of(text, cleaned))
}

/// Returns the Markdown files in a project's folder, and those elsewhere that its project note
/// lists.
pub fn files_of_project(vault: &Vault, folder: &Path) -> Vec<PathBuf> {
    let mut links = links_in_folder(folder, vault);
    if let Ok(file) = PageFile::read(folder)
        && let Some(page) = file.page()
    {
        links.extend(page.links().map(str::to_owned));
    }
    let mut paths: Vec<_> = links.iter().filter_map(|link| brief::path_of(link, vault)).collect();
    paths.sort_unstable();
    paths
}

fn links_in_folder(folder: &Path, vault: &Vault) -> HashSet<String> {
    let folder_link = vault.relative(folder);
    let mut links = HashSet::default();
    for entry in files::entries(folder) {
        if let Some(stem) = entry.file_name().to_string_lossy().strip_suffix(".md") {
            links.insert([&folder_link, "/", stem].concat());
        }
    }
    links
}

/// Returns the name of a project's folder, which is the project's name made safe for a file name.
fn project_of(folder: &Path) -> Cow<'_, str> {
    vault::file_name(folder)
}
