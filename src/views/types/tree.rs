//! The tree of one collection's types.

use anyhow::Result;

use super::chart::hue_of_group;
use crate::base::units::share;
use crate::base::{Owned, distinct};
use crate::gc::{GcStats, Liveness, Role, TypeNode};
use crate::load::Data;
use crate::table::{Cell, Column, ComparisonLayout, Hue, Notation, Tone, sparkline};
use crate::views::{Context, Sheet, Subject, Table};

const TREND_CELLS: usize = 8;
/// The live types in one list, with no groups.
pub const BY_GROWTH: &str = "growth";

pub fn build(context: &Context) -> Result<Sheet> {
    let gc = context.gc();
    let mut nodes = context
        .collection()
        .map(|collection| gc.type_tree(collection))
        .unwrap_or_default();
    let is_incomplete = nodes.iter().any(|node| !node.is_complete);
    let is_one_list = context.grouping == Some(BY_GROWTH);
    let table = if is_one_list {
        let groups: Vec<_> = nodes.iter().map(|node| node.parent == Some(0)).collect();
        nodes.retain(|node| {
            node.set.liveness == Liveness::Live && node.parent.is_some_and(|parent| groups[parent])
        });
        Table::new(gc.clone(), nodes)
    } else {
        Table::tree(
            gc.clone(),
            nodes.into_iter().map(|node| (node.parent, node)),
        )
        .with_fixed_roots(true)
    };
    let table = table
        .column(Column::new("type", Notation::Trail), |_, node| label(node))
        .column(Column::text("name").hidden().identity(), |_, node| {
            (&node.set.name).into()
        })
        .column(Column::text("meaning").hidden(), |_, node| {
            node.set.meaning.into()
        })
        .column(
            Column::bytes("live_bytes").hidden().ranking_matches(),
            |gc, node| live_bytes_of_type(gc, node).into(),
        )
        .column(
            Column::bytes("bytes").measure().sorted().major(),
            |_, node| node.known_sums().map(|sums| sums.bytes).into(),
        )
        .column(
            Column::new("trend", Notation::Drawing)
                .screen_only()
                .major()
                .toned(),
            |_, node| sparkline(&node.history, TREND_CELLS).into(),
        )
        .column(Column::count("count").measure(), |_, node| {
            node.known_sums().map(|sums| sums.count).into()
        })
        .column(
            Column::bytes("over_allocated_bytes").titled("Unused"),
            |_, node| node.sums.over_allocated.filter(|&bytes| bytes > 0).into(),
        )
        .column(Column::percent("share").minor(), |_, node| {
            share_of_bytes(node).into()
        })
        .column(Column::bytes("peak_bytes").minor(), |_, node| {
            node.history.iter().flatten().copied().max().into()
        })
        .toned(|gc, node| Tone::Series(hue(gc, node)))
        .about(|gc, node| Some(Subject::Types(Owned::new(gc, node.set.clone()))));
    let has_chosen_comparison = context.settings.marked_collection.is_some()
        || context.loaded().baseline_with(Data::ObjectStats).is_some();
    let comparison_layout = if is_one_list || has_chosen_comparison {
        ComparisonLayout::ByGrowth
    } else {
        ComparisonLayout::BySize
    };
    let sheet = Sheet {
        comparison_layout,
        ..Sheet::of(table)
    };
    Ok(sheet
        .preferring_rows()
        .opened(1)
        .noting_if(is_incomplete, "records were lost in this GC"))
}

/// That of its group, if it is a part of the chart.
fn hue(gc: &GcStats, node: &TypeNode) -> Hue {
    let types = node.set.types.iter().map(|&id| &gc.types[id]);
    let charted = types.filter(|instance_type| instance_type.role == Role::Heap);
    match distinct(charted.map(|instance_type| instance_type.group))[..] {
        [group] if node.set.liveness == Liveness::Live => hue_of_group(group),
        _ => Hue::Grey,
    }
}

/// A search is for a type, so groups and the dead count for nothing.
fn live_bytes_of_type(gc: &GcStats, node: &TypeNode) -> Option<u64> {
    let is_live_type = node.set.liveness == Liveness::Live && gc.only_type_of(&node.set).is_some();
    is_live_type.then_some(node.sums.bytes)
}

fn label(node: &TypeNode) -> Cell<'_> {
    if node.parent.is_none() && !node.is_complete {
        format!("{} (incomplete)", node.set.name).into()
    } else {
        (&node.set.name).into()
    }
}

fn share_of_bytes(node: &TypeNode) -> Option<f64> {
    if !node.is_complete {
        return None;
    }
    share(node.sums.bytes, node.parent_sums?.bytes)
}
