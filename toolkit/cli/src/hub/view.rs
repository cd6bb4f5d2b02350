//! Drawing a screen. Every text is escaped here, on its way to the terminal.

use mcp_passport_model::text::visible;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Borders, List, Padding};

use super::screen::{Body, Screen};

const MOST_DETAIL_LINES: usize = 9;

pub fn draw(frame: &mut Frame, screen: &mut Screen) {
    let keys = match screen.body {
        Body::List { query: Some(_), .. } => {
            "Type to search   ↑↓ move   Enter open   Esc back   Ctrl-C quit"
        }
        Body::List { .. } => "↑↓ move   Enter open   Esc back   q quit",
        Body::Page { .. } => "↑↓ PgUp PgDn scroll   Esc back   q quit",
        Body::Prompt { .. } => "Enter run   Ctrl-U clear   Esc back   Ctrl-C quit",
    };
    let area = border(frame, &screen.title, keys);
    match &mut screen.body {
        Body::List { heading, query, items, state } => {
            let heading = wrap(heading, area.width);
            let detail = state
                .selected()
                .and_then(|at| items.get(at))
                .map(|item| wrap(&item.detail, area.width));
            // The pane keeps its height while the selection moves.
            let is_short = items.iter().all(|item| {
                !item.detail.contains('\n') && item.detail.len() <= 2 * usize::from(area.width)
            });
            let detail_height =
                if is_short { 2 } else { MOST_DETAIL_LINES.min(usize::from(area.height) / 2) };
            let heights = [usize::from(query.is_some()), heading.len() + 1, detail_height + 1]
                .map(|lines| Length(lines as u16));
            let [input, top, middle, bottom] =
                Layout::vertical([heights[0], heights[1], Fill(1), heights[2]]).areas(area);
            if let Some(query) = query {
                input_line(frame, input, "Search: ", query);
            }
            frame.render_widget(Text::from(heading), top);
            let labels = items.iter().map(|item| visible(&item.label).into_owned());
            frame.render_stateful_widget(
                List::new(labels).highlight_symbol("> ").highlight_style(Style::new().reversed()),
                middle,
                state,
            );
            let detail = detail.unwrap_or_default();
            let more = if detail.len() > detail_height { " Enter shows the rest " } else { "" };
            let pane = Block::new()
                .borders(Borders::TOP)
                .border_style(Style::new().dim())
                .title(Line::from(more).right_aligned());
            frame.render_widget(Text::from(detail), pane.inner(bottom));
            frame.render_widget(pane, bottom);
        }
        Body::Page { text, top } => {
            let lines = wrap(text, area.width);
            let height = usize::from(area.height);
            *top = lines.len().saturating_sub(height).min(*top);
            if lines.len() > height {
                let place = format!(" lines {}-{} of {} ", *top + 1, *top + height, lines.len());
                frame.render_widget(
                    Line::from(place).right_aligned(),
                    Rect { y: area.bottom(), height: 1, ..area },
                );
            }
            frame.render_widget(Text::from_iter(lines.into_iter().skip(*top).take(height)), area);
        }
        Body::Prompt { task, input } => {
            let question = if task.takes_a_file() {
                "The baseline's file:"
            } else {
                "A command line, npx:PACKAGE or a URL:"
            };
            let lines = wrap(&format!("{}\n\n{question}", task.explanation()), area.width);
            let [top, line] = Layout::vertical([Length(lines.len() as u16), Length(1)]).areas(area);
            frame.render_widget(Text::from(lines), top);
            input_line(frame, line, "> ", input);
        }
    }
}

/// A screen that shows only a text, while something is being done.
pub fn notice(frame: &mut Frame, title: &str, text: &str, keys: &str) {
    let area = border(frame, title, keys);
    frame.render_widget(Text::from(wrap(text, area.width)), area);
}

/// Draws the border, the title and the keys, and returns the space within.
fn border(frame: &mut Frame, title: &str, keys: &str) -> Rect {
    let [main, foot] = Layout::vertical([Fill(1), Length(1)]).areas(frame.area());
    let block = Block::bordered()
        .title(format!(" mcp-passport · {} ", visible(title)).bold())
        .padding(Padding::horizontal(1));
    let inner = block.inner(main);
    frame.render_widget(block, main);
    frame.render_widget(format!(" {keys}").dim(), foot);
    inner
}

fn width(text: &str) -> usize {
    Span::raw(text).width()
}

/// Shows the end of a text that is too long, where the cursor is.
fn input_line(frame: &mut Frame, area: Rect, label: &str, input: &str) {
    let input = visible(input);
    let room = usize::from(area.width).saturating_sub(label.len() + 1);
    let starts = input.char_indices().rev().map(|(at, _)| at);
    let start = starts.take_while(|&at| width(&input[at..]) <= room).last().unwrap_or(input.len());
    let line = Line::from(vec![label.bold(), input[start..].into()]);
    frame.set_cursor_position((area.x + line.width() as u16, area.y));
    frame.render_widget(line, area);
}

/// Breaks lines between words where it can. What follows a break keeps the line's indentation.
fn wrap(text: &str, columns: u16) -> Vec<Line<'static>> {
    let columns = usize::from(columns).max(1);
    let mut lines = Vec::new();
    for source in text.lines().map(visible) {
        let indent =
            " ".repeat((source.len() - source.trim_start_matches(' ').len()).min(columns / 2));
        let mut line = String::new();
        let mut used = 0;
        for word in source.split_inclusive(' ') {
            let needed = width(word.trim_end());
            for (at, character) in word.char_indices() {
                let own = width(character.encode_utf8(&mut [0; 4]));
                let needed = if at == 0 && indent.len() + needed <= columns { needed } else { own };
                if character != ' ' && used + needed > columns {
                    lines.push(Line::from(std::mem::replace(&mut line, indent.clone())));
                    used = indent.len();
                }
                line.push(character);
                used += own;
            }
        }
        lines.push(Line::from(line));
    }
    lines
}
