//! The catalogue of tables. A new table is one file here, and its two lines below.

pub mod allocations;
pub mod bottom_up;
pub mod class_totals;
pub mod classes;
pub mod containment;
pub mod counters;
pub mod deopts;
pub mod deprecations;
pub mod detached;
pub mod dominators;
pub mod dropped;
pub mod duplicate_strings;
pub mod evidence;
pub mod fields;
pub mod findings;
pub mod gc_pause_kinds;
pub mod gc_pauses;
pub mod gcs;
pub mod growth;
pub mod ics;
pub mod id_spaces;
pub mod instance_types;
pub mod libraries;
pub mod map_depths;
pub mod map_fanout;
pub mod map_sources;
pub mod map_types;
pub mod maps;
pub mod node_types;
pub mod normalizations;
pub mod objects;
pub mod overview;
pub mod path;
pub mod peaks;
pub mod retainers;
pub mod runtime_calls;
pub mod scripts;
pub mod source;
pub mod statistics;
pub mod summary;
pub mod ticks;
pub mod timeline;
pub mod timers;
pub mod top_down;
pub mod transitions;
pub mod type_groups;
pub mod vm_states;
pub mod warnings;
pub mod zones;

use super::View;

/// In the order of the screens. A screen opens on its first table that has data.
pub static ALL: &[&View] = &[
    &overview::VIEW,
    &findings::VIEW,
    &evidence::VIEW,
    &summary::VIEW,
    &warnings::VIEW,
    &maps::VIEW,
    &map_sources::VIEW,
    &transitions::VIEW,
    &normalizations::VIEW,
    &deprecations::VIEW,
    &map_types::VIEW,
    &map_depths::VIEW,
    &map_fanout::VIEW,
    &timeline::VIEW,
    &ics::VIEW,
    &deopts::VIEW,
    &ticks::VIEW,
    &top_down::VIEW,
    &bottom_up::VIEW,
    &vm_states::VIEW,
    &timers::VIEW,
    &source::VIEW,
    &scripts::VIEW,
    &instance_types::VIEW,
    &type_groups::VIEW,
    &peaks::VIEW,
    &gcs::VIEW,
    &fields::VIEW,
    &runtime_calls::VIEW,
    &counters::VIEW,
    &gc_pauses::VIEW,
    &gc_pause_kinds::VIEW,
    &zones::VIEW,
    &libraries::VIEW,
    &growth::VIEW,
    &classes::VIEW,
    &class_totals::VIEW,
    &dominators::VIEW,
    &containment::VIEW,
    &objects::VIEW,
    &duplicate_strings::VIEW,
    &allocations::VIEW,
    &detached::VIEW,
    &statistics::VIEW,
    &node_types::VIEW,
    &id_spaces::VIEW,
    &dropped::VIEW,
    &retainers::VIEW,
    &path::VIEW,
];

pub fn named(name: &str) -> Option<&'static View> {
    ALL.iter().copied().find(|view| view.name == name)
}
