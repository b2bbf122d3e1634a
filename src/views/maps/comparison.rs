//! Two maps side by side: where they part, the line behind each, and the fields that differ.

use super::layout::{MapField, MapLayout};
use crate::base::units::plural;
use crate::base::{HashMap, distinct};
use crate::table::Tone;
use crate::views::detail::{Detail, Span};

/// The signs that the two rows have in the table.
const OTHER: &str = "◆";
const SELECTED: &str = ">";

pub fn describe_comparison(detail: &mut Detail, other: &MapLayout, selected: &MapLayout) {
    let shared = other
        .steps
        .iter()
        .zip(&selected.steps)
        .take_while(|(a, b)| a.map == b.map)
        .count();
    match shared.checked_sub(1) {
        Some(last) => detail.labelled(
            "They part after",
            format!(
                "{}, with {} in common",
                selected.steps[last].name,
                plural(last, "step")
            ),
        ),
        None => detail.labelled(
            "They have different roots:",
            "another constructor, prototype or file",
        ),
    }
    for (sign, layout) in [(OTHER, other), (SELECTED, selected)] {
        match layout.steps.get(shared) {
            Some(step) if step.location.is_known() => {
                detail.code_between(&format!("{sign} {}  ", step.name), &step.location, "")
            }
            Some(step) => detail.say(format!("{sign} {}", step.name), Tone::Plain),
            None => detail.say(format!("{sign} ends there"), Tone::Plain),
        }
    }
    detail.blank();
    let rows = differences(other, selected);
    if rows.is_empty() {
        detail.say("Their fields are the same, in the same order.", Tone::Plain);
    } else {
        let titles = [
            "Differs".to_owned(),
            format!("{OTHER} other"),
            format!("{SELECTED} this"),
            String::new(),
        ];
        detail.grid(std::iter::once(titles.map(|title| (title, Tone::Strong))).chain(rows));
    }
    detail.blank();
    detail.say(format!("{OTHER} {}", other.name), Tone::Dim);
    detail.say(format!("{SELECTED} {}", selected.name), Tone::Dim);
}

/// The fields of one map by name.
struct FieldPlaces<'a> {
    fields: &'a [MapField],
    index: HashMap<&'a str, usize>,
}

impl<'a> FieldPlaces<'a> {
    fn of(layout: &'a MapLayout) -> Self {
        let index = layout
            .fields
            .iter()
            .map(|field| field.name.as_str())
            .zip(0..)
            .collect();
        Self {
            fields: &layout.fields,
            index,
        }
    }

    fn get(&self, name: &str) -> Option<&MapField> {
        Some(&self.fields[*self.index.get(name)?])
    }

    /// A field that only moved because the other map lacks an earlier one is in the same order.
    fn order_among_shared(&self, other: &Self) -> HashMap<&'a str, usize> {
        let names = self.fields.iter().map(|field| field.name.as_str());
        names
            .filter(|name| other.index.contains_key(name))
            .zip(0..)
            .collect()
    }

    /// `#4 smi`
    fn cell(&self, name: &str) -> Span {
        match self.index.get(name) {
            Some(&index) => (
                format!("#{} {}", index + 1, self.fields[index].representation),
                Tone::Plain,
            ),
            None => ("-".to_owned(), Tone::Dim),
        }
    }
}

fn differences(other: &MapLayout, selected: &MapLayout) -> Vec<[Span; 4]> {
    let left = FieldPlaces::of(other);
    let right = FieldPlaces::of(selected);
    let left_order = left.order_among_shared(&right);
    let right_order = right.order_among_shared(&left);
    let mut rows = Vec::new();
    for name in distinct(
        other
            .fields
            .iter()
            .chain(&selected.fields)
            .map(|field| field.name.as_str()),
    ) {
        let is_known = |field: &MapField| !field.representation.is_empty();
        let remark = match (left.get(name), right.get(name)) {
            (Some(only), None) | (None, Some(only)) => (only.added_at.short(), Tone::Link),
            _ if left_order[name] != right_order[name] => ("order".to_owned(), Tone::Warning),
            (Some(a), Some(b))
                if is_known(a) && is_known(b) && a.representation != b.representation =>
            {
                ("representation".to_owned(), Tone::Warning)
            }
            _ => continue,
        };
        rows.push([
            (name.to_owned(), Tone::Plain),
            left.cell(name),
            right.cell(name),
            remark,
        ]);
    }
    if let (Some(a), Some(b)) = (
        &other.details.elements_kind,
        &selected.details.elements_kind,
    ) && a != b
    {
        rows.push(["(elements)", a, b, ""].map(|text| (text.to_owned(), Tone::Plain)));
    }
    rows
}
