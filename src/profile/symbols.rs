//! The names of native functions, from the symbol table of an ELF binary on this machine.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use object::elf::PF_X;
use object::read::elf::{ElfFile64, ProgramHeader};
use object::{Endianness, Object, ObjectSymbol, ReadCache, SymbolKind};

/// Those of x64 and of arm64's kernels.
const PAGE_SIZES: [u64; 3] = [4 << 10, 16 << 10, 64 << 10];

type Elf<'data> = ElfFile64<'data, Endianness, &'data ReadCache<File>>;

/// Code in the file, and where it is in the address space that symbols use.
struct Segment {
    offsets: Range<u64>,
    address: u64,
}

/// The function at each offset into the file, or `None` where there is no symbol.
///
/// `mapped_bytes` is where a process's mapping of the file's code ended. A file whose code ends elsewhere is another build.
pub fn names_at(path: &Path, mapped_bytes: u64, offsets: &[u64]) -> Result<Vec<Option<String>>> {
    // The path comes from a recording, and opening a pipe would block.
    ensure!(path.metadata()?.is_file(), "it is no regular file");
    let data = ReadCache::new(File::open(path)?);
    let elf = Elf::parse(&data)?;
    let segments = code_segments(&elf);
    let ends_as_mapped = |segment: &Segment| {
        PAGE_SIZES
            .iter()
            .any(|&page| segment.offsets.end.checked_next_multiple_of(page) == Some(mapped_bytes))
    };
    ensure!(segments.iter().any(ends_as_mapped), "it is another build");

    let address_of = |offset: &u64| {
        let segment = segments
            .iter()
            .find(|segment| segment.offsets.contains(offset))?;
        segment.address.checked_add(offset - segment.offsets.start)
    };
    let mut wanted: Vec<_> = offsets
        .iter()
        .enumerate()
        .filter_map(|(index, offset)| Some((address_of(offset)?, index)))
        .collect();
    wanted.sort_unstable();

    let mut names = vec![None; offsets.len()];
    // A stripped library still names what it exports. Sizes keep those names off their neighbours.
    for symbol in elf.symbols().chain(elf.dynamic_symbols()) {
        let first = wanted.partition_point(|&(address, _)| address < symbol.address());
        let inside = wanted[first..]
            .iter()
            .take_while(|&&(address, _)| address - symbol.address() < symbol.size());
        let unnamed: Vec<_> = inside
            .map(|&(_, index)| index)
            .filter(|&index| names[index].is_none())
            .collect();
        if unnamed.is_empty() || symbol.kind() != SymbolKind::Text {
            continue;
        }
        let name = readable(symbol.name()?);
        for index in unnamed {
            names[index] = Some(name.clone());
        }
    }
    Ok(names)
}

fn code_segments(elf: &Elf) -> Vec<Segment> {
    let endian = elf.endian();
    let executable = elf
        .elf_program_headers()
        .iter()
        .filter(|header| header.p_flags(endian).contains(PF_X));
    let segments = executable.map(|header| {
        let (start, size) = header.file_range(endian);
        Segment {
            offsets: start..start.saturating_add(size),
            address: header.p_vaddr(endian),
        }
    });
    segments.collect()
}

/// Demangled, and without what tells overloads, instances and a compiler's copies apart.
fn readable(symbol: &str) -> String {
    let symbol = symbol.split_once(".llvm.").map_or(symbol, |(name, _)| name);
    if let Ok(rust) = rustc_demangle::try_demangle(symbol)
        && rust.to_string() != format!("{rust:#}")
    {
        return format!("{rust:#}");
    }
    let original = symbol.split('.').next().unwrap_or(symbol);
    if !original.starts_with("_Z") {
        return original.to_owned();
    }
    let options = cpp_demangle::DemangleOptions::new()
        .no_params()
        .no_return_type();
    let demangled = cpp_demangle::Symbol::new(original)
        .ok()
        .and_then(|symbol| symbol.demangle_with_options(&options).ok());
    match demangled {
        Some(name) => without_template_arguments(&name).replace("(anonymous namespace)::", ""),
        None => original.to_owned(),
    }
}

fn without_template_arguments(name: &str) -> String {
    let mut plain = String::new();
    let mut depth = 0_u32;
    for character in name.chars() {
        let is_in_operator = depth == 0
            && plain
                .trim_end_matches(['<', '>', '-', '='])
                .ends_with("operator");
        match character {
            '<' if !is_in_operator => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ if depth == 0 => plain.push(character),
            _ => {}
        }
    }
    plain.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_their_parameters_templates_and_suffixes() {
        assert_eq!(
            readable("_ZN2v88internal8JSObject12MigrateToMapEPNS0_7IsolateEi.part.0"),
            "v8::internal::JSObject::MigrateToMap"
        );
        assert_eq!(
            readable("_ZN2v88internal6String11WriteToFlatIhEEvPT_i"),
            "v8::internal::String::WriteToFlat"
        );
        assert_eq!(readable("_ZNSolsEi"), "std::ostream::operator<<");
        assert_eq!(
            readable("_ZN4core3fmt5write17h0123456789abcdefE"),
            "core::fmt::write"
        );
        assert_eq!(readable("memcpy"), "memcpy");
    }

    #[test]
    fn a_file_that_is_no_binary_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, b"\x7fELF\x02\x01\x01 and then nothing sensible").unwrap();
        assert!(names_at(file.path(), 4096, &[0]).is_err());
    }
}
