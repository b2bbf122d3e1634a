//! The section on what takes more or less time than in the baseline.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;

use super::profile::{FUNCTIONS_SHOWN, function_item, functions_of, timed_file};
use super::time::finding_item;
use super::{DigestItem, Section};
use crate::base::group_in_order;
use crate::base::text::file_name;
use crate::base::units::{count, plural};
use crate::findings::{FindingKind, LEAST_NOTABLE_SHARE, RankedFinding};
use crate::load::{Data, File};
use crate::profile::{FunctionKind, Profile};
use crate::source::{Location, Origin};
use crate::table::Tone;
use crate::views::Context;
use crate::views::profile::TICKS;

/// What one of the two runs spent ticks on.
struct Expense {
    identity: Identity,
    item: DigestItem,
    /// Negative in the baseline.
    ticks: i128,
}

/// Lines and folders differ between builds, so neither is a part of it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    function: Option<String>,
    file: Option<String>,
    /// The kind and the subject. `None` for a function's own ticks.
    cost: Option<(FindingKind, String)>,
}

pub fn section(context: &Context) -> Result<Section> {
    let Some(file) = timed_file(context) else {
        return Ok(Section::default());
    };
    let Some(old_file) = context.loaded().partner(file, Data::Ticks) else {
        return Ok(Section::default());
    };
    let (Some(profile), Some(old)) = (&file.profile, &old_file.profile) else {
        return Ok(Section::default());
    };

    let mut both = expenses(context, old_file, old)?;
    for expense in &mut both {
        expense.ticks = -expense.ticks;
    }
    both.extend(expenses(context, file, profile)?);
    let alike = group_in_order(both.into_iter().map(|one| (one.identity.clone(), one)));
    let mut changes: Vec<_> = alike.into_iter().filter_map(|(_, all)| net(all)).collect();
    changes.sort_by_key(|change| Reverse(change.ticks.abs()));

    let old_ticks = old.total().ticks;
    let notable = changes
        .into_iter()
        .take(FUNCTIONS_SHOWN)
        .filter(|change| change.ticks.abs() as f64 > LEAST_NOTABLE_SHARE * old_ticks as f64);
    let title = format!(
        "Since the baseline: {} → {}",
        count(old_ticks),
        plural(profile.total().ticks, "tick")
    );
    Ok(Section::leading_to(&TICKS, &title, notable.map(item)))
}

/// The costs of the user's lines and calls into libraries, and each function's own ticks.
fn expenses(context: &Context, file: &Arc<File>, profile: &Arc<Profile>) -> Result<Vec<Expense>> {
    let bill = context
        .analysis
        .findings
        .bill(file, context.settings.scope)?;
    let costs = bill.library_calls.iter().chain(&bill.costs);
    let own_costs = costs.filter(|cost| cost.finding.origin == Origin::App);
    let of_costs = own_costs.map(|cost| Expense {
        identity: Identity {
            function: cost.finding.function.clone(),
            file: file_of(&cost.finding.location),
            cost: Some((cost.finding.kind, cost.finding.subject.clone())),
        },
        item: finding_item(&RankedFinding::of_cost(file, cost)),
        ticks: cost.ticks.round() as i128,
    });
    let mut functions = functions_of(context, file);
    functions.retain(|node| profile.functions[node.function].kind != FunctionKind::OutOfScope);
    let of_functions = functions.into_iter().map(|node| {
        let function = &profile.functions[node.function];
        Expense {
            identity: Identity {
                function: Some(function.label().to_owned()),
                file: file_of(&function.location()),
                cost: None,
            },
            item: function_item(profile, node.function, ""),
            ticks: node.own.ticks.into(),
        }
    });
    Ok(of_costs.chain(of_functions).collect())
}

fn file_of(location: &Location) -> Option<String> {
    location.script_name().map(file_name).map(str::to_owned)
}

/// Their sum, under the name and the line of the largest.
fn net(alike: Vec<Expense>) -> Option<Expense> {
    let ticks = alike.iter().map(|expense| expense.ticks).sum();
    let largest = alike.into_iter().max_by_key(|one| one.ticks.abs())?;
    Some(Expense { ticks, ..largest })
}

fn item(change: Expense) -> DigestItem {
    let (sign, tone) = if change.ticks > 0 {
        ('+', Tone::Bad)
    } else {
        ('-', Tone::Good)
    };
    DigestItem {
        figure: format!("{sign}{}", plural(change.ticks.abs(), "tick")),
        share: None,
        tone,
        ..change.item
    }
}
