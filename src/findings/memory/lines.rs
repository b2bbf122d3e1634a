//! From a holder's names to the line to edit. No line is better than a wrong one.

use super::additions;
use super::idiom::{Idiom, LeakKind};
use super::measured::{LineSearch, MeasuredLine};
use super::naming::{HolderName, Name, NameKind};
use super::sources::Sources;
use super::stacks::HolderMeasures;
use super::tracer::Trace;
use super::users_lines::{self, UsersLines};
use crate::base::HashSet;
use crate::findings::{Blame, LineRole};
use crate::heap::Heap;
use crate::profile::Function;
use crate::source::js::SyntaxNode;
use crate::source::{Basis, Choice, Clue, Location, Obstacle, Origin};

const MOST_RELATED_ADDITIONS: usize = 3;

/// What the source says about one holder.
pub struct Attribution {
    pub blame: Blame,
    pub related: Vec<Blame>,
    /// Of the script that ran.
    pub origin: Option<Origin>,
    pub lines: HolderLines,
    /// Its name before the code was minified.
    pub name: HolderName,
    /// That of the measured line, innermost first.
    pub stack: Vec<Function>,
}

/// All are in the source that someone wrote.
pub struct HolderLines {
    /// The holder's declaration or, failing that, the code that multiplies.
    pub declared_at: Location,
    /// For a library's holder it can be the user's call.
    pub added_at: Option<Location>,
    pub is_in_library: bool,
    /// A variable of the user's keeps the library's object.
    pub is_kept_by_user: bool,
    /// Whether the code that adds takes parts of buffers. `None` if that code is unknown.
    pub takes_slices: Option<bool>,
}

/// The holder's own lines, in the text that ran.
struct OwnLines<'a> {
    /// The declaration, or the best that stands in for one.
    anchor: Location,
    anchor_role: LineRole,
    addition: Option<Location>,
    rivals: Vec<SyntaxNode<'a>>,
    chosen: Option<SyntaxNode<'a>>,
    basis: Basis,
}

impl Attribution {
    pub fn of(
        sources: &Sources,
        name: &HolderName,
        idiom: &Idiom,
        measures: &HolderMeasures,
    ) -> Self {
        let of_emitter = idiom.emitter.as_ref().map(|emitter| emitter.names);
        let count = of_emitter
            .or(idiom.stream_names)
            .unwrap_or(name.names.len());
        let names = &name.names[..count];
        let traces = sources.traces(names);
        let own = OwnLines::of(sources, names, &traces[count - 1], idiom);
        let is_in_library = own.addition.as_ref().unwrap_or(&own.anchor).origin()
            == Origin::Dependency
            || !own.has_additions() && is_property_of_library(sources.heap, names);
        let mut measured = own.measured(sources, names, is_in_library, measures);
        let mut users = if is_in_library {
            UsersLines::of(sources, &traces, idiom.callback, &own.anchor)
        } else {
            UsersLines::default()
        };

        let package = own
            .anchor
            .script
            .as_ref()
            .and_then(|script| script.package());
        if measured.as_ref().is_none_or(|line| line.only_allocates) {
            users.choose_by_allocator(sources, measures);
        }
        // Whoever makes the entries, the call on the holder's own object is what keeps them.
        if let Some(call) = users
            .call
            .as_ref()
            .filter(|call| matches!(call.basis, Basis::Resolved | Basis::Measured))
        {
            let is_other_line = |line: &MeasuredLine| {
                line.node.location().original_statement() != call.location.statement()
            };
            measured.take_if(|line| {
                line.is_by_entries_alone
                    && is_other_line(line)
                    && !own.adds_in(sources, &line.frames)
            });
        }
        let adds_directly = measured.as_ref().is_some_and(|line| line.adds_directly);
        // A call into another library that leads to this one says less than the user's own call of this one.
        let is_reached_indirectly = measured.as_ref().map_or(
            users.call.is_none() && measures.lacks_users_code(),
            |line| line.entered_package.is_some() && line.entered_package.as_deref() != package,
        );
        let has_other_calls = users
            .call
            .as_ref()
            .is_some_and(|call| call.basis == Basis::Measured)
            || !users.rivals.is_empty();
        if is_reached_indirectly
            && !has_other_calls
            && let Some(call) =
                package.and_then(|package| users_lines::set_up_call(sources, package))
        {
            users.call = Some(call);
            measured = None;
        }
        let has_no_lead = is_in_library && users.is_empty() && package.is_some();
        let basis = if has_no_lead {
            Basis::Missing(Obstacle::NoCall)
        } else {
            own.basis
        };
        let anchor = Blame::resolved(own.anchor_role.clone(), &own.anchor);
        let addition = own
            .addition
            .as_ref()
            .map(|line| Blame::resolved(LineRole::Addition, line));
        let keeper = if users.keeps_object {
            users.variable.clone()
        } else {
            None
        };
        let nearest = keeper.or(addition.clone()).unwrap_or(anchor.clone());
        let measured_line = measured.as_ref().map(|line| {
            let role = match (line.only_allocates, is_in_library && !adds_directly) {
                (true, _) => LineRole::PilingCode,
                (false, true) => LineRole::AddingCall,
                (false, false) => LineRole::Addition,
            };
            Blame::resolved(role, &line.node.location()).with_basis(Basis::Measured)
        });
        let blame = measured_line
            .clone()
            .or(users.call.clone())
            .unwrap_or(nearest.with_basis(basis));

        let lines = HolderLines {
            declared_at: anchor.location.clone(),
            added_at: [&measured_line, &users.call, &addition]
                .into_iter()
                .flatten()
                .find(|line| !matches!(line.role, LineRole::PilingCode))
                .map(|line| line.location.clone()),
            is_in_library: is_in_library && !adds_directly,
            is_kept_by_user: users.keeps_object && !adds_directly,
            takes_slices: measured
                .as_ref()
                .map(|line| line.node)
                .or(own.chosen)
                .map(SyntaxNode::is_near_a_slice),
        };
        let mut related = users.rivals;
        related.extend(users.variable);
        if lines.added_at.is_none() {
            related.extend(own.leads(sources.heap, idiom));
        }
        related.extend(addition);
        related.push(anchor);
        let mut named: HashSet<_> = HashSet::from_iter([blame.location.without_column()]);
        related.retain(|line| {
            line.location.is_known() && named.insert(line.location.without_column())
        });
        Self {
            blame,
            related,
            origin: own.anchor.script.as_ref().map(|script| script.origin()),
            lines,
            name: with_original_variable(name, &traces[0]),
            stack: measured.map_or_else(|| measures.heaviest_stack(), |line| line.frames),
        }
    }
}

