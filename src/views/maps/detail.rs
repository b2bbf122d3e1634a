//! What the detail pane says about a map.

use anyhow::Result;

use super::comparison::describe_comparison;
use super::forks::nearest_relative;
use super::layout::MapLayout;
use super::names::keys_after;
use super::selection::maps_seen_at;
use super::shapes::live_shape;
use crate::base::Owned;
use crate::base::units::{bytes, count, moment, plural};
use crate::heap::{BranchTotals, NodeTally};
use crate::table::{Column, Notation, Tone};
use crate::v8log::{Log, MapDetails, MapId, MapSet, OwnedMap};
use crate::views::detail::Detail;
use crate::views::ic_states::{name_of_state, tone_of_state};
use crate::views::subject::LiveShape;
use crate::views::{Context, Sheet, Subject, Table};

const CRUMBS_KEPT: usize = 24;

const DEPRECATED: &str =
    "Deprecated: a field changed its representation, and a new branch replaced this one.";
const NO_DESCRIPTION: &str =
    "The log has no text for this map. v8scope record --maps writes one for each.";
const ABOUT_DICTIONARY_MODE: &str = "Each keeps its properties in a hash table of its own, after a delete or with very many keys. Set a property to undefined instead, or use a Map.";
const ABOUT_SPLIT_CLASS: &str = "Code that meets more than four shapes is megamorphic, and slower. Give every object all its properties in the constructor, in one order.";

/// For a map of a log or of a snapshot.
pub fn describe_map(detail: &mut Detail, context: &Context, subject: &Subject) -> Result<()> {
    let Some(layout) = MapLayout::of(context, subject)? else {
        return Ok(());
    };
    detail.title.clone_from(&layout.name);
    detail.crumbs = crumbs(&layout);
    if let Subject::Map(map) = subject {
        detail.time = Some(map.owner.maps.time(map.id));
    }
    if context.settings.shows_description {
        return describe_raw(detail, subject);
    }
    if let Some((whose, other)) = compared_map(context, subject)
        && let Some(other) = MapLayout::of(context, &other)?
    {
        detail.title = format!("This map against {whose}");
        describe_comparison(detail, &other, &layout);
        return Ok(());
    }
    detail.code(&subject.location().unwrap_or_default());
    match subject {
        Subject::Map(map) => describe_logged(detail, map, layout),
        Subject::Shape(live) => describe_live(detail, live, &layout),
        _ => {}
    }
    Ok(())
}

/// The marked map or, among the shapes of a site, the one that is most alike.
fn compared_map(context: &Context, subject: &Subject) -> Option<(&'static str, Subject)> {
    if let Some(marked) = &context.settings.marked_map {
        return (marked != subject).then(|| ("◆, the marked one", marked.clone()));
    }
    let (Subject::Map(map), Some(Subject::Maps(set))) = (subject, &context.focus) else {
        return None;
    };
    let MapSet::SeenAt(site) = set.id else {
        return None;
    };
    let seen = maps_seen_at(context, &map.owner, site);
    let relative = nearest_relative(&map.owner, map.id, &seen)?;
    Some((
        "◆, the site's nearest shape",
        Subject::Map(map.sibling(relative)),
    ))
}

/// From the root down to the map.
fn crumbs(layout: &MapLayout) -> Vec<String> {
    let skipped = layout.steps.len().saturating_sub(CRUMBS_KEPT);
    let steps = layout.steps[skipped..].iter();
    steps
        .map(|step| step.name.trim_start_matches('+').to_owned())
        .collect()
}

fn describe_raw(detail: &mut Detail, subject: &Subject) -> Result<()> {
    detail.title += ", in V8's words";
    match subject {
        Subject::Map(map) => match map.owner.description(map.id)? {
            Some(text) => detail.grid(text.lines().map(|line| [(line.to_owned(), Tone::Plain)])),
            None => detail.say(NO_DESCRIPTION, Tone::Plain),
        },
        Subject::Shape(live) => {
            let heap = &live.shape.owner;
            let graph = &heap.graph;
            let Some(map) = heap.shapes()[live.shape.id].map else {
                detail.say("This row groups several maps. l opens it.", Tone::Plain);
                return Ok(());
            };
            detail.say(
                format!("{} @{}", graph.name(map), graph.id(map)),
                Tone::Plain,
            );
            detail.grid(graph.edges(map).map(|edge| {
                let target = graph.target(edge);
                [
                    (graph.edge_label(edge).into_owned(), Tone::Dim),
                    (
                        format!("{} @{}", graph.name(target), graph.id(target)),
                        Tone::Plain,
                    ),
                ]
            }));
        }
        _ => {}
    }
    Ok(())
}

fn describe_logged(detail: &mut Detail, owned: &OwnedMap, layout: MapLayout) {
    let &Owned {
        owner: ref log,
        id: map,
    } = owned;
    detail.say(making(log, map), Tone::Plain);
    if log.maps.is_deprecated(map) {
        detail.say(DEPRECATED, Tone::Warning);
    }
    detail.blank();
    fields(detail, &layout);
    detail.relate(sites(owned));
    detail.blank();
    detail.facts(layout_facts(log, map, layout.details));
    detail.facts(edge_facts(log, map));
}

