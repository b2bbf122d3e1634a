//! The tables of a log with maps, inline caches and deopts.
//!
//! In `maps.log`, `make` builds a `Point` as x, y and `flip` builds one as y, x. `read` sees both and is optimized.
//! `edit` deletes `x` twice, then stores a double in `y`, which deprecates 0xa2. Last, `read` is deoptimized.
//!
//! ```text
//! 0xa0 Point
//!   0xa1 +x
//!     0xa2 +y, deprecated
//!     0xa3 +y, a double
//!   0xb1 +y
//!     0xb2 +x
//!       0xc0 dictionary mode
//! ```

use crate::{assert_table, report};

#[test]
fn overview_starts_with_the_findings() {
    let overview = report("overview maps.log", &["at", "figure", "depth"]);
    let first_rows: Vec<_> = overview.lines().skip(1).take(2).collect();
    assert_eq!(first_rows, [",,0", "app.js:14,3 sites,1"]);

    let items = report("overview maps.log", &["item"]);
    assert_eq!(items.lines().nth(1), Some("Findings"));
}

/// The deprecated shape is left out of comparisons, so the two orders are no finding.
#[test]
fn findings_blame_the_store_that_changed_a_field() {
    let expected = r#"
        kind,script,line,column,function,subject,sites,score,tick_share,evidence,fix
        field-representation,/app.js,14,7,edit,Point.y,3,3.2,,3 sites had seen Point before `y` went from smi to double,"Start the field with a value of its final kind, such as NaN for a double."
    "#;
    assert_table("findings maps.log", expected);
}

#[test]
fn evidence_lists_the_lines_sites_and_maps_of_a_finding() {
    let expected = r#"
        evidence,script,line,column,depth
        2 lines,,,,0
        the line to edit,/app.js,14,7,1
        `y` starts as smi,/app.js,3,16,1
        3 sites,,,,0
        .x in read: polymorphic,/app.js,10,12,1
        .y in read: polymorphic,/app.js,10,18,1
        .y = in edit: monomorphic,/app.js,14,7,1
        1 map,,,,0
        "Point {x, y}",/app.js,3,16,1
    "#;
    assert_table("evidence maps.log --id 1", expected);
}

#[test]
fn summary_counts_a_log_s_records() {
    let expected = "
        metric,value,file
        maps,7,maps.log
        map_edges,7,maps.log
        root_maps,1,maps.log
        deprecated_maps,1,maps.log
        max_depth,3,maps.log
        ic_events,5,maps.log
        deopts,1,maps.log
        ticks,0,maps.log
        code_objects,5,maps.log
        scripts,1,maps.log
    ";
    assert_table("summary maps.log", expected);
}

#[test]
fn warnings_group_skipped_lines_by_cause() {
    let expected = r#"
        cause,count,first_lines,file
        "malformed record, skipped",2,"3, 5",damaged.log
        "not a V8 record (program output?), skipped",1,4,damaged.log
    "#;
    assert_table("warnings damaged.log", expected);
}

#[test]
fn maps_have_their_edge_and_their_place_in_the_tree() {
    let expected = "
        address,time_us,edge_type,name,reason,parent,depth,children,descendants,deprecated,instance_type,function,tier,script,line,column
        0xa0,1000,InitialMap,Point,,,0,2,6,false,JS_OBJECT_TYPE,make,interpreted,/app.js,2,13
        0xa1,1100,Transition,x,,0xa0,1,2,2,false,JS_OBJECT_TYPE,make,interpreted,/app.js,3,7
        0xa2,1200,Transition,y,,0xa1,2,0,0,true,JS_OBJECT_TYPE,make,interpreted,/app.js,3,16
        0xb1,2100,Transition,y,,0xa0,1,1,2,false,JS_OBJECT_TYPE,flip,interpreted,/app.js,7,7
        0xb2,2200,Transition,x,,0xb1,2,1,1,false,JS_OBJECT_TYPE,flip,interpreted,/app.js,7,16
        0xc0,4000,Normalize,,DeletingProperty,0xb2,3,0,0,false,JS_OBJECT_TYPE,edit,interpreted,/app.js,13,3
        0xa3,5000,Transition,y,,0xa1,2,0,0,false,JS_OBJECT_TYPE,edit,interpreted,/app.js,14,7
    ";
    assert_table("maps maps.log", expected);
}

