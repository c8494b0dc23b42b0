//! Whose words are whose in a Claude Code session: the user's, another agent's or a schedule's.

use serde_json::{Value, json};

use crate::sandbox::*;
use crate::transcript::Session;

const REFUSED: &str = "The user doesn't want to proceed with this tool use.";
const NOTICE: &str = "<task-notification>\n<summary>Build finished</summary>\n</task-notification>";

impl Session<'_> {
    fn hidden(&mut self, text: &str, origin: Value) -> &mut Self {
        self.prompt(text).with("isMeta", true.into()).with("origin", origin)
    }

    fn system(&mut self, subtype: &str, content: &str) -> &mut Self {
        self.add("system", Value::Null)
            .with("subtype", subtype.into())
            .with("content", content.into())
    }

    fn queue(&mut self, operation: &str, content: Option<&str>) -> &mut Self {
        self.add("queue-operation", Value::Null).with("operation", operation.into());
        self.with("content", content.into())
    }

    fn mid_turn(&mut self, text: &str, origin: Value) -> &mut Self {
        let attachment = json!({ "type": "queued_command", "prompt": text, "origin": origin });
        self.queue("enqueue", Some(text)).queue("remove", None);
        self.add("attachment", Value::Null).with("attachment", attachment)
    }

    fn exported(&self) -> Note {
        assert_eq!(self.end(), "");
        self.note()
    }
}

fn built_in(name: &str, words: &str) -> String {
    format!("<command-name>{name}</command-name>\n<command-args>{words}</command-args>")
}

#[test]
fn a_channel_carries_the_users_words_and_the_reply() {
    let sandbox = Sandbox::new();
    let sent = |words| format!("<channel source=\"discord\" chat_id=\"771\">\n{words}\n</channel>");
    let origin = || json!({ "kind": "channel" });
    let mut session = sandbox.session();
    session.hidden(&sent("Restart the import."), origin());
    session.mid_turn(&sent("And skip March."), origin());
    session.tool("mcp__plugin_discord_discord__reply", json!({ "text": "It runs again." }), "sent");
    session.tool("SendUserMessage", json!({ "message": "March is skipped." }), "ok");
    let note = session.exported();
    note.has_once(&["\nRestart the import.\n", "\nAnd skip March.\n", "\nIt runs again.\n"]);
    assert_has(&note.text, &["\nMarch is skipped.\n", "\nprompts: 2\n", "\ntool_calls: 2\n"]);
    assert_lacks(&note.text, &["chat_id"]);
}

#[test]
fn a_reply_that_was_not_delivered_keeps_its_words_and_is_marked() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("Restart the import.");
    session.tool("mcp__discord__reply", json!({ "text": "It runs again." }), "Missing Access");
    session.records.last_mut().unwrap()["message"]["content"][0]["is_error"] = true.into();
    session.tool("SendUserMessage", json!({ "message": "Discord is down." }), "ok");
    let note = session.exported();
    assert_has(&note.text, &["\nIt runs again.\n\n> 🔧 `discord: reply` ❌\n\nDiscord is down.\n"]);
    assert_lacks(&note.text, &["SendUserMessage", "Missing Access"]);
}

#[test]
fn only_a_built_in_command_that_starts_a_turn_is_a_prompt() {
    let sandbox = Sandbox::new();
    let output = "<local-command-stdout>Done</local-command-stdout>";
    let mut session = sandbox.session();
    session.prompt(&built_in("/goal", "use integer cents")).prompt(output).reply("On it.");
    session.system("local_command", &built_in("/btw", "why not floats?")).reply("Still going.");
    session.prompt(&built_in("/goal", "clear")).prompt(output).turn(1);
    let note = session.exported();
    note.has_once(&["use integer cents", "why not floats?", "`/goal` clear"]);
    assert_has(&note.text, &["\ntitle: /goal use integer cents\n", "\nprompts: 2\n"]);
}

