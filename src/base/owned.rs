//! An id together with the model that it belongs to.

use std::sync::Arc;

/// An id means nothing in another model, so any id that leaves its table travels in one of these.
pub struct Owned<Model, Id> {
    pub owner: Arc<Model>,
    pub id: Id,
}

impl<Model, Id> Owned<Model, Id> {
    pub fn new(owner: &Arc<Model>, id: Id) -> Self {
        Self {
            owner: owner.clone(),
            id,
        }
    }

    /// Another id of the same model.
    pub fn sibling<Other>(&self, id: Other) -> Owned<Model, Other> {
        Owned::new(&self.owner, id)
    }
}

impl<Model, Id: Clone> Clone for Owned<Model, Id> {
    fn clone(&self) -> Self {
        self.sibling(self.id.clone())
    }
}

impl<Model, Id: PartialEq> PartialEq for Owned<Model, Id> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.owner, &other.owner) && self.id == other.id
    }
}
