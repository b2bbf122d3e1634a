//! Which code lives at an address right now.

use std::collections::BTreeMap;

use super::recent::Recent;

/// Nothing reports that code died: new or moved code evicts whatever it overlaps.
#[derive(Clone)]
pub struct CodeMap<T> {
    /// By start address. Ranges never overlap, so only the last that starts at or before an address can hold it.
    ranges: BTreeMap<u64, CodeRange<T>>,
    /// By address. Events and stacks name the same few again and again.
    recent: Recent<FoundCode<T>>,
    /// How many ranges have been removed so far.
    removals: u64,
}

/// It is true until any range is removed.
#[derive(Clone, Copy)]
struct FoundCode<T> {
    start: u64,
    range: CodeRange<T>,
    removals: u64,
}

#[derive(Clone, Copy)]
struct CodeRange<T> {
    /// The first address after the code.
    end: u64,
    value: T,
}

impl<T: Copy> CodeMap<T> {
    pub fn insert(&mut self, start: u64, size: u64, value: T) {
        let end = start.saturating_add(size);
        while let Some((&other_start, other)) = self.ranges.range(..end).next_back()
            && other.end > start
        {
            self.ranges.remove(&other_start);
            self.removals += 1;
        }
        let replaced = self.ranges.insert(start, CodeRange { end, value });
        self.removals += u64::from(replaced.is_some());
    }

    pub fn relocate(&mut self, from: u64, to: u64) {
        if let Some(range) = self.ranges.remove(&from) {
            self.removals += 1;
            self.insert(to, range.end - from, range.value);
        }
    }

    #[inline]
    pub fn find(&mut self, address: u64) -> Option<T> {
        self.find_with_offset(address).map(|(value, _)| value)
    }

    /// Also says how far into its range the address is.
    #[inline]
    pub fn find_with_offset(&mut self, address: u64) -> Option<(T, u64)> {
        let slot = self.recent.slot(address as usize);
        if let Some(FoundCode {
            start,
            range,
            removals,
        }) = *slot
            && removals == self.removals
            && (start..range.end).contains(&address)
        {
            return Some((range.value, address - start));
        }
        let (&start, &range) = self.ranges.range(..=address).next_back()?;
        if address >= range.end {
            return None;
        }
        *slot = Some(FoundCode {
            start,
            range,
            removals: self.removals,
        });
        Some((range.value, address - start))
    }
}

impl<T: Copy> Default for CodeMap<T> {
    fn default() -> Self {
        Self {
            ranges: BTreeMap::new(),
            recent: Recent::default(),
            removals: 0,
        }
    }
}
