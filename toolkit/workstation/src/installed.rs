//! Packages on this machine's disk, found by their folders. No package manager is started.

use std::path::{Path, PathBuf};

use mcp_passport_model::{Json, version};

use crate::entry::{Entry, Scope, Settings};
use crate::machine::find_below;
use crate::runner::{Package, base_name};
use crate::{Machine, formats};

const NODE_MODULES: [(&str, &str); 12] = [
    ("npm-global", "{NPM_CONFIG_PREFIX}/lib/node_modules"),
    ("npm-global", "{npm_config_prefix}/lib/node_modules"),
    ("npm-global", "~/.npm-global/lib/node_modules"),
    ("npm-global", "~/.local/lib/node_modules"),
    ("npm-global", "{NVM_DIR|~/.nvm}/versions/node/*/lib/node_modules"),
    ("npm-global", "{NVM_SYMLINK}/node_modules"),
    ("npm-global", "unix:/usr/local/lib/node_modules"),
    ("npm-global", "linux:/usr/lib/node_modules"),
    ("npm-global", "macos:/opt/homebrew/lib/node_modules"),
    ("npm-global", "windows:APP/npm/node_modules"),
    ("npx-cache", "unix:{npm_config_cache|~/.npm}/_npx/*/node_modules"),
    ("npx-cache", "windows:{npm_config_cache|LOCAL/npm-cache}/_npx/*/node_modules"),
];
const TOOL_ENVIRONMENTS: [(&str, &str); 8] = [
    ("uv-tool", "{UV_TOOL_DIR}/*"),
    ("uv-tool", "unix:{XDG_DATA_HOME|~/.local/share}/uv/tools/*"),
    ("uv-tool", "windows:APP/uv/tools/*"),
    ("pipx", "{PIPX_HOME|~/.local/pipx}/venvs/*"),
    ("pipx", "linux:{XDG_DATA_HOME|~/.local/share}/pipx/venvs/*"),
    ("pipx", "macos:APP/pipx/venvs/*"),
    ("pipx", "windows:LOCAL/pipx/pipx/venvs/*"),
    ("pipx", "windows:~/pipx/venvs/*"),
];

#[derive(Clone)]
pub struct Installed {
    /// What installed it: `npm-global`, `npx-cache`, `uv-tool`, `pipx` or `project`.
    pub installer: &'static str,
    pub ecosystem: &'static str,
    pub name: String,
    pub version: String,
    /// An npm package's folder, or a Python package's `.dist-info` folder.
    pub folder: PathBuf,
    /// Its name, keywords or dependencies speak of MCP.
    pub mentions_mcp: bool,
    /// The programs that it puts on the path.
    commands: Vec<String>,
}

/// What was installed for its own sake, not as a dependency.
pub fn find(machine: &Machine) -> Vec<Installed> {
    let places = |patterns: &'static [(&'static str, &'static str)]| {
        patterns.iter().flat_map(|&(installer, pattern)| {
            machine.find(pattern).into_iter().map(move |folder| (installer, folder))
        })
    };
    let mut found = Vec::new();
    for (installer, modules) in
        places(&NODE_MODULES).chain(npm_prefixes(machine).map(|modules| ("npm-global", modules)))
    {
        let asked_for = formats::read(&modules.with_file_name("package.json"))
            .ok()
            .filter(|_| installer == "npx-cache");
        let manifests = ["*/package.json", "@*/*/package.json"]
            .into_iter()
            .flat_map(|pattern| find_below(&modules, pattern));
        let packages = manifests.filter_map(|manifest| node_package(installer, &manifest));
        found.extend(packages.filter(|package| {
            asked_for.as_ref().is_none_or(|root| root["dependencies"].get(&package.name).is_some())
        }));
    }
    for (installer, environment) in places(&TOOL_ENVIRONMENTS) {
        let tool = python_name(&environment.file_name().unwrap_or_default().to_string_lossy());
        let records = ["lib/*/site-packages/*.dist-info", "Lib/site-packages/*.dist-info"]
            .map(|pattern| find_below(&environment, pattern));
        found.extend(
            records
                .iter()
                .flatten()
                .filter_map(|record| python_package(installer, record))
                .find(|package| package.name == tool),
        );
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|package| {
        seen.insert(package.folder.canonicalize().unwrap_or_else(|_| package.folder.clone()))
    });
    found
}

/// The global folders that npm's settings and the place of `node` imply.
fn npm_prefixes(machine: &Machine) -> impl Iterator<Item = PathBuf> {
    let settings = formats::read_text(&machine.home.join(".npmrc")).unwrap_or_default();
    let prefix = settings
        .lines()
        .filter_map(|line| line.split_once('='))
        .find(|(key, _)| key.trim() == "prefix");
    let chosen = prefix.map(|(_, folder)| machine.find_custom(folder.trim())).unwrap_or_default();
    let node =
        std::env::split_paths(machine.variable("PATH").unwrap_or_default()).find_map(|folder| {
            Some(folder.join("node").canonicalize().ok()?.parent()?.parent()?.to_owned())
        });
    chosen
        .into_iter()
        .chain(node)
        .flat_map(|prefix| ["lib/node_modules", "node_modules"].map(|below| prefix.join(below)))
}

