//! Keys replayed against the app, with its jobs run on the spot.

mod attached;
mod choices;
mod flames;
mod growth;
mod manual;
mod maps;
mod navigation;
mod owners;
mod screens;
mod statistics;
#[cfg(unix)]
mod terminal;
mod timeline;
mod type_ahead;

use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;

use super::app::{App, Effect};
use super::delivery::{Delivery, OpenedFiles};
use super::events::Event;
use super::jobs::{Job, JobResult};
use super::theme::Theme;
use super::{ExplorerOptions, panes};
use crate::base::text::width;
use crate::load::{Completeness, Loaded};
use crate::report::Report;
use crate::table::Arrangement;
use crate::testing::{DEMO, load};
use crate::views::{Analysis, StartingPoint, Succession};

struct Session {
    app: App,
    /// What the next load gives.
    on_disk: Arc<Analysis>,
    completeness: Completeness,
    buffer: Buffer,
    /// The effects that would have reached the outside world. An export is its text.
    outside: Vec<String>,
}

impl Session {
    fn with_options(
        analysis: &Arc<Analysis>,
        options: ExplorerOptions,
        (width, height): (u16, u16),
    ) -> Self {
        let theme = Theme {
            has_colour: true,
            is_ascii: false,
        };
        Self {
            app: App::new(theme, true, options),
            on_disk: analysis.clone(),
            completeness: Completeness::Whole,
            buffer: Buffer::empty(Rect::new(0, 0, width, height)),
            outside: Vec::new(),
        }
    }

    /// The files are still loading.
    fn unsettled(analysis: &Arc<Analysis>, view: &str, size: (u16, u16)) -> Self {
        Self::with_options(
            analysis,
            ExplorerOptions {
                start: StartingPoint::named(view),
                ..ExplorerOptions::default()
            },
            size,
        )
    }

    fn of(analysis: &Arc<Analysis>, view: &str, size: (u16, u16)) -> Self {
        let mut session = Self::unsettled(analysis, view, size);
        session.settle();
        session
    }

    fn demo(view: &str) -> Self {
        Self::of(&DEMO, view, (80, 24))
    }

    fn of_files(loaded: Loaded, view: &str) -> Self {
        Self::of(&Analysis::lazy(loaded), view, (100, 30))
    }

    fn of_text(file: &str, view: &str) -> Self {
        Self::of(&Analysis::lazy(load(file)), view, (80, 24))
    }

    fn settle(&mut self) {
        loop {
            for effect in self.app.take_effects() {
                self.carry_out(effect);
            }
            self.buffer.reset();
            panes::draw(&mut self.buffer, &mut self.app);
            self.app.request_wanted_rows();
            if !self.app.has_effects() {
                return;
            }
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Load { before, .. } => {
                let analysis = self.on_disk.clone();
                let succession = before.map(|before| Succession::new(&before, &analysis));
                self.deliver(
                    OpenedFiles {
                        analysis,
                        succession,
                    },
                    self.completeness,
                );
            }
            Effect::Sample(kind) => self.outside.push(kind.name().into()),
            Effect::Run(job) => self.run(*job),
            Effect::Copy(text) => self.outside.push(format!("copy {text}")),
            Effect::Edit(location) => self.outside.push(format!("edit {}", location.full())),
            Effect::Quit(_) => self.outside.push("quit".into()),
            Effect::Suspend | Effect::Stop | Effect::Repaint => {}
        }
    }

    fn deliver(&mut self, opened: OpenedFiles, completeness: Completeness) {
        self.app.update(Event::Delivered(Delivery {
            progress: self.app.progress.clone().unwrap(),
            opened: Ok(opened),
            completeness,
            notices: Vec::new(),
        }));
    }

    fn run(&mut self, job: Job) {
        const ROWS_EXPORTED: usize = 10;
        let Job::Export(view, context, query, format) = job else {
            return self.app.update(Event::Finished(job.run()));
        };
        let mut exported = Vec::new();
        if let Ok(rows) = view.report(&context) {
            let arrangement = Arrangement::new(rows, query);
            Report::new("", &arrangement, ROWS_EXPORTED)
                .write(format, &mut exported)
                .unwrap();
        }
        self.outside.push(String::from_utf8(exported).unwrap());
        self.app
            .update(Event::Finished(JobResult::Exported(Ok(String::new()))));
    }

    fn send(&mut self, key: char) {
        let code = match key {
            '⏎' => KeyCode::Enter,
            '⎋' => KeyCode::Esc,
            '⌫' => KeyCode::Backspace,
            '⇥' => KeyCode::Tab,
            '⇟' => KeyCode::PageDown,
            _ => KeyCode::Char(key),
        };
        self.app
            .update(Event::Key(KeyEvent::new(code, KeyModifiers::NONE)));
    }

    /// With no time for anything to finish between them.
    fn send_all(&mut self, keys: &str) {
        for key in keys.chars() {
            self.send(key);
        }
    }

    fn keys(mut self, keys: &str) -> Self {
        for key in keys.chars() {
            self.send(key);
            self.settle();
        }
        self
    }

    fn screen(&self) -> String {
        let rows = self.buffer.content.chunks(self.buffer.area.width.into());
        rows.map(text_of).collect::<Vec<_>>().join("\n")
    }

    /// The cursor's row, with single spaces.
    fn selected(&self) -> String {
        let screen = self.screen();
        let row = screen.lines().find(|line| line.starts_with('>'));
        row.unwrap_or_default()
            .trim_end_matches('┃')
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// These columns of the table's top rows, as they are shown, with a space between them.
    fn rows(&self, keys: &[&str]) -> Vec<String> {
        let table = &self.app.shown().unwrap().table;
        let rows = &table.sheet.rows;
        let shown = |row, key: &str| {
            let column = rows.column_named(key).unwrap();
            rows.columns()[column]
                .show(&rows.cell(row, column))
                .into_owned()
        };
        let line = |&row| {
            keys.iter()
                .map(|key| shown(row, key))
                .collect::<Vec<_>>()
                .join(" ")
        };
        table.outline.roots().iter().map(line).collect()
    }
}

fn text_of(cells: &[Cell]) -> String {
    let mut text = String::new();
    for (column, cell) in cells.iter().enumerate() {
        let is_behind_wide_character = width(&text) > column;
        if !is_behind_wide_character {
            text += cell.symbol();
        }
    }
    text.trim_end().to_owned()
}

#[track_caller]
fn assert_has(text: String, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
