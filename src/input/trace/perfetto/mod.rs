//! Perfetto's protobuf traces, Chromium's default.

mod messages;
mod slices;

use std::io::{self, BufRead, Read};

use anyhow::{Result, ensure};
use flate2::read::ZlibDecoder;
use prost::Message;

use self::messages::{Annotation, InternedData, InternedText, Packet, TrackEvent};
use self::slices::Slices;
use super::{
    BYTES_AFTER_ARGUMENT, BYTES_BEFORE_ARGUMENT, CUT_TRACE, DAMAGED_EVENT, GcEvent, Payload,
    REASON_ARGUMENT,
};
use crate::base::HashMap;
use crate::input::{MAX_RECORD_BYTES, Warnings};

/// Field 1 with a length: the start of every packet, and also a line feed.
const PACKET_TAG: u8 = 0x0a;
/// A bit of a packet's flags: `SEQ_INCREMENTAL_STATE_CLEARED`.
const RESETS_INTERNED_DATA: u32 = 1;
/// A trace has control bytes, its field tags and lengths, well within this many bytes of its start.
const BYTES_CHECKED_FOR_TEXT: usize = 256;
const BROKEN_FRAMING: &str = "the trace is damaged; the packets before the damage were kept";

/// What one writer has said so far.
#[derive(Default)]
struct Sequence {
    event_names: InternTable,
    annotation_names: InternTable,
    annotation_values: InternTable,
    slices: Slices,
}

impl Sequence {
    fn add(&mut self, interned: InternedData) {
        self.event_names.add(interned.event_names);
        self.annotation_names.add(interned.annotation_names);
        self.annotation_values.add(interned.annotation_values);
    }

    fn gc_event(&mut self, event: &TrackEvent) -> Option<GcEvent> {
        let name = self.event_names.resolve(&event.name, event.name_id);
        let (collector, phase) = self.slices.collection(event, name)?;
        let thread = self.slices.thread_of(event)?;
        let bytes = |name| {
            let annotation = self.annotation(event, name)?;
            annotation.unsigned.or(annotation.signed)
        };
        Some(GcEvent {
            process: Some(thread.pid.into()),
            thread: thread.tid,
            collector,
            phase,
            timestamp_us: self.slices.now_us,
            bytes_before: bytes(BYTES_BEFORE_ARGUMENT),
            bytes_after: bytes(BYTES_AFTER_ARGUMENT),
            reason: self.argument(event, REASON_ARGUMENT).map(str::to_owned),
        })
    }

    fn annotation<'a>(&self, event: &'a TrackEvent, name: &str) -> Option<&'a Annotation> {
        let names = &self.annotation_names;
        event
            .annotations
            .iter()
            .find(|annotation| names.resolve(&annotation.name, annotation.name_id) == name)
    }

    /// The text of the event's first annotation with this name.
    fn argument<'a>(&'a self, event: &'a TrackEvent, name: &str) -> Option<&'a str> {
        let annotation = self.annotation(event, name)?;
        let inline = if annotation.value.is_empty() {
            &annotation.json_value
        } else {
            &annotation.value
        };
        Some(self.annotation_values.resolve(inline, annotation.value_id))
    }
}

#[derive(Default)]
struct InternTable(HashMap<u64, Vec<u8>>);

impl InternTable {
    fn add(&mut self, texts: Vec<InternedText>) {
        for interned in texts {
            self.0.insert(interned.id, interned.text);
        }
    }

    /// A text is written either inline or as an id. It is empty if the id is unknown or the bytes are not UTF-8.
    fn resolve<'a>(&'a self, inline: &'a [u8], id: u64) -> &'a str {
        let bytes = match self.0.get(&id) {
            Some(interned) if inline.is_empty() => interned,
            _ => inline,
        };
        str::from_utf8(bytes).unwrap_or_default()
    }
}

