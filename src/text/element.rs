//! Reads the `<tag name="value">…</tag>` elements in which coding agents wrap text that they add to
//! a conversation. These elements are not XML: nothing inside is escaped, and a closing tag may
//! repeat the attributes.

pub struct Element<'a> {
    pub tag: &'a str,
    /// The unparsed text between the tag's name and its `>`.
    attributes: &'a str,
    /// The trimmed text between the opening and the closing tag.
    pub body: &'a str,
}

impl<'a> Element<'a> {
    /// Returns the element at the very start of `text`, and the text after it. The element ends at
    /// its first closing tag, or at once if it has the form `<tag name="value"/>`. Returns `None`
    /// if `text` starts with no element, or the element is never closed.
    pub fn split(text: &'a str) -> Option<(Self, &'a str)> {
        let tag = opening_tag(text)?;
        let (attributes, rest) = split_at_tag_end(&text["<".len() + tag.len()..])?;
        if attributes.ends_with('/') {
            return Some((Self { tag, attributes, body: "" }, rest));
        }
        let closing = format!("</{tag}");
        let mut ends = rest.match_indices(&closing).map(|(at, _)| at);
        let end = ends.find(|at| rest[at + closing.len()..].starts_with(['>', ' ']))?;
        let (_, after) = rest[end..].split_once('>')?;
        Some((Self { tag, attributes, body: rest[..end].trim() }, after))
    }

    /// Finds the first element with this tag. Returns the text before it, the element, and the text
    /// after it. Returns `None` if the tag never opens, or if that first element is never closed.
    pub fn find(text: &'a str, tag: &str) -> Option<(&'a str, Self, &'a str)> {
        let opening = format!("<{tag}");
        let mut starts = text.match_indices(&opening).map(|(at, _)| at);
        let start = starts.find(|&at| opening_tag(&text[at..]) == Some(tag))?;
        let (element, after) = Self::split(&text[start..])?;
        Some((&text[..start], element, after))
    }

    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        let mut pieces = self.attributes.split('"');
        loop {
            let key = pieces.next()?;
            let value = pieces.next()?;
            if key.trim().strip_suffix('=') == Some(name) {
                return Some(value);
            }
        }
    }

    /// Returns the attribute called `name`, or else the body of the inner element with that tag.
    pub fn field(&self, name: &str) -> Option<&'a str> {
        if let Some(value) = self.attribute(name) {
            return Some(value);
        }
        let (_, inner, _) = Self::find(self.body, name)?;
        Some(inner.body)
    }
}

/// Splits a text around its first `>` that stands outside quotes.
fn split_at_tag_end(text: &str) -> Option<(&str, &str)> {
    let mut is_quoted = false;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'>' if !is_quoted => return Some((&text[..at], &text[at + 1..])),
            _ => {}
        }
    }
    None
}

/// Returns the name of the tag that `text` opens with.
pub fn opening_tag(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('<').filter(|rest| rest.starts_with(char::is_alphabetic))?;
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_')?;
    if rest[end..].starts_with(['>', ' ', '\n']) { Some(&rest[..end]) } else { None }
}

/// Skips the elements at the start of `text`, and returns the rest. An element is skipped only if
/// the rest of its last line is blank or starts with `<`. So `<b>This</b> is bold` is returned
/// whole.
pub fn after_elements(mut text: &str) -> &str {
    while let Some((_, rest)) = Element::split(text)
        && rest.lines().next().is_none_or(|line| line.trim().is_empty() || line.starts_with('<'))
    {
        text = rest.trim_start();
    }
    text
}

/// Removes each leading placeholder such as `[Image #1]`, which an agent puts where the user pasted
/// an image.
pub fn without_image_references(text: &str) -> &str {
    let mut rest = text.trim_start();
    while let Some((_, after)) = rest.strip_prefix("[Image #").and_then(|r| r.split_once(']')) {
        rest = after.trim_start();
    }
    rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_an_attribute_or_an_inner_element() {
        for text in [
            "<beat from-id=\"x\" id=\"a > b\"/> rest",
            "<beat\n  id=\"a > b\">body</beat id=\"1\"> rest",
            "<beat><idle/><id> a > b </id></beater></beat> rest",
        ] {
            let (element, rest) = Element::split(text).unwrap();
            assert_eq!((element.field("id"), rest), (Some("a > b"), " rest"), "{text}");
        }
    }

    #[test]
    fn only_whole_lines_of_closed_elements_are_skipped() {
        for (text, rest) in [
            ("<a>1</a><b x=\"y\">\n2\n</b>\n\nWords", "Words"),
            ("<a>1</a>", ""),
            ("<b>This</b> is bold", "<b>This</b> is bold"),
            ("<div> is never closed", "<div> is never closed"),
        ] {
            assert_eq!(after_elements(text), rest);
        }
    }
}
