//! What the catalogue knows about a table, and the steps that every table goes through.

mod build;
mod choices;
mod flames;

use std::sync::Arc;

use anyhow::Result;

use super::advice::Advice;
use super::{Analysis, Chart, Context, Settings, Sheet};
use crate::load::{Capture, Data, Loaded};
use crate::source::Scope;

type BuildSheet = fn(&Context) -> Result<Sheet>;

/// How much of a capture a table shows at once.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    /// One file. A report gives each file its own rows.
    File,
    /// On the screen, the object statistics of one isolate.
    Isolate,
    /// On the screen, the pauses of one process or thread.
    Run,
    Capture,
    /// The capture, but of its snapshots, isolates and runs only the chosen ones.
    Digest,
}

pub struct View {
    /// A contract, like the keys of its columns.
    pub name: &'static str,
    /// What the explorer calls it, where the name is V8's jargon.
    pub title: &'static str,
    pub about: &'static str,
    pub needs: Data,
    coverage: Coverage,
    /// It compares two snapshots, so the baseline must have the data too.
    needs_baseline: bool,
    build: BuildSheet,
    /// What the explorer shows instead, if that is more than the rows grouped.
    explore: Option<BuildSheet>,
    chart: Option<fn(&Context) -> Chart>,
    /// The explorer's choices of what to group by. One that names no column leaves the rows flat.
    pub groupings: &'static [&'static str],
    /// It is about one row of another table, so only a link or `--id` leads to it.
    pub is_drill_down: bool,
    /// On the screen it shows one collection, which can be compared with another.
    pub shows_one_collection: bool,
    pub report_scope: Scope,
    /// As a report too, it takes the snapshots of one process together.
    pub reads_series: bool,
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl View {
    pub(super) const fn new(
        name: &'static str,
        needs: Data,
        build: BuildSheet,
        about: &'static str,
    ) -> Self {
        let coverage = match needs {
            Data::ObjectStats => Coverage::Isolate,
            Data::Pauses => Coverage::Run,
            _ if needs.is_per_file() => Coverage::File,
            _ => Coverage::Capture,
        };
        Self {
            name,
            title: name,
            about,
            needs,
            coverage,
            needs_baseline: false,
            build,
            explore: None,
            chart: None,
            groupings: &[],
            is_drill_down: false,
            shows_one_collection: false,
            report_scope: Scope::All,
            reads_series: false,
        }
    }

    pub(super) const fn titled(self, title: &'static str) -> Self {
        Self { title, ..self }
    }

    pub(super) const fn covering(self, coverage: Coverage) -> Self {
        Self { coverage, ..self }
    }

    pub(super) const fn needing_baseline(self) -> Self {
        Self {
            needs_baseline: true,
            ..self
        }
    }

    pub(super) const fn explored_as(self, explore: BuildSheet) -> Self {
        Self {
            explore: Some(explore),
            ..self
        }
    }

    pub(super) const fn charted(self, chart: fn(&Context) -> Chart) -> Self {
        Self {
            chart: Some(chart),
            ..self
        }
    }

    pub(super) const fn grouped_by(self, groupings: &'static [&'static str]) -> Self {
        Self { groupings, ..self }
    }

    pub(super) const fn drill_down(self) -> Self {
        Self {
            is_drill_down: true,
            ..self
        }
    }

    pub(super) const fn of_one_collection(self) -> Self {
        Self {
            shows_one_collection: true,
            ..self
        }
    }

    pub(super) const fn reported_at(self, report_scope: Scope) -> Self {
        Self {
            report_scope,
            ..self
        }
    }

    pub(super) const fn reading_series(self) -> Self {
        Self {
            reads_series: true,
            ..self
        }
    }

    pub fn context(&self, analysis: &Arc<Analysis>, settings: Settings) -> Context {
        Context::new(analysis, settings, self.needs)
    }

    /// The groupings come round again after the last.
    pub fn grouping(&self, index: usize) -> Option<&'static str> {
        Some(self.groupings[index.checked_rem(self.groupings.len())?])
    }

    pub fn has_data(&self, loaded: &Loaded) -> bool {
        let lacks_baseline = self.needs_baseline && loaded.baseline_with(self.needs).is_none();
        loaded.capture.has(self.needs) && !lacks_baseline
    }

    /// Whether its rows have times, so that a range can choose among them.
    pub fn has_clock(&self) -> bool {
        self.chart.is_some() || self.needs == Data::Anything
    }

    /// What it is made from, in words.
    pub fn requirement(&self) -> &'static str {
        self.advice(None).what
    }

    /// Says that the capture lacks the table's data, and how to record it.
    pub fn hint(&self, capture: &Capture) -> String {
        self.advice(Some(capture)).hint(capture)
    }

    fn advice(&self, capture: Option<&Capture>) -> Advice {
        if self.needs_baseline {
            Advice::on_two_snapshots()
        } else {
            Advice::on(self.needs, capture)
        }
    }
}
