//! What `package.json` and the files beside it say about a package.

use mcp_passport_manifest::{Dependencies, RESOLVED, Requirement, npm};
use serde_json::Value as Json;

use super::install::InstallScripts;
use crate::engine::{INSTALL_ROOT, Package};

const CONDITIONS: &[&str] = &["node", "import", "require", "default"];

/// A package as Node would find it on disk.
pub struct Installed {
    pub package: Package,
    /// Its absolute folder, without a trailing slash.
    pub root: String,
    pub manifest: Json,
    pub install_scripts: InstallScripts,
    pub dependencies: Dependencies,
}

impl Installed {
    pub fn new(package: Package) -> Self {
        let manifest = package.root().json("package.json");
        let name = if package.name.is_empty() || package.name.contains("..") {
            "package"
        } else {
            &package.name
        };
        Installed {
            root: format!("{INSTALL_ROOT}/node_modules/{name}"),
            install_scripts: InstallScripts::of(&manifest, &package),
            dependencies: npm::Reader::default().dependencies(package.root(), &manifest),
            manifest,
            package,
        }
    }

    /// Whether a dependency is installed along with the package.
    pub fn installs(&self, name: &str) -> bool {
        self.dependencies.get(name).is_some_and(Requirement::is_installed)
    }

    /// The same, where a source tree also has its development dependencies.
    pub fn has_at_hand(&self, name: &str) -> bool {
        self.installs(name) || self.package.root().has(RESOLVED) && self.declared(name).is_some()
    }

    /// The requirement in any section: source trees import their development dependencies and then
    /// bundle them. Failing that, one that installs this package under another name.
    pub fn declared(&self, name: &str) -> Option<&Requirement> {
        let all = &self.dependencies;
        all.get(name).or_else(|| all.requirements.iter().find(|it| it.package() == name))
    }

    /// Each program's name and file, the likeliest server first.
    pub fn programs(&self) -> Vec<(String, String)> {
        let short_name = self.package.name.rsplit('/').next().unwrap_or_default();
        let mut programs: Vec<(String, String)> = match &self.manifest["bin"] {
            Json::String(file) => vec![(short_name.to_owned(), file.clone())],
            Json::Object(all) => all
                .iter()
                .filter_map(|(name, file)| Some((name.clone(), file.as_str()?.to_owned())))
                .collect(),
            _ => Vec::new(),
        };
        programs.sort_by_key(|(name, _)| (name != short_name, !name.contains("mcp")));
        programs
    }

    /// The files that a subpath (empty for the package itself) may stand for, the preferred first.
    pub fn targets(&self, subpath: &str) -> Vec<String> {
        let exports = &self.manifest["exports"];
        let mut targets = Vec::new();
        if exports.as_object().is_some_and(|map| map.keys().any(|key| key.starts_with('.'))) {
            let request = if subpath.is_empty() { ".".to_owned() } else { format!("./{subpath}") };
            targets = mapped(exports, &request);
        } else if subpath.is_empty() {
            conditional_targets(exports, "", &mut targets);
        }
        if subpath.is_empty() {
            targets.extend(
                ["main", "module"]
                    .iter()
                    .filter_map(|key| self.manifest[key].as_str())
                    .map(str::to_owned),
            );
        }
        targets.push(if subpath.is_empty() { "index" } else { subpath }.to_owned());
        targets
    }

    /// The files that one of the package's own aliases (`#x`, or `@/x` in TypeScript) may stand
    /// for.
    pub fn aliased(&self, specifier: &str) -> Vec<String> {
        let mut targets = mapped(&self.manifest["imports"], specifier);
        let settings: Option<Json> =
            self.package.text("tsconfig.json").and_then(|text| serde_json::from_str(text).ok());
        if let Some(options) = settings.as_ref().map(|settings| &settings["compilerOptions"]) {
            let base = options["baseUrl"].as_str().unwrap_or(".");
            targets.extend(
                mapped(&options["paths"], specifier)
                    .iter()
                    .map(|target| format!("{base}/{target}")),
            );
        }
        targets.extend(
            ["@/", "~/"]
                .iter()
                .filter_map(|alias| specifier.strip_prefix(alias))
                .map(|rest| format!("src/{rest}")),
        );
        targets
    }
}

/// The targets under every key of a map that matches a request, exactly or through its `*`.
fn mapped(map: &Json, request: &str) -> Vec<String> {
    let mut targets = Vec::new();
    conditional_targets(&map[request], "", &mut targets);
    for (pattern, target) in map.as_object().into_iter().flatten() {
        if let Some((start, end)) = pattern.split_once('*')
            && let Some(middle) =
                request.strip_prefix(start).and_then(|rest| rest.strip_suffix(end))
        {
            conditional_targets(target, middle, &mut targets);
        }
    }
    targets
}

fn conditional_targets(target: &Json, wildcard: &str, out: &mut Vec<String>) {
    match target {
        Json::String(path) => out.push(path.replace('*', wildcard)),
        Json::Array(all) => {
            all.iter().for_each(|target| conditional_targets(target, wildcard, out))
        }
        Json::Object(branches) => {
            for (_, target) in
                branches.iter().filter(|(condition, _)| CONDITIONS.contains(&condition.as_str()))
            {
                conditional_targets(target, wildcard, out);
            }
        }
        _ => {}
    }
}
