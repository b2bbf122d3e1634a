//! From a tick to the line that asked for it, through position tables, inlining, and built-ins that build no frame.

mod call_sites;
mod callees;
mod inlined_frames;
mod positions;
#[cfg(test)]
mod tests;
mod tick_charges;

pub use self::inlined_frames::{InliningFrame, InliningFramesId};
pub use self::positions::{Positions, SourceInfo};

use self::callees::Callees;
use self::positions::Place;
pub use self::tick_charges::{TickCharges, TickSum};
use super::{CodeId, IcKind, Log};
use crate::base::{HashSet, IdVec, define_id};
use crate::profile::{Activity, FunctionId, FunctionKind, LibraryCall, Profile, VmState};
use crate::source::js::Operation;
use crate::source::{Basis, Clue, Location, Origin, Placement, Scope};

define_id!(TickPathId);

/// A minified function is on one line too.
const MOST_PLACES_IN_ONE_LINER: usize = 8;

/// An address, which stays true when its code moves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CodePoint {
    pub code: CodeId,
    pub offset: u32,
}

/// The frames of a tick that can decide who pays for it, innermost first.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TickPath {
    /// Otherwise the first frame is a return address like the others.
    pub starts_at_pc: bool,
    pub frames: Box<[CodePoint]>,
}

#[derive(Default)]
pub struct TickPaths {
    pub paths: IdVec<TickPathId, TickPath>,
    /// In the order of the profile's samples.
    pub of_samples: Vec<TickPathId>,
    /// Each list has the outermost first.
    pub inlining_frames: IdVec<InliningFramesId, Box<[InliningFrame]>>,
    pub inlining_of_samples: Vec<InliningFramesId>,
}

/// Work that one place in the source pays for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Charge {
    /// The function that holds the place, inlined or not.
    pub function: FunctionId,
    /// Before any source map.
    pub logged: Location,
    pub basis: Basis,
    pub work: Work,
    /// The user's call that the work is done for, if a library does it.
    pub library_call: Option<LibraryCall>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Work {
    /// Its own instructions, or those of JavaScript that is out of scope.
    JavaScript,
    /// Parsing and compiling what it loads, evaluates or calls.
    Compiling,
    /// A built-in or native code.
    Engine {
        /// What was running.
        leaf: FunctionId,
        /// The built-in or callback that JavaScript called, if that is known and is another.
        entry: Option<FunctionId>,
        /// The JavaScript that called it, if that is out of scope.
        hidden_caller: Option<FunctionId>,
    },
}

/// Ticks that are alike.
#[derive(Clone, PartialEq, Eq, Hash)]
struct TickKind {
    path: TickPathId,
    leaf: FunctionId,
    /// The function below the leaf. That is how a native callback is known.
    below_leaf: Option<FunctionId>,
    activity: Activity,
    is_external: bool,
    /// A path ends too soon in a bundle, where only the source map tells whose code a frame is.
    call_on_stack: Option<LibraryCall>,
}

/// Charges the ticks of one log.
pub struct Accountant<'a> {
    log: &'a Log,
    scope: Scope,
    positions: Positions<'a>,
    callees: Callees,
    /// Before any source map, so that the log of another run can supply them.
    megamorphic_sites: HashSet<(Location, IcKind)>,
}

/// The frame of a tick's first JavaScript.
#[derive(Clone, Copy)]
enum Caller {
    Running(CodePoint),
    ReturnAddress(CodePoint),
    /// The stack skips it, so only its code is known.
    Skipped(CodeId),
}

impl<'a> Accountant<'a> {
    /// `other_run` is a log of the same program, whose inline caches count too.
    pub fn new(log: &'a Log, other_run: Option<&Log>, scope: Scope) -> Self {
        let sites = other_run.into_iter().chain([log]).flat_map(|log| {
            let megamorphic = log
                .sites
                .ids()
                .filter(|&site| log.sites.worst_state(site).is_megamorphic());
            megamorphic.map(|site| (log.frame_of_site(site).logged.clone(), log.sites[site].kind))
        });
        Self {
            log,
            scope,
            positions: Positions::new(log),
            callees: Callees::new(log),
            megamorphic_sites: sites.collect(),
        }
    }

