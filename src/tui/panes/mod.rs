//! Drawing a frame. It costs what it shows, and it reads no file.

mod bars;
mod collections;
mod detail;
mod loading;
mod pen;
mod popups;
mod table;
mod timeline;

use ratatui::buffer::Buffer;

use self::pen::Canvas;
use super::app::{App, Pane};
use super::layout::{Panes, Wishes};
use super::terminal::Drawn;
use crate::table::{Shape, Tone};
use crate::views::Chart;

pub fn draw(buffer: &mut Buffer, app: &mut App) -> Drawn {
    let panes = Panes::new(buffer.area, wishes(app));
    app.geometry.panes = panes;
    let mut canvas = Canvas {
        buffer,
        theme: app.theme,
        cursor: None,
    };
    bars::header(&mut canvas, panes.header, app);
    match app.chart() {
        Some(Chart::Timeline(chart)) => timeline::draw(&mut canvas, panes.chart, chart, app),
        Some(Chart::Collections(chart)) => collections::draw(&mut canvas, panes.chart, chart, app),
        None => {}
    }
    match (&app.shown, &app.progress) {
        (None, Some(progress)) => loading::draw(&mut canvas, panes.table, progress),
        (None, None) => {}
        (Some(_), _) => {
            let body = bars::table_title(&mut canvas, panes.table, app);
            match &mut app.shown {
                Some(Ok(shown)) => table::draw_main(
                    &mut canvas,
                    body,
                    &mut shown.table,
                    app.pane == Pane::Table,
                    &mut app.geometry,
                ),
                Some(Err(message)) => canvas.notice(body, message, Tone::Warning),
                None => {}
            }
        }
    }
    detail::draw(&mut canvas, panes.detail, app);
    bars::footer(&mut canvas, panes.footer, app);
    popups::draw(&mut canvas, app);
    let cursor = canvas.cursor;
    app.theme.finish(buffer);
    Drawn {
        cursor,
        scrollable: app.geometry.rows.top()..app.geometry.rows.bottom(),
    }
}

fn wishes(app: &App) -> Wishes {
    let Some(table) = app.shown().map(|shown| &shown.table) else {
        return Wishes::default();
    };
    let is_fixed = table.sheet.rows.shape() == Shape::Flat
        && app.page.query.filter.is_empty()
        && app.page.time.range.is_none();
    Wishes {
        chart_frame: app.chart().map(|chart| match chart {
            Chart::Timeline(_) => timeline::FRAME_ROWS,
            Chart::Collections(_) => collections::FRAME_ROWS,
        }),
        has_detail: app.geometry.has_detail,
        is_detail_focused: app.pane != Pane::Table,
        prefers_rows: table.sheet.prefers_rows,
        most_rows: is_fixed.then(|| table.outline.roots().len().try_into().unwrap_or(u16::MAX)),
    }
}