fn describe_live(detail: &mut Detail, live: &LiveShape, layout: &MapLayout) {
    let heap = &live.shape.owner;
    let shape = &heap.shapes()[live.shape.id];
    let objects =
        |tally: NodeTally| format!("{}, {}", plural(tally.count, "object"), bytes(tally.bytes));
    if shape.own.count > 0 {
        detail.labelled("This map:", objects(shape.own));
    }
    if shape.branch.objects.count > shape.own.count {
        detail.labelled(
            "This branch:",
            format!(
                "{}, in {}",
                objects(shape.branch.objects),
                plural(shape.branch.used_maps, "shape")
            ),
        );
    }
    if let Some(cost) = cost_of_dictionary_mode(shape.branch) {
        detail.say(cost, Tone::Warning);
    }
    if shape.branch.has_many_in_dictionary_mode() {
        detail.say(ABOUT_DICTIONARY_MODE, Tone::Plain);
    }
    if shape.parent.is_none() && shape.branch.is_split() && live.location().is_known() {
        detail.say(ABOUT_SPLIT_CLASS, Tone::Plain);
    }
    detail.blank();
    fields(detail, layout);
    detail.relate(commonest_shapes(live).or_else(|| sites(live.logged.as_ref()?)));
    detail.labelled("Example", heap.path_text(shape.sample));
}

/// `1,000 in dictionary mode, at 280 B each against 48 B`
pub fn cost_of_dictionary_mode(totals: BranchTotals) -> Option<String> {
    let mut text = format!(
        "{} in dictionary mode, at {} each",
        count(totals.in_dictionary_mode.count),
        bytes(totals.dictionary_object_bytes()?)
    );
    if let Some(fast) = totals.fast_object_bytes() {
        text += &format!(" against {}", bytes(fast));
    }
    Some(text)
}

fn fields(detail: &mut Detail, layout: &MapLayout) {
    detail.grid(layout.fields.iter().map(|field| {
        [
            (field.name.clone(), Tone::Plain),
            (field.representation.to_owned(), Tone::Dim),
            (field.added_at.short(), Tone::Link),
        ]
    }));
}

/// `None` unless the branch has several.
fn commonest_shapes(top: &LiveShape) -> Option<Sheet> {
    let heap = &top.shape.owner;
    let tree = heap.shapes();
    if tree[top.shape.id].branch.used_maps < 2 {
        return None;
    }
    let used = tree
        .branch(top.shape.id)
        .filter(|&id| tree[id].own.count > 0);
    let shared_keys = tree[tree.first_fork(top.shape.id)].key_count;
    let table = Table::new(heap.clone(), used)
        .column(Column::new("shape", Notation::Trail), move |heap, &id| {
            keys_after(heap, id, shared_keys).into()
        })
        .column(Column::count("objects").sorted(), |heap, &id| {
            heap.shapes()[id].own.count.into()
        })
        .about(|heap, &id| Some(Subject::Shape(live_shape(heap, None, id))));
    Some(Sheet::of(table).noting("Commonest shapes"))
}

fn making(log: &Log, map: MapId) -> String {
    let mut text = format!("Made at {}", moment(log.maps.time(map)));
    if let Some(frame) = log.frame_of_map(map)
        && let Some(function) = log.function_name_in(frame)
        && let Some(tier) = frame.tier
    {
        text += &format!(" by {function} ({})", tier.name());
    }
    text
}

fn layout_facts(log: &Log, map: MapId, details: MapDetails) -> Vec<String> {
    let size = match details.instance_size.as_deref() {
        Some("variable") => "variable size".to_owned(),
        Some(bytes) => format!("{bytes} B"),
        None => String::new(),
    };
    let instance_type = log.instance_type(map).unwrap_or_default().to_owned();
    let mut facts = vec![
        instance_type,
        size,
        details.elements_kind.unwrap_or_default(),
    ];
    if let Some(constructor) = details
        .constructor
        .filter(|constructor| !constructor.name.is_empty())
    {
        facts.push(format!("constructor {}", constructor.name));
    }
    facts.extend(details.flags);
    facts
}

fn edge_facts(log: &Log, map: MapId) -> [String; 4] {
    [
        log.edge_type(map).to_owned(),
        log.reason_for(map).to_owned(),
        format!("depth {}", log.maps.depth(map)),
        format!("{:#x}", log.maps.address(map)),
    ]
}

fn sites(map: &OwnedMap) -> Option<Sheet> {
    let log = &map.owner;
    let mut sites = log.sites_that_saw(map.id);
    if sites.is_empty() {
        return None;
    }
    log.sites.sort_by_state(&mut sites);
    let rows: Vec<_> = sites
        .into_iter()
        .map(|site| (site, log.sites.worst_state(site)))
        .collect();
    let mut title = format!("Seen at {}", plural(rows.len(), "site"));
    let megamorphic = rows
        .iter()
        .filter(|(_, state)| state.is_megamorphic())
        .count();
    if megamorphic > 0 {
        title += &format!(", {megamorphic} megamorphic");
    }
    let table = Table::new(log.clone(), rows)
        .column(Column::text("access"), |log, &(site, _)| {
            log.access_name(site).into()
        })
        .column(Column::text("state").toned(), |_, (_, state)| {
            name_of_state(*state).into()
        })
        .located("At", |log, &(site, _)| log.frame_of_site(site).location())
        .toned(|_, &(_, state)| tone_of_state(state))
        .about(|log, &(site, _)| Some(Subject::Site(Owned::new(log, site))));
    Some(Sheet::of(table).noting(title))
}
