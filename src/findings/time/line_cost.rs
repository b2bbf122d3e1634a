//! From the charges of one line to its finding.

use std::sync::Arc;

use super::line::{CostClassifier, heaviest_first, sum_of};
use super::{Cost, CostKind, Shapes};
use crate::base::{HashMap, Owned, distinct, group_in_order};
use crate::findings::{Blame, Cause, Finding, LineRole};
use crate::profile::Function;
use crate::source::js::Operation;
use crate::source::{Basis, Location, Origin};
use crate::v8log::{Accountant, Charge, Log, OwnedMap, OwnedSite, TickSum};

const MOST_MAPS_LINKED: usize = 32;

pub struct CostCause {
    pub kind: CostKind,
    /// The built-ins and native functions with most of the ticks, each with its share of those.
    pub leaves: Vec<(Function, f64)>,
    /// What the source calls at that place, such as `format` or `new Intl.Collator`.
    pub call: Option<String>,
    /// The built-in or the hidden JavaScript that takes much of the ticks.
    pub chief_callee: Option<Function>,
    /// The regular expression that takes much of them.
    pub pattern: Option<Function>,
    /// The inline caches on the line that saw several shapes, and those shapes.
    pub sites: Vec<OwnedSite>,
    pub maps: Vec<OwnedMap>,
}

impl CostCause {
    /// For a search that runs no built-in.
    pub(super) fn of_search() -> Self {
        Self {
            kind: CostKind::Search,
            leaves: Vec::new(),
            call: None,
            chief_callee: None,
            pattern: None,
            sites: Vec::new(),
            maps: Vec::new(),
        }
    }
}

pub struct LineCosts<'a> {
    log: &'a Log,
    accountant: Accountant<'a>,
    classifier: CostClassifier<'a>,
    shape_findings: &'a [Arc<Finding>],
    /// Before any source map.
    mixed_sites_by_place: HashMap<Location, Vec<OwnedSite>>,
    whole: u64,
}

impl<'a> LineCosts<'a> {
    pub fn new(log: &'a Log, accountant: Accountant<'a>, shapes: &Shapes<'a>, whole: u64) -> Self {
        let sites = shapes.log.sites.mixed().map(|site| {
            let place = shapes.log.frame_of_site(site).logged.clone();
            (place, Owned::new(shapes.log, site))
        });
        Self {
            log,
            accountant,
            classifier: CostClassifier::new(&log.functions),
            shape_findings: shapes.findings,
            mixed_sites_by_place: group_in_order(sites).into_iter().collect(),
            whole,
        }
    }

    /// `None` without charges. `has_search` says that the line walks a list.
    pub fn cost_of(&mut self, charges: &[&(Charge, TickSum)], has_search: bool) -> Option<Cost> {
        let (chief, _) = charges
            .iter()
            .max_by(|a, b| a.1.ticks.total_cmp(&b.1.ticks))?;
        let function = &self.log.functions[chief.function];
        let location = chief.logged.original();
        let generated = (location.script != chief.logged.script).then(|| chief.logged.clone());
        let mut cause = self.cause(chief, charges);
        if has_search
            && matches!(
                cause.kind,
                CostKind::Other | CostKind::StringComparison | CostKind::Megamorphic
            )
        {
            cause.kind = CostKind::Search;
        }

        let mut related = Vec::from_iter(
            generated
                .clone()
                .map(|place| Blame::logged(LineRole::Generated, place)),
        );
        if function.origin() == Origin::Dependency {
            related.extend(users_call(charges));
        }
        related.extend(self.causes_of_shapes(&cause.sites));
        let sum: TickSum = charges.iter().map(|(_, sum)| *sum).sum();
        let finding = Finding {
            blame: Blame::logged(LineRole::Cost, location).with_basis(basis_of(charges)),
            cause: Cause::Cost(cause),
            origin: function.origin(),
            function: Some(function.clone()),
            related,
        };
        Some(Cost {
            finding: Arc::new(finding),
            sum,
            share: sum.time / self.whole.max(1) as f64,
            generated,
        })
    }

    fn cause(&mut self, chief: &Charge, charges: &[&(Charge, TickSum)]) -> CostCause {
        let operations = self.accountant.operations_at(chief);
        let places = distinct(charges.iter().map(|(charge, _)| &charge.logged));
        let at_places = places
            .into_iter()
            .filter_map(|place| self.mixed_sites_by_place.get(place));
        let sites: Vec<_> = at_places.flatten().cloned().collect();
        CostCause {
            kind: self.classifier.kind(charges, &operations),
            leaves: self.classifier.chief_leaves(charges),
            call: match chief.basis {
                Basis::Function => None,
                _ => operations.iter().find_map(callee_in_source),
            },
            chief_callee: self.classifier.chief_callee(charges),
            pattern: self.classifier.chief_pattern(charges),
            maps: maps_at(&sites),
            sites,
        }
    }

    fn causes_of_shapes(&self, sites: &[OwnedSite]) -> impl Iterator<Item = Blame> {
        let findings = self.shape_findings.iter();
        let causes =
            findings.filter(|finding| finding.sites().iter().any(|site| sites.contains(site)));
        causes.map(|cause| {
            Blame::logged(
                LineRole::CauseOfShapes(cause.clone()),
                cause.location().clone(),
            )
        })
    }
}

/// A line counts as logged if most of its ticks are.
fn basis_of(charges: &[&(Charge, TickSum)]) -> Basis {
    let by_basis = heaviest_first(
        charges
            .iter()
            .map(|(charge, sum)| (charge.basis, sum.ticks)),
    );
    let is_telling =
        |&(basis, ticks): &(Basis, f64)| basis != Basis::Logged || ticks > sum_of(charges) / 2.0;
    by_basis
        .into_iter()
        .find(is_telling)
        .map_or(Basis::Logged, |(basis, _)| basis)
}

fn callee_in_source(operation: &Operation) -> Option<String> {
    match operation {
        Operation::Call(path) if !path.last().is_empty() => Some(path.last().to_owned()),
        Operation::Construct(path) if !path.last().is_empty() => {
            Some(format!("new {}", path.text()))
        }
        _ => None,
    }
}

/// A library's line is not the user's to edit, but the call that leads to it is.
fn users_call(charges: &[&(Charge, TickSum)]) -> Option<Blame> {
    let lines = charges.iter().filter_map(|(charge, sum)| {
        let call = charge.library_call.as_ref()?;
        Some((call.site.line()?.original_statement(), sum.ticks))
    });
    let (line, ticks) = heaviest_first(lines).into_iter().next()?;
    (ticks > sum_of(charges) / 2.0).then(|| Blame::logged(LineRole::UsersCall, line))
}

fn maps_at(sites: &[OwnedSite]) -> Vec<OwnedMap> {
    let Some(first) = sites.first() else {
        return Vec::new();
    };
    let seen = sites
        .iter()
        .flat_map(|site| site.owner.sites.maps_at(site.id).take(MOST_MAPS_LINKED));
    let maps = distinct(seen).into_iter().take(MOST_MAPS_LINKED);
    maps.map(|map| first.sibling(map)).collect()
}
