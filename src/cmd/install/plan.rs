//! Works out what `install` will change, and what the user must know or do afterwards.
//!
//! A hook is a command that an agent runs on an event, such as the end of a turn. `install`
//! registers sessnote as a hook in each agent's hook file, unless the sessnote plugin for that
//! agent already runs it. The skill is a file of instructions that teaches an agent to read the
//! notes. The scheduled backfill is a periodic job that writes any notes that the hooks missed. The
//! old script is the Python script that sessnote replaces.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

use super::questions::SkillOffer;
use crate::archive::Archive;
use crate::cli::Install;
use crate::cmd::changes::PlannedChanges;
use crate::config::{SettingOrigin, Settings, VAULT_VARIABLE};
use crate::setup::agent::{AgentSetup, Registration};
use crate::setup::hook_file::{HookFile, OLD_SCRIPT};
use crate::setup::schedule::{Schedule, Scheduler};
use crate::setup::skill::Skill;
use crate::setup::{Condition, FileEdit, config_edit, programs, vaults};
use crate::source::hooks::Obstacle;
use crate::source::{self, Source};

const HOOK_RUNS_TWICE_NOTICE: &str =
    "The sessnote plugin runs the same hook; disable it, or run `sessnote uninstall`.";
const CRON_ON_MACOS_NOTICE: &str = "On macOS, cron skips the hours that the computer sleeps, and \
    cannot read ~/Documents without Full Disk Access. `sessnote install --schedule` uses launchd \
    instead.";

/// What the user has chosen, by flags or by answers.
pub struct Choices {
    pub agents: Vec<&'static dyn Source>,
    /// The user's answer about the skill, if the question was asked.
    pub skill: SkillOffer,
    /// The value to give the `archive` setting, or `None` to leave the setting as it is.
    pub archive: Option<bool>,
}

pub struct InstallPlan<'a> {
    pub changes: PlannedChanges,
    /// Messages to print at the end, about what the user must know or do.
    pub notices: Vec<String>,
    args: &'a Install,
    settings: &'a Settings,
    /// Whether an existing hook ran sessnote from another path. If so, the scheduled backfill
    /// probably needs the new path too.
    program_has_moved: bool,
}

impl<'a> InstallPlan<'a> {
    pub fn new(args: &'a Install, choices: &Choices, settings: &'a Settings) -> Result<Self> {
        let mut plan = Self {
            changes: PlannedChanges::default(),
            notices: Vec::new(),
            args,
            settings,
            program_has_moved: false,
        };
        plan.changes.add(Box::new(config_changes(args, choices.archive, settings)?));
        for &source in &choices.agents {
            let setup = AgentSetup::read(source, settings)?;
            let wants_skill = args.skill || choices.skill.is_accepted_for(source.agent());
            let needs_skill = wants_skill && !setup.has_plugin();
            plan.add_hooks(setup)?;
            plan.add_skill(source, needs_skill)?;
        }
        plan.add_schedule()?;
        let vault_from_environment = env::var_os(VAULT_VARIABLE).unwrap_or_default();
        if settings.is_another_vault(Path::new(&vault_from_environment)) {
            plan.notices.push(format!(
                "{VAULT_VARIABLE} names another vault and wins over the config; unset it."
            ));
        }
        Ok(plan)
    }

    /// Plans the edit of one agent's hook file, and adds a notice for whatever would stop the hook
    /// or make it run twice.
    fn add_hooks(&mut self, mut setup: AgentSetup<'_>) -> Result<()> {
        let agent = setup.source.agent();
        let is_default_agent = agent.key == source::DEFAULT.agent().key;
        if setup.has_plugin() && setup.is_registered() {
            self.notices.push(HOOK_RUNS_TWICE_NOTICE.to_owned());
        }
        if setup.has_plugin() && !setup.is_registered() {
            self.notices.push(format!("In {}, the sessnote plugin runs the hook.", agent.name));
        } else if !(self.args.no_hooks && is_default_agent) {
            self.register(&mut setup)?;
        }
        if let Registration::Commands(file) = &mut setup.registration {
            file.remove_old_script();
            if let Some(days) = self.args.keep_transcripts {
                file.keep_transcripts(days);
            }
            self.notices.extend(notices_about(file, setup.source.hooks().file));
        }
        match setup.obstacle() {
            Some(Obstacle::SwitchedOff { setting, file }) => self.notices.push(format!(
                "The hook will not run until you remove {setting} from {}.",
                file.display()
            )),
            Some(Obstacle::NotApproved | Obstacle::ApprovalVoided) => self.notices.push(format!(
                "{} will ask you to approve the hooks when it next starts, and skips them until \
                 you do.",
                agent.name
            )),
            None => {}
        }
        self.changes.add(Box::new(setup.into_edit()));
        Ok(())
    }

