//! The sections that divide a run's time.

use anyhow::Result;

use super::profile::{amount, timed_file};
use super::time::finding_item;
use super::{DigestItem, Section};
use crate::base::units::percent;
use crate::base::{distinct, sum_in_order};
use crate::findings::{
    FindingKind, LEAST_CAUSE_SHARE, LEAST_NOTABLE_SHARE, RankedFinding, TimeAccount, TimeRow,
};
use crate::load::Thread;
use crate::source::Scope;
use crate::table::Tone;
use crate::views::Context;
use crate::views::profile::{PACKAGES, STALLS, TICKS};

const CAUSES_SHOWN: usize = 7;
const PARTS_SHOWN: usize = 3;
const STALLS_SHOWN: usize = 2;
/// A row with this share of its section shows its parts.
const LEAST_SHARE_TO_OPEN: f64 = 0.15;
/// A stall further down would be missed, and so gets a section above.
const ROWS_READ_FIRST: usize = 3;
/// A thread that is blocked for more of its time is a batch job, for which nobody waits in between.
const MOST_STALLED_SHARE: f64 = 0.6;
/// From here on, the time that we add is worth a warning.
const DISTORTING_SHARE: f64 = 0.25;

const ABOUT_TIME: &str = "Each row is one cause. They do not overlap, and with the last they make the whole. Other threads count only while they work.";
const ABOUT_REST: &str =
    "The process was mostly idle, so these are shares of the rest of its time.";
const ABOUT_LOGGING: &str = "Writing the log and taking samples took this long, and no share counts that. `v8scope record` with no flags logs only as much as leaves the profile true. `--twice` gives a profile and every map, from two runs.";

/// The rows of one section, whose shares add up to its whole.
struct Ranked<'a> {
    rows: &'a [TimeRow],
    small: &'a [(String, f64)],
    whole: f64,
    work: f64,
    shows_parts: bool,
}

/// Stalls that would be missed, the whole run and, if that was mostly idle, the rest.
pub fn sections(context: &Context) -> Result<[Section; 3]> {
    let threads = timed_file(context)
        .map(|file| context.capture.threads_with(file))
        .unwrap_or_default();
    let Some(leader) = threads.first() else {
        return Ok(Default::default());
    };
    let range = if leader.profile.has_clock {
        context.settings.range
    } else {
        None
    };
    let mut account = context.analysis.findings.time_account(&threads, range)?;
    name_by_findings(
        &mut account,
        &context
            .analysis
            .findings
            .ranking(context.settings.scope)?
            .findings,
    );
    if account.whole <= 0.0 {
        return Ok(Default::default());
    }
    let mut stalls = notable_stalls(context, leader, &account)?;
    let idle = account
        .rows
        .first()
        .filter(|row| row.is_idle() && row.time * 2.0 > account.whole);
    let ranked = Ranked {
        rows: &account.rows[usize::from(idle.is_some())..],
        small: &account.small,
        whole: account.whole - idle.map_or(0.0, |row| row.time),
        work: account.whole - account.waiting,
        shows_parts: context.settings.scope != Scope::App,
    };
    let causes = ranked.items(&mut stalls);
    let counted = if range.is_some() {
        &threads[..1]
    } else {
        &threads
    };
    let title = title(&account, counted, context.capture.runs().len());
    let mut whole = Section::new(title, ABOUT_TIME, Some(&TICKS), None);
    let mut rest = Section::default();
    match idle {
        Some(idle) => {
            whole.items.push(item(idle, account.whole).toned(Tone::Dim));
            rest = Section::new(
                format!("The other {}", amount(leader.profile, ranked.whole)),
                ABOUT_REST,
                Some(&TICKS),
                causes,
            );
        }
        None => whole.items = causes,
    }
    let last = if rest.items.is_empty() {
        &mut whole
    } else {
        &mut rest
    };
    last.items.extend(logging(&account, &threads));
    let missed = stalls.iter().take(STALLS_SHOWN).map(finding_item);
    Ok([Section::leading_to(&STALLS, "Stalls", missed), whole, rest])
}

/// A finding says more than the kind of a cost, if its look-ups are most of the line's time.
fn name_by_findings(account: &mut TimeAccount, findings: &[RankedFinding]) {
    let work = account.whole - account.waiting;
    for row in account
        .rows
        .iter_mut()
        .filter(|row| matches!(row.finding.kind(), FindingKind::Cost(_)))
    {
        let explains = |ranked: &&RankedFinding| {
            let is_at_line =
                ranked.finding.location().statement() == row.finding.location().statement();
            is_at_line && !ranked.is_gone() && ranked.cost_share > Some(row.time / work / 2.0)
        };
        if let Some(ranked) = findings.iter().find(explains) {
            row.finding = ranked.finding.clone();
            row.file = ranked.file.clone();
        }
    }
}

