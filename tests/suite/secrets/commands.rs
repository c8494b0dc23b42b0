//! `redact` and `forget`, and new rules in a backfill. None of them needs a transcript.

use std::fs;

use serde_json::json;

use super::privacy::fake_secret;
use crate::sandbox::*;
use crate::transcript::Session;

const PATTERN: &str = "[redact]\npatterns = ['zebra[f]inch']";

fn vault_text(sandbox: &Sandbox) -> String {
    files(&sandbox.vault).iter().map(|path| format!("{} {}", path.display(), read(path))).collect()
}

fn leaky(sandbox: &Sandbox) -> Session<'_> {
    let mut session = sandbox.session();
    session.prompt("The door code is zebrafinch.");
    session.replace("zebrafinch.txt", "", "Open the door with it.\n").reply("Noted zebrafinch.");
    session.turn(2).turn(3).end();
    session
}

#[test]
fn redact_asks_first_and_never_shows_a_value() {
    let sandbox = Sandbox::new();
    let session = leaky(&sandbox);
    sandbox.configure(PATTERN);
    let before = vault_text(&sandbox);
    let shown = sandbox.ok(&["redact", "--dry-run"]);
    assert_has(&shown, &["The door code is ⟨redacted custom⟩", ": custom", "Dry run"]);
    assert_lacks(&shown, &["zebrafinch"]);
    assert_has(&sandbox.run(&["redact", &session.id[..8]]).failure(), &["--yes"]);
    assert_has(&sandbox.run(&["redact", "0badf00d", "--yes"]).failure(), &["no session"]);
    assert_eq!(vault_text(&sandbox), before);
}

#[test]
fn redact_reaches_names_links_and_the_users_text_and_keeps_a_backup() {
    let sandbox = Sandbox::new();
    let session = leaky(&sandbox);
    let mut next = sandbox.session();
    next.implement("# Fit the lock", &session).reply("Fitted.").end();
    let note = session.note();
    let with_hint = note.text.replacen("---\n", "---\nhint: zebrafinch\n", 1);
    write(&note.path, with_hint + "Mine, about zebrafinch.\n");
    fs::remove_file(session.path()).unwrap();
    sandbox.configure(PATTERN);

    assert_has(&sandbox.ok(&["redact", &session.id[..8], "--yes"]), &["backups"]);
    assert_lacks(&vault_text(&sandbox), &["zebrafinch"]);
    let note = session.note();
    assert_has(&note.text, &["Mine, about ⟨redacted: custom⟩."]);
    assert_has(&next.note().text, &[note.name().trim_end_matches(".md")]);
    let backups: String = files(&sandbox.data().join("backups")).iter().map(read).collect();
    assert_has(&backups, &["Mine, about zebrafinch."]);
    assert_has(&sandbox.ok(&["redact", "--yes"]), &["nothing to redact"]);
}

#[test]
fn a_redacted_note_still_counts_as_unedited() {
    let sandbox = Sandbox::new();
    let mut session = leaky(&sandbox);
    sandbox.configure(PATTERN);
    sandbox.ok(&["redact", "--yes"]);
    sandbox.configure("");
    session.turn(4).title("The door").end();
    let note = session.note();
    assert_has(&note.text, &["Noted zebrafinch.", "# The door"]);
    assert_has(note.name(), &["The door ("]);
}

#[test]
fn redact_reaches_a_moved_note_a_project_folder_and_a_note_without_its_marker() {
    let sandbox = Sandbox::new();
    let moved = leaky(&sandbox).note();
    fs::rename(&moved.path, sandbox.vault.join("My zebrafinch.md")).unwrap();
    let mut session = sandbox.session();
    session.cwd = "/home/dev/zebrafinch".into();
    session.turn(1).end();
    let unmarked = leaky(&sandbox).note();
    write(&unmarked.path, unmarked.text.split("<!-- sessnote").next().unwrap());
    sandbox.configure(PATTERN);
    sandbox.ok(&["redact", "--yes"]);
    assert_lacks(&vault_text(&sandbox), &["zebrafinch"]);
    assert!(sandbox.vault.join("My ⟨redacted custom⟩.md").is_file());
}

#[test]
fn a_backfill_applies_new_rules_to_our_text_alone() {
    let sandbox = Sandbox::new();
    sandbox.configure("[redact]\nenabled = false");
    let (value, own) = (fake_secret(1), fake_secret(2));
    let mut session = sandbox.session();
    session.prompt(&format!("{value} fails")).reply("I need the admin password. What is it?");
    session.prompt("heronlamp417").reply(&format!("Set API_KEY={value} now.")).end();
    session.note().append(&format!("My own PASSWORD={own}\n"));
    sandbox.ok(&["backfill"]);
    fs::remove_file(session.path()).unwrap();
    sandbox.configure("");
    sandbox.ok(&["backfill"]);
    assert_lacks(&vault_text(&sandbox), &[&value, "heronlamp417"]);
    assert_has(&session.note().text, &[&own]);
}

