//! Whatever the user does to a note, nothing of theirs is lost and new turns still arrive.

use std::fs;

use crate::sandbox::*;

#[test]
fn edits_of_every_kind_survive_without_local_state() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    session.note().edit("Answer 1.", "==Answer 1.== ^why");
    session.note().edit("\ntags:\n", "\nrating: 007 # keep\ntags:\n  - mine\n");
    session.note().edit("prompts: 1", "prompts: 1 # few");
    session.note().edit("tool_calls: 1\n", "");
    session.note().edit("\n> [!info]", "\nMy summary.\n\n> [!info]");
    session.note().edit("Question 1.", "");
    session.note().append("\n## Mine\n\n#todo\n");
    for n in 2..5 {
        fs::remove_dir_all(sandbox.state()).unwrap();
        session.turn(n).title(&format!("Title {n}")).stop(0);
    }
    let note = session.note();
    note.has_once(&[
        "==Answer 1.== ^why",
        "Question 2.",
        "Step 3.",
        "Answer 4.",
        "-->\n\n## Mine\n\n#todo\n",
    ]);
    assert_has(
        &note.text,
        &["rating: 007 # keep\n", "  - mine\n", "prompts: 4\n# few\n", "# Title 4\n\nMy summary."],
    );
    assert_lacks(&note.text, &["Question 1.", "tool_calls"]);
}

#[test]
fn properties_go_on_updating_after_they_are_respelt() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    session.note().edit("title: First title", "title: 'First title'");
    session.note().edit("tags:\n  - claude-code\n  - session", "tags: [claude-code, session]");
    session.note().edit("updated: 2025-07-03T", "updated: 2025-07-03 ");
    write(session.note().path, session.note().text.replace('\n', "\r\n"));
    sandbox.configure("tags = ['ai']");
    session.turn(2).title("Second title").stop(0);
    let text = session.note().text;
    assert_has(
        &text,
        &[
            "title: Second title\r\n",
            "prompts: 2\r\n",
            "  - ai\r\n",
            "updated: 2025-07-03T05:02:40",
            "Answer 2.\r\n",
        ],
    );
    assert_lacks(&text, &["body=kept"]);
}

#[test]
fn a_title_a_header_or_a_list_that_the_user_changed_is_theirs() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    session.edit("a.rs").edit("b.rs").reply("Edited.").stop(0);
    session.note().edit("title: First title", "title: My title");
    session.note().edit("# First title", "# My heading");
    session.note().edit("  - a.rs", "  - mine.rs");
    session.edit("a.rs").edit("c.rs").turn(2).title("Second title").stop(0);
    assert_has(
        &session.note().text,
        &[
            "title: My title",
            "# My heading",
            "files_changed:\n  - mine.rs\n  - b.rs\n  - c.rs\noutcome:",
        ],
    );
    assert_has(session.note().name(), &["First title"]);
}

#[test]
fn a_late_reply_appears_once_and_in_order_in_an_edited_note() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    session.turn(2).stop(1);
    session.note().edit("Answer 2.", "Answer 2. Noted.");
    session.turn(3).stop(3);
    session.end();
    session.note().has_once(&["Answer 2.", "Noted.", "Answer 3.", "Step 3.\n\nAnswer 3."]);
}

#[test]
fn an_answer_reaches_a_note_that_was_edited_while_the_question_was_open() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    session.note().edit("Answer 1.", "Answer 1. Noted.");
    sandbox.ok(&["export", &session.decide("Which?", "The second").save(1)]);
    session.end();
    session.note().has_once(&["**The second**"]);
}

#[test]
fn an_older_or_cut_transcript_never_shrinks_a_note() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    session.turn(2).turn(3).title("Later title").stop(0);
    let before = session.note().text;
    sandbox.ok(&["export", "--force", &session.save(5)]);
    assert_eq!(session.note().text, before);
    for (n, lost) in [(4, 5), (5, 13)] {
        session.records.drain(..lost);
        session.turn(n).stop(0);
        session.end();
    }
    session.note().has_once(&["Answer 1.", "Answer 2.", "Answer 3.", "Answer 4.", "Answer 5."]);
    assert_has(&session.note().text, &["title: Later title", "created: 2025-07-03T05:00:20"]);
}

