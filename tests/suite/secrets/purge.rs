//! Purging a leak while the transcript exists: a new pattern, and `export --force`.

use crate::sandbox::*;
use crate::transcript::Session;

fn leaky(sandbox: &Sandbox) -> Session<'_> {
    let mut session = sandbox.session();
    session.cwd = "/home/swordfish/shop".into();
    session
        .prompt("The code is swordfish, remember.")
        .reply("I have noted swordfish as the code for the door.");
    session.turn(2).turn(3).title("Door").end();
    session
}

fn purge(sandbox: &Sandbox, session: &Session<'_>) -> Output {
    sandbox.configure("[redact]\npatterns = ['sword[f]ish']");
    sandbox.run(&["export", "--force", &session.id])
}

fn vault_text(sandbox: &Sandbox) -> String {
    files(&sandbox.vault).iter().map(read).collect()
}

#[test]
fn each_stop_redacts_old_turns_by_the_rules_and_values_of_that_moment() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("Is Kx7mQ2vL9pRt valid?").reply("The code is swordfish.").stop(0);
    assert_has(&session.note().text, &["Kx7mQ2vL9pRt", "swordfish"]);
    session.prompt("DB_PASSWORD=Kx7mQ2vL9pRt").reply("Noted.").stop(0);
    session.turn(3).stop(0);
    assert_lacks(session.note().conversation(), &["Kx7mQ2vL9pRt"]);
    sandbox.configure("[redact]\npatterns = ['sword[f]ish']");
    session.turn(4).stop(0);
    assert_lacks(session.note().conversation(), &["Kx7mQ2vL9pRt", "swordfish"]);
}

#[test]
fn it_reaches_the_properties_the_header_and_the_users_own_text() {
    let sandbox = Sandbox::new();
    let session = leaky(&sandbox);
    let note = session.note();
    let edited =
        (note.text.replacen("---\n", "---\nhint: swordfish here\nlist: [a, swordfish]\n", 1))
            .replace("**Resume**", "**Go on**")
            .replace("**Ended:**", "**Fine:**");
    write(&note.path, edited + "Mine, about swordfish.\n");
    purge(&sandbox, &session).success();
    assert_lacks(&vault_text(&sandbox), &["swordfish"]);
    let purged = session.note().text;
    assert_has(
        &purged,
        &["hint: \"⟨redacted: custom⟩ here\"", "**Go on**", "Mine, about ⟨redacted: custom⟩."],
    );
    assert_has(&sandbox.ok(&["export", &session.id]), &["unchanged"]);
}

#[test]
fn it_doubles_no_turn_after_headings_were_reworded_or_demoted() {
    for (old, new) in
        [("## 🧑 User", "## Me"), ("\n## ", "\n### "), ("## 🤖 Assistant", "**Claude**")]
    {
        for also in ["## 🤖 Assistant", "## Bot"] {
            let sandbox = Sandbox::new();
            let session = leaky(&sandbox);
            let note = session.note();
            let remark = note.text.replacen("\n## 🧑", "\nMy remark.\n\n## 🧑", 1);
            write(&note.path, remark.replace(old, new).replace("## 🤖 Assistant", also));
            purge(&sandbox, &session).success();
            assert_lacks(&vault_text(&sandbox), &["swordfish", "## Me", "## Bot"]);
            assert_has(&session.note().text, &["My remark."]);
            session.note().has_once(&["remember.", "Question 2.", "Answer 3."]);
        }
    }
}

#[test]
fn it_works_when_the_transcript_has_lost_turns() {
    let sandbox = Sandbox::new();
    let session = leaky(&sandbox);
    session.save(5);
    purge(&sandbox, &session).success();
    assert_lacks(&vault_text(&sandbox), &["swordfish"]);
    session.note().has_once(&["Answer 3."]);
}

#[test]
fn it_says_when_a_name_that_the_user_chose_holds_the_secret() {
    let sandbox = Sandbox::new();
    let session = leaky(&sandbox);
    std::fs::rename(session.note().path, sandbox.vault.join("swordfish.md")).unwrap();
    assert_has(&purge(&sandbox, &session).stderr, &["holds a secret"]);
}

#[test]
fn redact_leaves_no_local_record_of_the_name_that_a_moved_note_had() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("Try swordfish.").reply("Tried.").end();
    std::fs::rename(session.note().path, sandbox.vault.join("Mine.md")).unwrap();
    sandbox.configure("[redact]\npatterns = ['sword[f]ish']");
    sandbox.run(&["redact", "--yes"]).success();
    let mut ledgers = files(&sandbox.home);
    ledgers.retain(|path| text(path).contains("ledger-"));
    let records: String = ledgers.iter().map(read).collect();
    assert_has(&records, &["Mine.md"]);
    assert_lacks(&records, &["swordfish"]);
}
