//! One table of keys, which gives the dispatch, the footer and the help.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::attach::SampleKind;
use crate::table::Motion;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Move(Motion),
    /// By this many half screens.
    Page(isize),
    Follow,
    Back,
    Search,
    Clear,
    ToggleFlame,
    Invert,
    /// By a column to the right or to the left.
    StepSort(isize),
    ReverseSort,
    NextGrouping,
    /// To a later or an earlier chunk or collection.
    Step(isize),
    /// The same, by a tenth of the chart.
    Leap(isize),
    /// To the next lower peak of the chart, or back to a higher one.
    Peak(isize),
    /// In if positive, and out if negative.
    Zoom(isize),
    SelectRange,
    /// The map or collection that others are compared with.
    Mark,
    ToggleDescription,
    /// To the screen at this index.
    Screen(usize),
    /// To a later or an earlier table of the screen.
    Table(isize),
    NextPane,
    Jump,
    NextScope,
    NextIsolate,
    ToggleColdCode,
    Copy,
    Export,
    Edit,
    Reload,
    Sample(SampleKind),
    ShowLive,
    Help,
    Repaint,
    Suspend,
    Quit,
    Interrupt,
}

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Plain(KeyCode),
    Control(char),
}

const fn key(c: char) -> Key {
    Key::Plain(KeyCode::Char(c))
}

/// One line of the help.
pub struct Binding {
    keys: &'static [(Key, Action)],
    pub help: &'static str,
    /// Its word in the footer, for its first key. A binding with one also leads the help, where it is useful.
    pub hint: Option<&'static str>,
}

const fn bind(
    help: &'static str,
    hint: Option<&'static str>,
    keys: &'static [(Key, Action)],
) -> Binding {
    Binding { keys, help, hint }
}

/// In the order of the help and of the footer.
#[rustfmt::skip]
pub const BINDINGS: &[Binding] = {
    use Action::*;
    use Key::{Control, Plain};
    use KeyCode as Code;
    use Motion::*;
    &[
        bind("move", None, &[
            (key('j'), Move(Down(1))), (key('k'), Move(Up(1))),
            (Plain(Code::Down), Move(Down(1))), (Plain(Code::Up), Move(Up(1))),
        ]),
        bind("first; last", None, &[(key('g'), Move(First)), (key('G'), Move(Last))]),
        bind("first; last", None, &[(Plain(Code::Home), Move(First)), (Plain(Code::End), Move(Last))]),
        bind("page down; up", None, &[(Plain(Code::PageDown), Page(2)), (Plain(Code::PageUp), Page(-2))]),
        bind("half a page", None, &[(Control('d'), Page(1)), (Control('u'), Page(-1))]),
        bind("follow the row's link", Some("follow"), &[(Plain(Code::Enter), Follow)]),
        bind("go back", Some("back"), &[(Plain(Code::Backspace), Back)]),
        bind("mark it, to compare others", Some("compare"), &[(key('m'), Mark)]),
        bind("flame graph, or its table", Some("flame"), &[(key('f'), ToggleFlame)]),
        bind("zoom flame or time in; out", Some("zoom"), &[(key('+'), Zoom(1)), (key('-'), Zoom(-1))]),
        bind("invert the call tree", Some("invert"), &[(key('I'), Invert)]),
        bind("open, or go in", Some("open"), &[(key('l'), Move(In)), (Plain(Code::Right), Move(In))]),
        bind("close, or go up", None, &[(key('h'), Move(Out)), (Plain(Code::Left), Move(Out))]),
        bind("toggle; open the subtree", None, &[(key(' '), Move(Toggle)), (key('*'), Move(OpenSubtree))]),
        bind("next; previous sibling", None, &[(key('J'), Move(NextSibling)), (key('K'), Move(PreviousSibling))]),
        bind("clear search, zoom or range", Some("clear"), &[(Plain(Code::Esc), Clear)]),
        bind("group the rows another way", Some("group"), &[(key('b'), NextGrouping)]),
        bind("next tallest peak; back", Some("peak"), &[(key('z'), Peak(1)), (key('Z'), Peak(-1))]),
        bind("next; previous table", Some("table"), &[(key('t'), Table(1)), (key('T'), Table(-1))]),
        bind("fuzzy search", Some("search"), &[(key('/'), Search)]),
        bind("next; previous chunk or GC", Some("time"), &[(key(']'), Step(1)), (key('['), Step(-1))]),
        bind("next pane", Some("pane"), &[(Plain(Code::Tab), NextPane)]),
        bind("open the line in $EDITOR", Some("edit"), &[(key('o'), Edit)]),
        bind("next mark or match; back", Some("next mark"), &[(key('n'), Move(NextMark)), (key('N'), Move(PreviousMark))]),
        bind("start or end a time range", Some("range"), &[(key('v'), SelectRange)]),
        bind("big step; big step back", Some("leap"), &[(key('}'), Leap(1)), (key('{'), Leap(-1))]),
        bind("sort: next; previous column", Some("sort"), &[(key('>'), StepSort(1)), (key('<'), StepSort(-1))]),
        bind("sort: next column; reverse", None, &[(key('s'), StepSort(1)), (key('S'), ReverseSort)]),
        bind("screen", None, &[
            (key('1'), Screen(0)), (key('2'), Screen(1)), (key('3'), Screen(2)),
            (key('4'), Screen(3)), (key('5'), Screen(4)), (key('6'), Screen(5)),
            (key('7'), Screen(6)), (key('8'), Screen(7)), (key('9'), Screen(8)),
        ]),
        bind("jump to any table", None, &[(key(':'), Jump)]),
        bind("parent", Some("parent"), &[(key('p'), Move(Parent))]),
        bind("change whose code is shown", Some("scope"), &[(key('u'), NextScope)]),
        bind("next file or thread", Some("isolate"), &[(key('i'), NextIsolate)]),
        bind("show code that hardly ran", Some("cold code"), &[(key('x'), ToggleColdCode)]),
        bind("V8's own text for the map", Some("V8's text"), &[(key('d'), ToggleDescription)]),
        bind("copy the row", None, &[(key('y'), Copy)]),
        bind("export as CSV, or as stacks", None, &[(key('e'), Export)]),
        bind("reload; repaint; suspend", None, &[(key('r'), Reload), (Control('l'), Repaint), (Control('z'), Suspend)]),
        bind("help", Some("help"), &[(key('?'), Help)]),
        bind("quit", None, &[(key('q'), Quit), (Control('c'), Interrupt)]),
    ]
};

