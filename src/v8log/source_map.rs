//! From logged positions to the lines that people wrote. Source maps come from local files only.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use sourcemap::DecodedMap;

use super::source::{local_path, read_text};
use super::{FunctionId, Log, Origin, PositionId, Spot};
use crate::base::Sym;
use crate::base::text::file_name;

/// A place in source, after any source map.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location<'a> {
    pub script: Option<Cow<'a, str>>,
    pub spot: Option<Spot>,
}

impl Location<'_> {
    pub fn into_owned(self) -> Location<'static> {
        Location {
            script: self.script.map(|script| Cow::Owned(script.into_owned())),
            spot: self.spot,
        }
    }

    pub fn line(&self) -> Option<u32> {
        self.spot.map(|spot| spot.line)
    }

    /// `orders.js:12`. Names that say little alone keep their folder: `router/index.js:12`.
    pub fn short(&self) -> String {
        let script = self
            .script
            .as_deref()
            .map_or("", |script| match file_name(script) {
                _ if script.starts_with("node:") => script,
                name if name.starts_with("index.") => {
                    let folder = file_name(script.strip_suffix(name).unwrap_or_default());
                    script
                        .get(script.len().saturating_sub(folder.len() + 1 + name.len())..)
                        .unwrap_or(name)
                }
                name => name,
            });
        match (script, self.line()) {
            (_, None) => script.to_owned(),
            ("", Some(line)) => format!("(unnamed):{line}"),
            (_, Some(line)) => format!("{script}:{line}"),
        }
    }

    /// `/app/orders.js:12:5`
    pub fn full(&self) -> String {
        let script = self.script.as_deref().unwrap_or("(unnamed)");
        self.spot.map_or_else(
            || script.to_owned(),
            |spot| format!("{script}:{}:{}", spot.line, spot.column),
        )
    }

    pub fn local_path(&self) -> Option<PathBuf> {
        local_path(self.script.as_deref()?)
    }
}

pub struct SourceMap {
    map: sourcemap::SourceMap,
    /// The map's `sources`, resolved against its folder.
    originals: Vec<String>,
    /// The name of the script that it is for.
    generated: String,
}

impl SourceMap {
    pub fn read(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path)?;
        let decoded =
            sourcemap::decode_slice(read_text(&path)?.as_bytes()).context("not a source map")?;
        Self::new(decoded, &path)
    }

    fn new(decoded: DecodedMap, path: &Path) -> Result<Self> {
        let map = match decoded {
            DecodedMap::Regular(map) => map,
            DecodedMap::Index(index) => index.flatten()?,
            DecodedMap::Hermes(_) => bail!("a Hermes source map is not for V8"),
        };
        let folder = path.parent().unwrap_or(path);
        let resolve = |source: &str| {
            if source.contains("://") {
                source.into()
            } else {
                normalized(&folder.join(source))
            }
        };
        let own_name = path.file_stem().unwrap_or_default().to_string_lossy();
        let generated = file_name(map.get_file().unwrap_or(&own_name)).to_owned();
        Ok(Self {
            originals: map.sources().map(resolve).collect(),
            generated,
            map,
        })
    }

    fn original(&self, spot: Spot) -> Option<Location<'_>> {
        let token = self.map.lookup_token(spot.line - 1, spot.column - 1)?;
        let script = self
            .originals
            .get(token.get_src_id() as usize)
            .filter(|_| token.get_dst_line() == spot.line - 1)?;
        let spot = Spot::new(
            i64::from(token.get_src_line()) + 1,
            i64::from(token.get_src_col()) + 1,
        );
        Some(Location {
            script: Some(Cow::Borrowed(script)),
            spot,
        })
    }
}

fn normalized(path: &Path) -> String {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component != Component::ParentDir || !plain.pop() {
            plain.push(component);
        }
    }
    plain.display().to_string()
}

