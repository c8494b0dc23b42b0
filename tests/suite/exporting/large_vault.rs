//! The work for one session does not grow with the vault. Linux tells which files were opened.

use std::mem::MaybeUninit;
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, Reader, WatchFlags};

use crate::sandbox::*;

/// The names of the session notes in `folder` that any process opens during `action`.
fn notes_opened(folder: &Path, action: impl FnOnce()) -> Vec<String> {
    let watcher = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
    inotify::add_watch(&watcher, folder, WatchFlags::OPEN).unwrap();
    action();
    let (mut buffer, mut names) = ([MaybeUninit::uninit(); 4096], Vec::new());
    let mut events = Reader::new(&watcher, &mut buffer);
    while let Ok(event) = events.next() {
        names.extend(event.file_name().map(|name| name.to_string_lossy().into_owned()));
    }
    names.retain(|name| name.ends_with(").md"));
    names
}

#[test]
fn exporting_one_session_opens_no_note_of_another_project() {
    let sandbox = Sandbox::new();
    let mut other = sandbox.session();
    other.cwd = "/home/dev/blog".into();
    other.turn(1).stop(0);
    let blog = sandbox.folder.join("blog");

    let mut session = sandbox.session();
    let opened = notes_opened(&blog, || {
        for n in 1..=2 {
            sandbox.ok(&["export", &session.turn(n).save(0)]);
        }
        session.turn(3).stop(0);
        session.end();
        sandbox.started();
    });
    assert_eq!(opened, [""; 0]);
    // This shows that the watch works.
    assert_ne!(notes_opened(&blog, || _ = sandbox.ok(&["search", "Answer"])), [""; 0]);
}

#[test]
fn a_usual_turn_on_a_branch_opens_no_other_note() {
    let sandbox = Sandbox::new();
    let [mut first, mut second] = [sandbox.session(), sandbox.session()];
    for session in [&mut first, &mut second] {
        session.turn(1).with("gitBranch", "vat".into()).title("VAT").stop(0);
    }
    assert_has(&second.note().text, &[&format!("follows: {}", first.id)]);
    second.turn(2).with("gitBranch", "vat".into());
    let opened = notes_opened(&sandbox.folder.join("shop"), || _ = second.stop(0));
    assert!(opened.iter().all(|name| name.contains(&second.id[..8])), "{opened:?}");
}