    /// Collecting, logging and idling belong to no line.
    pub fn charge(&mut self, profile: &Profile) -> TickCharges {
        let ticks = profile
            .samples
            .iter()
            .zip(profile.activities())
            .zip(&self.log.tick_paths.of_samples)
            .zip(profile.library_calls());
        let kinds = ticks.map(|(((sample, activity), &path), call_on_stack)| {
            let belongs_to_a_line = matches!(
                activity,
                Activity::JavaScript | Activity::SlowPaths | Activity::RegExp | Activity::Compiling
            );
            belongs_to_a_line.then(|| TickKind {
                path,
                leaf: profile.running(sample),
                below_leaf: profile
                    .stacks
                    .caller(sample.stack)
                    .map(|caller| profile.stacks.function(caller)),
                activity,
                call_on_stack,
                is_external: sample.state == VmState::External,
            })
        });
        let mut charges = TickCharges::new(profile, kinds, |kind| self.shares_of(kind));
        call_sites::infer(&mut charges.parts, &self.log.functions, &mut self.positions);
        charges
    }

    pub fn operations_at(&mut self, charge: &Charge) -> Vec<Operation> {
        if charge.basis != Basis::Function {
            return self
                .positions
                .operations_at(charge.function, &charge.logged);
        }
        // A function of one line needs no position.
        let places = self.positions.all_of(charge.function);
        if places.len() > MOST_PLACES_IN_ONE_LINER
            || places
                .iter()
                .any(|place| place.line() != charge.logged.line())
        {
            return Vec::new();
        }
        places
            .iter()
            .flat_map(|place| self.positions.operations_at(charge.function, place))
            .collect()
    }

    /// Who pays which part of one tick. The parts add up to less than 1 where no frame is in scope.
    fn shares_of(&mut self, kind: &TickKind) -> Vec<(Charge, f64)> {
        let path = &self.log.tick_paths.paths[kind.path];
        let Some(first) = path
            .frames
            .iter()
            .position(|frame| self.log.code[frame.code].tier.is_some())
        else {
            return Vec::new();
        };
        let is_in_engine = matches!(kind.activity, Activity::SlowPaths | Activity::RegExp);
        let may_skip_a_frame = is_in_engine && !kind.is_external;
        let skip = may_skip_a_frame
            .then(|| self.callees.skipped_in(self.log, path, first))
            .flatten();
        let (engine_frames, callers, outer_frames) = match skip {
            Some((index, callees)) => {
                let callers = callees
                    .into_iter()
                    .map(|(code, share)| (Caller::Skipped(code), share));
                (
                    &path.frames[..index],
                    callers.collect(),
                    &path.frames[first..],
                )
            }
            None if first == 0 && path.starts_at_pc => (
                &[][..],
                vec![(Caller::Running(path.frames[0]), 1.0)],
                &path.frames[1..],
            ),
            None => (
                &path.frames[..first],
                vec![(Caller::ReturnAddress(path.frames[first]), 1.0)],
                &path.frames[first + 1..],
            ),
        };
        let entry = self.entry(kind, engine_frames);

        let mut shares = Vec::new();
        for (caller, share) in callers {
            let (chains, basis) = self.places_in(caller, entry.unwrap_or(kind.leaf));
            for chain in &chains {
                let callers = self.with_callers(chain, outer_frames);
                let Some((payer, is_direct)) = self.payer(&callers, kind) else {
                    continue;
                };
                let work = match kind.activity {
                    Activity::JavaScript => Work::JavaScript,
                    Activity::Compiling => Work::Compiling,
                    _ => Work::Engine {
                        leaf: kind.leaf,
                        entry,
                        hidden_caller: (!is_direct).then(|| chain[0].function),
                    },
                };
                let basis = match payer.logged {
                    None => Basis::Function,
                    Some(_) if is_direct => basis,
                    Some(_) => Basis::Logged,
                };
                let logged = payer
                    .logged
                    .unwrap_or_else(|| self.log.functions[payer.function].start.clone());
                shares.push((
                    Charge {
                        function: payer.function,
                        logged,
                        basis,
                        work,
                        library_call: self.library_call(&callers, kind),
                    },
                    share / chains.len() as f64,
                ));
            }
        }
        shares
    }

