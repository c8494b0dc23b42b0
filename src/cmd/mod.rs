//! Parses the command line and runs the command. The submodules hold the commands and the code that
//! prints their output.
//!
//! A hook is a command that a coding agent runs on an event, such as the end of a turn. The agent
//! describes the event in a payload, which is a JSON object on standard input.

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

/// The exit code for a wrong command line, `EX_USAGE` in `sysexits.h`. It is not clap's 2, because
/// a hook with a typo in its command would then exit with 2, which makes an agent run another turn.
const USAGE_ERROR: u8 = 64;

/// Runs the command that `arguments` give. The first argument is the program's name.
pub fn main(arguments: Vec<OsString>) -> ExitCode {
    // The hook runs after every turn, so a plain `sessnote hook` skips clap to save time.
    if arguments.get(1..).is_some_and(|rest| rest == ["hook"]) {
        return hook::run(Ok(Flags::default()), &stdin::read_payload());
    }
    let Cli { command, settings } = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(error) => return report_parse_error(&error, &arguments),
    };
    match dispatch(command, settings.into()) {
        Ok(code) => code,
        Err(error) if is_closed_output(&*error) => ExitCode::SUCCESS,
        Err(error) => {
            output::complain(format_args!("{error:#}"));
            if let Some(ambiguous) = error.downcast_ref() {
                output::list_candidates(ambiguous);
            }
            ExitCode::FAILURE
        }
    }
}

/// Tells whether sessnote's standard output was closed, as by `| head`. By convention, only an
/// error from printing arrives here as a bare `io::Error`. A broken pipe to a child process has
/// context added, so it does not match.
fn is_closed_output(error: &(dyn std::error::Error + 'static)) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
}

fn load_settings(flags: &Flags) -> Result<Settings> {
    Settings::load(flags, &crate::source::agents())
}

/// Runs the command. With no command, it prints help if standard input is a terminal, and otherwise
/// runs the hook.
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

/// Prints help or a usage error. If an agent's hook made the wrong call, the error goes to
/// `hook::run` instead, which reports it to the agent and exits with 0.
fn report_parse_error(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    if error.use_stderr() {
        let cli = Cli::command();
        let command = arguments.iter().skip(1).find(|word| cli.find_subcommand(word).is_some());
        let payload = if command.is_none_or(|word| word == "hook") {
            stdin::read_payload()
        } else {
            Vec::new()
        };
        // A call with no command is taken for a hook's if its input has a `{`, as a JSON object
        // does.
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

/// Names the folders that are searched for sessions, as in "a, b or c", for use in a message.
fn describe_agent_folders(settings: &Settings) -> String {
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
