//! What stands between a name and its value. To add a syntax, add a row to [`LINKS`].

use std::sync::OnceLock;

use regex_automata::meta::Regex;

use self::Tie::{Adjacent, Bare, Literal, Near, NextLine, Prose, Quoted};
use super::name::{self, Certainty, Name};
use crate::redact::compile;
use crate::redact::value::Look;

/// How a value is tied to a name, from the most to the least certain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tie {
    /// As in a shell, where any word is a value.
    Literal,
    /// Assigned in a syntax that rules out an identifier.
    Quoted,
    /// Assigned in YAML or code, where it may be an identifier.
    Bare,
    /// Said to be the value, in a sentence or a table.
    Prose,
    /// Alone on the line below.
    NextLine,
    /// The next word.
    Adjacent,
    /// Later in the same sentence or expression.
    Near,
}

impl Tie {
    pub const ALL: [Self; 7] = [Literal, Quoted, Bare, Prose, NextLine, Adjacent, Near];

    /// The least that a value must look like to count as a secret.
    #[rustfmt::skip]
    pub fn least_look(self, name: Certainty) -> Option<Look> {
        use Look::{Hash, Mixed, Phrase, Random, Strong, Word};
        let [key, token, secret, password] = match self {
            //                  Key           Token         Secret        Password
            Literal          => [Some(Random), Some(Hash),   Some(Mixed),  Some(Word)],
            Quoted           => [Some(Random), Some(Hash),   Some(Mixed),  Some(Phrase)],
            Bare             => [Some(Random), Some(Hash),   Some(Hash),   Some(Phrase)],
            Prose | NextLine => [Some(Random), Some(Hash),   Some(Hash),   Some(Mixed)],
            Adjacent         => [Some(Random), Some(Random), Some(Hash),   Some(Mixed)],
            Near             => [None,         Some(Random), Some(Random), Some(Strong)],
        };
        match name {
            Certainty::Key => key,
            Certainty::Token => token,
            Certainty::Secret => secret,
            Certainty::Password => password,
        }
    }
}

pub struct Link {
    pub tie: Tie,
    /// Matches up to the start of the value. See [`SIGNS`].
    pattern: &'static str,
    /// `§` stands for a password.
    #[cfg_attr(not(test), expect(dead_code, reason = "documents the row, and is run by a test"))]
    pub example: &'static str,
}

const fn link(tie: Tie, pattern: &'static str, example: &'static str) -> Link {
    Link { tie, pattern, example }
}

#[cfg(test)]
impl Link {
    /// Whether this row alone ties the name to a value at the end of `text`.
    pub fn ties(&self, text: &str, name: &Name) -> bool {
        regex_for([self].into_iter()).is_match(Context::new(text, name, text.len()).0.as_bytes())
    }
}

/// What stands for the name in a [`Context`]. Text that is being redacted has no control codes.
const PLAIN_NAME: &str = "\x01";
const UPPER_CASE_NAME: &str = "\x02";
const FLAG: &str = "\x03";