#[test]
fn a_forgotten_session_leaves_nothing_and_stays_away_until_it_is_exported() {
    let sandbox = Sandbox::new();
    sandbox.configure("archive = true\nimages = true");
    let mut session = leaky(&sandbox);
    let source = json!({ "type": "base64", "media_type": "image/png", "data": "emVicmFmaW5jaA==" });
    session.add("user", json!([{ "type": "image", "source": source }])).reply("Seen.").end();
    let mut next = sandbox.session();
    next.implement("# Fit the lock", &session).reply("Fitted.").end();
    session.note().edit("\nSeen.", "\nSeen by me.");
    sandbox.ok(&["export", "--force", &session.id]);
    assert!(files(&sandbox.vault).iter().any(|path| text(path).ends_with(".png")));

    // With a new name, this machine is not the project note's writer.
    fs::remove_file(sandbox.data().join("machine")).unwrap();

    let listed = sandbox.ok(&["forget", &session.id[..8], "--dry-run"]);
    assert_has(&listed, &["note ", "fingerprints ", "image ", "archive ", "backup ", "stays: "]);
    assert_has(&sandbox.run(&["forget", &session.id]).failure(), &["--yes"]);
    sandbox.ok(&["forget", &session.id[..8], "--yes"]);
    assert_lacks(&sandbox.stored(), &["zebrafinch"]);
    session.turn(5).stop(0);
    sandbox.ok(&["backfill"]);
    assert_lacks(&sandbox.stored(), &["zebrafinch"]);
    assert_has(&next.note().text, &["Fitted."]);

    sandbox.ok(&["export", &session.id]);
    assert_has(&session.note().text, &["zebrafinch"]);
}

fn project_note(sandbox: &Sandbox) -> std::path::PathBuf {
    sandbox.folder.join("shop/shop sessions.md")
}

#[test]
fn a_note_that_has_lost_its_session_id_is_still_purged() {
    for command in ["redact", "forget"] {
        let sandbox = Sandbox::new();
        let session = leaky(&sandbox);
        let note = session.note();
        let kept: Vec<_> =
            note.text.split('\n').filter(|it| !it.starts_with("session_id:")).collect();
        write(&note.path, kept.join("\n"));
        sandbox.configure(PATTERN);
        sandbox.ok(&[command, &session.id, "--yes"]);
        assert!(!note.path.exists() || !read(&note.path).contains("Noted zebrafinch"), "{command}");
    }
}

#[test]
fn redact_reaches_a_project_note_that_has_lost_its_marker() {
    let sandbox = Sandbox::new();
    leaky(&sandbox);
    let page = read(project_note(&sandbox));
    let kept: Vec<_> = page.lines().filter(|line| !line.starts_with("<!--")).collect();
    assert!(kept.len() < page.lines().count() && page.contains("zebrafinch"), "{page}");
    write(project_note(&sandbox), kept.join("\n"));
    sandbox.configure(PATTERN);
    sandbox.ok(&["redact", "--yes"]);
    assert_lacks(&read(project_note(&sandbox)), &["zebrafinch"]);
}

#[test]
fn forget_keeps_a_remark_below_an_edited_entry() {
    let sandbox = Sandbox::new();
    let session = leaky(&sandbox);
    sandbox.session().turn(1).end();
    let page = read(project_note(&sandbox));
    let entry = page.lines().find(|line| line.contains(&session.id[..8])).unwrap();
    write(project_note(&sandbox), page.replace(entry, &format!("{entry} !\n  My remark.")));
    sandbox.ok(&["forget", &session.id, "--yes"]);
    let page = read(project_note(&sandbox));
    assert_has(&page, &["My remark."]);
    assert_lacks(&page, &[&session.id[..8]]);
}

#[cfg(unix)]
#[test]
fn redact_and_forget_reach_a_note_in_a_linked_project_folder() {
    let sandbox = Sandbox::new();
    let elsewhere = sandbox.home.join("elsewhere");
    fs::create_dir_all(&elsewhere).unwrap();
    fs::create_dir_all(&sandbox.folder).unwrap();
    std::os::unix::fs::symlink(&elsewhere, sandbox.folder.join("shop")).unwrap();
    let session = leaky(&sandbox);
    let stored = || files(&elsewhere).iter().map(read).collect::<String>();
    assert_has(&stored(), &["zebrafinch", "Question 2."]);

    sandbox.configure(PATTERN);
    sandbox.ok(&["redact", "--yes"]);
    assert_lacks(&stored(), &["zebrafinch"]);
    sandbox.ok(&["forget", &session.id, "--yes"]);
    assert_lacks(&stored(), &["Question 2.", "door code"]);
}

#[test]
fn redact_masks_what_any_copy_of_a_note_reveals_in_the_fingerprints() {
    let sandbox = Sandbox::new();
    let secrets = ["Kx7mQ2vL9pRt", "Zw4nB8cT1yHq"];
    let mut session = sandbox.session();
    session.prompt("Write the reports.");
    for secret in secrets {
        session.replace(&format!("out/{secret}.txt"), "", "A report.\n");
    }
    session.reply("Written.").end();
    let note = session.note();
    write(
        note.path.with_file_name("Copy.md"),
        format!("{}DB_PASSWORD={}\n", note.text, secrets[0]),
    );
    note.append(&format!("DB_PASSWORD={}\n", secrets[1]));
    let fingerprints = sandbox.folder.join(format!("_fingerprints/{}.lines", session.id));
    assert_has(&read(&fingerprints), &secrets);
    sandbox.ok(&["redact", "--yes"]);
    assert_lacks(&read(&fingerprints), &secrets);
}
