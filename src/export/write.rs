//! The write stage: back up, write, rename, then prune.

use std::io;
use std::path::Path;

use anyhow::{Result, anyhow};

use super::merge::Update;
use super::{Export, Outcome, Report};
use crate::files;
use crate::fingerprints::Fingerprints;
use crate::note::{Rebuild, Renderer};

impl Export<'_> {
    /// Returns false if a file has changed since it was read, and nothing was written.
    pub(super) fn write(
        &self,
        update: Update,
        renderer: &Renderer<'_>,
        report: &mut Report,
    ) -> Result<bool> {
        let Update { note, mut target, retitled, old, needs_backup, absorbed, mut stale } = update;
        report.seal = Some(note.seal());
        let (session, text) = (renderer.session(), note.into_text());
        report.outcome = match &old {
            None => Outcome::Created,
            Some(old) if old.path == target && old.text == text => Outcome::Unchanged,
            Some(_) => Outcome::Updated,
        };
        report.note = Some(target.clone());
        // Looking for links can take long, so it waits until the note is written.
        let free_name = |path: &Path| retitled.filter(|_| !self.links.lead_to(path, &self.vault));
        if self.policy.dry_run {
            if let Some(renamed) = free_name(&target) {
                (report.outcome, report.note) = (Outcome::Updated, Some(renamed));
            }
            return Ok(true);
        }
        let has_changed = report.outcome != Outcome::Unchanged;
        for file in old.iter().filter(|_| needs_backup && has_changed).chain(&absorbed) {
            report.backups.push(self.store.backups.save(&session.id, file.text.as_bytes())?);
        }
        let folder = target.parent().unwrap_or(&target).to_owned();
        let cannot_write = |error| cannot_write(&folder, &error);
        if has_changed || self.policy.rebuild == Rebuild::Always {
            self.vault.save_images(session, &text).map_err(cannot_write)?;
        }
        if has_changed
            && !self
                .vault
                .write_note(&text, old.as_ref(), &target, session)
                .map_err(cannot_write)?
        {
            return Ok(false);
        }
        self.store.noted.insert(&session.id);
        // A shortened transcript must not cost the lines that an earlier export recorded.
        let saved = self.save_fingerprints(renderer, !report.outlives_transcript);
        report.warnings.extend(saved.err().map(|error| error.to_string()));
        if let Some(renamed) = free_name(&target)
            && self.vault.rename_note(&target, &renamed, &session.id).map_err(cannot_write)?
        {
            (report.outcome, report.note) = (Outcome::Updated, Some(renamed.clone()));
            target = renamed;
        }
        let renamed_from = old.as_ref().map(|old| &*old.path).filter(|path| *path != target);

        let short_id = renderer.file_name().short_id;
        stale.retain(|copy| {
            self.vault.is_named_for(&copy.path, &short_id)
                && self.links.survive_move(&copy.path, &target, &self.vault)
        });
        stale.extend(absorbed);
        self.vault.prune(&stale, renamed_from, &target, &session.id);
        report.gone.extend(renamed_from.map(Into::into));
        report.gone.extend(stale.into_iter().map(|copy| copy.path));
        if self.policy.rebuild == Rebuild::Always && self.holds_a_secret(&target, renderer) {
            report.warnings.push(format!(
                "the name or the folder of the note of session {short_id} holds a secret; \
                 rename it in Obsidian, which updates the links to it"
            ));
        }
        Ok(true)
    }

    /// Records a note that stays as another machine wrote it, and adds missing fingerprints.
    pub(super) fn leave_note(&self, renderer: &Renderer<'_>) -> Result<()> {
        if self.policy.dry_run {
            return Ok(());
        }
        self.store.noted.insert(&renderer.session().id);
        self.save_fingerprints(renderer, false)
    }

    fn save_fingerprints(&self, renderer: &Renderer<'_>, replaces: bool) -> Result<()> {
        let saved = self.vault.save_fingerprints(Fingerprints::of(renderer.redacted()), replaces);
        saved.map_err(|error| cannot_write(&self.vault.fingerprints_folder(), &error))
    }

    fn holds_a_secret(&self, note: &Path, renderer: &Renderer<'_>) -> bool {
        let path = self.vault.relative(note);
        let mut scrubbed = path.clone();
        renderer.redacted().scrub(&mut scrubbed);
        scrubbed != path
    }
}

fn cannot_write(folder: &Path, error: &io::Error) -> anyhow::Error {
    anyhow!("cannot write to {}: {}", folder.display(), files::cause_and_remedy(error))
}
