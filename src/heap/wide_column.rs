//! A column of 64-bit numbers that nearly always fit in 32 bits.

/// The high halves take no room until one is needed.
#[derive(Clone, Default)]
pub struct WideColumn {
    low: Vec<u32>,
    /// May be shorter than `low`. The missing halves are 0.
    high: Vec<u32>,
}

impl WideColumn {
    pub fn reserve(&mut self, room: usize) {
        self.low.reserve(room);
    }

    pub fn extend(&mut self, values: impl Iterator<Item = u64> + Clone) {
        let start = self.low.len();
        let mut all_bits = 0;
        self.low.extend(values.clone().map(|value| {
            all_bits |= value;
            value as u32
        }));
        if all_bits > u32::MAX.into() {
            self.high.resize(start, 0);
            self.high.extend(values.map(|value| (value >> 32) as u32));
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> u64 {
        let low = self.low[index];
        let high = self.high.get(index).copied().unwrap_or(0);
        (u64::from(high) << 32) | u64::from(low)
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: u64) {
        self.low[index] = value as u32;
        let high = (value >> 32) as u32;
        if index < self.high.len() {
            self.high[index] = high;
        } else if high != 0 {
            self.high.resize(index + 1, 0);
            self.high[index] = high;
        }
    }
}
