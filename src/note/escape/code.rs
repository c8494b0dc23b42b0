//! Syntax that plugins or our own parser see even inside code. Only an invisible character stops
//! it.

use super::{JOINER, names_a_speaker};
use crate::text::is_one_of;

/// Fence languages that only colour their content. Any plugin may claim any other name.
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
        return out.push_str(content);
    }
    for c in content.chars() {
        if c == ':' && out.ends_with(':') {
            out.push(JOINER);
        }
        out.push(c);
    }
}

/// Copies a code block whose content starts at `first`.
pub fn push_block(out: &mut String, block: &str, first: Option<usize>, dataview: bool) {
    let query = first.filter(|&first| starts_a_query(&block[first..], dataview));
    let headings =
        block.match_indices("## ").map(|(at, _)| at).filter(|at| names_a_speaker(&block[at + 3..]));
    let mut copied = 0;
    for at in query.into_iter().chain(headings) {
        out.push_str(&block[copied..at]);
        out.push(JOINER);
        copied = at;
    }
    out.push_str(&block[copied..]);
}

/// Breaks Templater's `<%`, also where markup between the two would vanish, and our own marker.
pub fn defuse(text: String) -> String {
    let acts = |rest: &str| {
        rest.starts_with("!-- sessnote")
            || rest.trim_start_matches(['\\', '*', '_', '~', '`', '[']).starts_with('%')
    };
    let mut places =
        text.match_indices('<').map(|(at, _)| at + 1).filter(|&at| acts(&text[at..])).peekable();
    if places.peek().is_none() {
        return text;
    }
    let (mut out, mut copied) = (String::with_capacity(text.len() + 16), 0);
    for at in places {
        out.push_str(&text[copied..at]);
        out.push(JOINER);
        copied = at;
    }
    out + &text[copied..]
}
