//! Masks secrets in files that are already in the vault, the Obsidian folder that holds the notes.
//!
//! To scrub a text is to replace its secrets with masks that start with `⟨redacted`. The "revealed"
//! values of a note are the secrets that the rules find in it. They are also masked wherever else
//! they occur, such as in the file's name.
//!
//! A session's fingerprints are a file of hashes of the code lines that the session wrote. A
//! project note lists one project's sessions. The ledger is this machine's record of each session's
//! last export. A conflict copy is a duplicate that a sync service makes when two machines change
//! one file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::export::plan::has_redaction;
use crate::export::record::LastExport;
use crate::export::{Export, relink};
use crate::fingerprints::Fingerprints;
use crate::note::name::{self, FileName};
use crate::note::{self, Existing, Frontmatter, Key, Note, ScrubScope};
use crate::redact::{Kinds, Redactor, Revealed, Scrubber, masks_without_colons};
use crate::session::SessionId;
use crate::vault::{Links, Snapshot, Vault, file_name};
use crate::{files, project_note};

/// The planned redaction of one file.
pub struct Rewrite {
    /// The session that the file belongs to. It is `None` for a project note.
    session: Option<SessionId>,
    /// The file as it was read.
    file: Snapshot,
    /// The file's new text.
    text: String,
    /// The file's path after the rewrite. It is the present path, unless the file is renamed to
    /// remove a secret from its path.
    pub target: PathBuf,
    /// The kinds of the secrets that were found, such as "password".
    pub kinds: Kinds,
}

/// What a redaction would change, and the files that it could not read.
#[derive(Default)]
pub struct RedactionPlan {
    pub rewrites: Vec<Rewrite>,
    pub failures: Vec<anyhow::Error>,
}

/// Works out the rewrites of one run, and writes nothing.
struct Planner<'a> {
    vault: &'a Vault,
    redactor: Redactor,
    /// Whether the user's own text is redacted too, or only the text that sessnote wrote.
    scope: ScrubScope,
    /// The user's links between notes. If they are given, a note that the user has linked to is not
    /// renamed.
    links: Option<&'a Links>,
}

/// The plan for one or more session notes, with what is needed to plan their project notes.
#[derive(Default)]
struct NotesPlan {
    rewrites: Vec<Rewrite>,
    /// The secret values that were found in the notes.
    revealed: Revealed,
    /// The folders whose project note may list these sessions.
    project_folders: Vec<PathBuf>,
}

/// Plans the redaction of the sessions in `ids`, or of the whole vault if `ids` is empty.
pub fn plan_redaction(export: &Export<'_>, ids: &[SessionId]) -> RedactionPlan {
    let vault = &export.vault;
    let redactor = export.redactor.switched_on();
    let planner = Planner { vault, redactor, scope: ScrubScope::Everything, links: None };
    let mut sessions = super::files_by_session(export);
    sessions.retain(|id, _| ids.is_empty() || ids.contains(&SessionId::new(id)));

    let (mut all, failures) = planner.plan_sessions(&sessions);
    if ids.is_empty() {
        all.project_folders.extend(vault.project_folders());
    }
    all.project_folders.sort();
    all.project_folders.dedup();
    let scrubber = Scrubber::new(&planner.redactor, &all.revealed);
    let renames = renamed_paths(vault, &all.rewrites);
    for path in all.project_folders.iter().flat_map(|folder| files::list(folder)) {
        all.rewrites.extend(planner.plan_project_note(&path, &scrubber, &renames));
    }
    RedactionPlan { rewrites: all.rewrites, failures }
}

