//! What an access does to the object that it reaches.
//!
//! Methods are known only where the language or the platform defines them: those of arrays, maps, sets, DOM nodes,
//! emitters and promises. Any other method is merely called, whatever its name suggests.

use super::node::{SyntaxKind, SyntaxNode, SyntaxRole};

/// How many helpers deep an argument is followed.
const MOST_HELPERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AccessEffect<'a> {
    /// An entry, a property, a piece of a string, or a link in front of a chain.
    Adds,
    Removes,
    Reorders,
    /// A listener, for the event that the call names, if it spells that out.
    Listens(Option<&'a str>),
    /// For a promise.
    Waits,
    /// The variable or property gets another object.
    Replaces,
    /// It is an argument of a function that does nothing known to it.
    PassesOn,
    Reads,
}

impl<'a> SyntaxNode<'a> {
    /// An argument has the effect that the function has on its parameter, if the parser finds that function.
    pub fn effect(self) -> AccessEffect<'a> {
        self.effect_within(MOST_HELPERS)
    }

    fn effect_within(self, helpers: usize) -> AccessEffect<'a> {
        let Some(parent) = self.parent() else {
            return AccessEffect::Reads;
        };
        match (self.role(), parent.kind()) {
            (SyntaxRole::Object, SyntaxKind::Member) if parent.role() == SyntaxRole::Callee => {
                parent
                    .parent()
                    .map_or(AccessEffect::Reads, SyntaxNode::effect_of_method)
            }
            (SyntaxRole::Object, _) => parent.effect_on_its_object(),
            (SyntaxRole::Target, SyntaxKind::Append) => AccessEffect::Adds,
            (SyntaxRole::Target, SyntaxKind::Assignment) if self.is_extended_by(parent) => {
                AccessEffect::Adds
            }
            (SyntaxRole::Target, _) => AccessEffect::Replaces,
            (SyntaxRole::Argument, _) => self.effect_as_argument(parent, helpers),
            (SyntaxRole::Value, SyntaxKind::Array)
                if parent
                    .parent_as(SyntaxRole::Argument)
                    .is_some_and(SyntaxNode::is_race) =>
            {
                AccessEffect::Waits
            }
            _ => AccessEffect::Reads,
        }
    }

    /// As in `[...it, item]`, wherever that array goes.
    pub fn is_spread_with_more(self) -> bool {
        let spread = self
            .parent_as(SyntaxRole::Value)
            .filter(|parent| parent.kind() == SyntaxKind::Spread);
        let array = spread
            .and_then(SyntaxNode::parent)
            .filter(|whole| whole.kind() == SyntaxKind::Array);
        array.is_some_and(|array| array.children().count() > 1)
    }

    /// Whether the function around it takes a part of a buffer, which shares the whole one's memory.
    pub fn is_near_a_slice(self) -> bool {
        let mut code = self
            .enclosing_function()
            .unwrap_or(self.root())
            .descendants();
        code.any(|node| matches!(node.callee_name(), "subarray" | "slice"))
    }

    /// For a call: what it does to the object whose method it calls.
    pub fn effect_of_method(self) -> AccessEffect<'a> {
        self.effect_of_method_named(self.callee_name(), 0)
    }

    /// The method gets the call's arguments but for the first `skipped`.
    fn effect_of_method_named(self, method: &str, skipped: usize) -> AccessEffect<'a> {
        match method {
            "push" | "unshift" | "set" | "add" | "append" | "appendChild" | "prepend" => {
                AccessEffect::Adds
            }
            "splice" if self.only_inserts(skipped) => AccessEffect::Adds,
            "pop" | "shift" | "splice" | "delete" | "clear" | "removeChild" => {
                AccessEffect::Removes
            }
            "off" | "removeListener" | "removeAllListeners" | "removeEventListener" => {
                AccessEffect::Removes
            }
            "sort" | "reverse" => AccessEffect::Reorders,
            "on"
            | "once"
            | "addListener"
            | "addEventListener"
            | "prependListener"
            | "prependOnceListener" => AccessEffect::Listens(self.first_argument_text()),
            "then" | "catch" | "finally" => AccessEffect::Waits,
            _ => AccessEffect::Reads,
        }
    }

    /// For `it[key]` or `it.name` that is not called.
    fn effect_on_its_object(self) -> AccessEffect<'a> {
        let is_deleted =
            self.parent_as(SyntaxRole::Target).map(SyntaxNode::kind) == Some(SyntaxKind::Delete);
        if is_deleted {
            AccessEffect::Removes
        } else if self.kind() == SyntaxKind::Index && self.is_assigned() {
            AccessEffect::Adds
        } else {
            AccessEffect::Reads
        }
    }

    fn effect_as_argument(self, call: Self, helpers: usize) -> AccessEffect<'a> {
        if call.calls_global("Object", "assign") && call.child(SyntaxRole::Argument) == Some(self) {
            return AccessEffect::Adds;
        }
        if call.child(SyntaxRole::Argument) == Some(self)
            && let Some(method) = call.borrowed_array_method()
        {
            return call.effect_of_method_named(method, 1);
        }
        if helpers == 0 {
            return AccessEffect::PassesOn;
        }
        let uses = self.uses_as_parameter().unwrap_or_default();
        let mut effects = uses
            .into_iter()
            .map(|inner| inner.effect_within(helpers - 1));
        let adding = effects.find(|effect| {
            matches!(
                effect,
                AccessEffect::Adds | AccessEffect::Listens(_) | AccessEffect::Waits
            )
        });
        adding.unwrap_or(AccessEffect::PassesOn)
    }

    /// The `push` of `Array.prototype.push.call(…)` or `[].push.apply(…)`.
    fn borrowed_array_method(self) -> Option<&'a str> {
        let callee = self.child(SyntaxRole::Callee)?;
        let method = callee.object()?;
        let lender = method.object()?;
        let is_prototype = lender.is_member("prototype")
            && lender.object().is_some_and(|it| it.is_global("Array"));
        let is_borrowed = callee.is_member("call") || callee.is_member("apply");
        (is_borrowed && (is_prototype || lender.kind() == SyntaxKind::Array)).then(|| method.name())
    }

    /// For a call of `splice` or `toSpliced`: whether its arguments are `start, 0, item`, which leave nothing out.
    fn only_inserts(self, skipped: usize) -> bool {
        let arguments: Vec<_> = self
            .children_as(SyntaxRole::Argument)
            .skip(skipped)
            .collect();
        matches!(arguments[..], [_, count, _, ..] if count.kind() == SyntaxKind::Number && count.name() == "0")
    }

    /// For a call of an array's method: whether the result has all of that array and more. `None` if it may have less.
    fn result_gains(self) -> Option<bool> {
        match self.callee_name() {
            "concat" => Some(self.child(SyntaxRole::Argument).is_some()),
            "toSpliced" => self.only_inserts(0).then_some(true),
            "sort" | "reverse" | "toSorted" | "toReversed" => Some(false),
            _ => None,
        }
    }

    fn is_race(self) -> bool {
        self.calls_global("Promise", "race") || self.calls_global("Promise", "any")
    }

    fn calls_global(self, global: &str, method: &str) -> bool {
        let object = self.child(SyntaxRole::Callee).and_then(SyntaxNode::object);
        self.callee_name() == method && object.is_some_and(|object| object.is_global(global))
    }

    /// Whether the new value holds all of the old one and more, as `[...list, item]`, `list.concat(item)`, `text + piece`
    /// and `{ next: head }` do. What a method such as `sort` or `filter` returns does not.
    fn is_extended_by(self, assignment: Self) -> bool {
        let Some(value) = assignment.child(SyntaxRole::Value) else {
            return false;
        };
        let mut repeats = value
            .descendants()
            .filter(|inner| inner.is_same_reference(self));
        repeats.any(|repeat| repeat.is_kept_with_more_in(value))
    }

    fn is_kept_with_more_in(self, value: Self) -> bool {
        let mut gains = false;
        for part in self.with_ancestors().take_while(|&part| part != value) {
            let Some(whole) = part.parent() else {
                return false;
            };
            match (part.role(), whole.kind()) {
                (SyntaxRole::Value, SyntaxKind::Array | SyntaxKind::Object) => {
                    gains |= part.kind() != SyntaxKind::Spread || whole.children().count() > 1;
                }
                (SyntaxRole::Value, SyntaxKind::Concatenation) => gains = true,
                (SyntaxRole::Object, SyntaxKind::Member) if whole.role() == SyntaxRole::Callee => {}
                (SyntaxRole::Callee, SyntaxKind::Call) => match whole.result_gains() {
                    Some(more) => gains |= more,
                    None => return false,
                },
                (SyntaxRole::Argument, SyntaxKind::Call) if whole.callee_name() == "concat" => {
                    gains = true
                }
                (
                    SyntaxRole::Value,
                    SyntaxKind::Spread | SyntaxKind::Property | SyntaxKind::Choice,
                ) => {}
                (SyntaxRole::Argument, SyntaxKind::New) => {}
                _ => return false,
            }
        }
        gains
    }

    /// Whether both are the same variable, or the same chain of properties from one. Any two keys count as equal.
    fn is_same_reference(self, other: Self) -> bool {
        let chain = |end: Self| std::iter::successors(Some(end), |link| link.object());
        let is_alike = |(a, b): (Self, Self)| {
            let is_reference = matches!(
                a.kind(),
                SyntaxKind::Name | SyntaxKind::This | SyntaxKind::Member | SyntaxKind::Index
            );
            is_reference
                && a.kind() == b.kind()
                && a.name() == b.name()
                && a.variable() == b.variable()
        };
        chain(self).zip(chain(other)).all(is_alike)
    }
}
