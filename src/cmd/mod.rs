//! Parses the command line and runs the command. Each command has a file or a folder here, and only
//! this module prints.

mod answers;
mod archive;
mod backfill;
mod browse;
mod changes;
mod doctor;
mod export;
mod hook;
mod install;
mod log;
mod output;
mod pager;
mod purge;
mod refile;
mod resume;
mod scheduled;
mod search;
mod show;
mod size;
mod stdin;
mod targets;
mod uninstall;
mod when;
mod why;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::cli::{Cli, Command, SettingFlags};
use crate::config::{Flags, Settings};

/// Not clap's 2, which would send an agent into another turn if a hook's command had a typo.
const USAGE_ERROR: u8 = 64;

pub fn main(arguments: Vec<OsString>) -> ExitCode {
    // The hook runs after every turn, and its usual command line needs no parser.
    if arguments.get(1..).is_some_and(|rest| rest == ["hook"]) {
        return hook::run(Ok(Flags::default()), &stdin::read_payload());
    }
    let Cli { command, settings } = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(error) => return refuse(&error, &arguments),
    };
    match dispatch(command, settings.into()) {
        Ok(code) => code,
        Err(error) if is_closed_output(&*error) => ExitCode::SUCCESS,
        Err(error) => {
            output::complain(format_args!("{error:#}"));
            if let Some(ambiguous) = error.downcast_ref() {
                output::candidates(ambiguous);
            }
            ExitCode::FAILURE
        }
    }
}

/// Tells whether our own output was closed, as by `| head`. Only a printing error arrives without
/// context, so a broken pipe to another program does not match.
fn is_closed_output(error: &(dyn std::error::Error + 'static)) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
}

fn load_settings(flags: &Flags) -> Result<Settings> {
    Settings::load(flags, &crate::source::agents())
}

fn dispatch(command: Option<Command>, flags: Flags) -> Result<ExitCode> {
    match command {
        Some(Command::Install(args)) => install::run(&args, flags),
        Some(Command::Uninstall(args)) => uninstall::run(&args, &flags),
        Some(Command::Backfill(args)) if args.quiet && !args.dry_run => {
            scheduled::run(&args, &flags)
        }
        Some(Command::Backfill(args)) => backfill::run(&args, &load_settings(&flags)?),
        Some(Command::Export(args)) => export::run(&args, &load_settings(&flags)?),
        Some(Command::Search(args)) => search::run(args, &load_settings(&flags)?),
        Some(Command::Browse(args)) => browse::run(args, &load_settings(&flags)?),
        Some(Command::Show(args)) => show::run(&args, &load_settings(&flags)?),
        Some(Command::Log(args)) => log::run(args, &load_settings(&flags)?),
        Some(Command::Why(args)) => why::run(&args, &load_settings(&flags)?),
        Some(Command::Resume(args)) => resume::run(&args, &load_settings(&flags)?),
        Some(Command::Archive(args)) => archive::run(&args, &load_settings(&flags)?),
        Some(Command::Redact(args)) => purge::redact(&args, &load_settings(&flags)?),
        Some(Command::Forget(args)) => purge::forget(&args, &load_settings(&flags)?),
        Some(Command::Doctor(args)) => doctor::run(&args, &flags),
        Some(Command::Hook) => Ok(hook::run(Ok(flags), &stdin::read_payload())),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sessnote", &mut script);
            io::stdout().write_all(&script)?;
            Ok(ExitCode::SUCCESS)
        }
        None if io::stdin().is_terminal() => {
            Ok(Cli::command().print_help().map(|()| ExitCode::SUCCESS)?)
        }
        None => {
            let payload = stdin::read_payload();
            if payload.is_empty() {
                output::complain("no command and no hook payload; see `sessnote --help`");
            }
            Ok(hook::run(Ok(flags), &payload))
        }
    }
}

/// Prints help or a usage error, unless the call is a hook's, which must succeed even so.
fn refuse(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    if error.use_stderr() {
        let cli = Cli::command();
        let command = arguments.iter().skip(1).find(|word| cli.find_subcommand(word).is_some());
        let payload = if command.is_none_or(|word| word == "hook") {
            stdin::read_payload()
        } else {
            Vec::new()
        };
        if command.is_some_and(|word| word == "hook") || payload.contains(&b'{') {
            let cause = error.to_string();
            return hook::run(
                Err(cause.lines().next().unwrap_or_default().trim_start_matches("error: ")),
                &payload,
            );
        }
    }
    let _ = error.print();
    if error.use_stderr() { ExitCode::from(USAGE_ERROR) } else { ExitCode::SUCCESS }
}

/// Returns the folders that sessions are looked for in, for a message.
fn agent_folders(settings: &Settings) -> String {
    let folders = settings.agents.iter().map(|(_, home)| home.display().to_string());
    crate::text::any_of(&folders.collect::<Vec<_>>())
}

fn exit_code(succeeded: bool) -> ExitCode {
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl From<SettingFlags> for Flags {
    fn from(SettingFlags { vault, folder, timezone, language, claude_dir }: SettingFlags) -> Self {
        let key = crate::source::DEFAULT.agent().home.config_key;
        let agent_homes = Vec::from_iter(claude_dir.map(|path| (key, path)));
        Self { vault, folder, timezone, language, agent_homes }
    }
}
