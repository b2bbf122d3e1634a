//! Which code lives at an address right now.

use std::collections::BTreeMap;

/// Nothing reports that code died: new or moved code evicts whatever it overlaps.
pub struct CodeMap<T> {
    /// By start address. Ranges never overlap, so only the last that starts at or before an address can hold it.
    ranges: BTreeMap<u64, CodeRange<T>>,
    /// The latest result of `find`, with its start. Events come in runs from one function.
    last_found: Option<(u64, CodeRange<T>)>,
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
        }
        self.ranges.insert(start, CodeRange { end, value });
        self.last_found = None;
    }

    pub fn relocate(&mut self, from: u64, to: u64) {
        if let Some(range) = self.ranges.remove(&from) {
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
        if let Some((start, range)) = self.last_found
            && (start..range.end).contains(&address)
        {
            return Some((range.value, address - start));
        }
        let (&start, &range) = self.ranges.range(..=address).next_back()?;
        if address >= range.end {
            return None;
        }
        self.last_found = Some((start, range));
        Some((range.value, address - start))
    }
}

impl<T> Default for CodeMap<T> {
    fn default() -> Self {
        Self {
            ranges: BTreeMap::new(),
            last_found: None,
        }
    }
}
