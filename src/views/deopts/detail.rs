//! What the detail pane says about a deopt, and about the tiers that its function went through.

use crate::base::units::moment;
use crate::profile::FunctionId;
use crate::table::Tone;
use crate::v8log::{DeoptId, Log, TierEvent};
use crate::views::detail::{Detail, Span};

const HISTORY_SHOWN: usize = 40;

pub fn describe_deopt(detail: &mut Detail, log: &Log, id: DeoptId) {
    let deopt = &log.deopts[id];
    detail.title = format!("{} ({})", deopt.reason, deopt.kind.name());
    detail.time = Some(deopt.time);
    detail.code(&deopt.location());
    if let Some(explanation) = deopt.explanation() {
        detail.say(explanation, Tone::Plain);
    }
    for caller in deopt.inlined_at() {
        detail.code_between("inlined at ", &caller, "");
    }
    if let Some(frame) = deopt.during_map_change {
        detail.code_between("caused by ", &log.frames[frame].location(), "");
    }
    if let Some(function) = log.deoptimized_function(deopt) {
        detail.blank();
        tier_history(detail, log, function, Some(id));
    }
}

/// A long history keeps the part around `chosen`.
pub fn tier_history(detail: &mut Detail, log: &Log, function: FunctionId, chosen: Option<DeoptId>) {
    let events = log.tier_history(function);
    let is_chosen = |event: TierEvent| Some(event) == chosen.map(TierEvent::Deoptimized);
    let centre = events
        .iter()
        .position(|&(_, event)| is_chosen(event))
        .unwrap_or(0);
    let shown = events
        .into_iter()
        .skip(centre.saturating_sub(HISTORY_SHOWN / 2))
        .take(HISTORY_SHOWN);
    detail.say(
        format!(
            "Tiers of {}, by time since the start",
            log.functions[function].label()
        ),
        Tone::Strong,
    );
    detail.grid(shown.map(|(time, event)| {
        let mark = if is_chosen(event) { "›" } else { " " };
        [
            (format!("{mark}{:>11}", moment(time)), Tone::Dim),
            event_span(log, event),
        ]
    }));
}

fn event_span(log: &Log, event: TierEvent) -> Span {
    match event {
        TierEvent::Compiled(tier) => (tier.name().to_owned(), Tone::Plain),
        TierEvent::Deoptimized(id) => {
            let deopt = &log.deopts[id];
            if deopt.is_tier_up() {
                (format!("tier-up: {}", deopt.reason), Tone::Dim)
            } else {
                (format!("deopt: {}", deopt.reason), Tone::Warning)
            }
        }
    }
}