/// The copy that an entry would start: by the package that it names, by a script in `node_modules`,
/// or by its program.
pub fn started_by(
    entry: &Entry,
    package: Option<&Package>,
    everywhere: &[Installed],
) -> Option<Installed> {
    let settings = &entry.settings;
    let project = entry.folder().unwrap_or(Path::new("."));
    if let Some(package) = package {
        let own = entry.folder().and_then(|folder| {
            node_package(
                "project",
                &folder.join("node_modules").join(&package.name).join("package.json"),
            )
        });
        let listed = everywhere.iter().find(|copy| copy.folder == entry.source);
        let others = everywhere.iter().filter(|copy| copy.serves(package));
        let newest = others.max_by_key(|copy| version::sort_key(copy.ecosystem, &copy.version));
        return own.filter(|copy| copy.serves(package)).or(listed.or(newest).cloned());
    }
    let command = settings.command.as_deref().filter(|_| !settings.is_remote())?;
    if base_name(command) == "node" {
        let script = project.join(settings.args.first()?).canonicalize().ok()?;
        let is_package = |folder: &&Path| {
            let mut above = folder.ancestors().skip(1).filter_map(Path::file_name);
            above
                .find(|name| !name.as_encoded_bytes().starts_with(b"@"))
                .is_some_and(|name| name == "node_modules")
        };
        return node_package("project", &script.ancestors().find(is_package)?.join("package.json"));
    }
    // A program given with its path is that package's only if it leads into it.
    let program = command
        .contains(['/', '\\'])
        .then(|| project.join(command).canonicalize().unwrap_or_default());
    let holds_program = |copy: &Installed| {
        let root = copy
            .folder
            .ancestors()
            .nth(if copy.ecosystem == "npm" { 0 } else { 4 })
            .and_then(|root| root.canonicalize().ok());
        program.as_ref().is_none_or(|program| root.is_some_and(|root| program.starts_with(root)))
    };
    let is_it = |copy: &&Installed| {
        copy.installer != "npx-cache"
            && copy.mentions_mcp
            && copy.commands.contains(&base_name(command))
    };
    everywhere.iter().filter(is_it).find(|copy| holds_program(copy)).cloned()
}

fn speaks_of_mcp(text: &str) -> bool {
    text.to_lowercase()
        .split(|c: char| !c.is_ascii_alphanumeric())
        .any(|word| matches!(word, "mcp" | "fastmcp" | "modelcontextprotocol"))
}

fn node_package(installer: &'static str, manifest: &Path) -> Option<Installed> {
    let about = formats::read(manifest).ok()?;
    let commands = match &about["bin"] {
        Json::Object(programs) => programs.keys().cloned().collect(),
        Json::String(_) => vec![base_name(about["name"].as_str()?)],
        _ => Vec::new(),
    };
    Some(Installed {
        commands,
        installer,
        ecosystem: "npm",
        name: about["name"].as_str()?.to_owned(),
        version: about["version"].as_str()?.to_owned(),
        folder: manifest.parent()?.to_owned(),
        mentions_mcp: ["name", "mcpName", "keywords", "dependencies"]
            .iter()
            .map(|key| &about[key])
            .map(Json::to_string)
            .any(|text| speaks_of_mcp(&text)),
    })
}

fn python_name(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

fn python_package(installer: &'static str, record: &Path) -> Option<Installed> {
    let metadata = formats::read_text(&record.join("METADATA")).ok()?;
    let fields = |key: &'static str| {
        metadata
            .lines()
            .take_while(|line| !line.is_empty())
            .filter_map(move |line| line.strip_prefix(key))
    };
    let entry_points = formats::read_text(&record.join("entry_points.txt")).unwrap_or_default();
    let scripts =
        entry_points.lines().skip_while(|line| line.trim() != "[console_scripts]").skip(1);
    Some(Installed {
        commands: scripts
            .map_while(|line| Some(line.split_once('=')?.0.trim().to_owned()))
            .collect(),
        installer,
        ecosystem: "pypi",
        name: python_name(fields("Name: ").next()?),
        version: fields("Version: ").next()?.to_owned(),
        folder: record.to_owned(),
        mentions_mcp: ["Name: ", "Keywords: ", "Requires-Dist: "]
            .into_iter()
            .flat_map(fields)
            .any(speaks_of_mcp),
    })
}

impl Installed {
    /// Whether a runner given `package` could start this copy.
    fn serves(&self, package: &Package) -> bool {
        self.ecosystem == package.ecosystem
            && self.name == package.name
            && package.allows(&self.version)
    }

    /// As an entry that would run this very release.
    pub fn entry(&self) -> Entry {
        let runner = if self.ecosystem == "npm" { "npx" } else { "uvx" };
        let args = vec![format!("{}@{}", self.name, self.version)];
        let settings = Settings {
            command: Some(runner.into()),
            args,
            transport: "stdio",
            ..Settings::default()
        };
        Entry {
            client: self.installer.into(),
            scope: Scope::Installed,
            source: self.folder.clone(),
            name: self.name.clone(),
            settings,
        }
    }

    /// The files that a Python package installed, by their path in its wheel.
    pub fn python_files(&self) -> Vec<(String, PathBuf)> {
        let record = formats::read_text(&self.folder.join("RECORD")).unwrap_or_default();
        let paths = record
            .lines()
            .filter_map(|line| line.rsplitn(3, ',').nth(2))
            .map(|path| path.trim_matches('"'));
        let is_inside = |path: &&str| {
            Path::new(path).components().all(|part| matches!(part, std::path::Component::Normal(_)))
        };
        paths
            .filter(is_inside)
            .map(|path| (path.to_owned(), self.folder.with_file_name(path)))
            .collect()
    }
}
