//! Sends long output on a terminal through the user's pager, as git does.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::{Command, Stdio};

use anstream::AutoStream;
use anstream::adapter::strip_str;
use ratatui::crossterm::terminal;
use unicode_width::UnicodeWidthStr;

/// The exit code of a shell that cannot find its command.
const COMMAND_NOT_FOUND: i32 = 127;

/// Shows the text in the pager. Returns false if the caller must print it instead.
pub fn show(text: &str) -> bool {
    if !io::stdout().is_terminal() || fits_on_screen(text) {
        return false;
    }
    match chosen_pager() {
        Some(pager) => run(&pager, text).unwrap_or(false),
        None => false,
    }
}

/// Returns the pager's command line: `SESSNOTE_PAGER`, or else `PAGER`. An empty value or `cat`
/// turns paging off and gives `None`. If neither is set, the pager is `less`, except that a dumb
/// terminal gets `None`.
fn chosen_pager() -> Option<String> {
    if let Ok(pager) = env::var("SESSNOTE_PAGER").or_else(|_| env::var("PAGER")) {
        let is_off = matches!(pager.trim(), "" | "cat");
        return if is_off { None } else { Some(pager) };
    }
    if env::var_os("TERM").is_some_and(|name| name == "dumb") {
        return None;
    }
    Some("less".to_owned())
}

/// Tells whether the text can be read without scrolling. It is true if the screen's size is
/// unknown.
fn fits_on_screen(text: &str) -> bool {
    let Ok((columns @ 1.., rows @ 1..)) = terminal::size() else { return true };
    let mut rows_needed = 0;
    for line in text.lines().take(rows.into()) {
        let width: usize = strip_str(line).map(UnicodeWidthStr::width).sum();
        rows_needed += width.div_ceil(columns.into()).max(1);
    }
    // The shell's prompt takes the last row.
    rows_needed < rows.into()
}

/// Pipes the text through the pager. Returns false if the shell cannot find the pager.
fn run(pager: &str, text: &str) -> io::Result<bool> {
    let mut bytes = AutoStream::new(Vec::new(), anstream::stdout().current_choice());
    writeln!(bytes, "{text}")?;

    let mut command = shell_command(pager);
    if env::var_os("LESS").is_none() {
        // F quits if the text fits on one screen, R shows colours, and X leaves the text on screen.
        command.env("LESS", "FRX");
    }
    let mut child = command.stdin(Stdio::piped()).spawn()?;
    leave_ctrl_c_to_the_pager();
    if let Some(mut input) = child.stdin.take() {
        // The write fails if the user quits before the end, which is no error.
        let _ = input.write_all(&bytes.into_inner());
    }
    Ok(child.wait()?.code() != Some(COMMAND_NOT_FOUND))
}

#[cfg(unix)]
fn shell_command(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    // Standard error is discarded to hide the shell's "not found" message, because `less` is only a
    // default and may not be installed.
    command.args(["-c", line]).stderr(Stdio::null());
    command
}

/// Splits the command line and runs the program directly. `cmd.exe` is avoided, because it has no
/// exit code that means "not found".
#[cfg(not(unix))]
fn shell_command(line: &str) -> Command {
    let words = shlex::split(&line.replace('\\', "/")).unwrap_or_default();
    let mut command = Command::new(words.first().map_or(line, String::as_str));
    command.args(words.iter().skip(1));
    command
}

/// On Unix, makes this process ignore Ctrl-C, as a pager does. If this process ended before the
/// pager, the pager and the user's shell would both read the keyboard.
fn leave_ctrl_c_to_the_pager() {
    #[cfg(unix)]
    {
        let unused_flag = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
        let _ = signal_hook::flag::register(signal_hook::consts::SIGINT, unused_flag);
    }
}
