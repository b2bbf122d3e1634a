use serde_json::json;

use super::*;
use crate::testing::report;

const KEYS: [&str; 5] = ["kind", "holder", "line", "added_at", "counts"];

/// The kind for an array whose entries `build` makes, given the first of their ids.
fn kind_of_entries(build: impl Fn(&mut Program, u64)) -> Value {
    let with_entries = |program: &mut Program, entries| {
        program.variable("orders", HOLDER, "Array");
        for id in ids(entries) {
            build(program, id);
            program.element(HOLDER, id);
        }
    };
    leaks_of(ORDERS, with_entries, &["kind"])[0][0].clone()
}

/// The variable holds the newest link, and each link the one before.
fn chain(program: &mut Program, variable: &str, entries: Range<u64>, link: [&str; 4]) {
    let [kind, class, edge_kind, edge_name] = link;
    let mut previous = None;
    for id in ids(entries) {
        program.node(id, kind, ENTRY_BYTES, class);
        if let Some(previous) = previous {
            program.edge(id, edge_kind, edge_name, previous);
        }
        previous = Some(id);
    }
    program.edge(Program::MODULE, "context", variable, previous.unwrap());
}

#[test]
fn listeners_are_named_by_their_event_and_placed_at_the_call_that_adds_them() {
    let source = "const bus = new Emitter();\nbus.on('close', () => {});\nbus.on('reload', (flags) => {});\n";
    let build = |program: &mut Program, entries| {
        program
            .variable("bus", 103, "Emitter")
            .property(103, "_events", 105, "Object")
            .property(105, "reload", HOLDER, "Array");
        for id in ids(entries) {
            program.closure(id, "", "(flags)").element(HOLDER, id);
            program.node(id + 2, "object", ENTRY_BYTES, "Scope").edge(
                id,
                "property",
                "scope",
                id + 2,
            );
        }
    };
    assert_eq!(
        leaks_of(source, build, &KEYS),
        json!([[
            "listeners",
            "bus._events.reload",
            1,
            "/app/a.js:3",
            "50 → 100"
        ]])
    );
}

#[test]
fn timers_are_grouped_by_their_callback() {
    let source = "function open() {\n  setInterval(function beat(now) {}, jitter());\n}\n";
    let build = |program: &mut Program, entries| {
        for id in ids(entries) {
            program.property(Program::GLOBAL, &format!("list{id}"), id + 4, "TimersList");
            program
                .node(id, "object", ENTRY_BYTES, "Timeout")
                .edge(id + 4, "property", "_idleNext", id)
                .edge(id, "property", "_idleNext", id + 4);
            program
                .closure(id + 2, "beat", "(now)")
                .edge(id, "property", "_onTimeout", id + 2);
        }
    };
    assert_eq!(
        leaks_of(source, build, &KEYS),
        json!([["timers", "setInterval(beat)", 2, "/app/a.js:2", "50 → 100"]])
    );
}

#[test]
fn a_chain_counts_at_its_head() {
    let source = "let head = null;\nfunction add() {\n  head = { next: head };\n}\n";
    let build = |program: &mut Program, entries| {
        chain(
            program,
            "head",
            entries,
            ["object", "Link", "property", "next"],
        )
    };
    assert_eq!(
        leaks_of(
            source,
            build,
            &["kind", "holder", "line", "added_at", "bytes"]
        ),
        json!([["chain", "head", 1, "/app/a.js:3", 51200]])
    );
}

#[test]
fn an_appended_string_counts_at_its_head_and_its_links_are_no_duplicates() {
    let source = "let log = '';\nlog += line;\n";
    let build = |program: &mut Program, entries: Range<u64>| {
        chain(
            program,
            "log",
            entries.clone(),
            ["concatenated string", "", "internal", "first"],
        );
        program
            .node(103, "string", 2000, &"x".repeat(1000))
            .edge(1001, "internal", "first", 103);
        for id in ids(entries) {
            program.edge(id, "internal", "second", 103);
        }
    };
    assert_eq!(
        leaks_of(source, build, &KEYS[..4]),
        json!([["appended-string", "log", 1, "/app/a.js:2"]])
    );
    let mut program = Program::new(source);
    build(&mut program, 0..50);
    assert_eq!(
        report("duplicate-strings", program.json(), &["count"]),
        json!([])
    );
}

#[test]
fn waiting_for_one_promise_again_and_again_is_found_at_the_race() {
    let source = "const closed = new Promise(f);\nPromise.race([work(), closed]);\n";
    let build = |program: &mut Program, entries| {
        program.variable("closed", HOLDER, "Promise");
        let mut previous = (HOLDER, "internal", "reactions_or_result");
        for id in ids(entries) {
            program
                .node(id, "hidden", ENTRY_BYTES, "system / PromiseReaction")
                .edge(previous.0, previous.1, previous.2, id);
            previous = (id, "internal", "1");
        }
    };
    assert_eq!(
        leaks_of(source, build, &KEYS[..4]),
        json!([["pending-promise", "closed", 1, "/app/a.js:2"]])
    );
}

