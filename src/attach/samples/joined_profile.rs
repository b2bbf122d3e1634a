//! Joining the parts of a thread's CPU profile into one `.cpuprofile`, without the time between them.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::base::HashMap;

const MALFORMED: &str = "the inspector's profile is malformed: its nodes are no tree";

/// What `Profiler.stop` gives. The first node is the root.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProfilePart {
    nodes: Vec<PartNode>,
    start_time: f64,
    samples: Vec<u64>,
    time_deltas: Vec<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PartNode {
    id: u64,
    call_frame: Box<RawValue>,
    #[serde(default)]
    hit_count: u64,
    #[serde(default)]
    children: Vec<u64>,
    #[serde(default)]
    position_ticks: Vec<JoinedLineTicks>,
}

#[derive(Deserialize, Serialize)]
struct JoinedLineTicks {
    line: i64,
    ticks: u64,
}

/// A node's id is its index plus 1.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct JoinedProfile {
    nodes: Vec<JoinedNode>,
    start_time: i64,
    end_time: i64,
    samples: Vec<usize>,
    time_deltas: Vec<i64>,
    /// By the parent's id, which is 0 for the root, and the text of the call frame.
    #[serde(skip)]
    ids: HashMap<(usize, String), usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JoinedNode {
    id: usize,
    call_frame: Box<RawValue>,
    hit_count: u64,
    children: Vec<usize>,
    #[serde(serialize_with = "as_position_ticks")]
    position_ticks: BTreeMap<i64, u64>,
}

impl JoinedProfile {
    pub fn append(&mut self, part: ProfilePart) -> Result<()> {
        if self.nodes.is_empty() {
            self.start_time = part.start_time as i64;
            self.end_time = self.start_time;
        }
        let ids = self.merge_nodes(part.nodes)?;
        for (index, (sample, delta)) in part.samples.iter().zip(part.time_deltas).enumerate() {
            // The wait for a part's first sample is the profiler's own start.
            let delta = if index == 0 { 0 } else { delta };
            self.samples.push(*ids.get(sample).context(MALFORMED)?);
            self.time_deltas.push(delta);
            self.end_time = self.end_time.saturating_add(delta);
        }
        Ok(())
    }

    /// Returns our id for each of the part's.
    fn merge_nodes(&mut self, nodes: Vec<PartNode>) -> Result<HashMap<u64, usize>> {
        let root = nodes.first().context(MALFORMED)?.id;
        let mut unmerged: HashMap<_, _> = nodes.into_iter().map(|node| (node.id, node)).collect();
        let mut ids = HashMap::new();
        let mut pending = vec![(0, root)];
        while let Some((parent, part_id)) = pending.pop() {
            let node = unmerged.remove(&part_id).context(MALFORMED)?;
            let id = self.child_of(parent, node.call_frame);
            let joined = &mut self.nodes[id - 1];
            joined.hit_count = joined.hit_count.saturating_add(node.hit_count);
            for JoinedLineTicks { line, ticks } in node.position_ticks {
                let sum = joined.position_ticks.entry(line).or_default();
                *sum = sum.saturating_add(ticks);
            }
            ids.insert(part_id, id);
            pending.extend(node.children.into_iter().rev().map(|child| (id, child)));
        }
        Ok(ids)
    }

    fn child_of(&mut self, parent: usize, call_frame: Box<RawValue>) -> usize {
        let next_id = self.nodes.len() + 1;
        let key = (parent, call_frame.get().to_owned());
        let id = *self.ids.entry(key).or_insert(next_id);
        if id == next_id {
            self.nodes.push(JoinedNode {
                id,
                call_frame,
                hit_count: 0,
                children: Vec::new(),
                position_ticks: BTreeMap::new(),
            });
            if parent > 0 {
                self.nodes[parent - 1].children.push(id);
            }
        }
        id
    }
}

fn as_position_ticks<S: Serializer>(ticks: &BTreeMap<i64, u64>, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(
        ticks
            .iter()
            .map(|(&line, &ticks)| JoinedLineTicks { line, ticks }),
    )
}
