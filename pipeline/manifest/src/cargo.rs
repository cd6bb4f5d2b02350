//! `Cargo.toml`, with what it inherits from its workspace, and `Cargo.lock`.

use std::collections::BTreeMap;

use semver::Version;
use serde_json::Value as Json;

use crate::versions::{Version as _, Wanted, is_fork};
use crate::{Folder, entries, texts};

/// The name under which a workspace's member is given the root manifest.
pub const WORKSPACE_MANIFEST: &str = "Cargo.workspace.toml";

#[derive(Default)]
pub struct Manifest {
    pub table: Json,
    pub dependencies: Vec<Dependency>,
    /// The workspace's manifest.
    root: Json,
}

#[derive(Clone, Default)]
pub struct Dependency {
    /// The key in the manifest, which the source uses.
    pub key: String,
    pub package: String,
    pub requirement: String,
    /// The range or place as a passport gives it.
    pub written: String,
    /// A crate of the same source tree.
    pub is_local: bool,
    pub repository: Option<String>,
    pub is_optional: bool,
    pub features: Vec<String>,
    is_for_a_target: bool,
}

impl Manifest {
    pub fn read(folder: Folder) -> Result<Option<Self>, String> {
        let Some(table) = folder.toml("Cargo.toml")? else { return Ok(None) };
        let is_root = |manifest: &Json| manifest["workspace"].is_object();
        let outer = folder.outwards().skip(1).map(|outer| (outer, "Cargo.toml"));
        let outer = outer.chain([(folder, WORKSPACE_MANIFEST)]);
        let outer = outer.filter_map(|(outer, file)| outer.toml(file).ok()?);
        let root = std::iter::once(table.clone()).chain(outer).find(is_root).unwrap_or_default();
        let mut manifest = Manifest { table, root, dependencies: Vec::new() };
        let of_targets = entries(&manifest.table["target"]).map(|(_, target)| (target, true));
        let mut dependencies = Vec::new();
        for (table, is_for_a_target) in std::iter::once((&manifest.table, false)).chain(of_targets)
        {
            for (key, own) in entries(&table["dependencies"]) {
                dependencies.push(Dependency { is_for_a_target, ..manifest.dependency(key, own) });
            }
        }
        manifest.dependencies = dependencies;
        Ok(Some(manifest))
    }

    /// A field of `[package]`.
    pub fn field(&self, name: &str) -> &Json {
        let own = &self.table["package"][name];
        if own["workspace"] == true { &self.root["workspace"]["package"][name] } else { own }
    }

    /// By package, the dependencies of every target.
    pub fn declared(&self) -> BTreeMap<String, String> {
        let common = self.dependencies.iter().filter(|it| !it.is_for_a_target);
        common.map(|it| (it.package.clone(), it.written.clone())).collect()
    }

    fn dependency(&self, key: &str, own: &Json) -> Dependency {
        let inherited = &self.root["workspace"]["dependencies"][key];
        let shared = if own["workspace"] == true { inherited } else { own };
        let package = shared["package"].as_str().unwrap_or(key);
        let mut patches = entries(&self.root["patch"]).chain(entries(&self.table["patch"]));
        let source = patches.find_map(|(_, patched)| patched.get(package)).unwrap_or(shared);
        let features = texts(&own["features"]).chain(texts(&shared["features"]));
        let default = (shared["default-features"] != false).then_some("default");
        Dependency {
            key: key.to_owned(),
            package: package.to_owned(),
            requirement: shared.as_str().or(shared["version"].as_str()).unwrap_or_default().into(),
            written: written(source),
            is_local: source["path"].is_string(),
            repository: source["git"].as_str().map(str::to_owned),
            is_optional: own["optional"] == true,
            features: features.chain(default).map(str::to_owned).collect(),
            is_for_a_target: false,
        }
    }
}

/// A dependency as Cargo, Poetry or uv declare it: its range or, if it is not from the public
/// registry, where it is from.
pub(crate) fn written(declared: &Json) -> String {
    const PLACES: [(&str, &str); 7] = [
        ("path", "file:"),
        ("git", "git:"),
        ("url", "url:"),
        ("registry", "registry:"),
        ("registry-index", "registry:"),
        ("index", "registry:"),
        ("source", "registry:"),
    ];
    let declared = declared.get(0).unwrap_or(declared);
    let place = |(key, scheme): (&str, &str)| {
        let place = declared[key].as_str().filter(|it| !it.eq_ignore_ascii_case("pypi"))?;
        Some(format!("{scheme}{place}"))
    };
    let in_workspace = || (declared["workspace"] == true).then(|| "workspace:".to_owned());
    let range = || declared.as_str().or(declared["version"].as_str()).unwrap_or_default().into();
    PLACES.into_iter().find_map(place).or_else(in_workspace).unwrap_or_else(range)
}

pub struct Lock(Json);

impl Lock {
    pub fn read(folder: Folder) -> Self {
        Lock(folder.toml("Cargo.lock").ok().flatten().unwrap_or_default())
    }

    fn releases(&self, name: &str) -> impl Iterator<Item = &Json> {
        let all = self.0["package"].as_array().into_iter().flatten();
        all.filter(move |entry| entry["name"] == name)
    }

    /// The newest locked version that is in range.
    pub fn version(&self, name: &str, range: &str) -> Option<Version> {
        self.newest(name, range)?.parse().ok()
    }

    fn newest(&self, name: &str, range: &str) -> Option<&str> {
        let locked = self.releases(name).filter_map(|entry| entry["version"].as_str());
        let parsed = locked.filter_map(|text| Some((Version::parse(text).ok()?, text)));
        let in_range = parsed.filter(|(version, _)| version.is_in(range) != Some(false));
        in_range.max().map(|(_, text)| text)
    }

    /// What is asked of the crate `name`, which `dependency` brings in with this range.
    pub fn wanted<'a>(&'a self, name: &str, range: &'a str, dependency: &Dependency) -> Wanted<'a> {
        Wanted {
            locked: self.newest(name, range),
            ranges: vec![range],
            is_fork: dependency.repository.as_deref().is_some_and(is_fork),
        }
    }

    pub fn depends_on(&self, name: &str, dependency: &str) -> bool {
        let mut all = self.releases(name).flat_map(|entry| texts(&entry["dependencies"]));
        all.any(|entry| entry.split(' ').next() == Some(dependency))
    }
}
