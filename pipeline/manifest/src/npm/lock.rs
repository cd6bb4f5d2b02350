//! The locks of npm, pnpm, Yarn and Bun. They run to megabytes and are written by programs, so all
//! but npm's are read by their lines.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::split_version;
use crate::{Folder, Requirement, ancestors};

/// Versions by name.
type Versions = BTreeMap<String, String>;

#[derive(Default)]
pub struct Lock {
    /// What is installed for each folder, whose path is empty or has a closing slash.
    by_folder: BTreeMap<String, Versions>,
    /// For each name, the version that each range resolves to.
    by_range: BTreeMap<String, Versions>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NpmLock {
    packages: BTreeMap<String, NpmEntry>,
    /// The first format has only this.
    dependencies: BTreeMap<String, NpmEntry>,
}

#[derive(Deserialize)]
struct NpmEntry {
    version: Option<String>,
}

impl Lock {
    pub fn read(folder: Folder) -> Option<Self> {
        let readers: [(&str, fn(&mut Lock, &str)); 5] = [
            ("npm-shrinkwrap.json", Self::read_npm),
            ("pnpm-lock.yaml", Self::read_pnpm),
            ("package-lock.json", Self::read_npm),
            ("yarn.lock", Self::read_yarn),
            ("bun.lock", Self::read_bun),
        ];
        // Where a project has changed its installer and kept the old lock, the manifest may say so.
        let installer = folder.json("package.json");
        let installer = split_version(installer["packageManager"].as_str().unwrap_or_default()).0;
        let is_own = |file: &str| match installer {
            "npm" => file.ends_with(".json"),
            other => !other.is_empty() && file.starts_with(other),
        };
        let present = readers.into_iter().filter(|(file, _)| folder.has(file));
        let (file, read) = present.min_by_key(|(file, _)| !is_own(file))?;
        let mut lock = Lock::default();
        read(&mut lock, &folder.text(file)?);
        Some(lock)
    }

    /// What each name resolves to from the member at this relative path.
    pub fn versions(&self, member: &str, requirements: &[Requirement]) -> Versions {
        let mut versions = Versions::new();
        for (name, resolved) in &self.by_range {
            let own = requirements.iter().filter(|it| it.name == *name);
            let mut spellings = own.flat_map(|it| [&it.written, &it.range]);
            let first = resolved.values().next();
            let only = first.filter(|first| resolved.values().all(|other| other == *first));
            let version = spellings.find_map(|range| resolved.get(range)).or(only);
            versions.extend(version.map(|version| (name.clone(), version.clone())));
        }
        let folder = if member.is_empty() { String::new() } else { format!("{member}/") };
        for outer in Vec::from_iter(ancestors(&folder)).into_iter().rev() {
            versions.extend(self.by_folder.get(outer).cloned().unwrap_or_default());
        }
        versions
    }

    fn install(&mut self, folder: &str, name: &str, version: &str) {
        // An alias has its package's name before the version, and pnpm adds the peers behind it.
        let version = version.split(['(', '_']).next().unwrap_or_default();
        let version = version.rsplit(['@', '/']).next().unwrap_or_default();
        let installed = self.by_folder.entry(folder.to_owned()).or_default();
        installed.insert(name.to_owned(), version.to_owned());
    }

    fn resolve(&mut self, name: &str, range: &str, version: &str) {
        let resolved = self.by_range.entry(name.to_owned()).or_default();
        resolved.insert(range.to_owned(), version.to_owned());
    }

    fn read_npm(&mut self, text: &str) {
        let NpmLock { packages, dependencies } = serde_json::from_str(text).unwrap_or_default();
        let at_root = dependencies.iter().map(|(name, entry)| (("", name.as_str()), entry));
        let by_path = packages.iter().filter_map(|(path, entry)| {
            Some((path.split_once("node_modules/")?, entry))
                .filter(|((_, name), _)| !name.contains("/node_modules/"))
        });
        for ((folder, name), entry) in at_root.chain(by_path) {
            entry.version.iter().for_each(|version| self.install(folder, name, version));
        }
    }

    fn read_pnpm(&mut self, text: &str) {
        let mut path: Vec<&str> = Vec::new();
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            let content = line.trim();
            let (key, value) =
                content.split_once(": ").unwrap_or((content.trim_end_matches(':'), ""));
            path.truncate((line.len() - line.trim_start().len()) / 2);
            path.push(unquoted(key));
            let (member, within) = match &path[..] {
                ["packages", release] => {
                    let (name, version) = split_version(release.trim_start_matches('/'));
                    let version = version.split('(').next().unwrap_or_default();
                    self.resolve(name, version, version);
                    continue;
                }
                ["importers", member, within @ ..] => (*member, within),
                within => (".", within),
            };
            // Before format 6, the version follows the name at once.
            if let [list, name] | [list, name, "version"] = within
                && list.ends_with("ependencies")
                && !value.is_empty()
            {
                let folder = if member == "." { String::new() } else { format!("{member}/") };
                self.install(&folder, name, unquoted(value));
            }
        }
    }

    fn read_yarn(&mut self, text: &str) {
        let mut heading = "";
        for line in text.lines().map(str::trim_end) {
            if !line.starts_with([' ', '#']) {
                heading = line.trim_end_matches(':');
            } else if let Some(version) =
                line.strip_prefix("  version ").or(line.strip_prefix("  version: "))
            {
                for (name, range) in heading.split(", ").map(|it| split_version(unquoted(it))) {
                    self.resolve(name, range, unquoted(version));
                    self.resolve(name, range.trim_start_matches("npm:"), unquoted(version));
                }
            }
        }
    }

    /// Each package has a line `"KEY": ["NAME@VERSION", ...`. A key that is more than a name is a
    /// copy for one dependent.
    fn read_bun(&mut self, text: &str) {
        for (key, rest) in text.lines().filter_map(|line| line.trim().split_once("\": [\"")) {
            let (name, version) = split_version(rest.split('"').next().unwrap_or_default());
            self.resolve(name, if unquoted(key) == name { "" } else { version }, version);
        }
        // Which copy a member gets is not read, so only the root is given the one at the top.
        let has_members = text.contains("@workspace:");
        let at_top = self.by_range.iter().filter(|_| !has_members);
        let at_top =
            at_top.filter_map(|(name, copies)| Some((name.clone(), copies.get("")?.clone())));
        self.by_folder.insert(String::new(), at_top.collect());
    }
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\''])
}
