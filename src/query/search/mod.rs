//! Finds the turns that hold all of some words.

mod terms;

use std::cmp::Reverse;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::NaiveDateTime;

use self::terms::{SNIPPET_LENGTH, Terms};
use crate::note::labels::ENGLISH;
use crate::note::name;
use crate::note::parse::SessionNote;
use crate::note::parse::{self, Role, Turn};
use crate::text;
use crate::vault::Vault;

#[derive(Default)]
pub struct Query {
    /// Each is a word or a phrase.
    pub words: Vec<String>,
    pub project: Option<String>,
    pub branch: Option<String>,
    pub file: Option<String>,
    pub since: Option<NaiveDateTime>,
    pub limit: usize,
}

pub struct Hit {
    pub session_id: String,
    pub title: String,
    pub project: String,
    pub path: PathBuf,
    pub time: NaiveDateTime,
    pub role: &'static str,
    pub snippet: String,
    /// Where the words are in the snippet, in order.
    pub highlights: Vec<Range<usize>>,
}

/// The best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Title,
    Decision,
    UsersWords,
    Reply,
}

/// A match, kept small because there may be one in every turn of the vault.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    rank: Rank,
    time: Reverse<NaiveDateTime>,
    /// `None` stands for the session as a whole.
    turn: Reverse<Option<usize>>,
}

pub fn search(vault: &Vault, query: &Query) -> Result<Vec<Hit>> {
    let terms = Terms::new(&query.words)?;
    let matches = |note: SessionNote| {
        let mut places = if query.admits(&note) { terms.places(&note) } else { return None };
        places.retain(|place| query.since.is_none_or(|since| place.time.0 >= since));
        (!places.is_empty()).then(|| {
            (note.property("session_id").to_owned(), Reverse(note.updated()), note.path, places)
        })
    };
    let mut notes = vault.scan(|bytes| terms.are_in(bytes), matches);
    // Of a session's copies, only the latest is searched.
    notes.sort_unstable();
    notes.dedup_by(|a, b| a.0 == b.0);
    let mut best: Vec<(Place, &Path)> = notes
        .iter()
        .flat_map(|(_, _, path, places)| places.iter().map(move |place| (*place, &**path)))
        .collect();
    if query.limit < best.len() {
        best.select_nth_unstable(query.limit);
        best.truncate(query.limit);
    }
    best.sort_unstable();
    Ok(best.into_iter().filter_map(|(place, path)| terms.hit(path, place)).collect())
}

impl Query {
    fn admits(&self, note: &SessionNote) -> bool {
        let touches = |wanted: &String| {
            let wanted = format!(
                "/{}/",
                wanted.replace('\\', "/").trim_start_matches("./").trim_matches('/')
            );
            let root = note.front.text("repository").unwrap_or(note.property("cwd"));
            note.front.list("files_changed").iter().any(|file| {
                format!("/{file}/").contains(&wanted) || format!("{root}/{file}/") == wanted
            })
        };
        self.project
            .as_ref()
            .is_none_or(|project| name::is_same_project(project, note.property("project")))
            && self.branch.as_ref().is_none_or(|branch| branch == note.property("git_branch"))
            && self.file.as_ref().is_none_or(touches)
    }
}

impl Terms {
    fn places(&self, note: &SessionNote) -> Vec<Place> {
        let whole_session =
            Place { rank: Rank::Title, time: Reverse(note.updated()), turn: Reverse(None) };
        if self.is_empty() {
            return vec![whole_session];
        }
        let turns = note.turns();
        let place = |(index, turn): (usize, &Turn<'_>)| {
            let rank = match turn.role {
                Role::Annotation => self.are_in(own_lines(turn)).then_some(Rank::UsersWords)?,
                _ if self.decision(&turns, index).is_some() => Rank::Decision,
                Role::User => Rank::UsersWords,
                Role::Assistant => Rank::Reply,
            };
            Some(Place { rank, time: Reverse(turn.time), turn: Reverse(Some(index)) })
        };
        let mut places: Vec<_> = turns
            .iter()
            .enumerate()
            .filter(|(_, turn)| self.are_in(turn.text))
            .filter_map(place)
            .collect();
        let title = note.title();
        if self.are_in(&title) {
            // A title that was made from the first prompt is the same hit as that prompt.
            let is_its_source = |place: &&mut Place| {
                place.turn.0.is_some_and(|at| parse::is_made_from(&title, &turns[at].words(100)))
            };
            match places.iter_mut().take(1).find(is_its_source) {
                Some(first) => first.rank = Rank::Title,
                None => places.push(whole_session),
            }
        }
        places
    }

    fn decision(&self, turns: &[Turn<'_>], index: usize) -> Option<String> {
        parse::decisions(turns, index)
            .iter()
            .map(|decision| decision.describe(&ENGLISH))
            .find(|line| self.are_in(line))
    }

    fn hit(&self, path: &Path, place: Place) -> Option<Hit> {
        let note = crate::vault::read_note(path)?;
        let turns = note.turns();
        let (role, source) = match place.turn.0 {
            None if self.is_empty() => ("session", parse::opening_request(&turns, SNIPPET_LENGTH)),
            None => ("title", note.title()),
            Some(index) => {
                let turn = turns.get(index)?;
                let speaker = turn.speaker_at(self.first_in(turn.text).unwrap_or(0));
                match (speaker, self.decision(&turns, index)) {
                    (Role::Annotation, _) => ("annotation", plain(&own_lines(turn))),
                    (_, Some(decision)) => ("decision", decision),
                    (Role::User, None) => ("user", plain(turn.text)),
                    (Role::Assistant, None) => ("assistant", plain(turn.text)),
                }
            }
        };
        let snippet = self.snippet(&text::printable(&source));
        Some(Hit {
            session_id: note.property("session_id").to_owned(),
            title: note.title(),
            project: note.property("project").to_owned(),
            path: path.to_owned(),
            time: place.time.0,
            role,
            highlights: self.highlights(&snippet),
            snippet,
        })
    }
}

/// What the user wrote above or below the conversation, less our header.
fn own_lines(turn: &Turn<'_>) -> String {
    let mut lines = turn.text.lines().filter(|line| !parse::is_header_line(line)).peekable();
    lines.next_if(|line| line.starts_with("# ") && turn.text.contains("> [!info]"));
    lines.collect::<Vec<_>>().join("\n")
}

/// A turn without its markup, quote marks and callout types.
fn plain(markdown: &str) -> String {
    let lines = markdown.lines().map(|line| {
        let line = line.trim_start_matches(['>', ' ']);
        let title = line.strip_prefix("[!").and_then(|rest| rest.split_once(' '));
        parse::plain_line(title.map_or(line, |(_, title)| title))
    });
    lines.collect::<Vec<_>>().join("\n")
}
