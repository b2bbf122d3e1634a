//! What each key does.

use super::{App, Effect, Pane, Popup};
use crate::report::OutputFormat;
use crate::source::Location;
use crate::table::{Flame, Motion, Sort, Structure};
use crate::tui::jobs::{CursorTarget, Job};
use crate::tui::keymap::Action;
use crate::tui::time_cursor::TimeCursor;
use crate::views::{Chart, Link, catalogue};

impl App {
    pub(super) fn act(&mut self, action: Action) {
        let is_confirmed = self
            .live
            .as_mut()
            .is_some_and(|live| std::mem::take(&mut live.is_confirming));
        if self.is_live_in_front() && !self.works_without_table(action) {
            return;
        }
        self.is_page_untouched = false;
        match action {
            Action::Sample(kind) => self.request_sample(kind, is_confirmed),
            Action::ShowLive => self.bring_live_to_front(true),
            Action::Move(motion) => self.move_cursor(motion),
            Action::Page(halves) => self.move_by_halves(halves),
            Action::Follow => match self.link() {
                Some(link) => self.follow(link),
                None => self.move_cursor(Motion::Toggle),
            },
            Action::Back => self.go_back(),
            Action::Search => {
                self.pane = Pane::Table;
                self.popup = Some(Popup::Search(Default::default()));
            }
            Action::Jump => {
                self.popup = Some(Popup::Jump {
                    input: Default::default(),
                    selected: 0,
                })
            }
            Action::Help => self.popup = Some(Popup::Help { scroll: 0 }),
            Action::Clear => self.clear(),
            Action::ToggleFlame => self.toggle_flame(),
            Action::Invert => self.invert(),
            Action::NextSort | Action::ReverseSort if self.flame().is_some() => {
                self.say("a flame graph puts the heaviest first; f shows the table")
            }
            Action::NextSort => self.sort_by_next_column(),
            Action::ReverseSort => self.reverse_sort(),
            Action::NextGrouping => self.next_grouping(),
            Action::Step(step) => self.step(step),
            Action::Zoom(step) if self.flame().is_some() => self.zoom_flame(step),
            Action::Zoom(step) => self.zoom(step),
            Action::SelectRange => self.change_time(TimeCursor::toggle_selection),
            Action::MarkCollection => self.toggle_collection_mark(),
            Action::Screen(index) => {
                if let Some(screen) = self.screens().get(index) {
                    self.open_screen(screen);
                }
            }
            Action::Table(step) => self.step_through_tables(step),
            Action::NextPane => self.next_pane(),
            Action::NextScope => self.next_scope(),
            Action::NextIsolate => self.next_isolate(),
            Action::ToggleColdCode => self.toggle_cold_code(),
            Action::Copy => self.copy_row(),
            Action::Export => self.export(),
            Action::Edit => match self.location() {
                Some(location) => self.effects.push(Effect::Edit(location)),
                None => self.say("this row has no line of source"),
            },
            Action::Reload => self.reload(),
            Action::Repaint => self.effects.push(Effect::Repaint),
            Action::Suspend => self.suspend(Effect::Suspend),
            Action::Quit | Action::Interrupt => self.quit(),
        }
    }

