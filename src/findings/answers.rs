//! Checks the marked lines of the programs in `tests/answers`, whose README describes the marks.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::heap::tests::Program;
use crate::testing::{columns_of, load_files, report};

const FIRST_OWNER: u64 = 101;
const FIRST_PROTOTYPE: u64 = 201;
const FIRST_ENTRY: u64 = 1001;

struct Answer {
    name: String,
    text: String,
}

impl Answer {
    fn all_in(folder: &str) -> Vec<Self> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/answers")
            .join(folder);
        let read = |entry: fs::DirEntry| Self {
            name: format!("/app/{}", entry.file_name().display()),
            text: fs::read_to_string(entry.path())
                .unwrap()
                .replace("\r\n", "\n"),
        };
        let answers: Vec<_> = fs::read_dir(folder).unwrap().flatten().map(read).collect();
        assert!(!answers.is_empty());
        answers
    }

    fn header(&self, key: &str) -> Option<&str> {
        let start = format!("// {key}: ");
        self.text.lines().find_map(|line| line.strip_prefix(&start))
    }

    /// Each with its line.
    fn marks(&self) -> impl Iterator<Item = (&str, u32)> {
        let lines = self.text.lines().zip(1..);
        lines.filter_map(|(line, number)| Some((line.split_once("<- ")?.1, number)))
    }

    fn line_marked(&self, wanted: &str) -> Option<u32> {
        self.marks()
            .find(|&(mark, _)| mark == wanted)
            .map(|(_, line)| line)
    }

    fn snapshot(&self, entries: u64) -> String {
        let mut program = Program::named(&self.name, &self.text);
        let mut owner = None;
        for (step, id) in self
            .header("holder")
            .unwrap()
            .split(" . ")
            .zip((FIRST_OWNER..).step_by(2))
        {
            let (name, class) = step.trim_end_matches(')').split_once(" (").unwrap();
            match owner {
                None => program.variable(name, id, class),
                Some(owner) => program.property(owner, name, id, class),
            };
            self.link_classes(&mut program, id, class);
            owner = Some(id);
        }
        for id in (FIRST_ENTRY..).step_by(2).take(entries as usize) {
            program
                .node(id, "object", 1024, "Order")
                .element(owner.unwrap(), id);
        }
        program.json()
    }

    /// Gives the object a prototype for its class and for each base, as far as the program defines them.
    fn link_classes(&self, program: &mut Program, mut object: u64, class: &str) {
        let base_of = |class: &&str| {
            let (_, rest) = self.text.split_once(&format!("class {class} extends "))?;
            rest.split(' ').next()
        };
        let first_id = FIRST_PROTOTYPE + (object - FIRST_OWNER) * 20;
        for (class, id) in std::iter::successors(Some(class), base_of).zip((first_id..).step_by(4))
        {
            let definition = format!("class {class} ");
            if self.text.contains(&definition) {
                program.property(object, "__proto__", id, class);
                program.closure(id + 2, class, &definition).edge(
                    id,
                    "property",
                    "constructor",
                    id + 2,
                );
                object = id;
            }
        }
    }

    /// Its one function is the whole script, whose optimized code calls the built-in.
    fn log(&self) -> String {
        let (builtin, code) = self.header("ticks").unwrap().split_once(" at ").unwrap();
        let body = self.text.find('\n').unwrap();
        let offset = body + self.text[body..].find(code).unwrap();
        let source = self.text.replace(',', r"\x2C").replace('\n', r"\n");
        let Self { name, text } = self;
        format!(
            "v8-version,13,6,0,0,0\nprofiler,\"begin\",1000\n\
             code-creation,Builtin,2,0,0x9000,64,{builtin}\n\
             script-source,1,{name},{source}\n\
             code-creation,JS,13,1,0x1000,64,hot {name}:1:1,0xa0,*\n\
             code-source-info,0x1000,1,0,{},C0O{offset},,\n\
             tick,0x9000,5,0,0x0,0,0x1008\n",
            text.len()
        )
    }
}

#[test]
fn each_leak_has_its_marked_lines() {
    for answer in Answer::all_in("leaks") {
        let [first, second] = [50, 100].map(|entries| answer.snapshot(entries));
        let loaded = load_files(
            &[("1.heapsnapshot", &first), ("2.heapsnapshot", &second)],
            &[],
        );
        let rows = columns_of("leaks", loaded, &["line", "added_at", "evidence"]);
        let added_at = answer
            .line_marked("adds")
            .map(|line| format!("{}:{line}", answer.name));
        let expected = json!([answer.line_marked("declared"), added_at]);
        assert_eq!(json!([rows[0][0], rows[0][1]]), expected, "{}", answer.name);
        let evidence = rows[0][2].as_str().unwrap();
        assert!(
            evidence.contains(answer.header("says").unwrap_or("")),
            "{evidence}"
        );
    }
}

#[test]
fn each_cost_has_its_marked_line_and_kind() {
    for answer in Answer::all_in("costs") {
        let expected: Value = answer
            .marks()
            .map(|(kind, line)| json!([kind, line]))
            .collect();
        assert_eq!(
            report("costs", answer.log(), &["kind", "line"]),
            expected,
            "{}",
            answer.name
        );
    }
}
