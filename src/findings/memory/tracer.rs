//! Following a holder's names through the source, to where each is declared and used.

use super::naming::{Name, NameKind};
use super::sources::Sources;
use crate::heap::{EdgeKind, NodeId, NodeKind};
use crate::source::js::{SyntaxNode, Variable, with_aliases};

const GLOBAL_NAMES: [&str; 4] = ["globalThis", "global", "window", "self"];
/// How many classes up a property is looked for.
const MOST_BASE_CLASSES: usize = 6;

/// What the source says about a holder's names, up to one of them.
#[derive(Clone, Default)]
pub struct Trace<'a> {
    /// Of the last name that has one.
    pub declaration: Option<SyntaxNode<'a>>,
    /// The expressions whose value is the object of the last name.
    pub uses: Vec<SyntaxNode<'a>>,
    /// The last name is data: the source only reaches it as `owner[key]`.
    pub is_key: bool,
}

impl Sources<'_> {
    /// One for each name.
    pub fn traces(&self, names: &[Name]) -> Vec<Trace<'_>> {
        let mut traces: Vec<Trace> = Vec::new();
        let mut owner = None;
        for name in names {
            let of_owner = traces.last().cloned().unwrap_or_default();
            let trace = self.follow(of_owner, owner, name);
            traces.push(Trace {
                uses: with_aliases(trace.uses),
                ..trace
            });
            owner = Some(name);
        }
        traces
    }

    /// Where the user's scripts have the last property's name on an object that cannot be told, as in `getRoom(id).history`.
    pub fn uses_by_name_alone(&self, names: &[Name]) -> Vec<SyntaxNode<'_>> {
        let from_the_end = names.iter().rev();
        let entries = from_the_end
            .take_while(|name| name.kind == NameKind::Entry)
            .count();
        let property = &names[names.len() - 1 - entries];
        if property.kind != NameKind::Property {
            return Vec::new();
        }
        let code = self
            .own_scripts()
            .flat_map(|script| script.root().descendants());
        let namesakes = code.filter(|node| node.is_member(property.in_source()));
        // A `this` is of some other class, or its use would have been found.
        let of_unknown =
            namesakes.filter(|member| !member.object().is_some_and(SyntaxNode::means_this));
        let mut uses = with_aliases(of_unknown.collect());
        for _ in 0..entries {
            uses = with_aliases(uses.into_iter().filter_map(SyntaxNode::entry).collect());
        }
        uses
    }

    fn follow<'a>(&'a self, of_owner: Trace<'a>, owner: Option<&Name>, name: &Name) -> Trace<'a> {
        let is_global_object =
            |owner: &Name| owner.kind == NameKind::Start && GLOBAL_NAMES.contains(&&*owner.text);
        match (name.kind, owner) {
            (NameKind::Variable, _) => self.variable(name),
            (NameKind::Local, _) => self.local(name),
            (NameKind::Property, Some(owner)) if is_global_object(owner) => self.global(&name.text),
            (NameKind::Property, Some(owner)) => self.property(of_owner, owner, name),
            (NameKind::Entry, _) => Trace {
                declaration: of_owner.declaration,
                uses: of_owner
                    .uses
                    .into_iter()
                    .filter_map(SyntaxNode::entry)
                    .collect(),
                is_key: false,
            },
            _ => Trace::default(),
        }
    }

    /// Modules that import the variable know it too, and may be the ones that add to it.
    fn variable(&self, name: &Name) -> Trace<'_> {
        let own = (name.owner, name.text.as_str());
        let mut in_modules = self.heap.module_variables_of(name.value);
        in_modules.retain(|&other| other != own);
        let all = std::iter::once(own).chain(in_modules);
        let variables: Vec<_> = all
            .filter_map(|(context, name)| self.variable_of(context, name))
            .collect();
        let original = variables.iter().find(|variable| !variable.is_import());
        Trace {
            declaration: original
                .or(variables.first())
                .and_then(|variable| variable.declaration()),
            uses: variables
                .iter()
                .flat_map(|variable| variable.uses())
                .collect(),
            is_key: false,
        }
    }

    /// A context's variable is in scope at any closure of that context. Other contexts may lie between the two, and
    /// each that has a variable of the same name is one more to pass over.
    fn variable_of(&self, context: NodeId, name: &str) -> Option<Variable<'_>> {
        let graph = &self.heap.graph;
        let closure = self.heap.names().context_closures.of(context)?;
        let innermost = graph.follow(closure, EdgeKind::Internal, "context");
        let outward = std::iter::successors(innermost, |&inner| {
            graph.follow(inner, EdgeKind::Internal, "previous")
        });
        let shadows = outward
            .take(graph.node_count())
            .take_while(|&inner| inner != context)
            .filter(|&inner| graph.follow(inner, EdgeKind::Context, name).is_some())
            .count();
        let visible = self.function_of(closure)?.visible_variables(name);
        visible.get(shadows).copied()
    }

    /// Any variable of the function may be the one, if it starts as an object of the right class.
    fn local(&self, name: &Name) -> Trace<'_> {
        let class = self.heap.plain_class_name(name.value);
        let code = self
            .function_of(name.owner)
            .into_iter()
            .flat_map(SyntaxNode::descendants);
        let variables: Vec<_> = code
            .filter(|node| node.makes(class))
            .filter_map(SyntaxNode::declared_as)
            .collect();
        Trace {
            declaration: match variables[..] {
                [only] => only.declaration(),
                _ => None,
            },
            uses: variables
                .iter()
                .flat_map(|variable| variable.uses())
                .collect(),
            is_key: false,
        }
    }

    /// A global has a declaration only if just one of the user's scripts sets it.
    fn global(&self, name: &str) -> Trace<'_> {
        let is_global_object =
            |object: SyntaxNode| GLOBAL_NAMES.iter().any(|global| object.is_global(global));
        let means_it = |node: &SyntaxNode| {
            node.is_global(name)
                || node.is_member(name) && node.object().is_some_and(is_global_object)
        };
        let mut declarations = Vec::new();
        let mut uses = Vec::new();
        for script in self.own_scripts() {
            let in_script: Vec<_> = script.root().descendants().filter(means_it).collect();
            declarations.extend(in_script.iter().find(|node| node.is_assigned()));
            uses.extend(in_script);
        }
        Trace {
            declaration: match declarations[..] {
                [only] => Some(only),
                _ => None,
            },
            uses,
            is_key: false,
        }
    }

    fn property<'a>(&'a self, of_owner: Trace<'a>, owner: &Name, name: &Name) -> Trace<'a> {
        let property = name.in_source();
        let owners = || of_owner.uses.iter().copied();
        let mut uses: Vec<_> = owners()
            .flat_map(|owner| owner.property(property))
            .collect();
        let assignment = uses.iter().copied().find(|node| node.is_assigned());

        let own_declaration = of_owner
            .declaration
            .filter(|node| node.name() == owner.in_source());
        let literal = own_declaration.and_then(SyntaxNode::assigned_value);
        uses.extend(
            literal
                .iter()
                .flat_map(|literal| literal.literal_uses(property)),
        );
        let key = literal.and_then(|literal| literal.key(property));

        let in_class = self.in_owners_class(name);
        uses.extend(in_class.uses);
        let is_ever_named = !uses.is_empty();
        if !is_ever_named {
            uses.extend(owners().filter_map(SyntaxNode::computed_property));
        }
        Trace {
            declaration: in_class
                .declaration
                .or(key)
                .or(assignment)
                .or(of_owner.declaration),
            is_key: !is_ever_named && !uses.is_empty(),
            uses,
        }
    }

    /// A function's property is set beside it. An instance's is set and used in its class, or in any base of that.
    fn in_owners_class(&self, name: &Name) -> Trace<'_> {
        let graph = &self.heap.graph;
        let property = name.in_source();
        if graph.kind(name.owner) == NodeKind::Closure {
            let found = self
                .class_of(name.owner)
                .and_then(|class| class.static_property(property));
            return found.map_or(Trace::default(), |(declaration, uses)| Trace {
                declaration: Some(declaration),
                uses,
                is_key: false,
            });
        }
        let prototype = |&object: &NodeId| graph.follow(object, EdgeKind::Property, "__proto__");
        let prototypes =
            std::iter::successors(prototype(&name.owner), prototype).take(MOST_BASE_CLASSES);
        let constructors = prototypes
            .filter_map(|prototype| graph.follow(prototype, EdgeKind::Property, "constructor"));
        let made_by = std::iter::once(name.owner).chain(constructors);
        let mut classes: Vec<_> = made_by.filter_map(|node| self.class_of(node)).collect();
        classes.dedup();
        Trace {
            declaration: classes
                .iter()
                .find_map(|class| class.instance_declaration(property)),
            uses: classes
                .iter()
                .flat_map(|class| class.instance_uses(property))
                .collect(),
            is_key: false,
        }
    }
}