/// The help lists these only while a process is attached.
#[rustfmt::skip]
pub const LIVE_BINDINGS: &[Binding] = &[
    bind("take a CPU profile", None, &[(key('P'), Action::Sample(SampleKind::Profile))]),
    bind("take an allocation profile", None, &[(key('A'), Action::Sample(SampleKind::Allocations))]),
    bind("count the instance types", None, &[(key('C'), Action::Sample(SampleKind::ObjectStats))]),
    bind("take a heap snapshot", None, &[(key('H'), Action::Sample(SampleKind::Snapshot))]),
    bind("the live charts", None, &[(key('0'), Action::ShowLive)]),
];

/// For the man page.
pub fn keys_with_help() -> impl Iterator<Item = (String, String)> {
    BINDINGS
        .iter()
        .chain(LIVE_BINDINGS)
        .map(|binding| (binding.key_names().join(" "), binding.help.to_owned()))
}

pub fn action(event: KeyEvent) -> Option<Action> {
    let pressed = match event.code {
        KeyCode::Char(c) if event.modifiers.contains(KeyModifiers::CONTROL) => Key::Control(c),
        code => Key::Plain(code),
    };
    BINDINGS
        .iter()
        .chain(LIVE_BINDINGS)
        .flat_map(|binding| binding.keys)
        .find(|(key, _)| *key == pressed)
        .map(|&(_, action)| action)
}

impl Binding {
    pub fn first_action(&self) -> Action {
        let (_key, action) = self.keys[0];
        action
    }

    pub fn key_names(&self) -> Vec<String> {
        match self.first_action() {
            Action::Screen(_) => vec![format!("1-{}", self.keys.len())],
            _ => self.keys.iter().map(|&(key, _)| key_name(key)).collect(),
        }
    }
}

fn key_name(key: Key) -> String {
    match key {
        Key::Control(c) => format!("^{}", c.to_ascii_uppercase()),
        Key::Plain(KeyCode::Down) => "↓".to_owned(),
        Key::Plain(KeyCode::Up) => "↑".to_owned(),
        Key::Plain(KeyCode::Left) => "←".to_owned(),
        Key::Plain(KeyCode::Right) => "→".to_owned(),
        Key::Plain(KeyCode::PageDown) => "PgDn".to_owned(),
        Key::Plain(KeyCode::PageUp) => "PgUp".to_owned(),
        Key::Plain(KeyCode::Enter) => "Enter".to_owned(),
        Key::Plain(KeyCode::Backspace) => "Backspace".to_owned(),
        Key::Plain(code) => code.to_string(),
    }
}
