//! Tests which task and which reason are chosen for an edit, on small invented sessions.
//!
//! The task is the request that began the work, and a follow-up is a later prompt that steered it.
//! The reason is a few sentences quoted from the session. A cue is a phrase such as "because".

use super::timeline::{Happening, Moment, PlanText, Prompt, Timeline};
use super::{EditedCode, Reasoning, Scope};

/// Returns the task and the reason for an edit that wrote the code `line` to `src/webhook.rs`.
///
/// `script` describes the session. Its line `EDIT` stands for that edit. Every other line starts
/// with a label: `user`, `meanwhile` (a prompt typed while the agent works), `reply`, `plan`,
/// `decided` (a question with its answer) or `edited` (another edit's file). Within a line, " / "
/// stands for a line break.
fn explain(line: &str, script: &str) -> Reasoning {
    let mut moments = Vec::new();
    let mut edit = 0;
    let mut turn = 0;
    for step in script.lines().map(str::trim) {
        let Some((label, words)) = step.split_once(": ") else {
            edit = moments.len();
            continue;
        };
        turn += usize::from(label == "user" || label == "meanwhile");
        let happening = happening(label, words.replace(" / ", "\n"));
        moments.push(Moment::new(happening, turn));
    }
    let code = EditedCode { scope: Scope::Edit, file: "src/webhook.rs", line, surroundings: line };
    Reasoning::from_timeline(&Timeline::new(moments, edit), &code)
}

fn happening(label: &str, words: String) -> Happening {
    match label {
        "user" | "meanwhile" => {
            Happening::Prompt(Prompt::new(words.clone(), words, label == "meanwhile"))
        }
        "plan" => Happening::Plan(PlanText {
            name: "The plan".to_owned(),
            context: String::new(),
            markdown: words,
        }),
        "decided" => Happening::Decision(words),
        "edited" => Happening::Edit(vec![words]),
        _ => Happening::Reply(words),
    }
}

fn quotes(reasoning: &Reasoning) -> Vec<&str> {
    reasoning.quotes().into_iter().map(|quote| quote.text.as_str()).collect()
}

fn follow_ups(reasoning: &Reasoning) -> Vec<&str> {
    reasoning.task.follow_ups.iter().map(|quote| quote.text.as_str()).collect()
}

const REQUEST: &str = "Customers receive each payment webhook twice during busy hours.";
const EDITED_LINE: &str = "let delivery_key = hash(event.id, endpoint.id);";

#[test]
fn yes_continue_and_a_mid_turn_prompt_do_not_replace_the_task() {
    let script = format!(
        "user: {REQUEST}
         reply: Shall I go on?
         user: yes please
         meanwhile: Remember that the office closes early this Friday afternoon.
         user: continue
         EDIT"
    );
    let reasoning = explain(EDITED_LINE, &script);
    assert_eq!((reasoning.task.text.as_str(), reasoning.task.turn), (REQUEST, Some(1)));
    assert!(follow_ups(&reasoning).is_empty());
}

#[test]
fn a_mid_turn_prompt_is_shown_if_it_is_about_the_edit() {
    let remark = "Put the endpoint into the delivery key too.";
    let reasoning = explain(EDITED_LINE, &format!("user: {REQUEST}\nmeanwhile: {remark}\nEDIT"));
    assert_eq!((reasoning.task.text.as_str(), follow_ups(&reasoning)), (REQUEST, vec![remark]));
}

#[test]
fn a_follow_up_keeps_the_earlier_task_unless_that_work_was_committed() {
    let follow_up = "no, rename that column instead";
    let open =
        explain(EDITED_LINE, &format!("user: {REQUEST}\nedited: a.rs\nuser: {follow_up}\nEDIT"));
    assert_eq!((open.task.text.as_str(), follow_ups(&open)), (REQUEST, vec![follow_up]));

    let script =
        format!("user: {REQUEST}\nedited: a.rs\nuser: commit and push\nuser: {follow_up}\nEDIT");
    assert_eq!(explain(EDITED_LINE, &script).task.text, follow_up);
}

#[test]
fn a_new_request_replaces_the_old_one() {
    let script = format!(
        "user: Translate the invoice template into French and German.
         edited: invoice.html
         user: {REQUEST}
         EDIT"
    );
    assert_eq!(explain(EDITED_LINE, &script).task.text, REQUEST);
}

