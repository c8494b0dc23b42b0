//! Which notes are linked to. Obsidian updates links only for renames that it makes itself.

use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;

use foldhash::HashSet;
use percent_encoding::percent_decode_str;

use super::Vault;
use crate::files;
use crate::note::name;

/// The targets of every link in a vault, read when they are first needed.
pub struct Links {
    /// The part of a file whose links count. Generated lists follow a rename by themselves.
    counted: fn(&str) -> Cow<'_, str>,
    targets: OnceLock<HashSet<String>>,
}

impl Links {
    pub fn new(counted: fn(&str) -> Cow<'_, str>) -> Self {
        Self { counted, targets: OnceLock::new() }
    }

    pub fn lead_to(&self, note: &Path, vault: &Vault) -> bool {
        let targets = self.targets.get_or_init(|| {
            let paths = vault.files(&["md", "canvas"]).filter(|path| vault.is_recent(path));
            let contents = paths.filter_map(|path| super::read(&path).ok());
            contents
                .flat_map(|bytes| link_targets(&(self.counted)(&files::decode_lossy(&bytes))))
                .collect()
        });
        targets.contains(&key(&super::file_name(note)))
    }

    /// Whether every link would still work with a note at `to` and none at `from`.
    pub fn survive_move(&self, from: &Path, to: &Path, vault: &Vault) -> bool {
        from.file_name() == to.file_name() || !self.lead_to(from, vault)
    }
}

/// Wikilinks, Markdown links, `obsidian://` links and the cards of a canvas.
fn link_targets(text: &str) -> Vec<String> {
    const LONGEST: usize = 2048;
    let after = |opener: &'static str| {
        text.match_indices(opener).map(move |(at, _)| {
            let rest = &text[at + opener.len()..];
            &rest[..rest.floor_char_boundary(LONGEST)]
        })
    };
    let wiki =
        after("[[").filter_map(|rest| rest.split([']', '|', '#', '\n']).next().map(str::to_owned));
    let decoded = |target: &str| percent_decode_str(target).decode_utf8_lossy().into_owned();
    let markdown = after("](").filter_map(|rest| {
        let line = rest.lines().next()?;
        // Our names end in a bracket, so a link without `.md` ends in two.
        let end = line
            .find(".md")
            .or_else(|| line.find(['#', '>']))
            .or_else(|| line.find("))").map(|at| at + 1));
        Some(decoded(line[..end.or_else(|| line.find(')'))?].trim_start_matches('<')))
    });
    let urls = after("file=")
        .chain(after("path="))
        .filter_map(|rest| rest.split(['&', ' ', '\n', '>']).next());
    let urls = urls.flat_map(|url| [url, url.strip_suffix(')').unwrap_or(url)]).map(decoded);
    let cards = after("\"file\"").filter_map(|rest| rest.split('"').nth(1).map(str::to_owned));
    wiki.chain(markdown)
        .chain(urls)
        .chain(cards)
        .map(|target| key(&target))
        .filter(|key| key.ends_with(')'))
        .collect()
}

fn key(target: &str) -> String {
    let name = target.rsplit('/').next().unwrap_or(target).trim_end_matches(['\\', ' ']);
    name::folded(name.strip_suffix(".md").unwrap_or(name))
}

#[cfg(test)]
#[test]
fn every_way_to_link_is_seen() {
    for link in [
        "[[A b (12)]]",
        "![[Folder/a B (12).md#Heading|alias]]",
        r"| [[A b (12)\|alias]] |",
        "[x](Folder/A%20b%20(12).md#h)",
        "[x](<A b (12).md>)",
        "[x](A%20b%20%2812%29)",
        "[x](obsidian://open?vault=V&file=F%2FA%20b%20(12))",
        r#"{"type":"file","file":"F/A b (12).md"}"#,
    ] {
        assert!(link_targets(link).contains(&key("A b (12).md")), "{link}");
    }
}
