//! Tests which texts are masked and which are left alone.
//!
//! A form is a text with `{secret}` where a value goes. In a value's template, `{16}` stands for 16
//! random letters and digits, `{x16}` for hex digits, `{A16}` for capitals and digits, and `{d16}`
//! for digits. Every fake token is generated at run time, so that no scanner flags the repository.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::{Captures, Regex};

use super::hints::Hints;
use super::named::syntax::{Context, SYNTAXES};
use super::rules::Capture;
use super::value::Strength;
use super::*;
use crate::session::{Edit, Event, Kind, Project, Session, ToolCall};

const LETTERS_AND_DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
/// What stands for the value in a form.
const SECRET: &str = "{secret}";
/// Each template is filled in with this many random seeds.
const SEEDS: u64 = 12;
/// Templates of two generated passwords, and of two such as people choose.
const PASSWORDS: [&str; 4] = ["{16}", "k{6}#{5}!{6}", "Walnut{d4}!", "heronlamp{d3}"];
/// All of `PASSWORDS` but the last, which has only lower-case letters and digits.
const STRONG_PASSWORDS: &[&str] = PASSWORDS.split_at(3).0;
const TOKENS: [&str; 3] = ["{40}", "{x32}", "{x8}-{x4}-{x4}-{x4}-{x12}"];

/// Replaces `{20}` and the like in a template with random characters.
fn generate(template: &str, seed: u64) -> String {
    static GAP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([xAd]?)([0-9]+)\}").unwrap());
    let mut rng = Rng::with_seed(seed);
    GAP.replace_all(template, |gap: &Captures<'_>| fill_gap(gap, &mut rng)).into_owned()
}

/// Returns the random characters for one gap such as `{x20}`.
fn fill_gap(gap: &Captures<'_>, rng: &mut Rng) -> String {
    let alphabet = match &gap[1] {
        "x" => "0123456789abcdef",
        "A" => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
        "d" => "0123456789",
        _ => LETTERS_AND_DIGITS,
    };
    let len: usize = gap[2].parse().unwrap();
    (0..len).map(|_| char::from(rng.choice(alphabet.bytes()).unwrap())).collect()
}

fn redactor() -> Redactor {
    Redactor::default().switched_on()
}

fn clean(text: &str) -> String {
    let mut text = text.to_owned();
    redactor().clean(&mut text);
    text
}

/// Returns the lines of a test data file's content, without its `# ` comments. `⏎` becomes a line
/// end.
fn forms(file: &str) -> impl Iterator<Item = String> {
    file.lines().filter(|line| !line.starts_with("# ")).map(|line| line.replace('⏎', "\n"))
}

