//! Recognises cues: the phrases that mark a sentence as a reason, a guess or a chore. A chore is
//! routine work such as reading, testing or committing. Cues help to choose the sentences of a
//! session that explain an edit.
//!
//! The tables are in English, Japanese and Chinese, with `|` between phrases or spaces between
//! single words. In any other language no sentence has a cue. Sentences are then chosen only by
//! where they stand and by the words that they share with the edit.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::text;

/// What a phrase signals. `TABLES` gives the phrases of each kind.
#[derive(Clone, Copy)]
enum Cue {
    Cause,
    Fault,
    Guess,
    Tentative,
    Chore,
    Contradiction,
}

/// Phrases that give a cause or a purpose.
const CAUSES: &str = "\
    because|since|so|otherwise|instead of|rather than|in order to|due to|that way|that's why|\
    to avoid|to prevent|to keep|to ensure|to match|to help|to stop|prevents|avoids|ensures|\
    cause|causes|caused|causing|which means|this means|this makes|this keeps|this lets|\
    the issue|the problem|the bug|real issue|real problem|the reason|the fix is|goal|\
    we want|wants|\
    ため|ので|だから|ですから|ますから|原因|理由|によって|により|せいで|ように|代わりに|ではなく|防ぐ|防止|避け|目的|\
    因为|因為|由于|由於|所以|因此|为了|為了|导致|導致|避免|以免|以便|确保|確保|而不是|否则|否則";

/// Phrases that are common in a sentence that says what is wrong, lacking or required.
const FAULTS: &str = "\
    fail|fails|failing|failed|break|breaks|broken|bug|wrong|invalid|missing|stale|outdated|unused|\
    duplicate|duplicated|redundant|unnecessary|confusing|brittle|deprecated|crash|crashes|race|\
    leak|leaks|lacks|hard to|too slow|silently|currently|still|but|only|without|\
    no|not|never|nothing|doesn't|don't|isn't|aren't|can't|cannot|won't|wasn't|weren't|didn't|\
    expects|requires|should|must|needs|\
    問題|失敗|エラー|不具合|バグ|できない|できません|ていない|ていません|しまう|しまい|必要|不要|重複|現状|\
    问题|失败|错误|錯誤|无法|無法|不能|没有|沒有|缺少|需要|必须|必須|重复|目前";

/// Phrases that mark a guess, which may later have proved wrong.
const GUESSES: &str = "\
    might|may be|maybe|perhaps|probably|possibly|likely|could be|i suspect|suspicion|i wonder|\
    my guess|no wait|hypothesis|not sure|don't know|don't actually know|i think the issue|i think the problem|\
    かもしれ|おそらく|恐らく|たぶん|多分|可能性|\
    可能是|也许|也許|或许|或許|大概|估计|怀疑|懷疑";

/// Phrases that mark a sentence as tentative: it gives only an impression.
const IMPRESSIONS: &str =
    "looks like|it seems|seems to|seems like|appears to|ようです|みたいです|似乎|看起来";

/// Phrases about the routine of the work or about work that is put off, and not about the code.
const CHORES: &str = "\
    tests pass|test passes|tests passed|test passed|tests are passing|tests still pass|all pass|\
    all passing|now pass|now passes|checks pass|lint passes|build passes|build succeeds|is clean|\
    are clean|all green|compiles cleanly|fail as expected|fails as expected|test first|tests first|\
    here's a summary|here's the summary|want me to|the user wants me|let me know|\
    clear picture|full picture|complete picture|good understanding|complete understanding|\
    i'm checking|i'm reading|i'm running|i'm looking|i'm inspecting|i'm rerunning|i'm verifying|\
    run the test|run the tests|i've successfully|i have successfully|that's fine|task tool|\
    todo list|update the plan|write the plan|future enhancement|future work|later task|later tasks|\
    確認します|確認しましょう|見てみ|実行します|テストが通|テストは通|テストが成功|\
    让我看|讓我看|让我检查|讓我檢查|我来检查|我来看|先看|测试通过|測試通過";

