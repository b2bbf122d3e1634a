//! What the manifest says about time: each run of the command, and what a main thread's event loop did.

use serde::{Deserialize, Serialize};

/// One run of the recorded command.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct RunRecord {
    /// In milliseconds since 1970, as are all moments here.
    pub started: u64,
    pub wall_us: u64,
    /// Of all its processes. `None` where the system does not tell.
    pub cpu_us: Option<u64>,
}

/// What `assets/hook/loop.cjs` has seen since its last report.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct LoopRecord {
    pub pid: u32,
    /// The number of the profile that `attach` was taking.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<usize>,
    pub time: u64,
    /// How long the loop has waited.
    pub idle_us: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waits: Vec<WaitRecord>,
    /// From when to when no turn of the loop was a stall.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub turning: Vec<(u64, u64)>,
}

/// The idle time that one `await` or `then` has ended.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct WaitRecord {
    pub at: CallSite,
    /// The user's next `await` that went on as a result.
    pub outer: Option<CallSite>,
    pub count: u64,
    /// How many of those began as another wait ended.
    pub in_turn: u64,
    pub waited_us: u64,
}

/// A frame of a stack trace, in the text that ran.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct CallSite {
    pub function: String,
    pub script: String,
    pub line: i64,
    pub column: i64,
}
