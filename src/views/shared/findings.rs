//! The findings of all logs, set against the baseline's.

use std::sync::Arc;

use anyhow::Result;

use crate::base::{HashMap, HashSet};
use crate::load::Capture;
use crate::table::Tone;
use crate::v8log::findings::{Cause, Finding, Place};
use crate::v8log::{Location, Log};
use crate::views::subject::FindingRef;
use crate::views::{Context, Need};

#[derive(Clone)]
pub struct Listed {
    pub log: Arc<Log>,
    pub reference: FindingRef,
    /// `new`, `same` or `gone`, with a baseline.
    pub change: Option<&'static str>,
}

impl Listed {
    pub fn finding(&self) -> &Finding {
        &self.log.findings().unwrap_or_default()[self.reference.index]
    }

    pub fn location(&self) -> Location<'_> {
        locate(&self.log, self.finding().place)
    }

    pub fn function(&self) -> Option<&str> {
        self.finding()
            .place
            .function
            .map(|function| self.log.function_name(function))
    }

    pub fn tone(&self) -> Tone {
        match self.change {
            Some("gone") => Tone::Good,
            Some("new") => Tone::Bad,
            _ => Tone::Plain,
        }
    }

    /// Never a line, a column or an address, so that it survives edits.
    fn identity(&self) -> (Cause, Option<String>, Option<String>, Option<String>) {
        let finding = self.finding();
        // Either side of a property order may be the younger, and the set of optional names varies.
        let function = self
            .function()
            .filter(|_| finding.kind != Cause::PropertyOrder);
        let subject = Some(&finding.subject).filter(|_| finding.kind != Cause::OptionalProperty);
        (
            finding.kind,
            self.location().script.map(Into::into),
            function.map(Into::into),
            subject.cloned(),
        )
    }
}

pub fn locate(log: &Log, place: Place) -> Location<'_> {
    log.locate(Some(place.script), Some(place.spot))
}

pub fn resolve(context: &Context, reference: FindingRef) -> Option<(&Arc<Log>, &Finding)> {
    let capture = if reference.is_gone {
        context.loaded.baseline.as_ref()?
    } else {
        context.capture()
    };
    let log = capture.logs.get(reference.log)?;
    Some((log, log.findings().ok()?.get(reference.index)?))
}

/// Worst first, with those that are gone last; and how many the scope hides.
pub fn listed(context: &Context) -> Result<(Vec<Listed>, usize)> {
    let in_scope = |listed| {
        context.scoped(listed, |listed: &Listed| {
            listed
                .log
                .origin_of_script(Some(listed.finding().place.script))
        })
    };
    let (mut listed, hidden) = in_scope(of_capture(context.capture(), false)?);
    if let Some(baseline) = context
        .loaded
        .baseline
        .as_ref()
        .filter(|baseline| Need::Events.is_met_by(baseline))
    {
        let (old, _) = in_scope(of_capture(baseline, true)?);
        let mut unmatched: HashMap<_, usize> = HashMap::new();
        old.iter()
            .for_each(|old| *unmatched.entry(old.identity()).or_default() += 1);
        let mut take = |listed: &Listed| {
            unmatched
                .get_mut(&listed.identity())
                .filter(|left| **left > 0)
                .map(|left| *left -= 1)
                .is_some()
        };
        for finding in &mut listed {
            finding.change = Some(if take(finding) { "same" } else { "new" });
        }
        listed.extend(old.into_iter().filter(take).map(|old| Listed {
            change: Some("gone"),
            ..old
        }));
    }
    Ok((listed, hidden))
}

/// Workers that run the same code have the same findings, which are listed once.
fn of_capture(capture: &Capture, is_gone: bool) -> Result<Vec<Listed>> {
    let mut listed = Vec::new();
    for (place, log) in capture.logs.iter().enumerate() {
        let references = (0..log.findings()?.len()).map(|index| FindingRef {
            is_gone,
            log: place,
            index,
        });
        listed.extend(references.map(|reference| Listed {
            log: log.clone(),
            reference,
            change: None,
        }));
    }
    listed.sort_by(|a, b| b.finding().score.total_cmp(&a.finding().score));
    let mut seen = HashSet::new();
    listed.retain(|listed| {
        seen.insert((
            listed.finding().kind,
            listed.location().line(),
            listed.location().into_owned().script,
        ))
    });
    Ok(listed)
}
