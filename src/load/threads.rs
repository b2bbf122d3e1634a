//! The profiles of a run's processes and threads, taken together.

use std::sync::Arc;

use super::{Capture, Data, File};
use crate::profile::{Activity, Profile};

pub struct Thread<'a> {
    pub file: &'a Arc<File>,
    pub profile: &'a Arc<Profile>,
    pub division: Vec<(Activity, u64)>,
}

/// The leading thread counts whole. The others count while they work, since a pool's threads mostly wait.
pub struct Threads<'a> {
    /// The leading one comes first.
    pub list: Vec<Thread<'a>>,
    pub all_ticks: u64,
}

impl Capture {
    /// The leader, with every other thread that was profiled in the same way and ran the user's code.
    pub fn threads_with<'a>(&'a self, leader: &'a Arc<File>) -> Threads<'a> {
        let is_alike = |file: &File| {
            file.log.is_some() == leader.log.is_some()
                && file.has(Data::Maps) == leader.has(Data::Maps)
                && file.number_of_profile() == leader.number_of_profile()
        };
        let others = self
            .files_with(Data::Ticks)
            .filter(|&file| file != leader && is_alike(file) && file.ran_own_code());
        let mut threads = Threads {
            list: Vec::new(),
            all_ticks: 0,
        };
        for file in std::iter::once(leader).chain(others) {
            let Some(profile) = &file.profile else {
                continue;
            };
            let mut division = profile.division();
            division.retain(|&(activity, _)| file == leader || activity != Activity::Idle);
            for &(_, ticks) in &division {
                threads.all_ticks = threads.all_ticks.saturating_add(ticks);
            }
            threads.list.push(Thread {
                file,
                profile,
                division,
            });
        }
        threads
    }
}

impl Thread<'_> {
    /// As far as they count.
    pub fn ticks_in(&self, activity: Activity) -> u64 {
        let part = self.division.iter().find(|&&(own, _)| own == activity);
        part.map_or(0, |&(_, ticks)| ticks)
    }
}

impl Threads<'_> {
    /// From a share of the thread's own ticks to one of all.
    pub fn weight_of(&self, thread: &Thread) -> f64 {
        thread.profile.total().ticks as f64 / self.all_ticks.max(1) as f64
    }
}
