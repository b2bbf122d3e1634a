//! The explorer in a real terminal.
#![cfg(unix)]

mod support;

use std::io::Read;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use support::Pty;
use tempfile::TempDir;

const QUIET: Duration = Duration::from_millis(300);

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
        "v8-version,13,6,0,0,0\ncode-creation,JS,9,1,0x100,8,f {}:1:1,0x1,~\nmap-create,2,0x10\n\
         map-details,2,0x10,Map\\n - type: JS_OBJECT_TYPE\\n - instance size: 24\\n\nmap,InitialMap,3,0x0,0x10,0x100,2,1,,{class}\n\
         map-create,4,0x20\nmap,Transition,5,0x10,0x20,0x100,2,1,,total\n",
        script.display()
    );
    std::fs::write(folder.path().join("v8.log"), log).unwrap();
}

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
    assert!(
        modes.contains("ICANON") && modes.contains("ECHO "),
        "{modes}"
    );
}

const MAPS: &str = "exec $V8SCOPE --view maps";

#[test]
fn the_demo_opens_on_findings_and_is_silent_when_idle() {
    let mut pty = Pty::run(folder().path(), "exec $V8SCOPE demo");
    pty.wait_for("gain `flaggedOn` late")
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
        assert!(
            pty.output.len() - before < 3000,
            "{} bytes",
            pty.output.len() - before
        );
    }
}

#[test]
fn every_way_out_restores_the_terminal() {
    let ways: [fn(&mut Pty); 3] = [
        |pty| _ = pty.send("q"),
        |pty| _ = pty.send("/a\x03"),
        |pty| kill_process(pid(pty), Signal::TERM).unwrap(),
    ];
    for leave in ways {
        let mut pty = explore(&folder(), "exec $V8SCOPE --view maps --mouse");
        leave(&mut pty);
        assert_restored(&mut pty);
        assert!(pty.child.wait().unwrap().success());
    }
}

#[test]
fn an_error_is_one_line_on_an_intact_terminal() {
    let folder = folder();
    let mut pty = Pty::run(folder.path(), "exec $V8SCOPE missing.log");
    assert_restored(pty.wait_for("v8scope: missing.log: No such file"));
    assert_eq!(
        (
            pty.child.wait().unwrap().exit_code(),
            pty.parser.screen().contents().lines().count()
        ),
        (2, 1)
    );
}

#[test]
fn ctrl_z_suspends_and_resuming_repaints() {
    let folder = folder();
    let mut pty = explore(&folder, MAPS);
    assert_restored(pty.send("\x1a"));
    kill_process(pid(&pty), Signal::CONT).unwrap();
    pty.wait_for("> ▸ Order").send("l").wait_for("+total");
}

#[test]
fn a_dropped_connection_ends_the_process_even_with_sighup_ignored() {
    let folder = folder();
    let (command, size) =
        support::command(folder.path(), "trap '' HUP; $V8SCOPE --view maps; true");
    let pair = portable_pty::native_pty_system().openpty(size).unwrap();
    let mut child = { pair.slave }.spawn_command(command).unwrap();
    let (mut reader, mut output) = (pair.master.try_clone_reader().unwrap(), Vec::new());
    while !String::from_utf8_lossy(&output).contains("Order") {
        let mut chunk = [0; 4096];
        let len = reader.read(&mut chunk).unwrap();
        assert_ne!(len, 0);
        output.extend(&chunk[..len]);
    }
    drop((reader, pair.master));
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_pipe_leaves_the_keys_to_the_terminal() {
    explore(&folder(), "cat v8.log | $V8SCOPE - --view maps")
        .send("l")
        .wait_for("+total")
        .send("r")
        .wait_for("cannot be read again");
}

#[test]
fn keys_work_while_a_file_is_still_being_read() {
    let folder = folder();
    let mut pty = Pty::run(
        folder.path(),
        "mkfifo slow; (cat v8.log; exec sleep 100) > slow & exec $V8SCOPE slow",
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
    pty.parser.screen_mut().set_size(20, 60);
    pty.master
        .resize(portable_pty::PtySize {
            rows: 20,
            cols: 60,
            ..Default::default()
        })
        .unwrap();
    pty.wait_until(|screen| {
        screen
            .rows(0, 60)
            .last()
            .is_some_and(|footer| footer.contains("? help"))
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
    let screen = pty.parser.screen();
    let cells: Vec<_> = (0..36)
        .flat_map(|row| (0..120).filter_map(move |column| screen.cell(row, column)))
        .collect();
    assert!(
        pty.output.is_ascii()
            && cells
                .iter()
                .all(|cell| cell.fgcolor() == vt100::Color::Default)
    );
    assert!(
        cells
            .iter()
            .any(|cell| cell.contents() == ">" && cell.inverse())
    );
}

#[test]
fn the_background_is_left_to_the_terminal() {
    let mut pty = Pty::run(folder().path(), "exec $V8SCOPE demo --view instance-types");
    let screen = pty.wait_for("Objects by size").parser.screen();
    let mut cells =
        (0..36).flat_map(|row| (0..120).filter_map(move |column| screen.cell(row, column)));
    assert!(cells.all(|cell| cell.bgcolor() == vt100::Color::Default
        && matches!(
            cell.fgcolor(),
            vt100::Color::Default | vt100::Color::Idx(1..=6 | 8)
        )));
}

#[test]
fn the_mouse_opens_a_row() {
    let folder = folder();
    let mut pty = explore(&folder, "exec $V8SCOPE --view maps --mouse");
    let row = pty
        .parser
        .screen()
        .rows(0, 120)
        .position(|line| line.starts_with('>'))
        .unwrap()
        + 1;
    pty.send(&format!("\x1b[<0;6;{row}M")).wait_for("+total");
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
    assert!(String::from_utf8_lossy(&pty.output).contains("\x1b]52;c;T3JkZXIJ"));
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
    pty.send("r").wait_for("▾ Invoice").wait_for(">     +total");
    std::fs::remove_file(folder.path().join("v8.log")).unwrap();
    pty.send("k").wait_for("v8.log was deleted");
}
