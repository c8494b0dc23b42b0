//! Draws the browser.
//!
//! A "page" is the text of one turn of a session, or of the session's outline. It is drawn as a
//! preview next to the list of sessions, or on the whole screen while the user is reading.
//!
//! No background colour is set, and the two text colours come from the terminal's palette, so that
//! light and dark themes both work. No information is given by colour alone.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Padding, Paragraph};
use unicode_width::UnicodeWidthStr;

use super::keys::{LIST_HELP, READER_HELP};
use super::page::{PreviewLine, Tone};
use super::state::State;
use super::wrap::{self, ScreenRow};
use crate::query::search::SessionHits;
use crate::text;

/// From this many columns on, the preview stands beside the list and not below it.
const WIDE_SCREEN_COLUMNS: u16 = 140;
const MAX_PROJECT_COLUMNS: usize = 14;
const PROMPT: &str = "> ";

const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dim();

struct Theme {
    /// The style of the `>` before the query, project names, session ids and headings.
    accent: Style,
    /// The style of the query's words where they occur in a page.
    highlight: Style,
}

/// Draws one frame, and stores in `state` the sizes and scroll positions that result.
pub fn draw(frame: &mut Frame<'_>, state: &mut State, has_colour: bool) {
    let mut theme = Theme { accent: Style::new(), highlight: BOLD.underlined() };
    if has_colour {
        theme.accent = theme.accent.fg(Color::Cyan);
        theme.highlight = theme.highlight.fg(Color::Magenta);
    }
    let [main, bottom] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
    frame.render_widget(bottom_line(state), bottom);
    if state.is_reading {
        draw_page(frame, main, state, &theme);
        return;
    }
    let [top, rest] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(main);
    let [list, preview] = if rest.width >= WIDE_SCREEN_COLUMNS {
        Layout::horizontal([Constraint::Fill(1), Constraint::Fill(1)]).spacing(1).areas(rest)
    } else {
        Layout::vertical([Constraint::Fill(2), Constraint::Fill(3)]).areas(rest)
    };
    draw_query(frame, top, state, &theme);
    draw_list(frame, list, state, &theme);
    draw_page(frame, preview, state, &theme);
}

/// Returns the current notice, or else the help for the keys.
fn bottom_line(state: &State) -> Line<'static> {
    if let Some(notice) = &state.notice {
        return Line::styled(text::printable(notice).into_owned(), BOLD);
    }
    let mut spans = Vec::new();
    for (key, action) in if state.is_reading { READER_HELP } else { LIST_HELP } {
        spans.push(Span::styled(format!(" {key}"), BOLD));
        spans.push(Span::styled(format!(" {action} "), FAINT));
    }
    Line::from(spans)
}

fn draw_query(frame: &mut Frame<'_>, area: Rect, state: &State, theme: &Theme) {
    let status = status(state);
    let status_width = columns(&status).min(area.width / 2);
    let [line, right] =
        Layout::horizontal([Constraint::Fill(1), Constraint::Length(status_width)]).areas(area);
    frame.render_widget(
        Line::styled(wrap::fit_to_width(&status, status_width.into()), FAINT),
        right,
    );

    // A long query scrolls sideways, so that the cursor stays in view.
    let cursor = columns(PROMPT).saturating_add(columns(&state.query.before));
    let hidden = cursor.saturating_sub(line.width.saturating_sub(2));
    let typed = Line::from(vec![
        Span::styled(PROMPT, theme.accent),
        Span::styled(state.query.text(), BOLD),
    ]);
    frame.render_widget(Paragraph::new(typed).scroll((0, hidden)), line);
    frame.set_cursor_position((line.x + (cursor - hidden), line.y));
}

/// Returns the text to the right of the query, such as "3 sessions in all projects".
fn status(state: &State) -> String {
    if state.is_searching() {
        return "searching…".to_owned();
    }
    let count = text::count(state.results.sessions.len(), "session");
    let best = if state.results.more > 0 { "best " } else { "" };
    let scope = if state.only_here { &state.project } else { "all projects" };
    format!("{best}{count} in {scope}")
}

