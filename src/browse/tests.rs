//! Drives the browser with keys, and compares its screens. `.ci/browse` tests in a real terminal.

use std::path::{Path, PathBuf};

use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::style::Color;

use super::page::PreviewPage;
use super::state::{Action, State};
use super::{keys, view};
use crate::note::SessionNote;
use crate::note::labels::ENGLISH;
use crate::query::search::{Hit, HitKind, Results, SessionHits, Snippet};
use crate::query::{Citation, Turn};

const WEBHOOK: &str = "---
title: Stop sending webhooks twice
session_id: 11111111-aaaa
project: shop
created: 2026-07-03T09:00:00
---

## 🧑 User · 09:00

Customers get the same webhook twice.

## 🤖 Assistant

> [!example]- 🔧 1 tool call
> 🔧 `Read` `src/outbox.rs`

A delivery that times out is sent again, although the customer has already received it and acted on it.

## 🧑 User · 09:10

Add an idempotency key.

## 🤖 Assistant

Each delivery now carries a key, so the receiver can drop a repeat.
";

/// A note with wide characters and terminal escape codes.
const HOSTILE: &str = "---
title: \"在庫一覧の表示を直して、ついでに検索の並び順と集計の丸め方も見直してください \\e[2J\"
session_id: 22222222-bbbb
project: 家計簿
created: 2026-07-01T09:00:00
---

## 🧑 User · 09:00

在庫一覧の表示が崩れています。全角の文字が多い行で、右端の列が一つ下の行にずれてしまいます。\x1b]0;title\x07\u{9b}2J
";

struct Browser {
    state: State,
    notes: Vec<SessionNote>,
}

impl Browser {
    fn new() -> Self {
        let mut notes = Vec::new();
        for (name, text) in [("webhook.md", WEBHOOK), ("hostile.md", HOSTILE)] {
            notes.push(SessionNote::parse(Path::new(name), text.to_owned()).unwrap());
        }
        let mut browser = Self { state: State::new("", false, "shop".into()), notes };
        browser.answer_search(None);
        browser
    }

    /// Stands in for the search thread. `None` finds every note, and a number finds only that turn
    /// of the first note.
    fn answer_search(&mut self, turn: Option<usize>) {
        let mut sessions = Vec::new();
        for note in &self.notes {
            let session = Citation::of(note);
            sessions.push(SessionHits {
                session,
                updated: note.updated(),
                hits: Vec::new(),
                more: 0,
            });
        }
        if let Some(number) = turn {
            let exchange = self.notes[0].body().exchanges[number - 1];
            let turn = Some(Turn::of(&exchange));
            sessions.truncate(1);
            sessions[0].hits.push(Hit {
                kind: HitKind::User,
                turn,
                time: exchange.time,
                snippet: Snippet::default(),
            });
        }
        let results = Results { sessions, ..Results::default() };
        self.state.show_results(self.state.wanted_search(), Ok(results));
        self.load_page();
    }

    fn load_page(&mut self) {
        let request = self.state.wanted_page().unwrap();
        let note = self.notes.iter().find(|note| note.path == request.path).unwrap();
        let page = PreviewPage::from_note(note, &request, &ENGLISH);
        self.state.show_page(request, page);
    }

    fn press(&mut self, key: impl Into<KeyEvent>) -> Option<Action> {
        let action = keys::apply_event(&mut self.state, &Event::Key(key.into()));
        self.load_page();
        action
    }

    fn type_text(&mut self, text: &str) {
        for character in text.chars() {
            self.press(KeyCode::Char(character));
        }
    }

    fn draw(&mut self, width: u16, height: u16, has_colour: bool) -> TestBackend {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal.draw(|frame| view::draw(frame, &mut self.state, has_colour)).unwrap();
        terminal.backend().clone()
    }

    /// Returns the screen as text, without the "Hidden by" remarks that `TestBackend` appends to
    /// rows with wide characters.
    fn screen(&mut self, width: u16, height: u16) -> String {
        let screen = self.draw(width, height, false).to_string();
        let rows =
            screen.lines().map(|row| row.split(" Hidden by").next().unwrap().to_owned() + "\n");
        rows.collect()
    }
}

