//! What `go.mod` says.

use std::collections::BTreeMap;

#[derive(Default)]
pub struct Manifest {
    pub module: String,
    pub go: Option<Version>,
    /// Since Go 1.17 these are all the modules of the build, at the versions that it selects.
    pub required: BTreeMap<String, String>,
    /// A folder, or another module and its version.
    pub replaced: BTreeMap<String, (String, Option<String>)>,
}

/// Major, minor and patch. A pre-release has the API of the release that it leads to.
pub type Version = [u32; 3];

pub fn version(text: &str) -> Version {
    let release = text.trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
    let mut numbers =
        release.split('.').map(|part| part.split(char::is_alphabetic).next()?.parse().ok());
    std::array::from_fn(|_| numbers.next().flatten().unwrap_or(0))
}

impl Manifest {
    pub fn parse(text: &str) -> Self {
        let mut manifest = Manifest::default();
        let mut block = None;
        for line in text.lines() {
            let words = line.split("//").next().unwrap_or_default().split_whitespace();
            let words: Vec<&str> =
                block.into_iter().chain(words.map(|word| word.trim_matches('"'))).collect();
            match words[..] {
                [directive, "("] => block = Some(directive),
                [_, ")"] => block = None,
                ["module", path] => manifest.module = path.to_owned(),
                ["go", release] => manifest.go = Some(version(release)),
                ["require", path, release] => {
                    manifest.required.insert(path.to_owned(), release.to_owned());
                }
                ["replace", path, "=>", target, ref rest @ ..]
                | ["replace", path, _, "=>", target, ref rest @ ..] => {
                    let release = rest.first().map(|release| (*release).to_owned());
                    manifest.replaced.insert(path.to_owned(), (target.to_owned(), release));
                }
                _ => {}
            }
        }
        manifest
    }

    /// The required module that holds a package.
    pub fn owner(&self, import: &str) -> Option<&str> {
        self.required
            .keys()
            .rev()
            .find(|module| within(import, module).is_some())
            .map(String::as_str)
    }
}

/// A package's folder within a module.
pub fn within<'a>(import: &'a str, module: &str) -> Option<&'a str> {
    let rest = import.strip_prefix(module)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// A relative path below a folder. None if it leaves the root.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
