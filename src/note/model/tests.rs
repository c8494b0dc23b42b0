//! Tests that an exchange, which is one prompt with its response, is parsed into what happened in
//! it.

use chrono::NaiveDateTime;

use super::*;

const CONVERSATION: &str = "\
## 🧑 User · 09:00

Fix the totals.

## 🤖 Assistant

> [!example]- 🔧 3 tool calls
> Floats drift.
>
> 🔧 `Edit` `a.rs` +1
> 🔧 `Bash` Test · `make`
>
> Tax drifts too.
>
> 🔧 `Edit` `a.rs` +2

## 🧑 User · 09:01

and hurry

## 🤖 Assistant

> 🔧 `Bash` `rm -r build` 🚫

## 🧑 User · 09:02

Keep that.

## 🤖 Assistant

One.

Two.

Three.

*Interrupted*

## 🧑 User · 09:03

Stop.

## 🤖 Assistant

Stopped.

## 🧑 User · 09:04

Thanks.";

fn parsed() -> Vec<Exchange<'static>> {
    exchanges(CONVERSATION, NaiveDateTime::default())
}

fn text_of<'a>(step: &'a Step<'_>) -> &'a str {
    match step {
        Step::Message(message) => &message.text,
        Step::Call(call) => &call.tool,
        _ => "",
    }
}

#[test]
fn steps_are_in_order_and_include_those_in_collapsed_callouts() {
    let steps = parsed()[0].steps();
    let texts: Vec<_> = steps.iter().map(text_of).collect();
    assert_eq!(
        texts,
        ["Fix the totals.", "Floats drift.", "Edit", "Bash", "Tax drifts too.", "Edit"]
    );
}

#[test]
fn arrival_tells_what_the_agent_was_doing_when_each_prompt_came() {
    use Arrival::*;
    let arrivals: Vec<_> = parsed().iter().map(Exchange::arrival).collect();
    assert_eq!(arrivals, [NewTurn, MidTurn, AfterRefusal, AfterInterruption, NewTurn]);
}

#[test]
fn a_call_is_found_also_after_lines_were_deleted() {
    for (calls_before, file, expected) in
        [(0, "a.rs", Some(2)), (2, "a.rs", Some(5)), (7, "a.rs", Some(5)), (0, "b.rs", None)]
    {
        let found = parsed()[0].steps_around(CallPosition { calls_before, lines_before: 0 }, file);
        assert_eq!(found.map(|(_, index)| index), expected);
    }
}

#[test]
fn a_call_is_placed_among_the_replies_of_a_note_without_tool_lines() {
    let text = "## 🧑 User\n\nGo.\n\n## 🤖 Assistant\n\nOne.\n\nTwo.\n\nThree.";
    let exchange = exchanges(text, NaiveDateTime::default())[0];
    let position = CallPosition { calls_before: 4, lines_before: 2 };
    let (steps, index) = exchange.steps_around(position, "a.rs").unwrap();
    assert_eq!([text_of(&steps[index - 1]), text_of(&steps[index])], ["One.\n\nTwo.", "Three."]);
}
