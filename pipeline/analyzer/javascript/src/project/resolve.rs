//! Finds what an import names, as Node and TypeScript would.

use mcp_passport_manifest::Requirement;
use mcp_passport_manifest::versions::ChosenBy;

use super::manifest::Installed;
use super::{MODELS, Program};
use crate::engine::Models;
use crate::libraries;
use crate::libraries::ModelFiles;

const EXTENSIONS: &[&str] = &["", ".js", ".json", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"];
const OUTPUT_FOLDERS: &[&str] = &["dist", "build", "lib", "out", "bin"];

const NODE_MODULES: &[&str] = &[
    "assert",
    "async_hooks",
    "buffer",
    "child_process",
    "cluster",
    "console",
    "constants",
    "crypto",
    "dgram",
    "diagnostics_channel",
    "dns",
    "domain",
    "events",
    "fs",
    "http",
    "http2",
    "https",
    "inspector",
    "module",
    "net",
    "os",
    "path",
    "perf_hooks",
    "process",
    "punycode",
    "querystring",
    "readline",
    "repl",
    "stream",
    "string_decoder",
    "timers",
    "tls",
    "tty",
    "url",
    "util",
    "v8",
    "vm",
    "worker_threads",
    "zlib",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolved {
    /// The absolute path of a package file or a model.
    File(String),
    Host,
    /// A library without a model, and the dependency that it belongs to.
    Unmodelled(Option<String>),
    /// A file that the package lacks.
    Missing,
    /// A library that the package does not depend on.
    Undeclared(String),
}

/// Joins a path to a folder and removes `.` and `..`.
pub fn join(folder: &str, path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in (if path.starts_with('/') { "" } else { folder }).split('/').chain(path.split('/'))
    {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop();
            }
            part => parts.push(part),
        }
    }
    format!("/{}", parts.join("/"))
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A bare specifier's package name and subpath.
fn split_package(specifier: &str) -> (&str, &str) {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]))
}

impl Program {
    pub fn resolve(&self, importer: &str, specifier: &str) -> Resolved {
        let key = (folder_of(importer).to_owned(), specifier.to_owned());
        if let Some(resolved) = self.resolved.borrow().get(&key) {
            return resolved.clone();
        }
        let resolved =
            self.resolve_afresh(&key.0, specifier.strip_prefix("file://").unwrap_or(specifier));
        self.resolved.borrow_mut().insert(key, resolved.clone());
        resolved
    }

    fn resolve_afresh(&self, folder: &str, specifier: &str) -> Resolved {
        if specifier.starts_with(['.', '/']) {
            let path = join(folder, specifier.split('?').next().unwrap_or_default());
            let is_model = path.starts_with(MODELS) && folder.starts_with(MODELS);
            return if is_model {
                Resolved::File(path)
            } else {
                self.find_file(&path).map_or(Resolved::Missing, Resolved::File)
            };
        }
        if specifier == "passport:host" && folder.starts_with(MODELS) {
            return Resolved::Host;
        }
        // Deno spells a dependency `npm:name@range`.
        let specifier = specifier.strip_prefix("npm:").unwrap_or(specifier);
        let builtin = specifier.strip_prefix("node:");
        if let Some(name) =
            builtin.or(Some(specifier).filter(|name| NODE_MODULES.contains(&split_package(name).0)))
        {
            let model = format!("runtime/node/{}.ts", name.replace("/posix", "").replace('/', "-"));
            return ModelFiles::source(&model).map_or(Resolved::Unmodelled(None), |_| {
                Resolved::File(format!("{MODELS}{model}"))
            });
        }
        let (name, subpath) = split_package(specifier);
        let name = name.rfind('@').filter(|at| *at > 0).map_or(name, |at| &name[..at]);
        self.resolve_package(folder, specifier, name, subpath)
    }

    fn resolve_package(
        &self,
        folder: &str,
        specifier: &str,
        name: &str,
        subpath: &str,
    ) -> Resolved {
        let importer = self.owner(folder).map_or(self.main(), |(installed, _)| installed);
        let is_own_name = importer.package.name == name;
        let requirement = importer.dependencies.get(name);
        let package = requirement.map_or(name, Requirement::package);
        let supplied = self.installed.iter().find(|installed| installed.package.name == package);
        // The models know one version of each library, so a second beside it has none.
        let is_second = package != name && importer.dependencies.get(package).is_some();
        let model = libraries::find(package).filter(|_| !is_second);
        let model = model.or(libraries::find(name)).filter(|_| !is_own_name);
        let library = model.and_then(|model| self.library(&model.package));
        let library = library.filter(|it| supplied.is_none() || !it.is_chosen_by(ChosenBy::Fork));
        if let (Some(model), Some(library)) = (model, library) {
            let file = model.file(subpath, library.version.as_deref().unwrap_or_default());
            self.libraries.borrow_mut().insert(model.package.clone(), library);
            return file
                .map_or(Resolved::Unmodelled(None), |file| Resolved::File(join(MODELS, &file)));
        }
        let found = match supplied {
            Some(installed) => self.first_file(installed, installed.targets(subpath)),
            None if requirement.is_none() => self.first_file(importer, importer.aliased(specifier)),
            None => None,
        };
        let vendored = || self.find_file(&format!("{}/node_modules/{specifier}", importer.root));
        match found.or_else(vendored) {
            Some(file) => Resolved::File(file),
            None if supplied.is_some() => Resolved::Missing,
            None if importer.installs(name) => Resolved::Unmodelled(Some(name.to_owned())),
            None => Resolved::Undeclared(name.to_owned()),
        }
    }

    pub fn first_file(&self, installed: &Installed, targets: Vec<String>) -> Option<String> {
        let paths = || targets.iter().map(|target| join(&installed.root, target));
        paths()
            .find_map(|path| self.find_file(&path))
            .or_else(|| paths().find_map(|path| self.find_source(&path)))
    }

    fn find_file(&self, path: &str) -> Option<String> {
        let with_extension = |stem: &str| {
            EXTENSIONS
                .iter()
                .map(|extension| format!("{stem}{extension}"))
                .find(|path| self.contents(path).is_some())
        };
        let as_folder = || {
            let manifest: serde_json::Value =
                serde_json::from_slice(self.contents(&format!("{path}/package.json"))?).ok()?;
            let main = join(path, manifest["main"].as_str()?);
            with_extension(&main).or_else(|| with_extension(&format!("{main}/index")))
        };
        // TypeScript source is imported by the name that it will have once compiled.
        let uncompiled = || {
            [".js", ".mjs", ".cjs", ".jsx"]
                .iter()
                .find_map(|ending| with_extension(path.strip_suffix(ending)?))
        };
        with_extension(path)
            .or_else(as_folder)
            .or_else(|| with_extension(&format!("{path}/index")))
            .or_else(uncompiled)
    }

    /// The source of a build product that a source tree does not hold.
    fn find_source(&self, path: &str) -> Option<String> {
        let (installed, inner) = self.owner(path)?;
        let (_, rest) =
            inner.split_once('/').filter(|(first, _)| OUTPUT_FOLDERS.contains(first))?;
        let rest =
            ["esm/", "cjs/"].iter().find_map(|format| rest.strip_prefix(format)).unwrap_or(rest);
        ["src/", ""]
            .iter()
            .find_map(|folder| self.find_file(&format!("{}/{folder}{rest}", installed.root)))
    }
}
