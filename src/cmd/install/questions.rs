//! What `install` asks, where there is a terminal to ask in.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::cmd::output::{self, safe};
use crate::config::{Origin, Settings};
use crate::setup::vaults;
use crate::source::{self, Source};

pub fn choose_vault(settings: &Settings, can_ask: bool, may_assume: bool) -> Result<PathBuf> {
    let is_given = match settings.origin("vault") {
        Origin::Flag | Origin::Variable(_) => true,
        Origin::File => settings.vault.is_dir() || !can_ask,
        Origin::Default => false,
    };
    if is_given {
        return Ok(settings.vault.clone());
    }
    let mut known = vaults::known(&settings.dirs.home);
    if known.is_empty() && settings.vault.is_dir() {
        known.push(settings.vault.clone());
    }
    match &known[..] {
        _ if can_ask => ask_for_vault(&known, settings),
        [only] if may_assume => Ok(only.clone()),
        [] => bail!("found no Obsidian vault; name one with --vault DIR --yes"),
        _ => {
            let names: Vec<_> = known.iter().map(|path| path.display().to_string()).collect();
            bail!("choose a vault with --vault DIR --yes; Obsidian knows {}", names.join(", "))
        }
    }
}

fn ask_for_vault(known: &[PathBuf], settings: &Settings) -> Result<PathBuf> {
    for (index, path) in known.iter().enumerate() {
        output::say(format_args!("  {}. {}", index + 1, safe(path.display())))?;
    }
    loop {
        let answer = ask(if known.is_empty() {
            "Which folder is your vault?"
        } else {
            "Which vault? Give a number or a path. [1]"
        })?;
        let number = if answer.is_empty() { Some(1) } else { answer.parse::<usize>().ok() };
        // A folder that is dragged into a terminal arrives quoted or escaped.
        let unquoted =
            shlex::split(&answer).filter(|words| words.len() == 1).map(|words| words.concat());
        let typed = [Some(answer), unquoted]
            .into_iter()
            .flatten()
            .map(|path| settings.dirs.expand_home(Path::new(&path)));
        let listed = number.and_then(|number| known.get(number.checked_sub(1)?)).cloned();
        match listed.into_iter().chain(typed).find(|path| path.is_dir()) {
            Some(path) => return Ok(path),
            None => output::say("That is not a folder.")?,
        }
    }
}

/// The value to give the `archive` setting, if any. Whoever has chosen before is not asked again.
pub fn choose_archive(flag: bool, settings: &Settings, can_ask: bool) -> Result<Option<bool>> {
    if flag || !can_ask || settings.origin("archive") != Origin::Default {
        return Ok(flag.then_some(true));
    }
    let expiry = |source: &&dyn Source| {
        let (name, days) = (source.agent().name, source.hooks().retention.as_ref()?.default_days);
        Some(format!("{name} deletes transcripts after {days} days; "))
    };
    output::say(format_args!(
        "{}the archive keeps them, unredacted and readable by you alone, in {}, so that old \
         sessions can still be resumed.",
        source::ALL.iter().filter_map(expiry).collect::<String>(),
        safe(settings.archive_dir.display())
    ))?;
    Ok(Some(matches!(&*ask("Turn the archive on? [y/N]")?.to_lowercase(), "y" | "yes")))
}

/// A question to which Enter means yes.
pub fn confirm(question: &str) -> Result<bool> {
    Ok(matches!(&*ask(&format!("{question} [Y/n]"))?.to_lowercase(), "" | "y" | "yes"))
}

fn ask(question: &str) -> Result<String> {
    write!(io::stdout(), "{question} ")?;
    io::stdout().flush()?;
    let answer = io::stdin().lines().next().context("no answer, so nothing was changed")??;
    Ok(answer.trim().to_owned())
}
