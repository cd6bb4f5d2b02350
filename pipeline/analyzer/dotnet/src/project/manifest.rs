//! What project files and dependency manifests say: sources, compiler settings and libraries'
//! versions.

use std::collections::BTreeMap;
use std::sync::Arc;

use mcp_passport_analyzer_engine::Package;
use mcp_passport_manifest::Folder;
use mcp_passport_manifest::msbuild::{Project as Build, stem};
use serde_json::Value as Json;

use crate::syntax::assembly::Image;
use crate::syntax::{Using, decode};

pub const SDK: &str = "ModelContextProtocol";
/// Where unpacking puts the project files that a project refers to, directly or not.
const REFERENCED: &str = ".referenced";
/// Assemblies whose names start so are modelled, never evaluated.
const MODELLED: [&str; 5] =
    ["System.", "Microsoft.Extensions.", "Microsoft.AspNetCore.", "Microsoft.SemanticKernel", SDK];

#[derive(Default)]
pub struct Project {
    /// The name that other projects ask for it by.
    pub id: String,
    pub assembly_name: String,
    pub is_program: bool,
    pub is_nullable: bool,
    /// Without a documentation file, the compiler shows no XML comments to source generators.
    pub reads_comments: bool,
    pub symbols: Vec<String>,
    pub usings: Vec<Using>,
    pub startup_object: Option<String>,
    /// Each library's version, or the empty text.
    pub packages: BTreeMap<String, String>,
    /// The projects that it refers to.
    pub references: Vec<String>,
    /// Why it may have code beyond `sources`.
    pub unseen_code: Option<String>,
    /// The JSON files beside the program, by name.
    pub settings: BTreeMap<String, String>,
    pub sources: Vec<(String, Arc<[u8]>)>,
    pub image: Option<(String, Image)>,
}

/// The projects or assemblies of a package, the program first.
pub fn read(package: &Package) -> Vec<Project> {
    if package.files.keys().any(|path| path.ends_with(".cs")) {
        vec![from_source(package)]
    } else {
        compiled(package)
    }
}

/// Unpacking has refused a project whose file cannot be read.
fn build_of(package: &Package, file: &str) -> Build {
    Build::read(Folder::root(&package.files), file).unwrap_or_default()
}

