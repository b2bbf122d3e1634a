//! The records of `--trace-gc-object-stats`: JSON from V8 6.2, and plain text in 5.1.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::Deserialize;

use super::{FieldSizes, Liveness};

/// No heap is larger, and sums of such values cannot overflow.
const LARGEST_VALUE: u64 = 1 << 44;
/// V8 has 15 or 16 size buckets. The limit bounds what a damaged record can cost.
const MOST_BUCKETS: usize = 32;
/// A number of this many digits cannot overflow a `u64`.
const MOST_DIGITS: usize = 18;
/// What V8 prints after the name of a type that has no objects. Most records end this way.
const NO_OBJECTS: &[u8] = br#", "overall": 0, "count": 0, "over_allocated": 0, "histogram": [ 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 ],"over_allocated_histogram": [ 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 ] }"#;
/// The length of each histogram in `NO_OBJECTS`.
const USUAL_BUCKETS: usize = 16;

pub struct CensusRecord<'a> {
    /// The isolate's address.
    pub isolate: &'a [u8],
    /// The collection's id.
    pub id: u64,
    pub liveness: Liveness,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    Start { time_ms: f64 },
    FieldSizes(FieldSizes),
    BucketSizes(Vec<u64>),
    Type(TypeRecord<'a>),
}

#[derive(Default)]
pub struct TypeRecord<'a> {
    pub name: &'a [u8],
    pub count: u64,
    pub bytes: u64,
    pub over_allocated: Option<u64>,
    /// Empty if every bucket is.
    pub histogram: Vec<u32>,
    /// `None` in V8 5.1, which has no histograms.
    pub buckets: Option<usize>,
}

/// The members that lines and traces share.
#[derive(Deserialize)]
pub struct TypeData {
    overall: u64,
    count: u64,
    over_allocated: u64,
    histogram: Vec<u32>,
    over_allocated_histogram: Vec<u32>,
}

impl TypeData {
    /// `None` if the numbers cannot belong together, as when two isolates wrote at once.
    pub fn checked(self, name: &[u8]) -> Option<TypeRecord<'_>> {
        let buckets = self.histogram.len();
        let objects: u64 = self.histogram.iter().copied().map(u64::from).sum();
        let is_consistent = objects == self.count && buckets == self.over_allocated_histogram.len();
        let is_in_range =
            buckets <= MOST_BUCKETS && self.overall.max(self.over_allocated) <= LARGEST_VALUE;
        if !is_consistent || !is_in_range {
            return None;
        }
        Some(TypeRecord {
            name,
            count: self.count,
            bytes: self.overall,
            over_allocated: Some(self.over_allocated),
            histogram: self.histogram,
            buckets: Some(buckets),
        })
    }
}

#[derive(Deserialize)]
struct JsonRecord<'a> {
    isolate: &'a str,
    id: u64,
    key: &'a str,
    #[serde(rename = "type")]
    kind: &'a str,
    time: Option<f64>,
    sizes: Option<Vec<u64>>,
    /// Declared so that a repeat of it is refused.
    #[serde(rename = "instance_type")]
    _number: Option<u64>,
    instance_type_name: Option<&'a str>,
}

/// The record at the start of `text`, and its length. `None` unless it is whole.
pub fn parse_json(text: &[u8]) -> Option<(CensusRecord<'_>, usize)> {
    parse_as_v8_prints(text).or_else(|| parse_any_json(text))
}

fn parse_any_json(text: &[u8]) -> Option<(CensusRecord<'_>, usize)> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<JsonRecord>();
    let record = values.next()?.ok()?;
    let json = &text[..values.byte_offset()];
    let body = match record.kind {
        "gc_descriptor" => Body::Start {
            time_ms: record.time?,
        },
        "field_data" => Body::FieldSizes(serde_json::from_slice(json).ok()?),
        "bucket_sizes" => Body::BucketSizes(record.sizes?),
        "instance_type_data" => {
            let data: TypeData = serde_json::from_slice(json).ok()?;
            Body::Type(data.checked(record.instance_type_name?.as_bytes())?)
        }
        _ => return None,
    };
    let record = CensusRecord {
        isolate: record.isolate.as_bytes(),
        id: record.id,
        liveness: parse_liveness(record.key.as_bytes())?,
        body,
    };
    Some((record, json.len()))
}

fn parse_liveness(key: &[u8]) -> Option<Liveness> {
    match key {
        b"live" => Some(Liveness::Live),
        b"dead" => Some(Liveness::Dead),
        _ => None,
    }
}

