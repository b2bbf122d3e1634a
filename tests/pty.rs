//! The explorer in a real terminal.
#![cfg(unix)]

mod support;

use std::io::{Read, Write};
use std::time::Duration;

use portable_pty::{PtySize, native_pty_system};
use rustix::process::{Pid, Signal, kill_process};
use support::{Pty, SIZE};
use tempfile::TempDir;
use vt100::{Cell, Color};

/// The explorer has finished drawing after this long without output.
const QUIET: Duration = Duration::from_millis(300);
const MAPS: &str = "exec $V8SCOPE --view maps";
const ANOTHER_PROPERTY: &str = "map-create,6,0x30\nmap,Transition,7,0x10,0x30,0x100,2,1,,tax\n";
const CTRL_Z: &str = "\x1a";

/// A folder with `app.js` and its log `v8.log`.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_log(&folder, "Order");
    std::fs::write(folder.path().join("app.js"), "// orders\nnew Order();\n").unwrap();
    folder
}

fn write_log(folder: &TempDir, class: &str) {
    let script = folder.path().join("app.js");
    let log = format!(
        "v8-version,13,6,0,0,0\n\
         code-creation,JS,9,1,0x100,8,f {}:1:1,0x1,~\n\
         map-create,2,0x10\n\
         map-details,2,0x10,Map\\n - type: JS_OBJECT_TYPE\\n - instance size: 24\\n\n\
         map,InitialMap,3,0x0,0x10,0x100,2,1,,{class}\n\
         map-create,4,0x20\n\
         map,Transition,5,0x10,0x20,0x100,2,1,,total\n",
        script.display()
    );
    std::fs::write(folder.path().join("v8.log"), log).unwrap();
}

/// Runs the script, and waits for the maps of `v8.log` and the details of the first.
fn explore(folder: &TempDir, script: &str) -> Pty {
    let mut pty = Pty::run(folder.path(), script);
    pty.wait_for("> ▸ Order").wait_for("24 B");
    pty
}

fn pid(pty: &Pty) -> Pid {
    Pid::from_raw(pty.child.process_id().unwrap() as i32).unwrap()
}

#[track_caller]
fn assert_restored(pty: &mut Pty) {
    pty.wait_until(|screen| !screen.alternate_screen() && !screen.hide_cursor());
    assert_eq!(
        pty.parser.screen().mouse_protocol_mode(),
        vt100::MouseProtocolMode::None
    );
    pty.drain(QUIET);
    let modes = format!("{:?}", pty.master.get_termios().unwrap().local_flags);
    assert!(modes.contains("ICANON"), "{modes}");
    assert!(modes.contains("ECHO "), "{modes}");
}

fn cells(pty: &Pty) -> Vec<&Cell> {
    let screen = pty.parser.screen();
    let mut cells = Vec::new();
    for row in 0..SIZE.rows {
        for column in 0..SIZE.cols {
            cells.push(screen.cell(row, column).unwrap());
        }
    }
    cells
}

#[test]
fn the_demo_opens_on_a_cost_and_is_silent_when_idle() {
    let folder = folder();
    let mut pty = Pty::run(folder.path(), "exec $V8SCOPE demo");
    pty.wait_for("order.units === other.units")
        .wait_for("sessionCache: 1,000")
        .wait_until(|screen| !screen.contents().contains("partial"))
        .wait_for("Evidence")
        .drain(QUIET);
    assert!(!pty.receive(QUIET));
}

#[test]
fn a_cursor_key_sends_under_three_kilobytes_even_when_it_scrolls() {
    let folder = folder();
    let mut pty = Pty::run(folder.path(), "exec $V8SCOPE demo --view objects");
    pty.wait_for(" 1 of ")
        .send(&"j".repeat(40))
        .wait_for(" 41 of ")
        .drain(QUIET);
    for row in 42..46 {
        let before = pty.output.len();
        pty.send("j").wait_for(&format!(" {row} of ")).drain(QUIET);
        let sent = pty.output.len() - before;
        assert!(sent < 3000, "{sent} bytes");
    }
}

#[track_caller]
fn assert_leaves_cleanly(leave: impl FnOnce(&mut Pty)) {
    let folder = folder();
    let mut pty = explore(&folder, "exec $V8SCOPE --view maps --mouse");
    leave(&mut pty);
    assert_restored(&mut pty);
    assert!(pty.child.wait().unwrap().success());
}

#[test]
fn quitting_restores_the_terminal() {
    assert_leaves_cleanly(|pty| {
        pty.send("q");
    });
}

#[test]
fn ctrl_c_during_a_search_restores_the_terminal() {
    assert_leaves_cleanly(|pty| {
        pty.send("/a\x03");
    });
}

#[test]
fn sigterm_restores_the_terminal() {
    assert_leaves_cleanly(|pty| kill_process(pid(pty), Signal::TERM).unwrap());
}

