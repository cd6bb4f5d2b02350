//! What a package's install scripts may have done to its files.

use serde_json::Value as Json;

use crate::engine::Package;
use crate::engine::front_end::{Entry, InstallHook};

const HOOKS: &[&str] = &["preinstall", "install", "postinstall"];
/// Code with none of these words writes no file itself.
const WRITING_CODE: &[&str] = &[
    "writeFile",
    "appendFile",
    "copyFile",
    "createWriteStream",
    "rename",
    "unlink",
    "rmSync",
    "cpSync",
    "symlink",
    "outputFile",
    "writeJson",
];
const WRITING_COMMANDS: &[&str] =
    &["sed ", "cp ", "mv ", "rm ", "ln ", "tee ", "patch", " > ", ">>"];

pub fn hooks(manifest: &Json, package: &Package) -> Vec<InstallHook> {
    let hook = |name: &&str| {
        let command = manifest["scripts"][name].as_str()?;
        let script = command.strip_prefix("node ").map(|path| path.trim().trim_start_matches("./"));
        let mut files = script.into_iter().flat_map(|path| [path.to_owned(), format!("{path}.js")]);
        let file = files.find(|path| package.files.contains_key(path));
        Some(InstallHook {
            name: (*name).to_owned(),
            command: command.to_owned(),
            file: "package.json".to_owned(),
            entry: file.map(|file| Entry {
                command: None,
                file,
                function: None,
                is_declared: false,
            }),
        })
    };
    HOOKS.iter().filter_map(hook).collect()
}

/// The commands of the hooks, and the text of the package's files that they name.
pub struct InstallScripts(Vec<(String, String)>);

impl InstallScripts {
    pub fn of(manifest: &Json, package: &Package) -> Self {
        let commands = HOOKS.iter().filter_map(|hook| manifest["scripts"][hook].as_str());
        let mut texts = Vec::new();
        for command in commands {
            texts.push((String::new(), command.to_owned()));
            let words = command.split([' ', ';', '&', '|', '"', '\'']);
            for path in words.map(|word| word.trim_start_matches("./")) {
                texts.extend(package.text(path).map(|text| (path.to_owned(), text.to_owned())));
            }
        }
        InstallScripts(texts)
    }

    /// Whether a file that the package lacks may have been made.
    pub fn may_add_files(&self) -> bool {
        !self.0.is_empty()
    }

    /// Whether a script that writes files names this one.
    pub fn may_change(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        self.0.iter().any(|(script, text)| {
            script != path && names_file(text, name) && may_write(script, text)
        })
    }
}

/// `config.json` does not name `config.js`.
fn names_file(text: &str, name: &str) -> bool {
    text.split(|it: char| !it.is_alphanumeric() && !"._-".contains(it)).any(|word| word == name)
}

fn may_write(script: &str, text: &str) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let runs_commands = !script.ends_with("js") || text.contains("child_process");
    has(WRITING_CODE) || (runs_commands && has(WRITING_COMMANDS))
}
