//! The text of a `map-details` record.

use super::escapes::Escapes;

/// V8 sets the lowest bit of a pointer to a heap object. `code-creation` gives addresses without it.
const HEAP_OBJECT_TAG: u64 = 1;

#[derive(Debug, Default)]
pub struct MapDetails {
    /// A number of bytes, or `variable`.
    pub instance_size: Option<String>,
    pub in_object_slots: Option<u32>,
    pub elements_kind: Option<String>,
    pub constructor: Option<Constructor>,
    pub flags: Vec<String>,
    /// Inherited ones included, in order of addition.
    pub properties: Vec<Property>,
}

#[derive(Debug, PartialEq)]
pub struct Constructor {
    pub name: String,
    /// Of its SharedFunctionInfo, as `code-creation` gives it.
    pub function_address: u64,
}

#[derive(Debug, PartialEq)]
pub struct Property {
    pub name: String,
    pub representation: Representation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Representation {
    Smi,
    Double,
    HeapObject,
    Tagged,
    NoneYet,
    Constant,
    Accessor,
}

impl Representation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Smi => "smi",
            Self::Double => "double",
            Self::HeapObject => "object",
            Self::Tagged => "any",
            Self::NoneYet => "none",
            Self::Constant => "constant",
            Self::Accessor => "accessor",
        }
    }
}

impl MapDetails {
    /// A line is an attribute (` - key: value`), a flag (` - name`) or a property. Any other is ignored.
    pub(super) fn parse(text: &str) -> Self {
        let mut details = Self::default();
        let mut own_property_count = None;
        for line in text.lines() {
            let Some(item) = line.strip_prefix(" - ") else {
                if let Some(property) = parse_property(line) {
                    details.properties.push(property);
                }
                continue;
            };
            match item.split_once(": ") {
                Some(("instance size", size)) => details.instance_size = Some(size.to_owned()),
                Some(("inobject properties", slots)) => {
                    details.in_object_slots = slots.parse().ok()
                }
                Some(("elements kind", kind)) => details.elements_kind = Some(kind.to_owned()),
                Some(("constructor", value)) => details.constructor = parse_constructor(value),
                Some((key, _)) if key.starts_with("instance descriptors") => {
                    own_property_count = parse_descriptor_count(key);
                }
                Some(_) => {}
                None => details.flags.push(item.to_owned()),
            }
        }
        // Maps share a descriptor array, and V8 prints all of it, a descendant's properties included.
        if let Some(count) = own_property_count {
            details.properties.truncate(count);
        }
        details
    }

    /// For a map that adds one property to its parent.
    pub(super) fn of_parent(mut self) -> Self {
        self.properties.pop();
        self.flags.retain(|flag| flag != "stable_map");
        self
    }

    pub fn is_dictionary(&self) -> bool {
        self.flags.iter().any(|flag| flag == "dictionary_map")
    }

    pub fn is_prototype(&self) -> bool {
        self.flags.iter().any(|flag| flag == "prototype_map")
    }
}

/// `instance descriptors (own) #2`
fn parse_descriptor_count(key: &str) -> Option<usize> {
    let (_, count) = key.rsplit_once('#')?;
    count.parse().ok()
}

/// `0x… <JSFunction Point (sfi = 0x…)>`
fn parse_constructor(value: &str) -> Option<Constructor> {
    let (_, function) = value.split_once("<JSFunction")?;
    let (name, address) = function.rsplit_once("(sfi = ")?;
    let digits = address
        .trim_start_matches("0x")
        .trim_end_matches([')', '>']);
    let pointer = u64::from_str_radix(digits, 16).ok()?;
    Some(Constructor {
        name: name.trim().to_owned(),
        function_address: pointer & !HEAP_OBJECT_TAG,
    })
}

/// `  [1]: KEY (const data field 1:d, p: 0, attrs: [WEC]) @ Any`. A key can hold anything, so this works from the right.
fn parse_property(line: &str) -> Option<Property> {
    let (_index, entry) = line.strip_prefix("  [")?.split_once("]: ")?;
    let (before_attributes, _) = entry.rsplit_once(", attrs: [")?;
    let (key, description) = before_attributes.rsplit_once(" (")?;
    // Keys are escaped a second time, with backslashes left as they are.
    let escaped_name = key_text(key);
    let name = Escapes::RawBackslash.decode(escaped_name.as_bytes());
    Some(Property {
        name: name.into_owned(),
        representation: parse_representation(description),
    })
}

