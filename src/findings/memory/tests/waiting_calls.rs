use super::*;

const LOCALS: u64 = 107;

/// The variable `waker` leads to a call of the function, which has its parameters at `start`.
fn waiting(source: &str, waker: &str, function: &str, start: &str) -> Program {
    let mut program = Program::new(source);
    program
        .variable(waker, 103, "Generator")
        .closure(105, function, start)
        .edge(103, "internal", "function", 105)
        .node(LOCALS, "array", 16, "")
        .edge(103, "internal", "parameters_and_registers", LOCALS);
    program
}

fn with_local_array(source: &str, function: &str, start: &str) -> Value {
    let snapshots = [("timer", 0..50), ("socket", 0..100)].map(|(waker, entries)| {
        let mut program = waiting(source, waker, function, start);
        program
            .node(HOLDER, "object", 16, "Array")
            .edge(LOCALS, "internal", "0", HOLDER);
        fill(&mut program, HOLDER, entries);
        program.json()
    });
    leaks(&snapshots, &["holder", "line", "added_at", "evidence"])
}

#[test]
fn a_waiting_call_keeps_its_path_whatever_wakes_it() {
    let path = |waker| {
        let program = waiting("async function main() {}", waker, "main", "() {");
        let loaded = series(&[program.json()]);
        let heap = loaded.series()[0].heap;
        heap.path_text(heap.graph.node_with_id(LOCALS).unwrap())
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
