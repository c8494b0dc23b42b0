//! `sessnote search`.

use std::fs;

use serde_json::json;

use crate::sandbox::*;

fn search(sandbox: &Sandbox, arguments: &[&str], key: &str) -> Vec<String> {
    column(&sandbox.json(&[&["search"], arguments].concat()), key)
}

#[test]
fn search_sees_through_case_escapes_and_scripts() {
    let sandbox = Sandbox::with_demo();
    for words in [
        &["vec<DELIVERY>"][..],
        &["[[ -f $DIR/$FILE ]]"],
        &["#payments-alerts", "twice"],
        &["\"same webhook\" log"],
        &["機種依存"],
    ] {
        assert_eq!(search(&sandbox, words, "role").len(), 1, "{words:?}");
    }
    assert_has(&search(&sandbox, &["Vec<Delivery>"], "snippet")[0], &["returns Vec<Delivery>."]);
    for words in
        [&["search", "twice webhook"][..], &["search", "twice", "deploy"], &["search", "resume"]]
    {
        assert_has(&sandbox.run(words).failure(), &["no session note"]);
    }
}

#[test]
fn search_ranks_and_filters() {
    let sandbox = Sandbox::with_demo();
    assert_eq!(search(&sandbox, &["cents"], "role"), ["title", "user", "decision", "assistant"]);
    assert_eq!(search(&sandbox, &[], "project"), ["shop-api", "shop-api", "kakeibo", "shop-api"]);
    for (filter, hits) in [
        (["--project", "Kakeibo"], 1),
        (["--branch", "main"], 3),
        (["--since", "2026-07-04"], 2),
        (["--file", "retry.rs"], 2),
        (["-n", "1"], 1),
    ] {
        assert_eq!(search(&sandbox, &filter, "url").len(), hits, "{filter:?}");
    }
}

#[test]
fn search_finds_moved_notes_and_the_users_own_words_once() {
    let mut sandbox = Sandbox::new();
    sandbox.set("CLICOLOR_FORCE", "1");
    let note = sandbox.started().note();
    for name in ["My pick.md", "My pick.sync-conflict-1.md"] {
        write(sandbox.vault.join(name), note.text.clone() + "A zebra\x1b]0;title\x07 crossed.\n");
    }
    fs::remove_file(note.path).unwrap();
    assert_eq!(search(&sandbox, &["zebra"], "role"), ["annotation"]);
    assert_has(&sandbox.ok(&["search", "zebra"]), &["mzebra\x1b[0m crossed.", "My%20pick.md"]);
    sandbox.set("NO_COLOR", "1");
    assert_lacks(&sandbox.ok(&["search", "zebra"]), &["\x1b"]);
}

#[test]
fn a_title_made_from_a_slash_command_is_one_hit() {
    let sandbox = Sandbox::new();
    let command = "<command-message>fix</command-message><command-name>/fix</command-name>\
                   <command-args>the zebra</command-args>";
    sandbox.session().prompt(command).reply("Done.").end();
    assert_eq!(search(&sandbox, &["zebra"], "role"), ["user"]);
}

#[test]
fn a_phrase_crosses_bold_and_a_rewound_prompt_is_the_users() {
    let sandbox = Sandbox::with_demo();
    sandbox.session().prompt("How?").reply("Use **exponential backoff** here.").end();
    assert_eq!(search(&sandbox, &["use exponential backoff here"], "role"), ["assistant"]);
    assert_eq!(search(&sandbox, &["deploy script in python"], "role"), ["user"]);
}

/// Exports a session for each prompt and reply, an hour apart, and returns their ids.
fn sessions<const N: usize>(sandbox: &Sandbox, turns: [(&str, &str); N]) -> [String; N] {
    let mut hour = 0;
    turns.map(|(prompt, reply)| {
        let mut session = sandbox.session();
        hour += 1;
        session.now += hour * 3600;
        session.prompt(prompt).reply(reply).title("Work").end();
        session.id
    })
}

#[test]
fn whole_words_and_the_users_own_rank_above_newer_matches() {
    let sandbox = Sandbox::new();
    let ids = sessions(
        &sandbox,
        [
            ("Add logging here.", "Done."),
            ("Anything else?", "It logs twice."),
            ("Fix the catalog.", "The catalog, the blog and the dialog are fixed."),
        ],
    );
    let mut found = search(&sandbox, &["log"], "session_id");
    found.dedup();
    assert_eq!(found, ids);
}

