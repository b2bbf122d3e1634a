use serde_json::{Value, json};

use crate::profile::Sample;
use crate::source::Scope;
use crate::testing::{columns_in_scope, load, report};

const COST: &[&str] = &["kind", "function", "line", "ticks", "exact"];

/// `main` starts at offset 0 and `read` at 44. Each line is 11 units long with its ending.
const APP: [&str; 7] = [
    "a=(b)=> { ",
    "  read(o);",
    "  copy(o);",
    "}         ",
    "r=(o)=> { ",
    "  o.a +   ",
    "  o.b }   ",
];
const READ: u64 = 0x1000;
const MAIN: u64 = 0x2000;
const MEGAMORPHIC_LOAD: u64 = 0x9000;
const ASSIGN: u64 = 0x9100;
/// The return addresses of the two calls in `main`.
const AFTER_READ: u64 = MAIN + 10;
const AFTER_COPY: u64 = MAIN + 20;

/// Both functions are optimized. From offset 30 on, `main` has line 2 of `/lib.js` inlined at its line 3.
fn log(records: &[String]) -> String {
    let head = format!(
        "v8-version,13,6,0,0,0\nprofiler,\"begin\",1000\n\
         code-creation,Builtin,2,0,{MEGAMORPHIC_LOAD:#x},64,LoadIC_Megamorphic\n\
         code-creation,Builtin,2,0,{ASSIGN:#x},64,ObjectAssign\n\
         script-source,1,/app.js,{}\nscript-source,2,/node_modules/lib.js,copy() {{\\n  assign() }}\n\
         code-creation,JS,9,1,0x500,64,copy /node_modules/lib.js:1:1,0xc0,~\n\
         code-creation,JS,13,1,{READ:#x},64,read /app.js:5:1,0xa0,*\n\
         code-source-info,{READ:#x},1,44,76,C0O44C8O59C16O70,,\n\
         code-creation,JS,13,1,{MAIN:#x},64,main /app.js:1:1,0xb0,*\n\
         code-source-info,{MAIN:#x},1,0,34,C0O13C10O24C30O11I0,F0O24,S0xc0\n",
        APP.join("\\n")
    );
    head + &records.concat()
}

fn ticks(count: usize, pc: u64, return_addresses: &[u64]) -> String {
    let stack: String = return_addresses
        .iter()
        .map(|address| format!(",{address:#x}"))
        .collect();
    format!("tick,{pc:#x},5,0,0x0,0{stack}\n").repeat(count)
}

fn megamorphic_load_on(line: u32) -> String {
    format!("LoadIC,{READ:#x},2,{line},5,P,N,0x0,a,,\n")
}

fn costs(records: &[String]) -> Value {
    report("costs", log(records), COST)
}

#[test]
fn a_return_address_belongs_to_the_call_before_it() {
    assert_eq!(
        costs(&[
            ticks(3, ASSIGN, &[AFTER_READ]),
            ticks(2, ASSIGN, &[AFTER_COPY])
        ]),
        json!([
            ["object-copy", "main", 2, 3, true],
            ["object-copy", "main", 3, 2, true]
        ])
    );
}

#[test]
fn inlined_code_pays_in_its_own_script_unless_that_is_out_of_scope() {
    let loaded = load(log(&[ticks(4, ASSIGN, &[MAIN + 40])]));
    let costs_in = |scope| {
        columns_in_scope(
            "costs",
            loaded.clone(),
            scope,
            &["kind", "function", "script", "line"],
        )
    };
    assert_eq!(
        costs_in(Scope::Deps),
        json!([["object-copy", "copy", "/node_modules/lib.js", 2]])
    );
    assert_eq!(
        costs_in(Scope::App),
        json!([["other", "main", "/app.js", 3]])
    );
}

#[test]
fn a_call_tree_can_have_the_inlined_functions() {
    let records = [
        ticks(1, MAIN + 30, &[]),
        ticks(1, ASSIGN, &[MAIN + 30]),
        ticks(1, READ + 4, &[MAIN + 31, MAIN + 12]),
    ];
    let loaded = load(log(&records));
    let file = &loaded.capture.files[0];
    let log = file.log.as_ref().unwrap();
    let profile = log.with_inlined_frames(file.profile.as_ref().unwrap());
    let stacks = &profile.stacks;
    let names = |sample: &Sample| {
        let callers = std::iter::successors(Some(sample.stack), |&stack| stacks.caller(stack));
        let names = callers.map(|stack| profile.functions[stacks.function(stack)].label());
        names.collect::<Vec<_>>().join(" < ")
    };
    assert_eq!(
        profile.samples.iter().map(names).collect::<Vec<_>>(),
        [
            "copy < main",
            "ObjectAssign < main",
            "read < copy < main < main"
        ]
    );
}

