use serde_json::json;

use super::*;
use crate::findings::Findings;
use crate::source::{Origin, Scope};
use crate::testing::columns_in_scope;

fn lines(source: &str) -> Value {
    leaks(
        &[0..50, 0..100].map(|entries| with_orders(source, entries)),
        &["line", "added_at"],
    )
}

#[test]
fn other_things_of_the_same_name_are_passed_over() {
    let source = "// let orders = old.orders;\nfunction f(orders) { orders.push(1); }\nconst orders = [];\nshop.orders.push(2);\norders.push(3);\n";
    assert_eq!(lines(source), json!([[3, "/app/a.js:5"]]));
}

#[test]
fn of_two_lines_that_add_neither_is_named_unless_one_makes_the_entries() {
    assert_eq!(
        lines("let orders = [];\norders.push(a);\norders.push(b);\n"),
        json!([[1, null]])
    );
    assert_eq!(
        lines("let orders = [];\norders.push(a);\norders.push(new Order());\n"),
        json!([[1, "/app/a.js:3"]])
    );
}

#[test]
fn removing_is_not_adding() {
    assert_eq!(
        lines("let orders = [];\norders.splice(0, 1);\norders = [...orders, a];\n"),
        json!([[1, "/app/a.js:3"]])
    );
}

#[test]
fn a_wrapper_of_the_same_name_does_not_hide_the_module_s_text() {
    let source = "const orders = [];\nfunction add(o) { orders.push(o); }";
    let snapshots = [0..50, 0..100].map(|entries| {
        let mut program = Program::new(source);
        program.variable("orders", HOLDER, "Array");
        fill(&mut program, HOLDER, entries);
        program
            .node(201, "code", 8, "")
            .node(203, "code", 8, "/app/a.js")
            .node(205, "string", 8, &format!("{source}\n"))
            .edge(201, "internal", "script", 203)
            .edge(203, "internal", "source", 205)
            .edge(207, "internal", "shared", 201)
            .closure(207, "add", "(o)");
        let wrapper = json!("export default require('/app/a.js');").to_string();
        program.json().replace(&json!(source).to_string(), &wrapper)
    });
    assert_eq!(
        leaks(&snapshots, &["line", "added_at"]),
        json!([[1, "/app/a.js:2"]])
    );
}

#[test]
fn a_cut_text_whose_file_is_missing_gives_the_script_and_no_line() {
    let cut = format!("{ORDERS:<1024}");
    let rows = leaks(
        &[0..50, 0..100].map(|entries| with_orders(&cut, entries)),
        &["script", "line", "added_at"],
    );
    assert_eq!(rows, json!([["/app/a.js", null, null]]));
}

#[test]
fn a_property_is_found_in_its_owner_s_class() {
    let source = "class Log { constructor() { this.items = []; } }\nclass Shop {\n  constructor(name) {\n    this.items = [];\n  }\n  add(order) { this.items.push(order); }\n}\nconst shop = new Shop();\n";
    let build = |program: &mut Program, entries| {
        program
            .variable("shop", 103, "Shop")
            .located_at("(name)")
            .property(103, "items", HOLDER, "Array");
        fill(program, HOLDER, entries);
    };
    assert_eq!(
        leaks_of(source, build, &["holder", "line", "added_at"]),
        json!([["shop.items", 4, "/app/a.js:6"]])
    );
}

/// `zero` is the class's only method that adds, but a helper beside the class adds too.
const HISTOGRAM: &str = "class Histogram {\n  constructor(name) { this.items = []; }\n  zero(labels) { this.items.push(0); }\n}\nfunction observe(value) { this.items.push(value); }\nclass Other { add() { this.items.push(1); } } const cart = { add: function () { this.items.push(2); } };\nconst latency = new Histogram();\n";

fn histogram(program: &mut Program, entries: Range<u64>) {
    program
        .variable("latency", 103, "Histogram")
        .located_at("(name)")
        .property(103, "items", HOLDER, "Array");
    fill(program, HOLDER, entries);
}

fn never_ran(program: &mut Program, name: &str, parameters: &str) {
    program
        .node(201, "code", 8, name)
        .node(203, "code", 8, "system / UncompiledDataWithoutPreparseData")
        .edge(201, "internal", "function_data", 203)
        .edge(201, "internal", "script", 9)
        .edge(207, "internal", "shared", 201)
        .closure(207, name, parameters);
}

#[test]
fn a_helper_beside_the_class_may_be_what_adds() {
    assert_eq!(
        leaks_of(HISTOGRAM, histogram, &["line", "added_at"]),
        json!([[2, null]])
    );
}

