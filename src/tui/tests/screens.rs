//! What is drawn.

use ratatui::layout::Rect;

use super::{Session, assert_has};
use crate::base::text::{is_control, width};
use crate::testing::{DEMO, log_with_properties};
use crate::tui::theme::Theme;
use crate::views::catalogue;

#[test]
fn every_screen_of_the_demo() {
    let screens = [
        ("overview", ""),
        ("maps", "/coupon⏎⎋"),
        ("ics", ""),
        ("deopts", "lj"),
        ("top-down", "*"),
        ("source", ""),
        ("instance-types", "jl"),
        ("runtime-calls", "l"),
        ("classes", "/Session⏎⎋lj"),
        ("leaks", ""),
        ("shapes", "/Payment⏎⎋l"),
    ];
    for (view, keys) in screens {
        insta::assert_snapshot!(
            format!("{view}_80x24"),
            Session::demo(view).keys(keys).screen()
        );
    }
    insta::assert_snapshot!(
        "maps_160x45",
        Session::of(&DEMO, "maps", (160, 45))
            .keys("/coupon⏎⎋p*")
            .screen()
    );
    insta::assert_snapshot!(
        "forks_160x45",
        Session::of(&DEMO, "ics", (160, 45))
            .keys("/units⏎⏎jjmG")
            .screen()
    );
    insta::assert_snapshot!(
        "instance-types_120x36",
        Session::of(&DEMO, "instance-types", (120, 36))
            .keys("b")
            .screen()
    );
    insta::assert_snapshot!("help_80x24", Session::demo("overview").keys("?").screen());
}

#[test]
fn every_table_and_popup_survives_tiny_screens() {
    for (view, keys) in catalogue::tables().map(|view| (view.name, "l")).chain([
        ("maps", "?"),
        ("maps", ":a"),
        ("maps", "/a"),
        ("growth", "⇥"),
    ]) {
        let mut session = Session::demo(view).keys(keys);
        for (width, height) in (1..=16).flat_map(|side| [(side, side), (side, 30), (115, side)]) {
            session.buffer.resize(Rect::new(0, 0, width, height));
            session.settle();
            assert_eq!(session.screen().split('\n').count(), usize::from(height));
        }
    }
}

#[test]
fn a_chain_of_400_is_one_row_which_a_search_finds_by_any_name() {
    let names: Vec<_> = (1..=400).map(|nth| format!("p{nth}")).collect();
    let session =
        Session::of_text(&log_with_properties("/a.js", "Deep", &names), "maps").keys("/p217⏎");
    assert_has(
        session.selected(),
        "> └── +p1 +p2 +p3 +p4 … +p400 (400 steps) 400 a.js:2",
    );
    assert_has(session.screen(), "Deep {…, p395");
}

#[test]
fn each_side_of_a_fork_starts_with_what_differs() {
    let fork = "map-create,9,0x90\nmap,Transition,9,0x2,0x90,0x100,7,3,,other\n";
    let log = log_with_properties("/a.js", "Order", &["id", "b", "c", "d", "e"]) + fork;
    let screen = Session::of_text(&log, "maps").keys("*").screen();
    let rows = screen.lines().filter(|line| line.contains('+'));
    let rows: Vec<_> = rows
        .map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(
        rows[..4],
        [
            "└─▾ +id 6 a.js:2 0.0 ms",
            "├─▾ +b 4 a.js:2 0.0 ms",
            "│ └── +c +d +e (3 steps) 3 a.js:2 0.0 ms",
            "└── +other 1 a.js:7 0.0 ms"
        ]
    );
}

#[test]
fn controls_are_escaped_and_wide_characters_line_up() {
    let names = [r"\x1b[31m\x9b\u202e", r"\u65e5\u672c", r"e\u0301"];
    let session =
        Session::of_text(&log_with_properties("/a.js", "Deep", &names), "transitions").keys("y");
    let screen = session.screen();
    assert!(!screen.replace('\n', "").contains(is_control));
    assert_eq!(session.outside, ["copy \\x1b[31m\\x9b\\u202e\t1"]);
    let bar_starts: Vec<_> = screen
        .lines()
        .filter_map(|line| Some(width(&line[..line.find("■■")?])))
        .collect();
    assert_eq!(bar_starts, [bar_starts[0]; 3]);
}

#[test]
fn a_minified_line_is_shown_in_pieces_with_the_mark_on_the_right_one() {
    let source = "var a=1;".repeat(1000) + "b.c=2;";
    let log = format!(
        "v8-version,13,6,0,0,0\n\
         code-creation,JS,9,1,0x100,8,f /a.js:1:1,0x1,~\n\
         script-source,1,/a.js,{source}\n\
         map,InitialMap,0,0x0,0x1,0x100,1,8003,,A\n"
    );
    assert_eq!(
        Session::of_text(&log, "source").selected(),
        "> 1:8001 + b.c=2;"
    );
}

#[test]
fn ascii_mode_draws_nothing_else() {
    // A character with no ASCII form is drawn as `?`, and the demo's own text has a few of those.
    const OWN_QUESTION_MARKS: usize = 4;
    for view in catalogue::tables() {
        let mut session = Session::of(&DEMO, view.name, (120, 36));
        session.app.theme = Theme {
            has_colour: false,
            is_ascii: true,
        };
        let screen = session.keys("l").screen();
        assert!(screen.is_ascii(), "{screen}");
        let unexplained = screen
            .replace("? help", "")
            .replace(" ? ", "")
            .matches('?')
            .count();
        assert!(unexplained <= OWN_QUESTION_MARKS, "{screen}");
    }
}

#[test]
fn a_narrow_screen_keeps_the_file_and_line() {
    for view in ["ics", "deopts", "ticks", "costs", "maps"] {
        assert_has(Session::of(&DEMO, view, (50, 13)).screen(), "shop.js:");
    }
}

#[test]
fn a_narrow_overview_keeps_its_figures() {
    assert_has(Session::of(&DEMO, "overview", (56, 24)).selected(), "%");
}
