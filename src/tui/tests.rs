//! Keys replayed against the app, with its jobs run on the spot.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::app::{App, Effect};
use super::events::Event;
use super::theme::Theme;
use super::{Options, keymap, panes};
use crate::base::text::{is_control, width};
use crate::load::Loaded;
use crate::report::{Format, Report};
use crate::table::{Arrangement, Query};
use crate::testing::{DEMO, load};
use crate::views::{Context, Settings, tables};

struct Session {
    app: App,
    loaded: Loaded,
    buffer: Buffer,
    /// The effects that would have reached the outside world.
    outside: Vec<String>,
}

impl Session {
    fn unsettled(loaded: Loaded, view: &str, (width, height): (u16, u16)) -> Self {
        let app = App::new(
            Theme {
                has_colour: true,
                is_ascii: false,
            },
            true,
            Options {
                view: tables::named(view),
                ..Options::default()
            },
        );
        Self {
            app,
            loaded,
            buffer: Buffer::empty(Rect::new(0, 0, width, height)),
            outside: Vec::new(),
        }
    }

    fn of(loaded: Loaded, view: &str, size: (u16, u16)) -> Self {
        let mut session = Self::unsettled(loaded, view, size);
        session.settle();
        session
    }

    fn demo(view: &str) -> Self {
        Self::of(DEMO.clone(), view, (80, 24))
    }

    fn settle(&mut self) {
        loop {
            for effect in self.app.take_effects() {
                match effect {
                    Effect::Load(_) => self.app.update(Event::Loaded(Ok(self.loaded.clone()))),
                    Effect::Run(job) if matches!(*job, super::jobs::Job::Export(_)) => {
                        self.outside.push("export".into())
                    }
                    Effect::Run(job) => self.app.update(job.run(&|| false)),
                    Effect::Copy(text) => self.outside.push(format!("copy {text}")),
                    Effect::Edit(location) => {
                        self.outside.push(format!("edit {}", location.full()))
                    }
                    Effect::Quit(_) => self.outside.push("quit".into()),
                    Effect::Suspend | Effect::Stop | Effect::Repaint => {}
                }
            }
            self.buffer.reset();
            panes::draw(&mut self.buffer, &mut self.app);
            self.app.request_wanted_rows();
            if !self.app.has_effects() {
                return;
            }
        }
    }

    /// `⏎` is Enter, `⎋` Esc, `⌫` Backspace and `⇥` Tab.
    fn send(&mut self, key: char) {
        let special = [
            ('⏎', KeyCode::Enter),
            ('⎋', KeyCode::Esc),
            ('⌫', KeyCode::Backspace),
            ('⇥', KeyCode::Tab),
            ('⇟', KeyCode::PageDown),
        ];
        let code = special
            .into_iter()
            .find(|&(sign, _)| sign == key)
            .map_or(KeyCode::Char(key), |(_, code)| code);
        self.app
            .update(Event::Key(KeyEvent::new(code, KeyModifiers::NONE)));
    }

    fn keys(mut self, keys: &str) -> Self {
        for key in keys.chars() {
            self.send(key);
            self.settle();
        }
        self
    }

