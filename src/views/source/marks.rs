//! What happened at each place of a script.

use anyhow::Result;

use crate::base::units::plural;
use crate::base::{Owned, group_in_order};
use crate::source::{Location, Script};
use crate::table::Tone;
use crate::v8log::MapSet;
use crate::views::ic_states::tone_of_state;
use crate::views::subject::Mark;
use crate::views::{Context, Subject};

pub const LEGEND: &str = "! finding  $ cost  D deopt  M megamorphic  P polymorphic  + maps";

/// Most important first.
pub fn in_script(context: &Context, script: &Script) -> Result<Vec<Mark>> {
    let mut marks = ScriptMarks {
        context,
        script,
        marks: Vec::new(),
    };
    marks.add_findings()?;
    marks.add_deopts();
    marks.add_mixed_sites();
    marks.add_maps();
    Ok(marks.marks)
}

struct ScriptMarks<'a> {
    context: &'a Context,
    script: &'a Script,
    marks: Vec<Mark>,
}

impl ScriptMarks<'_> {
    fn is_here(&self, location: &Location) -> bool {
        location.is_known() && location.script.as_ref() == Some(self.script)
    }

    fn add_findings(&mut self) -> Result<()> {
        let file = &self.context.file;
        for ranked in self.context.analysis.findings.all_in(file)? {
            let finding = &ranked.finding;
            if let Some(call) = finding.outer_call().filter(|call| self.is_here(call)) {
                self.marks.push(Mark {
                    symbol: '$',
                    tone: Tone::Bad,
                    location: call.clone(),
                    text: format!("leads to {}", finding.words().title),
                    subject: Subject::Finding(ranked.clone()),
                });
            }
            if self.is_here(finding.location()) {
                self.marks.push(Mark {
                    symbol: if finding.kind().is_cost() { '$' } else { '!' },
                    tone: Tone::Bad,
                    location: finding.location().clone(),
                    text: finding.words().title,
                    subject: Subject::Finding(ranked),
                });
            }
        }
        Ok(())
    }

    fn add_deopts(&mut self) {
        let log = self.context.log();
        let faults = log
            .deopts
            .entries()
            .filter(|(_, deopt)| !deopt.is_tier_up());
        let by_cause = faults.map(|(id, deopt)| ((deopt.location(), &deopt.reason), id));
        for ((location, reason), deopts) in group_in_order(by_cause) {
            if self.is_here(&location) {
                self.marks.push(Mark {
                    symbol: 'D',
                    tone: Tone::Warning,
                    location,
                    text: format!("{}: {reason}", plural(deopts.len(), "deopt")),
                    subject: Subject::Deopt(Owned::new(log, deopts[0])),
                });
            }
        }
    }

    fn add_mixed_sites(&mut self) {
        let log = self.context.log();
        let mut sites: Vec<_> = log.sites.mixed().collect();
        log.sites.sort_by_state(&mut sites);
        for site in sites {
            let location = log.frame_of_site(site).location();
            if self.is_here(&location) {
                let state = log.sites.worst_state(site);
                self.marks.push(Mark {
                    symbol: if state.is_megamorphic() { 'M' } else { 'P' },
                    tone: tone_of_state(state),
                    location,
                    text: format!("{} is {}", log.access_name(site), state.name()),
                    subject: Subject::Site(Owned::new(log, site)),
                });
            }
        }
    }

    fn add_maps(&mut self) {
        let log = self.context.log();
        for source in log.map_sources(self.context.cancellation.watch(log.maps.ids())) {
            if self.is_here(&source.location) {
                let set = MapSet::MadeAt(source.location.clone());
                self.marks.push(Mark {
                    symbol: '+',
                    tone: Tone::Dim,
                    location: source.location,
                    text: format!("{} made", plural(source.maps, "map")),
                    subject: Subject::Maps(Owned::new(log, set)),
                });
            }
        }
    }
}
