//! Functions, the code compiled for them, and places in them.

use super::Origin;
use crate::base::{Sym, define_id};

define_id! {
    /// A function across all its tiers, or a built-in, a regular expression or a native library.
    FunctionId
}
define_id! {
    /// One `code-creation` record.
    CodeId
}
define_id!(PositionId);

/// A line and a column, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot {
    pub line: u32,
    pub column: u32,
}

impl Spot {
    pub const FIRST: Self = Self { line: 1, column: 1 };

    /// V8 logs `-1,-1` with no JavaScript frame, and `0,-1` in a built-in.
    pub fn new(line: i64, column: i64) -> Option<Self> {
        let positive = |value: i64| u32::try_from(value).ok().filter(|&value| value > 0);
        Some(Self {
            line: positive(line)?,
            column: positive(column)?,
        })
    }
}

pub struct Function {
    pub name: Sym,
    /// `JS` for JavaScript; otherwise the log's tag, such as `Builtin` or `RegExp`, or `Library`.
    pub kind: Sym,
    pub script: Option<Sym>,
    pub start: Option<Spot>,
    pub origin: Origin,
}

#[derive(Clone, Copy)]
pub struct Code {
    pub function: FunctionId,
    /// `None` for code that is no JavaScript function.
    pub tier: Option<Tier>,
    pub time: u64,
}

/// Where an event happened: the function that held its pc, and the record's own line and column.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    pub function: Option<FunctionId>,
    pub tier: Option<Tier>,
    pub spot: Option<Spot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tier {
    Interpreted,
    Sparkplug,
    Maglev,
    TurboFan,
}

impl Tier {
    /// From the last field of `code-creation`. The prefix `o` (V8 14.6) and the suffix `'` (13.6) change no tier.
    pub fn from_marker(marker: &[u8]) -> Option<Self> {
        let marker = marker.strip_prefix(b"o").unwrap_or(marker);
        match marker.strip_suffix(b"'").unwrap_or(marker) {
            b"" | b"~" => Some(Self::Interpreted),
            b"^" => Some(Self::Sparkplug),
            b"+" => Some(Self::Maglev),
            b"*" => Some(Self::TurboFan),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Interpreted => "interpreted",
            Self::Sparkplug => "Sparkplug",
            Self::Maglev => "Maglev",
            Self::TurboFan => "TurboFan",
        }
    }
}
