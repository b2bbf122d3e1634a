//! Whose `this` an expression means, and where a class sets and uses a property.

use super::node::{SyntaxKind, SyntaxNode, SyntaxRole};

/// What the text says about the object that `this` is.
#[derive(Clone, Copy, PartialEq)]
enum Receiver<'a> {
    /// An instance of a class, or of the function whose `prototype` has the method.
    InstanceOf(SyntaxNode<'a>),
    /// The class itself, in a static member.
    Class(SyntaxNode<'a>),
    /// The object literal that has the method.
    Literal(SyntaxNode<'a>),
    /// Whatever this function is called with.
    CallerOf(SyntaxNode<'a>),
    Unknown,
}

impl<'a> SyntaxNode<'a> {
    /// For a constructor: its class, or itself if it is a plain function.
    pub(super) fn class_of_constructor(self) -> Self {
        let member = self
            .parent_as(SyntaxRole::Value)
            .filter(|member| member.is_class_member());
        member.and_then(SyntaxNode::parent).unwrap_or(self)
    }

    /// For a class or a constructor function: `this.name` in its methods, and in helpers beside it that an instance may
    /// be given to as `this`.
    pub fn instance_uses(self, name: &str) -> Vec<Self> {
        let file = self.location().original().script;
        self.root()
            .members_of_this(name, |member, receiver| match receiver {
                Receiver::InstanceOf(class) => class == self,
                Receiver::CallerOf(function) if function == self => true,
                Receiver::CallerOf(function) => {
                    !function.is_constructor_function()
                        && member.location().original().script == file
                }
                Receiver::Literal(literal) => {
                    !self.is_class()
                        && literal.role() == SyntaxRole::Argument
                        && member.location().original().script == file
                }
                Receiver::Class(_) | Receiver::Unknown => false,
            })
    }

    /// For a class or a constructor function: where it gives its instances the property. That is in the constructor, as
    /// a field or, failing those, in a method.
    pub fn instance_declaration(self, name: &str) -> Option<Self> {
        let mut assigned = self.members_of_this(name, |member, receiver| {
            member.is_assigned()
                && [Receiver::InstanceOf(self), Receiver::CallerOf(self)].contains(&receiver)
        });
        let constructor = self.class_member("constructor", false).unwrap_or(self);
        assigned.sort_by_key(|&member| !constructor.contains(member));
        let first = assigned.first().copied();
        match (first, self.class_member(name, false)) {
            (Some(member), _) if constructor != self && constructor.contains(member) => first,
            (_, field) => field.or(first),
        }
    }

    /// For a class or a function: its static field, or the first `Name.name =`. Also returns the property's uses.
    pub fn static_property(self, name: &str) -> Option<(Self, Vec<Self>)> {
        let by_name = self
            .declared_as()
            .into_iter()
            .flat_map(|variable| variable.reads());
        let mut uses: Vec<_> = by_name.flat_map(|class| class.property(name)).collect();
        uses.extend(self.members_of_this(name, |_, receiver| receiver == Receiver::Class(self)));
        let assigned = uses.iter().copied().find(|member| member.is_assigned());
        Some((self.class_member(name, true).or(assigned)?, uses))
    }

    /// For an object literal: `this.name` in its methods.
    pub fn literal_uses(self, name: &str) -> Vec<Self> {
        self.members_of_this(name, |_, receiver| receiver == Receiver::Literal(self))
    }

    /// Whether it is `this`, or a variable that starts as `this`.
    pub fn means_this(self) -> bool {
        self.as_this().is_some()
    }

    /// For `this.name`: the function of that method.
    pub(super) fn method_of_this(self) -> Option<Self> {
        let method = match self.object()?.as_this()?.receiver() {
            Receiver::InstanceOf(class) => class.class_member(self.name(), false),
            Receiver::Class(class) => class.class_member(self.name(), true),
            Receiver::Literal(literal) => literal.key(self.name()),
            Receiver::CallerOf(_) | Receiver::Unknown => None,
        };
        method?.child(SyntaxRole::Value)
    }

    /// For the function of a method: each `this.name` in its class or literal that means it.
    pub(super) fn uses_as_method(self) -> Vec<Self> {
        let Some((member, owner)) = self
            .parent_as(SyntaxRole::Value)
            .and_then(|member| Some((member, member.parent()?)))
        else {
            return Vec::new();
        };
        if member.name().is_empty() {
            return Vec::new();
        }
        owner.members_of_this(member.name(), |used, _| used.method_of_this() == Some(self))
    }

    fn is_class_member(self) -> bool {
        matches!(self.kind(), SyntaxKind::ClassMember { .. })
    }

    fn class_member(self, name: &str, is_static: bool) -> Option<Self> {
        let mut members = self.children();
        members.find(|member| {
            member.kind() == SyntaxKind::ClassMember { is_static } && member.name() == name
        })
    }

    /// Whether the script makes objects with it, or gives it a prototype.
    fn is_constructor_function(self) -> bool {
        let mut uses = self
            .declared_as()
            .into_iter()
            .flat_map(|variable| variable.reads());
        uses.any(|name| {
            let is_constructed =
                name.parent_as(SyntaxRole::Callee).map(SyntaxNode::kind) == Some(SyntaxKind::New);
            is_constructed || !name.property("prototype").is_empty()
        })
    }

    fn members_of_this(
        self,
        name: &str,
        is_wanted: impl Fn(Self, Receiver<'a>) -> bool,
    ) -> Vec<Self> {
        let namesakes = self.descendants().filter(|member| member.is_member(name));
        namesakes
            .filter(|&member| {
                let this = member.object().and_then(SyntaxNode::as_this);
                this.is_some_and(|this| is_wanted(member, this.receiver()))
            })
            .collect()
    }

    fn as_this(self) -> Option<Self> {
        let value = self
            .variable()
            .and_then(|variable| variable.initial_value());
        Some(value.unwrap_or(self)).filter(|value| value.kind() == SyntaxKind::This)
    }

    /// For a `this`. An arrow has none of its own.
    fn receiver(self) -> Receiver<'a> {
        let mut around = self.with_ancestors();
        let Some(binder) =
            around.find(|node| node.kind() == SyntaxKind::Function || node.is_class_member())
        else {
            return Receiver::Unknown;
        };
        let holder = if binder.is_class_member() {
            Some(binder)
        } else {
            binder.parent_as(SyntaxRole::Value)
        };
        let owner = holder.and_then(SyntaxNode::parent);
        match (holder.map(SyntaxNode::kind), owner) {
            (Some(SyntaxKind::ClassMember { is_static: false }), Some(class)) => {
                Receiver::InstanceOf(class)
            }
            (Some(SyntaxKind::ClassMember { is_static: true }), Some(class)) => {
                Receiver::Class(class)
            }
            (Some(SyntaxKind::Property), Some(literal)) => {
                let constructor = literal
                    .assigned_to()
                    .and_then(SyntaxNode::owner_of_prototype);
                constructor.map_or(Receiver::Literal(literal), Receiver::InstanceOf)
            }
            _ => {
                let prototype = binder.assigned_to().and_then(SyntaxNode::object);
                let constructor = prototype.and_then(SyntaxNode::owner_of_prototype);
                constructor.map_or(Receiver::CallerOf(binder), Receiver::InstanceOf)
            }
        }
    }

    fn assigned_to(self) -> Option<Self> {
        self.parent_as(SyntaxRole::Value)?.child(SyntaxRole::Target)
    }

    /// For `Name.prototype`, or a variable that starts as that: the function or class `Name`.
    fn owner_of_prototype(self) -> Option<Self> {
        let value = self
            .variable()
            .and_then(|variable| variable.initial_value());
        let prototype = Some(value.unwrap_or(self)).filter(|value| value.is_member("prototype"))?;
        prototype.object()?.variable()?.initial_value()
    }
}
