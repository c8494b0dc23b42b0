//! Asks the questions of `install`, where there is a terminal to ask in.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::cmd::output::{self, safe};
use crate::config::{SettingOrigin, Settings};
use crate::session::Agent;
use crate::setup::skill::{self, Skill};
use crate::setup::{Condition, vaults};
use crate::source::{self, Source};

/// Returns the vault that the settings name, or else asks for one. With `may_assume` and no way to
/// ask, it takes Obsidian's only vault.
pub fn choose_vault(settings: &Settings, can_ask: bool, may_assume: bool) -> Result<PathBuf> {
    let is_given = match settings.origin("vault") {
        SettingOrigin::Flag | SettingOrigin::Variable(_) => true,
        SettingOrigin::File => settings.vault.is_dir() || !can_ask,
        SettingOrigin::Default => false,
    };
    if is_given {
        return Ok(settings.vault.clone());
    }
    let mut known = vaults::known(&settings.dirs.home);
    if known.is_empty() && settings.vault.is_dir() {
        known.push(settings.vault.clone());
    }
    if can_ask {
        return ask_for_vault(&known, settings);
    }
    match &known[..] {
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
    let question = if known.is_empty() {
        "Which folder is your vault?"
    } else {
        "Which vault? Give a number or a path. [1]"
    };
    loop {
        let readings = readings_of(&ask(question)?, known, settings);
        match readings.into_iter().find(|path| path.is_dir()) {
            Some(path) => return Ok(path),
            None => output::say("That is not a folder.")?,
        }
    }
}

/// Lists the paths that an answer may mean, the likeliest first.
fn readings_of(answer: &str, known: &[PathBuf], settings: &Settings) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let number = if answer.is_empty() { Ok(1) } else { answer.parse::<usize>() };
    if let Ok(number @ 1..) = number {
        paths.extend(known.get(number - 1).cloned());
    }
    paths.push(settings.dirs.expand_home(Path::new(answer)));
    // A folder that is dragged into a terminal arrives quoted or escaped.
    if let Some([unquoted]) = shlex::split(answer).as_deref() {
        paths.push(settings.dirs.expand_home(Path::new(unquoted)));
    }
    paths
}

/// The agents for which the user was asked about the skill, and the answer.
#[derive(Default)]
pub struct SkillOffer {
    pub offered_to: Vec<&'static Agent>,
    is_accepted: bool,
}

impl SkillOffer {
    pub fn is_accepted_for(&self, agent: &Agent) -> bool {
        self.is_accepted && self.offered_to.iter().any(|offered| offered.key == agent.key)
    }
}

/// Offers the skill for the agents that lack it. Each agent's offer is made once.
pub fn offer_skill(
    has_flag: bool,
    sources: &[&'static dyn Source],
    settings: &Settings,
    can_ask: bool,
) -> Result<SkillOffer> {
    let mut offer = SkillOffer::default();
    if has_flag || !can_ask {
        return Ok(offer);
    }
    for &source in sources {
        if lacks_skill(source, settings) && !skill::was_offered(source.agent(), &settings.dirs) {
            offer.offered_to.push(source.agent());
        }
    }
    if offer.offered_to.is_empty() {
        return Ok(offer);
    }
    output::say(
        "With the skill, an agent looks up why code is as it is before it rewrites it. \
         What it reads in your notes is sent to its model.",
    )?;
    let names: Vec<_> = offer.offered_to.iter().map(|agent| agent.name).collect();
    offer.is_accepted = opt_in(&format!("Add the skill to {}?", names.join(", ")))?;
    Ok(offer)
}

fn lacks_skill(source: &dyn Source, settings: &Settings) -> bool {
    let has_plugin = (source.hooks().has_plugin)(settings.home_of(source.agent()));
    !has_plugin
        && Skill::read(source, settings).is_ok_and(|skill| skill.condition() == Condition::Absent)
}

/// Returns the value to give the `archive` setting, if any. Whoever has chosen before is not asked
/// again.
pub fn choose_archive(has_flag: bool, settings: &Settings, can_ask: bool) -> Result<Option<bool>> {
    if has_flag {
        return Ok(Some(true));
    }
    if !can_ask || settings.origin("archive") != SettingOrigin::Default {
        return Ok(None);
    }
    let mut expiries = String::new();
    for source in source::ALL {
        if let Some(retention) = source.hooks().retention() {
            let name = source.agent().name;
            expiries +=
                &format!("{name} deletes transcripts after {} days; ", retention.default_days);
        }
    }
    output::say(format_args!(
        "{expiries}the archive keeps them, unredacted and readable by you alone, in {}, so that \
         old sessions can still be resumed.",
        safe(settings.archive_dir.display())
    ))?;
    Ok(Some(opt_in("Turn the archive on?")?))
}

/// Asks a question to which Enter means yes.
pub fn confirm(question: &str) -> Result<bool> {
    let answer = ask(&format!("{question} [Y/n]"))?;
    Ok(answer.is_empty() || is_yes(&answer))
}

/// Asks a question to which Enter means no.
pub fn opt_in(question: &str) -> Result<bool> {
    Ok(is_yes(&ask(&format!("{question} [y/N]"))?))
}

fn is_yes(answer: &str) -> bool {
    matches!(answer.to_lowercase().as_str(), "y" | "yes")
}

fn ask(question: &str) -> Result<String> {
    write!(io::stdout(), "{question} ")?;
    io::stdout().flush()?;
    let answer = io::stdin().lines().next().context("no answer, so nothing was changed")??;
    Ok(answer.trim().to_owned())
}
