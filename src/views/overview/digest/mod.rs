//! The first screen: what is wrong, what the files hold, what was skipped and what is missing.

mod account;
mod changes;
mod dart;
mod files;
mod memory;
mod profile;
mod shapes;
mod time;

use anyhow::Result;

use crate::base::units::percent;
use crate::base::{HashMap, stable_hash};
use crate::findings::{Finding, FindingKind, LeakKind};
use crate::load::Data;
use crate::source::Scope;
use crate::table::{Column, Tone};
use crate::views::quotes::SourceQuotes;
use crate::views::view::Coverage;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static OVERVIEW: View = View::new(
    "overview",
    Data::Anything,
    build,
    "The main results of every file",
)
.covering(Coverage::Digest)
.charted(profile::chart)
.reported_at(Scope::Deps)
.reading_series();

const ITEMS_SHOWN: usize = 5;
/// Of a whole section, so that all bars are on one scale.
const BAR_CELLS: f64 = 10.0;

#[derive(Clone, Default)]
struct DigestItem {
    text: String,
    place: String,
    figure: String,
    /// A small chart of its course.
    trend: String,
    /// Of its section's whole.
    share: Option<f64>,
    /// Rows that it stands for, which open below it.
    folded: Vec<DigestItem>,
    /// Whether those show from the start, and in a report.
    is_open: bool,
    tone: Tone,
    subject: Option<Subject>,
    /// Keeps the cursor on its row when the files are read again.
    key: u64,
}

impl DigestItem {
    /// A row that the detail pane explains, and that may lead to a table.
    fn note(text: impl Into<String>, explanation: impl Into<String>, table: Option<&View>) -> Self {
        let text = text.into();
        let subject = Subject::linked_note(&text, explanation, table.map(|view| view.name));
        Self {
            text,
            subject: Some(subject),
            ..Self::default()
        }
    }

    /// What it is about, in terms that stay as the input grows. Notes are told apart by their order alone.
    fn identity(&self) -> u64 {
        match &self.subject {
            Some(Subject::Finding(ranked)) => stable_hash(ranked.finding.identity()),
            Some(subject) => {
                let place = subject.location().unwrap_or_default();
                stable_hash((place.script_name(), place.line()))
            }
            None => 0,
        }
    }

    fn finding(&self) -> Option<&Finding> {
        match &self.subject {
            Some(Subject::Finding(ranked)) => Some(&ranked.finding),
            _ => None,
        }
    }

    fn with_figure(self, figure: String) -> Self {
        Self { figure, ..self }
    }

    fn with_share(self, share: f64) -> Self {
        Self {
            share: Some(share),
            ..self.with_figure(percent(share))
        }
    }

    fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }
}

fn folding_the_rest(mut items: Vec<DigestItem>, unfolded: usize, table: &View) -> Vec<DigestItem> {
    if items.len() > unfolded + 1 {
        let folded = items.split_off(unfolded);
        let more = DigestItem::note(
            format!("… and {} more", folded.len()),
            table.about,
            Some(table),
        );
        items.push(DigestItem { folded, ..more });
    }
    items
}

/// One with no items is left out.
#[derive(Default)]
struct Section {
    heading: DigestItem,
    items: Vec<DigestItem>,
}

impl Section {
    fn new(
        title: impl Into<String>,
        about: &str,
        table: Option<&View>,
        items: impl IntoIterator<Item = DigestItem>,
    ) -> Self {
        Self {
            heading: DigestItem::note(title, about, table).toned(Tone::Strong),
            items: items.into_iter().collect(),
        }
    }

    fn give_keys(&mut self, number: usize) {
        let mut seen = HashMap::<u64, usize>::new();
        let mut give_key = |item: &mut DigestItem| {
            let namesakes = seen.entry(item.identity()).or_default();
            *namesakes += 1;
            item.key = stable_hash((number, item.identity(), *namesakes));
        };
        give_key(&mut self.heading);
        for item in &mut self.items {
            give_key(item);
            item.folded.iter_mut().for_each(&mut give_key);
        }
    }

