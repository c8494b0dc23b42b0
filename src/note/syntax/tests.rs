//! Tests that each construct of a note is parsed back into the value that it was printed from.

use std::borrow::Cow;

use chrono::{NaiveDate, NaiveTime};
use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::marker::{self, Anchor, Hash, Marker, PendingReply};
use super::*;
use crate::config::Language;
use crate::note::escape::Escaper;
use crate::note::labels::{self, Labels, PASTE_CALLOUT};
use crate::session::{Lines, RecordId, Status, Verdict};

/// Words that look like the syntax of Markdown, or like sessnote's own.
#[rustfmt::skip]
const TRICKY_WORDS: [&str; 26] = [
    "fix", "在庫", "→", "✏️", "❌", "🚫", "⏹️", "🔧", "`3f9a1c2`", "`a → b`", "``a`b``", "`(quiet)`",
    "https://shop.test", "https://example.com/a/b/pull/7", "**bold**", "_x_", "#tag", "[[link]]",
    "<b>", "<%", "$=", "a\\b", "+3", "not:", "Plan:", "a,",
];

fn escapers() -> impl Strategy<Value = Escaper> {
    any::<bool>().prop_map(|dataview| Escaper { dataview, quoted: false })
}

/// Generates an index into `labels::ALL`.
fn languages() -> impl Strategy<Value = usize> {
    0..labels::ALL.len()
}

fn labels_of(language: usize) -> &'static Labels {
    labels::ALL[language]
}

fn words() -> impl Strategy<Value = String> {
    vec(select(&TRICKY_WORDS[..]), 1..6).prop_map(|words| words.join(" "))
}

fn words_or_nothing() -> impl Strategy<Value = String> {
    option::of(words()).prop_map(Option::unwrap_or_default)
}

/// Generates descriptions of tool calls. None starts with a backtick, since a description that is
/// only code would be parsed as the call's command or file.
fn descriptions() -> impl Strategy<Value = String> {
    let parts = (words_or_nothing(), select(&[" ", " · "][..]), words_or_nothing());
    parts
        .prop_map(|(start, gap, end)| crate::text::one_line(&[&*start, gap, &end].concat()))
        .prop_filter("starts with code", |description| !description.starts_with('`'))
}

fn markdown() -> impl Strategy<Value = String> {
    let lines = ["Some words", "", "---", "> a quote", "- an item", "    code", "### A heading"];
    vec(select(lines.to_vec()), 0..6).prop_map(|lines| lines.join("\n").trim().to_owned())
}

fn targets(count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Target<'static>>> {
    let target = (words(), 0..3_usize, 0..3_usize).prop_map(|(text, added, removed)| Target {
        text: text.into(),
        lines: Lines { added, removed },
    });
    vec(target, count)
}

prop_compose! {
    fn tool_lines()(
        tool in "[A-Za-z_]{1,8}",
        description in descriptions(),
        targets in targets(0..3),
        side_effects in targets(0..40),
        is_clipped in any::<bool>(),
        commits in vec("[0-9a-f]{7}|\\(quiet\\)", 0..3),
        pull_requests in vec("https://example\\.com/a_/b/(pull|-/merge_requests)/[1-9]", 0..2),
        status in select(&[Status::Done, Status::Failed, Status::Refused, Status::Interrupted][..]),
    ) -> ToolLine<'static> {
        ToolLine {
            tool: tool.into(),
            description: description.into(),
            targets,
            is_clipped: is_clipped && !side_effects.is_empty(),
            side_effects,
            commits: commits.into_iter().map(Cow::Owned).collect(),
            pull_requests: pull_requests.into_iter().map(Cow::Owned).collect(),
            status,
        }
    }
}

