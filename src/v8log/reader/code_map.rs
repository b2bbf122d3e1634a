//! Which code lives at an address right now.

use std::collections::BTreeMap;

/// Nothing reports that code died: new or moved code evicts whatever it overlaps.
pub struct CodeMap<T> {
    /// From start to end and value. Ranges never overlap.
    ranges: BTreeMap<u64, (u64, T)>,
    /// Events come in runs from one function.
    last_found: Option<(u64, u64, T)>,
}

impl<T: Copy> CodeMap<T> {
    pub fn insert(&mut self, start: u64, size: u64, value: T) {
        let end = start.saturating_add(size);
        while let Some((&overlapped, _)) = self
            .ranges
            .range(..end)
            .next_back()
            .filter(|(_, other)| other.0 > start)
        {
            self.ranges.remove(&overlapped);
        }
        self.ranges.insert(start, (end, value));
        self.last_found = None;
    }

    pub fn relocate(&mut self, from: u64, to: u64) {
        if let Some((end, value)) = self.ranges.remove(&from) {
            self.insert(to, end - from, value);
        }
    }

    #[inline]
    pub fn find(&mut self, address: u64) -> Option<T> {
        if let Some((start, end, value)) = self.last_found
            && (start..end).contains(&address)
        {
            return Some(value);
        }
        let (&start, &(end, value)) = self
            .ranges
            .range(..=address)
            .next_back()
            .filter(|(_, range)| address < range.0)?;
        self.last_found = Some((start, end, value));
        Some(value)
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
