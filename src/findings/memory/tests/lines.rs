use serde_json::json;

use super::*;
use crate::findings::Findings;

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
    assert_eq!(finding.words().title, "notify() functions in watchers");
    assert_eq!(finding.related[0].location.short(), "a.js:2");
}
