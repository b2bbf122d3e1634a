//! A Dart program's bytes by package, library, class and function.

use anyhow::Result;

use crate::base::HashMap;
use crate::base::units::{bytes, share};
use crate::heap::{NodeId, dart};
use crate::table::Column;
use crate::views::shared::Table;
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "libraries",
    Screen::Heap,
    Need::Dart,
    build,
    "Bytes by package, library, class and function; each level adds up to the total",
);

const LEVELS: [&str; 4] = ["package", "library", "class", "function"];
/// Makes a row's children add up to it.
const ITSELF: &str = "(its own data)";

#[derive(Default)]
struct Part {
    name: String,
    depth: usize,
    bytes: u64,
    /// What no child has.
    own_bytes: u64,
    node: Option<NodeId>,
    has_children: bool,
}

fn build(context: &Context) -> Result<Sheet> {
    let shares = dart::shares(context.heap());
    let (mut parts, mut places) = (Vec::<(Option<usize>, Part)>::new(), HashMap::new());
    for share in shares.iter().filter(|share| share.bytes > 0) {
        let mut parent = None;
        for (depth, name) in share.path.iter().enumerate() {
            let place = *places.entry((parent, name)).or_insert_with(|| {
                parts.push((
                    parent,
                    Part {
                        name: name.clone(),
                        depth,
                        ..Part::default()
                    },
                ));
                parts.len() - 1
            });
            let (part, is_last) = (&mut parts[place].1, depth + 1 == share.path.len());
            part.bytes += share.bytes;
            part.has_children |= !is_last;
            if is_last {
                (part.own_bytes, part.node) =
                    (part.own_bytes + share.bytes, part.node.or(share.owner));
            }
            parent = Some(place);
        }
    }
    let with_own_data = parts
        .iter()
        .enumerate()
        .filter(|(_, (_, part))| part.has_children && part.own_bytes > 0);
    let own_data = with_own_data.map(|(place, (_, part))| {
        (
            Some(place),
            Part {
                name: ITSELF.to_owned(),
                depth: part.depth + 1,
                bytes: part.own_bytes,
                node: part.node,
                ..Part::default()
            },
        )
    });
    parts.extend(own_data.collect::<Vec<_>>());
    let total = shares.iter().map(|share| share.bytes).sum();
    let table = Table::tree((), parts)
        .column(Column::text("name").identity(), |(), part| {
            (&part.name).into()
        })
        .column(Column::text("kind").minor(), |(), part| {
            LEVELS
                .get(part.depth)
                .filter(|_| ![ITSELF, dart::UNATTRIBUTED].contains(&&*part.name))
                .copied()
                .into()
        })
        .column(Column::bytes("bytes").measure().sorted(), |(), part| {
            part.bytes.into()
        })
        .column(Column::percent("share"), move |(), part| {
            share(part.bytes, total).into()
        })
        .bar(|part| part.bytes)
        .about(|(), part| part.node.map(Subject::Node));
    Ok(Sheet::of(table).noting(format!("total {}", bytes(total))))
}
