//! Whether two sets of measurements differ by more than their scatter, and more than a machine drifts.

/// A machine's speed changes by this much between two sets, however steady each is.
const DRIFT: f64 = 0.1;
/// Student's t for 95% on both sides, from one degree of freedom on.
const T_95: [f64; 12] = [
    12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.20, 2.18,
];

/// New over old.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RatioInterval {
    pub ratio: f64,
    pub low: f64,
    pub high: f64,
}

impl RatioInterval {
    /// Welch's interval for the logarithms. `None` with one run on a side.
    pub fn between(old: &[f64], new: &[f64]) -> Option<Self> {
        let [old, new] = [old, new].map(LogMean::of);
        let (old, new) = old.zip(new)?;
        let variance = old.variance + new.variance;
        let freedom = variance.powi(2)
            / (old.variance.powi(2) / old.freedom + new.variance.powi(2) / new.freedom);
        let margin = T_95[(freedom as usize).clamp(1, T_95.len()) - 1] * variance.sqrt();
        let change = new.mean - old.mean;
        Some(Self {
            ratio: change.exp(),
            low: (change - margin).exp(),
            high: (change + margin).exp(),
        })
    }

    pub fn is_change(self) -> bool {
        self.low > 1.0 + DRIFT || self.high < 1.0 / (1.0 + DRIFT)
    }
}

struct LogMean {
    mean: f64,
    /// Of the mean.
    variance: f64,
    freedom: f64,
}

impl LogMean {
    fn of(values: &[f64]) -> Option<Self> {
        let logs: Vec<_> = values.iter().map(|value| value.max(1.0).ln()).collect();
        let mean = mean(&logs);
        let freedom = logs.len() as f64 - 1.0;
        let squares: f64 = logs.iter().map(|log| (log - mean).powi(2)).sum();
        (logs.len() > 1).then(|| Self {
            mean,
            variance: squares / freedom / logs.len() as f64,
            freedom,
        })
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_change(old: &[f64], new: &[f64]) -> Option<bool> {
        Some(RatioInterval::between(old, new)?.is_change())
    }

    #[test]
    fn a_change_is_beyond_both_scatter_and_drift() {
        let old = [1000.0, 1020.0, 990.0, 1005.0];
        assert_eq!(is_change(&old, &[500.0, 520.0, 490.0]), Some(true));
        assert_eq!(is_change(&old, &[950.0, 951.0, 949.0]), Some(false));
        assert_eq!(is_change(&old, &[400.0, 1100.0, 600.0]), Some(false));
        assert_eq!(is_change(&[1000.0; 3], &[2000.0; 3]), Some(true));
        assert_eq!(is_change(&old, &[100.0]), None);
    }
}
