//! With several files open, or after a reload, an id is only ever read in its own file.

use std::sync::Arc;

use super::{Session, assert_has};
use crate::heap::tests::process_holding;
use crate::input::Source;
use crate::load::Plan;
use crate::testing::{load_files, log_with_properties};
use crate::tui::ExplorerOptions;
use crate::views::{Analysis, Settings, StartingPoint};

fn small_log() -> Source {
    let bytes = log_with_properties("/small.js", "Small", &["a"]).into_bytes();
    Source::Memory {
        name: "small.log",
        bytes: bytes.into(),
    }
}

fn demo_log() -> Source {
    crate::demo::plan().sources.swap_remove(0)
}

fn evidence_of_first_finding(plan: Plan) -> Session {
    let analysis = Analysis::lazy(plan.read(&Arc::default()).unwrap());
    let settings = Settings {
        id: Some(1),
        ..Settings::default()
    };
    let options = ExplorerOptions {
        start: StartingPoint::named("evidence"),
        settings,
        ..ExplorerOptions::default()
    };
    let mut session = Session::with_options(&analysis, options, (100, 30));
    session.settle();
    session
}

#[test]
fn evidence_is_read_in_the_log_of_its_finding() {
    let after_another_log = Plan {
        sources: vec![small_log(), demo_log()],
        ..Plan::default()
    };
    let gone = Plan {
        sources: vec![small_log()],
        baseline: vec![demo_log()],
        ..Plan::default()
    };
    for plan in [after_another_log, gone] {
        let map = evidence_of_first_finding(plan).keys("G⏎");
        assert_has(map.selected(), "+price 1 1 shop.js:59");
        assert_has(map.screen(), "run2-maps.log");
    }
}

#[test]
fn the_export_of_an_object_s_retainers_is_from_its_own_snapshot() {
    let files = [
        ("large", process_holding("Order", 9)),
        ("small", process_holding("Letter", 1)),
    ];
    let loaded = load_files(
        &files.each_ref().map(|(name, text)| (*name, text.as_str())),
        &[],
    );
    let session = Session::of_files(loaded, "objects").keys("/@117⏎⏎e");
    assert_eq!(
        session.outside,
        [
            "edge,edge_type,id,class,self_bytes,retained_bytes,distance,name\nitem8,property,2,global,1,91,1,global\n"
        ]
    );
}

fn retainers_after_reload(snapshot: &str) -> Session {
    let mut session = Session::of_files(
        load_files(&[("heap", &process_holding("Order", 3))], &[]),
        "objects",
    )
    .keys("/@103⏎⏎");
    session.on_disk = Analysis::lazy(load_files(&[("heap", snapshot)], &[]));
    session.keys("r")
}

#[test]
fn a_reload_keeps_to_the_object_by_its_id() {
    let session = retainers_after_reload(&process_holding("Order", 7));
    assert_eq!(session.rows(&["object", "id"]), ["Order @103"]);
}

#[test]
fn a_reload_leaves_the_page_of_an_object_that_is_gone_or_of_another_process() {
    for snapshot in [process_holding("Order", 1), process_holding("Letter", 3)] {
        let session = retainers_after_reload(&snapshot);
        assert_eq!(session.app.page.view.name, "leaks");
        assert_has(
            session.screen(),
            "what this page was about is no longer there",
        );
    }
}