/// Verbs that make an announcement a chore, as in "Let me check why it fails".
const CHORE_VERBS: &str = "\
    check commit confirm examine explore find inspect investigate look mark push read rerun run \
    search see start think trace try understand verify";

/// First words that mark a chore if ", then" follows: "Reading the config, then patching it."
const CHORE_OPENINGS: &str =
    "checking fetching inspecting reading rerunning running scanning searching";

/// Openings that announce a next step, in addition to those that `text::is_narration` knows.
const NEXT_STEPS: &str = "now|让我|讓我";

/// Openings with which the assistant takes back what it has just said.
const SECOND_THOUGHTS: &str =
    "wait|but wait|oh wait|no wait|actually|scratch that|いや|待って|等等";

/// Phrases with which anybody says that the last explanation was wrong.
const CONTRADICTIONS: &str = "\
    i was wrong|no wait|i actually do|you're wrong|you are wrong|that's wrong|not correct|that's not it|that wasn't it|\
    not the cause|not the problem|not the issue|isn't the cause|wasn't the cause|red herring|\
    ruled out|rules out|that didn't work|that didn't help|didn't fix|\
    the real cause|the real issue|the real problem|the actual cause|the actual issue|\
    the actual problem|\
    違います|違いました|間違いでした|本当の原因|不对|不對|我错了|真正的原因";

/// Endings of a line that introduces a list of alternatives.
const OPTION_LISTS: &str =
    "options|alternatives|alternatives considered|approaches|選択肢|选项|選項";
/// Openings of a line that is itself one alternative.
const OPTION_LABELS: &str = "\
    option 1|option 2|option 3|option 4|option a|option b|option c|option d|alternatively|\
    案1|案2|案3|方案一|方案二|方案三";

const TABLES: [(Cue, &str); 6] = [
    (Cue::Cause, CAUSES),
    (Cue::Fault, FAULTS),
    (Cue::Guess, GUESSES),
    (Cue::Tentative, IMPRESSIONS),
    (Cue::Chore, CHORES),
    (Cue::Contradiction, CONTRADICTIONS),
];

/// Finds the phrases of all tables in one pass.
struct CueFinder {
    phrases: AhoCorasick,
    /// The cue of each phrase, by the phrase's pattern index in `phrases`.
    cue_of_phrase: Vec<Cue>,
}

static CUE_FINDER: LazyLock<CueFinder> = LazyLock::new(|| {
    let mut phrases = Vec::new();
    let mut cue_of_phrase = Vec::new();
    for (cue, table) in TABLES {
        for phrase in table.split('|') {
            phrases.push(phrase);
            cue_of_phrase.push(cue);
        }
    }
    let phrases = AhoCorasick::new(phrases).expect("the tables are small");
    CueFinder { phrases, cue_of_phrase }
});

/// What the wording of one sentence says about it.
#[derive(Clone, Copy, Default)]
pub struct Cues {
    /// It gives a cause or a purpose: "because", "so that".
    pub gives_cause: bool,
    /// It names a fault or a need: "fails", "doesn't", "requires".
    pub names_fault: bool,
    /// It is a guess: "The cache might be stale."
    pub is_guess: bool,
    /// It gives an impression: "It looks like the cache is empty."
    pub is_tentative: bool,
    /// It is about routine work, such as reading, testing or committing ("All tests pass."), or it
    /// offers or puts off work ("Let me know…", "That is future work.").
    pub is_chore: bool,
    /// It announces the next step ("Now update the callers.") or a list ("Here are the changes:"),
    /// or it only exclaims or reacts ("Perfect!", "Got it.").
    pub is_announcement: bool,
    /// It takes back what came before it: "Wait, that is not it."
    pub has_second_thoughts: bool,
    /// It says that an explanation was wrong: "That is not the cause."
    pub contradicts: bool,
}

