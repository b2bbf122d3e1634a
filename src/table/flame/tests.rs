use std::sync::Mutex;

use proptest::prelude::*;

use super::*;
use crate::table::{Cell, Column, List, Motion, Structure};

const WIDTH: usize = 20;

/// A parent's index, a name and a weight.
type Item = (Option<usize>, &'static str, i64);

const CALLS: [Item; 8] = [
    (None, "main", 800),
    (None, "gc", 200),
    (Some(0), "parse", 200),
    (Some(0), "walk", 500),
    (Some(3), "walk", 300),
    (Some(3), "tiny", 10),
    (Some(1), "sweep", 100),
    (Some(0), "gone", 0),
];

/// Notes the rows whose children are asked for.
struct WatchedTree {
    list: List<(), (&'static str, i64), ()>,
    fetched: Mutex<Vec<RowId>>,
}

impl Rows for WatchedTree {
    fn columns(&self) -> &[Column] {
        self.list.columns()
    }

    fn roots(&self) -> Vec<RowId> {
        self.list.roots()
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        self.list.cell(row, column)
    }

    fn structure(&self) -> Structure {
        Structure::Tree
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        self.fetched.lock().unwrap().push(row);
        self.list.children(row)
    }

    fn child_count(&self, row: RowId) -> usize {
        self.list.child_count(row)
    }
}

struct Graph {
    tree: Arc<WatchedTree>,
    flame: Flame,
    outline: Outline,
    height: usize,
}

impl Graph {
    fn new(items: impl IntoIterator<Item = Item>, search: &str, height: usize) -> Self {
        let items = items
            .into_iter()
            .map(|(parent, name, weight)| (parent, (name, weight)));
        let list = List::tree((), items)
            .column(Column::text("name"), |(), item| item.0.into())
            .column(Column::count("weight").hidden().weight(), |(), item| {
                item.1.into()
            });
        let tree = Arc::new(WatchedTree {
            list,
            fetched: Mutex::default(),
        });
        let (mut flame, mut outline) = Flame::new(
            tree.clone(),
            search,
            Bookmark::default(),
            Cancellation::default(),
        )
        .unwrap();
        flame.fit(&mut outline, WIDTH, height);
        Self {
            tree,
            flame,
            outline,
            height,
        }
    }

    fn keys(&mut self, keys: &str) -> &mut Self {
        let Self { flame, outline, .. } = self;
        for key in keys.chars() {
            match key {
                'j' => flame.apply(outline, Motion::Down(1)),
                'k' => flame.apply(outline, Motion::Up(1)),
                'h' => flame.apply(outline, Motion::Out),
                'l' => flame.apply(outline, Motion::In),
                'J' => flame.apply(outline, Motion::NextSibling),
                'K' => flame.apply(outline, Motion::PreviousSibling),
                'G' => flame.apply(outline, Motion::Last),
                'n' => flame.apply(outline, Motion::NextMark),
                'N' => flame.apply(outline, Motion::PreviousMark),
                '+' => flame.zoom_in(),
                '-' => flame.zoom_out(outline),
                _ => flame.reset_zoom(outline),
            }
            flame.fit(outline, WIDTH, self.height);
        }
        self
    }

    /// Each frame is its name's first letter, which is a capital under the cursor.
    fn picture(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        for frame in self.flame.visible(&mut self.outline) {
            lines.resize(frame.line + 1, String::new());
            let mut letter = self.tree.name(frame.row)[..1].to_owned();
            if frame.is_cursor {
                letter.make_ascii_uppercase();
            }
            let line = &mut lines[frame.line];
            let gap = " ".repeat(frame.cells.start - line.len());
            *line += &(gap + &letter.repeat(frame.cells.len()));
        }
        lines
    }

    fn selected(&self) -> RowId {
        self.outline.selected().unwrap()
    }
}

#[test]
fn frames_are_as_wide_as_their_weights_with_the_heaviest_first() {
    #[rustfmt::skip]
    assert_eq!(Graph::new(CALLS, "", 5).picture(), [
        "MMMMMMMMMMMMMMMMgggg",
        "wwwwwwwwwwpppp  ss",
        "wwwwww",
    ]);
}

#[test]
fn moving_sideways_crosses_to_another_parent() {
    let mut graph = Graph::new(CALLS, "", 5);
    assert_eq!(graph.keys("jlll").selected(), 6);
    assert_eq!(graph.keys("k").selected(), 1);
    assert_eq!(graph.keys("jhk").selected(), 0);
}

#[test]
fn zooming_in_shows_a_frame_that_was_too_narrow() {
    let mut graph = Graph::new(CALLS, "", 5);
    #[rustfmt::skip]
    assert_eq!(graph.keys("jj+l").picture(), [
        "mmmmmmmmmmmmmmmmmmmm",
        "wwwwwwwwwwwwwwwwwwww",
        "TTTTTTTTTTTTTTTTTTTT",
    ]);
    #[rustfmt::skip]
    assert_eq!(graph.keys("-").picture(), [
        "mmmmmmmmmmmmmmmmmmmm",
        "WWWWWWWWWWWWWWWWWWWW",
        "wwwwwwwwwwww",
    ]);
    assert!(!graph.keys("--").flame.is_zoomed());
}

#[test]
fn scrolling_takes_the_cursor_along() {
    let mut graph = Graph::new(CALLS, "", 2);
    assert_eq!(graph.keys("lJ").picture(), ["wwwwwwwwwwpppp  SS", "wwwwww"]);
    assert_eq!(graph.keys("JK").picture()[0], "mmmmmmmmmmmmmmmmGGGG");
}

#[test]
fn a_match_below_a_match_counts_once_and_steps_go_by_weight() {
    let mut graph = Graph::new(CALLS, "walk", 5);
    let marks = graph.flame.marks.as_ref().unwrap();
    assert_eq!((marks.count(), marks.weight), (2, 500));
    let visited = ["n", "n", "n", "N"].map(|key| graph.keys(key).selected());
    assert_eq!(visited, [3, 4, 3, 4]);
}

#[test]
fn only_the_children_of_drawn_frames_are_fetched() {
    let items = [
        (None, "wide", 1000),
        (None, "narrow", 1),
        (Some(0), "drawn", 1000),
        (Some(1), "too narrow", 1),
        (Some(2), "off the screen", 1000),
    ];
    let mut graph = Graph::new(items, "", 2);
    graph.picture();
    assert_eq!(*graph.tree.fetched.lock().unwrap(), [0]);
}

#[test]
fn a_long_list_of_children_is_drawn_once_a_worker_has_sorted_it() {
    let crowd = std::iter::repeat_n((Some(0), "crowd", 1), 10_000);
    let items = [(None, "root", 20_000)]
        .into_iter()
        .chain(crowd)
        .chain([(Some(0), "big", 10_000)]);
    let mut graph = Graph::new(items, "", 3);
    assert_eq!(graph.picture().len(), 1);
    let wanted = graph.outline.wanted.take().unwrap();
    graph.outline.arrangement.prepare(wanted);
    graph.flame.fit(&mut graph.outline, WIDTH, 3);
    assert_eq!(graph.picture()[1], "bbbbbbbbbb");
}

#[test]
fn the_bottom_of_a_chain_of_100_000_can_be_reached() {
    const DEPTH: usize = 100_000;
    let links = (0..DEPTH).map(|depth| (depth.checked_sub(1), "link", 1));
    let mut graph = Graph::new(links.chain([(Some(DEPTH - 1), "end", 1)]), "end", 2);
    assert_eq!(
        graph.keys("n").picture(),
        ["l".repeat(WIDTH), "E".repeat(WIDTH)]
    );
    assert_eq!(graph.keys(&"k".repeat(1000)).selected(), 99_000);
}

#[test]
fn roots_that_are_all_too_narrow_are_shown_one_at_a_time() {
    let mut graph = Graph::new([(None, "root", 1); 100], "", 2);
    assert_eq!(graph.picture(), ["R".repeat(WIDTH)]);
    assert!(!graph.flame.can_zoom_out(&graph.outline));
    assert_eq!(graph.keys("l").selected(), 1);
}

proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    /// The weights need not add up, and `picture` panics if frames overlap.
    #[test]
    fn no_weights_and_no_keys_break_the_picture(
        rows in prop::collection::vec((any::<usize>(), -2..300_i64), 0..40),
        keys in "[jjkhlJKGnN+0-]{0,30}",
        height in 1..5_usize,
    ) {
        let items = rows.iter().enumerate().map(|(index, &(parent, weight))| {
            ((parent % (index + 1)).checked_sub(1), ["a", "b"][index % 2], weight)
        });
        let mut graph = Graph::new(items, "b", height);
        let picture = graph.keys(&keys).picture();
        prop_assert!(picture.iter().all(|line| line.len() <= WIDTH));
        prop_assert_eq!(&graph.flame.path.len(), &graph.outline.lineage().count());
        prop_assert!(graph.flame.path == graph.outline.cursor_path());
    }
}
