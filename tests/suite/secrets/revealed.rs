//! A value is a secret if any part of the session says so, and what is no secret stays.

use serde_json::json;

use super::privacy::fake_secret;
use crate::sandbox::*;

fn assert_vault_lacks(sandbox: &Sandbox, value: &str) {
    for path in files(&sandbox.vault) {
        assert_lacks(&format!("{} {}", path.display(), read(&path)), &[value]);
    }
}

#[test]
fn a_value_that_a_tool_printed_is_masked_in_the_reply() {
    let random = fake_secret(1);
    for (printed, value) in [
        ("PORT=3000\nDB_PASSWORD={}\n", random.as_str()),
        ("{\n  \"client_secret\": \"{}\"\n}", "9f2c4e6a8b0d1f3a5c7e9b2d4f6a8c0e"),
        ("url: postgres://app:{}@db/shop", "Heron@2931x"),
        ("\u{1b}[1mpassword\u{1b}[0m: {}", "birchlamp417"),
        ("Your verification code is {}", "730418"),
        ("Recovery codes:\n4f2a1-9bc3e\n{}", "8d7e6-1a2b3"),
        ("passphrase = '{}'", "maple-otter-piano-quartz"),
    ] {
        let sandbox = Sandbox::new();
        let mut session = sandbox.session();
        session.prompt("Why does it fail?");
        session.tool("Bash", json!({ "command": "./show" }), &printed.replace("{}", value));
        session.reply(&format!("It uses **{value}**, which is stale.")).stop(0);
        assert_has(&session.note().text, &["It uses **⟨redacted: "]);
        assert_vault_lacks(&sandbox, value);
    }
}

#[test]
fn each_stop_looks_up_old_words_in_new_results_and_new_words_in_old_ones() {
    let sandbox = Sandbox::new();
    let (early, late) = (fake_secret(2), fake_secret(3));
    let mut session = sandbox.session();
    session.prompt(&format!("Try {early} please."));
    let output = format!("API_KEY={late}\n{}", "filler\n".repeat(1000));
    session.tool("Bash", json!({ "command": "env" }), &output).reply("Trying.").stop(0);
    assert_has(&session.note().text, &[&early]);
    session.prompt("Go on.").tool(
        "Bash",
        json!({ "command": "cat a" }),
        &format!("SECRET={early}"),
    );
    session.reply(&format!("It sends {late}.")).stop(0);
    session.turn(3).stop(0);
    assert_vault_lacks(&sandbox, &early);
    assert_vault_lacks(&sandbox, &late);
}

#[test]
fn a_value_that_was_asked_for_is_masked_wherever_it_is_repeated() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("Deploy it.").reply("I need the database password. What is it?");
    session.prompt("swordfish").decide("What is the API key?", &fake_secret(4));
    session.reply("Deployed with swordfish.").stop(0);
    assert_vault_lacks(&sandbox, "swordfish");
    assert_vault_lacks(&sandbox, &fake_secret(4));
}

#[test]
fn a_password_that_equals_the_projects_name_leaves_that_name_alone() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.cwd = "/home/dev/shop2026".into();
    session.prompt("Add Postgres to shop2026.").reply("POSTGRES_PASSWORD: shop2026").stop(0);
    let note = session.note();
    assert!(note.path.parent().unwrap().ends_with("shop2026"));
    assert_has(&note.text, &["cwd: /home/dev/shop2026", "PASSWORD: ⟨redacted: password⟩"]);
}

#[test]
fn guessable_lines_get_no_fingerprints_even_with_redaction_off() {
    let sandbox = Sandbox::new();
    sandbox.configure("[redact]\nenabled = false");
    let mut session = sandbox.session();
    session.prompt("Set it up.").replace(".env", "", "REGION=north-europe\n");
    session.replace("door.py", "", "ADMIN_PIN = 4829\ndb_password = read_it()\n");
    session.reply("Done.").stop(0);
    let is_fingerprints =
        files(&sandbox.vault).into_iter().any(|path| text(&path).ends_with(".lines"));
    assert!(!is_fingerprints);
}

#[test]
fn a_value_that_a_later_turn_reveals_leaves_an_edited_note() {
    let sandbox = Sandbox::new();
    let value = fake_secret(5);
    let mut session = sandbox.session();
    session.prompt(&format!("Try {value} please.")).reply("Trying it.").turn(2).turn(3).stop(0);
    session.note().edit("\nTrying it.", "\n==Trying it.==");
    session.prompt(&format!("I mean DB_PASSWORD={value}")).reply("Set.").stop(0);
    assert_vault_lacks(&sandbox, &value);
    session.note().has_once(&["==Trying it.=="]);
}

#[test]
fn what_a_call_prints_when_asked_for_a_credential_is_masked_in_the_reply() {
    let value = fake_secret(6);
    for (tool, input, printed) in [
        ("Bash", json!({ "command": "printenv DB_PASSWORD" }), "{}\n"),
        ("Bash", json!({ "command": "cd api && gh auth token" }), "{}"),
        ("Read", json!({ "file_path": "/home/dev/shop/token.txt" }), "     1\t{}\n"),
    ] {
        let sandbox = Sandbox::new();
        let mut session = sandbox.session();
        session.prompt("Why does it fail?").tool(tool, input, &printed.replace("{}", &value));
        session.tool("Bash", json!({ "command": "hostname" }), "build4runner\n");
        session.reply(&format!("build4runner sends {value}.")).stop(0);
        assert_has(&session.note().text, &["build4runner sends ⟨redacted: secret⟩"]);
        assert_vault_lacks(&sandbox, &value);
    }
}

#[test]
fn a_weak_or_oddly_joined_password_stays_masked_at_each_stop() {
    for (printed, reply, value) in [
        ("DB_PASSWORD={}", "The password is {}.", "sunshine"),
        ("  POSTGRES_PASSWORD: {}\n", "パスワードは{}です。", "sunshine"),
        ("JWT_SECRET={}", "It signs with `{}`.", "super_secret_77"),
        ("PASSPHRASE={}", "It opens with `{}`.", "maple.otter.piano.quartz"),
        ("ok", "The passphrase is {}", "maple_otter_piano_quartz"),
        ("DB_PASSWORD='{}'", "It uses `{}`.", "k@te/b1rch#Xy"),
    ] {
        let sandbox = Sandbox::new();
        let mut session = sandbox.session();
        let output = format!("{}\n{}", printed.replace("{}", value), "filler\n".repeat(400));
        session.prompt("Look.").tool("Bash", json!({ "command": "./show" }), &output);
        session.reply(&reply.replace("{}", value)).stop(0);
        session.turn(2).stop(0);
        assert_has(&session.note().text, &["⟨redacted: "]);
        assert_vault_lacks(&sandbox, value);
    }
}

#[test]
fn a_word_beside_password_stays_unless_it_is_assigned_as_one() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("Look.").tool(
        "Bash",
        json!({ "command": "./show" }),
        "password = entered\nPASSWORD: missing\n",
    );
    session.reply("The password is `entered`, and the password is missing.").stop(0);
    assert_lacks(&session.note().text, &["⟨redacted"]);
}

#[test]
fn a_pin_gets_no_fingerprint_however_its_name_is_spelt() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("Set it up.").replace("door.js", "", "const doorPin = '482913';\n");
    session.replace("door.py", "", "PIN_CODE = 482913\n").reply("Done.").stop(0);
    assert!(!files(&sandbox.vault).iter().any(|path| text(path).ends_with(".lines")));
}
