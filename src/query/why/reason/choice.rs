//! Chooses the few sentences of a session that say why an edit was made.
//!
//! A sentence must first qualify: as a rule it is neither a guess nor a chore ("Let me run the
//! tests"), and its position or its words link it to this edit. Those that qualify are scored by
//! where they stand, by the words that they share with the edit, and by their wording. The best are
//! taken until a limit on their total length is reached. The scores have no unit, and their weights
//! are heuristic.
//!
//! An edit is a tool call that changed a file. A turn is one prompt with its response, and the task
//! is the prompt or plan that began the work. The timeline lists the messages around the edit. The
//! lead-in is the assistant's last reply before the edit. If a prompt or a plan came between that
//! reply and the edit, there is no lead-in. Overlap measures the rare words that two texts share. A
//! decision is a question of the assistant with the user's answer. A sentence explains if it has a
//! phrase such as "because" or "fails", and otherwise only describes.
//!
//! The comment on the edit is the first reply or subagent's report after the edit. If that is a
//! reply which another edit soon follows, it is about the other edit, and there is no comment.

use super::sentence::{Sentence, reads_as_prose};
use super::timeline::{Happening, Timeline};
use super::vocabulary::{Keywords, Rarity};
use super::{Author, EditedCode, Scope};
use crate::path;

/// At most this many sentences are quoted.
const MOST_SENTENCES: usize = 4;
/// A sentence with fewer keywords, such as "That is the problem.", says nothing by itself.
const FEWEST_KEYWORDS: usize = 3;
/// An ASCII sentence of the user that only describes is quoted only if it has at least this many
/// words.
const FEWEST_WORDS_OF_USER: usize = 5;
/// A sentence is on the edit's topic if their overlap is at least this, about one rare word.
const ON_TOPIC: f32 = 0.6;
/// A sentence that has little else in its favour needs this much overlap, about two rare words.
const CLOSELY_ON_TOPIC: f32 = 0.9;
/// A sentence with a lower score is not quoted, even if that leaves no reason to show. It would
/// probably mislead.
const LOWEST_SCORE: f32 = 2.8;
/// A sentence is not quoted if its score is below this fraction of the best sentence's score.
const LOWEST_SHARE_OF_BEST: f32 = 0.45;
/// A turn with at most this many other edits is taken to have one subject. A cause that the
/// assistant gives after the edit then counts as being about this edit.
const EDITS_OF_A_SMALL_TURN: usize = 4;
/// If more replies than this lie between a message of the assistant and the edit, the message's
/// position does not link it to the edit. That far back, the subject was often a different one.
const MOST_REPLIES_TO_EDIT: usize = 4;

/// What an edit is about.
pub struct Topic {
    /// The words of the line that the user asked about. When a whole turn is explained, these are
    /// usually the words of the turn's prompt.
    pub line: Keywords,
    /// The words of the line with the lines around it, and of the file's name.
    pub surroundings: Keywords,
    /// The words at the end of the lead-in. It is empty if the edit has no lead-in.
    pub lead_in: Keywords,
}

/// Decides which sentences qualify as the reason for one edit, and scores them.
pub struct Judge<'a> {
    pub timeline: &'a Timeline,
    pub topic: &'a Topic,
    /// Whether the reason is to explain the one edit or its whole turn.
    pub scope: Scope,
    pub rarity: &'a Rarity,
    /// The index in the timeline at which the task begins. If the task is a plan that states no
    /// reason, this is `planning_start`, since the reason is probably in the talk before the plan.
    pub task_start: usize,
    /// The index at which the discussion that led to the task's plan begins. Without a plan this is
    /// `task_start`.
    pub planning_start: usize,
    /// Whether the edit carries out the plan, and not a later request.
    pub follows_plan: bool,
    /// The name of the edited file, without its folders.
    pub file_name: &'a str,
    /// The names of the other files that the turn changed. Names without an extension are left out,
    /// and so are those whose stem is part of `file_name`, as `cart.rs` is for `cart_test.rs`.
    pub other_files: &'a [&'a str],
    /// How many other edits the edit's turn has.
    pub other_edits_in_turn: usize,
}

/// A sentence with its score. `index` is its position among all sentences, in the order in which
/// they were said.
pub struct Scored<'a> {
    pub index: usize,
    pub sentence: &'a Sentence,
    pub score: f32,
}

