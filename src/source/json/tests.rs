//! Checks the JSON reader against serde_json, and on damaged or non-standard input.

use proptest::prelude::*;
use serde_json::Value;

use super::*;

fn any_json() -> impl Strategy<Value = Value> {
    let text = r#"[an"\\/{}\[\],: \n\té🙂]{0,150}"#;
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<u64>().prop_map(Value::from),
        text.prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 40, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((text, inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

/// Converts a value to serde_json's type, using only our own reader.
fn rebuild(json: Json) -> Value {
    match json.raw()[0] {
        b'{' => json.entries().into_iter().map(|(key, value)| (key, rebuild(value))).collect(),
        b'[' => json.items().into_iter().map(rebuild).collect(),
        b'"' => json.string().into(),
        b't' | b'f' => json.is_true().into(),
        _ => json.number().into(),
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn it_reads_what_serde_json_reads_whatever_the_spacing(value in any_json()) {
        let escaped = value.to_string().replace('é', r"\u00e9").replace('🙂', r"\ud83d\ude42");
        for text in [value.to_string(), format!("{value:#}"), escaped] {
            prop_assert_eq!(&rebuild(Json::parse(text.as_bytes())), &value);
        }
    }

    #[test]
    fn a_truncated_record_is_malformed(value in any_json(), cut: prop::sample::Index) {
        let text = serde_json::json!({ "record": value }).to_string().into_bytes();
        prop_assert!(Cursor::new(&text[..cut.index(text.len())]).skip().is_err());
    }
}

#[test]
fn a_lone_surrogate_becomes_one_replacement_character() {
    assert_eq!(Json::parse(br#""a\ud83d b""#).string(), "a\u{fffd} b");
}

#[test]
fn an_integer_may_be_quoted_or_end_in_point_zero() {
    let numbers =
        ["120", "120.0", "\"120\"", "1.5"].map(|text| Json::parse(text.as_bytes()).number());
    assert_eq!(numbers, [Some(120), Some(120), Some(120), None]);
}

#[test]
fn nan_and_infinity_leave_the_other_fields_readable() {
    let record = Json::parse(br#"{"a": NaN, "b": [Infinity, -Infinity], "c": 1}"#);
    assert_eq!(record.pick(["a", "c"]).map(Json::number), [None, Some(1)]);
}
