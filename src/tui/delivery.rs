//! What the loader hands to the event loop.

use std::sync::Arc;

use anyhow::Result;

use crate::input::Progress;
use crate::load::Completeness;
use crate::views::{Analysis, Succession};

pub struct Delivery {
    /// Tells the deliveries of one load from those of the load before.
    pub progress: Arc<Progress>,
    pub opened: Result<OpenedFiles>,
    pub completeness: Completeness,
    pub notices: Vec<String>,
}

pub struct OpenedFiles {
    pub analysis: Arc<Analysis>,
    /// In the first delivery of a reload.
    pub succession: Option<Succession>,
}
