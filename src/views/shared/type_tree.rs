//! One collection as a tree: live and dead, then group, then instance type.

use std::sync::Arc;

use super::{Table, collections};
use crate::base::group_in_order;
use crate::base::units::share;
use crate::gc::{Census, GcStats, Isolate, Liveness, Role, TypeId};
use crate::table::{Column, Format, Tone, sparkline};
use crate::views::subject::TypeSet;
use crate::views::{Context, Sheet, Subject};

const TREND_CELLS: usize = 8;
const UNKNOWN: &str = "UNKNOWN";

#[derive(Clone, Copy, Default)]
struct Sums {
    bytes: u64,
    count: u64,
    over_allocated: Option<u64>,
}

struct Node {
    set: Arc<TypeSet>,
    sums: Sums,
    parent: Option<Sums>,
    is_complete: bool,
    peak: Option<u64>,
    change: Option<i64>,
    trend: String,
}

struct Builder<'a> {
    gc: &'a GcStats,
    isolate: &'a Isolate,
    collection: usize,
    nodes: Vec<(Option<usize>, Node)>,
}

pub fn sheet(context: &Context) -> Sheet {
    let nodes = context.isolate().map(|(isolate, collection)| {
        Builder {
            gc: context.gc(),
            isolate,
            collection,
            nodes: Vec::new(),
        }
        .build()
    });
    let is_incomplete = nodes.iter().flatten().any(|(_, node)| !node.is_complete);
    let table = Table::tree((), nodes.unwrap_or_default())
        .column(Column::text("type").toned(), |(), node| {
            if node.is_complete || node.parent.is_some() {
                (&node.set.name).into()
            } else {
                format!("{} (incomplete)", node.set.name).into()
            }
        })
        .column(Column::text("name").hidden().identity(), |(), node| {
            (&node.set.name).into()
        })
        .column(Column::bytes("bytes").measure(), |(), node| {
            Some(node.sums.bytes)
                .filter(|_| node.is_complete || node.set.types.len() == 1)
                .into()
        })
        .column(Column::percent("share"), |(), node| {
            node.parent
                .filter(|_| node.is_complete)
                .and_then(|parent| share(node.sums.bytes, parent.bytes))
                .into()
        })
        .column(Column::count("count").measure(), |(), node| {
            Some(node.sums.count)
                .filter(|_| node.is_complete || node.set.types.len() == 1)
                .into()
        })
        .column(Column::bytes("change_bytes").signed(), |(), node| {
            node.change.into()
        })
        .column(
            Column::new("trend", Format::Drawing).screen_only(),
            |(), node| (&node.trend).into(),
        )
        .column(Column::bytes("peak_bytes").minor(), |(), node| {
            node.peak.into()
        })
        .column(
            Column::bytes("over_allocated_bytes")
                .titled("Unused")
                .minor(),
            |(), node| node.sums.over_allocated.into(),
        )
        .column(
            Column::percent("over_allocated_share")
                .titled("of unused")
                .minor(),
            |(), node| {
                node.sums
                    .over_allocated
                    .zip(node.parent.and_then(|parent| parent.over_allocated))
                    .and_then(|(own, all)| share(own, all))
                    .into()
            },
        )
        .toned(|(), node| match node.parent {
            None if !node.is_complete => Tone::Warning,
            None => Tone::Strong,
            Some(_) => Tone::Plain,
        })
        .about(|(), node| Some(Subject::Types(node.set.clone())));
    let warning = is_incomplete.then(|| "records were lost in this GC".to_owned());
    Sheet {
        prefers_rows: true,
        ..Sheet::of(table).opened(1).noting(warning)
    }
}

