//! Which keys do something on the page at hand, and why the others do not.

use super::{App, Pane};
use crate::load::Data;
use crate::table::{Motion, Structure};
use crate::tui::keymap::Action;
use crate::views::Chart;

impl App {
    /// Whether the footer and the help should offer the action now.
    pub fn is_useful(&self, action: Action) -> bool {
        if self.is_live_in_front() {
            return action == Action::Help;
        }
        let Some(table) = self.focused() else {
            return action == Action::Help || action == Action::Back && self.can_go_back();
        };
        let rows = &table.sheet.rows;
        let page = &self.page;
        match action {
            Action::Follow => self.link().is_some(),
            Action::Back => self.can_go_back() && (page.focus.is_some() || page.view.is_drill_down),
            Action::ToggleFlame => self.can_open_flame() || self.is_in_flame(),
            Action::Invert => self.is_in_flame() && page.view.inverse().is_some(),
            Action::Zoom(_) => self.is_in_flame() || self.is_narrowed_in_time(),
            Action::Move(Motion::NextMark) if self.is_in_flame() => !page.query.filter.is_empty(),
            Action::Move(_) if self.is_in_flame() => false,
            Action::Move(Motion::In) => table
                .outline
                .selected()
                .is_some_and(|row| rows.child_count(row) > 0 || !rows.unfolded(row).is_empty()),
            Action::Move(Motion::Parent) => {
                rows.structure() == Structure::Chains && table.outline.lineage().nth(1).is_some()
            }
            Action::Move(Motion::NextMark) => table.sheet.has_marks || self.marks_are_on_timeline(),
            Action::Clear => {
                !page.query.filter.is_empty()
                    || self.can_zoom_flame_out()
                    || self.is_narrowed_in_time()
                    || self.is_comparing_maps()
                    || self.is_comparing_collections()
            }
            Action::NextPane => self.described.related.is_some(),
            Action::NextScope => table.sheet.hidden > 0,
            Action::NextIsolate => self.next_choice().is_some(),
            Action::Edit => self
                .location()
                .and_then(|location| location.script)
                .is_some_and(|script| !script.local_paths().is_empty()),
            _ => self.why_idle(action).is_none(),
        }
    }

    /// What to tell the user if the action can do nothing here.
    pub(super) fn why_idle(&self, action: Action) -> Option<&'static str> {
        let view = self.page.view;
        let has_steps = self.chart().is_some_and(Chart::has_steps);
        let has_timeline = matches!(self.chart(), Some(Chart::Timeline(_)));
        Some(match action {
            Action::Follow if self.is_dead_end() => self.page.screen().dead_end,
            Action::StepSort(_) | Action::ReverseSort if self.flame().is_some() => {
                "a flame graph puts the heaviest first; f shows the table"
            }
            Action::NextGrouping if view.groupings.is_empty() => "this table has no groupings",
            Action::Step(_) | Action::Leap(_) | Action::Peak(_) if !has_steps => {
                "this table has no timeline"
            }
            Action::SelectRange if !has_timeline => {
                "this table has no timeline to take a range from"
            }
            Action::Mark if !self.can_mark() => {
                "m compares two maps, or two GCs on the Types screen"
            }
            Action::ToggleDescription
                if self.selected_map().is_none() || self.pane == Pane::Related =>
            {
                "d shows V8's text for a map, on the Maps screen"
            }
            Action::Table(_) if self.sibling_tables().len() < 2 => "this screen has no other table",
            Action::NextPane if !self.has_other_pane() => "this row has no details",
            Action::ToggleColdCode if view.needs != Data::Sites => {
                "x shows the sites of cold code, on the Sites screen"
            }
            Action::ShowLive if self.live.is_none() => {
                "0 shows the charts of a running process: v8scope attach PID"
            }
            _ => return None,
        })
    }

    fn has_other_pane(&self) -> bool {
        self.described.related.is_some() || !self.described.detail.lines.is_empty()
    }

    /// Whether the selected row neither leads anywhere nor opens.
    fn is_dead_end(&self) -> bool {
        let Some(table) = self.focused() else {
            return false;
        };
        let is_leaf = table
            .outline
            .selected()
            .is_some_and(|row| table.sheet.rows.child_count(row) == 0);
        is_leaf && self.link().is_none()
    }
}
