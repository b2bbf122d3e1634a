//! From the name of a script to the path of its file.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::Url;

/// The file that a script's name stands for, if it is an absolute path or a `file:` URL on this machine.
pub fn local_path(script: &str) -> Option<PathBuf> {
    let path = if script.starts_with("file:") {
        url::Url::parse(script).ok()?.to_file_path().ok()?
    } else {
        PathBuf::from(script)
    };
    let is_network_share = path.to_string_lossy().starts_with(r"\\");
    (path.is_absolute() && !is_network_share).then_some(path)
}

/// The decoded path of a `file:` URL, and any other name as it is.
pub fn without_file_scheme(name: &str) -> String {
    // A query tells two instances of one module apart.
    if !name.starts_with("file:///") || name.contains(['?', '#']) {
        return name.to_owned();
    }
    // The URL decides whose path it is, and not the system that reads it.
    let path = percent_decode_str(&name["file://".len()..]).decode_utf8_lossy();
    match path.as_bytes() {
        [b'/', drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => {
            path[1..].replace('/', "\\")
        }
        _ => path.into_owned(),
    }
}

/// What a reference in the script or map of that name points to. Without a base, or with a scheme of its own, it stays as it is.
pub fn resolve(base: &str, reference: &str) -> String {
    if Url::parse(reference).is_ok_and(|url| url.scheme() != "file") {
        return reference.to_owned();
    }
    let base = match local_path(base) {
        Some(path) => Url::from_file_path(path).ok(),
        None => Url::parse(base).ok(),
    };
    match Url::options().base_url(base.as_ref()).parse(reference) {
        Ok(url) => without_file_scheme(url.as_str()),
        Err(_) => reference.to_owned(),
    }
}

/// `./src/a.ts`, for `webpack://shop/./src/a.ts?1f` or `webpack-internal:///(ssr)/./src/a.ts`.
pub fn path_in_webpack_project(name: &str) -> Option<&str> {
    let (_scheme, rest) = name.strip_prefix("webpack")?.split_once("://")?;
    let (_namespace, path) = rest.split('?').next()?.split_once('/')?;
    // A scoped namespace or a layer is one more part.
    let relative_at = ["/./", "/../"]
        .iter()
        .filter_map(|start| path.find(start))
        .min();
    match relative_at {
        Some(slash) if !path.starts_with('.') => Some(&path[slash + 1..]),
        _ => Some(path),
    }
}

/// Where the script's file may be, likeliest first. Webpack's project is some folder above the bundle or its map.
pub fn candidates(name: &str, named_in: Option<&Path>) -> Vec<PathBuf> {
    let (Some(relative), Some(bundle)) = (path_in_webpack_project(name), named_in) else {
        return local_path(name).into_iter().collect();
    };
    // The root of the file system is no project, and `bin/x` or `lib/x` could be found there.
    let folders = bundle
        .ancestors()
        .skip(1)
        .filter(|folder| folder.parent().is_some());
    let urls =
        folders.filter_map(|folder| Url::from_directory_path(folder).ok()?.join(relative).ok());
    urls.filter_map(|url| local_path(url.as_str())).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_windows_url_gives_a_windows_path() {
        assert_eq!(
            without_file_scheme("file:///Z:/my%20app/a.js"),
            r"Z:\my app\a.js"
        );
    }

    #[test]
    fn a_reference_is_a_url() {
        assert_eq!(
            resolve("/app/dist/a.js.map", "../src/my%20file.ts"),
            "/app/src/my file.ts"
        );
        assert_eq!(
            resolve("https://shop.test/js/a.js", "../a.ts"),
            "https://shop.test/a.ts"
        );
        assert_eq!(
            resolve("/app/a.js.map", "webpack://shop/./a.ts"),
            "webpack://shop/./a.ts"
        );
        assert_eq!(resolve("evaluated", "a.ts"), "a.ts");
    }

    #[test]
    fn a_webpack_module_is_looked_for_above_its_bundle() {
        for name in [
            "webpack://shop/./src/a.ts?",
            "webpack://@my/shop/./src/a.ts",
            "webpack-internal:///(ssr)/./src/a.ts",
            "webpack:///src/a.ts",
        ] {
            assert_eq!(
                candidates(name, Some(Path::new("/app/dist/main.js"))),
                [Path::new("/app/dist/src/a.ts"), Path::new("/app/src/a.ts")]
            );
        }
    }
}

/// For each path, the fewest folders that tell it from the others of the same file name and package.
pub fn telling_folders<'a>(paths: &[(Option<&'a str>, &'a str)]) -> Vec<usize> {
    let backwards = |&(package, path): &(Option<&'a str>, &'a str)| {
        (package, Vec::from_iter(path.rsplit(['/', '\\'])))
    };
    let mut sorted: Vec<_> = paths.iter().map(backwards).zip(0..).collect();
    sorted.sort_unstable();
    // Sorted from their ends, the paths that are most alike are neighbours.
    let equal_runs: Vec<_> = sorted.chunk_by(|(a, _), (b, _)| a == b).collect();
    let mut folders = vec![0; paths.len()];
    for pair in equal_runs.windows(2) {
        let ((package, parts), _) = &pair[0][0];
        let ((other_package, other_parts), _) = &pair[1][0];
        if package == other_package {
            let shared = parts
                .iter()
                .zip(other_parts)
                .take_while(|(a, b)| a == b)
                .count();
            for &(_, index) in pair[0].iter().chain(pair[1]) {
                folders[index] = shared.max(folders[index]);
            }
        }
    }
    folders
}
