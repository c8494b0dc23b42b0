//! `backfill --refile`.

use std::fs;

use serde_json::json;

use crate::sandbox::*;
use crate::transcript::Session;

const REFILE: [&str; 2] = ["backfill", "--refile"];

/// A session with a note in `shop`, which the config has since renamed to `Store`.
fn misfiled(sandbox: &Sandbox) -> Session<'_> {
    sandbox.configure("");
    let mut session = sandbox.session();
    session.turn(1).stop(0);
    sandbox.configure("[projects]\nshop = 'Store'");
    session
}

#[test]
fn a_note_moves_with_the_users_edits_and_goes_on_there() {
    let sandbox = Sandbox::new();
    let mut session = misfiled(&sandbox);
    session.note().edit("Answer 1.", "Answer 1. ==Mine==");
    sandbox.ok(&["backfill"]);
    assert!(session.note().path.starts_with(sandbox.folder.join("shop")));

    sandbox.ok(&REFILE);
    assert!(!sandbox.folder.join("shop").exists());
    assert_has(&read(sandbox.folder.join("Store/Store sessions.md")), &[&session.id[..8]]);
    session.turn(2).title("Rounding").stop(0);
    let note = session.note();
    assert!(note.path.starts_with(sandbox.folder.join("Store")));
    assert_has(note.name(), &["Rounding"]);
    assert_has(&note.text, &["\nproject: Store\n", "/Store/Store sessions|Store]]"]);
    note.has_once(&["==Mine==", "Answer 2."]);
    assert_has(&sandbox.ok(&REFILE), &["0 notes refiled, 0 left"]);
}

#[test]
fn without_its_transcript_a_note_ends_up_as_a_new_one_would() {
    let sandbox = Sandbox::new();
    let session = misfiled(&sandbox);
    fs::remove_file(session.path()).unwrap();
    sandbox.ok(&REFILE);
    let refiled = session.note();
    assert_has(&read(sandbox.folder.join("Store/Store sessions.md")), &[&session.id[..8]]);
    fs::remove_dir_all(&sandbox.folder).unwrap();
    session.stop(0);
    assert_eq!((refiled.path, refiled.text), (session.note().path, session.note().text));
}

#[test]
#[cfg_attr(wine, ignore = "needs git.exe")]
fn a_note_keeps_the_project_of_a_repository_that_has_gone() {
    let sandbox = Sandbox::new();
    let shop = sandbox.root.join("shop");
    sandbox.git(&shop, &["init"]);
    let mut session = sandbox.session();
    session.cwd = text(&shop.join("src")).into();
    session.turn(1).stop(0);
    fs::remove_dir_all(shop).unwrap();
    assert_has(&sandbox.ok(&REFILE), &["0 notes refiled, 0 left"]);
}

#[test]
fn a_redacted_folder_is_looked_up_in_the_transcript_and_stays_redacted() {
    let sandbox = Sandbox::new();
    let redaction = "[redact]\npatterns = ['acme']\n";
    sandbox.configure(redaction);
    let mut session = sandbox.session();
    session.cwd = "/srv/acme/shop".into();
    session.turn(1).stop(0);
    sandbox.configure(&format!("{redaction}[projects]\n'/srv/acme' = 'Client acme'"));
    assert_has(&sandbox.ok(&REFILE), &["from shop to Client "]);
    let note = session.note();
    assert_lacks(&format!("{}{}", text(&note.path), note.text), &["acme"]);
}

#[test]
fn a_threads_link_follows_the_move_unless_the_user_has_edited_it() {
    for is_edited in [false, true] {
        let sandbox = Sandbox::new();
        let parent = sandbox.started();
        let mut child = sandbox.session();
        child.prompt("Go on.").with("forkedFrom", json!({ "sessionId": parent.id }));
        child.reply("Done.").stop(0);
        if is_edited {
            child.note().edit("]]", ", the plan]]");
        }
        fs::remove_dir_all(sandbox.home.join(".claude/projects")).unwrap();
        sandbox.configure("[projects]\nshop = 'Store'");
        sandbox.ok(&REFILE);
        let (folder, parent) = (if is_edited { "shop" } else { "Store" }, parent.note());
        assert!(parent.path.starts_with(sandbox.folder.join(folder)));
        let link = format!("/{folder}/{}|", parent.name().trim_end_matches(".md"));
        assert_has(&child.note().text, &[&link, "\nproject: Store\n"]);
    }
}

