//! Finding a table or a screen, and asking the screens about a subject.

use super::detail::Detail;
use super::link::Lead;
use super::{Context, Link, SCREENS, Screen, Subject, View};
use crate::table::Tone;

/// In the order of the screens.
pub fn tables() -> impl Iterator<Item = &'static View> {
    SCREENS.iter().flat_map(|screen| screen.tables).copied()
}

/// By its name in reports, or its title in the explorer.
pub fn table_named(name: &str) -> Option<&'static View> {
    tables().find(|view| view.name == name || view.title == name)
}

pub fn screen_of(view: &View) -> &'static Screen {
    let screen = SCREENS.iter().find(|screen| screen.tables.contains(&view));
    screen.expect("every table is listed by a screen")
}

/// What the detail pane says about a row. It may read files, so it belongs on a worker.
pub fn describe(context: &Context, subject: &Subject) -> Detail {
    let mut detail = Detail::default();
    if let Subject::Note(note) = subject {
        detail.title.clone_from(&note.title);
        for line in note.text.lines() {
            detail.say(line, Tone::Plain);
        }
    }
    for screen in SCREENS {
        if let Err(error) = (screen.describe)(&mut detail, context, subject) {
            detail.say(format!("{error:#}"), Tone::Bad);
        }
    }
    detail.shorten();
    detail
}

/// Where Enter leads. `from` is the table that the row is in, unless it is in the detail pane.
pub fn follow(context: &Context, from: Option<&View>, subject: &Subject) -> Option<Link> {
    if let Subject::Note(note) = subject {
        return Some(Link::to(table_named(note.table?)?).revealing(subject));
    }
    match SCREENS
        .iter()
        .find_map(|screen| (screen.follow)(context, from, subject))?
    {
        Lead::Table(link) => Some(Link {
            file: link
                .subject()
                .and_then(|target| target.file(context.loaded()))
                .or(link.file.clone()),
            ..*link
        }),
        Lead::Subject(next) => follow(context, from, &next),
        Lead::Source => follow(context, from, &subject.place(context.loaded())?),
    }
}
