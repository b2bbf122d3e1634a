//! The charges of a profile, and which of them each sample has a part in.

use std::hash::Hash;
use std::ops::Range;

use super::Charge;
use crate::base::{HashMap, sum_in_order};
use crate::profile::{Profile, Weight};

/// Ticks that are split in proportion make fractions.
#[derive(Clone, Copy, Default)]
pub struct TickSum {
    pub ticks: f64,
    /// In the profile's measure.
    pub time: f64,
}

#[derive(Default)]
pub struct TickCharges {
    /// One charge can be several of these.
    pub parts: Vec<(Charge, TickSum)>,
    /// For each part, its share of each of its samples.
    fractions: Vec<f64>,
    of_samples: Vec<Range<u32>>,
}

impl TickCharges {
    /// `kinds` has one for each sample that belongs to a line. `shares_of` is asked once for each that differs.
    pub fn new<Kind: Eq + Hash>(
        profile: &Profile,
        kinds: impl Iterator<Item = Option<Kind>>,
        mut shares_of: impl FnMut(&Kind) -> Vec<(Charge, f64)>,
    ) -> Self {
        let mut charges = Self::default();
        let mut known = HashMap::<Kind, Range<u32>>::new();
        for (sample, kind) in profile.samples.iter().zip(kinds) {
            let parts = kind.map_or(0..0, |kind| {
                known
                    .entry(kind)
                    .or_insert_with_key(|kind| charges.add(shares_of(kind)))
                    .clone()
            });
            for part in parts.clone().map(|part| part as usize) {
                charges.parts[part].1 += TickSum {
                    ticks: charges.fractions[part] * sample.weight.ticks as f64,
                    time: charges.fractions[part] * profile.measure(sample.weight) as f64,
                };
            }
            charges.of_samples.push(parts);
        }
        charges
    }

    fn add(&mut self, shares: Vec<(Charge, f64)>) -> Range<u32> {
        let start = self.parts.len() as u32;
        for (charge, fraction) in shares {
            self.parts.push((charge, TickSum::default()));
            self.fractions.push(fraction);
        }
        start..self.parts.len() as u32
    }

    /// The index of each part, with its share of the sample.
    pub fn of_sample(&self, sample: usize) -> impl Iterator<Item = (usize, f64)> {
        self.of_samples[sample]
            .clone()
            .map(|part| (part as usize, self.fractions[part as usize]))
    }

    pub fn sums(&self) -> Vec<(Charge, TickSum)> {
        sum_in_order(self.parts.iter().cloned())
    }
}

impl TickSum {
    pub fn rounded(self) -> Weight {
        Weight {
            ticks: self.ticks.round() as u64,
            amount: self.time.round() as u64,
        }
    }
}

impl std::ops::AddAssign for TickSum {
    fn add_assign(&mut self, other: Self) {
        self.ticks += other.ticks;
        self.time += other.time;
    }
}

impl std::iter::Sum for TickSum {
    fn sum<Sums: Iterator<Item = Self>>(sums: Sums) -> Self {
        let mut all = Self::default();
        sums.for_each(|sum| all += sum);
        all
    }
}
