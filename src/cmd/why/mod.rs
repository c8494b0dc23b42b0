//! `sessnote why`.

mod print;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};

use super::output;
use crate::config::Settings;
use crate::files::{self, Symlinks};
use crate::query::why::trace::PullRequest;
use crate::query::why::{Answer, Why};
use crate::{cli, text};

const LARGEST_FILE: u64 = 256 << 20;
/// How many answers a reader gets without `-n`, unless the question is about lines.
const USUAL_LIMIT: usize = 10;

/// An answer, with the words for it.
struct Reply {
    answer: Answer,
    /// Comes before the reasons.
    opening: Option<String>,
    /// Is said when there is none.
    failure: String,
}

pub fn run(args: &cli::Why, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let (name, range) = split_place(&args.place);
    let wants_all = range.is_some() || args.blame || args.json;
    let limit = args.limit.unwrap_or(if wants_all { usize::MAX } else { USUAL_LIMIT });
    let why = Why::new(settings, limit);
    let path: PathBuf =
        crate::path::normalize(&std::path::absolute(settings.dirs.expand_home(Path::new(name)))?);
    let Reply { answer, opening, failure } = if range.is_some() || args.blame {
        let content = read(&path, name)?;
        let lines: Vec<_> = content.lines().collect();
        let range = within(range.unwrap_or(1..=lines.len().max(1)), lines.len(), name)?;
        let reply = of_lines(
            why.answer(why.tracer.lines(&path, &lines, range.clone())?),
            &args.place,
            range.start() == range.end(),
        );
        if args.blame && !args.json {
            output::say(print::blame(&lines, range, &reply.answer.reasons))?;
            return Ok(super::exit_code(!reply.answer.reasons.is_empty()));
        }
        reply
    } else {
        of_name(&why, &path, name)?
    };

    if args.json {
        output::json(&answer.reasons.iter().map(print::to_json).collect())?;
    } else if !answer.reasons.is_empty() {
        output::say(print::answer(opening, &answer))?;
    }
    if answer.reasons.is_empty() {
        output::complain(failure);
    }
    Ok(super::exit_code(!answer.reasons.is_empty()))
}

fn of_lines(answer: Answer, place: &str, is_one_line: bool) -> Reply {
    let origin = answer.commit.as_ref().map(|commit| match commit.is_boundary {
        true => "is older than this shallow clone's history".to_owned(),
        false => format!("comes from {:.7} {}", commit.hash, commit.subject()),
    });
    let mut failure = format!("no session in the vault is known to have written {place}");
    failure.extend(origin.iter().map(|origin| format!(", which {origin}")));
    failure.extend(answer.committer.iter().map(|session| {
        format!(
            "; session {} made that commit, but none of its recorded edits added the line",
            session.short_id
        )
    }));
    let opening = origin.filter(|_| is_one_line).map(|origin| format!("{place} {origin}"));
    Reply { answer, opening, failure }
}

/// A name is a path if there is one. Otherwise it is a pull request, a commit or a deleted file.
fn of_name(why: &Why<'_>, path: &Path, name: &str) -> Result<Reply> {
    let here = || std::env::current_dir().context("cannot tell the current folder");
    let reply = |answer: Answer, failure: String| {
        let opening = answer.commit.as_ref().map(|it| format!("{:.7} {}", it.hash, it.subject()));
        Ok(Reply { answer, opening, failure })
    };
    if !path.exists() {
        if let Some(request) = PullRequest::parse(name) {
            let number = request.number;
            let failure = format!(
                "no session of this repository has pull request #{number}; \
                 `sessnote search '#{number}'` looks in all projects"
            );
            return reply(why.answer(why.tracer.pull_request(&here()?, &request)?), failure);
        }
        if let Some(trace) = why.tracer.revision(&here()?, name)? {
            let answer = why.answer(trace);
            return reply(answer, format!("no session in the vault wrote or made commit {name}"));
        }
    }
    let failure = match path.exists() {
        true => format!(
            "no session in the vault changed {name} in this project; \
             `sessnote search --file` looks in all of them"
        ),
        false if name.parse::<u32>().is_ok() => {
            format!("{name} does not exist, and names no commit; a pull request is '#{name}'")
        }
        false => format!("{name} does not exist, and names no commit; check the path"),
    };
    let opening = (!path.exists()).then(|| format!("{name} does not exist now"));
    Ok(Reply { answer: why.answer(why.tracer.path(path)?), opening, failure })
}

fn read(path: &Path, name: &str) -> Result<String> {
    let bytes = files::read(path, Symlinks::Follow, LARGEST_FILE).map_err(|error| match () {
        () if path.is_dir() => anyhow!("{name} is a folder, which has no lines; name a file in it"),
        () if !path.exists() => anyhow!("{name} does not exist; check the path"),
        () => anyhow!("cannot read {name}: {}", files::cause(&error)),
    })?;
    Ok(files::decode_lossy(&bytes).into_owned())
}

/// A range may run past the end of the file, but not start there.
fn within(range: RangeInclusive<usize>, lines: usize, name: &str) -> Result<RangeInclusive<usize>> {
    match range.into_inner() {
        (0, _) => bail!("line numbers start at 1"),
        (first, last) if first > last => {
            bail!("a range starts with its lower line: {last}-{first}")
        }
        (first, _) if first > lines => bail!("{name} has only {}", text::count(lines, "line")),
        (first, last) => Ok(first..=last.min(lines)),
    }
}

/// Takes `file:line`, `file:first-last`, the `file:line:column` that compilers print, and the
/// `file#L10-L40` of editors and code hosts.
fn split_place(place: &str) -> (&str, Option<RangeInclusive<usize>>) {
    let parse = |numbers: &str| {
        let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
        let number = |text: &str| text.trim_start_matches('L').parse().ok();
        Some(number(first)?..=number(last)?)
    };
    let (mut file, mut range) = (place, None);
    while let Some((rest, numbers)) =
        file.rsplit_once("#L").or(file.rsplit_once(':')).filter(|_| !Path::new(file).exists())
        && let Some(lines) = parse(numbers)
    {
        (file, range) = (rest, Some(lines));
    }
    (file, range)
}
