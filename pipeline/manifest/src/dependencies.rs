//! What a package depends on, in terms that npm and PyPI share.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Folder;
use crate::versions::{Wanted, is_fork};

/// A member of a workspace is analysed without the folders around it. This file of its own holds
/// its [`Dependencies`] as they were read with them.
pub const RESOLVED: &str = ".mcp-passport/dependencies.json";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dependencies {
    /// Those that are always installed come first.
    pub requirements: Vec<Requirement>,
    /// Ranges that bind a library if it is installed, and do not install it.
    pub constraints: Vec<Requirement>,
    pub locked: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    /// The name that it is installed under.
    pub name: String,
    /// The registry's name for it, where that is another.
    pub alias_of: Option<String>,
    /// Empty for any version.
    pub range: String,
    /// The range or place as a passport gives it.
    pub written: String,
    /// The repository, address, folder or patch that stands in for a registry's release.
    pub place: Option<String>,
    /// The extra or group without which it is not installed.
    pub group: Option<String>,
    /// It is for another platform or another version of the language.
    pub is_for_others: bool,
}

impl Requirement {
    pub fn is_installed(&self) -> bool {
        self.group.is_none() && !self.is_for_others
    }

    pub fn package(&self) -> &str {
        self.alias_of.as_deref().unwrap_or(&self.name)
    }
}

impl Dependencies {
    pub(crate) fn resolved(folder: Folder) -> Option<Self> {
        serde_json::from_str(&folder.text(RESOLVED)?).ok()
    }

    /// The contents of [`RESOLVED`].
    pub fn to_file(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }

    /// The requirement of a name, and of several the one that is installed.
    pub fn get(&self, name: &str) -> Option<&Requirement> {
        let named = self.requirements.iter().filter(|it| it.name == name);
        named.min_by_key(|it| !it.is_installed())
    }

    /// By name, each that an installer fetches for some user who asks for no extra.
    pub fn declared(&self) -> BTreeMap<String, String> {
        let plain = self.requirements.iter().filter(|it| it.group.is_none());
        let plain = plain.filter(|it| it.is_installed() || self.get(&it.name) == Some(it));
        plain.rev().map(|it| (it.name.clone(), it.written.clone())).collect()
    }

    /// All that bears on the version of the library `package`, installed under `name`.
    pub fn wanted(&self, name: &str, package: &str) -> Wanted<'_> {
        let first = self.get(name);
        let is_installed = first.is_some_and(Requirement::is_installed);
        let own = self.requirements.iter().filter(|it| it.is_installed() == is_installed);
        let binding = own.chain(&self.constraints).filter(|it| it.name == name);
        let ranges = binding.clone().map(|it| it.range.as_str()).filter(|it| !it.is_empty());
        let is_another =
            |it: &Requirement| it.package() != package || it.place.as_deref().is_some_and(is_fork);
        Wanted {
            locked: self.locked.get(name).map(String::as_str),
            ranges: ranges.collect(),
            is_fork: binding.into_iter().any(is_another),
        }
    }
}
