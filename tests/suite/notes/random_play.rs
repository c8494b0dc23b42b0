//! Any order of turns, late replies, edits, formatters, moves, title changes and a second machine's
//! work loses and doubles nothing.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use fastrand::Rng;
use regex::Regex;

use crate::sandbox::*;
use crate::transcript::Session;

const TURNS: usize = 30;

/// What Prettier and Obsidian's Linter do to Markdown, as patterns and their replacements.
const FORMATTERS: [(&str, &str); 8] = [
    (r"(?m)^([-*] \d{4}-\d\d-\d\d) \[\[", "$1\n  [["),
    (r"(?m)^((?:> )*)- ", "$1* "),
    (r"(?m)^((?:> )*)\* ", "$1- "),
    (r"\*\*([^*\n]+)\*\*", "__${1}__"),
    (r"(?m)^(#+ .*\n)\r?\n", "$1"),
    (r"(?m)^(#+ .*\n)([^\r\n])", "$1\n$2"),
    (r"(?mR)^(project|git_branch): (\w+)$", "$1: '$2'"),
    (r"\r?\n", "\r\n"),
];

#[test]
fn nothing_is_lost_or_doubled() {
    std::thread::scope(|scope| (0..6).for_each(|seed| _ = scope.spawn(move || play(seed))));
}

fn play(seed: u64) {
    let desktop = Sandbox::new();
    let laptop = second_machine(&desktop);
    let mut game = Game {
        dice: Rng::with_seed(seed),
        session: desktop.started(),
        desktop: &desktop,
        laptop: &laptop,
        laptops_sessions: Vec::new(),
        kept: vec!["Answer 1.".to_owned()],
        deleted: Vec::new(),
        in_project_note: Vec::new(),
    };
    for n in 2..TURNS {
        game.session.turn(n).stop([0, 1, 3][game.dice.usize(..3)]);
        game.kept.extend([format!("Question {n}."), format!("Answer {n}.")]);
        game.interfere(n);
        game.check_note();
    }
    game.session.end();
    game.kept.extend((1..TURNS).map(|n| format!("Step {n}.")));
    game.check_note();
    game.check_that_the_machines_settle();
}

/// Another home with other settings, which sees the same vault as after an instant sync.
fn second_machine(first: &Sandbox) -> Sandbox {
    let mut second = Sandbox::new();
    (second.vault, second.folder) = (first.vault.clone(), first.folder.clone());
    second.set("OBSIDIAN_VAULT_DIR", &first.vault);
    second.configure("language = 'ja'\ntimezone = 'Asia/Tokyo'\n");
    second
}

struct Game<'a> {
    dice: Rng,
    desktop: &'a Sandbox,
    laptop: &'a Sandbox,
    /// It runs on the desktop.
    session: Session<'a>,
    laptops_sessions: Vec<Session<'a>>,
    /// Phrases that the conversation must hold once each.
    kept: Vec<String>,
    deleted: Vec<String>,
    /// What the user wrote there.
    in_project_note: Vec<String>,
}

