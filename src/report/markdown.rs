//! A table to paste into an issue, a pull request or a chat.

use std::io::{self, Write};

use super::{OutputFormat, Report, ReportColumn, ReportRow};
use crate::base::text::printable;

/// A longer report is no longer read.
const ROWS_EXPLAINED: usize = 5;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<usize> {
    let rows = report.rows();
    let columns = report.columns(OutputFormat::Table);
    if report.table != "overview" {
        write_table(report, &rows, &columns, 0, out)?;
        return Ok(rows.len());
    }
    for section in rows.chunk_by(|_, next| next.depth > 0) {
        let [heading, _, figure] =
            ["item", "at", "figure"].map(|key| text_of(report, section[0], key));
        writeln!(
            out,
            "## {}\n",
            escaped(format!("{heading} {figure}").trim_end())
        )?;
        write_table(report, &section[1..], &columns, 1, out)?;
        writeln!(out)?;
        let has_more = |row: &&ReportRow| !text_of(report, **row, "code").is_empty();
        for &row in section.iter().filter(has_more).take(ROWS_EXPLAINED) {
            explain(report, row, out)?;
        }
    }
    Ok(rows.len())
}

fn write_table(
    report: &Report,
    rows: &[ReportRow],
    columns: &[ReportColumn],
    top_depth: usize,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut write_line = |cells: Vec<String>| writeln!(out, "| {} |", cells.join(" | "));
    write_line(columns.iter().map(|column| escaped(column.key())).collect())?;
    let rule = |written: &ReportColumn| {
        let dashes = if written.column.is_number() {
            "--:"
        } else {
            "---"
        };
        dashes.to_owned()
    };
    write_line(columns.iter().map(rule).collect())?;
    for &row in rows {
        let mut cells: Vec<_> = columns
            .iter()
            .map(|written| escaped(&written.column.show(&report.cell(row, written))))
            .collect();
        if let Some(first) = cells.first_mut() {
            first.insert_str(
                0,
                &super::text::indent(row.depth.saturating_sub(top_depth)).replace("  ", "&emsp;"),
            );
        }
        write_line(cells)?;
    }
    Ok(())
}

/// The row's line of source, its evidence and its fix.
fn explain(report: &Report, row: ReportRow, out: &mut impl Write) -> io::Result<()> {
    let text = |key| text_of(report, row, key);
    writeln!(
        out,
        "### {}\n",
        escaped(&format!("{}: {}", text("at"), text("item")))
    )?;
    // Nothing in an indented block is markup.
    writeln!(out, "    {}\n", printable(&text("code")))?;
    for (label, key) in [("Evidence", "evidence"), ("Fix", "fix")] {
        if !text(key).is_empty() {
            writeln!(out, "**{label}:** {}\n", escaped(&text(key)))?;
        }
    }
    Ok(())
}

fn text_of(report: &Report, row: ReportRow, key: &str) -> String {
    let rows = &report.arrangement.rows;
    rows.column_named(key)
        .map(|index| {
            rows.columns()[index]
                .show(&rows.cell(row.id, index))
                .into_owned()
        })
        .unwrap_or_default()
}

/// Text from a file must not become markup, a link, or a mention of a person or an issue.
fn escaped(text: &str) -> String {
    let text = printable(text);
    let is_autolinked =
        |word: &str| word.contains(['@', '#']) || word.contains("://") || word.contains("www.");
    let escaped_word = |word: &str| {
        if is_autolinked(word) {
            as_code(word)
        } else {
            with_backslashes(word)
        }
    };
    let words: Vec<_> = text.split(' ').map(escaped_word).collect();
    words.join(" ")
}

/// A code span has no escape for a backtick, and in a table none for a backslash before a bar.
fn as_code(word: &str) -> String {
    let word = word.replace('`', "'").replace('\\', "/");
    format!("`{}`", word.replace('|', "\\|"))
}

fn with_backslashes(word: &str) -> String {
    let mut text = String::new();
    for character in word.chars() {
        if "\\`*_[]<>|~&$".contains(character) {
            text.push('\\');
        }
        text.push(character);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(
            escaped("a|b <img> ![x](y) *z*"),
            r"a\|b \<img\> !\[x\](y) \*z\*"
        );
        assert_eq!(
            escaped("@babel/core at https://a.test/`|"),
            r"`@babel/core` at `https://a.test/'\|`"
        );
        assert!(!escaped("one\ntwo").contains('\n'));
    }
}
