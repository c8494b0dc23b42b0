//! Chooses the few sentences that say why an edit was made.
//!
//! A sentence must first qualify: it is no chore or guess, and something ties it to this edit.
//! Those that qualify are scored by where they stand, by the words that they share with the
//! edit, and by their wording. The best are taken until the room is used up.
//!
//! The lead-in is the assistant's last message before the edit. Overlap measures the rare words
//! that two texts share.

use super::sentence::{Sentence, reads_as_prose};
use super::timeline::{Happening, Timeline};
use super::vocabulary::{Keywords, Rarity};
use super::{Author, EditedCode, Scope};
use crate::path;

const MOST_SENTENCES: usize = 4;
/// A sentence with fewer keywords, such as "That is the problem.", says nothing by itself.
const FEWEST_KEYWORDS: usize = 3;
const FEWEST_WORDS_OF_USER: usize = 5;
/// A sentence is on the edit's topic from this overlap on, which is about one rare word.
const ON_TOPIC: f32 = 0.6;
/// A sentence that has little else in its favour needs this much, about two rare words.
const CLOSELY_ON_TOPIC: f32 = 0.9;
/// Below this score, saying that no reason was stated misleads less than the sentence would.
const LOWEST_SCORE: f32 = 2.8;
/// A sentence far behind the best one only distracts from it.
const LOWEST_SHARE_OF_BEST: f32 = 0.45;
/// A turn with no more other edits than this has one subject, which its summary explains.
const EDITS_OF_A_SMALL_TURN: usize = 4;
/// Further back than this many replies, the assistant was often on another track.
const REPLIES_OF_ONE_THOUGHT: usize = 4;

/// What an edit is about.
pub struct Topic {
    /// The words of the line that was asked about.
    pub line: Keywords,
    /// The words of the lines around it, and of the file's name.
    pub surroundings: Keywords,
    /// The last words that the assistant said before the edit, in the same turn.
    pub lead_in: Keywords,
}

/// Judges sentences for one edit.
pub struct Judge<'a> {
    pub timeline: &'a Timeline,
    pub topic: &'a Topic,
    pub scope: Scope,
    pub rarity: &'a Rarity,
    /// Where the piece of work begins in the timeline.
    pub task_start: usize,
    /// Where the talk that led to its plan begins. Without a plan this is `task_start`.
    pub planning_start: usize,
    /// Whether the edit carries out the plan, and not a later request.
    pub follows_plan: bool,
    pub file_name: &'a str,
    /// The names of the other files that the turn changed.
    pub other_files: &'a [&'a str],
    pub edits_in_turn: usize,
}

