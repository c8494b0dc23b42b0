//! Keeps each project's note in step with its sessions.
//!
//! Only one machine writes a given note, so that no sync has to merge two versions of it.

mod layout;
mod line;
mod marker;
mod page;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, anyhow};
use chrono::TimeDelta;
use foldhash::HashSet;
use rayon::prelude::*;

use self::layout::Brief;
use self::marker::Writer;
use self::page::Page;
use crate::config::Style;
use crate::note::escape::Escaper;
use crate::note::labels::{self, Labels};
use crate::note::{Frontmatter, Key, name, yaml};
use crate::store::{Milestone, Store};
use crate::vault::{self, Links, Snapshot, Vault};
use crate::{files, source};

const LOCK_TIMEOUT: Duration = Duration::from_secs(10);
/// Another machine takes a note over when its writer has left a session out for this long.
const TAKEOVER_AFTER: TimeDelta = TimeDelta::days(3);

pub struct ProjectNotes<'a> {
    pub vault: &'a Vault,
    pub links: &'a Links,
    pub store: &'a Store,
    pub style: &'a Style,
    /// Become the writer at once, as a purge must.
    pub takes_over: bool,
}

/// What an export has just done to a project.
pub struct Changed {
    pub project: String,
    pub note: Option<PathBuf>,
    /// Files that were renamed or removed, perhaps in another project's folder.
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
            let mut paths = files_of_project(self.vault, &folder);
            paths.retain(|path| !changes.iter().any(|c| c.gone.contains(path)));
            // Only when a listed note has gone is it worth opening the rest of the vault.
            if paths.iter().any(|path| !path.exists()) {
                paths = self.vault.markdown_files().collect();
            }
            paths.extend(changes.iter().filter_map(|change| change.note.clone()));
            let is_late = || deadline.is_some_and(|deadline| Instant::now() > deadline);
            let brief = |path: &PathBuf| {
                let note = (!is_late()).then(|| vault::read_note(path))??;
                let is_listed =
                    name::is_same_project(note.property(Key::Project), &vault::file_name(&folder));
                is_listed.then(|| Brief::of(&note, self.vault))
            };
            // A few notes are read sooner than threads are started.
            let briefs = match paths.len() {
                ..50 => paths.iter().filter_map(brief).collect(),
                _ => paths.par_iter().filter_map(brief).collect(),
            };
            if is_late() {
                return Ok(());
            }
            self.write(&folder, briefs)?;
        }
        Ok(())
    }

    pub fn refresh_all(&self) -> Result<()> {
        let _lock = self.store.lock_project_notes(LOCK_TIMEOUT)?;
        let began = files::now_for_file_times();
        let mut projects: BTreeMap<PathBuf, Vec<Brief>> =
            self.vault.project_folders().map(|folder| (folder, Vec::new())).collect();
        for brief in self.vault.scan(|note| Some(Brief::of(&note, self.vault))) {
            projects.entry(self.vault.project_folder(&brief.project)).or_default().push(brief);
        }
        let results: Vec<_> =
            projects.into_iter().map(|(folder, briefs)| self.write(&folder, briefs)).collect();
        self.store.reach(Milestone::AllProjectNotes, began);
        results.into_iter().collect()
    }

    fn write(&self, folder: &Path, mut briefs: Vec<Brief>) -> Result<()> {
        let cannot = |cause: String| {
            anyhow!("cannot update the project note in {}: {cause}", folder.display())
        };
        let path = path_in(folder);
        let old = Snapshot::take(&path).map_err(cannot)?;
        let old_text = old.as_ref().map(|old| old.text.replace("\r\n", "\n"));
        briefs.sort_by(|a, b| {
            (b.created, &a.id, b.updated, &a.link).cmp(&(a.created, &b.id, a.updated, &b.link))
        });
        briefs.dedup_by(|a, b| a.id == b.id);
        let project =
            briefs.last().map_or(vault::file_name(folder), |oldest| (&*oldest.project).into());
        let title = Escaper::new(self.style).inline(&project);
        let top = format!("---\nproject: {}\n---\n\n# {title}\n\n", yaml::scalar(&project));
        let bottom = live_table(labels::of(self.style.language));
        let page = match &old_text {
            Some(text) => Page::parse(text),
            None => (!briefs.is_empty()).then(|| Page::new(&top, &bottom)),
        };
        let now = self.style.zone.local(SystemTime::now().into()).naive_local();
        let us = Writer { machine: self.store.machine(), seen: now.date() };
        let Some(page) = page.filter(|page| self.may_write(page, &us, &briefs)) else {
            return Ok(());
        };
        if let Some(old) = &old
            && briefs.is_empty()
            && is_untouched(&page, &project)
            && !self.links.lead_to(&path, self.vault)
        {
            self.vault.remove(old);
            return Ok(());
        }
        let text = page.render(&layout::render(&briefs, self.style), &us);
        if page.is_same_as(&text) {
            return Ok(());
        }
        let has_crlf = old.as_ref().is_some_and(|old| old.text.contains("\r\n"));
        let text = if has_crlf { text.replace('\n', "\r\n") } else { text };
        let mut written =
            self.vault.write(text.as_bytes(), old.as_ref(), &path, "project").map(drop);
        if old.is_none() && self.store.reached(Milestone::BaseWritten).is_none() {
            written = written
                .and_then(|()| self.vault.write_base(&with_tags(include_str!("sessions.base"))));
            self.store.reach(Milestone::BaseWritten, SystemTime::now());
        }
        written.map_err(|error| cannot(files::cause(&error)))
    }

    /// Whether this machine may write the page. It takes over only from a writer that has missed a
    /// session for days. If idleness were enough, both machines would write after every weekend.
    fn may_write(&self, page: &Page<'_>, us: &Writer, briefs: &[Brief]) -> bool {
        let is_overdue = || {
            let listed: HashSet<_> = page.links().collect();
            let mut left_out = briefs.iter().filter(|brief| !listed.contains(&*brief.link));
            left_out.any(|brief| us.seen - brief.created.date() > TAKEOVER_AFTER)
        };
        page.writer().is_none_or(|writer| {
            writer.machine == us.machine
                || self.takes_over
                || (us.seen - writer.seen > TAKEOVER_AFTER && is_overdue())
        })
    }
}

