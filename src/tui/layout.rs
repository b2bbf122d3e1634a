//! Where each pane goes. On a narrow screen the detail pane moves below the table.

use ratatui::layout::Rect;

const NARROWEST_SIDE_BY_SIDE: u16 = 110;
/// With fewer rows than this the table gets them all.
const SHORTEST_WITH_PANES: u16 = 14;
const TALL: u16 = 32;
const MOST_BAR_ROWS: u16 = 8;

#[derive(Clone, Copy, Default)]
pub struct Panes {
    pub header: Rect,
    pub chart: Rect,
    pub table: Rect,
    pub detail: Rect,
    pub footer: Rect,
}

/// What the screen has to show.
#[derive(Clone, Copy, Default)]
pub struct Wishes {
    /// The chart's rows besides its bars.
    pub chart_frame: Option<u16>,
    pub has_detail: bool,
    pub is_detail_focused: bool,
    pub prefers_rows: bool,
    /// For a table that can have no more rows than this.
    pub most_rows: Option<u16>,
}

impl Panes {
    pub fn new(mut area: Rect, wishes: Wishes) -> Self {
        let (is_tall, has_room) = (area.height >= TALL, area.height >= SHORTEST_WITH_PANES);
        let header = take_top(&mut area, 1);
        let footer = take_bottom(&mut area, 1);
        let bars = if is_tall {
            area.height / if wishes.prefers_rows { 5 } else { 8 }
        } else {
            2
        }
        .min(MOST_BAR_ROWS);
        let chart = take_top(
            &mut area,
            wishes
                .chart_frame
                .filter(|_| has_room)
                .map_or(0, |frame| frame + bars),
        );
        let detail = if !wishes.has_detail {
            Rect::default()
        } else if area.width >= NARROWEST_SIDE_BY_SIDE {
            let width = area.width / 20 * if wishes.prefers_rows { 7 } else { 8 };
            area.width -= width;
            Rect {
                x: area.right(),
                width,
                ..area
            }
        } else {
            let usual = match () {
                () if wishes.is_detail_focused => area.height - area.height / 4,
                () if !has_room => 0,
                () if wishes.prefers_rows => (area.height / 6).max(3),
                () => area.height / 5 * 2 + 1,
            };
            let spare = wishes.most_rows.map_or(0, |rows| {
                area.height.saturating_sub(rows.saturating_add(2).max(5))
            });
            take_bottom(&mut area, usual.max(spare))
        };
        Self {
            header,
            chart,
            table: area,
            detail,
            footer,
        }
    }
}

pub fn take_top(area: &mut Rect, rows: u16) -> Rect {
    let top = Rect {
        height: rows.min(area.height),
        ..*area
    };
    (area.y, area.height) = (top.bottom(), area.height - top.height);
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
