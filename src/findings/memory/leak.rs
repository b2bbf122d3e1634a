//! The cause of a finding about memory: what grows, by how much, and on what evidence.

use super::holders::{Holder, Verdict};
use super::idiom::{Idiom, LeakKind};
use super::lines::HolderLines;
use super::objects::HeldObjects;
use crate::gc::{Crash, RisingFloor};
use crate::heap::Root;

pub struct Leak {
    pub kind: LeakKind,
    pub verdict: Verdict,
    /// The growth between the last two snapshots, or the size in the only one.
    pub bytes: u64,
    pub evidence: LeakEvidence,
}

pub enum LeakEvidence {
    Snapshots(Box<Retention>),
    /// A process that is restarted crashes again and again, and the last time stands for all.
    Crashes {
        last: Box<Crash>,
        count: usize,
    },
    /// `run` is named if there are several.
    Floor {
        floor: RisingFloor,
        run: Option<String>,
    },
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

pub struct TypeTrend {
    pub type_name: String,
    /// What users call such objects, if they know them.
    pub noun: Option<String>,
    pub first_bytes: u64,
    pub last_bytes: u64,
    pub collections: usize,
    pub isolate: String,
}

impl Leak {
    /// `None` for what the collector's own figures show.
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
            LeakEvidence::Crashes { .. } => None,
            LeakEvidence::Floor { run, .. } => run.as_deref(),
            LeakEvidence::InstanceType(trend) => Some(&trend.type_name),
        }
    }

    pub fn is_side_effect(&self) -> bool {
        self.retention()
            .is_some_and(|retention| retention.leader.is_some())
    }
}
