//! The kinds of cost, and how each is told. `wording/costs.rs` says what each means.

use std::sync::LazyLock;

use crate::base::Patterns;
use crate::source::js::Operation;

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
    Search,
    Other,
}

/// By the name of a built-in or native function. The first pattern that matches wins.
const BY_NAME: &[(CostKind, &str)] = &[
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

/// By the global function that is called.
const BY_GLOBAL: &[(CostKind, &[&str])] = &[
    (CostKind::DefineProperty, &["Object", "defineProperty"]),
    (CostKind::DefineProperty, &["Object", "defineProperties"]),
    (CostKind::DefineProperty, &["Reflect", "defineProperty"]),
    (CostKind::ObjectCopy, &["Object", "assign"]),
    (CostKind::ForIn, &["Object", "keys"]),
    (CostKind::ForIn, &["Object", "values"]),
    (CostKind::ForIn, &["Object", "entries"]),
    (CostKind::Json, &["JSON"]),
    (CostKind::StackTrace, &["Error"]),
    (CostKind::Intl, &["Intl"]),
];
const INTL_METHODS: [&str; 6] = [
    "formatToParts",
    "resolvedOptions",
    "localeCompare",
    "toLocaleString",
    "toLocaleDateString",
    "toLocaleTimeString",
];

static NAMES: LazyLock<Patterns<CostKind>> =
    LazyLock::new(|| Patterns::new(BY_NAME.iter().copied()));

impl CostKind {
    pub(super) fn of_name(name: &str) -> Option<Self> {
        NAMES.kind_of(name)
    }

    /// By the code at the position, where names cannot tell: C++ shares its helpers among many callers.
    pub(super) fn of_operation(operation: &Operation) -> Option<Self> {
        match operation {
            Operation::Delete => Some(Self::DictionaryMode),
            Operation::InstanceOf => Some(Self::InstanceOf),
            Operation::KeyLoop => Some(Self::ForIn),
            Operation::ObjectSpread => Some(Self::ObjectCopy),
            Operation::ArraySpread => Some(Self::ArrayCopy),
            Operation::Read(path) if path.last() == "stack" => Some(Self::StackTrace),
            Operation::Read(path) => path
                .starts_with(&["process", "env"])
                .then_some(Self::ProcessEnv),
            Operation::Construct(path) if path.last().ends_with("Error") => Some(Self::StackTrace),
            Operation::Call(path) | Operation::Construct(path) => {
                let mut globals = BY_GLOBAL.iter();
                let by_global = globals.find(|(_, names)| path.starts_with(names));
                let is_intl = INTL_METHODS.contains(&path.last());
                by_global
                    .map(|&(kind, _)| kind)
                    .or(is_intl.then_some(Self::Intl))
            }
        }
    }
}
