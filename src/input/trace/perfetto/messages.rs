//! The fields of Perfetto's messages that lead to V8's payloads.

use prost::Message;

#[derive(Message)]
pub struct Packet {
    #[prost(message, optional, tag = "6")]
    pub clocks: Option<ClockSnapshot>,
    #[prost(uint64, tag = "8")]
    pub timestamp: u64,
    #[prost(uint32, tag = "10")]
    pub sequence: u32,
    #[prost(message, optional, tag = "11")]
    pub event: Option<TrackEvent>,
    #[prost(message, optional, tag = "12")]
    pub interned: Option<InternedData>,
    #[prost(uint32, tag = "13")]
    pub flags: u32,
    #[prost(bytes = "vec", tag = "50")]
    pub deflated_packets: Vec<u8>,
    #[prost(uint32, optional, tag = "58")]
    pub clock_id: Option<u32>,
    #[prost(message, optional, tag = "59")]
    pub defaults: Option<PacketDefaults>,
    #[prost(message, optional, tag = "60")]
    pub track: Option<Track>,
}

#[derive(Message)]
pub struct TrackEvent {
    #[prost(message, repeated, tag = "4")]
    pub annotations: Vec<Annotation>,
    #[prost(uint32, tag = "9")]
    pub kind: u32,
    #[prost(uint64, tag = "10")]
    pub name_id: u64,
    #[prost(uint64, optional, tag = "11")]
    pub track_id: Option<u64>,
    #[prost(bytes = "vec", tag = "23")]
    pub name: Vec<u8>,
}

#[derive(Message)]
pub struct Annotation {
    #[prost(uint64, tag = "1")]
    pub name_id: u64,
    #[prost(uint64, optional, tag = "3")]
    pub unsigned: Option<u64>,
    #[prost(uint64, optional, tag = "4")]
    pub signed: Option<u64>,
    #[prost(bytes = "vec", tag = "6")]
    pub value: Vec<u8>,
    #[prost(bytes = "vec", tag = "9")]
    pub json_value: Vec<u8>,
    #[prost(bytes = "vec", tag = "10")]
    pub name: Vec<u8>,
    #[prost(uint64, tag = "17")]
    pub value_id: u64,
}

#[derive(Message)]
pub struct InternedData {
    #[prost(message, repeated, tag = "2")]
    pub event_names: Vec<InternedText>,
    #[prost(message, repeated, tag = "3")]
    pub annotation_names: Vec<InternedText>,
    #[prost(message, repeated, tag = "29")]
    pub annotation_values: Vec<InternedText>,
}

#[derive(Message)]
pub struct InternedText {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(bytes = "vec", tag = "2")]
    pub text: Vec<u8>,
}

#[derive(Message)]
pub struct ClockSnapshot {
    #[prost(message, repeated, tag = "1")]
    pub clocks: Vec<Clock>,
}

#[derive(Message)]
pub struct Clock {
    #[prost(uint32, tag = "1")]
    pub id: u32,
    #[prost(uint64, tag = "2")]
    pub reading: u64,
    #[prost(bool, tag = "3")]
    pub is_incremental: bool,
    #[prost(uint64, optional, tag = "4")]
    pub unit_ns: Option<u64>,
}

#[derive(Message)]
pub struct PacketDefaults {
    #[prost(message, optional, tag = "11")]
    pub event: Option<EventDefaults>,
    #[prost(uint32, tag = "58")]
    pub clock_id: u32,
}

#[derive(Message)]
pub struct EventDefaults {
    #[prost(uint64, tag = "11")]
    pub track_id: u64,
}

#[derive(Message)]
pub struct Track {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(message, optional, tag = "4")]
    pub thread: Option<ThreadDescriptor>,
}

#[derive(Message)]
pub struct ThreadDescriptor {
    #[prost(int32, tag = "1")]
    pub pid: i32,
    #[prost(int64, tag = "2")]
    pub tid: i64,
}
