//! Asks the user the questions of `install`, and has the yes-or-no prompts that other commands use
//! too. Throughout, `can_ask` is true if there is a terminal to ask in and `--yes` was not given.
//!
//! The vault is the Obsidian folder that receives the notes. The skill is a file of instructions
//! that teaches an agent to read the notes. The archive keeps transcripts after the agents delete
//! their own.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::cmd::output::{self, safe};
use crate::config::{SettingOrigin, Settings};
use crate::session::Agent;
use crate::setup::skill::{self, Skill};
use crate::setup::{Condition, vaults};
use crate::source::{self, Source};

/// Returns the vault that a flag, the environment or the config file names. If `can_ask` is true,
/// it asks instead when none is named or the config file's vault is not a folder. If none is named
/// and `can_ask` is false, it succeeds only when `may_assume_answers` is true (`--yes` or
/// `--dry-run`) and exactly one vault is known.
pub fn choose_vault(
    settings: &Settings,
    can_ask: bool,
    may_assume_answers: bool,
) -> Result<PathBuf> {
    let is_given = match settings.origin("vault") {
        SettingOrigin::Flag | SettingOrigin::Variable(_) => true,
        SettingOrigin::File => settings.vault.is_dir() || !can_ask,
        SettingOrigin::Default => false,
    };
    if is_given {
        return Ok(settings.vault.clone());
    }
    let mut known_vaults = vaults::known(&settings.dirs.home);
    if known_vaults.is_empty() && settings.vault.is_dir() {
        known_vaults.push(settings.vault.clone());
    }
    if can_ask {
        return ask_for_vault(&known_vaults, settings);
    }
    match &known_vaults[..] {
        [only] if may_assume_answers => Ok(only.clone()),
        [] => bail!("found no Obsidian vault; name one with --vault DIR --yes"),
        _ => {
            let names: Vec<_> =
                known_vaults.iter().map(|path| path.display().to_string()).collect();
            bail!("choose a vault with --vault DIR --yes; Obsidian knows {}", names.join(", "))
        }
    }
}

fn ask_for_vault(known_vaults: &[PathBuf], settings: &Settings) -> Result<PathBuf> {
    for (index, path) in known_vaults.iter().enumerate() {
        output::say(format_args!("  {}. {}", index + 1, safe(path.display())))?;
    }
    let question = if known_vaults.is_empty() {
        "Which folder is your vault?"
    } else {
        "Which vault? Give a number or a path. [1]"
    };
    loop {
        let candidates = candidate_paths(&ask(question)?, known_vaults, settings);
        match candidates.into_iter().find(|path| path.is_dir()) {
            Some(path) => return Ok(path),
            None => output::say("That is not a folder.")?,
        }
    }
}

/// Lists the paths that an answer may mean, the likeliest first. A number picks from
/// `known_vaults`, counting from 1, and an empty answer picks the first.
fn candidate_paths(answer: &str, known_vaults: &[PathBuf], settings: &Settings) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let number = if answer.is_empty() { Ok(1) } else { answer.parse::<usize>() };
    if let Ok(number @ 1..) = number {
        paths.extend(known_vaults.get(number - 1).cloned());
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

/// Asks one question: whether to add the skill to the agents that lack it. Agents for which an
/// earlier `install` asked are left out. Nothing is asked, and the offer is empty, with `--skill`,
/// if `can_ask` is false, or if no agent remains.
pub fn offer_skill(
    has_skill_flag: bool,
    sources: &[&'static dyn Source],
    settings: &Settings,
    can_ask: bool,
) -> Result<SkillOffer> {
    let mut offer = SkillOffer::default();
    if has_skill_flag || !can_ask {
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
    offer.is_accepted = ask_default_no(&format!("Add the skill to {}?", names.join(", ")))?;
    Ok(offer)
}

/// Tells whether the agent has neither the skill's file nor the sessnote plugin, which includes the
/// skill.
fn lacks_skill(source: &dyn Source, settings: &Settings) -> bool {
    let has_plugin = (source.hooks().has_plugin)(settings.home_of(source.agent()));
    !has_plugin
        && Skill::read(source, settings).is_ok_and(|skill| skill.condition() == Condition::Absent)
}

/// Returns the value to give the `archive` setting, or `None` to leave the setting as it is.
/// `--archive` turns it on. Without that flag, the user is asked only if `can_ask` is true and the
/// setting has no explicit value.
pub fn choose_archive(
    has_archive_flag: bool,
    settings: &Settings,
    can_ask: bool,
) -> Result<Option<bool>> {
    if has_archive_flag {
        return Ok(Some(true));
    }
    if !can_ask || settings.origin("archive") != SettingOrigin::Default {
        return Ok(None);
    }
    let mut retention_clauses = String::new();
    for source in source::ALL {
        if let Some(retention) = source.hooks().retention() {
            let name = source.agent().name;
            retention_clauses +=
                &format!("{name} deletes transcripts after {} days; ", retention.default_days);
        }
    }
    output::say(format_args!(
        "{retention_clauses}the archive keeps them, unredacted and readable by you alone, in {}, \
         so that old sessions can still be resumed.",
        safe(settings.archive_dir.display())
    ))?;
    Ok(Some(ask_default_no("Turn the archive on?")?))
}

/// Asks a yes-or-no question. An empty answer means yes.
pub fn ask_default_yes(question: &str) -> Result<bool> {
    let answer = ask(&format!("{question} [Y/n]"))?;
    Ok(answer.is_empty() || is_yes(&answer))
}

/// Asks a yes-or-no question. An empty answer means no.
pub fn ask_default_no(question: &str) -> Result<bool> {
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