impl<'a> OwnLines<'a> {
    fn of(sources: &'a Sources, names: &[Name], trace: &Trace<'a>, idiom: &Idiom) -> Self {
        let (choice, clue) = addition_to(sources, names, trace, idiom);
        let is_idle = choice.chosen().is_some_and(|&node| sources.is_idle(node));
        let addition = match choice.chosen() {
            Some(node) => Some(node.location()),
            None if idiom.kind == LeakKind::PendingPromise => {
                additions::waiting_handler(sources, idiom).map(SyntaxNode::location)
            }
            None => None,
        };
        let is_local = names[names.len() - 1].kind == NameKind::Local;
        let basis = match clue {
            Some(clue) => Basis::Inferred(clue),
            None if is_local => Basis::Inferred(Clue::ClassOfLocal),
            None if is_idle => Basis::Inferred(Clue::IdleFunction),
            None if addition.is_none() && !choice.had_candidates() => {
                Basis::Missing(Obstacle::NoAddition)
            }
            None => Basis::Resolved,
        };
        let (anchor, anchor_role, basis) = match (trace.declaration, &addition) {
            (Some(declaration), _) => (declaration.location(), LineRole::Declaration, basis),
            // Timers and the runtime's own emitters have no declaration in the program.
            (None, Some(addition)) => (addition.clone(), LineRole::Addition, basis),
            (None, None) => {
                let (location, basis) = without_declaration(sources, &names[0], idiom);
                (location, LineRole::PilingCode, basis)
            }
        };
        Self {
            anchor,
            anchor_role,
            addition,
            rivals: choice.rivals().to_vec(),
            chosen: choice.chosen().copied(),
            basis,
        }
    }

