//! What a sample counts for.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Weight {
    pub ticks: u64,
    /// In the profile's unit.
    pub amount: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Micros,
    Bytes,
}

impl Weight {
    pub fn tick_of(micros: u64) -> Self {
        Self {
            ticks: 1,
            amount: micros,
        }
    }

    pub fn of_bytes(bytes: u64) -> Self {
        Self {
            ticks: 0,
            amount: bytes,
        }
    }

    pub fn is_zero(self) -> bool {
        self == Self::default()
    }
}

impl std::ops::AddAssign for Weight {
    fn add_assign(&mut self, other: Self) {
        self.ticks = self.ticks.saturating_add(other.ticks);
        self.amount = self.amount.saturating_add(other.amount);
    }
}

impl std::iter::Sum for Weight {
    fn sum<Weights: Iterator<Item = Self>>(weights: Weights) -> Self {
        let mut sum = Self::default();
        weights.for_each(|weight| sum += weight);
        sum
    }
}
