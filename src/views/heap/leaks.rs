//! What grows, or with one snapshot what is large.

use anyhow::Result;

use super::holder::HOLDER;
use crate::base::text::clip;
use crate::base::units::bytes;
use crate::findings::{Finding, FindingKind, Leak, LeakKind, RankedFinding, Retention, Verdict};
use crate::load::Data;
use crate::source::Scope;
use crate::table::{Column, Tone};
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

fn retention(row: &RankedFinding) -> Option<&Retention> {
    row.finding.leak()?.retention()
}

fn build(context: &Context) -> Result<Sheet> {
    let leaks = context.analysis.findings.leaks().iter().cloned();
    let (rows, hidden) = context.scoped(leaks, |ranked| ranked.finding.origin);
    let is_of_snapshots = rows.iter().all(|row| retention(row).is_some());
    let bytes_title = match (context.loaded().can_show_growth(), is_of_snapshots) {
        (false, _) => "Size",
        (true, true) => "Last step",
        (true, false) => "Growth",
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
            retention(row)
                .and_then(|held| held.lines.declared_at.script_name())
                .into()
        })
        .column(Column::plain("line").reports_only(), |(), row| {
            retention(row)
                .and_then(|held| held.lines.declared_at.line())
                .into()
        })
        .column(Column::path("added_at").reports_only(), |(), row| {
            retention(row)
                .and_then(|held| held.lines.added_at.as_ref())
                .map(|location| location.without_column().full())
                .into()
        })
        .column(Column::bytes("bytes").titled(bytes_title), |(), row| {
            row.finding.leak().map(|leak| leak.bytes).into()
        })
        .column(
            Column::path("at").titled("Edit").screen_only(),
            |(), row| row.finding.location().short().into(),
        )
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
            retention(row)
                .is_some()
                .then(|| row.file.short_name())
                .into()
        });
    }
    let table = table
        .toned(|(), row| row.finding.leak().map_or(Tone::Plain, tone_of_leak))
        .about(|(), row| Some(Subject::Finding(row.clone())));
    let sheet = Sheet::of(table).hiding(hidden);
    Ok(if context.loaded().can_show_growth() {
        sheet.or_say("Nothing grows.")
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
        Verdict::Evicting | Verdict::OneOff => {
            format!("{title}: {counts} ({})", leak.verdict.name())
        }
    }
}

/// `+3.9 MiB`, with no sign for what is only a size.
pub fn growth_text(finding: &Finding) -> String {
    match finding.leak() {
        Some(leak)
            if leak.verdict == Verdict::Large
                || finding.kind() == FindingKind::Leak(LeakKind::OutOfMemory) =>
        {
            bytes(leak.bytes)
        }
        Some(leak) => format!("+{}", bytes(leak.bytes)),
        None => String::new(),
    }
}

pub fn tone_of_leak(leak: &Leak) -> Tone {
    match leak.verdict {
        Verdict::Growing | Verdict::Large => Tone::Plain,
        Verdict::Evicting | Verdict::OneOff => Tone::Dim,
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
    if let Some(objects) = objects {
        detail.blank();
        detail.labelled("Path", objects.holder.owner.path_text(objects.holder.id));
    }
    if leak.verdict == Verdict::Large {
        detail.blank();
        detail.say(NEXT_SNAPSHOT, Tone::Dim);
    }
}

pub(super) fn follow(ranked: &RankedFinding) -> Option<Lead> {
    let link = match ranked.finding.kind() {
        FindingKind::Leak(LeakKind::OutOfMemory | LeakKind::HeapGrowth) => Link::to(&GC_PAUSES),
        FindingKind::Leak(LeakKind::TypeGrowth) => Link::to(&INSTANCE_TYPES),
        FindingKind::Leak(_) => Link::to(&HOLDER).focusing(&Subject::Finding(ranked.clone())),
        _ => return None,
    };
    Some(link.into())
}
