//! Word lists and plurals.

/// Whether `list`, which has a space between its words, holds this one in any ASCII case.
pub fn is_one_of(word: &str, list: &str) -> bool {
    let Some(first) = word.bytes().next() else { return false };
    let (list, word) = (list.as_bytes(), word.as_bytes());
    memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), list)
        .filter(|&at| at == 0 || list[at - 1] == b' ')
        .filter_map(|at| list[at..].split(|&b| b == b' ').next())
        .any(|listed| word.eq_ignore_ascii_case(listed))
}

/// Tells whether a branch is one that all work ends up on, whose name says nothing about any of it.
pub fn is_default_branch(name: &str) -> bool {
    is_one_of(name, "main master trunk develop dev HEAD")
}

/// "1 line", "2 lines".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a", "a or b", "a, b or c".
pub fn any_of(items: &[impl AsRef<str>]) -> String {
    match &items.iter().map(AsRef::as_ref).collect::<Vec<_>>()[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        all => all.concat(),
    }
}