#[test]
fn a_handler_that_piles_up_gives_the_line_that_waits() {
    let source = "const closed = new Promise(f);\nconst wait = (token) =>\n  token.then((reason) => abort(reason));\n";
    let build = |program: &mut Program, entries| {
        program.variable("closed", HOLDER, "Promise");
        let mut previous = (HOLDER, "reactions_or_result");
        for id in ids(entries) {
            program
                .node(id, "hidden", ENTRY_BYTES, "system / PromiseReaction")
                .edge(previous.0, "internal", previous.1, id);
            program
                .closure(id + 2, "", "(reason) =>")
                .edge(id, "internal", "2", id + 2);
            previous = (id, "1");
        }
    };
    assert_eq!(
        leaks_of(source, build, &KEYS[..4]),
        json!([["pending-promise", "closed", 1, "/app/a.js:3"]])
    );
}

#[test]
fn small_entries_that_keep_large_things_alive_say_how() {
    let slices = kind_of_entries(|program, id| {
        program
            .node(id, "sliced string", 32, "")
            .node(id + 2, "string", ENTRY_BYTES, "page")
            .edge(id, "internal", "parent", id + 2);
    });
    let views = kind_of_entries(|program, id| {
        program
            .node(id, "object", 32, "Buffer")
            .node(id + 2, "object", 32, "ArrayBuffer")
            .edge(id, "internal", "buffer", id + 2);
        program
            .node(id + 4, "native", 8 << 10, "system / JSArrayBufferData")
            .edge(id + 2, "internal", "backing_store", id + 4);
    });
    let errors = kind_of_entries(|program, id| {
        program
            .node(id, "object", 32, "Error")
            .property(id, "stack", id + 2, "Getter");
        program
            .node(id + 4, "array", ENTRY_BYTES, "")
            .edge(id, "property", "<symbol>", id + 4);
    });
    assert_eq!(
        [slices, views, errors],
        ["sliced-strings", "buffer-views", "error-stacks"]
    );
}

#[test]
fn the_property_that_has_the_slices_is_named() {
    let snapshots = [0..50, 0..100].map(|entries| {
        let mut program = Program::new(ORDERS);
        program.variable("orders", HOLDER, "Array");
        for id in ids(entries) {
            program
                .node(id, "object", 16, "Object")
                .element(HOLDER, id)
                .node(id + 2, "sliced string", 32, "")
                .edge(id, "property", "code", id + 2)
                .node(id + 4, "string", ENTRY_BYTES, "page")
                .edge(id + 2, "internal", "parent", id + 4);
        }
        program.json()
    });
    let rows = columns_of("overview", series(&snapshots), &["item"]);
    assert_eq!(
        rows[1][0],
        "long strings behind each .code in orders: 50 → 100"
    );
}

#[test]
fn modules_that_are_loaded_again_pile_up_in_their_parent() {
    let build = |program: &mut Program, entries| {
        program
            .property(Program::GLOBAL, "mainModule", 103, "Module")
            .property(103, "children", HOLDER, "Array");
        for id in ids(entries) {
            program
                .node(id, "object", ENTRY_BYTES, "Module")
                .element(HOLDER, id);
        }
    };
    assert_eq!(
        leaks_of(ORDERS, build, &["kind", "holder"]),
        json!([["modules", "module.children"]])
    );
}

#[test]
fn a_class_of_the_user_s_named_module_is_not_node_s() {
    let build = |program: &mut Program, entries| {
        program.variable("lessons", HOLDER, "Array");
        for id in ids(entries) {
            program
                .node(id, "object", ENTRY_BYTES, "Module")
                .located_at("class")
                .element(HOLDER, id);
        }
    };
    let source = "const lessons = [];\nclass Module {}\n";
    assert_eq!(
        leaks_of(source, build, &["kind", "holder"]),
        json!([["collection", "lessons"]])
    );
}

#[test]
fn a_weak_map_is_not_told_to_become_one() {
    let build = |program: &mut Program, entries| {
        program.variable("orders", HOLDER, "WeakMap");
        fill(program, HOLDER, entries);
    };
    assert!(
        leaks_of(ORDERS, build, &["fix"])[0][0]
            .as_str()
            .unwrap()
            .starts_with("Find what keeps the keys")
    );
}

#[test]
fn the_queue_of_a_stream_leads_to_the_line_that_writes() {
    let source = "const sink = open();\nfunction take(row) {\n  sink.write(row);\n}\n";
    let build = |program: &mut Program, entries| {
        program
            .variable("sink", HOLDER, "Writable")
            .property(HOLDER, "_writableState", 103, "WritableState")
            .property(103, "buffered", 105, "Array");
        fill(program, 105, entries);
    };
    assert_eq!(
        leaks_of(source, build, &["kind", "added_at"]),
        json!([["unread-stream", "/app/a.js:3"]])
    );
}

#[test]
fn the_process_keeps_the_names_of_its_many_properties() {
    let source = "process.on('SIGTERM', (signal) => {});\n";
    let build = |program: &mut Program, entries| {
        program
            .property(Program::GLOBAL, "process", 103, "process")
            .property(103, "_events", 105, "Object")
            .property(105, "SIGTERM", HOLDER, "Array");
        for number in 0..70 {
            program.property(103, &format!("p{number}"), 301 + 2 * number, "Object");
        }
        for id in ids(entries) {
            program.closure(id, "", "(signal)").element(HOLDER, id);
            program.node(id + 2, "object", ENTRY_BYTES, "Scope");
            program.edge(id, "property", "scope", id + 2);
        }
    };
    assert_eq!(
        leaks_of(source, build, &["kind", "holder", "added_at"]),
        json!([["listeners", "process._events.SIGTERM", "/app/a.js:1"]])
    );
}