fn marks() -> impl Strategy<Value = MarkLine> {
    prop_oneof![
        select(vec![
            MarkLine::Compacted,
            MarkLine::Interrupted,
            MarkLine::Rewound,
            MarkLine::Image
        ]),
        words().prop_map(MarkLine::ApiError),
        words().prop_map(|arguments| MarkLine::Command(format!("/model {arguments}"))),
        words_or_nothing().prop_map(MarkLine::Document),
        "[0-9a-f]{12}\\.png".prop_map(MarkLine::SavedImage),
    ]
}

prop_compose! {
    fn markers()(
        numbers in any::<[u64; 8]>(),
        present in any::<[bool; 3]>(),
        properties in vec(option::of(any::<u64>()), 0..30),
        pending in vec(any::<u64>(), 0..4),
    ) -> Marker {
        let mut properties: Vec<_> =
            properties.into_iter().map(|number| number.map(Hash::of_number)).collect();
        // Absent properties at the end are not printed.
        properties.push(Some(Hash::default()));
        // A record's id has 48 bits.
        let record = RecordId(numbers[1] >> 16);
        Marker {
            version: marker::VERSION,
            session: Hash::of_number(numbers[0]),
            last: Anchor { record, count: properties.len(), millis: -1 },
            conversation: Some(Hash::of_number(numbers[2])).filter(|_| present[0]),
            title_line: Hash::of_number(numbers[3]),
            info_callout: Hash::of_number(numbers[4]),
            overview: Some(Hash::of_number(numbers[5])).filter(|_| present[1]),
            digest: Some(Hash::of_number(numbers[6])).filter(|_| present[2]),
            path: Hash::of_number(numbers[7]),
            properties,
            pending: pending
                .into_iter()
                .map(|n| PendingReply { after: RecordId(n >> 16), words: Hash::of_number(n) })
                .collect(),
        }
    }
}

