//! Updates the parts of a note's header that the user has not edited.
//!
//! The header is in `Note::above`, the text above the conversation. Its parts are the title line,
//! the info callout (facts such as the project and the branch) and the overview (a callout that
//! sums the session up). A part is "ours" while its hash matches the hash in the marker, the
//! comment that closes the conversation.

use std::ops::Range;

use super::Merger;
use crate::note::Note;
use crate::note::labels::{INFO_CALLOUT, OVERVIEW_CALLOUT};
use crate::note::syntax::marker::Hash;
use crate::note::syntax::{InfoCallout, InfoRow};
use crate::text;

impl Merger<'_> {
    pub(super) fn update_title_line(&self, note: &mut Note) {
        if let Some(range) = note.find_our_title_line() {
            note.marker.title_line =
                replace_part(&mut note.above, range, &self.renderer.title_line());
        }
    }

    pub(super) fn update_info_callout(&self, note: &mut Note) {
        let Some(old) = note.our_info_callout() else { return };
        let mut callout = self.renderer.info_callout();
        // If the links to earlier sessions were not looked up in this run, the old links stay.
        if self.renderer.links.is_none() {
            for row in [InfoRow::Continues, InfoRow::Follows] {
                if let Some(link) = old.rows.get(&row) {
                    callout.set(row, link.clone());
                }
            }
        }
        note.replace_info_callout(&callout);
    }
}

impl Note {
    /// Writes the overview, or removes it if `overview` is `None`. Nothing changes if the user has
    /// edited or deleted the old one.
    pub(super) fn set_overview_if_ours(&mut self, overview: Option<&str>) {
        let old = self.find_our_overview();
        if old.is_none() && self.marker.overview.is_some() {
            return;
        }
        self.marker.overview = match (old, overview) {
            (Some(old), Some(new)) => Some(replace_part(&mut self.above, old, new)),
            (None, Some(new)) => Some(insert_below_info_callout(&mut self.above, new)),
            (Some(old), None) => {
                let before_gap = self.above[..old.start].trim_end().len();
                self.above.replace_range(before_gap..old.end, "");
                None
            }
            (None, None) => None,
        };
    }

    /// Tells whether the header is unedited, and nothing else is above the conversation.
    pub(super) fn has_only_our_header(&self) -> bool {
        let mut ranges = vec![self.find_our_title_line(), self.find_our_info_callout()];
        if self.marker.overview.is_some() {
            ranges.push(self.find_our_overview());
        }
        let mut parts = Vec::new();
        for range in ranges {
            let Some(range) = range else { return false };
            parts.push(&self.above[range]);
        }
        self.above.trim() == parts.join("\n\n")
    }

    /// Applies `edit` to each part of the header that is ours. The marker gets the new hashes, so
    /// the parts stay ours.
    pub(super) fn edit_our_header(&mut self, mut edit: impl FnMut(&mut String)) {
        if let Some(hash) = self.edit_part(self.find_our_title_line(), &mut edit) {
            self.marker.title_line = hash;
        }
        if let Some(hash) = self.edit_part(self.find_our_info_callout(), &mut edit) {
            self.marker.info_callout = hash;
        }
        if let Some(hash) = self.edit_part(self.find_our_overview(), &mut edit) {
            self.marker.overview = Some(hash);
        }
    }

    /// Applies `edit` to a range of `above`. Returns the part's new hash, or `None` if there is no
    /// range or nothing changed.
    fn edit_part(
        &mut self,
        range: Option<Range<usize>>,
        edit: &mut impl FnMut(&mut String),
    ) -> Option<Hash> {
        let range = range?;
        let mut part = self.above[range.clone()].to_owned();
        edit(&mut part);
        if part == self.above[range.clone()] {
            return None;
        }
        Some(replace_part(&mut self.above, range, &part))
    }

    /// Returns the info callout, unless the user has edited it.
    pub(super) fn our_info_callout(&self) -> Option<InfoCallout> {
        InfoCallout::parse(&self.above[self.find_our_info_callout()?])
    }

    /// Replaces the info callout if it is ours. Returns whether the callout's text changed.
    pub(super) fn replace_info_callout(&mut self, callout: &InfoCallout) -> bool {
        let Some(range) = self.find_our_info_callout() else { return false };
        let old_hash = hash(&self.above[range.clone()]);
        self.marker.info_callout = replace_part(&mut self.above, range, &callout.print());
        self.marker.info_callout != old_hash
    }