#[test]
fn map_sources_tell_the_columns_of_a_line_apart() {
    let expected = "
        function,script,line,column,count
        make,/app.js,2,13,1
        make,/app.js,3,7,1
        make,/app.js,3,16,1
        flip,/app.js,7,7,1
        flip,/app.js,7,16,1
        edit,/app.js,13,3,1
        edit,/app.js,14,7,1
    ";
    assert_table("map-sources maps.log", expected);
}

#[test]
fn transitions_count_maps_by_added_property() {
    let expected = "
        name,count
        y,3
        x,2
    ";
    assert_table("transitions maps.log", expected);
}

#[test]
fn normalizations_count_cached_ones_too() {
    let expected = "
        reason,class,function,script,line,column,count
        DeletingProperty,Point,edit,/app.js,13,3,2
    ";
    assert_table("normalizations maps.log", expected);
}

#[test]
fn deprecations_name_the_field_and_its_change() {
    let expected = "
        class,field,reason,function,script,line,column,count
        Point,y,smi to double,edit,/app.js,14,7,1
    ";
    assert_table("deprecations maps.log", expected);
}

#[test]
fn map_types_count_maps_by_edge() {
    let expected = "
        edge_type,count
        Transition,5
        InitialMap,1
        Normalize,1
    ";
    assert_table("map-types maps.log", expected);
}

#[test]
fn map_depths_count_maps_by_ancestors() {
    let expected = "
        depth,count
        0,1
        1,2
        2,3
        3,1
    ";
    assert_table("map-depths maps.log", expected);
}

#[test]
fn map_fanout_counts_maps_by_children() {
    let expected = "
        children,count
        0,3
        1,2
        2,2
    ";
    assert_table("map-fanout maps.log", expected);
}

#[test]
fn timeline_keeps_empty_chunks_and_puts_the_last_map_in_the_last() {
    let expected = "
        chunk,start_us,count
        0,1000,3
        1,2000,2
        2,3000,0
        3,4000,2
    ";
    assert_table("timeline maps.log --chunks 4", expected);
}

#[test]
fn ics_put_the_worst_state_first() {
    let expected = "
        state,shapes,function,script,line,column,tick_share,events,kind,property,worst_state
        polymorphic,2,read,/app.js,10,12,,2,LoadIC,x,polymorphic
        polymorphic,2,read,/app.js,10,18,,2,LoadIC,y,polymorphic
        monomorphic,1,edit,/app.js,14,7,,1,StoreIC,y,monomorphic
    ";
    assert_table("ics maps.log", expected);
}

#[test]
fn deopts_name_the_function_and_tier_of_the_dropped_code() {
    let expected = "
        reason,faults,function,script,line,column,time_us,kind,tier,inlined_at
        wrong map,1,read,/app.js,10,12,5100,eager,TurboFan,
    ";
    assert_table("deopts maps.log", expected);
}

/// CSV puts a `'` before text that starts with `+`.
#[test]
fn source_marks_the_lines_that_have_events() {
    let expected = r#"
        line,column,marks,text
        1,1,   ,"function make(x, y) {"
        2,1,'+  ,  const p = new Point();
        3,1,'+  ,  p.x = x; p.y = y;
        4,1,   ,}
        5,1,   ,"function flip(x, y) {"
        6,1,   ,  const p = new Point();
        7,1,'+  ,  p.y = y; p.x = x;
        8,1,   ,}
        9,1,   ,function read(p) {
        10,1,DP ,  return p.x + p.y;
        11,1,   ,}
        12,1,   ,function edit(p) {
        13,1,'+  ,  delete p.x;
        14,1,!+ ,  p.y = 0.5;
        15,1,   ,}
    "#;
    assert_table("source maps.log", expected);
}

#[test]
fn scripts_count_what_happened_in_each() {
    let expected = "
        script,findings,deopts,mixed_sites,maps,functions
        /app.js,1,1,2,7,4
    ";
    assert_table("scripts maps.log", expected);
}