#[test]
fn a_long_prompt_keeps_its_head_and_its_tail() {
    let log = "WARN delivery timed out ".repeat(40);
    let script = format!("user: Look at this log. {log}Please stop the duplicates.\nEDIT");
    let task = explain(EDITED_LINE, &script).task.text;
    assert!(task.starts_with("Look at this log.") && task.ends_with("stop the duplicates."));
    assert!(task.chars().count() < 250, "{task}");
}

#[test]
fn sentences_are_chosen_from_within_a_message_and_kept_in_order() {
    let script = format!(
        "user: {REQUEST}
         reply: I have the full picture. A retry fires because the receiver answers slowly. Let me run the tests.
         decided: Which fix for the delivery? → Idempotency key
         reply: The key includes the endpoint, so two subscribers never collide.
         EDIT
         reply: All 14 tests pass. Want me to commit it?"
    );
    assert_eq!(
        quotes(&explain(EDITED_LINE, &script)),
        [
            "A retry fires because the receiver answers slowly.",
            "Which fix for the delivery? → Idempotency key",
            "The key includes the endpoint, so two subscribers never collide."
        ]
    );
}

#[test]
fn at_most_four_sentences_are_quoted() {
    let causes = [
        "retries overlap under load",
        "proxies replay requests",
        "clocks drift between regions",
        "queues redeliver messages",
        "workers restart midway",
        "receivers answer slowly",
    ];
    let reply = causes.map(|cause| format!("It fails because {cause}.")).join(" ");
    let reasoning = explain(EDITED_LINE, &format!("user: {REQUEST}\nreply: {reply}\nEDIT"));
    assert_eq!(quotes(&reasoning).len(), 4);
}

#[test]
fn a_guess_and_an_explanation_that_was_taken_back_are_left_out() {
    let script = format!(
        "user: {REQUEST}
         reply: The delivery might fail because the key cache is stale.
         reply: The delivery repeats because the endpoint returns a redirect.
         reply: Wait, the endpoint logs show no redirect at all.
         reply: The delivery repeats because each retry makes a fresh key.
         EDIT"
    );
    let reasoning = explain(EDITED_LINE, &script);
    let quotes = quotes(&reasoning).join(" ");
    assert!(quotes.contains("fresh key"), "{quotes}");
    assert!(!quotes.contains("cache") && !quotes.contains("returns a redirect"), "{quotes}");
}

#[test]
fn the_reason_for_another_edit_of_the_turn_is_left_out() {
    let script = "user: Address the review comments on the payments branch today.
         reply: 1. The logo is blurry because the image lacks a retina variant. / 2. The delivery key collides because it omits the endpoint.
         edited: logo.css
         reply: The footer overflows because its width is fixed in pixels.
         edited: footer.css
         reply: Next:
         EDIT
         reply: The banner flickers because its font loads late.
         edited: banner.css
         reply: Done.";
    let expected = ["The delivery key collides because it omits the endpoint."];
    assert_eq!(quotes(&explain(EDITED_LINE, script)), expected);
}

#[test]
fn nothing_is_quoted_where_nobody_gave_a_reason() {
    let script = format!(
        "user: {REQUEST}
         reply: Let me look at the delivery code. Now update the delivery key:
         EDIT
         reply: Done. The build succeeds and all tests pass."
    );
    assert!(quotes(&explain(EDITED_LINE, &script)).is_empty());
}

#[test]
fn the_context_of_the_latest_plan_is_a_reason() {
    let script = "plan: ### Context / Timeouts are too short for slow receivers.
         plan: ### Context / Accountants book each duplicate as income. / ### Steps / 1. Write a migration script.
         EDIT";
    assert_eq!(
        quotes(&explain(EDITED_LINE, script)),
        ["Accountants book each duplicate as income."]
    );
}

