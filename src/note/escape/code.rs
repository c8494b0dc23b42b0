//! Breaks the syntax that plugins or our own parser see even inside code. Code has no escapes, so
//! an invisible character goes into it.

use super::{JOINER, names_a_speaker};
use crate::text::is_one_of;

/// These fence languages only colour their content. Any plugin may claim any other name.
const LANGUAGES: &str = "\
    apache asm astro awk bash bat batch c c# c++ cc clj clojure cmake cmd conf console cpp cs \
    csharp css csv cuda dart diff docker dockerfile dotenv eex elixir elm env erb erlang ex exs \
    fish fortran fsharp gdscript gitignore glsl go golang gradle graphql groovy h haskell hcl \
    heex hs html http ini java javascript jinja js json json5 jsonc jsonl jsx julia kotlin kt \
    latex less lisp log lua make makefile markdown matlab md mjs nginx nim nix objc ocaml output \
    patch perl php plain plaintext powershell prisma properties proto protobuf ps1 pwsh py \
    python r rb regex rs rst ruby rust sass scala scheme scss sh shell solidity sql svelte svg \
    swift terraform tex text tf toml ts tsv tsx txt typescript vb vim vue wgsl xml yaml yml zig \
    zsh";

pub fn is_inert_language(info: &str) -> bool {
    let name = info.split([' ', '\t', ',']).next().unwrap_or_default();
    info.is_empty() || is_one_of(name, LANGUAGES)
}

/// Dataview runs code that starts with `$=`, and evaluates code that starts with `=`.
fn starts_a_query(code: &str, dataview: bool) -> bool {
    code.starts_with("$=") || (dataview && code.starts_with('='))
}

/// Copies a code span. Within brackets, Dataview takes `a::b` for a field.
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

/// Copies a code block, whose first visible character is at `content_start`.
pub fn push_block(out: &mut String, block: &str, content_start: Option<usize>, dataview: bool) {
    let mut places = Vec::new();
    if let Some(start) = content_start
        && starts_a_query(&block[start..], dataview)
    {
        places.push(start);
    }
    for (at, hashes) in block.match_indices("## ") {
        if names_a_speaker(&block[at + hashes.len()..]) {
            places.push(at);
        }
    }
    push_with_joiners(out, block, &places);
}

/// Breaks the Templater plugin's `<%`, and the `<!-- sessnote` that would end the conversation.
pub fn defuse(text: String) -> String {
    let after_brackets = memchr::memchr_iter(b'<', text.as_bytes()).map(|at| at + 1);
    let places: Vec<_> =
        after_brackets.filter(|&at| opens_template_or_marker(&text[at..])).collect();
    if places.is_empty() {
        return text;
    }
    let mut defused = String::with_capacity(text.len() + 16);
    push_with_joiners(&mut defused, &text, &places);
    defused
}

/// Templater also sees `<*%`, because the markup between the two characters vanishes when rendered.
fn opens_template_or_marker(after_bracket: &str) -> bool {
    after_bracket.starts_with("!-- sessnote")
        || after_bracket.trim_start_matches(['\\', '*', '_', '~', '`', '[']).starts_with('%')
}

fn push_with_joiners(out: &mut String, text: &str, places: &[usize]) {
    let mut copied = 0;
    for &at in places {
        out.push_str(&text[copied..at]);
        out.push(JOINER);
        copied = at;
    }
    out.push_str(&text[copied..]);
}