#[test]
fn an_error_is_one_line_on_an_intact_terminal() {
    let folder = folder();
    let mut pty = Pty::run(folder.path(), "exec $V8SCOPE missing.log");
    assert_restored(pty.wait_for("v8scope: missing.log: No such file"));
    assert_eq!(pty.child.wait().unwrap().exit_code(), 2);
    assert_eq!(pty.parser.screen().contents().lines().count(), 1);
}

#[test]
fn ctrl_z_suspends_and_resuming_repaints() {
    let folder = folder();
    let mut pty = explore(&folder, MAPS);
    assert_restored(pty.send(CTRL_Z));
    kill_process(pid(&pty), Signal::CONT).unwrap();
    pty.wait_for("> ▸ Order").send("l").wait_for("+total");
}

#[test]
fn a_dropped_connection_ends_the_process_even_with_sighup_ignored() {
    let folder = folder();
    let command = support::command(folder.path(), "trap '' HUP; $V8SCOPE --view maps; true");
    // A `Pty` keeps its end open on another thread, and this test has to close it.
    let pair = native_pty_system().openpty(SIZE).unwrap();
    let mut child = pair.slave.spawn_command(command).unwrap();
    drop(pair.slave);
    let mut reader = pair.master.try_clone_reader().unwrap();
    let mut output = Vec::new();
    while !String::from_utf8_lossy(&output).contains("Order") {
        let mut chunk = [0; 4096];
        let len = reader.read(&mut chunk).unwrap();
        assert_ne!(len, 0);
        output.extend(&chunk[..len]);
    }
    drop(reader);
    drop(pair.master);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_pipe_leaves_the_keys_to_the_terminal() {
    let folder = folder();
    explore(&folder, "cat v8.log | $V8SCOPE - --view maps")
        .send("l")
        .wait_for("+total")
        .send("r")
        .wait_for("cannot be read again");
}

#[test]
fn a_pipe_shows_its_lines_as_they_come_and_says_when_it_has_ended() {
    let folder = folder();
    let mut pty = explore(
        &folder,
        "mkfifo more; cat v8.log more | $V8SCOPE - --view maps",
    );
    pty.wait_for("following").send("l").wait_for("+total");
    std::fs::write(folder.path().join("more"), ANOTHER_PROPERTY).unwrap();
    pty.wait_for("+tax")
        .wait_until(|screen| !screen.contents().contains("following"));
}

#[test]
fn a_followed_file_is_read_on_and_read_anew_when_it_is_replaced() {
    let folder = folder();
    let mut pty = explore(&folder, "exec $V8SCOPE --follow --view maps");
    pty.send("l").wait_for("+total");
    let log = std::fs::File::options()
        .append(true)
        .open(folder.path().join("v8.log"));
    log.unwrap().write_all(ANOTHER_PROPERTY.as_bytes()).unwrap();
    pty.wait_for("+tax");
    write_log(&folder, "Invoice");
    pty.wait_for("Invoice").wait_for("truncated or replaced");
}

#[test]
fn keys_work_while_a_file_is_still_being_read() {
    let folder = folder();
    let mut pty = Pty::run(
        folder.path(),
        "mkfifo slow; (head -c 9 v8.log; exec sleep 100) > slow & exec $V8SCOPE slow",
    );
    pty.wait_for("Reading")
        .send("?")
        .wait_for("fuzzy search")
        .send("?q");
    assert!(pty.child.wait().unwrap().success());
}

#[test]
fn a_resize_lays_the_screen_out_again() {
    let folder = folder();
    let mut pty = explore(&folder, MAPS);
    let smaller = PtySize {
        rows: 20,
        cols: 60,
        ..SIZE
    };
    pty.parser.screen_mut().set_size(smaller.rows, smaller.cols);
    pty.master.resize(smaller).unwrap();
    pty.wait_until(|screen| {
        let footer = screen.rows(0, smaller.cols).last().unwrap_or_default();
        footer.contains("? help")
    });
}

#[test]
fn no_color_keeps_reverse_video_and_a_plain_locale_gets_ascii() {
    let folder = folder();
    let mut pty = Pty::run(
        folder.path(),
        "NO_COLOR=1 LC_ALL=C exec $V8SCOPE --view maps",
    );
    pty.wait_for("> + Order").wait_for("24 B");
    assert!(pty.output.is_ascii());
    let cells = cells(&pty);
    assert!(cells.iter().all(|cell| cell.fgcolor() == Color::Default));
    let is_reversed_cursor = |cell: &Cell| cell.contents() == ">" && cell.inverse();
    assert!(cells.into_iter().any(is_reversed_cursor));
}

#[test]
fn the_background_is_left_to_the_terminal() {
    let folder = folder();
    let mut pty = Pty::run(folder.path(), "exec $V8SCOPE demo --view instance-types");
    pty.wait_for("Grew most");
    for cell in cells(&pty) {
        let is_in_chart = "▁▂▃▄▅▆▇".contains(cell.contents()) && cell.has_contents();
        assert!(is_in_chart || cell.bgcolor() == Color::Default);
        // Black and white are left out: either may be the background.
        assert!(matches!(
            cell.fgcolor(),
            Color::Default | Color::Idx(1..=6 | 8 | 12)
        ));
    }
}

#[test]
fn the_mouse_opens_a_row() {
    let folder = folder();
    let mut pty = explore(&folder, "exec $V8SCOPE --view maps --mouse");
    let lines: Vec<_> = pty.parser.screen().rows(0, SIZE.cols).collect();
    let cursor_row = lines.iter().position(|line| line.starts_with('>')).unwrap();
    // Mouse reports count rows from 1.
    let left_click = format!("\x1b[<0;6;{}M", cursor_row + 1);
    pty.send(&left_click).wait_for("+total");
}

#[test]
fn copy_uses_osc_52_and_export_overwrites_nothing() {
    let folder = folder();
    std::fs::write(folder.path().join("v8scope-maps.csv"), "mine").unwrap();
    let mut pty = explore(&folder, MAPS);
    pty.send("y")
        .wait_for("copied")
        .send("e")
        .wait_for("wrote 2 rows to v8scope-maps-2.csv");
    // `T3JkZXIg` is `Order` and a space, in base64.
    assert!(String::from_utf8_lossy(&pty.output).contains("\x1b]52;c;T3JkZXIg"));
    assert_eq!(
        std::fs::read_to_string(folder.path().join("v8scope-maps.csv")).unwrap(),
        "mine"
    );
}

#[test]
fn the_editor_gets_the_line_and_the_keys() {
    let folder = folder();
    std::fs::write(
        folder.path().join("edit"),
        "echo \"editing $1 $(basename \"$2\")\"; read typed; echo \"$typed\" > typed",
    )
    .unwrap();
    let mut pty = explore(&folder, "EDITOR='sh ./edit' exec $V8SCOPE --view maps");
    pty.send("o")
        .wait_for("editing +2 app.js")
        .send("quit\r")
        .wait_for("> ▸ Order");
    assert_eq!(
        std::fs::read_to_string(folder.path().join("typed")).unwrap(),
        "quit\n"
    );
}

#[test]
fn a_file_that_changes_gives_a_message_and_reloads_in_place() {
    let folder = folder();
    let mut pty = explore(&folder, MAPS);
    std::fs::write(folder.path().join("v8.log"), "cut").unwrap();
    pty.send("lj")
        .wait_for("v8.log has changed")
        .send("k")
        .wait_for("the file has changed since")
        .send("jr")
        .wait_for("cannot reload");
    write_log(&folder, "Invoice");
    pty.send("r").wait_for("▾ Invoice").wait_for("> └── +total");
    std::fs::remove_file(folder.path().join("v8.log")).unwrap();
    pty.send("k").wait_for("v8.log was deleted");
}

#[test]
fn pasted_text_is_never_run_as_keys() {
    let folder = folder();
    let mut pty = explore(&folder, MAPS);
    pty.send("\x1b[200~see, eq\x1b[201~")
        .wait_for("press / first");
    pty.send("/\x1b[200~totalx\n\x1b[201~\x08")
        .wait_for("/total matches 1");
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn quitting_waits_for_an_export() {
    let folder = folder();
    let mut pty = explore(&folder, MAPS);
    assert!(pty.send("eq").child.wait().unwrap().success());
    let csv = std::fs::read_to_string(folder.path().join("v8scope-maps.csv")).unwrap();
    assert_eq!(csv.lines().count(), 3);
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}

#[test]
fn an_interrupt_is_the_editor_s_while_that_runs() {
    let folder = folder();
    let editor = "echo editing; trap : INT; read -r line; read -r line";
    std::fs::write(folder.path().join("edit.sh"), editor).unwrap();
    let mut pty = explore(&folder, &format!("VISUAL='sh edit.sh' {MAPS}"));
    pty.send("o").wait_for("editing");
    kill_process(pid(&pty), Signal::INT).unwrap();
    pty.drain(QUIET);
    pty.send("\r\r")
        .wait_for("Order")
        .send("l")
        .wait_for("+total");
}

#[test]
fn a_user_signal_gives_the_terminal_back() {
    let folder = folder();
    let mut pty = explore(&folder, MAPS);
    kill_process(pid(&pty), Signal::USR1).unwrap();
    pty.wait_until(|screen| !screen.alternate_screen());
}

#[test]
fn a_dumb_terminal_gets_a_table_and_one_without_a_size_gets_a_screen() {
    let folder = folder();
    let mut dumb = Pty::run(folder.path(), &format!("TERM=dumb {MAPS}"));
    assert!(!dumb.wait_for("InitialMap").output.contains(&0x1b));
    explore(&folder, &format!("stty rows 0 cols 0; {MAPS}"));
}
