//! From a holder's names to the line that declares it. No line is better than a wrong one.

use std::rc::Rc;

use super::additions;
use super::history::History;
use super::idiom::{Idiom, LeakKind};
use super::naming::{HolderName, Name, NameKind};
use super::sources::{ScriptText, Sources};
use super::users_lines::UsersLines;
use crate::base::text::utf16_slice;
use crate::findings::RelatedLine;
use crate::heap::{EdgeKind, Heap, NodeId, NodeKind};
use crate::source::{Declaration, Location, Origin, Syntax, TokenIndex};

const GLOBAL_NAMES: [&str; 4] = ["globalThis", "global", "window", "self"];
/// How many classes up a property's assignment is looked for.
const MOST_BASE_CLASSES: usize = 6;
const MOST_RELATED_ADDITIONS: usize = 3;
const IDLE_ADDITION: &str =
    "the function that adds to it has not run lately, so another may add too";

/// All are in the source that someone wrote.
pub struct Lines {
    pub declared_at: Location,
    pub added_at: Option<Location>,
    /// The user's call that makes a library add to the holder.
    pub called_at: Option<Location>,
    pub is_in_library: bool,
    pub related: Vec<RelatedLine>,
    /// Of the script that ran.
    pub origin: Option<Origin>,
    /// Why the line is missing, or is not the holder's own.
    pub doubt: Option<&'static str>,
}

/// A place in a script's text.
#[derive(Clone)]
pub struct Mention {
    pub syntax: Rc<Syntax>,
    pub token: TokenIndex,
}

/// What is known about the first few names of a holder.
#[derive(Clone, Default)]
struct Trace {
    /// Of the last name that has one.
    declaration: Option<Mention>,
    /// Of the last name.
    uses: Vec<Mention>,
}

impl Mention {
    pub fn location(&self) -> Location {
        self.syntax.location(self.token)
    }

    fn all(syntax: &Rc<Syntax>, tokens: impl IntoIterator<Item = TokenIndex>) -> Vec<Self> {
        tokens
            .into_iter()
            .map(|token| Self {
                syntax: syntax.clone(),
                token,
            })
            .collect()
    }
}

impl Lines {
    pub fn of(history: &History, name: &HolderName, idiom: &Idiom, sources: &mut Sources) -> Self {
        let heap = history.heap;
        let names = &name.names[..idiom
            .emitter
            .as_ref()
            .map_or(name.names.len(), |emitter| emitter.names)];
        let mut tracer = Tracer { heap, sources };
        let of_variable = tracer.follow(Trace::default(), None, &names[0]);
        let trace = names.windows(2).fold(of_variable.clone(), |trace, step| {
            tracer.follow(trace, Some(&step[0]), &step[1])
        });
        let additions = additions::find(
            heap,
            idiom,
            trace.declaration.as_ref(),
            &trace.uses,
            sources,
        );
        let (added_at, is_idle) = match &additions[..] {
            [only] => (
                Some(only.location()),
                sources.is_idle(&only.syntax, only.token),
            ),
            _ if idiom.kind == LeakKind::PendingPromise => {
                (waiting_handler(heap, idiom, sources), false)
            }
            _ => (None, false),
        };

        let declared_at = trace.declaration.as_ref().map(Mention::location);
        let (ran_at, doubt) = match (&declared_at, &added_at) {
            // Timers and the runtime's own emitters have no declaration in the program.
            (Some(location), _) | (None, Some(location)) => {
                (location.clone(), is_idle.then_some(IDLE_ADDITION))
            }
            (None, None) => without_declaration(heap, &names[0], idiom, sources),
        };
        let is_in_library = added_at.as_ref().unwrap_or(&ran_at).origin() == Origin::Dependency
            || additions.is_empty() && is_property_of_library(heap, names);
        let users = if is_in_library {
            let declaration = of_variable.declaration.as_ref();
            UsersLines::of(declaration, &of_variable.uses, idiom.callback, sources)
        } else {
            UsersLines::default()
        };
        let mut lines = Self {
            origin: ran_at.script.as_ref().map(|script| script.origin()),
            declared_at: ran_at.original(),
            added_at: added_at
                .map(|location| location.original())
                .or(users.call.clone()),
            called_at: users.call,
            is_in_library,
            related: users.related,
            doubt,
        };
        lines.relate_others(declared_at, &additions);
        lines
    }

    /// The one to edit.
    pub fn first(&self) -> &Location {
        let nearest = self.called_at.as_ref().or(self.added_at.as_ref());
        nearest.unwrap_or(&self.declared_at)
    }

