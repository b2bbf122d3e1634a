//! The thread that reads and analyses the files.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::delivery::{Delivery, OpenedFiles};
use super::events::Event;
use crate::input::Progress;
use crate::load::{Completeness, Loaded, Plan, Refresh, Update};
use crate::views::{Analysis, Succession};

/// `before` is what a reload replaces.
pub fn start(
    plan: Plan,
    progress: Arc<Progress>,
    mut before: Option<Loaded>,
    events: Sender<Event>,
) -> io::Result<()> {
    let redraws = events.clone();
    progress.listen(move || {
        redraws.send(Event::Redraw).ok();
    });
    let thread = std::thread::Builder::new().name("loader".into());
    thread.spawn(move || {
        plan.read_growing(&progress, |update| {
            // A part must not take the place of the whole that is on the screen.
            if update.completeness == Completeness::Partial && before.is_some() {
                return;
            }
            let has_progress_bar =
                update.completeness != Completeness::SoFar || plan.refresh == Refresh::OnRequest;
            if !has_progress_bar {
                progress.stop_listening();
            }
            let delivery = analyse(update, &mut before, &progress);
            events.send(Event::Delivered(delivery)).ok();
        });
    })?;
    Ok(())
}

fn analyse(update: Update, before: &mut Option<Loaded>, progress: &Arc<Progress>) -> Delivery {
    let analysis = update
        .loaded
        .and_then(|loaded| progress.beating(|| Analysis::for_first_screen(loaded, progress)));
    if let Ok(analysis) = &analysis {
        analysis.index_heaps_meanwhile();
    }
    if update.completeness == Completeness::Partial {
        progress.stage("Reading").ok();
    }
    let opened = analysis.map(|analysis| OpenedFiles {
        succession: before
            .take()
            .map(|before| Succession::new(&before, &analysis)),
        analysis,
    });
    Delivery {
        progress: progress.clone(),
        opened,
        completeness: update.completeness,
        notices: update.notices,
    }
}
