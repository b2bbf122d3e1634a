//! The tables of a log with profiler ticks and timers.
//!
//! `profile.log` has four ticks, 1 ms apart: `main > parse > scan` twice, `main > scan` once, and `main > parse` once
//! during a GC.

use crate::assert_table;

#[test]
fn ticks_count_self_and_total_for_each_function() {
    let expected = "
        function,self_ticks,total_ticks,share,script,line,column,kind
        scan,3,3,0.75,/app.js,9,14,JS
        parse,1,3,0.25,/app.js,5,15,JS
        main,0,4,0,/app.js,1,14,JS
    ";
    assert_table("ticks profile.log", expected);
}

#[test]
fn top_down_goes_from_callers_to_callees() {
    let expected = "
        function,self_ticks,total_ticks,share,script,line,column,kind,depth
        main,0,4,1,/app.js,1,14,JS,0
        parse,1,3,0.75,/app.js,5,15,JS,1
        scan,2,2,0.5,/app.js,9,14,JS,2
        scan,1,1,0.25,/app.js,9,14,JS,1
    ";
    assert_table("top-down profile.log", expected);
}

#[test]
fn bottom_up_goes_from_the_running_function_to_its_callers() {
    let expected = "
        function,self_ticks,total_ticks,share,script,line,column,kind,depth
        scan,3,3,0.75,/app.js,9,14,JS,0
        parse,0,2,0.5,/app.js,5,15,JS,1
        main,0,2,0.5,/app.js,1,14,JS,2
        main,0,1,0.25,/app.js,1,14,JS,1
        parse,1,1,0.25,/app.js,5,15,JS,0
        main,0,1,0.25,/app.js,1,14,JS,1
    ";
    assert_table("bottom-up profile.log", expected);
}

#[test]
fn vm_states_multiply_ticks_by_the_sampling_interval() {
    let expected = "
        state,ticks,share,sampled_us
        JavaScript,3,0.75,3000
        GC,1,0.25,1000
    ";
    assert_table("vm-states profile.log", expected);
}

#[test]
fn timers_include_the_time_of_nested_ones() {
    let expected = "
        name,count,total_us
        V8.Execute,1,4500
        V8.GCScavenger,2,300
    ";
    assert_table("timers profile.log", expected);
}