/// Applies the rewrites. Returns the paths of the backups that it made, and an error for each step
/// that failed.
pub fn redact(export: &Export<'_>, rewrites: &[Rewrite]) -> (Vec<PathBuf>, Vec<anyhow::Error>) {
    let mut backups = Vec::new();
    let mut failures = Vec::new();
    let mut new_paths = HashMap::default();
    for rewrite in rewrites {
        match rewrite.apply(export) {
            Ok(backup) => {
                backups.push(backup);
                if let Some(id) = &rewrite.session
                    && rewrite.is_move()
                    && !name::is_conflict_copy(&file_name(&rewrite.target))
                {
                    new_paths.insert(id.clone(), Some(export.vault.relative(&rewrite.target)));
                }
            }
            Err(error) => {
                let path = export.vault.relative(&rewrite.target);
                failures.push(error.context(format!("cannot redact {path}")));
            }
        }
    }
    export.store.cache.clear();
    if !new_paths.is_empty() {
        failures.extend(relink::after_purge(export, &new_paths).err());
    }
    (backups, failures)
}

/// Applies the built-in rules to existing notes after the rules have changed, and returns the paths
/// of the backups. `sessions` maps each session id to its notes.
///
/// The user is not asked first, so this is cautious: it leaves the user's own text and conflict
/// copies alone, does not use the user's custom patterns, and renames no note that the user has
/// linked to.
pub fn apply_new_rules(
    export: &Export<'_>,
    mut sessions: BTreeMap<String, Vec<PathBuf>>,
) -> Result<Vec<PathBuf>> {
    for paths in sessions.values_mut() {
        paths.retain(|path| !name::is_conflict_copy(&file_name(path)));
    }
    let planner = Planner {
        vault: &export.vault,
        redactor: export.redactor.without_patterns(),
        scope: ScrubScope::OurText,
        links: Some(&export.links),
    };
    // Notes that cannot be read are ignored here, or every `sessnote backfill` would report them
    // again. `sessnote doctor` reports them.
    let (all, _) = planner.plan_sessions(&sessions);
    if all.rewrites.is_empty() {
        return Ok(Vec::new());
    }
    let (backups, failures) = redact(export, &all.rewrites);
    failures.into_iter().next().map_or(Ok(backups), Err)
}

