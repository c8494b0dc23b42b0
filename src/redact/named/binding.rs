//! Grades how firmly a text ties a value to a name such as `password`, and says how much the value
//! then has to look like a secret (its [`Strength`]) to count as one. From the weakest up, the
//! strengths are `Word`, `Phrase`, `Mixed`, `Hash`, `Strong` and `Random`.

use super::name::Certainty;
use crate::redact::value::Strength;

/// The way in which a text connects a value to a name, from the firmest to the loosest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding {
    /// The value is assigned in a syntax where any word is a value, such as a shell's
    /// `PASSWORD=x`, a connection string's `;Pwd=x` or SQL's `PASSWORD 'x'`.
    Literal,
    /// The syntax rules out an identifier, with quotes or without: `password = "x"`,
    /// `--password x`, `<password>x</password>`.
    Quoted,
    /// The value is assigned in YAML or code, where it may be an identifier: `password: x`.
    Bare,
    /// A sentence or a table says that this is the value: "the password is x", "x is the
    /// password".
    Prose,
    /// The value ends a line below the name. Blank lines, the opening of a code block, or a YAML
    /// dash or key may come between them: `password:\n  - x`.
    NextLine,
    /// The value is the next word: "password x".
    Adjacent,
    /// The value is elsewhere in the same sentence or expression, after the name or before it: "if
    /// the password fails, try x", "x for the password".
    Near,
}

impl Binding {
    /// Every binding, from the firmest to the loosest.
    pub const ALL: [Self; 7] = [
        Self::Literal,
        Self::Quoted,
        Self::Bare,
        Self::Prose,
        Self::NextLine,
        Self::Adjacent,
        Self::Near,
    ];

    /// Returns the strength that a value needs to count as a secret, or `None` if no value counts.
    /// `certainty` is how surely the name is that of a secret: least for `key`, most for
    /// `password`.
    #[rustfmt::skip]
    pub fn minimum_strength(self, certainty: Certainty) -> Option<Strength> {
        use Binding::{Adjacent, Bare, Literal, Near, NextLine, Prose, Quoted};
        use Strength::{Hash, Mixed, Phrase, Random, Strong, Word};
        let [key, token, secret, password] = match self {
            //                   Key           Token         Secret        Password
            Literal          => [Some(Random), Some(Hash),   Some(Mixed),  Some(Word)],
            Quoted           => [Some(Random), Some(Hash),   Some(Mixed),  Some(Phrase)],
            Bare             => [Some(Random), Some(Hash),   Some(Hash),   Some(Phrase)],
            Prose | NextLine => [Some(Random), Some(Hash),   Some(Hash),   Some(Mixed)],
            Adjacent         => [Some(Random), Some(Random), Some(Hash),   Some(Mixed)],
            Near             => [None,         Some(Random), Some(Random), Some(Strong)],
        };
        match certainty {
            Certainty::Key => key,
            Certainty::Token => token,
            Certainty::Secret => secret,
            Certainty::Password => password,
        }
    }
}
