//! What the texts of JavaScript's and Dart's trails share.

use crate::base::units::plural;
use crate::heap::{EdgeId, NodeId};

/// In cells. Names can be a string's whole text, and one must not crowd out the other steps.
pub(super) const LONGEST_NAME: usize = 48;

/// Comes before every step that is no property or element.
pub(super) const STEP_SEPARATOR: &str = " › ";

/// A trail whose middle is left out if it is long.
pub(super) struct AbridgedTrail {
    pub start: NodeId,
    pub head: Vec<EdgeId>,
    pub left_out: u32,
    pub tail: Vec<EdgeId>,
}

impl AbridgedTrail {
    /// What stands for the middle.
    pub fn gap(&self) -> Option<String> {
        (self.left_out > 0).then(|| format!("… {} …", plural(self.left_out, "step")))
    }
}
