use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::base::Cancellation;

type SizeList = List<(), (&'static str, u64), ()>;

fn with_columns(table: SizeList) -> SizeList {
    table
        .column(Column::text("name").identity(), |(), (name, _)| {
            (*name).into()
        })
        .column(Column::count("size").measure(), |(), (_, size)| {
            (*size).into()
        })
}

fn tree() -> SizeList {
    let items = [
        (None, "fruit", 5),
        (Some(0), "pear", 2),
        (Some(0), "apple", 3),
        (Some(2), "seed", 1),
        (None, "roots", 9),
        (Some(4), "beet", 9),
    ];
    with_columns(List::tree(
        (),
        items.map(|(parent, name, size)| (parent, (name, size))),
    ))
}

fn arrange(rows: impl Rows + 'static, filter: &str, sort: Option<&str>) -> Arc<Arrangement> {
    Arc::new(Arrangement::new(
        Arc::new(rows),
        Query {
            filter: filter.into(),
            sort: sort.map(|key| key.parse().unwrap()),
        },
    ))
}

fn screen(outline: &mut Outline) -> String {
    let rows = outline.arrangement.rows.clone();
    let line = |row: VisibleRow| {
        format!(
            "{}{}{}",
            ".".repeat(row.indent),
            rows.cell(row.row, 0).raw(),
            if row.is_cursor { "<" } else { "" }
        )
    };
    outline
        .visible(10)
        .into_iter()
        .map(line)
        .collect::<Vec<_>>()
        .join(" ")
}

fn after(mut outline: Outline, motions: &[Motion]) -> Outline {
    for &motion in motions {
        outline.apply(motion);
    }
    outline
}

fn fresh(arrangement: Arc<Arrangement>) -> Outline {
    Outline::new(arrangement, 0, Bookmark::default())
}

#[test]
fn keys_open_enter_and_leave_rows() {
    use Motion::*;
    let mut outline = after(fresh(arrange(tree(), "", None)), &[In, In, NextSibling, In]);
    assert_eq!(screen(&mut outline), "fruit .pear .apple< ..seed roots");
    assert_eq!(
        screen(&mut after(outline, &[Out, Out, Out, Last])),
        "fruit roots<"
    );
}

#[test]
fn opening_a_subtree_overrides_earlier_folds() {
    use Motion::*;
    let mut outline = after(
        fresh(arrange(tree(), "", None)),
        &[In, Down(2), Toggle, Toggle, First, OpenSubtree],
    );
    assert_eq!(screen(&mut outline), "fruit< .pear .apple ..seed roots");
}

#[test]
fn sorting_keeps_the_cursor_and_what_is_open() {
    let bookmark = after(fresh(arrange(tree(), "", None)), &[Motion::In, Motion::In]).bookmark();
    assert_eq!(
        screen(&mut Outline::new(
            arrange(tree(), "", Some("size")),
            0,
            bookmark.clone()
        )),
        "roots fruit .apple .pear<"
    );
    assert_eq!(
        screen(&mut Outline::new(
            arrange(tree(), "", Some("-name")),
            0,
            bookmark
        )),
        "roots fruit .pear< .apple"
    );
}

#[test]
fn a_search_keeps_ancestors_and_clearing_it_stays_on_the_row() {
    let arrangement = arrange(tree(), "sed", None);
    let mut outline = fresh(arrangement.clone());
    outline.reveal(&arrangement.matches.as_ref().unwrap().best);
    assert_eq!(screen(&mut outline), "fruit .apple ..seed<");
    assert_eq!(
        screen(&mut Outline::new(
            arrange(tree(), "", None),
            0,
            outline.bookmark()
        )),
        "fruit .pear .apple ..seed< roots"
    );
}

#[test]
fn scattered_letters_are_no_match_and_the_shorter_text_wins() {
    let score = |search, text| {
        let mut matcher = Matcher::new(search);
        matcher.offer(text);
        matcher.finish_row()
    };
    assert_eq!(
        score(
            "epsln",
            "node:internal/modules/package_json_reader/loader/main"
        ),
        None
    );
    assert!(
        score("jsarrbuf", "JS_ARRAY_BUFFER_TYPE") > score("jsarrbuf", "JS_ARRAY_BUFFER_VIEW_TYPE")
    );
    assert!(
        score("buf arr", "JS_ARRAY_BUFFER_TYPE").is_some()
            && score("buf map", "JS_ARRAY_BUFFER_TYPE").is_none()
    );
}

#[test]
fn a_long_list_of_children_waits_for_a_worker() {
    let items = std::iter::once((None, ("parent", 0)))
        .chain((0..6000).map(|size| (Some(0), ("child", size))));
    let arrangement = arrange(with_columns(List::tree((), items)), "", Some("size"));
    let mut outline = after(fresh(arrangement.clone()), &[Motion::In]);
    assert_eq!(outline.visible(3)[0].fold, Fold::Pending);
    assert_eq!(outline.wanted, Some(0));
    arrangement.prepare(0);
    assert_eq!(
        outline
            .visible(3)
            .iter()
            .map(|visible| visible.row)
            .collect::<Vec<_>>(),
        [0, 6000, 5999]
    );
}

fn lines(rows: impl Rows + 'static) -> Vec<String> {
    let arrangement = arrange(rows, "", None);
    let rows = &arrangement.rows;
    let line = |(row, _)| {
        (0..rows.columns().len())
            .map(|column| rows.cell(row, column).raw().into_owned())
            .collect::<Vec<_>>()
            .join(" ")
    };
    arrangement
        .flattened(usize::MAX)
        .into_iter()
        .map(line)
        .collect()
}

#[test]
fn a_group_sums_its_members() {
    let flat = with_columns(List::new((), [("a", 1), ("b", 2), ("a", 3)]));
    assert_eq!(
        lines(Grouped::new(Arc::new(flat), 0, &Cancellation::default())),
        ["a (2) 4", "a 1", "a 3", "b (1) 2", "b 2"]
    );
}

#[test]
fn bars_are_scaled_to_the_largest_group() {
    let flat = with_columns(List::new((), [("a", 2), ("b", 2), ("a", 2)])).bar(|&(_, size)| size);
    assert_eq!(
        lines(Grouped::new(Arc::new(flat), 0, &Cancellation::default())),
        ["a (2) 4 1", "a 2 0.5", "a 2 0.5", "b (1) 2 0.5", "b 2 0.5"]
    );
}

#[test]
fn a_difference_pairs_namesakes_in_order_of_line() {
    let table = |rows: &[(&'static str, u64, u64)]| {
        List::<_, _, ()>::new((), rows.to_vec())
            .column(Column::text("name").identity(), |(), row| row.0.into())
            .column(Column::plain("line"), |(), row| row.1.into())
            .column(Column::count("size").measure(), |(), row| row.2.into())
    };
    let new = table(&[("f", 25, 7), ("f", 15, 1), ("g", 30, 2)]);
    let old = table(&[("f", 10, 1), ("f", 20, 4), ("h", 40, 3)]);
    let comparison = Comparison {
        old: Some(&old),
        layout: crate::table::ComparisonLayout::Report,
        leaves_out_same: false,
        cancellation: &Cancellation::default(),
    };
    assert_eq!(
        lines(comparison.of(&new)),
        [
            "f 25 7 3 changed",
            "f 15 1 0 same",
            "g 30 2 2 new",
            "h 40 0 -3 gone"
        ]
    );
}

#[test]
fn a_search_over_several_files_does_not_match_their_names() {
    let part = |file: &str, name| FileRows {
        file: file.to_owned(),
        rows: Arc::new(with_columns(List::new((), [(name, 1)]))),
    };
    let stacked = Stacked::new(vec![part("s1.log", "pear"), part("s2.log", "s1")]).unwrap();
    assert_eq!(screen(&mut fresh(arrange(stacked, "s1", None))), "s1<");
}

#[test]
fn a_cancelled_sort_prepares_nothing() {
    let items = std::iter::once((None, ("parent", 0)))
        .chain((0..6000).map(|size| (Some(0), ("child", size))));
    let query = Query {
        sort: "size".parse().ok(),
        ..Query::default()
    };
    let cancellation = Cancellation::default();
    let arrangement = Arrangement::cancellable(
        Arc::new(with_columns(List::tree((), items))),
        query,
        cancellation.clone(),
    );
    cancellation.cancel();
    arrangement.prepare(0);
    assert_eq!(arrangement.ready_children(0), None);
}

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn the_screen_is_always_a_full_window_that_holds_the_cursor(motions in prop::collection::vec(0..11_usize, 0..40), height in 1..8_usize) {
        use Motion::*;
        let all = [Down(1), Up(2), First, Last, Parent, NextSibling, PreviousSibling, In, Out, Toggle, OpenSubtree];
        let mut outline = fresh(arrange(tree(), "", None));
        for motion in motions {
            outline.apply(all[motion]);
            let window: Vec<_> = outline.visible(height).iter().map(|visible| visible.row).collect();
            let whole: Vec<_> = outline.visible(100).iter().map(|visible| visible.row).collect();
            prop_assert!(window.contains(&outline.selected().unwrap()));
            prop_assert!(whole.windows(height.min(whole.len())).any(|part| part == window));
        }
    }
}
