//! `install --skill`, and what `uninstall` and `doctor` know of the skill.

use std::path::PathBuf;

use crate::sandbox::*;
use crate::setup::install::{install, unconfigured};

const PLUGINS_SKILL: &str = "plugin/skills/session-notes/SKILL.md";

fn skill_in(sandbox: &Sandbox, agent_folder: &str) -> PathBuf {
    sandbox.home.join(agent_folder).join("skills/session-notes/SKILL.md")
}

#[test]
fn it_is_added_only_when_asked_for_and_uninstall_removes_it() {
    let sandbox = unconfigured();
    let skills = [".claude", ".codex", ".copilot"].map(|folder| skill_in(&sandbox, folder));
    install(&sandbox, &["--codex", "--copilot"]);
    assert!(skills.iter().all(|skill| !skill.exists()));
    assert_has(&sandbox.ok(&["doctor"]), &["`sessnote install --skill` adds it"]);

    install(&sandbox, &["--skill"]);
    for skill in &skills {
        assert!(read(skill).starts_with(&read(source(PLUGINS_SKILL))));
    }
    assert_eq!(sandbox.ok(&["doctor"]).matches("installed as").count(), 3);
    assert_has(&install(&sandbox, &["--skill"]), &["nothing to change"]);

    sandbox.ok(&["uninstall"]);
    assert!(skills.iter().all(|skill| !skill.parent().unwrap().exists()));
}

#[test]
fn an_earlier_versions_skill_is_updated_without_being_asked_for() {
    let sandbox = unconfigured();
    let skill = skill_in(&sandbox, ".claude");
    let checksum = xxhash_rust::xxh3::xxh3_64(b"Earlier.\n") >> 32;
    let signature = format!("<!-- Written by `sessnote install`, checksum {checksum:08x} -->");
    write(&skill, format!("Earlier.\n\n{signature}\n"));
    assert_has(&sandbox.run(&["doctor"]).stdout, &["is from another version"]);
    install(&sandbox, &[]);
    assert_has(&read(&skill), &["sessnote why"]);
}

#[test]
fn the_users_edits_and_the_users_own_skill_are_not_lost() {
    let sandbox = unconfigured();
    let [edited, own] = [".claude", ".codex"].map(|folder| skill_in(&sandbox, folder));
    write(&own, "Mine.\n");
    assert_has(&install(&sandbox, &["--codex", "--skill"]), &["The skill was not added"]);
    let text = read(&edited) + "Ask me first.\n";
    write(&edited, &text);
    install(&sandbox, &[]);
    assert_eq!(read(&edited), text);

    sandbox.ok(&["uninstall"]);
    assert!(!edited.exists());
    assert_eq!(read(edited.with_added_extension("sessnote-backup")), text);
    assert_eq!(read(own), "Mine.\n");
}

#[test]
fn every_command_in_it_is_valid_and_has_a_size_limit() {
    let sandbox = Sandbox::with_demo();
    let skill = read(source(PLUGINS_SKILL)).replace("--turn N", "--turn 1");
    let command = regex::Regex::new("sessnote ((?:why|search|log|show) [^`\n]+)").unwrap();
    let commands: Vec<_> = command.captures_iter(&skill).map(|found| found[1].to_owned()).collect();
    assert!(commands.len() > 4);
    for command in commands {
        let output = sandbox.run(&command.split(' ').collect::<Vec<_>>());
        assert!(matches!(output.code, Some(0 | 1)), "{command}: {output:?}");
        assert_has(&command, &["--max-bytes"]);
    }
}
