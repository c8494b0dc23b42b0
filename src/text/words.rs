//! Word lists and plurals.

/// Whether `list`, which has a space between its words, holds this one in any ASCII case.
pub fn is_one_of(word: &str, list: &str) -> bool {
    list.as_bytes().split(|&b| b == b' ').any(|listed| word.as_bytes().eq_ignore_ascii_case(listed))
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
