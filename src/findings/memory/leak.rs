//! The cause of a finding about memory: what grows, by how much, and on what evidence.

use super::course::growth;
use super::holders::Holder;
use super::idiom::{Idiom, LeakKind};
use super::lines::HolderLines;
use super::objects::HeldObjects;
use super::verdict::Verdict;
use super::workload::{KnownLoad, Steps};
use crate::findings::{Blame, Cause, Finding, LineRole};
use crate::gc::Crash;
use crate::heap::Root;
use crate::input::DeathAtLimit;
use crate::profile::Function;
use crate::source::{Location, Origin};

pub struct Leak {
    pub kind: LeakKind,
    pub verdict: Verdict,
    /// The growth between the last two samples, or the size in the only one.
    pub bytes: u64,
    /// The same over the whole series.
    pub series_bytes: u64,
    /// At each sample: bytes, or the number of descriptors.
    pub sizes: Vec<u64>,
    pub load: Option<KnownLoad>,
    /// What ran when the heap reached its limit.
    pub running: Option<Function>,
    /// The measured stack that adds to it, innermost first.
    pub stack: Vec<Function>,
    pub evidence: LeakEvidence,
}

pub enum LeakEvidence {
    Snapshots(Box<Retention>),
    /// The live allocations of one function.
    Allocations {
        function: String,
    },
    /// The classes that grew most outside the holders, with their growth.
    Unexplained {
        classes: Vec<(String, u64)>,
    },
    Outside(OutsideGrowth),
    Descriptors(DescriptorGrowth),
    /// The snapshot that Node takes at the heap's limit has no holder.
    HeapLimit,
    Death(DeathAtLimit),
    /// A process that is restarted crashes again and again, and the last time stands for all.
    Crashes {
        last: Box<Crash>,
        count: usize,
    },
    Floor(FloorTrend),
    InstanceType(TypeTrend),
}

/// A holder, and what it keeps.
pub struct Retention {
    /// As its author would write it.
    pub name: String,
    pub root: Root,
    pub holder: Holder,
    pub idiom: Idiom,
    pub lines: HolderLines,
    /// The name of a larger holder that it keeps step with. It is then most likely no leak of its own.
    pub leader: Option<String>,
    /// If its name starts at a variable inside a library: that variable, and the library.
    pub library_variable: Option<(String, String)>,
    pub objects: HeldObjects,
}

/// The parts of it that V8 knows of.
pub struct OutsideGrowth {
    /// 0 if snapshots count them under their holders.
    pub array_buffers: u64,
    pub other_external: u64,
    /// It is an estimate from RSS, less what snapshots may have cost.
    pub is_estimate: bool,
}

pub struct DescriptorGrowth {
    /// What most of the new ones lead to.
    pub target: Option<String>,
    /// The kind of active handle that rose most, and by how many.
    pub handles: Option<(String, u64)>,
}

/// What is left after the full collections of one run.
pub struct FloorTrend {
    /// If there are several.
    pub run: Option<String>,
    pub span_us: u64,
    pub paused_us: u64,
}

pub struct TypeTrend {
    pub type_name: String,
    /// What users call such objects, if they know them.
    pub noun: Option<String>,
    pub isolate: String,
}

impl Leak {
    pub(super) fn of_sizes(
        kind: LeakKind,
        verdict: Verdict,
        sizes: Vec<u64>,
        steps: &Steps,
        evidence: LeakEvidence,
    ) -> Self {
        let growth_since = |earlier: Option<&u64>| {
            sizes
                .last()
                .zip(earlier)
                .map_or(0, |(last, earlier)| last.saturating_sub(*earlier))
        };
        Self {
            kind,
            verdict,
            bytes: growth_since(sizes.iter().rev().nth(1)),
            series_bytes: growth_since(sizes.first()),
            sizes,
            load: steps.load(),
            running: None,
            stack: Vec::new(),
            evidence,
        }
    }

    /// For a figure that names no line.
    pub(super) fn without_place(self, origin: Origin) -> Finding {
        Finding {
            blame: Blame::logged(LineRole::Cause, Location::default()),
            cause: Cause::Leak(self),
            origin,
            function: None,
            related: Vec::new(),
        }
    }

    /// `None` for what has no holder.
    pub fn retention(&self) -> Option<&Retention> {
        match &self.evidence {
            LeakEvidence::Snapshots(retention) => Some(retention),
            _ => None,
        }
    }

    /// Of what grows, if that has one.
    pub fn name(&self) -> Option<&str> {
        match &self.evidence {
            LeakEvidence::Snapshots(retention) => Some(&retention.name),
            LeakEvidence::Allocations { function } => Some(function),
            LeakEvidence::Floor(floor) => floor.run.as_deref(),
            LeakEvidence::InstanceType(trend) => Some(&trend.type_name),
            _ => None,
        }
    }

    pub fn is_side_effect(&self) -> bool {
        self.retention()
            .is_some_and(|retention| retention.leader.is_some())
    }

    /// From its first size to its last.
    pub fn rise(&self) -> i128 {
        growth(&self.sizes)
    }

    /// Its part of the measured growth. A size alone is none.
    pub fn counted_bytes(&self) -> u64 {
        let is_crash = matches!(
            self.evidence,
            LeakEvidence::Crashes { .. } | LeakEvidence::Death(_) | LeakEvidence::HeapLimit
        );
        if is_crash || self.sizes.len() < 2 {
            0
        } else {
            self.series_bytes
        }
    }

    /// The collector's figures count the same bytes as holders do.
    pub fn is_collector_s(&self) -> bool {
        matches!(self.kind, LeakKind::HeapGrowth | LeakKind::TypeGrowth)
    }
}
