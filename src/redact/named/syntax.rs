//! Describes the text that may stand between a name such as `password` and its value. To add a
//! syntax, add a row to [`SYNTAXES`].

use std::sync::OnceLock;

use regex_automata::meta::Regex;

use super::binding::Binding::{self, Adjacent, Bare, Literal, Near, NextLine, Prose, Quoted};
use super::name::{self, Name};
use crate::redact::pattern;

/// One way to write a name and its value, such as `NAME=value`.
pub struct Syntax {
    /// How firmly this syntax ties the value to the name.
    pub binding: Binding,
    /// A regular expression for the name and the text around it, up to where the value starts. It
    /// may use [`PLACEHOLDERS`].
    pattern: &'static str,
    /// A text in this syntax, with `{secret}` for the value.
    #[cfg_attr(not(test), expect(dead_code, reason = "documents the row, and is run by a test"))]
    pub example: &'static str,
}

const fn syntax(binding: Binding, pattern: &'static str, example: &'static str) -> Syntax {
    Syntax { binding, pattern, example }
}

// A `Context` has one of these control characters in place of the name, so that no pattern has to
// spell out names. A session's own text has none, because they are removed before it is searched.
const PLAIN_NAME: &str = "\x01";
const UPPER_CASE_NAME: &str = "\x02";
const FLAG_NAME: &str = "\x03";