#[test]
fn the_overview_names_the_line_that_spends_its_time_in_a_library() {
    let records = [ticks(6, MAIN + 40, &[]), ticks(2, MAIN + 12, &[])];
    let rows = report("overview", log(&records), &["item", "at", "figure"]);
    let call = json!(["lib.js, called by main", "app.js:3", "75.0%"]);
    assert!(rows.as_array().unwrap().contains(&call), "{rows}");
}

#[test]
fn the_overview_names_an_inlined_function_and_the_line_that_has_most_of_its_time() {
    let records = [
        ticks(6, MAIN + 40, &[]),
        ticks(2, READ + 10, &[AFTER_READ]),
        ticks(2, READ + 20, &[AFTER_READ]),
    ];
    let rows = report("overview", log(&records), &["item", "at", "figure"]);
    let is_plain = |row: &&Value| row[0].as_str().unwrap().starts_with("plain");
    let plain: Vec<_> = rows.as_array().unwrap().iter().filter(is_plain).collect();
    assert_eq!(
        json!(plain),
        json!([
            ["plain JavaScript in copy", "lib.js:2", "(60.0%)"],
            ["plain JavaScript in read", "app.js:5", "40.0%"]
        ])
    );
}

#[test]
fn a_skipped_frame_is_found_again_and_its_megamorphic_sites_pay() {
    let skipping = || {
        vec![
            ticks(1, READ, &[AFTER_READ]),
            ticks(6, MEGAMORPHIC_LOAD, &[AFTER_READ]),
        ]
    };
    let with_sites = |lines: &[u32]| {
        [
            skipping(),
            lines
                .iter()
                .map(|&line| megamorphic_load_on(line))
                .collect(),
        ]
        .concat()
    };
    assert_eq!(
        costs(&with_sites(&[])),
        json!([["megamorphic", "read", 5, 6, false]])
    );
    assert_eq!(
        costs(&with_sites(&[7])),
        json!([["megamorphic", "read", 7, 6, true]])
    );
    assert_eq!(
        costs(&with_sites(&[6, 7])),
        json!([
            ["megamorphic", "read", 6, 3, false],
            ["megamorphic", "read", 7, 3, false]
        ])
    );
    assert_eq!(
        report("ics", log(&with_sites(&[7])), &["line", "cost_share"]),
        json!([[7, 0.857143]])
    );
}

#[test]
fn a_collection_belongs_to_no_line_and_plain_javascript_is_no_cost() {
    let records = [
        format!("tick,{ASSIGN:#x},5,0,0x0,1,{AFTER_COPY:#x}\n"),
        ticks(2, READ + 8, &[AFTER_READ]),
    ];
    assert_eq!(costs(&records), json!([]));
    assert_eq!(
        report(
            "hot-lines",
            log(&records),
            &["function", "line", "self_ticks"]
        ),
        json!([["read", 6, 2]])
    );
    assert_eq!(
        report("engine", log(&records), &["name", "group", "ticks"]),
        json!([["ObjectAssign", "gc", 1]])
    );
}

#[test]
fn text_that_does_not_fit_the_function_gives_no_line() {
    let shifted = log(&[ticks(2, ASSIGN, &[READ + 9])]).replace("a=(b)=> { ", "main() {");
    assert_eq!(
        report("costs", shifted, &["line", "exact"]),
        json!([[5, false]])
    );
}

#[test]
fn a_later_script_of_the_same_name_changes_no_line() {
    let replaced = "script-source,3,/app.js,// another script of that name\\nwith other lines in it\\nand more text\n".to_owned();
    assert_eq!(
        costs(&[ticks(2, ASSIGN, &[READ + 9]), replaced]),
        json!([["object-copy", "read", 6, 2, true]])
    );
}

