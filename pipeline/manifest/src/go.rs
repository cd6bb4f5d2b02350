//! `go.mod`. It states no version of its own.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Manifest {
    pub module: String,
    /// The version of the language.
    pub go: Option<String>,
    /// Since Go 1.17 these are all the modules of the build, at the versions that it selects.
    pub required: BTreeMap<String, String>,
    /// A folder, or another module and its version.
    pub replaced: BTreeMap<String, (String, Option<String>)>,
    indirect: BTreeSet<String>,
}

impl Manifest {
    pub fn parse(text: &str) -> Self {
        let mut manifest = Manifest::default();
        let mut block = None;
        let mut rules = Vec::new();
        for line in text.lines() {
            let (code, comment) = line.split_once("//").unwrap_or((line, ""));
            let words = code.split_whitespace().map(|word| word.trim_matches('"'));
            let words: Vec<&str> = block.into_iter().chain(words).collect();
            match words[..] {
                [directive, "("] => block = Some(directive),
                [_, ")"] => block = None,
                ["module", path] => manifest.module = path.to_owned(),
                ["go", release] => manifest.go = Some(release.to_owned()),
                ["require", path, release] => {
                    manifest.required.insert(path.to_owned(), release.to_owned());
                    if comment.trim_start().starts_with("indirect") {
                        manifest.indirect.insert(path.to_owned());
                    }
                }
                ["replace", ..] => rules.push(words),
                _ => {}
            }
        }
        rules.iter().for_each(|rule| manifest.replace(&rule[1..]));
        manifest
    }

    /// Applies `OLD [VERSION] => NEW [VERSION]`. Without a version, `NEW` is a folder.
    fn replace(&mut self, rule: &[&str]) {
        let (old, new, release) = match rule {
            [old, "=>", new, release @ ..] => (old, new, release),
            [old, version, "=>", new, release @ ..]
                if self.required.get(*old).is_some_and(|required| required == version) =>
            {
                (old, new, release)
            }
            _ => return,
        };
        let release = release.first().map(ToString::to_string);
        self.replaced.insert(old.to_string(), (new.to_string(), release));
    }

    /// The required module that holds a package.
    pub fn owner(&self, import: &str) -> Option<&str> {
        let mut modules = self.required.keys().rev().map(String::as_str);
        modules.find(|module| within(import, module).is_some())
    }

    /// The modules that it imports itself, after replacement, each with its version or folder.
    pub fn declared(&self) -> BTreeMap<String, String> {
        let direct = self.required.iter().filter(|(module, _)| !self.indirect.contains(*module));
        let replaced = |(module, version): (&String, &String)| match self.replaced.get(module) {
            Some((other, Some(version))) => (other.clone(), version.clone()),
            Some((folder, None)) => (module.clone(), format!("file:{folder}")),
            None => (module.clone(), version.clone()),
        };
        direct.map(replaced).collect()
    }
}

/// A package's folder within a module.
pub fn within<'a>(import: &'a str, module: &str) -> Option<&'a str> {
    let rest = import.strip_prefix(module)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}
