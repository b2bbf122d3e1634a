//! Seeded damage to a sample of each format, and the inputs that the fuzzer has found.

use std::io::Read;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;

type Exercise = fn(&[u8]);

static SAMPLES: LazyLock<Vec<(Exercise, String)>> = LazyLock::new(|| {
    let files = [
        vec![
            log_sample(),
            ENVELOPED_PAUSES.to_owned(),
            crate::gc::report_sample("out of memory"),
            CARRYING_TRACE.replace("PROFILE", PROFILE_PART),
        ],
        crate::profile::samples(),
        crate::gc::tests::samples(),
        crate::heap::tests::samples(),
    ];
    let mut samples: Vec<(Exercise, String)> = vec![
        (super::script, SCRIPT.to_owned()),
        (super::profile_parts, [PROFILE_PART; 2].join("\n")),
        (super::recording, format!("{MANIFEST}\0{PROFILE_PART}")),
    ];
    for file in files.concat() {
        samples.push((super::every_table, file));
    }
    samples
});
const ENVELOPED_PAUSES: &str = r#"{"log":"[7:0x1] 38 ms: Scavenge 49.5 (80.8) ","stream":"stdout"}
{"log":"-> 49.0 (53.6) MB, 4.96 / 0.00 ms allocation failure\n","stream":"stdout"}
{"MESSAGE":[27,91,51,50,109,49]}
[7:0x1] 58 ms: Mark-Compact 49.5 (80.8)
-> 49.0 (53.6) MB, 46
8.96 / 0.00 ms last resort
"#;
const SCRIPT: &str = r#"class A { n = 1; constructor(x) { this.m = { k: [2] }; } }
const f = async (x, { y }) => `${x / 3}` + /[/]4/.test(y); /* 5 */
//# sourceMappingURL=data:application/json,{"version":3,"sources":["a.ts"],"names":["g"],"mappings":"AAAA;AACAA"}"#;
const PROFILE_PART: &str = r#"{"nodes":[{"id":1,"callFrame":{"functionName":"(root)","url":"","lineNumber":-1,"columnNumber":-1},"children":[2]},{"id":2,"hitCount":2,"callFrame":{"functionName":"f","url":"/app/a.js","lineNumber":0,"columnNumber":10},"positionTicks":[{"line":1,"ticks":2}]}],"startTime":5,"endTime":30,"samples":[2,2],"timeDeltas":[10,10]}"#;
const CARRYING_TRACE: &str = r#"[{"ph":"X","name":"ScriptCatchup","args":{"data":{"scriptId":1,"url":"/app/a.js","sourceText":"function f() {}"}}},
{"ph":"X","name":"Layout","ts":5,"dur":20,"args":{}},{"ph":"I","name":"CpuProfile","args":{"data":{"cpuProfile":PROFILE}}}]"#;
const MANIFEST: &str = r#"{"version":1,"command":["node","a.js"]}
{"process":{"pid":7,"arguments":["/app/a.js"]}}
{"symbols":{"library":"/usr/bin/node","names":[[16,"main"]]}}
{"file":{"path":"/app/a.js","text":"function f() { return 1; }"}}
{"end":{"files":["v8.log"]}}
"#;
const SPLICES: [&str; 12] = [
    "",
    "0",
    "1",
    "7",
    "-1",
    ",",
    "\n",
    "\"",
    "\\",
    "é",
    "999999999999999999",
    "18446744073709551615",
];

/// The start of the demo program's own events, and a few records of the rarer kinds.
fn log_sample() -> String {
    let mut text = String::new();
    for source in &crate::demo::plan().sources[..2] {
        let mut input = source
            .open(&Default::default(), &Default::default())
            .unwrap();
        input.reader.read_to_string(&mut text).unwrap();
    }
    let mut lines: Vec<_> = text.lines().take(1).collect();
    lines.extend(
        text.lines()
            .skip_while(|line| !line.contains("/app/shop.js"))
            .take(160),
    );
    for kind in ["code-deopt", "tick", "map,Deprecate", "map,Normalize"] {
        lines.extend(text.lines().filter(|line| line.starts_with(kind)).take(6));
    }
    lines.join("\n") + "\n"
}

/// Replacing a whole number keeps the syntax, so that the damage reaches the analyses.
fn damage(bytes: &mut Vec<u8>, mut start: usize, splice: &str, seeks_number: bool) {
    if seeks_number {
        start += bytes[start..]
            .iter()
            .take_while(|byte| !byte.is_ascii_digit())
            .count();
    }
    let digits = bytes[start..]
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    bytes.splice(start..start + digits, splice.bytes());
}

proptest! {
    #![proptest_config(crate::testing::seeded(600))]

    #[test]
    fn no_damage_causes_a_panic(
        sample in 0..SAMPLES.len(),
        edits in prop::collection::vec(any::<(Index, Index, bool)>(), 1..4),
    ) {
        let (exercise, text) = &SAMPLES[sample];
        let mut bytes = text.clone().into_bytes();
        for (place, splice, seeks_number) in edits {
            let start = place.index(bytes.len());
            damage(&mut bytes, start, SPLICES[splice.index(SPLICES.len())], seeks_number);
        }
        exercise(&bytes);
    }
}
