//! Finds the links in a note that would break if the note moved to another folder.

use std::path::Path;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

/// Tells whether a note has a relative link that works at the path `from`, and would not at `to`.
/// An example is `![](sketch.png)`, with that file beside the note.
pub fn would_break(text: &str, from: &Path, to: &Path) -> bool {
    targets(text).iter().any(|target| breaks_on_move(target, from, to))
}

/// Tells whether the link `target` leads to a file when the note is at `from`, but not when the
/// note is at `to`.
fn breaks_on_move(target: &str, from: &Path, to: &Path) -> bool {
    let file = target.split(['#', '?']).next().unwrap_or_default();
    let file = percent_decode_str(file).decode_utf8_lossy();
    // Notes move only between sibling folders, so a link that starts with `../` still works
    // afterwards. So do an absolute link and a link to a heading in the same note.
    if file.is_empty() || file.starts_with("../") || Path::new(&*file).has_root() {
        return false;
    }
    let spellings = [file.to_string(), format!("{file}.md")];
    spellings
        .iter()
        .any(|name| from.with_file_name(name).exists() && !to.with_file_name(name).exists())
}

/// Returns the targets of a note's links and images that may depend on the note's folder.
fn targets(text: &str) -> Vec<String> {
    let mut targets = Vec::new();
    for event in Parser::new_ext(text, Options::ENABLE_WIKILINKS) {
        match event {
            Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) => {
                // Obsidian finds `[[Design]]` by its name, wherever the linking note lies.
                let is_found_by_name =
                    matches!(link_type, LinkType::WikiLink { .. }) && !dest_url.contains('/');
                if !is_found_by_name {
                    targets.push(dest_url.into_string());
                }
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                targets.extend(quoted_values(&html).map(str::to_owned));
            }
            _ => {}
        }
    }
    targets
}

/// Returns the quoted strings in a piece of HTML, which include the values of `src` and `href`.
fn quoted_values(html: &str) -> impl Iterator<Item = &str> {
    html.split(['"', '\'']).skip(1).step_by(2)
}