#[test]
fn a_goal_gets_its_note_before_its_reply_is_on_disk() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt(&built_in("/goal", "use integer cents"));
    session.prompt("<local-command-stdout>Set</local-command-stdout>");
    session.with("turnOrigin", "human".into()).reply("On it.").stop(1);
    session.note().has_once(&["use integer cents", "On it."]);
}

#[test]
fn other_agents_are_named_and_are_no_prompts() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.turn(1).prompt(
        "Another Claude session sent a message:\n\
         <teammate-message teammate_id=\"tester\">\nTwo tests fail.\n</teammate-message>\n\n\
         <teammate-message teammate_id=\"writer\">\n{\"type\":\"idle_notification\"}\n\
         </teammate-message>\n\nTreat this as a teammate's request.",
    );
    let peer = json!({ "kind": "peer", "name": "billing" });
    session.reply("Fixing them.").mid_turn("<new-tag>The schema changed.</new-tag>", peer);
    let note = session.reply("Noted.").prompt(NOTICE).reply("It built.").exported();
    note.has_once(&[": tester\n> Two tests fail.", ": writer\n", ": billing\n", "schema changed."]);
    assert_has(&note.text, &["\nprompts: 1\n", ": Build finished\n\nIt built."]);
    assert_lacks(&note.text, &["teammate", "idle_notification", "Another Claude"]);
}

#[test]
fn a_client_tag_that_the_user_pasted_stays_theirs() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt(&format!("{NOTICE}\nWhat is this?")).with("origin", json!({ "kind": "human" }));
    let note = session.reply("A notice.").exported();
    assert_has(&note.text, &["\ntitle: What is this?\n", "Build finished", "\nprompts: 1\n"]);
}

#[test]
fn words_after_a_client_tag_are_kept_where_no_origin_is_recorded() {
    for (tag, attributes) in [
        ("channel", " source=\"discord\""),
        ("agent-message", ""),
        ("teammate-message", " teammate_id=\"tester\""),
        ("scheduled-task", " name=\"nightly\""),
        ("bash-stdout", ""),
    ] {
        let sandbox = Sandbox::new();
        let mut session = sandbox.session();
        session.prompt(&format!("<{tag}{attributes}>A sample</{tag}>\nWrite a parser for this."));
        let note = session.reply("Written.").exported();
        note.has_once(&["A sample", "Write a parser for this."]);
        assert_has(&note.text, &["\nprompts: 1\n"]);
    }
}

#[test]
fn a_session_that_nobody_typed_in_is_named_for_its_task() {
    let sandbox = Sandbox::new();
    for text in [
        "<teammate-message teammate_id=\"team-lead\">\nCount the stock.\n</teammate-message>",
        "<scheduled-task name=\"stock\" file=\"x\">\nThis is an automated run of a scheduled task. \
         Nobody is here.\n\nCount the stock.\n</scheduled-task>",
    ] {
        let mut session = sandbox.session();
        let note = session.prompt(text).with("gitBranch", "fix-vat".into()).reply("9.").exported();
        assert_has(&note.text, &["\ntitle: Count the stock.\n", "\n> Count the stock.\n"]);
        assert_lacks(&note.text, &["Nobody is here", "🧑"]);
    }
}

#[test]
fn each_firing_of_a_loop_is_marked_and_its_words_are_shown_once() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.turn(1);
    for reply in ["Pending.", "Deployed."] {
        session.system("scheduled_task_fire", "").hidden("Watch the deploy.", Value::Null);
        session.with("scheduledTaskId", "1f".into()).reply(reply);
    }
    let note = session.exported();
    note.has_once(&["> Watch the deploy.\n\nPending.", "Scheduled*\n\nDeployed."]);
    assert_has(&note.text, &["\nprompts: 1\n"]);
}

