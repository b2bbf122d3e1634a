//! What the files hold, what is wrong, what was skipped and what is missing.

use anyhow::Result;

use crate::base::fold_in_order;
use crate::base::text::{clip, clip_middle, file_name};
use crate::base::units::{self, bytes, plural};
use crate::counters::{Calls, call_group};
use crate::heap::{Heap, NodeId, dart};
use crate::table::{Column, Tone};
use crate::v8log::Scope;
use crate::views::shared::{Table, collections, findings};
use crate::views::{Context, Link, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "overview",
    Screen::Overview,
    Need::Nothing,
    build,
    "The main results of every file",
)
.reported_at(Scope::Deps);

const FINDINGS_SHOWN: usize = 9;
const OTHERS_SHOWN: usize = 5;
/// A holder with less than one part in this many of the top one's bytes is noise.
const SMALLEST_BESIDE_THE_TOP: u64 = 50;

#[derive(Default)]
struct Item {
    text: String,
    place: String,
    figure: String,
    tone: Tone,
    subject: Option<Subject>,
}

struct Section {
    title: String,
    /// What the section is, and the table that has all of it.
    about: &'static str,
    table: Option<&'static View>,
    items: Vec<Item>,
}

fn build(context: &Context) -> Result<Sheet> {
    let heap = Need::Heap
        .is_met_by(context.capture())
        .then(|| context.capture().heaps[context.settings.heap].as_ref());
    let sections = [
        found(context)?,
        heap.map(|heap| holders(context, heap)),
        growing(context),
        pauses(context),
        calls(context),
    ];
    let mut items = Vec::new();
    for section in
        sections
            .into_iter()
            .flatten()
            .chain([files(context), skipped(context), missing(context)])
    {
        let subject = Some(Subject::note(
            &section.title,
            section.about,
            section.table.map(Link::to),
        ));
        let parent = items.len();
        items.extend((!section.items.is_empty()).then(|| {
            (
                None,
                Item {
                    text: section.title,
                    tone: Tone::Strong,
                    subject,
                    ..Item::default()
                },
            )
        }));
        items.extend(section.items.into_iter().map(|item| (Some(parent), item)));
    }
    let table = Table::tree((), items)
        .column(Column::text("item").titled("").toned(), |(), item| {
            (&item.text).into()
        })
        .column(Column::path("at").titled(""), |(), item| {
            (&item.place).into()
        })
        .column(Column::text("figure").titled(""), |(), item| {
            (&item.figure).into()
        })
        .toned(|(), item| item.tone)
        .about(|(), item| item.subject.clone());
    Ok(Sheet {
        starts_inside: true,
        ..Sheet::of(table).opened(1)
    })
}

fn note(text: String, explanation: impl Into<String>, table: Option<&'static View>) -> Item {
    Item {
        subject: Some(Subject::note(&text, explanation, table.map(Link::to))),
        text,
        ..Item::default()
    }
}

fn found(context: &Context) -> Result<Option<Section>> {
    let ((listed, _), table) = (findings::listed(context)?, Some(&super::findings::VIEW));
    let shown = listed.iter().take(FINDINGS_SHOWN).map(|listed| Item {
        text: listed
            .change
            .map_or_else(String::new, |change| format!("{change}: "))
            + &listed.finding().title,
        place: listed.location().short(),
        figure: Some(listed.finding().sites.len())
            .filter(|&sites| sites > 0)
            .map(|sites| plural(sites, "site"))
            .unwrap_or_default(),
        tone: listed.tone(),
        subject: Some(Subject::Finding(listed.reference)),
    });
    let about = "Each finding is one cause, with the line to edit. They are ranked by how many sites they touch, not by time.";
    let mut items: Vec<_> = shown.collect();
    match listed.len() {
        0 => items.push(Item {
            tone: Tone::Good,
            ..note("No findings".into(), super::findings::NONE_FOUND, None)
        }),
        all if all > FINDINGS_SHOWN => items.push(note(
            format!("… and {} more", all - FINDINGS_SHOWN),
            about,
            table,
        )),
        _ => {}
    }
    Ok(Need::Events.is_met_by(context.capture()).then(|| Section {
        title: "Findings".into(),
        about,
        table,
        items,
    }))
}