#[test]
fn a_function_that_never_ran_added_nothing() {
    let build = |program: &mut Program, entries| {
        histogram(program, entries);
        never_ran(program, "zero", "(labels)");
    };
    assert_eq!(
        leaks_of(HISTOGRAM, build, &["added_at"]),
        json!([["/app/a.js:5"]])
    );
}

#[test]
fn the_only_line_that_adds_is_in_doubt_if_its_function_is_idle() {
    let build = |program: &mut Program, entries| {
        program.variable("orders", HOLDER, "Array");
        fill(program, HOLDER, entries);
        never_ran(program, "take", "(order)");
    };
    let rows = leaks_of(ORDERS, build, &["added_at", "evidence"]);
    assert_eq!(rows[0][0], "/app/a.js:3");
    assert!(rows[0][1].as_str().unwrap().contains("has not run lately"));
}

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
    assert_eq!(finding.location.short(), "a.js:2");
    assert_eq!(finding.origin, Origin::App);
    let related = finding.related.iter().map(|line| line.location.short());
    assert_eq!(
        related.collect::<Vec<_>>(),
        ["a.js:1", "prom/histogram.js:3", "prom/histogram.js:2"]
    );
    let objects = finding.leak.as_ref().unwrap().objects.as_ref().unwrap();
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
        json!(["Order objects in prices.cache: 100 → 200", "a.js:2"])
    );
    assert_eq!(
        lead("f();\nconst prices = require('loader');\n"),
        json!([
            "1 holder in dependencies: +100.0 KiB in the last step; nothing else grows",
            ""
        ])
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
        (finding.location.short(), finding.evidence.clone())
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
    assert_eq!(two_calls("addBundle").0, "a.js:3");
    let (line, evidence) = two_calls("open");
    assert_eq!(line, "fuse/status.js:3");
    assert!(
        evidence.ends_with("see your a.js:2; see your a.js:3."),
        "{evidence}"
    );

    let (line, evidence) =
        row("const Fuse = require('fusebox');\nconst guard = (f) => new Fuse(f);\n");
    assert_eq!(line, "fuse/status.js:3");
    assert!(evidence.contains("--allocations"), "{evidence}");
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
        findings.leaks()[0].finding.explanation,
        "logger is a variable inside words, and the shortest way to these."
    );
}

/// The function that waits has its parameters at `start`.
fn with_local_array(source: &str, function: &str, start: &str) -> Value {
    let snapshots = [("timer", 0..50), ("socket", 0..100)].map(|(waker, entries)| {
        let mut program = Program::new(source);
        program
            .variable(waker, 103, "Generator")
            .closure(105, function, start)
            .edge(103, "internal", "function", 105)
            .node(107, "array", 16, "")
            .edge(103, "internal", "parameters_and_registers", 107)
            .node(HOLDER, "object", 16, "Array")
            .edge(107, "internal", "0", HOLDER);
        fill(&mut program, HOLDER, entries);
        program.json()
    });
    leaks(&snapshots, &["holder", "line", "added_at", "evidence"])
}

#[test]
fn a_waiting_call_keeps_its_path_whatever_wakes_it() {
    let path = |waker| {
        let mut program = Program::new("async function main() {}");
        program
            .variable(waker, 103, "Generator")
            .closure(105, "main", "() {")
            .edge(103, "internal", "function", 105)
            .node(107, "array", 16, "")
            .edge(103, "internal", "parameters_and_registers", 107);
        let loaded = series(&[program.json()]);
        let heap = loaded.series()[0].heap;
        heap.path_text(heap.graph.node_with_id(107).unwrap())
    };
    assert_eq!(
        ["timer", "socket"].map(path),
        ["main() › parameters_and_registers"; 2]
    );
}

#[test]
fn a_local_variable_of_an_async_function_is_named_after_that_and_found_by_its_class() {
    let source = "async function main() {\n  const seen = new Set();\n  const rows = [];\n  \
        for await (const row of all) {\n    seen.add(1);\n    rows.push(row);\n  }\n}\n";
    let rows = with_local_array(source, "main", "() {");
    assert_eq!(rows[0][0], "(Array in main)");
    assert_eq!(rows[0][1], 3);
    assert_eq!(rows[0][2], "/app/a.js:6");
    assert!(rows[0][3].to_string().contains("by the class alone"));
}

