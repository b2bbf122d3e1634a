//! Perfetto's protobuf traces, Chromium's default. Only the fields that lead to V8's payloads are declared.

use std::io::{BufRead, Read};

use anyhow::{Result, ensure};
use prost::Message;

use super::{CUT_TRACE, DAMAGED_EVENT, Payload};
use crate::base::HashMap;
use crate::input::{MAX_RECORD_BYTES, Warnings};

/// Field 1 with a length: the start of every packet, and also a line feed.
const PACKET_TAG: u8 = 0x0a;
const RESETS_INTERNED_DATA: u32 = 1;
const BROKEN_FRAMING: &str = "the trace is damaged; the packets before the damage were kept";

#[derive(Message)]
struct Packet {
    #[prost(uint32, tag = "10")]
    sequence: u32,
    #[prost(message, optional, tag = "11")]
    event: Option<TrackEvent>,
    #[prost(message, optional, tag = "12")]
    interned: Option<InternedData>,
    #[prost(uint32, tag = "13")]
    flags: u32,
    #[prost(bytes = "vec", tag = "50")]
    deflated_packets: Vec<u8>,
}

#[derive(Message)]
struct TrackEvent {
    #[prost(message, repeated, tag = "4")]
    annotations: Vec<Annotation>,
    #[prost(uint64, tag = "10")]
    name_id: u64,
    #[prost(bytes = "vec", tag = "23")]
    name: Vec<u8>,
}

#[derive(Message)]
struct Annotation {
    #[prost(uint64, tag = "1")]
    name_id: u64,
    #[prost(bytes = "vec", tag = "6")]
    value: Vec<u8>,
    #[prost(bytes = "vec", tag = "9")]
    json_value: Vec<u8>,
    #[prost(bytes = "vec", tag = "10")]
    name: Vec<u8>,
    #[prost(uint64, tag = "17")]
    value_id: u64,
}

#[derive(Message)]
struct InternedData {
    #[prost(message, repeated, tag = "2")]
    event_names: Vec<InternedText>,
    #[prost(message, repeated, tag = "3")]
    annotation_names: Vec<InternedText>,
    #[prost(message, repeated, tag = "29")]
    annotation_values: Vec<InternedText>,
}

#[derive(Message)]
struct InternedText {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(bytes = "vec", tag = "2")]
    text: Vec<u8>,
}

/// The interned texts of one writer.
#[derive(Default)]
struct Sequence {
    event_names: Texts,
    annotation_names: Texts,
    annotation_values: Texts,
}

#[derive(Default)]
struct Texts(HashMap<u64, Vec<u8>>);

impl Texts {
    fn add(&mut self, texts: Vec<InternedText>) {
        self.0.extend(
            texts
                .into_iter()
                .map(|interned| (interned.id, interned.text)),
        );
    }

    fn inline_or_interned<'a>(&'a self, inline: &'a [u8], id: u64) -> &'a str {
        let interned = self.0.get(&id).filter(|_| inline.is_empty());
        str::from_utf8(interned.map_or(inline, Vec::as_slice)).unwrap_or_default()
    }
}

/// Whether the bytes start with a packet that is no text, followed by another or by nothing.
pub fn looks_like_perfetto(mut head: &[u8]) -> bool {
    let is_binary = head
        .iter()
        .take(256)
        .any(|byte| matches!(byte, 0..=8 | 0x0e..=0x1a));
    let mut packet = Vec::new();
    is_binary
        && matches!(next_packet(&mut head, &mut packet), Ok(Next::Packet))
        && Packet::decode(&packet[..]).is_ok()
        && matches!(head.first(), None | Some(&PACKET_TAG))
}

pub fn read_perfetto(
    reader: &mut impl BufRead,
    warnings: &mut Warnings,
    visit: impl FnMut(Payload),
) -> Result<()> {
    Packets {
        sequences: HashMap::new(),
        warnings,
        visit,
    }
    .read(reader, false)
}

struct Packets<'a, Visit> {
    sequences: HashMap<u32, Sequence>,
    warnings: &'a mut Warnings,
    visit: Visit,
}

