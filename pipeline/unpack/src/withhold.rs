//! The files of a local tree that are its owner's and not the project's: credentials, and whatever
//! else Git is told to keep out.

use std::path::Path;
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::collect::UNKNOWN;
use crate::local::language_of;
use crate::{Files, manifest};
use mcp_passport_manifest::{ancestors, parent};

const GITIGNORE: &str = ".gitignore";
const KEY_SUFFIXES: [&str; 6] = [".pem", ".key", ".p12", ".pfx", ".keystore", ".tfvars"];
const CREDENTIAL_WORDS: [&str; 7] = [
    "credential",
    "secret",
    "service-account",
    "service_account",
    "serviceaccount",
    "id_rsa",
    "id_ed25519",
];
/// Ignored, and yet what a built server runs from.
const BUILD_FOLDERS: [&str; 7] = ["dist", "build", "lib", "out", "bin", "target", "generated"];

/// A `.gitignore` of the repository around a tree.
pub struct Outer {
    /// The path from its folder to the tree, with a closing slash.
    way_down: String,
    rules: Gitignore,
}

/// The ignore files between a folder and the root of its repository, the nearest first.
pub fn outer_rules(tree: &Path) -> Vec<Outer> {
    let tree = tree.canonicalize().unwrap_or_default();
    let depth = tree.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    let read = |folder: &Path| {
        let way_down = tree.strip_prefix(folder).ok()?.to_string_lossy().replace('\\', "/") + "/";
        Some(Outer { way_down, rules: rules(&std::fs::read(folder.join(GITIGNORE)).ok()?) })
    };
    tree.ancestors().skip(1).take(depth).filter_map(read).collect()
}

fn rules(contents: &[u8]) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    for line in mcp_passport_model::text::decode(contents).unwrap_or_default().lines() {
        // Git passes over a pattern that it cannot read, too.
        _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// Makes the contents of such files unknown to analysis, and those of the links to them.
pub fn private_files(files: &mut Files, outer: &[Outer]) {
    let inner = files.iter().filter(|(path, _)| path.rsplit('/').next() == Some(GITIGNORE));
    let inner = inner.map(|(path, contents)| (parent(path), rules(contents))).collect();
    let ignores = Ignores { inner, outer };
    let private = files.iter().filter(|(path, contents)| {
        !contents.is_empty() && (holds_credentials(path) || ignores.is_personal(path))
    });
    let private: std::collections::HashSet<_> =
        private.map(|(_, contents)| contents.as_ptr()).collect();
    let unknown = Arc::<[u8]>::from(UNKNOWN);
    for contents in files.values_mut().filter(|contents| private.contains(&contents.as_ptr())) {
        *contents = unknown.clone();
    }
}

fn holds_credentials(path: &str) -> bool {
    let name = path[parent(path).len()..].to_ascii_lowercase();
    let stem = name.trim_start_matches('.').split('.').next().unwrap_or_default();
    let is_data = language_of(&name).is_none() && !name.ends_with(".md");
    let is_example = ["example", "sample", "template", "schema"].iter().any(|it| name.contains(it));
    let is_named_so =
        CREDENTIAL_WORDS.iter().any(|word| stem.trim_end_matches('s').ends_with(word))
            || stem.starts_with("client_secret")
            || KEY_SUFFIXES.iter().any(|suffix| name.ends_with(suffix));
    is_data && is_named_so && !is_example && !manifest::is_manifest(path)
}

struct Ignores<'a> {
    inner: std::collections::HashMap<&'a str, Gitignore>,
    outer: &'a [Outer],
}

impl Ignores<'_> {
    /// Ignored, and no product of a build. Ignore files are often broader than what is really left
    /// out of a repository, so code has to be singled out.
    fn is_personal(&self, path: &str) -> bool {
        let is_built = parent(path).split('/').any(|folder| BUILD_FOLDERS.contains(&folder));
        let is_lock = path.ends_with(".lock") || path.contains("-lock.");
        if is_lock || manifest::is_manifest(path) || path.ends_with("_version.py") {
            return false;
        }
        let is_code = language_of(path).is_some();
        let by_extension = |pattern: &str| {
            let name = pattern.rsplit('/').next().unwrap_or(pattern);
            name.strip_prefix('*').is_some_and(|rest| rest.rfind('.').unwrap_or(0) == 0)
        };
        if let Some(pattern) = self.pattern_for(path, false) {
            return !(by_extension(pattern) && (is_code || is_built));
        }
        let is_named_so = CREDENTIAL_WORDS.iter().any(|word| parent(path).contains(word));
        let mut folders = ancestors(parent(path)).filter_map(|folder| folder.strip_suffix('/'));
        !is_built
            && (!is_code || is_named_so)
            && folders.any(|folder| self.pattern_for(folder, true).is_some())
    }

    /// The pattern that ignores a path. The nearest file with a word on it decides.
    fn pattern_for(&self, path: &str, is_folder: bool) -> Option<&str> {
        let inner = ancestors(parent(path)).filter_map(|folder| {
            Some(self.inner.get(folder)?.matched(&path[folder.len()..], is_folder))
        });
        let outer = self
            .outer
            .iter()
            .map(|outer| outer.rules.matched(format!("{}{path}", outer.way_down), is_folder));
        match inner.chain(outer).find(|verdict| !verdict.is_none())? {
            Match::Ignore(glob) => Some(glob.original()),
            _ => None,
        }
    }
}
