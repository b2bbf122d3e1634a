//! A finding: the line, what happens, the evidence and the fix.

use super::Detail;
use crate::base::HashSet;
use crate::base::units::percent;
use crate::table::Tone;
use crate::views::Context;
use crate::views::shared::findings;
use crate::views::shared::heat::Heat;
use crate::views::subject::FindingRef;

const RELATED_SHOWN: usize = 8;

pub fn describe(detail: &mut Detail, context: &Context, reference: FindingRef) {
    let Some((log, finding)) = findings::resolve(context, reference) else {
        return;
    };
    detail.title = finding.kind.name().to_owned()
        + if reference.is_gone {
            " (in the baseline only)"
        } else {
            ""
        };
    detail.code(log, &findings::locate(log, finding.place));
    detail.blank();
    detail.say(&finding.explanation, Tone::Plain);
    detail.blank();
    detail.labelled("Fix", finding.fix);
    detail.blank();
    detail.labelled("Evidence", &finding.evidence);
    let heat = Heat::of(context);
    if let Some(own) = heat
        .share(log, finding.place.function)
        .filter(|_| !reference.is_gone)
    {
        let mut seen = HashSet::new();
        let functions = finding
            .sites
            .iter()
            .map(|&site| log.positions[log.sites[site].position].function)
            .filter(|&function| seen.insert(function));
        let of_sites = functions
            .filter_map(|function| heat.share(log, function))
            .fold(0.0, |sum, share| sum + share);
        detail.labelled(
            "Profile",
            format!(
                "{} of ticks are in this function, and {} in those with its sites",
                percent(own),
                percent(of_sites)
            ),
        );
    }
    for (text, place) in finding.related.iter().take(RELATED_SHOWN) {
        detail.blank();
        detail.say(text, Tone::Dim);
        detail.code(log, &findings::locate(log, *place));
    }
}
