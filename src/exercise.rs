//! Everything that can be done with a file, for the fuzzer and the mutation tests.

use crate::input::Source;
use crate::load::{Loaded, Plan};
use crate::report::{Format, Report};
use crate::table::{Arrangement, Query};
use crate::v8log::Scope;
use crate::views::{Context, Settings, View, detail, follow, tables};

const ROWS_TRIED: usize = 12;

/// Reads the bytes, and builds, prints and describes every table, alone and against itself. Errors are fine.
pub fn every_table(bytes: &[u8]) {
    let sources = vec![Source::Memory {
        name: "input",
        bytes: bytes.to_vec().into(),
    }];
    let Ok(alone) = Plan {
        sources,
        ..Plan::default()
    }
    .read_and_analyse(&Default::default()) else {
        return;
    };
    for loaded in [
        Loaded {
            baseline: Some(alone.capture.clone()),
            ..alone.clone()
        },
        alone,
    ] {
        for view in tables::ALL.iter().filter(|view| view.needs.is_met(&loaded)) {
            let settings = Settings {
                scope: Scope::All,
                id: Some(1),
                ..Settings::default()
            };
            one_table(view, Context::new(loaded.clone(), settings, view.needs)).ok();
        }
    }
}

fn one_table(view: &'static View, context: Context) -> anyhow::Result<()> {
    let arrangement = Arrangement::new(view.report(&context)?, Query::default(), &|| false);
    Report::new(&arrangement, ROWS_TRIED).write(Format::Table, std::io::sink())?;
    let context = context.on_screen(None, 0);
    let rows = view.sheet(&context)?.rows;
    for (row, _) in
        Arrangement::new(rows.clone(), Query::default(), &|| false).flattened(ROWS_TRIED)
    {
        (0..rows.columns().len()).for_each(|column| _ = rows.cell(row, column));
        if let Some(subject) = rows.subject(row) {
            detail::describe(&context, &subject);
            follow(&context, Some(view), &subject);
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
            source
                .open(&Default::default())
                .unwrap()
                .reader
                .read_to_string(&mut text)
                .unwrap();
        }
        let own = text
            .lines()
            .skip_while(|line| !line.contains("/app/shop.js"))
            .take(160);
        let rarer = ["code-deopt", "tick", "map,Deprecate", "map,Normalize"].map(|kind| {
            text.lines()
                .filter(move |line| line.starts_with(kind))
                .take(6)
        });
        text.lines()
            .take(1)
            .chain(own)
            .chain(rarer.into_iter().flatten())
            .map(|line| format!("{line}\n"))
            .collect()
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(600))]

        /// Most edits replace a whole number, which keeps the syntax and so reaches the analyses.
        #[test]
        fn no_damage_causes_a_panic(sample in 0..SAMPLES.len(), edits in prop::collection::vec(any::<(Index, Index, bool)>(), 1..4)) {
            let mut bytes = SAMPLES[sample].clone().into_bytes();
            for (place, splice, replaces_number) in edits {
                let at = place.index(bytes.len());
                let start = at + if replaces_number { bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count() } else { 0 };
                let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                bytes.splice(start..start + digits, splice.get(&SPLICES).bytes());
            }
            super::every_table(&bytes);
        }
    }
}
