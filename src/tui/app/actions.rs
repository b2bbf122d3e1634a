//! What each key does.

use super::{App, Effect, Pane, Popup};
use crate::table::{Motion, Shape, Sort};
use crate::tui::jobs::{Cursor, Job};
use crate::tui::keymap::Action;
use crate::tui::time_cursor::TimeCursor;
use crate::v8log::Location;
use crate::views::{Chart, Link, Need, Screen, Timeline, follow, location_of};

impl App {
    pub(super) fn act(&mut self, action: Action) {
        match action {
            Action::Move(motion) => self.move_cursor(motion),
            Action::Page(halves) => {
                let rows =
                    (usize::from(self.geometry.rows.height) * halves.unsigned_abs() / 2).max(1);
                self.move_cursor(if halves > 0 {
                    Motion::Down(rows)
                } else {
                    Motion::Up(rows)
                });
            }
            Action::Follow => match self.link() {
                Some(link) => self.follow(link),
                None => self.move_cursor(Motion::Toggle),
            },
            Action::Back => self.go_back(),
            Action::Search => {
                (self.popup, self.pane) = (Some(Popup::Search(Default::default())), Pane::Table)
            }
            Action::Jump => {
                self.popup = Some(Popup::Jump {
                    input: Default::default(),
                    selected: 0,
                })
            }
            Action::Help => self.popup = Some(Popup::Help { scroll: 0 }),
            Action::Clear => self.clear(),
            Action::NextSort => self.sort(false),
            Action::ReverseSort => self.sort(true),
            Action::NextGrouping if self.page.view.groupings.is_empty() => {
                self.say("this table has no groupings")
            }
            Action::NextGrouping => self.change(|app| app.page.grouping += 1),
            Action::Step(step) => self.step(step),
            Action::Zoom(step) => {
                let focus = self.described.detail.time;
                self.change_time(|time, timeline, width| {
                    time.zoom(timeline, width, step > 0, focus)
                });
            }
            Action::SelectRange => self.change_time(TimeCursor::toggle_selection),
            Action::MarkCollection => self.mark_collection(),
            Action::Screen(index) => self
                .screens()
                .get(index)
                .into_iter()
                .for_each(|&screen| self.open_screen(screen)),
            Action::Table(step) => {
                let tables = self.sibling_tables();
                let index = tables
                    .iter()
                    .position(|&view| view == self.page.view)
                    .unwrap_or(0) as isize
                    + step;
                if tables.len() > 1 {
                    self.open_table(tables[index.rem_euclid(tables.len() as isize) as usize]);
                }
            }
            Action::NextPane => self.next_pane(),
            Action::NextScope => {
                self.change(|app| app.settings.scope = app.settings.scope.next());
                self.say(format!("scope {}", self.settings.scope.name()));
            }
            Action::NextIsolate => self.next_isolate(),
            Action::ToggleColdCode => self.change(|app| app.settings.shows_cold_code ^= true),
            Action::Copy => {
                self.effects.extend(
                    self.focused()
                        .and_then(|table| table.selected_text())
                        .map(Effect::Copy),
                );
                self.message = matches!(self.effects.last(), Some(Effect::Copy(_)))
                    .then(|| "copied the row".to_owned());
            }
            Action::Export => self.effects.extend(
                self.request(Cursor::Start)
                    .map(|request| Effect::Run(Box::new(Job::Export(request)))),
            ),
            Action::Edit => match self.location() {
                Some(location) => self.effects.push(Effect::Edit(location)),
                None => self.say("this row has no line of source"),
            },
            Action::Reload => self.reload(),
            Action::Repaint => self.effects.push(Effect::Repaint),
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Quit | Action::Interrupt => self.quit(),
        }
    }

    /// Whether the footer should offer the action now.
    pub fn is_useful(&self, action: Action) -> bool {
        let Some(table) = self.focused() else {
            return action == Action::Help || action == Action::Back && self.can_go_back();
        };
        let (rows, view) = (&table.sheet.rows, self.page.view);
        match action {
            Action::Follow => self.link().is_some(),
            Action::Back => self.can_go_back() && (self.page.focus.is_some() || view.is_drill_down),
            Action::Move(Motion::In) => table
                .outline
                .selected()
                .is_some_and(|row| rows.child_count(row) > 0),
            Action::Move(Motion::Parent) => {
                rows.shape() == Shape::Chains && table.outline.lineage().nth(1).is_some()
            }
            Action::Move(Motion::NextMark) => {
                view.screen == Screen::Source && view.name == "source"
            }
            Action::Clear => {
                !self.page.query.filter.is_empty()
                    || self.page.time.range.is_some()
                    || self.is_comparing_collections()
            }
            Action::NextGrouping => !view.groupings.is_empty(),
            Action::Step(_) => self.chart().is_some(),
            Action::MarkCollection => view.needs == Need::Collection,
            Action::Table(_) => self.sibling_tables().len() > 1,
            Action::NextPane => self.described.related.is_some(),
            Action::NextScope => table.sheet.hidden > 0,
            Action::NextIsolate => self.isolate_count() > 1,
            Action::Edit => self
                .location()
                .is_some_and(|location| location.local_path().is_some()),
            _ => true,
        }
    }

    pub fn chart(&self) -> Option<&Chart> {
        self.shown()?.table.sheet.chart.as_ref()
    }

    /// A group's row stands for its first member in the detail pane, but Enter opens it.
    fn link(&self) -> Option<Link> {
        let (shown, table) = (self.shown()?, self.focused()?);
        table
            .outline
            .selected()
            .filter(|&row| !table.sheet.rows.is_heading(row))?;
        follow(
            &shown.context,
            (self.pane != Pane::Related).then_some(shown.view),
            &table.subject()?,
        )
    }