fn path_in(folder: &Path) -> PathBuf {
    folder.join(name::summary_stem(&vault::file_name(folder)) + ".md")
}

/// Below the marker, because Obsidian saves column widths and sorting into it.
fn live_table(labels: &Labels) -> String {
    format!("\n\n## {}\n\n{}", labels.summary.live_table, with_tags(include_str!("live-table.md")))
}

fn with_tags(base: &str) -> String {
    let tags: Vec<_> = source::agents().iter().map(|agent| format!("\"{}\"", agent.tag)).collect();
    base.replace("{tags}", &tags.join(", "))
}

fn is_untouched(page: &Page<'_>, project: &str) -> bool {
    let users_text = page.users_text();
    let (front, rest) = Frontmatter::split(&users_text);
    let title = rest.trim_start().strip_prefix("# ").and_then(|rest| rest.split_once('\n'));
    let rest = title
        .filter(|(title, _)| name::is_same_project(title, project))
        .map_or(rest, |(_, rest)| rest);
    front.properties().iter().all(|property| property.key() == Some(Key::Project))
        && !front.has_comments()
        && labels::ALL.iter().any(|labels| adds_nothing_to(&live_table(labels), rest))
}

/// An earlier release's table has fewer columns, and fewer tags in its filter.
fn adds_nothing_to(table: &str, text: &str) -> bool {
    let mut ours = table.lines();
    text.lines().filter(|line| !line.trim().is_empty()).all(|line| {
        let has_more_tags = |own: &str| line.strip_suffix(')').is_some_and(|l| own.starts_with(l));
        ours.any(|own| own == line || has_more_tags(own))
    })
}

/// All of a file's text, unless it is a project note: then only what the user wrote.
pub fn users_text(text: &str) -> Cow<'_, str> {
    Page::parse(text).map_or(Cow::Borrowed(text), |page| Cow::Owned(page.users_text()))
}

/// The files in a project's folder, and those elsewhere that its project note lists.
pub fn files_of_project(vault: &Vault, folder: &Path) -> Vec<PathBuf> {
    let page = vault::read(&path_in(folder)).unwrap_or_default();
    let page = files::decode_lossy(&page);
    let page = Page::parse(&page);
    let listed = page
        .iter()
        .flat_map(Page::links)
        .filter_map(|target| vault.resolve(&format!("{target}.md")));
    let in_folder = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = in_folder
        .filter(|path| path.extension().is_some_and(|e| e == "md"))
        .chain(listed)
        .collect();
    files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    files.dedup();
    files
}
