//! The nodes of a profile, each of which is one call path. They come in a list, or nested to any depth.

use std::io::BufRead;

use anyhow::Result;
use serde::Deserialize;

use super::frames::{CallFrame, FrameMember, Frames, ResolvedFrame};
use crate::base::{IdVec, define_id};
use crate::input::json::Scanner;

define_id!(NodeIndex);

/// As the file numbers its nodes.
pub type NodeId = i32;

#[derive(Default)]
pub struct ProfileNode {
    pub id: Option<NodeId>,
    pub frame: Option<ResolvedFrame>,
    /// In a list of nodes it is only known once all are read.
    pub parent: Option<NodeIndex>,
    /// Its bytes in a heap profile, and otherwise its hit count.
    pub own: u64,
}

/// A call between two nodes of a list, by their ids.
pub struct Call {
    pub caller: NodeId,
    pub callee: NodeId,
}

pub struct NodeLine {
    pub node: NodeIndex,
    pub line: i64,
    pub ticks: u64,
}

#[derive(Default)]
pub struct Nodes {
    pub list: IdVec<NodeIndex, ProfileNode>,
    pub calls: Vec<Call>,
    pub lines: Vec<NodeLine>,
    pub have_sizes: bool,
}

/// A node whose closing brace has not come yet. Its id may come after the members that refer to it.
struct OpenNode {
    index: NodeIndex,
    /// A node of the tree form holds its frame's members itself.
    own_frame: Option<CallFrame>,
    parent: Option<NodeId>,
    children: Vec<NodeId>,
}

#[derive(Deserialize)]
struct PositionTicks {
    line: i64,
    #[serde(alias = "hitCount")]
    ticks: u64,
}

enum NodeMember {
    Id,
    CallFrame,
    OfFrame(FrameMember),
    HitCount,
    SelfSize,
    Parent,
    Children,
    Lines,
    Other,
}

impl NodeMember {
    fn named(key: &[u8]) -> Self {
        match key {
            b"id" => Self::Id,
            b"callFrame" => Self::CallFrame,
            b"hitCount" => Self::HitCount,
            b"selfSize" => Self::SelfSize,
            b"parent" => Self::Parent,
            b"children" => Self::Children,
            b"positionTicks" | b"lineTicks" => Self::Lines,
            _ => FrameMember::named(key).map_or(Self::Other, Self::OfFrame),
        }
    }
}

impl Nodes {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Reads a node and those nested in it. After an error, what was read of them is kept.
    pub fn read<R: BufRead>(
        &mut self,
        scanner: &mut Scanner<R>,
        frames: &mut Frames,
    ) -> Result<()> {
        let mut open = Vec::new();
        let result = self.read_nested(scanner, frames, &mut open);
        for node in &mut open {
            self.close(node, frames);
        }
        result
    }

    fn read_nested<R: BufRead>(
        &mut self,
        scanner: &mut Scanner<R>,
        frames: &mut Frames,
        open: &mut Vec<OpenNode>,
    ) -> Result<()> {
        self.open(scanner, open)?;
        while let Some(node) = open.last_mut() {
            scanner.eat(b',')?;
            let child_follows = if scanner.eat(b'}')? {
                self.close(node, frames);
                open.pop();
                !open.is_empty() && scanner.has_more(b']')?
            } else {
                self.read_member(scanner, frames, node)?
            };
            if child_follows {
                self.open(scanner, open)?;
            }
        }
        Ok(())
    }

    fn open<R: BufRead>(
        &mut self,
        scanner: &mut Scanner<R>,
        open: &mut Vec<OpenNode>,
    ) -> Result<()> {
        scanner.expect(b'{')?;
        let parent = open.last().map(|node| node.index);
        let index = self.list.push(ProfileNode {
            parent,
            ..ProfileNode::default()
        });
        open.push(OpenNode {
            index,
            own_frame: None,
            parent: None,
            children: Vec::new(),
        });
        Ok(())
    }

    fn close(&mut self, open: &mut OpenNode, frames: &mut Frames) {
        let node = &mut self.list[open.index];
        if let Some(frame) = open.own_frame.take() {
            node.frame = node.frame.or_else(|| Some(frames.intern(frame, 1)));
        }
        if let Some(id) = node.id {
            self.calls
                .extend(open.parent.map(|caller| Call { caller, callee: id }));
            self.calls.extend(
                open.children
                    .iter()
                    .map(|&callee| Call { caller: id, callee }),
            );
        }
    }

    /// True if it stopped before a nested node.
    fn read_member<R: BufRead>(
        &mut self,
        scanner: &mut Scanner<R>,
        frames: &mut Frames,
        open: &mut OpenNode,
    ) -> Result<bool> {
        let node = &mut self.list[open.index];
        match scanner.key(NodeMember::named)? {
            NodeMember::Id => node.id = Some(read_id(scanner)?),
            NodeMember::CallFrame => node.frame = Some(frames.read(scanner)?),
            NodeMember::OfFrame(member) => open
                .own_frame
                .get_or_insert_default()
                .read_member(member, scanner)?,
            NodeMember::HitCount if !self.have_sizes => node.own = scanner.rounded()?.try_into()?,
            NodeMember::SelfSize => {
                node.own = scanner.rounded()?.try_into()?;
                self.have_sizes = true;
            }
            NodeMember::Parent => open.parent = Some(read_id(scanner)?),
            NodeMember::Children => return read_children(scanner, &mut open.children),
            NodeMember::Lines => {
                let lines: Option<Vec<PositionTicks>> =
                    serde_json::from_slice(scanner.value_text()?)?;
                self.lines.extend(lines.into_iter().flatten().map(
                    |PositionTicks { line, ticks }| NodeLine {
                        node: open.index,
                        line,
                        ticks,
                    },
                ));
            }
            NodeMember::HitCount | NodeMember::Other => scanner.skip_value()?,
        }
        Ok(false)
    }
}

pub fn read_id<R: BufRead>(scanner: &mut Scanner<R>) -> Result<NodeId> {
    Ok(scanner.rounded()?.try_into()?)
}

/// Reads a list of ids, or stops before the first nested node and says so.
fn read_children<R: BufRead>(scanner: &mut Scanner<R>, ids: &mut Vec<NodeId>) -> Result<bool> {
    scanner.expect(b'[')?;
    if scanner.look_ahead()?.starts_with(b"{") {
        return Ok(true);
    }
    let mut has_more = !scanner.eat(b']')?;
    while has_more {
        ids.push(read_id(scanner)?);
        has_more = scanner.has_more(b']')?;
    }
    Ok(false)
}
