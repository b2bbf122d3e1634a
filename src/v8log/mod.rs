//! The V8 log of one isolate: its code, maps, inline caches, deopts, ticks and timers.

mod code;
mod deopts;
mod deprecations;
mod details;
mod escapes;
pub mod findings;
mod forest;
mod profile;
mod reader;
mod scripts;
mod sites;
mod source;
mod source_map;
mod timers;
mod version;

use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Result;

pub use code::{Code, CodeId, Function, FunctionId, Position, PositionId, Spot, Tier};
pub use deopts::{Deopt, explain_deopt};
pub use deprecations::{Deprecation, FieldChange};
pub use details::{MapDetails, Representation};
pub use forest::{Edge, EdgeKind, Forest, MapId, Normalization};
pub use profile::{Profile, StackId};
pub use reader::LogReader;
pub use scripts::{Origin, Scope, Script};
pub use sites::{IcState, Miss, Site, SiteId, Sites};
pub use source::SourceText;
pub use source_map::{Location, SourceMap};
pub use timers::TimerSpan;
pub use version::Version;

use crate::base::units::plural;
use crate::base::{HashMap, IdVec, Strings, Sym};
use crate::input::Store;

/// Times are microseconds on this isolate's own clock, and every id belongs to this log alone.
#[derive(Default)]
pub struct Log {
    pub file: String,
    /// Missing before V8 5.1, and when the start of the log is lost.
    pub version: Option<Version>,
    pub strings: Strings,
    pub scripts: HashMap<Sym, Script>,
    /// Distinct script ids with a source record. Several can share a name, and eval code has none.
    pub source_count: usize,
    pub functions: IdVec<FunctionId, Function>,
    pub code: IdVec<CodeId, Code>,
    pub positions: IdVec<PositionId, Position>,
    pub maps: Forest,
    pub normalizations: Vec<Normalization>,
    pub deprecations: Vec<Deprecation>,
    pub sites: Sites,
    pub deopts: Vec<Deopt>,
    pub profile: Profile,
    pub timers: Vec<TimerSpan>,
    pub end_time: u64,
    /// Every address that a function's SharedFunctionInfo has had.
    function_addresses: HashMap<u64, FunctionId>,
    store: Store,
    recent_sources: Mutex<Vec<(String, Arc<SourceText>)>>,
    root_names: OnceLock<HashMap<MapId, String>>,
    findings: OnceLock<Result<Vec<findings::Finding>, String>>,
}

fn describe_counts(maps: usize, misses: usize, ticks: usize) -> String {
    let counts = [(maps, "map"), (misses, "IC event"), (ticks, "tick")]
        .into_iter()
        .filter(|&(count, _)| count > 0);
    counts
        .map(|(count, noun)| plural(count, noun))
        .collect::<Vec<_>>()
        .join(", ")
}

impl Log {
    /// `V8 13.6 log, 4,950 maps, 2,100 IC events`
    pub fn describe(&self) -> String {
        let version = self
            .version
            .map_or_else(String::new, |version| format!(" {version}"));
        let counts = describe_counts(
            self.maps.len(),
            self.sites.misses.len(),
            self.profile.ticks.len(),
        );
        format!("V8{version} log, {counts}")
            .trim_end_matches(", ")
            .to_owned()
    }

    pub fn function_at(&self, position: PositionId) -> Option<&Function> {
        self.positions[position]
            .function
            .map(|function| &self.functions[function])
    }

    pub fn script_at(&self, position: PositionId) -> Option<Sym> {
        self.function_at(position)?.script
    }

    pub fn function_name(&self, function: FunctionId) -> &str {
        match &self.functions[function] {
            function if function.name != Sym::EMPTY => &self.strings[function.name],
            function if function.start == Some(Spot::FIRST) => "(top level)",
            _ => "(anonymous)",
        }
    }

    pub fn function_name_at(&self, position: PositionId) -> Option<&str> {
        self.positions[position]
            .function
            .map(|function| self.function_name(function))
    }

