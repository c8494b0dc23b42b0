//! Parses the argument of `sessnote why` into a name and optional line numbers, as in
//! `src/main.rs:10-40`, and reads the file that it names.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Result, anyhow, bail};

use crate::files::{self, Symlinks};
use crate::text;

const MAX_FILE_BYTES: u64 = 256 << 20;

pub struct Location<'a> {
    /// The argument without its line numbers. It names a file, a folder, a commit or a pull
    /// request.
    pub name: &'a str,
    /// The line numbers, counted from 1, or `None` if the argument has none.
    pub lines: Option<RangeInclusive<usize>>,
}

impl<'a> Location<'a> {
    /// Accepts a bare name, `file:line`, `file:first-last`, the `file:line:column` that compilers
    /// print, and the `file#L10-L40` of editors and code hosts. A column is ignored.
    pub fn parse(argument: &'a str) -> Self {
        let mut location = Self { name: argument, lines: None };
        // Numbers are split off the end one at a time, so in `file:12:5` the column 5 is read as a
        // line at first, and is then replaced by 12. The name of a file that exists is never split,
        // even if it ends in something like `:12`.
        while !Path::new(location.name).exists() {
            let Some(shorter) = split_off_lines(location.name) else { break };
            location = shorter;
        }
        location
    }

    /// Returns the line numbers that are asked about, or all of the file's if none were given. A
    /// range may run past the end of the file, but it is an error if it starts past the end.
    pub fn lines_within(&self, line_count: usize) -> Result<RangeInclusive<usize>> {
        let (first, last) = self.lines.clone().map_or((1, usize::MAX), RangeInclusive::into_inner);
        if first == 0 {
            bail!("line numbers start at 1");
        }
        if first > last {
            bail!("a range starts with its lower line: {last}-{first}");
        }
        if first > line_count {
            bail!("{} has only {}", self.name, text::count(line_count, "line"));
        }
        Ok(first..=last.min(line_count))
    }

    /// Reads the file at `path`, which is `self.name` made absolute. Errors name the file as it was
    /// typed.
    pub fn read(&self, path: &Path) -> Result<String> {
        let name = self.name;
        match files::read(path, Symlinks::Follow, MAX_FILE_BYTES) {
            Ok(bytes) => Ok(files::decode_lossy(&bytes).into_owned()),
            Err(_) if path.is_dir() => {
                Err(anyhow!("{name} is a folder, which has no lines; name a file in it"))
            }
            Err(_) if !path.exists() => Err(anyhow!("{name} does not exist; check the path")),
            Err(error) => Err(anyhow!("cannot read {name}: {}", files::cause(&error))),
        }
    }
}

/// Splits one suffix such as `:12`, `:10-40` or `#L10` off the argument, if it ends in one.
fn split_off_lines(argument: &str) -> Option<Location<'_>> {
    let (name, numbers) = argument.rsplit_once("#L").or(argument.rsplit_once(':'))?;
    let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
    Some(Location { name, lines: Some(line_number(first)?..=line_number(last)?) })
}

/// Parses `12` or `L12`.
fn line_number(text: &str) -> Option<usize> {
    text.trim_start_matches('L').parse().ok()
}