/// A type's record in V8's exact spelling. These are nearly the whole file, so they do not go through serde.
fn parse_as_v8_prints(text: &[u8]) -> Option<(CensusRecord<'_>, usize)> {
    let mut cursor = Cursor { rest: text };
    let isolate = cursor.string_after(br#"{ "isolate": ""#)?;
    let id = cursor.number_after(br#", "id": "#)?;
    let liveness = parse_liveness(cursor.string_after(br#", "key": ""#)?)?;
    cursor.number_after(br#", "type": "instance_type_data", "instance_type": "#)?;
    let name = cursor.string_after(br#", "instance_type_name": ""#)?;
    let record = CensusRecord {
        isolate,
        id,
        liveness,
        body: Body::Type(parse_type_data(&mut cursor, name)?),
    };
    Some((record, text.len() - cursor.rest.len()))
}

/// The rest of a type's record, from the end of its name.
#[inline]
fn parse_type_data<'a>(cursor: &mut Cursor, name: &'a [u8]) -> Option<TypeRecord<'a>> {
    if cursor.skip(NO_OBJECTS).is_some() {
        return Some(TypeRecord {
            name,
            over_allocated: Some(0),
            buckets: Some(USUAL_BUCKETS),
            ..TypeRecord::default()
        });
    }
    let data = TypeData {
        overall: cursor.number_after(br#", "overall": "#)?,
        count: cursor.number_after(br#", "count": "#)?,
        over_allocated: cursor.number_after(br#", "over_allocated": "#)?,
        histogram: cursor.list_after(br#", "histogram": [ "#)?,
        over_allocated_histogram: cursor.list_after(br#" ],"over_allocated_histogram": [ "#)?,
    };
    cursor.skip(b" ] }")?;
    data.checked(name)
}

/// Each method expects a literal, and returns `None` at anything that V8 would not have printed.
/// They are always inlined, so that each literal is compared without a call.
struct Cursor<'a> {
    rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn skip(&mut self, literal: &[u8]) -> Option<()> {
        self.rest = self.rest.strip_prefix(literal)?;
        Some(())
    }

    /// A string without escapes. The literal ends with the opening quote, and the closing one is skipped.
    #[inline(always)]
    fn string_after(&mut self, literal: &[u8]) -> Option<&'a [u8]> {
        self.skip(literal)?;
        let len = memchr::memchr2(b'"', b'\\', self.rest)?;
        let (string, rest) = self.rest.split_at(len);
        self.rest = rest.strip_prefix(b"\"")?;
        Some(string)
    }

    #[inline(always)]
    fn number_after(&mut self, literal: &[u8]) -> Option<u64> {
        self.skip(literal)?;
        let start = self.rest.iter().take(MOST_DIGITS);
        let len = start.take_while(|byte| byte.is_ascii_digit()).count();
        let (digits, rest) = self.rest.split_at(len);
        self.rest = rest;
        // JSON allows no leading zeros.
        if !matches!(digits, [_] | [b'1'..=b'9', ..]) {
            return None;
        }
        let mut value = 0;
        for digit in digits {
            value = value * 10 + u64::from(digit - b'0');
        }
        Some(value)
    }

    #[inline(always)]
    fn list_after(&mut self, literal: &[u8]) -> Option<Vec<u32>> {
        let mut values = Vec::with_capacity(USUAL_BUCKETS);
        values.push(self.number_after(literal)?.try_into().ok()?);
        while self.rest.first() == Some(&b',') {
            values.push(self.number_after(b", ")?.try_into().ok()?);
        }
        Some(values)
    }
}

static TEXT_FORM: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)\[\d+:(0x[0-9a-f]+)\] heap:0x[0-9a-f]+, time:([\d.]+), gc:(\d+), type:([*\w-]+), count:(\d{1,10}), size:(\d{1,10})\s*$";
    Regex::new(pattern).expect("the pattern is a constant")
});

/// A line of V8 5.1, with its collection's time. Sizes are KiB, rounded down.
pub fn parse_text(line: &[u8]) -> Option<(CensusRecord<'_>, f64)> {
    let (_, [isolate, time, id, name, count, kib]) = TEXT_FORM.captures(line)?.extract();
    let stats = TypeRecord {
        name,
        count: parse_number(count)?,
        bytes: parse_number::<u64>(kib)? * 1024,
        ..TypeRecord::default()
    };
    let record = CensusRecord {
        isolate,
        id: parse_number(id)?,
        liveness: Liveness::Live,
        body: Body::Type(stats),
    };
    Some((record, parse_number(time)?))
}

fn parse_number<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.parse().ok()
}
