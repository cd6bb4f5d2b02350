//! How much a scan looked at, so that what it did not look for is never taken as removed.

use std::path::Path;

use crate::discover::{file_name, resolved};
use crate::{Discovery, Problem, Search, Shown, redact};

#[derive(Clone)]
pub struct Coverage {
    search: Search,
    named_files: Vec<(String, String)>,
    problems: Vec<Problem>,
    lists_installed: bool,
}

/// Why a recorded server was not found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Absence {
    Removed,
    Unreadable,
    /// Projects were scanned, but none with the name of its folder. It may be this one, checked out
    /// elsewhere.
    OtherFolder,
    NotLookedFor,
}

impl Coverage {
    pub fn new(search: &Search, found: &Discovery, lists_installed: bool) -> Self {
        let named_files = found.named_files.clone();
        let problems = found.problems.clone();
        Self { search: search.clone(), named_files, problems, lists_installed }
    }

    /// For a lock in `folder`: the projects below it are not the one that it pins.
    pub fn for_lock_in(mut self, folder: &Path) -> Self {
        self.search.projects.retain(|project| resolved(project) == resolved(folder));
        self
    }

    pub(crate) fn absence(&self, shown: &Shown) -> Absence {
        let search = &self.search;
        let file = file_name(&shown.config_source);
        if self.problems.iter().any(|problem| problem.client.as_ref() == Some(&shown.client)) {
            return Absence::Unreadable;
        }
        let is_named =
            self.named_files.iter().any(|(client, name)| *client == shown.client && *name == file);
        let is_its_folder = |folder: &std::path::PathBuf| {
            shown
                .project
                .as_ref()
                .is_none_or(|name| name == redact::file_name(&file_name(resolved(folder))))
        };
        let is_looked_for = match shown.scope.as_str() {
            _ if is_named => true,
            "given" => false,
            "installed" => self.lists_installed,
            _ if !search.wants(&shown.client) => false,
            "project" if file != ".claude.json" => {
                if !search.projects.is_empty() && !search.projects.iter().any(is_its_folder) {
                    return Absence::OtherFolder;
                }
                !search.projects.is_empty()
            }
            _ => search.user_files || search.custom_clients.contains_key(&shown.client),
        };
        if is_looked_for { Absence::Removed } else { Absence::NotLookedFor }
    }

    /// The same for a baseline of mcp-fingerprints, which says only what a server's file was
    /// called.
    pub(crate) fn absence_from_file(&self, file: &str) -> Absence {
        let is_everything = self.search.user_files && self.search.clients.is_empty();
        match self.problems.iter().any(|problem| file_name(&problem.file) == file) {
            true => Absence::Unreadable,
            false if is_everything || self.named_files.iter().any(|(_, name)| name == file) => {
                Absence::Removed
            }
            false if self.search.user_files || !self.search.projects.is_empty() => {
                Absence::OtherFolder
            }
            false => Absence::NotLookedFor,
        }
    }
}