/// Whether the bytes start with a packet that is no text, followed by another or by nothing.
pub fn looks_like_perfetto(head: &[u8]) -> bool {
    // White space and the escape that starts a colour do occur in text.
    let is_binary = head
        .iter()
        .take(BYTES_CHECKED_FOR_TEXT)
        .any(|byte| matches!(byte, 0..=8 | 0x0e..=0x1a));
    if !is_binary {
        return false;
    }
    let mut rest = head;
    let mut packet = Vec::new();
    let Ok(NextPacket::Copied) = next_packet(&mut rest, &mut packet) else {
        return false;
    };
    let ends_cleanly = matches!(rest.first(), None | Some(&PACKET_TAG));
    ends_cleanly && Packet::decode(&packet[..]).is_ok()
}

pub fn read_perfetto(
    reader: &mut impl BufRead,
    warnings: &mut Warnings,
    visit: impl FnMut(Payload),
) -> Result<()> {
    let mut packets = PacketReader {
        sequences: HashMap::new(),
        warnings,
        visit,
    };
    packets.read(reader, PacketStream::File)
}

/// Where a run of packets comes from.
#[derive(Clone, Copy, PartialEq)]
enum PacketStream {
    File,
    /// The deflated contents of one packet. These may not nest further, which bounds the recursion.
    Deflated,
}

struct PacketReader<'a, Visit> {
    sequences: HashMap<u32, Sequence>,
    warnings: &'a mut Warnings,
    visit: Visit,
}

impl<Visit: FnMut(Payload)> PacketReader<'_, Visit> {
    fn read(&mut self, reader: &mut dyn Read, stream: PacketStream) -> Result<()> {
        let mut bytes = Vec::new();
        loop {
            match next_packet(reader, &mut bytes)? {
                NextPacket::Copied => {}
                NextPacket::EndOfTrace => return Ok(()),
                NextPacket::Unusable { warning } => {
                    self.warnings.add(warning, 1);
                    return Ok(());
                }
            }
            match Packet::decode(&bytes[..]) {
                Ok(packet) if packet.deflated_packets.is_empty() => self.take(packet),
                Ok(packet) if stream == PacketStream::File => {
                    let mut inflated = ZlibDecoder::new(&packet.deflated_packets[..]);
                    self.read(&mut inflated, PacketStream::Deflated)?;
                }
                _ => self.warnings.add(DAMAGED_EVENT, 1),
            }
        }
    }

    fn take(&mut self, mut packet: Packet) {
        let sequence = self.sequences.entry(packet.sequence).or_default();
        if packet.flags & RESETS_INTERNED_DATA != 0 {
            *sequence = Sequence::default();
        }
        sequence.slices.advance(&mut packet);
        if let Some(interned) = packet.interned {
            sequence.add(interned);
        }
        let Some(event) = &packet.event else { return };
        if let Some(gc) = sequence.gc_event(event) {
            (self.visit)(Payload::Gc(gc));
        }
        let name = sequence.event_names.resolve(&event.name, event.name_id);
        let argument = |name: &str| sequence.argument(event, name);
        // A sequence is one thread, and is in order already.
        super::visit_payloads(name, 0.0, packet.sequence.into(), argument, &mut self.visit);
    }
}

enum NextPacket {
    Copied,
    EndOfTrace,
    /// The rest of the trace cannot be split into packets.
    Unusable {
        warning: &'static str,
    },
}

/// Copies the next packet, without its tag and length, into `packet`.
fn next_packet(reader: &mut dyn Read, packet: &mut Vec<u8>) -> Result<NextPacket> {
    match next_byte(reader)? {
        Some(PACKET_TAG) => {}
        Some(_) => {
            return Ok(NextPacket::Unusable {
                warning: BROKEN_FRAMING,
            });
        }
        None => return Ok(NextPacket::EndOfTrace),
    }
    let Some(len) = next_varint(reader)? else {
        return Ok(NextPacket::Unusable { warning: CUT_TRACE });
    };
    ensure!(
        len <= MAX_RECORD_BYTES as u64,
        "a trace packet is longer than the limit of {} MiB",
        MAX_RECORD_BYTES >> 20
    );
    packet.clear();
    let copied = reader.take(len).read_to_end(packet)?;
    if copied as u64 == len {
        Ok(NextPacket::Copied)
    } else {
        Ok(NextPacket::Unusable { warning: CUT_TRACE })
    }
}

/// Seven bits a byte, lowest first. The high bit says that more follow. `None` if the input ends first.
fn next_varint(reader: &mut dyn Read) -> io::Result<Option<u64>> {
    let mut value = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let Some(byte) = next_byte(reader)? else {
            return Ok(None);
        };
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Ok(Some(value))
}

