//! The libraries that have models, and which version of each a package would run with.

pub mod shortcuts;

use std::str::FromStr;

use memchr::memmem;
use pep440_rs::{Operator, Version, VersionSpecifiers};
use serde::Deserialize;

use crate::engine::front_end::is_test_or_example;
use crate::engine::{Models, Package};
use crate::project::manifest::{Manifest, normalize};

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
    requires: Vec<Dependency>,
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
struct Dependency {
    when: String,
    package: String,
    specifier: String,
}

#[derive(Clone)]
pub struct Choice {
    pub version: Version,
    pub chosen_by: &'static str,
}

pub fn index() -> Vec<Model> {
    let files = ModelFiles::paths("libraries/index/", ".json")
        .into_iter()
        .filter_map(|path| ModelFiles::source(&path));
    files.map(|text| serde_json::from_str(&text).expect("the models' index is valid")).collect()
}

/// A specifier that cannot be read allows everything.
pub fn allows(specifier: &str, version: &Version) -> bool {
    VersionSpecifiers::from_str(specifier).map_or(true, |range| range.contains(version))
}

fn mentions(package: &Package, text: &str) -> bool {
    let finder = memmem::Finder::new(text);
    let is_shipped = |path: &str| package.files.len() == 1 || !is_test_or_example(path);
    package.files.iter().any(|(path, contents)| {
        path.ends_with(".py") && finder.find(contents).is_some() && is_shipped(path)
    })
}

impl Model {
    fn is_used(&self, package: &Package, manifest: &Manifest) -> bool {
        manifest
            .requirements
            .iter()
            .any(|it| it.name == normalize(&self.package) && !it.is_optional)
            || self.modules.iter().any(|module| mentions(package, &format!("from {module} import")))
    }

    /// `others` holds the models whose own requirements count.
    pub fn choose(
        &self,
        package: &Package,
        manifest: &Manifest,
        absences: &[Absence],
        others: &[Model],
    ) -> Option<Choice> {
        let name = normalize(&self.package);
        if let Some(version) =
            manifest.locked.get(&name).and_then(|version| Version::from_str(version).ok())
        {
            return Some(Choice { version, chosen_by: "lock file" });
        }
        let mut wanted: Vec<_> =
            manifest.requirements.iter().filter(|it| it.name == name).collect();
        if wanted.iter().any(|it| !it.is_optional) {
            wanted.retain(|it| !it.is_optional);
        }
        let declared: Vec<&str> =
            wanted.iter().map(|it| it.specifier.as_str()).filter(|it| !it.is_empty()).collect();
        let listed = self.versions.iter().filter_map(|version| Version::from_str(version).ok());
        // A range may hold no listed version, but it holds its own bounds.
        let bounds = declared
            .iter()
            .filter_map(|specifier| VersionSpecifiers::from_str(specifier).ok())
            .flatten();
        let bounds = bounds
            .filter(|bound| *bound.operator() != Operator::NotEqual)
            .map(|bound| bound.version().clone());
        let mut candidates: Vec<Version> = listed.chain(bounds).collect();
        let mut narrow = |specifier: &str| {
            if candidates.iter().any(|version| allows(specifier, version)) {
                candidates.retain(|version| allows(specifier, version));
            }
        };
        declared.iter().for_each(|specifier| narrow(specifier));
        absences
            .iter()
            .filter(|it| it.distribution == self.package)
            .for_each(|it| narrow(&it.specifier));
        for other in
            others.iter().filter(|other| other.requires.iter().any(|it| it.package == self.package))
        {
            let is_used = absences.iter().any(|it| it.distribution == other.package)
                || other.is_used(package, manifest);
            if let Some(choice) =
                is_used.then(|| other.choose(package, manifest, absences, &[])).flatten()
            {
                let applies = |it: &&Dependency| {
                    it.package == self.package && allows(&it.when, &choice.version)
                };
                other.requires.iter().filter(applies).for_each(|it| narrow(&it.specifier));
            }
        }
        let chosen_by = if declared.is_empty() { "newest modelled" } else { "declared range" };
        candidates.into_iter().max().map(|version| Choice { version, chosen_by })
    }
}
