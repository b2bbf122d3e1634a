//! Each rule on the smallest log that meets it, and on one that just misses.

use std::fmt::Write;

use crate::findings::{Finding, Findings};
use crate::source::Scope;
use crate::testing::load;

/// Writes a log of `/app.js`. Function `n` has the lines from `10 n`, so a line also says whose code ran.
struct LogWriter {
    text: String,
    maps: u32,
}

impl LogWriter {
    fn new() -> Self {
        let mut run = Self {
            text: "v8-version,13,6,0,0,0\n".to_owned(),
            maps: 0,
        };
        for n in 1..10 {
            let line = n * 10;
            let code = pc_at(line);
            writeln!(
                run.text,
                "code-creation,JS,9,1,{code:#x},16,f{n} /app.js:{line}:1,0x{n}0,~"
            )
            .unwrap();
        }
        run
    }

    fn record(&mut self, kind: &str, (from, to): (u32, u32), line: u32, reason_and_name: &str) {
        let pc = pc_at(line);
        writeln!(
            self.text,
            "map,{kind},1,{from:#x},{to:#x},{pc:#x},{line},5,{reason_and_name}"
        )
        .unwrap();
    }

    fn map(&mut self, details: &str) -> u32 {
        self.maps += 1;
        writeln!(
            self.text,
            "map-create,1,{0:#x}\nmap-details,1,{0:#x},Map\\n - type: {details}\\n",
            self.maps
        )
        .unwrap();
        self.maps
    }

    fn class(&mut self, name: &str) -> u32 {
        let map = self.map("JS_OBJECT_TYPE");
        self.record("InitialMap", (0, map), 10, &format!(",{name}"));
        map
    }

    fn add_as(&mut self, parent: u32, name: &str, representation: char, line: u32) -> u32 {
        let map = self.map(&format!(
            "JS_OBJECT_TYPE\\n\\n  [0]: #{name} (data field 0:{representation}\\x2C p: 0\\x2C attrs: [WEC]) @ Any"
        ));
        self.record("Transition", (parent, map), line, &format!(",{name}"));
        map
    }

    fn add(&mut self, parent: u32, name: &str, line: u32) -> u32 {
        self.add_as(parent, name, 's', line)
    }

    fn miss(&mut self, kind: &str, line: u32, states: &str, map: u32) {
        let pc = pc_at(line);
        writeln!(
            self.text,
            "{kind},{pc:#x},1,{line},5,{states},{map:#x},key,,"
        )
        .unwrap();
    }

    /// A site on each of the lines sees each of the maps.
    fn sites(&mut self, kind: &str, lines: &[u32], maps: &[u32]) {
        for &line in lines {
            self.miss(kind, line, "0,1", maps[0]);
            for &map in &maps[1..] {
                self.miss(kind, line, "1,P", map);
            }
        }
    }

    fn findings(&self) -> Vec<String> {
        let ranking = Findings::new(&load(&self.text))
            .ranking(Scope::All)
            .unwrap();
        let describe = |finding: &Finding| {
            format!(
                "{} {} {}",
                finding.kind.name(),
                finding.location.line().unwrap(),
                finding.subject
            )
        };
        ranking
            .findings
            .iter()
            .map(|ranked| describe(&ranked.finding))
            .collect()
    }
}

fn pc_at(line: u32) -> u32 {
    (line / 10) << 8
}

const NONE: [&str; 0] = [];

/// `stores` are the lines and states of the IC records of stores that add the property.
fn late_property(readers: &[u32], stores: &[(u32, &str)]) -> Vec<String> {
    let mut run = LogWriter::new();
    let root = run.class("User");
    let built = run.add(root, "id", 11);
    let flagged = run.add(built, "key", 21);
    for &(line, states) in stores {
        run.miss("StoreIC", line, states, built);
    }
    run.sites("LoadIC", readers, &[built, flagged]);
    run.findings()
}

const READERS: [u32; 5] = [31, 32, 33, 41, 42];
const COLD_STORE: (u32, &str) = (21, "X,X");

#[test]
fn a_late_property_needs_five_sites_in_two_functions_however_cold_its_store() {
    assert_eq!(
        late_property(&READERS, &[COLD_STORE]),
        ["late-property 21 User.key"]
    );
    assert_eq!(late_property(&READERS[1..], &[COLD_STORE]), NONE);
    assert_eq!(late_property(&[31, 32, 33, 34, 35], &[COLD_STORE]), NONE);
}

#[test]
fn a_warm_store_is_blamed_before_set_up_and_a_literal_is_no_store() {
    assert_eq!(
        late_property(&READERS, &[COLD_STORE, (51, "0,1")]),
        ["late-property 51 User.key"]
    );
    assert_eq!(late_property(&READERS, &[]), NONE);
}

#[test]
fn two_optional_properties_are_a_finding_and_one_is_not() {
    let mut run = LogWriter::new();
    let root = run.class("Order");
    let plain = run.add(root, "id", 11);
    let coupon = run.add(plain, "coupon", 12);
    let gift = run.add(plain, "gift", 13);
    let both = run.add(coupon, "gift", 13);
    run.sites("LoadIC", &[31], &[plain, coupon]);
    assert_eq!(run.findings(), NONE);
    run.sites("LoadIC", &[32], &[plain, coupon, gift, both]);
    assert_eq!(
        run.findings(),
        ["optional-property 12 Order {coupon, gift}"]
    );
}

