//! Reads the notes of the Python script that sessnote replaces ("the script"), and what the user
//! added to them.
//!
//! Such a note has YAML properties, a header, the conversation and a one-line footer. The header
//! holds a `# Title` heading and a callout (an Obsidian quote box) with facts about the session.

use crate::note::labels::{ASSISTANT_HEADING, USER_HEADING};
use crate::note::{Form, Frontmatter, Key, Merger, Note, Property, Renderer, first_turn};
use crate::text;
use crate::vault::Snapshot;

/// The first line of the script's callout. The script wrote in Japanese: "Session info".
const CALLOUT: &str = "> [!info] セッション情報";
/// The labels of the callout's rows: project, branch, start, update and session id.
const CALLOUT_ROWS: [&str; 5] = ["プロジェクト", "ブランチ", "開始", "更新", "セッションID"];
/// A phrase in the script's footer: "Saved automatically by the Stop hook".
const FOOTER: &str = "Stop フックにより自動保存されています";

/// The properties that the script wrote.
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
/// The list properties for which the new note gets the items from all of the session's old notes.
const MERGED_LISTS: [&str; 3] = ["tags", "aliases", "cssclasses"];
/// At most this many lines of a note's last reply are compared with the session.
const MOST_REPLY_LINES: usize = 20;

/// A note that the script wrote, and that the user may have edited since.
pub struct ScriptNote {
    pub file: Snapshot,
    /// The note's YAML properties.
    front: Frontmatter,
    /// Whether the user changed the `title` property.
    has_user_title: bool,
    /// The `# Title` heading without case, spaces or punctuation. The script made the file name
    /// from that heading.
    heading: String,
    /// How many of the user's messages the note shows.
    user_turns: usize,
    /// The first lines of prose in the last reply, without case, spaces or punctuation.
    last_reply: Vec<String>,
    /// What the user wrote above the conversation.
    above: String,
    /// What the user wrote below the footer.
    below: String,
}

impl ScriptNote {
    /// Parses a note that the script wrote. Any other file is handed back as the error.
    pub(super) fn parse(file: Snapshot) -> Result<Self, Snapshot> {
        let text = file.text.replace("\r\n", "\n");
        let (front, body) = Frontmatter::split(&text);
        let header = &body[..first_turn(body)];
        // The conversation may quote the footer's phrase, so the last occurrence is taken.
        let footer = body.rfind(FOOTER);
        // A note that sessnote wrote may quote the footer too. It is recognised by its `days`
        // property, which the script never wrote.
        if (footer.is_none() && !header.contains(CALLOUT)) || front.has(Key::Days) {
            return Err(file);
        }
        let (conversation, from_footer) = body.split_at(footer.unwrap_or(body.len()));
        // The footer is in italics, so it ends at a `*`, or else at the end of the line.
        let below = from_footer.split_once(['*', '\n']).map_or("", |(_, below)| below);
        let heading_line = heading_line(header);
        let mut above: Vec<_> = header.lines().collect();
        above.retain(|line| Some(*line) != heading_line && !is_generated(line));
        Ok(Self {
            file,
            has_user_title: has_user_title(&front, heading_line),
            heading: comparable(heading_line.unwrap_or_default()),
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

    /// Tells whether the script itself could have chosen `folder` and `title`, the title part of
    /// the file's name. If the note names a project, the folder must be named after it. `title`
    /// must be the start of either the note's heading or its `title` property. Only letters and
    /// digits are compared, ignoring case.
    pub fn was_put_at(&self, folder: &str, title: &str) -> bool {
        let title = comparable(title);
        let is_its_title = self.heading.starts_with(&title)
            || self.front.text(Key::Title).is_some_and(|own| comparable(own).starts_with(&title));
        is_its_title
            && self.project().is_none_or(|project| comparable(project) == comparable(folder))
    }

    /// Tells whether the note appears to have turns that are missing from the session that
    /// `renderer` renders, so that replacing the note would lose them.
    pub fn is_ahead_of(&self, renderer: &Renderer<'_>) -> bool {
        // The note must have more turns, and also a last reply that the session lacks. Neither is
        // enough alone: the script counted text that the agent's program inserted as turns, and
        // users edit replies.
        if self.user_turns <= renderer.session().turns() || self.last_reply.is_empty() {
            return false;
        }
        let conversation = comparable(&Merger::new(renderer).fresh().conversation);
        !self.last_reply.iter().any(|line| conversation.contains(line))
    }

    /// Copies the user's properties, and the user's text above and below the conversation, into
    /// `note`, which sessnote generated.
    pub fn carry_into(&self, note: &mut Note) {
        for property in self.front.properties() {
            // A property that sessnote does not know may occur in several old notes. The value that
            // was copied first wins. The losing value survives only in its note's backup.
            let is_taken = property.key().is_none() && note.front.find(&property.name).is_some();
            if self.is_set_by_user(property) && !is_taken {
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

    fn is_set_by_user(&self, property: &Property) -> bool {
        match property.key() {
            Some(Key::Title) => self.has_user_title,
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

/// Tells whether the script wrote this line of the header: a `---` line or a line of the callout.
fn is_generated(line: &str) -> bool {
    match line.strip_prefix("> - **").and_then(|row| row.split_once("**")) {
        Some((label, _)) => CALLOUT_ROWS.contains(&label),
        None => line == CALLOUT || line == "---",
    }
}

/// Tells whether the user changed the `title` property. The script wrote the same title there and
/// in the heading, except that it replaced `"` with `'` in the property.
fn has_user_title(front: &Frontmatter, heading_line: Option<&str>) -> bool {
    match (front.text(Key::Title), heading_line.and_then(|line| line.strip_prefix("# "))) {
        (Some(property), Some(heading)) => property != heading.replace('"', "'"),
        _ => false,
    }
}

/// Returns only a text's letters and digits, in lower case.
fn comparable(text: &str) -> String {
    text::letters(&text::folded(text))
}

/// Returns the first lines of the last reply, each passed through [`comparable`]. Lines that start
/// with `>` or `*` are skipped, since they may be quotes, callouts or the footer.
fn last_reply(conversation: &str) -> Vec<String> {
    let (_, reply) = conversation.rsplit_once(ASSISTANT_HEADING).unwrap_or_default();
    let lines = reply.lines().skip(1).take_while(|line| !line.starts_with(USER_HEADING));
    let prose = lines.filter(|line| !line.starts_with(['>', '*'])).map(comparable);
    prose.filter(|line| !line.is_empty()).take(MOST_REPLY_LINES).collect()
}
