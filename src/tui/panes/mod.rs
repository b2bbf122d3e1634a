//! Drawing a frame. Its cost depends on the size of the screen and not of the data, and it reads no file.

mod bars;
mod chart_bar;
mod collections;
mod detail;
mod division;
mod flame;
mod help;
mod legend;
mod live;
mod loading;
mod pen;
mod popups;
mod scrollbar;
mod table;
mod timeline;
mod wrap;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use self::pen::Canvas;
use self::table::RowMarks;
use super::app::{App, Pane};
use super::layout::{LivePlacement, PaneContents, Panes};
use super::terminal::Drawn;
use crate::table::Tone;
use crate::views::Chart;

pub fn draw(buffer: &mut Buffer, app: &mut App) -> Drawn {
    let panes = lay_out(buffer.area, app);
    let drawn = draw_panes(buffer, app, panes);
    // Rows are measured as they come into view, so drawing can show that the table needs more room.
    let better_panes = lay_out(buffer.area, app);
    if better_panes == panes {
        return drawn;
    }
    buffer.reset();
    draw_panes(buffer, app, better_panes)
}

fn lay_out(screen: Rect, app: &mut App) -> Panes {
    if screen != app.geometry.screen {
        app.geometry.screen = screen;
        app.geometry.demands = Default::default();
    }
    let detail = detail::demand(&mut app.described, screen.width);
    if let Some(table) = app.table_mut()
        && table.flame.is_none()
    {
        let table = table::demand(table, screen.width);
        app.geometry.demands.raise(table, detail);
    }
    let contents = PaneContents {
        live: live_placement(app),
        ..pane_contents(app)
    };
    Panes::new(screen, contents)
}

fn draw_panes(buffer: &mut Buffer, app: &mut App, panes: Panes) -> Drawn {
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
        Some(Chart::Collections(chart)) => collections::draw(canvas, area, chart),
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
    let marks = RowMarks {
        is_focused: app.pane == Pane::Table,
        shows_cursor: true,
        marked: app.settings.marked_map.as_ref(),
    };
    match &mut app.shown {
        Some(Ok(shown)) => {
            let table = &mut shown.table;
            let geometry = &mut app.geometry;
            match &mut table.flame {
                Some(flame) => flame::draw(canvas, body, flame, &mut table.outline, geometry),
                None => table::draw_main(canvas, body, table, marks, geometry),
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

    PaneContents {
        chart_frame_rows: app.chart().map(|chart| match chart {
            Chart::Timeline(_) => timeline::FRAME_ROWS,
            Chart::Collections(_) => collections::FRAME_ROWS,
            Chart::Division(_) => 1,
        }),
        has_chart_bars: !matches!(app.chart(), Some(Chart::Division(_))),
        has_tall_stacks: matches!(app.chart(), Some(Chart::Collections(_))),
        has_detail: app.geometry.has_detail,
        is_detail_focused: app.pane != Pane::Table,
        prefers_rows: table.sheet.prefers_rows,
        is_flame: table.flame.is_some(),
        demands: app.geometry.demands,
        ..PaneContents::default()
    }
}