fn next_byte(reader: &mut dyn Read) -> io::Result<Option<u8>> {
    let mut byte = [0];
    match reader.read(&mut byte)? {
        0 => Ok(None),
        _ => Ok(Some(byte[0])),
    }
}

#[cfg(test)]
mod tests {
    use flate2::read::ZlibEncoder;

    use super::messages::{Clock, ClockSnapshot, ThreadDescriptor, Track};
    use super::*;

    const NAME_ID: u64 = 1;
    const NO_FLAGS: u32 = 0;

    fn framed(packet: &Packet) -> Vec<u8> {
        [vec![PACKET_TAG], packet.encode_length_delimited_to_vec()].concat()
    }

    /// Interns the names that `zone_stats` refers to.
    fn zone_stats_names(sequence: u32) -> Vec<u8> {
        let interned = |text: &str| InternedText {
            id: NAME_ID,
            text: text.into(),
        };
        let names = InternedData {
            event_names: vec![interned("V8.Zone_Stats")],
            annotation_names: vec![interned("stats")],
            ..Default::default()
        };
        framed(&Packet {
            sequence,
            interned: Some(names),
            ..Default::default()
        })
    }

    fn zone_stats(sequence: u32, flags: u32, stats: &str) -> Vec<u8> {
        let annotation = Annotation {
            name_id: NAME_ID,
            value: stats.into(),
            ..Default::default()
        };
        let event = TrackEvent {
            annotations: vec![annotation],
            name_id: NAME_ID,
            ..Default::default()
        };
        framed(&Packet {
            sequence,
            flags,
            event: Some(event),
            ..Default::default()
        })
    }

    fn deflated(packets: &[u8]) -> Vec<u8> {
        let mut deflated_packets = Vec::new();
        ZlibEncoder::new(packets, Default::default())
            .read_to_end(&mut deflated_packets)
            .unwrap();
        framed(&Packet {
            deflated_packets,
            ..Default::default()
        })
    }

    #[test]
    fn a_collection_ends_after_the_slices_inside_it_on_an_incremental_clock() {
        let clock = Clock {
            id: 64,
            reading: 1000,
            is_incremental: true,
            unit_ns: Some(1000),
        };
        let start = Packet {
            clocks: Some(ClockSnapshot {
                clocks: vec![clock],
            }),
            track: Some(Track {
                id: 0,
                thread: Some(ThreadDescriptor { pid: 7, tid: 8 }),
            }),
            ..Default::default()
        };
        let mut trace = framed(&start);
        for (timestamp, kind, name) in [(5, 1, "MinorGC"), (1, 1, "inner"), (1, 2, ""), (20, 2, "")]
        {
            let event = TrackEvent {
                kind,
                name: name.into(),
                ..Default::default()
            };
            trace.extend(framed(&Packet {
                timestamp,
                clock_id: Some(64),
                event: Some(event),
                ..Default::default()
            }));
        }
        let mut found = Vec::new();
        read_perfetto(&mut &trace[..], &mut Warnings::default(), |payload| {
            if let Payload::Gc(event) = payload {
                found.push((event.process, event.timestamp_us));
            }
        })
        .unwrap();
        assert_eq!(found, [(Some(7), 1005.0), (Some(7), 1027.0)]);
    }

    #[test]
    fn interned_names_belong_to_their_sequence_until_it_is_reset() {
        let trace = [
            zone_stats_names(1),
            zone_stats(1, NO_FLAGS, "known"),
            zone_stats(2, NO_FLAGS, "other sequence"),
            deflated(&zone_stats(1, NO_FLAGS, "deflated")),
            zone_stats(1, RESETS_INTERNED_DATA, "after the reset"),
        ]
        .concat();
        assert!(looks_like_perfetto(&trace));
        let mut found = Vec::new();
        read_perfetto(&mut &trace[..], &mut Warnings::default(), |payload| {
            if let Payload::ZoneStats(stats) = payload {
                found.push(stats.to_owned());
            }
        })
        .unwrap();
        assert_eq!(found, ["known", "deflated"]);
    }
}
