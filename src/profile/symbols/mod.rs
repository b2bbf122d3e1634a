//! The names of native functions, from the symbol table of a binary on this machine.

mod elf;
mod macho;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};

/// The function at each offset from the start of the code that a log lists, or `None` where there is no symbol.
/// A file whose code does not have `mapped_bytes` is another build.
pub fn names_at(path: &Path, mapped_bytes: u64, offsets: &[u64]) -> Result<Vec<Option<String>>> {
    // The path comes from a recording, and opening a pipe would block.
    ensure!(path.metadata()?.is_file(), "it is no regular file");
    let mut magic = [0; 4];
    File::open(path)?.read_exact(&mut magic)?;
    match &magic {
        b"\x7fELF" => elf::names_at(path, mapped_bytes, offsets),
        // A Windows binary names only what it exports, and none of that is V8's own.
        [b'M', b'Z', ..] => Ok(vec![None; offsets.len()]),
        _ => macho::names_at(path, mapped_bytes, offsets),
    }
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
