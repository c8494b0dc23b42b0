//! Keeps each project's note in step with its sessions.
//!
//! Each session's note gives a `brief`, `layout` turns the briefs into lines, and `page` puts
//! those among the lines that the user wrote. Only one machine writes a given project note, so
//! that no sync has to merge two versions of it.
//!
//! A project note, or page, lists the sessions of one project. A brief is what a project note says
//! about one session. An entry is the list item for one session, and a remark is what the user
//! wrote in or below it. The writer is the machine that keeps the page up to date.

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
/// Another machine takes a note over when its writer has left a session out for this long.
const TAKEOVER_AFTER: TimeDelta = TimeDelta::days(3);

pub struct ProjectNotes<'a> {
    pub vault: &'a Vault,
    pub links: &'a Links,
    pub store: &'a Store,
    pub style: &'a Style,
    /// This machine becomes the writer at once, as it must for a purge.
    pub takes_over: bool,
}

/// What an export has just done to a project.
pub struct Changed {
    pub project: String,
    pub note: Option<PathBuf>,
    /// These files were renamed or removed, perhaps in another project's folder.
    pub gone: Vec<PathBuf>,
}

impl ProjectNotes<'_> {
    /// Refreshes these projects' notes. At a deadline it gives up quietly: a later run will do it.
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

    /// Removes a deleted note's entry, even if the user has edited it. Remarks below it stay.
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

    /// Returns the links to the files that may be a project's session notes.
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
            // Only when a listed note has moved is it worth opening the rest of the vault.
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
        // A remark leaves its old page only after the new one has been written with it.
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

    /// Returns whether the file now lists these sessions. `page` is what the file holds.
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
            // The file is all the user's, or a later release wrote it.
            None => return Ok(false),
        };
        self.keep_one_per_session(&mut briefs);
        briefs.sort_by(|a, b| b.created.cmp(&a.created).then_with(|| a.id.cmp(&b.id)));

        let today = self.style.zone.local(SystemTime::now().into()).date_naive();
        let us = WritingMachine { machine: self.store.machine(), seen: today };
        if !self.may_write(&page, &us, &briefs) {
            return Ok(false);
        }
        if briefs.is_empty()
            && template.is_all_of(&page)
            && !self.links.lead_to(&file.path, self.vault)
        {
            file.remove(self.vault);
            return Ok(true);
        }
        let Some(text) = page.update(&layout::render(&briefs, self.style), &us) else {
            return Ok(true);
        };
        let is_written = file.write(text, self.vault)?;
        if !file.exists() && self.store.reached(Milestone::BaseWritten).is_none() {
            self.store.reach(Milestone::BaseWritten, SystemTime::now());
            write_base(self.vault)?;
        }
        Ok(is_written)
    }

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

    /// Tells whether this machine may write the page. It takes over only from a writer that has
    /// missed a session for days. If idleness were enough, both machines would write after every
    /// weekend.
    fn may_write(&self, page: &Page<'_>, us: &WritingMachine, briefs: &[Brief<'_>]) -> bool {
        let Some(writer) = page.writer() else { return true };
        if writer.machine == us.machine || self.takes_over {
            return true;
        }
        let listed: HashSet<_> = page.links().collect();
        let left_out = briefs.iter().filter(|brief| !listed.contains(brief.link.as_ref()));
        let mut start_dates =
            left_out.filter_map(|brief| brief.start_date().parse::<NaiveDate>().ok());
        us.seen - writer.seen > TAKEOVER_AFTER
            && start_dates.any(|date| us.seen - date > TAKEOVER_AFTER)
    }
}

/// Writes the Bases views, unless the vault has them somewhere or has no project yet.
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

/// Returns all of a file's text, unless it is a project note: then only what the user wrote.
pub fn users_text(text: &str) -> Cow<'_, str> {
    match Page::parse(text) {
        Some(page) => Cow::Owned(page.users_text()),
        None => Cow::Borrowed(text),
    }
}

/// Changes a project note's text with `clean`, and updates the stored hashes so that the generated
/// lines are still recognised afterwards. Returns `None` if the text is no project note.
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

/// Returns the files in a project's folder, and those elsewhere that its project note lists.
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

/// Returns a project's name, as far as its folder tells it.
fn project_of(folder: &Path) -> Cow<'_, str> {
    vault::file_name(folder)
}
