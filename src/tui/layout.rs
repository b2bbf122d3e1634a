//! Where each pane goes. On a narrow screen the detail pane moves below the table.

use ratatui::layout::Rect;

/// With fewer columns than this, neither the table nor the detail pane would be readable beside the other.
const NARROWEST_SIDE_BY_SIDE: u16 = 110;
/// With fewer rows than this the table gets them all.
const SHORTEST_WITH_PANES: u16 = 14;
/// From this many rows on, the chart grows with the screen.
const SHORTEST_WITH_GROWING_CHART: u16 = 32;
/// Two rows already show 16 different heights.
const FEWEST_BAR_ROWS: u16 = 2;
/// Taller bars would take rows from the table and show little more.
const MOST_BAR_ROWS: u16 = 8;
/// A title and two lines.
const SHORTEST_DETAIL: u16 = 3;
/// The table's title and its column titles.
const TABLE_FRAME_ROWS: u16 = 2;
/// Leaves room for the notice of an empty table.
const SHORTEST_TABLE: u16 = 5;

#[derive(Clone, Copy, Default)]
pub struct Panes {
    pub header: Rect,
    /// The charts of an attached process.
    pub live: Rect,
    pub chart: Rect,
    pub table: Rect,
    pub detail: Rect,
    pub footer: Rect,
}

/// What the screen has to show, as far as that affects the layout.
#[derive(Clone, Copy, Default)]
pub struct PaneContents {
    pub live: LivePlacement,
    /// The chart's rows besides its bars. `None` without a chart.
    pub chart_frame_rows: Option<u16>,
    pub has_chart_bars: bool,
    pub has_detail: bool,
    pub is_detail_focused: bool,
    /// The detail pane yields some of its share to the table and the chart.
    pub prefers_rows: bool,
    /// A flame graph needs the full width, so the detail pane stays below it and the chart stays low.
    pub is_flame: bool,
    /// For a table whose number of rows cannot grow. The detail pane gets the space that it leaves.
    pub most_table_rows: Option<u16>,
}

#[derive(Clone, Copy, Default)]
pub enum LivePlacement {
    #[default]
    None,
    Strip,
    WholeScreen,
}

impl Panes {
    pub fn new(screen: Rect, contents: PaneContents) -> Self {
        let mut rest = screen;
        let header = take_top(&mut rest, 1);
        let footer = take_bottom(&mut rest, 1);
        let live_height = contents.live_height(screen);
        let live = take_top(&mut rest, live_height);
        let chart_height = contents.chart_height(screen, rest);
        let chart = take_top(&mut rest, chart_height);
        let detail = if !contents.has_detail {
            Rect::default()
        } else if screen.width >= NARROWEST_SIDE_BY_SIDE && !contents.is_flame {
            let width = contents.detail_width(rest);
            take_right(&mut rest, width)
        } else {
            let height = contents.detail_height(screen, rest);
            take_bottom(&mut rest, height)
        };
        Self {
            header,
            live,
            chart,
            table: rest,
            detail,
            footer,
        }
    }
}

impl PaneContents {
    /// A strip has its bars, and a row of figures.
    fn live_height(self, screen: Rect) -> u16 {
        match self.live {
            LivePlacement::WholeScreen => screen.height,
            LivePlacement::Strip if screen.height >= SHORTEST_WITH_GROWING_CHART => {
                1 + FEWEST_BAR_ROWS
            }
            LivePlacement::Strip if screen.height >= SHORTEST_WITH_PANES => 2,
            LivePlacement::Strip | LivePlacement::None => 0,
        }
    }

    fn chart_height(self, screen: Rect, available: Rect) -> u16 {
        let Some(frame_rows) = self.chart_frame_rows else {
            return 0;
        };
        if screen.height < SHORTEST_WITH_PANES {
            return 0;
        }
        let bar_rows = if !self.has_chart_bars {
            0
        } else if screen.height < SHORTEST_WITH_GROWING_CHART || self.is_flame {
            FEWEST_BAR_ROWS
        } else if self.prefers_rows {
            available.height / 5
        } else {
            available.height / 8
        };
        frame_rows + bar_rows.min(MOST_BAR_ROWS)
    }

    /// Beside the table.
    fn detail_width(self, available: Rect) -> u16 {
        let twentieths = if self.prefers_rows { 7 } else { 8 };
        available.width / 20 * twentieths
    }

    /// Below the table.
    fn detail_height(self, screen: Rect, available: Rect) -> u16 {
        let rows = available.height;
        let share = if self.is_detail_focused {
            rows - rows / 4
        } else if screen.height < SHORTEST_WITH_PANES {
            0
        } else if self.is_flame {
            (rows / 4).max(SHORTEST_DETAIL)
        } else if self.prefers_rows {
            (rows / 6).max(SHORTEST_DETAIL)
        } else {
            rows / 5 * 2 + 1
        };
        let Some(table_rows) = self.most_table_rows else {
            return share;
        };
        let table_height = table_rows
            .saturating_add(TABLE_FRAME_ROWS)
            .max(SHORTEST_TABLE);
        share.max(rows.saturating_sub(table_height))
    }
}

/// Cuts up to `rows` rows off the top of the area, and returns them.
pub fn take_top(area: &mut Rect, rows: u16) -> Rect {
    let height = rows.min(area.height);
    let top = Rect { height, ..*area };
    area.y = top.bottom();
    area.height -= height;
    top
}

pub fn take_bottom(area: &mut Rect, rows: u16) -> Rect {
    let height = rows.min(area.height);
    area.height -= height;
    Rect {
        y: area.bottom(),
        height,
        ..*area
    }
}

pub fn take_left(area: &mut Rect, columns: u16) -> Rect {
    let width = columns.min(area.width);
    let left = Rect { width, ..*area };
    area.x = left.right();
    area.width -= width;
    left
}

pub fn take_right(area: &mut Rect, columns: u16) -> Rect {
    let width = columns.min(area.width);
    area.width -= width;
    Rect {
        x: area.right(),
        width,
        ..*area
    }
}

/// The rows of the area in the screen's column `x`.
pub fn column_at(area: Rect, x: u16) -> Rect {
    Rect {
        x,
        width: 1,
        ..area
    }
}