#[test]
fn no_scope_loses_a_tick() {
    let loaded = load(log(&[
        ticks(3, ASSIGN, &[0x504, AFTER_COPY]),
        ticks(1, ASSIGN, &[]),
    ]));
    let own = columns_in_scope("ticks", loaded, Scope::App, &["function", "self_ticks"]);
    assert_eq!(own, json!([["main", 3], ["(out of scope)", 1]]));
}

#[test]
fn the_kind_of_a_line_follows_from_all_that_it_runs() {
    let kind_of = |names: &[&str]| {
        let records = (0..).zip(names).map(|(index, name)| {
            let start = 0xa000 + 0x100 * index;
            format!(
                "code-creation,CPP,0,0,{start:#x},64,{name}\n{}",
                ticks(1, start, &[AFTER_COPY])
            )
        });
        report("costs", log(&records.collect::<Vec<_>>()), &["kind"])[0][0].clone()
    };
    assert_eq!(
        kind_of(&["StringAdd", "String::WriteToFlat"]),
        "string-building"
    );
    assert_eq!(
        kind_of(&["StringAdd", "KeyedLoadIC", "StringTable::LookupString"]),
        "computed-key"
    );
    assert_eq!(
        kind_of(&[
            "StringHasher",
            "String::ComputeAndSetRawHash",
            "CreateDynamicFunction"
        ]),
        "eval"
    );
    assert_eq!(kind_of(&["StringToLowerCaseIntl"]), "other");
    assert_eq!(kind_of(&["node::EnvGetter", "getenv"]), "process-env");
    assert_eq!(
        kind_of(&["MathPow", "pow", "exp", "log", "JsonParser::Parse"]),
        "other"
    );
}

#[test]
fn a_run_that_mostly_logged_maps_says_so() {
    let logging = format!(
        "code-creation,CPP,0,0,0xa000,64,v8::internal::V8FileLogger::MapEvent\nmap-create,0,0x1\n{}",
        ticks(2, 0xa000, &[AFTER_COPY])
    );
    let warnings = |other_ticks| {
        report(
            "warnings",
            log(&[logging.clone(), ticks(other_ticks, READ, &[])]),
            &["cause"],
        )
        .to_string()
    };
    assert!(warnings(10).contains("--twice"));
    assert_eq!(warnings(30), "[]");
}

#[test]
fn a_second_run_is_advised_for_the_logging_of_inline_caches_but_not_for_that_of_code() {
    let log_in = |state: u8| {
        let writing = format!(
            "code-creation,CPP,0,0,0xa000,64,fwrite\ntick,0xa000,5,0,0x0,{state},{AFTER_COPY:#x}\n"
        );
        log(&[writing, ticks(1, MAIN + 12, &[]), megamorphic_load_on(6)])
    };
    let [running, compiling] = [0, 3].map(log_in);
    let warnings = |log: &str| report("warnings", log, &["cause"]).to_string();
    assert!(warnings(&running).contains("--twice"));
    assert_eq!(warnings(&compiling), "[]");
    let overview = report("overview", &running, &["item"]).to_string();
    assert!(overview.contains("record with no flags"), "{overview}");
    let overview = report("overview", &compiling, &["item"]).to_string();
    assert!(overview.contains("not counted"), "{overview}");
}

#[test]
fn a_cost_with_no_line_is_not_named_after_a_helper_of_v8() {
    let helper = "code-creation,CPP,0,0,0xb000,64,v8::internal::FillDigits32\n".to_owned();
    let overview = report(
        "overview",
        log(&[helper, ticks(2, 0xb000, &[0x504])]),
        &["item"],
    );
    assert_eq!(overview[2], json!(["various built-ins, somewhere in copy"]));
}

