//! Sorts the words of a text into those that say what it is about and those that do not.
//!
//! A word that says what a text is about is "specific", like "login" in "Fix the login tests". A
//! word is specific unless it is on a list of words that could occur in any task, or is a number,
//! an id or a single character. The lists are English and Japanese, so the words of other languages
//! count as specific, and text in those languages is not dismissed as empty.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::text;

/// Words for routine steps with git and pull requests.
const CHORE: &str = "\
    amend branch branches checkout commit commits committed committing draft force git main \
    master merge merged merging mr origin parent pr prs pull pulled push pushed rebase rebased \
    rebasing squash stage staged stash uncommitted unstaged upstream";

/// Words for builds, tests and linters.
const CHECK: &str = "\
    build builds ci clippy fmt formatting gofmt green lint linter linting lints prettier test \
    testing tests typecheck";

/// Words for code reviews and merge conflicts.
const REVIEW: &str = "\
    comment comments conflict conflicts feedback review reviewed reviewer reviewing reviews \
    thread threads";

/// Words that only ask the agent to go on, or whether it still runs.
const NUDGE: &str = "\
    again alive carry continue going hello hung keep proceed progress resume retry status still \
    stuck there update";

/// Verbs that open a request for work.
const ACTION: &str = "\
    add adjust allow change clean convert create debug delete deploy document drop extract fix \
    implement improve investigate make migrate move refactor remove rename replace rewrite run \
    support update upgrade write";

/// Words that could stand in a prompt or a reply about any task.
const GENERIC: &str = "\
    able above absolutely access actually add added additional address addressed ah allow already \
    always another anything approach area around ask back bad basically below best better big bit \
    both broken bug came change changed changes check clean cleanly code come comes complete \
    completed completely create created current currently date debug different discuss doing done \
    down each easy either else enough error errors even ever every everything fail failed failing \
    fails failure failures fairly far feel few file files final find finished first fix fixed \
    fixes fixing found gets getting github give goes going gone got guess happy hard haven't \
    having help here's hm hmm however i'd i've idea implement implementation implemented \
    including instead integration investigate issue issues items jira kind kinda know last later \
    latest left less like linear little local look looking lot lots made make many maybe mean \
    mind most move need needed needs never new next note nothing often old once open opened \
    option options own part pass passed passes passing perhaps pick place plan point pretty \
    probably problem problems put question questions quick quickly quite rather ready really \
    refactor related remaining remember replied reply request resolve resolved respond rest \
    result results review run running said same saw say second section see seeing seem seems seen \
    shouldn't simple since small something somewhere sorry sort sounds start started step stop \
    stuff successful successfully summary tackle take taking talk task tell there's they're thing \
    things think though thought three through ticket time today together tried try trying two um \
    umm under unit until update updated use used using valid verified wait want wasn't way we'll \
    we've welcome went whatever whether without won't work worked working works wouldn't wrong \
    yet you're";

/// Japanese words for routine with git, such as "commit" and "push". Japanese has no spaces, so
/// they are looked for as substrings.
const JAPANESE_CHORES: [&str; 8] =
    ["コミット", "プッシュ", "マージ", "リベース", "プルリク", "ブランチ", "コンフリクト", "PR"];
/// Japanese and Chinese are taken to have one word for this many characters. Hiragana are not
/// counted, since they mostly spell endings and particles.
const CHARACTERS_PER_WORD: usize = 2;
/// Only this many words at the start of a text are counted, which bounds the cost.
const MAX_JUDGED_WORDS: usize = 60;

/// The list that a word is on. Each variant is named after a constant above.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Chore,
    Check,
    Review,
    Nudge,
    Generic,
}

/// The class of each listed word. A word on two lists gets the class that comes later in `lists`.
static CLASSES: LazyLock<HashMap<&str, Class>> = LazyLock::new(|| {
    let lists = [
        (GENERIC, Class::Generic),
        (NUDGE, Class::Nudge),
        (CHECK, Class::Check),
        (REVIEW, Class::Review),
        (CHORE, Class::Chore),
    ];
    let mut classes = HashMap::with_capacity_and_hasher(512, Default::default());
    for (list, class) in lists {
        classes.extend(list.split(' ').map(|word| (word, class)));
    }
    classes
});

/// How many words of each class a text has.
#[derive(Clone, Copy, Debug, Default)]
pub struct WordCounts {
    /// Words that say what the text is about. "Fix the login tests" has one, "login".
    pub specific: usize,
    /// Words such as "commit" and "push".
    pub chore: usize,
    /// Words such as "build" and "tests".
    pub check: usize,
    /// Words such as "feedback" and "conflict".
    pub review: usize,
    /// Words such as "continue" and "stuck".
    pub nudge: usize,
    /// Words such as "fix" and "problem".
    pub generic: usize,
}