    fn screen(&self) -> String {
        let buffer = &self.buffer;
        let line = |cells: &[ratatui::buffer::Cell]| {
            let mut text = String::new();
            cells
                .iter()
                .enumerate()
                .for_each(|(x, cell)| text += if width(&text) <= x { cell.symbol() } else { "" });
            text.trim_end().to_owned()
        };
        buffer
            .content
            .chunks(buffer.area.width.into())
            .map(line)
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn selected(&self) -> String {
        self.screen()
            .lines()
            .find(|line| line.starts_with('>'))
            .unwrap_or_default()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }
}

#[track_caller]
fn assert_has(text: String, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

#[test]
fn every_screen_of_the_demo() {
    let screens = [
        ("overview", ""),
        ("maps", "/coupon⏎⎋"),
        ("ics", ""),
        ("deopts", "lj"),
        ("top-down", "*"),
        ("source", ""),
        ("instance-types", "jl"),
        ("runtime-calls", "l"),
        ("classes", "/Session⏎⎋lj"),
    ];
    for (view, keys) in screens {
        insta::assert_snapshot!(
            format!("{view}_80x24"),
            Session::demo(view).keys(keys).screen()
        );
    }
    insta::assert_snapshot!(
        "maps_160x45",
        Session::of(DEMO.clone(), "maps", (160, 45))
            .keys("/coupon⏎⎋p*")
            .screen()
    );
    insta::assert_snapshot!("help_80x24", Session::demo("overview").keys("?").screen());
}

#[test]
fn a_search_selects_a_map_and_its_parents_lead_to_the_constructor() {
    let session = Session::demo("maps").keys("/flgon⏎");
    assert_has(session.selected(), "+flaggedOn");
    assert_has(session.keys("⎋pppppppppp").selected(), "Customer");
}

#[test]
fn keys_that_are_typed_ahead_do_what_they_would_at_leisure() {
    let keys = "2/flgon⏎⎋pp:ics⏎jj⏎⌫j";
    let mut hurried = Session::unsettled(DEMO.clone(), "overview", (80, 24));
    keys.chars().for_each(|key| hurried.send(key));
    hurried.settle();
    assert_eq!(
        hurried.selected(),
        Session::demo("overview").keys(keys).selected()
    );
}

#[test]
fn q_quits_while_the_files_are_still_loading() {
    let mut session = Session::unsettled(DEMO.clone(), "overview", (80, 24));
    "jjq".chars().for_each(|key| session.send(key));
    assert!(matches!(
        session.app.take_effects().last(),
        Some(Effect::Quit(Ok(())))
    ));
    assert!(session.app.progress.unwrap().is_cancelled());
}

#[test]
fn enter_leads_from_a_site_to_its_map_to_the_line_and_backspace_returns() {
    let site = Session::demo("ics").keys("/units⏎");
    let row = site.selected();
    let map = site.keys("⏎");
    assert_has(map.selected(), "+price");
    let line = map.keys("⏎o");
    assert_has(line.selected(), "order.price = ");
    assert_eq!(line.outside, ["edit /app/shop.js:59:1"]);
    assert_eq!(line.keys("⌫⌫").selected(), row);
}

#[test]
fn a_property_lists_the_maps_that_add_it() {
    let session = Session::demo("transitions").keys("/gift⏎⏎");
    assert_has(session.screen(), "maps that add gift");
    assert_has(session.screen(), "Object {serial, units, coupon} +gift");
}

#[test]
fn a_chunk_narrows_the_tree_and_escape_widens_it() {
    let session = Session::demo("maps").keys("[");
    assert!(!session.screen().contains("Customer"));
    assert_has(session.keys("⎋").screen(), "Customer");
}

#[test]
fn a_marked_collection_adds_differences() {
    assert_has(
        Session::demo("instance-types").keys("m[").screen(),
        "Δ Bytes",
    );
}

#[test]
fn retainers_can_be_walked_and_cycles_are_marked() {
    let session = Session::demo("growth").keys("⇥");
    assert_has(session.screen(), "> ▸ sessionCache in global");
    assert_has(session.keys("lj*").keys(&"j".repeat(3)).screen(), "(cycle)");
}

fn chain_log(script: &str, names: impl Iterator<Item = String>) -> Loaded {
    let edge = |(nth, name)| {
        format!(
            "map-create,{nth},{0:#x}\nmap,Transition,{nth},{nth:#x},{0:#x},0x100,2,3,,{name}\n",
            nth + 1
        )
    };
    let head = format!(
        "v8-version,13,6,0,0,0\ncode-creation,JS,9,1,0x100,8,f {script}:1:1,0x1,~\nmap-create,0,0x1\nmap,InitialMap,0,0x0,0x1,0x100,1,2,,Deep\n"
    );
    load(head + &(1..).zip(names).map(edge).collect::<String>())
}

#[test]
fn a_chain_of_400_stays_at_the_left_and_names_its_constructor() {
    let session = Session::of(
        chain_log("/a.js", (1..=400).map(|nth| format!("p{nth}"))),
        "maps",
        (80, 24),
    )
    .keys("*G");
    assert!(
        session
            .screen()
            .lines()
            .any(|line| line.starts_with(">   ↳ +p400")),
        "{}",
        session.screen()
    );
    assert_has(session.screen(), "Deep {…, p395");
}

#[test]
fn a_log_with_nothing_in_scope_shows_everything_and_says_so() {
    let session = Session::of(chain_log("node:fs", std::iter::empty()), "maps", (120, 24));
    assert_has(session.screen(), "nothing in scope deps: showing all");
    assert_has(session.selected(), "Deep");
}

#[test]
fn controls_are_escaped_and_wide_characters_line_up() {
    let names = [r"\x1b[31m\x9b\u202e", r"\u65e5\u672c", r"e\u0301"].map(String::from);
    let session = Session::of(
        chain_log("/a.js", names.into_iter()),
        "transitions",
        (80, 24),
    )
    .keys("y");
    let screen = session.screen();
    assert!(!screen.replace('\n', "").contains(is_control));
    assert_eq!(session.outside, ["copy \\x1b[31m\\x9b\\u202e\t1"]);
    let bars: Vec<_> = screen
        .lines()
        .filter_map(|line| Some(width(&line[..line.find('■')?])))
        .collect();
    assert_eq!(bars, [bars[0]; 3]);
}

#[test]
fn a_minified_line_is_shown_in_pieces_with_the_mark_on_the_right_one() {
    let source = "var a=1;".repeat(1000) + "b.c=2;";
    let log = load(format!(
        "v8-version,13,6,0,0,0\ncode-creation,JS,9,1,0x100,8,f /a.js:1:1,0x1,~\nscript-source,1,/a.js,{source}\nmap,InitialMap,0,0x0,0x1,0x100,1,8003,,A\n"
    ));
    assert_eq!(
        Session::of(log, "source", (80, 24)).selected(),
        "> 1:8001 + b.c=2;"
    );
}

#[test]
fn ascii_mode_draws_nothing_else() {
    for view in tables::ALL {
        let mut session = Session::of(DEMO.clone(), view.name, (120, 36));
        session.app.theme = Theme {
            has_colour: false,
            is_ascii: true,
        };
        let screen = session.keys("l").screen();
        assert!(
            screen.is_ascii()
                && screen.matches('?').count()
                    <= screen.matches("? help").count() + screen.matches(" ? ").count() + 4,
            "{screen}"
        );
    }
}

#[test]
fn a_click_picks_a_tab_and_a_row() {
    let mut session = Session::demo("overview");
    for (column, row) in [(14, 0), (10, 10)] {
        let kind = MouseEventKind::Down(MouseButton::Left);
        session.app.update(Event::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        }));
        session.settle();
    }
    assert_eq!(
        session.selected(),
        Session::demo("maps").keys("jj").selected()
    );
}

