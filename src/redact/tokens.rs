//! Tokens that their provider's prefix gives away.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::{Secret, literal};

/// A kind, the literals that such a token starts with, and its whole shape.
type Format = (&'static str, &'static [&'static str], &'static str);

const FORMATS: [Format; 27] = [
    ("Anthropic key", &["sk-ant-"], r"sk-ant-[\w-]{20,}"),
    ("OpenAI key", &["sk-"], r"sk-(?:proj|svcacct|admin|None)-[\w-]{20,}|sk-[[:alnum:]]{32,}"),
    ("OpenRouter key", &["sk-or-"], r"sk-or-v\d-[[:alnum:]]{32,}"),
    (
        "GitHub token",
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        r"gh._[[:alnum:]]{30,}|github_pat_\w{22,}",
    ),
    (
        "GitLab token",
        &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-"],
        r"gl[a-z]+-[\w-]{20,}(?:\.[\w-]+)*",
    ),
    ("AWS key", &["AKIA", "ASIA"], r"[A-Z0-9]{20}\b"),
    (
        "Google key",
        &["AIza", "GOCSPX-", "ya29."],
        r"AIza[\w-]{35,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{20,}(?:\.[\w-]+)*",
    ),
    ("Slack token", &["xox", "xapp-"], r"(?:xox[a-z](?:\.xox[a-z])?|xapp)-[[:alnum:]-]{20,}"),
    (
        "Slack webhook",
        &["hooks.slack.com/"],
        r"hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{24,}",
    ),
    ("Discord webhook", &["discord.com/api/w"], r"discord\.com/api/webhooks/\d+/[\w-]{24,}"),
    (
        "Stripe key",
        &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"],
        r"(?:.k_...._|whsec_)[[:alnum:]]{16,}",
    ),
    ("npm token", &["npm_"], r"npm_[[:alnum:]]{30,}"),
    ("PyPI token", &["pypi-"], r"pypi-Ag[\w-]{30,}|pypi-[\w-]{50,}"),
    ("Hugging Face token", &["hf_"], r"hf_[[:alnum:]]{30,}"),
    ("JWT", &["eyJ"], r"eyJ[\w-]{7,}\.[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]{8,})*"),
    ("SendGrid key", &["SG."], r"SG\.[\w-]{16,}\.[\w-]{24,}"),
    ("Groq key", &["gsk_"], r"gsk_[[:alnum:]]{40,}"),
    ("xAI key", &["xai-"], r"xai-[[:alnum:]]{40,}"),
    ("Perplexity key", &["pplx-"], r"pplx-[[:alnum:]]{40,}"),
    ("Docker token", &["dckr_pat_"], r"dckr_pat_[\w-]{20,}"),
    ("DigitalOcean token", &["dop_v1_"], r"dop_v1_[[:alnum:]]{40,}"),
    ("Shopify token", &["shpat_", "shpss_"], r"shp.._[[:alnum:]]{32,}"),
    ("Supabase key", &["sbp_", "sb_secret_"], r"sbp_[[:alnum:]]{40,}|sb_secret_[\w-]{20,}"),
    ("Linear key", &["lin_api_"], r"lin_api_[[:alnum:]]{32,}"),
    ("Notion token", &["ntn_"], r"ntn_[[:alnum:]]{40,}"),
    ("Vault token", &["hvs."], r"hvs\.[\w-]{24,}"),
    ("age key", &["AGE-SECRET"], r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
];

const SHORTEST: usize = 20;

pub fn prefixes() -> impl Iterator<Item = (&'static str, usize)> {
    FORMATS
        .iter()
        .enumerate()
        .flat_map(|(index, (_, prefixes, _))| prefixes.iter().map(move |p| (*p, index)))
}

/// Tries token formats along one text.
#[derive(Default)]
pub struct Scanner {
    /// Per format, the end of a very long word that it failed on. Retrying would be quadratic.
    gave_up_until: [usize; FORMATS.len()],
}

impl Scanner {
    pub fn find(&mut self, text: &str, start: usize, format: usize) -> Option<Secret> {
        if start < self.gave_up_until[format] || !starts_a_word(&text.as_bytes()[..start]) {
            return None;
        }
        let in_token = |b: &&u8| b.is_ascii_alphanumeric() || b"_-./".contains(b);
        let rest = &text.as_bytes()[start..];
        let word = &rest[..rest.iter().take_while(in_token).count()];
        if word.len() > 4096 {
            self.gave_up_until[format] = start + word.len();
        }
        // Checked first, so that ordinary words never pay for compiling a pattern.
        let end = (word.len() >= SHORTEST).then(|| shape(format).find(word))??.end();
        self.gave_up_until[format] = 0;
        let range = start..start + end;
        (!literal::is_sample_token(&text[range.clone()]))
            .then_some(Secret { range, kind: FORMATS[format].0 })
    }
}

/// Only ASCII counts as part of a word, because Japanese has no spaces. `\n` and `%20` end one.
fn starts_a_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

fn shape(format: usize) -> &'static Regex {
    static COMPILED: [OnceLock<Regex>; FORMATS.len()] = [const { OnceLock::new() }; FORMATS.len()];
    COMPILED[format].get_or_init(|| {
        let pattern = format!("^(?:{})", FORMATS[format].2);
        RegexBuilder::new(&pattern).unicode(false).build().expect("a test compiles every format")
    })
}

#[cfg(test)]
#[test]
fn every_format_compiles() {
    assert!((0..FORMATS.len()).all(|format| !shape(format).is_match(b"")));
}
