//! What the explorer knows of the process that it is attached to.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;

use crate::attach::{Attachment, SampleKind, SnapshotCost, Vitals};
use crate::base::text::file_name;
use crate::base::units::brief_micros;

/// One for each second, and more than any terminal has columns.
const READINGS_KEPT: usize = 1000;
/// More would leave no room for the charts.
const REMARKS_KEPT: usize = 3;

#[derive(Default)]
pub struct Live {
    pub title: String,
    pub folder: PathBuf,
    pub advice_on_maps: String,
    /// What the user should know for as long as we are attached.
    pub remarks: Vec<String>,
    /// Oldest first.
    pub readings: VecDeque<Vitals>,
    /// The samples that are being taken, each with its progress from 0 to 1.
    pub tasks: BTreeMap<SampleKind, f64>,
    /// Why the charts stand still.
    pub trouble: Option<String>,
    /// Why the last sample was not taken.
    pub failure: Option<String>,
    /// Of the snapshot that is being taken.
    pub announced_cost: Option<String>,
    pub has_ended: bool,
    /// Whether the charts have the whole screen, or a strip above the page.
    pub is_in_front: bool,
    /// Those that a key has asked for. Others, from `--every`, must not take the user from their page.
    pub(super) awaited: Vec<SampleKind>,
    /// The sample that the loader is reading, and whose table then opens.
    pub(super) landing: Option<(SampleKind, PathBuf)>,
    /// The last key was the first press for a snapshot.
    pub(super) is_confirming: bool,
}

impl Live {
    pub fn new(attachment: &Attachment) -> Self {
        Self {
            title: attachment.title(),
            folder: attachment.folder(),
            advice_on_maps: attachment.advice_on_maps(),
            remarks: attachment.remarks.clone(),
            awaited: attachment.named_kinds(),
            is_in_front: true,
            ..Self::default()
        }
    }

    pub(super) fn add_reading(&mut self, vitals: Vitals) {
        if self.readings.len() == READINGS_KEPT {
            self.readings.pop_front();
        }
        self.readings.push_back(vitals);
        self.trouble = None;
    }

    pub(super) fn note(&mut self, remark: String) {
        if self.remarks.len() < REMARKS_KEPT && !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    /// `stuck for 3.0 s in spin (app.js:4)`
    pub fn stuck(&self) -> Option<String> {
        let vitals = self.readings.back()?;
        let site = vitals.stuck_at.as_ref()?;
        let function = if site.function.is_empty() {
            "(anonymous)"
        } else {
            &site.function
        };
        let time = brief_micros(vitals.longest_delay_us? as f64);
        (!self.has_ended).then(|| {
            format!(
                "stuck for {time} in {function} ({}:{})",
                file_name(&site.script),
                site.line
            )
        })
    }

    pub fn snapshot_cost(&self) -> Option<SnapshotCost> {
        Some(SnapshotCost::of_heap(self.readings.back()?.heap_used))
    }

    pub fn is_reading_sample(&self) -> bool {
        self.landing.is_some()
    }
}
