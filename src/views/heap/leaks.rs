//! What grows, or with one snapshot what is large.

use anyhow::Result;

use super::holder::HOLDER;
use crate::base::text::clip;
use crate::base::units::{bytes, count};
use crate::findings::{Finding, Leak, LeakKind, RankedFinding, Retention, Verdict};
use crate::load::Data;
use crate::source::{Location, Origin, Scope};
use crate::table::{Column, Notation, Tone, sparkline};
use crate::views::counters::GC_PAUSES;
use crate::views::detail::Detail;
use crate::views::finding_detail::describe_finding;
use crate::views::link::Lead;
use crate::views::types::INSTANCE_TYPES;
use crate::views::{Context, Link, Sheet, Subject, Table, View};

pub static LEAKS: View = View::new(
    "leaks",
    Data::Memory,
    build,
    "What grows, with its holder's name and the line to edit",
)
.reported_at(Scope::Deps)
.reading_series();

pub const NEXT_SNAPSHOT: &str = "One snapshot shows size, not growth. Take another from the same process later, and open both. \
    `v8scope attach PID --heap --for 120` takes three from a running process, and H takes one while you watch it. \
    `v8scope record --heap --every 60 -- node app.js` takes one each minute. A short job needs fewer seconds: at exit its data is often gone.";
/// Of a longer series the screen shows the first count and the last.
const MOST_COUNTS_SHOWN: usize = 3;
const WIDEST_KEY: usize = 66;
const TREND_CELLS: usize = 6;
const MOST_FRAMES_SHOWN: usize = 12;

fn retention(row: &RankedFinding) -> Option<&Retention> {
    row.finding.leak()?.retention()
}

/// The holder's declaration or, for a row with no holder, its own place.
fn declared_at(row: &RankedFinding) -> &Location {
    retention(row).map_or(row.finding.location(), |held| &held.lines.declared_at)
}

/// Empty for a single size.
pub fn trend(sizes: &[u64]) -> String {
    if sizes.len() < 2 {
        return String::new();
    }
    sparkline(
        &sizes.iter().copied().map(Some).collect::<Vec<_>>(),
        TREND_CELLS,
    )
}

fn build(context: &Context) -> Result<Sheet> {
    let leaks = context.analysis.findings.leaks().iter().cloned();
    let (rows, hidden) = context.scoped(leaks, |ranked| ranked.finding.origin);
    let growth_title = if context.loaded().can_show_growth() {
        "Growth"
    } else {
        "Size"
    };
    let mut table = Table::new((), rows)
        .column(
            Column::text("leak").titled("What").screen_only().toned(),
            |(), row| headline(&row.finding).into(),
        )
        .column(Column::text("verdict").minor(), |(), row| {
            row.finding.leak().map(|leak| leak.verdict.name()).into()
        })
        .column(Column::text("kind").minor(), |(), row| {
            row.finding.kind().name().into()
        })
        .column(Column::text("holder").reports_only(), |(), row| {
            row.finding.words().subject.into()
        })
        .column(Column::path("script").reports_only(), |(), row| {
            declared_at(row).script_name().into()
        })
        .column(Column::plain("line").reports_only(), |(), row| {
            declared_at(row).line().into()
        })
        .column(Column::path("added_at").reports_only(), |(), row| {
            retention(row)
                .and_then(|held| held.lines.added_at.as_ref())
                .map(|location| location.without_column().full())
                .into()
        })
        .column(
            Column::bytes("series_bytes").titled(growth_title),
            |(), row| {
                row.finding
                    .leak()
                    .filter(|leak| leak.kind != LeakKind::Descriptors)
                    .map(|leak| leak.series_bytes)
                    .into()
            },
        )
        .column(
            Column::new("trend", Notation::Drawing).screen_only(),
            |(), row| row.finding.leak().map(|leak| trend(&leak.sizes)).into(),
        )
        .column(
            Column::bytes("bytes").titled("Last step").minor(),
            |(), row| row.finding.leak().map(|leak| leak.bytes).into(),
        )
        .column(
            Column::path("at").titled("Edit").screen_only(),
            |(), row| row.finding.location().short().into(),
        )
        .column(Column::text("basis").minor(), |(), row| {
            let blame = &row.finding.blame;
            blame
                .location
                .is_known()
                .then(|| blame.basis.name())
                .flatten()
                .into()
        })
        .column(Column::text("counts").reports_only(), |(), row| {
            row.finding
                .leak()
                .map(|leak| leak.counts().join(" → "))
                .into()
        })
        .column(Column::text("evidence").reports_only(), |(), row| {
            row.finding.words().evidence.into()
        })
        .column(Column::text("fix").data_only(), |(), row| {
            row.finding.words().fix.into()
        });
    if context.loaded().series().len() > 1 {
        table = table.column(Column::path("file").minor(), |(), row| {
            let is_pooled = row.finding.leak().is_some_and(Leak::is_collector_s);
            (!is_pooled).then(|| row.file.short_name()).into()
        });
    }
    let table = table
        .toned(|(), row| row.finding.leak().map_or(Tone::Plain, tone_of_leak))
        .about(|(), row| Some(Subject::Finding(row.clone())));
    let sheet = Sheet::of(table).hiding(hidden);
    Ok(if context.loaded().can_show_growth() {
        sheet
            .or_say("Nothing grows in what was recorded. The Overview says what was not looked at.")
    } else {
        sheet
            .noting("one snapshot: size is not growth")
            .or_say(NEXT_SNAPSHOT)
    })
}

