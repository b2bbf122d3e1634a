//! Moving, searching and following links in the demo.

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use proptest::sample::Index;
use ratatui::layout::Rect;

use super::{Session, assert_has};
use crate::heap::tests::{Program, dart, dart_with_constant};
use crate::tui::events::Event;

#[test]
fn a_search_selects_a_map_and_its_parents_lead_to_the_constructor() {
    let session = Session::demo("maps").keys("/flgon⏎");
    assert_has(session.selected(), "+flaggedOn");
    assert_has(session.keys("⎋pppppppppp").selected(), "Customer");
}

#[test]
fn enter_leads_from_a_site_to_its_shapes_to_the_whole_tree_and_backspace_returns() {
    let site = Session::demo("ics").keys("/units⏎");
    let row = site.selected();
    let shape = site.keys("⏎G");
    assert_has(shape.selected(), "+price");
    let map = shape.keys("⏎o");
    assert_has(map.screen(), "Yours ▼");
    assert_eq!(map.outside, ["edit /app/shop.js:59:15"]);
    assert_eq!(map.keys("⌫⌫").selected(), row);
}

#[test]
fn a_property_lists_the_maps_that_add_it() {
    let session = Session::demo("transitions").keys("/gift⏎⏎");
    assert_has(session.screen(), "maps that add gift");
    assert_has(session.screen(), "Object {serial, units, coupon} +gift");
}

#[test]
fn a_chunk_narrows_the_tree_and_escape_widens_it() {
    let session = Session::demo("maps").keys("[");
    assert!(!session.screen().contains("Customer"));
    assert_has(session.keys("⎋").screen(), "Customer");
}

#[test]
fn a_marked_collection_adds_differences() {
    assert_has(
        Session::demo("instance-types").keys("m[").screen(),
        "Δ Bytes",
    );
}

#[test]
fn retainers_can_be_walked_and_cycles_are_marked() {
    let session = Session::demo("growth").keys("⇥");
    assert_has(session.screen(), "> ▸ sessionCache in system / Context");
    assert_has(session.keys("lj*").keys(&"j".repeat(3)).screen(), "(cycle)");
}

#[test]
fn a_leak_leads_to_its_line_its_holder_s_retainers_and_its_objects() {
    let holder = || Session::demo("leaks").keys("⏎");
    assert_has(
        holder().keys("⏎").selected(),
        "sessionCache.set(session.token, session)",
    );
    assert_has(
        holder().keys("jj⏎").screen(),
        "sessionCache in system / Context",
    );
    assert_has(holder().keys("jjjj").selected(), "Session {token");
}

#[test]
fn a_click_picks_a_tab_and_a_row() {
    let mut session = Session::demo("overview");
    for (column, row) in [(14, 0), (10, 10)] {
        let kind = MouseEventKind::Down(MouseButton::Left);
        session.app.update(Event::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        }));
        session.settle();
    }
    assert_eq!(
        session.selected(),
        Session::demo("maps").keys("jj").selected()
    );
}

#[test]
fn a_line_in_source_has_the_share_that_the_overview_gives_its_call() {
    let in_library = "tick,0x3008,5,0,0x0,0,0x1004\n";
    let compiling_for_it = "tick,0x1,5,0,0x0,3,0x3008,0x1004\n";
    let elsewhere = "tick,0x1001,5,0,0x0,0\n";
    let log = format!(
        "v8-version,13,6,0,0,0\nprofiler,\"begin\",1000\n\
         script-source,1,/app.js,check() {{\\n  lib.compile(a)\\n}}\n\
         code-creation,JS,9,1,0x1000,64,check /app.js:1:1,0xa0,~\n\
         code-source-info,0x1000,1,0,28,C0O0C4O16,,\n\
         code-creation,JS,9,1,0x3000,64,compile /node_modules/ajv/core.js:4:1,0xb0,~\n\
         {}{compiling_for_it}{elsewhere}",
        in_library.repeat(3)
    );
    let session = Session::of_text(&log, "overview");
    assert_has(session.selected(), "app.js:2 80.0%");
    assert_has(session.keys("⏎").selected(), "80.0%");
}

