//! Notes from the Python script that sessnote replaces, and what the user added to them.

use crate::note::labels::{ASSISTANT_HEADING, USER_HEADING};
use crate::note::parse::first_turn;
use crate::note::properties::{self, Form, KEYS};
use crate::note::{Frontmatter, Merger, Note, Renderer};
use crate::text;
use crate::vault::Snapshot;

// Phrases by which the script's own lines are known.
const CALLOUT: &str = "> [!info] セッション情報";
const ROWS: [&str; 5] = ["プロジェクト", "ブランチ", "開始", "更新", "セッションID"];
const FOOTER: &str = "Stop フックにより自動保存されています";
const SCRIPT_KEYS: [&str; 8] =
    ["title", "session_id", "project", "cwd", "git_branch", "created", "updated", "tags"];
const SHARED_LISTS: [&str; 3] = ["tags", "aliases", "cssclasses"];

pub struct ScriptNote {
    pub file: Snapshot,
    front: Frontmatter,
    /// The user changed the `title` property.
    has_own_title: bool,
    /// What the script made its file name from.
    heading: String,
    user_turns: usize,
    /// The letters of each line of prose in its last reply.
    last_reply: Vec<String>,
    above: String,
    below: String,
}

impl ScriptNote {
    /// Gives the file back if the script did not write it.
    pub(super) fn parse(file: Snapshot) -> Result<Self, Snapshot> {
        let text = file.text.replace("\r\n", "\n");
        let (front, body) = Frontmatter::split(&text);
        let header = &body[..first_turn(body)];
        // A conversation may quote the footer, but the real one comes last.
        let footer = body.rfind(FOOTER);
        // One of our own notes may quote it too, and only those have `days`.
        if (footer.is_none() && !header.contains(CALLOUT)) || front.has("days") {
            return Err(file);
        }
        let after_footer =
            footer.and_then(|at| body[at..].split_once(['*', '\n'])).map_or("", |(_, rest)| rest);
        let heading = header
            .split(CALLOUT)
            .next()
            .unwrap_or(header)
            .lines()
            .rfind(|line| line.starts_with("# "));
        let is_the_scripts = |line: &&str| {
            let is_row = |row| {
                line.strip_prefix("> - **")
                    .is_some_and(|rest| rest.starts_with(&format!("{row}**")))
            };
            Some(*line) == heading
                || matches!(*line, CALLOUT | "---")
                || ROWS.into_iter().any(is_row)
        };
        let above: Vec<_> = header.lines().filter(|line| !is_the_scripts(line)).collect();
        let title = heading.map(|heading| heading[2..].replace('"', "'"));
        Ok(Self {
            file,
            has_own_title: front
                .text("title")
                .zip(title)
                .is_some_and(|(property, heading)| property != heading),
            heading: letters(heading.unwrap_or_default()),
            user_turns: body.lines().filter(|line| line.starts_with(USER_HEADING)).count(),
            last_reply: last_reply(&body[..footer.unwrap_or(body.len())]),
            front,
            above: above.join("\n").trim().to_owned(),
            below: after_footer.trim().to_owned(),
        })
    }

    pub fn project(&self) -> Option<&str> {
        self.front.text("project")
    }

    /// Whether the script would have given it this folder and this title in its file name.
    pub fn was_put_at(&self, folder: &str, title: &str) -> bool {
        let title = letters(title);
        let is_its_title = self.heading.starts_with(&title)
            || self.front.text("title").is_some_and(|own| letters(own).starts_with(&title));
        is_its_title && self.project().is_none_or(|project| letters(project) == letters(folder))
    }

    /// Whether it holds turns that the renderer's session lacks.
    pub fn is_ahead_of(&self, renderer: &Renderer<'_>) -> bool {
        // Both tests are needed: the script counted client text as turns, and users edit replies.
        if self.user_turns <= renderer.session().turns() || self.last_reply.is_empty() {
            return false;
        }
        let conversation = letters(&Merger::new(renderer).fresh().conversation);
        !self.last_reply.iter().any(|line| conversation.contains(line))
    }

    /// Carries the user's properties, and their text around the conversation, into a note of ours.
    pub fn carry_into(&self, note: &mut Note) {
        for entry in self.front.entries() {
            let is_the_users =
                !SCRIPT_KEYS.contains(&&*entry.key) || (entry.key == "title" && self.has_own_title);
            // Where duplicates disagree, the first value stands and the backups have the rest.
            let is_free =
                !note.front.has(&entry.key) || KEYS.iter().any(|(key, _)| *key == entry.key);
            if is_the_users && is_free {
                note.front.set(entry.clone(), &[]);
            }
        }
        for key in SHARED_LISTS {
            let all = properties::distinct([note.front.list(key), self.front.list(key)].concat());
            if all != note.front.list(key) {
                note.front.set(properties::entry(key, Form::List, &all), &[]);
            }
        }
        if !note.above.contains(&self.above) {
            note.above.extend([&self.above, "\n\n"]);
        }
        if !note.below.contains(&self.below) {
            note.below.extend(["\n", &self.below, "\n"]);
        }
    }
}

fn letters(text: &str) -> String {
    text::letters(&text::folded(text))
}

fn last_reply(conversation: &str) -> Vec<String> {
    let (_, reply) = conversation.rsplit_once(ASSISTANT_HEADING).unwrap_or_default();
    let lines = reply.lines().skip(1).take_while(|line| !line.starts_with(USER_HEADING));
    let prose = lines.filter(|line| !line.starts_with(['>', '*'])).map(letters);
    prose.filter(|line| !line.is_empty()).take(20).collect()
}
