//! The V8 log of one isolate: its code, maps, inline caches, deopts and timers. Its ticks become a profile.

mod charges;
mod code;

mod deopts;
mod deprecations;
mod details;
mod escapes;
mod forest;
mod forks;
mod map_sets;
mod names;
mod reader;
mod sites;
mod starts;
mod tallies;
mod timers;
mod totals;
mod version;

use std::sync::{Arc, OnceLock};

use anyhow::Result;

pub use charges::{Accountant, Charge, TickCharges, TickSum, Work};
pub use code::{Code, CodeId, Frame, FrameId, Tier};

pub use deopts::{Deopt, DeoptId, DeoptKind, TierEvent};
pub use deprecations::{Deprecation, FieldChange};
pub use details::{MapDetails, Representation};
pub use forest::{Forest, MapEdge, MapEdgeKind, MapId, Normalization};
pub use forks::Stretch;
pub use map_sets::MapSet;

pub use reader::LogReader;
pub use sites::{IcKind, IcState, Miss, Site, SiteId, Sites};
pub use starts::RootRole;
pub use tallies::SiteSummary;
pub use timers::TimerSpan;
pub use totals::ScriptActivity;
pub use version::Version;

use self::charges::{SourceInfo, TickPaths};
use self::escapes::Escapes;
use crate::base::{HashMap, IdVec, Owned, Strings};
use crate::input::Store;
use crate::profile::Weight;
use crate::profile::{Function, FunctionId, Functions};
use crate::source::{Location, Origin, Scripts};

pub type OwnedMap = Owned<Log, MapId>;
pub type OwnedSite = Owned<Log, SiteId>;

/// Times are microseconds on this isolate's own clock, and every id belongs to this log alone.
#[derive(Default)]
pub struct Log {
    /// Missing before V8 5.1, and when the start of the log is lost.
    pub version: Option<Version>,
    pub strings: Strings,
    pub scripts: Scripts,
    /// Distinct script ids with a source record. Several can share a name, and eval code has none.
    pub source_count: usize,
    pub functions: Arc<Functions>,
    pub code: IdVec<CodeId, Code>,
    pub frames: IdVec<FrameId, Frame>,
    pub maps: Forest,
    pub normalizations: Vec<Normalization>,
    pub deprecations: Vec<Deprecation>,
    pub sites: Sites,
    pub deopts: IdVec<DeoptId, Deopt>,
    /// The deopts are from `--trace-deopt`, whose text has no times.
    pub has_untimed_deopts: bool,
    /// Writing its maps or inline caches has distorted its ticks.
    pub is_slowed_by_logging: bool,
    /// The ticks that the profile leaves out because the recording caused them.
    pub overhead: Weight,
    /// Its last record is cut short, as when the disk is full.
    pub breaks_off: bool,
    pub timers: Vec<TimerSpan>,
    pub end_time: u64,
    /// Every address that a function's SharedFunctionInfo has had.
    function_addresses: HashMap<u64, FunctionId>,
    source_infos: HashMap<CodeId, SourceInfo>,
    tick_paths: TickPaths,
    store: Arc<Store>,
    start_details: OnceLock<HashMap<MapId, starts::StartDetails>>,
    map_sets: map_sets::MapSetIndex,
}

impl Log {
    pub fn function_in(&self, frame: &Frame) -> Option<&Function> {
        frame.function.map(|function| &self.functions[function])
    }

    pub fn function_name_in(&self, frame: &Frame) -> Option<&str> {
        self.function_in(frame).map(Function::label)
    }

    /// By the address of its SharedFunctionInfo.
    pub fn function_at_address(&self, address: u64) -> Option<FunctionId> {
        self.function_addresses.get(&address).copied()
    }

    /// The function whose code was thrown away.
    pub fn deoptimized_function(&self, deopt: &Deopt) -> Option<FunctionId> {
        deopt.code.map(|code| self.code[code].function)
    }

    pub fn frame_of_site(&self, site: SiteId) -> &Frame {
        &self.frames[self.sites[site].frame]
    }

    /// Where the map's edge was first taken.
    pub fn frame_of_map(&self, map: MapId) -> Option<&Frame> {
        self.maps.edge(map).map(|edge| &self.frames[edge.frame])
    }

    pub fn location_of_map(&self, map: MapId) -> Location {
        self.frame_of_map(map)
            .map(Frame::location)
            .unwrap_or_default()
    }

    /// A map belongs to the script that made its edge.
    #[inline]
    pub fn origin_of_map(&self, map: MapId) -> Origin {
        self.frame_of_map(map)
            .map_or(Origin::Runtime, Frame::origin)
    }

    /// V8 sets up every prototype in dictionary mode.
    pub fn is_prototype_set_up(&self, record: &Normalization) -> bool {
        let reason = &self.strings[record.reason];
        reason.contains("Prototype") || reason.contains("ProtoMap")
    }

    pub fn has_own_code(&self) -> bool {
        self.functions
            .iter()
            .any(|function| function.origin() != Origin::Runtime)
    }

    /// The map's last description, read again from the file, or else what a child's tells of it. `None` if the log has neither.
    pub fn details(&self, map: MapId) -> Result<Option<MapDetails>> {
        match (self.own_details(map)?, self.maps.described_child(map)) {
            (None, Some(child)) => Ok(self.own_details(child)?.map(MapDetails::of_parent)),
            (own, _) => Ok(own),
        }
    }

    fn own_details(&self, map: MapId) -> Result<Option<MapDetails>> {
        Ok(self.description(map)?.map(|text| MapDetails::parse(&text)))
    }

    /// The text of the map's last `map-details` record, read again from the file.
    pub fn description(&self, map: MapId) -> Result<Option<String>> {
        let Some(extent) = self.maps.details_extent(map) else {
            return Ok(None);
        };
        let text = self.store.read(extent)?;
        Ok(Some(
            Escapes::of(self.version).decode_utf8(&text).to_string(),
        ))
    }

    /// The earliest time of its maps, inline caches and deopts.
    pub fn start_time(&self) -> Option<u64> {
        let first_map = self.maps.ids().next().map(|map| self.maps.time(map));
        let first_miss = self.sites.misses.first().map(|miss| miss.time);
        let first_deopt = self.deopts.first().map(|deopt| deopt.time);
        [first_map, first_miss, first_deopt]
            .into_iter()
            .flatten()
            .min()
    }

    pub fn instance_type(&self, map: MapId) -> Option<&str> {
        self.maps.instance_type(map).map(|name| &self.strings[name])
    }
}
