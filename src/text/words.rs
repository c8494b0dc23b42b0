//! Word lists and plurals.

/// Tells whether `list`, which has a space between its words, holds this one in any ASCII case.
pub fn is_one_of(word: &str, list: &str) -> bool {
    let (word, list) = (word.as_bytes(), list.as_bytes());
    may_be_listed(word, list)
        && list.split(|&byte| byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Rules out most words quickly, by their first and last letters.
fn may_be_listed(word: &[u8], list: &[u8]) -> bool {
    let (Some(&first), Some(&last)) = (word.first(), word.last()) else { return false };
    if list.len() < word.len() {
        return false;
    }
    let mut found = is_alike(list[0], first) && is_alike(list[word.len() - 1], last);
    // Without an early exit this loop is vectorised.
    for ((&before, &start), &end) in list.iter().zip(&list[1..]).zip(&list[word.len()..]) {
        found |= (before == b' ') & is_alike(start, first) & is_alike(end, last);
    }
    found
}

/// The two cases of a letter differ only in bit 5.
fn is_alike(a: u8, b: u8) -> bool {
    a | 0x20 == b | 0x20
}

/// Tells whether a branch is a shared one such as `main`, whose name says nothing about the work.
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
