use std::borrow::Cow;
use std::sync::Arc;

use crate::base::Id;
use crate::load::File;
use crate::profile::{Sample, VmState};
use crate::testing::load;
use crate::v8log::{IcState, Log, MapId, MapSet, Tier};

fn file_of(version: &str, records: &str) -> Arc<File> {
    load(format!("v8-version,{version},0,0,0\n{records}"))
        .capture
        .files[0]
        .clone()
}

fn log_of(version: &str, records: &str) -> Arc<Log> {
    file_of(version, records).log.clone().unwrap()
}

fn warnings_of(text: &str) -> Vec<(Cow<'static, str>, Vec<u64>)> {
    load(text).capture.files[0]
        .warnings()
        .iter()
        .map(|warning| (warning.cause.clone(), warning.first_lines.clone()))
        .collect()
}

fn parents(log: &Log) -> Vec<Option<usize>> {
    log.maps
        .ids()
        .map(|map| log.maps.parent(map).map(Id::index))
        .collect()
}

/// The function and the script of each map's edge.
fn makers(log: &Log) -> Vec<(Option<&str>, Option<&str>)> {
    let frames = log.maps.ids().filter_map(|map| log.frame_of_map(map));
    frames
        .map(|frame| (log.function_name_in(frame), frame.logged.script_name()))
        .collect()
}

#[test]
fn a_reused_address_starts_a_new_map() {
    let log = log_of(
        "13,6",
        "map-create,1,0x10\nmap-create,2,0x10\nmap-create,3,0x20\nmap,Transition,4,0x10,0x20,0x0,-1,-1,,a\n",
    );
    assert_eq!(parents(&log), [None, None, Some(1)]);
}

#[test]
fn a_moved_map_keeps_its_identity_and_first_address() {
    let log = log_of(
        "13,6",
        "map-create,1,0x10\nmap-move,2,0x10,0x90\nmap-create,3,0x20\nmap,Transition,4,0x000000000090,0x20,0x0,-1,-1,,a\n",
    );
    assert_eq!(parents(&log), vec![None, Some(0)]);
    assert_eq!(log.maps.address(MapId::at(0)), 0x10);
}

#[test]
fn the_first_edge_wins_and_none_closes_a_cycle() {
    let edges = "map,Transition,1,0x1,0x2,0x0,-1,-1,,a\nmap,Normalize,2,0x3,0x2,0x0,-1,-1,X,\nmap,SlowToFast,3,0x2,0x1,0x0,-1,-1,,\n";
    let log = log_of("8,4", edges);
    assert_eq!(parents(&log), vec![None, Some(0), None]);
    assert_eq!(log.normalizations.len(), 1);
}

#[test]
fn cached_normalizations_and_inline_caches_start_no_map() {
    let log = log_of(
        "13,6",
        "map,NormalizeCached,1,0x1,0x2,0x0,-1,-1,DeletingProperty,\nLoadIC,0x0,2,1,1,0,1,0x3,a,,\n",
    );
    assert_eq!(log.maps.len(), 0);
    assert_eq!(log.normalizations.len(), 1);
    assert_eq!(log.sites.misses.len(), 1);
}

#[test]
fn the_last_details_give_the_instance_type_unless_it_has_no_name() {
    let details = |address, name| {
        format!("map-details,1,{address},Map=0x1\\n - type: {name}\\n - instance size: 8\\n\n")
    };
    let log = log_of(
        "14,9",
        &[
            details("0x1", "OLD_TYPE"),
            details("0x1", "JS_OBJECT_TYPE"),
            details("0x2", "[api object] 0"),
        ]
        .concat(),
    );
    let types: Vec<_> = log
        .maps
        .ids()
        .map(|map| log.maps.instance_type(map).map(|name| &log.strings[name]))
        .collect();
    assert_eq!(types, [Some("JS_OBJECT_TYPE"), None]);
}

#[test]
fn an_event_belongs_to_the_code_that_is_live_at_that_point() {
    let log = log_of(
        "13,6",
        "code-creation,JS,9,1,0x100,32,first /a.js:1:1,0x1,~\n\
         code-move,0x100,0x200\n\
         map,InitialMap,2,0x0,0x1,0x110,1,2,,A\n\
         map,InitialMap,3,0x0,0x2,0x210,1,2,,B\n\
         code-creation,JS,9,4,0x218,32,second /b.js:1:1,0x2,o+'\n\
         map,InitialMap,5,0x0,0x3,0x210,1,2,,C\n\
         map,InitialMap,6,0x0,0x4,0x220,1,2,,D\n",
    );
    assert_eq!(
        makers(&log),
        [
            (None, None),
            (Some("first"), Some("/a.js")),
            (None, None),
            (Some("second"), Some("/b.js"))
        ]
    );
    assert_eq!(log.code.last().unwrap().tier, Some(Tier::Maglev));
}

