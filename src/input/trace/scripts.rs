//! The scripts and source maps that a trace from DevTools carries.

use std::collections::BTreeMap;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use crate::base::HashMap;

const MAP_COMMENT: &str = "//# sourceMappingURL=";

/// One event gives a script's name, and others its text, in parts if it is long.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScriptEvent {
    isolate: serde_json::Value,
    script_id: serde_json::Value,
    url: Option<String>,
    source_map_url: Option<String>,
    source_text: Option<String>,
    split_index: usize,
    split_count: Option<usize>,
}

/// Of a trace's metadata.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TraceMetadata {
    source_maps: Vec<SavedMap>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SavedMap {
    url: String,
    source_map: serde_json::Value,
}

#[derive(Default)]
struct CarriedScript {
    url: String,
    map_url: Option<String>,
    parts: BTreeMap<usize, String>,
    part_count: usize,
}

#[derive(Default)]
pub struct CarriedScripts {
    /// By isolate and id.
    scripts: BTreeMap<String, CarriedScript>,
    pub metadata: TraceMetadata,
}

impl CarriedScripts {
    pub fn add(&mut self, event: ScriptEvent) {
        let script = self
            .scripts
            .entry(format!("{} {}", event.isolate, event.script_id))
            .or_default();
        if let Some(url) = event.url {
            script.url = url;
            script.map_url = event.source_map_url;
        }
        if let Some(text) = event.source_text {
            script.parts.insert(event.split_index, text);
            script.part_count = event.split_count.unwrap_or(1);
        }
    }

    /// Each whole text by its script's URL, with its source map inline if the trace has that.
    /// A page's inline scripts share its URL and not its lines, so a URL with several texts has none.
    pub fn into_texts(self) -> HashMap<String, String> {
        let mut texts = HashMap::<String, Option<String>>::new();
        for script in self.scripts.into_values() {
            if script.url.is_empty()
                || script.parts.is_empty()
                || script.parts.len() != script.part_count
            {
                continue;
            }
            let mut text: String = script.parts.into_values().collect();
            let saved = self
                .metadata
                .source_maps
                .iter()
                .find(|map| map.url == script.url && map.source_map.is_object());
            if let Some(url) = saved
                .map(|map| data_url_of(&map.source_map))
                .or(script.map_url)
                .filter(|url| !text.contains(url))
            {
                text += &format!("\n{MAP_COMMENT}{url}");
            }
            let known = texts
                .entry(script.url)
                .or_insert_with(|| Some(text.clone()));
            known.take_if(|known| *known != text);
        }
        texts
            .into_iter()
            .filter_map(|(url, text)| Some((url, text?)))
            .collect()
    }
}

fn data_url_of(map: &serde_json::Value) -> String {
    format!(
        "data:application/json,{}",
        utf8_percent_encode(&map.to_string(), NON_ALPHANUMERIC)
    )
}
