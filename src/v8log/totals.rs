//! How much a log holds, in all and in each script.

use super::Log;
use crate::base::fold_in_order;
use crate::source::{Location, Origin, Script};

#[derive(Default)]
pub struct LogTotals {
    pub maps: usize,
    pub map_edges: usize,
    pub root_maps: usize,
    pub deprecated_maps: usize,
    pub max_depth: usize,
    pub ic_events: usize,
    pub deopts: usize,
    pub code_objects: usize,
}

/// What happened in one script. The order of the fields is that of their importance.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScriptActivity {
    pub findings: u64,
    pub deopts: u64,
    pub mixed_sites: u64,
    pub maps: u64,
    pub functions: u64,
}

type ActivityField = fn(&mut ScriptActivity) -> &mut u64;

impl Log {
    /// `counts` is given each record's origin and time.
    pub fn totals(&self, counts: impl Fn(Origin, u64) -> bool) -> LogTotals {
        let forest = &self.maps;
        let maps = || {
            forest
                .ids()
                .filter(|&map| counts(self.origin_of_map(map), forest.time(map)))
        };
        let misses = self
            .sites
            .misses
            .iter()
            .filter(|miss| counts(self.frame_of_site(miss.site).origin(), miss.time));
        let deopts = self
            .deopts
            .iter()
            .filter(|deopt| counts(deopt.innermost().origin(), deopt.time));
        let code = self
            .code
            .iter()
            .filter(|code| counts(self.functions[code.function].origin(), code.time));
        LogTotals {
            maps: maps().count(),
            map_edges: maps().filter(|&map| forest.edge(map).is_some()).count(),
            root_maps: maps().filter(|&map| forest.parent(map).is_none()).count(),
            deprecated_maps: maps().filter(|&map| forest.is_deprecated(map)).count(),
            max_depth: maps()
                .map(|map| forest.depth(map) as usize)
                .max()
                .unwrap_or(0),
            ic_events: misses.count(),
            deopts: deopts.count(),
            code_objects: code.count(),
        }
    }

    /// Busiest first, and the runtime's last. With a source map the scripts are the originals.
    pub fn activity_by_script(
        &self,
        findings: impl Iterator<Item = Location>,
    ) -> Vec<(Script, ScriptActivity)> {
        let mut events = Vec::new();
        let mut add = |location: Location, field: ActivityField, count: u64| {
            if let Some(script) = location.script {
                events.push((script, (field, count)));
            }
        };
        for location in findings {
            add(location, |activity| &mut activity.findings, 1);
        }
        for deopt in self.deopts.iter() {
            add(deopt.location(), |activity| &mut activity.deopts, 1);
        }
        for site in self.sites.mixed() {
            add(
                self.frame_of_site(site).location(),
                |activity| &mut activity.mixed_sites,
                1,
            );
        }
        for source in self.map_sources(self.maps.ids()) {
            add(source.location, |activity| &mut activity.maps, source.maps);
        }
        for function in self.functions.iter() {
            add(function.location(), |activity| &mut activity.functions, 1);
        }
        let mut scripts =
            fold_in_order(events, |activity, (field, count)| *field(activity) += count);
        scripts.sort_by_cached_key(|(script, activity)| {
            (
                script.origin() == Origin::Runtime,
                std::cmp::Reverse(*activity),
            )
        });
        scripts
    }
}
