//! Input that grows under the user's cursor.

use std::sync::Arc;

use super::{Session, assert_has};
use crate::load::Completeness;
use crate::testing::{load, log_with_properties};
use crate::tui::delivery::OpenedFiles;
use crate::views::Analysis;

fn log_of(names: &[&str]) -> Arc<Analysis> {
    Analysis::lazy(load(log_with_properties("/a.js", "Order", names)))
}

impl Session {
    fn growing(analysis: &Arc<Analysis>, view: &str, completeness: Completeness) -> Self {
        let mut session = Self::unsettled(analysis, view, (80, 24));
        session.completeness = completeness;
        session.settle();
        session
    }

    pub(super) fn grown_to(mut self, analysis: Arc<Analysis>, completeness: Completeness) -> Self {
        self.deliver(
            OpenedFiles {
                analysis,
                succession: None,
            },
            completeness,
        );
        self.settle();
        self
    }
}

#[test]
fn a_part_is_marked_until_the_whole_has_come() {
    let session = Session::growing(&log_of(&["id"]), "transitions", Completeness::Partial);
    assert_has(session.screen(), " partial\n");
    let session = session.grown_to(log_of(&["id", "total"]), Completeness::Whole);
    assert_eq!(session.rows(&["name"]), ["id", "total"]);
    assert!(!session.screen().contains("partial"));
}

#[test]
fn the_cursor_and_the_search_stay_on_their_row() {
    let session = Session::growing(
        &log_of(&["ida", "idb", "x"]),
        "transitions",
        Completeness::SoFar,
    )
    .keys("/id⏎j");
    let session = session.grown_to(
        log_of(&["ida", "idb", "x", "idc", "idc"]),
        Completeness::SoFar,
    );
    assert_eq!(session.rows(&["name"]), ["idc", "ida", "idb"]);
    assert_has(session.selected(), "idb");
    assert_has(session.screen(), " following\n");
}

#[test]
fn a_cursor_that_was_never_moved_stays_on_the_top_row() {
    let session = Session::growing(&log_of(&["a"]), "transitions", Completeness::SoFar);
    assert_has(
        session
            .grown_to(log_of(&["a", "b", "b"]), Completeness::SoFar)
            .selected(),
        "> b",
    );
}

#[test]
fn a_cursor_whose_row_is_gone_keeps_its_place_in_the_list() {
    let session = Session::growing(
        &log_of(&["a", "b", "c"]),
        "transitions",
        Completeness::SoFar,
    )
    .keys("j");
    assert_has(
        session
            .grown_to(log_of(&["a", "x", "y"]), Completeness::SoFar)
            .selected(),
        "> x",
    );
}

#[test]
fn a_narrowed_page_stays_narrowed() {
    let session =
        Session::growing(&log_of(&["a", "b"]), "transitions", Completeness::SoFar).keys("j⏎");
    let session = session.grown_to(log_of(&["c", "a", "b", "b"]), Completeness::SoFar);
    assert_has(session.screen(), "maps that add b");
    assert_has(session.screen(), "Order {c, a} +b");
}

#[test]
fn a_fold_stays_though_its_heading_has_new_figures() {
    let pauses = |count| {
        let line = "[1:0x1] 10 ms: Scavenge 4.0 (5.0) -> 3.0 (6.0) MB, 0.50 / 0.00 ms  allocation failure\n";
        Analysis::lazy(load(line.repeat(count)))
    };
    let session = Session::growing(&pauses(2), "overview", Completeness::SoFar).keys("gh");
    let before = session.selected();
    assert!(before.starts_with("> ▸"), "{before}");
    assert!(
        session
            .grown_to(pauses(3), Completeness::SoFar)
            .selected()
            .starts_with("> ▸")
    );
}

#[test]
fn new_data_waits_while_the_cursor_is_in_the_detail_pane() {
    let session = Session::growing(&log_of(&["a"]), "transitions", Completeness::SoFar).keys("⇥");
    let session = session.grown_to(log_of(&["a", "b"]), Completeness::SoFar);
    assert_eq!(session.rows(&["name"]), ["a"]);
    assert_has(session.screen(), "Esc updates");
    assert_eq!(session.keys("⎋").rows(&["name"]), ["a", "b"]);
}

#[test]
fn an_export_waits_for_the_rest_of_the_file() {
    let session = Session::growing(&log_of(&["a"]), "transitions", Completeness::Partial).keys("e");
    assert!(session.outside.is_empty());
    let session = session.grown_to(log_of(&["a", "b"]), Completeness::Whole);
    assert_eq!(session.outside[0].lines().count(), 3);
}
