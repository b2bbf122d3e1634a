//! What the newest snapshot's paths were called in the earlier ones.
//!
//! The first visit names an object, so a holder's path changes when a shorter way to it comes or goes. That happens at
//! exit, when the timer that held a module's variables is gone. The holder must keep its history, or a steady leak
//! would look like a one-off.

use crate::base::HashMap;
use crate::heap::{Heap, PathId, PathKey, Summary};
use crate::load::Series;

/// The paths that an earlier snapshot has under another key.
pub type Renames = HashMap<PathId, PathKey>;

/// For each earlier snapshot, oldest first.
pub fn find(series: &Series) -> Vec<Renames> {
    let mut all = vec![Renames::new(); series.earlier.len()];
    if series.shares_ids {
        for (index, snapshot) in series.earlier.iter().enumerate().rev() {
            all[index] = in_snapshot(series.heap, &snapshot.summary, all.get(index + 1));
        }
    }
    all
}

/// `in_next` are the renames of the snapshot after it, which serve where its own id of an object is forgotten.
fn in_snapshot(heap: &Heap, earlier: &Summary, in_next: Option<&Renames>) -> Renames {
    let is_known = |&key: &PathKey| earlier.tally(key).count > 0;
    let mut renames = Renames::new();
    // A path comes after its parent.
    for (id, path) in heap.names().tree.paths.entries() {
        let Some(parent) = path.parent else {
            continue;
        };
        if is_known(&path.key) {
            continue;
        }
        let with_parent = renames.get(&parent).map(|&key| path.key_below(key));
        let as_in_next = in_next.and_then(|next| next.get(&id).copied());
        let candidates = [with_parent, by_object(heap, earlier, id), as_in_next];
        if let Some(key) = candidates.into_iter().flatten().find(is_known) {
            renames.insert(id, key);
        }
    }
    renames
}

/// Two paths are the same if each has one object, and that is the same.
fn by_object(heap: &Heap, earlier: &Summary, path: PathId) -> Option<PathKey> {
    let tree = &heap.names().tree;
    if tree.tallies[path].count != 1 {
        return None;
    }
    earlier.path_of_only(heap.graph.id(tree.paths[path].first))
}