    /// Adds sessnote's hook to `setup`, in memory only. Depending on the agent, the hook is a set
    /// of commands in a settings file, or an extension file that the agent loads.
    fn register(&mut self, setup: &mut AgentSetup<'_>) -> Result<()> {
        let program = programs::path_to_register()?;
        match &mut setup.registration {
            Registration::Commands(file) => self.register_commands(file, &program, setup.home),
            Registration::Extension(file) => {
                self.program_has_moved |= file.program().is_some_and(|old| old != program);
                file.register(&program)
            }
        }
    }

    /// Makes `file` run `program`, the path of sessnote, once for each event that sessnote needs.
    fn register_commands(
        &mut self,
        file: &mut HookFile<'_>,
        program: &str,
        agent_home: &Path,
    ) -> Result<()> {
        file.remove_duplicates();
        self.program_has_moved |= file.repair(program);
        for subscription in file.required_events(self.args.recall || self.settings.recall) {
            file.register(subscription, program)?;
        }
        // `newer_event` is a hook event that only recent versions of the agent know. An old version
        // ignores the whole file if the file names that event. The event is registered if the
        // versions in use accept it, removed if they do not, and left as it is if they are unknown.
        if let Some(newer_event) = &file.format.newer_event {
            match (newer_event.is_tolerated)(agent_home) {
                Some(true) => file.register(newer_event.subscription, program)?,
                Some(false) => file.unregister(newer_event.subscription.event),
                None => {}
            }
        }
        Ok(())
    }

    /// Plans to install the skill if it is wanted. An outdated skill that an earlier `install`
    /// wrote is updated even if `is_wanted` is false.
    fn add_skill(&mut self, source: &dyn Source, is_wanted: bool) -> Result<()> {
        let skill = match Skill::read(source, self.settings) {
            Ok(skill) => skill,
            Err(error) if is_wanted => return Err(error),
            Err(_) => return Ok(()),
        };
        // `Foreign` means that a file which sessnote did not write is at the skill's path.
        if is_wanted && skill.condition() == Condition::Foreign {
            let path = skill.path().display();
            self.notices.push(format!("The skill was not added, because {path} is another one."));
        } else if is_wanted || skill.is_outdated() {
            self.changes.add(Box::new(skill.installation()));
        }
        Ok(())
    }

    /// Plans the scheduled backfill if a flag asks for it, or updates an existing one if sessnote's
    /// path has changed.
    fn add_schedule(&mut self) -> Result<()> {
        let schedule = Schedule::new(self.settings);
        let scheduler = if self.args.schedule {
            schedule.best()
        } else if self.args.cron {
            Scheduler::Cron
        } else if self.program_has_moved
            && let Some(scheduler) = schedule.in_use()
        {
            scheduler
        } else {
            return Ok(());
        };
        // This fails if sessnote runs from a temporary cache, such as that of `npx`.
        programs::path_to_register()?;
        for change in schedule.install(scheduler)? {
            self.changes.add(change);
        }
        if cfg!(target_os = "macos") && scheduler == Scheduler::Cron {
            self.notices.push(CRON_ON_MACOS_NOTICE.to_owned());
        }
        Ok(())
    }
}

/// Returns a notice for each problem in a hook file that the user must fix by hand.
fn notices_about(file: &HookFile<'_>, file_name: &str) -> Vec<String> {
    let mut notices = Vec::new();
    if let Some(vault) = file.other_vault() {
        notices.push(format!(
            "The hook will use {} until you remove {} from {file_name}.",
            vault.value, vault.key
        ));
    }
    for entry in file.entries() {
        if entry.old_script().is_some() {
            notices.push(format!(
                "{OLD_SCRIPT} will overwrite notes until you take it out of this hook in \
                 {file_name}: {}",
                entry.line.text
            ));
        }
    }
    notices
}

/// Plans the edit of sessnote's config file. It always sets `vault`. Other existing settings stay,
/// unless a flag or an answer overrides them. `archive` is the new value of the `archive` setting,
/// if there is one.
fn config_changes(args: &Install, archive: Option<bool>, settings: &Settings) -> Result<FileEdit> {
    let vault = settings.vault.to_str().context("the vault's path is not UTF-8; rename it")?;
    let mut values = vec![("vault", vault.into())];
    for setting in &settings.in_force {
        if setting.origin == SettingOrigin::Flag && setting.key != "vault" {
            values.push((setting.key, setting.value.as_str().into()));
        }
    }
    if settings.origin("language") == SettingOrigin::Default {
        let is_japanese = sys_locale::get_locale().is_some_and(|locale| locale.starts_with("ja"));
        values.push(("language", if is_japanese { "ja" } else { "en" }.into()));
    }
    if vaults::has_dataview(&settings.vault)
        && settings.origin("dataview") == SettingOrigin::Default
    {
        values.push(("dataview", true.into()));
    }
    if args.recall {
        values.push(("recall", true.into()));
    }
    if let Some(is_on) = archive {
        if is_on {
            Archive::new(settings).check_place()?;
        }
        values.push(("archive", is_on.into()));
    }
    config_edit::plan(&settings.dirs.config_file, values)
}