/// `const data field 1:d, p: 0`. The letter after a field's index gives its representation.
fn parse_representation(description: &str) -> Representation {
    if description.contains("accessor") {
        return Representation::Accessor;
    }
    if !description.contains("field") {
        return Representation::Constant;
    }
    let letter = description
        .split_once(':')
        .and_then(|(_, rest)| rest.bytes().next());
    match letter {
        Some(b's') => Representation::Smi,
        Some(b'd') => Representation::Double,
        Some(b'h') => Representation::HeapObject,
        Some(b'v') => Representation::NoneYet,
        _ => Representation::Tagged,
    }
}

/// The three layouts: `#px`, `0x…: [String] in OldSpace: #px` and `0x… <String[2]: #px>` (no `#` in Node 10).
fn key_text(key: &str) -> String {
    let is_bare_string = key.starts_with(['#', 'u']);
    if is_bare_string {
        return without_string_mark(key);
    }
    let Some((_address, object)) = key.split_once(' ') else {
        return without_string_mark(key);
    };
    let (class, mut text) = object.split_once(": ").unwrap_or((object, ""));
    if class.starts_with('<') {
        text = text.strip_suffix('>').unwrap_or(text);
    }
    if class.starts_with("<Symbol") {
        format!("symbol({text})")
    } else {
        without_string_mark(text)
    }
}

/// V8 prints `#` before an internalized string, and `u#` if that has two bytes a character.
fn without_string_mark(text: &str) -> String {
    let unmarked = text.strip_prefix('#').or_else(|| text.strip_prefix("u#"));
    unmarked.unwrap_or(text).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attributes_and_flags_are_told_apart() {
        let details = MapDetails::parse(
            "Map=0x1\n - instance size: 48\n - constructor\n - dictionary_map\n \
             - constructor: 0x3 <JSFunction Point (sfi = 0x3b7f839)>\n",
        );
        assert_eq!(details.instance_size.as_deref(), Some("48"));
        assert_eq!(details.flags, ["constructor", "dictionary_map"]);
        assert_eq!(
            details.constructor,
            Some(Constructor {
                name: "Point".into(),
                function_address: 0x3b7f838
            })
        );
    }

    #[test]
    fn a_shared_descriptor_array_is_cut_to_the_map_s_own_properties() {
        let details = MapDetails::parse(
            " - instance descriptors #1: 0x1 <DescriptorArray[2]>\n\n  \
             [0]: #a (data field 0:s, p: 0, attrs: [WEC]) @ Any\n  [1]: #b (data field 1:s, p: 1, attrs: [WEC]) @ Any\n",
        );
        assert_eq!(
            details.properties,
            [Property {
                name: "a".into(),
                representation: Representation::Smi
            }]
        );
    }

    #[test]
    fn every_layout_of_a_key_gives_its_name() {
        let cases = [
            (
                "0x2c <String[2]: px> (data field 0:s, p: 0, attrs: [WEC]) @ Any",
                "px",
                "smi",
            ),
            (
                "#a (b) (const data field 1:d, p: 1, attrs: [WEC]) @ Any",
                "a (b)",
                "double",
            ),
            (
                r"0x26: [String] in OldSpace: u#\u65e5 (data field 2:h, p: 0, attrs: [WEC]) @ Class(0x1)",
                "日",
                "object",
            ),
            (
                "0x33 <String[2]: #px> (const data field 3:t, in-obj, p: 0, attrs: [_E_]) @ Any",
                "px",
                "any",
            ),
            (
                "0x38 <Symbol: tag> (const accessor descriptor, p: 2, attrs: [W_C]) @ 0x1",
                "symbol(tag)",
                "accessor",
            ),
        ];
        for (entry, name, representation) in cases {
            let property = parse_property(&format!("  [0]: {entry}")).unwrap();
            assert_eq!(property.name, name);
            assert_eq!(property.representation.name(), representation);
        }
    }
}
