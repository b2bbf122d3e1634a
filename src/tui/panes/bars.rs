//! The single rows that frame the panes: the header, the table's title and the footer.

use ratatui::layout::{Position, Rect};

use super::pen::{Canvas, spans_width};
use crate::base::text::{clip, clip_start, file_name, printable, width};
use crate::base::units::{count, plural};
use crate::table::Tone;
use crate::tui::app::{App, Popup};
use crate::tui::keymap::{Action, BINDINGS};
use crate::views::Screen;
use crate::views::detail::Span;

const CRUMBS_FROM_TABLE: usize = 12;

pub fn header(canvas: &mut Canvas, area: Rect, app: &mut App) {
    let screens = app.screens();
    // Without room for gaps, the active tab's brackets stand in for the spaces beside it.
    let tabs = |letters: usize, gap: &str| -> Vec<Span> {
        let tab = |(index, screen): (usize, &Screen)| {
            let (name, follows_word) = (
                format!("{screen:?}"),
                index > 0 && screens[index - 1] != app.page.view.screen,
            );
            match if follows_word || !gap.is_empty() {
                " "
            } else {
                ""
            } {
                _ if *screen == app.page.view.screen => {
                    (format!("[{} {name}]", index + 1), Tone::Strong)
                }
                space => (
                    format!(
                        "{space}{} {}{gap}",
                        index + 1,
                        &name[..name.len().min(letters)]
                    ),
                    Tone::Plain,
                ),
            }
        };
        screens.iter().enumerate().map(tab).collect()
    };
    let fits = |tabs: &Vec<Span>| spans_width(tabs) <= area.width.into();
    let styles = [(usize::MAX, " "), (usize::MAX, ""), (4, "")];
    let tabs = styles
        .into_iter()
        .map(|(letters, gap)| tabs(letters, gap))
        .find(fits)
        .unwrap_or_else(|| tabs(0, ""));
    let mut pen = canvas.pen(area);
    app.geometry.tab_ends = tabs
        .iter()
        .map(|(text, tone)| {
            pen.write(text, *tone);
            pen.x
        })
        .collect();
    let parts: Vec<_> = subject(app)
        .into_iter()
        .chain(["v8scope".to_owned()])
        .collect();
    let fitting = (1..=parts.len())
        .rev()
        .map(|count| parts[..count].join(" · "))
        .find(|text| width(text) + 3 <= pen.room());
    if pen.room() > 12 {
        pen.write_at_end(
            &format!(
                "{} ",
                clip(
                    &printable(fitting.as_ref().unwrap_or(&parts[0])),
                    pen.room() - 3
                )
            ),
            Tone::Dim,
        );
    }
}

/// The file that the screen is about, and its V8.
fn subject(app: &App) -> Vec<String> {
    let Some(context) = app.shown().map(|shown| &shown.context) else {
        return Vec::new();
    };
    let (capture, log) = (context.capture(), context.log());
    let name = match (app.page.view.screen, &capture.files[..]) {
        (Screen::Heap, _) => &context.heap().file,
        (Screen::Overview | Screen::Types | Screen::Counters, [file]) => &file.name,
        (Screen::Overview | Screen::Types | Screen::Counters, files) => {
            return vec![plural(files.len(), "file")];
        }
        _ => {
            return [file_name(&log.file).to_owned()]
                .into_iter()
                .chain(log.version.map(|version| format!("V8 {version}")))
                .collect();
        }
    };
    vec![file_name(name).to_owned()]
}

/// Names the table among its screen's others, and says what its rows cover. Returns the rest of the area.
pub fn table_title(canvas: &mut Canvas, area: Rect, app: &App) -> Rect {
    let remark = remarks(app).join(" · ");
    let tables = app.sibling_tables();
    let current = tables
        .iter()
        .position(|&view| view == app.page.view)
        .unwrap_or(0);
    let name = |index: usize| {
        if index == current {
            (format!("[{}]", tables[index].name), Tone::Strong)
        } else {
            (format!(" {} ", tables[index].name), Tone::Dim)
        }
    };
    let room = usize::from(area.width).saturating_sub(width(&remark) + 10);
    let (mut first, mut last) = (current, current);
    let fits = |first: usize, last: usize| {
        (first..=last)
            .map(|index| width(&name(index).0))
            .sum::<usize>()
            <= room
    };
    loop {
        match () {
            () if first > 0
                && fits(first - 1, last)
                && (last > current || last + 1 == tables.len()) =>
            {
                first -= 1
            }
            () if last + 1 < tables.len() && fits(first, last + 1) => last += 1,
            () => break,
        }
    }
    let more = |is_cut: bool| is_cut.then(|| ("…".to_owned(), Tone::Dim));
    let title: Vec<_> = more(first > 0)
        .into_iter()
        .chain((first..=last).map(name))
        .chain(more(last + 1 < tables.len()))
        .collect();
    canvas.rule(area, &title, &remark)
}

