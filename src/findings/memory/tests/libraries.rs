use serde_json::json;

use super::*;
use crate::findings::Findings;
use crate::source::{Origin, Scope};
use crate::testing::columns_in_scope;

#[test]
fn a_holder_in_a_library_s_object_leads_to_the_user_s_call_and_shows_a_key() {
    let source = "const latency = new Histogram(); latency.configure();\nserve(() => latency.observe(path));\n";
    let library = "class Histogram {\n  constructor(name) { this.values = {}; }\n  observe(key) { this.values[key] = 1; }\n}\n";
    let snapshots = [0..100, 0..200].map(|entries| {
        let mut program = Program::new(source);
        program
            .library("/node_modules/prom/histogram.js", library)
            .variable("latency", 103, "Histogram")
            .located_at("(name)")
            .property(103, "values", HOLDER, "Object");
        for id in ids(entries) {
            program.node(id, "object", ENTRY_BYTES, "Order").edge(
                HOLDER,
                "property",
                &format!("/orders/{id}"),
                id,
            );
        }
        program.json()
    });
    let loaded = series(&snapshots);
    let findings = Findings::new(&loaded);
    let finding = &findings.leaks()[0].finding;
    assert_eq!(finding.location().short(), "a.js:2");
    assert_eq!(finding.origin, Origin::App);
    let related = finding.related.iter().map(|line| line.location.short());
    assert_eq!(
        related.collect::<Vec<_>>(),
        ["a.js:1", "prom/histogram.js:3", "prom/histogram.js:2"]
    );
    let objects = &finding.leak().unwrap().retention().unwrap().objects;
    assert_eq!(objects.newest_key.as_deref(), Some("/orders/2991"));
}

#[test]
fn a_library_s_object_with_no_call_in_sight_is_the_user_s_if_they_made_it() {
    let library = "class Loader {\n  constructor(name) { this.cache = []; }\n  load(key) { this.cache.push(key); }\n}\n";
    let lead = |source: &str| {
        let snapshots = [0..100, 0..200].map(|entries| {
            let mut program = Program::new(source);
            program
                .library("/node_modules/loader/loader.js", library)
                .variable("prices", 103, "Loader")
                .located_at("(name)")
                .property(103, "cache", HOLDER, "Array");
            fill(&mut program, HOLDER, entries);
            program.json()
        });
        let in_app = columns_in_scope("overview", series(&snapshots), Scope::App, &["item", "at"]);
        in_app[1].clone()
    };
    assert_eq!(
        lead("f();\nconst prices = new Loader();\n"),
        json!([
            "Order objects in prices.cache: 100 → 200, declared at",
            "a.js:2"
        ])
    );
    assert_eq!(
        lead("f();\nconst prices = require('loader');\n"),
        json!(["1 holder in dependencies", ""])
    );
}

/// `log.loggers` is a library's object with an array, and `listeners` gains an entry with each of its own.
fn loggers(source: &str) -> Loaded {
    let library = "class Container {\n  constructor(name) { this.all = []; }\n  get(id) { this.all.push(id); }\n}\n";
    series(&[100, 200].map(|count| {
        let mut program = Program::new(source);
        program
            .library("/node_modules/log/container.js", library)
            .variable("log", 103, "Object")
            .property(103, "loggers", 105, "Container")
            .located_at("(name)")
            .property(105, "all", HOLDER, "Array")
            .variable("listeners", 107, "Array");
        fill(&mut program, HOLDER, 0..count);
        for id in ids(1000..1001 + count) {
            program.node(id, "object", 512, "Listener").element(107, id);
        }
        program.json()
    }))
}

#[test]
fn a_call_on_an_inner_object_is_found_and_what_only_keeps_step_is_folded() {
    let source = "const log = require('log'), listeners = [];\nconst info = () => log.info();\nconst open = (id) => log.loggers.get(id);\n";
    let rows = columns_of("overview", loggers(source), &["item", "at"]);
    assert_eq!(rows[1][1], "a.js:3");
    assert_eq!(rows[2][0], "1 likely side effect of a larger leak");

    let own = format!("{source}const add = (f) => listeners.push(f);\n");
    let rows = columns_of("overview", loggers(&own), &["item", "at"]);
    assert_eq!(rows[2][1], "a.js:4");
}

#[test]
fn a_library_s_list_that_only_refers_to_a_larger_holder_s_entries_is_folded() {
    let library = "class Hooks {\n  constructor(name) { this.all = []; }\n}\n";
    let source = "const orders = [], app = make();\nconst f = (a) => orders.push(a);\nconst g = () => app.find();\n";
    let snapshots = [100, 200].map(|count| {
        let mut program = Program::new(source);
        program
            .library("/node_modules/hooks/hooks.js", library)
            .variable("orders", HOLDER, "Array")
            .variable("app", 103, "Hooks")
            .located_at("(name)")
            .property(103, "all", 105, "Array");
        fill(&mut program, HOLDER, 0..count);
        let store = 9001 + count;
        program.node(store, "array", 400 * count, "");
        program.edge(105, "internal", "elements", store);
        for id in ids(0..count) {
            program.element(105, id);
        }
        program.json()
    });
    let rows = columns_of("overview", series(&snapshots), &["item", "at"]);
    assert_eq!(rows[1][1], "a.js:2");
    assert_eq!(rows[2][0], "1 likely side effect of a larger leak");
}