fn from_source(package: &Package) -> Project {
    let file = package.files.keys().find(|path| path.ends_with(".csproj") && !path.contains('/'));
    let build = build_of(package, file.map_or("", String::as_str));
    let is_hosted = build.get("Sdk").ends_with(".Web") || build.get("Sdk").ends_with(".Worker");
    let output = build.get("OutputType").to_lowercase();
    let framework = [build.get("TargetFramework"), build.get("TargetFrameworks")].concat();
    let major = framework
        .split(';')
        .filter_map(|name| name.strip_prefix("net")?.split_once('.')?.0.parse::<u8>().ok());
    let major = major.max().unwrap_or(10);
    let mut symbols: Vec<String> =
        (5..=major).map(|major| format!("NET{major}_0_OR_GREATER")).collect();
    let defined =
        format!("RELEASE;TRACE;NET;NETCOREAPP;NET{major}_0;{}", build.get("DefineConstants"));
    symbols.extend(defined.split(';').map(|symbol| symbol.trim().to_owned()));
    let usings = build.items("Using", "Include").into_iter().map(|(path, item)| Using {
        path,
        alias: item.written("Alias").map(str::to_owned),
        is_static: item.written("Static").is_some(),
        ..Using::default()
    });
    let assembly_name = [build.get("AssemblyName"), build.get("MSBuildProjectName"), &package.name];
    let mut project = Project {
        id: package.name.clone(),
        assembly_name: assembly_name
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or_default()
            .to_owned(),
        is_program: file.is_none() || output.ends_with("exe") || (is_hosted && output.is_empty()),
        is_nullable: file.is_none()
            || matches!(build.get("Nullable").to_lowercase().as_str(), "enable" | "annotations"),
        reads_comments: build.get("GenerateDocumentationFile").eq_ignore_ascii_case("true")
            || !build.get("DocumentationFile").is_empty(),
        symbols,
        usings: usings.collect(),
        startup_object: build.stated("StartupObject").map(str::to_owned),
        packages: build.packages().collect(),
        settings: settings_in(package, ""),
        sources: compiled_sources(package, &build),
        ..Project::default()
    };
    let is_test_library = |name: &String| {
        ["xunit", "nunit", "mstest", "tunit", "microsoft.net.test"]
            .iter()
            .any(|start| name.to_lowercase().starts_with(start))
    };
    project.is_program &= !project.packages.keys().any(is_test_library);
    let is_found = |path: &str| {
        // Unpacking has put the projects that a pattern stands for beside the others.
        let has_matches = path.contains('*') && package.paths_under(REFERENCED).next().is_some();
        has_matches || package.files.contains_key(&format!("{REFERENCED}/{}.csproj", stem(path)))
    };
    for (path, item) in &build.items("ProjectReference", "Include") {
        if item.written("OutputItemType") == Some("Analyzer") {
            project.unseen_code = Some(format!("the source generator {} may add code", stem(path)));
        } else if !is_found(path) {
            project.references.push(stem(path).to_owned());
        }
    }
    for other in package.paths_under(REFERENCED).map(|path| build_of(package, path)) {
        project.references.push(other.id().to_owned());
        other
            .packages()
            .for_each(|(name, version)| add_package(&mut project.packages, name, version));
    }
    let is_outside =
        |(path, _): &(String, _)| path.contains("..") && !path.contains("AssemblyInfo");
    if let Some((path, _)) = build.items("Compile", "Include").into_iter().find(is_outside) {
        project.unseen_code = Some(format!("it compiles `{path}`, which is outside the project"));
    }
    for (_, contents) in project.sources.iter().filter(|_| file.is_none()) {
        for directive in decode(contents).lines().filter_map(|line| line.strip_prefix("#:package "))
        {
            let (name, version) =
                directive.trim().split_once('@').unwrap_or((directive.trim(), ""));
            project.packages.insert(name.to_owned(), version.to_owned());
        }
    }
    project
}

/// Of two references to a library, the higher wins.
pub fn add_package(packages: &mut BTreeMap<String, String>, name: String, version: String) {
    let known = packages.entry(name).or_default();
    if Version::parse(&version) > Version::parse(known) || known.is_empty() {
        *known = version;
    }
}

fn compiled_sources(package: &Package, build: &Build) -> Vec<(String, Arc<[u8]>)> {
    let [included, removed] = ["Include", "Remove"].map(|key| build.items("Compile", key));
    let is_listed = |items: &[(String, _)], path: &str| {
        let mut patterns = items.iter().flat_map(|(patterns, _)| patterns.split(';'));
        patterns.any(|pattern| glob_matches(&pattern.trim().replace('\\', "/"), path))
    };
    let is_default = !build.get("EnableDefaultCompileItems").eq_ignore_ascii_case("false");
    let is_compiled = |path: &str| {
        let is_output =
            path.starts_with("obj/") || path.starts_with("bin/") || path.starts_with('.');
        path.ends_with(".cs")
            && (is_listed(&included, path)
                || (is_default && !is_output && !is_listed(&removed, path)))
    };
    package
        .files
        .iter()
        .filter(|(path, _)| is_compiled(path))
        .map(|(path, text)| (path.clone(), text.clone()))
        .collect()
}

fn glob_matches(pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_start_matches("./").replace("**/", "**");
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == path };
    let Some(mut remainder) = path.strip_prefix(start) else { return false };
    if !pattern.contains("**") && pattern.matches('/').count() != path.matches('/').count() {
        return false;
    }
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    for piece in middle.split('*') {
        let Some((_, after)) = remainder.split_once(piece) else { return false };
        remainder = after;
    }
    remainder.ends_with(end)
}

