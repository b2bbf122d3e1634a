//! The files and isolates that a table can show, and which of them it does.

use std::sync::Arc;

use super::{Coverage, View};
use crate::base::units::plural;
use crate::load::{Data, File};
use crate::views::{Context, Settings};

impl View {
    /// The files that each have this table. None, if it covers several at once.
    pub(super) fn files<'a>(&self, context: &'a Context) -> Vec<&'a Arc<File>> {
        match self.coverage {
            Coverage::File => context.capture.files_with(self.needs).collect(),
            _ => Vec::new(),
        }
    }

    /// The settings that show the next file, isolate or run, if there is another.
    pub fn next_choice(&self, context: &Context) -> Option<Settings> {
        let next_file = match self.coverage {
            Coverage::File => file_after(context, &context.file, self.needs),
            Coverage::Digest => context
                .file_with(Data::Heap)
                .and_then(|shown| file_after(context, shown, Data::Heap)),
            Coverage::Isolate | Coverage::Run | Coverage::Capture => None,
        };
        let isolates = context.gc().isolates.len();
        let has_next_isolate =
            isolates > 1 && matches!(self.coverage, Coverage::Isolate | Coverage::Digest);
        let runs = context.gc().runs.len();
        let has_next_run = runs > 1 && matches!(self.coverage, Coverage::Run | Coverage::Digest);
        if next_file.is_none() && !has_next_isolate && !has_next_run {
            return None;
        }
        let mut settings = context.settings.clone();
        if let Some(file) = next_file {
            settings.choose_file(file);
        }
        if has_next_isolate {
            settings.choose_isolate((settings.isolate + 1) % isolates);
        }
        if has_next_run {
            settings.run = (settings.run + 1) % runs;
        }
        Some(settings)
    }

    /// Tables with the same clock share their time range.
    pub fn clock(&self, context: &Context) -> String {
        let log_of_isolate = || {
            context
                .capture
                .log_of_isolate(context.gc().isolates.get(context.settings.isolate)?)
        };
        match self.coverage {
            Coverage::File => context.file.name.clone(),
            Coverage::Isolate => log_of_isolate()
                .map(|log| log.name.clone())
                .unwrap_or_default(),
            Coverage::Run => format!("run {}", context.settings.run),
            Coverage::Capture | Coverage::Digest => self.name.to_owned(),
        }
    }

    /// What is being shown, most important first: the file, and its V8.
    pub fn caption(&self, context: &Context) -> Vec<String> {
        if self.coverage != Coverage::File {
            return match &context.capture.files[..] {
                [only] => vec![only.title().to_owned()],
                files => vec![plural(files.len(), "file")],
            };
        }
        let mut caption = vec![context.file.title().to_owned()];
        if let Some(version) = context.log().version {
            caption.push(format!("V8 {version}"));
        }
        caption
    }
}

/// The first comes again after the last. `None` if there is no other.
fn file_after<'a>(context: &'a Context, shown: &File, data: Data) -> Option<&'a Arc<File>> {
    let files = || context.capture.files_with(data);
    let later = files().skip_while(|file| ***file != *shown).skip(1);
    later.chain(files()).find(|file| ***file != *shown)
}
