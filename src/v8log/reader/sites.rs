//! The records about inline caches.

use super::fields::Fields;
use super::frames::LoggedFrame;
use super::tracker::MapEvent;
use super::{LogReader, Parsed, Record};
use crate::base::{HashMap, IdVec, Interner, Strings, Sym};
use crate::v8log::escapes::Escapes;
use crate::v8log::{Frame, FrameId, IcKind, IcState, Miss, Site, SiteId, Sites};

#[derive(Clone, Default)]
pub struct SiteState {
    /// By frame and record name. That is finer than the final sites, whose scripts are only known at the end.
    provisional: Interner<SiteId, (FrameId, Sym)>,
    pub misses: usize,
}

impl SiteState {
    /// Merges the tiers and functions that share a script, line, column and kind.
    pub fn finish(
        self,
        frames: &IdVec<FrameId, Frame>,
        logged_frames: &IdVec<FrameId, LoggedFrame>,
        strings: &Strings,
        mut misses: Vec<Miss>,
    ) -> Sites {
        let mut sites = IdVec::default();
        let mut by_location = HashMap::new();
        let mut final_ids = IdVec::<SiteId, SiteId>::default();
        for &(frame, kind_name) in self.provisional.values.iter() {
            let site = by_location
                .entry((
                    &frames[frame].logged,
                    logged_frames[frame].unnamed_text,
                    kind_name,
                ))
                .or_insert_with(|| {
                    let kind = IcKind::named(&strings[kind_name]);
                    sites.push(Site {
                        frame,
                        kind,
                        kind_name,
                    })
                });
            final_ids.push(*site);
        }
        for miss in &mut misses {
            miss.site = final_ids[miss.site];
        }
        Sites::new(sites, misses)
    }
}

/// The time came in during V8 8.6. Without it, two states and the map's address follow the first two numbers.
#[inline]
fn has_time(mut after_two_numbers: Fields) -> bool {
    let rest = after_two_numbers.remainder();
    !matches!(rest, Some([_, b',', _, b',', b'0', b'x', ..]))
}

impl LogReader {
    pub(super) fn miss(
        &mut self,
        Record {
            name, mut fields, ..
        }: Record,
    ) -> Parsed {
        let pc = fields.address()?;
        let first = fields.integer()?;
        let second = fields.integer()?;
        let (time, line, column) = if has_time(fields) {
            (first.try_into().ok()?, second, fields.integer()?)
        } else {
            (self.clock, first, second)
        };
        let old_state = IcState::from_letter(fields.letter()?)?;
        let new_state = IcState::from_letter(fields.letter()?)?;
        let map_address = fields.address()?;
        let is_quoted = self.escapes == Escapes::Quoted;
        let key = if is_quoted {
            fields.backslashed()?
        } else {
            fields.raw()?
        };
        let _modifier = fields.raw()?;
        let _slow_reason = fields.unquoted()?;
        // V8 6.2 leaves the commas in a symbol's description raw, so its records can have more fields.
        if !is_quoted {
            fields.end()?;
        }
        self.advance_clock(time);

        let frame = self.frame(pc, line, column);
        let kind_name = self.intern(name);
        let site = self.sites.provisional.intern((frame, kind_name));
        let miss = Miss {
            time,
            site,
            map: None,
            key: self.intern(key),
            old_state,
            new_state,
        };
        self.sites.misses += 1;
        self.tracker.send(MapEvent::Miss { miss, map_address });
        Some(())
    }
}
