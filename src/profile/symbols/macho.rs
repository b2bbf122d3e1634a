//! The symbol table of a Mach-O binary. A log gives the bounds of its `__text` section.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use object::read::macho::{FatArch, MachOFatFile32, MachOFile64};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, ReadCache, ReadRef};

use super::readable;

pub fn names_at(path: &Path, text_bytes: u64, offsets: &[u64]) -> Result<Vec<Option<String>>> {
    let cache = ReadCache::new(File::open(path)?);
    // Node's installer has one file for both processors.
    let slices = match MachOFatFile32::parse(&cache) {
        Ok(fat) => fat.arches().iter().map(FatArch::file_range).collect(),
        Err(_) => vec![(0, path.metadata()?.len())],
    };
    let mut found = slices
        .into_iter()
        .filter_map(|(start, size)| names_in(cache.range(start, size), text_bytes, offsets));
    found.next().context("it is another build")
}

/// A symbol has no size, so a function ends where the next begins.
fn names_in<'a>(
    data: impl ReadRef<'a>,
    text_bytes: u64,
    offsets: &[u64],
) -> Option<Vec<Option<String>>> {
    let file = MachOFile64::<Endianness, _>::parse(data).ok()?;
    // Without that section nothing tells which build it is, and there is nothing to name.
    let Some(text) = file.section_by_name("__text") else {
        return Some(vec![None; offsets.len()]);
    };
    if text.size() != text_bytes {
        return None;
    }
    let in_text = file
        .symbols()
        .filter(|symbol| symbol.section_index() == Some(text.index()));
    let mut starts: Vec<_> = in_text
        .filter_map(|symbol| {
            Some((
                symbol.address().checked_sub(text.address())?,
                symbol.index(),
            ))
        })
        .collect();
    starts.sort_unstable_by_key(|&(start, _)| start);
    let name_at = |&offset: &u64| {
        let (_, index) = starts[starts
            .partition_point(|&(start, _)| start <= offset)
            .checked_sub(1)?];
        let name = file.symbol_by_index(index).ok()?.name().ok()?;
        Some(readable(name.strip_prefix('_').unwrap_or(name)))
    };
    Some(offsets.iter().map(name_at).collect())
}

#[cfg(test)]
mod tests {
    /// It has 0x100 bytes of code, with `Builtins_Abort` at their start and `parse` at 0x80.
    fn sample_file() -> Vec<u8> {
        let words = |words: &[u32]| {
            words
                .iter()
                .flat_map(|word| word.to_le_bytes())
                .collect::<Vec<_>>()
        };
        let name = |name: &str| format!("{name:\0<16}").into_bytes();
        let header = words(&[0xfeed_facf, 0x0100_000c, 0, 2, 2, 176, 0, 0]);
        let segment = [
            words(&[0x19, 152]),
            name("__TEXT"),
            words(&[0, 1, 0x2000, 0, 0, 0, 0, 0, 5, 5, 1, 0]),
        ]
        .concat();
        let section = [
            name("__text"),
            name("__TEXT"),
            words(&[0x1000, 1, 0x100, 0, 0, 0, 0, 0, 0, 0, 0, 0]),
        ]
        .concat();
        let strings = b"\0_Builtins_Abort\0_parse\0".to_vec();
        let table = words(&[2, 24, 208, 2, 240, strings.len() as u32]);
        let symbols = words(&[1, 0x010f, 0x1000, 1, 17, 0x010f, 0x1080, 1]);
        [header, segment, section, table, symbols, strings].concat()
    }

    #[test]
    fn a_file_with_other_code_is_another_build_and_one_with_none_only_lacks_names() {
        let other_size = super::names_in(&sample_file()[..], 0x200, &[0]);
        assert_eq!(other_size, None);
        let mut no_sections = sample_file();
        no_sections[16..24].fill(0);
        assert_eq!(
            super::names_in(&no_sections[..], 0x100, &[0]),
            Some(vec![None])
        );
    }

    #[test]
    fn ticks_get_their_names_whether_or_not_node_has_added_the_slide_twice() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, sample_file()).unwrap();
        for start in [0x1_0000_5000_u64, 0x1_0000_9000] {
            let log = format!(
                "v8-version,12,4,0,0,0\nshared-library,{},{start:#x},{:#x},16384\n\
                 code-creation,Builtin,2,0,0x100005000,64,Abort\ntick,0x100005090,1,0,0x0,0\n",
                file.path().display().to_string().replace('\\', "\\\\"),
                start + 0x100
            );
            assert_eq!(
                crate::testing::report("ticks", log, &["function"])[0][0],
                "parse"
            );
        }
    }
}
