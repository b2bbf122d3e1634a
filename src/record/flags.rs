//! The flags that make a runtime record.

use anyhow::{Result, ensure};

use super::Kinds;
use crate::base::distinct;
use crate::v8log::Version;

/// Node 16. Earlier ones cannot take a snapshot as the heap runs out.
const FIRST_WITH_LAST_SNAPSHOT: Version = Version(9, 0);

#[derive(Clone, Copy)]
pub struct Folders<'a> {
    pub recording: &'a str,
    /// It lasts as long as the program runs.
    pub scratch: &'a str,
}

pub fn for_node(version: Version, kinds: Kinds, folders: Folders) -> Vec<String> {
    let recording = folders.recording;
    let mut flags = for_logs(version, kinds, folders);
    if kinds.gc_stats {
        // The hook forces a full collection for each sample.
        flags.push("--expose-gc".into());
        flags.push("--trace-event-categories=disabled-by-default-v8.gc_stats".into());
        flags.push(format!(
            "--trace-event-file-pattern={recording}/gc-${{pid}}-${{rotation}}.json"
        ));
    }
    if kinds.allocations {
        flags.push("--heap-prof".into());
        flags.push(format!("--heap-prof-dir={recording}"));
    }
    if kinds.heap && version >= FIRST_WITH_LAST_SNAPSHOT {
        flags.push("--heapsnapshot-near-heap-limit=1".into());
        flags.push(format!("--diagnostic-dir={recording}"));
    }
    flags
}

/// Deno takes V8's flags as one list with commas. The user's own stay in front.
pub fn for_deno(version: Version, kinds: Kinds, folders: Folders) -> Result<String> {
    let mut flags = for_logs(version, kinds, folders);
    ensure!(
        !flags.iter().any(|flag| flag.contains(',')),
        "Deno cannot take a path with a comma; name another folder with --output"
    );
    let users_flags = std::env::var("DENO_V8_FLAGS").unwrap_or_default();
    if !users_flags.is_empty() {
        flags.insert(0, users_flags);
    }
    Ok(flags.join(","))
}

pub fn permissions(Folders { recording, scratch }: Folders) -> Vec<String> {
    vec![
        format!("--allow-fs-read={scratch}/*"),
        format!("--allow-fs-write={scratch}/*"),
        format!("--allow-fs-write={recording}/*"),
    ]
}

fn for_logs(version: Version, kinds: Kinds, folders: Folders) -> Vec<String> {
    let mut names = Vec::new();
    if kinds.maps {
        names.extend(version.map_flags().unwrap_or_default());
        if version.maglev_loses_positions() {
            names.push("--no-maglev");
        }
    }
    if kinds.profile {
        names.push("--prof");
        names.extend(version.cost_flags());
        // The second run logs them, and a megamorphic site can log on every miss.
        if !kinds.twice {
            names.extend(version.inline_cache_flag());
        }
    }
    if names.is_empty() {
        return Vec::new();
    }
    let mut flags: Vec<_> = distinct(names).into_iter().map(str::to_owned).collect();
    // Otherwise V8 9.4 to 13.6 print a line for each deopt among the program's output.
    flags.push("--redirect-code-traces".into());
    flags.push(format!(
        "--redirect-code-traces-to={}/traces",
        folders.scratch
    ));
    // V8 adds the isolate's address and the pid. It reuses addresses, so the name also needs the time, which is `%t`.
    let name = if kinds.twice && kinds.profile {
        "profile"
    } else {
        "v8"
    };
    flags.push("--logfile-per-isolate".into());
    flags.push(format!(
        "--logfile={}/%t-{name}.log",
        folders.recording.replace('%', "%%")
    ));
    flags
}

#[cfg(test)]
mod tests {
    use super::*;

    const FOLDERS: Folders = Folders {
        recording: "/out/100%",
        scratch: "/scratch",
    };

    #[test]
    fn each_version_gets_its_own_spelling() {
        let has = |version, flag: &str| {
            for_node(version, Kinds::default().runs()[0], FOLDERS).contains(&flag.into())
        };
        assert!(has(Version(8, 4), "--trace-maps"));
        assert!(!has(Version(8, 4), "--log-maps"));
        assert!(has(Version(12, 4), "--log-maps"));
        assert!(!has(Version(11, 3), "--no-maglev"));
        assert!(has(Version(12, 4), "--no-maglev"));
        assert!(has(Version(13, 6), "--no-maglev"));
        assert!(!has(Version(14, 6), "--no-maglev"));
        assert!(has(Version(14, 6), "--logfile=/out/100%%/%t-v8.log"));
    }

    #[test]
    fn a_profile_of_its_own_logs_no_maps_or_inline_caches_and_keeps_maglev() {
        let twice = Kinds {
            twice: true,
            ..Kinds::default()
        };
        let runs = twice.runs().into_iter().map(|kinds| {
            let flags = for_node(Version(13, 6), kinds, FOLDERS);
            ["--prof", "--log-ic", "--log-maps", "--no-maglev"]
                .map(|flag| flags.contains(&flag.into()))
        });
        assert_eq!(
            runs.collect::<Vec<_>>(),
            [[true, false, false, false], [false, true, true, true]]
        );
    }

    #[test]
    fn deno_takes_its_flags_as_one_list() {
        let flags = for_deno(Version(14, 9), Kinds::default().runs()[0], FOLDERS).unwrap();
        assert!(flags.contains("--log-maps,--log-ic,"));
    }
}