impl Log {
    pub fn locate(&self, script: Option<Sym>, spot: Option<Spot>) -> Location<'_> {
        let original = script
            .zip(spot)
            .and_then(|(script, spot)| self.source_map(script)?.original(spot));
        original.unwrap_or_else(|| Location {
            script: script.map(|script| Cow::Borrowed(&self.strings[script])),
            spot,
        })
    }

    pub fn location(&self, position: PositionId) -> Location<'_> {
        self.locate(self.script_at(position), self.positions[position].spot)
    }

    pub fn deopt_location(&self, deopt: &super::Deopt) -> Location<'_> {
        let (script, spot) = deopt.innermost();
        self.locate(script, spot)
    }

    pub fn function_location(&self, function: FunctionId) -> Location<'_> {
        self.locate(
            self.functions[function].script,
            self.functions[function].start,
        )
    }

    /// Uses `map` for the scripts that it names or, if it names none, for the app's only script.
    pub fn apply_source_map(&self, map: &Arc<SourceMap>) -> bool {
        let mut scripts: Vec<_> = self
            .scripts
            .iter()
            .filter(|(_, script)| script.origin != Origin::Runtime)
            .collect();
        let is_named =
            |name: Sym| file_name(&self.strings[name]).split('?').next() == Some(&map.generated);
        if scripts.iter().any(|(name, _)| is_named(**name)) {
            scripts.retain(|(name, _)| is_named(**name));
        } else {
            scripts.retain(|(_, script)| script.origin == Origin::App);
            scripts.truncate(usize::from(scripts.len() == 1));
        }
        scripts
            .iter()
            .filter(|(_, script)| script.source_map.set(Some(map.clone())).is_ok())
            .count()
            > 0
    }

    /// Looks for every script's source map now, so that no later `locate` reads a file.
    pub fn find_source_maps(&self) {
        self.scripts
            .keys()
            .for_each(|&script| _ = self.source_map(script));
    }

    pub(super) fn original_source(&self, original: &str) -> Option<String> {
        let mut scripts: Vec<_> = self.scripts.keys().copied().collect();
        scripts.sort_unstable();
        scripts
            .into_iter()
            .filter_map(|script| self.source_map(script))
            .find_map(|map| {
                let index = map.originals.iter().position(|name| name == original)?;
                Some(map.map.get_source_contents(index as u32)?.to_owned())
            })
    }

    fn source_map(&self, name: Sym) -> Option<&SourceMap> {
        let script = self
            .scripts
            .get(&name)
            .filter(|script| script.origin != Origin::Runtime)?;
        script
            .source_map
            .get_or_init(|| self.discover_source_map(name).map(Arc::new))
            .as_deref()
    }

    /// Inline, where the script's last comment says, or beside the script. A missing or broken one is no error.
    fn discover_source_map(&self, script: Sym) -> Option<SourceMap> {
        let path = local_path(&self.strings[script]);
        let text = self
            .logged_source(script)
            .ok()
            .flatten()
            .or_else(|| read_text(path.as_ref()?).ok());
        match text.as_deref().and_then(source_mapping_url) {
            Some(url) if url.starts_with("data:") => {
                let payload = format!(
                    "data:application/json;base64,{}",
                    url.split_once(";base64,")?.1
                );
                let place = path.unwrap_or_else(|| self.strings[script].into());
                SourceMap::new(sourcemap::decode_data_url(&payload).ok()?, &place).ok()
            }
            Some(url) => {
                let resolved = url::Url::from_file_path(path?).ok()?.join(url).ok()?;
                SourceMap::read(&local_path(resolved.as_str())?).ok()
            }
            None => SourceMap::read(Path::new(&format!("{}.map", path?.display()))).ok(),
        }
    }
}

/// Only a comment near the end counts: bundlers and compilers hold the same words in their strings.
fn source_mapping_url(text: &str) -> Option<&str> {
    text.trim_end().rsplit('\n').take(3).find_map(|line| {
        let url = line.rsplit_once("//# sourceMappingURL=")?.1.trim();
        (!url.contains(['"', '\'', '`', ' '])).then_some(url)
    })
}
