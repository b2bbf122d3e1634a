//! A site that reached a polymorphic or megamorphic state. That alone is no finding.

use std::rc::Rc;

use super::Survey;
use super::shape::Shape;
use crate::v8log::{Frame, IcKind, SiteId};

/// Rules compare pairs, so a site's later shapes are left out.
const SHAPES_PER_SITE: usize = 40;

pub struct MixedSite {
    pub id: SiteId,
    pub kind: IcKind,
    pub frame: Frame,
    pub shapes: Vec<Rc<Shape>>,
}

impl MixedSite {
    /// Those that can be blamed.
    pub fn all(survey: &Survey) -> Vec<Self> {
        let mixed = survey.log().sites.mixed();
        mixed.filter_map(|id| Self::of(survey, id)).collect()
    }

    fn of(survey: &Survey, id: SiteId) -> Option<Self> {
        let sites = &survey.log().sites;
        let frame = survey.blame_for_site(id)?.clone();
        let shapes = sites.maps_at(id).filter_map(|map| survey.shape(map));
        Some(Self {
            id,
            kind: sites[id].kind,
            frame,
            shapes: shapes.take(SHAPES_PER_SITE).collect(),
        })
    }
}
