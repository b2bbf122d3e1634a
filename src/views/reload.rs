//! Finding the same file and the same subject again once the files have been read anew.
//!
//! Our ids are positions in a model, and mean nothing after a reload. What V8 calls a thing, or its name, still does.

use std::sync::Arc;

use super::{Analysis, Settings, Subject};
use crate::base::Owned;
use crate::findings::RankedFinding;
use crate::heap::Heap;
use crate::load::{File, Loaded};
use crate::v8log::{OwnedMap, OwnedSite};

/// From each file as it was to the file as it is now.
pub struct Succession {
    before: Loaded,
    analysis: Arc<Analysis>,
    successors: Vec<Successor>,
}

struct Successor {
    old: Arc<File>,
    new: Arc<File>,
    /// Whether both are snapshots of one process, so that their object ids match.
    is_same_process: bool,
}

impl Succession {
    /// Compares whole snapshots, so it belongs on the loader's thread.
    pub fn new(before: &Loaded, analysis: &Arc<Analysis>) -> Self {
        Self::judging_heaps(before, analysis, |new, old| new.seems_same_process_as(old))
    }

    /// For input that has grown. A snapshot cannot, so it is either the very same or another.
    pub fn of_growth(before: &Loaded, analysis: &Arc<Analysis>) -> Self {
        Self::judging_heaps(before, analysis, Arc::ptr_eq)
    }

    fn judging_heaps(
        before: &Loaded,
        analysis: &Arc<Analysis>,
        is_of_same_process: fn(&Arc<Heap>, &Arc<Heap>) -> bool,
    ) -> Self {
        let mut successors = Vec::new();
        for (old_capture, new_capture) in before.captures().zip(analysis.loaded.captures()) {
            for old in &old_capture.files {
                let Some(new) = new_capture.files.iter().find(|new| new.name == old.name) else {
                    continue;
                };
                let heaps = new.heap.as_ref().zip(old.heap.as_ref());
                let is_same_process = heaps.is_some_and(|(new, old)| is_of_same_process(new, old));
                successors.push(Successor {
                    old: old.clone(),
                    new: new.clone(),
                    is_same_process,
                });
            }
        }
        Self {
            before: before.clone(),
            analysis: analysis.clone(),
            successors,
        }
    }

    fn successor(&self, old: &File) -> Option<&Successor> {
        self.successors
            .iter()
            .find(|successor| *successor.old == *old)
    }

    pub fn file(&self, old: &File) -> Option<Arc<File>> {
        Some(self.successor(old)?.new.clone())
    }

    /// Isolates and runs are ranked, so their indices change as they grow. One that is gone gives way to the first.
    pub fn keep_choices(&self, settings: &mut Settings) {
        let chosen = settings.chosen_files.iter();
        settings.chosen_files = chosen.filter_map(|file| self.file(file)).collect();

        settings.marked_map = settings
            .marked_map
            .as_ref()
            .and_then(|map| self.subject(map));
        let old = &self.before.capture.gc;
        let new = &self.analysis.loaded.capture.gc;
        let isolate_name = old
            .isolates
            .get(settings.isolate)
            .map(|isolate| &isolate.name);
        match new
            .isolates
            .iter()
            .position(|isolate| Some(&isolate.name) == isolate_name)
        {
            Some(index) => settings.isolate = index,
            None if settings.isolate < new.isolates.len() => {}
            None => settings.choose_isolate(0),
        }
        let run_name = old.runs.get(settings.run).map(|run| &run.name);
        let run = new.runs.iter().position(|run| Some(&run.name) == run_name);
        settings.run = run.unwrap_or(0);
    }

    /// `None` if it is no longer there, or cannot be told from the others.
    pub fn subject(&self, old: &Subject) -> Option<Subject> {
        if let Subject::Finding(ranked) = old
            && ranked.finding.leak().is_some()
        {
            // A leak moves on to the newest snapshot of its series.
            let mut leaks = self.analysis.findings.leaks().iter();
            let same = leaks.find(|own| own.finding.identity() == ranked.finding.identity());
            return same.cloned().map(Subject::Finding);
        }
        let Successor {
            new: file,
            is_same_process,
            ..
        } = self.successor(&*old.file(&self.before)?)?;
        Some(match old {
            Subject::Finding(ranked) => {
                let findings = self.analysis.findings.all_in(file).ok()?;
                let same = findings
                    .into_iter()
                    .filter(|own| own.finding.identity() == ranked.finding.identity());
                let line = ranked.finding.location().line().unwrap_or(0);
                let nearest = same
                    .min_by_key(|own| own.finding.location().line().unwrap_or(0).abs_diff(line))?;
                Subject::Finding(RankedFinding {
                    change: ranked.change,
                    ..nearest
                })
            }
            Subject::Place(place) => {
                let script = place.id.script.as_ref()?;
                let reread = file.scripts().and_then(|scripts| scripts.same_as(script));
                let script = reread.unwrap_or_else(|| script.unread());
                Subject::Place(Owned::new(file, place.id.in_script(Some(script))))
            }
            Subject::Map(map) => Subject::Map(same_map(map, file)?),
            Subject::Maps(set) => {
                let log = file.log.as_ref()?;
                Subject::Maps(Owned::new(log, set.id.in_other_log(&set.owner, log)?))
            }
            Subject::Site(site) => Subject::Site(same_site(site, file)?),
            Subject::Shape(live) if Arc::ptr_eq(&live.shape.owner, file.heap.as_ref()?) => {
                Subject::Shape(live.clone())
            }
            Subject::Instances(instances) => {
                Subject::Instances(Owned::new(file.heap.as_ref()?, instances.id.clone()))
            }
            Subject::Node(node) if *is_same_process => {
                let heap = file.heap.as_ref()?;
                Subject::Node(Owned::new(
                    heap,
                    heap.graph.node_with_id(node.owner.graph.id(node.id))?,
                ))
            }
            _ => return None,
        })
    }
}

fn same_map(old: &OwnedMap, file: &File) -> Option<OwnedMap> {
    let log = file.log.as_ref()?;
    let birth = old.owner.maps.birth(old.id);
    let same = log.maps.ids().find(|&map| log.maps.birth(map) == birth)?;
    Some(Owned::new(log, same))
}

fn same_site(old: &OwnedSite, file: &File) -> Option<OwnedSite> {
    let log = file.log.as_ref()?;
    Some(Owned::new(log, log.same_site(&old.owner, old.id)?))
}