#[test]
fn an_object_opens_to_what_it_alone_holds_before_what_it_shares() {
    let mut program = Program::new("");
    program
        .variable("order", 101, "Order")
        .variable("settings", 103, "Settings")
        .edge(101, "property", "config", 103)
        .property(101, "lines", 105, "Array");
    let session = Session::of_text(&program.json(), "objects").keys("/@101⏎⎋lj");
    assert_has(session.selected(), "lines: Array");
    assert_has(session.keys("j").selected(), "config (shared): Settings");
}

#[test]
fn a_dart_library_in_the_overview_says_what_it_holds_and_leads_to_its_row() {
    let session = Session::of_text(&dart("43 (RO)_Instructions 500 total"), "overview");
    assert_eq!(session.selected(), "> package:shop 600 B 98.8%");
    assert_has(session.screen(), "9 Size");
    assert_has(
        session.screen(),
        "Why its largest function is reached by root › total",
    );
    let session = session.keys("jjj");
    assert_eq!(session.selected(), "> package:shop/cart.dart 600 B 98.8%");
    assert_has(
        session.screen(),
        "Holds 2 parts: _Cart 590 B, (its own data) 10 B",
    );
    assert_has(session.keys("⏎").selected(), "> └─▸ package:shop/cart.dart");
}

#[test]
fn a_dart_constant_shows_its_strings_and_how_to_learn_whose_it_is() {
    let build = dart_with_constant("package:geo/geo.dart");
    let session = Session::of_text(&build, "overview");
    let screen = session.screen();
    assert_has(screen.clone(), "Constant Map, 991 B, with \"Oslo\"");
    assert!(!screen.contains("\"City\""), "{screen}");
    assert_has(screen.clone(), "isCity of");
    assert_has(screen, "--inlining_depth_threshold=0");
    assert_has(session.keys("⏎").selected(), "> ├── main class 995 B");
}

#[test]
fn a_row_s_words_run_on_into_empty_cells() {
    let screen = Session::demo("overview").keys("G").screen();
    let mut files = screen.lines().filter(|line| line.contains("heap snapshot"));
    assert_has(files.next().unwrap().to_owned(), " nodes");
}

const RANDOM_KEYS: &str = "jjjkkgG⇟llh *pJKnN⏎⏎⏎⌫/⎋⎋sSb[]]+-vmtttT⇥123456789:uixyeor?ac";

/// A key, a size that is taken now and then, and whether the workers get to finish before the next key.
fn random_step() -> impl Strategy<Value = (Index, Option<(u16, u16)>, bool)> {
    (
        any::<Index>(),
        prop::option::weighted(0.06, (1..170_u16, 1..50_u16)),
        prop::bool::weighted(0.75),
    )
}

proptest! {
    #![proptest_config(crate::testing::seeded(12))]

    #[test]
    fn no_keys_at_any_size_or_pace_cause_a_panic(steps in prop::collection::vec(random_step(), 300)) {
        let keys: Vec<_> = RANDOM_KEYS.chars().collect();
        let mut session = Session::demo("overview");
        for (key, size, settles) in steps {
            session.send(*key.get(&keys));
            if let Some((width, height)) = size {
                session.buffer.resize(Rect::new(0, 0, width, height));
            }
            if settles {
                session.settle();
            }
        }
        session.settle();
        prop_assert!(!session.app.awaits_job());
    }
}

#[test]
fn enter_leads_from_a_library_call_on_to_the_line_that_calls_its_function() {
    let log = "v8-version,13,6,0,0,0\nprofiler,\"begin\",1000\n\
        script-source,1,/app.js,read() { parse() }\\nmain() {\\n  read()\\n}\n\
        code-creation,JS,9,1,0x1000,64,read /app.js:1:1,0xa0,~\n\
        code-source-info,0x1000,1,0,18,C0O0C4O9,,\n\
        code-creation,JS,9,1,0x2000,64,main /app.js:2:1,0xb0,~\n\
        code-source-info,0x2000,1,19,38,C0O19C4O30,,\n\
        code-creation,JS,9,1,0x3000,64,parse /node_modules/csv/csv.js:4:1,0xc0,~\n\
        tick,0x3008,5,0,0x0,0,0x1004,0x2004\n";
    let session = Session::of_text(log, "overview").keys("⏎");
    assert_has(session.selected(), "$ read() { parse() }");
    let session = session.keys("⏎");
    assert_eq!(session.selected(), "> 3 $ read()");
    assert_has(
        session.screen(),
        "This line leads to app.js:1, where the cost below is counted.",
    );
}
