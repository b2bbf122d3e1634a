//! The flame graph among the explorer's other parts.

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Rect;

use super::{Session, assert_has};
use crate::heap::tests::dart;
use crate::testing::DEMO;
use crate::tui::events::Event;

#[test]
fn flame_graphs_of_the_demo() {
    let screens = [
        ("flame_80x24", "ticks", "f"),
        ("flame_zoomed_80x24", "top-down", "fjj+"),
        ("flame_inverted_80x24", "top-down", "f/runDay⏎I"),
        ("flame_dominators_80x24", "dominators", "fj"),
    ];
    for (name, view, keys) in screens {
        insta::assert_snapshot!(name, Session::demo(view).keys(keys).screen());
    }
    insta::assert_snapshot!(
        "flame_dominators_160x45",
        Session::of(&DEMO, "dominators", (160, 45))
            .keys("fj")
            .screen()
    );
}

#[test]
fn the_table_and_the_graph_share_their_selection() {
    let session = Session::demo("top-down").keys("f/charge⏎⎋f");
    assert!(session.app.flame().is_none());
    assert_has(session.selected(), "charge");
    assert_has(session.keys("f").selected(), "> charge Total");
}

#[test]
fn enter_leads_to_the_source_and_back_to_the_same_zoom() {
    let session = Session::demo("ticks").keys("f/charge⏎+");
    let zoomed = session.screen();
    let session = session.keys("⏎");
    assert_has(session.selected(), "function charge(");
    assert_eq!(session.keys("⌫").screen(), zoomed);
}

#[test]
fn escape_undoes_the_search_then_the_zoom_then_the_graph() {
    let session = Session::demo("ticks").keys("fI/charge⏎+⎋");
    assert_has(session.screen(), "zoomed to");
    let session = session.keys("⎋");
    assert!(!session.app.flame().unwrap().is_zoomed());
    assert_has(session.keys("⎋").screen(), "[ticks]");
}

#[test]
fn keys_that_are_typed_ahead_select_the_same_frame() {
    let keys = "fjjl+j";
    let mut hurried = Session::demo("ticks");
    hurried.send_all(keys);
    hurried.settle();
    assert_eq!(hurried.screen(), Session::demo("ticks").keys(keys).screen());
}

#[test]
fn a_click_selects_a_frame() {
    let mut session = Session::demo("dominators").keys("f");
    session.app.update(Event::Mouse(MouseEvent {
        kind: MouseEventKind::Down(MouseButton::Left),
        column: 0,
        row: session.app.geometry.rows.y + 1,
        modifiers: KeyModifiers::NONE,
    }));
    session.settle();
    assert_eq!(
        session.selected(),
        Session::demo("dominators").keys("fj").selected()
    );
}

#[test]
fn a_graph_is_exported_as_folded_stacks() {
    let session = Session::demo("top-down").keys("fe");
    assert_has(session.outside.concat(), ";runDay ");
}

#[test]
fn a_table_without_weights_says_where_the_graphs_are() {
    assert_has(
        Session::demo("maps").keys("f").screen(),
        "press 1 and then f",
    );
}

#[test]
fn a_graph_survives_tiny_screens_in_ascii() {
    let mut session = Session::demo("top-down").keys("f");
    session.app.theme.is_ascii = true;
    for (width, height) in (1..=16).flat_map(|side| [(side, side), (side, 30), (115, side)]) {
        session.buffer.resize(Rect::new(0, 0, width, height));
        session = session.keys("GlJK+-g");
        assert!(!session.screen().replace("? help", "").contains('?'));
    }
}

#[test]
fn the_overview_opens_the_flame_graph_of_whatever_is_open() {
    let session = Session::demo("overview").keys("f");
    assert_eq!(session.app.page.view.name, "top-down");
    assert!(session.app.flame().is_some());
    assert_eq!(session.keys("⎋").app.page.view.name, "overview");

    let build = dart("43 (RO)_Instructions 500 total");
    let session = Session::of_text(&build, "overview").keys("f");
    assert_eq!(session.app.page.view.name, "libraries");
    assert!(session.app.flame().is_some());
}
