use serde_json::json;

use super::*;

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
