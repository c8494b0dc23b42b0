//! Works out what `install` will change, and what the user must know or do afterwards.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

use crate::archive::Archive;
use crate::cli::Install;
use crate::cmd::changes::Changes;
use crate::config::{Origin, Settings, VAULT_VARIABLE};
use crate::setup::hooks::{HookFile, OLD_SCRIPT};
use crate::setup::schedule::{self, Schedule, Scheduler};
use crate::setup::{Change, Edit, config_edit, programs, vaults};
use crate::source::Source;

const DOUBLED_BY_PLUGIN: &str =
    "The sessnote plugin runs the same hook; disable it, or run `sessnote uninstall`.";
const CRON_ON_MACOS: &str = "On macOS, cron skips the hours that the computer sleeps, and cannot \
    read ~/Documents without Full Disk Access. `sessnote install --schedule` uses launchd instead.";
const TASK_ON_BATTERY: &str = "Such a task does not run on battery, and skips the hours that the \
    computer sleeps. `sessnote install --schedule` makes one without those limits.";

pub struct Plan<'a> {
    pub changes: Changes,
    pub notices: Vec<String>,
    args: &'a Install,
    settings: &'a Settings,
    program: String,
    /// A hook named this program at another place.
    has_moved: bool,
}

impl<'a> Plan<'a> {
    pub fn new(
        args: &'a Install,
        agents: &[&dyn Source],
        archive: Option<bool>,
        settings: &'a Settings,
    ) -> Result<Self> {
        let mut plan = Self {
            changes: Changes::default(),
            notices: Vec::new(),
            args,
            settings,
            program: programs::own_path()?,
            has_moved: false,
        };
        plan.changes.add(Box::new(plan_config(args, archive, settings)?));
        agents.iter().try_for_each(|source| plan.agent(*source))?;
        plan.schedule()?;
        let variable = env::var_os(VAULT_VARIABLE).unwrap_or_default();
        if settings.is_another_vault(Path::new(&variable)) {
            plan.notices.push(format!(
                "{VAULT_VARIABLE} names another vault and wins over the config; unset it."
            ));
        }
        Ok(plan)
    }

    fn agent(&mut self, source: &dyn Source) -> Result<()> {
        let mut file = HookFile::read(source, self.settings)?;
        let is_left_to_plugin = self.args.no_hooks && file.hooks.plugins_key.is_some();
        if !is_left_to_plugin {
            self.register(&mut file)?;
        }
        file.remove_old_script();
        if let Some(days) = self.args.keep_transcripts {
            file.keep_transcripts(days);
        }
        self.notices.extend(obstacles(&file));
        let needs_approval = file.hooks.is_approved.map(|is_approved| !is_approved(file.home));
        let edit = file.into_edit();
        if needs_approval.is_some_and(|is_pending| is_pending || !edit.steps().is_empty()) {
            self.notices.push(format!(
                "{} will ask you to approve the hooks when it next starts, and skips them until \
                 you do.",
                source.agent().name
            ));
        }
        self.changes.add(Box::new(edit));
        Ok(())
    }

    fn register(&mut self, file: &mut HookFile<'_>) -> Result<()> {
        file.remove_doubles();
        self.has_moved |= file.repair(&self.program);
        for event in file.required_events(self.args.recall || self.settings.recall) {
            file.register(event, &self.program)?;
        }
        if let Some(newer) = &file.hooks.newer_event {
            match (newer.is_tolerated)(file.home) {
                Some(true) => file.register(newer.event, &self.program)?,
                Some(false) => file.unregister(|event| event == newer.event.0),
                None => {}
            }
        }
        self.notices.extend(file.has_our_plugin().then(|| DOUBLED_BY_PLUGIN.to_owned()));
        Ok(())
    }

    fn schedule(&mut self) -> Result<()> {
        if cfg!(windows) && self.args.cron {
            let command = schedule::command_to_create(&self.program);
            self.notices.push(format!("To backfill every hour, run this in PowerShell: {command}"));
            self.notices.push(TASK_ON_BATTERY.to_owned());
            return Ok(());
        }
        let schedule = Schedule::new(self.settings);
        let scheduler = if self.args.schedule {
            Some(schedule.best())
        } else if self.args.cron {
            Some(Scheduler::Cron)
        } else {
            self.has_moved.then(|| schedule.in_use()).flatten()
        };
        let Some(scheduler) = scheduler else { return Ok(()) };
        schedule.install(scheduler)?.into_iter().for_each(|change| self.changes.add(change));
        if cfg!(target_os = "macos") && scheduler == Scheduler::Cron {
            self.notices.push(CRON_ON_MACOS.to_owned());
        }
        Ok(())
    }
}

/// What in a hook file is in the way, and is for the user to change.
fn obstacles(file: &HookFile<'_>) -> Vec<String> {
    let name = file.hooks.file;
    let disabled = (file.disabled_by())
        .map(|key| format!("The hook will not run until you remove {key} from {name}."));
    let elsewhere = (file.other_vault()).map(|(key, vault)| {
        format!("The hook will use {vault} until you remove {key} from {name}.")
    });
    let scripts = file.entries().into_iter().filter(|entry| entry.old_script().is_some());
    let scripts = scripts.map(|entry| {
        let command = entry.line.text;
        format!("{OLD_SCRIPT} will overwrite notes until you take it out of this hook in {name}: {command}")
    });
    disabled.into_iter().chain(elsewhere).chain(scripts).collect()
}

/// What the user has set before stays, unless a flag says otherwise.
fn plan_config(args: &Install, archive: Option<bool>, settings: &Settings) -> Result<Edit> {
    let vault = settings.vault.to_str().context("the vault's path is not UTF-8; rename it")?;
    let mut values = vec![("vault", vault.into())];
    let from_flags = settings
        .in_force
        .iter()
        .filter(|setting| setting.origin == Origin::Flag && setting.key != "vault");
    values.extend(from_flags.map(|setting| (setting.key, (&setting.value).into())));
    if settings.origin("language") == Origin::Default {
        let is_japanese = sys_locale::get_locale().is_some_and(|locale| locale.starts_with("ja"));
        values.push(("language", if is_japanese { "ja" } else { "en" }.into()));
    }
    if vaults::has_dataview(&settings.vault) && settings.origin("dataview") == Origin::Default {
        values.push(("dataview", true.into()));
    }
    if args.recall {
        values.push(("recall", true.into()));
    }
    if archive == Some(true) {
        Archive::new(settings).check_place()?;
    }
    values.extend(archive.map(|is_on| ("archive", is_on.into())));
    config_edit::plan(&settings.dirs.config_file, values)
}