#[test]
fn an_unchanged_note_is_not_written() {
    let sandbox = Sandbox::new();
    let session = sandbox.started();
    let modified = || session.note().path.metadata().unwrap().modified().unwrap();
    let before = modified();
    session.end();
    sandbox.ok(&["export", "--force", &session.id]);
    assert_eq!(modified(), before);
}

#[test]
fn force_rebuilds_the_conversation_after_a_backup() {
    let sandbox = Sandbox::new();
    let session = sandbox.started();
    session.note().edit("Answer 1.", "An aside.");
    session.note().edit("\ntags:", "\nstatus: read\ntags:");
    session.note().append("Below.\n");
    let before = session.note().text;
    let stdout = sandbox.ok(&["export", "--force", &session.id]);
    assert_eq!(
        read(stdout.lines().find_map(|line| line.strip_prefix("backup")).unwrap().trim()),
        before
    );
    assert_has(&session.note().text, &["status: read", "Answer 1.", "Below."]);
    assert_lacks(&session.note().text, &["An aside."]);
}

#[test]
fn a_note_that_cannot_be_merged_into_is_left_for_a_second_one() {
    for (old, new, reason) in [
        ("<!-- sessnote", "<!--", "marker is gone"),
        ("\ntags:", "\nmine: [\ntags:", "not valid YAML"),
    ] {
        let sandbox = Sandbox::new();
        let mut session = sandbox.started();
        session.note().edit(old, new);
        let damaged = session.note();
        let warning = session.turn(2).stop(0);
        assert_has(&warning, &[reason]);
        assert_lacks(&warning, &["First title"]);
        assert_eq!(session.turn(3).stop(0), "");
        assert_eq!(read(&damaged.path), damaged.text);
        fs::remove_file(&damaged.path).unwrap();
        session.note().has_once(&["Answer 2.", "Answer 3."]);
    }
}

#[test]
fn a_note_of_a_newer_format_is_left_alone_and_reported() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    session.note().edit("sessnote v2", "sessnote v3");
    let before = session.note().text;
    assert_has(&session.turn(2).stop(0), &["newer format v3"]);
    assert_has(&sandbox.run(&["export", "--force", &session.id]).failure(), &["upgrade sessnote"]);
    assert_eq!(session.note().text, before);
}

#[test]
fn a_marker_that_a_sync_doubled_or_a_prompt_quotes_is_harmless() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let first = session.note().text;
    let marker = first.lines().last().unwrap();
    session.prompt(&format!("What is this?\n```\n{marker}\n```")).reply("State.").stop(0);
    session.note().append(&format!("\n{marker}\n"));
    session.turn(2).stop(0);
    session.note().has_once(&["State.", "Answer 2.", "<!-- sessnote"]);
}

/// `testdata/format-v1` was written by the first release and then edited. It must never be updated.
#[test]
fn a_note_from_format_v1_goes_on() {
    let sandbox = Sandbox::new();
    write(sandbox.vault.join("Kept.md"), read(source("testdata/format-v1/note.md")));
    sandbox.ok(&["export", &source("testdata/format-v1/transcript.jsonl")]);
    let [note] = &sandbox.notes()[..] else { panic!("not one note") };
    note.has_once(&["==Prices==", "Integer cents**", "Keep it until", "Totals are now summed"]);
    assert_has(&note.text, &["prompts: 2", "status: read"]);
}

#[test]
fn a_cut_marker_before_a_whole_one_is_only_text() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let note = session.note();
    let marker = note.text.lines().last().unwrap();
    note.edit(marker, &format!("{} My words. {marker}", marker.trim_end_matches("-->")));
    assert_eq!(session.turn(2).stop(0), "");
    session.note().has_once(&["Answer 1.", "My words.", "Answer 2."]);
}

#[test]
fn a_newly_configured_tag_joins_the_users_once() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    session.note().edit("  - session\n", "  - mine\n");
    sandbox.configure("tags = ['ai']");
    session.turn(2).stop(0);
    assert_has(&session.note().text, &["  - claude-code\n  - mine\n  - ai\n"]);
    session.note().edit("  - ai\n", "");
    session.turn(3).stop(0);
    assert_lacks(&session.note().text, &["  - ai\n"]);
}
