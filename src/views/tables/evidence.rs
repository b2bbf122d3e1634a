//! The lines, sites and maps behind one finding.

use anyhow::{Context as _, Result};

use crate::base::units::plural;
use crate::table::{Column, Tone};
use crate::v8log::{Location, Scope};
use crate::views::shared::{Table, findings, maps, marks};
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "evidence",
    Screen::Overview,
    Need::Events,
    build,
    "The lines, sites and maps behind the Nth finding (--id N)",
)
.reported_at(Scope::Deps)
.drill_down();

struct Item {
    text: String,
    location: Location<'static>,
    tone: Tone,
    subject: Option<Subject>,
}

fn build(context: &Context) -> Result<Sheet> {
    let reference = match context.focus {
        Some(Subject::Finding(reference)) => reference,
        _ => {
            let rank = context
                .settings
                .id
                .context("this table is about one finding: give its rank with --id, from 1")?;
            findings::listed(context)?
                .0
                .get((rank as usize).wrapping_sub(1))
                .context("there is no finding of that rank")?
                .reference
        }
    };
    let (log, finding) =
        findings::resolve(context, reference).context("the finding is no longer there")?;
    let line = |text: &str, place| {
        let location = findings::locate(log, place).into_owned();
        Item {
            text: text.to_owned(),
            subject: Some(Subject::Place(location.clone())),
            location,
            tone: Tone::Plain,
        }
    };
    let lines = std::iter::once(line("the line to edit", finding.place)).chain(
        finding
            .related
            .iter()
            .map(|(text, place)| line(text, *place)),
    );
    let shapes = finding.maps.iter().map(|&map| Item {
        text: maps::shape_name(log, map),
        location: log
            .maps
            .edge(map)
            .map(|edge| log.location(edge.position).into_owned())
            .unwrap_or_default(),
        tone: Tone::Plain,
        subject: Some(Subject::Map(map)),
    });
    let mut sites: Vec<_> = finding
        .sites
        .iter()
        .map(|&site| (log.sites.worst_state(site), site))
        .collect();
    sites.sort_by_key(|&(state, _)| std::cmp::Reverse(state));
    let sites = sites.into_iter().map(|(state, site)| {
        let position = log.sites[site].position;
        let text = format!(
            "{} in {}: {}",
            marks::access(log, site),
            log.function_name_at(position).unwrap_or_default(),
            state.name()
        );
        Item {
            text,
            location: log.location(position).into_owned(),
            tone: marks::tone_of_state(state),
            subject: Some(Subject::Site(site)),
        }
    });
    let summary = Subject::note(
        finding.kind.name(),
        format!("{}\n{}", finding.explanation, finding.evidence),
        None,
    );
    let mut items = Vec::new();
    for (noun, members) in [
        ("line", lines.collect::<Vec<_>>()),
        ("site", sites.collect()),
        ("map", shapes.collect()),
    ] {
        let (parent, text) = (items.len(), plural(members.len(), noun));
        items.extend((!members.is_empty()).then(|| {
            (
                None,
                Item {
                    text,
                    location: Location::default(),
                    tone: Tone::Strong,
                    subject: Some(summary.clone()),
                },
            )
        }));
        items.extend(members.into_iter().map(|item| (Some(parent), item)));
    }
    let table = Table::tree((), items)
        .column(Column::text("evidence").toned(), |(), item| {
            (&item.text).into()
        })
        .located("At", |(), item| item.location.clone())
        .toned(|(), item| item.tone)
        .about(|(), item| item.subject.clone());
    Ok(Sheet {
        starts_inside: true,
        ..Sheet::of(table).opened(1).noting(finding.title.clone())
    })
}