#[test]
fn japanese_and_chinese_are_split_and_chosen_alike() {
    let japanese = "user: 在庫の数が注文のたびに合わなくなる問題を直してください。
         reply: コードを確認します。キャッシュが原因かもしれません。注文が同時に届くと在庫の更新が競合するため、行ロックを取ります。テストを実行します。
         EDIT";
    let expected = ["注文が同時に届くと在庫の更新が競合するため、行ロックを取ります。"];
    assert_eq!(quotes(&explain("lock_row(stock);", japanese)), expected);

    let chinese = "user: 每次下单之后库存数量都不一致，请修复这个问题。
         reply: 让我看一下代码。也许是缓存过期了。因为两个订单会同时更新库存，所以先加行锁。测试通过。
         EDIT";
    let expected = ["因为两个订单会同时更新库存，所以先加行锁。"];
    assert_eq!(quotes(&explain("lock_row(stock);", chinese)), expected);
}

#[test]
fn without_cues_a_sentence_is_chosen_by_position_and_shared_words() {
    let script = "user: Kunden erhalten jeden Webhook während Stoßzeiten doppelt zugestellt.
         reply: Das Wetter spielt dabei keine Rolle. / Der delivery_key enthält den Endpoint, damit nichts kollidiert.
         EDIT";
    let expected = ["Der delivery_key enthält den Endpoint, damit nichts kollidiert."];
    assert_eq!(quotes(&explain(EDITED_LINE, script)), expected);
}

#[test]
fn what_was_said_about_the_edits_of_an_earlier_turn_is_left_out() {
    let script = format!(
        "user: {REQUEST}
         edited: src/webhook.rs
         reply: The old logger is unused now, because its only callers were removed.
         user: and make that work for refunds
         reply: Refunds have no event of their own, so their number stands in for it.
         EDIT"
    );
    let expected = ["Refunds have no event of their own, so their number stands in for it."];
    assert_eq!(quotes(&explain(EDITED_LINE, &script)), expected);
}

#[test]
fn a_link_to_a_file_is_quoted_by_its_label() {
    let reply = "I changed [webhook.rs](/home/dev/shop/webhook.rs:4) so retries share a key.";
    let reasoning = explain(EDITED_LINE, &format!("user: {REQUEST}\nreply: {reply}\nEDIT"));
    assert_eq!(quotes(&reasoning), ["I changed webhook.rs so retries share a key."]);
}

#[test]
fn an_option_that_was_only_offered_is_no_reason() {
    let script = format!(
        "user: {REQUEST}
         reply: A delivery repeats because its key changes. There are two options: / - Drop the delivery key, so that each endpoint filters for itself. / - Keep one.
         user: the second
         EDIT"
    );
    assert_eq!(
        quotes(&explain(EDITED_LINE, &script)),
        ["A delivery repeats because its key changes."]
    );
}

#[test]
fn pasted_data_and_talk_about_the_routine_are_no_reason() {
    let script = format!(
        "user: {REQUEST} / \"delivery_key\": \"endpoint/hash/7\", / Delivery endpoint started
         reply: Since the queue is large, I'll split the delivery work with the Task tool.
         reply: A key for each endpoint is a future enhancement, because nobody asked for it.
         EDIT"
    );
    assert_eq!(quotes(&explain(EDITED_LINE, &script)), [""; 0]);
}

#[test]
fn a_summary_is_found_before_a_late_remark_and_its_other_files_are_left_out() {
    let script = format!(
        "user: {REQUEST}
         EDIT
         edited: src/audit.rs
         reply: Done.
         reply: - audit.rs logs each delivery key and endpoint, because support asked. / - webhook.rs hashes the endpoint into the delivery key, so retries match.
         reply: That was only the late build."
    );
    let expected = ["webhook.rs hashes the endpoint into the delivery key, so retries match."];
    assert_eq!(quotes(&explain(EDITED_LINE, &script)), expected);
}

#[test]
fn a_fault_that_is_found_after_the_edit_belongs_to_the_next_edit() {
    let script = format!(
        "user: {REQUEST}
         EDIT
         reply: The build fails because the old endpoint hash for the delivery is unused.
         reply: Removing it.
         edited: src/webhook.rs
         reply: Done."
    );
    assert_eq!(quotes(&explain(EDITED_LINE, &script)), [""; 0]);
}

#[test]
fn a_redrafted_plan_keeps_the_request_that_led_to_its_first_draft() {
    let script = format!(
        "user: {REQUEST}
         plan: Add a key.
         user: no, keep the old table
         plan: Add a key to the old table.
         EDIT"
    );
    assert_eq!(explain(EDITED_LINE, &script).task.before_plan.unwrap().text, REQUEST);
}