#[test]
fn partial_matches_need_any_in_json_and_are_marked_for_a_reader() {
    let sandbox = Sandbox::new();
    let [both, one] = sessions(&sandbox, [("Retry the webhook.", "Ok."), ("A webhook.", "Ok.")]);
    let words = ["webhook", "retries", "zeppelin"];
    let strict = sandbox.run(&[&["search", "--json"], &words[..]].concat());
    assert_eq!((strict.code, strict.stdout.trim()), (Some(1), "[]"));
    assert_eq!(search(&sandbox, &[&["--any"], &words[..]].concat(), "session_id"), [&*both, &one]);
    let read = sandbox.run(&[&["search"], &words[..]].concat());
    assert_eq!(read.code, Some(1));
    assert_has(&read.stdout, &["Closest matches", &both[..8], "turn 1"]);
}

#[test]
fn our_markup_is_not_searched() {
    let sandbox = Sandbox::with_demo();
    for word in ["assistant", "sessnote", "glance", "prompts", "abstract"] {
        assert_eq!(search(&sandbox, &["--any", word], "snippet"), [""; 0], "{word}");
    }
}

#[test]
fn either_normal_form_finds_the_other() {
    let sandbox = Sandbox::new();
    sessions(
        &sandbox,
        [("The cafe\u{301} and テ\u{3099}ータ.", "Ok."), ("The CAFÉ and データ.", "Ok.")],
    );
    for word in ["café", "cafe\u{301}", "データ", "テ\u{3099}ータ"] {
        assert_eq!(search(&sandbox, &[word], "role"), ["user", "user"], "{word}");
    }
}

#[test]
fn an_id_and_a_pull_request_find_their_session() {
    let sandbox = Sandbox::with_demo();
    for word in ["7c1e9a42", "#483"] {
        assert_eq!(search(&sandbox, &[word], "title")[0], "Fix duplicate webhook deliveries");
    }
    assert_eq!(search(&sandbox, &["#48"], "title"), [""; 0]);
}

#[test]
fn one_session_cannot_crowd_out_the_others() {
    let sandbox = Sandbox::new();
    let mut long = sandbox.session();
    (0..10).for_each(|n| _ = long.prompt(&format!("Zebra number {n}.")).reply("Seen."));
    long.title("Long").end();
    let [other] = sessions(&sandbox, [("What else?", "One zebra.")]);
    assert!(search(&sandbox, &["zebra", "-n", "3"], "session_id").contains(&other));
    assert_has(&sandbox.ok(&["search", "zebra"]), &["7 more hits", &other[..8]]);
    let hit = &sandbox.json(&["search", "number 4"])[0];
    assert_eq!(hit["turn"], 5);
    assert!(hit["url"].as_str().unwrap().contains(".md%23%F0%9F%A7%91%20User"));
}

#[test]
fn filters_take_any_branch_an_absolute_path_and_a_last_day() {
    let mut sandbox = Sandbox::new();
    sandbox.set("FORCE_HYPERLINK", "1");
    sandbox.set("CLICOLOR_FORCE", "1");
    let mut session = sandbox.session();
    session.cwd = text(&sandbox.home.join("shop")).into();
    session.prompt("Zebra.").with("gitBranch", json!("fix/Stripes")).edit("src/a.rs").reply("Ok.");
    session.end();
    let file = sandbox.home.join("shop/src/a.rs");
    for (filter, hits) in [
        (["--branch", "stripe"], 1),
        (["--branch", "spots"], 0),
        (["--file", text(&file)], 1),
        (["--file", text(&file.with_file_name("b.rs"))], 0),
        (["--until", "2025-07-03"], 1),
        (["--until", "2025-07-02"], 0),
        (["--until", "yesterday"], 1),
        (["--since", "today"], 0),
    ] {
        assert_eq!(search(&sandbox, &filter, "url").len(), hits, "{filter:?}");
    }
    assert_has(&sandbox.ok(&["search", "zebra"]), &["\x1b]8;;obsidian://open?path="]);
}
