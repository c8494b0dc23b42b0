//! Reads the location that `why` is asked about: a file's name, with or without lines.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Result, anyhow, bail};

use crate::files::{self, Symlinks};
use crate::text;

const LARGEST_FILE: u64 = 256 << 20;

pub struct Location<'a> {
    /// The file's name. It may also name a folder, a commit or a pull request.
    pub name: &'a str,
    pub lines: Option<RangeInclusive<usize>>,
}

impl<'a> Location<'a> {
    /// Takes `file:line`, `file:first-last`, the `file:line:column` that compilers print, and the
    /// `file#L10-L40` of editors and code hosts.
    pub fn parse(argument: &'a str) -> Self {
        let mut location = Self { name: argument, lines: None };
        // The name of a file that exists is never split, whatever it ends in.
        while !Path::new(location.name).exists() {
            let Some(shorter) = split_off_lines(location.name) else { break };
            location = shorter;
        }
        location
    }

    /// Returns the lines that are asked about, in a file that has `count` of them. A range may run
    /// past the end of the file, but not start there.
    pub fn lines_within(&self, count: usize) -> Result<RangeInclusive<usize>> {
        let (first, last) = self.lines.clone().map_or((1, usize::MAX), RangeInclusive::into_inner);
        if first == 0 {
            bail!("line numbers start at 1");
        }
        if first > last {
            bail!("a range starts with its lower line: {last}-{first}");
        }
        if first > count {
            bail!("{} has only {}", self.name, text::count(count, "line"));
        }
        Ok(first..=last.min(count))
    }

    pub fn read(&self, path: &Path) -> Result<String> {
        let name = self.name;
        match files::read(path, Symlinks::Follow, LARGEST_FILE) {
            Ok(bytes) => Ok(files::decode_lossy(&bytes).into_owned()),
            Err(_) if path.is_dir() => {
                Err(anyhow!("{name} is a folder, which has no lines; name a file in it"))
            }
            Err(_) if !path.exists() => Err(anyhow!("{name} does not exist; check the path")),
            Err(error) => Err(anyhow!("cannot read {name}: {}", files::cause(&error))),
        }
    }
}

fn split_off_lines(argument: &str) -> Option<Location<'_>> {
    let (name, numbers) = argument.rsplit_once("#L").or(argument.rsplit_once(':'))?;
    let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
    Some(Location { name, lines: Some(line_number(first)?..=line_number(last)?) })
}

fn line_number(text: &str) -> Option<usize> {
    text.trim_start_matches('L').parse().ok()
}
