//! What the detail pane says about a finding: what happens, the fix and the evidence.

use crate::base::units::percent;
use crate::findings::RankedFinding;
use crate::source::Origin;
use crate::table::Tone;
use crate::views::detail::Detail;

const RELATED_SHOWN: usize = 8;

/// All but its own line, which the Source screen shows already.
pub fn describe_finding(detail: &mut Detail, ranked: &RankedFinding) {
    let finding = &ranked.finding;
    let words = finding.words();
    detail.title = finding.kind().name().to_owned();
    detail.blank();
    detail.say(&words.explanation, Tone::Plain);
    detail.blank();
    if !words.fix.is_empty() {
        let is_library_s = finding.origin == Origin::Dependency && finding.leak().is_none();
        let label = if is_library_s {
            "Fix for its authors"
        } else {
            "Fix"
        };
        detail.labelled(label, words.fix);
        if !words.improves.is_empty() {
            detail.labelled("Gain", &words.improves);
        }
        detail.blank();
    }
    if let Some(share) = ranked.cost_share {
        detail.labelled("Cost", format!("{} of the time", percent(share)));
    }
    if !words.evidence.is_empty() {
        detail.labelled("Evidence", &words.evidence);
    }
    for related in finding.related.iter().take(RELATED_SHOWN) {
        detail.blank();
        // On one line, so that a small pane never ends between the two.
        detail.code_between(&format!("{}: ", related.role_text()), &related.location, "");
    }
}
