//! The tables of heap snapshots.
//!
//! `after.heapsnapshot` holds these objects, each with its id and size. `login` allocated @23 and @25.
//!
//! ```text
//! global @3, 10 B
//!   cache: Cache @5, 20 B
//!     first: Session @7, 30 B
//!       user: "ada" @9, 16 B
//!     second: Session @23, 30 B
//!       user: "ada" @25, 16 B
//!   list: Array @11, 12 B
//!     elements: @13, 40 B, which count with the array as its only holder
//!       [0]: @7
//!   panel: <div> @15, 100 B, detached
//!     map: @19
//!   code: login @17, 64 B
//!   map: system / Map @19, 2 B
//! ```
//!
//! `before.heapsnapshot` lacks @23 and @25. It has a `Timer` of 8 B, and its `<div>` is not detached.

use crate::assert_table;

#[test]
fn summary_counts_a_snapshot_s_nodes_and_bytes() {
    let expected = "
        metric,value,file
        nodes,12,after.heapsnapshot
        edges,13,after.heapsnapshot
        unreachable_nodes,0,after.heapsnapshot
        detached_nodes,1,after.heapsnapshot
        total_bytes,340,after.heapsnapshot
        native_bytes,100,after.heapsnapshot
        typed_array_bytes,0,after.heapsnapshot
        code_bytes,64,after.heapsnapshot
        string_bytes,32,after.heapsnapshot
        js_array_bytes,52,after.heapsnapshot
        system_bytes,2,after.heapsnapshot
    ";
    assert_table("summary after.heapsnapshot", expected);
}

#[test]
fn classes_add_up_their_objects() {
    let expected = "
        name,count,self_bytes,retained_bytes,distance,script,line,column
        global,1,10,340,1,,,
        Detached <div>,1,100,100,2,,,
        Session,2,60,92,3,,,
        Cache,1,20,66,2,,,
        (compiled code),1,64,64,2,,,
        Array,1,52,52,2,,,
        (string),2,32,32,4,,,
        (system),1,2,2,2,,,
    ";
    assert_table("classes after.heapsnapshot", expected);
}

#[test]
fn classes_with_a_baseline_list_what_was_added_and_removed() {
    let expected = "
        name,added,removed,added_bytes,removed_bytes,bytes_delta
        Detached <div>,1,0,100,0,100
        Session,1,0,30,0,30
        (string),1,0,16,0,16
        Timer,0,1,0,8,-8
        <div>,0,1,0,100,-100
    ";
    assert_table(
        "classes after.heapsnapshot --baseline before.heapsnapshot",
        expected,
    );
}

#[test]
fn class_totals_ignore_the_baseline() {
    let expected = "
        name,count,self_bytes,retained_bytes,distance,script,line,column
        global,1,10,340,1,,,
        Detached <div>,1,100,100,2,,,
        Session,2,60,92,3,,,
        Cache,1,20,66,2,,,
        (compiled code),1,64,64,2,,,
        Array,1,52,52,2,,,
        (string),2,32,32,4,,,
        (system),1,2,2,2,,,
    ";
    assert_table(
        "class-totals after.heapsnapshot --baseline before.heapsnapshot",
        expected,
    );
}

#[test]
fn growth_goes_to_the_old_object_that_holds_the_new_ones() {
    let expected = "
        id,class,added,added_bytes,path
        5,Cache,2,46,global.cache
    ";
    assert_table(
        "growth after.heapsnapshot --baseline before.heapsnapshot",
        expected,
    );
}

#[test]
fn dominators_put_a_shared_object_under_what_dominates_both_holders() {
    let expected = r#"
        name,retained_bytes,self_bytes,id,depth
        global,340,10,3,0
        panel: Detached <div>,100,100,15,1
        cache: Cache,66,20,5,1
        second: Session,46,30,23,2
        "user: ""ada""",16,16,25,3
        code: login,64,64,17,1
        list: Array,52,52,11,1
        elements: (object elements),0,0,13,2
        Session,46,30,7,1
        "user: ""ada""",16,16,9,2
        map: system / Map,2,2,19,1
    "#;
    assert_table("dominators after.heapsnapshot", expected);
}

