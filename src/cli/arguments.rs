//! The command line. Help, the man page and completions all come from this one definition.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::LazyLock;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, ValueHint};

use crate::base::TimeRange;
use crate::base::distinct;
use crate::findings::Gate;
use crate::report::OutputFormat;
use crate::source::Scope;
use crate::table::Sort;
use crate::views::Counting;
use crate::views::{SCREENS, StartingPoint, View, catalogue};
use crate::{attach, record, tui};

const MOST_CHUNKS: i64 = 1_000_000;

const EXAMPLES: &str = "\
Examples:
  v8scope demo                               explore the built-in sample
  v8scope record -- npm test                 record a command, then explore it
  v8scope attach 1234                        watch and sample a running Node
  v8scope v8.log gc.txt                      explore several files together
  v8scope record --heap --every 60 -- node app.js
  v8scope after.heapsnapshot --baseline before.heapsnapshot
  v8scope report findings new/ --baseline old/ --fail-on new
  v8scope report classes app.heapsnapshot --limit 10 --format json

Exit status: 0, or 1 when a --fail-on gate trips, or 2 for an error. record exits with the status of the command that it ran.";

/// Find why a JavaScript program is slow and why it grows, from V8's logs, profiles and heap snapshots
#[derive(Parser)]
#[command(name = "v8scope", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Subcommand>,
    /// Files or folders, plain, gzip or zstd; `-` is standard input [default: ./v8.log or ./isolate-*.log]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Read on as the files or folders grow
    #[arg(long)]
    pub follow: bool,
    #[command(flatten)]
    pub explorer: ExplorerArguments,
}

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Explore the built-in sample, which fills every screen
    Demo(ExplorerArguments),
    /// Print one table; without TABLE, list the tables and what each needs
    Report(ReportArguments),
    /// Run a command with the right flags for each Node or Deno in it, then explore what they wrote
    Record(RecordArguments),
    /// Watch a running process, and take profiles, object statistics and snapshots from it
    Attach(AttachArguments),
    /// Closes the inspector that `attach` has opened, if that is killed
    #[command(name = attach::GUARD_COMMAND, hide = true)]
    Guard { pid: i32 },
    /// Disconnects in good order, if `attach` is killed
    #[command(name = attach::HOLDER_COMMAND, hide = true)]
    Hold,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

/// What the explorer and reports have in common.
#[derive(Args, Default)]
pub struct SelectionArguments {
    /// Compare with an earlier file or folder
    #[arg(long, value_name = "FILE")]
    pub baseline: Vec<PathBuf>,
    /// Only events in this stretch, in milliseconds; either end may be `auto`
    #[arg(long, value_name = "START,END")]
    pub range: Option<TimeRange>,
    /// Whose code to show [default: deps in the explorer and for overview, findings, costs and leaks; all in other reports]
    #[arg(long)]
    pub scope: Option<Scope>,
    /// A source map to use, where none is found inline or beside the script
    #[arg(long, value_name = "FILE")]
    pub source_map: Vec<PathBuf>,
    /// Only rows that match this fuzzy search
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub filter: Option<String>,
    /// Sort by a column's key, quantities falling and text rising; -COLUMN reverses that
    #[arg(long, value_name = "COLUMN", allow_hyphen_values = true)]
    pub sort: Option<Sort>,
    /// The object for `retainers` and `path`, or the rank for `evidence`, `holder` and `source`
    #[arg(long, value_name = "N", value_parser = |text: &str| text.trim_start_matches('@').parse::<u64>())]
    pub id: Option<u64>,
}

#[derive(Args, Default)]
pub struct ExplorerArguments {
    /// Open on this screen, such as `sites`, or on this table (`v8scope report` lists them)
    #[arg(long, value_name = "NAME", value_parser = starting_point(), hide_possible_values = true)]
    pub view: Option<StartingPoint>,
    #[command(flatten)]
    pub selection: SelectionArguments,
    #[command(flatten)]
    pub display: DisplayArguments,
}

#[derive(Args, Default)]
pub struct DisplayArguments {
    /// Draw with ASCII alone, as in a locale that is not UTF-8
    #[arg(long)]
    pub ascii: bool,
    /// Take clicks and the wheel, at the cost of the terminal's own text selection
    #[arg(long)]
    pub mouse: bool,
}

#[derive(Args)]
pub struct ReportArguments {
    /// The table to print
    #[arg(value_parser = table_name(), hide_possible_values = true)]
    pub table: Option<&'static View>,
    /// Files or folders; `-` is standard input [default: ./v8.log or ./isolate-*.log]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// How to print it
    #[arg(long, default_value = "table")]
    pub format: OutputFormat,
    /// At most this many rows [default: all, but 100 in a table on a terminal]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// How many stretches `timeline` has
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=MOST_CHUNKS))]
    pub chunks: u32,
    /// Exit with status 1 if `findings` or `leaks` has such rows
    #[arg(long, value_name = "WHICH")]
    pub fail_on: Option<Gate>,
    /// Only the Nth largest isolate, as the explorer shows it
    #[arg(long, value_name = "N")]
    pub isolate: Option<NonZeroUsize>,
    /// That isolate's Nth collection [default: its peak]
    #[arg(long, value_name = "N", requires = "isolate")]
    pub collection: Option<NonZeroUsize>,
    /// Only the pauses of the Nth process or thread, as the explorer shows them
    #[arg(long, value_name = "N")]
    pub run: Option<NonZeroUsize>,
    #[command(flatten)]
    pub counting: Counting,
    #[command(flatten)]
    pub selection: SelectionArguments,
}

#[derive(Args)]
pub struct RecordArguments {
    #[command(flatten)]
    pub options: record::RecordOptions,
    /// Any command that ends up in Node or Deno, such as `npm test`
    #[arg(required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct AttachArguments {
    /// The pid of a Node, or the address of an inspector that is open: Node's, Deno's or Chromium's
    #[arg(value_name = "PID|HOST:PORT")]
    pub target: attach::Target,
    #[command(flatten)]
    pub options: attach::AttachOptions,
    #[command(flatten)]
    pub display: DisplayArguments,
}

impl DisplayArguments {
    pub fn options(&self) -> tui::ExplorerOptions {
        tui::ExplorerOptions {
            is_ascii: self.ascii,
            takes_mouse: self.mouse,
            ..tui::ExplorerOptions::default()
        }
    }
}

fn table_name() -> impl TypedValueParser<Value = &'static View> {
    let names = catalogue::tables().map(|view| {
        PossibleValue::new(view.name)
            .alias(view.title)
            .help(view.about)
    });
    PossibleValuesParser::new(names)
        .try_map(|name| catalogue::table_named(&name).ok_or("there is no such table"))
}

fn starting_point() -> impl TypedValueParser<Value = StartingPoint> {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
        let screens = SCREENS.iter().map(|screen| screen.name.to_lowercase());
        distinct(
            screens.chain(
                catalogue::tables()
                    .flat_map(|view| [view.name, view.title])
                    .map(str::to_owned),
            ),
        )
    });
    PossibleValuesParser::new(NAMES.iter().map(String::as_str))
        .map(|name| StartingPoint::named(&name))
}
