//! A package with its dependencies, as an interpreter would find them installed. It lasts through
//! all runs.

mod distributions;
pub mod entries;
mod install;
mod modules;
pub mod paths;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use mcp_passport_manifest::python::{Manifest, normalize};
use pep440_rs::Version;

pub use crate::libraries::Absence;
use crate::libraries::{Choice, Installation, Model};
pub use distributions::Presence;
pub use modules::{Found, Module};

use crate::engine::{Interner, Library, Need, Package, Patterns, Sources};
use crate::libraries;

/// The Python that evaluation stands for, unless the package asks for another.
const USUAL_MINOR_VERSION: u64 = 12;

pub struct Project {
    pub manifest: Manifest,
    pub sources: Rc<Sources>,
    pub names: Rc<Interner>,
    pub patterns: Patterns,
    /// The package and then its dependencies, each with the folder that it is installed in.
    installed: Vec<(String, Package)>,
    models: Vec<Model>,
    choices: RefCell<BTreeMap<String, Option<Choice>>>,
    absences: RefCell<Vec<Absence>>,
    imported_models: RefCell<BTreeSet<usize>>,
    cache: modules::Cache,
}

impl Project {
    pub fn new(package: &Package, dependencies: &[Package], sources: Rc<Sources>) -> Project {
        let packages = std::iter::once(package).chain(dependencies).cloned();
        Project {
            manifest: Manifest::read(package.root()),
            sources,
            names: Interner::of_thread(),
            patterns: Patterns::default(),
            installed: packages
                .enumerate()
                .map(|(at, package)| (paths::root(at), package))
                .collect(),
            models: libraries::index(),
            choices: RefCell::default(),
            absences: RefCell::default(),
            imported_models: RefCell::default(),
            cache: modules::Cache::default(),
        }
    }

    pub fn package(&self) -> &Package {
        &self.installed[0].1
    }

    pub fn python_minor(&self) -> i64 {
        let is_allowed =
            |minor: &u64| libraries::allows(&self.manifest.python, &Version::new([3, *minor, 9]));
        (USUAL_MINOR_VERSION..=14).chain([11, 10]).find(is_allowed).unwrap_or(USUAL_MINOR_VERSION)
            as i64
    }

    /// A source tree is run from its own folder, and a published package from anywhere.
    pub fn working_folder(&self) -> &str {
        if self.manifest.is_published() { paths::WORKING } else { &self.installed[0].0 }
    }

    /// The package that a path leads into, and the path within it.
    fn resolve(&self, path: &str) -> Option<(usize, String)> {
        let path = paths::normalize(path, self.working_folder());
        let mut roots = self.installed.iter().enumerate();
        roots.find_map(|(at, (root, _))| {
            Some((at, path.strip_prefix(root)?.trim_start_matches('/').to_owned()))
        })
    }

    pub fn file(&self, path: &str) -> Option<(String, Arc<[u8]>)> {
        let (package, path) = self.resolve(path)?;
        self.installed[package].1.files.get(&path).cloned().map(|contents| (path, contents))
    }

    /// A path within the package as it is there, and any other without this machine's folders.
    pub fn shown_path(&self, path: &str) -> String {
        let outside = || {
            let path = path.strip_prefix(paths::WORKING).map_or(path, |it| it.trim_matches('/'));
            paths::hide_folders(&path.replace(paths::HOME, "~"))
        };
        self.resolve(path).map_or_else(outside, |(_, inner)| inner)
    }

    /// The names in a folder.
    pub fn folder(&self, path: &str) -> Option<Vec<String>> {
        let (package, folder) = self.resolve(path)?;
        let below = self.installed[package]
            .1
            .paths_under(&folder)
            .map(|path| path[folder.len()..].trim_start_matches('/'));
        let names: BTreeSet<&str> = below.filter_map(|path| path.split('/').next()).collect();
        (!names.is_empty()).then(|| names.into_iter().map(str::to_owned).collect())
    }

    pub fn presence(&self, module: &str) -> Presence {
        distributions::presence(&self.manifest, module)
    }

    fn fitted(&self) -> Installation<'_> {
        let Project { manifest, models, .. } = self;
        Installation { package: self.package(), manifest, models, absences: &[], is_fresh: false }
    }

    fn choice(&self, distribution: &str) -> Option<Choice> {
        let name = normalize(distribution);
        let model = self.models.iter().find(|model| normalize(&model.package) == name)?;
        let mut choices = self.choices.borrow_mut();
        let absences = self.absences.borrow();
        let choose = || Installation { absences: &absences, ..self.fitted() }.choose(model);
        choices.entry(name).or_insert_with(choose).clone()
    }

    pub fn absences(&self) -> Vec<Absence> {
        self.absences.borrow().clone()
    }

    /// Chooses versions anew, as far as declared ranges allow among those that have all these
    /// things.
    pub fn choose_with(&self, absences: Vec<Absence>) {
        self.choices.borrow_mut().clear();
        self.absences.replace(absences);
    }

    pub fn model_version(&self, distribution: &str) -> Option<Version> {
        self.choice(distribution).map(|choice| choice.version)
    }

    /// None if the distribution is not installed; else its version, if that is certain.
    pub fn installed_version(&self, distribution: &str) -> Option<Option<String>> {
        let name = normalize(distribution);
        match self.installed.iter().find(|(_, package)| normalize(&package.name) == name) {
            Some((_, package)) => {
                Some(Some(package.version.clone()).filter(|version| !version.is_empty()))
            }
            None if matches!(self.presence(&name), Presence::Optional(_)) => None,
            None => Some(self.manifest.dependencies.locked.get(&name).cloned()),
        }
    }

    pub fn libraries(&self) -> Vec<Library> {
        let imported = self.imported_models.borrow();
        let libraries = imported.iter().map(|at| &self.models[*at]).filter_map(|model| {
            let Choice { version, chosen_by } = self.choice(&model.package)?;
            Some(Library::modelled(
                &model.package,
                &model.role,
                Some(version.to_string()),
                chosen_by,
            ))
        });
        libraries.collect()
    }

    pub fn declares(&self, distribution: &str) -> bool {
        let name = normalize(distribution);
        self.manifest.dependencies.get(&name).is_some_and(|it| it.is_installed())
    }

    pub fn declares_sdk(&self) -> bool {
        let is_required =
            |model: &Model| self.manifest.dependencies.get(&normalize(&model.package)).is_some();
        self.models.iter().any(|model| model.role == "sdk" && is_required(model))
    }

    pub fn need(&self, distribution: &str) -> Option<Need> {
        let name = normalize(distribution);
        let was_given = self.installed.iter().any(|(_, package)| normalize(&package.name) == name);
        let requirement = self.manifest.dependencies.get(&name).filter(|_| !was_given)?;
        Some(Need { ecosystem: "pypi".to_owned(), name, requirement: requirement.range.clone() })
    }
}