#[test]
fn containment_lists_what_the_root_refers_to() {
    let expected = "
        id,type,class,self_bytes,retained_bytes,distance,dominator_id,name
        3,object,global,10,340,1,1,global
    ";
    assert_table("containment after.heapsnapshot", expected);
}

#[test]
fn objects_have_their_sizes_distance_and_dominator() {
    let expected = "
        id,type,class,self_bytes,retained_bytes,distance,dominator_id,name
        1,synthetic,(synthetic),0,340,,,
        3,object,global,10,340,1,1,global
        15,native,Detached <div>,100,100,2,3,Detached <div>
        5,object,Cache,20,66,2,3,Cache
        17,code,(compiled code),64,64,2,3,login
        11,object,Array,52,52,2,3,Array
        7,object,Session,30,46,3,3,Session
        23,object,Session,30,46,3,5,Session
        9,string,(string),16,16,4,7,ada
        25,string,(string),16,16,4,23,ada
        19,hidden,(system),2,2,2,3,system / Map
        13,array,(array),0,0,3,11,(object elements)
    ";
    assert_table("objects after.heapsnapshot", expected);
}

#[test]
fn duplicate_strings_waste_all_copies_but_one() {
    let expected = "
        count,self_bytes,wasted_bytes,text
        2,32,16,ada
    ";
    assert_table("duplicate-strings after.heapsnapshot", expected);
}

#[test]
fn allocations_give_live_bytes_to_the_allocating_function() {
    let expected = "
        function,live_count,live_bytes,script,line,column
        login,2,46,/app.js,4,15
    ";
    assert_table("allocations after.heapsnapshot", expected);
}

#[test]
fn detached_lists_the_nodes_that_left_their_document() {
    let expected = "
        id,type,class,self_bytes,retained_bytes,distance,dominator_id,name
        15,native,Detached <div>,100,100,2,3,Detached <div>
    ";
    assert_table("detached after.heapsnapshot", expected);
}

#[test]
fn statistics_share_out_all_bytes_by_kind() {
    let expected = "
        kind,bytes,share
        other native,100,0.294118
        other objects,90,0.264706
        code,64,0.188235
        JS arrays,52,0.152941
        strings,32,0.094118
        system,2,0.005882
        typed arrays,0,0
    ";
    assert_table("statistics after.heapsnapshot", expected);
}

#[test]
fn node_types_count_nodes_and_bytes() {
    let expected = "
        type,count,self_bytes
        object,5,142
        native,1,100
        code,1,64
        string,2,32
        hidden,1,2
        synthetic,1,0
        array,1,0
    ";
    assert_table("node-types after.heapsnapshot", expected);
}

#[test]
fn node_types_with_a_baseline_list_only_those_that_changed() {
    let expected = "
        type,count,count_delta,self_bytes,self_bytes_delta,change
        object,5,0,142,22,changed
        string,2,1,32,16,changed
    ";
    assert_table(
        "node-types after.heapsnapshot --baseline before.heapsnapshot",
        expected,
    );
}

#[test]
fn retainers_put_the_nearest_to_a_root_first() {
    let expected = "
        edge,edge_type,id,class,self_bytes,retained_bytes,distance,name
        first,property,5,Cache,20,66,2,Cache
        [0],element,13,(array),0,0,3,(object elements)
    ";
    assert_table("retainers after.heapsnapshot --id 7", expected);
}

#[test]
fn path_leads_from_the_global_object_to_the_object() {
    let expected = "
        edge,edge_type,id,class,self_bytes,retained_bytes,distance,name
        ,,3,global,10,340,1,global
        cache,property,5,Cache,20,66,2,Cache
        second,property,23,Session,30,46,3,Session
        user,property,25,(string),16,16,4,ada
    ";
    assert_table("path after.heapsnapshot --id 25", expected);
}
