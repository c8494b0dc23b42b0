//! Tells a prompt that asks for a piece of work from one that only keeps the session going.
//!
//! Prompts are judged mostly by their specific words, which say what a text is about: "login" in
//! "Fix the login tests".

use super::vocabulary::{WordCounts, starts_with_action};
use crate::note::Exchange;
use crate::text;

/// `Exchange::intent` judges only this many characters at the start of a prompt.
const JUDGED_CHARS: usize = 300;
/// A prompt needs this many specific words to be a request. One is enough after a verb such as
/// "Add".
const MIN_WORDS_OF_REQUEST: usize = 2;
/// A prompt that opens as an answer, such as "Yes, …", needs this many specific words to be a
/// request.
const MIN_WORDS_OF_REQUEST_IN_ANSWER: usize = 7;

/// A request needs this many specific words to be understood without the prompts before it.
const MIN_WORDS_TO_STAND_ALONE: usize = 4;
/// A request needs this many specific words instead if it opens as an answer, opens with one of
/// `CONNECTIVES`, or refers to something earlier.
const MIN_WORDS_TO_STAND_ALONE_IN_REPLY: usize = 20;
/// A word such as "it" counts as a reference to an earlier prompt only within this many words of
/// the start. Further on, it usually refers to something that the prompt itself has named.
const OPENING_WORDS: usize = 7;

/// First words that show a prompt to continue the prompt before it.
const CONNECTIVES: &str = "actually also and but hmm instead oh or really then um";
/// Words that refer to something that was said earlier.
const BACK_REFERENCES: &str = "both it same that them those";
/// First words that show a prompt to be the answer to a question.
const ANSWER_OPENINGS: &str = "yes yeah yep yup no nope nah sure both neither option";
/// Slash commands that only control the agent's program or git, and ask for no work.
const CHORE_COMMANDS: &str =
    "/clear /commit /compact /config /exit /help /ide /login /mcp /model /push /quit /resume";

/// Phrases that may stand before the verb of a request.
const LEAD_INS: [&str; 33] = [
    "hey claude",
    "hi claude",
    "hey",
    "hi",
    "ok",
    "okay",
    "oh",
    "so",
    "now",
    "and",
    "also",
    "alright",
    "next",
    "then",
    "please",
    "can you",
    "could you",
    "would you",
    "can we",
    "could we",
    "let's",
    "lets",
    "i'd like you to",
    "i'd like to",
    "i would like to",
    "i want you to",
    "i want to",
    "i need you to",
    "i need to",
    "we need to",
    "we should",
    "help me",
    "go ahead and",
];

/// What the user wants with a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// The prompt begins a piece of work, and says what that is.
    Request,
    /// The prompt makes sense only with what came before it: "fix 2 and 3", "no, the other one".
    FollowUp,
    /// The prompt only agrees or thanks: "yes, go ahead", "thanks".
    Assent,
    /// The prompt only urges the agent on: "continue", "are you still there?"
    Nudge,
    /// The prompt asks for routine: "commit and push", "open a PR", "run the tests".
    Chore,
}

impl Exchange<'_> {
    /// Returns the intent of the prompt of this exchange (one prompt with its response). A prompt
    /// that gives the agent a plan to implement is always a request.
    pub fn intent(&self) -> Intent {
        if self.handed_over_plan().is_some() {
            return Intent::Request;
        }
        intent(&self.request(JUDGED_CHARS))
    }
}

/// Returns the intent of a prompt, given as plain text.
pub fn intent(prompt: &str) -> Intent {
    let prompt = prompt.trim_start().trim_start_matches('`');
    // A note shows a shell command that the user ran as `! ls`.
    if prompt.starts_with("! ") {
        return Intent::Chore;
    }
    if let Some(command) = slash_command(prompt) {
        let is_chore = text::is_one_of(command, CHORE_COMMANDS);
        return if is_chore { Intent::Chore } else { Intent::Request };
    }
    let words = WordCounts::of(prompt);
    if words.is_routine() {
        return Intent::Chore;
    }
    if words.specific >= specific_words_needed(prompt) {
        Intent::Request
    } else if words.specific == 0 && words.nudge > 0 {
        Intent::Nudge
    } else if text::is_assent(prompt) {
        Intent::Assent
    } else {
        Intent::FollowUp
    }
}

