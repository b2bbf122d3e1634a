//! Which other expressions have the same object for their value. It follows only what the parser resolves.

use super::node::{SyntaxKind, SyntaxNode, SyntaxRole, Variable};

/// Ends the search in a bundle where a value spreads through thousands of variables.
const MOST_ALIASES: usize = 2000;

/// The expressions, and all that take their value: through a choice, an assignment, a variable or a function's result.
pub fn with_aliases(mut expressions: Vec<SyntaxNode<'_>>) -> Vec<SyntaxNode<'_>> {
    let most = expressions.len() + MOST_ALIASES;
    let mut next = 0;
    while next < expressions.len() && expressions.len() < most {
        for alias in expressions[next]
            .direct_aliases()
            .into_iter()
            .take(MOST_ALIASES)
        {
            if !expressions.contains(&alias) {
                expressions.push(alias);
            }
        }
        next += 1;
    }
    expressions
}

impl<'a> SyntaxNode<'a> {
    fn direct_aliases(self) -> Vec<Self> {
        let Some(parent) = self.parent() else {
            return Vec::new();
        };
        match (self.role(), parent.kind()) {
            (SyntaxRole::Value, SyntaxKind::Choice) => vec![parent],
            (SyntaxRole::Target, SyntaxKind::Assignment | SyntaxKind::AssignmentIfMissing) => {
                vec![parent]
            }
            (SyntaxRole::Value, SyntaxKind::Assignment | SyntaxKind::AssignmentIfMissing) => {
                let variable = parent
                    .child(SyntaxRole::Target)
                    .and_then(SyntaxNode::variable);
                variable
                    .into_iter()
                    .flat_map(Variable::reads)
                    .chain([parent])
                    .collect()
            }
            (SyntaxRole::Value, SyntaxKind::Return) => parent
                .enclosing_function()
                .map(SyntaxNode::calls)
                .unwrap_or_default(),
            (SyntaxRole::Value, SyntaxKind::Arrow) => parent.calls(),
            _ => Vec::new(),
        }
    }

    /// The variable that a function, a class or another value is declared as.
    pub fn declared_as(self) -> Option<Variable<'a>> {
        let is_declaration = matches!(self.kind(), SyntaxKind::Function | SyntaxKind::Class)
            && self.role() != SyntaxRole::Value;
        let holder = if is_declaration {
            self
        } else {
            self.parent_as(SyntaxRole::Value)?
        };
        let name = holder.child(SyntaxRole::Target)?;
        (name.kind() == SyntaxKind::Binding).then(|| name.variable())?
    }

    /// For a function or another value: the name of the variable, the property or the method that it is. Empty if it is none.
    pub fn given_name(self) -> &'a str {
        let holder = self.parent_as(SyntaxRole::Value).unwrap_or(self);
        match holder.kind() {
            SyntaxKind::Property | SyntaxKind::ClassMember { .. } => holder.name(),
            _ => holder
                .child(SyntaxRole::Target)
                .map_or("", SyntaxNode::name),
        }
    }

    /// For a call of a parameter: the function that has the parameter, and its position.
    pub fn called_parameter(self) -> Option<(Self, usize)> {
        let binding = self.child(SyntaxRole::Callee)?.variable()?.declaration()?;
        let function = binding.parent_as(SyntaxRole::Parameter)?;
        let mut parameters = function.children_as(SyntaxRole::Parameter);
        Some((function, parameters.position(|other| other == binding)?))
    }

    pub fn argument(self, position: usize) -> Option<Self> {
        self.children_as(SyntaxRole::Argument).nth(position)
    }

    /// The calls of a function: by its variable, or by `this` if it is a method.
    fn calls(self) -> Vec<Self> {
        let by_variable = self.declared_as().into_iter().flat_map(Variable::reads);
        let callees = by_variable.chain(self.uses_as_method());
        callees
            .filter_map(|callee| callee.parent_as(SyntaxRole::Callee))
            .collect()
    }

    /// What an assignment or a declaration sets this target to.
    pub fn assigned_value(self) -> Option<Self> {
        let assignment = match self.kind() {
            SyntaxKind::Property | SyntaxKind::ClassMember { .. } => self,
            _ => self.parent_as(SyntaxRole::Target)?,
        };
        assignment.child(SyntaxRole::Value)
    }

    /// Whether it is the left side of `=`, `??=` or `||=`.
    pub fn is_assigned(self) -> bool {
        let parent = self.parent_as(SyntaxRole::Target).map(SyntaxNode::kind);
        matches!(
            parent,
            Some(SyntaxKind::Assignment | SyntaxKind::AssignmentIfMissing)
        )
    }

    /// The expressions for one of its properties: `it.name`, or the uses of `name` after `const { name } = it`.
    pub fn property(self, name: &str) -> Vec<Self> {
        if let Some(member) = self.parent_as(SyntaxRole::Object) {
            return Vec::from_iter(member.is_member(name).then_some(member));
        }
        self.destructured(name)
            .into_iter()
            .flat_map(Variable::reads)
            .collect()
    }

    fn destructured(self, name: &str) -> Option<Variable<'a>> {
        let pattern = self
            .parent_as(SyntaxRole::Value)?
            .child(SyntaxRole::Target)?;
        if pattern.kind() != SyntaxKind::ObjectPattern {
            return None;
        }
        let property = pattern
            .children()
            .find(|property| property.kind() == SyntaxKind::Property && property.name() == name)?;
        property.child(SyntaxRole::Target)?.variable()
    }

    pub fn is_member(self, name: &str) -> bool {
        self.kind() == SyntaxKind::Member && self.name() == name
    }

    /// The expression in front of a member's dot.
    pub fn object(self) -> Option<Self> {
        self.child(SyntaxRole::Object)
    }

    /// `it[key]`, which may be any of its properties.
    pub fn computed_property(self) -> Option<Self> {
        self.parent_as(SyntaxRole::Object)
            .filter(|access| access.kind() == SyntaxKind::Index)
    }

    /// `it[key]` or `it.get(key)`
    pub fn entry(self) -> Option<Self> {
        let access = self.parent_as(SyntaxRole::Object)?;
        if access.is_member("get") {
            access.parent_as(SyntaxRole::Callee)
        } else {
            self.computed_property()
        }
    }

    /// The key `name` of an object literal.
    pub fn key(self, name: &str) -> Option<Self> {
        let mut properties = self
            .children()
            .filter(|child| child.kind() == SyntaxKind::Property);
        properties.find(|property| self.kind() == SyntaxKind::Object && property.name() == name)
    }

    /// Whether it makes an object of this class: by a literal, or by `new`.
    pub fn makes(self, class: &str) -> bool {
        match self.kind() {
            SyntaxKind::Array => class == "Array",
            SyntaxKind::Object => class == "Object",
            SyntaxKind::New => self.callee_name() == class,
            _ => false,
        }
    }

    /// For a call or a `new`: the last name of what it calls.
    pub fn callee_name(self) -> &'a str {
        self.child(SyntaxRole::Callee).map_or("", SyntaxNode::name)
    }

    /// The call or `new` that has it for its callee, or for the object of its method.
    pub fn call_on_it(self) -> Option<Self> {
        let method = self
            .parent_as(SyntaxRole::Object)
            .filter(|access| access.kind() == SyntaxKind::Member);
        method.unwrap_or(self).parent_as(SyntaxRole::Callee)
    }

    /// The call that is given it as an argument, or inside an object or array that is written as one.
    pub fn call_given_it(self) -> Option<Self> {
        let mut around = self.with_ancestors().skip_while(|node| {
            let is_in_literal = |parent: Self| {
                matches!(
                    parent.kind(),
                    SyntaxKind::Property | SyntaxKind::Object | SyntaxKind::Array
                )
            };
            node.parent_as(SyntaxRole::Value).is_some_and(is_in_literal)
        });
        around.next()?.parent_as(SyntaxRole::Argument)
    }

    /// For a function: the calls that are given it, by its name or bound, where it is not written in one.
    pub fn calls_given_function(self) -> Vec<Self> {
        if let Some(call) = self.call_given_it() {
            return vec![call];
        }
        let by_variable = self.declared_as().into_iter().flat_map(Variable::reads);
        let references = by_variable.chain(self.uses_as_method());
        let bound_or_not = references.map(|reference| {
            let call = reference.call_on_it();
            call.filter(|call| call.callee_name() == "bind")
                .unwrap_or(reference)
        });
        let values = with_aliases(bound_or_not.collect());
        values
            .into_iter()
            .filter_map(SyntaxNode::call_given_it)
            .collect()
    }

    /// Whether it is set to something other than `null` or `undefined`.
    pub fn is_assigned_an_object(self) -> bool {
        self.is_assigned()
            && self
                .assigned_value()
                .is_some_and(|value| value.kind() != SyntaxKind::Nothing)
    }

    /// Whether the call or the assignment that it is a part of has this name anywhere in it.
    pub fn is_used_with(self, name: &str) -> bool {
        let mut around = self.with_ancestors().skip(1);
        let operation = around.find(|node| {
            matches!(
                node.kind(),
                SyntaxKind::Call
                    | SyntaxKind::Assignment
                    | SyntaxKind::AssignmentIfMissing
                    | SyntaxKind::Append
            ) && node.role() != SyntaxRole::Object
        });
        operation.is_some_and(|operation| operation.descendants().any(|inner| inner.name() == name))
    }

    /// The text of a call's first argument, if that is a string.
    pub fn first_argument_text(self) -> Option<&'a str> {
        let first = self.child(SyntaxRole::Argument)?;
        (first.kind() == SyntaxKind::String).then(|| first.name())
    }

    /// For an argument: the uses of the parameter that takes it, if the function is in this script.
    pub(super) fn uses_as_parameter(self) -> Option<Vec<Self>> {
        let call = self.parent_as(SyntaxRole::Argument)?;
        let mut earlier = call
            .children_as(SyntaxRole::Argument)
            .take_while(|&argument| argument != self);
        let position = earlier.try_fold(0, |count, argument| {
            (argument.kind() != SyntaxKind::Spread).then_some(count + 1)
        })?;
        let callee = call.child(SyntaxRole::Callee)?;
        let function = match callee.variable() {
            Some(variable) => variable.initial_value()?,
            None => callee.method_of_this()?,
        };
        let parameter = function.children_as(SyntaxRole::Parameter).nth(position)?;
        // One with a default value is inside its placeholder.
        let name = parameter.variable().or_else(|| {
            parameter
                .children()
                .next()
                .filter(|first| first.bytes().start == parameter.bytes().start)?
                .variable()
        });
        Some(with_aliases(name?.reads().collect()))
    }
}