/// Asserts that each of `values`, put into each form, is masked, and that the rest of the form
/// stays.
fn assert_masked(forms: impl Iterator<Item = String>, values: &[&str]) {
    let faults: Vec<_> = forms.filter_map(|form| first_wrong_result(&form, values)).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Puts each value into the form, and returns the first redacted text that is not the form with a
/// mask in the value's place.
fn first_wrong_result(form: &str, values: &[&str]) -> Option<String> {
    let (before, after) = form.split_once(SECRET).unwrap();
    let values = values.iter().flat_map(|value| (0..SEEDS).map(|seed| generate(value, seed)));
    values.map(|value| clean(&format!("{before}{value}{after}"))).find(|cleaned| {
        let middle = cleaned.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        !middle.is_some_and(|middle| middle.starts_with('⟨') && middle.ends_with('⟩'))
    })
}

#[test]
fn each_rule_finds_the_secret_in_its_example() {
    for (index, rule) in rules::all().enumerate() {
        for seed in 0..SEEDS {
            let example = generate(&rule.example.replace(SECRET, PASSWORDS[0]), seed);
            assert!(!rules::find(index, &example).is_empty(), "the pattern misses {example}");
            let cleaned = clean(&example);
            assert!(cleaned.contains(&format!("⟨redacted: {}⟩", rule.kind)), "{cleaned}");
        }
    }
    for rule in rules::all().filter(|rule| rule.example.contains(SECRET)) {
        let is_strict =
            matches!(rule.capture, Capture::Value(Strength::Strong) | Capture::Strings(_));
        let passwords = if is_strict { STRONG_PASSWORDS } else { &PASSWORDS };
        assert_masked([rule.example.to_owned()].into_iter(), passwords);
    }
}

#[test]
fn each_token_format_is_masked_whole_also_inside_japanese_text() {
    for rule in rules::all().filter(|rule| rule.capture == Capture::Token) {
        let token = generate(rule.example, 1);
        let mask = format!("⟨redacted: {}⟩", rule.kind);
        for form in [
            "{secret}",
            "鍵は{secret}です",
            r"a\n{secret} b",
            "TOKEN={secret}.",
            "q=a%20{secret}&b",
        ] {
            assert_eq!(clean(&form.replace(SECRET, &token)), form.replace(SECRET, &mask));
        }
    }
}

#[test]
fn each_syntax_matches_its_example_and_the_value_is_masked() {
    for syntax in SYNTAXES {
        let (before, _) = syntax.example.split_once(SECRET).unwrap();
        let names = Hints::in_text(before).names;
        assert!(
            names.iter().any(|name| Context::new(before, name, before.len()).matches(syntax)),
            "{}",
            syntax.example
        );
    }
    assert_masked(SYNTAXES.iter().map(|syntax| syntax.example.to_owned()), STRONG_PASSWORDS);
}

#[test]
fn passwords_are_masked_in_every_form() {
    assert_masked(forms(include_str!("../../testdata/secrets/passwords.txt")), &PASSWORDS);
    let strict_forms = forms(include_str!("../../testdata/secrets/strong-passwords.txt"));
    assert_masked(strict_forms, STRONG_PASSWORDS);
}

#[test]
fn tokens_are_masked_in_every_form() {
    assert_masked(forms(include_str!("../../testdata/secrets/tokens.txt")), &TOKENS);
}

#[test]
fn codes_and_phrases_are_masked_in_every_form() {
    let codes = [
        "The verification code is {secret}.",
        "ADMIN_PIN={secret}",
        "{\"otp\": \"{secret}\"}",
        "Your one-time code: `{secret}`",
        "認証コードは{secret}です",
    ];
    assert_masked(codes.map(str::to_owned).into_iter(), &["7{d5}", "4{d2}1"]);
    let phrases = ["the passphrase is {secret}", "password: {secret}", "my password's {secret} ok"];
    let values = ["walnut-heron-ledger-canyon", "Maple-Otter-Piano-Quartz"];
    assert_masked(phrases.map(str::to_owned).into_iter(), &values);
    let words =
        "anchor bamboo candle change engine forest garlic harbor insect jacket kidney lemon";
    let seeds =
        ["mnemonic: '{secret}'", "My seed phrase is {secret}.", "passphrase = \"{secret}\""];
    assert_masked(seeds.map(str::to_owned).into_iter(), &[&words.replace("change", "cherry")]);
    assert_masked(["MNEMONIC={secret}".to_owned()].into_iter(), &[words]);
}

#[test]
fn an_answer_is_a_secret_only_if_one_was_asked_for() {
    for (request, answer, expected) in [
        ("I need the database password to go on. What is it?", "swordfish", Some("swordfish")),
        (
            "Please paste your API key.",
            " `9f2c4e6a8b0d1f3a5c7e9b2d`\n",
            Some("9f2c4e6a8b0d1f3a5c7e9b2d"),
        ),
        ("sudo is waiting for your password.", "sure, it's heron417 thanks", Some("heron417")),
        ("Password?", "Walnut2931!", Some("Walnut2931!")),
        ("Enter the code from your authenticator app:", "482913", Some("482913")),
        ("パスワードを教えてください。", "heron417です", Some("heron417")),
        ("What is the passphrase?", "maple otter piano quartz", Some("maple otter piano quartz")),
        ("I lack the password for staging. Can you paste it?", "heron417", Some("heron417")),
        ("Which password should I use?", "heron417", Some("heron417")),
        ("What is the password?", "continue", None),
        ("What is the password?", "it is in the vault", None),
        ("What is the password?", "~/secrets/db1.txt", None),
        ("What password library do you want?", "passlib", None),
        ("Should I hash the password with bcrypt or argon2?", "argon2", None),
        ("I reset the password. Which ticket is next?", "ENT-1088", None),
        ("What should hold the token?", "localStorage", None),
        ("What exit code do you see?", "4096", None),
        ("Which commit?", "9f2c4e6a8b0d1f3a5c7e9b2d", None),
    ] {
        let found = asked::find(request, answer).map(|secret| &answer[secret.range]);
        assert_eq!(found, expected, "{request} {answer}");
    }
}

#[test]
fn files_of_secrets_are_told_from_code_and_examples() {
    let secret =
        [".env", "api/.env.local", "prod.env", r"C:\a\server.key", ".vault_pass", "id_rsa"];
    for path in secret.into_iter().chain(["secrets/db", "db_password.txt", "config/secrets.yml"]) {
        assert!(is_secret_file(path), "{path}");
    }
    for path in [".env.example", "id_rsa.pub", "src/secrets.rs", "password.html", "bypass.txt"] {
        assert!(!is_secret_file(path), "{path}");
    }
}

#[test]
fn a_line_that_assigns_to_a_secret_gets_no_hash_whatever_the_value() {
    let off = Redactor::default();
    for line in ["ADMIN_PIN=12", "password: abc", "var apiKey string = x", "db.setPassword('a')"] {
        assert!(off.hides_line(line), "{line}");
    }
    for line in ["if password.is_empty() {", "let key = 1;", "Token::new(1)", "max_tokens = 9"] {
        assert!(!off.hides_line(line), "{line}");
    }
}

#[test]
fn harmless_texts_that_resemble_secrets_are_not_masked() {
    let texts = forms(include_str!("../../testdata/secrets/harmless.txt"));
    let mut false_hits = Vec::new();
    for template in texts {
        let filled = (0..SEEDS).map(|seed| generate(&template, seed));
        let mut results = filled.map(|text| (clean(&text), text));
        false_hits.extend(results.find(|(cleaned, text)| cleaned != text));
    }
    assert!(false_hits.is_empty(), "{false_hits:#?}");
}

#[test]
fn weak_passwords_are_masked_where_they_are_assigned() {
    let passwords =
        ["hunter{d1}", "Tr0ub4dor&{d1}", "SuperSecret{d3}", "Winter_{d4}", "Test@{d4}xyz"];
    let forms =
        ["PASSWORD={secret}", "password: {secret}", "--password {secret}", "DB_PASS={secret}"];
    assert_masked(forms.map(str::to_owned).into_iter(), &passwords);
}

/// Returns the `BEGIN` or `END` line of a private key in PEM format.
fn pem_boundary(which: &str) -> String {
    format!("-----{which} RSA {}-----", "PRIVATE KEY")
}

#[test]
fn a_private_key_is_masked_whether_complete_or_cut_off() {
    let begin = pem_boundary("BEGIN");
    let end = pem_boundary("END");
    let line = generate("{64}", 1);
    for block in [
        format!("{begin}\n{line}\nAb==\n{end}"),
        format!(r"{begin}\n{line}\n{end}"),
        format!("{begin}\n{line}\n{line}"),
        format!("{begin}\nVersion: 2\n\n{line}"),
    ] {
        assert_eq!(
            clean(&format!("Key: {block}\nIs it valid?")),
            "Key: ⟨redacted: private key⟩\nIs it valid?"
        );
    }
    let mention = format!("It starts with {begin} and ends with {end}.");
    assert_eq!(clean(&mention), mention);
}

#[test]
fn an_odd_or_long_value_is_masked_whole() {
    for (form, value, kind) in [
        ("postgres://app:{secret}@db/shop", "ab/{12}", "password"),
        ("password: {secret}\n", "Xk9({12}", "password"),
        ("openai_key = '{secret}'", "{32}", "key"),
        ("aws configure set aws_secret_access_key {secret}", "{40}", "API key"),
        ("SECRET={secret} next", "{5000}", "secret"),
        ("SECRET=\"{secret}\" next", "{5000}", "secret"),
        ("Bearer {secret}.", "{5000}", "bearer token"),
    ] {
        let cleaned = clean(&form.replace(SECRET, &generate(value, 1)));
        assert_eq!(cleaned, form.replace(SECRET, &format!("⟨redacted: {kind}⟩")));
    }
}

#[test]
fn colour_codes_cannot_hide_a_token() {
    assert_eq!(clean(&generate("ghp_\x1b[1m{36}\x1b[0m", 1)), "⟨redacted: GitHub token⟩");
}

/// Builds a session with one event of each of the `kinds`, and redacts it.
fn redacted_session(kinds: impl IntoIterator<Item = Kind>) -> Redacted {
    let events =
        kinds.into_iter().map(|kind| Event { position: 0, time: None, rewound: false, kind });
    let session = Session { events: events.collect(), ..Session::default() };
    redactor().session(session, Project::default())
}

#[test]
fn an_edits_lines_are_blank_where_they_held_a_secret() {
    let password = generate("{16}", 1);
    let key_line = generate("{64}", 2);
    let begin = pem_boundary("BEGIN");
    let end = pem_boundary("END");
    let added = format!("one\nopen({password})\n{begin}\n{key_line}\nAb==\n{end}\ntwo\n");
    let side_effects = vec![Edit { added, ..Edit::default() }];
    let redacted = redacted_session([
        Kind::Tool(Box::new(ToolCall { side_effects, ..ToolCall::default() })),
        Kind::Reply(format!("The password is {password}.")),
    ]);
    let Kind::Tool(call) = &redacted.session().events[0].kind else { panic!("no tool call") };
    assert_eq!(call.side_effects[0].added, "one\n\n\n\n\n\ntwo\n");
}

#[test]
fn scrubbing_uses_the_sessions_values_and_changes_nothing_else() {
    let password = generate("{6}_{6}#{6}", 1);
    let token = generate("{36}", 2);
    let redacted = redacted_session([Kind::Reply(format!("DB_PASSWORD={password}"))]);
    let escaped = password.replace('_', r"\_").replace('#', r"\#");
    let mut note =
        format!("title: {password}\r\n\x1b\\*a {escaped}\\* `{password}` ghp\\_{token}\r\n");
    redacted.scrubber().scrub(&mut note);
    let mask = "⟨redacted: password⟩";
    assert_eq!(
        note,
        format!("title: {mask}\r\n\x1b\\*a {mask}\\* `{mask}` ⟨redacted: GitHub token⟩\r\n")
    );
}

#[test]
fn scrubbing_twice_is_scrubbing_once_whatever_the_text() {
    let examples =
        rules::all().map(|rule| rule.example).chain(SYNTAXES.iter().map(|syntax| syntax.example));
    let mut pieces: Vec<_> = examples.flat_map(|example| example.split_inclusive(' ')).collect();
    pieces.extend(["\n", "\r\n", "\\", "\"", "é", "⟨redacted: ", "⟩", "⟨redacted: token⟩"]);
    // This pattern also matches a mask.
    let redactor =
        Redactor { patterns: vec![TextPattern::parse("^red|acted").unwrap()], ..redactor() };
    let redacted = redactor.session(Session::default(), Project::default());
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let template: String = (0..8).map(|_| *rng.choice(&pieces).unwrap()).collect();
        let mut once = generate(&template.replace(SECRET, "{16}"), seed);
        redacted.scrubber().scrub(&mut once);
        let mut twice = once.clone();
        redacted.scrubber().scrub(&mut twice);
        assert_eq!(twice, once, "{template}");
    }
}
