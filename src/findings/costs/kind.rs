//! The kinds of cost: how each is told, what it means, and its usual fix.

use std::sync::LazyLock;

use crate::base::Patterns;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CostKind {
    Megamorphic,
    ObjectCopy,
    ComputedKey,
    DefineProperty,
    ProcessEnv,
    DictionaryMode,
    ForIn,
    InstanceOf,
    Proxy,
    StackTrace,
    RegExp,
    Json,
    ArrayGrowth,
    ArrayCopy,
    StringBuilding,
    StringComparison,
    Collection,
    Intl,
    Eval,
    Other,
}

/// By the name of a built-in or native function. The first pattern that matches wins.
const BY_NAME: [(CostKind, &str); 20] = [
    (
        CostKind::ProcessEnv,
        r"node::Env(Getter|Setter|Query|Enumerator)|EnvStore|getenv",
    ),
    (
        CostKind::StackTrace,
        r"StackTrace|ErrorUtils|ErrorConstructor|CallSite|FrameSummary|::Summarize|TranslatedState|VisitStack",
    ),
    (CostKind::Json, r"Json"),
    (
        CostKind::Eval,
        r"CacheEval::|(From|Lookup|Global|Direct)Eval|DynamicFunction|DynamicCompilation|CodeGenerationFromStrings",
    ),
    // `toLowerCase` has `Intl` in its name, but uses no formatter.
    (
        CostKind::Other,
        r"To(Lower|Upper)Case|Intl::ConvertTo(Lower|Upper)",
    ),
    (
        CostKind::Intl,
        r"^icu_|^u[a-z]*_\w+_\d+$|^res_\w+_\d+$|^libicu|Intl|(DateTime|Number|RelativeTime|List)Format|Collator|LocaleCompare|ToLocale",
    ),
    (CostKind::RegExp, r"RegExp|Irregexp"),
    (CostKind::Proxy, r"Proxy"),
    (
        CostKind::ObjectCopy,
        r"ObjectAssign|(Set|Copy)DataProperties|CloneObjectIC|FastAssign",
    ),
    (
        CostKind::DefineProperty,
        r"DefinePropert(y|ies)|PropertyDescriptor|OrdinaryDefineOwnProperty",
    ),
    (
        CostKind::ForIn,
        r"ForIn|KeyAccumulator|Object(Keys|Values|Entries|GetOwnPropertyNames)|EnumKeys|GetOwnValuesOrEntries",
    ),
    (
        CostKind::InstanceOf,
        r"InstanceOf|HasInstance|HasInPrototypeChain",
    ),
    (
        CostKind::DictionaryMode,
        r"Delete(Object)?Property|Normaliz|NameDictionary|MigrateFastToSlow|MigrateSlowToFast",
    ),
    (
        CostKind::ComputedKey,
        r"StringTable|Internaliz|StringHasher|Compute\w*Hash|StringToIndexOrLookup|HashString",
    ),
    (
        CostKind::Megamorphic,
        r"(Load|Store|Has|Own)IC|StubCache|::IC::",
    ),
    (
        CostKind::Collection,
        r"(Map|Set)Prototype(Get|Set|Has|Add|Delete)|OrderedHash|WeakMap|WeakCollection|EphemeronHashTable|(Map|Set)Constructor",
    ),
    (
        CostKind::ArrayGrowth,
        r"GrowFast|GrowArray|GrowCapacity|ArrayPrototypePush|ArrayPush|Array(Prototype)?(Unshift|Shift|Splice)|MoveElements",
    ),
    (
        CostKind::ArrayCopy,
        r"CloneFastJSArray|ExtractFastJSArray|ArrayPrototypeSlice|Array(Prototype)?Concat|IterableToList|ArrayFrom",
    ),
    (
        CostKind::StringBuilding,
        r"StringAdd|Flatten|WriteToFlat|ConsString|ArrayPrototypeJoin|ArrayJoin|StringConcat|StringBuilder",
    ),
    (
        CostKind::StringComparison,
        r"String(Equal|Compare|LessThan|GreaterThan)|SlowEquals",
    ),
];

/// By the source at the position, where names cannot tell: C++ shares its helpers among many callers.
const BY_SOURCE: [(CostKind, &str); 9] = [
    (CostKind::ProcessEnv, r"\bprocess\.env\b"),
    (CostKind::DefineProperty, r"\bdefinePropert(y|ies)\("),
    (CostKind::ObjectCopy, r"\bObject\.assign\(|\{\s*\.\.\.\w"),
    (CostKind::DictionaryMode, r"\bdelete\s+\w"),
    (CostKind::Json, r"\bJSON\.(parse|stringify)\("),
    (
        CostKind::StackTrace,
        r"\bnew\s+\w*Error\(|\bcaptureStackTrace\(|\.stack\s*[;,)]",
    ),
    (
        CostKind::ForIn,
        r"\bfor\s*\((\w+\s+)?\w+\s+in\s|\bObject\.(keys|values|entries)\(",
    ),
    (CostKind::InstanceOf, r"\binstanceof\b"),
    (
        CostKind::Intl,
        r"\bIntl\.|\.(formatToParts|resolvedOptions|localeCompare|toLocale\w*String)\(",
    ),
];

static NAMES: LazyLock<Patterns<CostKind>> = LazyLock::new(|| Patterns::new(BY_NAME));
static SOURCES: LazyLock<Patterns<CostKind>> = LazyLock::new(|| Patterns::new(BY_SOURCE));

