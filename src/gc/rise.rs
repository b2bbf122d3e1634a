//! Whether what survives full collections keeps rising.

/// Fewer cannot tell growth from a program's start.
pub const FEWEST_COLLECTIONS: usize = 4;
/// Long runs are judged in this many stretches, each by its least size, so that churn is not taken for growth.
const STRETCHES: usize = 8;
/// The share of stretches that must be higher than the one before. A leak may rest now and then.
const LEAST_RISING_PERCENT: usize = 75;
/// A rise counts only if it passes both the size and the percentage.
const LEAST_GROWTH_BYTES: u64 = 32 << 10;
const LEAST_GROWTH_PERCENT: u64 = 10;
/// A rise has levelled off once its last steps are this many times less than its typical one.
const LEVELLING: u64 = 4;

/// `sizes` are the bytes that were left after each full collection.
pub fn keeps_rising(sizes: &[u64]) -> bool {
    if sizes.len() < FEWEST_COLLECTIONS {
        return false;
    }
    // The last stretch is always a whole one.
    let stretches = sizes.rchunks(sizes.len().div_ceil(STRETCHES)).rev();
    let floors: Vec<u64> = stretches
        .filter_map(|stretch| stretch.iter().copied().min())
        .collect();
    let steps: Vec<u64> = floors
        .windows(2)
        .map(|pair| pair[1].saturating_sub(pair[0]))
        .collect();
    let mut sorted_steps = steps.clone();
    sorted_steps.sort_unstable();

    let rises = steps.iter().filter(|&&step| step > 0).count();
    let mostly_rises = rises * 100 >= steps.len() * LEAST_RISING_PERCENT;
    let ends_at_highest = floors.last() == floors.iter().max() && sizes.last() > sizes.first();
    let still_rises = steps[steps.len() - 1] >= sorted_steps[steps.len() / 2] / LEVELLING;
    // The first step is left out, since it holds the program's start.
    let growth = sizes[sizes.len() - 1].saturating_sub(floors[1]);
    let is_worth_a_look =
        growth >= LEAST_GROWTH_BYTES && growth >= floors[1] / 100 * LEAST_GROWTH_PERCENT;
    mostly_rises && ends_at_highest && still_rises && is_worth_a_look
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rises(mib: &[u64]) -> bool {
        keeps_rising(&mib.iter().map(|size| size << 20).collect::<Vec<_>>())
    }

    #[test]
    fn it_takes_four_collections() {
        assert!(!rises(&[10, 20, 30]));
        assert!(rises(&[10, 20, 30, 40]));
    }

    #[test]
    fn a_rise_that_has_levelled_off_is_none() {
        assert!(!rises(&[10, 50, 90, 130, 131]));
        assert!(!rises(&[10, 100, 101, 102, 103]));
    }

    #[test]
    fn churn_on_a_rising_floor_is_a_rise_and_on_a_flat_one_is_not() {
        let with_churn = |slope: u64| {
            (0..64)
                .map(|index| 50 + index * slope + index % 4 * 30)
                .collect::<Vec<_>>()
        };
        assert!(rises(&with_churn(1)));
        assert!(!rises(&with_churn(0)));
    }
}
