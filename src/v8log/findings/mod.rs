//! Findings: one cause each, with the line to edit. Every kind has a file, and its thresholds stand there.

mod class_per_call;
mod deopt_loop;
mod dictionary_mode;
mod elements_kind;
mod field_representation;
mod late_property;
mod object_as_map;
mod optional_property;
mod property_order;
mod survey;
#[cfg(test)]
mod tests;

use anyhow::{Result, anyhow};

use self::survey::Survey;
use super::{FunctionId, Log, MapId, SiteId, Spot};
use crate::base::{HashSet, Sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    LateProperty,
    OptionalProperty,
    PropertyOrder,
    ClassPerCall,
    ObjectAsMap,
    DictionaryMode,
    FieldRepresentation,
    ElementsKind,
    DeoptLoop,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::LateProperty => "late-property",
            Self::OptionalProperty => "optional-property",
            Self::PropertyOrder => "property-order",
            Self::ClassPerCall => "class-per-call",
            Self::ObjectAsMap => "object-as-map",
            Self::DictionaryMode => "dictionary-mode",
            Self::FieldRepresentation => "field-representation",
            Self::ElementsKind => "elements-kind",
            Self::DeoptLoop => "deopt-loop",
        }
    }
}

/// A position that can be blamed: in a named script that is not the runtime's, and not lost.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub script: Sym,
    pub spot: Spot,
    pub function: Option<FunctionId>,
}

impl Place {
    /// What makes two places the same. Optimized code reports an inlined function's events as its own.
    fn key(self) -> (Sym, Spot) {
        (self.script, self.spot)
    }
}

pub struct Finding {
    pub kind: Cause,
    /// The line to edit.
    pub place: Place,
    /// The class and property, where there is one. It holds nothing that changes from run to run.
    pub subject: String,
    /// A few words for a list.
    pub title: String,
    /// What happens, and why that matters.
    pub explanation: String,
    /// The figures behind it, in one line.
    pub evidence: String,
    pub fix: &'static str,
    /// Other lines that play a part.
    pub related: Vec<(String, Place)>,
    pub sites: Vec<SiteId>,
    pub maps: Vec<MapId>,
    /// Measures spread, not time.
    pub score: f64,
}

impl Log {
    /// Worst first, and at most one for each kind and line.
    pub fn findings(&self) -> Result<&[Finding]> {
        let findings = self
            .findings
            .get_or_init(|| find_all(self).map_err(|error| format!("{}: {error:#}", self.file)));
        findings.as_deref().map_err(|message| anyhow!("{message}"))
    }
}

fn find_all(log: &Log) -> Result<Vec<Finding>> {
    let mut survey = Survey::new(log);
    let mut findings = object_as_map::find(&survey);
    survey.study_sites(findings.iter().map(|finding| finding.place));
    let rules = [
        late_property::find,
        optional_property::find,
        property_order::find,
        class_per_call::find,
        dictionary_mode::find,
        field_representation::find,
        elements_kind::find,
        deopt_loop::find,
    ];
    findings.extend(rules.iter().flat_map(|find| find(&survey)));
    survey.finish()?;
    let tie_break = |finding: &Finding| {
        (
            &log.strings[finding.place.script],
            finding.place.spot.line,
            finding.kind.name(),
        )
    };
    findings.sort_by(|a, b| {
        b.score
            .total_cmp(&a.score)
            .then_with(|| tie_break(a).cmp(&tie_break(b)))
    });
    let mut seen = HashSet::new();
    // By the original line, so that a source map keeps the findings of a one-line bundle apart.
    findings.retain(|finding| {
        let location = log.locate(Some(finding.place.script), Some(finding.place.spot));
        seen.insert((finding.kind, location.line(), location.script))
    });
    Ok(findings)
}

/// Lets a count add to a score without swamping the number of sites.
fn damped(count: usize) -> f64 {
    2.0 * (count.max(1) as f64).log2()
}
