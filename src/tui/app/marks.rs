//! Marking a map or a collection, which others are then compared with.

use super::{App, Pane};
use crate::load::Data;
use crate::views::{Link, Subject};

impl App {
    pub(super) fn selected_map(&self) -> Option<Subject> {
        self.focused()?.subject().filter(Subject::is_map)
    }

    pub(super) fn can_mark(&self) -> bool {
        self.selected_map().is_some() || self.page.view.shows_one_collection
    }

    pub(super) fn is_comparing_maps(&self) -> bool {
        self.settings.marked_map.is_some() && self.selected_map().is_some()
    }

    pub(super) fn is_comparing_collections(&self) -> bool {
        self.page.view.needs == Data::ObjectStats && self.settings.marked_collection.is_some()
    }

    pub(super) fn toggle_mark(&mut self) {
        if let Some(map) = self.selected_map() {
            self.toggle_map_mark(map);
        } else if let Some(chosen) = self.collections().map(|chart| chart.chosen) {
            self.toggle_collection_mark(chosen);
        }
    }

    fn toggle_map_mark(&mut self, map: Subject) {
        if self.settings.marked_map.take().as_ref() != Some(&map) {
            self.settings.marked_map = Some(map);
            self.say("marked: now move to another map");
        }
        if self.pane != Pane::Related {
            return self.describe_again();
        }
        // The comparison needs the detail pane, so the maps that are listed there get a page.
        let marked = self.link();
        self.pane = Pane::Table;
        match (self.link(), marked) {
            (Some(list), Some(marked)) if list.view == marked.view => self.follow(Link {
                reveal: marked.reveal,
                ..list
            }),
            (_, Some(marked)) => self.follow(marked),
            (_, None) => self.describe_again(),
        }
    }

    fn toggle_collection_mark(&mut self, index: usize) {
        if self.settings.marked_collection.take() != Some(index) {
            self.settings.marked_collection = Some(index);
            self.say("marked: [ and ] now compare other GCs with this one");
        }
        self.rebuild_in_place();
    }

    pub(super) fn toggle_description(&mut self) {
        self.settings.shows_description = !self.settings.shows_description;
        self.describe_again();
    }
}
