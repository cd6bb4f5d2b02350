//! What a package's install scripts may have done to its files. The scripts are not evaluated.

use serde_json::Value as Json;

use crate::engine::Package;

const HOOKS: &[&str] = &["preinstall", "install", "postinstall"];
/// A script with none of these words, in a shell command or in code, writes no file itself.
const WRITING: &[&str] = &[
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
    "sed ",
    "cp ",
    "mv ",
    "rm ",
    "ln ",
    "tee ",
    "patch",
    " > ",
    ">>",
];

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
            script != path && text.contains(name) && WRITING.iter().any(|word| text.contains(word))
        })
    }
}
