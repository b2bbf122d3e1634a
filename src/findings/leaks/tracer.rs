//! Following a holder's names through the source, to where each is declared and used.

use std::rc::Rc;

use super::mention::{MOST_ALIASES, Mention, with_aliases};
use super::naming::{Name, NameKind};
use super::sources::{ScriptText, Sources};
use crate::heap::{EdgeKind, Heap, NodeId, NodeKind};
use crate::source::{Declaration, Syntax, TokenIndex};

const GLOBAL_NAMES: [&str; 4] = ["globalThis", "global", "window", "self"];
/// How many classes up a property's assignment is looked for.
const MOST_BASE_CLASSES: usize = 6;

/// What is known about the first few names of a holder.
#[derive(Clone, Default)]
pub struct Trace {
    /// Of the last name that has one.
    pub declaration: Option<Mention>,
    /// Of the last name.
    pub uses: Vec<Mention>,
    /// The last name is data: the source only reaches it as `owner[key]`.
    pub is_key: bool,
}

/// One for each name.
pub fn traces(heap: &Heap, names: &[Name], sources: &mut Sources) -> Vec<Trace> {
    let mut tracer = Tracer { heap, sources };
    let mut traces: Vec<Trace> = Vec::new();
    let mut owner = None;
    for name in names {
        let of_owner = traces.last().cloned().unwrap_or_default();
        let mut trace = tracer.follow(of_owner, owner, name);
        trace.uses = with_aliases(trace.uses);
        traces.push(trace);
        owner = Some(name);
    }
    traces
}

/// Where the program's scripts use the last property's name on an object that cannot be told, as in `getRoom(id).history`.
pub fn uses_by_name_alone(names: &[Name], sources: &mut Sources) -> Vec<Mention> {
    let entries = names
        .iter()
        .rev()
        .take_while(|name| name.kind == NameKind::Entry)
        .count();
    let property = &names[names.len() - 1 - entries];
    if property.kind != NameKind::Property {
        return Vec::new();
    }
    let mut uses = Vec::new();
    for script in sources.own_scripts() {
        if let ScriptText::Known(syntax) = sources.text_of(script) {
            // A `this` is of some other class, or its use would have been found.
            let is_of_unknown = |&token: &TokenIndex| {
                syntax.is_property(token) && syntax.text_before(token, 2) != "this"
            };
            let namesakes = syntax.find(&property.text, syntax.everything());
            uses.extend(Mention::all(&syntax, namesakes.filter(is_of_unknown)));
        }
    }
    for _ in 0..entries {
        uses = with_aliases(uses)
            .iter()
            .filter_map(Mention::entry)
            .collect();
    }
    with_aliases(uses)
}

struct Tracer<'a, 'heap> {
    heap: &'a Heap,
    sources: &'a mut Sources<'heap>,
}

impl Tracer<'_, '_> {
    fn follow(&mut self, trace: Trace, owner: Option<&Name>, name: &Name) -> Trace {
        match (name.kind, owner) {
            (NameKind::Variable, _) => self.variable(name),
            (NameKind::Local, _) => self.local(name).unwrap_or_default(),
            (NameKind::Property, Some(owner))
                if owner.kind == NameKind::Start && GLOBAL_NAMES.contains(&&*owner.text) =>
            {
                self.global(&name.text)
            }
            (NameKind::Property, Some(owner)) => self.property(trace, owner, name),
            // `owner[key]` and `owner.get(key)` stand for any entry.
            (NameKind::Entry, _) => Trace {
                declaration: trace.declaration,
                uses: trace.uses.iter().filter_map(Mention::entry).collect(),
                is_key: false,
            },
            _ => Trace::default(),
        }
    }

