//! What a log's sites and findings cost.

use super::CostKind;
use crate::base::{HashMap, HashSet};
use crate::findings::Finding;
use crate::profile::{FunctionKind, Profile};
use crate::source::{Basis, Location, Scope};
use crate::v8log::{Accountant, Log, OwnedSite, Work};

pub struct Prices {
    /// The share of property accesses' ticks at each place, before any source map.
    shares_by_place: HashMap<Location, f64>,
    /// The share of the engine's ticks that steadier shapes would spare, at each line that someone wrote.
    shares_by_line: HashMap<Location, f64>,
}

impl Prices {
    /// `log` holds the profile's ticks, and `with_maps` the sites.
    pub fn new(log: &Log, profile: &Profile, with_maps: &Log) -> Self {
        let whole = profile.whole().max(1) as f64;
        let mut shares_by_place = HashMap::new();
        let mut shares_by_line = HashMap::new();
        for (charge, sum) in Accountant::new(log, Some(with_maps), Scope::All)
            .charge(profile)
            .parts
        {
            let is_in_engine = matches!(charge.work, Work::Engine { .. });
            if !is_in_engine || charge.basis == Basis::Function {
                continue;
            }
            let share = sum.time / whole;
            if follows_from_shapes(log, charge.work) {
                *shares_by_line
                    .entry(charge.logged.original_statement())
                    .or_default() += share;
            }
            if may_be_access(log, charge.work) {
                *shares_by_place.entry(charge.logged).or_default() += share;
            }
        }
        Self {
            shares_by_place,
            shares_by_line,
        }
    }

    pub fn share_of_site(&self, site: &OwnedSite) -> f64 {
        self.shares_by_place
            .get(&site.owner.frame_of_site(site.id).logged)
            .copied()
            .unwrap_or(0.0)
    }

    /// That of its line and its sites, each place counted once.
    pub fn share_of_finding(&self, finding: &Finding) -> f64 {
        let line = finding.location().statement();
        let mut counted = HashSet::new();
        let elsewhere = finding.sites().iter().filter(|site| {
            let place = &site.owner.frame_of_site(site.id).logged;
            place.original_statement() != line && counted.insert(place.clone())
        });
        let of_line = self.shares_by_line.get(&line).copied().unwrap_or(0.0);
        elsewhere.fold(of_line, |sum, site| sum + self.share_of_site(site))
    }
}

/// A finding's fix does nothing for the line's copying, parsing or matching.
fn follows_from_shapes(log: &Log, work: Work) -> bool {
    let Work::Engine {
        leaf,
        entry,
        hidden_caller: None,
    } = work
    else {
        return false;
    };
    let kind_of = |function| CostKind::of_name(&log.functions[function].name);
    let kind = entry.and_then(kind_of).or_else(|| kind_of(leaf));
    match kind {
        Some(kind) => matches!(
            kind,
            CostKind::Megamorphic
                | CostKind::DictionaryMode
                | CostKind::ForIn
                | CostKind::InstanceOf
                | CostKind::DefineProperty
        ),
        None => may_be_access(log, work),
    }
}

/// A method's look-up and its call have one position, but only the look-up is the site's.
fn may_be_access(log: &Log, work: Work) -> bool {
    let Work::Engine {
        leaf,
        entry,
        hidden_caller: None,
    } = work
    else {
        return false;
    };
    let asked_for = &log.functions[entry.unwrap_or(leaf)];
    asked_for.name.contains("IC")
        || entry.is_none() && matches!(asked_for.kind, FunctionKind::Native | FunctionKind::Library)
}