fn control(letter: char) -> KeyEvent {
    KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL)
}

#[test]
fn the_list_shows_typing_at_once_and_then_the_matching_turn() {
    let mut browser = Browser::new();
    let mut screens = vec![browser.screen(80, 24)];
    browser.type_text("idempotency");
    screens.push(browser.screen(80, 8));
    browser.answer_search(Some(2));
    screens.push(browser.screen(80, 14));
    screens.push(browser.screen(150, 9));
    insta::assert_snapshot!(screens.join("\n"));
}

#[test]
fn the_reader_goes_turn_by_turn_and_unfolds_the_work() {
    let mut browser = Browser::new();
    browser.press(KeyCode::Enter);
    let mut screens = Vec::new();
    for key in [KeyCode::Right, KeyCode::Char('f'), KeyCode::Right] {
        browser.press(key);
        screens.push(browser.screen(80, 12));
    }
    browser.press(KeyCode::Right);
    assert_eq!(screens.last(), Some(&browser.screen(80, 12)));
    insta::assert_snapshot!(screens.join("\n"));
}

#[test]
fn wide_characters_are_cut_and_wrapped_and_escape_codes_dropped() {
    let mut browser = Browser::new();
    browser.press(KeyCode::Down);
    let list = browser.screen(80, 8);
    browser.press(KeyCode::Enter);
    browser.press(KeyCode::Right);
    let screens = list + "\n" + &browser.screen(41, 8);
    assert!(!screens.contains(|c: char| c.is_control() && c != '\n'));
    insta::assert_snapshot!(screens);
}

#[test]
fn a_match_inside_a_fold_opens_it() {
    let mut browser = Browser::new();
    browser.type_text("outbox");
    browser.answer_search(Some(1));
    assert!(browser.screen(80, 24).contains("src/outbox.rs"));
}

#[test]
fn keys_resume_open_switch_and_edit() {
    let mut browser = Browser::new();
    browser.answer_search(Some(2));
    assert_eq!(browser.press(control('r')), Some(Action::Resume("11111111-aaaa".into())));
    let url = "obsidian://open?path=webhook.md%23%F0%9F%A7%91%20User%20%C2%B7%2009%3A10";
    assert_eq!(browser.press(control('o')), Some(Action::Open(url.into())));
    browser.press(KeyCode::Tab);
    assert!(browser.state.wanted_search().only_here);

    keys::apply_event(&mut browser.state, &Event::Paste("one\n在庫 three".into()));
    for key in [control('w'), KeyCode::Left.into(), KeyCode::Backspace.into()] {
        browser.press(key);
    }
    assert_eq!(browser.state.wanted_search().words, ["one", "在"]);
    assert_eq!(browser.press(KeyCode::Esc), Some(Action::Quit));
}

#[test]
fn a_page_for_another_session_is_ignored() {
    let mut browser = Browser::new();
    let mut request = browser.state.wanted_page().unwrap();
    request.path = PathBuf::from("earlier.md");
    browser.state.show_page(request, PreviewPage::missing());
    assert!(!browser.screen(80, 24).contains("deleted"));
}

#[test]
fn any_size_can_be_drawn_and_no_background_is_ever_set() {
    let mut browser = Browser::new();
    browser.type_text("a webhook that is 重複 and makes the query longer than the line");
    browser.answer_search(Some(1));
    for key in [KeyCode::Null, KeyCode::Enter] {
        browser.press(key);
        for (width, height) in [(0, 0), (1, 1), (2, 30), (3, 3), (30, 2), (80, 24), (200, 5)] {
            let coloured = browser.draw(width, height, true);
            assert!(coloured.buffer().content.iter().all(|cell| cell.bg == Color::Reset));
            let plain = browser.draw(width, height, false);
            assert!(plain.buffer().content.iter().all(|cell| cell.fg == Color::Reset));
        }
    }
}
