//! What runs at a position that V8 has logged.

use super::ParsedScript;
use super::node::{SyntaxKind, SyntaxNode, SyntaxRole};
use crate::source::Location;

/// Longer chains of names say nothing more.
const MOST_NAMES_IN_PATH: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    Call(NameChain),
    Construct(NameChain),
    Read(NameChain),
    Delete,
    InstanceOf,
    /// The head of `for (key in object)`.
    KeyLoop,
    /// `{ ...object }`
    ObjectSpread,
    /// `[...list]`
    ArraySpread,
}

/// The names that lead to what is called or read: `JSON.parse`, or `format` alone for `make().format`.
#[derive(Clone, Debug, PartialEq)]
pub struct NameChain {
    names: Vec<String>,
    /// The first name is no variable of the parsed code.
    starts_at_global: bool,
}

impl NameChain {
    /// Whether it starts with these names, of which the first is a global.
    pub fn starts_with(&self, names: &[&str]) -> bool {
        self.starts_at_global
            && self.names.len() >= names.len()
            && self.names.iter().zip(names).all(|(own, name)| own == name)
    }

    pub fn last(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    pub fn text(&self) -> String {
        self.names.join(".")
    }

    fn to(end: SyntaxNode) -> Self {
        let links = std::iter::successors(Some(end), |link| link.object());
        let mut named: Vec<_> = links
            .take_while(|link| matches!(link.kind(), SyntaxKind::Name | SyntaxKind::Member))
            .take(MOST_NAMES_IN_PATH)
            .collect();
        named.reverse();
        Self {
            starts_at_global: named
                .first()
                .is_some_and(|first| first.is_global(first.name())),
            names: named.iter().map(|link| link.name().to_owned()).collect(),
        }
    }
}

impl ParsedScript {
    /// The operation at the place, and then those that work directly on its result: at `JSON` in `JSON.parse(text)`,
    /// reading `JSON.parse` and calling it. V8 gives the first operation of a statement that statement's position.
    pub fn operations_at(&self, location: &Location) -> Vec<Operation> {
        let Some(mut node) = self.node_at(location) else {
            return Vec::new();
        };
        if node.kind() == SyntaxKind::Return {
            node = node.child(SyntaxRole::Value).unwrap_or(node);
        }
        let outward = std::iter::successors(Some(node), |node| node.consumer());
        outward.filter_map(SyntaxNode::operation).collect()
    }
}

impl SyntaxNode<'_> {
    /// The construct that works on this one's value next, where V8 may give both one position.
    fn consumer(self) -> Option<Self> {
        let parent = self.parent()?;
        let is_operand = match parent.kind() {
            SyntaxKind::Member | SyntaxKind::Index => self.role() == SyntaxRole::Object,
            SyntaxKind::Call | SyntaxKind::New => self.role() == SyntaxRole::Callee,
            SyntaxKind::Delete | SyntaxKind::InstanceOf | SyntaxKind::Spread => true,
            SyntaxKind::Object => self.kind() == SyntaxKind::Spread,
            SyntaxKind::Array => true,
            SyntaxKind::KeyLoop => self.role() != SyntaxRole::Body,
            SyntaxKind::Assignment => self.kind() == SyntaxKind::Binding,
            _ => false,
        };
        // What follows a call is an operation of its own, with its own position.
        let has_own_position = matches!(self.kind(), SyntaxKind::Call | SyntaxKind::New)
            && parent.kind() != SyntaxKind::KeyLoop;
        (is_operand && !has_own_position).then_some(parent)
    }

    fn operation(self) -> Option<Operation> {
        Some(match self.kind() {
            SyntaxKind::Call => Operation::Call(NameChain::to(self.child(SyntaxRole::Callee)?)),
            SyntaxKind::New => Operation::Construct(NameChain::to(self.child(SyntaxRole::Callee)?)),
            SyntaxKind::Member => Operation::Read(NameChain::to(self)),
            SyntaxKind::Delete => Operation::Delete,
            SyntaxKind::InstanceOf => Operation::InstanceOf,
            SyntaxKind::KeyLoop => Operation::KeyLoop,
            SyntaxKind::Object
                if self
                    .children()
                    .any(|child| child.kind() == SyntaxKind::Spread) =>
            {
                Operation::ObjectSpread
            }
            SyntaxKind::Array
                if self
                    .children()
                    .any(|child| child.kind() == SyntaxKind::Spread) =>
            {
                Operation::ArraySpread
            }
            _ => return None,
        })
    }
}
