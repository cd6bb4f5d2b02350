//! The libraries that have models, and which version of each a package would run with.

pub mod shortcuts;

use mcp_passport_manifest::python::{Manifest, normalize};
use mcp_passport_manifest::versions::{self, Version as _};
use memchr::memmem;
use pep440_rs::Version;
use serde::Deserialize;

use crate::engine::front_end::is_test_or_example;
use crate::engine::{Models, Package};

#[derive(rust_embed::Embed)]
#[folder = "models"]
pub struct ModelFiles;

/// One file of `models/libraries/index/`.
#[derive(Deserialize)]
pub struct Model {
    pub package: String,
    pub role: String,
    pub modules: Vec<String>,
    versions: Vec<String>,
    #[serde(default)]
    pub requires: Vec<Dependency>,
    /// Whether it stands only where the package declares it. Elsewhere its name may be another's,
    /// or the import may be meant to fail.
    #[serde(default)]
    pub must_be_declared: bool,
}

/// Something that a package used, that the chosen version of a library lacks and others have.
#[derive(Clone)]
pub struct Absence {
    pub distribution: String,
    pub name: String,
    /// The versions that have it.
    pub specifier: String,
}

#[derive(Deserialize)]
pub struct Dependency {
    pub when: String,
    pub package: String,
    pub specifier: String,
    /// Set where the library's own metadata lacks the bound: what happens beyond it.
    pub otherwise: Option<String>,
}

pub type Choice = versions::Choice<Version>;

/// What the choice of each version goes by.
#[derive(Clone, Copy)]
pub struct Installation<'a> {
    pub package: &'a Package,
    pub manifest: &'a Manifest,
    pub models: &'a [Model],
    pub absences: &'a [Absence],
    /// Whether only the bounds count that an installer knows.
    pub is_fresh: bool,
}

pub fn index() -> Vec<Model> {
    let files = ModelFiles::paths("libraries/index/", ".json")
        .into_iter()
        .filter_map(|path| ModelFiles::source(&path));
    files.map(|text| serde_json::from_str(&text).expect("the models' index is valid")).collect()
}

/// A specifier that cannot be read allows everything.
pub fn allows(specifier: &str, version: &Version) -> bool {
    version.is_in(specifier) != Some(false)
}

fn mentions(package: &Package, text: &str) -> bool {
    let finder = memmem::Finder::new(text);
    let is_shipped = |path: &str| package.files.len() == 1 || !is_test_or_example(path);
    package.files.iter().any(|(path, contents)| {
        path.ends_with(".py") && finder.find(contents).is_some() && is_shipped(path)
    })
}

impl Installation<'_> {
    pub fn choose(&self, model: &Model) -> Option<Choice> {
        self.choose_beside(model, &[])
    }

    /// `waiting` holds the libraries whose choice waits for this one, and so cannot bear on it.
    fn choose_beside(&self, model: &Model, waiting: &[&str]) -> Option<Choice> {
        let absences = self.absences.iter().filter(|it| it.distribution == model.package);
        let mut fits: Vec<&str> = absences.map(|it| it.specifier.as_str()).collect();
        let waiting = [waiting, &[model.package.as_str()]].concat();
        for other in self.models.iter().filter(|other| !waiting.contains(&other.package.as_str())) {
            let bounds = other.requires.iter().filter(|it| it.package == model.package);
            let mut bounds =
                bounds.filter(|it| !self.is_fresh || it.otherwise.is_none()).peekable();
            if bounds.peek().is_some()
                && self.is_used(other)
                && let Some(choice) = self.choose_beside(other, &waiting)
            {
                let binding = bounds.filter(|it| allows(&it.when, &choice.version));
                fits.extend(binding.map(|it| it.specifier.as_str()));
            }
        }
        let name = normalize(&model.package);
        versions::choose(&self.manifest.dependencies.wanted(&name, &name), &model.versions, &fits)
    }

    fn is_used(&self, model: &Model) -> bool {
        let declared = self.manifest.dependencies.get(&normalize(&model.package));
        let is_imported =
            |module: &String| mentions(self.package, &format!("from {module} import"));
        declared.is_some_and(|it| it.is_installed())
            || self.absences.iter().any(|it| it.distribution == model.package)
            || model.modules.iter().any(is_imported)
    }
}
