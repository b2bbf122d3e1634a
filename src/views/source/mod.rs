//! The Source screen: scripts, with a mark wherever something happened.

mod colours;
mod heat;
mod marks;
mod scripts;
mod text;

use std::sync::Arc;

use anyhow::Result;

use super::detail::Detail;
use super::finding_detail::describe_finding;
use super::glossary::Glossary;
use super::link::Lead;
use super::subject::{Mark, SourceLine};
use super::{Context, Link, Screen, Sheet, Subject, Table, View};
use crate::base::Owned;
use crate::load::{Capture, Data, File, LATE_PROFILE};
use crate::source::{Location, Script};
use crate::table::{Column, Tone};

pub static SCREEN: Screen = Screen::new("Source", &[&text::SOURCE, &scripts::SCRIPTS])
    .with_subjects(describe, follow)
    .with_words(WORDS)
    .with_dead_end("nothing was logged for this line; n goes to the next mark");

const WORDS: Glossary = &[
    ("! $", "a finding; a costly line"),
    ("D", "a deopt"),
    ("M P", "a megamorphic site; a polymorphic one"),
    ("+", "maps were made here"),
];

fn describe(detail: &mut Detail, _context: &Context, subject: &Subject) -> Result<()> {
    match subject {
        Subject::Place(place) => describe_place(detail, &place.owner, &place.id),
        Subject::Line(line) => describe_line(detail, line),
        _ => {}
    }
    Ok(())
}

/// From a library call's own mark, the call that leads to it.
fn outer_call(mark: &Mark) -> Option<&Location> {
    match &mark.subject {
        Subject::Finding(ranked) if *ranked.finding.location() == mark.location => {
            ranked.finding.outer_call()
        }
        _ => None,
    }
}

fn describe_place(detail: &mut Detail, file: &File, location: &Location) {
    detail.title = location.short();
    detail.code_in_context(location);
    if file.is_late_profile() {
        detail.say(LATE_PROFILE, Tone::Warning);
    }
    detail.blank();
    detail.say(location.full(), Tone::Dim);
}

fn describe_line(detail: &mut Detail, line: &SourceLine) {
    let place = line.start.id.short();
    detail.title.clone_from(&place);
    let Some(first) = line.marks.first() else {
        return detail.say(marks::LEGEND, Tone::Dim);
    };
    if let Subject::Finding(finding) = &first.subject {
        if first.location != *finding.finding.location() {
            let cost = finding.finding.location().short();
            let lead = format!("This line leads to {cost}, where the cost below is counted.");
            detail.say(lead, Tone::Strong);
        }
        describe_finding(detail, finding);
        if line.marks.len() == 1 {
            return;
        }
    }
    let table = Table::new((), line.marks.clone())
        .column(Column::text("mark").toned(), |(), mark| {
            format!("{} {}", mark.symbol, mark.text).into()
        })
        .column(Column::text("column").minor(), |(), mark| {
            mark.location
                .column()
                .map(|column| format!("column {column}"))
                .into()
        })
        .toned(|(), mark| mark.tone)
        .about(|(), mark| Some(mark.subject.clone()));
    detail.related = Some(Sheet::of(table).noting(format!("Marks at {place}")));
}

fn follow(context: &Context, _from: Option<&View>, subject: &Subject) -> Option<Lead> {
    match subject {
        Subject::Line(line) => {
            if let Some(caller) = line.marks.iter().find_map(outer_call) {
                let place = Owned::new(&line.start.owner, caller.clone());
                return Some(Lead::Subject(Subject::Place(place)));
            }
            let leads_elsewhere = |mark: &&Mark| !matches!(&mark.subject, Subject::Finding(ranked) if ranked.finding.is_its_own_evidence());
            Some(Lead::Subject(
                line.marks.iter().find(leads_elsewhere)?.subject.clone(),
            ))
        }
        Subject::Place(place) => {
            let file = file_with_marks(&context.capture, &place.owner, place.id.script.as_ref()?);
            let place = Subject::Place(Owned::new(file, place.id.clone()));
            Some(
                Link::to(&text::SOURCE)
                    .focusing(&place)
                    .revealing(&place)
                    .into(),
            )
        }
        _ => None,
    }
}

/// A profile has no marks of its own, but the log of the same thread has. A snapshot takes a log that ran the script.
fn file_with_marks<'a>(
    capture: &'a Capture,
    file: &'a Arc<File>,
    script: &Script,
) -> &'a Arc<File> {
    let ran_script = |log: &&Arc<File>| {
        log.scripts()
            .is_some_and(|scripts| scripts.equal_to(script).is_some())
    };
    let log = if file.has(Data::Heap) {
        capture
            .files_with(Data::Scripts)
            .filter(|file| file.log.is_some())
            .find(ran_script)
    } else {
        capture.log_of(file)
    };
    log.unwrap_or(file)
}
