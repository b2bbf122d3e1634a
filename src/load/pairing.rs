//! Which files belong together: a file and its baseline, and a log and its profile.
//!
//! Two files are paired because they show the same thread or process, never because one of them comes first. The one
//! exception is a single file on each side, which the user has paired.

use std::cmp::Reverse;

use super::{Capture, Data, File};
use crate::base::text::file_name;
use crate::base::{HashMap, HashSet};
use crate::source::Origin;

const OTHER_PROCESS: &str = "the baseline seems to be from another process, so object ids do not match; compare two snapshots of one run";
const NO_PARTNER: &str = "no file of the baseline is from the same thread or process, so this one is compared with nothing";

/// From a file's index in one capture to its partner's in another, or in the same.
#[derive(Default)]
pub struct Pairs(HashMap<usize, usize>);

/// A log's events and its ticks can have different partners, since they can be recorded apart.
#[derive(Default)]
pub struct Partners {
    logs: Pairs,
    profiles: Pairs,
    heaps: Pairs,
    /// The index of a file, and what to tell the user about its partner.
    pub doubts: Vec<(usize, &'static str)>,
}

/// A file that may be paired, with its index.
type Candidate<'a> = (usize, &'a File);

/// The greater, the better a pair.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    is_same_process: bool,
    shared_scripts: usize,
    is_same_kind_of_recording: bool,
    is_same_name: bool,
}

impl Partners {
    pub fn between(capture: &Capture, baseline: &Capture) -> Self {
        let sides = |is_candidate: fn(&File) -> bool| {
            [capture, baseline].map(|side| candidates(side, is_candidate))
        };
        let mut partners = Self::default();

        let [logs, old_logs] = sides(|file| file.log.is_some());
        partners.logs = pair_threads(&logs, &old_logs);
        let [profiles, old_profiles] = sides(|file| file.has(Data::Ticks));
        partners.profiles = pair_threads(&profiles, &old_profiles);
        let [sampled, old_sampled] =
            sides(|file| file.has(Data::Allocations) && file.heap.is_none());
        partners
            .profiles
            .0
            .extend(pair_threads(&sampled, &old_sampled).0);
        for &(index, _) in profiles.iter().filter(|(_, file)| file.log.is_none()) {
            if !old_profiles.is_empty() && partners.profiles.partner_of(index).is_none() {
                partners.doubts.push((index, NO_PARTNER));
            }
        }
        for &(index, file) in &logs {
            let is_paired = partners
                .logs
                .partner_of(index)
                .or(partners.profiles.partner_of(index))
                .is_some();
            let has_rivals = old_logs
                .iter()
                .any(|(_, old)| is_same_kind_of_recording(file, old));
            if has_rivals && !is_paired {
                partners.doubts.push((index, NO_PARTNER));
            }
        }

        let [snapshots, old_snapshots] = sides(|file| file.has(Data::JavaScriptHeap));
        partners.pair_heaps(&snapshots, &old_snapshots);
        let [builds, old_builds] = sides(|file| file.has(Data::Dart));
        partners.pair_heaps(&builds, &old_builds);
        partners
    }

    pub fn for_data(&self, file: &File, data: Data) -> &Pairs {
        match data {
            _ if file.heap.is_some() => &self.heaps,
            _ if file.log.is_none() => &self.profiles,
            Data::Ticks | Data::LoggedTicks | Data::Stacks => &self.profiles,
            _ => &self.logs,
        }
    }

    fn pair_heaps(&mut self, new: &[Candidate], old: &[Candidate]) {
        if old.is_empty() {
            return;
        }
        let is_chosen_by_user = new.len() == 1 && old.len() == 1;
        let mut offers = Vec::new();
        for (&(index, file), &(partner, old_file)) in all_pairs(new, old) {
            let likeness = Likeness {
                is_same_process: file.is_of_same_process_as(old_file),
                is_same_name: file.short_name() == old_file.short_name(),
                ..Likeness::default()
            };
            if likeness.is_same_process || likeness.is_same_name || is_chosen_by_user {
                offers.push(Offer {
                    index,
                    partner,
                    likeness,
                });
            }
        }
        let mut pairs = Pairs::best_of(&mut offers);
        // Several later snapshots of one process can share an earlier one.
        for offer in offers.iter().filter(|offer| offer.likeness.is_same_process) {
            pairs.0.entry(offer.index).or_insert(offer.partner);
        }
        for &(index, file) in new {
            let taken = offers.iter().find(|offer| {
                offer.index == index && pairs.partner_of(index) == Some(offer.partner)
            });
            match taken {
                None => self.doubts.push((index, NO_PARTNER)),
                Some(offer) if offer.likeness.is_same_process || file.has(Data::Dart) => {}
                Some(_) => self.doubts.push((index, OTHER_PROCESS)),
            }
        }
        self.heaps.0.extend(pairs.0);
    }
}

