//! Keeps a command's output within `--max-bytes` by leaving out whole items, such as search hits.

use anstream::adapter::strip_str;

use crate::text;

/// Output that has been cut down to the size limit.
pub struct Fitted {
    pub text: String,
    /// How many items `text` holds.
    pub kept: usize,
}

/// Renders as many of `count` items as fit in `max_bytes`, or all of them if that is `None`.
///
/// `render(kept)` returns the whole output with only the `kept` most relevant items, including any
/// [`notice`] about the others. If not even one item fits, the result is `render(0)`, whatever its
/// size.
pub fn fit(max_bytes: Option<usize>, count: usize, render: impl Fn(usize) -> String) -> Fitted {
    let whole = Fitted { text: render(count), kept: count };
    let Some(max_bytes) = max_bytes else { return whole };
    if printed_len(&whole.text) <= max_bytes {
        return whole;
    }
    // This is a binary search: `best.kept` is 0 or a number of items that fit, and `too_many` items
    // do not fit.
    let mut best = Fitted { text: render(0), kept: 0 };
    let mut too_many = count;
    while best.kept + 1 < too_many {
        let kept = best.kept.midpoint(too_many);
        let text = render(kept);
        if printed_len(&text) <= max_bytes {
            best = Fitted { text, kept };
        } else {
            too_many = kept;
        }
    }
    best
}

/// Says how many items were left out, and how to get them. `noun` names one item, such as "hit".
pub fn notice(left_out: usize, noun: &str) -> String {
    format!("{} left out; a larger --max-bytes shows more", text::count(left_out, noun))
}

/// Counts the bytes of the text and its final line end. The escape codes for colours and links do
/// not count.
fn printed_len(text: &str) -> usize {
    let visible: usize = strip_str(text).map(str::len).sum();
    visible + 1
}

#[cfg(test)]
#[test]
fn the_most_items_that_fit_are_kept() {
    for (max_bytes, kept) in [(None, 9), (Some(37), 9), (Some(36), 8), (Some(5), 1), (Some(4), 0)] {
        let fitted = fit(max_bytes, 9, |kept| "\x1b[1mitem\x1b[0m".repeat(kept));
        assert_eq!(fitted.kept, kept, "{max_bytes:?}");
    }
}