fn holders(context: &Context, heap: &Heap) -> Section {
    let holder = |node: NodeId, figure| Item {
        text: holder_text(heap, node),
        figure,
        subject: Some(Subject::Node(node)),
        ..Item::default()
    };
    if heap.graph.is_dart {
        return packages(heap);
    }
    let Some(old) = context.baseline_heap() else {
        let items = heap
            .top_holders()
            .into_iter()
            .take(OTHERS_SHOWN)
            .map(|node| holder(node, bytes(heap.retention().retained(node))));
        let about = "The objects under which memory piles up. To find a leak, add an earlier snapshot with --baseline.";
        return Section {
            title: "Top holders".into(),
            about,
            table: Some(&super::dominators::VIEW),
            items: items.collect(),
        };
    };
    let growth = heap.growth(old);
    let least = growth
        .first()
        .map_or(0, |top| top.added_bytes / SMALLEST_BESIDE_THE_TOP);
    let items = growth
        .iter()
        .take(OTHERS_SHOWN)
        .filter(|held| held.added_bytes >= least)
        .map(|held| holder(held.node, format!("+{}", bytes(held.added_bytes))));
    let (title, about) = (
        "Top holders of what is new".to_owned(),
        super::growth::VIEW.about,
    );
    Section {
        title,
        about,
        table: Some(&super::growth::VIEW),
        items: items.collect(),
    }
}

/// `global.sessionCache (Map)`
fn holder_text(heap: &Heap, node: NodeId) -> String {
    let class = heap.class_name(node).trim_matches(['(', ')']);
    format!(
        "{} ({})",
        clip_middle(&heap.path_text(node), 52),
        clip(class, 14)
    )
}

fn packages(heap: &Heap) -> Section {
    let (shares, view) = (dart::shares(heap), &super::libraries::VIEW);
    let mut sizes = fold_in_order(
        shares
            .iter()
            .map(|share| (share.path.get(1).unwrap_or(&share.path[0]), share.bytes)),
        |sum: &mut u64, bytes| *sum += bytes,
    );
    sizes.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
    let items = sizes
        .into_iter()
        .take(2 * OTHERS_SHOWN)
        .map(|(name, size)| Item {
            figure: bytes(size),
            ..note(name.clone(), view.about, Some(view))
        });
    Section {
        title: "Largest libraries".into(),
        about: view.about,
        table: Some(view),
        items: items.collect(),
    }
}

fn growing(context: &Context) -> Option<Section> {
    let (gc, (isolate, _), view) = (
        context.gc(),
        context.isolate()?,
        &super::instance_types::VIEW,
    );
    let about = "Instance types whose live bytes rose through most of the run.";
    let growing = gc
        .growing(isolate)
        .into_iter()
        .take(OTHERS_SHOWN)
        .map(|growth| Item {
            text: format!(
                "{}, now {}",
                gc.types[growth.id].name,
                bytes(growth.last_bytes)
            ),
            figure: format!("+{}", bytes(growth.last_bytes - growth.first_bytes)),
            subject: Some(collections::subject(gc, growth.id)),
            ..Item::default()
        });
    let collections = plural(isolate.collections.len(), "GC");
    let mut items: Vec<_> = growing.collect();
    items.extend(items.is_empty().then(|| {
        note(
            "None".into(),
            "It takes three full collections to see growth.",
            Some(view),
        )
    }));
    Some(Section {
        title: format!("Types that keep growing over {collections}"),
        about,
        table: Some(view),
        items,
    })
}

