//! The constructs of a parsed script, its variables, and the ways from one to another.

use std::ops::Range;

use super::ParsedScript;
use crate::base::{Id, define_id};
use crate::source::Location;

define_id!(NodeIndex);
define_id!(VariableIndex);

/// The constructs that some question is about. All others are left out, and what is in them has the role `Inside`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SyntaxKind {
    Program,
    Function,
    Arrow,
    Class,
    /// A field or a method of a class.
    ClassMember {
        is_static: bool,
    },
    Loop,
    /// `for (key in object)`
    KeyLoop,
    /// A reference to a variable or a global.
    Name,
    /// The name in a declaration.
    Binding,
    This,
    /// `object.name`, `object.#name` or `object['name']`
    Member,
    /// `object[key]`
    Index,
    Call,
    New,
    /// `=`, in an expression or a declaration.
    Assignment,
    /// `??=` or `||=`
    AssignmentIfMissing,
    /// `+=`
    Append,
    /// `a || b`, `a ?? b` or `test ? a : b`, whose value is that of a branch.
    Choice,
    /// `a + b`, or a template.
    Concatenation,
    Array,
    Object,
    /// Of an object literal, or of a pattern that takes an object apart.
    Property,
    ObjectPattern,
    Spread,
    Return,
    Delete,
    InstanceOf,
    String,
    /// A literal that is an argument or an element.
    Number,
    /// `null` or `undefined`
    Nothing,
    /// `import … from 'name'`, `export … from 'name'` or `import('name')`
    Import,
    /// Any other argument, parameter or element, so that those can be counted.
    Other,
}

/// What a construct is to the one around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SyntaxRole {
    /// Of a member or an index.
    Object,
    Callee,
    Argument,
    Parameter,
    /// The left side of an assignment, or what `delete` removes.
    Target,
    /// The right side of an assignment, a branch of a choice, an element, or what is returned or spread.
    Value,
    /// Of a loop.
    Body,
    Inside,
}

#[derive(Clone)]
pub(super) struct Construct {
    pub kind: SyntaxKind,
    pub role: SyntaxRole,
    pub parent: Option<NodeIndex>,
    /// The index after the last node inside it.
    pub end: u32,
    pub bytes: Range<u32>,
    /// Its name or its string, without quotes. For a function, the empty range where its parameters start.
    pub name: Range<u32>,
    pub variable: Option<VariableIndex>,
}

pub(super) struct Declared {
    pub binding: Option<NodeIndex>,
    /// Where its name means it.
    pub scope: Range<u32>,
}

/// One construct of a script.
#[derive(Clone, Copy)]
pub struct SyntaxNode<'a> {
    script: &'a ParsedScript,
    index: NodeIndex,
}

#[derive(Clone, Copy)]
pub struct Variable<'a> {
    script: &'a ParsedScript,
    index: VariableIndex,
}

impl PartialEq for SyntaxNode<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.script, other.script) && self.index == other.index
    }
}

impl PartialEq for Variable<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.script, other.script) && self.index == other.index
    }
}

impl<'a> SyntaxNode<'a> {
    pub(super) fn new(script: &'a ParsedScript, index: NodeIndex) -> Self {
        Self { script, index }
    }

