//! Drawing a frame. Its cost depends on the size of the screen and not of the data, and it reads no file.

mod bars;
mod chart_bar;
mod collections;
mod detail;
mod division;
mod flame;
mod live;
mod loading;
mod pen;
mod popups;
mod table;
mod timeline;
mod wrap;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use self::pen::Canvas;
use super::app::{App, Pane};
use super::layout::{LivePlacement, PaneContents, Panes};
use super::terminal::Drawn;
use crate::table::{Structure, Tone};
use crate::views::Chart;

pub fn draw(buffer: &mut Buffer, app: &mut App) -> Drawn {
    let contents = PaneContents {
        live: live_placement(app),
        ..pane_contents(app)
    };
    let panes = Panes::new(buffer.area, contents);
    app.geometry.panes = panes;
    let mut canvas = Canvas {
        buffer,
        theme: app.theme,
        cursor: None,
    };
    bars::header::draw(&mut canvas, panes.header, app);
    if let Some(live) = &app.live {
        live::draw(&mut canvas, panes.live, live);
    }
    if app.is_live_in_front() {
        app.geometry.rows = Rect::ZERO;
    } else {
        draw_chart(&mut canvas, panes.chart, app);
        draw_table_pane(&mut canvas, panes.table, app);
        detail::draw(&mut canvas, panes.detail, app);
    }
    bars::footer::draw(&mut canvas, panes.footer, app);
    popups::draw(&mut canvas, app);
    let cursor = canvas.cursor;
    app.theme.finish(buffer);
    Drawn {
        cursor,
        scrollable: app.geometry.rows.top()..app.geometry.rows.bottom(),
    }
}

fn draw_chart(canvas: &mut Canvas, area: Rect, app: &App) {
    match app.chart() {
        Some(Chart::Timeline(chart)) => timeline::draw(canvas, area, chart, app),
        Some(Chart::Collections(chart)) => collections::draw(canvas, area, chart, app),
        Some(Chart::Division(chart)) => division::draw(canvas, area, chart),
        None => {}
    }
}

/// The table, or why there is none. Until the first table comes, it shows the loader's progress.
fn draw_table_pane(canvas: &mut Canvas, area: Rect, app: &mut App) {
    if app.shown.is_none() {
        if let Some(cause) = &app.loading.why_nothing {
            canvas.notice(
                area,
                &format!("Waiting for more input. So far, {cause}"),
                Tone::Dim,
            );
        } else if let Some(progress) = &app.progress {
            loading::draw(canvas, area, progress);
        }
        return;
    }
    let body = bars::title::draw(canvas, area, app);
    let is_focused = app.pane == Pane::Table;
    match &mut app.shown {
        Some(Ok(shown)) => {
            let table = &mut shown.table;
            let geometry = &mut app.geometry;
            match &mut table.flame {
                Some(flame) => flame::draw(canvas, body, flame, &mut table.outline, geometry),
                None => table::draw_main(canvas, body, table, is_focused, geometry),
            }
        }
        Some(Err(message)) => canvas.notice(body, message, Tone::Warning),
        None => {}
    }
}

fn live_placement(app: &App) -> LivePlacement {
    match &app.live {
        Some(live) if live.is_in_front => LivePlacement::WholeScreen,
        Some(_) => LivePlacement::Strip,
        None => LivePlacement::None,
    }
}

fn pane_contents(app: &App) -> PaneContents {
    let Some(table) = app.shown().map(|shown| &shown.table) else {
        return PaneContents::default();
    };
    // Folding, searching, moving in time and more input change the number of rows, and the panes must not move with it.
    let has_fixed_rows = table.sheet.rows.structure() == Structure::Flat
        && app.page.query.filter.is_empty()
        && app.page.time.range.is_none()
        && (app.progress.is_none() || app.live.is_some());
    let row_count = u16::try_from(table.outline.roots().len()).unwrap_or(u16::MAX);
    PaneContents {
        chart_frame_rows: app.chart().map(|chart| match chart {
            Chart::Timeline(_) => timeline::FRAME_ROWS,
            Chart::Collections(_) => collections::FRAME_ROWS,
            Chart::Division(_) => 1,
        }),
        has_chart_bars: !matches!(app.chart(), Some(Chart::Division(_))),
        has_detail: app.geometry.has_detail,
        is_detail_focused: app.pane != Pane::Table,
        prefers_rows: table.sheet.prefers_rows,
        is_flame: table.flame.is_some(),
        most_table_rows: has_fixed_rows.then_some(row_count),
        ..PaneContents::default()
    }
}
