//! Word lists and plurals.

/// Tells whether `list`, which has a space between its words, holds this one in any ASCII case.
pub fn is_one_of(word: &str, list: &str) -> bool {
    let Some(first) = word.bytes().next() else { return false };
    let list = list.as_bytes();
    for at in memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), list) {
        if at > 0 && list[at - 1] != b' ' {
            continue;
        }
        let listed = list[at..].split(|&byte| byte == b' ').next().unwrap_or_default();
        if listed.eq_ignore_ascii_case(word.as_bytes()) {
            return true;
        }
    }
    false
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