/// A sentence with its score. `index` is its place among all sentences.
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
        if sentence.message >= self.timeline.edit && !self.explains_afterwards(sentence) {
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
            let is_of_finished_task =
                sentence.message < self.planning_start.min(self.timeline.landmarks.fresh_start);
            return explains && !is_of_finished_task && overlap >= CLOSELY_ON_TOPIC;
        }
        let is_tied_by_place = self.is_tied_by_place(sentence);
        if !is_tied_by_place && self.is_about_other_edit(sentence) {
            return false;
        }
        if explains {
            // A summary lists every edit of the turn, and most of them share a word with this one.
            let needed = if self.looks_back(sentence) { CLOSELY_ON_TOPIC } else { ON_TOPIC };
            return is_tied_by_place || self.paragraph_overlap(sentence) >= needed;
        }
        // A sentence that only describes must itself be on the topic, and not just its paragraph.
        let needed = if is_tied_by_place { ON_TOPIC } else { CLOSELY_ON_TOPIC };
        self.paragraph_overlap(sentence) >= needed
            && self.overlap_of(sentence, &sentence.keywords) > 0.0
    }

    /// Tells whether a sentence names only other files of the turn, or led to another edit and has
    /// nothing in common with this one's code.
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

    /// Tells whether a sentence after the edit can explain it. The sentence must look back on the
    /// edit without retracting, and give a reason, name the file or share a word with the line.
    fn explains_afterwards(&self, sentence: &Sentence) -> bool {
        if !self.looks_back(sentence) || sentence.cues.has_second_thoughts {
            return false;
        }
        sentence.cues.explains()
            || self.names_file(sentence)
            || self.rarity.overlap(&sentence.keywords, &self.topic.line) > 0.0
    }

    /// Tells whether a sentence's place alone shows that it is about this edit.
    fn is_tied_by_place(&self, sentence: &Sentence) -> bool {
        if sentence.paragraph.is_item {
            return false;
        }
        match sentence.author {
            Author::Decision => true,
            Author::User => {
                sentence.message == self.task_start
                    || sentence.message >= self.timeline.landmarks.fresh_start
            }
            Author::Plan | Author::Subagent => false,
            Author::Assistant if sentence.message < self.timeline.edit => {
                let distance = self.timeline.distance(sentence.message);
                distance.other_edits == 0 && distance.replies <= REPLIES_OF_ONE_THOUGHT
            }
            Author::Assistant => {
                sentence.cues.gives_cause && self.edits_in_turn <= EDITS_OF_A_SMALL_TURN
            }
        }
    }

    /// Tells whether a sentence is in the comment on the edit or in the turn's summary. Other later
    /// messages are mostly about the next edits.
    fn looks_back(&self, sentence: &Sentence) -> bool {
        let landmarks = &self.timeline.landmarks;
        [landmarks.comment, landmarks.summary].contains(&Some(sentence.message))
    }

    /// Tells whether a sentence was said during the current task. Of the discussion before a plan,
    /// only decisions count. The assistant's words about an earlier turn's edits do not count.
    fn is_within_task(&self, sentence: &Sentence) -> bool {
        match sentence.author {
            Author::Decision => sentence.message >= self.planning_start,
            Author::User | Author::Plan => sentence.message >= self.task_start,
            Author::Assistant | Author::Subagent => {
                sentence.message >= self.task_start.max(self.timeline.landmarks.fresh_start)
            }
        }
    }

    fn is_context_of_plan(&self, sentence: &Sentence) -> bool {
        self.follows_plan && sentence.paragraph.is_plan_context
    }

    /// Measures how much a text has in common with the code, or with the words that led to it.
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

    /// The lead-in would share every word with itself, so it is compared with the code alone.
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
        self.score_for_place(sentence)
            + self.score_for_topic(sentence)
            + score_for_wording(sentence)
    }

    fn score_for_place(&self, sentence: &Sentence) -> f32 {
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
            Author::Assistant if sentence.message < self.timeline.edit => {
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
        // The lead-in gets a middling value in place of its overlap with itself.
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

/// A story quotes one sentence for a whole turn. It must explain, and must not lead into a step, a
/// list or an answer that the reader will not see.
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
    // Any option may be one that was turned down. The choice itself is quoted as a decision.
    if sentence.paragraph.is_option && sentence.author != Author::User {
        return false;
    }
    match sentence.author {
        Author::Plan | Author::Decision => true,
        Author::User => {
            // A bare statement that is no whole sentence is mostly a pasted heading or log line.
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

/// Takes the best of the `ranked` sentences that say something new, and that together have at
/// most `room` characters by the measure of `length`. The best one is taken in any case.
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

/// A sentence adds nothing if it repeats another. One that only says what was done helps to place
/// the reason, but a second one does not.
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
    /// The last words of a long message are those that lead to the edit.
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
        // What a whole turn is about is said best by its prompt.
        let line = match timeline.opening_prompt() {
            Some((_, prompt)) if code.scope == Scope::Turn && !prompt.is_filler() => &prompt.words,
            _ => code.line,
        };
        Self { line: Keywords::of(line), surroundings, lead_in }
    }
}
