//! The words for waits, stalls, loading, packages and the other parts of the account of time.

use super::Words;
use super::basis::doubt_sentence;
use super::costs::caller_name;
use crate::base::text::clip;
use crate::base::units::{brief_micros, count, percent, plural};
use crate::findings::Finding;
use crate::findings::time::{CalleeKind, GarbageFigures, Occupation, StallFigures, WaitFigures};

const PATTERN_CELLS: usize = 24;
/// A count of modules is off by those that were compiled in its first and last tick.
const FEWEST_MODULES_STATED: usize = 10;

/// A title, an explanation and a fix.
type Sentences = (String, &'static str, &'static str);

pub fn words(finding: &Finding, occupation: &Occupation) -> Words {
    let (title, explanation, fix) = sentences(finding, occupation);
    let doubt = match occupation {
        Occupation::Package { .. } => String::new(),
        _ => doubt_sentence(finding.blame.basis),
    };
    Words {
        title,
        subject: occupation
            .stable_names()
            .first()
            .copied()
            .unwrap_or_default()
            .to_owned(),
        explanation: format!("{explanation}{doubt}"),
        evidence: evidence(finding, occupation),
        fix,
        improves: String::new(),
    }
}

fn sentences(finding: &Finding, occupation: &Occupation) -> Sentences {
    let function = caller_name(finding);
    match occupation {
        Occupation::Idle => (
            "idle, waiting for requests, timers or input".to_owned(),
            "The thread had nothing to run, and no await of yours is known to have waited for it. Faster code will not shorten this. `record` and `attach` follow awaits from the first idle tenth of a second on.",
            "",
        ),
        Occupation::Wait(wait) => of_wait(finding, wait),
        Occupation::Stall(stall) => (
            format!("{function} {}", stall.describe()),
            "While this runs, no other request, timer or input is answered.",
            "Use the asynchronous form of the call, move the work to a worker, or split it with await setImmediate().",
        ),
        Occupation::Gc(garbage) => of_garbage(garbage),
        Occupation::Compiling if finding.function.is_some() => (
            format!("compiling code for {function}"),
            "V8 parses and compiles what this function loads, evaluates or calls for the first time.",
            "If it makes code from strings, with eval, new Function or vm, make that once and keep it.",
        ),
        Occupation::Compiling => (
            "V8 compiling JavaScript".to_owned(),
            "This is spread over many functions, so it is mostly start-up.",
            "Load fewer modules, or record a longer run.",
        ),
        Occupation::Loading { package, modules } => (
            format!("loading {}", loaded(package.as_deref(), *modules)),
            "Finding, reading and compiling modules. For an import of yours it includes the packages that this one imports, and the code at their top level.",
            "Import only the file that you need, import it when it is first used, or bundle the program.",
        ),
        Occupation::Layout if finding.location().is_known() => (
            format!("layout, forced by {function}"),
            "Reading a size or a position after a change makes the browser lay the page out at once.",
            "Read all the sizes first, and then make all the changes.",
        ),
        Occupation::Layout => (
            "layout and styles".to_owned(),
            "The browser works out the styles and the boxes of the page.",
            "Show fewer elements, or limit a change's reach with the CSS property contain.",
        ),
        Occupation::Call { name, callee } => of_call(name, *callee, function),
        Occupation::Package { name, called_by } => (
            called_by
                .as_ref()
                .map_or(format!("time inside {name}"), |caller| {
                    format!("{name}, called by {caller}")
                }),
            "The time is in this package's own code, and in the built-ins that it calls. The `packages` table has the functions through which each package is entered.",
            "Switch off or narrow the rule, plug-in or option that leads here, or give it less input.",
        ),
        Occupation::PlugInScript(name) => (
            format!("through {name}"),
            "The tool enters a plug-in in this script, and this is all that runs below that.",
            "Switch this rule or step off, or give it fewer files.",
        ),
        Occupation::JavaScript => (
            format!(
                "plain JavaScript in {}",
                finding.function_name().unwrap_or(function)
            ),
            "The time is mostly in the function's own instructions, so V8 has nothing slow to point at.",
            "Call it less often, or give it less to do.",
        ),
        Occupation::Runtime => (
            "the runtime's own JavaScript".to_owned(),
            "Streams, HTTP, timers and promises, with none of the program's code on the stack.",
            "",
        ),
        Occupation::Native => (
            "native code outside JavaScript".to_owned(),
            "The runtime's event loop and system calls, and samples whose stack V8 could not walk. Some CPU profiles count waiting here too.",
            "",
        ),
    }
}

