//! The manual against the code.

use crate::report::{OutputFormat, Report};
use crate::table::{Arrangement, Query};
use crate::testing::DEMO;
use crate::tui::keymap;
use crate::views::{Analysis, Settings, catalogue};

#[track_caller]
fn assert_lists(page: &str, mut rows: Vec<String>) {
    rows.retain(|row| !page.contains(row));
    assert!(rows.is_empty(), "the manual lacks:\n{}", rows.join("\n"));
}

#[test]
fn the_manual_lists_every_key() {
    let rows = keymap::BINDINGS
        .iter()
        .chain(keymap::LIVE_BINDINGS)
        .map(|binding| {
            let names: Vec<_> = binding
                .key_names()
                .iter()
                .map(|name| format!("`{name}`"))
                .collect();
            format!("| {} | {} |", names.join(" "), binding.help)
        });
    assert_lists(include_str!("../../../docs/keys.md"), rows.collect());
}

#[test]
fn the_manual_lists_every_table_with_its_columns() {
    let mut without_baseline = DEMO.loaded.clone();
    without_baseline.baseline = None;
    let analysis = Analysis::lazy(without_baseline);
    let rows = catalogue::tables().map(|view| {
        let settings = Settings {
            id: Some(1),
            ..Settings::default()
        };
        let rows = view.report(&view.context(&analysis, settings)).unwrap();
        let mut csv = Vec::new();
        Report::new(view.name, &Arrangement::new(rows, Query::default()), 0)
            .write(OutputFormat::Csv, &mut csv)
            .unwrap();
        let header = String::from_utf8(csv).unwrap();
        let columns = header.trim().replace(",file", "").replace(',', "` `");
        format!("| `{}` | {} | `{columns}` |", view.name, view.about)
    });
    assert_lists(include_str!("../../../docs/tables.md"), rows.collect());
}