impl Judge<'_> {
    /// Returns the sentences that qualify, the best first.
    pub fn rank<'s>(&self, sentences: &'s [Sentence]) -> Vec<Scored<'s>> {
        let mut ranked = Vec::new();
        for (index, sentence) in sentences.iter().enumerate() {
            if is_quotable(sentence) && self.is_about_edit(sentence) {
                ranked.push(Scored { index, sentence, score: self.score(sentence) });
            }
        }
        ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
        ranked
    }

    /// Tells whether a sentence is about this edit, and not about other work in the same turn.
    fn is_about_edit(&self, sentence: &Sentence) -> bool {
        if self.is_context_of_plan(sentence) {
            return true;
        }
        if sentence.message >= self.timeline.edit_position && !self.explains_afterwards(sentence) {
            return false;
        }
        if sentence.cues.is_tentative && !self.is_lead_in(sentence) {
            return false;
        }
        let explains = sentence.cues.explains();
        if self.scope == Scope::Turn && !could_stand_for_turn(sentence) {
            return false;
        }
        if !self.is_within_task(sentence) {
            let overlap = self.overlap_with_code(&sentence.paragraph.keywords);
            let is_of_finished_task = sentence.message
                < self.planning_start.min(self.timeline.landmarks.discussion_start);
            return explains && !is_of_finished_task && overlap >= CLOSELY_ON_TOPIC;
        }
        let is_linked_by_position = self.is_linked_by_position(sentence);
        if !is_linked_by_position && self.is_about_other_edit(sentence) {
            return false;
        }
        if explains {
            // The comment on the edit and the turn's summary need more overlap, because a
            // summary lists every edit of the turn, and most of those share a word with this edit.
            let needed =
                if self.is_in_comment_or_summary(sentence) { CLOSELY_ON_TOPIC } else { ON_TOPIC };
            return is_linked_by_position || self.paragraph_overlap(sentence) >= needed;
        }
        // For a sentence that only describes, its paragraph's overlap is not enough. The sentence
        // itself must also share a word with the edit.
        let needed = if is_linked_by_position { ON_TOPIC } else { CLOSELY_ON_TOPIC };
        self.paragraph_overlap(sentence) >= needed
            && self.overlap_of(sentence, &sentence.keywords) > 0.0
    }

    /// Tells whether a sentence that does not name the edited file is about another edit. It is if
    /// it names another file that the turn changed. It also is if the assistant said it before
    /// other edits, and its paragraph is not on the topic of this edit's code. The answer is always
    /// false when a whole turn is explained.
    fn is_about_other_edit(&self, sentence: &Sentence) -> bool {
        if self.scope == Scope::Turn || self.names_file(sentence) {
            return false;
        }
        if self.other_files.iter().any(|name| sentence.text.contains(name)) {
            return true;
        }
        sentence.author == Author::Assistant
            && self.timeline.distance(sentence.message).other_edits > 0
            && self.overlap_with_code(&sentence.paragraph.keywords) < ON_TOPIC
    }

    fn names_file(&self, sentence: &Sentence) -> bool {
        !self.file_name.is_empty() && sentence.text.contains(self.file_name)
    }

    /// Tells whether a sentence after the edit can be its reason. The sentence must be in the
    /// comment on the edit or in the turn's summary, and must not open with "Wait" or the like.
    /// It must also explain, name the file, or share a word with the line.
    fn explains_afterwards(&self, sentence: &Sentence) -> bool {
        if !self.is_in_comment_or_summary(sentence) || sentence.cues.has_second_thoughts {
            return false;
        }
        sentence.cues.explains()
            || self.names_file(sentence)
            || self.rarity.overlap(&sentence.keywords, &self.topic.line) > 0.0
    }

    /// Tells whether a sentence's position in the session alone shows that it is about this edit.
    /// That never holds for an item of a list, since each item has its own subject.
    fn is_linked_by_position(&self, sentence: &Sentence) -> bool {
        if sentence.paragraph.is_item {
            return false;
        }
        match sentence.author {
            Author::Decision => true,
            Author::User => {
                sentence.message == self.task_start
                    || sentence.message >= self.timeline.landmarks.discussion_start
            }
            Author::Plan | Author::Subagent => false,
            Author::Assistant if sentence.message < self.timeline.edit_position => {
                let distance = self.timeline.distance(sentence.message);
                distance.other_edits == 0 && distance.replies <= MOST_REPLIES_TO_EDIT
            }
            Author::Assistant => {
                sentence.cues.gives_cause && self.other_edits_in_turn <= EDITS_OF_A_SMALL_TURN
            }
        }
    }

    /// Tells whether a sentence is in the comment on the edit, if there is one, or in the turn's
    /// summary. Other messages after the edit are mostly about the next edits.
    fn is_in_comment_or_summary(&self, sentence: &Sentence) -> bool {
        let landmarks = &self.timeline.landmarks;
        [landmarks.comment_on_edit, landmarks.summary].contains(&Some(sentence.message))
    }

    /// Tells whether a sentence was said during the current task. Between `planning_start` and
    /// `task_start`, only decisions count. The assistant's words about an earlier turn's edits do
    /// not count.
    fn is_within_task(&self, sentence: &Sentence) -> bool {
        match sentence.author {
            Author::Decision => sentence.message >= self.planning_start,
            Author::User | Author::Plan => sentence.message >= self.task_start,
            Author::Assistant | Author::Subagent => {
                sentence.message >= self.task_start.max(self.timeline.landmarks.discussion_start)
            }
        }
    }

    /// Tells whether the edit carries out a plan, and the sentence is in the section that says why
    /// the plan is needed.
    fn is_context_of_plan(&self, sentence: &Sentence) -> bool {
        self.follows_plan && sentence.paragraph.is_plan_context
    }

    /// Returns a text's overlap with the edited code or with the lead-in, whichever is greater.
    pub fn overlap_with_edit(&self, keywords: &Keywords) -> f32 {
        self.overlap_with_code(keywords).max(self.rarity.overlap(keywords, &self.topic.lead_in))
    }

    fn overlap_with_code(&self, keywords: &Keywords) -> f32 {
        let with_line = self.rarity.overlap(keywords, &self.topic.line);
        with_line.max(self.rarity.overlap(keywords, &self.topic.surroundings))
    }

    fn paragraph_overlap(&self, sentence: &Sentence) -> f32 {
        self.overlap_of(sentence, &sentence.paragraph.keywords)
    }

    /// Returns the overlap of the edit with `keywords`, which are those of `sentence` or of its
    /// paragraph. A sentence of the lead-in is compared with the code alone, as it would match
    /// itself.
    fn overlap_of(&self, sentence: &Sentence, keywords: &Keywords) -> f32 {
        if self.is_lead_in(sentence) {
            return self.overlap_with_code(keywords);
        }
        self.overlap_with_edit(keywords)
    }

    fn is_lead_in(&self, sentence: &Sentence) -> bool {
        self.timeline.landmarks.lead_in == Some(sentence.message)
    }

    fn score(&self, sentence: &Sentence) -> f32 {
        self.score_for_position(sentence)
            + self.score_for_topic(sentence)
            + score_for_wording(sentence)
    }

    fn score_for_position(&self, sentence: &Sentence) -> f32 {
        let mut score = 0.0;
        if self.is_within_task(sentence) {
            score += 0.7;
        } else {
            score -= 0.5;
        }
        if self.is_context_of_plan(sentence) {
            score += 2.0;
        }
        match sentence.author {
            Author::User | Author::Decision => score += 0.7,
            Author::Assistant if sentence.message < self.timeline.edit_position => {
                let distance = self.timeline.distance(sentence.message);
                score += 2.0 / (1.0 + distance.replies as f32 / 2.0);
                score -= 0.4 * (distance.other_edits as f32).ln_1p();
            }
            _ => {}
        }
        score
    }

    fn score_for_topic(&self, sentence: &Sentence) -> f32 {
        let keywords = &sentence.keywords;
        let mut score = 1.5 * self.rarity.overlap(keywords, &self.topic.line);
        score += 0.5 * self.rarity.overlap(keywords, &self.topic.surroundings);
        score += 0.5 * self.paragraph_overlap(sentence);
        // A sentence of the lead-in would match itself, so it gets a fixed middling value instead.
        if self.is_lead_in(sentence) {
            score += 0.4;
        } else {
            score += 0.5 * self.rarity.overlap(keywords, &self.topic.lead_in);
        }
        score
    }
}