/// A pair that could be made.
struct Offer {
    index: usize,
    partner: usize,
    likeness: Likeness,
}

impl Pairs {
    pub fn of_logs_and_profiles(capture: &Capture) -> Self {
        let logs = candidates(capture, |file| {
            file.has(Data::Events) && !file.is_clean_profile()
        });
        pair_threads(&logs, &candidates(capture, File::is_clean_profile))
    }

    pub fn partner_of(&self, index: usize) -> Option<usize> {
        self.0.get(&index).copied()
    }

    /// Takes the best offers first, and each file once. Equal offers keep their order, which pairs files by rank.
    fn best_of(offers: &mut [Offer]) -> Self {
        offers.sort_by_cached_key(|offer| Reverse(offer.likeness));
        let mut pairs = HashMap::new();
        let mut taken = HashSet::new();
        for offer in offers {
            if !pairs.contains_key(&offer.index) && taken.insert(offer.partner) {
                pairs.insert(offer.index, offer.partner);
            }
        }
        Self(pairs)
    }
}

fn candidates(capture: &Capture, is_candidate: fn(&File) -> bool) -> Vec<Candidate<'_>> {
    let ranked = capture
        .ranking
        .iter()
        .map(|&index| (index, &*capture.files[index]));
    ranked.filter(|(_, file)| is_candidate(file)).collect()
}

fn all_pairs<'a, T>(new: &'a [T], old: &'a [T]) -> impl Iterator<Item = (&'a T, &'a T)> {
    new.iter()
        .flat_map(move |own| old.iter().map(move |other| (own, other)))
}

fn is_same_kind_of_recording(file: &File, other: &File) -> bool {
    file.has(Data::Maps) == other.has(Data::Maps)
}

/// What tells one thread of a run from the others.
struct ThreadSigns<'a> {
    index: usize,
    file: &'a File,
    is_worker: bool,
    /// File names without folders, since two checkouts of a project have different paths.
    own_scripts: HashSet<&'a str>,
    /// No other main thread or worker, whichever it is, has the same kind of recording on its side.
    is_unique: bool,
}

fn threads<'a>(files: &[Candidate<'a>]) -> Vec<ThreadSigns<'a>> {
    let roles: Vec<_> = files
        .iter()
        .map(|(_, file)| (file.is_worker(), file.has(Data::Maps)))
        .collect();
    let threads = files.iter().zip(&roles).map(|(&(index, file), role)| {
        let scripts = file
            .scripts()
            .into_iter()
            .flat_map(|scripts| scripts.iter());
        let own_scripts = scripts.filter(|script| script.origin() != Origin::Runtime);
        ThreadSigns {
            index,
            file,
            is_worker: role.0,
            own_scripts: own_scripts.map(|script| file_name(script.name())).collect(),
            is_unique: roles.iter().filter(|&other| other == role).count() == 1,
        }
    });
    threads.collect()
}

fn pair_threads(new: &[Candidate], old: &[Candidate]) -> Pairs {
    if let ([(index, _)], [(partner, _)]) = (new, old) {
        return Pairs(HashMap::from([(*index, *partner)]));
    }
    let mut offers = Vec::new();
    for (thread, other) in all_pairs(&threads(new), &threads(old)) {
        let likeness = Likeness {
            is_same_process: false,
            shared_scripts: thread.own_scripts.intersection(&other.own_scripts).count(),
            is_same_kind_of_recording: is_same_kind_of_recording(thread.file, other.file),
            is_same_name: thread.file.short_name() == other.file.short_name(),
        };
        let is_only_choice = thread.is_unique && other.is_unique;
        if thread.is_worker == other.is_worker && (likeness.shared_scripts > 0 || is_only_choice) {
            offers.push(Offer {
                index: thread.index,
                partner: other.index,
                likeness,
            });
        }
    }
    Pairs::best_of(&mut offers)
}
