//! Values that every agent records alike: times, images, questions, diffs and the output of git.

use std::sync::LazyLock;

use base64::Engine;
use memchr::memmem::Finder;
use xxhash_rust::xxh3::xxh3_128;

use super::json::Json;
use crate::session::{Commit, Image, Lines, Question, Subject, Time, ToolCall};

pub fn time(json: Json<'_>) -> Option<Time> {
    let bytes = json.bytes();
    let text = str::from_utf8(&bytes).ok()?;
    // The second, slower reading also takes an offset with no colon.
    let time = chrono::DateTime::parse_from_rfc3339(text).or_else(|_| text.parse());
    Some(time.ok()?.to_utc())
}

pub fn image(media_type: &str, base64: &[u8]) -> Option<Image> {
    let extension = match media_type.strip_prefix("image/")? {
        "jpeg" => "jpg",
        known @ ("png" | "gif" | "webp") => known,
        _ => return None,
    };
    let bytes = base64::engine::general_purpose::STANDARD.decode(base64).ok()?;
    Some(Image { file_name: format!("{:032x}.{extension}", xxh3_128(&bytes)), bytes })
}

/// A question put to the user, with the labels of its options.
pub fn question(json: Json<'_>) -> Option<Question> {
    let [text, options] = json.pick(["question", "options"]);
    let options = options.items().iter().filter_map(|option| option.get("label").text()).collect();
    Some(Question { text: text.text()?, options, ..Question::default() })
}

/// How far a to-do list has come, and the item in hand, whose text is under `text_key`.
pub fn progress(list: Json<'_>, text_key: &str) -> Subject {
    let items: Vec<_> = list.items().iter().map(|item| item.pick(["status", text_key])).collect();
    let done = items.iter().filter(|[status, _]| status.is("completed")).count();
    let current = items.iter().find(|[status, _]| status.is("in_progress"));
    let current = current.map(|[_, text]| text.string()).unwrap_or_default();
    if items.is_empty() {
        Subject::None
    } else {
        Subject::Words(format!("{done}/{} {current}", items.len()))
    }
}

/// Counts one line of a diff, given its first byte.
pub fn count_line(lines: &mut Lines, sign: Option<&u8>) {
    lines.added += usize::from(sign == Some(&b'+'));
    lines.removed += usize::from(sign == Some(&b'-'));
}

/// What a command sets out to make. Its output counts only then: `git log` shows commits too.
#[derive(Clone, Copy, Default)]
pub struct Intent {
    pub commit: bool,
    pub pull_request: bool,
}

impl Intent {
    /// The command may still be JSON-encoded, which changes none of these words.
    pub fn of(command: &[u8]) -> Self {
        const WORDS: [&str; 6] =
            ["git", "commit", "cherry-pick", "revert", "pr create", "mr create"];
        static FINDERS: LazyLock<[Finder<'_>; 6]> = LazyLock::new(|| WORDS.map(Finder::new));
        let [git, commit, cherry_pick, revert, pr, mr] = &*FINDERS;
        let has = |word: &Finder<'_>| word.find(command).is_some();
        Self {
            commit: has(git) && [commit, cherry_pick, revert].into_iter().any(has),
            pull_request: has(pr) || has(mr),
        }
    }
}

/// The commits and the pull request that some output announces.
#[derive(Default)]
pub struct Announced {
    commits: Vec<Commit>,
    pull_request: Option<String>,
}

const PULL_REQUEST_PATHS: [&str; 2] = ["/pull/", "/merge_requests/"];

impl Announced {
    /// Looks through a tool's output, which is decoded only if it may announce something.
    pub fn in_output(output: Json<'_>) -> Self {
        static BRACKET: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("] "));
        static PATHS: LazyLock<[Finder<'_>; 2]> =
            LazyLock::new(|| PULL_REQUEST_PATHS.map(Finder::new));
        let raw = output.raw();
        let follows_hash = |at: usize| at > 7 && raw[at - 7..at].iter().all(u8::is_ascii_hexdigit);
        let has_commit = BRACKET.find_iter(raw).any(follows_hash);
        let has_url = PATHS.iter().any(|path| path.find(raw).is_some());
        let text = if has_commit || has_url { output.prose() } else { return Self::default() };
        let mut words = text.rsplit(|c: char| c.is_whitespace() || c == '"' || c == '\\');
        Self {
            commits: text.lines().filter_map(commit).collect(),
            pull_request: has_url.then(|| words.find_map(pull_request)).flatten(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.commits.is_empty() && self.pull_request.is_none()
    }

    pub fn credit(self, call: &mut ToolCall, intent: Intent) {
        if intent.commit && !self.commits.is_empty() {
            call.commits = self.commits;
        }
        if intent.pull_request && self.pull_request.is_some() {
            call.pull_requests = Vec::from_iter(self.pull_request);
        }
    }
}

/// Reads `[main 3f9a1c2] Subject`, with or without `(root-commit)`.
fn commit(line: &str) -> Option<Commit> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, hash) = place.rsplit_once(' ')?;
    ((7..=64).contains(&hash.len()) && hash.bytes().all(|b| b.is_ascii_hexdigit()))
        .then(|| Commit { hash: hash.to_owned(), subject: subject.trim().to_owned() })
}

fn pull_request(word: &str) -> Option<String> {
    let (start, number) = word.strip_prefix("https://")?.rsplit_once('/')?;
    let is_request =
        PULL_REQUEST_PATHS.iter().any(|path| start.ends_with(path.trim_end_matches('/')));
    (is_request && number.parse::<u32>().is_ok()).then(|| word.to_owned())
}
