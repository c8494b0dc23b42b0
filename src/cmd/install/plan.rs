//! Works out what `install` will change, and what the user must know or do afterwards.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

use crate::cli::Install;
use crate::cmd::changes::Changes;
use crate::config::{Origin, Settings, VAULT_VARIABLE};
use crate::setup::hooks::{self, HookFile, RECALL_EVENT, Registered};
use crate::setup::{self, Edit, config_edit, schedule, vaults};
use crate::source::{self, Source};

const DOUBLED_BY_PLUGIN: &str =
    "The sessnote plugin runs the same hook; disable it, or run `sessnote uninstall`.";
const CODEX_WILL_ASK: &str =
    "Codex will ask you to approve the hooks when it next starts, and skips them until you do.";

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
    pub fn new(args: &'a Install, settings: &'a Settings) -> Result<Self> {
        let mut plan = Self {
            changes: Changes { files: vec![plan_config(args, settings)?], cron: None },
            notices: Vec::new(),
            args,
            settings,
            program: setup::own_path()?,
            has_moved: false,
        };
        plan.claude()?;
        plan.codex()?;
        plan.schedule()?;
        let variable = env::var_os(VAULT_VARIABLE).unwrap_or_default();
        if settings.is_another_vault(Path::new(&variable)) {
            plan.notices.push(format!(
                "{VAULT_VARIABLE} names another vault and wins over the config; unset it."
            ));
        }
        Ok(plan)
    }

    fn register(&mut self, file: &mut HookFile, agent: &dyn Source) -> Result<()> {
        let command = hooks::command(&self.program);
        self.has_moved |=
            file.registered().iter().any(|hook| hook.is_ours() && hook.command != command);
        let mut events = agent.hooks().events.iter();
        events.try_for_each(|(event, timeout)| file.register(event, &command, *timeout))
    }

    fn claude(&mut self) -> Result<()> {
        let (args, settings) = (self.args, self.settings);
        // Someone who has only Codex gets no Claude folder.
        if args.codex && !settings.home_of(source::ALL[0].agent()).is_dir() {
            return Ok(());
        }
        let mut file = HookFile::read(&hooks::file_of(source::ALL[0], settings))?;
        if !args.no_hooks {
            self.register(&mut file, source::ALL[0])?;
            if args.recall || settings.recall {
                file.register(RECALL_EVENT, &hooks::command(&self.program), 10)?;
            }
            self.notices.extend(file.has_our_plugin().then(|| DOUBLED_BY_PLUGIN.to_owned()));
        }
        file.remove_old_script();
        if let Some(days) = args.keep_transcripts {
            file.keep_transcripts(days);
        }
        if let Some(key) = file.disabled_by() {
            self.notices
                .push(format!("The hook will not run until you remove {key} from settings.json."));
        }
        if let Some(vault) = file.other_vault(settings) {
            let key = format!("env.{VAULT_VARIABLE}");
            self.notices.push(format!(
                "The hook will use {vault} until you remove {key} from settings.json."
            ));
        }
        self.changes.files.push(file.into_edit());
        Ok(())
    }

    /// Entries from an earlier `--codex` follow a moved binary too.
    fn codex(&mut self) -> Result<()> {
        let file = HookFile::read(&hooks::file_of(source::ALL[1], self.settings));
        let has_ours = |file: &HookFile| file.registered().iter().any(Registered::is_ours);
        if !self.args.codex && !file.as_ref().is_ok_and(has_ours) {
            return Ok(());
        }
        let mut file = file?;
        self.register(&mut file, source::ALL[1])?;
        let edit = file.into_edit();
        if self.args.codex || !edit.changes.is_empty() {
            self.notices.push(CODEX_WILL_ASK.to_owned());
        }
        self.changes.files.push(edit);
        Ok(())
    }

    fn schedule(&mut self) -> Result<()> {
        if cfg!(windows) {
            let command = schedule::schtasks_command(&self.program);
            let notice = format!("To backfill every hour, run this in cmd.exe: {command}");
            self.notices.extend(self.args.cron.then_some(notice));
        } else if self.args.cron || (self.has_moved && schedule::has_our_line()) {
            let line = schedule::cron_line(&self.program, self.settings)?;
            self.changes.cron =
                schedule::plan(Some(&line))?.map(|edit| (edit, format!("add {line}")));
        }
        Ok(())
    }
}

/// What the user has set before stays, unless a flag says otherwise.
fn plan_config(args: &Install, settings: &Settings) -> Result<Edit> {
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
    config_edit::plan(&settings.dirs.config_file, values)
}