impl<Visit: FnMut(Payload)> Packets<'_, Visit> {
    fn read(&mut self, reader: &mut dyn Read, is_nested: bool) -> Result<()> {
        let mut bytes = Vec::new();
        loop {
            if let Next::End(warning) = next_packet(reader, &mut bytes)? {
                warning
                    .into_iter()
                    .for_each(|cause| self.warnings.add(cause, 1));
                return Ok(());
            }
            match Packet::decode(&bytes[..]) {
                Ok(packet) if packet.deflated_packets.is_empty() => self.take(packet),
                Ok(packet) if !is_nested => {
                    self.read(
                        &mut flate2::read::ZlibDecoder::new(&packet.deflated_packets[..]),
                        true,
                    )?;
                }
                _ => self.warnings.add(DAMAGED_EVENT, 1),
            }
        }
    }

    fn take(&mut self, packet: Packet) {
        let sequence = self.sequences.entry(packet.sequence).or_default();
        if packet.flags & RESETS_INTERNED_DATA != 0 {
            *sequence = Sequence::default();
        }
        if let Some(interned) = packet.interned {
            sequence.event_names.add(interned.event_names);
            sequence.annotation_names.add(interned.annotation_names);
            sequence.annotation_values.add(interned.annotation_values);
        }
        let Some(event) = &packet.event else { return };
        let argument = |wanted: &str| {
            let mut annotations = event.annotations.iter();
            let found = annotations.find(|a| {
                sequence
                    .annotation_names
                    .inline_or_interned(&a.name, a.name_id)
                    == wanted
            })?;
            let inline = if found.value.is_empty() {
                &found.json_value
            } else {
                &found.value
            };
            Some(
                sequence
                    .annotation_values
                    .inline_or_interned(inline, found.value_id),
            )
        };
        let name = sequence
            .event_names
            .inline_or_interned(&event.name, event.name_id);
        // Timestamps may be differences from the sequence's previous packet, so they cannot order events. A
        // sequence is one thread, and is in order already.
        super::visit_payloads(name, 0.0, packet.sequence.into(), argument, &mut self.visit);
    }
}

enum Next {
    Packet,
    /// With a warning, unless the trace ended between packets.
    End(Option<&'static str>),
}

fn next_packet(reader: &mut dyn Read, packet: &mut Vec<u8>) -> Result<Next> {
    let mut next_byte = || -> Result<Option<u8>> {
        let mut byte = [0];
        Ok((reader.read(&mut byte)? == 1).then_some(byte[0]))
    };
    match next_byte()? {
        None => return Ok(Next::End(None)),
        Some(PACKET_TAG) => {}
        Some(_) => return Ok(Next::End(Some(BROKEN_FRAMING))),
    }
    let mut len = 0;
    for shift in (0..64).step_by(7) {
        let Some(byte) = next_byte()? else {
            return Ok(Next::End(Some(CUT_TRACE)));
        };
        len |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    let fits = len <= MAX_RECORD_BYTES as u64;
    ensure!(
        fits,
        "a trace packet is longer than the limit of {} MiB",
        MAX_RECORD_BYTES >> 20
    );
    packet.clear();
    let is_whole = reader.take(len).read_to_end(packet)? as u64 == len;
    Ok(if is_whole {
        Next::Packet
    } else {
        Next::End(Some(CUT_TRACE))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn framed(packet: &Packet) -> Vec<u8> {
        [vec![PACKET_TAG], packet.encode_length_delimited_to_vec()].concat()
    }

    #[test]
    fn interned_names_belong_to_their_sequence_until_it_is_reset() {
        let text = |text: &str| {
            vec![InternedText {
                id: 1,
                text: text.into(),
            }]
        };
        let names = InternedData {
            event_names: text("V8.Zone_Stats"),
            annotation_names: text("stats"),
            ..Default::default()
        };
        let event = |sequence, flags, value: &str| {
            let annotations = vec![Annotation {
                name_id: 1,
                value: value.into(),
                ..Default::default()
            }];
            let event = Some(TrackEvent {
                annotations,
                name_id: 1,
                ..Default::default()
            });
            framed(&Packet {
                sequence,
                flags,
                event,
                ..Default::default()
            })
        };
        let mut deflated_packets = Vec::new();
        let inner = event(1, 0, "deflated");
        flate2::read::ZlibEncoder::new(&inner[..], Default::default())
            .read_to_end(&mut deflated_packets)
            .unwrap();
        let trace = [
            framed(&Packet {
                sequence: 1,
                interned: Some(names),
                ..Default::default()
            }),
            event(1, 0, "known"),
            event(2, 0, "other sequence"),
            framed(&Packet {
                deflated_packets,
                ..Default::default()
            }),
            event(1, RESETS_INTERNED_DATA, "after the reset"),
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
