//! A package's targets and features.

use std::collections::BTreeSet;

use mcp_passport_analyzer_engine::Package;
pub use mcp_passport_manifest::cargo::{Dependency, Lock};
use mcp_passport_manifest::{cargo, entries, join, texts};
use serde_json::Value as Json;

use crate::libraries::catalog;

pub struct Manifest {
    pub package: Package,
    pub dependencies: Vec<Dependency>,
    stated: cargo::Manifest,
}

pub struct Binary {
    pub name: String,
    pub file: String,
    pub required_features: Vec<String>,
}

fn strings(list: &Json) -> Vec<String> {
    texts(list).map(str::to_owned).collect()
}

/// A path without `.` and `..`, unless it leaves the package.
pub fn normalize(path: &str) -> Option<String> {
    join("", path)
}

pub fn is_sdk(dependency: &Dependency) -> bool {
    catalog::model(&dependency.package).is_some_and(|model| model.role == "sdk")
}

impl Manifest {
    pub fn read(package: &Package) -> Self {
        let stated = cargo::Manifest::read(package.root()).ok().flatten().unwrap_or_default();
        Manifest { package: package.clone(), dependencies: stated.dependencies.clone(), stated }
    }

    /// A field of `[package]`.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.stated.field(name).as_str()
    }

    pub fn name(&self) -> &str {
        self.field("name").unwrap_or(&self.package.name)
    }

    pub fn library_name(&self) -> String {
        self.stated.table["lib"]["name"].as_str().unwrap_or(self.name()).replace('-', "_")
    }

    pub fn library_file(&self) -> Option<String> {
        let file = normalize(self.stated.table["lib"]["path"].as_str().unwrap_or("src/lib.rs"));
        file.filter(|file| self.package.files.contains_key(file))
    }

    /// Declared and discovered programs, the likeliest server first.
    pub fn binaries(&self) -> Vec<Binary> {
        let exists = |file: &String| self.package.files.contains_key(file);
        let mut binaries = Vec::new();
        for bin in self.stated.table["bin"].as_array().into_iter().flatten() {
            let name = bin["name"].as_str().unwrap_or(self.name()).to_owned();
            let usual = [
                format!("src/bin/{name}.rs"),
                format!("src/bin/{name}/main.rs"),
                "src/main.rs".to_owned(),
            ];
            if let Some(file) =
                bin["path"].as_str().and_then(normalize).into_iter().chain(usual).find(exists)
            {
                binaries.push(Binary {
                    name,
                    file,
                    required_features: strings(&bin["required-features"]),
                });
            }
        }
        for file in self.package.paths_under("src") {
            let in_bin = file.strip_prefix("src/bin/").and_then(|rest| rest.strip_suffix(".rs"));
            let name = if file == "src/main.rs" { Some(self.name()) } else { in_bin };
            if let Some(name) =
                name.map(|name| name.trim_end_matches("/main")).filter(|name| !name.contains('/'))
                && !binaries.iter().any(|binary| binary.file == file)
            {
                binaries.push(Binary {
                    name: name.to_owned(),
                    file: file.to_owned(),
                    required_features: Vec::new(),
                });
            }
        }
        let default = self.field("default-run").unwrap_or(self.name());
        binaries.sort_by_key(|binary| (!binary.name.contains("mcp"), binary.name != default));
        binaries
    }

    /// These features and all that they turn on, optional dependencies and `dependency/feature`
    /// included.
    pub fn features(&self, mut wanted: Vec<String>) -> BTreeSet<String> {
        let mut features = BTreeSet::new();
        while let Some(feature) = wanted.pop() {
            if features.insert(feature.clone()) {
                wanted.extend(strings(&self.stated.table["features"][&feature]));
                let dependency = feature.split_once('/').map(|(dependency, _)| dependency);
                wanted.extend(dependency.filter(|name| !name.ends_with('?')).map(str::to_owned));
            }
        }
        features
    }

    /// The smallest feature that brings in an SDK, where a default build has none.
    pub fn feature_for_sdk(&self) -> Option<String> {
        let has_sdk = |features: &BTreeSet<String>| {
            let is_on =
                |key: &str| features.contains(key) || features.contains(&format!("dep:{key}"));
            self.dependencies.iter().any(|sdk| is_sdk(sdk) && (!sdk.is_optional || is_on(&sdk.key)))
        };
        if has_sdk(&self.features(vec!["default".to_owned()])) {
            return None;
        }
        let all = entries(&self.stated.table["features"])
            .map(|(name, _)| (name, self.features(vec![name.clone()])));
        all.filter(|(_, on)| has_sdk(on))
            .min_by_key(|(_, on)| on.len())
            .map(|(name, _)| name.clone())
    }
}
