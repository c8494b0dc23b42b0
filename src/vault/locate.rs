//! Finds a session's notes: where we left one, by name in the sessions folder, or anywhere at all.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use foldhash::HashMap;

use super::{Remembered, Vault, file_name};
use crate::files::{self, DRAFT_PREFIX, DRAFT_SUFFIX, Stamp};
use crate::note::name::{self, FileName};
use crate::note::{Existing, Legacy, Note};
use crate::parallel;
use crate::session::Session;

const FILES_PER_PART: usize = 500;

/// The names in the sessions folder, by the start of the id that they end with.
#[derive(Default)]
pub struct Listing {
    by_id: HashMap<String, Vec<PathBuf>>,
    pub drafts: Vec<PathBuf>,
}

/// A file as it was when we read it.
pub struct Snapshot {
    pub path: PathBuf,
    pub stamp: Option<Stamp>,
    pub text: String,
}

impl Snapshot {
    pub fn is_current(&self) -> bool {
        Stamp::of(&self.path) == self.stamp
    }
}

#[derive(Default)]
pub struct Located {
    /// The best first.
    pub ours: Vec<(Snapshot, Box<Note>)>,
    pub legacy: Vec<(Snapshot, Legacy)>,
    /// Why the note that we would have used cannot be merged into.
    pub damage: Option<&'static str>,
}

impl Vault {
    pub(super) fn locate(&self, session: &Session, remembered: &Remembered) -> Result<Located> {
        let short_id = session.id.short(session.agent);
        let last_path = remembered.path.as_ref().and_then(|path| self.resolve(path));
        let mut search =
            Search { session, seen: Vec::new(), located: Located::default(), obstacle: None };
        last_path.iter().for_each(|path| search.look_at(path, true));
        // A partial listing will do only while the note is where we left it.
        let is_settled = !search.located.ours.is_empty();
        let listing =
            self.listing.get_or_init(|| self.list(remembered.since.filter(|_| is_settled)));
        for path in listing.by_id.get(id_key(short_id)).into_iter().flatten() {
            if FileName::parse(&file_name(path), short_id).is_some() {
                search.look_at(path, !is_settled);
            }
        }
        if let Some(obstacle) = search.obstacle {
            return Err(obstacle);
        }
        if search.located.ours.is_empty() {
            let anywhere = self.by_session().get(session.id.as_str()).into_iter().flatten();
            let damage = search.located.damage;
            anywhere.for_each(|path| search.look_at(path, true));
            // A note of the user's own may well name the session.
            search.located.damage = damage;
        }
        search.located.ours.sort_by_cached_key(|(file, note)| {
            let is_where_we_left_it = (
                Some(&file.path) == last_path.as_ref(),
                note.was_put_at(&self.relative(&file.path)),
            );
            (
                std::cmp::Reverse((is_where_we_left_it, note.progress())),
                file.path.as_os_str().len(),
                file.path.clone(),
            )
        });
        search.obstacle.map_or(Ok(search.located), Err)
    }

    /// Lists the project folders, but none that has been as it is from before `since`.
    fn list(&self, since: Option<SystemTime>) -> Listing {
        let mut listing = Listing::default();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let folder = entry.path();
            let has_changed = since.is_none_or(|since| files::modified(&folder) >= Some(since));
            if has_changed && !file_name(&folder).starts_with('.') {
                listing.add(&folder);
            }
        }
        listing
    }

    fn by_session(&self) -> &HashMap<String, Vec<PathBuf>> {
        self.by_session.get_or_init(|| {
            let paths: Vec<_> = self.markdown_files().collect();
            let parts: Vec<_> = paths.chunks(FILES_PER_PART).collect();
            let named = parallel::map(parts.len(), |part| {
                Vec::from_iter(
                    parts[part].iter().filter_map(|path| Some((self.session_in(path)?, path))),
                )
            });
            let mut by_session: HashMap<_, Vec<_>> = HashMap::default();
            for (id, path) in named.into_iter().flatten() {
                by_session.entry(id).or_default().push(path.clone());
            }
            by_session
        })
    }

    /// The session that a file names, if it may be a note in question.
    fn session_in(&self, path: &Path) -> Option<String> {
        let may_be_a_note = self.is_recent(path) && !name::is_conflict_copy(&file_name(path));
        let front = may_be_a_note.then(|| super::read_properties(path))??;
        front.text("session_id").map(str::to_owned)
    }
}

impl Listing {
    pub fn add(&mut self, folder: &Path) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX) {
                self.drafts.push(entry.path());
            }
            let name = name
                .strip_prefix('.')
                .and_then(|name| name.strip_suffix(".icloud"))
                .unwrap_or(&name);
            if let Some((_, id)) = name.strip_suffix(").md").and_then(|rest| rest.rsplit_once('('))
            {
                self.by_id.entry(id_key(id).to_owned()).or_default().push(folder.join(name));
            }
        }
    }
}

/// The same with and without the number that tells twins apart.
fn id_key(id: &str) -> &str {
    id.split('-').next().unwrap_or(id)
}

struct Search<'a> {
    session: &'a Session,
    seen: Vec<PathBuf>,
    located: Located,
    /// A file that may be the note and must not be written past.
    obstacle: Option<anyhow::Error>,
}

impl Search<'_> {
    fn look_at(&mut self, path: &Path, may_be_the_note: bool) {
        if self.seen.iter().any(|seen| seen == path) {
            return;
        }
        self.seen.push(path.to_owned());
        let fault = match snapshot(path) {
            Ok(None) => return,
            Err(cause) => format!("cannot be read ({cause}); it will be updated once it can"),
            Ok(Some(file)) => match Existing::parse(&file.text, &self.session.id) {
                Existing::Ours(note) => return self.located.ours.push((file, note)),
                Existing::Legacy(legacy) => return self.located.legacy.push((file, legacy)),
                Existing::Damaged(reason) => return self.located.damage = Some(reason),
                Existing::Unrelated => return,
                Existing::Newer(version) => {
                    format!("has the newer format v{version} and was left alone; upgrade sessnote")
                }
            },
        };
        if may_be_the_note {
            let (id, folder) =
                (self.session.id.short(self.session.agent), path.parent().unwrap_or(path));
            self.obstacle =
                Some(anyhow!("the note of session {id} in {} {fault}", folder.display()));
        }
    }
}

/// `None` only if the file is really absent: one that a sync has evicted is not.
fn snapshot(path: &Path) -> Result<Option<Snapshot>, String> {
    let stamp = Stamp::of(path);
    match super::read(path) {
        Ok(bytes) => {
            let text = String::from_utf8(bytes).map_err(|_| "it is not UTF-8 text")?;
            Ok(Some(Snapshot { path: path.to_owned(), stamp, text }))
        }
        Err(_) if path.is_symlink() => {
            Err("it is a symbolic link, which is never written through".to_owned())
        }
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            let placeholder = path.with_file_name(format!(".{}.icloud", file_name(path)));
            if placeholder.exists() {
                Err("iCloud has evicted it; download it".to_owned())
            } else {
                Ok(None)
            }
        }
        Err(error) => Err(files::cause(&error)),
    }
}
