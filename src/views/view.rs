//! What the catalogue knows about a table, and the steps that every table goes through.

use std::sync::Arc;

use anyhow::Result;

use super::{Chart, Context, Need, Settings, Sheet};
use crate::table::{Grouped, Rows, Stacked, diff};
use crate::v8log::Scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Screen {
    Overview,
    Maps,
    Sites,
    Deopts,
    Profile,
    Source,
    Types,
    Counters,
    Heap,
}

type Build = fn(&Context) -> Result<Sheet>;

pub struct View {
    /// A contract, like the keys of its columns.
    pub name: &'static str,
    pub about: &'static str,
    pub screen: Screen,
    pub needs: Need,
    build: Build,
    /// What the explorer shows instead, if that is more than the rows grouped.
    explore: Option<Build>,
    chart: Option<fn(&Context) -> Chart>,
    /// The explorer's choices of what to group by. One that names no column leaves the rows flat.
    pub groupings: &'static [&'static str],
    /// It is about one row of another table, so only a link or `--id` leads to it.
    pub is_drill_down: bool,
    pub report_scope: Scope,
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl View {
    pub const fn new(
        name: &'static str,
        screen: Screen,
        needs: Need,
        build: Build,
        about: &'static str,
    ) -> Self {
        let report_scope = Scope::All;
        Self {
            name,
            about,
            screen,
            needs,
            build,
            explore: None,
            chart: None,
            groupings: &[],
            is_drill_down: false,
            report_scope,
        }
    }

    pub const fn explored_as(self, explore: Build) -> Self {
        Self {
            explore: Some(explore),
            ..self
        }
    }

    pub const fn charted(self, chart: fn(&Context) -> Chart) -> Self {
        Self {
            chart: Some(chart),
            ..self
        }
    }

    pub const fn grouped_by(self, groupings: &'static [&'static str]) -> Self {
        Self { groupings, ..self }
    }

    pub const fn drill_down(self) -> Self {
        Self {
            is_drill_down: true,
            ..self
        }
    }

    pub const fn reported_at(self, report_scope: Scope) -> Self {
        Self {
            report_scope,
            ..self
        }
    }

    /// The table as the explorer shows it.
    pub fn sheet(&self, context: &Context) -> Result<Sheet> {
        let mut sheet = self.compared(context)?;
        if sheet.hidden > 0 && self.screen != Screen::Overview && sheet.rows.roots().is_empty() {
            let everything = context.with(Settings {
                scope: Scope::All,
                ..context.settings.clone()
            });
            return Ok(self.sheet(&everything)?.noting(format!(
                "nothing in scope {}: showing all",
                context.settings.scope.name()
            )));
        }
        if let Some(grouping) = self.grouping(context) {
            if let Some(column) = sheet.rows.column_named(grouping) {
                sheet.rows = Arc::new(Grouped::new(sheet.rows, column));
            }
            sheet = sheet.noting(format!("by {grouping}"));
        }
        sheet.chart = self
            .chart
            .map(|chart| chart(context))
            .filter(|chart| !chart.is_empty());
        Ok(sheet)
    }

    pub fn grouping(&self, context: &Context) -> Option<&'static str> {
        self.groupings
            .get(context.grouping.checked_rem(self.groupings.len())?)
            .copied()
    }

    /// The table as a report prints it. With several logs or snapshots, each gives its own rows.
    pub fn report(&self, context: &Context) -> Result<Arc<dyn Rows>> {
        let files = self.needs.each_file(context);
        if files.len() < 2 {
            return Ok(self.compared(context)?.rows);
        }
        let parts = files
            .into_iter()
            .map(|(file, context)| Ok((file, self.compared(&context)?.rows as Arc<dyn Rows>)));
        Ok(Arc::new(Stacked::new(parts.collect::<Result<_>>()?)?))
    }

    /// A table that has measures is compared with the same table of the baseline.
    fn compared(&self, context: &Context) -> Result<Sheet> {
        let build = self
            .explore
            .filter(|_| context.is_screen)
            .unwrap_or(self.build);
        let mut sheet = build(context)?;
        if sheet.rows.columns().iter().any(|column| column.is_measure)
            && let Some((name, baseline)) = context.baseline()
        {
            sheet.rows = Arc::new(diff(
                &*sheet.rows,
                &*build(&baseline)?.rows,
                sheet.compares_only_changes,
            ));
            sheet = sheet.noting(format!("against {name}"));
        }
        Ok(sheet)
    }
}
