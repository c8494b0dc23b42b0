//! Codex CLI's rollouts, from 0.39 on.
//!
//! Most content occurs twice, as the model saw it and as the screen showed it. Messages come from
//! the screen's events, which hold no injected text, and tool calls from both.

mod fold;
mod header;
mod history;
mod hooks;
mod output;
mod patch;
mod record;
mod reply;
mod subagents;
mod tools;
mod typed;

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use self::fold::Fold;
use self::header::Header;
use self::record::Records;
use super::git::Repositories;
use super::json::Json;
use super::{Damage, Extras, Found, Hooks, Revision, Source, Transcript, discover, jsonl};
use crate::session::{Agent, AgentHome, SessionId, ShortId};

pub struct Codex;

impl Source for Codex {
    fn agent(&self) -> &'static Agent {
        &Agent {
            name: "Codex",
            key: "codex",
            tag: "codex",
            property: Some("codex"),
            short_id: ShortId::End,
            home: AgentHome { config_key: "codex_dir", variable: "CODEX_HOME", default: ".codex" },
            resume: &["codex", "resume", "{id}"],
            session_variable: Some("CODEX_THREAD_ID"),
            worktree_folders: &[".codex/worktrees/*/{repo}"],
            chat_folders: &["Documents/Codex/{date}"],
            draft_folders: &[],
            edit_tools: &[tools::PATCH],
        }
    }

    fn hooks(&self) -> &'static Hooks {
        &hooks::HOOKS
    }

    fn discover(&self, home: &Path) -> Vec<Found> {
        let titles = history::titles(home);
        let found = |path: PathBuf| {
            let id = self.id_in_path(&path);
            Found { title: id.as_ref().and_then(|id| titles.get(id).cloned()), id, path }
        };
        let walks = history::SESSION_FOLDERS.map(|folder| WalkDir::new(home.join(folder)));
        walks.into_iter().flat_map(discover::transcripts).map(found).collect()
    }

    fn id_in_path(&self, path: &Path) -> Option<SessionId> {
        header::id_in_name(path)
    }

    fn usual_place(&self, transcript: &Path, id: &SessionId) -> PathBuf {
        history::usual_place(transcript, id)
    }

    fn is_bookkeeping(&self, stem: &str) -> bool {
        stem == history::INDEX
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        header::is_rollout_line(record)
    }

    fn outside_title(&self, path: &Path, id: &SessionId) -> Option<String> {
        history::titles(history::home(path)?).remove(id)
    }

    fn files(&self, path: &Path) -> Vec<PathBuf> {
        let files = Header::read(path).and_then(|header| history::files(path, &header));
        let own: Vec<_> = files.map_or_else(
            |_| vec![path.to_owned()],
            |files| files.into_iter().rev().map(|(file, _)| file).collect(),
        );
        let of_subagents = subagents::files(&own);
        [own, of_subagents].concat()
    }

    /// Only a session's newest file changes, and it also records each time that a subagent ends.
    fn revision(&self, path: &Path) -> Revision {
        Revision::of_files(&[path.to_owned()])
    }

    fn load(&self, found: &Found, extras: Extras) -> io::Result<Transcript> {
        let header = Header::read(&found.path)?;
        let (fold, mut damage) = if header.is_subagent {
            Default::default()
        } else {
            play(&found.path, &header, extras)?
        };
        let imported = fold.imported;
        let (mut session, threads) = fold.finish();
        let original = imported.and_then(|_| history::imported_from(&found.path, &header.id));
        let original_id = original.clone().and_then(|path| Found::at(path).id);
        session.id = header.id;
        session.cwd = header.cwd.or(session.cwd);
        session.git = header.git;
        session.continues = header.forked_from.or(original_id);
        session.headless = header.headless;
        damage.add(subagents::credit(&mut session, threads, &found.path));
        Ok(Transcript {
            copy_of: original.filter(|_| imported == Some(session.events.len())),
            session,
            damage,
            files: self.files(&found.path),
            is_subagent: header.is_subagent,
            clean_reply: Some(reply::clean),
            ..Transcript::default()
        })
    }
}

/// Plays the rollout at `path`, after the earlier ones that it continues.
fn play(path: &Path, header: &Header, extras: Extras) -> io::Result<(Fold, Damage)> {
    let cwd = header.cwd.as_deref().unwrap_or_default();
    let mut fold = Fold::new(cwd, Repositories::new(cwd, header.is_repository));
    let mut damage = Damage::default();
    for (file, live_until) in history::files(path, header)? {
        let (parts, more) = jsonl::read(&file, || Records::new(extras))?;
        let records = parts.into_iter().flat_map(|part| part.records);
        fold.file(records.filter(|record| record.ordinal >= header.own_start), live_until);
        damage.add(more);
    }
    Ok((fold, damage))
}
