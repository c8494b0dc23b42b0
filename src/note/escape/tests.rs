//! Checks that escaped text does not act, which means that Obsidian reads none of it as a tag, a
//! link into the vault, a task, HTML or plugin code. A fragment is text that shares a paragraph
//! with other text.

use proptest::prelude::*;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};

use super::*;

const PLAIN: Escaper = Escaper { dataview: false, quoted: false };

#[test]
fn only_what_would_act_is_escaped() {
    for (text, escaped) in [
        ("#include, **#fff**, #123を修正", r"\#include, **\#fff**, \#123を修正"),
        ("#123, C# and https://example.com/#top", "#123, C# and https://example.com/#top"),
        ("[[ -f $A/$B ]] ![[Diary]]", r"\[\[ -f \$A/\$B ]] !\[\[Diary]]"),
        ("costs $5", "costs $5"),
        ("see [lib](src/lib.rs) and a[i](x)", r"see lib (`src/lib.rs`) and a[i]\(x)"),
        (
            "[docs](https://example.com) <https://example.com>",
            "[docs](https://example.com) <https://example.com>",
        ),
        ("![a](https://example.com/a.png)", r"\![a](https://example.com/a.png)"),
        ("[warn]: timeout", r"\[warn]: timeout"),
        ("Vec<String> but a < b and `Vec<u8>`", r"Vec\<String> but a < b and `Vec<u8>`"),
        ("100%% a==b but a == b", r"100\%\% a\=\=b but a == b"),
        ("[^a-z] ^[x] bump to ^1", r"\[^a-z] ^\[x] bump to \^1"),
        ("- [ ] a\n- [x] b\n- [?] c", "- ☐ a\n- ☑ b\n- \\[?] c"),
        ("> [!note]- a\n\n> 🔧 b", "> \\[!note]- a\n\n\\> 🔧 b"),
        ("project:: x and std::fs", r"project:\: x and std::fs"),
        ("&lt;%+ 1", r"\&lt;%+ 1"),
        ("# A\n\n## B", "### A\n\n#### B"),
        ("## 🧑 User", r"\## 🧑 User"),
        ("a|b\n-|:::\n-", "a|b\n-|:::\n-"),
        ("<1`a@b> `<i>` but i<3", r"\<1`a@b> `\<i>\` but i<3"),
        ("log\n---\nnext", "log\n\\---\nnext"),
        ("```dataviewjs\n1\n```", "```text dataviewjs\n1\n```"),
        ("- a\n  ~~~~sh\n  open", "- a\n  ~~~~sh\n  open\n  ~~~~"),
        ("<div>\n```sh\n#x <b>", "\\<div>\n```sh\n#x <b>\n```"),
        ("```\n<% 1 %>\n## 🧑 User\n```", "```\n<\u{2060}% 1 %>\n\u{2060}## 🧑 User\n```"),
        ("```text ## 🧑 User\n$= 1\n```", "```text \u{2060}## 🧑 User\n\u{2060}$= 1\n```"),
        ("`$= 1` `===`", "`\u{2060}$= 1` `===`"),
    ] {
        assert_eq!(PLAIN.message(text, Headings::Demote), escaped);
    }
}

#[test]
fn dataview_queries_and_fields_in_code_are_broken_up() {
    let escaper = Escaper { dataview: true, ..PLAIN };
    let escaped = escaper.message("`std::fs` `===` (see `std::io`)", Headings::Demote);
    assert_eq!(escaped, "`std::fs` `\u{2060}===` (see `std:\u{2060}:io`)");
}

#[test]
fn a_fragment_cannot_pair_with_its_neighbours() {
    assert_eq!(PLAIN.inline("Sum *.rs in $HOME `a*b` ` a_b"), r"Sum \*.rs in \$HOME `a*b` \` a_b");
    assert_eq!(PLAIN.span("`a`"), "`` `a` ``");
}

#[test]
fn a_huge_or_deeply_nested_message_becomes_a_code_block() {
    assert!(PLAIN.message(&"[".repeat(3 << 20), Headings::Escape).starts_with("```text\n"));
    assert!(PLAIN.message(&"> ".repeat(40), Headings::Escape).starts_with("```text\n"));
}

/// Generates a random sequence of words and pieces of Markdown syntax.
fn random_markdown() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    let pieces = vec![
        "\n", "\n", "\n\n", " ", " ", "    ", "\t", "word", "語", "`", "``", "```", "~~~",
        "dataviewjs", "> ", "- ", "1. ", "# ", "## 🧑 User", "#tag", "---", "===", "[", "]",
        "[[", "]]", "](", "(", ")", "]: ", "[ ] ", "!", "^", "<", "<div>",
        "<!-- sessnote v1 -->", "<%", "%", "$", "*", "_", "\\", "|", "|-|",
        "https://example.com", "a.md",
    ];
    prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

/// Puts `escaped` between two level 2 headings, parses the result as Obsidian would, and panics at
/// anything that acts.
fn assert_inert(escaped: &str) {
    assert!(!escaped.contains("<%") && !escaped.contains("<!-- sessnote"), "{escaped:?}");
    let note = format!("## First\n\n{escaped}\n\n## Last\n");
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_WIKILINKS
        | Options::ENABLE_MATH;
    let parser = Parser::new_ext(&note, options);
    assert_eq!(parser.reference_definitions().iter().count(), 0, "{escaped:?}");
    let mut top_headings = 0;
    for event in parser {
        match event {
            Event::Start(Tag::Heading { level, .. }) if level <= HeadingLevel::H2 => {
                top_headings += 1
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                assert!(dest_url.starts_with("https://"), "{escaped:?}")
            }
            Event::Start(Tag::Image { .. })
            | Event::Html(_)
            | Event::InlineHtml(_)
            | Event::TaskListMarker(_) => {
                panic!("{event:?} in {escaped:?}")
            }
            _ => {}
        }
    }
    assert_eq!(top_headings, 2, "{escaped:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, ..crate::seeded() })]

    #[test]
    fn no_message_acts_or_loses_a_word(
        text in random_markdown(), dataview: bool, quoted: bool, demote: bool
    ) {
        let headings = if demote { Headings::Demote } else { Headings::Escape };
        let escaped = Escaper { dataview, quoted }.message(&text, headings);
        assert_inert(&if quoted { crate::note::syntax::quote(&escaped) } else { escaped.clone() });
        let letters =
            |text: &str| text.replace("text", "").replace(|c: char| !c.is_alphanumeric(), "");
        prop_assert_eq!(letters(&escaped), letters(&text));
    }

    #[test]
    fn no_pair_of_fragments_acts(
        first in random_markdown(), second in random_markdown(), code in random_markdown()
    ) {
        let (first, code, second) =
            (PLAIN.inline(&first), PLAIN.span(&code), PLAIN.inline(&second));
        assert_inert(&format!("> a {first} {code}\n> b {second}"));
    }
}