#[test]
fn an_emptied_project_goes_unless_the_user_wrote_in_its_note() {
    for (edits, stays) in [
        // The live table of release 0.1.
        (&[(", \"copilot\", \"pi\"", ""), ("      - outcome\n", "")][..], false),
        // That of release 0.2.
        (&[(", \"pi\"", "")], false),
        (&[("\"copilot\"", "\"mine\"")], true),
        (&[("## Live table", "Mine.\n\n## Live table")], true),
    ] {
        let sandbox = Sandbox::new();
        misfiled(&sandbox);
        let page = sandbox.folder.join("shop/shop sessions.md");
        write(&page, edits.iter().fold(read(&page), |text, (old, new)| text.replace(old, new)));
        sandbox.ok(&REFILE);
        assert_eq!(page.exists(), stays, "{edits:?}");
    }
}

#[test]
fn the_filters_choose_which_notes_move() {
    let sandbox = Sandbox::new();
    misfiled(&sandbox);
    for (filter, moves) in [
        (["--project", "blog"], 0),
        (["--project", "shop"], 1),
        (["--project", "store"], 1),
        (["--since", "2099-01-01"], 0),
        (["--since", "2001-01-01"], 1),
    ] {
        let report = sandbox.json(&[&REFILE[..], &["--dry-run"], &filter].concat());
        assert_eq!(report["refiled"].as_array().unwrap().len(), moves, "{filter:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_dry_run_shows_the_moves_and_what_the_user_has_claimed_stays() {
    let sandbox = Sandbox::new();
    let [_, linked, moved, edited, damaged, doubled] = [(); 6].map(|()| misfiled(&sandbox));
    let link = format!("[[{}]]", linked.note().name().trim_end_matches(".md"));
    write(sandbox.vault.join("Daily.md"), link);
    fs::rename(moved.note().path, sandbox.vault.join("Keep.md")).unwrap();
    edited.note().edit("project: shop", "project: Mine");
    damaged.note().edit("<!-- sessnote v", "<!-- ");
    let namesake = sandbox.folder.join("Store").join(doubled.note().name());
    write(&namesake, "Mine.");
    fs::remove_dir_all(sandbox.home.join(".claude/projects")).unwrap();
    let claimed = || [&linked, &moved, &edited, &damaged].map(|s| (s.note().path, s.note().text));
    let stored = sandbox.stored();
    let before = claimed();

    let dry_run = sandbox.screen(&["backfill", "--refile", "--dry-run"]);
    assert_eq!(sandbox.stored(), stored);
    insta::assert_snapshot!(dry_run + &sandbox.screen(&REFILE));
    assert_eq!((claimed(), read(namesake)), (before, "Mine.".to_owned()));

    let by_hand = sandbox.folder.join("Store").join(linked.note().name());
    fs::rename(linked.note().path, by_hand).unwrap();
    sandbox.ok(&REFILE);
    assert_has(&linked.note().text, &["\nproject: Store\n"]);
}

#[test]
fn a_note_stays_beside_the_files_that_it_links_to() {
    for (link, stays) in [
        ("![](sketch%201.png)", true),
        ("[the sketch](<./sketch 1.png>)", true),
        ("![[./sketch 1.png|200]]", true),
        ("<img src=\"sketch 1.png\">", true),
        ("![[sketch 1.png]]", false),
        ("![](../shop/sketch%201.png)", false),
        ("[gone](other.png), `![](sketch%201.png)`", false),
    ] {
        let sandbox = Sandbox::new();
        let session = misfiled(&sandbox);
        write(sandbox.folder.join("shop/sketch 1.png"), "");
        session.note().append(&format!("\n{link}\n"));
        let report = sandbox.json(&REFILE);
        assert_eq!(report["refiled"][0]["reason"] == "relative_links", stays, "{link}");
        assert_eq!(session.note().path.starts_with(sandbox.folder.join("shop")), stays, "{link}");
    }
}

#[test]
fn a_note_that_was_filed_under_a_redaction_is_mended() {
    for is_exported_first in [false, true] {
        let sandbox = Sandbox::new();
        sandbox.configure("[redact]\npatterns = ['shop']\n");
        let session = sandbox.started();
        assert_has(text(&session.note().path), &["redacted"]);
        sandbox.configure("");
        if is_exported_first {
            sandbox.ok(&["backfill"]);
        }
        assert_has(&sandbox.ok(&REFILE), &["1 note refiled"]);
        let note = session.note();
        assert!(note.path.starts_with(sandbox.folder.join("shop")));
        assert_has(&note.text, &["\nproject: shop\n", "\ncwd: /home/dev/shop\n"]);
        assert_lacks(&format!("{:?}{}", files(&sandbox.vault), note.text), &["redacted"]);
    }
}
