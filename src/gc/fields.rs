//! A census's bytes by kind of slot, and what pointer compression would save.

use super::{Census, GcStats};

/// Bytes by kind of slot, as V8 reports them. Which kinds there are depends on the version.
#[derive(Clone, Copy, Default, serde::Deserialize)]
pub struct FieldSizes {
    tagged_fields: Option<u64>,
    embedder_fields: Option<u64>,
    inobject_smi_fields: Option<u64>,
    unboxed_double_fields: Option<u64>,
    boxed_double_fields: Option<u64>,
    string_data: Option<u64>,
    other_raw_fields: Option<u64>,
}

pub struct FieldKind {
    pub name: &'static str,
    pub bytes: u64,
    /// What 4-byte pointers would save. `None` if the build has them already.
    pub compression_saves: Option<u64>,
}

/// What pointer compression does to a kind of slot.
enum Compression {
    Halves,
    Keeps,
}

impl GcStats {
    /// The kinds that this version of V8 reports.
    pub fn field_kinds(&self, census: &Census) -> Vec<FieldKind> {
        use Compression::{Halves, Keeps};

        let is_compressed = self.has_pointer_compression(census);
        let kind = |name, bytes: Option<u64>, compression| {
            let bytes = bytes?;
            let compression_saves = match compression {
                _ if is_compressed => None,
                Halves => Some(bytes / 2),
                Keeps => Some(0),
            };
            Some(FieldKind {
                name,
                bytes,
                compression_saves,
            })
        };
        let fields = &census.fields;
        let mut other_raw = fields.other_raw_fields;
        if is_compressed {
            other_raw = other_raw.map(|doubled| doubled / 2);
        }
        let kinds = [
            kind("tagged", fields.tagged_fields, Halves),
            kind("embedder", fields.embedder_fields, Keeps),
            kind("in-object smi", fields.inobject_smi_fields, Halves),
            kind("unboxed double", fields.unboxed_double_fields, Keeps),
            kind("boxed double", fields.boxed_double_fields, Keeps),
            kind("string data", fields.string_data, Keeps),
            kind("other raw", other_raw, Keeps),
        ];
        kinds.into_iter().flatten().collect()
    }

    /// A build with pointer compression reports `other_raw_fields` at twice its size. So the build has it if halving
    /// that figure brings the sum of the fields closer to the size of the heap.
    fn has_pointer_compression(&self, census: &Census) -> bool {
        if !census.is_complete {
            return false;
        }
        let heap_bytes = self.heap_bytes(census);
        let others = census.fields.bytes_without_other_raw();
        let error_with = |raw: u64| others.saturating_add(raw).abs_diff(heap_bytes);
        let raw = census.fields.other_raw_fields.unwrap_or(0);
        error_with(raw / 2) < error_with(raw)
    }
}

impl FieldSizes {
    fn bytes_without_other_raw(&self) -> u64 {
        let kinds = [
            self.tagged_fields,
            self.embedder_fields,
            self.inobject_smi_fields,
            self.unboxed_double_fields,
            self.boxed_double_fields,
            self.string_data,
        ];
        kinds.into_iter().flatten().fold(0, u64::saturating_add)
    }
}
