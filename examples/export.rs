//! Exports transcripts into a vault through the library:
//!
//! `cargo run --example export -- VAULT TRANSCRIPT...`

use sessnote::{Error, Exporter};

/// Prints where each note went.
pub fn export(vault: &str, transcripts: impl IntoIterator<Item = String>) -> Result<(), Error> {
    let exporter = Exporter::new(vault)?;
    for transcript in transcripts {
        match exporter.export(&transcript)? {
            Some(note) => println!("{}", note.display()),
            None => println!("{transcript} gets no note"),
        }
    }
    Ok(())
}

fn main() -> Result<(), String> {
    let mut arguments = std::env::args().skip(1);
    let vault = arguments.next().ok_or("usage: export VAULT TRANSCRIPT...")?;
    export(&vault, arguments).map_err(|error| error.to_string())
}
