//! Failing a build on findings.

use super::{RankedFinding, Verdict};
use crate::base::Change;
use crate::base::units::plural;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Gate {
    /// Findings that the baseline lacks
    New,
    /// Any finding, or any leak that is growing
    Any,
}

impl Gate {
    /// Says why the gate trips, if it does.
    pub fn objection(self, findings: impl Iterator<Item = RankedFinding>) -> Option<String> {
        let failing = findings.filter(|finding| self.fails_on(finding)).count();
        let noun = match self {
            Self::New => "new finding",
            Self::Any => "finding",
        };
        (failing > 0).then(|| format!("the gate fails on {}", plural(failing, noun)))
    }

    fn fails_on(self, finding: &RankedFinding) -> bool {
        match self {
            Self::New => finding.change == Some(Change::New),
            Self::Any => match finding.finding.leak() {
                Some(leak) => leak.verdict == Verdict::Growing,
                None => !finding.is_gone(),
            },
        }
    }
}
