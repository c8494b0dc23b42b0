//! Puts the terminal into full-screen raw mode, and restores it when the browser ends, even after
//! an error, a panic or a signal such as SIGTERM.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};
use ratatui::DefaultTerminal;
use ratatui::crossterm::cursor::Show;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::{execute, terminal};

use super::BrowserEvent;

/// How often the thread that reads keys looks whether it should stop.
const STOP_POLL_INTERVAL: Duration = Duration::from_millis(50);

pub struct Screen {
    pub terminal: DefaultTerminal,
    /// Set when a signal such as SIGTERM asks the process to end.
    is_signalled: Arc<AtomicBool>,
    /// Set to tell the `key_reader` thread to stop.
    is_closing: Arc<AtomicBool>,
    /// The thread that reads the keys. It is `None` only once the screen is being closed.
    key_reader: Option<JoinHandle<()>>,
}

impl Screen {
    /// Takes over the terminal, and starts a thread that sends each terminal event, such as a key
    /// press, to `messages`.
    pub fn open(messages: Sender<BrowserEvent>) -> Result<Self> {
        let is_signalled = Arc::new(AtomicBool::new(false));
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
            for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
                signal_hook::flag::register(signal, Arc::clone(&is_signalled))?;
            }
        }
        // `try_init` also sets a panic hook, which restores the terminal before a panic's message
        // is printed.
        let terminal = ratatui::try_init().inspect_err(|_| ratatui::restore());
        let terminal = terminal.context("cannot take over the terminal; use `sessnote search`")?;
        // Bracketed paste keeps a pasted line end from acting as Enter. An old Windows console
        // lacks this mode, so an error is ignored.
        let _ = execute!(io::stdout(), EnableBracketedPaste);

        let is_closing = Arc::new(AtomicBool::new(false));
        let should_stop = Arc::clone(&is_closing);
        let key_reader = thread::spawn(move || {
            if forward_events(&messages, &should_stop).is_err() {
                let _ = messages.send(BrowserEvent::Broken);
            }
        });
        Ok(Self { terminal, is_signalled, is_closing, key_reader: Some(key_reader) })
    }

    pub fn is_signalled(&self) -> bool {
        self.is_signalled.load(Ordering::Relaxed)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.is_closing.store(true, Ordering::Relaxed);
        // The thread is joined, because otherwise it could read keys that are meant for a coding
        // agent that is started next in this terminal. After a signal it is not joined, because its
        // read may never return once the terminal has hung up.
        if let Some(key_reader) = self.key_reader.take()
            && !self.is_signalled()
        {
            let _ = key_reader.join();
        }
        let _ = execute!(io::stdout(), DisableBracketedPaste);
        // After a panic, ratatui's hook has restored the terminal already. Doing that again would
        // move the cursor back up, and the shell's prompt would overwrite the panic's message.
        if terminal::is_raw_mode_enabled().unwrap_or(true) {
            let _ = ratatui::try_restore();
        }
        let _ = execute!(io::stdout(), Show);
    }
}

fn forward_events(messages: &Sender<BrowserEvent>, should_stop: &AtomicBool) -> io::Result<()> {
    while !should_stop.load(Ordering::Relaxed) {
        if event::poll(STOP_POLL_INTERVAL)? {
            let _ = messages.send(BrowserEvent::Input(event::read()?));
        }
    }
    Ok(())
}
