//! Draws the live view.

use maplens_aggregator::live::Pulse;
use maplens_reports::core::{Align, units};
use maplens_reports::render::printable;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Row, Table, Wrap};

use super::controls::Controls;
use super::listing::SortColumn;
use super::snapshot::{MapRow, SERVER_COLUMNS, Snapshot};

/// A server this close to its budget overruns on its slower ticks.
const HIGH_LOAD: f64 = 0.7;
/// A screen narrower than this has no room for these columns.
const WIDE_SCREEN: u16 = 110;
const ONLY_IF_WIDE: [&str; 2] = ["Tick p99", "Overruns"];

/// `notice` is a problem in reading, or the reason that there is nothing to show.
pub(super) fn draw(frame: &mut Frame, view: &Snapshot, notice: Option<&str>, keys: &mut Controls) {
    let servers = (view.server_rows().count() + 2).min(usize::from(frame.area().height / 3).max(3));
    let stalls =
        Vec::from_iter(view.latest_stalls().iter().map(|stall| Line::from(printable(stall))));
    let stalls_height = wrapped_height(&stalls, frame.area()).min(frame.area().height / 3);
    let [caption, notice_area, servers, stalls_area, maps, footer] = Layout::vertical([
        Constraint::Length(1),
        Constraint::Length(if notice.is_some() { 3 } else { 1 }),
        Constraint::Length(servers as u16),
        Constraint::Length(stalls_height),
        Constraint::Fill(1),
        Constraint::Length(1),
    ])
    .areas(frame.area());
    frame.render_widget(view.caption(), caption);
    let notice = Paragraph::new(printable(notice.unwrap_or_default())).wrap(Wrap { trim: true });
    frame.render_widget(notice.yellow(), notice_area);
    draw_servers(frame, view, servers);
    frame.render_widget(Paragraph::new(stalls).wrap(Wrap { trim: true }).yellow(), stalls_area);

    let matches = keys.listing.matcher();
    let mut rows: Vec<_> = view.maps.iter().filter(|row| matches(row)).collect();
    rows.sort_by(|a, b| keys.listing.order(a, b));
    keys.page = usize::from(maps.height.saturating_sub(1));
    keys.scroll = keys.scroll.min(rows.len().saturating_sub(keys.page));
    draw_maps(frame, &rows, keys, maps);

    let found = units::counted(rows.len(), "map");
    let filter = printable(&keys.listing.filter);
    let help = match (keys.is_typing, filter.is_empty()) {
        (true, _) => format!("Filter: {filter}_  ({found})  Enter keep  Esc clear"),
        (false, true) => format!("{found}  ←→ sort  r reverse  / filter  ↑↓ scroll  q quit"),
        (false, false) => format!("{found} like {filter}  Esc clear  ←→ sort  r reverse  q quit"),
    };
    frame.render_widget(help, footer);
}

/// The rows that some lines take, and one more if there are any: a line breaks at a word, so it
/// may need it.
fn wrapped_height(lines: &[Line], area: Rect) -> u16 {
    let rows = lines.iter().map(|line| line.width().div_ceil(area.width.max(1).into()));
    rows.reduce(|all, next| all + next).map_or(0, |all| all as u16 + 1)
}

fn row(cells: impl IntoIterator<Item = (Option<String>, Align)>) -> Row<'static> {
    Row::new(cells.into_iter().map(|(cell, align)| {
        let line = Line::from(printable(cell.as_deref().unwrap_or(units::NOT_MEASURED)));
        if align == Align::Right { line.right_aligned() } else { line }
    }))
}

/// Of a value for each of the servers' columns, those that fit a screen.
fn fitting<T>(values: [T; SERVER_COLUMNS.len()], area: Rect) -> impl Iterator<Item = T> {
    let fits = move |title| area.width >= WIDE_SCREEN || !ONLY_IF_WIDE.contains(&title);
    let titled = values.into_iter().zip(SERVER_COLUMNS);
    titled.filter_map(move |(value, (title, _))| fits(title).then_some(value))
}

fn draw_servers(frame: &mut Frame, view: &Snapshot, area: Rect) {
    let aligned = |cells| {
        row(fitting(cells, area).zip(fitting(SERVER_COLUMNS.map(|(_, align)| align), area)))
    };
    let rows = view.server_rows().map(|(server, cells)| {
        let is_in_trouble = server.drops.any()
            || matches!(server.state, Pulse::Silent | Pulse::Hung)
            || server.figures.load_now > Some(HIGH_LOAD);
        aligned(cells).style(if is_in_trouble { Style::new().red() } else { Style::new() })
    });
    let widths = [0, 21, 7, 8, 7, 8, 6, 8, 6, 0].map(|width| match width {
        0 => Constraint::Fill(1),
        _ => Constraint::Length(width),
    });
    let header = aligned(SERVER_COLUMNS.map(|(title, _)| Some(title.into()))).reversed();
    frame.render_widget(Table::new(rows, fitting(widths, area)).header(header), area);
}