fn compiled(package: &Package) -> Vec<Project> {
    let assemblies =
        || package.files.keys().filter(|path| path.ends_with(".dll") && !path.starts_with("ref/"));
    let beside = |path: &str, ending: &str| format!("{}.{ending}", path.trim_end_matches(".dll"));
    let framework = |path: &&String| {
        path.split('/')
            .filter_map(|folder| folder.strip_prefix("net")?.split_once('.')?.0.parse::<u8>().ok())
            .max()
    };
    let is_program = |path: &str| package.files.contains_key(&beside(path, "runtimeconfig.json"));
    let rank = |path: &&String| (is_program(path), stem(path) == package.name, framework(path));
    let Some(main) = assemblies().max_by_key(rank) else { return Vec::new() };
    let folder = &main[..main.rfind('/').map_or(0, |at| at + 1)];
    let manifest: Json =
        serde_json::from_str(package.text(&beside(main, "deps.json")).unwrap_or(""))
            .unwrap_or_default();
    let mut packages = BTreeMap::new();
    let mut own = Vec::new();
    for (key, library) in manifest["libraries"].as_object().into_iter().flatten() {
        let (name, version) = key.split_once('/').unwrap_or((key, ""));
        packages.insert(name.to_owned(), version.to_owned());
        let targets =
            manifest["targets"].as_object().into_iter().flat_map(|targets| targets.values());
        let files = targets
            .filter_map(|target| target[key]["runtime"].as_object())
            .flat_map(|files| files.keys());
        own.extend(files.filter(|_| library["type"] == "project").map(|file| stem(file)));
    }
    let siblings = assemblies().filter(|path| {
        *path != main && path.strip_prefix(folder).is_some_and(|name| !name.contains('/'))
    });
    let mut projects = Vec::new();
    for path in std::iter::once(main).chain(siblings) {
        let is_own = path == main || own.contains(&stem(path));
        if !is_own && MODELLED.iter().any(|prefix| stem(path).starts_with(prefix)) {
            continue;
        }
        let mut project = Project {
            id: package.name.clone(),
            assembly_name: stem(path).to_owned(),
            ..Project::default()
        };
        project.is_program = path == main && is_program(path);
        match Image::read(package.files[path].clone()) {
            Some(image) if is_own || image.references().any(|(name, _)| name.starts_with(SDK)) => {
                for (name, version) in image.references() {
                    packages.entry(name).or_insert(version);
                }
                project.is_program |= path == main && image.entry_point().is_some();
                project.image = Some((path.clone(), image));
            }
            None if is_own => {
                project.unseen_code = Some(format!("{path} is not a readable .NET assembly"))
            }
            _ => continue,
        }
        projects.push(project);
    }
    if let Some(first) = projects.first_mut() {
        first.packages = packages;
        first.settings = settings_in(package, folder.trim_end_matches('/'));
    }
    projects
}

/// Major, minor, patch and preview number. A release follows its previews.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub [u32; 4]);

impl Version {
    /// NuGet takes the lowest version of a range, and the highest that a `*` allows.
    pub fn parse(text: &str) -> Option<Version> {
        let lowest = text.trim_matches(['[', '(', ']', ')', ' ']).split(',').next()?;
        let (release, preview) = lowest.split_once('-').unwrap_or((lowest, "*"));
        let mut parts = [if release.contains('*') { u32::MAX } else { 0 }; 4];
        for (part, text) in parts.iter_mut().zip(release.split('.').take(3)) {
            *part = if text == "*" { u32::MAX } else { text.parse().ok()? };
        }
        parts[3] =
            preview.split('.').nth(1).and_then(|number| number.parse().ok()).unwrap_or(u32::MAX);
        (parts[0] != u32::MAX).then_some(Version(parts))
    }

    /// `1.2.3` holds from its first preview on, and `1.2.3.4` from its fourth.
    pub fn is_at_least(self, threshold: &str) -> bool {
        let mut parts = threshold.split('.').map(|part| part.parse().unwrap_or(0));
        self.0 >= std::array::from_fn(|_| parts.next().unwrap_or(0))
    }
}

fn settings_in(package: &Package, folder: &str) -> BTreeMap<String, String> {
    let files = package.paths_under(folder).filter_map(|path| {
        let name = path[folder.len()..].trim_start_matches('/');
        let is_wanted = name.ends_with(".json") && !name.contains('/');
        Some((name.to_owned(), package.text(path).filter(|_| is_wanted)?.to_owned()))
    });
    files.collect()
}
