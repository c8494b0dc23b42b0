//! Tests reading damaged lines, oversized lines and files that are split into parts.

use proptest::prelude::*;

use super::*;

/// Collects the number in each record's field `n`.
impl Sink for Vec<u64> {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [number] = cursor.pick(["n"])?;
        self.extend(number.number());
        Ok(())
    }
}

#[test]
fn intact_records_are_recovered_and_nested_ones_are_not() {
    for (line, numbers, is_intact) in [
        (r#"{"n":1}{"n":2}"#, vec![1, 2], true),
        ("\0\0{\"n\":1}\r", vec![1], true),
        (r#"[{"n":1}, {"n":2}]"#, vec![1, 2], true),
        (r#"{"n":1,"text":"cut {"n":2}"#, vec![2], false),
        (r#"{"n":1,"inner":{"n":9},"te{"n":2}{"n":3"#, vec![2], false),
        ("null", vec![], false),
    ] {
        let mut found = Vec::new();
        assert_eq!(records::feed(line.as_bytes(), &mut found), is_intact, "{line}");
        assert_eq!(found, numbers, "{line}");
    }
}

#[test]
fn an_oversized_line_is_skipped_and_its_neighbours_are_read() {
    let long = io::repeat(b'x').take(MAX_LINE as u64 + 5);
    let input = b"{\"n\":1}\n".chain(long).chain(&b"\n{\"n\":2}"[..]);
    let mut found = Vec::new();
    let damage = LineReader::new(0).read(input, u64::MAX, &mut found).unwrap();
    assert_eq!(found, [1, 2]);
    assert_eq!(damage, Damage { broken: 0, oversized: 1 });
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn reading_in_parts_gives_each_record_once_in_order(
        padding_lens in prop::collection::vec(prop_oneof![0..3usize, 0..9000usize], 1..20),
        parts in 2..8u64,
    ) {
        let mut text = String::new();
        for (n, &padding_len) in padding_lens.iter().enumerate() {
            text += &format!("{{\"n\":{n},\"pad\":\"{}\"}}\n", "x".repeat(padding_len));
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &text).unwrap();
        let (sinks, damage) =
            read_in_parts(file.path(), text.len() as u64, parts, Vec::new).unwrap();
        prop_assert_eq!(sinks.concat(), Vec::from_iter(0..padding_lens.len() as u64));
        prop_assert_eq!(damage, Damage::default());
    }
}
