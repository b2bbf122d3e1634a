//! Opening, inverting and leaving the flame graph.

use super::navigation::{Page, PageForm};
use super::{App, Pane};
use crate::table::{Flame, Outline, Query};
use crate::tui::jobs::CursorTarget;
use crate::views::View;

impl App {
    pub fn flame(&self) -> Option<&Flame> {
        self.shown()?.table.flame.as_ref()
    }

    /// Whether the keys act on a flame graph.
    pub(super) fn is_in_flame(&self) -> bool {
        self.pane == Pane::Table && self.flame().is_some()
    }

    pub(super) fn can_zoom_flame_out(&self) -> bool {
        match (self.flame(), self.shown()) {
            (Some(flame), Some(shown)) => flame.can_zoom_out(&shown.table.outline),
            _ => false,
        }
    }

    pub(super) fn change_flame(&mut self, change: impl FnOnce(&mut Flame, &mut Outline)) {
        let width = self.geometry.panes.header.width.into();
        let height = self.geometry.rows.height.max(1).into();
        if let Some(table) = self.table_mut()
            && let Some(flame) = &mut table.flame
        {
            // A key that was typed ahead comes before the frame that would do this.
            flame.fit(&mut table.outline, width, height);
            change(flame, &mut table.outline);
        }
    }

    fn has_weights(&self) -> bool {
        self.shown()
            .is_some_and(|shown| shown.table.sheet.rows.weight_column().is_some())
    }

    fn flame_table(&self) -> Option<&'static View> {
        let mut tables = self.page.view.flame_tables();
        tables.find(|view| self.is_available(view))
    }

    pub(super) fn can_open_flame(&self) -> bool {
        self.flame().is_none() && (self.has_weights() || self.flame_table().is_some())
    }

    pub(super) fn toggle_flame(&mut self) {
        if self.page.form != PageForm::Table {
            self.change_form(PageForm::Table);
        } else if self.has_weights() {
            self.change_form(PageForm::Flame);
        } else if let Some(view) = self.flame_table() {
            self.visit(self.flame_page(view, PageForm::FlameOfPrevious));
        } else {
            self.say(
                "this table has no flame graph; with a profile or snapshot, press 1 and then f",
            );
        }
    }

    /// To where the user came from.
    pub(super) fn leave_flame(&mut self) {
        match self.page.form {
            PageForm::FlameOfPrevious if self.can_go_back() => self.go_back(),
            _ => self.change_form(PageForm::Table),
        }
    }

    pub(super) fn invert(&mut self) {
        let Some(inverse) = self.page.view.inverse() else {
            return self.say("only top-down and bottom-up can be inverted");
        };
        self.turn_to(self.flame_page(inverse, self.page.form), None);
    }

    pub(super) fn zoom_flame(&mut self, step: isize) {
        self.change_flame(|flame, outline| {
            if step > 0 {
                flame.zoom_in();
            } else {
                flame.zoom_out(outline);
            }
        });
    }

    fn change_form(&mut self, form: PageForm) {
        self.page.form = form;
        self.rearrange(CursorTarget::Kept(self.bookmark()));
    }

    /// Another table of the same samples: it keeps the file and the search.
    fn flame_page(&self, view: &'static View, form: PageForm) -> Page {
        let file = self.file_for(self.page.view);
        Page {
            form,
            file: file.filter(|file| file.has(view.needs)),

            query: Query {
                filter: self.page.query.filter.clone(),
                sort: None,
            },
            ..Page::new(view)
        }
    }
}
