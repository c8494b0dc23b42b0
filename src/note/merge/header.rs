//! Updates the heading and the info callout, each only while the user has left it alone.

use std::ops::Range;

use super::Merger;
use crate::note::Note;
use crate::note::labels::INFO_CALLOUT;
use crate::note::marker::Hash;

impl Merger<'_> {
    pub(super) fn update_header(&self, note: &mut Note) {
        let Note { above, marker, .. } = note;
        let mut update = |find: Find, hash: &mut Hash, text: String| {
            if let Some(range) = find(above, *hash) {
                above.replace_range(range, &text);
                *hash = Hash::of(&text);
            }
        };
        update(find_title_line, &mut marker.title_line, self.renderer.title_line());
        update(find_callout, &mut marker.callout, self.renderer.info_callout());
    }
}

/// Changes the info callout, if that is still ours.
pub fn edit_callout(Note { above, marker, .. }: &mut Note, edit: impl Fn(&str) -> Option<String>) {
    if let Some(range) = find_callout(above, marker.callout)
        && let Some(edited) = edit(&above[range.clone()])
    {
        above.replace_range(range, &edited);
        marker.callout = Hash::of(&edited);
    }
}

/// Whether our header, and nothing else, stands above the conversation.
pub fn is_untouched(Note { above, marker, .. }: &Note) -> bool {
    let parts = find_title_line(above, marker.title_line).zip(find_callout(above, marker.callout));
    parts.is_some_and(|(title, callout)| {
        above.trim() == [&above[title], "\n\n", &above[callout]].concat()
    })
}

/// Finds the part of a header that has a hash.
type Find = fn(&str, Hash) -> Option<Range<usize>>;

fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1))
}

fn find_title_line(above: &str, hash: Hash) -> Option<Range<usize>> {
    let mut lines = line_starts(above)
        .map(|start| start..start + above[start..].lines().next().map_or(0, str::len));
    lines.find(|line| Hash::of(&above[line.clone()]) == hash)
}

fn find_callout(above: &str, hash: Hash) -> Option<Range<usize>> {
    line_starts(above).filter(|&start| above[start..].starts_with(INFO_CALLOUT)).find_map(|start| {
        let lines =
            above[start..].split_inclusive('\n').take(16).take_while(|line| line.starts_with('>'));
        let callout =
            above[start..start + lines.map(str::len).sum::<usize>()].trim_end_matches('\n');
        (Hash::of(callout) == hash).then(|| start..start + callout.len())
    })
}