    /// Modules that import the variable know it too, and may be the ones that add to it.
    fn variable(&mut self, name: &Name) -> Trace {
        let own = (name.owner, name.text.as_str());
        let mut namesakes = self.heap.module_variables_of(name.value);
        namesakes.retain(|&namesake| namesake != own);
        let mut trace = Trace::default();
        let mut is_import = true;
        for (context, name) in std::iter::once(own).chain(namesakes) {
            let Some((syntax, variable)) = self.declaration_of(context, name) else {
                continue;
            };
            if trace.declaration.is_none() || is_import && !syntax.is_import(variable.token) {
                is_import = syntax.is_import(variable.token);
                trace.declaration = Some(Mention {
                    syntax: syntax.clone(),
                    token: variable.token,
                });
            }
            trace
                .uses
                .extend(Mention::all(&syntax, syntax.uses(&variable)));
        }
        trace
    }

    /// The variable is in scope at a closure of its context. If other contexts lie between, they may have one of the
    /// same name, and each that does is one more to pass over.
    fn declaration_of(&mut self, context: NodeId, name: &str) -> Option<(Rc<Syntax>, Declaration)> {
        let graph = &self.heap.graph;
        let closure = self.heap.names().context_closures.of(context)?;
        let (syntax, start) = self.sources.start_of(closure)?;
        let innermost = graph.follow(closure, EdgeKind::Internal, "context");
        let inner_contexts = std::iter::successors(innermost, |&inner| {
            graph.follow(inner, EdgeKind::Internal, "previous")
        });
        let shadows = inner_contexts
            .take(graph.node_count())
            .take_while(|&inner| inner != context)
            .filter(|&inner| graph.follow(inner, EdgeKind::Context, name).is_some())
            .count();
        // The closure's own parameters are not in its context.
        let mut visible = syntax
            .visible_variables(name, start)
            .into_iter()
            .filter(|variable| variable.scope.start != start || start == 0);
        let variable = visible.nth(shadows)?;
        Some((syntax, variable))
    }

    /// Any variable of the function may be the one, if it starts as an object of the right class.
    fn local(&mut self, name: &Name) -> Option<Trace> {
        let (syntax, _) = self.sources.start_of(name.owner)?;
        let start = self.heap.generated_location(name.owner);
        // A module that awaits at its top level is such a function too.
        let body = if start.is_start_of_script() {
            syntax.everything()
        } else {
            syntax.function_at(&start)?
        };
        let class = self.heap.plain_class_name(name.value);
        let makes_class = |&token: &TokenIndex| match syntax.text(token) {
            "[" => class == "Array",
            "{" => class == "Object",
            word => word == "new" && syntax.text(token + 1) == class,
        };
        let variables: Vec<_> = body
            .filter(makes_class)
            .filter_map(|value| syntax.variable_set_to(value))
            .take(MOST_ALIASES)
            .collect();
        let uses = variables.iter().flat_map(|variable| syntax.uses(variable));
        Some(Trace {
            declaration: match &variables[..] {
                [only] => Mention::all(&syntax, [only.token]).pop(),
                _ => None,
            },
            uses: Mention::all(&syntax, uses),
            is_key: false,
        })
    }

    /// It counts only if one script of the program's sets it.
    fn global(&mut self, name: &str) -> Trace {
        let mut declarations = Vec::new();
        let mut uses = Vec::new();
        for script in self.sources.own_scripts() {
            let ScriptText::Known(syntax) = self.sources.text_of(script) else {
                continue;
            };
            let assignment = GLOBAL_NAMES
                .iter()
                .filter_map(|global| syntax.assignments(global, name, syntax.everything()).next())
                .min();
            declarations.extend(Mention::all(&syntax, assignment));
            let is_global = |&token: &TokenIndex| {
                !syntax.is_property(token) || GLOBAL_NAMES.contains(&syntax.text_before(token, 2))
            };
            let has_namesake = syntax.declares(name);
            let mentions = syntax.find(name, syntax.everything()).filter(is_global);
            uses.extend(Mention::all(
                &syntax,
                mentions.filter(|&token| !has_namesake || syntax.is_property(token)),
            ));
        }
        Trace {
            declaration: if declarations.len() == 1 {
                declarations.pop()
            } else {
                None
            },
            uses,
            is_key: false,
        }
    }

