//! What a Node's command line says of the script that it runs, and of the options that it has itself.

use std::ffi::OsString;
use std::path::Path;

use regex::Regex;

/// Package managers only start the programs that are recorded. A project may keep its own, as `yarn-4.5.0.cjs`.
pub const PACKAGE_MANAGER: &str = r"(^|[/\\])(npm|npx|npm-cli|npx-cli|npm-prefix|pnpm|pnpx|corepack|yarn|yarnpkg|yarn-[0-9][^/\\]*)(\.[cm]?js)?$";

/// Options whose value can be a file, and would then pass for the script.
const OPTIONS_WITH_FILE: [&str; 12] = [
    "-r",
    "--require",
    "--import",
    "--loader",
    "--experimental-loader",
    "--env-file",
    "--env-file-if-exists",
    "--experimental-config-file",
    "--allow-fs-read",
    "--allow-fs-write",
    "--watch-path",
    "--diagnostic-dir",
];
/// Options that name a file with more options.
const OPTIONS_WITH_SETTINGS: [&str; 2] = ["--env-file", "--experimental-config-file"];

#[derive(Default)]
pub struct NodeArguments {
    /// Those of `NODE_OPTIONS` too. V8 takes `_` for `-`, and here all have `-`.
    options: Vec<String>,
    /// The text of the files that those name.
    settings: String,
    /// The script, and its arguments.
    program: Vec<String>,
}

impl NodeArguments {
    pub fn parse(arguments: &[OsString], node_options: &str) -> Self {
        let mut parsed = Self::default();
        let mut words = arguments
            .iter()
            .map(|word| word.to_string_lossy().into_owned())
            .peekable();
        while let Some(mut option) = words.next_if(|word| word.starts_with('-')) {
            if let Some(value) = words.next_if(|word| is_value_of(&option, word)) {
                option = format!("{option}={value}");
            }
            parsed.add_option(&option);
        }
        parsed.program = words.collect();
        for option in node_options.split_whitespace() {
            parsed.add_option(option);
        }
        parsed
    }

    fn add_option(&mut self, option: &str) {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let names_settings = OPTIONS_WITH_SETTINGS
            .iter()
            .any(|start| name.starts_with(start));
        if names_settings && Path::new(value).is_file() {
            self.settings += &std::fs::read_to_string(value).unwrap_or_default();
        }
        self.options.push(name.replace('_', "-"));
    }

    pub fn runs_package_manager(&self) -> bool {
        let pattern = Regex::new(PACKAGE_MANAGER).expect("the pattern is a constant");
        let script = self.program.first();
        script.is_some_and(|script| pattern.is_match(script))
    }

    /// As in `process.argv`, where the script's path is absolute.
    pub fn script_and_arguments(&self) -> Vec<String> {
        let mut words = self.program.clone();
        if let Some(script) = words.first_mut()
            && let Ok(path) = std::path::absolute(&script)
        {
            *script = path.display().to_string();
        }
        words
    }

    /// Whether it has an option that starts in one of these ways.
    pub fn has_any(&self, starts: &[&str]) -> bool {
        let mut options = self.options.iter();
        options.any(|option| starts.iter().any(|start| option.starts_with(start)))
    }

    pub fn uses_permission_model(&self) -> bool {
        self.has_any(&["--permission", "--experimental-permission"])
            || ["-permission", "\"permission\""]
                .iter()
                .any(|mention| self.settings.contains(mention))
    }
}

/// Node has too many options with a value to list. A word after an option is the script if it names a file.
fn is_value_of(option: &str, word: &str) -> bool {
    if option.contains('=') || word.starts_with('-') {
        return false;
    }
    let is_script = Path::new(word).exists() || Path::new(&format!("{word}.js")).exists();
    OPTIONS_WITH_FILE.contains(&option) || !is_script
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> NodeArguments {
        let words: Vec<_> = line.split(' ').map(OsString::from).collect();
        NodeArguments::parse(&words, "")
    }

    #[test]
    fn a_package_manager_is_told_by_its_script() {
        for line in [
            "/usr/bin/npm test",
            "-r a.js /x/pnpm.cjs",
            "yarn-4.5.0.cjs",
            r"C:\npm\bin\npm-prefix.js",
        ] {
            assert!(parse(line).runs_package_manager(), "{line}");
        }
        for line in ["app.js npm", "/npm/app.js", "yarn-report.js"] {
            assert!(!parse(line).runs_package_manager(), "{line}");
        }
    }

    #[test]
    fn the_permission_model_is_found_wherever_node_takes_it_from() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "NODE_OPTIONS=--permission").unwrap();
        let from_file = format!("--env-file {} a.js", file.path().display());
        for line in ["--title till --permission a.js", &from_file] {
            assert!(parse(line).uses_permission_model(), "{line}");
        }
        assert!(NodeArguments::parse(&[], "--permission").uses_permission_model());
        assert!(!parse("a.js --permission").uses_permission_model());
    }
}
