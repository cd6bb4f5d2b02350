//! What a user may have set up beyond the variables that a program asks for by name: files, and
//! the variables that it reads from a copy of its environment.

use std::collections::BTreeSet;

use super::{Language, Machine, Value, cause};

/// Larger files are bundles, whose libraries' variables are not the program's.
const LARGEST_OWN_FILE: usize = 256 << 10;
/// What the name of a copy of the environment ends with.
const COPY_NAMES: &[&str] = &["env", "environ", "environment", "env_vars", "envvars"];
/// These read the environment itself.
const ORIGINALS: &[&str] = &["process.env", "os.environ", "meta.env"];
const LOOK_UPS: &[&str] = &[".get(\"", ".get('", "[\"", "['", "?.", "."];

impl<L: Language> Machine<L> {
    /// For a path at which neither the package nor a fresh machine has a file: its contents, if
    /// this run takes the user to have written it.
    pub fn user_file(&mut self, path: &str) -> Option<Value> {
        if self.scenario.files.contains(path) {
            let reason = "depends on a file that the user writes";
            return Some(self.unknown_text(cause::CONFIGURATION, reason));
        }
        self.seen.missed_files.shift_remove(path);
        self.seen.missed_files.insert(path.to_owned());
        None
    }

    /// The variables to read for a listing or a copy of the environment. Some may not be set.
    pub(super) fn likely_variables(&self) -> BTreeSet<String> {
        let mut names = self.sources.copied_variables();
        names.extend(self.scenario.environment.keys().cloned());
        names
    }
}

/// The names that a file looks up in what seems to be a copy of the environment.
pub(super) fn copied_variables(source: &[u8]) -> Vec<String> {
    if source.len() > LARGEST_OWN_FILE {
        return Vec::new();
    }
    let source = String::from_utf8_lossy(source);
    let lower = source.to_ascii_lowercase();
    let ends = lower.match_indices("env").flat_map(|(at, _)| {
        let names = COPY_NAMES.iter().filter(|name| lower[at..].starts_with(**name));
        Vec::from_iter(names.map(|name| at + name.len()))
    });
    let looked_up = |end: usize| {
        let (before, after) = source.split_at(end);
        let key = LOOK_UPS.iter().find_map(|opening| after.strip_prefix(opening))?;
        let name = key.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        let is_copy = !ORIGINALS.iter().any(|original| before.ends_with(original));
        (is_copy && is_variable_name(name)).then(|| name.to_owned())
    };
    ends.filter_map(looked_up).collect()
}

/// Whether a word is spelt as environment variables are.
pub fn is_variable_name(word: &str) -> bool {
    word.len() > 2
        && word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}
