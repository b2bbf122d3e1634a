//! Building a table for the screen or for a report: its rows, their comparison, their groups and its chart.

use std::sync::Arc;

use anyhow::Result;

use super::{BuildSheet, Coverage, View};
use crate::source::Scope;
use crate::table::{Comparison, ComparisonLayout, FileRows, Grouped, Linked, Stacked, totals};
use crate::views::{Context, Sheet, Subject};

/// What a table is compared with.
enum Counterpart {
    /// Nothing was asked for, or the baseline has no such data.
    None,
    /// The baseline has such data, but not from this thread, process or isolate.
    Unpaired,
    Paired {
        name: String,
        context: Box<Context>,
    },
}

impl View {
    /// The table as the explorer shows it.
    pub fn sheet(&self, context: &Context) -> Result<Sheet> {
        // A cell is worked out on the thread that draws it, which must not wait for an index.
        if let Some(heap) = &context.file.heap
            && self.coverage == Coverage::File
        {
            heap.analyse();
        }
        let mut sheet = self.compared(context)?;
        let is_emptied_by_scope = sheet.hidden > 0 && sheet.rows.roots().is_empty();
        if is_emptied_by_scope && self.coverage == Coverage::File {
            return self.sheet_of_all_scopes(context);
        }
        sheet.ignores_range = self.shows_one_collection && context.is_range_beside_collections();
        if sheet.wants_total {
            let mut cells = totals(&*sheet.rows, &sheet.rows.roots());
            cells[sheet.rows.name_column()] = "Total".into();
            sheet.total = Some(cells);
        }
        if let Some(grouping) = context.grouping {
            if let Some(column) = sheet.rows.column_named(grouping) {
                sheet.rows = Arc::new(Grouped::new(sheet.rows, column, &context.cancellation));
            }
            sheet = sheet.noting(format!("by {grouping}"));
        }
        sheet.chart = self
            .chart
            .map(|chart| chart(context))
            .filter(|chart| !chart.is_empty());
        context.cancellation.check()?;
        Ok(sheet)
    }

    fn sheet_of_all_scopes(&self, context: &Context) -> Result<Sheet> {
        let mut everything = context.clone();
        everything.settings.scope = Scope::All;
        let sheet = Sheet {
            is_scope_lifted: true,
            ..self.sheet(&everything)?
        };
        Ok(sheet.noting(format!(
            "nothing in scope {}: showing all",
            context.settings.scope.name()
        )))
    }

    /// The table as a report prints it. Each file gives its own rows, unless the table is narrowed to part of one.
    pub fn report(&self, context: &Context) -> Result<Arc<dyn Linked<Subject>>> {
        let files = self.files(context);
        if files.len() < 2 || context.focus.is_some() {
            return Ok(self.compared(context)?.rows);
        }
        let mut parts = Vec::new();
        for file in files {
            let rows = self.compared(&context.about(file))?.rows;
            parts.push(FileRows {
                file: file.short_name().to_owned(),
                rows,
            });
        }
        Ok(Arc::new(Stacked::new(parts)?))
    }

    /// A table that has measures is compared with the same table of its counterpart.
    fn compared(&self, context: &Context) -> Result<Sheet> {
        let build: BuildSheet = match self.explore {
            Some(explore) if context.is_screen => explore,
            _ => self.build,
        };
        let counterpart = self.counterpart(context);
        let is_comparing = !matches!(counterpart, Counterpart::None);
        let mut sheet = build(&Context {
            is_comparing,
            ..context.clone()
        })?;
        context.cancellation.check()?;
        if !sheet.rows.columns().iter().any(|column| column.is_measure) {
            return Ok(sheet);
        }
        let old = match counterpart {
            Counterpart::None => return Ok(sheet),
            Counterpart::Unpaired if context.is_screen => {
                return Ok(sheet.noting("no partner in the baseline"));
            }
            Counterpart::Unpaired => None,
            Counterpart::Paired { name, context } => {
                sheet = sheet.noting(format!("against {name}"));
                Some(build(&context)?.rows)
            }
        };
        let comparison = Comparison {
            old: old.as_deref().map(|old| old as _),
            leaves_out_same: sheet.compares_only_changes,
            layout: if context.is_screen {
                sheet.comparison_layout
            } else {
                ComparisonLayout::Report
            },
            cancellation: &context.cancellation,
        };
        sheet.rows = Arc::new(comparison.of(&*sheet.rows));
        Ok(sheet)
    }

    /// An earlier or a marked collection, or else the baseline.
    fn counterpart(&self, context: &Context) -> Counterpart {
        let mut other = Context {
            is_comparing: true,
            focus: None,
            ..context.clone()
        };
        other.settings.marked_collection = None;
        if self.shows_one_collection
            && let Some(compared) = context.compared_collection()
        {
            other.settings.collection = Some(compared.index);
            let name = if context.collection() == Some(compared) {
                "itself".to_owned()
            } else {
                format!("GC {}", other.gc()[compared].id)
            };
            return Counterpart::Paired {
                name,
                context: Box::new(other),
            };
        }

        let Some(baseline) = context.loaded().baseline_with(self.needs) else {
            return Counterpart::None;
        };
        other.capture = baseline.clone();
        other.settings.collection = None;
        if self.shows_one_collection {
            other.settings.range = None;
        }
        let mut name = match &baseline.files[..] {
            [only] => only.short_name(),
            _ => "the baseline",
        };
        match self.coverage {
            Coverage::File => {
                let Some(partner) = context.loaded().partner(&context.file, self.needs) else {
                    return Counterpart::Unpaired;
                };
                other.file = partner.clone();
                name = partner.short_name();
            }
            // Isolates are ranked by size and runs by their pauses. Those of equal rank are compared.
            Coverage::Isolate if other.collection().is_none() => return Counterpart::Unpaired,
            Coverage::Run
                if context.run().is_some() && baseline.gc.runs.len() <= context.settings.run =>
            {
                return Counterpart::Unpaired;
            }
            Coverage::Isolate | Coverage::Run | Coverage::Capture | Coverage::Digest => {}
        }
        Counterpart::Paired {
            name: name.to_owned(),
            context: Box::new(other),
        }
    }
}
