//! What the detail pane says about a finding: what happens, the fix and the evidence.

use crate::base::distinct;
use crate::base::units::percent;
use crate::findings::RankedFinding;
use crate::table::Tone;
use crate::views::Context;
use crate::views::detail::Detail;
use crate::views::profile::tick_share;

const RELATED_SHOWN: usize = 8;

/// All but its own line, which the Source screen shows already.
pub fn describe_finding(detail: &mut Detail, context: &Context, ranked: &RankedFinding) {
    let finding = &ranked.finding;
    detail.title = finding.kind.name().to_owned();
    if ranked.is_gone() {
        detail.title += " (in the baseline only)";
    }
    detail.blank();
    detail.say(&finding.explanation, Tone::Plain);
    detail.blank();
    detail.labelled("Fix", finding.fix);
    detail.blank();
    detail.labelled("Evidence", &finding.evidence);
    if let Some(heat) = heat(context, ranked) {
        detail.labelled("Profile", heat);
    }
    for related in finding.related.iter().take(RELATED_SHOWN) {
        detail.blank();
        detail.say(&related.role, Tone::Dim);
        detail.code(&related.location);
    }
}

fn heat(context: &Context, RankedFinding { file, finding, .. }: &RankedFinding) -> Option<String> {
    let own = tick_share(context, file, finding.function_start.as_ref()?)?;
    let log = file.log.as_ref()?;
    let mut of_sites = 0.0;
    for function in distinct(
        finding
            .sites
            .iter()
            .filter_map(|site| log.frame_of_site(site.id).function),
    ) {
        of_sites += tick_share(context, file, &log.functions[function].location())?;
    }
    Some(format!(
        "{} of ticks are in this function, and {} in those with its sites",
        percent(own),
        percent(of_sites)
    ))
}
