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
        assert_eq!(search(&sandbox, &[&["--all"], words].concat(), "role").len(), 1, "{words:?}");
    }
    assert_has(&search(&sandbox, &["Vec<Delivery>"], "snippet")[0], &["returns Vec<Delivery>."]);
    for words in [&["twice webhook"][..], &["--all", "twice", "deploy"], &["resume"]] {
        assert_has(&sandbox.run(&[&["search"], words].concat()).failure(), &["no session note"]);
    }
}

#[test]
fn search_ranks_and_filters() {
    let sandbox = Sandbox::with_demo();
    let roles = search(&sandbox, &["cents"], "role");
    assert_eq!((&*roles[0], &*roles[roles.len() - 1]), ("decision", "assistant"), "{roles:?}");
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
    let mut found = search(&sandbox, &["--any", "log"], "session_id");
    found.dedup();
    assert_eq!(found, ids);
    assert!(!search(&sandbox, &["log"], "session_id").contains(&ids[2]), "it is not cut off");
}

#[test]
fn a_description_is_ranked_and_all_and_any_change_what_counts() {
    let sandbox = Sandbox::new();
    let [both, one, _] = sessions(
        &sandbox,
        [
            ("The webhook comes twice.", "Ok."),
            ("Name a webhook.", "Ok."),
            ("Why is the sky blue?", "Ok."),
        ],
    );
    let words: Vec<_> = "why did customers get the same webhook twice?".split(' ').collect();
    assert_eq!(search(&sandbox, &words, "session_id"), [&*both]);
    assert_has(&sandbox.ok(&[&["search"], &words[..]].concat()), &[&both[..8], "turn 1"]);
    assert_eq!(search(&sandbox, &[&["--any"], &words[..]].concat(), "session_id"), [&*both, &one]);
    assert_eq!(search(&sandbox, &["--all", "webhook", "twice"], "session_id"), [both]);
    for miss in [
        &["--all", "webhook", "zeppelin"][..],
        &["why", "is", "the", "zeppelin"],
        &["--any", "why", "is", "the", "zeppelin"],
        &["--any", "webhook", "comes thrice"],
    ] {
        let outcome = sandbox.run(&[&["search", "--json"], miss].concat());
        assert_eq!((outcome.code, outcome.stdout.trim()), (Some(1), "[]"), "{miss:?}");
    }
}

#[test]
fn a_word_is_found_however_it_was_spelt() {
    let cases = [
        ("The cache doesn’t expire.", &["doesn't", "doesnt"][..]),
        ("決済APIの再試行を直して", &["ＡＰＩ", "再試行"]),
        ("İptal düğmesi çalışmıyor", &["İptal", "iptal", "calismiyor"]),
        ("Lower max_retry_count to three.", &["maxRetryCount", "max-retry-count", "maxretrycount"]),
        ("Rename parseHTTPHeader.", &["parse_http_header"]),
        ("Skip the pre-commit step.", &["precommit", "pre‑commit"]),
        ("Use a subagent.", &["sub-agent"]),
    ];
    let sandbox = Sandbox::new();
    let ids = sessions(&sandbox, cases.map(|(prompt, _)| (prompt, "Ok.")));
    for ((_, spellings), id) in cases.iter().zip(&ids) {
        for word in *spellings {
            assert_eq!(search(&sandbox, &["--all", word], "session_id"), [id.as_str()], "{word}");
        }
    }
}

#[test]
fn chinese_and_japanese_need_no_spaces() {
    let sandbox = Sandbox::new();
    let prompts =
        ["認証の処理で例外が出るので直して", "数据库连接池在高峰期超时了", "修改首页的颜色"];
    let [japanese, chinese, _] = sessions(&sandbox, prompts.map(|prompt| (prompt, "Ok.")));
    assert_eq!(search(&sandbox, &["認証処理"], "session_id"), [japanese]);
    assert_eq!(search(&sandbox, &["为什么数据库的连接会超时"], "session_id"), [chinese]);
}

#[test]
fn a_typo_also_stands_for_the_usual_spelling_and_the_output_says_so() {
    let sandbox = Sandbox::new();
    let [id, _] = sessions(&sandbox, [("The webhook is late.", "Ok."), ("Tidy up.", "Ok.")]);
    assert_has(
        &sandbox.ok(&["search", "wehbook"]),
        &["Also searched \"webhook\" for \"wehbook\"", &id[..8]],
    );
    let outcome = sandbox.run(&["search", "--json", "webhok"]);
    assert_has(&outcome.stdout, &[&id]);
    assert_has(&outcome.stderr, &["also searched \"webhook\" for \"webhok\""]);
    assert_lacks(&sandbox.ok(&["search", "webhook"]), &["Also"]);
    assert_has(&sandbox.run(&["search", "\"wehbook\""]).failure(), &["without the quotes"]);
}

#[test]
fn the_calling_agents_own_session_is_left_out() {
    let mut sandbox = Sandbox::new();
    let [earlier, own] =
        sessions(&sandbox, [("Feed the zebra.", "Ok."), ("Find the zebra.", "Ok.")]);
    sandbox.set("CLAUDE_CODE_SESSION_ID", &own);
    assert_eq!(search(&sandbox, &["zebra"], "session_id"), [&*earlier]);
    assert_has(&sandbox.ok(&["show", "last"]), &[&earlier[..8]]);
}

#[test]
fn a_size_limit_drops_whole_hits_from_the_end() {
    let sandbox = Sandbox::with_demo();
    let all = sandbox.json(&["search", "--any", "webhook", "cents"]);
    let limited =
        sandbox.run(&["search", "--any", "webhook", "cents", "--json", "--max-bytes", "1500"]);
    let kept: Vec<serde_json::Value> = serde_json::from_str(&limited.stdout).unwrap();
    assert!(limited.stdout.len() <= 1500 && kept[0] == all[0], "{}", limited.stdout);
    assert!(kept.iter().all(|hit| all.as_array().unwrap().contains(hit)));
    assert_has(&limited.stderr, &["left out; a larger --max-bytes"]);
    for command in [
        &["search", "--any", "webhook", "cents"][..],
        &["show", "7c1e"],
        &["show", "7c1e", "--outline"],
    ] {
        let text = sandbox.ok(&[command, &["--max-bytes", "700"]].concat());
        assert!(text.len() <= 700, "{text}");
        assert_has(&text, &["left out; ", "--max-bytes"]);
    }
}

#[test]
fn an_endless_query_is_refused() {
    let sandbox = Sandbox::with_demo();
    assert_has(&sandbox.run(&["search", &"word ".repeat(300)]).failure(), &["use fewer words"]);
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