#[test]
fn every_table_and_popup_survives_tiny_screens() {
    for (view, keys) in tables::ALL.iter().map(|view| (view.name, "l")).chain([
        ("maps", "?"),
        ("maps", ":a"),
        ("maps", "/a"),
        ("growth", "⇥"),
    ]) {
        let mut session = Session::demo(view).keys(keys);
        for (width, height) in (1..=16).flat_map(|side| [(side, side), (side, 30), (115, side)]) {
            session.buffer.resize(Rect::new(0, 0, width, height));
            session.settle();
            assert_eq!(session.screen().split('\n').count(), usize::from(height));
        }
    }
}

#[test]
fn the_manual_lists_every_key_and_table() {
    let manual = concat!(
        include_str!("../../docs/keys.md"),
        include_str!("../../docs/tables.md")
    );
    let mut rows = Vec::new();
    for binding in keymap::BINDINGS {
        let names: Vec<_> = binding
            .key_names()
            .iter()
            .map(|name| format!("`{name}`"))
            .collect();
        rows.push(format!("| {} | {} |", names.join(" "), binding.help));
    }
    for view in tables::ALL {
        let settings = Settings {
            id: Some(1),
            ..Settings::default()
        };
        let context = Context::new(
            Loaded {
                baseline: None,
                ..DEMO.clone()
            },
            settings,
            view.needs,
        );
        let mut csv = Vec::new();
        Report::new(
            &Arrangement::new(view.report(&context).unwrap(), Query::default(), &|| false),
            0,
        )
        .write(Format::Csv, &mut csv)
        .unwrap();
        let columns = String::from_utf8(csv)
            .unwrap()
            .trim()
            .trim_end_matches(",file")
            .replace(',', "` `");
        rows.push(format!(
            "| `{}` | {} | `{columns}` |",
            view.name, view.about
        ));
    }
    rows.retain(|row| !manual.contains(row));
    assert!(
        rows.is_empty(),
        "docs/keys.md or docs/tables.md lacks:\n{}",
        rows.join("\n")
    );
}

#[cfg(unix)]
#[test]
fn a_panic_on_any_thread_gives_the_terminal_back() {
    use std::io::Read;
    const IN_PTY: &str = "V8SCOPE_TEST_IN_PTY";
    if std::env::var_os(IN_PTY).is_some() {
        let _terminal = super::terminal::Terminal::enter(false).unwrap();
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

const RANDOM_KEYS: &str = "jjjkkgG⇟llh *pJKnN⏎⏎⏎⌫/⎋⎋sSb[]]+-vmtttT⇥123456789:uixyeor?ac";

proptest! {
    #![proptest_config(crate::testing::seeded(12))]

    #[test]
    fn no_keys_at_any_size_or_pace_cause_a_panic(steps in prop::collection::vec((any::<prop::sample::Index>(), 1..170_u16, 1..50_u16), 300)) {
        let (keys, mut session) = (RANDOM_KEYS.chars().collect::<Vec<_>>(), Session::demo("overview"));
        for (key, width, height) in steps {
            session.send(*key.get(&keys));
            if width % 16 == 0 {
                session.buffer.resize(Rect::new(0, 0, width - height % 16, height));
            }
            if height % 4 != 0 {
                session.settle();
            }
        }
        session.settle();
        prop_assert!(!session.app.awaits_job());
    }
}
