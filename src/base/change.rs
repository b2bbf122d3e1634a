//! How something compares with its baseline.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    New,
    Changed,
    Same,
    /// Only the baseline has it.
    Gone,
}

impl Change {
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Changed => "changed",
            Self::Same => "same",
            Self::Gone => "gone",
        }
    }
}
