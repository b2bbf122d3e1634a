//! Which map lives at an address right now.

use std::hash::{BuildHasherDefault, Hasher};

use crate::base::stable_hash;
use crate::v8log::MapId;

/// What a record gives where there is no map.
const NULL_ADDRESS: u64 = 0;

/// Aligned as a `MapId` is, so that the table's entries have no padding.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, packed(4))]
struct MapAddress(u64);

#[derive(Clone, Default)]
pub struct LiveMaps {
    table: hashbrown::HashMap<MapAddress, MapId, BuildHasherDefault<AddressHasher>>,
    /// The last two addresses that were bound, newest first. Most records name one of them, and skip the table.
    recent: [Option<(u64, MapId)>; 2],
}

impl LiveMaps {
    #[inline]
    pub fn at(&self, address: u64) -> Option<MapId> {
        for &(recent_address, map) in self.recent.iter().flatten() {
            if recent_address == address {
                return Some(map);
            }
        }
        if address == NULL_ADDRESS {
            return None;
        }
        self.table.get(&MapAddress(address)).copied()
    }

    #[inline]
    pub fn bind(&mut self, address: u64, map: MapId) {
        self.table.insert(MapAddress(address), map);
        self.recent = [Some((address, map)), self.recent[0]];
    }

    /// Whatever lived at `to` is dead, even if the map that moves is unknown.
    pub fn relocate(&mut self, from: u64, to: u64) {
        self.recent = [None; 2];
        match self.table.remove(&MapAddress(from)) {
            Some(map) => self.table.insert(MapAddress(to), map),
            None => self.table.remove(&MapAddress(to)),
        };
    }
}

/// A hash that puts maps that are close in V8's heap close in the table.
///
/// V8 allocates maps one after another. An ordinary hash scatters them, so that in a table of a million maps nearly
/// every insertion misses the processor's cache.
///
/// hashbrown uses two parts of a hash, and this builds them separately:
///
/// - The low bits pick the slot at which probing starts. The address space is cut into blocks of 1 KiB. A block's
///   number is hashed, which spreads the blocks evenly over the table. The map's position in the block is then
///   added, so that the block's maps start at 16 consecutive slots.
/// - The top seven bits are a tag, which is compared before the key is. They come from the whole address: with
///   the block's hash there, the maps in neighbouring slots would all have the same tag.
///
/// Only speed depends on this. Addresses that get the same slot or tag are still told apart by their keys.
#[derive(Default)]
struct AddressHasher {
    hash: u64,
}

impl AddressHasher {
    const BLOCK_BYTES: u64 = 1024;
    /// About the size of a map, so that few maps share a slot and few slots are skipped.
    const BYTES_PER_SLOT: u64 = 64;
    const TAG_BITS: u64 = 0x7f << 57;
    /// 2^64 divided by the golden ratio. Multiplying by it mixes all of an address into the top bits.
    const TAG_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
}

impl Hasher for AddressHasher {
    #[inline]
    fn write_u64(&mut self, address: u64) {
        let block = address / Self::BLOCK_BYTES;
        let slot_in_block = address % Self::BLOCK_BYTES / Self::BYTES_PER_SLOT;
        let slot = stable_hash(block).wrapping_add(slot_in_block);
        let tag = address.wrapping_mul(Self::TAG_MULTIPLIER);
        self.hash = (slot & !Self::TAG_BITS) | (tag & Self::TAG_BITS);
    }

    /// The trait requires this, but a `u64` key never calls it.
    fn write(&mut self, bytes: &[u8]) {
        self.hash = stable_hash(bytes);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.hash
    }
}
