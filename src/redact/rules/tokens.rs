//! The table of rules for secret tokens that are recognised by their provider's prefix, such as
//! `ghp_`.

use super::{Capture, Rule};

/// Builds a rule. `kind` is the label in the mask, `⟨redacted: kind⟩`. The regular expression
/// `pattern` matches the whole token, and is run only on a text that has one of the `prefixes`.
///
/// A test checks that the rule matches `example`. There `{20}` stands for 20 random letters and
/// digits, `{x20}` for hex digits, `{A20}` for capitals and digits, and `{d20}` for digits.
const fn token(
    kind: &'static str,
    prefixes: &'static [&'static str],
    pattern: &'static str,
    example: &'static str,
) -> Rule {
    Rule { kind, clues: prefixes, capture: Capture::Token, pattern, example }
}

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    token("Anthropic key", &["sk-ant-"], r"sk-ant-[\w-]{20,}", "sk-ant-api03-{93}AA"),
    token("OpenAI key", &["sk-"], r"sk-(?:proj|svcacct|admin|None)-[\w-]{20,}", "sk-proj-{80}"),
    token("OpenAI key", &["sk-"], r"sk-[[:alnum:]]{32,}", "sk-{48}"),
    token("OpenRouter key", &["sk-or-"], r"sk-or-v\d-[[:alnum:]]{32,}", "sk-or-v1-{x64}"),
    token("Groq key", &["gsk_"], r"gsk_[[:alnum:]]{40,}", "gsk_{52}"),
    token("xAI key", &["xai-"], r"xai-[[:alnum:]]{40,}", "xai-{80}"),
    token("Perplexity key", &["pplx-"], r"pplx-[[:alnum:]]{40,}", "pplx-{48}"),
    token("Hugging Face token", &["hf_"], r"hf_[[:alnum:]]{30,}", "hf_{34}"),
    token("Replicate token", &["r8_"], r"r8_[[:alnum:]]{36,}", "r8_{37}"),
    token("NVIDIA key", &["nvapi-"], r"nvapi-[\w-]{40,}", "nvapi-{64}"),
    token("LangSmith key", &["lsv2_"], r"lsv2_(?:pt|sk)_\w{32,}", "lsv2_pt_{x32}_{x10}"),
    token("Pinecone key", &["pcsk_"], r"pcsk_\w{40,}", "pcsk_{6}_{62}"),
    token("Tavily key", &["tvly-"], r"tvly-(?:[a-z]+-)?[[:alnum:]]{30,}", "tvly-dev-{32}"),
    token("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], r"gh[pousr]_[[:alnum:]]{30,}", "ghp_{36}"),
    token("GitHub token", &["github_pat_"], r"github_pat_\w{22,}", "github_pat_{22}_{59}"),
    token("GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-"], r"gl(?:pat|dt|rt|ptt|cbt)-[\w-]{20,}(?:\.[\w-]+)*", "glpat-{20}"),
    token("Atlassian token", &["ATATT", "ATCTT", "ATBB"], r"AT(?:ATT|CTT|BB)[\w=-]{28,}", "ATATT3x{180}={A8}"),
    token("npm token", &["npm_"], r"npm_[[:alnum:]]{30,}", "npm_{36}"),
    token("PyPI token", &["pypi-"], r"pypi-(?:Ag[\w-]{30,}|[\w-]{50,})", "pypi-Ag{60}"),
    token("RubyGems key", &["rubygems_"], r"rubygems_[[:xdigit:]]{48}", "rubygems_{x48}"),
    token("Docker token", &["dckr_"], r"dckr_[op]at_[\w-]{20,}", "dckr_pat_{27}"),
    token("JFrog key", &["AKCp", "cmVmdGtu"], r"(?:AKCp|cmVmdGtu)[[:alnum:]]{50,}", "AKCp{69}"),
    token("CircleCI token", &["CCIPAT_"], r"CCIPAT_\w{40,}", "CCIPAT_{22}_{x40}"),
    token("Sonar token", &["sqp_", "squ_", "sqa_"], r"sq[pua]_[[:xdigit:]]{40}", "sqp_{x40}"),
    token("AWS key", &["AKIA"], r"AKIA[A-Z0-9]{16}\b", "AKIA{A16}"),
    token("AWS key", &["ABSK", "IQoJb3Jp"], r"(?:ABSK|IQoJb3Jp)[[:alnum:]+/]{100,}=*", "IQoJb3Jp{400}=="),
    token("Google key", &["AIza"], r"AIza[\w-]{35,}", "AIza{35}"),
    token("Google key", &["GOCSPX-"], r"GOCSPX-[\w-]{20,}", "GOCSPX-{28}"),
    token("Google key", &["ya29.", "1//0"], r"(?:ya29\.|1//0)[\w-]{20,}(?:\.[\w-]+)*", "ya29.{120}"),
    token("DigitalOcean token", &["dop_v1_", "doo_v1_"], r"do[po]_v1_[[:alnum:]]{40,}", "dop_v1_{x64}"),
    token("Heroku key", &["HRKU-"], r"HRKU-[\w-]{30,}", "HRKU-{60}"),
    token("Netlify token", &["nfp_"], r"nfp_[[:alnum:]]{36,}", "nfp_{36}"),
    token("Fly token", &["fm2_", "fo1_"], r"(?:fm2|fo1)_[\w+/-]{40,}=*", "fm2_{200}"),
    token("Tailscale key", &["tskey-"], r"tskey-[a-z]+-[\w-]{24,}", "tskey-auth-{12}-{32}"),
    token("Pulumi token", &["pul-"], r"pul-[[:xdigit:]]{40}", "pul-{x40}"),
    token("Databricks token", &["dapi"], r"dapi[[:xdigit:]]{32}(?:-\d)?", "dapi{x32}"),
    token("Supabase key", &["sbp_", "sb_secret_"], r"sbp_[[:alnum:]]{40,}|sb_secret_[\w-]{20,}", "sbp_{x40}"),
    token("PlanetScale token", &["pscale_"], r"pscale_(?:tkn|pw|oauth)_[\w-]{32,}", "pscale_pw_{43}"),
    token("Vault token", &["hvs.", "hvb."], r"hv[sb]\.[\w-]{24,}", "hvs.{90}"),
    token("Doppler token", &["dp.pt.", "dp.st."], r"dp\.[ps]t\.(?:[\w-]+\.)?[[:alnum:]]{40,}", "dp.st.prd.{43}"),
    token("1Password token", &["ops_eyJ"], r"ops_eyJ[\w+/-]{100,}=*", "ops_eyJ{250}"),
    token("age key", &["AGE-SECRET"], r"AGE-SECRET-KEY-1[A-Z0-9]{50,}", "AGE-SECRET-KEY-1{A58}"),
    token("Sentry token", &["sntry"], r"sntry[su]_[\w+/=]{60,}", "sntryu_{x64}"),
    token("Grafana token", &["glsa_", "glc_"], r"gl(?:sa|c)_[\w+/]{32,}=*", "glsa_{32}_{x8}"),
    token("New Relic key", &["NRAK-"], r"NRAK-[A-Z0-9]{27}", "NRAK-{A27}"),
    token("PostHog key", &["phx_"], r"phx_[[:alnum:]]{40,}", "phx_{47}"),
    token("Postman key", &["PMAK-"], r"PMAK-[[:xdigit:]-]{50,}", "PMAK-{x24}-{x34}"),
    token("Slack token", &["xox", "xapp-"], r"(?:xox[a-z](?:\.xox[a-z])?|xapp)-[[:alnum:]-]{20,}", "xoxb-{d12}-{24}"),
    token("Slack webhook", &["hooks.slack."], r"hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{24,}", "hooks.slack.com/services/T{A8}/B{A8}/{24}"),
    token("Discord webhook", &["discord.com/", "discordapp."], r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{24,}", "discord.com/api/webhooks/{d18}/{68}"),
    token("Linear key", &["lin_api_"], r"lin_api_[[:alnum:]]{32,}", "lin_api_{40}"),
    token("Notion token", &["ntn_", "secret_"], r"ntn_[[:alnum:]]{40,}|secret_[[:alnum:]]{43}\b", "ntn_{46}"),
    token("Figma token", &["figd_"], r"figd_[\w-]{38,}", "figd_{40}"),
    token("Stripe key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], r"(?:[sr]k_(?:live|test)_|whsec_)[[:alnum:]]{16,}", "sk_live_{24}"),
    token("Square token", &["sq0"], r"sq0(?:atp|csp)-[\w-]{22,}", "sq0csp-{43}"),
    token("Shopify token", &["shpat_", "shpss_", "shpca_"], r"shp(?:at|ss|ca)_[[:alnum:]]{32,}", "shpat_{x32}"),
    token("SendGrid key", &["SG."], r"SG\.[\w-]{16,}\.[\w-]{24,}", "SG.{22}.{43}"),
    token("Brevo key", &["xkeysib-"], r"xkeysib-[\w-]{64,}", "xkeysib-{x64}-{16}"),
    token("JWT", &["eyJ"], r"eyJ[\w-]{7,}\.[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]{8,})*", "eyJ{20}.eyJ{40}.{43}"),
];
