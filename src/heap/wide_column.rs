//! A column of 64-bit numbers that nearly always fit in 32 bits.

/// The high halves take no room until one is needed.
#[derive(Clone, Default)]
pub struct WideColumn {
    low: Vec<u32>,
    /// May be shorter than `low`. The missing halves are 0.
    high: Vec<u32>,
}

impl WideColumn {
    #[inline]
    pub fn push(&mut self, value: u64) {
        self.low.push(0);
        self.set(self.low.len() - 1, value);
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
