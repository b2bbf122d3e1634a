//! What each key does.

use super::{App, Effect, Pane, Popup};
use crate::report::OutputFormat;
use crate::source::{Location, Scope};
use crate::table::{Flame, Motion};
use crate::tui::jobs::Job;
use crate::tui::keymap::Action;
use crate::views::{Link, SCREENS, catalogue};

impl App {
    pub(super) fn act(&mut self, action: Action) {
        let is_confirmed = self
            .live
            .as_mut()
            .is_some_and(|live| std::mem::take(&mut live.is_confirming));
        if self.is_live_in_front() && !self.works_without_table(action) {
            return self.say("the charts have no rows; take a sample, or press a screen's digit");
        }
        if let Some(reason) = self.why_idle(action) {
            return self.say(reason);
        }
        self.is_page_untouched = false;
        match action {
            Action::Sample(kind) => self.request_sample(kind, is_confirmed),
            Action::ShowLive => self.bring_live_to_front(true),
            Action::Move(Motion::NextMark) if self.marks_are_on_timeline() => {
                self.step_to_marker(1)
            }
            Action::Move(Motion::PreviousMark) if self.marks_are_on_timeline() => {
                self.step_to_marker(-1)
            }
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
            Action::StepSort(step) => self.step_sort(step),
            Action::ReverseSort => self.reverse_sort(),
            Action::NextGrouping => self.next_grouping(),
            Action::Step(step) => self.step(step),
            Action::Leap(step) => self.leap(step),
            Action::Peak(step) => self.step_to_peak(step),
            Action::Zoom(step) if self.flame().is_some() => self.zoom_flame(step),
            Action::Zoom(step) => self.zoom(step),
            Action::SelectRange => self.toggle_range_selection(),
            Action::Mark => self.toggle_mark(),
            Action::ToggleDescription => self.toggle_description(),
            Action::Screen(index) => {
                if let Some(screen) = SCREENS.get(index) {
                    self.open_screen(screen);
                }
            }
            Action::Table(step) => self.step_through_tables(step),
            Action::NextPane => self.pane = self.pane_after_tab(),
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

    pub fn link(&self) -> Option<Link> {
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

    pub(super) fn location(&self) -> Option<Location> {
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
        } else if !has_moved && let Some(reason) = why_unmoved(motion) {
            self.say(reason);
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

    pub fn pane_after_tab(&self) -> Pane {
        match self.pane {
            Pane::Table if self.described.related.is_some() => Pane::Related,
            Pane::Table | Pane::Related if !self.described.detail.lines.is_empty() => Pane::Detail,
            _ => Pane::Table,
        }
    }

    fn step_through_tables(&mut self, step: isize) {
        let tables = self.sibling_tables();
        let current = tables
            .iter()
            .position(|&view| view == self.page.view)
            .unwrap_or(0);
        let next = (current as isize + step).rem_euclid(tables.len() as isize);
        self.open_table(tables[next as usize]);
    }

    fn next_grouping(&mut self) {
        self.page.grouping += 1;
        self.rebuild_in_place();
    }

    fn next_scope(&mut self) {
        self.settings.scope = self.settings.scope.next();
        self.rebuild_in_place();
        self.say(match self.settings.scope {
            Scope::App => "showing your own code",
            Scope::Deps => "showing your code and its packages",
            Scope::All => "showing everything, the runtime's own code too",
        });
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
        } else if self.is_comparing_maps() {
            self.settings.marked_map = None;
            self.describe_again();
        } else if self.is_narrowed_in_time() {
            self.clear_range();
        } else if self.is_comparing_collections() {
            self.settings.marked_collection = None;
            self.rebuild_in_place();
        } else if self.flame().is_some() {
            self.leave_flame();
        } else if self.page.focus.is_some() && self.can_go_back() {
            self.go_back();
        } else if self.time().range.is_some() {
            self.clear_range();
        } else {
            self.say("there is no search, range or mark to clear");
        }
    }
}

/// `None` where the screen makes that plain, as on the last row.
fn why_unmoved(motion: Motion) -> Option<&'static str> {
    match motion {
        Motion::In | Motion::Toggle | Motion::OpenSubtree => Some("this row has nothing to open"),
        Motion::Out | Motion::Parent => Some("this row has no parent"),
        Motion::NextSibling | Motion::PreviousSibling => {
            Some("there is no further row at this level")
        }
        Motion::NextMark | Motion::PreviousMark => Some("there is no further mark"),
        Motion::Down(_) | Motion::Up(_) | Motion::First | Motion::Last => None,
    }
}