impl Planner<'_> {
    /// Plans every note in `sessions`, which maps session ids to paths. Also returns an error for
    /// each note that could not be planned.
    fn plan_sessions(
        &self,
        sessions: &BTreeMap<String, Vec<PathBuf>>,
    ) -> (NotesPlan, Vec<anyhow::Error>) {
        let mut notes = Vec::new();
        for (id, paths) in sessions {
            notes.extend(paths.iter().map(|path| (SessionId::new(id), path)));
        }
        let results: Vec<_> = notes.par_iter().map(|(id, path)| self.plan_note(id, path)).collect();
        let mut all = NotesPlan::default();
        let mut failures = Vec::new();
        let mut revealed_by_session: BTreeMap<&SessionId, Revealed> = BTreeMap::new();
        for ((id, _), result) in notes.iter().zip(results) {
            match result {
                Ok(result) => {
                    revealed_by_session.entry(id).or_default().extend(&result.revealed);
                    all.rewrites.extend(result.rewrites);
                    all.revealed.extend(&result.revealed);
                    all.project_folders.extend(result.project_folders);
                }
                Err(error) => failures.push(error.context(format!("cannot redact a note of {id}"))),
            }
        }
        if self.scope == ScrubScope::Everything {
            // A session has one file of fingerprints, however many copies of its note there are.
            let sessions = revealed_by_session.par_iter();
            all.rewrites.par_extend(
                sessions.filter_map(|(id, revealed)| self.plan_fingerprints(id, revealed)),
            );
        }
        // A file that is listed under two sessions is rewritten only once.
        all.rewrites.sort_by(|a, b| a.file.path.cmp(&b.file.path));
        all.rewrites.dedup_by(|a, b| a.file.path == b.file.path);
        (all, failures)
    }

    fn plan_note(&self, id: &SessionId, path: &Path) -> Result<NotesPlan> {
        let mut result = NotesPlan::default();
        let Some(file) = Snapshot::take(path).map_err(|cause| anyhow!(cause))? else {
            return Ok(result);
        };
        let (front, _) = Frontmatter::split(&file.text);
        if self.scope == ScrubScope::Everything {
            let project = front.text(Key::Project);
            result.project_folders.extend(project.map(|name| self.vault.project_folder(name)));
        }
        let rewrite = match Existing::parse(&file.text, id) {
            Existing::Ours(note) => {
                result.revealed = note.revealed_values(&self.redactor, self.scope);
                self.rewrite_note(id, file, *note, &result.revealed)
            }
            Existing::Newer(_) => bail!("a later release of sessnote wrote it; upgrade"),
            _ if self.scope == ScrubScope::Everything && note::has_turns(&file.text) => {
                result.revealed.read_markdown(&self.redactor, &file.text);
                result.revealed.spare_id(id.as_str());
                self.rewrite_unmarked_note(id, file, &result.revealed)
            }
            _ => return Ok(result),
        };
        result.rewrites.extend(Some(rewrite).filter(|rewrite| !rewrite.kinds.is_empty()));
        Ok(result)
    }

    /// Plans the rewrite of an intact note. If nothing was masked, its `kinds` and `text` are
    /// empty.
    fn rewrite_note(
        &self,
        id: &SessionId,
        file: Snapshot,
        mut note: Note,
        revealed: &Revealed,
    ) -> Rewrite {
        let scrubber = Scrubber::new(&self.redactor, revealed);
        let old_title = note.front.text(Key::Title).unwrap_or_default().to_owned();
        let mut kinds = note.scrub(&scrubber, self.scope);
        let new_title = note.front.text(Key::Title).unwrap_or_default();

        let is_where_we_put_it = note.was_put_at(&self.vault.relative(&file.path));
        let mut target = file.path.clone();
        if is_where_we_put_it || self.scope == ScrubScope::Everything {
            let retitled = path_for_new_title(&file.path, &old_title, new_title);
            let mut kinds_in_name = Kinds::new();
            let scrubbed = self.scrub_path(&retitled, &scrubber, &mut kinds_in_name);
            if scrubbed != file.path && !self.must_keep_name(&file.path) {
                target = free_path(scrubbed);
                kinds.extend(kinds_in_name);
            }
        }
        if is_where_we_put_it {
            note.put_at(&self.vault.relative(&target));
        }
        let text = if kinds.is_empty() { String::new() } else { note.into_text() };
        Rewrite { session: Some(id.clone()), file, text, target, kinds }
    }

    fn must_keep_name(&self, note: &Path) -> bool {
        self.links.is_some_and(|links| links.lead_to(note, self.vault))
    }

    /// Plans the rewrite of a note as plain Markdown, because it cannot be parsed as this session's
    /// sessnote note. It may be damaged, or be from the Python script that preceded sessnote.
    fn rewrite_unmarked_note(
        &self,
        id: &SessionId,
        file: Snapshot,
        revealed: &Revealed,
    ) -> Rewrite {
        let scrubber = Scrubber::new(&self.redactor, revealed);
        let (_, body) = Frontmatter::split(&file.text);
        let mut properties = file.text[..file.text.len() - body.len()].to_owned();
        let mut body = body.to_owned();
        let mut kinds = scrubber.scrub(&mut properties);
        if !kinds.is_empty() {
            properties = masks_without_colons(&properties);
        }
        kinds.extend(scrubber.scrub(&mut body));
        let mut target = self.scrub_path(&file.path, &scrubber, &mut kinds);
        if target != file.path {
            target = free_path(target);
        }
        Rewrite { session: Some(id.clone()), file, text: properties + &body, target, kinds }
    }

    /// Plans the scrubbing of the file paths in a session's fingerprints. Nothing else in that file
    /// is free text. Returns `None` if no path has a secret, or if the fingerprints cannot be read.
    fn plan_fingerprints(&self, id: &SessionId, revealed: &Revealed) -> Option<Rewrite> {
        let file = Snapshot::take(&self.vault.fingerprints_of(id)).ok()??;
        let mut fingerprints = Fingerprints::parse(&file.text.replace("\r\n", "\n"))?;
        let scrubber = Scrubber::new(&self.redactor, revealed);
        let mut kinds = Kinds::new();
        for edit in &mut fingerprints.edits {
            kinds.extend(scrubber.scrub(&mut edit.path));
        }
        if kinds.is_empty() {
            return None;
        }
        let target = file.path.clone();
        Some(Rewrite {
            session: Some(id.clone()),
            file,
            text: fingerprints.to_string(),
            target,
            kinds,
        })
    }

    /// Returns `None` if the file is not a project note or needs no change. `renames` holds the old
    /// and the new path of each renamed session note, so that links to it can be updated.
    fn plan_project_note(
        &self,
        path: &Path,
        scrubber: &Scrubber,
        renames: &[(String, String)],
    ) -> Option<Rewrite> {
        if FileName::short_id_in(&file_name(path)).is_some() || path.extension()? != "md" {
            return None;
        }
        let file = Snapshot::take(path).ok()??;
        let mut kinds = Kinds::new();
        let text = project_note::rewrite(&file.text, |line| {
            let mut line = line.to_owned();
            for (old, new) in renames {
                if line.contains(old) {
                    line = line.replace(old, new);
                    kinds.insert("file name");
                }
            }
            kinds.extend(scrubber.scrub(&mut line));
            line
        })?;
        let mut target = self.scrub_path(path, scrubber, &mut kinds);
        if target != path {
            target = free_path(target);
        }
        if kinds.is_empty() {
            return None;
        }
        Some(Rewrite { session: None, file, text, target, kinds })
    }

    /// Returns `path` with the secrets masked in the file's name and, if the scope is `Everything`,
    /// in the name of its project folder. The kinds that were found are added to `kinds`.
    fn scrub_path(&self, path: &Path, scrubber: &Scrubber, kinds: &mut Kinds) -> PathBuf {
        let mut folder = path.parent().unwrap_or(path).to_owned();
        if self.scope == ScrubScope::Everything && self.vault.is_in_project_folder(path) {
            let name = scrub_name(&file_name(&folder), scrubber, kinds);
            folder.set_file_name(name);
        }
        let name = file_name(path);
        // Only the title in a session note's name is scrubbed. The date and the abbreviated session
        // id stay, even if a pattern matches them.
        let new_name = match parse_name(&name) {
            Some(parts) => {
                FileName { title: scrub_name(&parts.title, scrubber, kinds), ..parts }.to_string()
            }
            None => scrub_name(name.trim_end_matches(".md"), scrubber, kinds) + ".md",
        };
        // `new_name` is used only if it has a mask. Parsing also normalises a name, and that alone
        // must not rename the file.
        folder.join(if has_redaction(&new_name) { &new_name } else { &*name })
    }
}

