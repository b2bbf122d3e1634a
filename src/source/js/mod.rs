//! What a script's code means, as a parser tells it. This is the only folder that names the parser, oxc.
//!
//! The parser's tree is dropped at once. What stays is one flat table of the constructs that our questions are about,
//! and a table of variables. The other files ask those questions of a [`SyntaxNode`]:
//!
//! - `flow`: which other expressions have the same object for their value
//! - `effect`: what an access does to its target
//! - `classes`: whose `this` it is, and where a class sets a property
//! - `imports`: which modules a script loads, and under which names
//! - `operation`: what runs at a position that V8 has logged
//! - `searches`: which calls walk a list

mod classes;
mod effect;
mod flow;
mod imports;
mod limits;
mod lowering;
mod node;
mod operation;
mod parsing;
mod searches;
#[cfg(test)]
mod tests;

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

pub use self::effect::AccessEffect;
pub use self::flow::with_aliases;
pub use self::limits::{MOST_BYTES, ParseFailure};
use self::node::{Construct, Declared, NodeIndex, SyntaxKind, VariableIndex};
pub use self::node::{SyntaxNode, Variable};
pub use self::operation::Operation;
pub use self::searches::ListSearch;
use super::{Location, Script, SourceText};
use crate::base::{Buckets, HashSet, Id, IdVec};

/// Invariants: a node comes before the nodes inside it, which follow it in one run. The first is the whole program.
/// Offsets are bytes of `text`, also where only one function of it was parsed.
pub struct ParsedScript {
    script: Script,
    text: Arc<SourceText>,
    nodes: IdVec<NodeIndex, Construct>,
    variables: IdVec<VariableIndex, Declared>,
    /// For each variable, the names that refer to it.
    references: Buckets<NodeIndex>,
}

impl ParsedScript {
    pub fn of_script(script: Script, text: Arc<SourceText>) -> Result<Self, ParseFailure> {
        let tables = parsing::parse_script(text.whole(), script.name())?;
        Ok(Self::new(script, text, tables))
    }

    /// For one function, whose text runs from its parameters to its end. A name from outside it counts as a global.
    pub fn of_function(
        script: Script,
        text: Arc<SourceText>,
        bytes: Range<usize>,
    ) -> Result<Self, ParseFailure> {
        let tables = parsing::parse_function(text.whole(), bytes)?;
        Ok(Self::new(script, text, tables))
    }

    fn new(script: Script, text: Arc<SourceText>, tables: lowering::ScriptTables) -> Self {
        let names = tables
            .nodes
            .entries()
            .filter(|(_, node)| node.kind == SyntaxKind::Name);
        let references = names.filter_map(|(index, node)| Some((node.variable?.index(), index)));
        Self {
            references: Buckets::new(tables.variables.len(), references),
            script,
            text,
            nodes: tables.nodes,
            variables: tables.variables,
        }
    }

    /// The whole program.
    pub fn root(&self) -> SyntaxNode<'_> {
        SyntaxNode::new(self, NodeIndex::at(0))
    }

    /// The innermost construct that holds the place.
    pub fn node_at(&self, location: &Location) -> Option<SyntaxNode<'_>> {
        let offset = self.offset_of(location)?;
        let inward = std::iter::successors(Some(self.root()), |node| {
            node.children()
                .find(|child| child.bytes().contains(&offset))
        });
        inward.last()
    }

    /// The function or class that V8 starts there: a function at its parameters, an arrow and a class at their first
    /// word, and the code of a class's fields somewhere in that class. A module's own function is the whole program.
    pub fn function_at(&self, start: &Location) -> Option<SyntaxNode<'_>> {
        if start.is_start_of_script() {
            return Some(self.root());
        }
        let offset = self.offset_of(start)?;
        let mut around = self.node_at(start)?.with_ancestors();
        let nearest = around.find(|node| node.is_function() || node.is_class())?;
        (nearest.is_class() || nearest.starts_at(offset)).then_some(nearest)
    }

    /// The class, or the plain function, whose constructor V8 starts there.
    pub fn class_at(&self, constructor: &Location) -> Option<SyntaxNode<'_>> {
        let mut around = self.node_at(constructor)?.with_ancestors();
        let nearest = around.find(|node| node.is_function() || node.is_class())?;
        Some(nearest.class_of_constructor())
    }

    pub fn lines_of_function(&self, start: &Location) -> Option<RangeInclusive<u32>> {
        let function = self.function_at(start).filter(|node| node.is_function())?;
        Some(start.line()?..=self.text.line_at(function.bytes().end.checked_sub(1)?))
    }

    /// The lines on which V8 starts some function.
    pub fn first_lines_of_functions(&self) -> HashSet<u32> {
        let functions = self.root().descendants().filter(|node| node.is_function());
        functions
            .map(|function| self.text.line_at(function.offset_of_start() as usize))
            .collect()
    }

    fn offset_of(&self, location: &Location) -> Option<usize> {
        self.text.offset_of(location.line()?, location.column()?)
    }
}
