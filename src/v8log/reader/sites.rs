//! The records about inline caches.

use super::tracker::Event;
use super::{LogReader, Parsed, Record};
use crate::base::{HashMap, IdVec, Interner, Sym};
use crate::v8log::escapes::Escapes;
use crate::v8log::{IcState, Log, Miss, PositionId, Site, SiteId, Sites};

#[derive(Default)]
pub struct SiteState {
    /// Finer than the final sites: a function's script is only known at the end of the file.
    provisional: Interner<SiteId, (PositionId, Sym)>,
    pub misses: usize,
}

impl SiteState {
    /// Merges the tiers and functions that share a script, line, column and kind.
    pub fn finish(self, log: &Log, mut misses: Vec<Miss>) -> Sites {
        let (mut sites, mut ids) = (IdVec::default(), HashMap::new());
        let mut merge = |&(position, kind): &(PositionId, Sym)| {
            let key = (log.script_at(position), log.positions[position].spot, kind);
            *ids.entry(key)
                .or_insert_with(|| sites.push(Site { position, kind }))
        };
        let merged: IdVec<SiteId, SiteId> =
            self.provisional.values.iter().map(&mut merge).collect();
        misses
            .iter_mut()
            .for_each(|miss| miss.site = merged[miss.site]);
        Sites::new(sites, misses)
    }
}

impl LogReader {
    pub(super) fn miss(
        &mut self,
        Record {
            name, mut fields, ..
        }: Record,
    ) -> Parsed {
        let (pc, first, second) = (fields.address()?, fields.integer()?, fields.integer()?);
        // The time came in during V8 8.6. Without it, the map's address follows two fields from here.
        let mut ahead = fields;
        let has_time = ahead.raw().and(ahead.raw()).is_some() && !ahead.is_at_address();
        let (time, line, column) = if has_time {
            (first.try_into().ok()?, second, fields.integer()?)
        } else {
            (self.clock, first, second)
        };
        let (old_state, new_state) = (
            IcState::from_letter(fields.letter()?)?,
            IcState::from_letter(fields.letter()?)?,
        );
        let map_address = fields.address()?;
        let key = if self.escapes == Escapes::Quoted {
            fields.backslashed()?
        } else {
            fields.raw()?
        };
        let (_modifier, _slow_reason) = (fields.raw()?, fields.unquoted()?);
        // V8 6.2 leaves the commas in a symbol's description raw.
        (fields.is_finished() || self.escapes == Escapes::Quoted).then_some(())?;
        self.advance_clock(time);
        let site = (self.position(pc, line, column), self.intern(name));
        let (site, key) = (self.sites.provisional.intern(site), self.intern(key));
        self.sites.misses += 1;
        self.tracker.send(Event::Miss(
            Miss {
                time,
                site,
                map: None,
                key,
                old_state,
                new_state,
            },
            map_address,
        ));
        Some(())
    }
}
