//! The terminal itself, in a pseudo-terminal.

use std::io::Read;

#[test]
fn a_panic_on_any_thread_gives_the_terminal_back() {
    const IN_PTY: &str = "V8SCOPE_TEST_IN_PTY";
    if std::env::var_os(IN_PTY).is_some() {
        let _terminal = crate::tui::terminal::Terminal::enter(false).unwrap();
        std::thread::spawn(|| panic!("from a worker")).join().ok();
        unreachable!("the panic ends the process");
    }
    let pty = portable_pty::native_pty_system()
        .openpty(Default::default())
        .unwrap();
    let mut command = portable_pty::CommandBuilder::new(std::env::current_exe().unwrap());
    command.args([
        "a_panic_on_any_thread_gives_the_terminal_back",
        "--nocapture",
    ]);
    command.env(IN_PTY, "1");
    let mut child = { pty.slave }.spawn_command(command).unwrap();
    let mut output = Vec::new();
    pty.master
        .try_clone_reader()
        .unwrap()
        .read_to_end(&mut output)
        .ok();
    let output = String::from_utf8_lossy(&output);
    assert_eq!(child.wait().unwrap().exit_code(), 101);
    assert!(
        output
            .split_once("\x1b[?1049l")
            .unwrap()
            .1
            .contains("from a worker\r\n"),
        "{output:?}"
    );
}
