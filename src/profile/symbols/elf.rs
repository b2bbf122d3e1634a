//! The symbol table of an ELF binary.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use object::elf::{
    FileHeader64, PF_X, ProgramHeader64, SHT_DYNSYM, SHT_SYMTAB, STT_FUNC, SectionHeader64, Sym64,
};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, Sym};
use object::{Endianness, ReadCache, ReadRef};

use super::readable;

/// Those of x64 and of arm64's kernels.
const PAGE_SIZES: [u64; 3] = [4 << 10, 16 << 10, 64 << 10];

type ElfSection = SectionHeader64<Endianness>;

/// Code in the file, and where it is in the address space that symbols use.
struct Segment {
    offsets: Range<u64>,
    address: u64,
}

/// The function at each offset into the file, or `None` where there is no symbol.
///
/// `mapped_bytes` is where a process's mapping of the file's code ended. A file whose code ends elsewhere is another build.
pub fn names_at(path: &Path, mapped_bytes: u64, offsets: &[u64]) -> Result<Vec<Option<String>>> {
    let data = ReadCache::new(File::open(path)?);
    let header = FileHeader64::<Endianness>::parse(&data)?;
    let endian = header.endian()?;
    let segments = code_segments(header.program_headers(endian, &data)?, endian);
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

    // A stripped library still names what it exports. Sizes keep those names off their neighbours.
    let sections = header.section_headers(endian, &data)?;
    let of_type = |wanted| {
        sections
            .iter()
            .find(|section| section.sh_type(endian) == wanted)
    };
    let mut names = vec![None; offsets.len()];
    let Some(table) = of_type(SHT_SYMTAB).or(of_type(SHT_DYNSYM)) else {
        return Ok(names);
    };
    let strings = sections
        .get(table.sh_link(endian) as usize)
        .context("its symbols have no names")?;
    let strings_start = strings.sh_offset(endian);
    let strings_end = strings_start.saturating_add(strings.sh_size(endian));
    for_each_function(path, table, endian, |symbol| {
        let start = symbol.st_value(endian);
        let first = wanted.partition_point(|&(address, _)| address < start);
        let inside = wanted[first..]
            .iter()
            .take_while(|&&(address, _)| address - start < symbol.st_size(endian));
        let unnamed: Vec<_> = inside
            .map(|&(_, index)| index)
            .filter(|&index| names[index].is_none())
            .collect();
        if unnamed.is_empty() {
            return;
        }
        let name_start = strings_start.saturating_add(symbol.st_name(endian).into());
        let name = (&data).read_bytes_at_until(name_start..strings_end, 0).ok();
        let name = name.map(|name| readable(&String::from_utf8_lossy(name)));
        for index in unnamed {
            names[index] = name.clone();
        }
    })?;
    Ok(names)
}

/// Node's tables are 17 MB, more than most logs need, so they are never held whole.
fn for_each_function(
    path: &Path,
    table: &ElfSection,
    endian: Endianness,
    mut visit: impl FnMut(&Sym64<Endianness>),
) -> Result<()> {
    let mut reader = BufReader::with_capacity(64 << 10, File::open(path)?);
    reader.seek(SeekFrom::Start(table.sh_offset(endian)))?;
    let mut symbol = Sym64::default();
    for _ in 0..table.sh_size(endian) / size_of_val(&symbol) as u64 {
        reader.read_exact(object::bytes_of_mut(&mut symbol))?;
        if symbol.st_type() == STT_FUNC {
            visit(&symbol);
        }
    }
    Ok(())
}

fn code_segments(headers: &[ProgramHeader64<Endianness>], endian: Endianness) -> Vec<Segment> {
    let executable = headers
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