fn of_wait(finding: &Finding, wait: &WaitFigures) -> Sentences {
    let each = brief_micros(wait.micros as f64 / wait.count.max(1) as f64);
    let mut title = match wait.count {
        1 => format!("waits once, for {each}"),
        times if wait.are_in_turn() => {
            format!("waits {} times in a row, {each} each", count(times))
        }
        times => format!("waits {} times, {each} each", count(times)),
    };
    if let Some(outer) = finding.outer_call() {
        title += &format!(", for {}", outer.short());
    }
    let fix = if wait.are_in_turn() {
        "If they do not depend on each other, start them all and await Promise.all, or ask for everything in one request."
    } else {
        "Make what it waits for faster, or keep its result."
    };
    (
        title,
        "The thread was idle until this await could go on.",
        fix,
    )
}

fn of_garbage(garbage: &GarbageFigures) -> Sentences {
    let mut title = match garbage.young_share {
        Some(0.5..) => "collecting short-lived objects".to_owned(),
        Some(_) => "collecting long-lived objects".to_owned(),
        None => "garbage collection".to_owned(),
    };
    let explanation = "Time in the garbage collector follows from how much is allocated, and how much of that survives.";
    let Some((function, share)) = &garbage.allocator else {
        return (
            title,
            explanation,
            "See who allocates with: v8scope record --profile --allocations -- node app.js",
        );
    };
    title += &format!("; {} allocates {}", function.label(), percent(*share));
    (
        title,
        explanation,
        "Allocate less there: reuse objects and arrays, and keep numbers in a typed array.",
    )
}

fn of_call(name: &str, callee: CalleeKind, caller: &str) -> Sentences {
    match callee {
        CalleeKind::Blocking => (
            format!("{caller} blocks on {name}()"),
            "The thread can do nothing else until the file, the process or the other thread is ready.",
            "Call it once and keep the result, or use its asynchronous form.",
        ),
        CalleeKind::Computing => (
            format!("{name}(), called by {caller}"),
            "The time is in the runtime's own code, and not in the function that calls it.",
            "Call it less often or with less data, and keep results for inputs that recur.",
        ),
        CalleeKind::RegExp => (
            format!(
                "regular expression /{}/ in {caller}",
                clip(name, PATTERN_CELLS)
            ),
            "The time is in matching.",
            "Settle the common case by a cheaper test first, anchor the pattern, or remove nested repeats.",
        ),
        CalleeKind::Wasm => (
            format!("WebAssembly {name}(), called by {caller}"),
            "The time is in the WebAssembly module. The `ticks` table has its functions.",
            "",
        ),
    }
}

fn loaded(package: Option<&str>, modules: usize) -> String {
    let step = 10_usize.pow(modules.max(10).ilog10() - 1);
    let about = count((modules + step / 2) / step * step);
    match package {
        _ if modules < FEWEST_MODULES_STATED => package.unwrap_or("modules").to_owned(),
        Some(package) => format!("{package}: about {about} modules"),
        None => format!("about {about} modules"),
    }
}

fn evidence(finding: &Finding, occupation: &Occupation) -> String {
    match (occupation, &finding.function) {
        (Occupation::Wait(wait), _) => format!(
            "{} of its {} began as another wait ended, so {}",
            count(wait.in_turn),
            plural(wait.count, "wait"),
            if wait.are_in_turn() {
                "they run one after another"
            } else {
                "they are no chain"
            }
        ),
        (Occupation::Stall(stall), _) => format!(
            "{}, {} in all",
            plural(stall.count, "stall"),
            brief_micros(stall.total_us as f64)
        ),
        (
            Occupation::Gc(GarbageFigures {
                young_share: Some(share),
                ..
            }),
            _,
        ) => {
            format!(
                "The collector of young objects has {} of the ticks that name one",
                percent(*share)
            )
        }
        (Occupation::Package { .. }, Some(function)) => format!(
            "Most of it runs under {} ({})",
            function.label(),
            function.location().short()
        ),
        _ => String::new(),
    }
}

impl StallFigures {
    /// `blocks the loop 4 times, to 260 ms`
    pub fn describe(&self) -> String {
        let longest = brief_micros(self.longest_us as f64);
        match self.count {
            1 => format!("blocks the loop for {longest}"),
            times => format!("blocks the loop {} times, to {longest}", count(times)),
        }
    }

    /// The same in fewer words, beside another title.
    pub fn in_brief(&self) -> String {
        let longest = brief_micros(self.longest_us as f64);
        match self.count {
            1 => format!("a stall of {longest}"),
            times => format!("{} stalls, to {longest}", count(times)),
        }
    }
}
