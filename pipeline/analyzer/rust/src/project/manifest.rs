//! What `Cargo.toml` and `Cargo.lock` say of a package.

use std::collections::BTreeSet;

use mcp_passport_analyzer_engine::Package;
use semver::{Version, VersionReq};
use serde_json::Value as Json;

use crate::libraries::catalog;

/// The name under which a workspace's member is given the root manifest.
const WORKSPACE_MANIFEST: &str = "Cargo.workspace.toml";

pub struct Manifest {
    pub package: Package,
    pub dependencies: Vec<Dependency>,
    table: Json,
    workspace: Json,
}

#[derive(Clone, Default)]
pub struct Dependency {
    /// The key in the manifest, which the source uses.
    pub key: String,
    pub package: String,
    pub requirement: String,
    /// A crate of the same source tree.
    pub is_local: bool,
    pub is_from_git: bool,
    pub is_optional: bool,
    pub features: Vec<String>,
}

pub struct Binary {
    pub name: String,
    pub file: String,
    pub required_features: Vec<String>,
}

fn read_toml(package: &Package, path: &str) -> Json {
    package.text(path).and_then(|text| toml::from_str(text).ok()).unwrap_or_default()
}

fn strings(list: &Json) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(Json::as_str).map(str::to_owned).collect()
}

fn entries(table: &Json) -> impl Iterator<Item = (&String, &Json)> {
    table.as_object().into_iter().flatten()
}

/// A path without `.` and `..`, unless it leaves the package.
pub fn normalize(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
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

impl Dependency {
    fn read(key: &str, own: &Json, workspace: &Json) -> Self {
        let shared = if own["workspace"] == true { &workspace["dependencies"][key] } else { own };
        let mut features = [strings(&own["features"]), strings(&shared["features"])].concat();
        if shared["default-features"] != false {
            features.push("default".to_owned());
        }
        Dependency {
            key: key.to_owned(),
            package: shared["package"].as_str().unwrap_or(key).to_owned(),
            requirement: shared
                .as_str()
                .or(shared["version"].as_str())
                .unwrap_or_default()
                .to_owned(),
            is_local: shared["path"].is_string(),
            is_from_git: shared["git"].is_string(),
            is_optional: own["optional"] == true,
            features,
        }
    }

    pub fn is_sdk(&self) -> bool {
        catalog::model(&self.package).is_some_and(|model| model.role == "sdk")
    }
}

impl Manifest {
    pub fn read(package: &Package) -> Self {
        let table = read_toml(package, "Cargo.toml");
        let root = if table["workspace"].is_object() {
            table.clone()
        } else {
            read_toml(package, WORKSPACE_MANIFEST)
        };
        let workspace = root["workspace"].clone();
        let tables =
            std::iter::once(&table).chain(entries(&table["target"]).map(|(_, target)| target));
        let declared = tables.flat_map(|table| entries(&table["dependencies"]));
        let dependencies =
            declared.map(|(key, own)| Dependency::read(key, own, &workspace)).collect();
        Manifest { package: package.clone(), dependencies, table, workspace }
    }

    /// A field of `[package]`.
    pub fn field(&self, name: &str) -> Option<&str> {
        let own = &self.table["package"][name];
        if own["workspace"] == true {
            self.workspace["package"][name].as_str()
        } else {
            own.as_str()
        }
    }

    pub fn name(&self) -> &str {
        self.field("name").unwrap_or(&self.package.name)
    }

    pub fn library_name(&self) -> String {
        self.table["lib"]["name"].as_str().unwrap_or(self.name()).replace('-', "_")
    }

    pub fn library_file(&self) -> Option<String> {
        let file = normalize(self.table["lib"]["path"].as_str().unwrap_or("src/lib.rs"));
        file.filter(|file| self.package.files.contains_key(file))
    }

    /// Declared and discovered programs, the likeliest server first.
    pub fn binaries(&self) -> Vec<Binary> {
        let exists = |file: &String| self.package.files.contains_key(file);
        let mut binaries = Vec::new();
        for bin in self.table["bin"].as_array().into_iter().flatten() {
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
                wanted.extend(strings(&self.table["features"][&feature]));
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
            self.dependencies
                .iter()
                .any(|sdk| sdk.is_sdk() && (!sdk.is_optional || is_on(&sdk.key)))
        };
        if has_sdk(&self.features(vec!["default".to_owned()])) {
            return None;
        }
        let all = entries(&self.table["features"])
            .map(|(name, _)| (name, self.features(vec![name.clone()])));
        all.filter(|(_, on)| has_sdk(on))
            .min_by_key(|(_, on)| on.len())
            .map(|(name, _)| name.clone())
    }
}

pub struct Lock(Json);

impl Lock {
    pub fn read(package: &Package) -> Self {
        Lock(read_toml(package, "Cargo.lock"))
    }

    fn releases<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Json> {
        self.0["package"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(move |entry| entry["name"] == name)
    }

    /// The newest locked version that is in range.
    pub fn version(&self, name: &str, requirement: &str) -> Option<Version> {
        let range = VersionReq::parse(requirement).ok();
        let versions =
            self.releases(name).filter_map(|entry| Version::parse(entry["version"].as_str()?).ok());
        versions.filter(|version| range.as_ref().is_none_or(|range| range.matches(version))).max()
    }

    pub fn depends_on(&self, name: &str, dependency: &str) -> bool {
        let mut all = self.releases(name).flat_map(|entry| strings(&entry["dependencies"]));
        all.any(|entry| entry.split(' ').next() == Some(dependency))
    }
}
