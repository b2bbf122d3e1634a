//! What an instance type's name says about it: whether it may be added up, its group, and its meaning.

use std::sync::LazyLock;

use crate::base::Patterns;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The only role that totals count.
    Heap,
    /// String contents outside the V8 heap.
    External,
    /// Describes bytes that another type already counts.
    Overlay,
}

impl Role {
    fn of_type(name: &str) -> Self {
        let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        if has_prefix(&["*", "WASTED_"]) {
            Self::Overlay
        } else if has_prefix(&["SCRIPT_SOURCE_EXTERNAL_", "STRING_EXTERNAL_RESOURCE_"]) {
            Self::External
        } else {
            Self::Heap
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Heap => "heap",
            Self::External => "external",
            Self::Overlay => "overlay",
        }
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct TypeGroup {
    pub name: &'static str,
    pattern: &'static str,
    pub meaning: &'static str,
}

const fn group(name: &'static str, meaning: &'static str, pattern: &'static str) -> TypeGroup {
    TypeGroup {
        name,
        pattern,
        meaning,
    }
}

/// The first pattern found anywhere in a name wins, so that names of future versions land somewhere sensible.
static GROUPS: [TypeGroup; 13] = [
    group("source", "The text of scripts.", "^SCRIPT_SOURCE_"),
    group(
        "strings",
        "Strings and symbols.",
        "STRING_TYPE$|STRING_WITH_ONE_BYTE|^STRING_EXTERNAL_|^SYMBOL_TYPE$",
    ),
    group(
        "feedback",
        "What V8 has learned about running code: inline caches and allocation sites.",
        "FEEDBACK|^(LOAD|STORE|MEGA_DOM)_HANDLER|^ALLOCATION_",
    ),
    group("wasm", "WebAssembly modules and instances.", "WASM"),
    group(
        "code",
        "Bytecode and machine code, with their tables.",
        "CODE|^INSTRUCTION_STREAM|^RELOC_|^DEOPT|^SOURCE_POSITION|^EMBEDDED_OBJECT|^BASELINE|^INTERPRETE|^TURBO|\
         ^(BUILTIN|STUB|REGEXP|MAGLEV|OPTIMIZED_FUNCTION|FOR_TESTING(_JS)?|JS_TO_JS_FUNCTION)$",
    ),
    group(
        "closures",
        "Function objects, and the variables that they capture.",
        "CONTEXT|JS_.*FUNCTION|_CONSTRUCTOR_TYPE$",
    ),
    group(
        "scripts",
        "What V8 keeps for each function and module that it has parsed.",
        "SHARED_FUNCTION_INFO|^UNCOMPILED_DATA|PREPARSE|SCOPE_INFO|^SCRIPT_|BOILERPLATE|MODULE|^CLASS_|TEMPLATE_OBJECT|REG_EXP_DATA",
    ),
    group(
        "shapes",
        "Maps and their lists of properties. They grow with the number of distinct shapes.",
        "^MAP_|DESCRIPTOR_ARRAY|^TRANSITION_|^ENUM_|^PROTOTYPE_(INFO|USERS)|^RETAINED_MAPS|^ACCESSOR_PAIR",
    ),
    group(
        "embedder",
        "Objects through which Node, Deno or the browser exposes native code.",
        "TEMPLATE|^(ACCESSOR|ACCESS_CHECK|INTERCEPTOR|CALL_HANDLER)_INFO|FOREIGN|EMBEDDER|API_OBJECT|^CPP_|^JS_EXTERNAL",
    ),
    group(
        "engine",
        "V8's own caches and tables.",
        "CACHE|(STRING|SYMBOL)_TABLE|^(HOLE|ODDBALL|FILLER|FREE_SPACE|BYTE_ARRAY)_TYPE|CELL_TYPE|^(WEAK|TRUSTED|PROTECTED)_|\
         ^ARRAY_LIST|^TUPLE|^SERIALIZED|^NAME_TO_INDEX|^(STACK|CALL_SITE|ERROR_STACK|DEBUG|BREAK_POINT|COVERAGE|REG_EXP|HASH_SEED)_",
    ),
    group(
        "storage",
        "The contents of arrays, Maps and Sets, and properties that do not fit in their object.",
        "ELEMENTS|PROPERT|DICTIONARY|HASH_|_TABLE_|^(FIXED|COW)_",
    ),
    group(
        "objects",
        "The program's own objects, arrays, promises and boxed numbers.",
        "^JS_|HEAP_NUMBER|^BIG_?INT|^PROMISE_|^ASYNC_|_TASK_TYPE$",
    ),
    group("other", "Types that no rule places.", ""),
];

static GROUP_PATTERNS: LazyLock<Patterns<&TypeGroup>> =
    LazyLock::new(|| Patterns::new(GROUPS.iter().map(|group| (group, group.pattern))));

fn group_of_type(name: &str) -> Option<&'static TypeGroup> {
    GROUP_PATTERNS.kind_of(name)
}

/// Part of a type's name, and what it means. The first part that occurs in a name explains it.
const MEANINGS: &[(&str, &str)] = &[
    (
        "WASTED_",
        "V8's estimate of waste inside descriptor arrays. Those arrays already count these bytes.",
    ),
    (
        "SCRIPT_SOURCE_EXTERNAL",
        "Script text that lies outside the V8 heap, mostly the runtime's own.",
    ),
    (
        "STRING_EXTERNAL_RESOURCE",
        "String contents that lie outside the V8 heap.",
    ),
    ("JS_OBJECT_TYPE", "Plain objects and class instances."),
    (
        "JS_ARRAY_BUFFER_TYPE",
        "ArrayBuffer objects. Their contents lie outside the heap and are not counted.",
    ),
    ("JS_ARRAY_TYPE", "Array objects, without their elements."),
    (
        "JS_MAP_TYPE",
        "JavaScript Map objects, without their entries.",
    ),
    ("JS_PROMISE_TYPE", "Promises, pending or settled."),
    ("JS_COLLECTION_TABLE", "The entries of Maps and Sets."),
    ("ORDERED_HASH_", "The entries of Maps and Sets."),
    (
        "DICTIONARY_ELEMENTS",
        "The elements of sparse arrays and of objects with scattered integer keys.",
    ),
    (
        "PROPERTY_DICTIONARY",
        "The properties of objects in dictionary mode.",
    ),
    (
        "PROPERTY_ARRAY",
        "Properties that did not fit inside their object.",
    ),
    (
        "ARRAY_ELEMENTS",
        "The elements of arrays. Over-allocation is room left for push.",
    ),
    (
        "OBJECT_ELEMENTS",
        "The integer-keyed properties of objects.",
    ),
    ("FIXED_DOUBLE_ARRAY", "The elements of arrays of doubles."),
    (
        "HEAP_NUMBER",
        "Numbers that are no small integers, each in a box of its own.",
    ),
    (
        "INTERNALIZED",
        "Strings used as property names or literals, stored once each.",
    ),
    (
        "CONS_",
        "Concatenations that have not been flattened. Each keeps both its halves alive.",
    ),
    (
        "SLICED_",
        "Substrings that keep their whole parent string alive.",
    ),
    ("ONE_BYTE_STRING", "Strings of Latin-1 characters."),
    ("FUNCTION_CONTEXT", "Variables captured by closures."),
    (
        "SHARED_FUNCTION_INFO",
        "One record for each function in the source, shared by its closures.",
    ),
    ("JS_FUNCTION", "Closures."),
    (
        "BYTECODE_ARRAY",
        "The interpreter's code for functions that have run.",
    ),
    (
        "DESCRIPTOR_ARRAY",
        "The lists of property names that maps keep.",
    ),
    (
        "HOLE_TYPE",
        "V8's own markers, 64 KiB each from V8 14.6. No leak.",
    ),
];

#[derive(Clone)]
pub struct InstanceType {
    pub name: String,
    pub role: Role,
    /// Overlays have none.
    pub group: Option<&'static TypeGroup>,
}

/// The first part that a type's name has counts.
const NOUNS: [(&str, &str); 14] = [
    ("ARRAY_ELEMENTS", "the elements of arrays"),
    ("OBJECT_PROPERTY", "the properties of objects"),
    ("ORDERED_HASH_", "the entries of Maps or Sets"),
    ("CONS_", "joined strings"),
    ("SLICED_", "substrings"),
    ("STRING_TYPE", "strings"),
    ("HEAP_NUMBER", "numbers"),
    ("JS_OBJECT_TYPE", "objects"),
    ("JS_ARRAY_TYPE", "arrays"),
    ("JS_ARRAY_BUFFER", "buffers"),
    ("JS_FUNCTION", "functions"),
    ("FUNCTION_CONTEXT", "the variables of closures"),
    ("JS_PROMISE_TYPE", "promises"),
    ("JS_ERROR", "errors"),
];

impl InstanceType {
    pub(super) fn named(name: &str) -> Self {
        let role = Role::of_type(name);
        let group = match role {
            Role::Heap | Role::External => group_of_type(name),
            Role::Overlay => None,
        };
        Self {
            name: name.to_owned(),
            role,
            group,
        }
    }

    /// What a JavaScript programmer would call its objects.
    pub fn noun(&self) -> Option<&'static str> {
        let known = NOUNS.iter().find(|(part, _)| self.name.contains(part));
        known.map(|&(_, noun)| noun)
    }

    pub fn meaning(&self) -> Option<&'static str> {
        for &(part, meaning) in MEANINGS {
            if self.name.contains(part) {
                return Some(meaning);
            }
        }
        // `MAP_` also occurs inside the names of other types, so it counts only at the start.
        if self.name.starts_with("MAP_") {
            return Some(
                "Maps, also called hidden classes or shapes. A JavaScript Map is JS_MAP_TYPE.",
            );
        }
        None
    }

    /// The real type that a starred type of V8 5.1 and 6.2 subdivides. Code ages split code again, and have none.
    pub fn subdivides(&self) -> Option<&'static str> {
        let name = self.name.strip_prefix('*')?;
        if name.starts_with("FIXED_ARRAY_") {
            Some("FIXED_ARRAY_TYPE")
        } else if name.starts_with("CODE_") && !name.starts_with("CODE_AGE_") {
            Some("CODE_TYPE")
        } else {
            None
        }
    }
}