impl WordCounts {
    /// Counts the words at the start of a text. URLs are skipped.
    pub fn of(text: &str) -> Self {
        let mut counts = Self::default();
        let tokens = text.split(|c: char| c.is_whitespace() || "、。，！？—".contains(c));
        for token in tokens.filter(|token| !token.contains("://")).take(MAX_JUDGED_WORDS) {
            counts.add(token.trim_matches(|c: char| !c.is_alphanumeric()));
        }
        counts
    }

    /// Counts one word. Single characters, numbers, hashes, tickets and filler words such as "the"
    /// and "yes" are not counted.
    fn add(&mut self, word: &str) {
        if word.chars().nth(1).is_none() || is_identifier(word) {
            return;
        }
        let mut word = word.to_lowercase();
        if !word.is_ascii() {
            word = word.replace('’', "'");
        }
        match CLASSES.get(word.as_str()) {
            Some(Class::Chore) => self.chore += 1,
            Some(Class::Check) => self.check += 1,
            Some(Class::Review) => self.review += 1,
            Some(Class::Nudge) => self.nudge += 1,
            Some(Class::Generic) => self.generic += 1,
            None if text::is_common(&word) || text::is_assent_word(&word) => {}
            None if word.contains(is_ideograph_or_kana) => self.add_japanese_or_chinese(&word),
            None => self.specific += 1,
        }
    }

    /// Counts a run of text that has no spaces, by estimating how many words it holds. Any Latin
    /// letters in it, other than `PR`, together count as one specific word.
    fn add_japanese_or_chinese(&mut self, run: &str) {
        let mut rest = run.to_uppercase();
        for chore in JAPANESE_CHORES {
            if rest.contains(chore) {
                self.chore += 1;
                rest = rest.replace(chore, "");
            }
        }
        if rest.contains(|c: char| c.is_ascii_alphabetic()) {
            self.specific += 1;
        }
        let characters = rest.chars().filter(|c| is_ideograph_or_kana(*c) && !is_hiragana(*c));
        self.specific += characters.count().div_ceil(CHARACTERS_PER_WORD);
    }

    /// Returns how many words are about git, checks or reviews.
    pub fn routine(&self) -> usize {
        self.chore + self.check + self.review
    }

    /// Returns the number of words in all classes. That leaves out filler such as "the" and "yes".
    pub fn all_but_filler(&self) -> usize {
        self.specific + self.routine() + self.nudge + self.generic
    }

    /// Tells whether the text is mainly about routine with git, checks or reviews. The more
    /// specific words it has, the fewer classes count: checks only with none, and reviews only with
    /// up to two.
    pub fn is_routine(&self) -> bool {
        match self.specific {
            0 => self.routine() > 0,
            // "Commit and push the login fix" is routine, but "Fix the login tests" is not.
            1 | 2 => self.chore + self.review > self.specific,
            _ => self.chore > 2 * self.specific,
        }
    }
}

/// Tells whether a plan's heading or a commit's subject says what the work is. "Add a cart total"
/// does, and "Address review comments" does not.
pub fn names_work(subject: &str) -> bool {
    if is_merge(subject) {
        return false;
    }
    // The type and scope of a conventional commit, such as `fix(cart): `, are not counted.
    let what = match subject.split_once(": ") {
        Some((kind, what)) if !kind.contains(' ') => what,
        _ => subject,
    };
    let words = WordCounts::of(what);
    words.specific > words.chore + words.review
}

/// Tells whether a commit's subject is that of a git merge. "Merge duplicate customers" is not.
pub fn is_merge(subject: &str) -> bool {
    let Some(merged) = subject.strip_prefix("Merge ") else { return false };
    let first = merged.split(' ').next().unwrap_or_default();
    text::is_one_of(first, "branch branches commit pr pull remote-tracking tag")
        || first.contains('/')
        || text::is_default_branch(first)
}

/// Tells whether a text starts with a verb that asks for work, such as "Add".
pub fn starts_with_action(text: &str) -> bool {
    text.split_whitespace().next().is_some_and(|first| text::is_one_of(first, ACTION))
}

/// Tells whether a word is a number (or anything else without letters), a hash or a ticket such as
/// `ENG-142`. These point to a piece of work, but do not say what it is.
fn is_identifier(word: &str) -> bool {
    let is_number = !word.contains(char::is_alphabetic);
    let is_hash = word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_number || is_hash || is_ticket(word)
}

/// Tells whether a word has only a number after its first hyphen, as an issue tracker's id such as
/// `ENG-142` does. `utf-8` counts too.
pub fn is_ticket(word: &str) -> bool {
    word.split_once('-').is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}

fn is_ideograph_or_kana(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

fn is_hiragana(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{309f}')
}
