//! Breaks up the syntax that Obsidian's plugins, or sessnote's own parser of notes, recognise even
//! inside Markdown code. Backslash escapes do not work in code, so the invisible character
//! [`JOINER`] is inserted instead.
//!
//! A `dataview` parameter says whether the vault is set up as using the Dataview plugin.

use super::{JOINER, names_a_speaker};
use crate::text::is_one_of;

/// The languages for which Obsidian only highlights a code block. A plugin might run a block that
/// names any other language.
const INERT_LANGUAGES: &str = "\
    apache asm astro awk bash bat batch c c# c++ cc clj clojure cmake cmd conf console cpp cs \
    csharp css csv cuda dart diff docker dockerfile dotenv eex elixir elm env erb erlang ex exs \
    fish fortran fsharp gdscript gitignore glsl go golang gradle graphql groovy h haskell hcl \
    heex hs html http ini java javascript jinja js json json5 jsonc jsonl jsx julia kotlin kt \
    latex less lisp log lua make makefile markdown matlab md mjs nginx nim nix objc ocaml output \
    patch perl php plain plaintext powershell prisma properties proto protobuf ps1 pwsh py \
    python r rb regex rs rst ruby rust sass scala scheme scss sh shell solidity sql svelte svg \
    swift terraform tex text tf toml ts tsv tsx txt typescript vb vim vue wgsl xml yaml yml zig \
    zsh";

/// Tells whether `info`, the text after an opening fence, is empty or has one of
/// [`INERT_LANGUAGES`] as its first word.
pub fn is_inert_language(info: &str) -> bool {
    let name = info.split([' ', '\t', ',']).next().unwrap_or_default();
    info.is_empty() || is_one_of(name, INERT_LANGUAGES)
}

/// Tells whether Dataview would run `code`. Code that starts with `$=` is run as JavaScript, so it
/// counts even if `dataview` is false. Code that starts with `=` is evaluated as a query, and
/// counts only if `dataview` is true.
fn starts_a_query(code: &str, dataview: bool) -> bool {
    code.starts_with("$=") || (dataview && code.starts_with('='))
}

/// Appends a code span, given with its backticks, and breaks up a Dataview query at its start. If
/// `dataview` is true, it also breaks up fields. Dataview takes `a::b` for a field if it is within
/// `(…)` or `[…]`. `in_brackets` says that such a bracket may be open before the span.
pub fn push_span(out: &mut String, span: &str, dataview: bool, in_brackets: bool) {
    let content = span.trim_start_matches('`').trim_start();
    out.push_str(&span[..span.len() - content.len()]);
    if starts_a_query(content, dataview) {
        out.push(JOINER);
    }
    if !dataview || !(in_brackets || span.contains(['(', '['])) {
        out.push_str(content);
        return;
    }
    for c in content.chars() {
        if c == ':' && out.ends_with(':') {
            out.push(JOINER);
        }
        out.push(c);
    }
}

/// Appends a code block. It breaks up a Dataview query at the start of the code, and any text such
/// as `## 🧑 User` that would be taken for one of the note's own headings. `content_start` is the
/// offset in `block` of the code's first character that is not white space.
pub fn push_block(out: &mut String, block: &str, content_start: Option<usize>, dataview: bool) {
    let mut offsets = Vec::new();
    if let Some(start) = content_start
        && starts_a_query(&block[start..], dataview)
    {
        offsets.push(start);
    }
    for (at, hashes) in block.match_indices("## ") {
        if names_a_speaker(&block[at + hashes.len()..]) {
            offsets.push(at);
        }
    }
    // The offsets may be out of order, since a heading in the fence's own line lies before
    // `content_start`.
    offsets.sort_unstable();
    push_with_joiners(out, block, &offsets);
}

/// Inserts a joiner into each `<%`, which starts a command of the Templater plugin, and into each
/// `<!-- sessnote`, which starts the comment that marks the end of the conversation in a note.
pub fn break_templates_and_markers(text: String) -> String {
    let after_brackets = memchr::memchr_iter(b'<', text.as_bytes()).map(|at| at + 1);
    let offsets: Vec<_> =
        after_brackets.filter(|&at| opens_template_or_marker(&text[at..])).collect();
    if offsets.is_empty() {
        return text;
    }
    let mut result = String::with_capacity(text.len() + 16);
    push_with_joiners(&mut result, &text, &offsets);
    result
}

/// Tells whether a `<` followed by `after_bracket` starts a Templater command or sessnote's
/// comment. `<*%` and the like count too, because the markup between `<` and `%` vanishes when it
/// is rendered.
fn opens_template_or_marker(after_bracket: &str) -> bool {
    after_bracket.starts_with("!-- sessnote")
        || after_bracket.trim_start_matches(['\\', '*', '_', '~', '`', '[']).starts_with('%')
}

/// Appends `text`, with a joiner inserted at each of `offsets`, which must be in ascending order.
fn push_with_joiners(out: &mut String, text: &str, offsets: &[usize]) {
    let mut copied = 0;
    for &at in offsets {
        out.push_str(&text[copied..at]);
        out.push(JOINER);
        copied = at;
    }
    out.push_str(&text[copied..]);
}
