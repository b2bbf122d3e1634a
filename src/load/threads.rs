//! The profiles of a run's processes and threads, taken together.

use std::sync::Arc;

use super::{Capture, Data, File};
use crate::base::HashSet;
use crate::profile::Profile;

pub struct Thread<'a> {
    pub file: &'a Arc<File>,
    pub profile: &'a Arc<Profile>,
}

impl Capture {
    /// The leader, and then every other thread of its run that was profiled in the same way.
    pub fn threads_with<'a>(&'a self, leader: &'a Arc<File>) -> Vec<Thread<'a>> {
        let others = self
            .profiled_like(leader)
            .filter(|&file| file != leader && file.run_number() == leader.run_number());
        let thread = |file: &'a Arc<File>| {
            Some(Thread {
                file,
                profile: file.profile.as_ref()?,
            })
        };
        std::iter::once(leader)
            .chain(others)
            .filter_map(thread)
            .collect()
    }

    /// The leader, and then that of each other run of `record --repeat`.
    pub fn leaders_like<'a>(&'a self, leader: &'a Arc<File>) -> Vec<&'a Arc<File>> {
        let mut runs = HashSet::new();
        let all = std::iter::once(leader).chain(self.profiled_like(leader));
        all.filter(|file| runs.insert(file.run_number())).collect()
    }

    fn profiled_like<'a>(&'a self, leader: &'a File) -> impl Iterator<Item = &'a Arc<File>> {
        let way = |file: &File| {
            (
                file.log.is_some(),
                file.has(Data::Maps),
                file.number_of_profile(),
                file.profile.as_ref().map(|profile| profile.is_timed()),
            )
        };
        self.files_with(Data::Ticks)
            .filter(move |file| way(file) == way(leader))
    }
}
