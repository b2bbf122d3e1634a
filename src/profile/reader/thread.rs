//! One thread's profile, as the file has it.

use std::io::BufRead;

use anyhow::Result;
use serde::Deserialize;

use super::frames::Frames;
use super::nodes::{NodeId, Nodes, read_id};
use crate::input::json::Scanner;

#[derive(Default)]
pub struct ThreadNodes {
    pub nodes: Nodes,
    /// The id of each sample's node.
    pub samples: Vec<NodeId>,
    /// False if the file ends among them.
    pub has_whole_samples: bool,
    pub start_time: i64,
    pub time_deltas: Vec<i64>,
    /// The tree form has these in place of deltas.
    pub timestamps: Vec<i64>,
    /// The line of each sample of a trace, or 0.
    pub sample_lines: Vec<i64>,
    pub allocations: Vec<ListedAllocation>,
}

/// An element of a heap profile's `samples`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ListedAllocation {
    pub size: f64,
    pub node_id: NodeId,
    pub ordinal: f64,
}

impl ThreadNodes {
    /// The objects that wrap a profile are read as if their members were its own.
    pub fn read<R: BufRead>(
        &mut self,
        scanner: &mut Scanner<R>,
        frames: &mut Frames,
    ) -> Result<()> {
        // The chunks before may have had no lines.
        self.sample_lines.resize(self.samples.len(), 0);
        scanner.expect(b'{')?;
        let deltas_before = self.time_deltas.len();
        let mut open_objects = 1_u64;
        while open_objects > 0 {
            scanner.eat(b',')?;
            if scanner.eat(b'}')? {
                open_objects -= 1;
                continue;
            }
            match &scanner.key(<[u8]>::to_vec)?[..] {
                b"result" | b"profile" | b"cpuProfile" => {
                    scanner.expect(b'{')?;
                    open_objects += 1;
                }
                b"nodes" => scanner.items(|scanner| self.nodes.read(scanner, frames))?,
                b"head" => self.nodes.read(scanner, frames)?,
                b"samples" => self.read_samples(scanner)?,
                b"startTime" => self.start_time = scanner.rounded()?,
                b"timeDeltas" => {
                    // rspack writes them twice: in the profile, and beside it.
                    self.time_deltas.truncate(deltas_before);
                    read_numbers(scanner, &mut self.time_deltas)?;
                }
                b"timestamps" => read_numbers(scanner, &mut self.timestamps)?,
                b"lines" => read_numbers(scanner, &mut self.sample_lines)?,
                _ => scanner.skip_value()?,
            }
        }
        Ok(())
    }

    /// Those of a heap profile are objects, which add nothing to the nodes' sizes.
    fn read_samples<R: BufRead>(&mut self, scanner: &mut Scanner<R>) -> Result<()> {
        scanner.items(|scanner| {
            if scanner.look_ahead()?.starts_with(b"{") {
                self.allocations
                    .push(serde_json::from_slice(scanner.value_text()?)?);
            } else {
                self.samples.push(read_id(scanner)?);
            }
            Ok(())
        })?;
        self.has_whole_samples = true;
        Ok(())
    }

    /// When each sample was taken. `None` unless every one says.
    pub fn times(&self) -> Option<Vec<i64>> {
        if self.timestamps.len() >= self.samples.len() {
            return Some(self.timestamps.clone());
        }
        let mut time = self.start_time;
        let times = self.time_deltas.iter().map(|&delta| {
            time = time.saturating_add(delta);
            time
        });
        (self.time_deltas.len() == self.samples.len()).then(|| times.collect())
    }
}

fn read_numbers<R: BufRead>(scanner: &mut Scanner<R>, numbers: &mut Vec<i64>) -> Result<()> {
    scanner.items(|scanner| {
        numbers.push(scanner.rounded()?);
        Ok(())
    })
}