/// The test's own binary stands in for the runtime's.
#[cfg(target_os = "linux")]
#[test]
fn only_the_binary_that_ran_names_native_code() {
    let pc = ticks as fn(_, _, _) -> _ as usize as u64;
    let mappings = std::fs::read_to_string("/proc/self/maps").unwrap();
    let mut mappings = mappings.lines().map(|line| {
        let fields: Vec<_> = line.split([' ', '-']).collect();
        let offset = line.split(' ').nth(2).unwrap();
        [fields[0], fields[1], offset].map(|number| u64::from_str_radix(number, 16).unwrap())
    });
    let [start, end, offset] = mappings
        .find(|&[start, end, _]| (start..end).contains(&pc))
        .unwrap();
    let name_with = |path: &std::path::Path, end: u64, builtin: &str| {
        let library = format!(
            "shared-library,{},{:#x},{end:#x},0\n{builtin}",
            path.display(),
            start - offset
        );
        report(
            "ticks",
            log(&[library, ticks(1, pc, &[])]),
            &["kind", "function"],
        )[0]
        .to_string()
    };
    let own = std::env::current_exe().unwrap();
    assert_eq!(
        name_with(&own, end, ""),
        r#"["Native","v8scope::v8log::charges::tests::ticks"]"#
    );
    assert!(name_with(&own, end + (1 << 20), "").contains("Library"));
    let misplaced_builtin = format!("code-creation,Builtin,2,0,{:#x},1,Abort\n", pc + 1);
    assert!(name_with(&own, end, &misplaced_builtin).contains("Library"));
    assert!(name_with("/no/such/node".as_ref(), end, "").contains("Library"));
}

#[test]
fn native_code_and_patterns_stay_with_a_call_that_also_reaches_a_callback() {
    let patterns =
        "code-creation,RegExp,4,0,0xa000,64,a+\ncode-creation,CPP,0,0,0xb000,64,memcpy\n"
            .to_owned();
    let records = [
        patterns,
        ticks(1, READ, &[AFTER_READ]),
        ticks(2, 0xa000, &[AFTER_READ]),
        ticks(1, 0xb000, &[AFTER_READ]),
    ];
    assert_eq!(costs(&records), json!([["regexp", "main", 2, 3, true]]));
}

#[test]
fn a_pattern_s_time_is_in_the_overview_once_and_at_its_line() {
    let pattern = "code-creation,RegExp,4,0,0xa000,64,a+\n".to_owned();
    let records = [pattern, ticks(200, 0xa000, &[AFTER_READ])];
    let rows = report("overview", log(&records), &["item", "at"]);
    let mut rows = rows.as_array().unwrap().clone();
    rows.retain(|row| row[0].as_str().unwrap().contains("regular expression"));
    assert_eq!(rows.len(), 1, "{rows:?}");
    assert!(rows[0][1].as_str().unwrap().ends_with(":2"), "{rows:?}");
}

#[test]
fn a_library_function_that_is_inlined_in_evaluated_code_pays_for_itself() {
    let evaluated = "code-creation,JS,13,1,0x3000,64, :1:1,0xd0,*\ncode-source-info,0x3000,9,0,50,C0O11I0,F0O24,S0xc0\n".to_owned();
    assert_eq!(
        costs(&[evaluated, ticks(2, ASSIGN, &[0x3008, AFTER_COPY])]),
        json!([["object-copy", "copy", 2, 2, true]])
    );
}

#[test]
fn a_cost_of_no_known_kind_is_named_after_the_call_in_the_source() {
    let helper = "code-creation,CPP,0,0,0xb000,64,FillDigits32\n".to_owned();
    let overview = report(
        "overview",
        log(&[helper, ticks(2, 0xb000, &[AFTER_COPY])]),
        &["item"],
    );
    assert!(
        overview.to_string().contains("time inside copy()"),
        "{overview}"
    );
}

#[test]
fn a_site_does_not_pay_for_the_method_that_it_finds() {
    let records = [
        megamorphic_load_on(6),
        ticks(3, ASSIGN, &[READ + 9]),
        ticks(1, MEGAMORPHIC_LOAD, &[READ + 9]),
    ];
    assert_eq!(
        report("ics", log(&records), &["cost_share"]),
        json!([[0.25]])
    );
}

#[test]
fn an_event_that_maglev_logs_at_the_start_of_its_script_is_placed_by_its_pc() {
    let maglev = "code-creation,JS,12,1,0x3000,64,main /app.js:1:1,0xb0,+\n\
        code-source-info,0x3000,1,0,34,C0O13C10O24,,\n\
        LoadIC,0x3014,2,1,1,P,N,0x0,a,,\n";
    assert_eq!(
        report("ics", log(&[maglev.to_owned()]), &["line"]),
        json!([[3]])
    );
}

#[test]
fn native_code_in_a_log_that_lists_no_library_is_charged_to_its_line() {
    let log = log(&[ticks(3, 0x7777_0000, &[AFTER_READ])]);
    assert_eq!(report("costs", log, &["line", "ticks"]), json!([[2, 3]]));
}