    fn starts_with_crash(&self) -> bool {
        let first = self.items.first().and_then(|item| item.subject.as_ref());
        matches!(first, Some(Subject::Finding(ranked)) if ranked.finding.kind() == FindingKind::Leak(LeakKind::OutOfMemory))
    }

    /// The first rows of a table.
    fn leading_to(table: &View, title: &str, items: impl IntoIterator<Item = DigestItem>) -> Self {
        Self::new(title, table.about, Some(table), items)
    }
}

/// In the order of the screen.
fn sections(context: &Context) -> Result<Vec<Section>> {
    // Each of these three walks a whole snapshot, and the first takes about as long as the other two together.
    let mut leaks = Section::default();
    let mut shapes = Section::default();
    let mut skipped = Section::default();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            shapes = shapes::section(context);
            skipped = files::skipped(context);
        });
        leaks = memory::leaks(context);
    });
    let mut sections = vec![
        files::no_own_code(context),
        changes::section(context)?,
        time::deopts(context),
    ];
    sections.extend(account::sections(context)?);
    sections.extend([
        time::findings(context, &sections)?,
        leaks,
        profile::allocations(context),
    ]);
    sections.extend(dart::sections(context));
    sections.extend([
        shapes,
        time::pauses(context),
        changes::of_counters(context),
        time::runtime_calls(context),
        files::contents(context),
        skipped,
        files::missing(context),
    ]);
    for (number, section) in sections.iter_mut().enumerate() {
        section.give_keys(number);
    }
    // A crash is said before all else.
    sections.sort_by_key(|section| !section.starts_with_crash());
    Ok(sections)
}

fn build(context: &Context) -> Result<Sheet> {
    let mut rows = Vec::new();
    for section in sections(context)?
        .into_iter()
        .filter(|section| !section.items.is_empty())
    {
        let heading = rows.len();
        rows.push((None, section.heading));
        for mut item in section.items {
            let folded = std::mem::take(&mut item.folded);
            let index = rows.len();
            let is_open = item.is_open;
            rows.push((Some(heading), item));
            match (is_open, context.is_screen) {
                (true, true) => rows.extend(folded.into_iter().map(|part| {
                    (
                        Some(heading),
                        DigestItem {
                            text: format!("↳ {}", part.text),
                            ..part
                        },
                    )
                })),
                // A report cannot fold.
                (false, false) => {}
                _ => rows.extend(folded.into_iter().map(|item| (Some(index), item))),
            }
        }
    }
    let is_screen = context.is_screen;
    let table = Table::tree((), rows)
        .column(Column::text("item").titled("").toned(), |(), item| {
            (&item.text).into()
        })
        .column(Column::path("at").titled(""), |(), item| {
            (&item.place).into()
        })
        .column(
            Column::text("figure").titled("").major(),
            move |(), item| match item.share {
                Some(share) if is_screen => format!(
                    "{:>5} {}",
                    item.figure,
                    "■".repeat((share * BAR_CELLS).round() as usize)
                )
                .into(),
                _ if is_screen && !item.trend.is_empty() => {
                    format!("{} {}", item.figure, item.trend).into()
                }
                _ => (&item.figure).into(),
            },
        )
        .column(Column::text("code").hidden(), |(), item| {
            item.finding()
                .and_then(|finding| SourceQuotes::default().at(finding.location()))
                .into()
        })
        .column(Column::text("evidence").hidden(), |(), item| {
            item.finding()
                .map(|finding| finding.words().evidence)
                .into()
        })
        .column(Column::text("fix").hidden(), |(), item| {
            item.finding().map(|finding| finding.words().fix).into()
        })
        .keyed(|(), item| item.key)
        .toned(|(), item| item.tone)
        .about(|(), item| item.subject.clone());
    Ok(Sheet::of(table).under_headings())
}
