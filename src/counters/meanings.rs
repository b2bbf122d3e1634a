//! What a counter's name says about it.

use std::sync::LazyLock;

use crate::base::Patterns;

/// The first pattern found anywhere in a name wins.
#[rustfmt::skip]
const MEANINGS: &[(&str, &str)] = &[
    ("Running JavaScript, whether interpreted or compiled.", "^JS_Execution$"),
    ("A scavenge: collecting young objects. It takes longer the more of them survive.", "SCAVENG|Scavenge"),
    ("A full collection finding the live objects. It takes longer the larger the heap is.", "MARK"),
    ("A full collection freeing dead objects.", "SWEEP"),
    ("A full collection moving objects together, to free whole pages.", "EVACUAT|Compactor"),
    ("Skimming a function that is not called yet, to find its end and its variables.", "^PreParse"),
    ("Parsing a function, when it is first called.", "^Parse(Background)?(Arrow)?Function"),
    ("Parsing the top level of a script.", "^Parse(Background)?Program"),
    ("Compiling the text given to eval or new Function.", "(Parse|Compile)Eval"),
    ("Making bytecode for the interpreter.", "^Compile(Background)?Ignition"),
    ("Compiling a function, when it is first called.", "^Compile(Function|Lazy)"),
    ("Loading or saving compiled code in a code cache.", "Compile(Des|S)erialize"),
    ("Throwing optimized code away. The Deopts screen has each case.", "Deoptimize"),
    ("Optimizing a function while one of its loops is running.", "OnStackReplacement"),
    ("Copying small functions into their optimized callers.", "^Optimize.*Inlining"),
    ("The optimizing compiler assigning values to registers.", "^Optimize.*(Register|LiveRange|Spill|ConnectRanges)"),
    ("The optimizing compiler looking for objects that need not be allocated.", "^Optimize.*EscapeAnalysis"),
    ("The optimizing compiler choosing and writing machine instructions.", "^Optimize.*(SelectInstructions|AssembleCode|Scheduling)"),
    ("One phase of the optimizing compiler, which takes longer the more functions get hot.", "^Optimize|TurboFan|Maglev"),
    ("A function has run long enough for V8 to consider optimizing it.", "BudgetInterrupt"),
    ("A site that reads by a computed key met a new shape or key.", "^KeyedLoadIC"),
    ("A site that writes by a computed key met a new shape or key.", "^KeyedStoreIC"),
    ("A site that reads a global variable ran for the first time, or found it changed.", "^LoadGlobalIC"),
    ("A site that reads a property met a new shape.", "^LoadIC"),
    ("A site that writes a property met a new shape.", "^StoreIC"),
    ("Entries in the one cache that all megamorphic sites share.", "MegamorphicStubCache"),
    ("Moving an object to another map, because it gained a property.", "^Map_TransitionTo"),
    ("Maps that were made. The Maps screen shows each, from a log.", "MapsCreated"),
    ("Changing or checking a prototype, which invalidates the caches of all objects below it.", "Prototype(Map|Object)_|SetPrototype"),
    ("A Map or a Set outgrew its table, or shrank, and was copied.", "^(Weak)?(Map|Set|Collection)(Grow|Shrink|Set)"),
    ("An array outgrew its elements, which were copied.", "GrowArrayElements"),
    ("Setting the length of an array.", "^ArrayLengthSetter"),
    ("delete, which usually sends the object to dictionary mode.", "^DeleteProperty"),
    ("Reading or writing a property on the slow path, with no inline cache.", "^(Get|Set)(Keyed|Named)?Property|^KeyedGetProperty"),
    ("Listing the keys of an object, for for…in or Object.keys.", "^ForIn|^ObjectKeys|EnumCache"),
    ("JSON.parse.", "^JsonParse"),
    ("JSON.stringify.", "^JsonStringify"),
    ("Compiling or running a regular expression.", "RegExp"),
    ("Joining the pieces of a concatenated string into one.", "Flatten"),
    ("Comparing strings that have to be flattened first.", "^String(Equal|Less|Greater)"),
    ("Turning a number into a string.", "^NumberToString"),
    ("Making the first object or array of a literal, which later ones copy.", "^Create(Object|Array)Literal"),
    ("Throwing an error, or capturing its stack.", "Throw|^ErrorC|StackTrace|UnwindAndFind"),
    ("A call from JavaScript into the embedder's C++, such as fs or crypto in Node.", "^FunctionCallback"),
    ("Scripts whose compiled code V8 looked for in its cache.", "CompilationCache"),
    ("Memory that V8 has taken from the system for this part of its heap.", "Committed$"),
    ("The bytes of the objects in this part of the heap.", "Used$|AliveAfterLastGC"),
];

static PATTERNS: LazyLock<Patterns<&str>> =
    LazyLock::new(|| Patterns::new(MEANINGS.iter().copied()));

pub fn meaning_of(counter: &str) -> Option<&'static str> {
    PATTERNS.kind_of(counter)
}