#[test]
fn the_younger_of_two_orders_is_blamed() {
    let mut run = LogWriter::new();
    let root = run.class("Object");
    let x = run.add(root, "x", 11);
    let y = run.add(root, "y", 21);
    let shapes = [run.add(x, "y", 11), run.add(y, "x", 21)];
    run.sites("LoadIC", &[31], &shapes);
    assert_eq!(run.findings(), NONE);
    run.sites("LoadIC", &[32], &shapes);
    assert_eq!(run.findings(), ["property-order 21 x, y"]);
    let others = ["a", "b", "c", "d"].map(|name| run.add(root, name, 41));
    run.sites("LoadIC", &[31, 32], &others);
    assert_eq!(
        run.findings(),
        NONE,
        "one order would not help sites that see many other shapes"
    );
}

#[test]
fn copies_of_one_class_are_a_finding_and_subclasses_of_one_base_are_not() {
    let findings = |names: [&str; 5]| {
        let mut run = LogWriter::new();
        let roots = names.map(|name| {
            let map = run.map("JS_OBJECT_TYPE\\n - constructor: 0x1 <JSFunction f2 (sfi = 0x21)>");
            run.record("InitialMap", (0, map), 10, &format!(",{name}"));
            map
        });
        run.sites("LoadIC", &[31], &roots);
        run.findings()
    };
    assert_eq!(findings(["f2"; 5]), ["class-per-call 20 f2"]);
    assert_eq!(findings(["f3", "f4", "f5", "f6", "f7"]), NONE);
}

#[test]
fn a_hundred_keys_at_a_keyed_store_make_an_object_a_map() {
    let mut run = LogWriter::new();
    let root = run.class("Object");
    run.miss("KeyedStoreIC", 21, "1,N", root);
    for key in 0..99 {
        run.add(root, &format!("key{key}"), 21);
    }
    assert_eq!(run.findings(), NONE);
    run.add(root, "last", 21);
    assert_eq!(run.findings(), ["object-as-map 21 Object"]);
}

#[test]
fn normalizations_at_a_lost_position_join_their_placed_twin() {
    let mut run = LogWriter::new();
    let root = run.class("Ticket");
    let slow = run.map("JS_OBJECT_TYPE\\n - dictionary_map");
    run.record("Normalize", (root, slow), 21, "DeletingProperty,");
    for _ in 0..20 {
        run.record("NormalizeCached", (root, slow), 31, "NormalizeAsPrototype,");
    }
    assert_eq!(run.findings(), NONE);
    run.text += &format!("map,NormalizeCached,1,{root:#x},{slow:#x},0x200,1,1,DeletingProperty,\n")
        .repeat(9);
    assert_eq!(run.findings(), ["dictionary-mode 21 Ticket"]);
}

#[test]
fn a_field_that_changes_representation_after_use_is_a_finding() {
    let findings = |readers: &[u32]| {
        let mut run = LogWriter::new();
        let root = run.class("Average");
        let old = run.add(root, "mean", 11);
        run.sites("LoadIC", readers, &[old]);
        run.record("Deprecate", (old, 0), 21, ",");
        run.add_as(root, "mean", 'd', 21);
        run.sites("LoadIC", &[41, 42, 43], &[old]);
        run.findings()
    };
    assert_eq!(
        findings(&[31, 32, 33]),
        ["field-representation 21 Average.mean"]
    );
    assert_eq!(findings(&[31, 32]), NONE);
}

#[test]
fn the_store_that_changes_an_array_s_kind_is_blamed() {
    let mut run = LogWriter::new();
    let kinds = ["PACKED_SMI", "PACKED_DOUBLE", "PACKED"].map(|kind| {
        run.map(&format!(
            "JS_ARRAY_TYPE\\n - elements kind: {kind}_ELEMENTS"
        ))
    });
    run.sites("KeyedStoreIC", &[21], &[kinds[0], kinds[0]]);
    run.sites("KeyedLoadIC", &[31], &kinds[..2]);
    assert_eq!(run.findings(), NONE);
    run.sites("KeyedLoadIC", &[31], &kinds);
    assert_eq!(run.findings(), ["elements-kind 21 Array"]);
}

#[test]
fn a_deopt_loop_counts_code_objects_and_blames_the_map_change() {
    let findings = |recompiles: bool| {
        let mut run = LogWriter::new();
        let root = run.class("Channel");
        for round in 0..5 {
            if recompiles || round == 0 {
                run.text += "code-creation,JS,9,1,0x9000,16,f3 /app.js:30:1,0x30,*\n";
            }
            let map = run.map("JS_OBJECT_TYPE");
            run.text +=
                "code-deopt,1,16,0x9000,-1,0,dependency-change,</app.js:30:1>,code dependencies\n";
            run.record(
                "ReplaceDescriptors",
                (root, map),
                21,
                "CopyAddDescriptor,unit",
            );
        }
        run.findings()
    };
    assert_eq!(findings(true), ["deopt-loop 21 "]);
    assert_eq!(findings(false), NONE);
}