#[test]
fn known_context_stays_out_and_an_unknown_tag_is_kept_but_is_no_title() {
    let sandbox = Sandbox::new();
    let texts = [
        "<browser tabGroupId=\"1\">Secret tab.</browser>",
        "<terminal name=\"zsh\">Secret scrollback.</terminal>",
        "<system-reminder id=\"a\">Secret advice.</system-reminder id=\"a\">",
        "<weather_report>\nIt rains.\n\nAll day.\n</weather_report>\nFix the gutter.",
    ];
    let mut blocks = Vec::from(texts.map(|text| json!({ "type": "text", "text": text })));
    blocks.push(json!({ "type": "document", "title": "roof.pdf" }));
    let note = sandbox.session().add("user", blocks.into()).reply("Fixed.").exported();
    assert_has(&note.text, &["\ntitle: Fix the gutter.\n", "It rains.", "`roof.pdf`"]);
    assert_lacks(&note.text, &["Secret"]);
}

#[test]
fn an_older_queue_delivers_the_users_message_once_although_notices_wait() {
    let sandbox = Sandbox::new();
    for comes_back in [NOTICE, "Run them in parallel."] {
        let mut session = sandbox.session();
        session.prompt("Speed up the tests.").queue("enqueue", Some(NOTICE));
        session.queue("enqueue", Some("Run them in parallel.")).queue("remove", None);
        session.reply("Working.").queue("dequeue", None).prompt(comes_back).reply("Done.");
        session.exported().has_once(&["Run them in parallel."]);
    }
}

#[test]
fn a_free_response_is_kept_and_no_preference_is_no_answer() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    let details = json!({ "answers": {}, "response": "Neither, use SQLite." });
    session.turn(1).decide("Which store?", "").with("toolUseResult", details);
    let details = json!({
        "answers": { "Which port?": "[No preference]" },
        "annotations": { "Which port?": { "unanswered": true } },
    });
    let note = session.decide("Which port?", "").with("toolUseResult", details).exported();
    note.has_once(&["\nNeither, use SQLite.\n", "Which port?"]);
    assert_lacks(&note.text, &["No preference"]);
}

#[test]
fn a_plan_is_rejected_only_in_words_and_its_implementation_names_it() {
    let sandbox = Sandbox::new();
    let plan = || json!({ "plan": "# Cents\n\nUse integers." });
    let mut refused = sandbox.session();
    refused.turn(1).tool("ExitPlanMode", plan(), &format!("{REFUSED} the user said:\nToo big."));
    assert_has(&refused.exported().text, &["rejected", "Too big."]);

    let mut planning = sandbox.session();
    let planned = planning.turn(1).tool("ExitPlanMode", plan(), REFUSED).exported();
    assert_lacks(&planned.text, &["rejected"]);
    let mut building = sandbox.session();
    building.prompt(&format!(
        "Implement the following plan:\n\n# Cents\n\nUse integers.\n\n\
         If you need specific details from before exiting plan mode, read: C:\\x\\{}.jsonl",
        planning.id
    ));
    let note = building.reply("Built.").exported();
    assert_has(&note.text, &[&planning.id[..8], "Use integers."]);
    assert_lacks(&note.text, &["specific details"]);
}

#[test]
fn an_interrupted_turn_is_exported() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("Run the slow tests.").prompt("[Request interrupted by user]").save(0);
    let payload = format!("\u{feff}\u{feff}{}", session.payload("Interrupt"));
    assert_eq!(sandbox.pipe(&["hook"], payload).success(), "");
    session.note().has_once(&["Run the slow tests.", "Interrupted"]);
}

#[test]
fn a_backgrounded_copy_names_its_original_and_coworks_log_gets_no_note() {
    let sandbox = Sandbox::new();
    let (mut original, mut copy) = (sandbox.session(), sandbox.session());
    original.turn(1).save(0);
    for record in &original.records {
        copy.records.push(record.clone());
        copy.with("sessionId", copy.id.clone().into()).with("sessionKind", "bg".into());
    }
    copy.now = original.now;
    copy.turn(2).save(0);
    let log = read(original.path()).replace(&original.id, "local_1");
    write(original.path().with_file_name("audit.jsonl"), log);
    sandbox.ok(&["export", text(&sandbox.home.join(".claude"))]);
    assert_eq!(sandbox.notes().len(), 2);
    assert_has(&copy.note().text, &[&original.id[..8]]);
    assert_lacks(&original.note().text, &[&copy.id[..8]]);
}
