//! Looks words up in short lists, and formats counts and alternatives in English.

/// Tells whether `word` is in `list`, ignoring ASCII case. `list` has a space between its words.
pub fn is_one_of(word: &str, list: &str) -> bool {
    let (word, list) = (word.as_bytes(), list.as_bytes());
    may_be_listed(word, list)
        && list.split(|&byte| byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// A quick test that rules out most words by their first and last bytes. `false` means that `word`
/// is not in `list`, and `true` means that it may be.
fn may_be_listed(word: &[u8], list: &[u8]) -> bool {
    let (Some(&first), Some(&last)) = (word.first(), word.last()) else { return false };
    if list.len() < word.len() {
        return false;
    }
    let mut found =
        may_be_same_letter(list[0], first) && may_be_same_letter(list[word.len() - 1], last);
    // Without an early exit this loop is vectorised.
    for ((&before, &start), &end) in list.iter().zip(&list[1..]).zip(&list[word.len()..]) {
        found |=
            (before == b' ') & may_be_same_letter(start, first) & may_be_same_letter(end, last);
    }
    found
}

/// Compares two bytes without bit 5, the only bit in which an ASCII letter's two cases differ. Some
/// other pairs, such as `[` and `{`, also compare equal, which is harmless in a quick test.
fn may_be_same_letter(a: u8, b: u8) -> bool {
    a | 0x20 == b | 0x20
}

/// Tells whether a git branch is `HEAD` or has a conventional name such as `main`. Such a name says
/// nothing about what was done on it.
pub fn is_default_branch(name: &str) -> bool {
    is_one_of(name, "main master trunk develop dev HEAD")
}

/// Returns a number with its noun: "1 line", "2 lines".
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// Lists alternatives: "a", "a or b", "a, b or c".
pub fn any_of(items: &[impl AsRef<str>]) -> String {
    let mut items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last.to_owned() } else { format!("{} or {last}", items.join(", ")) }
}
