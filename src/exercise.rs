//! Everything that can be done with a file, for the fuzzer and the mutation tests.

use std::sync::Arc;

use anyhow::Result;

use crate::input::Source;
use crate::load::Plan;
use crate::report::{OutputFormat, Report};
use crate::source::Scope;
use crate::table::{Arrangement, Query};
use crate::views::{Analysis, Context, Settings, View, catalogue};

const ROWS_TRIED: usize = 12;

/// Reads the bytes, and builds, prints and describes every table, alone and against itself. Errors are fine.
pub fn every_table(bytes: &[u8]) {
    let sources = vec![Source::Memory {
        name: "input",
        bytes: bytes.to_vec().into(),
    }];
    for baseline in [sources.clone(), Vec::new()] {
        every_table_of(&Plan {
            sources: sources.clone(),
            baseline,
            ..Plan::default()
        })
        .ok();
    }
}

fn every_table_of(plan: &Plan) -> Result<()> {
    let progress = Arc::default();
    let analysis = Analysis::complete(plan.read(&progress)?, &progress)?;
    for view in catalogue::tables().filter(|view| view.has_data(&analysis.loaded)) {
        let settings = Settings {
            scope: Scope::All,
            id: Some(1),
            ..Settings::default()
        };
        one_table(view, view.context(&analysis, settings)).ok();
    }
    Ok(())
}

fn one_table(view: &View, context: Context) -> Result<()> {
    let arrangement = Arrangement::new(view.report(&context)?, Query::default());
    Report::new(&arrangement, ROWS_TRIED).write(OutputFormat::Table, std::io::sink())?;

    let context = context.on_screen(view.grouping(0));
    let rows = view.sheet(&context)?.rows;
    for (row, _depth) in Arrangement::new(rows.clone(), Query::default()).flattened(ROWS_TRIED) {
        for column in 0..rows.columns().len() {
            rows.cell(row, column);
        }
        if let Some(subject) = rows.subject(row) {
            catalogue::describe(&context, &subject);
            catalogue::follow(&context, Some(view), &subject);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::sync::LazyLock;

    use proptest::prelude::*;
    use proptest::sample::Index;

    static SAMPLES: LazyLock<Vec<String>> = LazyLock::new(|| {
        [
            vec![log_sample()],
            crate::profile::samples(),
            crate::gc::tests::samples(),
            crate::heap::tests::samples(),
        ]
        .concat()
    });
    const SPLICES: [&str; 12] = [
        "",
        "0",
        "1",
        "7",
        "-1",
        ",",
        "\n",
        "\"",
        "\\",
        "é",
        "999999999999999999",
        "18446744073709551615",
    ];

    /// The start of the demo program's own events, and a few records of the rarer kinds.
    fn log_sample() -> String {
        let mut text = String::new();
        for source in &crate::demo::plan().sources[..2] {
            let mut input = source
                .open(&Default::default(), &Default::default())
                .unwrap();
            input.reader.read_to_string(&mut text).unwrap();
        }
        let mut lines: Vec<_> = text.lines().take(1).collect();
        lines.extend(
            text.lines()
                .skip_while(|line| !line.contains("/app/shop.js"))
                .take(160),
        );
        for kind in ["code-deopt", "tick", "map,Deprecate", "map,Normalize"] {
            lines.extend(text.lines().filter(|line| line.starts_with(kind)).take(6));
        }
        lines.join("\n") + "\n"
    }

    /// Replacing a whole number keeps the syntax, so that the damage reaches the analyses.
    fn damage(bytes: &mut Vec<u8>, mut start: usize, splice: &str, seeks_number: bool) {
        if seeks_number {
            start += bytes[start..]
                .iter()
                .take_while(|byte| !byte.is_ascii_digit())
                .count();
        }
        let digits = bytes[start..]
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        bytes.splice(start..start + digits, splice.bytes());
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(600))]

        #[test]
        fn no_damage_causes_a_panic(
            sample in 0..SAMPLES.len(),
            edits in prop::collection::vec(any::<(Index, Index, bool)>(), 1..4),
        ) {
            let mut bytes = SAMPLES[sample].clone().into_bytes();
            for (place, splice, seeks_number) in edits {
                let start = place.index(bytes.len());
                damage(&mut bytes, start, SPLICES[splice.index(SPLICES.len())], seeks_number);
            }
            super::every_table(&bytes);
        }
    }
}