    /// Code without a named script counts as the runtime's.
    pub fn origin_at(&self, position: PositionId) -> Origin {
        self.function_at(position)
            .map_or(Origin::Runtime, |function| function.origin)
    }

    pub fn origin_of_script(&self, script: Option<Sym>) -> Origin {
        script
            .and_then(|script| self.scripts.get(&script))
            .map_or(Origin::Runtime, |script| script.origin)
    }

    /// Also for the originals that a source map names.
    pub fn origin_of_name(&self, script: &str) -> Origin {
        let logged = self
            .strings
            .find(script.as_bytes())
            .and_then(|name| self.scripts.get(&name));
        logged.map_or_else(|| Origin::of(script, false), |script| script.origin)
    }

    /// A map belongs to the script that made its edge.
    pub fn origin_of_map(&self, map: MapId) -> Origin {
        self.maps
            .edge(map)
            .map_or(Origin::Runtime, |edge| self.origin_at(edge.position))
    }

    /// Maglev code in V8 13.6 logs every event at 1:1.
    pub fn is_lost(&self, position: PositionId) -> bool {
        let starts_on_first_line =
            |function: &Function| function.start.is_some_and(|start| start.line == 1);
        self.positions[position].spot == Some(Spot::FIRST)
            && !self.function_at(position).is_some_and(starts_on_first_line)
    }

    fn has_lost_positions(&self) -> bool {
        let is_maglev = |position| self.positions[position].tier == Some(Tier::Maglev);
        self.positions
            .ids()
            .any(|position| is_maglev(position) && self.is_lost(position))
    }

    pub fn is_worker(&self) -> bool {
        self.scripts
            .keys()
            .any(|&script| self.strings[script].contains("internal/main/worker_thread"))
    }

    pub fn has_own_code(&self) -> bool {
        self.functions
            .iter()
            .any(|function| function.origin != Origin::Runtime)
    }

    /// The map's last description, read again from the file. `None` if the log has none.
    pub fn details(&self, map: MapId) -> Result<Option<MapDetails>> {
        let Some(extent) = self.maps.details_extent(map) else {
            return Ok(None);
        };
        let text = self.store.read(extent)?;
        Ok(Some(MapDetails::parse(&self.escapes().decode_utf8(&text))))
    }

    /// The constructor at the root of the map's tree or, failing that, the root's instance type.
    pub fn constructor_name(&self, map: MapId) -> Option<&str> {
        let root = self.maps.root(map);
        self.initial_map_name(root)
            .or_else(|| self.root_names().get(&root).map(String::as_str))
    }

    /// Reads the details of the roots that no record names, once.
    pub fn root_names(&self) -> &HashMap<MapId, String> {
        self.root_names.get_or_init(|| {
            let name = |root| {
                let constructor = self
                    .details(root)
                    .ok()
                    .flatten()
                    .and_then(|details| details.constructor);
                let named = constructor
                    .map(|constructor| constructor.name)
                    .filter(|name| !name.is_empty());
                named.or_else(|| Some(self.strings[self.maps.instance_type(root)?].to_owned()))
            };
            let unnamed = self
                .maps
                .roots()
                .iter()
                .filter(|&&root| self.initial_map_name(root).is_none());
            unnamed
                .filter_map(|&root| Some((root, name(root)?)))
                .collect()
        })
    }

    fn initial_map_name(&self, map: MapId) -> Option<&str> {
        let edge = self
            .maps
            .edge(map)
            .filter(|edge| edge.kind == EdgeKind::InitialMap && edge.name != Sym::EMPTY)?;
        Some(&self.strings[edge.name])
    }

    /// The type of the map's edge as V8 names it, or `new`.
    pub fn edge_type(&self, map: MapId) -> &str {
        self.edge_type_name(self.maps.edge(map).map(|edge| edge.type_name))
    }

    pub fn edge_type_name(&self, name: Option<Sym>) -> &str {
        name.map_or("new", |name| &self.strings[name])
    }

    fn escapes(&self) -> escapes::Escapes {
        escapes::Escapes::of(self.version)
    }
}
