//! `sessnote install`.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::changes::Changes;
use super::output::{self, safe};
use crate::cli::{Backfill, Install};
use crate::config::{Flags, Origin, Settings, VAULT_VARIABLE};
use crate::memory::obsidian_url;
use crate::session::Agent;
use crate::setup::hooks::{self, HookFile, RECALL_EVENT};
use crate::setup::{self, Edit, config_edit, schedule, vaults};

const DOUBLED_BY_PLUGIN: &str =
    "The sessnote plugin runs the same hook; disable it, or run `sessnote uninstall`.";
const CODEX_WILL_ASK: &str =
    "Codex will ask you to approve the hooks when it next starts, and skips them until you do.";

pub fn run(args: &Install, mut flags: Flags) -> Result<ExitCode> {
    let can_ask = io::stdin().is_terminal() && !args.yes;
    flags.vault = Some(choose_vault(&Settings::load(&flags)?, can_ask, args.yes || args.dry_run)?);
    let settings = Settings::load(&flags)?;
    settings.require_vault()?;
    let (changes, notices) = plan(args, &settings)?;
    if !changes.is_empty() && !can_ask && !args.yes && !args.dry_run {
        bail!(
            "there is no terminal to ask in; add --yes to go ahead, or --dry-run to see the changes"
        );
    }
    changes.show()?;
    if changes.is_empty() {
        output::say("Already set up; nothing to change.")?;
    }
    if args.dry_run {
        output::say("Dry run: nothing was changed.")?;
        return Ok(ExitCode::SUCCESS);
    }
    if can_ask
        && !changes.is_empty()
        && !matches!(&*ask("Make these changes? [Y/n]")?.to_lowercase(), "" | "y" | "yes")
    {
        output::say("Nothing was changed.")?;
        return Ok(ExitCode::FAILURE);
    }
    changes.apply()?;
    let settings = Settings::load(&flags)?;
    let code = if args.no_backfill {
        ExitCode::SUCCESS
    } else {
        super::backfill::run(&Backfill::default(), &settings)?
    };
    notices.iter().try_for_each(|notice| output::say(safe(notice)))?;
    output::say(format_args!(
        "Done. Sessions started from now on are saved in {}",
        safe(settings.sessions_folder().display())
    ))?;
    output::say(obsidian_url(&settings.vault))?;
    Ok(code)
}

fn choose_vault(settings: &Settings, can_ask: bool, may_assume: bool) -> Result<PathBuf> {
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

fn ask(question: &str) -> Result<String> {
    write!(io::stdout(), "{question} ")?;
    io::stdout().flush()?;
    let answer = io::stdin().lines().next().context("no answer, so nothing was changed")??;
    Ok(answer.trim().to_owned())
}

/// The changes, and what the user must know or do afterwards.
fn plan(args: &Install, settings: &Settings) -> Result<(Changes, Vec<String>)> {
    let program = setup::own_path()?;
    let mut changes = Changes { files: vec![plan_config(args, settings)?], cron: None };
    let mut notices = Vec::new();
    let register = |file: &mut HookFile, agent| {
        hooks::events(agent).iter().try_for_each(|(event, timeout)| {
            file.register(event, &hooks::command(&program), *timeout)
        })
    };

    // Someone who has only Codex gets no Claude folder.
    if !args.codex || settings.claude_dir.is_dir() {
        let mut file = HookFile::read(&hooks::file_of(Agent::Claude, settings))?;
        if !args.no_hooks {
            register(&mut file, Agent::Claude)?;
            if args.recall || settings.recall {
                file.register(RECALL_EVENT, &hooks::command(&program), 10)?;
            }
            notices.extend(file.has_our_plugin().then(|| DOUBLED_BY_PLUGIN.to_owned()));
        }
        file.remove_old_script();
        args.keep_transcripts.into_iter().for_each(|days| file.keep_transcripts(days));
        notices.extend(file.disabled_by().map(|key| {
            format!("The hook will not run until you remove {key} from settings.json.")
        }));
        changes.files.push(file.into_edit());
    }
    if args.codex {
        let mut file = HookFile::read(&hooks::file_of(Agent::Codex, settings))?;
        register(&mut file, Agent::Codex)?;
        changes.files.push(file.into_edit());
        notices.push(CODEX_WILL_ASK.to_owned());
    }
    if args.cron && cfg!(windows) {
        notices.push(format!(
            "To backfill every hour, run this in cmd.exe: {}",
            schedule::schtasks_command(&program)
        ));
    } else if args.cron {
        let line = schedule::cron_line(&program, settings)?;
        changes.cron = schedule::plan(Some(&line))?.map(|edit| (edit, format!("add {line}")));
    }
    let overriding = env::var_os(VAULT_VARIABLE).filter(|path| {
        !path.is_empty() && settings.dirs.expand_home(Path::new(path)) != settings.vault
    });
    notices.extend(overriding.map(|_| {
        format!("{VAULT_VARIABLE} names another vault and wins over the config; unset it.")
    }));
    Ok((changes, notices))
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