    /// Replaces the link in a row of the info callout, even if the user has edited the callout. A
    /// callout that was ours stays ours. Returns whether the note changed.
    pub(super) fn replace_link_in_row(&mut self, row: InfoRow, link: &str) -> bool {
        let Some(old) = self.find_link_in_row(row) else { return false };
        if self.above[old.clone()] == *link {
            return false;
        }
        let ours = self.find_our_info_callout().filter(|callout| callout.contains(&old.start));
        self.above.replace_range(old.clone(), link);
        if let Some(callout) = ours {
            let end = callout.end - old.len() + link.len();
            self.marker.info_callout = hash(&self.above[callout.start..end]);
        }
        true
    }

    fn find_link_in_row(&self, wanted: InfoRow) -> Option<Range<usize>> {
        let line = line_ranges(&self.above).find(|line| {
            InfoRow::parse(&self.above[line.clone()]).is_some_and(|(row, _)| row == wanted)
        })?;
        let start = line.start + self.above[line.clone()].find("[[")?;
        let len = self.above[start..line.end].find("]]")? + "]]".len();
        Some(start..start + len)
    }

    /// Tells whether the info callout is as we wrote it.
    pub fn has_our_info_callout(&self) -> bool {
        self.find_our_info_callout().is_some()
    }

    /// Removes the info callout if it is ours. That callout holds sessnote's links to other notes,
    /// so a caller can take the remaining links to be the user's.
    pub fn drop_callout(&mut self) {
        if let Some(range) = self.find_our_info_callout() {
            self.above.replace_range(range, "");
        }
    }

    fn find_our_title_line(&self) -> Option<Range<usize>> {
        line_ranges(&self.above).find(|range| {
            let line = &self.above[range.clone()];
            line.starts_with("# ") && is_ours(line, self.marker.title_line)
        })
    }

    fn find_our_info_callout(&self) -> Option<Range<usize>> {
        self.find_our_callout(INFO_CALLOUT, self.marker.info_callout)
    }

    fn find_our_overview(&self) -> Option<Range<usize>> {
        self.find_our_callout(OVERVIEW_CALLOUT, self.marker.overview?)
    }

    /// Finds the callout that starts with `opening`, such as `[!info] `, and has the `recorded`
    /// hash.
    fn find_our_callout(&self, opening: &str, recorded: Hash) -> Option<Range<usize>> {
        callout_ranges(&self.above, opening)
            .find(|range| is_ours(&self.above[range.clone()], recorded))
    }
}

/// Hashes a part of the header, ignoring what a Markdown formatter may change: spaces, tabs, line
/// ends, backslashes, and the `>` or bullet that starts a line.
pub fn hash(part: &str) -> Hash {
    let mut bare = String::with_capacity(part.len());
    for line in part.lines() {
        let line = line.trim_start_matches(['>', ' ', '\t']);
        let item = line.strip_prefix(['-', '*', '+']).filter(|rest| rest.starts_with([' ', '\t']));
        bare.extend(item.unwrap_or(line).split([' ', '\t', '\\']));
    }
    Hash::of(&bare)
}

/// Tells whether a part has the hash that the marker recorded. Version 1 of the note format hashed
/// the exact text, so that hash is tried too.
fn is_ours(part: &str, recorded: Hash) -> bool {
    hash(part) == recorded || Hash::of(part) == recorded
}

/// Replaces a range of `above` with `new`, and returns the hash of `new`. The old text stays if it
/// differs only in formatting, since the user's formatter would change it back.
fn replace_part(above: &mut String, range: Range<usize>, new: &str) -> Hash {
    let old = &above[range.clone()];
    let new_hash = hash(new);
    if old != new && hash(old) != new_hash {
        above.replace_range(range, new);
    }
    new_hash
}

/// Inserts a part below the info callout, or at the end of `above` if there is no such callout.
/// Returns the part's hash.
fn insert_below_info_callout(above: &mut String, part: &str) -> Hash {
    let info_callout = callout_ranges(above, INFO_CALLOUT).next();
    let at = info_callout.map_or(above.trim_end().len(), |callout| callout.end);
    let gap_after = if above[at..].starts_with("\n\n") { "" } else { "\n\n" };
    above.insert_str(at, &format!("\n\n{part}{gap_after}"));
    hash(part)
}

/// Returns the range of each line, without its line end.
fn line_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next_start = 0;
    text::whole_lines(text).map(move |line| {
        let start = next_start;
        next_start += line.len();
        start..start + line.trim_end_matches('\n').len()
    })
}

/// Returns the range of each callout that starts with `opening`, without its last line end.
fn callout_ranges(text: &str, opening: &str) -> impl Iterator<Item = Range<usize>> {
    line_ranges(text).filter_map(move |first_line| {
        let rest = &text[first_line.start..];
        if !rest.strip_prefix("> ")?.starts_with(opening) {
            return None;
        }
        let last_line =
            line_ranges(rest).take_while(|line| rest[line.start..].starts_with('>')).last()?;
        Some(first_line.start..first_line.start + last_line.end)
    })
}
