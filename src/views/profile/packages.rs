//! Time by package, and by the functions through which each is entered.

use std::sync::Arc;

use anyhow::Result;

use super::chart;
use crate::base::Owned;
use crate::base::units::share;
use crate::load::Data;
use crate::profile::{Activity, FunctionId, Profile, Unit, Weight};
use crate::table::Column;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static PACKAGES: View = View::new(
    "packages",
    Data::Ticks,
    build,
    "Time by package, and by the function through which each is entered",
)
.charted(chart);

const ABOUT_PACKAGE: &str = "Self is the time in its own code, with the built-ins that it calls. Total adds the packages that it calls. Its row opens to the functions through which it is entered.";

struct PackageRow {
    package: Arc<str>,
    entry: Option<FunctionId>,
    own: Weight,
    total: Weight,
}

pub fn subject_of(package: &str) -> Subject {
    Subject::note(package, ABOUT_PACKAGE)
}

fn build(context: &Context) -> Result<Sheet> {
    let profile = context.profile();
    let packages = profile.weigh_packages(|sample, activity| {
        !matches!(activity, Activity::Idle | Activity::Logging)
            && (!profile.has_clock || context.in_range(sample.time))
    });
    let whole = profile.measure(packages.iter().map(|package| package.own).sum());
    let mut rows = Vec::new();
    for mut package in packages {
        let parent = rows.len();
        rows.push((
            None,
            PackageRow {
                package: package.name.clone(),
                entry: None,
                own: package.own,
                total: package.total,
            },
        ));
        if context.is_screen {
            rows.extend(package.entries.drain(..).map(|entry| {
                (
                    Some(parent),
                    PackageRow {
                        package: package.name.clone(),
                        entry: Some(entry.function),
                        own: entry.own,
                        total: entry.total,
                    },
                )
            }));
        }
    }
    let table = if context.is_screen {
        Table::tree(profile.clone(), rows)
    } else {
        Table::new(profile.clone(), rows.into_iter().map(|(_, row)| row))
    };
    let share_of = move |profile: &Profile, weight| share(profile.measure(weight), whole);
    let table = table
        .column(Column::text("package").identity(), |profile, row| {
            row.entry
                .map_or(&*row.package, |entry| profile.functions[entry].label())
                .into()
        })
        .column(
            Column::path("at").titled("Entered at").screen_only(),
            |profile, row| {
                row.entry
                    .map(|entry| profile.functions[entry].location().short())
                    .into()
            },
        )
        .column(
            Column::micros("self_us").titled("Self").measure().sorted(),
            |profile, row| profile.amount_in(Unit::Micros, row.own).into(),
        )
        .column(
            Column::percent("self_share").titled("Share"),
            move |profile, row| share_of(profile, row.own).into(),
        )
        .column(
            Column::micros("total_us").titled("Total").measure().minor(),
            |profile, row| profile.amount_in(Unit::Micros, row.total).into(),
        )
        .column(
            Column::percent("total_share").titled("Total share"),
            move |profile, row| share_of(profile, row.total).into(),
        )
        .bar(|row| row.own.amount)
        .about(|profile, row| {
            Some(row.entry.map_or_else(
                || subject_of(&row.package),
                |entry| Subject::Function(Owned::new(profile, entry)),
            ))
        });
    Ok(Sheet::of(table)
        .noting("shares of the work")
        .or_say("This thread did no work."))
}
