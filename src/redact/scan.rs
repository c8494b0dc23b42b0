//! One pass over a text for the literals that hint at a secret. Only what they point at is examined.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::Secret;
use super::named::{self, Name, Noun};
use super::rules::{self, Clue, Match, Rule};

enum Meaning {
    Clue(&'static Rule, Clue),
    Noun(&'static Noun),
}

struct Prefilter {
    /// In lower case.
    searcher: AhoCorasick,
    /// One for each of the searcher's literals.
    meanings: Vec<Meaning>,
}

static PREFILTER: LazyLock<Prefilter> = LazyLock::new(|| {
    let clues = rules::all()
        .flat_map(|rule| rule.clues().map(move |clue| (clue.literal, Meaning::Clue(rule, clue))));
    let nouns = named::spellings().map(|(spelling, noun)| (spelling, Meaning::Noun(noun)));
    let (literals, meanings): (Vec<_>, _) = clues.chain(nouns).unzip();
    // A DFA would take longer to build than most sessions take to scan.
    let searcher = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .dense_depth(2)
        .prefilter(false)
        .build(literals.into_iter().map(str::to_ascii_lowercase))
        .expect("a few hundred short literals are within every limit");
    Prefilter { searcher, meanings }
});

/// What the prefilter found in a text.
#[derive(Default)]
pub struct Hints {
    rules: Vec<&'static Rule>,
    pub names: Vec<Name>,
}

impl Hints {
    pub fn in_text(text: &str) -> Self {
        let mut hints = Self::default();
        for hit in PREFILTER.searcher.find_overlapping_iter(&text.to_ascii_lowercase()) {
            match PREFILTER.meanings[hit.pattern()] {
                Meaning::Clue(rule, clue) => {
                    if !hints.suggests(rule) && rule.is_worth_running(clue, text, hit.start()) {
                        hints.rules.push(rule);
                    }
                }
                Meaning::Noun(noun) => hints.names.extend(Name::around(text, hit.range(), noun)),
            }
        }
        hints
    }

    fn suggests(&self, rule: &Rule) -> bool {
        self.rules.iter().any(|&suggested| std::ptr::eq(suggested, rule))
    }
}

/// The most specific come first: providers' tokens, then other rules, then named values.
pub fn secrets(text: &str) -> Vec<Secret> {
    let hints = Hints::in_text(text);
    let (mut secrets, mut places) = (Vec::new(), BTreeSet::new());
    for rule in rules::all().filter(|rule| hints.suggests(rule)) {
        let found = rule.find(text);
        if rule.secret != Match::Token {
            places.extend(found.iter().map(|secret| secret.range.start));
        }
        secrets.extend(found);
    }
    // A rule knows better where a value ends: in `token:abc@host/path`, the host is no secret.
    let named = named::find(text, hints.names).into_iter();
    secrets.extend(named.filter(|secret| places.range(secret.range.clone()).next().is_none()));
    secrets
}
