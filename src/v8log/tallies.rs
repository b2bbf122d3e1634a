//! A log's records, counted in the ways that people ask about them.

use anyhow::Result;

use super::{Deprecation, FieldChange, FrameId, IcState, Log, MapId, Miss, Normalization, SiteId};
use crate::base::{Sym, TimeRange, distinct, fold_in_order, group_in_order};

/// What some of a site's records say about it.
pub struct SiteSummary {
    pub last: Miss,
    /// Closures of one function share a site but not a state, so the last record can hide a worse one.
    pub worst: IcState,
    pub events: usize,
    pub shapes: usize,
}

/// The normalizations at one place for one reason.
pub struct NormalizationTally {
    pub first: Normalization,
    pub count: u64,
}

/// The deprecations at one place for one field of one class.
pub struct DeprecationTally {
    pub frame: FrameId,
    /// The topmost map, which added the field that changed.
    pub top: MapId,
    pub change: Option<FieldChange>,
    pub maps: usize,
}

#[derive(Clone, Copy, Default)]
pub struct TimerTally {
    pub count: u64,
    pub total_us: u64,
}

/// One of several equal stretches of time, and the maps made in it.
pub struct MapsInChunk {
    pub range: TimeRange,
    pub maps: u64,
}

impl Log {
    /// `None` if no record counts.
    pub fn summarize_site(
        &self,
        site: SiteId,
        counts: impl Fn(&Miss) -> bool,
    ) -> Option<SiteSummary> {
        let misses = || self.sites.misses_at(site).filter(|miss| counts(miss));
        Some(SiteSummary {
            last: *misses().next_back()?,
            worst: misses().map(|miss| miss.new_state).max()?,
            events: misses().count(),
            shapes: distinct(misses().filter_map(|miss| miss.map)).len(),
        })
    }

    pub fn tally_normalizations(&self, in_range: impl Fn(u64) -> bool) -> Vec<NormalizationTally> {
        let records = self
            .normalizations
            .iter()
            .filter(|record| in_range(record.time));
        let keyed = records.map(|record| {
            (
                (self.frames[record.frame].location(), record.reason),
                record,
            )
        });
        let groups = group_in_order(keyed).into_iter();
        groups
            .map(|(_, records)| NormalizationTally {
                first: *records[0],
                count: records.len() as u64,
            })
            .collect()
    }

    pub fn tally_deprecations(
        &self,
        in_range: impl Fn(u64) -> bool,
    ) -> Result<Vec<DeprecationTally>> {
        let records = self
            .deprecations
            .iter()
            .filter(|record| in_range(record.time));
        let keyed = records.filter_map(|record| {
            let top = *record.maps.last()?;
            let cause = (
                self.frames[record.frame].location(),
                self.class_name(top),
                self.maps.added_property(top),
            );
            Some((cause, (record, top)))
        });
        let tally = |same: Vec<(&Deprecation, MapId)>| {
            let (first, top) = same[0];
            let maps = same.iter().map(|(record, _)| record.maps.len()).sum();
            Ok(DeprecationTally {
                frame: first.frame,
                top,
                change: self.field_change(first)?,
                maps,
            })
        };
        group_in_order(keyed)
            .into_iter()
            .map(|(_, same)| tally(same))
            .collect()
    }

    /// By name.
    pub fn tally_timers(&self, in_range: impl Fn(u64) -> bool) -> Vec<(Sym, TimerTally)> {
        let spans = self.timers.iter().filter(|timer| in_range(timer.start));
        fold_in_order(
            spans.map(|timer| (timer.name, timer.duration)),
            |tally: &mut TimerTally, duration| {
                tally.count += 1;
                tally.total_us = tally.total_us.saturating_add(duration);
            },
        )
    }

    /// Cuts the time from the first of these maps to the last into chunks.
    pub fn tally_maps_over_time(&self, maps: &[MapId], chunks: usize) -> Vec<MapsInChunk> {
        let times = || maps.iter().map(|&map| self.maps.time(map));
        let (Some(first), Some(last)) = (times().min(), times().max()) else {
            return Vec::new();
        };
        let span = u128::from(last - first);
        let start_of =
            |chunk: usize| first + (chunk as u128 * span).div_ceil(chunks as u128) as u64;
        let mut tallies = Vec::with_capacity(chunks);
        for chunk in 0..chunks {
            let is_last = chunk + 1 == chunks;
            let end = if is_last {
                last
            } else {
                start_of(chunk + 1).saturating_sub(1).max(first)
            };
            tallies.push(MapsInChunk {
                range: TimeRange {
                    start: start_of(chunk),
                    end,
                },
                maps: 0,
            });
        }
        for time in times() {
            let chunk = (u128::from(time - first) * chunks as u128)
                .checked_div(span)
                .unwrap_or(0);
            tallies[(chunk as usize).min(chunks - 1)].maps += 1;
        }
        tallies
    }
}
