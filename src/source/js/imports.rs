//! Which modules a script loads, and under which names.

use super::ParsedScript;
use super::node::{SyntaxKind, SyntaxNode, SyntaxRole, Variable};
use crate::source::Location;

/// An `import`, or a call of `require`.
#[derive(Clone, Copy)]
pub struct Import<'a> {
    /// As it is written, such as `ajv/dist/2020` or `./orders.js`.
    pub module: &'a str,
    node: SyntaxNode<'a>,
}

impl ParsedScript {
    pub fn imports(&self) -> impl Iterator<Item = Import<'_>> {
        self.root().descendants().filter_map(SyntaxNode::as_import)
    }
}

impl<'a> Import<'a> {
    pub fn location(self) -> Location {
        self.node.location()
    }

    /// The variables that it declares, or that are set to it or to a part of it.
    pub fn variables(self) -> Vec<Variable<'a>> {
        let names = match self.node.declaration_around() {
            Some(declaration) => declaration.child(SyntaxRole::Target),
            None => Some(self.node),
        };
        let all = names
            .into_iter()
            .flat_map(|names| std::iter::once(names).chain(names.descendants()));
        all.filter(|name| name.kind() == SyntaxKind::Binding)
            .filter_map(SyntaxNode::variable)
            .collect()
    }
}

impl<'a> SyntaxNode<'a> {
    /// For a function: its own calls of what the script imports from the wanted modules.
    pub fn calls_into(self, is_wanted: impl Fn(&str) -> bool) -> Vec<Self> {
        let imports = self
            .script()
            .imports()
            .filter(|import| is_wanted(import.module));
        let uses = imports
            .flat_map(Import::variables)
            .flat_map(Variable::reads);
        let is_own = |call: &Self| call.enclosing_function().unwrap_or(self.root()) == self;
        uses.filter_map(Self::call_on_it).filter(is_own).collect()
    }

    fn as_import(self) -> Option<Import<'a>> {
        let is_require =
            |callee: Self| callee.kind() == SyntaxKind::Name && callee.name() == "require";
        let module = match self.kind() {
            SyntaxKind::Import => self.name(),
            SyntaxKind::Call if self.child(SyntaxRole::Callee).is_some_and(is_require) => {
                self.first_argument_text()?
            }
            _ => return None,
        };
        Some(Import { module, node: self })
    }

    /// The assignment whose value is this import, a property of it, or what a compiler's helper makes of it, as in
    /// `__toESM(require('a'))`.
    fn declaration_around(self) -> Option<Self> {
        let is_helper =
            |call: Self| call.kind() == SyntaxKind::Call && call.callee_name().starts_with('_');
        let mut around = self.with_ancestors().skip_while(|node| {
            node.role() == SyntaxRole::Object
                || node.parent_as(SyntaxRole::Argument).is_some_and(is_helper)
        });
        let assignment = around.next()?.parent_as(SyntaxRole::Value)?;
        (assignment.kind() == SyntaxKind::Assignment).then_some(assignment)
    }
}

impl Variable<'_> {
    /// Whether its declaration only gives a name to something of another module's.
    pub fn is_import(self) -> bool {
        let mut around = self
            .declaration()
            .into_iter()
            .flat_map(SyntaxNode::with_ancestors);
        let declaration = around.find(|node| {
            matches!(node.kind(), SyntaxKind::Import | SyntaxKind::Assignment)
                || node.is_function()
                || node.is_class()
        });
        declaration.is_some_and(|declaration| {
            let mut inside = std::iter::once(declaration).chain(declaration.descendants());
            declaration.kind() == SyntaxKind::Import
                || inside.any(|node| {
                    node.as_import().is_some() && node.declaration_around() == Some(declaration)
                })
        })
    }
}