fn score_for_wording(sentence: &Sentence) -> f32 {
    let mut score = 0.0;
    if sentence.cues.gives_cause {
        score += 1.4;
    }
    if sentence.cues.names_fault {
        score += 0.8;
    }
    if sentence.cues.is_announcement && sentence.author == Author::Assistant {
        score -= 0.7;
    }
    score
}

/// Tells whether a sentence can be quoted alone as the reason for a whole turn. It must explain,
/// and must not introduce a next step, a list or an answer that the reader will not see.
fn could_stand_for_turn(sentence: &Sentence) -> bool {
    let leads_on = sentence.cues.is_announcement || sentence.text.ends_with([':', '：', '?', '？']);
    sentence.cues.explains() && !leads_on
}

/// Tells whether a sentence is fit to quote as a reason, whichever edit is asked about.
fn is_quotable(sentence: &Sentence) -> bool {
    let cues = sentence.cues;
    if sentence.keywords.len() < FEWEST_KEYWORDS || sentence.is_retracted {
        return false;
    }
    // An alternative that was only offered may have been turned down, so it is not quoted. The one
    // that the user chose is quoted as a decision. Alternatives that the user wrote may be quoted.
    if sentence.paragraph.is_option && sentence.author != Author::User {
        return false;
    }
    match sentence.author {
        Author::Plan | Author::Decision => true,
        Author::User => {
            // A few words that explain nothing are usually a pasted heading or log line. Words are
            // counted only in ASCII text, since Japanese and Chinese have no spaces.
            let says_something = cues.explains()
                || !sentence.text.is_ascii()
                || sentence.text.split(' ').count() >= FEWEST_WORDS_OF_USER;
            !cues.is_chore && !cues.is_guess && says_something && reads_as_prose(&sentence.text)
        }
        Author::Assistant | Author::Subagent => {
            let is_question = sentence.text.ends_with(['?', '？']);
            let only_announces = cues.is_announcement && !cues.gives_cause;
            !cues.is_chore && !cues.is_guess && !is_question && !only_announces
        }
    }
}

