//! Lists the words that say little: assents such as "yes" and "thanks", and very common words.
//!
//! The lists are English and Japanese. `note::summary` uses them to skip text that says nothing.

use std::sync::LazyLock;

use foldhash::HashSet;

/// The words that make up short replies which agree, greet or thank, such as "looks good, thanks".
const ASSENT_LIST: &str = "\
    agreed ahead all alright and approved awesome both carry continue cool correct do done \
    excellent exactly fine go good great hello hey hi it k keep going let's lets lgtm looks nice \
    now oh ok okay on perfect please pls proceed right so sounds sure thank thanks that that's \
    them then these this those thx too ty well y ya yea yeah yep yes you yup \
    はい うん ええ お願いします おねがいします お願い 続けて 続けてください 進めて 進めてください どうぞ 了解 \
    了解です ありがとう ありがとうございます こんにちは いいよ いいです それで それでお願いします 完璧です";

/// Stop words, which are so common that they tell nothing about a text's topic.
const COMMON_LIST: &str = "\
    a about after again all also am an and any are as at be because been before being but by can \
    can't could did didn't do does doesn't don't for from get had has have he her here him his \
    how i i'd i'll i'm if in into is isn't it it's its just let may me might more much must my no \
    nope not of off on one only or other our out over she should so some such than that the their \
    there they this to up us very was we we're were what what's when where which while who why \
    will with would you your いいえ";

static ASSENT_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| ASSENT_LIST.split(' ').collect());
static COMMON_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| COMMON_LIST.split(' ').collect());

/// Tells whether every word of a text is in `ASSENT_LIST`, as in "Yes, go ahead!". A text without
/// words counts too.
pub fn is_assent(text: &str) -> bool {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'' && c != '’');
    words
        .filter(|word| !word.is_empty())
        .all(|word| is_assent_word(&word.to_lowercase().replace('’', "'")))
}

/// Tells whether a word, which must be in lower case, is in `ASSENT_LIST`.
pub fn is_assent_word(word: &str) -> bool {
    ASSENT_WORDS.contains(word)
}

/// Tells whether a word in lower case is too common to tell one text from another.
pub fn is_common(word: &str) -> bool {
    COMMON_WORDS.contains(word)
}

#[cfg(test)]
#[test]
fn an_assent_says_no_more_than_yes() {
    assert!(is_assent("Yes, go ahead!") && is_assent("はい"));
    assert!(!is_assent("no") && !is_assent("why?"));
}