#[test]
fn a_module_that_awaits_has_local_variables_too() {
    let source = "const rows = [];\nfor await (const row of all) rows.push(row);\n";
    assert_eq!(with_local_array(source, "", "")[0][2], "/app/a.js:2");
    assert_eq!(with_local_array("// gone", "", "")[0][2], Value::Null);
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
        "flags.subscribe(stamp);\nfunction stamp(late) {}\nstamp();\nflags.unsubscribe(stamp);",
    ] {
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
                    .closure(id + 2, "stamp", if nth == 0 { "(early)" } else { "(late)" })
                    .edge(id, "property", "next", id + 2);
            }
            program.json()
        });
        let loaded = series(&snapshots);
        let findings = Findings::new(&loaded);
        let finding = &findings.leaks()[0].finding;
        assert_eq!(finding.location.short(), "a.js:3", "{call}");
        assert!(finding.fix.contains("Unsubscribe"));
        assert!(finding.evidence.contains("your call is at a.js:3"));
        assert_eq!(finding.related.len(), 1);
        assert_eq!(
            leaks(&snapshots, &["line", "added_at"]),
            json!([[1, "/app/a.js:3"]])
        );
    }
}

/// `lists` has an array under each of these keys.
fn lists(source: &str, keys: &[&str], columns: &[&str]) -> Value {
    let build = |program: &mut Program, entries: Range<u64>| {
        program.variable("lists", HOLDER, "Object");
        for (nth, key) in (0..).zip(keys) {
            let list = 103 + 2 * nth;
            program.property(HOLDER, key, list, "Array");
            fill(program, list, nth * 1000..nth * 1000 + entries.end);
        }
    };
    leaks_of(&format!("const lists = {{}};\n{source}"), build, columns)
}

#[test]
fn each_usual_way_to_add_under_a_key_is_found() {
    for source in [
        "f();\n(lists[key] ??= []).push(a);",
        "if (f())\n(lists[key] = lists[key] || []).push(a);",
        "if (!lists[key]) lists[key] = [];\nlists[key].push(a);",
        "lists[key] = lists[key] || [];\nlists[key]?.push(a);",
        "const list = lists[key] ??= [];\nlist.push(a);",
        "let list = lists[key]\nlist.push(a)",
        "lists[key] = lists[key].filter(isOpen);\nlists[key] = [...lists[key], a];",
        "const { open } = lists;\nopen.push(a);",
        "const { paid: open, open: list } = lists; open.push(a);\nlist.push(a);",
        "lists['other'].push(a);\nlists['open'].push(a);",
    ] {
        let rows = lists(source, &["open"], &["holder", "added_at"]);
        assert_eq!(rows, json!([["lists.open", "/app/a.js:3"]]), "{source}");
    }
}

#[test]
fn a_property_of_an_object_that_cannot_be_told_is_a_last_resort_and_in_doubt() {
    let row = |source| lists(source, &["open"], &["added_at", "evidence"])[0].clone();
    let by_name = row("this.open.push(a);\ngetLists().open.push(a);");
    assert_eq!(by_name[0], "/app/a.js:3");
    assert!(by_name[1].as_str().unwrap().contains("name alone"));

    let traced = row("lists.open.push(a);\ngetLists().open.push(a);");
    assert_eq!(traced[0], "/app/a.js:2");
    assert!(!traced[1].as_str().unwrap().contains("name alone"));
}

#[test]
fn what_is_made_from_a_holder_is_not_the_holder() {
    for source in [
        "const copy = lists[key].slice();\ncopy.push(a);",
        "sorted(lists[key] || []).push(a);",
        "let list = lists[key];\nlist = [...list, a];",
    ] {
        let rows = lists(source, &["open"], &["added_at", "evidence"]);
        assert_eq!(rows[0][0], Value::Null, "{source}");
        assert!(rows[0][1].as_str().unwrap().contains("no line that adds"));
    }
}

#[test]
fn holders_that_differ_in_a_key_are_one_row_and_fields_are_not() {
    let columns = ["holder", "counts", "bytes", "added_at"];
    assert_eq!(
        lists("lists[key].push(a);", &["open", "paid"], &columns),
        json!([["lists[*]", "100 → 200", 102_400, "/app/a.js:2"]])
    );
    let fields = "lists.open.push(a);\nlists.paid.push(a);\nshow(lists[key]);";
    assert_eq!(
        lists(fields, &["open", "paid"], &columns),
        json!([
            ["lists.open", "50 → 100", 51_200, "/app/a.js:2"],
            ["lists.paid", "50 → 100", 51_200, "/app/a.js:3"]
        ])
    );
}

#[test]
fn functions_that_pile_up_are_named_and_placed_where_no_line_adds() {
    let source = "const watchers = [];\nconst notify = (event) => 1;\nkeep(watchers, notify);\n";
    let snapshots = [0..1000, 0..2000].map(|entries| {
        let mut program = Program::new(source);
        program.variable("watchers", HOLDER, "Array");
        for id in ids(entries) {
            program.closure(id, "notify", "(event)").element(HOLDER, id);
        }
        program.json()
    });
    let findings = Findings::new(&series(&snapshots));
    let finding = &findings.leaks()[0].finding;
    assert_eq!(finding.title, "notify() functions in watchers");
    assert_eq!(finding.related[0].location.short(), "a.js:2");
}