    /// Whether the footer should offer the action now.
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
            Action::Zoom(_) => self.is_in_flame(),
            Action::Move(Motion::NextMark) if self.is_in_flame() => !page.query.filter.is_empty(),
            Action::Move(_) | Action::NextSort if self.is_in_flame() => false,
            Action::Move(Motion::In) => table
                .outline
                .selected()
                .is_some_and(|row| rows.child_count(row) > 0),
            Action::Move(Motion::Parent) => {
                rows.structure() == Structure::Chains && table.outline.lineage().nth(1).is_some()
            }
            Action::Move(Motion::NextMark) => table.sheet.has_marks,
            Action::Clear => {
                !page.query.filter.is_empty()
                    || self.can_zoom_flame_out()
                    || page.time.range.is_some()
                    || self.is_comparing_collections()
            }
            Action::NextGrouping => !page.view.groupings.is_empty(),
            Action::Step(_) => self.chart().is_some_and(Chart::has_steps),
            Action::MarkCollection => page.view.shows_one_collection,
            Action::Table(_) => self.sibling_tables().len() > 1,
            Action::NextPane => self.described.related.is_some(),
            Action::NextScope => table.sheet.hidden > 0,
            Action::NextIsolate => self.next_choice().is_some(),
            Action::Edit => self
                .location()
                .and_then(|location| location.script)
                .is_some_and(|script| !script.local_paths().is_empty()),
            _ => true,
        }
    }

    fn link(&self) -> Option<Link> {
        let shown = self.shown()?;
        let table = self.focused()?;
        // A group's row stands for its first member in the detail pane, but Enter opens it.
        if table.selected_group_size().is_some() {
            return None;
        }
        let from = if self.pane == Pane::Related {
            None
        } else {
            Some(shown.view)
        };
        catalogue::follow(&shown.context, from, &table.subject()?)
    }

    fn location(&self) -> Option<Location> {
        self.focused()?.subject()?.location()
    }

    fn move_by_halves(&mut self, halves: isize) {
        let rows = (usize::from(self.geometry.rows.height) * halves.unsigned_abs() / 2).max(1);
        self.move_cursor(if halves > 0 {
            Motion::Down(rows)
        } else {
            Motion::Up(rows)
        });
    }

    fn move_cursor(&mut self, motion: Motion) {
        if self.pane == Pane::Detail {
            return self.scroll_detail(motion);
        }
        if self.is_in_flame() {
            return self.change_flame(|flame, outline| flame.apply(outline, motion));
        }
        let Some(table) = self.focused_mut() else {
            return;
        };
        let has_moved = table.outline.apply(motion);
        let is_stuck_at_top = motion == Motion::Parent && !has_moved && self.pane == Pane::Table;
        if is_stuck_at_top && let Some(link) = self.link_to_parent() {
            self.follow(link);
        }
    }

    /// At the top of a narrowed tree a row's parent is not shown, so this leads to it in the whole tree.
    fn link_to_parent(&self) -> Option<Link> {
        let shown = self.shown()?;
        catalogue::follow(&shown.context, None, &shown.table.subject()?.parent()?)
    }

    /// Drawing brings the scroll back within the text.
    fn scroll_detail(&mut self, motion: Motion) {
        self.detail_scroll = match motion {
            Motion::Down(rows) => self.detail_scroll.saturating_add(rows),
            Motion::Up(rows) => self.detail_scroll.saturating_sub(rows),
            Motion::First => 0,
            Motion::Last => usize::MAX,
            _ => self.detail_scroll,
        };
    }

    fn next_pane(&mut self) {
        self.pane = match self.pane {
            Pane::Table if self.described.related.is_some() => Pane::Related,
            Pane::Table | Pane::Related if !self.described.detail.lines.is_empty() => Pane::Detail,
            _ => Pane::Table,
        };
    }

    fn step_through_tables(&mut self, step: isize) {
        let tables = self.sibling_tables();
        if tables.len() > 1 {
            let current = tables
                .iter()
                .position(|&view| view == self.page.view)
                .unwrap_or(0);
            let next = (current as isize + step).rem_euclid(tables.len() as isize);
            self.open_table(tables[next as usize]);
        }
    }

    fn next_grouping(&mut self) {
        if self.page.view.groupings.is_empty() {
            return self.say("this table has no groupings");
        }
        self.page.grouping += 1;
        self.rebuild_in_place();
    }

    fn next_scope(&mut self) {
        self.settings.scope = self.settings.scope.next();
        self.rebuild_in_place();
        self.say(format!("scope {}", self.settings.scope.name()));
    }

    fn toggle_cold_code(&mut self) {
        let counting = &mut self.settings.counting;
        counting.skips_cold_code = !counting.skips_cold_code;
        self.rebuild_in_place();
    }

    fn copy_row(&mut self) {
        if let Some(text) = self.focused().and_then(|table| table.selected_text()) {
            self.effects.push(Effect::Copy(text));
            self.say("copied the row");
        }
    }

    fn export(&mut self) {
        let Some(shown) = self.shown() else {
            return self.say("there is no table to export");
        };
        let format = match shown.table.flame {
            Some(_) => OutputFormat::Folded,
            None => OutputFormat::Csv,
        };
        let job = Job::Export(
            shown.view,
            shown.context.clone().for_report(),
            self.page.query.clone(),
            format,
        );
        self.running_exports += 1;
        self.run(job);
    }

    /// The most recent narrowing goes first.
    fn clear(&mut self) {
        if self.pane != Pane::Table {
            self.pane = Pane::Table;
        } else if !self.page.query.filter.is_empty() {
            self.set_filter("");
        } else if self.can_zoom_flame_out() {
            self.change_flame(Flame::reset_zoom);
        } else if self.page.time.range.is_some() {
            self.page.time.clear();
            self.rebuild_in_place();
        } else if self.is_comparing_collections() {
            self.settings.marked_collection = None;
            self.rebuild_in_place();
        } else if self.flame().is_some() {
            self.leave_flame();
        } else if self.page.focus.is_some() && self.can_go_back() {
            self.go_back();
        }
    }

    /// The keys of the columns that can be sorted, whether or not they fit, and the place of the one that is.
    fn sortable_columns(&self) -> Option<(Vec<String>, Option<usize>)> {
        let table = &self.shown()?.table;
        let columns = table.sheet.rows.columns();
        let sortable = columns
            .iter()
            .filter(|column| column.is_on_screen() && !column.is_picture());
        let keys: Vec<_> = sortable.map(|column| column.key.clone()).collect();
        let sorted_key = table
            .outline
            .arrangement
            .order
            .map(|order| &columns[order.column].key);
        let sorted = keys.iter().position(|key| Some(key) == sorted_key);
        Some((keys, sorted))
    }

    /// After the last column comes the table's own order, if that is by no column.
    fn sort_by_next_column(&mut self) {
        let Some((keys, sorted)) = self.sortable_columns() else {
            return;
        };
        let mut columns = self
            .shown()
            .into_iter()
            .flat_map(|shown| shown.table.sheet.rows.columns());
        let has_default_column = columns.any(|column| column.is_default_sort);
        let mut next = sorted.map_or(0, |sorted| sorted + 1);
        if next == keys.len() && has_default_column {
            next = 0;
        }
        self.sort_by(keys.get(next), false);
    }

    fn reverse_sort(&mut self) {
        let Some((keys, sorted)) = self.sortable_columns() else {
            return;
        };
        let was_reversed = self
            .page
            .query
            .sort
            .as_ref()
            .is_some_and(|sort| sort.is_reversed);
        self.sort_by(keys.get(sorted.unwrap_or(0)), !was_reversed);
    }

    fn sort_by(&mut self, key: Option<&String>, is_reversed: bool) {
        self.page.query.sort = key.map(|key| Sort {
            key: key.clone(),
            is_reversed,
        });
        self.rearrange(CursorTarget::Start);
    }
}
