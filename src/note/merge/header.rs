//! Updates the heading, the info callout and the overview, each only while it is as we wrote it.

use std::ops::Range;

use super::Merger;
use crate::note::labels::{INFO_CALLOUT, OVERVIEW_CALLOUT};
use crate::note::syntax::marker::Hash;
use crate::note::{Key, Note, Overview, model, outcome};

/// A session with fewer exchanges needs no overview.
const FEWEST_EXCHANGES: usize = 3;

impl Merger<'_> {
    pub(super) fn update_title_line(&self, Note { above, marker, .. }: &mut Note) {
        if let Some(range) = find_title_line(above, marker.title_line) {
            marker.title_line = replace(above, range, &self.renderer.title_line());
        }
    }

    pub(super) fn update_callout(&self, Note { above, marker, .. }: &mut Note) {
        if let Some(range) = find_callout(above, INFO_CALLOUT, marker.info_callout) {
            marker.info_callout = replace(above, range, &self.renderer.info_callout());
        }
    }

    /// Sums up the conversation as it stands in the note, so what the user deleted stays away.
    pub(super) fn update_overview(&self, note: &mut Note) {
        let Note { front, above, conversation, marker, .. } = note;
        let exchanges = model::exchanges(conversation, self.renderer.started());
        let old = marker.overview.map(|hash| find_callout(above, OVERVIEW_CALLOUT, hash));
        let glance = || {
            let overview = Overview::of(&exchanges, front.list(Key::Commits), self.renderer.agent);
            let outcome = outcome(&exchanges, front.list(Key::Commits), self.renderer.labels);
            self.renderer.overview(&overview, outcome.as_deref())
        };
        match (old, exchanges.len() >= FEWEST_EXCHANGES) {
            (Some(Some(old)), true) => marker.overview = Some(replace(above, old, &glance())),
            (Some(Some(old)), false) => {
                above.replace_range(above[..old.start].trim_end().len()..old.end, "");
                marker.overview = None;
            }
            (None, true) => {
                let info = callouts(above, INFO_CALLOUT).next();
                let (at, glance) = (info.map_or(above.trim_end().len(), |info| info.end), glance());
                let ending = if above[at..].starts_with("\n\n") { "" } else { "\n\n" };
                above.insert_str(at, &format!("\n\n{glance}{ending}"));
                marker.overview = Some(hash(&glance));
            }
            (Some(None), _) | (None, false) => {}
        }
    }
}

/// Changes the info callout, if that is still ours.
pub fn edit_callout(Note { above, marker, .. }: &mut Note, edit: impl Fn(&str) -> Option<String>) {
    if let Some(range) = find_callout(above, INFO_CALLOUT, marker.info_callout)
        && let Some(edited) = edit(&above[range.clone()])
    {
        marker.info_callout = replace(above, range, &edited);
    }
}

/// Whether our header, and nothing else, stands above the conversation.
pub fn is_untouched(Note { above, marker, .. }: &Note) -> bool {
    let parts = [
        find_title_line(above, marker.title_line),
        find_callout(above, INFO_CALLOUT, marker.info_callout),
    ];
    let glance = marker.overview.map(|hash| find_callout(above, OVERVIEW_CALLOUT, hash));
    let parts: Option<Vec<_>> =
        parts.into_iter().chain(glance).map(|part| Some(&above[part?])).collect();
    parts.is_some_and(|parts| above.trim() == parts.join("\n\n"))
}

/// Leaves out what a formatter changes: white space, escapes, and quote and list marks.
pub fn hash(part: &str) -> Hash {
    let lines = part.lines().map(|line| line.trim_start_matches(['>', ' ', '\t']));
    let items = lines.map(|line| {
        line.strip_prefix(['-', '*', '+'])
            .filter(|rest| rest.starts_with([' ', '\t']))
            .unwrap_or(line)
    });
    Hash::of(&items.flat_map(|line| line.split([' ', '\t', '\\'])).collect::<String>())
}

/// Replaces a part, and returns its new hash. A difference in formatting alone is kept, since the
/// user's formatter would only restore it.
fn replace(above: &mut String, range: Range<usize>, new: &str) -> Hash {
    let new_hash = hash(new);
    if &above[range.clone()] != new && hash(&above[range.clone()]) != new_hash {
        above.replace_range(range, new);
    }
    new_hash
}

/// Format v1 hashed a part's exact text.
fn is_ours(part: &str, recorded: Hash) -> bool {
    hash(part) == recorded || Hash::of(part) == recorded
}

fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1))
}

fn find_title_line(above: &str, recorded: Hash) -> Option<Range<usize>> {
    let lines = line_starts(above).filter(|&start| above[start..].starts_with("# "));
    let mut lines =
        lines.map(|start| start..start + above[start..].lines().next().map_or(0, str::len));
    lines.find(|line| is_ours(&above[line.clone()], recorded))
}

fn find_callout(above: &str, head: &str, recorded: Hash) -> Option<Range<usize>> {
    callouts(above, head).find(|callout| is_ours(&above[callout.clone()], recorded))
}

fn callouts(above: &str, head: &str) -> impl Iterator<Item = Range<usize>> {
    let opens = move |start: &usize| {
        above[*start..].strip_prefix("> ").is_some_and(|rest| rest.starts_with(head))
    };
    line_starts(above).filter(opens).map(|start| {
        let lines = above[start..].split_inclusive('\n').take_while(|line| line.starts_with('>'));
        let end = start + lines.map(str::len).sum::<usize>();
        start..above[..end].trim_end_matches('\n').len()
    })
}
