//! Any order of turns, late replies, edits, moves and title changes loses and doubles nothing.

use std::fs;

use crate::sandbox::*;

#[test]
fn nothing_is_lost_or_doubled() {
    std::thread::scope(|scope| (0..4).for_each(|seed| _ = scope.spawn(move || play(seed))));
}

fn play(seed: u64) {
    let sandbox = Sandbox::new();
    let mut dice = fastrand::Rng::with_seed(seed);
    let mut session = sandbox.started();
    let (mut kept, mut deleted) = (vec!["Answer 1.".to_owned()], Vec::new());
    for n in 2..30 {
        session.turn(n).stop([0, 1, 3][dice.usize(..3)]);
        kept.extend([format!("Question {n}."), format!("Answer {n}.")]);
        let note = session.note();
        match dice.u8(..10) {
            0 | 1 => {
                let phrase = dice.choice(&kept).unwrap().clone();
                note.edit(&phrase, &format!("{phrase} Remark {n}."));
                kept.push(format!("Remark {n}."));
            }
            2 => {
                deleted.push(kept.swap_remove(dice.usize(..kept.len())));
                note.edit(deleted.last().unwrap(), "");
            }
            3 => _ = session.title(&format!("Title {n}")).end(),
            4 => _ = sandbox.ok(&["export", &session.save(dice.usize(..4))]),
            5 => fs::rename(note.path, sandbox.vault.join(format!("Moved {n}.md"))).unwrap(),
            6 => fs::remove_dir_all(sandbox.state()).unwrap(),
            7 => write(note.path, note.text.replace("\r\n", "\n").replace('\n', "\r\n")),
            _ => {}
        }
        session.note().has_once(&kept.iter().map(String::as_str).collect::<Vec<_>>());
    }
    session.end();
    kept.extend((1..30).map(|n| format!("Step {n}.")));
    session.note().has_once(&kept.iter().map(String::as_str).collect::<Vec<_>>());
    assert_lacks(&session.note().text, &deleted.iter().map(String::as_str).collect::<Vec<_>>());
}