impl Builder<'_> {
    fn build(mut self) -> Vec<(Option<usize>, Node)> {
        self.add_set(
            Liveness::Live,
            "Objects that survived this collection. Overlays and off-heap bytes are not counted.",
        );
        self.add_set(Liveness::Dead, "Objects that this collection freed.");
        let live = Liveness::Live;
        let overlays = self
            .having(Role::Overlay)
            .into_iter()
            .filter(|&id| self.gc.types[id].subdivides().is_none())
            .collect();
        for (name, types, meaning) in [
            (
                "off-heap",
                self.having(Role::External),
                "String contents outside the V8 heap. They are in no total.",
            ),
            (
                "overlays",
                overlays,
                "Other views of bytes that are counted above. They are in no total.",
            ),
        ] {
            if !self.present(live, &types).is_empty() {
                let root = self.add(
                    None,
                    TypeSet {
                        name: name.to_owned(),
                        liveness: live,
                        types: types.clone(),
                        meaning,
                    },
                );
                self.present(live, &types)
                    .into_iter()
                    .for_each(|id| _ = self.add_type(root, live, vec![id]));
            }
        }
        self.nodes
    }

    fn census(&self, liveness: Liveness) -> Option<&Census> {
        self.isolate.collections[self.collection].census(liveness)
    }

    fn having(&self, role: Role) -> Vec<TypeId> {
        self.gc
            .types
            .ids()
            .filter(|&id| self.gc.types[id].role == role)
            .collect()
    }

    /// Those of the types that this collection has, largest first.
    fn present(&self, liveness: Liveness, types: &[TypeId]) -> Vec<TypeId> {
        let mut present: Vec<_> = types
            .iter()
            .filter_map(|&id| self.census(liveness)?.get(id))
            .collect();
        present.sort_by_key(|stats| std::cmp::Reverse(stats.bytes));
        present.into_iter().map(|stats| stats.id).collect()
    }

    fn sums(&self, liveness: Liveness, types: &[TypeId]) -> Sums {
        types
            .iter()
            .filter_map(|&id| self.census(liveness)?.get(id))
            .fold(Sums::default(), |sums, stats| Sums {
                bytes: sums.bytes + stats.bytes,
                count: sums.count + stats.count,
                over_allocated: stats
                    .over_allocated
                    .map(|bytes| bytes + sums.over_allocated.unwrap_or(0)),
            })
    }

    fn add_set(&mut self, liveness: Liveness, meaning: &'static str) {
        if self.census(liveness).is_none() {
            return;
        }
        let types = self.having(Role::Heap);
        let mut groups = group_in_order(
            types
                .iter()
                .filter_map(|&id| Some((self.gc.types[id].group?, id))),
        );
        groups.retain(|(_, types)| !self.present(liveness, types).is_empty());
        groups.sort_by_cached_key(|(_, types)| std::cmp::Reverse(self.sums(liveness, types).bytes));
        let root = self.add(
            None,
            TypeSet {
                name: liveness.name().to_owned(),
                liveness,
                types,
                meaning,
            },
        );
        for (group, types) in groups {
            let present = self.present(liveness, &types);
            let parent = self.add(
                Some(root),
                TypeSet {
                    name: group.name.to_owned(),
                    liveness,
                    types,
                    meaning: group.meaning,
                },
            );
            self.add_types(parent, liveness, present);
        }
    }

    /// In V8 6.2 the sub types of fixed arrays also cover hash tables, so those two are one row.
    fn add_types(&mut self, parent: usize, liveness: Liveness, mut types: Vec<TypeId>) {
        let gc = self.gc;
        let subtypes_of = |name: &str| -> Vec<_> {
            gc.types
                .ids()
                .filter(|&id| gc.types[id].subdivides() == Some(name))
                .collect()
        };
        let tables = types
            .iter()
            .position(|&id| gc.types[id].name == "HASH_TABLE_TYPE");
        let has_arrays = types
            .iter()
            .any(|&id| gc.types[id].name == "FIXED_ARRAY_TYPE")
            && !subtypes_of("FIXED_ARRAY_TYPE").is_empty();
        let tables = tables
            .filter(|_| has_arrays)
            .map(|place| types.remove(place));
        for id in types {
            let name = gc.types[id].name.as_str();
            let row = self.add_type(
                parent,
                liveness,
                [id].into_iter()
                    .chain(tables.filter(|_| name == "FIXED_ARRAY_TYPE"))
                    .collect(),
            );
            let subtypes = self.present(liveness, &subtypes_of(name));
            subtypes
                .iter()
                .for_each(|&subtype| _ = self.add_type(row, liveness, vec![subtype]));
            if !subtypes.is_empty() {
                self.add_remainder(row, liveness, self.sums(liveness, &subtypes));
            }
        }
    }

    fn add_type(&mut self, parent: usize, liveness: Liveness, types: Vec<TypeId>) -> usize {
        let name = types
            .iter()
            .map(|&id| self.gc.types[id].name.as_str())
            .collect::<Vec<_>>()
            .join(" + ");
        self.add(
            Some(parent),
            TypeSet {
                name,
                liveness,
                meaning: collections::meaning(&self.gc.types[types[0]]),
                types,
            },
        )
    }

    fn add_remainder(&mut self, parent: usize, liveness: Liveness, known: Sums) {
        let Node {
            sums: whole,
            is_complete,
            ..
        } = self.nodes[parent].1;
        let sums = Sums {
            bytes: whole.bytes.saturating_sub(known.bytes),
            count: whole.count.saturating_sub(known.count),
            over_allocated: None,
        };
        let set = Arc::new(TypeSet {
            name: UNKNOWN.to_owned(),
            liveness,
            types: Vec::new(),
            meaning: "What no sub type accounts for.",
        });
        self.nodes.push((
            Some(parent),
            Node {
                set,
                sums,
                parent: Some(whole),
                is_complete,
                peak: None,
                change: None,
                trend: String::new(),
            },
        ));
    }

    fn add(&mut self, parent: Option<usize>, set: TypeSet) -> usize {
        let history = collections::history(self.isolate, &set);
        let previous = history[..self.collection].iter().rev().flatten().next();
        let node = Node {
            sums: self.sums(set.liveness, &set.types),
            parent: parent.map(|parent| self.nodes[parent].1.sums),
            is_complete: history[self.collection].is_some(),
            peak: history.iter().flatten().max().copied(),
            change: history[self.collection]
                .zip(previous)
                .map(|(now, &before)| now as i64 - before as i64),
            trend: sparkline(&history, TREND_CELLS),
            set: Arc::new(set),
        };
        self.nodes.push((parent, node));
        self.nodes.len() - 1
    }
}
