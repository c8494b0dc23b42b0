//! A line of a note as it should read in a terminal.

use crate::note::escape::unescape;

/// The line without its escapes, heading marks, bold marks and hard line break.
pub fn plain_line(line: &str) -> String {
    let line = line.trim_end().trim_end_matches('\\');
    let heading =
        line.strip_prefix("###").and_then(|rest| rest.trim_start_matches('#').strip_prefix(' '));
    unescape(&without_bold(heading.unwrap_or(line)))
}

/// Only a pair that opens a word is bold, so `2**8` and `**/*.rs` stay.
fn without_bold(mut rest: &str) -> String {
    let mut plain = String::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once("**")
        && let Some((bold, tail)) = after.split_once("**")
    {
        plain.push_str(before);
        let opens_a_word = !before.ends_with(|c: char| c.is_ascii_graphic() && c != '(')
            && !bold.starts_with([' ', '/'])
            && !bold.ends_with(' ');
        plain.push_str(if opens_a_word { bold } else { "**" });
        rest = if opens_a_word { tail } else { after };
    }
    plain + rest
}

#[cfg(test)]
#[test]
fn markup_goes_and_code_stays() {
    assert_eq!(plain_line(r"#### **Fixed** a **Vec\<T>** leak\"), "Fixed a Vec<T> leak");
    for line in ["2**8 or 2**9", "`**/*.rs` and `**/*.md`", "f(**a, **b)", "# a comment"] {
        assert_eq!(plain_line(line), line);
    }
}