fn pauses(context: &Context) -> Option<Section> {
    let (view, micros) = (&super::gc_pauses::VIEW, |time: u64| {
        units::micros(time as f64)
    });
    let items = super::gc_pause_kinds::kinds(context)
        .into_iter()
        .map(|kind| {
            let text = format!(
                "{} ×{}, longest {}",
                kind.name,
                units::count(kind.count()),
                micros(kind.percentile(100))
            );
            Item {
                figure: micros(kind.total()),
                ..note(text, view.about, Some(view))
            }
        });
    Some(Section {
        title: "GC pauses".into(),
        about: view.about,
        table: Some(view),
        items: items.collect(),
    })
}

fn calls(context: &Context) -> Option<Section> {
    let view = &super::runtime_calls::VIEW;
    let calls = context
        .capture()
        .counters
        .call_tables
        .iter()
        .flat_map(|table| &table.calls);
    let by_group = calls.map(|(name, calls)| (call_group(name), *calls));
    let mut groups = fold_in_order(by_group, Calls::add);
    groups.sort_by_key(|(_, calls)| std::cmp::Reverse(calls.time_us));
    let items = groups
        .into_iter()
        .take(OTHERS_SHOWN)
        .map(|(group, calls)| Item {
            figure: units::micros(calls.time_us as f64),
            ..note(group.name().into(), group.meaning(), Some(view))
        });
    Some(Section {
        title: "Where V8 spends its time".into(),
        about: view.about,
        table: Some(view),
        items: items.collect(),
    })
}

fn files(context: &Context) -> Section {
    let view = &super::summary::VIEW;
    let own = context.capture().files.len();
    let items = context.loaded.files().enumerate().map(|(index, file)| {
        let role = if index < own { "" } else { " (baseline)" };
        note(
            format!("{}{role}: {}", file_name(&file.name), file.contents),
            format!("{}: {}.", file.name, file.contents),
            Some(view),
        )
    });
    Section {
        title: "Files".into(),
        about: view.about,
        table: Some(view),
        items: items.collect(),
    }
}

fn skipped(context: &Context) -> Section {
    let view = &super::warnings::VIEW;
    let warnings = context
        .loaded
        .files()
        .flat_map(|file| file.warnings.iter().map(move |warning| (file, warning)));
    let items = warnings.map(|(file, warning)| Item {
        figure: format!("×{}", units::count(warning.count)),
        tone: Tone::Warning,
        ..note(
            warning.cause.into(),
            warning.describe(&file.name),
            Some(view),
        )
    });
    Section {
        title: "Skipped or in doubt".into(),
        about: view.about,
        table: Some(view),
        items: items.collect(),
    }
}

/// Only what goes with the kinds of file that are open.
fn missing(context: &Context) -> Section {
    let capture = context.capture();
    let of_logs = [Need::Maps, Need::Sites, Need::Ticks]
        .into_iter()
        .filter(|_| !capture.logs.is_empty());
    let is_statistics = capture.logs.is_empty() && capture.heaps.is_empty();
    let of_statistics = [Need::Collections, Need::Pauses, Need::RuntimeCalls]
        .into_iter()
        .filter(|_| is_statistics);
    let absent = of_logs
        .chain(of_statistics)
        .filter(|need| !need.is_met_by(capture));
    let mut items: Vec<_> = absent
        .map(|need| {
            note(
                format!("{}: {}", need.what(), need.how_to_record(capture)),
                need.hint(capture),
                None,
            )
        })
        .collect();
    if capture
        .logs
        .iter()
        .any(|log| !log.maps.is_empty() && !log.maps.has_details())
    {
        let why = "Without map details there are no instance types or representations, and some findings are missed.";
        items.push(note(
            "map details: leave out --no-log-maps-details".into(),
            why,
            None,
        ));
    }
    items.iter_mut().for_each(|item| item.tone = Tone::Dim);
    Section {
        title: "Not recorded".into(),
        about: "What these files lack, with the command that records it.",
        table: None,
        items,
    }
}