    /// The outermost of the engine's frames that says what was asked for.
    fn entry(&self, kind: &TickKind, engine_frames: &[CodePoint]) -> Option<FunctionId> {
        let callback = kind
            .below_leaf
            .filter(|&function| self.log.functions[function].kind == FunctionKind::Native);
        let builtins = engine_frames
            .iter()
            .rev()
            .map(|frame| self.log.code[frame.code].function);
        let mut telling = callback.into_iter().chain(builtins).filter(|&function| {
            let function = &self.log.functions[function];
            let is_glue = [
                "CEntry",
                "Interpreter",
                "Adaptor",
                "JSEntry",
                "Baseline",
                "Call",
                "Construct",
                "JSConstruct",
            ]
            .iter()
            .any(|glue| function.name.starts_with(glue));
            !is_glue && function.kind != FunctionKind::BytecodeHandler
        });
        telling.next().filter(|&entry| entry != kind.leaf)
    }

    /// The places where the caller may have been, each with the calls that it was inlined at.
    fn places_in(&mut self, caller: Caller, called: FunctionId) -> (Vec<Vec<Place>>, Basis) {
        let (code, known) = match caller {
            Caller::Running(point) => (point.code, self.positions.at(point)),
            Caller::ReturnAddress(point) => (point.code, self.positions.before(point)),
            Caller::Skipped(code) => (
                code,
                vec![Place::somewhere_in(self.log.code[code].function)],
            ),
        };
        if known[0].logged.is_some() {
            return (vec![known], Basis::Logged);
        }
        let Some(kind) = IcKind::served_by(&self.log.functions[called].name) else {
            return (vec![known], Basis::Logged);
        };
        let mut sites = self.positions.all_in(code);
        sites.retain(|chain| {
            chain[0]
                .logged
                .clone()
                .is_some_and(|logged| self.megamorphic_sites.contains(&(logged, kind)))
        });
        match sites.len() {
            0 => (vec![known], Basis::Logged),
            1 => (sites, Basis::Logged),
            _ => (sites, Basis::Inferred(Clue::EvenSplit)),
        }
    }

    /// Innermost first, as far as the caller of the user's own code.
    fn with_callers(&mut self, chain: &[Place], outer_frames: &[CodePoint]) -> Vec<Place> {
        let mut places = chain.to_vec();
        for &frame in outer_frames {
            let mut inner = places.iter().rev().skip(1);
            if inner.any(|place| self.origin_of(place) == Origin::App) {
                break;
            }
            if self.log.code[frame.code].tier.is_some() {
                places.extend(self.positions.before(frame));
            }
        }
        places
    }

    fn origin_of(&self, place: &Place) -> Origin {
        self.log.functions[place.function].origin()
    }

    /// The innermost place that is in scope, and whether it is the innermost of all.
    fn payer(&self, places: &[Place], kind: &TickKind) -> Option<(Place, bool)> {
        let is_in_scope = |place: &Place| self.scope.includes(self.origin_of(place));
        match places.iter().position(is_in_scope) {
            Some(index) => Some((places[index].clone(), index == 0)),
            None => Some((
                Place::somewhere_in(kind.call_on_stack.as_ref()?.caller),
                false,
            )),
        }
    }

    fn library_call(&self, places: &[Place], kind: &TickKind) -> Option<LibraryCall> {
        let is_of = |origin| move |place: &Place| self.origin_of(place) == origin;
        let Some(own) = places.iter().position(is_of(Origin::App)) else {
            return kind.call_on_stack.clone();
        };
        let callee = places[..own].iter().rposition(is_of(Origin::Dependency))?;
        let running = places.iter().position(is_of(Origin::Dependency))?;
        let site_of = |place: &Place| Placement::of_logged(place.logged.clone());
        let outer = places
            .get(own + 1)
            .filter(|&place| is_of(Origin::App)(place));
        Some(LibraryCall {
            caller: places[own].function,
            callee: places[callee].function,
            running: places[running].function,
            site: site_of(&places[own]),
            outer: outer.map(|place| (place.function, site_of(place))),
        })
    }
}