/// Each placeholder that a pattern may use, and the regular expression that replaces it.
const PLACEHOLDERS: &[(&str, &str)] = &[
    // Any name.
    ("{name}", r"[\x01-\x03]"),
    // A name in capitals, such as `DB_PASSWORD`.
    ("{upper_name}", UPPER_CASE_NAME),
    // A name that starts with a dash, such as `--password`.
    ("{flag}", FLAG_NAME),
    // An opening quote.
    ("{quote}", r#"(?:\\?["'`]|"""|“|‘|「|『)"#),
    // Any quotes, brackets or emphasis that close around a name, as in `env["password"]`.
    ("{name_end}", r#"(?:["'`\\\]*]*|”|」)"#),
];

/// Each row has a binding, a pattern and an example.
#[rustfmt::skip]
pub const SYNTAXES: &[Syntax] = &[
    syntax(Literal,
        "(?:{upper_name}|{flag})={quote}?",
        "DB_PASSWORD={secret}"),
    syntax(Literal,
        r"(?:[?&;]|-D[\w.]*|{flag}=){name}=\{?",
        "Server=db;Pwd={{secret}};"),
    syntax(Literal,
        r"\$\{{upper_name}:?[-=]{quote}?",
        "${DB_PASSWORD:-{secret}}"),
    syntax(Literal,
        r"(?:ENV|setx|setenv|SetEnv|set(?: -\w+)+) {upper_name} +{quote}?",
        "set -gx DB_PASSWORD {secret}"),
    syntax(Literal,
        "{upper_name} N?'",
        "CREATE ROLE app LOGIN PASSWORD '{secret}'"),
    syntax(Quoted,
        r"{name}{name_end} *(?:[:?+]?=|=>|<-|:|：|＝|[=!]==?)[\s*]*(?:[\w:.\[\]]+ ?[(\[]|new \w+\(|\(\s*|\[|[bruNL@])?{quote}",
        r#"{"password": "{secret}"}"#),
    syntax(Quoted,
        r"{name}\??(?::| As|\[\w*\])? *[&\w<>\[\]?' |{};]* = (?:[\w:.]+\(|b)?{quote}",
        r#"const PASSWORD: &str = "{secret}";"#),
    syntax(Quoted,
        r"{name}(?:\(| +){quote}",
        r#"source.setPassword("{secret}")"#),
    syntax(Quoted,
        r"(?:\( ?{quote}[\w.:]*{name}|{upper_name}){name_end}, *(?:default ?= ?)?{quote}{quote}?",
        "define('DB_PASSWORD', '{secret}');"),
    syntax(Quoted,
        r"{name}{name_end}\)? *(?:\|\||\?\?|\?:|or|\.unwrap_or\w*\((?:\|_?\| )?|\.orElse\(|\.(?:fill|type|send_?[kK]eys|equals)\(|\{|\|\s?default\() *{quote}",
        "process.env.DB_PASSWORD || '{secret}'"),
    syntax(Quoted,
        r"{name}{name_end}(?:,|(?: [^<>\n]*)?>|</[\w-]+>)?\s*(?:type=\S+ )?{quote}?<?(?i:(?:param[a-z-]*)?value|string){name_end}?[ :=>]+{quote}?",
        "- name: DB_PASSWORD\n  value: {secret}"),
    syntax(Quoted,
        r"{name}</key>\s*<string>|<(?:\w+:)?{name}(?: [^<>]*)?>(?:<!\[CDATA\[)?|={quote}{name}{name_end}>",
        "<password>{secret}</password>"),
    syntax(Quoted,
        r"{name}{name_end} \{[^{}]*\bdefault *= {quote}",
        "variable \"db_password\" {\n  default = \"{secret}\"\n}"),
    syntax(Quoted,
        r"{name}:(?:\n +\w+: .*)*\n +[dD]efault: {quote}?",
        "DbPassword:\n  Type: String\n  Default: {secret}"),
    syntax(Quoted,
        r"(?:{flag}|/{name}:|:{name},? |config(?:ure)? set \S*{name}) *(?:\\\n *)?{quote}?|{flag}{name_end},\s*{quote}",
        "mongosh --password {secret}"),
    syntax(Quoted,
        r"{name}: [|>][-+]?\n +",
        "password: |\n  {secret}"),
    syntax(Bare,
        r"{name}{name_end}(?: ?[\[(][^\n\])]*[\])])?{name_end} *(?:[:?]?=|=>|->|→|:|：|＝)[*_]*(?:[ \t*]|\xc2\xa0|　)*{quote}?",
        "**Password (admin):** {secret}"),
    syntax(Prose,
        r"{name}(?:'|’)s(?: now| still| just)? \**{quote}?",
        "my sudo password's {secret} go ahead"),
    syntax(Prose,
        r"{name}{name_end} (?:(?:for|of|to|on|in|from|I|we)(?: [^\s,;]+){1,4} )?(?:is|was|to|as|be|should be|will be|has been \w+ to|is set to|ist|est|es)(?: now| still| just)?:? +\**{quote}?",
        "the password for the admin user is {secret}"),
    syntax(Prose,
        r"{name}{name_end}(?: [\w@.'-]+){1,5}{name_end}?(?::| [-=]>| →| =) +\**{quote}?",
        "Password for ann@shop.dev: {secret}"),
    syntax(Prose,
        r"{name}{name_end}(?:\t+| *(?:\||│) *| (?:-|–|—) | ?\.{3,} ?)\**{quote}?",
        "| DB_PASSWORD | {secret} |"),
    syntax(Prose,
        r#"(?i:Name|Key)="[\w.]*{name}"(?: [^<>]*)?>|{name}:?</t[dh]>\s*<td[^<>]*>"#,
        r#"<entry key="db.password">{secret}</entry>"#),
    syntax(Prose,
        r"{name}{name_end} ?(?:[\x80-\xff]*(?:は|を|が|：|「|是|为|는)|　|、)(?:[ :]|、|　|：)*{quote}?",
        "パスワードは「{secret}」です"),
    syntax(NextLine,
        r"{name}{name_end}(?: [\w@.' -]*|[\x80-\xff]*)[:*]* *\n(?:[\s>]|```\w*\n)*{quote}?",
        "Here is the password:\n\n{secret}"),
    syntax(NextLine,
        r"{name}[\w-]*:\n +(?:- )?(?:[\w.@-]+: ?)?{quote}?",
        "password:\n  - {secret}"),
    syntax(Adjacent,
        r"{name}{name_end} +\**{quote}?",
        "machine api.test login ann password {secret}"),
    syntax(Adjacent,
        r"{name}{name_end} [(\[]\**{quote}?",
        "The password (`{secret}`) is being rejected."),
    syntax(Near,
        r"{name}{name_end},?(?: [\w'()-]+,?){1,5} \**{quote}?|{name}{name_end}, (?:\w+: |<<)?{quote}?|{name}[^\n.:]*: {quote}?|{name} ?[\x80-\xff]+(?: ?\w* ?[\x80-\xff]+)? ?{quote}?",
        "if the password fails, try {secret}"),
    syntax(Near,
        r"{name}[^\n;,]*(?:\([^\n;()]*)?{quote}",
        r#"password = settings.get("db", "{secret}")"#),
];

/// The text that leads up to a value, with a control character in place of the name.
pub struct Context(String);

impl Context {
    /// How many bytes before the name are included. That is enough for a long prefix, as in
    /// `"spring.datasource.hikari.password"`.
    const BYTES_BEFORE_NAME: usize = 64;

    pub fn new(text: &str, name: &Name, value_start: usize) -> Self {
        let start = name.range.start.saturating_sub(Self::BYTES_BEFORE_NAME);
        let before = &text[text.floor_char_boundary(start)..name.range.start];
        let stand_in = match &text[name.range.clone()] {
            spelling if spelling.starts_with('-') => FLAG_NAME,
            spelling if name::is_upper_case(spelling) => UPPER_CASE_NAME,
            _ => PLAIN_NAME,
        };
        Self([before, stand_in, &text[name.range.end..value_start]].concat())
    }

    /// Tells whether any syntax with this binding leads from the name to the value.
    pub fn has_binding(&self, binding: Binding) -> bool {
        static COMPILED: [OnceLock<Regex>; Binding::ALL.len()] = [const { OnceLock::new() }; _];
        let regex = COMPILED[binding as usize]
            .get_or_init(|| compile(SYNTAXES.iter().filter(|syntax| syntax.binding == binding)));
        regex.is_match(self.0.as_bytes())
    }

    #[cfg(test)]
    pub fn matches(&self, syntax: &Syntax) -> bool {
        compile([syntax].into_iter()).is_match(self.0.as_bytes())
    }
}

/// Compiles one regular expression that matches any of the syntaxes at the end of a text.
fn compile<'a>(syntaxes: impl Iterator<Item = &'a Syntax>) -> Regex {
    let patterns: Vec<_> = syntaxes.map(|syntax| syntax.pattern).collect();
    pattern::compile(&format!("(?:{})$", patterns.join("|")), PLACEHOLDERS)
}
