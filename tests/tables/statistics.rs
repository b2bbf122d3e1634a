//! The tables of object statistics, pauses, zones, runtime calls and counters.
//!
//! `object-stats.txt` has two full collections. The first also lists an overlay and an external type, which are no
//! part of the heap's total.

use crate::assert_table;

#[test]
fn instance_types_list_the_types_that_have_objects_in_each_set() {
    let expected = "
        isolate,gc,set,type,role,group,count,bytes,over_allocated_bytes,complete
        0x1,3,live,SCRIPT_SOURCE_EXTERNAL_ONE_BYTE_TYPE,external,source,1,5000,0,true
        0x1,3,live,JS_OBJECT_TYPE,heap,objects,10,600,40,true
        0x1,3,live,ONE_BYTE_STRING_TYPE,heap,strings,8,400,0,true
        0x1,3,live,WASTED_DESCRIPTOR_ARRAY_TYPE,overlay,,1,50,0,true
        0x1,3,dead,JS_OBJECT_TYPE,heap,objects,2,120,0,true
        0x1,7,live,JS_OBJECT_TYPE,heap,objects,30,1800,0,true
        0x1,7,live,ONE_BYTE_STRING_TYPE,heap,strings,4,200,0,true
        0x1,7,dead,ONE_BYTE_STRING_TYPE,heap,strings,4,200,0,true
    ";
    assert_table("instance-types object-stats.txt", expected);
}

#[test]
fn type_groups_share_out_the_heap_bytes_of_each_set() {
    let expected = "
        isolate,gc,group,set,count,bytes,share
        0x1,3,objects,live,10,600,0.6
        0x1,3,strings,live,8,400,0.4
        0x1,3,objects,dead,2,120,1
        0x1,7,objects,live,30,1800,0.9
        0x1,7,strings,live,4,200,0.1
        0x1,7,strings,dead,4,200,1
    ";
    assert_table("type-groups object-stats.txt", expected);
}

#[test]
fn peaks_fall_at_different_collections() {
    let expected = "
        isolate,gc,type,peak_bytes,role
        0x1,3,SCRIPT_SOURCE_EXTERNAL_ONE_BYTE_TYPE,5000,external
        0x1,7,JS_OBJECT_TYPE,1800,heap
        0x1,3,ONE_BYTE_STRING_TYPE,400,heap
        0x1,3,WASTED_DESCRIPTOR_ARRAY_TYPE,50,overlay
    ";
    assert_table("peaks object-stats.txt", expected);
}

#[test]
fn gcs_keep_external_and_overlay_bytes_out_of_the_live_total() {
    let expected = "
        isolate,gc,time_us,live_bytes,live_count,dead_bytes,live_external_bytes,live_listed_bytes,complete
        0x1,3,10500,1000,18,120,5000,6050,true
        0x1,7,20500,2000,34,200,0,2000,true
    ";
    assert_table("gcs object-stats.txt", expected);
}

#[test]
fn fields_say_that_compression_halves_tagged_slots() {
    let expected = "
        isolate,gc,field,bytes,compression_saves_bytes
        0x1,3,tagged,600,300
        0x1,3,string data,300,0
        0x1,3,other raw,100,0
        0x1,7,tagged,1700,850
        0x1,7,string data,160,0
        0x1,7,other raw,140,0
    ";
    assert_table("fields object-stats.txt", expected);
}

#[test]
fn runtime_calls_have_shares_and_a_group() {
    let expected = "
        name,time_us,time_share,count,count_share,time_per_call_us,group
        JS_Execution,6000,0.6,1,0.05,6000,javascript
        ParseFunction,3000,0.3,4,0.2,750,parse
        LoadIC_Miss,1000,0.1,15,0.75,66.666667,ic
    ";
    assert_table("runtime-calls runtime-calls.txt", expected);
}

#[test]
fn counters_are_the_printed_rows_largest_first() {
    let expected = "
        name,value
        t:V8.CompileMicroSeconds,900
        c:V8.TotalParseSize,70
        c:V8.CompileMicroSeconds,4
    ";
    assert_table("counters counters.txt", expected);
}

#[test]
fn gc_pauses_have_the_sizes_that_their_lines_give() {
    let expected = "
        kind,time_ms,pause_us,before_bytes,after_bytes,reason,isolate
        mark-compact,40,7250,5000,800,testing,0xa
        scavenge,30,900,4000,1500,,0xa
        scavenge,10,500,2097152,1048576,allocation failure,0xa
        scavenge,20,200,3000,1000,,0xa
    ";
    assert_table("gc-pauses pauses.txt", expected);
}

#[test]
fn gc_pause_kinds_take_percentiles_by_nearest_rank() {
    let expected = "
        kind,count,total_us,p50_us,p99_us,max_us
        mark-compact,1,7250,7250,7250,7250
        scavenge,3,1600,500,900,900
    ";
    assert_table("gc-pause-kinds pauses.txt", expected);
}

#[test]
fn zones_give_each_isolate_s_peak() {
    let expected = "
        isolate,samples,peak_allocated_bytes
        0xb,1,900
        0xa,3,300
    ";
    assert_table("zones zones.txt", expected);
}

#[test]
fn summary_pools_the_statistics_of_all_files() {
    let expected = "
        metric,value,file
        isolates,1,
        gcs,2,
        incomplete_gcs,0,
        peak_live_bytes,2000,
        gc_pauses,4,
        gc_pause_us,8850,
        peak_zone_bytes,900,
        runtime_calls,20,
        runtime_call_us,10000,
        counters,3,
    ";
    assert_table(
        "summary object-stats.txt pauses.txt zones.txt runtime-calls.txt counters.txt",
        expected,
    );
}
