//! Every table in `docs/tables.md`, printed as CSV from the small files in `inputs/`.
//!
//! Table names, column keys and values are a released contract. Each module describes its inputs, so that every
//! expected value can be worked out from them.

mod dart;
mod heap;
mod log;
mod profile;
mod statistics;

use std::path::Path;
use std::process::Command;

use csv::StringRecord;

/// Asserts that `v8scope report ARGUMENTS` prints exactly the expected rows, in that order.
///
/// `expected` is CSV with a header, and may be indented. Only the columns that it names are compared, because later
/// releases may add others.
#[track_caller]
fn assert_table(arguments: &str, expected: &str) {
    let expected: Vec<_> = expected.trim().lines().map(str::trim_start).collect();
    let columns: Vec<_> = expected[0].split(',').collect();
    let actual = report(arguments, &columns);
    assert!(
        actual.lines().eq(expected.iter().copied()),
        "report {arguments}\n\nexpected:\n{}\n\nactual:\n{actual}",
        expected.join("\n")
    );
}

/// The named columns of `v8scope report ARGUMENTS`, as CSV with a header.
#[track_caller]
fn report(arguments: &str, columns: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_v8scope"))
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tables/inputs"))
        .arg("report")
        .args(arguments.split_whitespace())
        .args(["--format", "csv"])
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{stderr}");
    select_columns(&output.stdout, columns)
}

fn select_columns(table: &[u8], columns: &[&str]) -> String {
    let mut reader = csv::Reader::from_reader(table);
    let header = reader.headers().unwrap();
    let indices: Vec<_> = columns.iter().map(|key| index_of(header, key)).collect();

    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(columns).unwrap();
    for row in reader.records() {
        let row = row.unwrap();
        let cells = indices.iter().map(|&index| &row[index]);
        writer.write_record(cells).unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn index_of(header: &StringRecord, column: &str) -> usize {
    let index = header.iter().position(|key| key == column);
    index.unwrap_or_else(|| panic!("no column `{column}` in {header:?}"))
}
