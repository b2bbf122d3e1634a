//! Where each pane goes. The table and the detail pane share the room by what they hold.

use ratatui::layout::Rect;

/// With fewer columns than this, neither the table nor the detail pane would be readable beside the other.
const NARROWEST_SIDE_BY_SIDE: u16 = 110;
/// From this many columns on, a table can spare some for a detail that is too long to go below it.
const NARROWEST_WITH_COLUMNS_TO_SPARE: u16 = 140;
/// Prose wraps badly in less.
const NARROWEST_DETAIL: usize = 44;
/// The border between the panes moves in steps of this many columns, so that it seldom does.
const BORDER_STEP: usize = 8;
/// With fewer rows than this the table gets them all.
const SHORTEST_WITH_PANES: u16 = 14;
/// From this many rows on, the chart grows with the screen.
const SHORTEST_WITH_GROWING_CHART: u16 = 32;
/// Two rows already show 16 different heights.
const FEWEST_BAR_ROWS: u16 = 2;
/// A stack of many parts needs more.
const FEWEST_STACK_ROWS: u16 = 4;
/// Taller bars would take rows from the table and show little more.
const MOST_BAR_ROWS: u16 = 8;
/// A title and two lines.
const SHORTEST_DETAIL: u16 = 3;

/// Leaves room for the notice of an empty table.
const SHORTEST_TABLE: u16 = 5;

#[derive(Clone, Copy, Default, PartialEq)]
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
    /// The proportions within each bar matter as much as its height.
    pub has_tall_stacks: bool,
    pub has_detail: bool,
    pub is_detail_focused: bool,
    /// The detail pane yields some of its share to the table and the chart.
    pub prefers_rows: bool,
    /// A flame graph needs the full width, so the detail pane stays below it and the chart stays low.
    pub is_flame: bool,
    pub demands: PaneDemands,
}

/// The most that the panes have needed since the page opened. It never falls, so the panes keep still as the cursor moves.
#[derive(Clone, Copy, Default)]
pub struct PaneDemands {
    pub table: TableDemand,
    pub detail: DetailDemand,
}

#[derive(Clone, Copy, Default)]
pub struct TableDemand {
    /// Without the minor columns.
    pub essential_cells: usize,
    pub all_cells: usize,
    pub rows: usize,
}

#[derive(Clone, Copy, Default)]
pub struct DetailDemand {
    /// For what cannot wrap.
    pub cells: usize,
    /// At the full width of the screen.
    pub rows: usize,
}

impl PaneDemands {
    pub fn raise(&mut self, table: TableDemand, detail: DetailDemand) {
        let raise_cells = |most: &mut usize, cells: usize| *most = cells.max(*most);
        raise_cells(&mut self.table.essential_cells, table.essential_cells);
        raise_cells(
            &mut self.table.all_cells,
            table.all_cells.next_multiple_of(BORDER_STEP),
        );
        raise_cells(&mut self.detail.cells, detail.cells.max(NARROWEST_DETAIL));
        self.table.rows = self.table.rows.max(table.rows);
        self.detail.rows = self.detail.rows.max(detail.rows);
    }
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
        } else if let Some(width) = contents.detail_width(rest) {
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
        } else if self.has_tall_stacks {
            (available.height / 5)
                .max(FEWEST_STACK_ROWS)
                .min(available.height / 4)
        } else if screen.height < SHORTEST_WITH_GROWING_CHART || self.is_flame {
            FEWEST_BAR_ROWS
        } else {
            available.height / 8
        };
        frame_rows + bar_rows.min(MOST_BAR_ROWS)
    }

    /// Beside the table. `None` if the detail is better off below it.
    fn detail_width(self, available: Rect) -> Option<u16> {
        if available.width < NARROWEST_SIDE_BY_SIDE || self.is_flame {
            return None;
        }
        let PaneDemands { table, detail } = self.demands;
        let width = usize::from(available.width);
        let is_short = detail.rows <= usize::from(available.height) / 4;
        let fits_beside = table.essential_cells + detail.cells <= width;
        let can_spare_columns =
            available.width >= NARROWEST_WITH_COLUMNS_TO_SPARE && !self.prefers_rows;
        let cells = if is_short {
            return None;
        } else if fits_beside {
            width
                .saturating_sub(table.all_cells)
                .min(width * 3 / 5)
                .max(detail.cells)
        } else if can_spare_columns {
            detail
                .cells
                .min(width * 9 / 20)
                .max(width.saturating_sub(table.essential_cells))
        } else {
            return None;
        };
        Some(cells as u16)
    }

    /// Below the table.
    fn detail_height(self, screen: Rect, available: Rect) -> u16 {
        let rows = available.height;
        let share = if self.is_detail_focused {
            rows - rows / 4
        } else if screen.height < SHORTEST_WITH_PANES {
            0
        } else if self.is_flame || self.prefers_rows {
            (rows / 4).max(SHORTEST_DETAIL)
        } else {
            rows / 5 * 2 + 1
        };
        if self.is_flame || screen.height < SHORTEST_WITH_PANES {
            return share;
        }
        let with_title = |rows: usize| u16::try_from(rows + 1).unwrap_or(u16::MAX);
        let table_height = with_title(self.demands.table.rows).max(SHORTEST_TABLE);
        let detail_height = with_title(self.demands.detail.rows).max(SHORTEST_DETAIL);
        share
            .min(detail_height)
            .max(rows.saturating_sub(table_height))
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