/// Masks the secrets in a file or folder name, using masks without a colon, which a file name
/// cannot hold. The kinds that were found are added to `kinds`.
fn scrub_name(name: &str, scrubber: &Scrubber, kinds: &mut Kinds) -> String {
    let mut name = name.to_owned();
    kinds.extend(scrubber.scrub(&mut name));
    masks_without_colons(&name)
}

/// Parses a session note's file name, as in `2026-07-03 Title (7c1e9a42-2).md`, without knowing the
/// session's id.
fn parse_name(name: &str) -> Option<FileName> {
    let numbered_id = FileName::short_id_in(name)?;
    FileName::parse(name, numbered_id.split('-').next().unwrap_or(numbered_id))
}

/// If the file is named after `old_title`, returns the path that is named after `new_title`.
/// Otherwise returns `path`.
///
/// Scrubbing the name would not be enough. The name lacks some of the title's characters and may
/// end in the middle of a secret, so the rules may not match it.
fn path_for_new_title(path: &Path, old_title: &str, new_title: &str) -> PathBuf {
    if old_title != new_title
        && let Some(name) = parse_name(&file_name(path))
        && FileName::new(&name.date, old_title, &name.short_id).title == name.title
    {
        let title = FileName::new(&name.date, new_title, &name.short_id).title;
        return path.with_file_name(FileName { title, ..name }.to_string());
    }
    path.to_owned()
}

