//! Folded stacks, which flame graph tools read: `a;b;c WEIGHT`, a path a line.

use std::io::Write;
use std::ops::ControlFlow;

use anyhow::{Context as _, Result};

use crate::base::text::printable;
use crate::table::{Arrangement, RowId, Rows, Weights};

const SEPARATOR: char = ';';
/// The format has no escapes. This is what `stackcollapse-perf.pl` puts in a separator's place.
const SEPARATOR_IN_NAME: &str = ":";
const NO_NAME: &str = "(unnamed)";

/// Writes up to `limit` lines, and returns their number.
pub fn write(arrangement: &Arrangement, limit: usize, out: &mut impl Write) -> Result<usize> {
    let weights = Weights::new(arrangement.rows.clone())
        .context("--format folded needs a tree with weights, such as `top-down` or `dominators`")?;
    let mut stack = FoldedStack::default();
    let mut lines = 0;
    let stopped = weights.visit_stacks(arrangement, |end| {
        if lines == limit {
            return ControlFlow::Break(Ok(()));
        }
        stack.end_with(&*arrangement.rows, end.row, end.depth);
        if end.own_weight == 0 {
            return ControlFlow::Continue(());
        }
        lines += 1;
        match writeln!(out, "{} {}", stack.text, end.own_weight) {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => ControlFlow::Break(Err(error)),
        }
    });
    stopped.transpose()?;
    Ok(lines)
}

/// The names on the current path. Each is escaped once, however many lines repeat it.
#[derive(Default)]
struct FoldedStack {
    text: String,
    /// Where the text of each depth ends.
    ends: Vec<usize>,
}

impl FoldedStack {
    fn end_with(&mut self, rows: &dyn Rows, row: RowId, depth: usize) {
        self.ends.truncate(depth);
        self.text.truncate(self.ends.last().copied().unwrap_or(0));
        // Other tools add up equal stacks, so those of several files start with the file's name.
        if depth == 0
            && let Some(file) = rows.column_named("file")
        {
            self.push(&rows.cell(row, file).raw());
        }
        self.push(&rows.cell(row, rows.name_column()).raw());
        self.ends.push(self.text.len());
    }

    fn push(&mut self, name: &str) {
        if !self.text.is_empty() {
            self.text.push(SEPARATOR);
        }
        match printable(name).trim() {
            "" => self.text.push_str(NO_NAME),
            name => self
                .text
                .push_str(&name.replace(SEPARATOR, SEPARATOR_IN_NAME)),
        }
    }
}
