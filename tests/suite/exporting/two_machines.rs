//! Two machines with different settings, the same transcripts and one vault.

use std::fs;

use crate::sandbox::*;
use crate::transcript::Session;

const JAPANESE: &str = "language = \"ja\"\ntimezone = \"Asia/Tokyo\"\n";

fn laptop_beside(desktop: &Sandbox) -> Sandbox {
    let mut laptop = Sandbox::new();
    laptop.set("OBSIDIAN_VAULT_DIR", &desktop.vault);
    laptop.configure(JAPANESE);
    laptop
}

fn copy_to(laptop: &Sandbox, session: &Session<'_>) {
    write(
        laptop.home.join(format!(".claude/projects/shop/{}.jsonl", session.id)),
        read(session.path()),
    );
}

fn contents(sandbox: &Sandbox) -> Vec<String> {
    files(&sandbox.vault).iter().map(read).collect()
}

#[test]
fn a_backfill_leaves_alone_what_the_other_machine_brought_up_to_date() {
    let desktop = Sandbox::new();
    let laptop = laptop_beside(&desktop);
    let mut session = desktop.started();
    for turn in 2..4 {
        session.turn(turn).end();
        copy_to(&laptop, &session);
        let settled = contents(&desktop);
        for machine in &[&laptop, &desktop, &laptop] {
            machine.ok(&["backfill"]);
        }
        assert_eq!(contents(&desktop), settled);
    }

    laptop.configure(&format!("{JAPANESE}tags = [\"work\"]"));
    laptop.ok(&["backfill"]);
    assert_has(&session.note().text, &["  - work", "14:00"]);
    let restyled = session.note().text;
    desktop.ok(&["backfill"]);
    assert_eq!(session.note().text, restyled);
}

#[test]
fn a_purged_secret_is_not_written_back() {
    let desktop = Sandbox::new();
    let laptop = laptop_beside(&desktop);
    let mut session = desktop.session();
    session.prompt("The code is swordfish").reply("Seen.").title("Door").save(0);
    copy_to(&laptop, &session);
    laptop.ok(&["backfill"]);
    desktop.configure("[redact]\npatterns = ['sword[f]ish']");
    desktop.ok(&["export", "--force", &session.id]);
    laptop.ok(&["backfill"]);
    assert_lacks(&session.note().text, &["swordfish"]);
}

#[test]
fn only_one_machine_writes_a_project_note_until_it_falls_silent() {
    let desktop = Sandbox::new();
    let laptop = laptop_beside(&desktop);
    let page = desktop.folder.join("shop/shop sessions.md");
    desktop.started();
    let first = read(&page);
    let mut on_laptop = laptop.session();
    on_laptop.turn(1).title("From the laptop").end();
    laptop.ok(&["backfill"]);
    assert_eq!(read(&page), first);

    let seen = first.split_once("seen=").unwrap().1[..10].to_owned();
    fs::write(&page, first.replace(&seen, "2025-01-01")).unwrap();
    on_laptop.end();
    let taken_over = read(&page);
    assert_has(&taken_over, &["From the laptop", "First title"]);
    desktop.started().end();
    assert_eq!(read(&page), taken_over);
}

#[test]
fn force_takes_over_a_project_note_that_is_up_to_date() {
    let desktop = Sandbox::new();
    let laptop = laptop_beside(&desktop);
    laptop.configure("");
    desktop.started();
    laptop.ok(&["backfill", "--force"]);
    laptop.session().turn(1).title("From the laptop").end();
    assert_has(&read(desktop.folder.join("shop/shop sessions.md")), &["From the laptop"]);
}

#[test]
fn a_project_note_that_no_machine_has_claimed_is_written_at_once() {
    let sandbox = Sandbox::new();
    let page = sandbox.folder.join("shop/shop sessions.md");
    sandbox.started();
    let text = read(&page);
    let claim = text.split_once("writer=").unwrap().1.split_once(" lines=").unwrap().0;
    write(&page, text.replace(claim, "none seen=1970-01-01"));
    let mut today = sandbox.session();
    today.now = chrono::Utc::now().timestamp();
    today.turn(1).title("From today").end();
    assert_has(&read(&page), &["From today"]);
}