pub struct Wording {
    pub name: &'static str,
    pub title: &'static str,
    pub explanation: &'static str,
    /// Empty if there is no usual one.
    pub fix: &'static str,
}

impl CostKind {
    pub(super) fn of_name(name: &str) -> Option<Self> {
        NAMES.kind_of(name)
    }

    pub(super) fn of_source(code: &str) -> Option<Self> {
        SOURCES.kind_of(code)
    }

    pub fn wording(self) -> Wording {
        let (name, title, explanation, fix) = match self {
            Self::Megamorphic => (
                "megamorphic",
                "a property is looked up the slow way",
                "This access meets too many shapes or keys to cache, so V8 searches for the property each time.",
                "Let fewer shapes reach this line: give the objects the same properties in the same order, or read the value once and pass it on. If the keys are data, use a Map.",
            ),
            Self::ObjectCopy => (
                "object-copy",
                "an object is copied property by property",
                "Object.assign and spread walk the source's properties, and store each one by a generic look-up.",
                "Write a literal that names the properties, or update the object in place. If a compiler wrote this line for a spread, build for a newer target.",
            ),
            Self::ComputedKey => (
                "computed-key",
                "a key is built for each look-up",
                "Each new string is flattened, hashed and looked up in V8's string table before it can serve as a key.",
                "Build the key once and keep it, or nest two maps in place of joining two strings.",
            ),
            Self::DefineProperty => (
                "define-property",
                "defineProperty runs for each object",
                "Object.defineProperty is a call into C++ that reads its descriptor every time.",
                "Assign the property, or define it once on the prototype. If a compiler wrote this line, build for a newer target.",
            ),
            Self::ProcessEnv => (
                "process-env",
                "process.env is read again and again",
                "process.env is no plain object: each read calls into C++ and searches the environment.",
                "Read the variable once, into a constant.",
            ),
            Self::DictionaryMode => (
                "dictionary-mode",
                "an object is used as a hash table",
                "Deleting a property, or adding very many, turns an object into a dictionary, which no inline cache can speed up.",
                "Set the property to undefined in place of deleting it, or use a Map.",
            ),
            Self::ForIn => (
                "for-in",
                "an object's keys are listed each time",
                "for-in and Object.keys collect and check the keys afresh unless the object has one plain, fast shape.",
                "Keep the list of keys and loop over that, name the properties, or use a Map.",
            ),
            Self::InstanceOf => (
                "instanceof",
                "instanceof walks the prototype chain",
                "With many classes at one place, instanceof looks up Symbol.hasInstance and climbs the chain each time.",
                "Compare a field that says what kind the object is, or call a method.",
            ),
            Self::Proxy => (
                "proxy",
                "each access goes through a Proxy",
                "V8 cannot cache an access to a Proxy: it looks up the trap, calls it and checks its result.",
                "Use the target itself on this path, or read the value once.",
            ),
            Self::StackTrace => (
                "stack-trace",
                "stack traces are captured",
                "Making an Error records the stack, and reading its stack formats every frame.",
                "Return a plain value for expected failures, or set Error.stackTraceLimit to 0 around this line.",
            ),
            Self::RegExp => (
                "regexp",
                "a regular expression runs",
                "The time is in building the pattern, in matching, and in making the results.",
                "Settle the common case by a cheaper test first, anchor the pattern, or remove nested repeats. Build a pattern only once, and keep results for inputs that recur.",
            ),
            Self::Json => (
                "json",
                "JSON is parsed or written",
                "The time grows with the size of the text.",
                "Do it once and keep the result, or pass less data. To copy or compare values, use their fields.",
            ),
            Self::ArrayGrowth => (
                "array-growth",
                "an array is grown or shifted",
                "Push and spread copy a full array into a larger one, and shift, unshift and splice move every later element.",
                "Make the array at its final length or reuse it. For a queue, keep an index in place of shifting.",
            ),
            Self::ArrayCopy => (
                "array-copy",
                "an array is copied",
                "slice, concat, spread and Array.from make a new array each time.",
                "Pass the array with an index, or fill one array in place with a plain loop.",
            ),
            Self::StringBuilding => (
                "string-building",
                "strings are joined or flattened",
                "Each + makes a new string, and the first read of a joined string copies all its parts.",
                "Join fewer and longer parts, take one slice in place of adding characters, and read the result only when it is whole.",
            ),
            Self::StringComparison => (
                "string-comparison",
                "strings are compared character by character",
                "Strings that were computed, unlike literals, are compared by their contents.",
                "Compare numbers or character codes, or look the string up once in a Map.",
            ),
            Self::Collection => (
                "collection",
                "a Map or Set is searched or changed",
                "Each operation hashes its key, and a table that grows or shrinks is built again.",
                "Look the key up once in place of has and then get, keep the value on the object itself, or reuse the collection. In place of filling and emptying one, count or mark.",
            ),
            Self::Intl => (
                "intl",
                "Intl formats or compares",
                "Intl and toLocaleString run in the ICU library. Making a formatter is slowest, and formatToParts also builds an object for each part.",
                "Make each formatter once, keep results for inputs that recur, and prefer format to formatToParts.",
            ),
            Self::Eval => (
                "eval",
                "code is made from a string each time",
                "eval and new Function join, hash and compile their text, and the new function starts out unoptimized.",
                "Make the function once. Where a library makes it for a schema or a template, keep that object and use it again.",
            ),
            Self::Other => (
                "other",
                "",
                "This line spends its time in the built-ins or native code below. There is no usual fix but to call them less.",
                "",
            ),
        };
        Wording {
            name,
            title,
            explanation,
            fix,
        }
    }
}