    fn location(&self) -> Option<Location<'static>> {
        location_of(&self.shown()?.context, &self.focused()?.subject()?)
            .filter(|location| location.script.is_some())
    }

    /// Changes what the rows are built from, and keeps the cursor's place.
    fn change(&mut self, change: impl FnOnce(&mut Self)) {
        change(self);
        self.rebuild(Cursor::Kept(self.bookmark()));
    }

    fn move_cursor(&mut self, motion: Motion) {
        if self.pane != Pane::Detail {
            let has_moved = self
                .focused_mut()
                .is_some_and(|table| table.outline.apply(motion));
            return self.leave_narrowed_tree(motion, has_moved);
        }
        self.detail_scroll = match motion {
            Motion::Down(rows) => self.detail_scroll.saturating_add(rows),
            Motion::Up(rows) => self.detail_scroll.saturating_sub(rows),
            Motion::First => 0,
            Motion::Last => usize::MAX,
            _ => self.detail_scroll,
        };
    }

    /// At the top of a narrowed tree a map's parent is not shown, so the key leads to it in the whole tree.
    fn leave_narrowed_tree(&mut self, motion: Motion, has_moved: bool) {
        let shown = self
            .shown()
            .filter(|_| motion == Motion::Parent && !has_moved && self.pane == Pane::Table);
        shown
            .and_then(|shown| Link::to_parent(&shown.context, &shown.table.subject()?))
            .into_iter()
            .for_each(|link| self.follow(link));
    }

    fn next_pane(&mut self) {
        self.pane = match self.pane {
            Pane::Table if self.described.related.is_some() => Pane::Related,
            Pane::Table | Pane::Related if !self.described.detail.lines.is_empty() => Pane::Detail,
            _ => Pane::Table,
        };
    }

    fn is_comparing_collections(&self) -> bool {
        self.page.view.screen == Screen::Types && self.settings.marked_collection.is_some()
    }

    /// The most recent narrowing goes first.
    fn clear(&mut self) {
        if self.pane != Pane::Table {
            self.pane = Pane::Table;
        } else if !self.page.query.filter.is_empty() {
            self.set_filter("");
        } else if self.page.time.range.is_some() {
            self.change(|app| app.page.time.clear());
        } else if self.is_comparing_collections() {
            self.change(|app| app.settings.marked_collection = None);
        } else if self.page.focus.is_some() && self.can_go_back() {
            self.go_back();
        }
    }

    /// Goes through the columns that can be sorted, whether or not they fit, and then back to the table's own order.
    fn sort(&mut self, only_reverses: bool) {
        let Some(table) = self.shown().map(|shown| &shown.table) else {
            return;
        };
        let columns = table.sheet.rows.columns();
        let sortable: Vec<_> = (0..columns.len())
            .filter(|&index| columns[index].is_on_screen() && !columns[index].is_picture())
            .collect();
        let place = table
            .outline
            .arrangement
            .order
            .and_then(|(column, _)| sortable.iter().position(|&index| index == column));
        let has_own_order = !columns.iter().any(|column| column.is_default_sort);
        let next = match place {
            Some(place) if only_reverses => sortable.get(place),
            Some(place) => sortable
                .get(place + 1)
                .or(sortable.first().filter(|_| !has_own_order)),
            None => sortable.first(),
        };
        let is_reversed = only_reverses
            && !self
                .page
                .query
                .sort
                .as_ref()
                .is_some_and(|sort| sort.is_reversed);
        self.page.query.sort = next.map(|&column| Sort {
            key: columns[column].key.clone(),
            is_reversed,
        });
        self.rearrange(Cursor::Start);
    }

    fn change_time(&mut self, change: impl FnOnce(&mut TimeCursor, &Timeline, usize)) {
        let Some(Chart::Timeline(timeline)) = self.chart() else {
            return self.say("this table has no timeline");
        };
        let mut time = self.page.time;
        change(&mut time, timeline, self.geometry.panes.header.width.into());
        if std::mem::replace(&mut self.page.time, time).range != time.range {
            self.rebuild(Cursor::Kept(self.bookmark()));
        }
    }

    /// The chosen collection, and how many there are.
    pub fn collection(&self) -> Option<(usize, usize)> {
        let Chart::Collections(chart) = self.chart()? else {
            return None;
        };
        Some((
            self.settings
                .collection
                .filter(|&index| index < chart.bars.len())
                .unwrap_or(chart.peak),
            chart.bars.len(),
        ))
    }

    fn step(&mut self, step: isize) {
        match self.collection() {
            Some((index, count)) => self.change(|app| {
                app.settings.collection = Some(index.saturating_add_signed(step).min(count - 1))
            }),
            None => self.change_time(|time, timeline, width| time.step(timeline, width, step > 0)),
        }
    }

    pub(super) fn pick_in_chart(&mut self, column: usize) {
        match self.collection() {
            Some((_, count)) => {
                let width = usize::from(self.geometry.panes.chart.width).max(1);
                self.change(|app| app.settings.collection = Some(column * count / width));
            }
            None => self.change_time(|time, timeline, width| {
                time.move_to(
                    timeline,
                    width,
                    time.chunks(timeline, width).get(column).start,
                )
            }),
        }
    }

    fn mark_collection(&mut self) {
        let Some((index, _)) = self.collection() else {
            return self.say("marking compares two GCs, on the Types screen");
        };
        self.change(|app| {
            app.settings.marked_collection =
                Some(index).filter(|&index| app.settings.marked_collection != Some(index))
        });
        self.message = self
            .settings
            .marked_collection
            .map(|_| "marked: [ and ] now compare other GCs with this one".to_owned());
    }
}