/// Takes up to `MOST_SENTENCES` of the `ranked` sentences, the best first, and stops where the
/// scores get too low. It skips a sentence that is redundant, or that would bring the total
/// `length` above `room`. The first sentence is never skipped for its length.
pub fn take_best<'s>(
    ranked: Vec<Scored<'s>>,
    mut room: usize,
    length: fn(&Sentence) -> usize,
) -> Vec<Scored<'s>> {
    let best = ranked.first().map_or(0.0, |scored| scored.score);
    let lowest = LOWEST_SCORE.max(best * LOWEST_SHARE_OF_BEST);
    let mut chosen: Vec<Scored<'s>> = Vec::new();
    for scored in ranked {
        if scored.score < lowest || chosen.len() == MOST_SENTENCES {
            break;
        }
        let needed = length(scored.sentence);
        let fits = needed <= room || chosen.is_empty();
        if fits && !chosen.iter().any(|other| is_redundant(scored.sentence, other.sentence)) {
            room = room.saturating_sub(needed);
            chosen.push(scored);
        }
    }
    chosen
}

/// Tells whether `sentence` adds nothing to `other`. That is so if they share more than 60% of the
/// keywords of the one with fewer. It is also so if both only describe, and neither is from a
/// plan's section on why it is needed: one such sentence gives the reason some context, but a
/// second does not.
fn is_redundant(sentence: &Sentence, other: &Sentence) -> bool {
    if only_describes(sentence) && only_describes(other) {
        return true;
    }
    let shared = sentence.keywords.count_shared(&other.keywords);
    let shorter = sentence.keywords.len().min(other.keywords.len());
    shared * 10 > shorter * 6
}

fn only_describes(sentence: &Sentence) -> bool {
    !sentence.cues.explains() && !sentence.paragraph.is_plan_context
}

impl Topic {
    /// Only this many bytes at the end of the lead-in count, since those words lead to the edit.
    const LEAD_IN_BYTES: usize = 400;

    pub fn new(timeline: &Timeline, code: &EditedCode<'_>) -> Self {
        let mut surroundings = Keywords::of(code.surroundings);
        let file_name = path::file_name(code.file);
        let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
        surroundings.add_all(&Keywords::of(stem));

        let mut lead_in = Keywords::default();
        if let Some(index) = timeline.landmarks.lead_in
            && let Happening::Reply(reply) = timeline.happening(index)
        {
            let start = reply.ceil_char_boundary(reply.len().saturating_sub(Self::LEAD_IN_BYTES));
            lead_in = Keywords::of(&reply[start..]);
        }
        // For a whole turn, its prompt gives the topic better than the code does, unless the prompt
        // only says "yes" or "continue".
        let line = match timeline.opening_prompt() {
            Some((_, prompt)) if code.scope == Scope::Turn && !prompt.is_filler() => &prompt.words,
            _ => code.line,
        };
        Self { line: Keywords::of(line), surroundings, lead_in }
    }
}
