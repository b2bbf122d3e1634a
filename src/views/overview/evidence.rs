//! The lines, sites and maps behind one finding.

use std::cmp::Reverse;

use anyhow::{Context as _, Result};

use crate::base::Owned;
use crate::base::units::plural;
use crate::findings::{Blame, Finding, RankedFinding};
use crate::load::Data;
use crate::source::Scope;
use crate::table::{Column, Tone};
use crate::v8log::{OwnedMap, OwnedSite};
use crate::views::ic_states::name_of_state;
use crate::views::ic_states::tone_of_state;
use crate::views::maps::name_of_map;
use crate::views::view::Coverage;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static EVIDENCE: View = View::new(
    "evidence",
    Data::Events,
    build,
    "The lines, sites and maps behind the Nth finding (--id N)",
)
.covering(Coverage::Capture)
.reported_at(Scope::Deps)
.drill_down();

struct EvidenceRow {
    text: String,
    tone: Tone,
    subject: Subject,
}

fn build(context: &Context) -> Result<Sheet> {
    let ranked = chosen(context)?;
    let finding = &ranked.finding;
    let words = finding.words();
    let summary = Subject::note(
        finding.kind().name(),
        format!("{}\n{}", words.explanation, words.evidence),
    );
    let sections = [
        ("line", lines(&ranked)),
        ("site", sites(finding)),
        ("map", finding.maps().iter().map(map_row).collect()),
    ];
    let mut rows = Vec::new();
    for (noun, members) in sections
        .into_iter()
        .filter(|(_, members)| !members.is_empty())
    {
        let heading = rows.len();
        rows.push((
            None,
            EvidenceRow {
                text: plural(members.len(), noun),
                tone: Tone::Strong,
                subject: summary.clone(),
            },
        ));
        rows.extend(members.into_iter().map(|row| (Some(heading), row)));
    }
    let table = Table::tree((), rows)
        .column(Column::text("evidence").toned(), |(), row| {
            (&row.text).into()
        })
        .located("At", |(), row| row.subject.location().unwrap_or_default())
        .toned(|(), row| row.tone)
        .about(|(), row| Some(row.subject.clone()));
    Ok(Sheet::of(table).under_headings().noting(&words.title))
}

/// The finding that a link or `--id` names.
fn chosen(context: &Context) -> Result<RankedFinding> {
    if let Some(Subject::Finding(ranked)) = &context.focus {
        return Ok(ranked.clone());
    }
    let rank = context
        .settings
        .id
        .context("this table is about one finding: give its rank with --id, from 1")?;
    let ranking = context.analysis.findings.ranking(context.settings.scope)?;
    let ranked = (rank as usize)
        .checked_sub(1)
        .and_then(|index| ranking.findings.get(index));
    ranked.cloned().context("there is no finding of that rank")
}

fn lines(RankedFinding { file, finding, .. }: &RankedFinding) -> Vec<EvidenceRow> {
    let row = |line: &Blame| EvidenceRow {
        text: line.role_text(),
        tone: Tone::Plain,
        subject: Subject::Place(Owned::new(file, line.location.clone())),
    };
    std::iter::once(&finding.blame)
        .chain(&finding.related)
        .map(row)
        .collect()
}

fn sites(finding: &Finding) -> Vec<EvidenceRow> {
    let mut sites: Vec<_> = finding.sites().iter().collect();
    sites.sort_by_cached_key(|site| Reverse(site.owner.sites.worst_state(site.id)));
    sites.into_iter().map(site_row).collect()
}

fn site_row(site: &OwnedSite) -> EvidenceRow {
    let log = &site.owner;
    let state = log.sites.worst_state(site.id);
    let function = log
        .function_name_in(log.frame_of_site(site.id))
        .unwrap_or_default();
    EvidenceRow {
        text: format!(
            "{} in {function}: {}",
            log.access_name(site.id),
            name_of_state(state)
        ),
        tone: tone_of_state(state),
        subject: Subject::Site(site.clone()),
    }
}

fn map_row(map: &OwnedMap) -> EvidenceRow {
    EvidenceRow {
        text: name_of_map(&map.owner, map.id),
        tone: Tone::Plain,
        subject: Subject::Map(map.clone()),
    }
}