/// Asserts that a text is exactly one block, and returns that block.
fn only_block(text: &str) -> Block<'_> {
    let found: Vec<_> = blocks(text).collect();
    assert_eq!(found.len(), 1, "{text}");
    found[0]
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_tool_line_reads_back(call in tool_lines(), escaper in escapers()) {
        let text = quote(&call.print(escaper));
        prop_assert_eq!(only_block(&text).tool_lines(), [call], "{}", text);
    }

    #[test]
    fn any_description_leaves_the_rest_of_a_tool_line_alone(
        call in tool_lines(),
        description in r"x([ `\\·→❌]|✏️|3f9a1c2|http://a/pull/1){0,12}",
        escaper in escapers(),
    ) {
        let text = ToolLine { description: description.into(), ..call.clone() }.print(escaper);
        let parsed = ToolLine::parse(&text).unwrap();
        let restored = ToolLine { description: call.description.clone(), ..parsed };
        prop_assert_eq!(restored, call, "{}", text);
    }

    #[test]
    fn a_question_reads_back(
        question in words(),
        answer in option::of(words()),
        passed_over in vec(words(), 0..3),
        remark in "([a-z]+( #tag)?(\n\n[a-z]+)?)?",
        escaper in escapers(),
        language in languages(),
    ) {
        let question = QuestionCallout { question, answer, passed_over, remark };
        let text = question.print(escaper, labels_of(language));
        prop_assert_eq!(only_block(&text).question(), Some(question), "{}", text);
    }

    #[test]
    fn an_answer_of_several_lines_reads_back(
        answer in "[a-z]+\n\n?[a-z]+ #tag",
        passed_over in vec(words(), 1..3),
        remark in "[a-z]{0,4}",
        escaper in escapers(),
        language in languages(),
    ) {
        let question =
            QuestionCallout { question: "Why?".into(), answer: Some(answer), passed_over, remark };
        let text = question.print(escaper, labels_of(language));
        prop_assert_eq!(only_block(&text).question(), Some(question), "{}", text);
    }

    #[test]
    fn a_plan_reads_back(
        verdict in select(&[Verdict::Proposed, Verdict::Approved, Verdict::Rejected][..]),
        heading in words_or_nothing(),
        text in markdown(),
        escaper in escapers(),
        language in languages(),
    ) {
        let plan = PlanCallout { verdict, heading, text };
        let text = plan.print(escaper, labels_of(language));
        prop_assert_eq!(only_block(&text).plan(), Some(plan), "{}", text);
    }

    #[test]
    fn a_mark_reads_back(mark in marks(), escaper in escapers(), language in languages()) {
        let text = mark.print(escaper, labels_of(language));
        prop_assert_eq!(only_block(&text).mark(), Some(mark), "{}", text);
    }

    #[test]
    fn an_automatic_prompt_reads_back(
        sender in select(&[Sender::Agent, Sender::Schedule, Sender::Background][..]),
        name in words_or_nothing(),
        text in prop_oneof![markdown(), "[a-z]{500}"],
        escaper in escapers(),
        language in languages(),
    ) {
        let prompt = AutomaticPrompt { sender, name, text };
        let text = prompt.print(escaper, labels_of(language));
        prop_assert_ne!(only_block(&text).kind, BlockKind::Words);
        prop_assert_eq!(AutomaticPrompt::parse(&text), Some(prompt), "{}", text);
    }

    #[test]
    fn an_info_callout_reads_back(
        language in select(&[Language::English, Language::Japanese][..]),
        rows in btree_map(select(&InfoRow::ALL[..]), words(), 0..6),
    ) {
        let callout = InfoCallout { language, rows };
        let text = callout.print();
        prop_assert_eq!(only_block(&text).kind, BlockKind::Header);
        prop_assert_eq!(InfoCallout::parse(&text), Some(callout));
    }

    #[test]
    fn a_callout_reads_back(title in words(), content in markdown()) {
        let callout = Callout::new(PASTE_CALLOUT, &title, &content);
        let text = callout.print();
        prop_assert_eq!(only_block(&text).kind, BlockKind::Paste);
        prop_assert_eq!(Callout::parse(&text, PASTE_CALLOUT), Some(callout));
    }

    #[test]
    fn a_turn_heading_reads_back(
        speaker in select(&[Speaker::User, Speaker::Assistant][..]),
        // These are days since the year 1, and cover about 1970 to 2190.
        day in option::of(719_000..800_000),
        minute in option::of(0..24 * 60_u32),
        second in option::of(0..60_u32),
    ) {
        let mut heading = TurnHeading::without_time(speaker);
        if let Some(minute) = minute {
            heading.date = day.and_then(NaiveDate::from_num_days_from_ce_opt);
            heading.time = NaiveTime::from_hms_opt(minute / 60, minute % 60, second.unwrap_or(0));
            heading.shows_seconds = second.is_some();
        }
        let text = heading.print();
        let parsed: Vec<_> = find_headings(&text).map(|found| found.parse()).collect();
        prop_assert_eq!(parsed, [heading]);
    }

    #[test]
    fn a_marker_reads_back(marker in markers()) {
        let text = marker.to_string();
        let found = marker::find_all(&text).next().unwrap();
        prop_assert_eq!(found.range, 0..text.len());
        prop_assert_eq!(found.marker, Some(marker));
    }
}

#[test]
fn tool_lines_of_earlier_releases_still_parse() {
    let call = ToolLine::parse("🔧 `Bash` Follow http://shop.test → https://shop.test").unwrap();
    assert_eq!(call.description, "Follow http://shop.test → https://shop.test");
    assert!(call.pull_requests.is_empty());

    let call =
        ToolLine::parse("🔧 `Bash` Format ✏️ `a.rs` +1, `b.rs` −2, … → `3f9a1c2` ❌").unwrap();
    assert!(call.is_clipped);
    assert_eq!(
        call.side_effects[1],
        Target { text: "b.rs".into(), lines: Lines { added: 0, removed: 2 } }
    );
    assert_eq!(call.commits, ["3f9a1c2"]);
    assert_eq!(call.status, Status::Failed);
}