impl Cues {
    pub fn of(sentence: &str) -> Self {
        let words = without_code(sentence).to_lowercase().replace('’', "'");
        let mut cues = Self {
            is_announcement: text::is_narration(sentence)
                || NEXT_STEPS.split('|').any(|it| opens_with(&words, it)),
            has_second_thoughts: SECOND_THOUGHTS.split('|').any(|it| opens_with(&words, it)),
            ..Self::default()
        };
        let first_word = words.split(' ').next().unwrap_or_default();
        cues.is_chore = (cues.is_announcement && opens_with_chore_verb(&words))
            || (text::is_one_of(first_word, CHORE_OPENINGS) && words.contains(", then "));
        for found in CUE_FINDER.phrases.find_overlapping_iter(&words) {
            if !is_whole_phrase(&words, found.start(), found.end()) {
                continue;
            }
            match CUE_FINDER.cue_of_phrase[found.pattern()] {
                // "So" at the start of a sentence, as in "So the flow is…", gives no cause.
                Cue::Cause if &words[..found.end()] == "so" => {}
                Cue::Cause => cues.gives_cause = true,
                Cue::Fault => cues.names_fault = true,
                Cue::Guess => cues.is_guess = true,
                Cue::Tentative => cues.is_tentative = true,
                Cue::Chore => cues.is_chore = true,
                Cue::Contradiction => cues.contradicts = true,
            }
        }
        cues
    }

    /// Tells whether the sentence says why, and not only what.
    pub fn explains(self) -> bool {
        self.gives_cause || self.names_fault
    }
}

/// Tells whether a line introduces a list of alternatives: "There are two options:".
pub fn announces_options(line: &str) -> bool {
    let words = line.trim_end_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    OPTION_LISTS.split('|').any(|ending| words.ends_with(ending))
}

/// Tells whether a line is one alternative by its own label: "Option B: …".
pub fn names_option(line: &str) -> bool {
    let words = line.trim_start_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    OPTION_LABELS.split('|').any(|label| opens_with(&words, label))
}

/// Replaces each code span with one backtick, so that a name such as `fail` is not taken for a cue.
fn without_code(sentence: &str) -> String {
    let outside_spans: Vec<&str> = sentence.split('`').step_by(2).collect();
    outside_spans.join("`")
}

fn opens_with(words: &str, opening: &str) -> bool {
    words.starts_with(opening) && is_whole_phrase(words, 0, opening.len())
}

/// Tells whether one of the first five words is in `CHORE_VERBS`.
fn opens_with_chore_verb(words: &str) -> bool {
    let mut first_words = words.split_whitespace().take(5);
    first_words.any(|word| text::is_one_of(word, CHORE_VERBS))
}

/// Tells whether `words[start..end]` is not part of a longer word, as "so" is of "also" and of
/// "libc.so". A Japanese or Chinese phrase always counts as whole, since those languages have no
/// spaces.
fn is_whole_phrase(words: &str, start: usize, end: usize) -> bool {
    if !words[start..end].is_ascii() {
        return true;
    }
    let goes_on_before = words[..start].ends_with(|c: char| is_word_character(c) || c == '.');
    let goes_on_after = words[end..].starts_with(is_word_character);
    !goes_on_before && !goes_on_after
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cause_is_found_in_three_languages_but_not_inside_a_word_or_code() {
        for sentence in
            ["It locks, so two can’t race.", "競合するため、ロックします。", "因为会冲突。"]
        {
            assert!(Cues::of(sentence).gives_cause, "{sentence}");
        }
        for sentence in ["It also links libc.so now.", "Call `because` first.", "A read-only view."]
        {
            assert!(!Cues::of(sentence).explains(), "{sentence}");
        }
    }

    #[test]
    fn an_announcement_is_a_chore_only_if_it_is_about_looking_or_running() {
        assert!(Cues::of("Let me check why it fails.").is_chore);
        assert!(Cues::of("All 12 tests pass.").is_chore);
        assert!(!Cues::of("I'll take the lock first, so that the check cannot race.").is_chore);
    }
}