/// Tells whether a request can be understood without the prompts before it. "Now do the same in the
/// cart" is a request, but does not stand alone.
pub fn stands_alone(request: &str) -> bool {
    if slash_command(request.trim_start_matches('`')).is_some() {
        return true;
    }
    let words = request.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let opening: Vec<&str> = words.take(OPENING_WORDS).collect();
    let goes_on = opening.first().is_some_and(|first| text::is_one_of(first, CONNECTIVES));
    let points_back = opening.iter().any(|word| is_back_reference(word));
    let specific = WordCounts::of(request).specific;
    if opens_as_answer(request) || goes_on || points_back {
        specific >= MIN_WORDS_TO_STAND_ALONE_IN_REPLY
    } else {
        specific >= MIN_WORDS_TO_STAND_ALONE
    }
}

/// Tells whether a word is "it", "those" or the like, or a small number, which usually picks an
/// item from a list of the assistant's.
fn is_back_reference(word: &str) -> bool {
    text::is_one_of(word, BACK_REFERENCES) || word.parse::<u8>().is_ok()
}

/// Tells whether the text of a chore mentions reviews, merge conflicts, builds, tests or linters.
/// Unlike "commit and push", such a chore may lead to edits.
pub fn is_upkeep(chore: &str) -> bool {
    let words = WordCounts::of(chore);
    words.check + words.review > 0
}

/// Returns how many specific words make this prompt a request.
fn specific_words_needed(prompt: &str) -> usize {
    if opens_as_answer(prompt) {
        MIN_WORDS_OF_REQUEST_IN_ANSWER
    } else if starts_with_action(without_lead_ins(prompt)) {
        1
    } else {
        MIN_WORDS_OF_REQUEST
    }
}

/// Tells whether a prompt opens with a word such as "yes" or "no", or picks from a list, as in "for
/// 2: …".
fn opens_as_answer(prompt: &str) -> bool {
    let mut words =
        prompt.split_whitespace().map(|word| word.trim_end_matches([',', '.', ':', ')']));
    let Some(mut first) = words.next() else { return false };
    if text::is_one_of(first, "for on re do") {
        first = words.next().unwrap_or_default();
    }
    text::is_one_of(first, ANSWER_OPENINGS) || first.parse::<u8>().is_ok()
}

/// Returns the slash command that a prompt starts with. A path such as `/etc/hosts` is not a
/// command.
fn slash_command(prompt: &str) -> Option<&str> {
    let first = prompt.split([' ', '`', '\n']).next()?;
    let name = first.strip_prefix('/')?;
    if name.is_empty() || name.contains(['/', '.']) { None } else { Some(first) }
}

/// Removes the polite or filler phrases that a request opens with. "OK, can you please add a menu"
/// becomes "add a menu".
pub(super) fn without_lead_ins(request: &str) -> &str {
    let mut rest = request;
    while let Some(after) = LEAD_INS.iter().find_map(|lead_in| strip_phrase(rest, lead_in)) {
        rest = after;
    }
    rest
}

/// Returns the text after `phrase`, if the text starts with those whole words in any letter case.
fn strip_phrase<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let (start, after) = text.split_at_checked(phrase.len())?;
    if !start.eq_ignore_ascii_case(phrase) || !after.starts_with([' ', ',']) {
        return None;
    }
    let rest = after.trim_start_matches([' ', ',']);
    Some(rest.strip_prefix("- ").unwrap_or(rest))
}

#[cfg(test)]
#[test]
fn prompts_are_told_apart() {
    let cases: [(Intent, &[&str]); 5] = [
        (
            Intent::Request,
            &[
                "Fix the login tests",
                "Add a main menu",
                "Merge duplicate customer records",
                "why does checkout charge twice?",
                "`/review` 12",
                "在庫一覧の表示を直して",
                "Behebe den Fehler im Warenkorb",
            ],
        ),
        (
            Intent::FollowUp,
            &["fix 2 and 3", "no, the other one", "3 looks like the best one", "why?"],
        ),
        (Intent::Assent, &["Yes, go ahead!", "thanks", "はい"]),
        (Intent::Nudge, &["continue", "are you stuck?", "keep going please"]),
        (
            Intent::Chore,
            &[
                "commit and push the login fix",
                "right, back to master",
                "open a draft PR",
                "run the tests",
                "`! ls`",
                "`/clear`",
                "コミットしてください",
            ],
        ),
    ];
    for (expected, prompts) in cases {
        for prompt in prompts {
            assert_eq!(intent(prompt), expected, "{prompt}");
        }
    }
}