    fn construct(self) -> &'a Construct {
        &self.script.nodes[self.index]
    }

    fn at(self, index: usize) -> Self {
        Self::new(self.script, NodeIndex::at(index))
    }

    pub(super) fn kind(self) -> SyntaxKind {
        self.construct().kind
    }

    pub(super) fn role(self) -> SyntaxRole {
        self.construct().role
    }

    pub(super) fn bytes(self) -> Range<usize> {
        let bytes = &self.construct().bytes;
        bytes.start as usize..bytes.end as usize
    }

    /// Of a variable, a property or an imported module, or the text of a string or a number. Empty for any other construct.
    pub fn name(self) -> &'a str {
        let name = &self.construct().name;
        let text = self.script.text.whole();
        text.get(name.start as usize..name.end as usize)
            .unwrap_or_default()
    }

    /// In the text that ran. A member is at its name and a call at that of its callee, where V8 has them too.
    pub fn location(self) -> Location {
        let named = match self.kind() {
            SyntaxKind::Call => self.child(SyntaxRole::Callee).unwrap_or(self),
            _ => self,
        };
        let construct = named.construct();
        let offset = match named.kind() {
            SyntaxKind::Member | SyntaxKind::ClassMember { .. } if !construct.name.is_empty() => {
                construct.name.start
            }
            _ => construct.bytes.start,
        };
        self.location_at(offset)
    }

    /// For a function: where V8 has its start.
    pub fn start_of_function(self) -> Location {
        self.location_at(self.offset_of_start())
    }

    pub(super) fn offset_of_start(self) -> u32 {
        let construct = self.construct();
        match self.kind() {
            SyntaxKind::Arrow => construct.bytes.start,
            _ => construct.name.start,
        }
    }

    fn location_at(self, offset: u32) -> Location {
        let (line, column) = self.script.text.position_at(offset as usize);
        Location::new(Some(self.script.script.clone()), line.into(), column.into())
    }

    pub fn root(self) -> Self {
        self.script.root()
    }

    pub(super) fn parent(self) -> Option<Self> {
        Some(Self::new(self.script, self.construct().parent?))
    }

    /// The parent, if this node has that role in it.
    pub(super) fn parent_as(self, role: SyntaxRole) -> Option<Self> {
        if self.role() == role {
            self.parent()
        } else {
            None
        }
    }

    /// The node and those around it, innermost first.
    pub fn with_ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let end = self.construct().end as usize;
        let inside = move |index: usize| (index < end).then(|| self.at(index));
        std::iter::successors(inside(self.index.index() + 1), move |child| {
            inside(child.construct().end as usize)
        })
    }

    pub(super) fn children_as(self, role: SyntaxRole) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.role() == role)
    }

    pub(super) fn child(self, role: SyntaxRole) -> Option<Self> {
        self.children_as(role).next()
    }

    /// At any depth, in the order of the text.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index.index() + 1..self.construct().end as usize).map(move |index| self.at(index))
    }

    /// What is in it, but for the code of the functions that are written there.
    pub fn own_code(self) -> impl Iterator<Item = Self> {
        let end = self.construct().end as usize;
        let inside = move |index: usize| (index < end).then(|| self.at(index));
        std::iter::successors(inside(self.index.index() + 1), move |node| {
            inside(if node.is_function() {
                node.construct().end as usize
            } else {
                node.index.index() + 1
            })
        })
    }

    pub fn with_own_parts(self) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain(self.own_code())
    }

    pub fn script(self) -> &'a ParsedScript {
        self.script
    }

    /// Whether it reads or sets a variable or a named property.
    pub fn is_reference(self) -> bool {
        matches!(self.kind(), SyntaxKind::Name | SyntaxKind::Member)
    }

    pub fn contains(self, other: Self) -> bool {
        let inside = self.index.index()..self.construct().end as usize;
        std::ptr::eq(self.script, other.script) && inside.contains(&other.index.index())
    }

    pub fn is_function(self) -> bool {
        matches!(self.kind(), SyntaxKind::Function | SyntaxKind::Arrow)
    }

    pub fn is_call(self) -> bool {
        self.kind() == SyntaxKind::Call
    }

    pub fn is_class(self) -> bool {
        self.kind() == SyntaxKind::Class
    }

    pub(super) fn starts_at(self, offset: usize) -> bool {
        let is_arrow_start = self.kind() == SyntaxKind::Arrow && self.bytes().start == offset;
        is_arrow_start || self.construct().name.start as usize == offset
    }

    /// The function that it is written in.
    pub fn enclosing_function(self) -> Option<Self> {
        self.parent()?
            .with_ancestors()
            .find(|node| node.is_function())
    }

    /// Whether it is in no function and no loop.
    pub fn runs_once(self) -> bool {
        let repeats = |node: Self| {
            node.is_function()
                || matches!(
                    node.kind(),
                    SyntaxKind::Loop
                        | SyntaxKind::KeyLoop
                        | SyntaxKind::ClassMember { is_static: false }
                )
        };
        !self.with_ancestors().skip(1).any(repeats)
    }

    /// What a name refers to, or declares. `None` for a global.
    pub fn variable(self) -> Option<Variable<'a>> {
        Some(Variable {
            script: self.script,
            index: self.construct().variable?,
        })
    }

    pub fn is_global(self, name: &str) -> bool {
        self.kind() == SyntaxKind::Name && self.name() == name && self.variable().is_none()
    }

    /// The variables of this name that code around the node can see, innermost first. A function's own are left out.
    pub fn visible_variables(self, name: &str) -> Vec<Variable<'a>> {
        let own = &self.construct().bytes;
        let is_program = self.kind() == SyntaxKind::Program;
        let is_around = |scope: &Range<u32>| {
            scope.start <= own.start && own.end <= scope.end && (scope != own || is_program)
        };
        let script = self.script;
        let mut visible: Vec<_> = (script.variables.entries())
            .filter(|(_, declared)| is_around(&declared.scope))
            .map(|(index, _)| Variable { script, index })
            .filter(|variable| {
                variable
                    .declaration()
                    .is_some_and(|binding| binding.name() == name)
            })
            .collect();
        visible.sort_by_key(|variable| script.variables[variable.index].scope.len());
        visible
    }
}

impl<'a> Variable<'a> {
    /// Its name, where it is first declared.
    pub fn declaration(self) -> Option<SyntaxNode<'a>> {
        let binding = self.script.variables[self.index].binding?;
        Some(SyntaxNode::new(self.script, binding))
    }

    /// The names that read or set it.
    pub fn uses(self) -> impl Iterator<Item = SyntaxNode<'a>> {
        let references = self.script.references.get(self.index.index());
        references
            .iter()
            .map(move |&index| SyntaxNode::new(self.script, index))
    }

    /// The uses that go to its value. Assigning to a variable changes no object.
    pub fn reads(self) -> impl Iterator<Item = SyntaxNode<'a>> {
        self.uses().filter(|name| name.role() != SyntaxRole::Target)
    }

    /// The function, class or other value that its declaration gives it.
    pub fn initial_value(self) -> Option<SyntaxNode<'a>> {
        let binding = self.declaration()?;
        let parent = binding.parent()?;
        match (binding.role(), parent.kind()) {
            (SyntaxRole::Target, SyntaxKind::Function | SyntaxKind::Class) => Some(parent),
            _ => binding.assigned_value(),
        }
    }
}
