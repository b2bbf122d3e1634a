//! Which file of a folder comes first.

use std::cmp::Reverse;

use super::File;
use crate::profile::Profile;
use crate::source::{Scope, Script};

/// Puts first the thread that ran the user's code, and among a thread's samples the last. `ranking` holds indices of `files`.
pub fn rank(ranking: &mut [usize], files: &[File]) {
    if ranking.len() < 2 {
        return;
    }
    ranking.sort_by_cached_key(|&index| {
        let file = &files[index];
        let is_bystander = !file.ran_own_code();
        let snapshot_rank = file.heap.as_ref().map(|heap| {
            // Among a recording's tools, the largest is the likeliest to have run the tests.
            let size_of_tool =
                (is_bystander && file.manifest.is_some()).then(|| heap.graph.node_count());
            (
                is_bystander,
                heap.is_of_worker(),
                file.is_after_release,
                Reverse(size_of_tool),
                Reverse(index),
            )
        });
        let has_no_maps = file.log.as_ref().map(|log| log.maps.is_empty());
        // In a recording the main thread may be no more than a launcher.
        let own_work = file.manifest.is_some().then(|| own_work(file));
        // A profile of allocations has stacks and scripts too, but none of a log's marks.
        let is_of_memory = file.profile.as_deref().is_some_and(Profile::is_of_memory);
        (
            snapshot_rank,
            is_of_memory,
            // At exit V8 may have collected the program's scripts, and the last profile then names none.
            is_of_memory && is_bystander,
            Reverse(file.number_of_profile()),
            is_bystander,
            has_no_maps,
            Reverse(own_work),
            file.is_worker(),
            isolate_rank(file),
        )
    });
}

/// The ticks in and below the user's functions, and then the number of those.
fn own_work(file: &File) -> (usize, usize) {
    let ticks = file
        .profile
        .iter()
        .flat_map(|profile| profile.payers(Scope::App))
        .flatten();
    let functions = file.log.iter().flat_map(|log| log.functions.iter());
    (
        ticks.count(),
        functions
            .filter(|function| {
                function
                    .start
                    .script
                    .as_ref()
                    .is_some_and(Script::is_own_file)
            })
            .count(),
    )
}

/// Lowest for the main isolate. In Chromium that is the page's: the one that names scripts of its own.
fn isolate_rank(file: &File) -> Option<impl Ord + use<>> {
    let log = file.log.as_ref()?;
    Some((!log.has_own_code(), Reverse(log.end_time)))
}