#[test]
fn a_function_s_name_may_hold_raw_commas_spaces_and_line_feeds() {
    let log = log_of(
        "13,6",
        "code-creation,JS,9,1,0x100,8,a, b\\x41\nc d /my dir/x\\x2Cy.js:3:4,0x1,~\n\
         map,InitialMap,2,0x0,0x1,0x100,1,2,,A\n\
         script-source,7,/my dir/x\\x2Cy.js,let a\n",
    );
    assert_eq!(
        makers(&log),
        [(Some("a, b\\x41\nc d"), Some("/my dir/x,y.js"))]
    );
}

#[test]
fn old_logs_quote_names_and_give_inline_caches_no_time() {
    let log = log_of(
        "6,2",
        "code-creation,LazyCompile,18,-1,0x100,8,\"get a, b /a.js:3:4\",0x1,~\nKeyedLoadIC,0x100,7,9,1,P,0x0,x\\,y,,\"a, b\"\n",
    );
    let miss = log.sites.misses[0];
    let frame = log.frame_of_site(miss.site);
    assert_eq!(&log.strings[miss.key], "x,y");
    assert_eq!(miss.new_state, IcState::Polymorphic);
    assert_eq!(log.function_name_in(frame), Some("get a, b"));
    assert_eq!(frame.location().full(), "/a.js:7:9".to_owned());
}

#[test]
fn a_map_knows_each_site_whose_feedback_holds_it() {
    let log = log_of(
        "13,6",
        "code-creation,JS,9,1,0x100,8,f /a.js:1:1,0x1,~\nmap-create,1,0x8\nmap-create,1,0x10\n\
         LoadIC,0x100,2,3,1,0,1,0x8,x,,\nLoadIC,0x100,3,4,1,X,X,0x8,x,,\nLoadIC,0x100,4,5,1,P,N,0x8,x,,\n\
         LoadIC,0x100,5,5,1,0,1,0x8,x,,\n",
    );
    let states = |map| -> Vec<_> {
        let sites = log.sites_that_saw(map).into_iter();
        sites.map(|site| log.sites.worst_state(site)).collect()
    };
    let seen: Vec<_> = log.maps.ids().map(states).collect();
    assert_eq!(
        seen,
        [vec![IcState::Monomorphic, IcState::Megamorphic], vec![]]
    );
}

#[test]
fn a_set_holds_its_maps_in_order_of_creation_whatever_tier_made_them() {
    let log = log_of(
        "13,6",
        "code-creation,JS,9,1,0x100,8,f /a.js:1:1,0x1,~\ncode-creation,JS,9,1,0x200,8,f /a.js:1:1,0x1,*\n\
         map-create,1,0x8\nmap-create,2,0x10\nmap-create,3,0x18\nmap-create,4,0x20\n\
         map,Transition,2,0x8,0x10,0x100,2,3,,x\nmap,Transition,3,0x8,0x18,0x200,2,3,,y\n\
         map,Transition,4,0x18,0x20,0x100,2,3,,x\n",
    );
    let members =
        |set: MapSet| -> Vec<_> { set.members(&log).into_iter().map(Id::index).collect() };
    let place_of = |map| MapSet::MadeAt(log.location_of_map(MapId::at(map)));
    assert_eq!(members(place_of(0)), [0]);
    assert_eq!(members(place_of(1)), [1, 2, 3]);
    let x = log.strings.find(b"x").unwrap();
    assert_eq!(members(MapSet::Adding(x)), [1, 3]);
}

#[test]
fn tiers_share_a_site() {
    let log = log_of(
        "13,6",
        "code-creation,JS,9,1,0x100,8,f /a.js:1:1,0x1,~\ncode-creation,JS,9,1,0x200,8,f /a.js:1:1,0x1,*\n\
         LoadIC,0x100,2,5,6,0,1,0x0,a,,\nLoadIC,0x200,3,5,6,1,N,0x0,a,,\nStoreIC,0x200,4,5,6,0,1,0x0,a,,\n",
    );
    assert_eq!(
        log.sites
            .misses
            .iter()
            .map(|miss| miss.site.index())
            .collect::<Vec<_>>(),
        [0, 0, 1]
    );
}