/// `'reload' listeners on configBus: 1,500 → 3,000 → 4,500`
pub fn headline(finding: &Finding) -> String {
    let title = finding.words().title;
    let Some(leak) = finding.leak() else {
        return title;
    };
    let counts = match &leak.counts()[..] {
        [] => return title,
        all @ [first, .., last] if all.len() > MOST_COUNTS_SHOWN => format!("{first} → {last}"),
        all => all.join(" → "),
    };
    match leak.verdict {
        Verdict::Growing | Verdict::Large => format!("{title}: {counts}"),
        Verdict::Evicting | Verdict::Levelling | Verdict::OneOff => {
            format!("{title}: {counts} ({})", leak.verdict.name())
        }
    }
}

/// `+3.9 MiB`, with no sign for what is only a size.
pub fn growth_text(leak: &Leak) -> String {
    match leak.kind {
        LeakKind::Descriptors => format!("+{}", count(leak.rise())),
        _ if leak.counted_bytes() == 0 && leak.series_bytes > 0 => bytes(leak.series_bytes),
        _ => format!("+{}", bytes(leak.series_bytes)),
    }
}

pub fn tone_of_leak(leak: &Leak) -> Tone {
    match leak.verdict {
        Verdict::Growing | Verdict::Large => Tone::Plain,
        Verdict::Evicting | Verdict::Levelling | Verdict::OneOff => Tone::Dim,
    }
}

pub(super) fn describe(detail: &mut Detail, ranked: &RankedFinding) {
    let Some(leak) = ranked.finding.leak() else {
        return;
    };
    detail.code(ranked.finding.location());
    let objects = leak.retention().map(|retention| &retention.objects);
    if let Some(key) = objects.and_then(|objects| objects.newest_key.as_ref()) {
        detail.labelled("A new key", clip(key, WIDEST_KEY));
    }
    describe_finding(detail, ranked);
    detail.title = format!("{}, {}", detail.title, leak.verdict.name());
    describe_stack(detail, leak);
    if let Some(objects) = objects {
        detail.blank();
        detail.labelled("Path", objects.holder.owner.path_text(objects.holder.id));
    }
    if leak.verdict == Verdict::Large {
        detail.blank();
        detail.say(NEXT_SNAPSHOT, Tone::Dim);
    }
}

fn describe_stack(detail: &mut Detail, leak: &Leak) {
    if leak.stack.is_empty() {
        return;
    }
    detail.blank();
    detail.say("The stack that allocates, innermost first", Tone::Strong);
    detail.grid(leak.stack.iter().take(MOST_FRAMES_SHOWN).map(|function| {
        let tone = if function.origin() == Origin::App {
            Tone::Plain
        } else {
            Tone::Dim
        };
        [
            (function.label().to_owned(), tone),
            (function.location().short(), Tone::Link),
        ]
    }));
}

pub(super) fn follow(ranked: &RankedFinding) -> Option<Lead> {
    let leak = ranked.finding.leak()?;
    let link = match leak.kind {
        _ if leak.retention().is_some() => {
            Link::to(&HOLDER).focusing(&Subject::Finding(ranked.clone()))
        }
        _ if ranked.finding.location().is_known() => return Some(Lead::Source),
        LeakKind::OutOfMemory | LeakKind::HeapGrowth => Link::to(&GC_PAUSES),
        LeakKind::TypeGrowth => Link::to(&INSTANCE_TYPES),
        _ => return None,
    };
    Some(link.into())
}
