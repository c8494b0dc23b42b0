//! Defines what each key does in the browser's two views: the list of sessions, and the "reader",
//! in which one session fills the screen.

use ratatui::crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};

use super::state::{Action, State};

/// The keys that the bottom line shows under the list, each with what it does. This help and
/// `READER_HELP` each fit in 80 columns.
pub const LIST_HELP: [(&str, &str); 6] = [
    ("↑↓", "select"),
    ("Enter", "read"),
    ("^R", "resume"),
    ("^O", "Obsidian"),
    ("Tab", "here/all"),
    ("Esc", "quit"),
];
pub const READER_HELP: [(&str, &str); 6] = [
    ("↑↓", "scroll"),
    ("←→", "turn"),
    ("f", "fold/unfold"),
    ("^R", "resume"),
    ("^O", "Obsidian"),
    ("Esc", "back"),
];

/// Updates `state` for a key press or a paste. Returns an action if the main loop has to do more,
/// such as quit.
pub fn apply_event(state: &mut State, event: &Event) -> Option<Action> {
    let key = match event {
        // Windows also reports the release of a key.
        Event::Key(key) if key.kind != KeyEventKind::Release => key,
        Event::Paste(text) if !state.is_reading => {
            state.query.insert(text);
            return None;
        }
        _ => return None,
    };
    state.notice = None;
    // Windows reports AltGr, which types characters such as `@`, as Ctrl with Alt.
    let is_control =
        key.modifiers.contains(KeyModifiers::CONTROL) && !key.modifiers.contains(KeyModifiers::ALT);
    let code = match key.code {
        KeyCode::Char(letter) if is_control => return apply_ctrl_key(state, letter),
        code => code,
    };
    if state.is_reading {
        apply_reader_key(state, code);
        return None;
    }
    apply_list_key(state, code)
}

fn apply_ctrl_key(state: &mut State, letter: char) -> Option<Action> {
    match letter {
        'c' => return Some(Action::Quit),
        'r' => return state.resume(),
        'o' => return state.open_in_obsidian(),
        'f' => state.toggle_folds(),
        _ if state.is_reading => {}
        'p' => state.move_selection(-1),
        'n' => state.move_selection(1),
        'a' => state.query.move_to_start(),
        'e' => state.query.move_to_end(),
        'h' => {
            state.query.delete_left();
        }
        'w' => state.query.delete_word(),
        'u' => state.query.before.clear(),
        _ => {}
    }
    None
}

fn apply_list_key(state: &mut State, code: KeyCode) -> Option<Action> {
    let screenful = state.list_height.cast_signed();
    match code {
        KeyCode::Esc => return Some(Action::Quit),
        KeyCode::Enter => state.is_reading = state.selection().is_some() || state.is_searching(),
        KeyCode::Tab => state.only_here = !state.only_here,
        KeyCode::Up => state.move_selection(-1),
        KeyCode::Down => state.move_selection(1),
        KeyCode::PageUp => state.move_selection(-screenful),
        KeyCode::PageDown => state.move_selection(screenful),
        KeyCode::Left => state.query.move_left(),
        KeyCode::Right => state.query.move_right(),
        KeyCode::Home => state.query.move_to_start(),
        KeyCode::End => state.query.move_to_end(),
        KeyCode::Backspace => {
            state.query.delete_left();
        }
        KeyCode::Delete => {
            state.query.delete_right();
        }
        KeyCode::Char(character) => state.query.insert(&character.to_string()),
        _ => {}
    }
    None
}

/// Handles a key while one session fills the screen. Most letters are borrowed from `less` and
/// `vi`.
fn apply_reader_key(state: &mut State, code: KeyCode) {
    let screenful = state.pane.height.cast_signed();
    match code {
        KeyCode::Esc | KeyCode::Char('q') => state.is_reading = false,
        KeyCode::Up | KeyCode::Char('k') => state.pane.scroll(-1),
        KeyCode::Down | KeyCode::Enter | KeyCode::Char('j') => state.pane.scroll(1),
        KeyCode::PageUp | KeyCode::Char('b') => state.pane.scroll(-screenful),
        KeyCode::PageDown | KeyCode::Char(' ') => state.pane.scroll(screenful),
        KeyCode::Home | KeyCode::Char('g') => state.pane.scroll(isize::MIN),
        KeyCode::End | KeyCode::Char('G') => state.pane.scroll(isize::MAX),
        KeyCode::Left | KeyCode::Char('h' | 'p') => state.move_turn(-1),
        KeyCode::Right | KeyCode::Char('l' | 'n') => state.move_turn(1),
        KeyCode::Char('f') => state.toggle_folds(),
        _ => {}
    }
}