fn remarks(app: &App) -> Vec<String> {
    let Some(table) = app.shown().map(|shown| &shown.table) else {
        return Vec::new();
    };
    let arrangement = &table.outline.arrangement;
    let search = arrangement.matches.as_ref().map(|matches| {
        format!(
            "/{} matches {}",
            clip(&arrangement.query.filter, 16),
            count(matches.count())
        )
    });
    let unseen_sort = arrangement
        .query
        .sort
        .as_ref()
        .zip(arrangement.order)
        .filter(|(_, (column, _))| !app.geometry.columns.contains(column));
    let hidden = (table.sheet.hidden > 0).then(|| {
        format!(
            "scope {} hides {}",
            app.settings.scope.name(),
            count(table.sheet.hidden)
        )
    });
    let sorted = unseen_sort.map(|(sort, _)| format!("sorted by {}", sort.key));
    app.is_waiting()
        .then(|| "working…".to_owned())
        .into_iter()
        .chain(search)
        .chain(table.sheet.notes.iter().cloned())
        .chain(sorted)
        .chain(hidden)
        .collect()
}

pub fn footer(canvas: &mut Canvas, area: Rect, app: &App) {
    if let Some(Popup::Search(input)) = &app.popup {
        return prompt(canvas, area, "/", input, "Enter keeps · Esc clears ");
    }
    let (status, tone) = status(app);
    let status = printable(&status);
    // A message is shown whole. Crumbs leave half the row to the keys.
    let least_for_hints = if tone == Tone::Plain {
        usize::from(area.width) / 2
    } else {
        0
    };
    let hints = hints(
        app,
        usize::from(area.width)
            .saturating_sub(width(&status) + 3)
            .max(least_for_hints),
    );
    let mut pen = canvas.pen(area);
    let room = pen.room().saturating_sub(spans_width(&hints) + 2);
    pen.skip(1);
    pen.write(
        &if tone == Tone::Plain {
            clip_start(&status, room)
        } else {
            clip(&status, room)
        },
        tone,
    );
    pen.skip(pen.room().saturating_sub(spans_width(&hints)));
    pen.spans(&hints);
}

pub fn prompt(canvas: &mut Canvas, area: Rect, sign: &str, input: &tui_input::Input, hint: &str) {
    let mut pen = canvas.pen(area);
    let (before, after) = input.value().split_at(
        input
            .value()
            .chars()
            .take(input.cursor())
            .map(char::len_utf8)
            .sum(),
    );
    pen.write(sign, Tone::Strong);
    pen.write(
        &clip_start(&printable(before), pen.room().saturating_sub(1)),
        Tone::Plain,
    );
    let x = pen.x;
    pen.write(after, Tone::Plain);
    if pen.room() > width(hint) + 2 {
        pen.write_at_end(hint, Tone::Dim);
    }
    canvas.cursor = Some(Position::new(x, area.y)).filter(|&cursor| area.contains(cursor));
}

fn status(app: &App) -> (String, Tone) {
    match (&app.message, &app.progress, &app.described.change_on_disk) {
        (Some(message), ..) => (message.clone(), Tone::Strong),
        (_, Some(progress), _) if app.loaded.is_some() => {
            (super::loading::summary(&progress.status()), Tone::Strong)
        }
        (.., Some(change)) => (format!("{change}; r reloads"), Tone::Warning),
        _ => (crumbs(app), Tone::Plain),
    }
}

/// The selected row's parents or, where it has none, its rank.
fn crumbs(app: &App) -> String {
    let Some(table) = app.shown().map(|shown| &shown.table) else {
        return String::new();
    };
    let rows = &table.sheet.rows;
    let label = rows
        .columns()
        .iter()
        .position(|column| column.is_on_screen())
        .unwrap_or(0);
    let lineage = table.outline.lineage().take(CRUMBS_FROM_TABLE).skip(1);
    let mut parents: Vec<_> = lineage
        .map(|row| clip(&rows.columns()[label].show(&rows.cell(row, label)), 24).into_owned())
        .collect();
    parents.reverse();
    let (place, siblings) = table.outline.rank();
    parents.push(format!("{} of {}", count(place), count(siblings)));
    if app.described.detail.crumbs.is_empty() {
        parents.join(" › ")
    } else {
        app.described.detail.crumbs.join(" › ")
    }
}

/// The useful keys that fit, in the keymap's order, and always help.
fn hints(app: &App, room: usize) -> Vec<Span> {
    let useful = BINDINGS
        .iter()
        .filter(|binding| app.is_useful(binding.first_action()));
    let mut hints: Vec<_> = useful
        .filter_map(|binding| {
            let keys = if binding.first_action() == Action::Step(1) {
                "[ ]".to_owned()
            } else {
                binding.key_names().swap_remove(0)
            };
            Some([
                (keys, Tone::Strong),
                (format!(" {}  ", binding.hint?), Tone::Dim),
            ])
        })
        .collect();
    while spans_width(hints.as_flattened()) > room && !hints.is_empty() {
        hints.remove(hints.len().saturating_sub(2));
    }
    hints.into_flattened()
}