    fn relate_others(&mut self, declared_at: Option<Location>, additions: &[Mention]) {
        let mut others = Vec::new();
        match &self.added_at {
            Some(location) => others.push(RelatedLine::new(
                "the line that adds to it",
                location.clone(),
            )),
            None => others.extend(
                additions
                    .iter()
                    .take(MOST_RELATED_ADDITIONS)
                    .map(|mention| {
                        RelatedLine::new(
                            "one of the lines that add to it",
                            mention.location().original(),
                        )
                    }),
            ),
        }
        others.extend(
            declared_at.map(|location| {
                RelatedLine::new("the holder is declared here", location.original())
            }),
        );
        let related = self.related.iter().map(|line| &line.location);
        let named: Vec<_> = related
            .chain([self.first()])
            .map(Location::without_column)
            .collect();
        others.retain(|other| !named.contains(&other.location.without_column()));
        self.related.extend(others);
    }
}

fn is_property_of_library(heap: &Heap, names: &[Name]) -> bool {
    let property = names.iter().rfind(|name| name.kind == NameKind::Property);
    property.is_some_and(|name| heap.origin_of(name.owner) == Some(Origin::Dependency))
}

/// The handlers that pile up, if they are written right in the call that waits.
fn waiting_handler(heap: &Heap, idiom: &Idiom, sources: &mut Sources) -> Option<Location> {
    let handler = idiom
        .culprit
        .filter(|&node| heap.graph.kind(node) == NodeKind::Closure)?;
    let (syntax, _) = sources.start_of(handler)?;
    let start = heap.generated_location(handler);
    let before = utf16_slice(
        syntax.source().line(start.line()?)?,
        0,
        start.column()? as usize - 1,
    );
    [".then(", ".catch(", ".finally("]
        .iter()
        .any(|call| before.contains(call))
        .then_some(start)
}

/// The code that multiplies, as the snapshot places it, or else only the holder's script.
fn without_declaration(
    heap: &Heap,
    first_name: &Name,
    idiom: &Idiom,
    sources: &mut Sources,
) -> (Location, Option<&'static str>) {
    let around_holder = heap.names().context_closures.of(first_name.owner);
    let location = idiom
        .culprit
        .or(around_holder)
        .map(|node| heap.generated_location(node))
        .unwrap_or_default();
    let Some(script) = location.script.clone() else {
        return (location, None);
    };
    match (sources.text_of(&script), idiom.culprit) {
        (ScriptText::Changed, _) => (
            Location::of_script(script),
            Some("the file on disk is not the one that ran, so there is no line"),
        ),
        (ScriptText::Missing, None) if script.origin() != Origin::Runtime => (
            Location::of_script(script),
            Some("the file is not on this machine, so there is no line"),
        ),
        (_, None) => (Location::of_script(script), None),
        (_, Some(_)) if idiom.kind == LeakKind::Timers => (location, None),
        (_, Some(_)) => (
            location,
            Some("the line is that of the code whose objects pile up"),
        ),
    }
}

struct Tracer<'a, 'heap> {
    heap: &'a Heap,
    sources: &'a mut Sources<'heap>,
}

impl Tracer<'_, '_> {
    fn follow(&mut self, trace: Trace, owner: Option<&Name>, name: &Name) -> Trace {
        match (name.kind, owner) {
            (NameKind::Variable, _) => self.variable(name),
            (NameKind::Property, Some(owner))
                if owner.kind == NameKind::Start && GLOBAL_NAMES.contains(&&*owner.text) =>
            {
                self.global(&name.text)
            }
            (NameKind::Property, Some(owner)) => self.property(trace, owner, name),
            // `owner[key]` and `owner.get(key)` stand for any entry.
            (NameKind::Entry, _) => Trace {
                uses: trace.uses.iter().filter_map(additions::entry_of).collect(),
                ..trace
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
            if trace.declaration.is_none() || is_import && !syntax.is_import(&variable) {
                is_import = syntax.is_import(&variable);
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
        }
    }

    fn property(&mut self, of_owner: Trace, owner: &Name, name: &Name) -> Trace {
        let is_own = |mention: &Mention| {
            mention.syntax.is_property(mention.token + 2)
                && mention.syntax.text(mention.token + 2) == name.text
        };
        let through_owner = of_owner.uses.iter().filter(|mention| is_own(mention));
        let mut uses: Vec<_> = through_owner
            .map(|mention| Mention {
                token: mention.token + 2,
                ..mention.clone()
            })
            .collect();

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
        Trace {
            declaration: declaration.or(of_owner.declaration),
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