    /// `None` if no stack leads to a line, or the parser knows better.
    fn measured(
        &self,
        sources: &'a Sources,
        names: &[Name],
        is_in_library: bool,
        measures: &HolderMeasures,
    ) -> Option<MeasuredLine<'a>> {
        let additions: Vec<_> = self.chosen.iter().chain(&self.rivals).copied().collect();
        let property = names.iter().rfind(|name| name.kind == NameKind::Property);
        let shared_owner = property.filter(|property| measures.is_class_shared(property.owner));
        let search = LineSearch {
            sources,
            names,
            additions: &additions,
            shared_class: shared_owner.and_then(|property| sources.class_of(property.owner)),
            is_foreign: is_in_library || measures.is_in_runtime,
            heap_bytes: measures.heap_bytes,
        };
        let line = search.line(&measures.stacks)?;
        let resolved = self.chosen.filter(|node| {
            node.location().origin() == Origin::App && search.shared_class.is_none()
        });
        (line.is_certain || resolved.is_none_or(|node| node == line.node)).then_some(line)
    }

    /// Whether one of the frames is the function that has the addition.
    fn adds_in(&self, sources: &Sources, frames: &[Function]) -> bool {
        let adder = self.chosen.and_then(SyntaxNode::enclosing_function);
        adder.is_some_and(|adder| {
            frames
                .iter()
                .any(|frame| sources.function_starting_at(&frame.start) == Some(adder))
        })
    }

    fn has_additions(&self) -> bool {
        self.addition.is_some() || !self.rivals.is_empty()
    }

    /// Where no one line is known to add: those that may, or else the code of the entries.
    fn leads(&self, heap: &Heap, idiom: &Idiom) -> Vec<Blame> {
        if self.rivals.is_empty() && matches!(self.anchor_role, LineRole::Declaration) {
            let code = idiom
                .culprit
                .map(|node| Blame::logged(LineRole::PilingCode, heap.location(node)));
            return Vec::from_iter(code);
        }
        let first = self.rivals.iter().take(MOST_RELATED_ADDITIONS);
        first
            .map(|node| Blame::resolved(LineRole::OneOfAdditions, &node.location()))
            .collect()
    }
}

/// Among the holder's traced uses or, as a last resort that comes with its clue, among those of its property's name.
fn addition_to<'a>(
    sources: &'a Sources,
    names: &[Name],
    trace: &Trace<'a>,
    idiom: &Idiom,
) -> (Choice<SyntaxNode<'a>>, Option<Clue>) {
    let traced = additions::find(sources, idiom, trace.declaration, &trace.uses);
    let is_library_s = is_property_of_library(sources.heap, names)
        || trace
            .declaration
            .is_some_and(|node| node.location().origin() != Origin::App);
    if traced.had_candidates() || is_library_s {
        return (traced, None);
    }
    let by_name = additions::find(
        sources,
        idiom,
        trace.declaration,
        &sources.uses_by_name_alone(names),
    );
    let clue = by_name.had_candidates().then_some(Clue::PropertyName);
    (by_name, clue)
}

fn with_original_variable(name: &HolderName, trace: &Trace) -> HolderName {
    let mut name = name.clone();
    let first = &mut name.names[0];
    if first.kind == NameKind::Variable
        && let Some(declaration) = trace.declaration
        && let Some(original) = declaration.location().original_variable()
    {
        original.clone_into(&mut first.text);
    }
    // A default export has a name only where it is imported.
    if first.kind == NameKind::Variable
        && first.text == "default"
        && let Some(import) = trace.declaration
    {
        import.name().clone_into(&mut first.text);
    }
    name
}

fn is_property_of_library(heap: &Heap, names: &[Name]) -> bool {
    let property = names.iter().rfind(|name| name.kind == NameKind::Property);
    property.is_some_and(|name| heap.origin_of(name.owner) == Some(Origin::Dependency))
}

/// The code that multiplies, as the snapshot places it, or else only the holder's script.
fn without_declaration(sources: &Sources, first_name: &Name, idiom: &Idiom) -> (Location, Basis) {
    let heap = sources.heap;
    let around_holder = match first_name.kind {
        NameKind::Local => Some(first_name.owner),
        _ => heap.names().context_closures.of(first_name.owner),
    };
    let code = idiom.culprit.or(around_holder);
    let location = code
        .map(|node| heap.generated_location(node))
        .unwrap_or_default();
    let Some(script) = location.script.clone() else {
        return (location, Basis::Logged);
    };
    let obstacle = sources.parsed(&script).err().filter(|&obstacle| {
        // The snapshot's own position needs no file, and the runtime's scripts have none.
        obstacle != Obstacle::FileMissing
            || idiom.culprit.is_none() && script.origin() != Origin::Runtime
    });
    match (obstacle, idiom.culprit) {
        (Some(obstacle), _) => (Location::of_script(script), Basis::Missing(obstacle)),
        (None, None) => (Location::of_script(script), Basis::Logged),
        (None, Some(_)) if idiom.kind == LeakKind::Timers => (location, Basis::Logged),
        (None, Some(_)) => (location, Basis::Inferred(Clue::CodeOfEntries)),
    }
}