/// The shorthand of the patterns.
const SIGNS: [(&str, &str); 5] = [
    // Any name, one in capitals, and one that starts with a dash.
    ("name", r"[\x01-\x03]"),
    ("NAME", UPPER_CASE_NAME),
    ("flag", FLAG),
    // An opening quote, and any marks that close a name.
    ("‹", r#"(?:\\?["'`]|"""|“|‘|「|『)"#),
    ("›", r#"(?:["'`\\\]*]*|”|」)"#),
];

#[rustfmt::skip]
pub const LINKS: [Link; 27] = [
    link(Literal, "(?:NAME|flag)=‹?", "DB_PASSWORD=§"),
    link(Literal, r"(?:[?&;]|-D[\w.]*|flag=)name=\{?", "Server=db;Pwd={§};"),
    link(Literal, r"\$\{NAME:?[-=]‹?", "${DB_PASSWORD:-§}"),
    link(Literal, r"(?:ENV|setx|setenv|SetEnv|set(?: -\w+)+) NAME +‹?", "set -gx DB_PASSWORD §"),
    link(Literal, "NAME N?'", "CREATE ROLE app LOGIN PASSWORD '§'"),
    link(Quoted,
        r"name› *(?:[:?+]?=|=>|<-|:|：|＝|[=!]==?)[\s*]*(?:[\w:.\[\]]+ ?[(\[]|new \w+\(|\(\s*|\[|[bruNL@])?‹",
        r#"{"password": "§"}"#),
    link(Quoted,
        r"name\??(?::| As|\[\w*\])? *[&\w<>\[\]?' |{};]* = (?:[\w:.]+\(|b)?‹",
        r#"const PASSWORD: &str = "§";"#),
    link(Quoted, r"name(?:\(| +)‹", r#"source.setPassword("§")"#),
    link(Quoted, r"(?:\( ?‹[\w.:]*name|NAME)›, *(?:default ?= ?)?‹‹?", "define('DB_PASSWORD', '§');"),
    link(Quoted,
        r"name›\)? *(?:\|\||\?\?|\?:|or|\.unwrap_or\w*\((?:\|_?\| )?|\.orElse\(|\.(?:fill|type|send_?[kK]eys|equals)\(|\{|\|\s?default\() *‹",
        "process.env.DB_PASSWORD || '§'"),
    link(Quoted,
        r"name›(?:,|(?: [^<>\n]*)?>|</[\w-]+>)?\s*(?:type=\S+ )?‹?<?(?i:(?:param[a-z-]*)?value|string)›?[ :=>]+‹?",
        "- name: DB_PASSWORD\n  value: §"),
    link(Quoted,
        r"name</key>\s*<string>|<(?:\w+:)?name(?: [^<>]*)?>(?:<!\[CDATA\[)?|=‹name›>",
        "<password>§</password>"),
    link(Quoted,
        r"name› \{[^{}]*\bdefault *= ‹",
        "variable \"db_password\" {\n  default = \"§\"\n}"),
    link(Quoted,
        r"name:(?:\n +\w+: .*)*\n +[dD]efault: ‹?",
        "DbPassword:\n  Type: String\n  Default: §"),
    link(Quoted,
        r"(?:flag|/name:|:name,? |config(?:ure)? set \S*name) *(?:\\\n *)?‹?|flag›,\s*‹",
        "mongosh --password §"),
    link(Quoted, r"name: [|>][-+]?\n +", "password: |\n  §"),
    link(Bare,
        r"name›(?: ?[\[(][^\n\])]*[\])])?› *(?:[:?]?=|=>|->|→|:|：|＝)[*_]*(?:[ \t*]|\xc2\xa0|　)*‹?",
        "**Password (admin):** §"),
    link(Prose,
        r"name› (?:(?:for|of|to|on|in|from|I|we)(?: [^\s,;]+){1,4} )?(?:is|was|to|as|be|should be|will be|has been \w+ to|is set to|ist|est|es)(?: now| still| just)?:? +\**‹?",
        "the password for the admin user is §"),
    link(Prose, r"name›(?: [\w@.'-]+){1,5}›?(?::| [-=]>| →| =) +\**‹?", "Password for ann@shop.dev: §"),
    link(Prose, r"name›(?:\t+| *(?:\||│) *| (?:-|–|—) | ?\.{3,} ?)\**‹?", "| DB_PASSWORD | § |"),
    link(Prose, r#"(?i:Name|Key)="[\w.]*name"(?: [^<>]*)?>|name:?</t[dh]>\s*<td[^<>]*>"#, r#"<entry key="db.password">§</entry>"#),
    link(Prose, r"name› ?(?:[\x80-\xff]*(?:は|を|が|：|「|是|为|는)|　|、)(?:[ :]|、|　|：)*‹?", "パスワードは「§」です"),
    link(NextLine,
        r"name›(?: [\w@.' -]*|[\x80-\xff]*)[:*]* *\n(?:[\s>]|```\w*\n)*‹?",
        "Here is the password:\n\n§"),
    link(NextLine, r"name[\w-]*:\n +(?:- )?(?:[\w.@-]+: ?)?‹?", "password:\n  - §"),
    link(Adjacent, r"name› +\**‹?", "machine api.test login ann password §"),
    link(Near,
        r"name›,?(?: [\w'()-]+,?){1,5} \**‹?|name(?:'|’)s ‹?|name›, (?:\w+: |<<)?‹?|name[^\n.:]*: ‹?|name ?[\x80-\xff]+(?: ?\w* ?[\x80-\xff]+)? ?‹?",
        "if the password fails, try §"),
    link(Near, r"name[^\n;,]*(?:\([^\n;()]*)?‹", r#"password = settings.get("db", "§")"#),
];

/// The text that leads up to a value, with a sign in place of the name.
pub struct Context(String);

impl Context {
    /// Room for a long prefix, as in `"spring.datasource.hikari.password"`.
    const BYTES_BEFORE_NAME: usize = 64;

    pub fn new(text: &str, name: &Name, value_start: usize) -> Self {
        let start =
            text.floor_char_boundary(name.range.start.saturating_sub(Self::BYTES_BEFORE_NAME));
        let sign = match &text[name.range.clone()] {
            spelling if spelling.starts_with('-') => FLAG,
            spelling if name::is_upper_case(spelling) => UPPER_CASE_NAME,
            _ => PLAIN_NAME,
        };
        Self([&text[start..name.range.start], sign, &text[name.range.end..value_start]].concat())
    }

    pub fn has(&self, tie: Tie) -> bool {
        static COMPILED: [OnceLock<Regex>; Tie::ALL.len()] = [const { OnceLock::new() }; _];
        let links = || regex_for(LINKS.iter().filter(|link| link.tie == tie));
        COMPILED[tie as usize].get_or_init(links).is_match(self.0.as_bytes())
    }
}

fn regex_for<'a>(links: impl Iterator<Item = &'a Link>) -> Regex {
    let patterns: Vec<_> = links.map(|link| link.pattern).collect();
    let pattern = format!("(?:{})$", patterns.join("|"));
    compile(
        &SIGNS.into_iter().fold(pattern, |pattern, (sign, meaning)| pattern.replace(sign, meaning)),
    )
}
