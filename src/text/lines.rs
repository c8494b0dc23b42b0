//! Splits long texts into lines, several times as fast as `str::split_inclusive`.

/// Returns each line with its `\n`. A last line that has no `\n` is returned too.
pub fn whole_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = text;
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let len = memchr::memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |at| at + 1);
        let (line, after) = rest.split_at(len);
        rest = after;
        Some(line)
    })
}
