//! The binaries of the process, and whether the files on this machine can name their functions.

use std::path::PathBuf;
use std::time::SystemTime;

use super::code_map::CodeMap;
use super::{LogReader, Parsed, Record};
use crate::base::text::file_name;
use crate::base::{HashMap, distinct, group_in_order};
use crate::input::Disk;
use crate::profile::{FunctionId, FunctionKind, symbols};
use crate::v8log::Version;

const OTHER_BUILD: &str = "a binary on this machine is damaged, or not the one that ran, so its ticks carry its name alone";
/// That of Node 24.
const FIRST_WITH_SINGLE_SLIDE: Version = Version(13, 6);
pub const UNLISTED_LIBRARY: &str = "(unknown)";
const BUILTIN_PREFIX: &str = "Builtins_";
/// Enough that no other build has them all at the same addresses.
const BUILTINS_COMPARED: usize = 64;

/// The function at each address that a symbol names.
pub type NativeNames = HashMap<u64, FunctionId>;

#[derive(Clone, Default)]
pub struct Libraries {
    /// The program itself comes first.
    list: Vec<Library>,
    indices: CodeMap<usize>,
    builtins: Vec<(u64, FunctionId)>,
}

#[derive(Clone)]
struct Library {
    path: PathBuf,
    /// Where the first byte of the file would be.
    start: u64,
    size: u64,
    /// How far macOS has moved it. 0 elsewhere.
    slide: u64,
    function: FunctionId,
}

/// What the file at a library's path turned out to be.
#[derive(Clone)]
enum Binary {
    Missing,
    Other,
    /// With the name at each address that has one.
    Same(Vec<(u64, String)>),
}

impl Library {
    fn as_recorded(&self, addresses: Vec<u64>, disk: &Disk) -> Binary {
        let named = |address: u64| {
            Some((
                address,
                disk.symbol(&self.path, address - self.start)?.to_owned(),
            ))
        };
        Binary::Same(addresses.into_iter().filter_map(named).collect())
    }
}

impl Libraries {
    pub fn function_at(&mut self, address: u64) -> Option<FunctionId> {
        self.indices
            .find(address)
            .map(|index| self.list[index].function)
    }

    /// On macOS, Node 20 and 22 add the slide to an address that has it already. V8's built-ins show where its code is.
    fn undo_double_slide(&mut self, version: Option<Version>) {
        let Some(&(builtin, _)) = self.builtins.first() else {
            return;
        };
        let holds_builtin =
            |start: u64, library: &Library| builtin.wrapping_sub(start) < library.size;
        let is_doubled = |library: &Library| {
            library.slide > 0 && holds_builtin(library.start.wrapping_sub(library.slide), library)
        };
        // A slide may be smaller than the code, and then both ranges hold the built-in. Those versions are known.
        if !self.list.iter().any(is_doubled)
            || version >= Some(FIRST_WITH_SINGLE_SLIDE)
                && self
                    .list
                    .iter()
                    .any(|library| holds_builtin(library.start, library))
        {
            return;
        }
        self.indices = CodeMap::default();
        for (index, library) in self.list.iter_mut().enumerate() {
            library.start = library.start.wrapping_sub(library.slide);
            self.indices.insert(library.start, library.size, index);
        }
    }

    /// Under Wine a log has all of V8's own code and no library, so any other address is native code.
    pub fn are_unlisted(&self) -> bool {
        self.list.is_empty() && !self.builtins.is_empty()
    }

    pub fn add_builtin(&mut self, address: u64, function: FunctionId) {
        self.builtins.push((address, function));
    }
}

impl LogReader {
    pub(super) fn shared_library(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let path = String::from_utf8_lossy(fields.unquoted()?);
        let start = fields.address()?;
        let size = fields.address()?.checked_sub(start)?;
        let slide = fields.unsigned().unwrap_or(0);
        let function = self
            .code
            .function_named(FunctionKind::Library, file_name(&path).as_bytes());
        let libraries = &mut self.ticks.libraries;
        libraries.indices.insert(start, size, libraries.list.len());
        libraries.list.push(Library {
            path: path.into_owned().into(),
            start,
            size,
            slide,
            function,
        });
        Some(())
    }

