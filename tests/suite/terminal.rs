//! Runs sessnote in a pseudo-terminal, as a person would.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};

use crate::sandbox::{PROGRAM, Sandbox};

impl Sandbox {
    /// Waits for each question in turn and types its answer. Returns the screen and the exit code.
    pub fn converse(&self, arguments: &[&str], dialogue: &[(&str, &str)]) -> (String, Option<i32>) {
        let (mut keyboard, device) = open_terminal();
        let mut command = self.command(PROGRAM);
        command.args(arguments).env("NO_COLOR", "1").env("TERM", "dumb");
        command.stdin(device.try_clone().unwrap()).stdout(device.try_clone().unwrap());
        let mut child = command.stderr(device).spawn().unwrap();
        // Reading ends only once every copy of the device is closed.
        drop(command);

        let (mut screen, mut dialogue, mut buffer) = (Vec::new(), dialogue.iter(), [0; 4096]);
        while let Ok(len @ 1..) = keyboard.read(&mut buffer) {
            screen.extend(&buffer[..len]);
            if screen.ends_with(b"] ") || screen.ends_with(b"? ") {
                let shown = String::from_utf8_lossy(&screen);
                let asked = shown.lines().last().unwrap();
                let expected = dialogue.next().filter(|(question, _)| asked.contains(question));
                let (_, answer) =
                    expected.unwrap_or_else(|| panic!("unexpected question in\n{shown}"));
                keyboard.write_all(format!("{answer}\n").as_bytes()).unwrap();
            }
        }
        let code = child.wait().unwrap().code();
        let screen = self.steady(&String::from_utf8(screen).unwrap().replace('\r', ""));
        assert_eq!(dialogue.next(), None, "never asked, in\n{screen}");
        (screen, code)
    }
}

/// The end that a person holds, and the end that a program does.
fn open_terminal() -> (File, OwnedFd) {
    let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    rustix::io::fcntl_setfd(&ours, rustix::io::FdFlags::CLOEXEC).unwrap();
    pty::grantpt(&ours).unwrap();
    pty::unlockpt(&ours).unwrap();
    let name = pty::ptsname(&ours, Vec::new()).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    (ours.into(), rustix::fs::open(name, flags, Mode::empty()).unwrap())
}
