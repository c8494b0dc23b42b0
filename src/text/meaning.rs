//! Tells informative text from filler such as "yes, go on" or "Let me look".
//!
//! Word lists decide, in English and Japanese. Text in any other language counts as informative.

use std::sync::LazyLock;

use foldhash::HashSet;

/// Words that agree, greet, thank or ask for a routine step.
const ASSENT: &str = "\
    agreed ahead all alright and approved awesome both carry continue cool correct do done \
    excellent exactly fine go good great hello hey hi it k keep going let's lets lgtm looks nice \
    now oh ok okay on perfect please pls proceed right so sounds sure thank thanks that that's \
    them then these this those thx too ty well y ya yea yeah yep yes you yup \
    はい うん ええ お願いします おねがいします お願い 続けて 続けてください 進めて 進めてください どうぞ 了解 \
    了解です ありがとう ありがとうございます こんにちは いいよ いいです それで それでお願いします 完璧です";

/// Words that nearly every text has.
const COMMON: &str = "\
    a about after again all also am an and any are as at be because been before being but by can \
    can't could did didn't do does doesn't don't for from get had has have he her here him his \
    how i i'd i'll i'm if in into is isn't it it's its just let may me might more much must my no \
    nope not of off on one only or other our out over she should so some such than that the their \
    there they this to up us very was we we're were what what's when where which while who why \
    will with would you your いいえ";

/// Words of routine requests, which do not tell one session from another.
const ROUTINE: &str =
    "changes check commit discuss look pr push resume retry see stop take test testing try wait";

/// How a sentence opens that only announces the next step.
const ANNOUNCEMENTS: [&str; 9] = [
    "let me ",
    "let's ",
    "i'll ",
    "i will ",
    "i'm going to ",
    "i need to ",
    "i should ",
    "i'm now ",
    "time to ",
];
/// How a short sentence opens that only says that something has dawned, or flatters the question.
const REACTIONS: [&str; 12] = [
    "i see the ",
    "i understand",
    "i think i see",
    "i think i understand",
    "i found the ",
    "got it",
    "good catch",
    "good point",
    "good question",
    "great question",
    "you're absolutely right",
    "you raise a ",
];
const LONGEST_REACTION: usize = 40;
/// How a line opens that only points to the list below it.
const SIGNPOSTS: [&str; 4] = ["here's ", "here is ", "here are ", "summary"];
/// Words that may come before such an opening.
const LEAD_INS: &str = "actually also and but finally first good great next now ok okay so then";

type Words = LazyLock<HashSet<&'static str>>;
static ASSENT_WORDS: Words = LazyLock::new(|| ASSENT.split(' ').collect());
static COMMON_WORDS: Words = LazyLock::new(|| COMMON.split(' ').collect());

/// Whether a text has no more to say than "yes, go on".
pub fn is_assent(text: &str) -> bool {
    words(text).all(|word| ASSENT_WORDS.contains(&*word))
}

/// Tells whether a word in lower case agrees, greets or thanks.
pub fn is_assent_word(word: &str) -> bool {
    ASSENT_WORDS.contains(word)
}

/// Whether a word in lower case is too common to tell one text from another.
pub fn is_common(word: &str) -> bool {
    COMMON_WORDS.contains(word)
}

/// Whether a text has at least this many words that tell what it is about.
pub fn has_content(text: &str, at_least: usize) -> bool {
    let without_urls = text.split_whitespace().filter(|token| !token.contains("://"));
    let content = without_urls.flat_map(words).filter(|word| {
        word.chars().filter(|c| c.is_alphabetic()).count() > 1
            && !ASSENT_WORDS.contains(&**word)
            && !COMMON_WORDS.contains(&**word)
            && !super::is_one_of(word, ROUTINE)
    });
    // Japanese and Chinese have no spaces, and about three characters to a word.
    let count = |word: String| word.chars().filter(|c| *c >= '\u{3040}').count().div_ceil(3).max(1);
    content.flat_map(|word| 0..count(word)).take(at_least).count() == at_least
}

/// Whether a sentence only exclaims ("Perfect!"), reacts ("Got it.") or announces the next step.
pub fn is_narration(sentence: &str) -> bool {
    let start = &sentence[..sentence.floor_char_boundary(64)];
    let start = start.to_lowercase().replace('’', "'");
    let mut rest = &*start;
    while let Some((word, after)) = rest.split_once(' ')
        && super::is_one_of(word.trim_end_matches(','), LEAD_INS)
    {
        rest = after;
    }
    let announces = ANNOUNCEMENTS.iter().any(|opening| rest.starts_with(opening));
    let reacts = sentence.len() <= LONGEST_REACTION
        && !sentence.contains([':', '`', '—', '-'])
        && REACTIONS.iter().any(|opening| start.starts_with(opening) || rest.starts_with(opening));
    reacts
        || (announces && !rest.starts_with("let me know"))
        || (start.starts_with("now ") && (rest.starts_with("i have ") || sentence.ends_with(':')))
        || (sentence.ends_with(':') && SIGNPOSTS.iter().any(|opening| rest.starts_with(opening)))
        || (sentence.ends_with('!') && is_assent(sentence))
        || ["してみます。", "ていきます。", "ましょう。", "確認します。"]
            .iter()
            .any(|ending| sentence.ends_with(ending))
}

/// The sentences of one line, each with its closing mark.
pub fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line.trim();
    std::iter::from_fn(move || {
        let mut in_code = false;
        let end = rest.char_indices().find_map(|(at, c)| {
            let end = at + c.len_utf8();
            in_code ^= c == '`';
            let closes = matches!(c, '。' | '！' | '？')
                || (matches!(c, '.' | '!' | '?')
                    && rest[end..].starts_with(' ')
                    && !["e.g.", "i.e.", "vs."].iter().any(|short| rest[..end].ends_with(short)));
            (closes && !in_code).then_some(end)
        });
        let (sentence, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after.trim_start();
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'' && c != '’');
    words.filter(|word| !word.is_empty()).map(|word| word.to_lowercase().replace('’', "'"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_talk_has_no_content() {
        for text in ["hi", "181", "yes and yes", "https://example.com/a", "Commit it.", "はい"] {
            assert!(!has_content(text, 1), "{text}");
        }
        for text in ["Fix the login", "why is CI red?", "在庫を直して", "Behebe den Fehler"] {
            assert!(has_content(text, 1), "{text}");
        }
        assert!(is_assent("Yes, go ahead!") && !is_assent("no") && !is_assent("why?"));
    }

    #[test]
    fn narration_announces_or_cheers() {
        for sentence in ["Let me look.", "Now I’ll run it.", "Perfect!", "Now the tests:"] {
            assert!(is_narration(sentence), "{sentence}");
        }
        for sentence in ["Let me know if it fails.", "Now it retries twice.", "It was the lock!"] {
            assert!(!is_narration(sentence), "{sentence}");
        }
    }

    #[test]
    fn a_sentence_does_not_end_in_code_or_a_file_name() {
        let found: Vec<_> = sentences("See `a. b` in a.rs, e.g. twice. Done! 直した。次").collect();
        assert_eq!(found, ["See `a. b` in a.rs, e.g. twice.", "Done!", "直した。", "次"]);
    }
}