#[test]
fn a_library_s_own_holder_leads_to_the_only_call_into_it_that_can_repeat() {
    let library = "class Status {\n  constructor(name) { this.all = []; }\n  add(a) { this.all.push(a); }\n}\n";
    let row = |source: &str| {
        let snapshots = [0..100, 0..200].map(|entries| {
            let mut program = Program::new(source);
            program
                .library("/node_modules/fuse/status.js", library)
                .property(Program::GLOBAL, "status", 103, "Status")
                .located_at("(name)")
                .property(103, "all", HOLDER, "Array");
            fill(&mut program, HOLDER, entries);
            program.json()
        });
        let findings = Findings::new(&series(&snapshots));
        let finding = &findings.leaks()[0].finding;
        (finding.location().short(), finding.words().evidence.clone())
    };
    for import in [
        "const Fuse = require('fuse');",
        "const { a, Fuse } = require('fuse/lib');",
        "import Fuse from 'fuse';",
        "import { a, Breaker as Fuse } from \"fuse\";",
    ] {
        let (line, evidence) = row(&format!(
            "{import}\nconst one = new Fuse();\nconst guard = (f) => new Fuse(f);\n"
        ));
        assert_eq!(line, "a.js:3", "{import}");
        assert!(evidence.contains("a guess"), "{evidence}");
    }
    let two_calls = |method| {
        row(&format!(
            "const fuse = require('fuse');\nconst f = () => fuse.get();\nconst g = () => fuse.{method}();\n"
        ))
    };
    let (line, evidence) = two_calls("addBundle");
    assert_eq!(line, "fuse/status.js:3");
    assert!(
        evidence.ends_with("see your a.js:2; see your a.js:3."),
        "{evidence}"
    );

    let (line, evidence) =
        row("const Fuse = require('fusebox');\nconst guard = (f) => new Fuse(f);\n");
    assert_eq!(line, "fuse/status.js:3");
    assert!(
        evidence.contains("no call of yours stands out"),
        "{evidence}"
    );
}

#[test]
fn a_name_from_inside_a_library_is_said_to_be_one() {
    let snapshots = [0..100, 0..200].map(|entries| {
        let mut program = Program::new("require('words');");
        program
            .library("/node_modules/words/words.js", "const logger = {};")
            .node(105, "object", 8, "system / Context")
            .edge(19, "internal", "context", 105)
            .node(103, "object", 16, "Object")
            .edge(105, "context", "logger", 103)
            .property(103, "all", HOLDER, "Array");
        fill(&mut program, HOLDER, entries);
        program.json()
    });
    let findings = Findings::new(&series(&snapshots));
    assert_eq!(
        findings.leaks()[0].finding.words().explanation,
        "logger is a variable inside words, and the shortest way to these."
    );
}

#[test]
fn callbacks_that_a_library_keeps_lead_to_the_call_that_most_are_written_in() {
    let library = "function Subject(value) { var _this = this; _this.observers = []; }\n";
    for call in [
        "flags.subscribe((late) => 1);",
        "autorun((late) => 1);",
        "flags.pipe(f).subscribe({ next: (late) => 1 });",
        "flags.hooks({ after: { patch: [(late) => 1] } });",
        "flags.hooks({ after: [stamp] });\nconst stamp = async (late) => 1;",
        "flags.subscribe(stamp);\nfunction stamp(late) {}\nstamp();\nflags.off(stamp);",
    ] {
        let name = if call.contains("stamp") { "stamp" } else { "" };
        let source = format!(
            "const flags = new Subject();\nflags.subscribe((early) => 1);\n{call}\nflags.next(1);\n"
        );
        let snapshots = [0..100, 0..200].map(|entries| {
            let mut program = Program::new(&source);
            program
                .library("/node_modules/rx/subject.js", library)
                .variable("flags", 103, "Subject")
                .located_at("(value)")
                .property(103, "observers", HOLDER, "Array");
            for (nth, id) in ids(entries).enumerate() {
                program
                    .node(id, "object", ENTRY_BYTES, "Subscriber")
                    .element(HOLDER, id)
                    .closure(id + 2, name, if nth == 0 { "(early)" } else { "(late)" })
                    .edge(id, "property", "next", id + 2);
            }
            program.json()
        });
        let loaded = series(&snapshots);
        let findings = Findings::new(&loaded);
        let finding = &findings.leaks()[0].finding;
        assert_eq!(finding.location().short(), "a.js:3", "{call}");
        assert!(finding.words().fix.contains("Unsubscribe"));
        assert!(finding.words().evidence.contains("your call is at a.js:3"));
        assert_eq!(finding.related.len(), 2);
        assert_eq!(
            leaks(&snapshots, &["line", "added_at"]),
            json!([[1, "/app/a.js:3"]])
        );
    }
}