impl Game<'_> {
    fn interfere(&mut self, n: usize) {
        let note = self.session.note();
        match self.dice.u8(..16) {
            0 | 1 => {
                let phrase = self.dice.choice(&self.kept).unwrap().clone();
                note.edit(&phrase, &format!("{phrase} Remark {n}."));
                self.kept.push(format!("Remark {n}."));
            }
            2 => {
                let phrase = self.kept.swap_remove(self.dice.usize(..self.kept.len()));
                note.edit(&phrase, "");
                self.deleted.push(phrase);
            }
            3 => _ = self.session.title(&format!("Title {n}")).end(),
            4 => _ = self.desktop.ok(&["export", &self.session.save(self.dice.usize(..4))]),
            5 => fs::rename(note.path, self.desktop.vault.join(format!("Moved {n}.md"))).unwrap(),
            6 => fs::remove_dir_all(self.desktop.state()).unwrap(),
            7 | 8 => self.format_the_vault(),
            9 => self.save_in_place(&note, n),
            10 | 11 => self.export_on_the_laptop(),
            12 => self.laptops_sessions.push(self.laptop.started()),
            13 | 14 => self.write_in_the_project_note(n),
            _ => {}
        }
    }

    fn format_the_vault(&mut self) {
        let (pattern, replacement) = self.dice.choice(FORMATTERS).unwrap();
        let pattern = Regex::new(pattern).unwrap();
        for path in files(&self.desktop.vault).iter().filter(|path| text(path).ends_with(".md")) {
            write(path, &*pattern.replace_all(&read(path), replacement));
        }
    }

    /// Below any line, or at the end of one, whoever wrote that.
    fn write_in_the_project_note(&mut self, n: usize) {
        let (mut page, aside) = (read(self.project_note()), format!("Aside {n}."));
        let (list, marker) = (page.find("## ").unwrap(), page.find("<!--").unwrap());
        let ends: Vec<_> = page[list..marker].match_indices(['\r', '\n']).collect();
        let at = list + self.dice.choice(ends).unwrap().0;
        let lead = self.dice.choice([" ", "\n  - ", "\n\n"]).unwrap();
        page.insert_str(at, &format!("{lead}{aside}"));
        write(self.project_note(), page);
        self.in_project_note.push(aside);
    }

    fn project_note(&self) -> PathBuf {
        self.desktop.folder.join("shop/shop sessions.md")
    }

    /// A hook runs while an editor is partway through writing the note.
    fn save_in_place(&mut self, note: &Note, n: usize) {
        let thought = format!("Thought {n}.");
        let saved = format!("{}\n{thought}\n", note.text);
        // A cut at a line's end near the marker cannot be told from the marker's deletion.
        let cut = self.dice.usize(..note.text.len() - 2);
        let is_at_line_end = saved.as_bytes()[..cut].ends_with(b"\n");
        let (start, rest) = saved.as_bytes().split_at(cut - usize::from(is_at_line_end) * 2);
        let mut editor = File::create(&note.path).unwrap();
        editor.write_all(start).unwrap();
        self.session.stop(0);
        editor.write_all(rest).unwrap();
        self.kept.push(thought);
    }

    /// Its copy of the transcript may be several turns behind, or ahead of the desktop's last hook.
    fn export_on_the_laptop(&mut self) {
        let transcript = read(self.session.save(0));
        let lines: Vec<_> = transcript.split_inclusive('\n').collect();
        let synced = lines.len().saturating_sub([0, 0, 2, 8][self.dice.usize(..4)]).max(4);
        let copy =
            self.laptop.home.join(format!(".claude/projects/shop/{}.jsonl", self.session.id));
        write(copy, lines[..synced].concat());
        match self.dice.bool() {
            true => self.laptop.ok(&["backfill"]),
            false => self.laptop.ok(&["export", &self.session.id]),
        };
    }

    #[track_caller]
    fn check_note(&self) {
        let note = self.session.note();
        note.has_once(&self.kept.iter().map(String::as_str).collect::<Vec<_>>());
        // The header may quote a prompt as it was.
        let conversation = &note.text[note.text.find("\n## ").unwrap()..];
        assert_lacks(conversation, &self.deleted.iter().map(String::as_str).collect::<Vec<_>>());
    }

    fn check_that_the_machines_settle(&self) {
        let backfill_both = || {
            [self.desktop, self.laptop].map(|machine| {
                machine.ok(&["backfill"]);
                files(&machine.vault).iter().map(read).collect::<Vec<_>>()
            })
        };
        let [_, settled] = backfill_both();
        assert_eq!(backfill_both(), [settled.clone(), settled]);
        self.check_note();

        let project_note = read(self.project_note());
        for aside in &self.in_project_note {
            assert_eq!(project_note.matches(aside).count(), 1, "{aside} in\n{project_note}");
        }
        for session in self.laptops_sessions.iter().chain([&self.session]) {
            let stem = session.note().name().trim_end_matches(".md").to_owned();
            assert_eq!(project_note.matches(&format!("{stem}|")).count(), 1, "{project_note}");
        }
    }
}