fn draw_list(frame: &mut Frame<'_>, area: Rect, state: &mut State, theme: &Theme) {
    let mut lines = Vec::new();
    // This line, if there is one, tells the user that a corrected spelling of the query was
    // searched for too.
    if let Some(notice) = state.results.respelling_notice() {
        lines.push(Line::styled(
            wrap::fit_to_width(&format!("  Also {notice}"), area.width.into()),
            FAINT,
        ));
    }
    if state.results.sessions.is_empty() && !state.is_searching() {
        lines.push(Line::styled(format!("  {}", empty_list_message(state)), FAINT));
    }
    let height = usize::from(area.height).saturating_sub(lines.len()).max(1);
    state.list_height = height;
    state.list_top =
        state.list_top.clamp((state.selected + 1).saturating_sub(height), state.selected);

    let in_view = state.results.sessions.iter().enumerate().skip(state.list_top).take(height);
    let widest_project = in_view.clone().map(|(_, found)| found.session.project.width()).max();
    let project_width = widest_project.unwrap_or(0).min(MAX_PROJECT_COLUMNS);
    for (index, found) in in_view {
        lines.push(list_row(found, index == state.selected, project_width, area.width, theme));
    }
    frame.render_widget(Paragraph::new(lines), area);
}

fn empty_list_message(state: &State) -> &'static str {
    if state.only_here {
        "No session of this repository matches. Tab looks in all projects."
    } else if state.query.text().trim().is_empty() {
        "There are no notes to list. `sessnote backfill` exports your sessions."
    } else {
        "No session matches."
    }
}

fn list_row(
    found: &SessionHits,
    is_selected: bool,
    project_width: usize,
    width: u16,
    theme: &Theme,
) -> Line<'static> {
    let time = found.hits.first().map_or(found.updated, |hit| hit.time);
    let date = format!("{} {}  ", if is_selected { '▸' } else { ' ' }, time.date());
    let project = wrap::fit_to_width(&found.session.project, project_width) + "  ";
    let title_width = usize::from(width).saturating_sub(date.width() + project.width());
    let title = wrap::fit_to_width(&found.session.title, title_width);
    if is_selected {
        return Line::styled(format!("{date}{project}{title}"), Style::new().reversed());
    }
    Line::from(vec![
        Span::styled(date, FAINT),
        Span::styled(project, theme.accent),
        Span::raw(title),
    ])
}

fn draw_page(frame: &mut Frame<'_>, area: Rect, state: &mut State, theme: &Theme) {
    let block =
        Block::new().borders(Borders::TOP).border_style(FAINT).padding(Padding::horizontal(1));
    let inner = block.inner(area);
    state.pane.lay_out(inner.width.into(), inner.height.into());
    let Some(found) = state.selection() else {
        frame.render_widget(block, area);
        return;
    };
    let pane = &state.pane;
    let mut place = match &pane.page.turn {
        Some(turn) => format!(" turn {} of {} ", turn.number, pane.page.turn_count),
        None => format!(" {} ", text::count(pane.page.turn_count, "turn")),
    };
    if pane.top + pane.height < pane.rows.len() {
        place.push_str("↓ ");
    }
    let id = format!(" {} ", text::printable(&found.session.short_id));
    let title_width = usize::from(area.width).saturating_sub(id.width() + place.width() + 2);
    let title = wrap::fit_to_width(&found.session.title, title_width).trim_end().to_owned() + " ";
    let heading = Line::from(vec![Span::styled(id, theme.accent), Span::styled(title, BOLD)]);
    let block =
        block.title(heading.style(Style::new().not_dim())).title(Line::from(place).right_aligned());

    let in_view = pane.rows.iter().skip(pane.top).take(pane.height);
    let lines: Vec<_> =
        in_view.map(|row| page_row(row, &pane.page.lines[row.line_index], theme)).collect();
    frame.render_widget(Paragraph::new(lines).block(block), area);
}

/// Styles the part of `line` that falls on one row of the screen.
fn page_row<'a>(row: &ScreenRow, line: &'a PreviewLine, theme: &Theme) -> Line<'a> {
    let style = match line.tone {
        Tone::Heading => theme.accent.bold(),
        Tone::Plain => Style::new(),
        Tone::Faint => FAINT,
    };
    let mut spans = vec![Span::raw(" ".repeat(row.indent))];
    let mut copied = row.range.start;
    for highlight in &line.highlights {
        let start = highlight.start.max(copied);
        let end = highlight.end.min(row.range.end);
        if start < end {
            spans.push(Span::styled(&line.text[copied..start], style));
            spans.push(Span::styled(&line.text[start..end], theme.highlight));
            copied = end;
        }
    }
    spans.push(Span::styled(&line.text[copied..row.range.end], style));
    Line::from(spans)
}

/// Returns how many terminal columns a text takes.
fn columns(text: &str) -> u16 {
    u16::try_from(text.width()).unwrap_or(u16::MAX)
}