/// Returns `wanted` if no file has that path, and otherwise the first free path such as
/// `Name 2.md`.
fn free_path(wanted: PathBuf) -> PathBuf {
    let stem = wanted.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut path = wanted;
    let mut number = 1;
    while path.symlink_metadata().is_ok() {
        number += 1;
        path.set_file_name(format!("{stem} {number}.md"));
    }
    path
}

/// Returns the old and the new path of each note that moves, as links spell them: relative to the
/// vault and without `.md`.
fn renamed_paths(vault: &Vault, rewrites: &[Rewrite]) -> Vec<(String, String)> {
    let mut renames = Vec::new();
    for rewrite in rewrites.iter().filter(|rewrite| rewrite.is_move()) {
        let old = vault.relative(&rewrite.file.path.with_extension(""));
        renames.push((old, vault.relative(&rewrite.target.with_extension(""))));
    }
    renames
}

impl Rewrite {
    pub fn is_move(&self) -> bool {
        self.target != self.file.path
    }

    /// Tells whether the rewrite renames a session note that the user has linked to. That link is
    /// not updated, so it keeps the old name with its secret.
    pub fn breaks_a_link(&self, export: &Export<'_>) -> bool {
        self.is_move()
            && self.session.is_some()
            && export.links.lead_to(&self.file.path, &export.vault)
    }

    /// Backs up the file, writes the new text to `target`, and updates the ledger. Returns the
    /// backup's path.
    fn apply(&self, export: &Export<'_>) -> Result<PathBuf> {
        let timeout = export.trigger.lock_timeout();
        let (owner, _lock) = match &self.session {
            Some(id) => (id.clone(), export.store.lock_session(id, timeout)?),
            None => (
                placeholder_id_for_project_note(&self.target),
                export.store.lock_project_notes(timeout)?,
            ),
        };
        if self.is_move() && self.target.symlink_metadata().is_ok() {
            bail!("another file has taken that name; run the command again");
        }
        let backup = export.store.backups.save(&owner, self.file.text.as_bytes())?;
        let is_written = export
            .vault
            .write(self.text.as_bytes(), Some(&self.file), &self.target, owner.as_str())
            .map_err(|error| anyhow!(files::cause_and_remedy(&error)))?;
        if !is_written {
            bail!("it changed meanwhile; run the command again");
        }
        if self.is_move() {
            export.vault.remove_folder_if_empty(&self.file.path);
        }
        self.update_ledger(export, &owner).context("cannot update the ledger")?;
        Ok(backup)
    }

    /// If the ledger's path for the note no longer exists, records the new path and project, so
    /// that the next export finds the note and the ledger does not keep a name with a secret.
    fn update_ledger(&self, export: &Export<'_>, id: &SessionId) -> Result<()> {
        let Some(mut record) = export.store.ledger.get::<LastExport>(id) else { return Ok(()) };
        let Some(recorded) = record.note.as_deref().and_then(|note| export.vault.resolve(note))
        else {
            return Ok(());
        };
        // The recorded path has no file if this rewrite has just moved the note, or if the user has
        // moved it since the last export.
        let is_gone = recorded.symlink_metadata().is_err();
        // A conflict copy does not replace the note that the ledger records.
        let is_other_copy =
            recorded != self.file.path && name::is_conflict_copy(&file_name(&self.target));
        if !is_gone || is_other_copy {
            return Ok(());
        }
        record.note = Some(export.vault.relative(&self.target));
        let (front, _) = Frontmatter::split(&self.text);
        front.text(Key::Project).unwrap_or_default().clone_into(&mut record.project);
        export.store.ledger.insert(id, &record)
    }
}

/// The name of a project note's backup starts with this prefix. The names of other backups start
/// with a session's id.
pub const PROJECT_BACKUP_PREFIX: &str = "project-";

/// Returns a made-up session id for a project note, because backups and temporary files are named
/// after a session's id.
fn placeholder_id_for_project_note(path: &Path) -> SessionId {
    let hash = xxh3_64(file_name(path).as_bytes());
    SessionId::new(&format!("{PROJECT_BACKUP_PREFIX}{hash:016x}"))
}
