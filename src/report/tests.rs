use std::sync::Arc;

use super::*;
use crate::base::Cancellation;
use crate::table::{Comparison, List, Query};

fn written(format: OutputFormat) -> String {
    let table = List::<_, _, ()>::tree(
        (),
        [
            (None, ("=cmd()", -2048_i64)),
            (Some(0), ("日本\x1b[1m\u{9b}\u{202e}", 7)),
        ],
    )
    .column(Column::text("name"), |(), row| row.0.into())
    .column(Column::bytes("bytes"), |(), row| row.1.into())
    .column(Column::text("picture").screen_only(), |(), _| {
        "unseen".into()
    });
    let mut out = Vec::new();
    Report::new(
        "",
        &Arrangement::new(Arc::new(table), Query::default()),
        usize::MAX,
    )
    .write(format, &mut out)
    .unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn a_table_lines_up_wide_characters_and_shows_controls() {
    let expected = [
        "name                        bytes",
        "=cmd()                   -2.0 KiB",
        r"  日本\x1b[1m\x9b\u202e       7 B",
    ];
    assert_eq!(
        written(OutputFormat::Table).lines().collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn json_keeps_controls_as_escapes() {
    let expected = [
        "[",
        r#"{"name":"=cmd()","bytes":-2048,"depth":0},"#,
        r#"{"name":"日本\u001b[1m\u009b\u202e","bytes":7,"depth":1}"#,
        "]",
    ];
    assert_eq!(
        written(OutputFormat::Json).lines().collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn a_csv_cell_is_no_formula_but_a_number_keeps_its_sign() {
    assert_eq!(
        written(OutputFormat::Csv),
        "name,bytes,depth\n'=cmd(),-2048,0\n日本\\x1b[1m\\x9b\\u202e,7,1\n"
    );
}

#[test]
fn a_new_column_and_its_delta_follow_all_released_columns() {
    let table = List::<_, _, ()>::tree((), [(None, 1_u64)])
        .column(Column::text("name").identity(), |(), _| "a".into())
        .column(Column::count("new").measure(), |(), &n| n.into())
        .column(Column::count("count").measure(), |(), &n| n.into());
    let comparison = Comparison {
        old: Some(&table),
        layout: crate::table::ComparisonLayout::Report,
        leaves_out_same: false,
        cancellation: &Cancellation::default(),
    };
    let arrangement = Arrangement::new(Arc::new(comparison.of(&table)), Query::default());
    let mut out = Vec::new();
    Report::new("transitions", &arrangement, 0)
        .write(OutputFormat::Csv, &mut out)
        .unwrap();
    assert_eq!(out, b"name,count,count_delta,change,new,new_delta,depth\n");
}

fn folded(filter: &str, limit: usize) -> String {
    let calls = [
        (None, ("main", 10_u64)),
        (Some(0), ("a;b\nc", 3)),
        (Some(0), ("walk", 7)),
        (Some(2), ("", 2)),
        (Some(2), ("walk", 1)),
    ];
    let table = List::<_, _, ()>::tree((), calls)
        .column(Column::text("name"), |(), row| row.0.into())
        .column(Column::count("total").weight(), |(), row| row.1.into());
    let query = Query {
        filter: filter.to_owned(),
        sort: None,
    };
    let mut out = Vec::new();
    Report::new("", &Arrangement::new(Arc::new(table), query), limit)
        .write(OutputFormat::Folded, &mut out)
        .unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn a_folded_stack_has_its_own_weight_and_no_separator_in_a_name() {
    let expected = [
        r"main;a:b\nc 3",
        "main;walk 4",
        "main;walk;(unnamed) 2",
        "main;walk;walk 1",
    ];
    assert_eq!(folded("", usize::MAX).lines().collect::<Vec<_>>(), expected);
    assert_eq!(folded("", 2).lines().collect::<Vec<_>>(), expected[..2]);
}

#[test]
fn a_search_keeps_the_folded_stacks_that_pass_through_a_match() {
    assert_eq!(
        folded("walk", usize::MAX),
        "main;walk 4\nmain;walk;(unnamed) 2\nmain;walk;walk 1\n"
    );
}