    pub(super) fn name_native_code(
        &mut self,
        addresses: impl Iterator<Item = u64>,
        written_at: Option<SystemTime>,
        disk: &Disk,
    ) -> NativeNames {
        let libraries = &mut self.ticks.libraries;
        libraries.undo_double_slide(self.version);
        let by_library = distinct(addresses)
            .into_iter()
            .filter_map(|address| Some((libraries.indices.find(address)?, address)));
        let mut wanted = group_in_order(by_library);
        if wanted.is_empty() {
            return NativeNames::new();
        }
        // If the program is not here, this is another machine, and its system libraries are not to be trusted either.
        let program = libraries.indices.find(libraries.list[0].start).unwrap_or(0);
        if wanted.iter().all(|&(index, _)| index != program) {
            wanted.push((program, Vec::new()));
        }
        wanted.sort_by_cached_key(|&(index, _)| index != program);

        let mut names = NativeNames::new();
        for (index, addresses) in wanted {
            let library = &self.ticks.libraries.list[index];
            let binary = if disk.is_sealed() {
                library.as_recorded(addresses, disk)
            } else {
                self.read_binary(library, addresses, written_at)
            };
            if let Binary::Same(found) = &binary {
                let by_offset = found
                    .iter()
                    .map(|(address, name)| (address - library.start, name.clone()));
                disk.keep_symbols(&library.path, by_offset);
            }
            self.warnings
                .add(OTHER_BUILD, u64::from(matches!(binary, Binary::Other)));
            match binary {
                Binary::Same(found) => names.extend(
                    found
                        .into_iter()
                        .map(|(address, name)| (address, self.function_of_symbol(&name))),
                ),
                _ if index == program => break,
                _ => {}
            }
        }
        names
    }

    /// A binary that holds V8 must have the built-ins where the log has them. Any other must be older than the log.
    fn read_binary(
        &self,
        library: &Library,
        addresses: Vec<u64>,
        written_at: Option<SystemTime>,
    ) -> Binary {
        let is_local =
            library.path.is_absolute() && !library.path.to_string_lossy().starts_with(r"\\");
        let Some(metadata) = is_local.then(|| library.path.metadata().ok()).flatten() else {
            return Binary::Missing;
        };
        let is_inside = |&&(address, _): &&(u64, FunctionId)| {
            address.wrapping_sub(library.start) < library.size
        };
        let builtins: Vec<_> = self
            .ticks
            .libraries
            .builtins
            .iter()
            .filter(is_inside)
            .collect();
        let compared: Vec<_> = builtins
            .iter()
            .step_by(builtins.len() / BUILTINS_COMPARED + 1)
            .collect();
        let all_addresses = addresses
            .iter()
            .copied()
            .chain(compared.iter().map(|(address, _)| *address));
        let offsets: Vec<_> = all_addresses
            .map(|address| address - library.start)
            .collect();
        let Ok(mut names) = symbols::names_at(&library.path, library.size, &offsets) else {
            return Binary::Other;
        };

        let builtin_names = names.split_off(addresses.len());
        let agreements =
            compared
                .iter()
                .zip(&builtin_names)
                .filter_map(|((_, function), symbol)| {
                    let logged = &*self.code.functions.values[*function].text;
                    Some(
                        symbol
                            .as_ref()?
                            .strip_prefix(BUILTIN_PREFIX)
                            .map(str::as_bytes)
                            == Some(logged),
                    )
                });
        let agreements: Vec<_> = agreements.collect();
        let is_newer_than_log = metadata
            .modified()
            .ok()
            .zip(written_at)
            .is_some_and(|(binary, log)| binary > log);
        let is_same = if agreements.is_empty() {
            !is_newer_than_log
        } else {
            !agreements.contains(&false)
        };
        if !is_same {
            return Binary::Other;
        }
        Binary::Same(
            addresses
                .into_iter()
                .zip(names)
                .filter_map(|(address, name)| Some((address, name?)))
                .collect(),
        )
    }

    /// V8 may run a copy of its built-ins and log only that, while C++ calls the originals.
    fn function_of_symbol(&mut self, symbol: &str) -> FunctionId {
        let (kind, name) = match symbol.strip_prefix(BUILTIN_PREFIX) {
            Some(name) if name.ends_with("Handler") && !name.contains("Promise") => {
                (FunctionKind::BytecodeHandler, name)
            }
            Some(name) => (FunctionKind::Builtin, name),
            None => (FunctionKind::Native, symbol),
        };
        self.code.function_named(kind, name.as_bytes())
    }
}
