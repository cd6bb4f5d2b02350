//! What a package's install scripts may have done to its files.

use serde_json::Value as Json;

use crate::engine::Package;
use crate::engine::front_end::{Entry, InstallHook};

const HOOKS: &[&str] = &["preinstall", "install", "postinstall"];
/// The portable spelling of `true`.
const DO_NOTHING: &str = "node -e process.exit(0)";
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
        let mut hook = InstallHook {
            name: (*name).to_owned(),
            command: command.to_owned(),
            file: "package.json".to_owned(),
            scripts: Vec::new(),
            other_commands: Vec::new(),
        };
        for line in command_lines(command) {
            match script_of(&line, package) {
                Some(file) => hook.scripts.push(Entry::guessed(&file)),
                None if line == DO_NOTHING => {}
                None => hook.other_commands.push(line),
            }
        }
        Some(hook)
    };
    HOOKS.iter().filter_map(hook).collect()
}

/// The parts of a chain such as `a && b || c`, without their quotes.
fn command_lines(command: &str) -> Vec<String> {
    let words = shell_words::split(command).unwrap_or_else(|_| vec![command.to_owned()]);
    let lines = words.split(|word| ["&&", "||", ";"].contains(&word.as_str()));
    lines.map(|line| line.join(" ")).collect()
}

fn script_of(line: &str, package: &Package) -> Option<String> {
    let path = line.strip_prefix("node ")?.trim_start_matches("./");
    [path.to_owned(), format!("{path}.js")].into_iter().find(|it| package.files.contains_key(it))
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
