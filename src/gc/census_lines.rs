//! The records of `--trace-gc-object-stats`: JSON from V8 6.2, and plain text in 5.1.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::Deserialize;

use super::{Fields, Liveness};

/// No heap is larger, and sums of such values cannot overflow.
const LARGEST_VALUE: u64 = 1 << 44;
const MOST_BUCKETS: usize = 32;

pub struct Record<'a> {
    pub isolate: &'a [u8],
    pub id: u64,
    pub liveness: Liveness,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    Start { time_ms: f64 },
    Fields(Fields),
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
        let adds_up = self
            .histogram
            .iter()
            .map(|&objects| u64::from(objects))
            .sum::<u64>()
            == self.count;
        let is_sound =
            adds_up && buckets == self.over_allocated_histogram.len() && buckets <= MOST_BUCKETS;
        (is_sound && self.overall.max(self.over_allocated) <= LARGEST_VALUE).then_some(TypeRecord {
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
pub fn parse_json(text: &[u8]) -> Option<(Record<'_>, usize)> {
    parse_as_v8_prints(text).or_else(|| parse_any_json(text))
}

fn parse_any_json(text: &[u8]) -> Option<(Record<'_>, usize)> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<JsonRecord>();
    let record = values.next()?.ok()?;
    let json = &text[..values.byte_offset()];
    let body = match record.kind {
        "gc_descriptor" => Body::Start {
            time_ms: record.time?,
        },
        "field_data" => Body::Fields(serde_json::from_slice(json).ok()?),
        "bucket_sizes" => Body::BucketSizes(record.sizes?),
        "instance_type_data" => Body::Type(
            serde_json::from_slice::<TypeData>(json)
                .ok()?
                .checked(record.instance_type_name?.as_bytes())?,
        ),
        _ => return None,
    };
    let liveness = liveness(record.key.as_bytes())?;
    Some((
        Record {
            isolate: record.isolate.as_bytes(),
            id: record.id,
            liveness,
            body,
        },
        json.len(),
    ))
}

fn liveness(key: &[u8]) -> Option<Liveness> {
    [Liveness::Live, Liveness::Dead]
        .into_iter()
        .find(|liveness| liveness.name().as_bytes() == key)
}

/// A type's record in V8's exact spelling. These are nearly the whole file, so they do not go through serde.
fn parse_as_v8_prints(text: &[u8]) -> Option<(Record<'_>, usize)> {
    const NO_OBJECTS: &[u8] = br#", "overall": 0, "count": 0, "over_allocated": 0, "histogram": [ 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 ],"over_allocated_histogram": [ 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 ] }"#;
    let mut rest = Cursor(text);
    let isolate = rest.word_after(br#"{ "isolate": ""#)?;
    let id = rest.number_after(br#", "id": "#)?;
    let liveness = liveness(rest.word_after(br#", "key": ""#)?)?;
    rest.number_after(br#", "type": "instance_type_data", "instance_type": "#)?;
    let name = rest.word_after(br#", "instance_type_name": ""#)?;
    let record = if rest.skip(NO_OBJECTS).is_some() {
        TypeRecord {
            name,
            over_allocated: Some(0),
            buckets: Some(16),
            ..TypeRecord::default()
        }
    } else {
        let data = TypeData {
            overall: rest.number_after(br#", "overall": "#)?,
            count: rest.number_after(br#", "count": "#)?,
            over_allocated: rest.number_after(br#", "over_allocated": "#)?,
            histogram: rest.list_after(br#", "histogram": [ "#)?,
            over_allocated_histogram: rest.list_after(br#" ],"over_allocated_histogram": [ "#)?,
        };
        rest.skip(b" ] }").and_then(|()| data.checked(name))?
    };
    Some((
        Record {
            isolate,
            id,
            liveness,
            body: Body::Type(record),
        },
        text.len() - rest.0.len(),
    ))
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    fn skip(&mut self, literal: &[u8]) -> Option<()> {
        self.0.strip_prefix(literal).map(|rest| self.0 = rest)
    }

    /// Takes the closing quote too.
    #[inline]
    fn word_after(&mut self, literal: &[u8]) -> Option<&'a [u8]> {
        self.skip(literal)?;
        let (word, rest) = self.0.split_at(memchr::memchr2(b'"', b'\\', self.0)?);
        self.0 = rest.strip_prefix(b"\"")?;
        Some(word)
    }

    #[inline]
    fn number_after(&mut self, literal: &[u8]) -> Option<u64> {
        self.skip(literal)?;
        let (digits, rest) = self.0.split_at(
            self.0
                .iter()
                .take(18)
                .take_while(|byte| byte.is_ascii_digit())
                .count(),
        );
        self.0 = rest;
        let is_json = matches!(digits, [_] | [b'1'..=b'9', ..]);
        is_json.then(|| {
            digits
                .iter()
                .fold(0, |value, digit| value * 10 + u64::from(digit - b'0'))
        })
    }

    #[inline]
    fn list_after(&mut self, literal: &[u8]) -> Option<Vec<u32>> {
        let mut values = Vec::with_capacity(16);
        values.push(self.number_after(literal)?.try_into().ok()?);
        while self.0.first() == Some(&b',') {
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
pub fn parse_text(line: &[u8]) -> Option<(Record<'_>, f64)> {
    let (_, [isolate, time, id, name, count, kib]) = TEXT_FORM.captures(line)?.extract();
    let (count, kib): (u64, u64) = (parse(count)?, parse(kib)?);
    let body = Body::Type(TypeRecord {
        name,
        count,
        bytes: kib * 1024,
        ..TypeRecord::default()
    });
    Some((
        Record {
            isolate,
            id: parse(id)?,
            liveness: Liveness::Live,
            body,
        },
        parse(time)?,
    ))
}

pub fn parse<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.parse().ok()
}
