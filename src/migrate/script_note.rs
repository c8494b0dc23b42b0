//! Reads the notes of the Python script that sessnote replaces, and what the user added to them.

use crate::note::labels::{ASSISTANT_HEADING, USER_HEADING};
use crate::note::{Form, Frontmatter, Key, Merger, Note, Property, Renderer, first_turn};
use crate::text;
use crate::vault::Snapshot;

// These phrases identify the lines that the script generated. The script wrote in Japanese.
const CALLOUT: &str = "> [!info] セッション情報";
const CALLOUT_ROWS: [&str; 5] = ["プロジェクト", "ブランチ", "開始", "更新", "セッションID"];
const FOOTER: &str = "Stop フックにより自動保存されています";

const SCRIPT_KEYS: [Key; 8] = [
    Key::Title,
    Key::SessionId,
    Key::Project,
    Key::Cwd,
    Key::GitBranch,
    Key::Created,
    Key::Updated,
    Key::Tags,
];
/// Where several notes of a session have one of these lists, the new note gets all their items.
const MERGED_LISTS: [&str; 3] = ["tags", "aliases", "cssclasses"];
const MOST_COMPARED_LINES: usize = 20;

pub struct ScriptNote {
    pub file: Snapshot,
    front: Frontmatter,
    /// The user changed the `title` property.
    has_own_title: bool,
    /// The heading without case, spaces or punctuation. The script made the file name from it.
    heading: String,
    user_turns: usize,
    /// The first lines of prose in the last reply, without case, spaces or punctuation.
    last_reply: Vec<String>,
    /// What the user wrote above the conversation.
    above: String,
    /// What the user wrote below the footer.
    below: String,
}

impl ScriptNote {
    /// Parses a note of the script's. If the script did not write the file, it is returned as the
    /// error.
    pub(super) fn parse(file: Snapshot) -> Result<Self, Snapshot> {
        let text = file.text.replace("\r\n", "\n");
        let (front, body) = Frontmatter::split(&text);
        let header = &body[..first_turn(body)];
        // A conversation may quote the footer, but the real one comes last.
        let footer = body.rfind(FOOTER);
        // A note of sessnote's may quote the footer too, but it has the `days` property.
        if (footer.is_none() && !header.contains(CALLOUT)) || front.has(Key::Days) {
            return Err(file);
        }
        let (conversation, from_footer) = body.split_at(footer.unwrap_or(body.len()));
        let below = from_footer.split_once(['*', '\n']).map_or("", |(_, below)| below);
        let heading_line = heading_line(header);
        let mut above: Vec<_> = header.lines().collect();
        above.retain(|line| Some(*line) != heading_line && !is_generated(line));
        Ok(Self {
            file,
            has_own_title: has_own_title(&front, heading_line),
            heading: letters(heading_line.unwrap_or_default()),
            user_turns: body.lines().filter(|line| line.starts_with(USER_HEADING)).count(),
            last_reply: last_reply(conversation),
            front,
            above: above.join("\n").trim().to_owned(),
            below: below.trim().to_owned(),
        })
    }

    pub fn project(&self) -> Option<&str> {
        self.front.text(Key::Project)
    }

    /// Tells whether the script would have given the note this folder, and this title in its name.
    pub fn was_put_at(&self, folder: &str, title: &str) -> bool {
        let title = letters(title);
        let is_its_title = self.heading.starts_with(&title)
            || self.front.text(Key::Title).is_some_and(|own| letters(own).starts_with(&title));
        is_its_title && self.project().is_none_or(|project| letters(project) == letters(folder))
    }

    /// Tells whether the note holds turns that the renderer's session lacks.
    pub fn is_ahead_of(&self, renderer: &Renderer<'_>) -> bool {
        // The count of turns and the last reply must both differ. The script also counted text that
        // the client inserted as turns, and users edit replies.
        if self.user_turns <= renderer.session().turns() || self.last_reply.is_empty() {
            return false;
        }
        let conversation = letters(&Merger::new(renderer).fresh().conversation);
        !self.last_reply.iter().any(|line| conversation.contains(line))
    }

    /// Carries the user's properties, and their text around the conversation, into a note of ours.
    pub fn carry_into(&self, note: &mut Note) {
        for property in self.front.properties() {
            // If two notes give a property different values, the first stays. The other is left in
            // its note's backup.
            let is_taken = property.key().is_none() && note.front.find(&property.name).is_some();
            if self.is_the_users(property) && !is_taken {
                note.front.put(property.clone());
            }
        }
        for name in MERGED_LISTS {
            let present = note.front.find(name).map(Property::list).unwrap_or_default();
            let carried = self.front.find(name).map(Property::list).unwrap_or_default();
            let all = text::distinct(present.iter().chain(carried));
            if all != present {
                note.front.put(Property::from_values(name, Form::List, &all));
            }
        }
        if !note.above.contains(&self.above) {
            note.above.extend([&self.above, "\n\n"]);
        }
        if !note.below.contains(&self.below) {
            note.below.extend(["\n", &self.below, "\n"]);
        }
    }

    fn is_the_users(&self, property: &Property) -> bool {
        match property.key() {
            Some(Key::Title) => self.has_own_title,
            Some(key) => !SCRIPT_KEYS.contains(&key),
            None => true,
        }
    }
}

/// Returns the script's `# Title` line, which is the last heading before its callout.
fn heading_line(header: &str) -> Option<&str> {
    let before_callout = header.split(CALLOUT).next()?;
    before_callout.lines().rfind(|line| line.starts_with("# "))
}

/// Tells whether a line of the header is the script's rule, or belongs to its callout.
fn is_generated(line: &str) -> bool {
    match line.strip_prefix("> - **").and_then(|row| row.split_once("**")) {
        Some((label, _)) => CALLOUT_ROWS.contains(&label),
        None => line == CALLOUT || line == "---",
    }
}

/// Tells whether the user changed the `title` property. The script wrote the same title there and
/// in the heading, except that the property had single quotes for double ones.
fn has_own_title(front: &Frontmatter, heading_line: Option<&str>) -> bool {
    match (front.text(Key::Title), heading_line.and_then(|line| line.strip_prefix("# "))) {
        (Some(property), Some(heading)) => property != heading.replace('"', "'"),
        _ => false,
    }
}

fn letters(text: &str) -> String {
    text::letters(&text::folded(text))
}

fn last_reply(conversation: &str) -> Vec<String> {
    let (_, reply) = conversation.rsplit_once(ASSISTANT_HEADING).unwrap_or_default();
    let lines = reply.lines().skip(1).take_while(|line| !line.starts_with(USER_HEADING));
    let prose = lines.filter(|line| !line.starts_with(['>', '*'])).map(letters);
    prose.filter(|line| !line.is_empty()).take(MOST_COMPARED_LINES).collect()
}
