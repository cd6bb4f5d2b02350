//! The record of a release's files.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Past this, folders stand for their files.
const MOST_ENTRIES: usize = 200;
const ROOT: &str = "/";

/// By path, 16 hex digits over the path and the contents. A path that ends in `/` is a folder with
/// the sum of its files' digests, so that it can be held against a record that lists them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileDigests(BTreeMap<String, String>);

/// The paths in which two records differ.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileChanges {
    pub added: Vec<String>,
    pub changed: Vec<String>,
    pub removed: Vec<String>,
}

impl FileDigests {
    pub fn of(files: impl Iterator<Item = (String, impl AsRef<[u8]>)>) -> Self {
        let with_digest = |(path, contents): (String, _)| {
            let hasher = Sha256::new().chain_update(&path).chain_update([0]);
            let digest = hasher.chain_update(contents).finalize();
            (path, digest.iter().take(8).fold(0, |sum, byte| sum << 8 | u64::from(*byte)))
        };
        let mut entries = BTreeMap::from_iter(files.map(with_digest));
        while entries.len() > MOST_ENTRIES {
            let folder = folder_to_fold(&entries);
            entries = folded(entries, &[&folder]);
        }
        Self(entries.into_iter().map(|(path, sum)| (path, format!("{sum:016x}"))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn changes_to(&self, new: &Self) -> FileChanges {
        let paths = self.0.keys().chain(new.0.keys()).map(String::as_str);
        let folders = Vec::from_iter(paths.filter(|path| path.ends_with('/')));
        let [old, new] = [self, new].map(|record| {
            let number = |hex: &str| u64::from_str_radix(hex, 16).unwrap_or_default();
            folded(record.0.iter().map(|(path, hex)| (path.clone(), number(hex))), &folders)
        });
        let mut changes = FileChanges::default();
        for (path, digest) in &new {
            match old.get(path) {
                None => changes.added.push(path.clone()),
                Some(before) if before != digest => changes.changed.push(path.clone()),
                Some(_) => {}
            }
        }
        changes.removed.extend(old.into_keys().filter(|path| !new.contains_key(path)));
        changes
    }
}

/// The smallest folder whose folding is enough, or else the largest.
fn folder_to_fold(entries: &BTreeMap<String, u64>) -> String {
    let mut sizes = BTreeMap::<&str, usize>::new();
    for path in entries.keys() {
        path.match_indices('/').for_each(|(at, _)| *sizes.entry(&path[..=at]).or_default() += 1);
    }
    let excess = entries.len() - MOST_ENTRIES;
    let enough = sizes.iter().filter(|(_, size)| **size > excess).min_by_key(|(_, size)| **size);
    let largest = || sizes.iter().filter(|(_, size)| **size > 1).max_by_key(|(_, size)| **size);
    enough.or_else(largest).map_or(ROOT, |(folder, _)| folder).to_owned()
}

fn folded(
    entries: impl IntoIterator<Item = (String, u64)>,
    folders: &[&str],
) -> BTreeMap<String, u64> {
    let mut sums = BTreeMap::<String, u64>::new();
    for (path, digest) in entries {
        let holders = folders.iter().filter(|it| **it == ROOT || path.starts_with(**it));
        let outermost = holders.min_by_key(|folder| folder.len()).map(|it| it.to_string());
        let sum = sums.entry(outermost.unwrap_or(path)).or_default();
        *sum = sum.wrapping_add(digest);
    }
    sums
}

impl FileChanges {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// `changed a.js, b.js; added c.js`.
    pub fn in_words(&self) -> String {
        let lists =
            [("changed", &self.changed), ("added", &self.added), ("removed", &self.removed)];
        let filled = lists.into_iter().filter(|(_, paths)| !paths.is_empty());
        Vec::from_iter(filled.map(|(verb, paths)| format!("{verb} {}", paths.join(", "))))
            .join("; ")
    }
}
