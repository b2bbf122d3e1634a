//! Which map lives at an address right now.

use std::hash::{BuildHasherDefault, Hasher};

use crate::base::stable_hash;
use crate::v8log::MapId;

#[derive(Default)]
pub struct LiveMaps {
    table: hashbrown::HashMap<u64, MapId, BuildHasherDefault<Neighbourly>>,
    /// Most records name the map that was made last, or the one before it: this spares the table.
    recent: [Option<(u64, MapId)>; 2],
}

impl LiveMaps {
    #[inline]
    pub fn at(&self, address: u64) -> Option<MapId> {
        match self.recent {
            [Some((recent, map)), _] | [_, Some((recent, map))] if recent == address => Some(map),
            _ if address == 0 => None,
            _ => self.table.get(&address).copied(),
        }
    }

    #[inline]
    pub fn bind(&mut self, address: u64, map: MapId) {
        self.table.insert(address, map);
        self.recent = [Some((address, map)), self.recent[0]];
    }

    /// Whatever lived at `to` is dead, even if the map that moves is unknown.
    pub fn relocate(&mut self, from: u64, to: u64) {
        self.recent = [None; 2];
        match self.table.remove(&from) {
            Some(map) => self.table.insert(to, map),
            None => self.table.remove(&to),
        };
    }
}

/// V8 allocates maps one after another. This keeps those of one KiB together in the table, so that a million
/// insertions are not a million cache misses.
#[derive(Default)]
struct Neighbourly(u64);

impl Hasher for Neighbourly {
    #[inline]
    fn write_u64(&mut self, address: u64) {
        // The table picks a slot by the low bits, and tells keys apart by the top seven.
        const TAG: u64 = 0x7f << 57;
        let slot = stable_hash(address >> 10).wrapping_add(address >> 6 & 0xf);
        self.0 = slot & !TAG | address.wrapping_mul(0x9e37_79b9_7f4a_7c15) & TAG;
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = stable_hash(bytes);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