/// Most time first.
fn notable_stalls(
    context: &Context,
    leader: &Thread,
    account: &TimeAccount,
) -> Result<Vec<RankedFinding>> {
    let mut stalls = context
        .analysis
        .findings
        .stalls(leader.file, context.settings.range)?;
    let stalled: f64 = stalls
        .iter()
        .filter_map(|ranked| ranked.finding.stall())
        .map(|stall| stall.total_us as f64)
        .sum();
    let serving = account.whole - leader.profile.episodes().start_up_us as f64;
    if stalled > MOST_STALLED_SHARE * serving {
        stalls.clear();
    }
    Ok(stalls)
}

fn title(account: &TimeAccount, threads: &[Thread], runs: usize) -> String {
    let profile = threads[0].profile;
    let mut title = format!("Time: {}", amount(profile, account.whole));
    let processes = distinct(
        threads
            .iter()
            .filter_map(|thread| Some(thread.file.thread()?.0)),
    )
    .len();
    match (processes, threads.len().max(profile.threads.len())) {
        (2.., _) => title += &format!(" in {processes} processes"),
        (_, threads @ 2..) => title += &format!(" in {threads} threads"),
        _ => {}
    }
    if account.waiting >= LEAST_CAUSE_SHARE * account.whole {
        title += &format!(", of which {} waiting", amount(profile, account.waiting));
    }
    if runs > 1 {
        title += &format!(" (one of {runs} runs)");
    }
    title
}

fn logging(account: &TimeAccount, threads: &[Thread]) -> Option<DigestItem> {
    let mut logs = threads.iter().flat_map(|thread| &thread.file.log);
    let is_distorted = logs.any(|log| log.is_slowed_by_logging)
        && account.logging > DISTORTING_SHARE * account.whole;
    let time = amount(threads[0].profile, account.logging);
    let (text, tone) = if is_distorted {
        (
            format!("these flags cost {time} more: record with no flags"),
            Tone::Warning,
        )
    } else {
        (
            format!("not counted: {time} of the recording's own"),
            Tone::Dim,
        )
    };
    let item = DigestItem::note(text, ABOUT_LOGGING, None).toned(tone);
    (account.logging >= LEAST_CAUSE_SHARE * account.whole).then_some(item)
}

fn item(row: &TimeRow, whole: f64) -> DigestItem {
    finding_item(&row.ranked(Some((row.time / whole).min(1.0))))
}

impl Ranked<'_> {
    /// Takes the stalls that one of the first rows tells of.
    fn items(&self, stalls: &mut Vec<RankedFinding>) -> Vec<DigestItem> {
        let least = (LEAST_CAUSE_SHARE * self.work).max(LEAST_NOTABLE_SHARE * self.whole);
        let notable = self
            .rows
            .iter()
            .take(CAUSES_SHOWN)
            .take_while(|row| row.time >= least)
            .count();
        let (shown, folded) = self.rows.split_at(notable.max(1).min(self.rows.len()));
        let mut items: Vec<_> = shown.iter().map(|row| self.with_parts(row)).collect();
        for (item, row) in items.iter_mut().zip(shown).take(ROWS_READ_FIRST) {
            let own = stalls
                .iter()
                .position(|stall| row.is_behind(&stall.finding))
                .map(|index| stalls.remove(index));
            if let Some(figures) = own.as_ref().and_then(|stall| stall.finding.stall()) {
                item.text += &format!("; {}", figures.in_brief());
            }
        }
        items.extend(self.rest(folded));
        items
    }

    /// Their figures are in brackets, since the row has them already.
    fn with_parts(&self, row: &TimeRow) -> DigestItem {
        let parts = row
            .parts
            .iter()
            .take(if self.shows_parts { PARTS_SHOWN } else { 0 })
            .map(|part| {
                let item = item(part, self.whole);
                DigestItem {
                    figure: format!("({})", item.figure),
                    share: None,
                    ..item
                }
            });
        DigestItem {
            folded: parts.collect(),
            is_open: row.time >= LEAST_SHARE_TO_OPEN * self.whole,
            ..item(row, self.whole)
        }
    }

    fn rest(&self, folded: &[TimeRow]) -> Option<DigestItem> {
        let of_rows = folded
            .iter()
            .map(|row| (row.package().to_owned(), row.time));
        let mut packages = sum_in_order(of_rows.chain(self.small.iter().cloned()));
        packages.sort_by(|a, b| b.1.total_cmp(&a.1));
        let share = packages.iter().map(|(_, time)| time).sum::<f64>() / self.whole;
        let part = |(package, time): (String, f64)| {
            DigestItem::note(package, PACKAGES.about, Some(&PACKAGES))
                .with_figure(format!("({})", percent(time / self.whole)))
        };
        let rest = DigestItem::note(
            "smaller causes, by package",
            "Each is smaller than the rows above.",
            None,
        );
        (share > 0.0).then(|| DigestItem {
            folded: packages.into_iter().map(part).collect(),
            ..rest.with_share(share)
        })
    }
}