#[test]
fn a_deopt_lists_its_frames_innermost_first() {
    let log = log_of(
        "13,6",
        "code-deopt,5,64,0x1,0,9,deopt-eager,<http://h:80/caf\\xc3\\xa9.js:2:3> inlined at </b.js:4:5>,wrong map\n",
    );
    let deopt = log.deopts.first().unwrap();
    let stack: Vec<_> = deopt.stack.iter().map(|location| location.full()).collect();
    assert_eq!(deopt.kind.name(), "eager");
    assert_eq!(stack, ["http://h:80/café.js:2:3", "/b.js:4:5"]);
}

#[test]
fn a_tick_in_a_bytecode_handler_belongs_to_the_interpreted_function() {
    let file = file_of(
        "13,6",
        "shared-library,/usr/bin/node,0x1000,0x2000,0\n\
         code-creation,BytecodeHandler,0,1,0x1100,16,Add\ncode-creation,JS,9,1,0x100,16,f /a.js:1:1,0x1,~\n\
         tick,0x1104,2,0,0x0,0,overflow,0x104\ntick,0x1800,3,0,0x0,1,0x104\ntick,0x104,4,1,0x1800,6\n",
    );
    let profile = file.profile.as_ref().unwrap();
    let names = |sample: &Sample| {
        std::iter::successors(Some(sample.stack), |&stack| profile.stacks.caller(stack))
            .map(|stack| profile.functions[profile.stacks.function(stack)].label())
            .collect::<Vec<_>>()
    };
    let stacks: Vec<_> = profile.samples.iter().map(names).collect();
    assert_eq!(stacks, [vec!["f"], vec!["node", "f"], vec!["node"]]);
    let states: Vec<_> = profile.samples.iter().map(|sample| sample.state).collect();
    assert_eq!(
        states,
        [VmState::JavaScript, VmState::Gc, VmState::External]
    );
}

#[test]
fn an_end_closes_the_latest_timer_of_its_name() {
    let log = log_of(
        "13,6",
        "timer-event-start,A,1\ntimer-event-start,A,3\ntimer-event-end,B,4\ntimer-event-end,A,7\ntimer-event-end,A,9\n",
    );
    assert_eq!(
        log.timers
            .iter()
            .map(|timer| timer.duration)
            .collect::<Vec<_>>(),
        [4, 8]
    );
}

#[test]
fn bad_records_are_counted_by_cause_and_line() {
    let text = "v8-version,13,6,0,0,0\nmap-create,x,0x1\nhello\nmap-create,1,0x1map-create,2,0x2\ncode-creation,JS,9,1,0x1,8,cut\nmap-create,3,0x3\nmap-create,4,0x4";
    assert_eq!(
        warnings_of(text),
        [
            (super::MALFORMED.into(), vec![2, 4, 5]),
            (super::UNKNOWN.into(), vec![3]),
            (super::CUT.into(), vec![7])
        ]
    );
    assert_eq!(
        load(text).capture.files[0].log.as_ref().unwrap().maps.len(),
        1
    );
}

#[test]
fn logs_that_isolates_shared_are_called_out() {
    let text = "v8-version,13,6,0,0,0\n\0\0map-create,1,0x1\nv8-version,13,6,0,0,0\n";
    assert_eq!(
        warnings_of(text),
        [
            (super::OVERWRITTEN.into(), vec![2]),
            (super::SEVERAL_ISOLATES.into(), vec![3])
        ]
    );
}

#[test]
fn traced_deopts_are_read_in_both_forms_and_have_no_time() {
    let text = "listening\n\
        [bailout (kind: deopt-eager, reason: wrong map): begin. deoptimizing 0x1 <JSFunction add (sfi = 0x2)>, 0x3 <Code MAGLEV>, opt id 2]\n\
        [deoptimizing (DEOPT soft): begin 0x1 <JSFunction (sfi = 0x2)> (opt #0) @1]\n    ;;; deoptimize at </a.js:4:9>, not a Smi\n";
    let keys = ["function", "kind", "reason", "tier", "line", "time_us"];
    let expected = serde_json::json!([
        ["add", "eager", "wrong map", "Maglev", null, null],
        ["(anonymous)", "soft", "not a Smi", "TurboFan", 4, null]
    ]);
    assert_eq!(crate::testing::report("deopts", text, &keys), expected);
}