fn draw_maps(frame: &mut Frame, rows: &[&MapRow], keys: &Controls, area: Rect) {
    let header = SortColumn::ALL.map(|column| {
        let falls = (column.align() == Align::Right) != keys.listing.is_reversed;
        let arrow = if falls { "▼" } else { "▲" };
        let arrow = if column == keys.listing.sort { arrow } else { "" };
        (Some(column.title().to_owned() + arrow), column.align())
    });
    let rows = rows.iter().skip(keys.scroll).take(keys.page).map(|map| {
        let style = if map.is_stale { Style::new().dim() } else { Style::new() };
        row(SortColumn::ALL.map(|column| (column.text(map), column.align()))).style(style)
    });
    let names = [Constraint::Fill(5), Constraint::Fill(2)];
    let widths = names.into_iter().chain([8, 5, 9, 8, 9, 6].map(Constraint::Length));
    frame.render_widget(Table::new(rows, widths).header(row(header).reversed()), area);
}

#[cfg(test)]
mod tests {
    use maplens_aggregator::live::LiveServer;
    use maplens_summary::{ListedStall, Stall, StallCause};
    use ratatui::Terminal;
    use ratatui::backend::TestBackend;
    use ratatui::crossterm::event::KeyCode::{self, Char, Down, End, Enter, Esc, Left};

    use super::*;

    /// The first word of each row of maps, on a screen with room for three.
    fn shown_after(presses: &[KeyCode]) -> Vec<String> {
        let mut view = Snapshot::default();
        for (map, players) in
            [("geffen", Some(2)), ("Izlude", None), ("q\x1b[2J", Some(1)), ("prontera", Some(9))]
        {
            let mut row = MapRow { map: map.to_owned(), ..MapRow::default() };
            row.figures.players = players;
            view.maps.push(row);
        }
        let mut terminal = Terminal::new(TestBackend::new(80, 9)).unwrap();
        let mut keys = Controls::default();
        for key in presses {
            assert!(keys.press((*key).into()).is_continue());
        }
        let screen = terminal.draw(|frame| draw(frame, &view, None, &mut keys)).unwrap().buffer;
        let line = |y| (0..80).map(|x| screen[(x, y)].symbol()).collect::<String>();
        (5..8).filter_map(|y| line(y).split_whitespace().next().map(str::to_owned)).collect()
    }

    #[test]
    fn a_stalls_cause_is_not_cut_off_on_a_narrow_screen() {
        let activity =
            Some("Arena::OnTimer10000 (npc/custom/events/weekly/arena.txt) > the_end".into());
        let cause = StallCause { activity, nanos: 900_000_000, ..StallCause::default() };
        let stall = Stall { duration_ns: 1_000_000_000, ..Stall::default() }.with_causes([cause]);
        let mut view = Snapshot::default();
        view.servers.push(LiveServer {
            stalls: vec![ListedStall::new("a", &stall)],
            ..LiveServer::default()
        });
        let mut terminal = Terminal::new(TestBackend::new(80, 24)).unwrap();
        let drawn = terminal.draw(|frame| draw(frame, &view, None, &mut Controls::default()));
        let cells = drawn.unwrap().buffer.content().iter();
        assert!(String::from_iter(cells.map(|cell| cell.symbol())).contains("the_end."));
    }

    const ESCAPED: &str = "q\\u{1b}[2J";

    #[test]
    fn unmeasured_rows_stay_last_whatever_keys_are_pressed() {
        assert_eq!(shown_after(&[]), ["prontera", "geffen", ESCAPED]);
        assert_eq!(shown_after(&[Char('r')]), [ESCAPED, "geffen", "prontera"]);
        assert_eq!(shown_after(&[Left, Left]), ["geffen", "Izlude", "prontera"]);
        assert_eq!(shown_after(&[End, Down]), ["geffen", ESCAPED, "Izlude"]);
    }

    #[test]
    fn letters_filter_only_while_a_filter_is_typed() {
        assert_eq!(shown_after(&[Char('/'), Char('q')]), [ESCAPED]);
        assert_eq!(shown_after(&[Char('/'), Char('N'), Enter, Char('r')]), ["geffen", "prontera"]);
        assert_eq!(shown_after(&[Char('/'), Char('*'), Char('e')]), ["Izlude"]);
        assert_eq!(shown_after(&[Char('/'), Char('x'), Esc]).len(), 3);
        assert!(Controls::default().press(Char('q').into()).is_break());
    }
}
