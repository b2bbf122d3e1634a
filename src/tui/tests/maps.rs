//! The trees of maps: chains, forks, comparisons and the maps of a snapshot.

use super::{Session, assert_has};
use crate::heap::tests::orders_with_maps;
use crate::testing::{load_files, log_with_properties};

/// `Order {a, b, c, d}`, and a branch that has `d` before `c`.
fn forked_log() -> String {
    log_with_properties("/a.js", "Order", &["a", "b", "c", "d"])
        + "map-create,8,0x80\nmap,Transition,8,0x3,0x80,0x100,7,3,,d\n\
           map-create,9,0x90\nmap,Transition,9,0x80,0x90,0x100,8,3,,c\n"
}

#[test]
fn l_unfolds_a_chain_p_visits_each_map_and_h_folds_it_again() {
    let log = log_with_properties("/a.js", "Order", &["a", "b", "c", "d"]);
    let folded = Session::of_text(&log, "maps").keys("lj");
    assert_has(folded.selected(), "+a +b +c +d (4 steps)");
    let unfolded = folded.keys("l");
    assert_has(unfolded.selected(), "> ↳ +d 1");
    let sorted_again = unfolded.keys("puuu");
    assert_has(sorted_again.selected(), "> ↳ +c 2");
    let first = sorted_again.keys("pp");
    assert_has(first.selected(), "> └─▾ +a 4");
    assert_has(first.keys("h").selected(), "(4 steps)");
}

#[test]
fn a_root_says_whose_map_it_is() {
    let log = log_with_properties("/a.js", "Order", &["a"])
        + "map-create,5,0x50\nmap,InitialMap,5,0x0,0x50,0x100,1,2,init class constructor,Order\n\
           map-create,6,0x60\nmap,InitialMap,6,0x0,0x60,0x100,1,2,init class prototype,Order\n";
    assert_eq!(
        Session::of_text(&log, "maps").rows(&["map"]),
        ["Order instances", "Order constructor", "Order prototype"]
    );
}

#[test]
fn a_marked_map_is_compared_with_the_selected_one() {
    let screen = Session::of_files(load_files(&[("v8.log", &forked_log())], &[]), "maps")
        .keys("*jjjjmG")
        .screen();
    let words = screen.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(words.clone(), "They part after +b, with 2 steps in common");
    assert_has(words.clone(), "◆ +c a.js:2");
    assert_has(words.clone(), "> +d a.js:7");
    assert_has(words, "c #3 #4 order d #4 #3 order");
}

#[test]
fn a_site_s_shapes_show_what_they_share_once() {
    let log = forked_log() + "LoadIC,0x100,10,9,1,0,1,0x5,a,,\nLoadIC,0x100,11,9,1,1,P,0x90,a,,\n";
    let screen = Session::of_text(&log, "ics").keys("⏎").screen();
    let words = screen.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(
        words,
        "> ▾ Order +a +b 2 a.js:1 ├── +c +d 1 a.js:2 └── +d +c 1 a.js:7",
    );
}

#[test]
fn a_long_run_of_shapes_with_no_fork_is_one_row() {
    let keys = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"];
    let mut log = log_with_properties("/a.js", "Order", &keys);
    for map in 2..=11 {
        log += &format!("LoadIC,0x100,{},9,1,N,N,{map:#x},a,,\n", 100 + map);
    }
    assert_has(Session::of_text(&log, "ics").screen(), "(10 steps)");
}

#[test]
fn marking_one_of_a_site_s_shapes_opens_the_list_of_those_shapes() {
    let log = forked_log() + "LoadIC,0x100,10,9,1,0,1,0x5,a,,\nLoadIC,0x100,11,9,1,1,P,0x90,a,,\n";
    let session = Session::of_text(&log, "ics").keys("⇥jmJ");
    assert_has(session.selected(), "+d +c");
    assert_has(session.screen(), "They part after +b");
}

#[test]
fn d_shows_v8_s_own_text() {
    let session = Session::demo("maps").keys("/coupon⏎d");
    assert_has(session.screen(), "- type: JS_OBJECT_TYPE");
}

#[test]
fn a_snapshot_alone_fills_the_maps_screen_and_enter_goes_to_the_objects_and_back() {
    let class = Session::of_text(&orders_with_maps(), "maps");
    assert_eq!(class.selected(), "> ▸ Order 4 7 496 B 1");
    assert_has(
        class.screen(),
        "1 in dictionary mode, at 280 B each against 36 B",
    );
    let objects = class.keys("/units⏎⏎");
    assert_eq!(objects.rows(&["id"]), ["@46", "@44", "@45"]);
    assert_has(
        objects.keys("⏎k⏎").selected(),
        "frozen, sealed or other elements",
    );
}

#[test]
fn a_map_has_its_line_from_the_log_and_its_objects_from_the_snapshot_of_that_process() {
    let log = log_with_properties("/a.js", "Order", &["id", "units"]);
    let snapshot = orders_with_maps();
    let with_snapshot =
        |name| load_files(&[("isolate-0x1-7-v8.log", &log), (name, &snapshot)], &[]);
    let same = || with_snapshot("Heap.1.1.7.0.001.heapsnapshot");
    assert_has(
        Session::of_files(same(), "maps").keys("/units⏎").selected(),
        "+units 1 2 80 B a.js:2",
    );
    assert_has(
        Session::of_files(same(), "shapes")
            .keys("/units⏎")
            .selected(),
        "a.js:2",
    );
    let other = with_snapshot("Heap.1.1.8.0.001.heapsnapshot");
    assert_has(
        Session::of_files(other, "maps").keys("/units⏎").selected(),
        "+units 1 a.js:2",
    );
}
