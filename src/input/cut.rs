//! The point from which a recording lacks some kind of record, though the program ran on.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Cut {
    /// `None` if it may apply to any process.
    pub pid: Option<u32>,
    pub records: Records,
    pub cause: CutCause,
    /// In milliseconds since 1970. `None` if these records were never logged.
    pub time: Option<u64>,
}

/// What is no longer logged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Records {
    Deopts,
    /// The descriptions of maps.
    Details,
    /// Maps with their details, inline caches and deopts.
    Events,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CutCause {
    /// Logging more would have distorted the profile.
    Budget,
    /// `--max-size`.
    Size,
    /// The disk, or the limit on a file's size.
    Disk,
    FolderGone,
    OtherUser,
    /// V8 aborts at a deopt if no file descriptor is left.
    Descriptors,
    /// The program has V8 flags of its own that ours would disturb.
    OwnFlags,
    /// The runtime cannot change its logging while it runs.
    FixedFlags,
    /// The process could not be started with V8's flags.
    NoFlags,
}