    fn property(&mut self, of_owner: Trace, owner: &Name, name: &Name) -> Trace {
        let owners = || of_owner.uses.iter();
        let mut uses: Vec<_> = owners()
            .filter_map(|owner| owner.property(&name.text))
            .collect();
        let variables = owners().filter_map(|owner| owner.destructured(&name.text));
        uses.extend(variables.take(MOST_ALIASES).flatten());

        let in_literal = || {
            let owner = of_owner
                .declaration
                .as_ref()
                .filter(|declared| declared.syntax.text(declared.token) == owner.text)?;
            Some(Mention {
                token: owner.syntax.key_in_literal(owner.token, &name.text)?,
                ..owner.clone()
            })
        };
        let assigned = uses
            .iter()
            .find(|mention| mention.syntax.text(mention.token + 1) == "=")
            .cloned();
        let declaration = match self.in_owners_code(name) {
            Some(inside) => {
                uses.extend(inside.uses);
                inside.declaration
            }
            None => in_literal().or(assigned),
        };
        let is_ever_named = !uses.is_empty();
        if !is_ever_named {
            uses.extend(owners().filter_map(Mention::computed_property));
        }
        Trace {
            declaration: declaration.or(of_owner.declaration),
            is_key: !is_ever_named && !uses.is_empty(),
            uses,
        }
    }

    /// A function's property is set beside it, and an instance's in its class or a base of that.
    fn in_owners_code(&mut self, name: &Name) -> Option<Trace> {
        let graph = &self.heap.graph;
        let property = name.text.as_str();
        let found = |syntax: &Rc<Syntax>, token, uses: Vec<TokenIndex>| Trace {
            declaration: Some(Mention {
                syntax: syntax.clone(),
                token,
            }),
            uses: Mention::all(syntax, uses),
            is_key: false,
        };
        if graph.kind(name.owner) == NodeKind::Closure {
            let (syntax, start) = self.sources.start_of(name.owner)?;
            let function = graph.name(name.owner);
            let body = syntax.body_of_class(start);
            let static_field = syntax
                .find(property, body.clone())
                .find(|&token| syntax.text_before(token, 1) == "static");
            let token = static_field.or_else(|| {
                syntax
                    .assignments(function, property, syntax.everything())
                    .next()
            })?;
            let mut uses: Vec<_> = syntax
                .properties(function, property, syntax.everything())
                .collect();
            if static_field.is_some() {
                uses.extend(syntax.properties("this", property, body));
            }
            return Some(found(&syntax, token, uses));
        }
        let prototype = |&object: &NodeId| graph.follow(object, EdgeKind::Property, "__proto__");
        let prototypes =
            std::iter::successors(prototype(&name.owner), prototype).take(MOST_BASE_CLASSES);
        let classes = prototypes
            .filter_map(|prototype| graph.follow(prototype, EdgeKind::Property, "constructor"));
        std::iter::once(name.owner)
            .chain(classes)
            .find_map(|class| {
                let (syntax, start) = self.sources.start_of(class)?;
                let declared = syntax.instance_property(property, start)?;
                let uses = uses_of_instance_property(&syntax, &declared);
                Some(found(&syntax, declared.token, uses))
            })
    }
}

/// A helper beside the class may be called with an instance for its `this`.
fn uses_of_instance_property(syntax: &Syntax, declared: &Declaration) -> Vec<TokenIndex> {
    let file_of = |token| syntax.location(token).original().script;
    let is_in_helper =
        |token| syntax.is_in_free_function(token) && file_of(token) == file_of(declared.token);
    syntax
        .properties("this", syntax.text(declared.token), syntax.everything())
        .filter(|&token| declared.scope.contains(&token) || is_in_helper(token))
        .collect()
}
